// The mounts that protect a `.git` folder. Its hooks and config run programs on the host, and may hold credentials.
import { closeSync, constants, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileIdOf, ifPresent, inHeldFolder, storedFacts } from "@convoke/core/files";
import type { Areas } from "./areas.js";
import { CREDENTIAL, configText, repositorySettings, settingsIn } from "./git-config.js";
import { fileWith } from "./masks.js";
import { foldersBetween, isWithin, stampOf, statsOf, textOf } from "./paths.js";
import type { Mount } from "./sandbox.js";
import type { Area } from "./scan.js";

export const CONFIG_FILES = ["config", "config.worktree"];
/** These files make git read another folder. */
export const POINTER_FILES = ["commondir", "objects/info/alternates"];

export const hooksIn = (folder: string): string[] =>
  (ifPresent(() => readdirSync(join(folder, "hooks"))) ?? []).filter((name) => !name.endsWith(".sample"));

/**
 * Commands may configure and remove a repository that one of them made. It gets no mounts, and is checked afterwards.
 */
export const madeByCommand = {
  has: (folder: string): boolean => storedFacts.has("repository", fileIdOf(folder)),
  add: (folder: string): void => storedFacts.add("repository", fileIdOf(folder)),
};

function mountsOf(folder: string, area: Area, { repository, scans }: Areas, placeholders: string): Mount[] {
  const present = (names: readonly string[]): string[] =>
    names.map((name) => join(folder, name)).filter((path) => statsOf(path)?.isSymbolicLink() === false);
  const isCommandsOwn = madeByCommand.has(folder);
  const configs = present(CONFIG_FILES).flatMap((path): Mount[] => {
    const isSecret = CREDENTIAL.test(textOf(path));
    if (isCommandsOwn && !isSecret) return [];
    const source = fileWith(placeholders, configText(repositorySettings(folder, settingsIn(path, true) ?? [])));
    return [{ path, source, kind: isSecret ? "hidden" : "replaced" }];
  });
  if (!area.writable) return configs;

  const workTree = basename(dirname(folder)) === "worktrees" && resolve(folder, textOf(join(folder, "gitdir")).trim());
  // Git would prune a worktree that it cannot see.
  const isUnseen =
    workTree && !isCommandsOwn && !scans.some((each) => each.area.writable && isWithin(workTree, each.area.path));
  const ofAnother = folder === repository?.common && folder !== repository.own ? ["HEAD", "index"] : [];
  const names = isCommandsOwn
    ? hooksIn(folder).length > 0
      ? ["hooks"]
      : []
    : ["hooks", "gitdir", ...POINTER_FILES, ...ofAnother];
  const fixed = isUnseen && folder !== repository?.own ? [folder] : present(names);
  const above = foldersBetween(area.path, folder).filter((path) => area.isGit || /\.git(?:\/|$)/.test(path));
  return [
    ...configs,
    ...fixed.map((path): Mount => ({ path, kind: "read" })),
    ...(isCommandsOwn ? [] : [folder, ...above]).map((path): Mount => ({ path, kind: "pinned" })),
  ];
}

export function gitFolderMounts(areas: Areas, placeholders: string): Mount[] {
  return areas.scans.flatMap(({ area, gitFolders }) =>
    gitFolders.flatMap((folder) => {
      scrubLogs(folder);
      return mountsOf(folder, area, areas, placeholders);
    }),
  );
}

/** The user and password, or the query, of a URL that was fetched from. Those in commit messages are left alone. */
const CREDENTIALS_IN_LOG =
  /(?<=(?:\t(?:pull|fetch|clone:)|' of) [^\n:]*?https?:\/\/)(?!\*+@)[^\s/]+(?=@)|(?<=\t(?:pull|fetch) [^\n:]*?https?:\/\/[^\s?]+\?)(?!\*)[^\s:]+/g;

const scrubbed = new Map<string, string>();

/**
 * `git pull URL` writes the URL into the reflog as it was typed. A log cannot be hidden, since git appends to it, so
 * the password is overwritten where it stands. Each pull also writes FETCH_HEAD, which tells when to look again.
 */
function scrubLogs(folder: string): void {
  const stamp = stampOf(statsOf(join(folder, "FETCH_HEAD")));
  if (scrubbed.get(folder) === stamp) return;
  if (scrubbed.size > 1000) scrubbed.clear();
  scrubbed.set(folder, stamp);
  const logs = statsOf(join(folder, "logs"))?.isDirectory()
    ? readdirSync(join(folder, "logs"), { recursive: true, withFileTypes: true })
    : [];
  const files = logs.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  for (const file of [...files, join(folder, "FETCH_HEAD")]) {
    if (!statsOf(file)?.isFile()) continue;
    const text = ifPresent(() => readFileSync(file, "latin1")) ?? "";
    const found = text.includes("://") ? [...text.matchAll(CREDENTIALS_IN_LOG)] : [];
    if (found.length === 0) continue;
    const descriptor = inHeldFolder(folder, file, (path) => openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW));
    for (const { 0: secret, index } of found) writeSync(descriptor, "*".repeat(secret.length), index);
    closeSync(descriptor);
  }
}
