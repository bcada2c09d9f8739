// The runtime's API as JSON and server-sent events. Every route here reaches only the caller's own sessions.
import { newSessionId } from "@convoke/agent-loop";
import { type ContentPart, LEAD_RUN, openJournal, type RunEvent, type SessionKey } from "@convoke/core";
import { plainLine, serially, toParts, waitUntil } from "@convoke/core/helpers";
import { PERMISSION_MODES } from "@convoke/core/services";
import { sessionName } from "@convoke/core/stores";
import * as z from "zod";
import { ANSWER, recordAnswers } from "../answers.js";
import { cancelTurn } from "../cancel.js";
import { attachment, checkSize } from "../content.js";
import { driverIn, lastOpening } from "../driver.js";
import { HttpError } from "../errors.js";
import { isUnfinished, lastMark } from "../marks.js";
import { type Call, listOf, parse, type Route, route } from "../route.js";
import {
  ERROR,
  EVENT,
  MAX_PARTS,
  MESSAGE,
  MESSAGE_ID,
  PART,
  REQUEST,
  RESULT,
  type SessionResult,
  STATUS,
  type WaitingRequest,
} from "../schemas.js";
import { checkSessionSize, limitsSessions } from "../session-size.js";
import { type Encoder, followTurn, type Protocol, respond, retryIfRepeated, startTurn } from "../streams.js";
import type { StartedTurn } from "../turns.js";
import { messageView, requestView, resultView } from "../views.js";

const CONTENT = z.union([z.string(), listOf(PART, MAX_PARTS)]);
const STREAM = z.boolean().optional().describe("Respond with events as they happen, not with the result at the end.");
const MODE = z.enum(PERMISSION_MODES).optional().describe("From this turn on. Only for a caller with `canApprove`.");
const NEW_MESSAGE = z.strictObject({ content: CONTENT, stream: STREAM, permissionMode: MODE });
const NEXT_MESSAGE = NEW_MESSAGE.extend({
  messageId: MESSAGE_ID.optional().describe("If the last message had this id and content, its turn is the response."),
});
const RUN_ID = z.string().max(256).optional().describe("One agent of the session. Default: the lead.");
const COUNT = z.int().positive();
const RAISED = z
  .strictObject({ maxCost: z.number().positive(), maxTokens: COUNT, maxTurns: COUNT, maxAgents: COUNT })
  .partial()
  .describe("New limits for the rest of this turn. Only for a caller with `canRaiseLimits`.");
const SEQ = z.coerce.number().int().nonnegative().optional();

export const PAGE_QUERY = z.strictObject({
  cursor: z.string().optional().describe("From the previous page."),
  limit: z.coerce.number().int().min(1).max(200).optional().describe("The most sessions in a page. Default: 50."),
});

const STREAMED = z.union([
  EVENT,
  RESULT.extend({ type: z.literal("result") }),
  ERROR.extend({ type: z.literal("error") }),
]);

const EVENTS: Protocol<Encoder> = {
  encoder: ({ send }) => ({
    // A message may be reported after later entries, so a client must not go on from its `seq`.
    event: (event) => send(event, "seq" in event && event.type !== "message" ? event.seq : undefined),
    result: (result) => send({ type: "result", ...result }),
    error: ({ code, message }) => send({ type: "error", error: { code, message } }),
  }),
};

function partsOf(content: z.infer<typeof CONTENT>): ContentPart[] {
  return toParts(content).map((part) =>
    part.type === "text" ? part : attachment(part.mediaType, part.data, "filename" in part ? part.filename : undefined),
  );
}

async function serveTurn(
  call: Call,
  key: SessionKey,
  stream: boolean | undefined,
  start: (onEvent?: (event: RunEvent) => void) => Promise<StartedTurn>,
): Promise<SessionResult | Response> {
  if (stream) {
    const headers = { "convoke-session-id": encodeURIComponent(key.sessionId) };
    return respond(call, { ...EVENTS, headers }, (encoder) => startTurn(call, key, encoder, start));
  }
  const result = await (await start()).result;
  return resultView(key.sessionId, result, call.user, result.usage);
}

async function serveLastTurn(call: Call, key: SessionKey, isStreamed?: boolean): Promise<SessionResult | Response> {
  if (isStreamed) {
    return respond(call, EVENTS, async ({ event }, stream) => ({
      result: followTurn(call, key, { onEvent: event, stream }),
    }));
  }
  const stream = { signal: call.request.signal, drained: () => undefined };
  return followTurn(call, key, { onEvent() {}, stream });
}

async function send(
  call: Call,
  key: SessionKey,
  body: z.infer<typeof NEXT_MESSAGE>,
): Promise<SessionResult | Response> {
  const { permissionMode } = body;
  if (permissionMode && !call.user.canApprove) throw new HttpError("forbidden", "You may not set the permission mode.");
  const sent = { id: body.messageId, content: partsOf(body.content) };
  try {
    return await serveTurn(call, key, body.stream, (onEvent) =>
      call.turns.send(call.user, key, sent, onEvent, permissionMode && { permissionMode }),
    );
  } catch (error) {
    await retryIfRepeated(call, key, error);
    return serveLastTurn(call, key, body.stream);
  }
}

export async function pendingOf({ runtime, user }: Call, key: SessionKey): Promise<WaitingRequest[]> {
  return (await runtime.pending(key.sessionId, key)).map((request) => requestView(request, user));
}

export const sessionRoutes: readonly Route[] = [
  route({
    id: "listSessions",
    method: "get",
    path: "/sessions",
    summary: "The caller's sessions, the newest first",
    query: PAGE_QUERY.extend({ status: z.string().optional().describe("Statuses, separated by commas.") }),
    json: z.object({
      sessions: z.array(
        z.object({
          sessionId: z.string(),
          status: STATUS,
          title: z.string(),
          createdAt: z.number(),
          updatedAt: z.number(),
        }),
      ),
      cursor: z.string().optional(),
    }),
    async handle({ runtime, user }, { query }) {
      const status = parse(z.array(STATUS).optional(), query.status?.split(","));
      const page = await runtime.sessions({ ...query, status, userId: user.id });
      const sessions = page.sessions.map(({ sessionId, status, prompt, createdAt, updatedAt }) => {
        return { sessionId, status, title: plainLine(prompt, 200), createdAt, updatedAt };
      });
      return { sessions, cursor: page.cursor };
    },
  }),
  route({
    id: "createSession",
    method: "post",
    path: "/sessions",
    summary: "Start a session with a new id",
    body: NEW_MESSAGE,
    hasMessage: true,
    json: RESULT,
    events: STREAMED,
    handle: (call, { body }) => send(call, call.key(newSessionId()), body),
  }),
  route({
    id: "getSession",
    method: "get",
    path: "/sessions/{sessionId}",
    summary: "How the last turn stands, and what waits for a person",
    json: RESULT,
    async handle(call) {
      const key = call.key();
      const mark = await lastMark(call.runtime.store, key);
      const pending = await pendingOf(call, key);
      if (mark.type === "run-end") return { ...resultView(key.sessionId, mark, call.user), pending };
      return { sessionId: key.sessionId, status: "unfinished" as const, text: "", pending };
    },
  }),
  route({
    id: "deleteSession",
    method: "delete",
    path: "/sessions/{sessionId}",
    summary: "Delete a session that is not running",
    json: z.object({ deleted: z.literal(true) }),
    async handle({ runtime, key: keyOf }) {
      const key = keyOf();
      await lastMark(runtime.store, key);
      await runtime.deleteSession(key.sessionId, key);
      return { deleted: true as const };
    },
  }),
  route({
    id: "listMessages",
    method: "get",
    path: "/sessions/{sessionId}/messages",
    summary: "The conversation with the lead",
    json: z.object({ messages: z.array(MESSAGE) }),
    async handle({ runtime, user, key: keyOf }) {
      const key = keyOf();
      return { messages: (await runtime.messages(key.sessionId, key)).map((message) => messageView(message, user)) };
    },
  }),
  route({
    id: "sendMessage",
    method: "post",
    path: "/sessions/{sessionId}/messages",
    summary: "Run a turn, in a new session if there is none with this id",
    body: NEXT_MESSAGE,
    hasMessage: true,
    json: RESULT,
    events: STREAMED,
    handle: (call, { body }) => send(call, call.key(), body),
  }),
  route({
    id: "followSession",
    method: "get",
    path: "/sessions/{sessionId}/events",
    summary: "The events of the last turn, or those after a given one, until no turn is running",
    query: z.strictObject({
      after: SEQ.describe("The `seq` of the last event that the client has. The header Last-Event-ID wins over it."),
      wait: z.stringbool().optional().describe("If no turn is running and none has ended since, wait for the next."),
    }),
    events: STREAMED,
    async handle(call, { query }) {
      const key = call.key();
      const { store } = call.runtime;
      const mark = await lastMark(store, key);
      const given = parse(SEQ, call.request.headers.get("last-event-id") || query.after);
      const isIdle = !isUnfinished(mark) && (given ?? mark.seq) >= mark.seq;
      const waits = query.wait && isIdle;
      const after = waits ? mark.seq : given;
      return respond(call, EVENTS, async (encoder, stream) => {
        const hasMoved = async (): Promise<boolean> => (await lastMark(store, key)).seq !== mark.seq;
        const ready = waits ? waitUntil(openJournal(store, key), stream.signal, hasMoved) : Promise.resolve();
        return { result: ready.then(() => followTurn(call, key, { after, onEvent: encoder.event, stream })) };
      });
    },
  }),
  route({
    id: "resumeSession",
    method: "post",
    path: "/sessions/{sessionId}/resume",
    summary: "Go on after a cancel, a failure or a limit",
    body: z.strictObject({ stream: STREAM, limits: RAISED.optional() }),
    json: RESULT,
    events: STREAMED,
    async handle(call, { body }) {
      const key = call.key();
      if (body.limits && call.user.caller.canRaiseLimits !== true)
        throw new HttpError("forbidden", "You may not set a turn's limits.");
      return serveTurn(call, key, body.stream, (onEvent) => call.turns.resume(call.user, key, onEvent, body.limits));
    },
  }),
  route({
    id: "steerSession",
    method: "post",
    path: "/sessions/{sessionId}/steer",
    summary: "Give a running agent a message, which it reads before its next model call",
    body: z.strictObject({ content: CONTENT, runId: RUN_ID }),
    hasMessage: true,
    json: z.object({ delivered: z.boolean().describe("False, with nothing stored, if that agent is not running.") }),
    async handle({ runtime, limits, key }, { body: { content, runId = LEAD_RUN } }) {
      const { sessionId, userId } = key();
      const parts = partsOf(content);
      checkSize(parts, limits);
      // One at a time, so that messages which come together cannot all pass the check.
      return serially(`steer ${sessionName(key())}`, async () => {
        if (limitsSessions(limits)) {
          const known = driverIn(await lastOpening(runtime.store, key()))?.size;
          await checkSessionSize(runtime.store, key(), parts, limits, known);
        }
        return { delivered: await runtime.steer(sessionId, parts, { userId, runId }) };
      });
    },
  }),
  cancelRoute("cancelSession", "/sessions/{sessionId}/cancel"),
  route({
    id: "answerRequest",
    method: "post",
    path: "/sessions/{sessionId}/requests/{requestId}",
    summary: "Answer a question, or with `canApprove` a request for approval. The turn then goes on by itself",
    body: ANSWER.extend({ always: z.boolean().optional().describe("Also for this session's later calls like it.") }),
    json: z.object({ answered: z.array(z.string()), pending: z.array(REQUEST) }),
    async handle(call, { body }) {
      const key = call.key();
      const answered = await recordAnswers(call.runtime, call.user, key, [
        { ...body, id: call.params.requestId ?? "" },
      ]);
      const pending = await pendingOf(call, key);
      await call.turns.resumeIfDue(key, call.user);
      return { answered, pending };
    },
  }),
];

export function cancelRoute(id: string, path: string): Route {
  return route({
    id,
    method: "post",
    path,
    summary: "Cancel the turn, or one running agent, and wait for its end",
    body: z.strictObject({
      runId: RUN_ID,
      withdraw: z.boolean().optional().describe("Also if the turn only waits for a person, whose request then goes."),
    }),
    json: z.object({ cancelled: z.boolean() }),
    async handle(call, { body: { runId = LEAD_RUN, withdraw } }) {
      const key = call.key();
      if (runId === LEAD_RUN) return { cancelled: await cancelTurn(call, key, withdraw) };
      return { cancelled: await call.runtime.cancel(key.sessionId, { userId: key.userId, runId }) };
    },
  });
}
