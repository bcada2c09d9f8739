import type { Awaitable, Outcome, Plugin, Run } from "@convoke/core";

const NAMES = ["tools", "withhold", "prompt", "beforeModel", "wrapModel", "wrapTool", "guard", "beforeEnd"] as const;

type RunWrapper = (run: Run, nothing: undefined, next: (nothing: undefined) => Promise<Outcome>) => Promise<Outcome>;

/** The hooks of every run and step, in the order of their plugins. Most plugins have few, so they are sorted once. */
export type Hooks = { readonly [Name in (typeof NAMES)[number]]: readonly NonNullable<Plugin[Name]>[] } & {
  readonly wrapRun: readonly RunWrapper[];
};

export function hooksOf(plugins: readonly Plugin[]): Hooks {
  const lists = NAMES.map((name) => [name, plugins.flatMap((plugin) => plugin[name]?.bind(plugin) ?? [])]);
  const wrapRun = plugins
    .flatMap((plugin) => plugin.wrapRun?.bind(plugin) ?? [])
    .map<RunWrapper>((wrap) => (run, _, next) => wrap(run, next as () => Promise<Outcome>));
  return { ...Object.fromEntries(lists), wrapRun };
}

/** Calls each hook once the one before it has finished. Most have nothing to do, and then this gives no promise. */
export function inOrder<Argument>(
  hooks: readonly ((run: Run, argument: Argument) => Awaitable<void>)[],
  run: Run,
  argument: Argument,
  from = 0,
): Promise<void> | undefined {
  for (let index = from; index < hooks.length; index++) {
    const working = hooks[index]?.(run, argument);
    if (working) return Promise.resolve(working).then(() => inOrder(hooks, run, argument, index + 1));
  }
  return undefined;
}
