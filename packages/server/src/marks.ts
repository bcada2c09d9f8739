// The state of a session's last turn, as its journal has it.

import { type Entry, LEAD_RUN, type Outcome, type SessionKey, type Store } from "@convoke/core";
import { RUNTIME_CLOSED } from "@convoke/core/helpers";
import { STATUS_TYPES } from "@convoke/core/stores";
import { HttpError } from "./errors.js";

/** A server that shuts down cancels its turns with the same reason as a runtime that closes. */
export function wasShutDown({ status, reason }: Outcome): boolean {
  return status === "cancelled" && reason === RUNTIME_CLOSED;
}

/** The entry with which the lead last started, went on or ended. Undefined if there is no such session. */
export async function findLastMark(store: Store, key: SessionKey): Promise<Entry | undefined> {
  return (await store.read(key, { stream: LEAD_RUN, types: STATUS_TYPES, only: "last" }))[0];
}

export async function lastMark(store: Store, key: SessionKey): Promise<Entry> {
  const mark = await findLastMark(store, key);
  if (mark) return mark;
  throw new HttpError("session_not_found", `There is no session ${JSON.stringify(key.sessionId)}.`);
}

/** The lead's last mark that is no resume. */
export async function lastStartOrEnd(store: Store, key: SessionKey): Promise<Entry | undefined> {
  return (await store.read(key, { stream: LEAD_RUN, types: ["turn-start", "run-end"], only: "last" }))[0];
}

export async function lastTurnStart(store: Store, key: SessionKey): Promise<Entry | undefined> {
  return (await store.read(key, { stream: LEAD_RUN, types: ["turn-start"], only: "last" }))[0];
}

/** Whether the turn is running, or was cut off. */
export function isUnfinished(mark: Entry): boolean {
  return mark.type !== "run-end" || wasShutDown(mark);
}
