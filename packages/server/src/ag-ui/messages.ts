// Converts between AG-UI's messages and ours.
import type { ContentPart as AgUiPart, Message, ToolCall, ToolMessage, UserMessage } from "@ag-ui/core";
import { type ContentPart, textOf } from "@convoke/core";
import { attachment, fromDataUrl } from "../content.js";
import { HttpError } from "../errors.js";
import { userMessageId } from "../repeats.js";
import type { ClientMessage, ToolOutput } from "../schemas.js";

export function contentOf({ content }: UserMessage): ContentPart[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content.map((part) => {
    if (part.type === "text") return { type: "text", text: part.text };
    const { source } = part;
    const filename: unknown = part.metadata?.filename;
    const name = typeof filename === "string" ? filename.slice(0, 1000) : undefined;
    if (source.type === "data") return attachment(source.mimeType, source.value, name);
    if (source.type === "url") return fromDataUrl(source.value, source.mimeType, name);
    throw new HttpError("invalid_input", "A file must come with its data, and not as a provider's file id.");
  });
}

function toAgUi(content: readonly ContentPart[]): string | AgUiPart[] {
  if (content.every((part) => part.type === "text")) return textOf(content);
  return content.map((part) => {
    if (part.type === "text") return { type: "text", text: part.text };
    const source = { type: "data", value: part.data, mimeType: part.mediaType } as const;
    return { type: part.type === "image" ? "image" : "document", source };
  });
}

export function toolCall(id: string, name: string, input: unknown): ToolCall {
  return { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
}

export function toolMessage(seq: number, toolCallId: string, { content, isError }: ToolOutput): ToolMessage {
  const error = isError && { error: textOf(content) };
  return { id: `result-${seq}-${toolCallId}`, role: "tool", toolCallId, content: toAgUi(content), ...error };
}

export function historyOf(messages: readonly ClientMessage[]): Message[] {
  return messages.flatMap(({ seq, role, content }): Message[] => {
    if (role === "user") return [{ id: userMessageId(seq), role, content: toAgUi(content) }];
    const calls = content.filter((part) => part.type === "tool-call");
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    const toolCalls = calls.map(({ callId, name, input }) => toolCall(callId, name, input));
    return [
      { id: `reply-${seq}`, role, content: text, ...(calls.length > 0 && { toolCalls }) },
      ...calls.flatMap(({ callId, result }) => (result ? toolMessage(seq, callId, result) : [])),
    ];
  });
}
