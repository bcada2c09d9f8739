// What clients send and receive. The types and the OpenAPI document are both made from these.
import { SESSION_STATUSES } from "@convoke/core/stores";
import * as z from "zod";
import { HTTP_ERROR_CODES } from "./errors.js";

/** The most parts in one message, whatever the limits on its text and files. */
export const MAX_PARTS = 1000;

export const STATUS = z.enum(SESSION_STATUSES).describe("`unfinished` is running, or cut off and about to go on.");

export const MESSAGE_ID = z.string().max(256);

export const FILENAME = z.string().max(1000).optional();

const TEXT = z.object({ type: z.literal("text"), text: z.string() });
export const PART = z.discriminatedUnion("type", [
  TEXT,
  z.object({ type: z.literal("image"), mediaType: z.string(), data: z.string().describe("Base64.") }),
  z.object({
    type: z.literal("file"),
    mediaType: z.string(),
    data: z.string().describe("Base64."),
    filename: FILENAME,
  }),
]);
const PARTS = z.array(PART).readonly();

export const REQUEST = z.object({
  id: z.string(),
  kind: z.enum(["approval", "question"]),
  runId: z.string(),
  agent: z.string(),
  callId: z.string(),
  summary: z.string(),
  tool: z.string().optional(),
  input: z.unknown().optional(),
  preview: z.string().optional(),
  question: z.string().optional(),
  choices: z.array(z.string()).readonly().optional(),
  canAnswer: z.boolean().describe("Whether the caller may answer it."),
});

export const RESULT = z.object({
  sessionId: z.string(),
  status: STATUS,
  text: z.string(),
  output: z.unknown().optional().describe("The answer's value, if the application gave the turn a schema."),
  reason: z.string().optional().describe("Why the turn did not complete."),
  limit: z.string().optional(),
  budget: z.enum(["turn", "agent", "key"]).optional().describe("Whose budget has run out."),
  pending: z.array(REQUEST),
  usage: z.looseObject({}).optional().describe("Only for a caller with `showDetails`."),
});

const CALL = { callId: z.string(), name: z.string() };
const TOOL_OUTPUT = { isError: z.boolean(), denied: z.boolean().describe("A person denied the call.") };
const OF_RUN = { runId: z.string() };
const STORED = { ...OF_RUN, seq: z.number() };

export const EVENT = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), seq: z.number(), text: z.string(), startsTurn: z.boolean() }),
  z.object({ type: z.literal("text-delta"), ...OF_RUN, text: z.string() }),
  z.object({ type: z.literal("reasoning-delta"), ...OF_RUN, text: z.string() }),
  z.object({
    type: z.literal("reply"),
    ...STORED,
    text: z.string(),
    toolCalls: z.array(z.object({ ...CALL, input: z.unknown() })),
  }),
  z.object({ type: z.literal("retry"), ...OF_RUN, seq: z.number().optional(), withdraws: z.number().optional() }),
  z.object({ type: z.literal("tool-start"), ...STORED, ...CALL, input: z.unknown() }),
  z.object({ type: z.literal("tool-result"), ...STORED, ...CALL, content: PARTS, ...TOOL_OUTPUT }),
  z.object({
    type: z.literal("agent-start"),
    ...OF_RUN,
    parentId: z.string(),
    callId: z.string().optional(),
    agent: z.string(),
    task: z.string(),
  }),
  z.object({ type: z.literal("agent-end"), ...STORED, status: STATUS, reason: z.string().optional() }),
  z.object({ type: z.literal("turn-end"), seq: z.number(), status: STATUS }),
]);

const STAMP = { seq: z.number(), at: z.number() };
export const MESSAGE = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), ...STAMP, content: PARTS }),
  z.object({
    role: z.literal("assistant"),
    ...STAMP,
    content: z.array(
      z.discriminatedUnion("type", [
        TEXT,
        z.object({ type: z.literal("reasoning"), text: z.string() }),
        z.object({
          type: z.literal("tool-call"),
          ...CALL,
          input: z.unknown(),
          result: z.object({ content: PARTS, ...TOOL_OUTPUT }).optional(),
        }),
      ]),
    ),
    output: z.unknown().optional().describe("The value of a turn that had a schema, on the message that completed it."),
  }),
]);

export const ERROR = z.object({ error: z.object({ code: z.enum(HTTP_ERROR_CODES), message: z.string() }) });

/** A request for approval or a question, which waits for a person. */
export type WaitingRequest = z.infer<typeof REQUEST>;
/** How a turn ended. */
export type SessionResult = z.infer<typeof RESULT>;
/** What a client is told of a running turn. It is never sent a system prompt, a notice or a plugin's note. */
export type SessionEvent = z.infer<typeof EVENT>;
export type ClientMessage = z.infer<typeof MESSAGE>;
export type EventOf<Type extends SessionEvent["type"]> = Extract<SessionEvent, { type: Type }>;
export type ToolOutput = Pick<EventOf<"tool-result">, "content" | "isError" | "denied">;
