// Files of the workspace as items.
import { globSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { ConvokeError } from "@convoke/core";
import { askGitAsync, blobIdOf, isFile, isInside, nameFrom } from "@convoke/core/files";
import { storedPath } from "../paths.js";
import type { Input } from "./input.js";

/** Convoke writes these as a map runs, and no agent can read them. */
const RECORDS = /^agents\/[^/]+\/(?:sessions|tasks)\//;

function matchesOf(pattern: string, cwd: string): string[] {
  // A shell may have expanded the pattern, and a name such as `[id].tsx` is then no pattern.
  if (isFile(resolve(cwd, pattern))) return [resolve(cwd, pattern)];
  const exclude = (path: string): boolean => basename(path) === "node_modules" && !pattern.includes("node_modules");
  return globSync(pattern, { cwd, exclude })
    .map((path) => resolve(cwd, path))
    .filter(isFile);
}

/** Each item is `{ path }`, from the workspace. Patterns start from `cwd`, and one with a leading `!` takes files out. */
export function filesInput(patterns: readonly string[], cwd: string, workspace: string, out?: string): Input {
  const [root, from] = [realpathSync.native(workspace), realpathSync.native(cwd)];
  const paths = new Set<string>();
  for (const pattern of patterns.filter((each) => !each.startsWith("!"))) {
    const matches = matchesOf(pattern, from);
    const outside = matches.find((path) => !isInside(root, path));
    if (matches.length === 0) throw new ConvokeError("invalid_input", `No file matches ${JSON.stringify(pattern)}.`);
    if (outside)
      throw new ConvokeError("invalid_input", `${outside} is outside the workspace, where no agent can read it.`);
    for (const path of matches) paths.add(path);
  }
  for (const pattern of patterns.filter((each) => each.startsWith("!"))) {
    for (const path of matchesOf(pattern.slice(1), from)) paths.delete(path);
  }
  if (out) paths.delete(resolve(root, storedPath(out, workspace)));
  const names = [...paths]
    .map((path) => nameFrom(root, path))
    .filter((name) => !RECORDS.test(name))
    .sort();
  return { columns: ["path"], items: () => names.values().map((path) => ({ value: { path }, place: path })) };
}

/** The id that git gives a file's bytes, in the workspace or on a branch. Empty if it is gone, as after a rename. */
export async function versionOf(workspace: string, name: string, branch?: string): Promise<string> {
  if (branch)
    return (await askGitAsync(workspace, ["rev-parse", "--verify", `refs/heads/${branch}:./${name}`]))?.trim() ?? "";
  const path = resolve(workspace, name);
  return isFile(path) ? blobIdOf(await readFile(path), "") : "";
}
