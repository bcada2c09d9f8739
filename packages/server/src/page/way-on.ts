import { type Entry, LEAD_RUN, type LimitName } from "@convoke/core";
import { DEFAULT_MAX_COST, plainLine } from "@convoke/core/helpers";
import type { RunView, SessionReading } from "../overview/session.js";
import type { Raise, State, WayOn } from "../protocol/index.js";

const STOPPED: Partial<Record<State, string>> = {
  waiting: "Nothing waits for an answer now, but no process runs this session.",
  interrupted: "The process that ran this session has gone.",
  cancelled: "This session was cancelled.",
  failed: "This session failed.",
  limit: "This session reached a limit.",
};

/** These count across resumes. After any other limit, a resume starts afresh. */
const COUNTED: readonly (LimitName | undefined)[] = ["cost", "tokens", "turns", "agents"];
/** Twice a tiny limit may still not pay for one call. */
const LEAST_RAISE = { cost: 5, tokens: 1_000_000 };

/** Undefined if the limit is not one of the turn's own, such as the `maxTurns` of an agent's file. */
function raiseOf({ limit, budget }: RunView, lead: readonly Entry[]): Raise | undefined {
  const limits = lead.findLast((entry) => entry.type === "turn-start" || entry.type === "run-resume")?.settings?.limits;
  if (!limits || budget === "agent") return undefined;
  const { maxCost = DEFAULT_MAX_COST, maxTokens, maxTurns, maxAgents } = limits;
  const raised = (now: number, least = 1): number => Math.ceil(now + Math.max(now, least));
  if (limit === "cost") return { limit: "maxCost", suggested: raised(maxCost, LEAST_RAISE.cost) };
  if (limit === "agents") return { limit: "maxAgents", suggested: raised(maxAgents) };
  if (limit === "tokens" && maxTokens) return { limit: "maxTokens", suggested: raised(maxTokens, LEAST_RAISE.tokens) };
  const turn = lead.slice(lead.findLastIndex(({ type }) => type === "turn-start"));
  const isOutOfTurns = limit === "turns" && maxTurns && turn.filter(({ type }) => type === "reply").length >= maxTurns;
  return isOutOfTurns ? { limit: "maxTurns", suggested: raised(maxTurns) } : undefined;
}

/** Undefined while the session runs, has completed, or waits for an answer. */
export function wayOn(
  { session: { lead, waitingFor }, runs, requests }: SessionReading,
  commandFor: (raise?: Raise) => string,
): WayOn | undefined {
  const stopped = STOPPED[lead.state];
  if (!stopped || requests.length > 0) return undefined;
  if (waitingFor && (lead.state === "waiting" || lead.state === "interrupted"))
    return { why: `This session waits for ${waitingFor}. A resume collects the replies.`, command: commandFor() };
  const hasReason = lead.reason && (lead.state === "failed" || lead.state === "limit");
  const why = hasReason ? `${stopped} ${plainLine(lead.reason, 600)}` : stopped;
  // No limit of the turn raises a key's budget. A resume goes on once that has room again.
  if (lead.state !== "limit" || !COUNTED.includes(lead.limit) || lead.budget === "key")
    return { why, command: commandFor() };
  const raise = raiseOf(lead, runs.get(LEAD_RUN)?.entries ?? []);
  return { why, raise, command: raise && commandFor(raise) };
}
