import { existsSync, lstatSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { ConvokeError } from "@convoke/core";
import { nameFrom } from "@convoke/core/files";
import { checkOut, copyBuilt, copyIndex, secretsFromTop, type Worktree } from "./checkout.js";
import { readConverted, readCopies, writeConverted } from "./copies.js";
import { listNames } from "./files.js";
import { decode, type Git, splitNames } from "./git.js";
import { agentRootOf, checkoutTopOf, indexFileOf } from "./layout.js";
import { cachedIn, hasOwnCommits, leftoversOf, onlyCopies } from "./leftovers.js";
import { findPackages, linkPackages } from "./link-packages.js";
import { START_MESSAGE } from "./own-repository.js";
import {
  asWhole,
  findRevision,
  mergedRef,
  type Repository,
  revisionOf,
  setBranch,
  setRef,
  tipOf,
  treeOf,
  withPlainGit,
} from "./repository.js";
import type { RulesOf } from "./rules.js";
import { commitFolder, convertedAmong, type Saved } from "./snapshot.js";
import { sparseFiles } from "./sparse.js";
import { filesInSubmodules, submodulesOf } from "./submodules.js";

/**
 * Starts from a copy of the user's index, which knows the unchanged files and so spares reading them all. An index that
 * is told to overlook some files is not used.
 */
async function copyUserIndex({ top }: Repository, git: Git, index: string): Promise<void> {
  try {
    if (!lstatSync(join(top, ".git/index")).isFile()) return;
    await copyIndex(join(top, ".git/index"), index);
    if (splitNames(await git(["ls-files", "-v", "-z"])).every((entry) => entry.startsWith("H"))) return;
  } catch {
    // There is no index yet, or it is a split index whose other part lies elsewhere.
  }
  await rm(index, { force: true });
}

/**
 * Commits the current files of `folder` on top of HEAD, without touching any index, branch or stash. For a package of a
 * monorepo, the current files around it are committed first.
 */
export async function snapshot(
  repository: Repository,
  folder: string,
  rulesOf: RulesOf,
  isUnreadable?: Worktree["isUnreadable"],
): Promise<string> {
  const commit = (part: Repository, from: string, onto: string, isSecret: (name: string) => boolean): Promise<Saved> =>
    withPlainGit(part, async (gitOn, scratch) => {
      const [git, parent] = [gitOn(part.top), await findRevision(part, onto)];
      if (from === part.top) await copyUserIndex(part, git, join(scratch, "index"));
      await git(["read-tree", "--reset", await treeOf(git, parent)]);
      const sparse = await sparseFiles(part);
      return commitFolder(gitOn, { repository: part, folder: from, parent, message: START_MESSAGE, isSecret, sparse });
    });

  const prefix = repository.steps.map((step) => `${step}/`).join("");
  const ask = ["check-ignore", "--no-index", `./${prefix}`];
  if (prefix && (await withPlainGit(repository, (gitOn) => gitOn(repository.top)(ask, { maxExitCode: 1 })))) {
    const advice = 'Run "git init" in the workspace, or use the workspace "shared" or "isolated"';
    throw new ConvokeError("invalid_setup", `The repository ${repository.top} ignores the workspace. ${advice}.`);
  }
  let onto = "HEAD";
  if (repository.isPackage) {
    const isSecret = await secretsFromTop({ repository, rulesOf, isUnreadable });
    const isLeft = (name: string): boolean => name.startsWith(prefix) || isSecret(name);
    onto = (await commit(asWhole(repository), repository.top, onto, isLeft)).commit;
  }
  const rules = await rulesOf(folder);
  const isSecret = (name: string): boolean => rules.kindOf(name) === "secret" || Boolean(isUnreadable?.(name));
  return (await commit(repository, folder, onto, isSecret)).commit;
}

/**
 * Makes the project's installed packages usable in a worktree. `isNew` is false if an agent has already worked in it.
 */
async function linkInstalledPackages(worktree: Worktree, isNew: boolean): Promise<void> {
  const { repository, place } = worktree;
  const [copy, isWhole] = [checkoutTopOf(place), checkoutTopOf(place) !== agentRootOf(place)];
  const top = isWhole ? repository.top : repository.workspace;
  const linked = linkPackages(top, copy, findPackages(top, copy));
  if (!isNew) return;

  const isAlong = (one: string, other: string): boolean => `${one}${sep}`.startsWith(`${other}${sep}`);
  const apart = linked.filter((path) => !isAlong(path, repository.workspace) && !isAlong(repository.workspace, path));
  if (apart.length === 0) return;
  const isSecret = await secretsFromTop(worktree);
  for (const path of apart) {
    await copyBuilt(path, join(copy, relative(top, path)), (file) => isSecret(nameFrom(top, file)));
  }
}

/** Returns the folder of a worktree, and checks its branch out first unless the folder exists. */
export async function openWorktree(worktree: Worktree): Promise<string> {
  const { repository, place, branch, base } = worktree;
  const isNew = !existsSync(indexFileOf(place));
  if (isNew) {
    const tip = (await tipOf(repository, branch)) ?? base;
    // The branch also keeps the base from being collected as garbage.
    if (tip === base) await setBranch(repository, branch, base);
    await checkOut(worktree, tip);
  }
  await linkInstalledPackages(worktree, isNew);
  return agentRootOf(place);
}

/** Commits the folder's files to the branch. */
export async function saveWorktree(worktree: Worktree, message: string): Promise<Saved> {
  const { repository, place, branch, base, rulesOf } = worktree;
  const [folder, index] = [agentRootOf(place), indexFileOf(place)];
  // Only a crash can have left this lock, since one process at a time drives a run.
  await rm(`${index}.lock`, { force: true });
  const [tip, own, shared] = await Promise.all([
    tipOf(repository, branch),
    rulesOf(folder),
    rulesOf(repository.workspace),
  ]);
  const isSecret = (name: string): boolean => own.kindOf(name) === "secret" || shared.kindOf(name) === "secret";

  // A deleted branch starts again from the base. A branch that exists but cannot be read is an error.
  const parent = await revisionOf(repository, tip ?? base);
  const saved = await withPlainGit(repository, async (gitOn, scratch) => {
    const git = gitOn(folder, index);
    const onStored = async (names: readonly string[]): Promise<void> => {
      if (names.length === 0) return;
      const stored = new Set(names.map(decode));
      const earlier = readConverted(place).filter((name) => !stored.has(name));
      writeConverted(place, [...earlier, ...(await convertedAmong(git, folder, scratch, names))]);
    };
    const saved = await commitFolder(gitOn, { repository, folder, index, parent, message, isSecret, onStored });
    const copied = [...readCopies(place).keys()];
    // Files in a submodule that the user has not checked out are skipped, since there is nowhere to merge them.
    const given = (copied.length > 0 ? await submodulesOf(git) : []).filter((submodule) =>
      copied.some((name) => name.startsWith(`${decode(submodule)}/`)),
    );
    const nested = (await filesInSubmodules(gitOn, scratch, folder, given)).map(decode);
    return { ...saved, filtered: [...saved.filtered, ...nested.filter((name) => !isSecret(name))] };
  });
  if (saved.commit !== tip) await setBranch(repository, branch, saved.commit);
  return saved;
}

/** Lists the files in which the saved commit differs from the base. */
export async function changedFiles({ repository, base }: Worktree, { commit }: Saved): Promise<string[]> {
  if (commit === base) return [];
  const within = `--relative=${repository.steps.map((step) => `${step}/`).join("")}`;
  const diff = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", within, base, commit];
  return splitNames(decode(await withPlainGit(repository, (gitOn, scratch) => gitOn(scratch)(diff))));
}

/**
 * Describes what would be lost with the folder of a worktree that was just saved. Returns undefined if nothing would.
 */
export async function whyKept(
  worktree: Worktree,
  saved: Saved,
  merged?: ReadonlyMap<string, string>,
): Promise<string | undefined> {
  const { repository, place } = worktree;
  const { loose, others } = await leftoversOf(worktree, saved);
  const names = onlyCopies(agentRootOf(place), [...loose, ...others], repository.workspace, merged);
  const reasons = [
    ...(names.length > 0 ? [`files that no branch has (${listNames(names)})`] : []),
    ...(hasOwnCommits(place) ? ["commits or stashes of the agent's own"] : []),
  ];
  return reasons.join(" and ") || undefined;
}

export async function removeFolder(place: string): Promise<void> {
  await rm(indexFileOf(place), { force: true });
  await rm(place, { recursive: true, force: true });
}

/**
 * Removes the folder of a worktree that was just saved, and its branch too if that has nothing new. Returns false, and
 * keeps the folder, if it holds something that the branch lacks.
 */
export async function removeWorktree(worktree: Worktree, saved: Saved): Promise<boolean> {
  const { repository, place, branch, base } = worktree;
  if (await whyKept(worktree, saved)) {
    if (saved.commit === base) await hideMergedBranch(worktree, base);
    return false;
  }
  // A file may have been moved into a cache, where the merge will look for it.
  if (saved.commit !== base && cachedIn(agentRootOf(place)).length > 0) return false;
  await removeFolder(place);
  if (saved.commit === base && (await tipOf(repository, branch)) === base) await setBranch(repository, branch);
  return true;
}

/**
 * Hides a branch that has been merged up to `tip`. A hidden ref keeps the commit, in case the agent continues. A branch
 * that the user has checked out or committed to is theirs, and stays.
 */
export async function hideMergedBranch({ repository, branch, base }: Worktree, tip: string): Promise<void> {
  const format = "--format=%(objectname) %(committeremail) %(worktreepath)";
  const state = await repository.git(["for-each-ref", format, `refs/heads/${branch}`]);
  const [, commit, committer, checkedOut] = /^(\w+) (<.*?>) (.*)/.exec(state) ?? [];
  if (commit !== tip || checkedOut || (committer !== "<convoke@localhost>" && tip !== base)) return;
  await setRef(repository, mergedRef(branch), tip);
  await setBranch(repository, branch);
}
