import { lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, sep } from "node:path";

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The folders above `path` that lie below `top`, the nearest first. */
export function foldersBetween(top: string, path: string): string[] {
  const parent = dirname(path);
  return parent !== top && isWithin(parent, top) ? [parent, ...foldersBetween(top, parent)] : [];
}

export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Differs after any change to a file. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "";
}

/** Empty for all but a readable, regular file. Opening a pipe would block. */
export function textOf(file: string): string {
  try {
    return statSync(file).isFile() ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}

export const quoted = (names: readonly string[]): string =>
  names
    .slice(0, 10)
    .map((name) => JSON.stringify(name))
    .join(", ") + (names.length > 10 ? ` and ${names.length - 10} more` : "");

/** Whether the command's text has the path's file name as a whole word. */
export function mentionsFile(command: string, path: string): boolean {
  return new RegExp(`(?<![\\w.-])${basename(path).replace(/\W/g, "\\$&")}(?![\\w.-])`).test(command);
}
