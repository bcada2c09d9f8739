import { readFileSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";

const UTF8 = new TextDecoder("utf-8", { fatal: true });

/**
 * Reads a UTF-8 file. An error's message is the end of a sentence, such as "is not UTF-8 text", and has no absolute
 * path.
 */
export function readTextFile(path: string, maxMiB: number): string {
  try {
    const status = statSync(path);
    // Opening a pipe would block.
    if (!status.isFile()) throw new Error("is not a regular file");
    if (status.size > maxMiB * 1024 * 1024) throw new Error(`is larger than ${maxMiB} MiB`);
    return UTF8.decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    throw new Error(code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? "is not UTF-8 text" : `cannot be read (${code})`);
  }
}

/** A path relative to a folder, with forward slashes. */
export const nameFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/");

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
