// CSV and TSV as people save them. The header is the first line that has the task's fields, which also settles the
// delimiter and passes over a title.
import { Readable } from "node:stream";
import { type Info, type Options, parse } from "csv-parse";
import { parse as parseAtOnce } from "csv-parse/sync";
import { badInput, type Input, type Item } from "./input.js";
import { looseName, WHOLE } from "./template.js";

const DELIMITERS = [",", ";", "\t", "|"];
/** In a table of one column, a comma or a semicolon is part of the cell. */
const NO_DELIMITER = "\0";
const MAX_TITLE_ROWS = 20;
const MAX_REMARKS = 5;
const CHUNK_BYTES = 16 * 1024;

const PARSING = {
  record_delimiter: "\n",
  info: true,
  trim: true,
  relax_quotes: true,
  relax_column_count: true,
  skip_empty_lines: true,
  skip_records_with_empty_values: true,
} as const satisfies Options;

interface Row {
  readonly record: string[];
  readonly info: Info;
}

interface Header {
  readonly delimiter: string;
  readonly cells: readonly string[];
  /** The rows with text above it. */
  readonly titles: readonly Row[];
}

function firstRows(bytes: Buffer, delimiter: string): Row[] {
  const rows: Row[] = [];
  try {
    const on_record = <Parsed>(row: Parsed): Parsed => {
      rows.push(row as Row);
      return row;
    };
    parseAtOnce(bytes.subarray(0, 2 ** 20), { ...PARSING, delimiter, to: MAX_TITLE_ROWS + 1, on_record });
  } catch {
    // With the wrong delimiter, quotes often make no sense. With the right one, the full reading reports the fault.
  }
  return rows;
}

const filledWidth = (cells: readonly string[]): number => cells.findLastIndex(Boolean) + 1;

/**
 * Up to the last column that has text, if the rows are padded as a spreadsheet pads them: all have `length` cells, and
 * some end with an empty one. Otherwise 0, since text past the named columns may then come from a stray delimiter.
 */
function paddedWidth(bytes: Buffer, options: Options, length: number): number {
  let [narrowest, widest, isEven] = [length, 0, true];
  function on_record(row: unknown): null {
    const { record } = row as Row;
    isEven &&= record.length === length;
    [narrowest, widest] = [Math.min(narrowest, filledWidth(record)), Math.max(widest, filledWidth(record))];
    return null;
  }
  try {
    parseAtOnce(bytes, { ...options, on_record });
  } catch {
    // The full reading reports the fault.
  }
  return isEven && narrowest < length ? widest : 0;
}

/** Many programs write TSV with no quoting. That shows where a cell opens with a quote and is no quoted cell. */
function isUnquoted(text: string): boolean {
  const opened = text.matchAll(/(?<![^\t\n]) *"([^"]*(?:""[^"]*)*" *(?![^\t\n]))?/g);
  return !/^\s*"/.test(text) && opened.some(([, closed]) => closed === undefined);
}

const quoted = (names: readonly string[]): string =>
  names
    .slice(0, 40)
    .map((name) => JSON.stringify(name.slice(0, 60)))
    .join(", ");

function findHeader(bytes: Buffer, name: string, fields: readonly string[]): Header {
  const wanted = fields.filter((field) => field !== WHOLE);
  const lacking = (cells: readonly string[]): string[] =>
    wanted.filter((field) => !cells.some((cell) => looseName(cell) === looseName(field)));
  const readings = DELIMITERS.map((delimiter) => ({
    delimiter,
    rows: firstRows(bytes, delimiter).filter(({ record }) => !/^sep=.?$/i.test(record.join(delimiter))),
  }));
  const candidates = readings.flatMap(({ delimiter, rows }) =>
    rows.map(({ record, info }, at) => ({ delimiter, cells: record, titles: rows.slice(0, at), line: info.lines })),
  );
  // A row as full as this one is no title, so this one is data that happens to hold a field's name.
  const isUnderTitles = ({ cells, titles }: Header): boolean =>
    titles.every(({ record }) => record.filter(Boolean).length < cells.filter(Boolean).length);
  const widest = (a: Header, b: Header): number => b.cells.length - a.cells.length;
  // Of two delimiters that both fit the header, the right one also splits the next row into as many cells.
  const agrees = ({ delimiter, titles, cells }: Header): number =>
    Number(
      readings.find((each) => each.delimiter === delimiter)?.rows[titles.length + 1]?.record.length === cells.length,
    );
  const fitting = candidates
    .filter((each) => isUnderTitles(each) && lacking(each.cells).length === 0)
    .sort((a, b) => a.line - b.line || agrees(b) - agrees(a) || widest(a, b));
  const [first] = fitting;
  const wide = fitting.find((each) => each.cells.length > 1 && (each.line === first?.line || agrees(each)));
  if (wide && wide.line !== first?.line && wanted.length === 0) {
    const doubt = `line ${first?.line} may be a title, or the name of the only column`;
    throw badInput(name, `${doubt}. Name a column in the task, which settles that.`);
  }
  if (first) return wide ?? { ...first, delimiter: NO_DELIMITER };

  const [likeliest] = candidates
    .filter(isUnderTitles)
    .sort((a, b) => lacking(a.cells).length - lacking(b.cells).length || widest(a, b) || a.line - b.line);
  if (!likeliest) throw badInput(name, "it has no header row.");
  const fieldsLacking = lacking(likeliest.cells)
    .map((field) => `{${field}}`)
    .join(", ");
  throw badInput(
    name,
    `the task has ${fieldsLacking}, and the table has no such column. Line ${likeliest.line} has: ${quoted(likeliest.cells)}. If that is data, add a header row.`,
  );
}

/** A name for each column. The second of two with one name gets a number, and so does one with none. */
function columnsOf(cells: readonly string[], name: string, fields: readonly string[]): string[] {
  const names: string[] = [];
  for (const [at, cell] of cells.entries()) {
    const isTaken = names.includes(cell);
    if (isTaken && fields.some((field) => looseName(field) === looseName(cell))) {
      throw badInput(name, `two columns are named ${quoted([cell])}. Rename one of them.`);
    }
    names.push(cell && !isTaken ? cell : `${cell || "column"} ${at + 1}`);
  }
  return names;
}

function* chunksOf(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

/** `text` has LF line ends. */
export function tableInput(text: string, name: string, fields: readonly string[]): Input {
  const bytes = Buffer.from(text.replace(/^"?sep=."?$/im, (line, at) => (at === 0 ? "" : line)));
  const { delimiter, cells, titles } = findHeader(bytes, name, fields);
  const remarks = new Set<string>();
  const quote = delimiter === "\t" && isUnquoted(text) ? false : '"';
  if (!quote) remarks.add(`${name}: its quotes do not enclose whole cells, so all are read as text.`);
  const options: Options = { ...PARSING, delimiter, quote, from: titles.length + 2 };
  const named = filledWidth(cells);
  // A spreadsheet pads a title as it does a header whose last columns have no name, so only a sure header gets those.
  const mayHaveMore = named < cells.length && named > 1 && fields.some((field) => field !== WHOLE);
  const width = Math.max(named, mayHaveMore ? paddedWidth(bytes, options, cells.length) : 0);
  const columns = columnsOf(cells.slice(0, width), name, fields);

  async function* rows(): AsyncGenerator<Row> {
    try {
      yield* Readable.from(chunksOf(bytes)).pipe(parse(options));
    } catch (cause) {
      throw badInput(
        name,
        `${(cause as Error).message}. A cell with a quote in it must be quoted, with each quote doubled.`,
        cause,
      );
    }
  }

  async function* items(): AsyncGenerator<Item> {
    for await (const { record, info } of rows()) {
      const place = `line ${info.lines}`;
      if (record.length < named || filledWidth(record) > width) {
        const orName = record.length > named ? ", and a column with text needs a name" : "";
        const advice = `A cell with the delimiter or a line break in it must be in double quotes${orName}.`;
        throw badInput(name, `${place} has ${record.length} cells, and the header has ${columns.length}. ${advice}`);
      }
      // A TSV file that is written with no quoting may have a quote at the start of one cell and at the end of a later one.
      const hasRows = delimiter === "\t" && record.some((cell) => cell.includes("\n") && cell.includes("\t"));
      if (hasRows && remarks.size < MAX_REMARKS) {
        remarks.add(
          `${name}: a quoted cell that ends on ${place} holds tabs and line breaks. If those are rows, remove its quotes.`,
        );
      }
      yield { value: Object.fromEntries(columns.map((column, at) => [column, record[at] ?? ""])), place };
    }
  }

  const remark =
    titles.length > 0
      ? `${name}: the ${titles.length === 1 ? "row" : `${titles.length} rows`} above the header, from ${quoted(titles[0]?.record.filter(Boolean) ?? [])}, ${titles.length === 1 ? "is" : "are"} left out.`
      : undefined;
  if (remark) remarks.add(remark);
  return { items, columns, delimiter, remarks };
}
