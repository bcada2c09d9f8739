// A client that has lost its connection sends its message again. It then gets the first one's turn, so no tool runs twice.
import { hash } from "node:crypto";
import type { ContentPart, Entry, SessionKey } from "@convoke/core";
import type { Runtime } from "@convoke/runtime";
import { driverIn, openingAfter } from "./driver.js";

export interface SentMessage {
  /** The client's id for it. */
  readonly id?: string;
  readonly content: readonly ContentPart[];
  /** Whether it may be only the end of the client's history. Its content then decides, if no id was stored. */
  readonly mayBeOld?: boolean;
}

export class RepeatedMessage extends Error {
  /** Of the stored message. */
  readonly seq: number;

  constructor(seq: number) {
    super("The session has this message already.");
    this.seq = seq;
  }
}

/** The id of a user's message in the history that a client loads. */
export const userMessageId = (seq: number): string => `user-${seq}`;

/** Names a message by its id and content. The journal has no blank parts and counts pages, so neither matters here. */
export function digestOf({ id, content }: SentMessage): string {
  const essence = content.flatMap((part) => (part.type === "text" ? part.text.trim() || [] : part.data));
  return hash("sha256", JSON.stringify([id, essence]), "base64url").slice(0, 22);
}

/** The `seq` of the last message that was sent, if `sent` is that one again. `opening` is from `lastOpening`. */
export async function findRepeat(
  runtime: Runtime,
  key: SessionKey,
  sent: SentMessage,
  opening: Entry | undefined,
): Promise<number | undefined> {
  const { id, mayBeOld } = sent;
  if (!id || !opening) return undefined;
  const known = driverIn(opening)?.message;
  const digest = digestOf(sent);
  const isByContent = mayBeOld && !known;
  if (digest !== known?.digest && !isByContent && !/^user-\d+$/.test(id)) return undefined;
  const stored = (await runtime.messages(key.sessionId, key)).filter((message) => message.role === "user");
  if (digest === known?.digest) {
    // A message that comes while a request waits is stored after its opening, and a crash may come between.
    const brought = (await openingAfter(runtime.store, key, known.after)) ?? opening;
    return stored.find(({ seq }) => seq >= brought.seq)?.seq;
  }
  const last = stored.at(-1);
  const isMeant = last && (isByContent || id === userMessageId(last.seq));
  return isMeant && digestOf({ id, content: last.content }) === digest ? last.seq : undefined;
}
