// Writes a map's rows to a file, which appears whole at the end.
import { randomUUID } from "node:crypto";
import {
  closeSync,
  createReadStream,
  createWriteStream,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { ConvokeError, type RunStatus } from "@convoke/core";
import { stringify } from "csv-stringify/sync";
import type { Input } from "./input.js";
import { fieldOf, textOfValue } from "./template.js";

export interface MapRow {
  /** From 0. */
  readonly index: number;
  readonly item: unknown;
  readonly status: RunStatus;
  /** Null unless the item completed. */
  readonly output: unknown;
  readonly reason?: string;
  /** Where its changes are, if its agent had a worktree. */
  readonly branch?: string;
}

export interface RowWriter {
  write(row: MapRow): void;
  /** Returns false if no row has a result, and the file holds earlier rows, which then stay. */
  close(): Promise<boolean>;
}

interface Format {
  readonly opening: string;
  line(row: MapRow, isFirst: boolean): string;
  readonly closing: string;
}

export interface Shape extends Pick<Input, "columns" | "delimiter"> {
  /** The fields of the agent's output schema. */
  readonly outputFields: readonly string[];
  readonly hasBranches: boolean;
}

const OWN_COLUMNS = /^(index|status|output|reason|branch)$|^output\./;
/**
 * A spreadsheet that splits at another delimiter than ours also splits inside our quotes. This finds the places where a
 * piece would then be a formula, or a signed call or command.
 */
const INNER_FORMULA = /[;,\t\r\n](?=[ "]{0,64}(?:[=＝]|[+\-@＋－＠][^;\t\n]{0,256}(?:\w\(|\|)))/g;
const FLUSH_CHARACTERS = 64 * 1024;

function tableFormat(delimiter: string, { columns, outputFields, hasBranches }: Shape): Format {
  function cell(value: unknown): string | number {
    if (typeof value === "number") return value;
    const text = textOfValue(value).replace(INNER_FORMULA, "$&'");
    // A spreadsheet may skip leading space before it looks for a formula. A negative number is none.
    return /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !/^-\d+([.,]\d+)?$/.test(text) ? `'${text}` : text;
  }
  const line = (cells: readonly unknown[]): string =>
    stringify([cells.map(cell)], { delimiter, record_delimiter: "windows", quoted_string: true, quoted_empty: false });
  // Rows that are mapped again have `item.status` already, which must make way too.
  const isOwn = (name: string): boolean => OWN_COLUMNS.test(name.replace(/^(item\.)+/, ""));
  const names = [
    "index",
    ...(columns?.map((name) => (isOwn(name) ? `item.${name}` : name)) ?? ["item"]),
    "status",
    "output",
    ...outputFields.map((name) => `output.${name}`),
    "reason",
    ...(hasBranches ? ["branch"] : []),
  ];
  return {
    // Without the byte order mark, Excel reads the file in a legacy encoding.
    opening: `\ufeff${line(names)}`,
    closing: "",
    line: ({ index, item, status, output, reason, branch }) =>
      line([
        index,
        ...(columns?.map((name) => fieldOf(item, name)) ?? [item]),
        status,
        output,
        ...outputFields.map((name) => (output as Record<string, unknown> | null)?.[name]),
        reason,
        ...(hasBranches ? [branch] : []),
      ]),
  };
}

function formatOf(path: string, shape: Shape): Format {
  const extension = extname(path).toLowerCase();
  // Whoever saves tables with semicolons has a spreadsheet that expects them.
  if (extension === ".csv") return tableFormat(shape.delimiter === ";" ? ";" : ",", shape);
  if (extension === ".tsv") return tableFormat("\t", shape);
  if (extension !== ".json") return { opening: "", closing: "", line: (row) => `${JSON.stringify(row)}\n` };
  return { opening: "[", closing: "\n]\n", line: (row, isFirst) => `${isFirst ? "" : ","}\n${JSON.stringify(row)}` };
}

/** How each format begins. */
const OUR_OPENING = /^(?:\[\n)?\{"index":0,"item":|^\ufeff"index"[,;\t].*"status"[,;\t]"output"/s;

/** Whether writing there loses nothing but the rows of an earlier map. */
function isFree(path: string): boolean {
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status?.isFile() || status.size === 0) return !status || status.isFile();
  const [file, head] = [openSync(path, "r"), Buffer.alloc(FLUSH_CHARACTERS)];
  const size = readSync(file, head);
  closeSync(file);
  return OUR_OPENING.test(head.toString("utf8", 0, size));
}

/** Whether an earlier map wrote a row with this index, in any of the formats. */
function hasRow(path: string, index: number): boolean {
  const bytes = readFileSync(path);
  return [`\n{"index":${index},`, ...[...",;\t"].map((mark) => `\r\n${index}${mark}`)].some((row) =>
    bytes.includes(row),
  );
}

/** Throws if the rows could not be written there, or would take the place of anything but earlier rows. */
export function checkOut(path: string, input: string | undefined, limit?: number): void {
  const refuse = (why: string): Error => new ConvokeError("invalid_input", `The rows cannot go to ${path}: ${why}.`);
  const [status, read] = [path, input].map((each) => (each ? statSync(each, { throwIfNoEntry: false }) : undefined));
  if (/^\.(xls[xmb]?|ods)$/i.test(extname(path))) throw refuse("use .csv, .tsv, .json or .jsonl");
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) throw refuse("its folder does not exist");
  if (status && !status.isFile()) throw refuse("it is not a regular file");
  if (status && status.ino === read?.ino && status.dev === read.dev) throw refuse("it holds the items");
  if (!isFree(path)) throw refuse("it holds something that no map wrote. Remove it, or choose another name");
  if (status && limit && hasRow(path, limit))
    throw refuse(`it holds more than the ${limit} of this trial. Remove it, or choose another name`);
}

export function openRows(given: string, shape: Shape): RowWriter {
  const { opening, line, closing } = formatOf(given, shape);
  // Outside the workspace, where a worktree would take it for the user's file, and with no name that a crash could leave.
  const temporary = join(tmpdir(), `convoke-rows-${randomUUID()}`);
  const file = openSync(temporary, "wx+", 0o600);
  rmSync(temporary);
  let [unwritten, isFirst, hasResults] = [opening, true, false];

  function flush(): void {
    writeFileSync(file, unwritten);
    unwritten = "";
  }
  return {
    write(row) {
      unwritten += line(row, isFirst);
      isFirst = false;
      hasResults ||= row.status === "completed";
      if (unwritten.length > FLUSH_CHARACTERS) flush();
    },
    async close() {
      unwritten += closing;
      flush();
      const before = statSync(given, { throwIfNoEntry: false });
      if (before?.size && !hasResults) {
        closeSync(file);
        return false;
      }
      const path = before ? realpathSync.native(given) : given;
      const beside = `${path}.${randomUUID().slice(0, 8)}.tmp`;
      await pipeline(
        createReadStream("", { fd: file, start: 0 }),
        createWriteStream(beside, { flags: "wx", mode: before?.mode }),
      );
      renameSync(beside, path);
      return true;
    },
  };
}
