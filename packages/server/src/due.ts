// Decides whether a turn should go on without being asked, and lets only one server act on that.
import { setTimeout as sleep } from "node:timers/promises";
import { type Entry, LEAD_RUN, type Lease, type Outcome, type SessionKey, type Store } from "@convoke/core";
import { STATUS_TYPES } from "@convoke/core/stores";
import type { Runtime } from "@convoke/runtime";
import { isAskedToCancel } from "./cancel-notes.js";
import { findLastMark, isUnfinished, lastStartOrEnd } from "./marks.js";
import { requestsOf } from "./views.js";

const CLAIM = { name: "server-resume", ttlMs: 10_000, attempts: 40, retryMs: 25 };

/** A turn that was cut off this often in a row may be what kills the process, so it is left for a person to resume. */
const MAX_CRASHES = 5;

/** Whether a request that the turn ended with has since been answered. */
export async function isAnswered(runtime: Runtime, key: SessionKey, end: Outcome): Promise<boolean> {
  const open = new Set((await runtime.pending(key.sessionId, key)).map(({ id }) => id));
  return requestsOf(end).some(({ id }) => !open.has(id));
}

async function keepsCrashing(store: Store, key: SessionKey, mark: Entry): Promise<boolean> {
  if (mark.type !== "run-resume") return false;
  const since = await lastStartOrEnd(store, key);
  return (await store.read(key, { stream: LEAD_RUN, types: STATUS_TYPES, after: since?.seq })).length >= MAX_CRASHES;
}

type Due = "resume" | "cancel";

/** What is due for a turn that nobody drives, and that was cut off or ended to wait for a person. */
async function whatIsDue(runtime: Runtime, key: SessionKey): Promise<Due | undefined> {
  const { store } = runtime;
  const mark = await findLastMark(store, key);
  if (!mark) return undefined;
  const waiting = mark.type === "run-end" && mark.status === "waiting" ? mark : undefined;
  if (!waiting && (!isUnfinished(mark) || (await store.isHeld(key, LEAD_RUN)))) return undefined;
  const due = (await isAskedToCancel(store, key, mark)) ? "cancel" : "resume";
  if (
    due === "resume" &&
    (waiting ? !(await isAnswered(runtime, key, waiting)) : await keepsCrashing(store, key, mark))
  )
    return undefined;
  // The turn may have ended or moved on between those reads.
  return (await findLastMark(store, key))?.seq === mark.seq ? due : undefined;
}

async function claim(store: Store, key: SessionKey): Promise<Lease | undefined> {
  for (let attempt = 1; ; attempt++) {
    const lease = await store.acquire(key, CLAIM.name, CLAIM.ttlMs);
    if (lease || attempt === CLAIM.attempts) return lease;
    await sleep(CLAIM.retryMs);
  }
}

/**
 * Calls `start` if the turn is due to be cancelled, or to go on and `isAllowed`, and returns whether it did. The turn's
 * own lease keeps two servers from driving it at once. The claim also keeps the second from resuming it after the first
 * has driven it to a failure or a cancel.
 */
export async function claimIfDue(
  runtime: Runtime,
  key: SessionKey,
  isAllowed: () => Promise<boolean>,
  start: (due: Due) => Promise<void>,
): Promise<boolean> {
  async function allowedAndDue(): Promise<Due | undefined> {
    const due = await whatIsDue(runtime, key);
    return due === "cancel" || (due && (await isAllowed())) ? due : undefined;
  }
  const lease = (await allowedAndDue()) && (await claim(runtime.store, key));
  if (!lease) return false;
  try {
    const due = await allowedAndDue();
    if (due) await start(due);
    return due !== undefined;
  } finally {
    await runtime.store.release(key, lease);
  }
}
