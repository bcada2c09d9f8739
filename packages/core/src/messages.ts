/** Vendor data that must go back unchanged, such as a signature. Only the API named in `api` reads it. */
export interface Native {
  readonly api: string;
  readonly data: unknown;
}

export interface TextPart {
  readonly type: "text";
  readonly text: string;
  readonly native?: Native;
}

export interface ImagePart {
  readonly type: "image";
  readonly mediaType: string;
  /** Base64. */
  readonly data: string;
}

export interface ReasoningPart {
  readonly type: "reasoning";
  /** May be empty when the vendor hides it. */
  readonly text: string;
  readonly native?: Native;
}

export interface ToolCallPart {
  readonly type: "tool-call";
  /** Unique within a run: the loop replaces an id that is empty or repeated. */
  readonly id: string;
  readonly name: string;
  /** Always an object, so that history is safe to send back. */
  readonly input: Readonly<Record<string, unknown>>;
  /** The arguments as received, when they were not a JSON object. `input` is then empty and the tool does not run. */
  readonly malformed?: string;
  readonly native?: Native;
}

export type ContentPart = TextPart | ImagePart;

export interface ToolResultPart {
  readonly type: "tool-result";
  readonly callId: string;
  readonly content: readonly ContentPart[];
  readonly isError?: boolean;
}

/** Tool results come first, in the order of their calls. Two user messages may follow each other. */
export interface UserMessage {
  readonly role: "user";
  readonly content: readonly (ContentPart | ToolResultPart)[];
}

export interface AssistantMessage {
  readonly role: "assistant";
  /** May be empty. */
  readonly content: readonly (TextPart | ReasoningPart | ToolCallPart)[];
}

/** Messages never change once made, so a provider may cache their wire form by identity. */
export type Message = UserMessage | AssistantMessage;

export type Content = string | readonly ContentPart[];

export function toParts(content: Content): readonly ContentPart[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The text parts alone, joined by `separator`. */
export function textOf(parts: Message["content"], separator = "\n"): string {
  const [only] = parts;
  if (parts.length === 1 && only?.type === "text") return only.text;
  return parts.flatMap((part) => (part.type === "text" ? part.text : [])).join(separator);
}

export function toolCallsOf(message: Message): ToolCallPart[] {
  return message.role === "assistant" ? message.content.filter((part) => part.type === "tool-call") : [];
}
