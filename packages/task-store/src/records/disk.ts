// Synchronous calls: for files this small they take a fraction of the CPU that the thread pool does.
import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  opendirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { ConvokeError, isConvokeError } from "@convoke/core";
import { ifPresent, ignoreInGit } from "@convoke/core/files";
import { messageOf } from "@convoke/core/helpers";
import { makePrivateFolder, PRIVATE_FILE } from "../files.js";
import { fileIn, type RecordPaths } from "./paths.js";

const TEMPORARY = ".tmp";
const CHARACTERS_A_WRITE = 65_536;

export function makeFolders(dir: string, paths: RecordPaths): void {
  makePrivateFolder(dir);
  ignoreInGit(dir);
  makePrivateFolder(paths.tasks);
}

/** The temporary file is in the session's folder, so that deleting the session also removes one left by a crash. */
export function writeAtomically(dir: string, paths: RecordPaths, file: string, text: string): void {
  if (!existsSync(paths.tasks)) makeFolders(dir, paths);
  const temporary = fileIn(paths, `${randomUUID()}${TEMPORARY}`);
  try {
    writeFileSync(temporary, text, { mode: PRIVATE_FILE });
    renameSync(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Like `writeAtomically`, for text that may be too large to hold in memory. */
export async function writeInPieces(paths: RecordPaths, file: string, pieces: AsyncIterable<string>): Promise<void> {
  const temporary = fileIn(paths, `${randomUUID()}${TEMPORARY}`);
  const append = (text: string): void => appendFileSync(temporary, text, { mode: PRIVATE_FILE });
  try {
    let text = "";
    for await (const piece of pieces) {
      text += piece;
      if (text.length < CHARACTERS_A_WRITE) continue;
      append(text);
      text = "";
    }
    append(text);
    renameSync(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Removes only temporary files. An unknown record may be all that is left of an older session with this id. */
export function removeLeftovers(paths: RecordPaths): void {
  using folder = opendirSync(paths.tasks);
  for (let file = folder.readSync(); file; file = folder.readSync())
    if (file.name.endsWith(TEMPORARY)) rmSync(fileIn(paths, file.name), { force: true });
}

export function startsWith(file: string, text: string): boolean {
  const descriptor = ifPresent(() => openSync(file, "r"));
  if (descriptor === undefined) return false;
  const expected = Buffer.from(text);
  const found = Buffer.alloc(expected.length);
  try {
    readSync(descriptor, found);
    return found.equals(expected);
  } finally {
    closeSync(descriptor);
  }
}

export async function withStoreErrors(dir: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (cause) {
    if (isConvokeError(cause)) throw cause;
    throw new ConvokeError("store_failed", `Cannot update the task records in ${dir}: ${messageOf(cause)}.`, { cause });
  }
}
