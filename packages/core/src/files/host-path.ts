import { existsSync, realpathSync } from "node:fs";
import { devNull } from "node:os";
import { delimiter, isAbsolute, resolve, sep } from "node:path";
import { processWide } from "../helpers/copies.js";
import { stateHome, stateOwner } from "./state-folder.js";

const written = processWide("written-path-folders", () => new Set<string>());

/**
 * The folders on PATH in which no agent can put a program. `npx` and virtual environments add folders of the workspace,
 * so look up `git` and the like in these alone when they are to run outside the sandbox.
 * With `isWritten`, the folders in `workspace` are also left out of every later answer, whatever that is asked about.
 */
export function hostPath(workspace: string, { isWritten = false }: { readonly isWritten?: boolean } = {}): string {
  const spellings = (path: string): string[] =>
    [resolve(path), existsSync(path) ? realpathSync.native(path) : path].map((each) => each + sep);
  const homes = spellings(stateHome());
  // Given a worktree or a user's copy, the workspace that it belongs to counts too, since other agents write there.
  const owners = homes.flatMap((home) => {
    const inner = spellings(workspace).find((path) => path.startsWith(home));
    return (inner && stateOwner(home + inner.slice(home.length).split(sep)[0])?.workspace) || [];
  });
  const writable = [...homes, ...[workspace, ...owners].flatMap(spellings)];
  const isOutside = (folder: string): boolean =>
    !spellings(folder).some((each) => writable.some((root) => each.startsWith(root)));
  for (const folder of (process.env.PATH ?? "").split(delimiter))
    if (isWritten && !isOutside(folder)) written.add(folder);
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter(
      (folder) => isAbsolute(folder) && !folder.includes("node_modules") && isOutside(folder) && !written.has(folder),
    );
  // An empty PATH would stand for the current folder.
  return folders.join(delimiter) || devNull;
}
