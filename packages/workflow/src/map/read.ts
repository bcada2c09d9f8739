// Reads a file of items, by its extension.
import { readFileSync, statSync } from "node:fs";
import { basename, extname } from "node:path";
import { isatty } from "node:tty";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { badInput, type Input, linesInput } from "./input.js";
import { jsonInput } from "./json.js";
import { tableInput } from "./table.js";
import { WHOLE } from "./template.js";

export const STANDARD_INPUT = "-";
const MAX_MIB = 256;
const WORKBOOK = /^\.(xls[xmb]?|ods|numbers)$/;

function readText(path: string, name: string): string {
  const isPiped = path === STANDARD_INPUT;
  if (isPiped && isatty(0)) throw badInput(name, "it is a terminal. Pipe the items to this command.");
  const status = isPiped ? undefined : statSync(path, { throwIfNoEntry: false });
  if (!isPiped && !status) throw badInput(name, "there is no such file.");
  if (status?.isDirectory()) throw badInput(name, "it is a folder. To take its files as items, use --files.");
  if (status && status.size > MAX_MIB * 2 ** 20) throw badInput(name, `it is larger than ${MAX_MIB} MiB. Split it.`);
  const bytes = readFileSync(isPiped ? 0 : path);
  const advice = 'Save it as UTF-8, which Excel calls "CSV UTF-8".';
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw badInput(name, `it is not UTF-8 text, and its encoding cannot be known for sure. ${advice}`, cause);
  }
  if (text.includes("\0")) throw badInput(name, `it is binary, or UTF-16 with no byte order mark. ${advice}`);
  return text.replace(/\r+\n?/g, (ends) => (ends.endsWith("\n") ? "\n" : "\n".repeat(ends.length)));
}

/** `fields` are those of the task. */
export function readInput(path: string, fields: readonly string[]): Input & { readonly name: string } {
  const name = path === STANDARD_INPUT ? "standard input" : basename(path);
  const extension = extname(path).toLowerCase();
  if (WORKBOOK.test(extension)) throw badInput(name, 'a workbook cannot be read. Save the sheet as "CSV UTF-8".');
  const text = readText(path, name);

  function inputOf(): Input {
    if (!text.trim()) return { items: () => [] };
    if (/^\.(jsonl?|ndjson)$/.test(extension)) return jsonInput(text, name, fields, extension !== ".json");
    if (extension === ".csv" || extension === ".tsv") return tableInput(text, name, fields);
    // Under any other name it is plain lines, unless the task asks for fields, which lines do not have.
    if (fields.every((field) => field === WHOLE || field === "line")) return linesInput(text, name, (line) => line);
    const opening = /^\s*([[{])/.exec(text)?.[1];
    return opening ? jsonInput(text, name, fields, opening === "{") : tableInput(text, name, fields);
  }
  return { ...inputOf(), name };
}
