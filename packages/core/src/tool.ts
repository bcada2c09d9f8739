/*! This file is built with @cfworker/json-schema. MIT License, Copyright (c) Jeremy Danyow. */

import { runInNewContext } from "node:vm";
import { type ValidationResult, Validator } from "@cfworker/json-schema";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { ConvokeError } from "./errors.js";
import { issuesOf, mismatch } from "./helpers/schema-errors.js";
import { type ArgumentAliases, repairArguments } from "./helpers/tool-arguments.js";
import type { ContentPart } from "./messages.js";
import type { JsonSchema } from "./provider.js";
import type { ApprovalTest, Run, Tool, ToolContext, ToolTraits } from "./run.js";

export type { Tool, ToolContext, ToolGroup } from "./run.js";

export interface ToolOutput {
  readonly content: readonly ContentPart[];
  readonly isError?: boolean;
}

/** A zod schema, or that of any library which implements Standard Schema with its JSON Schema part. */
export type InputSchema<Input> = StandardSchemaV1<unknown, Input> & StandardJSONSchemaV1<unknown, Input>;

export interface ToolOptions<Input, Context = unknown> extends Omit<ToolTraits, "needsApproval" | "preview"> {
  readonly name: string;
  readonly description: string;
  /** The schema of the arguments, which must describe an object. Default: no arguments. */
  readonly input?: InputSchema<Input> | JsonSchema;
  readonly argumentAliases?: ArgumentAliases;
  /** A person must approve each call, or each one for which the function returns true. */
  readonly needsApproval?: boolean | ApprovalTest<NoInfer<Input>, Context>;
  /** What a person should see before approving a call, such as a diff. */
  preview?(input: NoInfer<Input>, run: Run): string | Promise<string>;
  execute(input: Input, context: ToolContext<Context>): unknown;
}

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const NO_ARGUMENTS: JsonSchema = { type: "object", properties: {} };

export function defineTool<Input = Record<string, unknown>, Context = unknown>(
  options: ToolOptions<Input, Context>,
): Tool<Input> {
  const { input = NO_ARGUMENTS, argumentAliases, ...tool } = options;
  const invalid = (why: string): Error => new ConvokeError("invalid_input", `The tool "${tool.name}" ${why}.`);
  if (!TOOL_NAME.test(tool.name)) throw invalid("needs a name of 1 to 64 letters, digits, _ and -");

  const { json: inputSchema, parse: check } = readSchema<Input>(input, `The tool "${tool.name}"`);
  if (inputSchema.type !== "object") throw invalid("needs an input schema that describes an object");

  const described = { name: tool.name, inputSchema, argumentAliases };
  return { ...tool, inputSchema, parse: (value) => check(repairArguments(value, described)) };
}

/**
 * Converts a schema of either kind to JSON Schema and a function that checks a value. `owner` is the subject of an
 * error's sentence.
 */
export function readSchema<Value>(
  schema: InputSchema<Value> | JsonSchema,
  owner: string,
): { readonly json: JsonSchema; parse(value: unknown): Value | Promise<Value> } {
  const standard = "~standard" in schema ? (schema as InputSchema<Value>)["~standard"] : undefined;
  if (standard && !standard.jsonSchema) {
    const advice = "use zod 4.2 or later, which installs beside zod 3 as zod4@npm:zod@4, or give a JSON Schema";
    throw new ConvokeError("invalid_input", `${owner} has a schema with no JSON Schema form: ${advice}.`);
  }
  const { $schema: _dialect, ...json } = (standard?.jsonSchema.input({ target: "draft-2020-12" }) ??
    schema) as JsonSchema;
  return { json, parse: standard ? standardParser(standard, json) : jsonSchemaParser<Value>(json) };
}

/** Marks the JSON Schema of an answer whose parser drops the keys that an object neither lists nor allows. */
export const DROPS_UNKNOWN_KEYS = "x-drops-unknown-keys";

/** Like `readSchema`, for the schema of an answer. */
export function readAnswerSchema<Value>(
  schema: InputSchema<Value> | JsonSchema,
  owner: string,
): ReturnType<typeof readSchema<Value>> {
  const read = readSchema(schema, owner);
  const isZod = (schema as { "~standard"?: { vendor?: string } })["~standard"]?.vendor === "zod";
  return isZod ? { ...read, json: { ...read.json, [DROPS_UNKNOWN_KEYS]: true } } : read;
}

export function toolContextOf(run: Run, callId: string): ToolContext {
  return { run, callId, signal: run.signal, context: run.context, userId: run.journal.key.userId };
}

const MAX_PATTERN_MS = 2000;

function validatorOf(schema: JsonSchema): (value: unknown) => ValidationResult {
  // The validator modifies the schema that it is given, so it gets a copy.
  const validator = new Validator(structuredClone(schema), "2020-12", false);
  if (!/"pattern":"|"patternProperties":/.test(JSON.stringify(schema))) return (value) => validator.validate(value);
  // A schema may come from a script or a server, and a pattern that backtracks would hold up the whole process.
  return (value) => runInNewContext("check()", { check: () => validator.validate(value) }, { timeout: MAX_PATTERN_MS });
}

function standardParser<Value>(
  standard: InputSchema<Value>["~standard"],
  schema: JsonSchema,
): (value: unknown) => Promise<Value> {
  return async (value) => {
    const result = await standard.validate(value);
    if (!result.issues) return result.value;
    const issues = result.issues.map(({ path = [], message }) => ({
      path: path.map((step) => String(typeof step === "object" ? step.key : step)),
      message,
    }));
    throw mismatch(issues, value, schema);
  };
}

/** Gives a function that returns a value that fits `schema`, and throws what is wrong with any other. */
export function jsonSchemaParser<Value>(schema: JsonSchema): (value: unknown) => Value {
  let validate: ((value: unknown) => ValidationResult) | undefined;
  return (value) => {
    validate ??= validatorOf(schema);
    const { valid, errors } = validate(value);
    if (valid) return value as Value;
    throw mismatch(issuesOf(errors, schema), value, schema);
  };
}

function isContentPart(part: Partial<Record<string, unknown>> | null): boolean {
  if (part?.type === "text") return typeof part.text === "string";
  return (
    (part?.type === "image" || part?.type === "file") &&
    typeof part.data === "string" &&
    typeof part.mediaType === "string"
  );
}

export function toToolOutput(value: unknown): ToolOutput {
  if (typeof value === "string") return { content: [{ type: "text", text: value }] };
  const { content, isError, ...rest } = (typeof value === "object" ? (value ?? {}) : {}) as Record<string, unknown>;
  // Data that merely has a `content` field must not lose its other fields.
  if (Array.isArray(content) && content.every(isContentPart) && Object.keys(rest).length === 0) {
    return isError ? { content, isError: true } : { content };
  }
  return { content: [{ type: "text", text: JSON.stringify(value) ?? "" }] };
}

export function errorOutput(text: string): ToolOutput {
  return { content: [{ type: "text", text }], isError: true };
}
