// What an agent's end means for its call and for the whole workflow.
import { isConvokeError, type Outcome, type Pending, type ProviderFailure } from "@convoke/core";
import { describeOutcome, messageOf, withCommas } from "@convoke/core/helpers";
import type { Attempt, End } from "./attempts.js";
import type { Call } from "./call.js";
import type { CallResult, LostCall, Report, Stop } from "./plan.js";

/** Failures that every other call would meet too. */
const COMMON_FAILURES: readonly ProviderFailure[] = ["auth", "quota", "model_not_found"];
/** After so many in a row the provider is at fault, and the remaining calls are better kept for a resume. */
const MAX_FAILURES_IN_A_ROW = 50;
const MOST_NAMED = 10;

export async function resultOf(call: Call, end: End, reused: boolean): Promise<CallResult> {
  const { runId, status, reason, branch, text, postscript = "" } = end;
  const result = { runId, reused, branch, usage: end.subtreeUsage ?? end.usage };
  if (status !== "completed") return { ...result, status, reason };
  try {
    const answer = text.slice(0, text.length - postscript.length);
    return { ...result, status, answer, output: await call.read(answer) };
  } catch (error) {
    return { ...result, status: "failed", reason: `Its answer does not fit the schema: ${messageOf(error)}` };
  }
}

export function tooManyAgents(maxAgents: number): Stop {
  const advice = "Raise maxAgents (--max-agents) and resume: finished calls are kept.";
  return { status: "limit", limit: "agents", reason: `It needs more than ${withCommas(maxAgents)} agents. ${advice}` };
}

/** Gives a function that says whether an agent's end stops the workflow. */
export function stopWatcher(): (attempt: Attempt) => Stop | undefined {
  let failuresInARow = 0;
  return ({ end: { status, limit, failure, reason = "" }, failedBefore }) => {
    // The turn's budget is spent.
    if (status === "waiting" && limit) return { status, limit, reason };
    if (failure && COMMON_FAILURES.includes(failure)) return { status: "failed", failure, reason };
    // A resume meets the calls that always fail one after the other, and must get past them.
    if (failure && failure === failedBefore) return undefined;
    if (failure) failuresInARow += 1;
    else if (status === "completed") failuresInARow = 0;
    if (!failure || failuresInARow < MAX_FAILURES_IN_A_ROW) return undefined;
    return { status: "failed", failure, reason: `The provider failed ${failuresInARow} agents in a row. ${reason}` };
  };
}

export function stopOfError(error: unknown, maxAgents: number): Stop {
  const cause = error instanceof Error ? error.cause : undefined;
  if (isConvokeError(cause, "limit_reached") && cause.limit === "agents") return tooManyAgents(maxAgents);
  return { status: "failed", reason: messageOf(error) };
}

function describeLost(lost: readonly LostCall[]): string {
  const named = lost.slice(0, MOST_NAMED).map(({ label, reason }) => `\n  ${label}: ${reason.slice(0, 300)}`);
  const others = lost.length > MOST_NAMED ? `\n  and ${withCommas(lost.length - MOST_NAMED)} more` : "";
  const count = lost.length === 1 ? "1 call" : `${withCommas(lost.length)} calls`;
  return `${count} did not complete. A resume tries only these:${named.join("")}${others}`;
}

function textOfOutput(output: unknown): string {
  if (typeof output === "string") return output;
  return JSON.stringify(output, (_key, value) => (typeof value === "bigint" ? String(value) : value), 2) ?? "";
}

export function outcomeOf(
  output: unknown,
  stop: Stop | undefined,
  pending: readonly Pending[],
  lost: readonly LostCall[],
): Outcome {
  const text = textOfOutput(output);
  if (stop?.status === "waiting") return { ...stop, text, pending };
  if (stop?.status === "failed" && !stop.failure && lost.length > 0 && !stop.reason.includes(lost[0]?.reason ?? "")) {
    return { ...stop, text, reason: `${stop.reason}\n${describeLost(lost)}` };
  }
  if (stop) return { ...stop, text };
  return lost.length > 0 ? { status: "failed", text, reason: describeLost(lost) } : { status: "completed", text };
}

/** Words for the lead. */
export function describeReport({ outcome, unmerged }: Report, maxCharacters?: number): string {
  const branches = unmerged.slice(0, 100).map(({ label, branch }) => `\n${label}: ${branch}`);
  const work = branches.length > 0 ? `Changes that merge_work can bring in:${branches.join("")}\n\n` : "";
  return work + describeOutcome({ ...outcome, text: outcome.text.slice(0, maxCharacters) || "(It returned nothing.)" });
}
