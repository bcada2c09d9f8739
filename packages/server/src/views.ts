// What a client is shown of results, requests and messages. Fields are picked by name, so a new one stays private.
import { OUTCOME_UNKNOWN } from "@convoke/agent-loop";
import { type ContentPart, type Outcome, type SessionStatus, textOf, type Usage } from "@convoke/core";
import type { ApprovalRequest, SessionMessage } from "@convoke/runtime";
import { isDenial } from "@convoke/tool-filter";
import { mayAnswer, type User } from "./caller.js";
import { wasShutDown } from "./marks.js";
import type { ClientMessage, SessionResult, ToolOutput, WaitingRequest } from "./schemas.js";

export function statusOf(outcome: Outcome): SessionStatus {
  return wasShutDown(outcome) ? "unfinished" : outcome.status;
}

export const INTERRUPTED = "The turn was interrupted, and will go on by itself. Reconnect to follow it.";

/** A run's own reason may quote a provider, a plugin or a budget. */
export function reasonOf(outcome: Outcome, user: User): string | undefined {
  if (wasShutDown(outcome)) return INTERRUPTED;
  if (user.showDetails) return outcome.reason;
  if (outcome.status === "limit") return `The agent reached a limit${outcome.limit ? `: ${outcome.limit}` : ""}.`;
  if (outcome.status === "cancelled") return "The agent was cancelled.";
  return outcome.status === "failed" ? "The agent failed." : undefined;
}

export function requestView(request: ApprovalRequest, user: User, sessionUserId = user.id): WaitingRequest {
  const { id, kind, runId, agent, callId, summary } = request;
  const canAnswer = mayAnswer(user, sessionUserId, request);
  const common = { id, kind, runId, agent, callId, summary, canAnswer };
  if (request.kind === "question") return { ...common, question: request.question, choices: request.choices };
  // A preview is written for whoever decides.
  return { ...common, tool: request.tool, input: request.input, preview: canAnswer ? request.preview : undefined };
}

/** The requests that a run ended with. A plugin's own kinds of waiting cannot be answered here, and are left out. */
export function requestsOf({ pending = [] }: Outcome): ApprovalRequest[] {
  return pending.flatMap(({ kind, data }) =>
    (kind === "approval" || kind === "question") && data ? (data as ApprovalRequest) : [],
  );
}

export function resultView(sessionId: string, outcome: Outcome, user: User, usage?: Usage): SessionResult {
  const { text, output, limit, budget } = outcome;
  const pending = requestsOf(outcome).map((request) => requestView(request, user));
  const details = user.showDetails && usage && { usage: { ...usage } };
  const [status, reason] = [statusOf(outcome), reasonOf(outcome, user)];
  return { sessionId, status, text, output, reason, limit, budget, pending, ...details };
}

/** A tool's error is written for the model. It may hold whatever the tool threw, or why a child's provider failed. */
export function toolOutputView(content: readonly ContentPart[], isError: boolean | undefined, user: User): ToolOutput {
  if (!isError) return { content, isError: false, denied: false };
  const denied = isDenial(textOf(content));
  const failure =
    textOf(content) === OUTCOME_UNKNOWN ? "The call was interrupted, and may have taken effect." : "The call failed.";
  const text = denied ? "The call was denied." : failure;
  return { content: user.showDetails ? content : [{ type: "text", text }], isError, denied };
}

export function messageView(message: SessionMessage, user: User): ClientMessage {
  if (message.role === "user") return message;
  const content = message.content.map((part) => {
    if (part.type !== "tool-call") return part;
    const { type, id: callId, name, input } = part;
    return { type, callId, name, input, result: part.result && toolOutputView(part.result, part.isError, user) };
  });
  return { ...message, content };
}
