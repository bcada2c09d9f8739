import type { Run } from "@convoke/core";

type Step<Argument, Result> = (argument: Argument) => Promise<Result>;
type Wrapper<Argument, Result> = (run: Run, argument: Argument, next: Step<Argument, Result>) => Promise<Result>;

/** Calls `innermost` inside the wrappers, the first one outermost. Each gets a promise, whatever the next one does. */
export function through<Argument, Result>(
  wrappers: readonly Wrapper<Argument, Result>[],
  run: Run,
  argument: Argument,
  innermost: Step<Argument, Result>,
  index = 0,
): Promise<Result> {
  const wrap = wrappers[index];
  if (!wrap) return innermost(argument);
  try {
    return Promise.resolve(wrap(run, argument, (passed) => through(wrappers, run, passed, innermost, index + 1)));
  } catch (error) {
    return Promise.reject(error);
  }
}
