import { setImmediate } from "node:timers/promises";
import type { Entry, EntryBody } from "./entries.js";
import { ConvokeError } from "./errors.js";
import type { Lease, ReadOptions, SessionKey, Store } from "./store.js";

/**
 * One session of a store. Inside a run, each write is checked against the run's lease and is also emitted as an event.
 */
export interface Journal {
  readonly key: SessionKey;
  /** The lease under which this journal writes. Once another process takes it over, every write fails. */
  readonly lease?: Lease;
  /**
   * Appends entries to a stream. Returns undefined, writing nothing, if `ifLast` is not the `seq` of the stream's last
   * entry. `runId` may be a list with one id for each entry.
   */
  append(
    stream: string,
    runId: string | readonly string[],
    entries: readonly EntryBody[],
    ifLast?: number,
  ): Promise<Entry[] | undefined>;
  read(options?: ReadOptions): Promise<Entry[]>;
  watch(listener: () => void): () => void;
  sync(): Promise<void>;
}

export interface JournalOptions {
  readonly lease?: Lease;
  readonly onAppend?: (entries: readonly Entry[]) => void;
  /** Called with each failure of the store, before the caller gets it. */
  readonly onFailure?: (error: unknown) => void;
}

export function openJournal(
  store: Store,
  key: SessionKey,
  { lease, onAppend, onFailure }: JournalOptions = {},
): Journal {
  function fail(error: unknown): never {
    onFailure?.(error);
    throw error;
  }

  return {
    key,
    lease,
    async append(stream, runId, bodies, ifLast) {
      const at = Date.now();
      const entries = bodies.map((body, index) => ({
        ...body,
        runId: typeof runId === "string" ? runId : (runId[index] as string),
        at,
      }));
      try {
        const stored = await store.append(key, stream, entries, { ifLast, lease });
        if (stored) onAppend?.(stored);
        return stored;
      } catch (error) {
        return fail(error);
      }
    },
    async read(options) {
      try {
        return await store.read(key, options);
      } catch (error) {
        return fail(error);
      }
    },
    watch: (listener) => store.watch(key, listener),
    sync: () => Promise.try(() => store.sync()).catch(fail),
  };
}

const PAGE = 2000;

/** Reads what `read` would, a page at a time, so that a large session is never in memory all at once. */
export async function* scan(
  journal: Pick<Journal, "read">,
  { after, ...query }: Pick<ReadOptions, "stream" | "types" | "after"> = {},
): AsyncGenerator<Entry[]> {
  for (;;) {
    const page = await journal.read({ ...query, after, limit: PAGE });
    if (page.length > 0) yield page;
    if (page.length < PAGE) return;
    after = page.at(-1)?.seq;
    // A store such as SQLite answers at once, so a long scan would else hold up leases, Ctrl-C and other sessions.
    await setImmediate();
  }
}

const LOOK_MS = 200;

/**
 * Calls `look` soon after appends, but only a few times a second however many there are. What it throws is dropped,
 * since a journal that fails stops the run at its next write. Returns a function that stops it.
 */
export function watchAtIntervals(journal: Pick<Journal, "watch">, look: () => Promise<void>): () => void {
  let timer: NodeJS.Timeout | undefined;
  function schedule(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      look().catch(() => {});
    }, LOOK_MS);
  }
  const unwatch = journal.watch(schedule);
  // For what was appended before the watch began.
  schedule();
  return () => {
    unwatch();
    clearTimeout(timer);
  };
}

export function blobStream(hash: string): string {
  return `blob/${hash}`;
}

export async function readBlob<Value>(journal: Pick<Journal, "read">, hash: string): Promise<Value> {
  const [entry] = await journal.read({ stream: blobStream(hash) });
  if (entry?.type !== "blob")
    throw new ConvokeError("store_failed", `The journal is damaged: blob ${hash} is missing.`);
  return entry.value as Value;
}

/**
 * Resolves once `holds` returns true. It is called at once, and again after each append. If the signal aborts, rejects
 * with its reason.
 */
export async function waitUntil(
  journal: Pick<Journal, "watch">,
  signal: AbortSignal,
  holds: () => Promise<boolean>,
): Promise<void> {
  let wake = (): void => {};
  const onChange = (): void => wake();
  const unwatch = journal.watch(onChange);
  signal.addEventListener("abort", onChange);
  try {
    for (;;) {
      signal.throwIfAborted();
      // The promise is made before the check, so that an append during the check is not missed.
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      if (await holds()) return;
      await changed;
    }
  } finally {
    signal.removeEventListener("abort", onChange);
    unwatch();
  }
}
