// How much a session holds. Each turn reads the lead's whole stream, so one without a bound would hold up all others.
import { type ContentPart, LEAD_RUN, openJournal, type SessionKey, type Store } from "@convoke/core";
import { scan, withCommas } from "@convoke/core/helpers";
import { isFromUser } from "@convoke/sessions";
import { HttpError } from "./errors.js";
import type { ServerLimits } from "./options.js";

/**
 * Of the lead's stream, its inbox and the user's mail to children, up to the entry `seq`. Children's own streams are not
 * read by later turns.
 */
export interface SessionSize {
  readonly seq: number;
  readonly bytes: number;
  readonly messages: number;
}

const EMPTY: SessionSize = { seq: 0, bytes: 0, messages: 0 };

const bytesOf = (value: object): number => Buffer.byteLength(JSON.stringify(value));

const noRoom = (limit: string): HttpError =>
  new HttpError("session_full", `This session has no room for the message: it may hold ${limit}. Start a new one.`);

export const limitsSessions = ({ sessionBytes, sessionMessages }: ServerLimits): boolean =>
  Number.isFinite(sessionBytes) || Number.isFinite(sessionMessages);

/** Gives the session's size, reading only what came after `known`. Throws if there is no room for `content`. */
export async function checkSessionSize(
  store: Store,
  key: SessionKey,
  content: readonly ContentPart[],
  { sessionBytes, sessionMessages }: ServerLimits,
  known: SessionSize = EMPTY,
): Promise<SessionSize> {
  const journal = openJournal(store, key);
  const room = sessionBytes - bytesOf(content);
  let { seq, bytes, messages } = known;
  function check(): void {
    if (bytes > room) throw noRoom(`${withCommas(sessionBytes)} bytes`);
    if (messages >= sessionMessages) throw noRoom(`${withCommas(sessionMessages)} messages`);
  }
  check();
  for (const query of [{ stream: LEAD_RUN }, { types: ["mail"] }] as const) {
    for await (const page of scan(journal, { ...query, after: known.seq })) {
      for (const entry of page) {
        seq = Math.max(seq, entry.seq);
        const isMessage = entry.type === "turn-start" || (entry.type === "mail" && isFromUser(entry));
        if (isMessage || entry.type !== "mail" || entry.runId === LEAD_RUN) bytes += bytesOf(entry);
        if (isMessage) messages += 1;
        check();
      }
    }
  }
  return { seq, bytes, messages };
}
