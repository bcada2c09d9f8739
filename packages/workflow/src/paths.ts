// A session stores a path in the workspace from its top, so that a copy of the project resumes with its own files.
import { realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isInside } from "@convoke/core/files";

/** Links are followed up to the last name, which need not exist. */
export function storedPath(path: string, workspace?: string): string {
  if (workspace === undefined) return path;
  const top = realpathSync.native(workspace);
  const real = join(realpathSync.native(dirname(path)), basename(path));
  return isInside(top, real) ? join(".", relative(top, real)) : real;
}
