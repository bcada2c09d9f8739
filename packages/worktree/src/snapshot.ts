import { lstatSync } from "node:fs";
import { sep } from "node:path";
import { decode, encode, joinNames, splitNames } from "./git.js";
import { type GitOn, graft, type Repository, type Revision, treeOf } from "./repository.js";

export interface Snapshot {
  readonly repository: Repository;
  readonly folder: string;
  /** An index of the folder, which is brought up to date. Without it, the default index must hold `parent`. */
  readonly index?: string;
  /** The commit to build on, if there is one yet. */
  readonly parent: Revision | undefined;
  readonly message: string;
  isSecret(name: string): boolean;
  /** Leaves the files that the user's git would pass through a filter, such as git-crypt, as `parent` has them. */
  readonly skipFiltered?: boolean;
}

export interface Saved {
  readonly commit: string;
  /** False if a change to a file was left out. */
  readonly whole: boolean;
}

/**
 * Commits a folder's files as the workspace's, and gives `parent` itself if they are the same. It avoids `git add` and
 * `git status`, which run git inside nested repositories.
 */
export async function commitFolder(gitOn: GitOn, snapshot: Snapshot): Promise<Saved> {
  const { repository, folder, index, parent, message, isSecret, skipFiltered } = snapshot;
  const git = gitOn(folder, index);
  const [changes, others] = await Promise.all([
    git(["diff-files", "--raw", "-z", "--no-renames", "--ignore-submodules=all"]),
    git(["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  const isOpen = (name: string): boolean => !isSecret(decode(name));
  const deleted: string[] = [];
  let present: string[] = [];
  let hasChangedSecret = false;
  for (const [, status, name = ""] of changes.matchAll(/(\w)\0([^\0]*)\0/g)) {
    if (isOpen(name)) (status === "D" ? deleted : present).push(name);
    else if (status !== "D") hasChangedSecret = true;
  }

  // Rules above the workspace count too, and git reads those only from the top.
  const prefix = encode(repository.steps.map((step) => `${step}/`).join(""));
  const askTop = async (args: string[], names: string[]): Promise<string[]> => {
    if (names.length === 0) return [];
    const input = joinNames(names.map((name) => `./${prefix}${name}`));
    return splitNames(await gitOn(repository.top)([...args, "-z", "--stdin"], { input, upTo: 1 }));
  };
  const without = (names: string[], answers: string[]): string[] => {
    const unwanted = new Set(answers.map((answer) => answer.slice("./".length + prefix.length)));
    return names.filter((name) => !unwanted.has(name));
  };
  // A name that ends in a slash is a nested repository.
  const fresh = splitNames(others).filter((name) => !name.endsWith("/") && isOpen(name));
  present = present.concat(prefix ? without(fresh, await askTop(["check-ignore", "--no-index"], fresh)) : fresh);
  if (skipFiltered) {
    const triples = await askTop(["check-attr", "filter"], present);
    const filtered = triples.filter((_, at) => at % 3 === 0 && !/^un(?:specified|set)$/.test(triples[at + 2] ?? ""));
    present = without(present, filtered);
  }
  const root = encode(folder + sep);
  const plain = present.filter((name) => {
    const stats = lstatSync(Buffer.from(root + name, "latin1"), { throwIfNoEntry: false });
    // The other name of a hard link may be a secret.
    return !stats || stats.isSymbolicLink() || (stats.isFile() && stats.nlink === 1);
  });

  const whole = !hasChangedSecret && plain.length === present.length;
  if (parent && !index && deleted.length + plain.length === 0) return { commit: parent.commit, whole };

  const update = (flags: string[], names: string[]): Promise<string> | false =>
    names.length > 0 && git(["update-index", ...flags, "-z", "--stdin"], { input: joinNames(names) });
  await update(["--force-remove"], deleted);
  await update(["--add", "--remove", "--replace"], plain);
  // A given index is ahead of `parent` after a crash, though no file differs from it.
  const tree = (await git(["write-tree", "--missing-ok"])).trim();
  if (parent && tree === (await treeOf(git, parent))) return { commit: parent.commit, whole };
  const full = await graft(git, parent?.commit, repository.steps, tree);
  const parents = parent ? ["-p", parent.commit] : [];
  const commit = await git(["commit-tree", full, ...parents], { input: encode(`${message}\n`) });
  return { commit: commit.trim(), whole };
}
