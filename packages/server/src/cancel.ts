// Cancels a turn for good. One that nobody drives would go on by itself, so it is resumed only to be ended.
import { setTimeout as sleep } from "node:timers/promises";
import { type Entry, LEAD_RUN, type SessionKey } from "@convoke/core";
import { askToCancel, isAnswered } from "./due.js";
import { isUnfinished, lastMark } from "./marks.js";
import type { Call } from "./route.js";

const POLL_MS = 25;

/** A turn that only waits for a person is left as it is unless `withdraw` is set, so a late Stop drops no request. */
export async function cancelTurn({ runtime, turns, user }: Call, key: SessionKey, withdraw = false): Promise<boolean> {
  const { store } = runtime;
  const wouldGoOn = async (mark: Entry): Promise<boolean> =>
    isUnfinished(mark) ||
    (mark.type === "run-end" && mark.status === "waiting" && (withdraw || isAnswered(runtime, key, mark)));

  for (let asked: number | undefined, wasFree = false; ; ) {
    const mark = await lastMark(store, key);
    if (!(await wouldGoOn(mark))) return asked !== undefined && mark.type === "run-end" && mark.status === "cancelled";
    if (mark.seq !== asked) await askToCancel(store, key, mark);
    // The turn is another program's, or this server is closing.
    else if (wasFree) return false;
    else await sleep(POLL_MS);
    asked = mark.seq;
    await runtime.cancel(key.sessionId, key);
    wasFree = !(await store.isHeld(key, LEAD_RUN));
    await turns.resumeIfDue(key, user);
  }
}
