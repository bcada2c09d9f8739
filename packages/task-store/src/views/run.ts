import {
  cacheHitRate,
  type Entry,
  type EntryOf,
  LEAD_RUN,
  type LimitName,
  type Outcome,
  type SessionStatus,
  type Usage,
  type WorkDone,
} from "@convoke/core";
import { addSpending, NO_USAGE, toolCallsOf } from "@convoke/core/helpers";

/** `unfinished` is running or cut off: the journal alone cannot tell which. */
export type ViewStatus = SessionStatus;

export interface RunSummary {
  readonly runId: string;
  readonly number: number;
  readonly parentId?: string;
  /** The user turn in which it started. */
  readonly turn: number;
  readonly agent: string;
  readonly role: string;
  readonly task: string;
  /** The model that it used last. */
  readonly model: string;
  readonly modelNote?: string;
  readonly status: ViewStatus;
  readonly reason?: string;
  readonly limit?: LimitName;
  readonly budget?: Outcome["budget"];
  /** The answer, or the partial output of a run that did not complete. */
  readonly result: string;
  readonly evidence?: WorkDone;
  readonly startedAt: number;
  readonly endedAt?: number;
  /** The time that it ran, without the pauses between an end or a crash and what came next. */
  readonly durationMs: number;
  /** Its own, over all turns, including that of failed attempts. */
  readonly usage: Usage;
  /** The share of its prompt tokens that were read from the cache. */
  readonly cacheHitRate: number;
  /** How many requests missed the cache that the previous request wrote, and why the last of them did. */
  readonly cacheMisses?: { readonly count: number; readonly reason: string };
  /** Replies and side calls. */
  readonly modelCalls: number;
  /** Model calls that failed, whether or not they were retried. */
  readonly failedCalls: number;
  /** Calls that the model made, refused ones too. */
  readonly toolCallCount: number;
  /** The last entry that this summary covers. */
  readonly seq: number;
}

/** All that a summary needs. Tool results, the bulk of a journal, are not among them. */
export const SUMMARY_TYPES: readonly Entry["type"][] = [
  "turn-start",
  "run-resume",
  "reply",
  "side-call",
  "retry",
  "model-change",
  "run-end",
];

function startsOrResumes(entry: Entry): entry is EntryOf<"turn-start" | "run-resume"> {
  return entry.type === "turn-start" || entry.type === "run-resume";
}

/** The run's last end, unless it has started or resumed since. A later note does not reopen the run. */
export function endOf(entries: readonly Entry[]): EntryOf<"run-end"> | undefined {
  const last = entries.findLast((entry) => entry.type === "run-end" || startsOrResumes(entry));
  return last?.type === "run-end" ? last : undefined;
}

export function modelOf(
  first: Pick<RunSummary, "model" | "modelNote">,
  entries: readonly Entry[],
): Pick<RunSummary, "model" | "modelNote"> {
  let { model, modelNote } = first;
  for (const entry of entries) {
    if (entry.type === "model-change") [model, modelNote] = [entry.model, entry.reason];
    else if (startsOrResumes(entry) && entry.runId === LEAD_RUN && entry.settings && entry.settings.model !== model)
      [model, modelNote] = [entry.settings.model, undefined];
  }
  return { model, modelNote };
}

/** The start and end of each period in which a run was driven. */
export function spansOf(stream: readonly Entry[]): [from: number, to: number][] {
  const spans: [number, number][] = [];
  let open: [number, number] | undefined;
  for (const entry of stream) {
    if (startsOrResumes(entry)) {
      open = [entry.at, entry.at];
      spans.push(open);
    } else if (open && SUMMARY_TYPES.includes(entry.type)) {
      // The end of a run whose process had died may be written days later.
      if (entry.type !== "run-end" || !entry.undriven) open[1] = Math.max(open[1], entry.at);
      if (entry.type === "run-end") open = undefined;
    }
  }
  return spans;
}

/** `stream` is the run's own entries, in order. */
export function summarizeRun(start: EntryOf<"run-start">, stream: readonly Entry[]): RunSummary {
  let last: Entry | undefined;
  let isOpen = false;
  let usage = NO_USAGE;
  let cacheMisses: RunSummary["cacheMisses"];
  let [modelCalls, failedCalls, toolCallCount] = [0, 0, 0];
  for (const entry of stream) {
    if (!SUMMARY_TYPES.includes(entry.type)) continue;
    // A turn that follows no end follows a crash, which may have cut off a call that was billed.
    usage = entry.type === "turn-start" && isOpen ? { ...usage, incomplete: true } : addSpending(usage, entry);
    isOpen = startsOrResumes(entry) || (isOpen && entry.type !== "run-end");
    last = entry;
    if (entry.type === "retry") failedCalls += entry.withdraws ? 0 : 1;
    else if (entry.type === "reply" || entry.type === "side-call") modelCalls += 1;
    else continue;
    const reason = entry.usage?.cacheMiss;
    if (reason !== undefined) cacheMisses = { count: (cacheMisses?.count ?? 0) + 1, reason };
    if (entry.type === "reply") toolCallCount += toolCallsOf(entry.message).length;
  }
  const end = endOf(stream);
  // Task records are recognised by their first three fields: see `openingOf`.
  return {
    seq: (last ?? start).seq,
    runId: start.runId,
    startedAt: start.at,
    number: start.number,
    parentId: start.parentId,
    turn: start.turn,
    agent: start.agent,
    role: start.role,
    task: start.task,
    ...modelOf(start, stream),
    status: end?.status ?? "unfinished",
    reason: end?.reason,
    limit: end?.limit,
    budget: end?.budget,
    result: end?.text ?? "",
    evidence: end?.evidence,
    endedAt: end?.at,
    durationMs: spansOf(stream).reduce((sum, [from, to]) => sum + to - from, 0),
    usage,
    cacheHitRate: cacheHitRate(usage),
    cacheMisses,
    modelCalls,
    failedCalls,
    toolCallCount,
  };
}
