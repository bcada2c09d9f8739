import { defineTool } from "@convoke/core";
import * as z from "@convoke/core/zod";
import { expect, test } from "vitest";

const toolWith = (input) => defineTool({ name: "t", description: "", input, execute: () => "" });
const parse = async (input, value) => toolWith(input).parse(value);

test.each([
  [{ pattern: "^a$" }, "b", 'f: must match the pattern ^a$ (got "b")'],
  [{ type: ["string", "null"] }, {}, 'f: must be of type "string" or "null" (got {})'],
  [{ $ref: "#/$defs/small" }, 9, "f: must be at most 3 (got 9)"],
  [{ not: { const: 1 } }, 1, 'f: must not fit {"const":1} (got 1)'],
  [{ prefixItems: [{}], items: false }, [1, 2], "f.1: must be left out (got 2)"],
  [{ uniqueItems: true }, [1, 1], "f: must not have the same item twice (got [1,1])"],
])("a fault against %j names the field, the value and what would be right", async (f, value, fault) => {
  const schema = { type: "object", properties: { f }, $defs: { small: { maximum: 3 } } };
  await expect(parse(schema, { f: value })).rejects.toThrow(`${fault}. Valid keys: f.`);
});

const input = z.toolInput(
  z.strictObject({
    name: z.string().check(z.minLength(1)),
    count: z.optional(z.int().check(z.gte(1))),
    share: z.optional(z.number().check(z.gt(0), z.lte(1))),
    kind: z.optional(z.enum(["a", "b"])),
  }),
);

test.each([
  [{}, "name: is required"],
  [{ name: "" }, 'name: must have 1 or more characters (got "")'],
  [{ name: "n", count: 0 }, "count: must be at least 1 (got 0)"],
  [{ name: "n", count: 1.5 }, 'count: must be of type "integer" (got 1.5)'],
  [{ name: "n", share: 0 }, "share: must be more than 0 (got 0)"],
  [{ name: "n", share: 2 }, "share: must be at most 1 (got 2)"],
  [{ name: "n", kind: "c" }, 'kind: must be one of ["a","b"] (got "c")'],
  [{ name: "n", other: 1 }, "other: is not a valid key (got 1)"],
])("zod and JSON Schema word the fault in %j alike", async (value, fault) => {
  const message = `${fault}. Valid keys: name (required), count, share, kind.`;
  await expect(parse(input, value)).rejects.toThrow(message);
  await expect(parse(toolWith(input).inputSchema, value)).rejects.toThrow(message);
});

test("arguments are mended and keep the model's order, and an integer has only its own bounds", async () => {
  expect(JSON.stringify(await parse(input, { Count: "2", name: "n" }))).toBe('{"count":2,"name":"n"}');
  expect(toolWith(input).inputSchema.properties.count).toEqual({ type: "integer", minimum: 1 });
});

test("a schema of zod 3 is refused with the ways out", () => {
  const ofZod3 = { "~standard": { version: 1, vendor: "zod", validate: (value) => ({ value }) } };
  expect(() => toolWith(ofZod3)).toThrow(/zod4@npm:zod@4, or give a JSON Schema/);
});
