// AG-UI's one route. A thread's id is the id of a session.
import type { Message, ResumeEntry } from "@ag-ui/core";
import { MessageSchema, ResumeEntrySchema } from "@ag-ui/core/schemas";
import { LEAD_RUN, type SessionKey } from "@convoke/core";
import * as z from "zod";
import { ANSWER_TEXT, type Answer, recordAnswers } from "../answers.js";
import { checkSize } from "../content.js";
import { HttpError } from "../errors.js";
import { RepeatedMessage } from "../repeats.js";
import { type Call, listOf, parse, type Route, route } from "../route.js";
import { MAX_PARTS, MESSAGE_ID, type SessionEvent } from "../schemas.js";
import type { EventStream } from "../sse.js";
import { type Feed, followTurn, lastSeq, respond, retryIfRepeated, startTurn } from "../streams.js";
import { messageView, requestsOf } from "../views.js";
import { type AgUiEncoder, agUiEncoder } from "./encoder.js";
import { contentOf, historyOf } from "./messages.js";

const MAX_MESSAGES = 20_000;

const BODY = z
  .object({
    threadId: z.string(),
    runId: z.string().max(256),
    messages: listOf(z.looseObject({ id: z.string() }), MAX_MESSAGES),
    resume: listOf(z.unknown(), MAX_PARTS).nullish(),
  })
  .describe("AG-UI's RunAgentInput. Only the last message is read. `tools`, `context` and `state` are ignored.");

const PAYLOAD = z.union(
  [z.object({ approved: z.boolean(), reason: ANSWER_TEXT.optional() }), z.object({ answer: ANSWER_TEXT })],
  'The payload must be { "approved": true or false } for an approval, or { "answer": "..." } for a question.',
);

function answerOf({ interruptId: id, status, payload }: ResumeEntry): Answer {
  if (status === "cancelled") return { id, decision: "deny" };
  const given = parse(PAYLOAD, payload);
  if ("answer" in given) return { id, decision: "approve", message: given.answer, kind: "question" };
  return { id, decision: given.approved ? "approve" : "deny", message: given.reason };
}

/** Gives the client the conversation from the journal, and then the rest of the turn. */
async function reconnect(call: Call, key: SessionKey, encoder: AgUiEncoder, stream: EventStream): Promise<Feed> {
  const messages = (await call.runtime.messages(key.sessionId, key)).map((each) => messageView(each, call.user));
  const history = historyOf(messages);
  const settled = new Set(history.map((message) => message.role === "tool" && message.toolCallId));
  encoder.snapshot(history);
  function onEvent(event: SessionEvent): void {
    if (event.type !== "tool-result" || event.runId !== LEAD_RUN || !settled.has(event.callId)) encoder.event(event);
  }
  return { result: followTurn(call, key, { after: messages.at(-1)?.seq, onEvent, stream }) };
}

/**
 * Records answers, and gives the `seq` after which their effects come. Gives nothing if they are too late: a client
 * whose stream was cut must answer its interrupts again before it can do anything else.
 */
async function answer(call: Call, key: SessionKey, answers: readonly Answer[]): Promise<number | undefined> {
  const after = await lastSeq(call, key);
  try {
    await recordAnswers(call.runtime, call.user, key, answers);
    return after;
  } catch (error) {
    if (!(error instanceof HttpError) || error.code !== "request_not_found") throw error;
    const ends = await call.runtime.store.read(key, { stream: LEAD_RUN, types: ["run-end"] });
    const asked = new Set(ends.flatMap((end) => (end.type === "run-end" ? requestsOf(end) : [])).map(({ id }) => id));
    if (!answers.every(({ id }) => asked.has(id))) throw error;
    return undefined;
  }
}

export const agUiRoute: Route = route({
  id: "agUi",
  method: "post",
  path: "/ag-ui",
  summary: "Send a message or answers to interrupts, or with neither reconnect, and get AG-UI's events",
  body: BODY,
  hasMessage: true,
  events: z.looseObject({ type: z.string() }).describe("An event of AG-UI 1.0."),
  async handle(call, { body: { threadId, runId, messages, resume } }) {
    const key = call.key(threadId);
    const answers = (resume ?? []).map((entry) => answerOf(parse(ResumeEntrySchema, entry)));
    const last = messages.at(-1);
    const message = last?.role === "user" ? parse(MessageSchema, last) : undefined;
    const mayBeOld = answers.length > 0;
    const sent = message?.role === "user" && {
      id: parse(MESSAGE_ID, message.id),
      content: contentOf(message),
      mayBeOld,
    };
    if (sent) checkSize(sent.content, call.limits);
    const input = { threadId, runId, messages: messages as Message[] };

    return respond(call, { encoder: (stream) => agUiEncoder(stream, input) }, async (encoder, stream) => {
      const after = answers.length > 0 ? await answer(call, key, answers) : undefined;
      const follow = async (): Promise<Feed> =>
        after === undefined
          ? reconnect(call, key, encoder, stream)
          : { result: followTurn(call, key, { after, onEvent: encoder.event, stream }) };
      if (!sent) return follow();
      try {
        return await startTurn(call, key, encoder, (onEvent) => call.turns.send(call.user, key, sent, onEvent));
      } catch (error) {
        // A client that resumes or reconnects sends its history again, which may end with the message that began the turn.
        if (error instanceof RepeatedMessage) {
          if (error.isLast) await retryIfRepeated(call, key, error);
          return follow();
        }
        // The answers stand also when the message that came with them is refused.
        if (answers.length > 0) await call.turns.resumeIfDue(key, call.user);
        throw error;
      }
    });
  },
});
