// The routes of the AI SDK's `useChat`. A chat's id is the id of a session.
import { type ContentPart, LEAD_RUN, type SessionKey, type SessionStatus } from "@convoke/core";
import * as z from "zod";
import { ANSWER_TEXT, type Answer, recordAnswers } from "../answers.js";
import { fromDataUrl } from "../content.js";
import { lastOpening } from "../driver.js";
import { HttpError } from "../errors.js";
import { findLastMark, isUnfinished, lastTurnStart } from "../marks.js";
import { findRepeat, type SentMessage } from "../repeats.js";
import { type Call, listOf, parse, type Route, route } from "../route.js";
import { FILENAME, MAX_PARTS, MESSAGE_ID, type SessionEvent, type SessionResult } from "../schemas.js";
import { cancelRoute, pendingOf } from "../sessions/routes.js";
import type { EventStream } from "../sse.js";
import { followTurn, lastSeq, type Protocol, respond, retryIfRepeated, startTurn } from "../streams.js";
import { messageView } from "../views.js";
import { type ChatEncoder, chatEncoder } from "./encoder.js";
import { type Exchange, exchangesOf, uiMessagesOf } from "./history.js";

const CHAT: Protocol<ChatEncoder> = { headers: { "x-vercel-ai-ui-message-stream": "v1" }, encoder: chatEncoder };

const CHUNK = z.looseObject({ type: z.string() }).describe("A UIMessageChunk of the AI SDK. `[DONE]` ends the stream.");

const BODY = z.object({
  id: z.string(),
  messages: z
    .array(z.unknown())
    .min(1)
    .describe("UI messages. Only the new message or the one with answers is read: history comes from the journal."),
  trigger: z.enum(["submit-message", "regenerate-message"]).optional(),
  messageId: z.string().nullish(),
});
type Body = z.infer<typeof BODY>;

const HEAD = z.object({ id: MESSAGE_ID.optional(), role: z.enum(["user", "assistant"]) });

const USER_MESSAGE = z.object({
  parts: listOf(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("text"), text: z.string() }),
      z.object({ type: z.literal("file"), url: z.string(), mediaType: z.string().optional(), filename: FILENAME }),
    ]),
    MAX_PARTS,
  ),
});

const ASSISTANT_MESSAGE = z.object({
  parts: listOf(
    z.object({
      toolCallId: z.string().optional(),
      state: z.string().optional(),
      preliminary: z.boolean().optional(),
      approval: z
        .object({ id: z.string(), approved: z.boolean().optional(), reason: ANSWER_TEXT.optional() })
        .optional(),
    }),
    100 * MAX_PARTS,
  ),
});

function contentOf(message: unknown): ContentPart[] {
  const { parts } = parse(USER_MESSAGE, message);
  return parts.map((part) => (part.type === "text" ? part : fromDataUrl(part.url, part.mediaType, part.filename)));
}

/** `seq` is that of the last message, from which the turn can be followed. */
async function readChat(call: Call, key: SessionKey): Promise<{ exchanges: Exchange[]; seq: number }> {
  const messages = (await call.runtime.messages(key.sessionId, key)).map((each) => messageView(each, call.user));
  return { exchanges: exchangesOf(messages, await pendingOf(call, key)), seq: messages.at(-1)?.seq ?? 0 };
}

/**
 * Sends the assistant's messages of the last turn from their beginning, and follows the turn. There are several if the
 * user wrote during it. A stream can add only to its latest message, so when an earlier one changes, all are sent again.
 * `from` is the `seq` of a message of the user, if the client has all that came before it.
 */
async function replayTurn(
  call: Call,
  key: SessionKey,
  encoder: ChatEncoder,
  stream: EventStream,
  from = 0,
): Promise<SessionResult> {
  const since = from || ((await lastTurnStart(call.runtime.store, key))?.seq ?? 0);
  for (let isFirst = true; ; isFirst = false) {
    const { exchanges, seq } = await readChat(call, key);
    const replies = exchanges.filter((each) => each.seq >= since).map(({ reply }) => reply);
    // A client empties a message only when the id changes, so the stream leaves the first message before it repeats it.
    if (!isFirst) encoder.replay({ id: replies.at(-1)?.id ?? "", steps: [], requests: [] });
    for (const reply of replies) encoder.replay(reply);
    if (from) encoder.skipRequests(exchanges.flatMap((each) => (each.seq < from ? each.reply.requests : [])));
    const earlier = replies.slice(0, -1).flatMap(({ steps }) => steps.flat());
    const openEarlier = new Set(
      earlier.flatMap((part) => (part.type === "tool-call" && !part.result ? part.callId : [])),
    );
    const sent = new Set(
      replies.flatMap(({ steps }) => steps.flat()).flatMap((part) => (part.type === "tool-call" ? part.callId : [])),
    );
    const outdated = new AbortController();
    function onEvent(event: SessionEvent): void {
      const callId = "callId" in event && event.runId === LEAD_RUN ? event.callId : undefined;
      if (event.type === "message" || (event.type === "tool-result" && openEarlier.has(callId ?? ""))) outdated.abort();
      const isRepeat = event.type === "tool-start" && sent.has(callId ?? "");
      if (!outdated.signal.aborted && !isRepeat) encoder.event(event);
    }
    const signal = AbortSignal.any([stream.signal, outdated.signal]);
    try {
      return await followTurn(call, key, { after: seq, onEvent, stream: { signal, drained: stream.drained } });
    } catch (error) {
      if (!outdated.signal.aborted) throw error;
    }
  }
}

function send(call: Call, key: SessionKey, sent: SentMessage, retried?: readonly SessionStatus[]): Promise<Response> {
  return respond(call, CHAT, async (encoder, stream) => {
    try {
      return await startTurn(call, key, encoder, (onEvent) => call.turns.send(call.user, key, sent, onEvent));
    } catch (error) {
      return { result: replayTurn(call, key, encoder, stream, await retryIfRepeated(call, key, error, retried)) };
    }
  });
}

/** Takes the answers from an assistant's message, and streams the rest of the turn into that message. */
function answer(call: Call, key: SessionKey, message: unknown): Promise<Response> {
  const { parts } = parse(ASSISTANT_MESSAGE, message);
  const answers = parts.flatMap(({ state, approval }): Answer[] => {
    if (state !== "approval-responded" || approval?.approved === undefined) return [];
    return [{ id: approval.id, decision: approval.approved ? "approve" : "deny", message: approval.reason }];
  });
  if (answers.length === 0) {
    throw new HttpError("invalid_input", "The last message must be the user's, or hold the answer to a request.");
  }
  return respond(call, CHAT, async (encoder, stream) => {
    const after = await lastSeq(call, key);
    await recordAnswers(call.runtime, call.user, key, answers);
    const open = parts.filter(({ state, preliminary }) => preliminary || !state?.startsWith("output-"));
    encoder.continueMessage(open.flatMap(({ toolCallId }) => toolCallId ?? []));
    return { result: followTurn(call, key, { after, onEvent: encoder.event, stream }) };
  });
}

/** `regenerate()` is also how a client tries again after an error, which is the only use that a journal allows. */
async function tryAgain(call: Call, key: SessionKey, { messageId }: Body, sent: SentMessage): Promise<Response> {
  const { runtime } = call;
  if (messageId && !(await findRepeat(runtime, key, sent, await lastOpening(runtime.store, key)))) {
    throw new HttpError("invalid_input", "An earlier reply cannot be generated again. Send a new message.");
  }
  return send(call, key, sent, ["failed", "limit", "cancelled"]);
}

export const chatRoutes: readonly Route[] = [
  route({
    id: "chat",
    method: "post",
    path: "/chat",
    summary: "Send a message, or answers to requests, and get the AI SDK's UI message stream",
    body: BODY,
    hasMessage: true,
    events: CHUNK,
    async handle(call, { body }) {
      const { id, messages, trigger, messageId } = body;
      const key = call.key(id);
      const named = messageId && messages.findLast((each) => (each as { id?: unknown } | null)?.id === messageId);
      const message = named || messages.at(-1);
      const head = parse(HEAD, message);
      if (head.role === "assistant") return answer(call, key, message);
      const sent = { id: head.id, content: contentOf(message) };
      if (trigger === "regenerate-message") return tryAgain(call, key, body, sent);
      if (named) throw new HttpError("invalid_input", "A message that was sent cannot be edited. Send a new one.");
      return send(call, key, sent);
    },
  }),
  route({
    id: "getChat",
    method: "get",
    path: "/chat/{sessionId}",
    summary: "The conversation as the AI SDK's UI messages. A chat that has not begun has none",
    json: z.object({ messages: z.array(z.unknown()) }),
    async handle(call) {
      const key = call.key();
      const mark = await findLastMark(call.runtime.store, key);
      return { messages: mark ? uiMessagesOf((await readChat(call, key)).exchanges, mark) : [] };
    },
  }),
  route({
    id: "reconnectChat",
    method: "get",
    path: "/chat/{sessionId}/stream",
    summary: "The running turn's stream, from its beginning",
    query: z.object({ replay: z.stringbool().optional().describe("Send the last turn also if it has ended.") }),
    events: CHUNK,
    noContent: "No turn is running.",
    async handle(call, { query }) {
      const key = call.key();
      const isResumed = await call.turns.resumeIfDue(key, call.user);
      const mark = await findLastMark(call.runtime.store, key);
      if (!mark || !(isResumed || isUnfinished(mark) || query.replay)) return new Response(null, { status: 204 });
      return respond(call, CHAT, async (encoder, stream) => ({ result: replayTurn(call, key, encoder, stream) }));
    },
  }),
  cancelRoute("cancelChat", "/chat/{sessionId}/cancel"),
];
