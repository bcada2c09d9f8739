// A user's cancel, stored so that it holds for a turn that no server drives at the moment.
import { type Entry, LEAD_RUN, openJournal, type SessionKey, type Store } from "@convoke/core";
import { builtInNotes } from "@convoke/core/helpers";
import { lastTurnStart } from "./marks.js";

const CONTROL = "control";
/** `mark` is the `seq` of the lead's start or end that the user saw, so that a stale request cancels no later turn. */
const CANCELS = builtInNotes<{ readonly mark: number; readonly withdraw: boolean }>("server-cancel");

export async function askToCancel(store: Store, key: SessionKey, mark: Entry, withdraw: boolean): Promise<void> {
  await openJournal(store, key).append(CONTROL, LEAD_RUN, [CANCELS.entry({ mark: mark.seq, withdraw })]);
}

export async function isAskedToCancel(store: Store, key: SessionKey, { seq }: Entry): Promise<boolean> {
  return CANCELS.in(await store.read(key, { stream: CONTROL, after: seq })).some(({ mark }) => mark === seq);
}

/** Whether the user has withdrawn the last turn. A resume would bring its requests back, or act on their answers. */
export async function wasWithdrawn(store: Store, key: SessionKey): Promise<boolean> {
  const after = (await lastTurnStart(store, key))?.seq ?? 0;
  const notes = CANCELS.in(await store.read(key, { stream: CONTROL, after }));
  return notes.some(({ mark, withdraw }) => withdraw && mark >= after);
}
