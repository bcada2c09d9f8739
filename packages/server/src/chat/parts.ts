// What the history and the live stream must name and shape alike, since a client replaces the one with the other.
import { type ContentPart, textOf } from "@convoke/core";
import type { UIMessageChunk } from "ai";
import type { ToolOutput, WaitingRequest } from "../schemas.js";

/** The id of the assistant's message that follows the user's message with this `seq`. */
export const replyId = (seq: number): string => `reply-${seq}`;

/** Stands for the result of a call that a cancel, a failure or a limit has left open, which would look as if it ran on. */
export const LEFT_OPEN: ToolOutput = {
  content: [{ type: "text", text: "The turn ended before this call had a result." }],
  isError: true,
  denied: false,
};

/** A tool's text, or its parts if some are images or files. */
export function outputOf(content: readonly ContentPart[]): unknown {
  return content.every((part) => part.type === "text") ? textOf(content) : content;
}

export function outputChunk(toolCallId: string, { content, isError, denied }: ToolOutput): UIMessageChunk {
  if (denied) return { type: "tool-output-denied", toolCallId };
  if (isError) return { type: "tool-output-error", toolCallId, errorText: textOf(content), providerExecuted: true };
  return { type: "tool-output-available", toolCallId, output: outputOf(content), providerExecuted: true };
}

/** The call to show for a request whose own call the client has not been sent, as when a child asks. */
export function callOf({ tool, input, question, choices }: WaitingRequest): { name: string; input: unknown } {
  return tool === undefined ? { name: "ask_user", input: { question, choices } } : { name: tool, input };
}
