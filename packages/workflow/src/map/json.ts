// JSON and JSON Lines. The text tells which it is, since exports often have the other's extension.
import { messageOf } from "@convoke/core/helpers";
import { badInput, type Input, linesInput } from "./input.js";
import { fieldOf, WHOLE } from "./template.js";

const { rawJSON, isRawJSON } = JSON as typeof JSON & {
  rawJSON(text: string): unknown;
  isRawJSON(value: unknown): boolean;
};
const LONG_NUMBER = /[\d.]{16}/;

/** Whether a value is a number whose digits `parseJson` has kept. */
export const isLongNumber = (value: unknown): boolean => isRawJSON(value);

/** A long number keeps its digits, since an id of 19 of them would else be rounded. */
export function parseJson(text: string, long = LONG_NUMBER): unknown {
  if (!long.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && long.test(source) && String(value) !== source ? rawJSON(source) : value,
  );
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const listInput = (list: readonly unknown[]): Input => ({
  items: () => list.values().map((value, at) => ({ value, place: `element ${at + 1}` })),
});

/** An API's answer has its list in an object, beside such things as a count and a list of errors. */
function innerInput(holder: unknown, name: string, fields: readonly string[]): Input {
  const named = fields.filter((field) => field !== WHOLE);
  const fits = (item: unknown): boolean => named.every((field) => fieldOf(item, field) !== undefined);
  if (named.length > 0 && fits(holder))
    throw badInput(
      name,
      "the object has the task's fields itself. Put it in an array, or save the array of items alone.",
    );
  const lists = Object.entries<unknown>(Object(holder)).filter((entry): entry is [string, unknown[]] =>
    Array.isArray(entry[1]),
  );
  const fitting = lists.filter(([, [first]]) => fits(first));
  // The only list is taken also if it does not fit, so that the error names the field that it lacks.
  const [only, second] = fitting.length > 0 ? fitting : lists;
  if (!only) throw badInput(name, "it must hold a JSON array with one element for each item, or an object with one.");
  const shown = ([key]: [string, unknown]): string => JSON.stringify(key.slice(0, 60));
  if (second) {
    const keys = lists.slice(0, 40).map(shown).join(", ");
    throw badInput(
      name,
      `the task's fields do not tell which of its arrays has the items: ${keys}. Save that one alone.`,
    );
  }
  const remark = `${name}: the items are those of its array ${shown(only)}, and the rest is left out.`;
  return { ...listInput(only[1]), remarks: new Set([remark]) };
}

/** `mayBeOneLine` says that a text of one line is one item, and no list of them. */
export function jsonInput(text: string, name: string, fields: readonly string[], mayBeOneLine: boolean): Input {
  const [, firstLine = "", more] = /^\s*([^\n]*)\s*(\S?)/.exec(text) ?? [];
  if ((more || mayBeOneLine) && isJson(firstLine)) return linesInput(text, name, parseJson);
  let whole: unknown;
  try {
    whole = parseJson(text);
  } catch (cause) {
    throw badInput(name, `it is neither JSON nor JSON Lines: ${messageOf(cause)}`, cause);
  }
  return Array.isArray(whole) ? listInput(whole) : innerInput(whole, name, fields);
}
