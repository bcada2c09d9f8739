// Runs one hook, and reads its answer. It runs in the agent's sandbox: a hook such as `npm run lint` executes files that
// agents can edit, and no list of those could be complete.
import { randomUUID } from "node:crypto";
import type { Run } from "@convoke/core";
import { unlessItFails } from "@convoke/core/files";
import { messageOf, plainLine, shellQuote } from "@convoke/core/helpers";
import type { CommandResult, RunCommand, TrustedHook } from "@convoke/core/services";
import * as z from "@convoke/core/zod";

const MAX_TEXT = 10_000;

const text = z.nullish(z.string());
const OUTPUT = z.object({
  continue: z.nullish(z.boolean()),
  stopReason: text,
  systemMessage: text,
  decision: z.nullish(z.enum(["approve", "block"])),
  reason: text,
  hookSpecificOutput: z.nullish(
    z.object({
      permissionDecision: z.nullish(z.enum(["allow", "deny", "ask", "defer"])),
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.nullish(z.record(z.string(), z.unknown())),
      updatedToolOutput: z.optional(z.unknown()),
      updatedMCPToolOutput: z.optional(z.unknown()),
    }),
  ),
});

export interface HookAnswer {
  /** Why it blocks. */
  readonly blocked?: string;
  readonly permission?: "allow" | "ask";
  /** Text for the model. */
  readonly context?: string;
  readonly updatedInput?: Readonly<Record<string, unknown>>;
  readonly updatedOutput?: unknown;
  /** Why the agent is to stop altogether. */
  readonly stop?: string;
}

export const labelOf = ({ event, command, file }: TrustedHook): string =>
  `The ${event} hook ${JSON.stringify(plainLine(command, 80))} of ${file}`;

/** Where a hook runs. Both are real paths. */
export interface HookPlace {
  /** The agent's folder. */
  readonly root: string;
  /** The folder whose scripts the hook runs: the root, or else the workspace. */
  readonly project: string;
}

/** A sandbox gives a command no input and joins its two outputs, so the script supplies one and keeps the others apart. */
function scriptOf({ command, args }: TrustedHook, input: object, project: string, mark: string): string {
  const words =
    args && [command, ...args].map((word) => shellQuote(word.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => project)));
  const start = words ? `(exec ${words.join(" ")})` : `"\${BASH:-sh}" -c ${shellQuote(command)}`;
  const encoded = Buffer.from(`${JSON.stringify(input)}\n`).toString("base64");
  // Without that variable, a hook names its scripts from the folder in which it starts.
  const namesProject = [command, ...(args ?? [])].some((word) => word.includes("CLAUDE_PROJECT_DIR"));
  return `export CLAUDE_PROJECT_DIR=${shellQuote(project)}
${namesProject ? "" : `cd ${shellQuote(project)}`}
printf ${mark}
{ errors=$(printf %s ${encoded} | base64 -d 2>/dev/null | ${start} 2>&1 >&3 3>&-); } 3>&1
printf '${mark}%s${mark}%.${MAX_TEXT}s${mark}' "$?" "$errors"`;
}

/** Output that only looks like JSON is given as it is, so that it is reported as wrong. */
function jsonIn(stdout: string): unknown {
  const text = stdout.trim();
  return text.startsWith("{") && text.endsWith("}") ? (unlessItFails(() => JSON.parse(text)) ?? text) : undefined;
}

/** Throws for a hook that has failed and gave no verdict. */
function answerOf(run: Run, hook: TrustedHook, code: number, stdout: string, stderr: string): HookAnswer {
  const json = jsonIn(stdout);
  const { data, error } = OUTPUT.safeParse(json ?? {}, z.ENGLISH);
  const [issue] = error?.issues ?? [];
  if (code !== 2 && typeof json === "string") throw new Error("its output is not valid JSON");
  if (code !== 2 && issue) throw new Error(`its output is wrong at ${issue.path.join(".")}: ${issue.message}`);
  if (code !== 0 && code !== 2 && !json) throw new Error(`exit code ${code}: ${plainLine(stderr, 300)}`);

  const own = data?.hookSpecificOutput;
  const older = data?.decision ? ({ approve: "allow", block: "deny" } as const)[data.decision] : undefined;
  const decision = (hook.event === "PreToolUse" ? own?.permissionDecision : undefined) ?? older;
  const reason = own?.permissionDecisionReason || data?.reason;
  const said = data?.systemMessage || (decision === "ask" && reason);
  if (said) run.warn(`${labelOf(hook)} says: ${plainLine(said, MAX_TEXT)}`);
  const blocked = (decision === "deny" && reason) || stderr.trim() || "It gave no reason.";
  return {
    blocked: code === 2 || decision === "deny" ? blocked.slice(0, MAX_TEXT) : undefined,
    // To defer a call is to leave it for a later answer, as a request does.
    permission: decision === "defer" ? "ask" : decision === "deny" ? undefined : decision,
    context: own?.additionalContext?.slice(0, MAX_TEXT),
    updatedInput: own?.updatedInput ?? undefined,
    updatedOutput: own?.updatedToolOutput ?? own?.updatedMCPToolOutput ?? undefined,
    stop: data?.continue === false ? `${labelOf(hook)} stopped the agent. ${data.stopReason ?? ""}`.trim() : undefined,
  };
}

/**
 * As in Claude Code, a hook that fails or times out blocks nothing, and the user is told. But a guard that the sandbox
 * could not start refuses its call, since an agent can leave a tree in which no command starts.
 */
export async function runHook(
  runCommand: RunCommand,
  run: Run,
  hook: TrustedHook,
  input: object,
  { root, project }: HookPlace,
): Promise<HookAnswer> {
  const mark = `hook-${randomUUID()}`;
  let result: CommandResult | undefined;
  try {
    const options = { timeoutMs: hook.timeoutSeconds * 1000, isUsers: true, readsWorkspace: project !== root };
    result = await runCommand(run, scriptOf(hook, input, project, mark), options);
    const { output, timedOut, blockedHosts } = result;
    if (timedOut) throw new Error(`it timed out after ${hook.timeoutSeconds} s`);
    if (blockedHosts?.length)
      run.warn(`${labelOf(hook)} may not reach ${blockedHosts.join(", ")}. See sandbox.network.`);
    const [, stdout = "", code, stderr] = output.split(mark);
    if (stderr === undefined) throw new Error("it was killed");
    return answerOf(run, hook, Number(code), stdout, stderr);
  } catch (error) {
    run.signal.throwIfAborted();
    const message = `${labelOf(hook)} ${result ? "failed, and so has no effect" : "could not start"}: ${messageOf(error)}`;
    run.warn(message);
    return !result && hook.event === "PreToolUse" ? { blocked: message } : {};
  }
}
