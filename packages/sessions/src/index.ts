export { type AttachOptions, attach as attachToSession } from "./attach.js";
export {
  type AgentOptions,
  type SessionControl,
  type Sessions,
  type SessionsOptions,
  sessions,
} from "./control.js";
export { joinDeltas } from "./join-deltas.js";
export { type AssistantPart, type SessionMessage, type ToolCallWithResult, unreadMessages } from "./messages.js";
export { INTERIM_REPLIES, isFromUser } from "./notes.js";
export type { WaitingOptions } from "./waiting.js";
