// A map's JSON Schema, checked before any call: a slip in it would else be paid for with every item.
import { resolve } from "node:path";
import { unescape as decode } from "node:querystring";
import type { JsonSchema } from "@convoke/core";
import { readTextFile } from "@convoke/core/files";
import { messageOf } from "@convoke/core/helpers";
import { badInput } from "./input.js";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const LIST_KEYWORDS = ["enum", "required", "anyOf", "oneOf", "allOf", "prefixItems"];
const SCHEMA_KEYWORDS = ["items", "additionalProperties", "not", "if", "then", "else"];
const SCHEMA_COLLECTION_KEYWORDS = ["properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"];
const CONSTRAINING_KEYWORDS = [
  "type",
  "enum",
  "const",
  "$ref",
  "properties",
  "required",
  "items",
  "anyOf",
  "oneOf",
  "allOf",
];

/** Such as zod's, which checks itself and may change the value. */
export const isStandardSchema = (schema: unknown): boolean => "~standard" in Object(schema);

function resolves(root: unknown, ref: string): boolean {
  if (ref !== "#" && !ref.startsWith("#/"))
    return [`"$id":"${ref}"`, `"$anchor":"${ref.slice(1)}"`].some((name) => JSON.stringify(root).includes(name));
  const steps = ref
    .split("/")
    .slice(1)
    .map((step) => decode(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  return steps.reduce((holder, step) => Object(holder)[step], root) !== undefined;
}

function* faultsOf(schema: unknown, at: string, root = schema, outer = schema): Generator<string> {
  if (typeof schema === "boolean") return;
  if (typeof schema !== "object" || schema === null || Array.isArray(schema)) {
    yield `${at} must be a schema, such as { "type": "string" }`;
    return;
  }
  const given = Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
  // A schema with an id of its own is the top for the references in it.
  const scope = "$id" in given ? schema : outer;
  const types = [given.type ?? []].flat();
  if (types.some((type) => !TYPES.includes(type as string))) yield `${at}.type must be one of ${TYPES.join(", ")}`;
  for (const key of LIST_KEYWORDS) if (key in given && !Array.isArray(given[key])) yield `${at}.${key} must be a list`;
  if ("$ref" in given && ![root, scope].some((each) => resolves(each, String(given.$ref))))
    yield `${at}.$ref must point to a part of this schema`;
  try {
    new RegExp(given.pattern ?? "", "u");
  } catch (error) {
    yield `${at}.pattern must be one that JavaScript reads with the flag u (${messageOf(error)})`;
  }
  for (const key of SCHEMA_KEYWORDS.filter((each) => each in given)) {
    // An older draft writes a tuple as a list under `items`.
    for (const inner of key === "items" ? [given[key]].flat() : [given[key]])
      yield* faultsOf(inner, `${at}.${key}`, root, scope);
  }
  for (const key of SCHEMA_COLLECTION_KEYWORDS) {
    for (const [name, inner] of Object.entries(given[key] ?? {})) {
      if (inner !== undefined) yield* faultsOf(inner, `${at}.${key}.${name}`, root, scope);
    }
  }
}

function readJson(path: string, name: string): JsonSchema {
  try {
    return JSON.parse(readTextFile(path, 1));
  } catch (cause) {
    throw badInput(name, `${messageOf(cause)}. It must be a file with a JSON Schema.`, cause);
  }
}

/** A path is read at each run, so a resume takes an edit. */
export function schemaOf(given: JsonSchema | string, cwd: string): JsonSchema {
  const name = typeof given === "string" ? `--schema ${given}` : "The map's schema";
  const schema = typeof given === "string" ? readJson(resolve(cwd, given), name) : given;
  if (isStandardSchema(schema)) return schema;
  const [fault] = faultsOf(schema, "$");
  if (fault) throw badInput(name, `${fault}.`);
  if (CONSTRAINING_KEYWORDS.some((key) => key in Object(schema))) return schema;
  throw badInput(name, 'it has no "type", so any answer would fit. Give the schema itself, with nothing around it.');
}
