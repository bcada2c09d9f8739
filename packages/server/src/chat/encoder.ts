// Writes a turn as the AI SDK's UI message stream. Each reply of the lead's model is one step.
import { LEAD_RUN } from "@convoke/core";
import type { FinishReason, UIMessageChunk } from "ai";
import { toolCallIdOf } from "../call-ids.js";
import type { EventOf, SessionEvent, SessionResult, ToolOutput, WaitingRequest } from "../schemas.js";
import type { EventStream } from "../sse.js";
import type { Encoder } from "../streams.js";
import type { Reply } from "./history.js";
import { callOf, LEFT_OPEN, outputChunk, replyId } from "./parts.js";
import { progressWriter } from "./progress.js";

export interface ChatEncoder extends Encoder {
  /** Goes on in a message that the client has, with these open calls. */
  continueMessage(toolCallIds: readonly string[]): void;
  /** Sends a stored message from its beginning, and goes on in it. */
  replay(reply: Reply): void;
  /** Leaves out requests that stand in an earlier message of the client's. */
  skipRequests(requests: readonly WaitingRequest[]): void;
}

const FINISH_REASONS: Partial<Record<SessionResult["status"], FinishReason>> = {
  completed: "stop",
  waiting: "tool-calls",
};

export function chatEncoder(stream: EventStream): ChatEncoder {
  const send: (chunk: UIMessageChunk) => void = stream.send;
  /** The calls in the client's message that have no final output. The client throws on an output for any other. */
  const open = new Set<string>();
  /** The calls of the last reply. Each is sent when it starts, so that those behind a waiting call do not look open. */
  const planned = new Map<string, EventOf<"reply">["toolCalls"][number]>();
  const progress = progressWriter(send, (toolCallId) => open.has(toolCallId));
  const shownRequests = new Set<string>();
  /** Whether this is only a reply to a message that came while requests waited. Those stand in an earlier message. */
  let isInterim = false;
  let isStarted = false;
  /** `streaming` until the step's reply is whole. A whole step stays the last until the next begins. */
  let step: "none" | "streaming" | "whole" = "none";
  let block: { readonly type: "text" | "reasoning"; readonly id: string } | undefined;
  let blocks = 0;

  function start(messageId?: string): void {
    isStarted = true;
    send({ type: "start", messageId });
  }

  function endBlock(): void {
    if (block) send({ type: `${block.type}-end`, id: block.id });
    block = undefined;
  }

  function endStep(): void {
    endBlock();
    if (step !== "none") send({ type: "finish-step" });
    step = "none";
  }

  function startStep(): void {
    if (step === "streaming") return;
    endStep();
    send({ type: "start-step" });
    step = "streaming";
  }

  function write(type: "text" | "reasoning", delta: string): void {
    startStep();
    if (block?.type !== type) {
      endBlock();
      block = { type, id: String(blocks++) };
      send({ type: `${type}-start`, id: block.id });
    }
    send({ type: `${type}-delta`, id: block.id, delta });
  }

  function endReply(): void {
    startStep();
    endBlock();
    step = "whole";
  }

  function showCall(toolCallId: string, fallback?: { readonly name: string; readonly input: unknown }): void {
    const call = planned.get(toolCallId) ?? fallback;
    if (!call || open.has(toolCallId)) return;
    planned.delete(toolCallId);
    open.add(toolCallId);
    // `providerExecuted` tells the client that the call is not one for it to run.
    send({ type: "tool-input-available", toolCallId, toolName: call.name, input: call.input, providerExecuted: true });
  }

  function showOutput(toolCallId: string, output: ToolOutput): void {
    showCall(toolCallId);
    if (open.delete(toolCallId)) send(outputChunk(toolCallId, output));
  }

  function showRequests(requests: readonly WaitingRequest[]): void {
    if (requests.some((request) => !open.has(toolCallIdOf(request)))) endReply();
    for (const request of requests) {
      const toolCallId = toolCallIdOf(request);
      shownRequests.add(request.id);
      showCall(toolCallId, callOf(request));
      send({ type: "tool-approval-request", toolCallId, approvalId: request.id, approvalDescriptor: request });
    }
  }

  function ofLead(event: Extract<SessionEvent, { runId: string }>): void {
    if (event.type === "text-delta") write("text", event.text);
    else if (event.type === "reasoning-delta") write("reasoning", event.text);
    else if (event.type === "tool-start") showCall(event.callId, event);
    else if (event.type === "reply") {
      endReply();
      for (const call of event.toolCalls) planned.set(call.callId, call);
    } else if (event.type === "retry" && (step === "streaming" || (step === "whole" && event.withdraws))) {
      send({ type: "reset-step" });
      block = undefined;
      step = "streaming";
    }
  }

  function fail(errorText: string): void {
    send({ type: "error", errorText });
    stream.send("[DONE]");
  }

  return {
    event(event) {
      if (event.type === "message" && !isStarted) {
        start(replyId(event.seq));
        isInterim = !event.startsTurn;
      }
      if (!isStarted || !("runId" in event)) return;
      if (event.type === "tool-result") isInterim = false;
      if (event.type === "tool-result") showOutput(toolCallIdOf(event), event);
      else if (event.runId === LEAD_RUN) ofLead(event);
      else progress(event);
    },
    continueMessage(toolCallIds) {
      start();
      for (const id of toolCallIds) open.add(id);
    },
    replay({ id, steps, requests }) {
      endStep();
      open.clear();
      start(id);
      const asked = new Set(requests.map(toolCallIdOf));
      for (const parts of steps) {
        startStep();
        for (const part of parts) {
          if (part.type !== "tool-call") write(part.type, part.text);
          else {
            endBlock();
            planned.set(part.callId, part);
            if (part.result) showOutput(part.callId, part.result);
            else if (!asked.has(part.callId)) showCall(part.callId);
          }
        }
        endReply();
      }
      showRequests(requests);
    },
    skipRequests(requests) {
      for (const { id } of requests) shownRequests.add(id);
    },
    result({ status, reason, pending, output, usage }) {
      if (!isStarted) start();
      if (!isInterim) showRequests(pending.filter(({ id }) => !shownRequests.has(id)));
      if (status !== "waiting" && status !== "unfinished") for (const id of open) showOutput(id, LEFT_OPEN);
      endStep();
      const messageMetadata = { status, output, usage };
      const finishReason = FINISH_REASONS[status];
      if (!finishReason) send({ type: "message-metadata", messageMetadata });
      if (!finishReason && status !== "cancelled") return fail(reason ?? "The agent failed.");
      send(finishReason ? { type: "finish", finishReason, messageMetadata } : { type: "abort", reason });
      stream.send("[DONE]");
    },
    error: ({ message }) => fail(message),
  };
}
