// A session's messages as the AI SDK's UI messages.
import { type ContentPart, type Entry, LEAD_RUN, textOf } from "@convoke/core";
import type { UIMessage } from "ai";
import { toolCallIdOf } from "../call-ids.js";
import { isUnfinished } from "../marks.js";
import { userMessageId } from "../repeats.js";
import type { ClientMessage, ToolOutput, WaitingRequest } from "../schemas.js";
import { callOf, LEFT_OPEN, outputOf, replyId } from "./parts.js";

type UIPart = UIMessage["parts"][number];
type Step = Extract<ClientMessage, { role: "assistant" }>["content"];

/** All that the assistant said between one message of the user and the next. */
export interface Reply {
  readonly id: string;
  readonly steps: Step[];
  readonly requests: WaitingRequest[];
  /** The value of the turn, if it had a schema and this reply completed it. */
  output?: unknown;
}

export interface Exchange {
  readonly seq: number;
  readonly content: readonly ContentPart[];
  readonly reply: Reply;
}

export function exchangesOf(messages: readonly ClientMessage[], pending: readonly WaitingRequest[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const message of messages) {
    const { seq } = message;
    const reply = exchanges.at(-1)?.reply;
    if (message.role === "user")
      exchanges.push({ seq, content: message.content, reply: { id: replyId(seq), steps: [], requests: [] } });
    else if (reply) {
      reply.steps.push(message.content);
      reply.output = message.output;
    }
  }
  const isOpen = (part: Step[number]): boolean => part.type === "tool-call" && !part.result;
  const asker = exchanges.findLast(({ reply }) => reply.steps.some((step) => step.some(isOpen))) ?? exchanges.at(-1);
  asker?.reply.requests.push(...pending);
  return exchanges;
}

function userPart(part: ContentPart): UIPart {
  if (part.type === "text") return { type: "text", text: part.text };
  const filename = part.type === "file" ? part.filename : undefined;
  return { type: "file", mediaType: part.mediaType, filename, url: `data:${part.mediaType};base64,${part.data}` };
}

function toolPart(toolCallId: string, name: string, input: unknown, result?: ToolOutput): UIPart {
  const call = { type: `tool-${name}`, toolCallId, input, providerExecuted: true } as const;
  if (!result) return { ...call, state: "input-available" };
  if (result.denied) return { ...call, state: "output-denied", approval: { id: toolCallId, approved: false } };
  if (result.isError) return { ...call, state: "output-error", errorText: textOf(result.content) };
  return { ...call, state: "output-available", output: outputOf(result.content) };
}

function requestPart(request: WaitingRequest, { name, input } = callOf(request)): UIPart {
  const approval = { id: request.id, descriptor: request };
  const toolCallId = toolCallIdOf(request);
  return { type: `tool-${name}`, toolCallId, input, providerExecuted: true, state: "approval-requested", approval };
}

/** Requests stand in a last step of their own, since `useChat` sends answers only when no call of that step is open. */
function replyParts({ steps, requests }: Reply, lacking?: ToolOutput): UIPart[] {
  const asked = new Set(requests.filter(({ runId }) => runId === LEAD_RUN).map(({ callId }) => callId));
  const calls = steps.flat().filter((part) => part.type === "tool-call");
  const said = steps.map((step) =>
    step.flatMap((part): UIPart[] => {
      if (part.type !== "tool-call") return [{ type: part.type, text: part.text, state: "done" }];
      return asked.has(part.callId) ? [] : [toolPart(part.callId, part.name, part.input, part.result ?? lacking)];
    }),
  );
  const waiting = requests.map((request) =>
    requestPart(
      request,
      calls.find(({ callId }) => callId === toolCallIdOf(request)),
    ),
  );
  return [...said, waiting].flatMap((parts): UIPart[] => (parts.length > 0 ? [{ type: "step-start" }, ...parts] : []));
}

/** `mark` is the lead's last, from before the exchanges were read. */
export function uiMessagesOf(exchanges: readonly Exchange[], mark: Entry): UIMessage[] {
  const isOver = mark.type === "run-end" && !isUnfinished(mark) && mark.seq > (exchanges.at(-1)?.seq ?? 0);
  const ended = isOver && mark.status !== "waiting" ? mark.status : undefined;
  return exchanges.flatMap(({ seq, content, reply }, index): UIMessage[] => {
    const asked: UIMessage = { id: userMessageId(seq), role: "user", parts: content.map(userPart) };
    const parts = replyParts(reply, ended && LEFT_OPEN);
    const early = index === exchanges.length - 1 && ended && ended !== "completed" ? { status: ended } : undefined;
    const metadata = reply.output === undefined ? early : { status: "completed", output: reply.output };
    return parts.length > 0 ? [asked, { id: reply.id, role: "assistant", parts, metadata }] : [asked];
  });
}
