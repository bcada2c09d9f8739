// Cancels a turn for good. One that nobody drives would go on by itself, so it is resumed only to be ended.
import { setTimeout as sleep } from "node:timers/promises";
import { type Entry, LEAD_RUN, type SessionKey } from "@convoke/core";
import { STATUS_TYPES } from "@convoke/core/stores";
import { askToCancel } from "./cancel-notes.js";
import { isAnswered } from "./due.js";
import { isUnfinished, lastMark, lastStartOrEnd } from "./marks.js";
import type { Call } from "./route.js";

const POLL_MS = 25;

/** A turn that only waits for a person is left as it is unless `withdraw` is set, so a late Stop drops no request. */
export async function cancelTurn({ runtime, turns, user }: Call, key: SessionKey, withdraw = false): Promise<boolean> {
  const { store } = runtime;
  const shouldEnd = async (mark: Entry): Promise<boolean> =>
    mark.type === "run-end" && mark.status === "waiting"
      ? withdraw || isAnswered(runtime, key, mark)
      : isUnfinished(mark);

  // This comes first, since the store may be down or closing. A withdrawal must be stored, so it takes the long way.
  if (!withdraw && (await turns.stop(key))) return true;
  let mark = await lastMark(store, key);
  // A turn that was resumed only to reply to a further message still waits.
  const state = (mark.type === "run-resume" && (await lastStartOrEnd(store, key))) || mark;
  const isWaiting = state.type === "run-end" && state.status === "waiting";
  if (!(await shouldEnd(isWaiting ? state : mark)) || !(withdraw || (await turns.mayRecover(key)))) {
    if (!withdraw || mark.type !== "run-end" || mark.status === "completed") return runtime.cancel(key.sessionId, key);
    // It has stopped, but a resume would still act on its approvals.
    await askToCancel(store, key, mark, withdraw);
    return true;
  }

  for (let asked: Entry | undefined, wasFree = false; ; ) {
    const isNew = mark !== asked;
    if (isNew) await askToCancel(store, key, mark, withdraw);
    asked = mark;
    for (mark of await store.read(key, { stream: LEAD_RUN, types: STATUS_TYPES, after: asked.seq })) {
      if (mark.type === "turn-start") return false;
      if (mark.type === "run-end" && !(await shouldEnd(mark))) return mark.status === "cancelled";
    }
    if (mark !== asked) continue;
    // This server cannot drive the turn now, and the one that takes it up will end it.
    if (!isNew && wasFree) return true;
    if (!isNew) await sleep(POLL_MS);
    await runtime.cancel(key.sessionId, key);
    wasFree = !(await store.isHeld(key, LEAD_RUN));
    await turns.resumeIfDue(key, user);
  }
}
