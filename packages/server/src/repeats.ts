// A client that has lost its connection sends its message again. It then gets the first one's turn, so no tool runs twice.
import type { ContentPart, Entry, SessionKey } from "@convoke/core";
import type { Runtime } from "@convoke/runtime";
import { isSameMessage } from "./content.js";
import { driverIn } from "./driver.js";

export interface SentMessage {
  /** The client's id for it. */
  readonly id?: string;
  readonly content: readonly ContentPart[];
}

export class RepeatedMessage extends Error {}

/** The id of a user's message in the history that a client loads. */
export const userMessageId = (seq: number): string => `user-${seq}`;

/** Whether a message is the last one that was sent, by its id and its content. `opening` is from `lastOpening`. */
export async function isRepeat(
  runtime: Runtime,
  key: SessionKey,
  { id, content }: SentMessage,
  opening: Entry | undefined,
): Promise<boolean> {
  const known = driverIn(opening)?.message;
  if (!id || !opening || (id !== known?.id && !/^user-\d+$/.test(id))) return false;
  const stored = (await runtime.messages(key.sessionId, key)).filter((message) => message.role === "user");
  const meant =
    id === known?.id
      ? stored.filter(({ seq }) => seq > known.after)
      : stored.slice(-1).filter(({ seq }) => id === userMessageId(seq));
  return meant.some((message) => isSameMessage(message.content, content));
}
