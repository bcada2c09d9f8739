import { existsSync, lstatSync } from "node:fs";
import { cp, mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { ConvokeError } from "@convoke/core";
import { filesIn } from "./files.js";
import { decode, type Git, joinNames, splitNames } from "./git.js";
import { addOwnRepository } from "./own-repository.js";
import { findRevision, type Repository, revisionOf, setBranch, tipOf, treeOf, withPlainGit } from "./repository.js";
import type { RulesOf } from "./rules.js";
import { commitFolder, type Saved } from "./snapshot.js";
import { filesOf } from "./work.js";

export interface Worktree {
  readonly repository: Repository;
  /** A folder for it alone. Its files are in `files/` there, and agents must reach nothing else of it. */
  readonly place: string;
  readonly branch: string;
  /** The commit that it started from. */
  readonly base: string;
  readonly rulesOf: RulesOf;
}

/** It is put there last and removed first, so a folder without it is only half made or half removed. */
function indexOf(place: string): string {
  return join(place, "index");
}

/** Git distrusts what an index says of files that are no older than the index itself, so its time must stay. */
function copyIndex(from: string, to: string): Promise<void> {
  return cp(from, to, { preserveTimestamps: true });
}

/** The user's index knows which files are unchanged, which spares reading them all. Not if it is told to overlook some. */
async function borrowIndex({ top }: Repository, git: Git, index: string): Promise<void> {
  try {
    if (!lstatSync(join(top, ".git/index")).isFile()) return;
    await copyIndex(join(top, ".git/index"), index);
    if (splitNames(await git(["ls-files", "-v", "-z"])).every((entry) => entry.startsWith("H"))) return;
  } catch {
    // There is none yet, or a part of it lies elsewhere.
  }
  await rm(index, { force: true });
}

/** Commits the present files of `folder` on top of HEAD, and touches no index, branch or stash. */
export async function snapshot(repository: Repository, folder: string, rulesOf: RulesOf): Promise<string> {
  const [parent, rules] = await Promise.all([findRevision(repository, "HEAD"), rulesOf(folder)]);
  return withPlainGit(repository, async (gitOn, scratch) => {
    const git = gitOn(repository.top);
    const prefix = repository.steps.join("/");
    if (prefix && (await git(["check-ignore", "--no-index", `./${prefix}/`], { upTo: 1 }))) {
      const advice = 'Run "git init" in the workspace, or use the workspace "shared" or "isolated"';
      throw new ConvokeError("invalid_setup", `The repository ${repository.top} ignores the workspace. ${advice}.`);
    }
    if (folder === repository.top) await borrowIndex(repository, git, join(scratch, "index"));
    await git(["read-tree", "--reset", await treeOf(git, parent)]);
    const isSecret = (name: string): boolean => rules.kindOf(name) === "secret";
    const message = "Record the uncommitted files that an agent started from";
    return (await commitFolder(gitOn, { repository, folder, parent, message, isSecret, skipFiltered: true })).commit;
  });
}

/** Gives the folder of a worktree, checking its branch out unless it is there already. */
export async function openWorktree({ repository, place, branch, base, rulesOf }: Worktree): Promise<string> {
  const folder = filesOf(place);
  if (existsSync(indexOf(place))) return folder;
  const [tip = base, rules] = await Promise.all([tipOf(repository, branch), rulesOf(repository.workspace)]);
  // The branch also keeps the base from being collected as garbage.
  if (tip === base) await setBranch(repository, branch, base);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });

  await withPlainGit(repository, async (gitOn, scratch) => {
    const git = gitOn(folder);
    await git(["read-tree", await treeOf(git, await revisionOf(repository, tip))]);
    const names = splitNames(await git(["ls-files", "-z"]));
    const isSecret = (name: string): boolean => rules.kindOf(decode(name)) === "secret";
    const { secret = [], open = [] } = Object.groupBy(names, (name) => (isSecret(name) ? "secret" : "open"));
    // Most names in the history are these again.
    const cleared = new Set(open);
    const wasSecret = (name: string): boolean => !cleared.has(name) && isSecret(name);
    const own = join(scratch, "own-index");
    await copyIndex(join(scratch, "index"), own);
    // Both end before either failure is thrown, since the scratch folder is then removed.
    const ends = await Promise.allSettled([
      git(["checkout-index", "--index", "-z", "--stdin"], { input: joinNames(open) }),
      addOwnRepository({ repository, folder, tip, index: own, secret, isSecret: wasSecret }),
    ]);
    for (const end of ends) if (end.status === "rejected") throw end.reason;
    await copyIndex(secret.length > 0 ? own : join(scratch, "index"), join(folder, ".git/index"));
    await copyIndex(join(scratch, "index"), `${indexOf(place)}.new`);
  });
  await rename(`${indexOf(place)}.new`, indexOf(place));
  return folder;
}

/** Commits the folder's files to the branch. */
export async function saveWorktree(worktree: Worktree, message: string): Promise<Saved> {
  const { repository, place, branch, base, rulesOf } = worktree;
  const [folder, index] = [filesOf(place), indexOf(place)];
  // Only a crash can have left it: one process drives a run at a time.
  await rm(`${index}.lock`, { force: true });
  const [tip, own, shared] = await Promise.all([
    findRevision(repository, `refs/heads/${branch}`),
    rulesOf(folder),
    rulesOf(repository.workspace),
  ]);
  const isSecret = (name: string): boolean => own.kindOf(name) === "secret" || shared.kindOf(name) === "secret";

  // A branch may have been deleted. One that is there and cannot be read is an error.
  const parent = tip ?? (await revisionOf(repository, (await tipOf(repository, branch)) ?? base));
  const saved = await withPlainGit(repository, (gitOn) =>
    commitFolder(gitOn, { repository, folder, index, parent, message, isSecret }),
  );
  if (saved.commit !== tip?.commit) await setBranch(repository, branch, saved.commit);
  return saved;
}

/** The files in which what was saved differs from the base. */
export async function changedFiles({ repository, base }: Worktree, { commit }: Saved): Promise<string[]> {
  if (commit === base) return [];
  const within = `--relative=${repository.steps.map((step) => `${step}/`).join("")}`;
  const diff = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", within, base, commit];
  return splitNames(decode(await withPlainGit(repository, (gitOn, scratch) => gitOn(scratch)(diff))));
}

/**
 * Removes the folder of a worktree that was just saved, and its branch too if that has nothing new. Gives false, and
 * removes nothing, if the folder holds something that the branch lacks.
 */
export async function removeWorktree({ repository, place, branch, base }: Worktree, saved: Saved): Promise<boolean> {
  const [folder, index] = [filesOf(place), indexOf(place)];
  // With a log, its own repository may have commits or stashes that the files do not show.
  if (!saved.whole || existsSync(join(folder, ".git/logs"))) return false;
  const known = await withPlainGit(repository, (gitOn) => gitOn(folder, index)(["ls-files", "-z"]));
  const committed = new Set(splitNames(decode(known)));
  if (!filesIn(folder).every((name) => committed.has(name))) return false;

  await rm(index, { force: true });
  await rm(place, { recursive: true, force: true });
  if (saved.commit === base && (await tipOf(repository, branch)) === base) await setBranch(repository, branch);
  return true;
}
