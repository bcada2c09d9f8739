// How a session stands. `convoke show`, its JSON and the page all print this, and work out no figure of their own.
import { describeBatches, followBatches } from "@convoke/batch";
import { type Bill, createBill } from "@convoke/budget";
import {
  ConvokeError,
  cacheHitRate,
  type Entry,
  LEAD_RUN,
  openJournal,
  type SessionKey,
  type Store,
  type Usage,
} from "@convoke/core";
import { addUsage, scan } from "@convoke/core/helpers";
import {
  type RunNode,
  type RunSummary,
  type SessionView,
  summarizeRun,
  turnsOf,
  type UserTurn,
  VIEW_TYPES,
} from "@convoke/task-store";
import { type ApprovalRequest, pendingIn } from "@convoke/tool-filter";
import type { State } from "../protocol/index.js";
import { followFailures } from "./failures.js";
import { createOverview, type Overview, type TrackedRun } from "./runs.js";
import { type Activity, stateOf } from "./state.js";

export interface RunView extends RunSummary {
  readonly state: State;
}

export interface RunTree extends RunView, RunNode {
  readonly children: readonly RunTree[];
}

export interface SessionState extends SessionView {
  readonly lead: RunTree;
  readonly turns: readonly (UserTurn & { readonly state: State })[];
  /** Of all its agents, also those that `lead` leaves out. */
  readonly usage: Usage;
  readonly bill: Bill;
  /** How many agents of its last turn failed. */
  readonly failedAgents: number;
  /** The batches that the vendor has yet to end, in words. */
  readonly waitingFor?: string;
}

/** The state, and what it was worked out from. */
export interface SessionReading extends Activity, Pick<Overview, "runs" | "omitted"> {
  readonly requests: readonly ApprovalRequest[];
  readonly session: SessionState;
}

/** By a run's last entry, so that a run is summarised again only when it has a new one. */
const summaries = new WeakMap<Entry, RunSummary>();

export function viewRun({ start, entries }: TrackedRun, activity: Activity): RunView {
  const last = entries.at(-1) ?? start;
  const summary = summaries.get(last) ?? summarizeRun(start, entries);
  summaries.set(last, summary);
  const state = stateOf(summary.status, activity, start.runId);
  // Its process may have died in a model call.
  return { ...summary, state, usage: state === "interrupted" ? { ...summary.usage, incomplete: true } : summary.usage };
}

function treeOf(lead: TrackedRun, runs: Overview["runs"], activity: Activity): RunTree {
  const byParent = Map.groupBy(runs.values(), ({ start }) => start.parentId);
  function nodeOf(run: TrackedRun): RunTree {
    const view = viewRun(run, activity);
    const children = (byParent.get(view.runId) ?? []).map(nodeOf).sort((a, b) => a.number - b.number);
    const subtreeUsage = children.reduce((sum, child) => addUsage(sum, child.subtreeUsage), view.usage);
    return { ...view, subtreeUsage, subtreeCacheHitRate: cacheHitRate(subtreeUsage), children };
  }
  return nodeOf(lead);
}

/**
 * Returns a function that gives the session as it stands, and throws `session_not_found`. It reads only what is new
 * since its last call, and gives the same object if nothing is. `kept` is how many of a workflow's ended agents to keep.
 */
export function followSession(
  store: Store,
  key: SessionKey,
  kept: Parameters<typeof createOverview>[0],
): () => Promise<SessionReading> {
  const journal = openJournal(store, key);
  const { runs, omitted, take } = createOverview(kept);
  const billing = createBill();
  const countFailures = followFailures(journal);
  const readBatches = followBatches(journal);
  const notFound = (): Error =>
    new ConvokeError("session_not_found", `There is no session ${JSON.stringify(key.sessionId)}.`);
  let after = 0;
  let reading: SessionReading | undefined;

  /** Takes in the new entries. Returns false if nothing was written. */
  async function readNewEntries(): Promise<boolean> {
    const [last] = await journal.read({ only: "last" });
    if (!last || last.seq < after) throw notFound();
    if (last.seq === after) return false;
    // The first read skips tool results, which are the bulk of a journal. Later ones are read as a sign that a
    // transcript has grown.
    for await (const page of scan(journal, after ? { after } : { types: VIEW_TYPES })) {
      const entries = page.filter(({ seq }) => seq <= last.seq);
      entries.forEach(take);
      await billing.add(entries);
      if ((page.at(-1)?.seq ?? 0) >= last.seq) break;
    }
    after = last.seq;
    return true;
  }

  return async () => {
    // The lease is checked before and after the read, so that a turn that starts or ends meanwhile does not look
    // interrupted.
    const drivenBefore = await store.isHeld(key, LEAD_RUN);
    const hasNews = await readNewEntries();
    const driven = drivenBefore || (await store.isHeld(key, LEAD_RUN));
    if (reading?.driven === driven && !hasNews) return reading;

    const leadRun = runs.get(LEAD_RUN);
    const turns = turnsOf(leadRun?.entries ?? []);
    // A process that died before its first turn was stored has left nothing to show or resume.
    if (!leadRun || (turns.length === 0 && !driven)) throw notFound();
    const activity = { driven, requests: await pendingIn(journal) };
    const lead = treeOf(leadRun, runs, activity);
    const usage = addUsage(lead.subtreeUsage, omitted.usage);
    const session: SessionState = {
      userId: key.userId,
      sessionId: key.sessionId,
      lead,
      turns: turns.map((turn) => {
        const isLast = turn.turn === turns.length;
        return { ...turn, state: stateOf(turn.status, { ...activity, driven: driven && isLast }, LEAD_RUN) };
      }),
      usage,
      // This usage also says whether a process died in a call.
      bill: { ...billing.bill(), usage },
      failedAgents: await countFailures(),
      waitingFor: describeBatches((await readBatches()).values().filter(({ cancelled }) => !cancelled)),
    };
    reading = { ...activity, runs, omitted, session };
    return reading;
  };
}
