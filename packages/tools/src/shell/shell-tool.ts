import { stripVTControlCharacters } from "node:util";
import {
  defineTool,
  type Plugin,
  type Run,
  runState,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "@convoke/core";
import { builtInNotes } from "@convoke/core/helpers";
import { type CanSeal, type CommandResult, EVIDENCE, type RunCommand } from "@convoke/core/services";
import * as z from "@convoke/core/zod";
import { type BackgroundCommand, type BackgroundCommands, backgroundCommands } from "./background.js";

export interface ShellToolOptions {
  readonly runCommand: RunCommand;
  /** Without it, commands that only read ask like any other. */
  readonly canSeal?: CanSeal;
}

/** The hosts that a command was refused, for asking the user when it is run again. */
interface Blocked {
  readonly command: string;
  readonly hosts: readonly string[];
}

const BLOCKED = builtInNotes<Blocked>("blocked-hosts");
const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 3600;
/** Long enough to show that a background command fails at once. */
const FIRST_OUTPUT_MS = 2000;

const SHELL_INPUT = z.strictObject({
  command: z.string().check(z.minLength(1)),
  timeout_seconds: z.optional(z.number().check(z.gt(0), z.lte(MAX_SECONDS))),
  background: z.optional(z.boolean()),
  hosts: z.optional(z.array(z.string())).check(z.describe("Network hosts to ask the user for first")),
});
type ShellInput = z.infer<typeof SHELL_INPUT>;

/** Some programs print colours also into a pipe, and those only cost tokens. */
const result = (text: string, isError: boolean): ToolOutput => ({
  content: [{ type: "text", text: stripVTControlCharacters(text).trimEnd() }],
  ...(isError && { isError }),
});

/** The status is first, so that a preview of a long result has it, and output cannot pose as it. */
async function ended(
  run: Run,
  command: string,
  { exitCode, timedOut, blockedHosts = [] }: CommandResult,
  output: string,
  seconds?: number,
): Promise<ToolOutput> {
  await run.note(EVIDENCE, { command, exitCode });
  const advice = "For more time, set timeout_seconds. A server needs `background`.";
  const killed = timedOut ? `Timed out${seconds ? ` after ${seconds} s` : ""} and was killed. ${advice}` : "Killed.";
  let text = `${exitCode === null ? killed : `Exit code: ${exitCode}`}\n${output}`.trimEnd();
  if (blockedHosts.length > 0) {
    await run.note(BLOCKED, { command, hosts: blockedHosts });
    text += `\nIf you need ${blockedHosts.join(", ")}, run the same command again: the user is then asked to grant it.`;
  }
  return result(text, exitCode !== 0);
}

function shell({ runCommand, canSeal }: ShellToolOptions, background?: BackgroundCommands): Tool<ShellInput> {
  /** The calls that run unasked, by their id. */
  const sealedCalls = runState(() => new Map<string, { readonly git: boolean }>());
  const lifetime = background ? "What it starts ends with it, unless `background`" : "Background processes end with it";
  return defineTool<ShellInput>({
    name: "shell",
    description: `Run a bash command in a sandbox, starting in the workspace. No stdin. ${lifetime}. Default timeout: ${DEFAULT_SECONDS} s.`,
    input: z.toolInput(background ? SHELL_INPUT : z.omit(SHELL_INPUT, { background: true })),
    argumentAliases: { description: null, run_in_background: "background", is_background: "background" },
    group: "shell",
    needsApproval: true,
    honoursReadOnly: true,
    subject: { kind: "command", of: (input) => (input as ShellInput).command },
    hosts(input, run) {
      const { command, hosts } = input as ShellInput;
      return hosts?.length ? hosts : (run.notes(BLOCKED).findLast((each) => each.command === command)?.hosts ?? []);
    },
    async seal(input, { run, callId }, git) {
      if ((input as ShellInput).background || !(await canSeal?.(run, git))) return false;
      sealedCalls(run).set(callId, { git: git !== undefined });
      return true;
    },
    async execute({ command, timeout_seconds: given, background: detach }, context): Promise<ToolOutput> {
      const { run, callId } = context;
      const sealed = sealedCalls(run).get(callId);
      sealedCalls(run).delete(callId);
      if (detach && background) {
        const [id, started] = await background.start(run, command, given && given * 1000);
        return news(context, id, started, FIRST_OUTPUT_MS);
      }
      const seconds = given ?? DEFAULT_SECONDS;
      const end = await runCommand(run, command, { timeoutMs: seconds * 1000, onPreview: context.onOutput, sealed });
      return ended(run, command, end, end.output, seconds);
    },
  });
}

async function news(
  { run, signal }: ToolContext,
  id: number,
  started: BackgroundCommand,
  ms: number,
): Promise<ToolOutput> {
  const { output, end } = await started.read(ms, signal);
  if (end) return ended(run, started.command, end, output);
  return result(`Background command ${id} is running.${output ? `\n${output}` : " No new output."}`, false);
}

/** The shell alone. `shellTools` adds background commands, which need a plugin to end them. */
export function shellTool(options: ShellToolOptions): Tool<ShellInput> {
  return shell(options);
}

/** Gives `shell`, `shell_output` and `shell_stop`, and ends an agent's background commands when it ends. */
export function shellTools(options: ShellToolOptions): Plugin & { readonly pool: readonly Tool[] } {
  const background = backgroundCommands(options.runCommand);
  const main = shell(options, background);
  const id = z.int().check(z.gte(1));
  const tools = [
    main,
    defineTool({
      name: "shell_output",
      description: "New output of a background command. Waits for some, by default for 10 s.",
      input: z.toolInput(z.object({ id, wait_seconds: z.optional(z.number().check(z.gte(0), z.lte(600))) })),
      group: "shell",
      partOf: main,
      readOnly: true,
      waits: true,
      execute: (input, context) =>
        news(context, input.id, background.find(context.run, input.id), (input.wait_seconds ?? 10) * 1000),
    }),
    defineTool({
      name: "shell_stop",
      description: "Stop a background command.",
      input: z.toolInput(z.object({ id })),
      group: "shell",
      partOf: main,
      idempotent: true,
      honoursReadOnly: true,
      async execute(input, { run, signal }) {
        const started = background.find(run, input.id);
        await started.stop();
        return result(`Stopped.\n${(await started.read(0, signal)).output}`, false);
      },
    }),
  ];
  return {
    name: "shell",
    pool: tools,
    tools: () => tools,
    wrapRun: (run, next) => next().finally(() => background.stopAll(run)),
  };
}
