// Writes a map's rows to a file, which appears whole at the end.
import { randomUUID } from "node:crypto";
import {
  closeSync,
  createReadStream,
  createWriteStream,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Run, RunStatus } from "@convoke/core";
import { messageOf } from "@convoke/core/helpers";
import { stringify } from "csv-stringify/sync";
import type { Input } from "./input.js";
import { isLongNumber } from "./json.js";
import { checkOut, checkUnedited, completedIn, noteWritten, type OutFile, refuseOut } from "./out.js";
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
  /** Returns false if earlier rows stay in the file: no new one has a result, or the map stopped with fewer results. */
  close(hasStopped: boolean): Promise<boolean>;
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
    if (typeof value === "number" && (delimiter !== ";" || Number.isInteger(value))) return value;
    // Semicolons go with a decimal comma, and such a spreadsheet would read 0.125 as 125.
    if (typeof value === "number" || isLongNumber(value))
      return delimiter === ";" ? textOfValue(value).replace(".", ",") : textOfValue(value);
    const text = textOfValue(value).replace(INNER_FORMULA, "$&'");
    // A spreadsheet may skip leading space before it looks for a formula. A negative number is none.
    return /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !/^-\d[\d.,]*$/.test(text) ? `'${text}` : text;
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

export async function openRows(run: Run, out: OutFile, shape: Shape): Promise<RowWriter> {
  await checkUnedited(run, out);
  const given = out.path;
  const { opening, line, closing } = formatOf(given, shape);
  // Outside the workspace, where a worktree would take it for the user's file, and with no name that a crash could leave.
  const temporary = join(tmpdir(), `convoke-rows-${randomUUID()}`);
  const file = openSync(temporary, "wx+", 0o600);
  rmSync(temporary);
  let [unwritten, isFirst, completed] = [opening, true, 0];

  /** Until a stream takes the descriptor over. */
  let isOpen = true;

  function flush(): void {
    try {
      writeFileSync(file, unwritten);
    } catch (error) {
      throw refuseOut(given, `they cannot be gathered in ${tmpdir()} (${messageOf(error)})`, error);
    }
    unwritten = "";
  }

  async function finish(hasStopped: boolean): Promise<boolean> {
    unwritten += closing;
    flush();
    const before = statSync(given, { throwIfNoEntry: false });
    // A map may run for hours, in which a person may have saved something there.
    checkOut(given);
    const isKnown = await checkUnedited(run, out);
    if (
      before?.size &&
      (completed === 0 || (hasStopped && completed < (await completedIn(given).catch(() => Infinity))))
    )
      return false;
    const path = before ? realpathSync.native(given) : given;
    const beside = `${path}.${randomUUID().slice(0, 8)}.tmp`;
    try {
      isOpen = false;
      await pipeline(
        createReadStream("", { fd: file, start: 0 }),
        createWriteStream(beside, { flags: "wx", mode: before?.mode }),
      );
      // The earlier file counts too, since a crash may come before the rename.
      await noteWritten(run, out, before && !isKnown ? [given, beside] : [beside]);
      renameSync(beside, path);
      return true;
    } catch (error) {
      rmSync(beside, { force: true });
      throw refuseOut(given, messageOf(error), error);
    }
  }

  return {
    write(row) {
      unwritten += line(row, isFirst);
      isFirst = false;
      if (row.status === "completed") completed += 1;
      if (unwritten.length > FLUSH_CHARACTERS) flush();
    },
    close: (hasStopped) => finish(hasStopped).finally(() => isOpen && closeSync(file)),
  };
}
