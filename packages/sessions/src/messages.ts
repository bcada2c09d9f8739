// A session as a conversation, for an application to show.
import {
  type ContentPart,
  type Entry,
  type EntryOf,
  type Journal,
  LEAD_RUN,
  type ReasoningPart,
  type SessionKey,
  type Store,
  type TextPart,
  type ToolCallRecord,
} from "@convoke/core";
import { toolCallsIn } from "@convoke/core/helpers";
import { INTERIM_REPLIES, inboxOf, isFromUser } from "./notes.js";
import { lastMarkOf } from "./session.js";

export type ToolCallWithResult = ToolCallRecord & { readonly type: "tool-call" };

export type AssistantPart = Omit<TextPart, "native"> | Omit<ReasoningPart, "native"> | ToolCallWithResult;

export type SessionMessage = {
  /** Of its entry in the journal. It rises through the list, and never changes. */
  readonly seq: number;
  readonly at: number;
} & (
  | { readonly role: "user"; readonly content: readonly ContentPart[] }
  | {
      readonly role: "assistant";
      readonly content: readonly AssistantPart[];
      /** The stored value of a turn that had a schema, on the message that completed it. */
      readonly output?: unknown;
    }
);

/** `entries` are those of the lead's stream and of its inbox, in order. */
function messagesOf(entries: readonly Entry[]): SessionMessage[] {
  const messages: SessionMessage[] = [];
  const calls = toolCallsIn(entries);
  const withdrawn = new Set(entries.map((entry) => entry.type === "retry" && entry.withdraws));
  /** Whether the lead's model has spoken in this turn. It does not where an agent or a workflow takes the turn. */
  let hasReplied = false;

  for (const entry of entries) {
    const { seq, at } = entry;
    const say = (text: string): unknown =>
      messages.push({ seq, at, role: "assistant", content: [{ type: "text", text }] });
    if (entry.type === "turn-start") {
      messages.push({ seq, at, role: "user", content: entry.content });
      hasReplied = false;
    } else if (entry.type === "mail" && isFromUser(entry)) {
      messages.push({ seq, at, role: "user", content: entry.content ?? [{ type: "text", text: entry.text }] });
    } else if (entry.type === "reply" && !withdrawn.has(seq)) {
      hasReplied = true;
      const content = entry.message.content.flatMap((part): AssistantPart[] => {
        if (part.type === "opaque") return [];
        if (part.type !== "tool-call") return part.text ? [{ type: part.type, text: part.text }] : [];
        return [{ type: part.type, ...(calls.get(part.id) as ToolCallRecord) }];
      });
      if (content.length > 0) messages.push({ seq, at, role: "assistant", content });
    } else if (INTERIM_REPLIES.is(entry)) say(entry.data.text);
    else if (entry.type === "run-end" && entry.status === "completed") {
      if (!hasReplied && entry.text) say(entry.text);
      const answer = entry.output !== undefined && messages.findLast(({ role }) => role === "assistant");
      if (answer) Object.assign(answer, { output: entry.output });
    }
  }
  return messages;
}

export async function readMessages(store: Store, key: SessionKey): Promise<SessionMessage[]> {
  await lastMarkOf(store, key);
  const types = ["turn-start", "reply", "retry", "tool-result", "note", "run-end"] as const;
  const [own, mail] = await Promise.all([
    store.read(key, { stream: LEAD_RUN, types }),
    store.read(key, { stream: inboxOf(LEAD_RUN) }),
  ]);
  return messagesOf([...own, ...mail].sort((a, b) => a.seq - b.seq));
}

/** The user's messages to the lead that it has yet to read. It reads them when it goes on, in this turn or the next. */
export async function unreadMessages(journal: Journal): Promise<EntryOf<"mail">[]> {
  const inputs = await journal.read({ stream: LEAD_RUN, types: ["input"] });
  const after = inputs.flatMap((entry) => (entry.type === "input" && entry.mail?.seq) || []).at(-1);
  const mail = await journal.read({ stream: inboxOf(LEAD_RUN), after });
  return mail.flatMap((entry) => (entry.type === "mail" && isFromUser(entry) ? entry : []));
}
