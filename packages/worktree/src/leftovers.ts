// Finds the files in a private folder that no branch has, and that would be lost if the folder were removed.
import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Worktree } from "./checkout.js";
import { hasChanged, readConverted, readCopies } from "./copies.js";
import { readEntry, versionOf } from "./file-entry.js";
import { filesIn } from "./files.js";
import { decode, splitNames } from "./git.js";
import { agentRootOf, checkoutTopOf, indexFileOf } from "./layout.js";
import { isVenv, packagesAmong } from "./link-packages.js";
import { withPlainGit } from "./repository.js";
import type { Saved } from "./snapshot.js";

/** Returns a test for whether a folder is an installed package or a virtual environment. */
function packagesIn(root: string): (folder: string) => boolean {
  const isInstalled = packagesAmong(root);
  return (folder) =>
    (basename(dirname(folder)) === "node_modules" && isInstalled(folder)) || isVenv(join(root, folder));
}

/** Whether a folder holds a cache, which its tool can make again. Most mark themselves with CACHEDIR.TAG. */
function isCache(root: string, folder: string): boolean {
  return ["__pycache__", ".turbo"].includes(basename(folder)) || existsSync(join(root, folder, "CACHEDIR.TAG"));
}

function filesOutsideCaches(root: string): string[] {
  const isPackage = packagesIn(root);
  return [...filesIn(root, (folder) => isPackage(folder) || isCache(root, folder))];
}

/** Lists the files in a folder's caches, such as Cargo's `target`. */
export function cachedIn(root: string): string[] {
  const work = new Set(filesOutsideCaches(root));
  return [...filesIn(root, packagesIn(root)).filter((name) => !work.has(name))];
}

/** Lists the files of a folder, leaving out installed packages and caches. */
export function workIn(root: string): string[] {
  const isPlain = (name: string): boolean => !basename(name).startsWith(".") && lstatSync(join(root, name)).isFile();
  return filesOutsideCaches(root).filter((name) => basename(dirname(name)) !== "node_modules" || isPlain(name));
}

export interface Leftovers {
  /**
   * Files that were added, changed or deleted, and that the branch lacks or has with other bytes. A merge takes them
   * from the folder.
   */
  readonly loose: readonly string[];
  /** Ignored files, secrets, nested repositories and the like. */
  readonly others: readonly string[];
}

export function looseIn(place: string, saved: Saved): string[] {
  const [folder, copies] = [agentRootOf(place), readCopies(place)];
  return [...new Set([...copies.keys(), ...saved.filtered, ...readConverted(place)])].filter((name) => {
    const copy = copies.get(name);
    return !copy || hasChanged(folder, name, copy);
  });
}

export async function leftoversOf({ repository, place }: Worktree, saved: Saved): Promise<Leftovers> {
  const folder = agentRootOf(place);
  const listed = await withPlainGit(repository, (gitOn) => gitOn(folder, indexFileOf(place))(["ls-files", "-z"]));
  const copied = new Set([...readCopies(place).keys(), ...saved.filtered]);
  const committed = new Set(splitNames(decode(listed)));
  const others = workIn(folder).filter((name) => !committed.has(name) && !copied.has(name));
  return { loose: looseIn(place, saved), others: [...new Set([...saved.leftOut, ...others])] };
}

/** Selects the files whose current version has not been merged, and is not in the workspace either. */
export function onlyCopies(
  folder: string,
  names: readonly string[],
  workspace: string,
  merged: ReadonlyMap<string, string> = new Map(),
): string[] {
  const sizeIn = (root: string, name: string): number | undefined =>
    lstatSync(join(root, name), { throwIfNoEntry: false })?.size;
  return names.filter((name) => {
    try {
      if (!merged.has(name) && sizeIn(folder, name) !== sizeIn(workspace, name)) return true;
      const version = versionOf(readEntry(folder, name));
      return version !== merged.get(name) && version !== versionOf(readEntry(workspace, name));
    } catch {
      return true;
    }
  });
}

/**
 * Whether the agent's own repository has commits or stashes. Its reflogs are read as files, since running git there is
 * not safe.
 */
export function hasOwnCommits(place: string): boolean {
  const top = checkoutTopOf(place);
  if (!existsSync(join(top, ".git/logs"))) return false;
  const moves = (line: string): boolean => !/^$|^(\w+) \1 |\tbranch: Created from/.test(line);
  const linesOf = (name: string): string[] => String(readEntry(top, `.git/logs/${name}`)?.bytes).split("\n");
  try {
    return filesIn(join(top, ".git/logs")).some((name) => linesOf(name).some(moves));
  } catch {
    return true;
  }
}
