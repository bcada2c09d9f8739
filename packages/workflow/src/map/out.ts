// The file that a map's rows go to, and what must not be overwritten there.
import { createHash } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  createReadStream,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, extname } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { ConvokeError, type Run } from "@convoke/core";
import { builtInNotes, messageOf } from "@convoke/core/helpers";
import { parse } from "csv-parse";

/** How each format begins. */
const OUR_OPENING = /^(?:\[\n)?\{"index":0,"item":|^\ufeff"index"[,;\t].*"status"[,;\t]"output"/s;
const HEAD_BYTES = 64 * 1024;
const MOVE_IT = "Remove it, or choose another name";

export const refuseOut = (path: string, why: string, cause?: unknown): Error =>
  new ConvokeError("invalid_input", `The rows cannot go to ${path}: ${why}.`, { cause });

function headOf(path: string): string {
  const [file, head] = [openSync(path, "r"), Buffer.alloc(HEAD_BYTES)];
  const size = readSync(file, head);
  closeSync(file);
  return head.toString("utf8", 0, size);
}

/** Whether writing there loses nothing but the rows of an earlier map. */
function isFree(path: string): boolean {
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status?.isFile() || status.size === 0) return !status || status.isFile();
  return OUR_OPENING.test(headOf(path));
}

/** Whether an earlier map wrote a row with this index, in any of the formats. */
function hasRow(path: string, index: number): boolean {
  const bytes = readFileSync(path);
  return [`\n{"index":${index},`, ...[...",;\t"].map((mark) => `\r\n${index}${mark}`)].some((row) =>
    bytes.includes(row),
  );
}

/** Counts the completed rows in the file of an earlier map. */
export async function completedIn(path: string): Promise<number> {
  const [, delimiter] = /^\ufeff"index"(.)/.exec(headOf(path)) ?? [];
  // Read as text, a line would also end at U+2028.
  const file = createReadStream(path, delimiter ? undefined : "latin1");
  const rows = delimiter ? file.pipe(parse({ bom: true, columns: true, delimiter })) : createInterface(file);
  let count = 0;
  for await (const row of rows) {
    const { status } = delimiter ? row : row.startsWith("{") && JSON.parse(row.replace(/,$/, ""));
    if (status === "completed") count += 1;
  }
  return count;
}

/** Throws if the rows could not be written there, or would take the place of anything but earlier rows. */
export function checkOut(path: string, input?: string, limit?: number): void {
  const refuse = (why: string): Error => refuseOut(path, why);
  const [status, read] = [path, input].map((each) => (each ? statSync(each, { throwIfNoEntry: false }) : undefined));
  if (/^\.(xls[xmb]?|ods)$/i.test(extname(path))) throw refuse("use .csv, .tsv, .json or .jsonl");
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) throw refuse("its folder does not exist");
  if (status && !status.isFile()) throw refuse("it is not a regular file");
  if (status && status.ino === read?.ino && status.dev === read.dev) throw refuse("it holds the items");
  if (!isFree(path)) throw refuse(`it holds something that no map wrote. ${MOVE_IT}`);
  if (status && limit && hasRow(path, limit)) throw refuse(`it holds more than the ${limit} of this trial. ${MOVE_IT}`);
  try {
    accessSync(dirname(status ? realpathSync.native(path) : path), constants.W_OK);
  } catch (error) {
    throw refuse(`its folder cannot be written (${messageOf(error)})`);
  }
}

const STREAM = "workflow-out";
const WRITTEN = builtInNotes<{ readonly path: string; readonly digest: string }>(STREAM);

async function digestOf(path: string): Promise<string> {
  const digest = createHash("sha256");
  await pipeline(createReadStream(path), digest);
  return digest.digest("base64url");
}

export interface OutFile {
  readonly path: string;
  /** As the session stores it. */
  readonly name: string;
}

/**
 * Throws if the session has written the file, and it now has other content, such as a person's corrections. Returns
 * whether the session knows its content.
 */
export async function checkUnedited({ journal }: Run, { path, name }: OutFile): Promise<boolean> {
  const written = WRITTEN.in(await journal.read({ stream: STREAM })).filter((each) => each.path === name);
  if (written.length === 0 || !statSync(path, { throwIfNoEntry: false })?.size) return false;
  const now = await digestOf(path);
  if (written.some(({ digest }) => digest === now)) return true;
  throw refuseOut(path, `it has changed since this session wrote it. ${MOVE_IT}`);
}

/** Notes the content of `files` as the session's own for `out`. */
export async function noteWritten({ id, journal }: Run, out: OutFile, files: readonly string[]): Promise<void> {
  const digests = await Promise.all(files.map(digestOf));
  await journal.append(
    STREAM,
    id,
    digests.map((digest) => WRITTEN.entry({ path: out.name, digest })),
  );
}
