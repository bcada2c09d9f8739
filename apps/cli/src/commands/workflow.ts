import { ConvokeError } from "@convoke/core";
import { checkId, messageOf, plainLine } from "@convoke/core/helpers";
import { newSessionId } from "@convoke/runtime";
import type { WorkflowSource } from "@convoke/workflow";
import { EXIT } from "../exit.js";
import type { MapFlags, WorkflowFlags } from "../flags.js";
import { inform, print, printJson } from "../output.js";
import { readSetup } from "../setup.js";
import { turn } from "./turn.js";

function argsOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const advice = `It must be JSON, such as '{"dir":"src"}', or '"some text"' with its double quotes.`;
    throw new ConvokeError("invalid_input", `--args: ${messageOf(cause)}. ${advice}`, { cause });
  }
}

function start(flags: WorkflowFlags | MapFlags, source: WorkflowSource): Promise<number> {
  return turn(flags, { sessionId: checkId("session", flags.session ?? newSessionId()), workflow: source });
}

async function list({ workspace, json }: WorkflowFlags): Promise<number> {
  const { savedScripts } = await import("@convoke/workflow/script");
  const { scripts, broken } = savedScripts((await readSetup({ workspace })).root);
  const rows = scripts.map(({ name, description, whenToUse, file }) => ({ name, description, whenToUse, file }));
  for (const { error } of broken) inform(`error: ${plainLine(error.message, 600)}`);
  if (json) printJson({ workflows: rows });
  else if (rows.length + broken.length === 0) inform("There is no script in workflows/ or .claude/workflows/.");
  else for (const { name, description } of rows) print(`${plainLine(name).padEnd(24)}  ${plainLine(description, 200)}`);
  return broken.length > 0 ? EXIT.usage : 0;
}

export function workflow(flags: WorkflowFlags, script?: string): Promise<number> {
  if (script === undefined) return list(flags);
  const { args } = flags;
  return start(flags, { script, args: args === undefined ? undefined : argsOf(args) });
}

export async function map(flags: MapFlags, agent: string, input?: string): Promise<number> {
  const { files, task, out, limit, schema, worktree } = flags;
  if (input === undefined && !files) {
    throw new ConvokeError("invalid_input", "Give a file of items, `-` for standard input, or --files with a pattern.");
  }
  const isolation = worktree ? "worktree" : undefined;
  const code = await start(flags, {
    map: { agent, input, files, task, out, limit, output: schema, isolation },
  });
  if (code !== 0 && input === "-") inform("A resume reads standard input again, so pipe the same items to it.");
  return code;
}
