// Workflows that the lead starts: a script that it writes in workflow mode, or a saved one in any mode.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  defineMode,
  defineTool,
  type Mode,
  type Run,
  type ToolContext,
  type ToolOutput,
  WaitingError,
} from "@convoke/core";
import {
  builtInNotes,
  DEFAULT_MAX_COST,
  errorOutput,
  escapeEvidence,
  offerAnswer,
  toToolOutput,
  withCommas,
} from "@convoke/core/helpers";
import * as z from "@convoke/core/zod";
import { savedPrompt, WRITING_PROMPT } from "./prompts.js";
import { FOLDERS } from "./script/folders.js";
import type { Script } from "./script/parse.js";
import type { SourceContext } from "./sources.js";
import { describeReport } from "./verdicts.js";

const MAX_LISTED = 50;
const WRITTEN = "script.js";

/** A call of either tool. `scope` names the calls of agents that it shares with earlier ones. */
const STARTS = builtInNotes<{ readonly callId: string; readonly scope: string; readonly turn: number }>(
  "workflow-start",
);

const COMMON = { args: z.optional(z.unknown()), fresh: z.optional(z.boolean()) };
const REUSE = "After one that did not complete, its finished calls are reused, unless fresh is set.";
// A repeated call finds its children again, and a read-only role passes down to them.
const TRAITS = { group: "mode", idempotent: true, honoursReadOnly: true } as const;

const loadScripts = (): Promise<typeof import("./script/index.js")> => import("./script/index.js");

/**
 * A workflow that follows an unfinished one is its mended form, and reuses its calls. After a completed one, or some
 * turns later, the files may have changed, so the same task is asked anew.
 */
async function scopeFor({ run, callId }: ToolContext, fresh = false): Promise<string> {
  const last = run.notes(STARTS).at(-1);
  if (last?.callId === callId) return last.scope;
  const completed = run.entries.some(
    (each) => each.type === "tool-result" && each.callId === last?.callId && !each.isError,
  );
  const scope = last && !completed && !fresh && last.turn >= run.turn - 1 ? last.scope : callId;
  await run.note(STARTS, { callId, scope, turn: run.turn });
  return scope;
}

function capOf({ settings: { limits }, agent }: Run): string {
  const dollars = Math.min(limits.maxCost ?? DEFAULT_MAX_COST, agent.maxCost ?? Number.POSITIVE_INFINITY);
  const tokens = limits.maxTokens === undefined ? "" : `, ${withCommas(limits.maxTokens)} tokens`;
  return `This turn is capped at $${dollars}${tokens} and ${withCommas(limits.maxAgents)} agents.`;
}

/** The mode `workflow`, and the tool `run_workflow` for the lead of any session whose workspace has saved workflows. */
export function workflowMode({ workspace, agentFor }: SourceContext): Mode {
  async function runScript(
    script: Script & { readonly path?: string },
    { args, fresh }: { readonly args?: unknown; readonly fresh?: boolean },
    context: ToolContext,
  ): Promise<ToolOutput> {
    const { run } = context;
    const [{ innerScript, scriptPlan }, { execute }] = await Promise.all([loadScripts(), import("./execution.js")]);
    const plan = scriptPlan(script, { args, agentFor, load: (which) => innerScript(which, workspace, script.path) });
    const announced: typeof plan = {
      ...plan,
      run(execution) {
        execution.log(capOf(run));
        return plan.run(execution);
      },
    };
    const report = await execute(run, announced, { agentFor, workspace, scope: await scopeFor(context, fresh) });
    const { status, text, pending = [] } = report.outcome;
    if (status === "cancelled") run.signal.throwIfAborted();
    if (status === "waiting") throw new WaitingError(pending);
    if (status !== "completed") return errorOutput(describeReport(report));
    offerAnswer(run, text, escapeEvidence(text));
    return toToolOutput(describeReport(report));
  }

  const runWritten = defineTool({
    ...TRAITS,
    name: "run_script",
    description: `Run a workflow script, and get its return value. ${REUSE}`,
    input: z.toolInput(z.strictObject({ script: z.string(), ...COMMON })),
    needsApproval: true,
    async preview(input, run) {
      const { script } = input as { readonly script: string };
      // So that nobody is asked about a script that cannot run.
      (await loadScripts()).parseScript(script, WRITTEN);
      return `${script}\n\n// ${capOf(run)}`;
    },
    execute: async (input, context) =>
      runScript((await loadScripts()).parseScript(input.script, WRITTEN), input, context),
  });

  const runSaved = defineTool({
    ...TRAITS,
    name: "run_workflow",
    description: `Run a saved workflow, and get its return value. ${REUSE}`,
    input: z.toolInput(z.strictObject({ name: z.string(), ...COMMON })),
    subject: { kind: "name", of: async (input) => (await savedNamed((input as { name: string }).name)).name },
    execute: async (input, context) => runScript(await savedNamed(input.name), input, context),
  });

  const savedNamed = async (name: string): Promise<Script> => (await loadScripts()).savedScript(name, workspace);

  async function saved(): Promise<readonly Script[]> {
    if (workspace === undefined || !FOLDERS.some((folder) => existsSync(resolve(workspace, folder)))) return [];
    return (await loadScripts()).savedScripts(workspace).scripts;
  }

  const mode = defineMode({ name: "workflow", tools: [runWritten], prompt: WRITING_PROMPT });
  return {
    ...mode,
    async tools(run) {
      if (run.parent) return [];
      return [...((await mode.tools?.(run)) ?? []), ...((await saved()).length > 0 ? [runSaved] : [])];
    },
    async prompt(run, granted) {
      const sections = (await mode.prompt?.(run, granted)) ?? [];
      if (!granted.includes(runSaved)) return sections;
      return [...sections, { id: "saved-workflows", text: savedPrompt((await saved()).slice(0, MAX_LISTED)) }];
    },
  };
}
