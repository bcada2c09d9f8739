import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { requirementOf } from "../helpers/schema-errors.js";
import type { InputSchema } from "../tool.js";

const { localeError } = english();

/** Pass this to `safeParse`. Without a language, zod/mini words every fault as "Invalid input". */
export const ENGLISH: z.core.ParseContext<z.core.$ZodIssue> = { error: localeError };

const BOUND_KEYWORDS: Readonly<Record<string, readonly [lower: string, upper: string]>> = {
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
};

function boundKeywords({ origin, inclusive }: { origin: string; inclusive?: boolean }): readonly [string, string] {
  return BOUND_KEYWORDS[origin] ?? (inclusive ? ["minimum", "maximum"] : ["exclusiveMinimum", "exclusiveMaximum"]);
}

/** Words a fault as the check of a JSON Schema does. The caller adds the field's name and its value. */
const wordFault: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return "is required";
  if (issue.code === "invalid_value") return requirementOf("enum", issue.values);
  if (issue.code === "invalid_type") return requirementOf("type", issue.expected.replace(/^int$/, "integer"));
  if (issue.code === "too_small") return requirementOf(boundKeywords(issue)[0], issue.minimum);
  if (issue.code === "too_big") return requirementOf(boundKeywords(issue)[1], issue.maximum);
  return localeError(issue);
};

/** zod gives every integer the bounds of a safe integer, which would cost tokens in each request. */
function dropSafeBounds({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

/**
 * Makes a zod/mini schema the `input` of `defineTool`. The schema only checks the arguments, so it should have no
 * default or transform. The tool gets them with their keys in the model's order, on which a stored approval depends.
 */
export function toolInput<Input>(schema: z.ZodMiniType<unknown, Input>): InputSchema<Input> {
  let converted: Record<string, unknown> | undefined;
  const jsonSchema = (): Record<string, unknown> =>
    (converted ??= z.toJSONSchema(schema, { io: "input", override: dropSafeBounds }));
  return {
    "~standard": {
      version: 1,
      vendor: "zod",
      jsonSchema: { input: jsonSchema, output: jsonSchema },
      validate(value) {
        const { error } = schema.safeParse(value, { error: wordFault });
        if (!error) return { value: value as Input };
        const issues = error.issues.flatMap((issue) =>
          issue.code === "unrecognized_keys"
            ? issue.keys.map((key) => ({ path: [...issue.path, key], message: "is not a valid key" }))
            : issue,
        );
        return { issues };
      },
    },
  };
}
