// What happens when a budget runs out. A subtree that has used up its own budget ends, and returns what it has. The
// budget of the turn or of a key is the user's to raise, so the runs that it stops wait as for an approval, and a
// resume continues each of them.

import { LEAD_RUN, type Notes, type Outcome, type Pending, type Plugin, type Run } from "@convoke/core";
import { builtInNotes } from "@convoke/core/helpers";
import type { Shortage, Unit } from "./accounts.js";
import { BUDGET } from "./checkpoints.js";
import { keyedBudgetOf } from "./keyed/option.js";
import { periodNamed } from "./keyed/periods.js";
import { describeShortage, ownerOf } from "./scopes.js";

/** The data of a wait for budget. */
interface Spent extends Pick<Outcome, "budget"> {
  readonly limit: Unit;
}

export interface BudgetStop extends Spent {
  readonly reason: string;
  /** True if the budget covers the whole turn. */
  readonly ofTurn: boolean;
}

/** Noted just before a reply that a budget cut short. */
export const CUT_REPLIES: Notes<BudgetStop> = builtInNotes(BUDGET);

export function stopOf(run: Run, shortage: Shortage): BudgetStop {
  const { scope, unit: limit } = shortage;
  const keyed = keyedBudgetOf(run);
  const period = keyed && periodNamed(scope.id);
  if (!period) {
    const { name, inSpec } = ownerOf(run, shortage);
    const budget = inSpec ? "agent" : "turn";
    return { limit, budget, reason: describeShortage(name, shortage), ofTurn: scope.id === LEAD_RUN };
  }
  const owner = `the key ${JSON.stringify(keyed.key)}${keyed.per ? `, per ${keyed.per},` : ""}`;
  const renewal = period.renewsAt ? `It renews at ${new Date(period.renewsAt).toISOString()}.` : "It does not renew.";
  return { limit, budget: "key", reason: `${describeShortage(owner, shortage)} ${renewal}`, ofTurn: true };
}

/** Returns the budget that cut the run's last reply short, if one did. */
export function cutOfLastReply({ entries }: Run): BudgetStop | undefined {
  const reply = entries.findLastIndex(({ type }) => type === "reply");
  const before = entries.slice(0, reply).findLast((entry) => CUT_REPLIES.is(entry) || entry.type === "reply");
  return before && CUT_REPLIES.is(before) ? before.data : undefined;
}

export function stoppedOutcome({ id }: Run, outcome: Outcome, { limit, budget, reason, ofTurn }: BudgetStop): Outcome {
  if (!ofTurn) return { ...outcome, limit, budget, reason };
  const data: Spent = { limit, budget };
  const pending: Pending = { id: `${BUDGET}/${id}`, runId: id, kind: BUDGET, summary: reason, data };
  return { ...outcome, status: "waiting", limit, budget, reason, pending: [pending] };
}

/**
 * Ends a turn with the status `limit` if its runs wait for more budget, unless a person also has requests to answer.
 */
export function budgetStops(): Plugin {
  return {
    name: "budget-stops",
    phase: "output",
    async wrapRun(run, next) {
      const outcome = await next();
      const stop = outcome.pending?.findLast(({ kind }) => kind === BUDGET);
      if (!stop) return outcome;
      const { limit: _limit, budget: _budget, pending: all = [], ...rest } = outcome;
      const pending = all.filter(({ kind }) => kind !== BUDGET);
      // Earlier versions stored the unit alone.
      const spent = (typeof stop.data === "string" ? { limit: stop.data } : stop.data) as Spent;
      const why = { ...spent, reason: stop.summary };
      if (run.parent) return pending.length > 0 ? outcome : { ...rest, ...why, pending: [stop] };
      if (pending.length === 0) return { ...rest, ...why, status: "limit" };
      return { ...rest, pending, reason: pending.map(({ summary }) => summary).join("; ") };
    },
  };
}
