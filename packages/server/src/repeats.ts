// A client that has lost its connection sends its message again. It then gets the first one's turn, so no tool runs twice.
import { hash } from "node:crypto";
import type { ContentPart, Entry, SessionKey } from "@convoke/core";
import type { Runtime } from "@convoke/runtime";
import { driverIn, OPENINGS } from "./driver.js";
import { HttpError } from "./errors.js";

export interface SentMessage {
  /** The client's id for it. */
  readonly id?: string;
  readonly content: readonly ContentPart[];
  /** Whether it may be only the end of the client's history. Its content then decides, if no id was stored. */
  readonly mayBeOld?: boolean;
}

/** A route answers it with that message's turn, or with this error if the conversation has gone on. */
export class RepeatedMessage extends HttpError {
  /** Of the stored message. */
  readonly seq: number;
  readonly isLast: boolean;

  constructor(seq: number, isLast: boolean) {
    super("already_sent", "This message was sent before, and the conversation has gone on since. Load it again.");
    this.seq = seq;
    this.isLast = isLast;
  }
}

/** Each opening stores this many, so that a new message is known as new without reading the session. */
const REMEMBERED = 32;

/** The id of a user's message in the history that a client loads. */
export const userMessageId = (seq: number): string => `user-${seq}`;

/** Names a message by its id and content. A loaded history may have other spacing, and its text parts joined. */
function digestOf({ id, content }: SentMessage): string {
  const text = content.map((part) => (part.type === "text" ? part.text.replace(/\s/g, "") : "")).join("");
  const files = content.flatMap((part) => (part.type === "text" ? [] : part.data));
  return hash("sha256", JSON.stringify([id, text, files]), "base64url").slice(0, 11);
}

export function withMessage(digests: readonly string[] | undefined, sent?: SentMessage): readonly string[] | undefined {
  return sent?.id ? [...(digests ?? []), digestOf(sent)].slice(-REMEMBERED) : digests;
}

/** Finds the stored message that `sent` is a copy of. `opening` is from `lastOpening`. */
export async function findRepeat(
  runtime: Runtime,
  key: SessionKey,
  sent: SentMessage,
  opening: Entry | undefined,
): Promise<RepeatedMessage | undefined> {
  const { id, mayBeOld } = sent;
  if (!id || !opening) return undefined;
  const digest = digestOf(sent);
  if (!driverIn(opening)?.messages?.includes(digest) && !mayBeOld && !/^user-\d+$/.test(id)) return undefined;

  const stored = (await runtime.messages(key.sessionId, key)).filter((message) => message.role === "user");
  const openings = await runtime.store.read(key, OPENINGS);
  const digestsAt = (index: number): string => String(driverIn(openings[index])?.messages);
  let index = 0;
  const withId = stored.map((message) => {
    // A message that comes while a request waits stands after its opening, and is absent if a crash came between.
    while ((openings[index + 1]?.seq ?? Infinity) <= message.seq) index++;
    const own = digestsAt(index) === digestsAt(index - 1) ? undefined : driverIn(openings[index])?.messages?.at(-1);
    return { ...message, own, opening: index };
  });
  const last = withId.at(-1);
  // A message that steered the turn shares its opening.
  const found = withId.findLast((message, at) => {
    const isMeant = id === userMessageId(message.seq) || (mayBeOld && message === last && !message.own);
    const isFirst = withId[at - 1]?.opening !== message.opening;
    return (isFirst && message.own === digest) || (isMeant && digestOf({ id, content: message.content }) === digest);
  });
  return found && new RepeatedMessage(found.seq, found.opening === last?.opening);
}
