// The session's `run-start` entries. A session may have 100,000, so memory holds only where each one is in the journal.
import {
  createLedger,
  type Decision,
  type Entry,
  type EntryOf,
  type Job,
  type Journal,
  LEAD_RUN,
  type Ledger,
  type RunStart,
  TREE_STREAM,
} from "@convoke/core";
import { type CompactMap, compactMap, scan } from "@convoke/core/helpers";

type Start = EntryOf<"run-start">;

interface StartIndex {
  readonly seqById: CompactMap;
  /** The ids of the runs that have children. */
  readonly parents: Set<string>;
  readonly childrenInTurn: Map<number, number>;
  nextNumber: number;
}

export interface StartRequest {
  readonly id: string;
  readonly start: Omit<RunStart, "number">;
  /**
   * Called with the number of children that the turn has by then, and throws to refuse. It may be called more than
   * once.
   */
  check?(childrenInTurn: number): void;
}

/** The starts as last read. A process that drives a job knows only of that run, its ancestors and later runs. */
export interface Starts {
  refresh(): Promise<unknown>;
  get(runId: string): Promise<Start | undefined>;
  hasChildren(runId: string): boolean;
  /** Writes a run's `run-start`, unless it has one. Siblings that ask together share one write. */
  admit(request: StartRequest): Promise<void>;
}

/**
 * This many make the commit cheap for each child. With more, a large group moves in lockstep, and all of it is in
 * memory at once.
 */
const MAX_STARTS_PER_WRITE = 12;
/** A start is nearly always wanted right after it is written, so the last few are kept whole. */
const MAX_RECENT = 256;

function decide(
  { seqById, childrenInTurn, nextNumber }: StartIndex,
  requests: readonly StartRequest[],
): Decision<Map<StartRequest, unknown>> {
  const admitted = new Map<string, RunStart>();
  const counts = new Map(childrenInTurn);
  const refusals = new Map<StartRequest, unknown>();
  for (const request of requests) {
    const { id, start } = request;
    if (seqById.get(id) !== undefined || admitted.has(id)) continue;
    const count = counts.get(start.turn) ?? 0;
    try {
      request.check?.(count);
      admitted.set(id, { ...start, number: nextNumber + admitted.size });
      counts.set(start.turn, count + 1);
    } catch (error) {
      refusals.set(request, error);
    }
  }
  return { entries: [...admitted.values()], runIds: [...admitted.keys()], result: refusals };
}

async function firstStartAfter(journal: Journal, after: number): Promise<Start | undefined> {
  return (await journal.read({ stream: TREE_STREAM, after, only: "first" }))[0] as Start | undefined;
}

/** Counts the children that the lead's last turn had started before this one. */
async function countBefore(journal: Journal, { number, turn }: Start): Promise<number> {
  const [opening] = await journal.read({ stream: LEAD_RUN, types: ["turn-start"], only: "last" });
  const first = await firstStartAfter(journal, opening?.seq ?? 0);
  return first?.turn === turn ? number - first.number : 0;
}

/** Reads the starts. With a job's `lineage` it skips the earlier ones, so a late job costs no more than an early one. */
export async function openStarts(journal: Journal, lineage: Job["lineage"] = []): Promise<Starts> {
  const index: StartIndex = { seqById: compactMap(), parents: new Set(), childrenInTurn: new Map(), nextNumber: 0 };
  const recent = new Map<string, Start>();

  function remember(start: Start): void {
    if (recent.size === MAX_RECENT) recent.clear();
    recent.set(start.runId, start);
    index.seqById.set(start.runId, start.seq);
  }
  function apply(start: Entry): void {
    if (start.type !== "run-start") return;
    remember(start);
    index.nextNumber = start.number + 1;
    if (!start.parentId) return;
    index.parents.add(start.parentId);
    index.childrenInTurn.set(start.turn, (index.childrenInTurn.get(start.turn) ?? 0) + 1);
  }

  const known = await Promise.all(lineage.map((seq) => firstStartAfter(journal, seq - 1)));
  const [own, ...ancestors] = known.filter((start) => start !== undefined);
  ancestors.forEach(remember);
  if (own) apply(own);
  let last = own?.seq;
  for await (const page of scan(journal, { stream: TREE_STREAM, after: last })) {
    page.forEach(apply);
    last = page.at(-1)?.seq;
  }
  const ledger = createLedger(journal, TREE_STREAM, index, (_, entry) => apply(entry), last);

  // Only a job that starts children needs the count of those that were skipped.
  let skipped: Promise<void> | undefined;
  let gathering:
    | { readonly requests: StartRequest[]; readonly refusals: Promise<Map<StartRequest, unknown>> }
    | undefined;

  function gather({ id }: StartRequest): NonNullable<typeof gathering> {
    const requests: StartRequest[] = [];
    const close = (): void => {
      if (gathering?.requests === requests) gathering = undefined;
    };
    const refusals = ledger.transact(id, () => {
      close();
      return decide(index, requests);
    });
    return { requests, refusals: refusals.finally(close) };
  }

  async function countSkipped(start: Start): Promise<void> {
    const count = await countBefore(journal, start);
    index.childrenInTurn.set(start.turn, (index.childrenInTurn.get(start.turn) ?? 0) + count);
  }

  return {
    refresh: ledger.refresh,
    hasChildren: (runId) => index.parents.has(runId),
    async get(runId) {
      if (recent.has(runId)) return recent.get(runId);
      const seq = index.seqById.get(runId);
      return seq === undefined ? undefined : firstStartAfter(journal, seq - 1);
    },
    async admit(request) {
      if (own) {
        skipped ??= countSkipped(own);
        await skipped;
      }
      if (!gathering || gathering.requests.length === MAX_STARTS_PER_WRITE) gathering = gather(request);
      gathering.requests.push(request);
      const refusals = await gathering.refusals;
      if (refusals.has(request)) throw refusals.get(request);
    },
  };
}

/** Gives the function behind `run.children()`. It reads nothing until it is called on a run that has children. */
export function childLister(journal: Journal, starts: Starts, parent: Start): () => Promise<Start[]> {
  let ledger: Ledger<Start[]> | undefined;
  return async () => {
    if (!starts.hasChildren(parent.runId)) return [];
    ledger ??= createLedger<Start[]>(
      journal,
      TREE_STREAM,
      [],
      (children, entry) => entry.type === "run-start" && entry.parentId === parent.runId && children.push(entry),
      parent.seq,
    );
    return [...(await ledger.refresh())];
  };
}
