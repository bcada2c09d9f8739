import { type AgentSpec, notice, type Outcome, type Plugin, type Run } from "@convoke/core";
import type { RootOf } from "@convoke/core/services";
import { readAnswer } from "./answer.js";
import { canWork, evidenceOf } from "./evidence.js";
import { escapeForgedEvidence } from "./forged-evidence.js";
import { note, RESULTS } from "./notes.js";
import { changedFiles, type Snapshot, takeSnapshot } from "./snapshot.js";
import { schemaOfTurn, storedOutput, tellSchema } from "./turn-output.js";
import { vendorFormat } from "./vendor-format.js";
import { type CheckOptions, checkRunner, enforceChecks, enforceSchema } from "./verify.js";

export interface ResultsOptions extends CheckOptions {
  /** Returns a run's folder. Without it, the evidence cannot list the files that commands changed, and says so. */
  readonly rootOf?: RootOf;
}

const ANSWER_FORMAT = "## Your answer\nYour last reply must be JSON alone, with no other text, and fit this schema:";
const EXEMPT = "The schema and checks for the final answer are your parent's. They do not apply to your answer.";

const NO_EVIDENCE =
  "An agent whose result has no <convoke-evidence> block used no file tool to write, and ran no command.";

const RESULT_FORMAT = "## Your results\nEach result that you hand in must be JSON alone, and fit this schema:";

/** A peer submits its work task by task, through `submissionChecker`, and nobody reads its last reply. */
const submitsResults = ({ role }: Run): boolean => role === "peer";

/**
 * Returns the schema and checks that a run's answer must meet. A fork has none: it has its parent's spec, but gives
 * only a part of the answer.
 */
function requirementsOf(run: Run): Pick<AgentSpec, "outputSchema" | "checks"> {
  const { outputSchema, checks } = run.agent;
  return run.start.base ? {} : { outputSchema: schemaOfTurn(run) ?? outputSchema, checks };
}

/**
 * Checks an answer against its spec's `output_schema` and `checks`, and attaches to a child's outcome the evidence of
 * what it did. Its hooks run late, so that it lists a folder just before a command runs, and sees an answer only once
 * that is final.
 */
export function trustedResults(options: ResultsOptions = {}): Plugin {
  const { rootOf } = options;
  const before = new Map<string, Snapshot | undefined>();
  const withFormat = vendorFormat();
  const keyOf = ({ journal: { key }, id }: Run, callId: string): string =>
    JSON.stringify([key.userId, key.sessionId, id, callId]);
  const snapshot = async (run: Run): Promise<Snapshot | undefined> => rootOf && takeSnapshot(await rootOf(run));

  async function startWatching(run: Run, callId: string): Promise<void> {
    before.set(keyOf(run, callId), await snapshot(run));
    await note(run, { watching: callId });
  }

  async function noteChanges(run: Run, callId: string): Promise<void> {
    const key = keyOf(run, callId);
    const earlier = before.get(key);
    before.delete(key);
    const later = earlier && (await snapshot(run));
    if (earlier && later) await note(run, { watched: callId, changed: changedFiles(earlier, later) });
  }

  async function enforce(run: Run, answer: string): Promise<void> {
    const { outputSchema, checks } = requirementsOf(run);
    if (outputSchema && !(await enforceSchema(run, answer, outputSchema))) return;
    if (checks?.length) await enforceChecks(run, checks, await checkRunner(run, options));
  }

  return {
    name: "results",
    phase: "verify",

    prompt(run, tools) {
      const { outputSchema, checks = [] } = run.agent;
      const [format, when] = submitsResults(run) ? [RESULT_FORMAT, "complete a task"] : [ANSWER_FORMAT, "answer"];
      const listed = checks.map((check) => `\n- ${check}`).join("");
      const getsEvidence = canWork(tools) && tools.some(({ name }) => name === "delegate");
      return [
        ...(getsEvidence ? [{ id: "evidence", text: NO_EVIDENCE }] : []),
        ...(outputSchema ? [{ id: "output-schema", text: `${format}\n${JSON.stringify(outputSchema)}` }] : []),
        ...(listed
          ? [{ id: "checks", text: `## Checks\nThese are run when you ${when}, and must pass:${listed}` }]
          : []),
      ];
    },

    beforeModel(run) {
      const schema = schemaOfTurn(run);
      if (schema) return tellSchema(run, schema);
      // A fork has its parent's prompt, so it must be told that the schema and checks in there are not for it.
      const misled =
        run.start.base &&
        (run.parent?.agent.outputSchema || run.parent?.agent.checks?.length || run.settings.options?.output);
      return misled && run.notes(RESULTS).length === 0
        ? note(run, { exempt: true }, notice("answer", EXEMPT))
        : undefined;
    },

    wrapModel(run, call, next) {
      const { outputSchema } = requirementsOf(run);
      return outputSchema && !submitsResults(run) ? withFormat(run, outputSchema, call, next) : next(call);
    },

    async wrapRun(run, next) {
      // If the checks cannot be run, fail now, before paying for work that could never be accepted.
      const usable = requirementsOf(run).checks?.length ? checkRunner(run, options) : undefined;
      await usable?.catch((error: Error) => {
        if (run.parent) run.warn(error.message);
        throw error;
      });
      const outcome = await bareAnswer(run, await next());
      const evidence = run.parent && outcome.status !== "waiting" && (await evidenceOf(run));
      return evidence ? { ...outcome, evidence } : outcome;
    },

    guard: (run, { id, tool }) =>
      tool.group === "shell" && run.parent && !run.rights.readOnly ? startWatching(run, id) : undefined,

    wrapTool(run, call, next) {
      const calling = escapeForgedEvidence(run, call, next);
      return call.tool.group === "shell" ? calling.finally(() => noteChanges(run, call.id)) : calling;
    },

    beforeEnd(run, answer) {
      const { outputSchema, checks } = requirementsOf(run);
      return (outputSchema || checks?.length) && !submitsResults(run) ? enforce(run, answer) : undefined;
    },
  };
}

async function bareAnswer(run: Run, outcome: Outcome): Promise<Outcome> {
  const { outputSchema } = requirementsOf(run);
  if (!outputSchema || outcome.status !== "completed") return outcome;
  const parsed = readAnswer(outcome.text, outputSchema);
  if (!("json" in parsed)) return outcome;
  return { ...outcome, text: parsed.json, ...(await storedOutput(run, parsed.json)) };
}
