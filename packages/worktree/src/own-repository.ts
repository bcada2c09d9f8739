// Gives a worktree a small repository of its own, for the agent's `git log`, `git diff` and `git commit`. A link to the
// user's repository, as `git worktree` makes, would lead out of the sandbox, to every branch and every secret in the
// history. Convoke runs no git in it once the agent has had it.
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Git, gitIn, joinNames } from "./git.js";
import { plainConfig, type Repository } from "./repository.js";

interface OwnRepositoryOptions {
  readonly repository: Repository;
  readonly folder: string;
  readonly tip: string;
  /** An index of `tip`, from which the files in `secret` are removed. */
  readonly index: string;
  readonly secret: readonly string[];
  isSecret(name: string): boolean;
}

const MAX_COMMITS = 30;

export const START_MESSAGE = "Record the uncommitted files that an agent started from";

function ownGit(repository: Repository, folder: string, index: string): Git {
  const env = { ...plainConfig(repository), GIT_DIR: join(folder, ".git"), GIT_INDEX_FILE: index };
  return gitIn(repository.workspace, folder, env);
}

/** Moves HEAD without a reflog entry, since every entry is later taken for the agent's own work. */
async function setHead(git: Git, commit: string): Promise<void> {
  await git(["-c", "core.logAllRefUpdates=false", "update-ref", "HEAD", commit]);
}

/**
 * Lists the objects of the last commits. Returns undefined if they hold what the agent may not read: a secret, or files
 * outside the workspace.
 */
async function recentHistory(start: OwnRepositoryOptions): Promise<{ objects: string; oldest: string[] } | undefined> {
  const { repository, tip, secret, isSecret } = start;
  if (repository.steps.length > 0 || secret.length > 0) return undefined;
  const list = ["rev-list", "--objects", "--parents", `--max-count=${MAX_COMMITS}`, tip];
  // This fails in a partial clone that lacks some objects. The agent then gets no history.
  const objects = await repository.git(list).catch(() => "");
  // The output lists the commits first, each with its parents. Then comes a root tree, whose name is empty.
  const end = objects.search(/\n\w+ \n/);
  if (end < 0) return undefined;
  const names = objects.slice(end).matchAll(/^\w+ ([^\n]+)/gm);
  if (names.some(([, name = ""]) => isSecret(name))) return undefined;
  const lines = objects.slice(0, end).split("\n");
  const parentsOf = new Map(lines.map((line) => line.split(" ")).map(([commit = "", ...rest]) => [commit, rest]));
  // A commit with no listed parent counts as a boundary too, since in a shallow clone it really has some.
  const oldest = [...parentsOf].filter(([, parents]) => !parents[0] || parents.some((each) => !parentsOf.has(each)));
  return { objects, oldest: oldest.map(([commit]) => commit) };
}

/** Creates `.git` in the folder. The caller adds the index. */
export async function addOwnRepository(start: OwnRepositoryOptions): Promise<void> {
  const { repository, folder, index, secret } = start;
  const own = join(folder, ".git");
  const git = ownGit(repository, folder, index);
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.common, "objects")) };
  await git(["init", "--quiet", "--template=", "--initial-branch=work", `--object-format=${repository.objectFormat}`]);
  await appendFile(join(own, "config"), "[user]\n\tname = Convoke\n\temail = convoke@localhost\n");
  // Filtered files are committed here as they are on disk. The user's own LFS filter would take them all for changed.
  await mkdir(join(own, "info"));
  await writeFile(join(own, "info/attributes"), "* !filter\n");
  for (const [key = "", value = "true"] of repository.settings) {
    if (key === "core.autocrlf" || key === "core.eol") await git(["config", "--", key, value]);
  }

  const pack = ["pack-objects", "--quiet", "--window=0", "--compression=1", join(own, "objects/pack/pack")];
  const history = await recentHistory(start);
  let head = start.tip;
  if (history) {
    await git(pack, { input: history.objects, env });
    await writeFile(join(own, "shallow"), `${history.oldest.join("\n")}\n`);
  } else {
    if (secret.length > 0) await git(["update-index", "--force-remove", "-z", "--stdin"], { input: joinNames(secret) });
    const tree = (await git(["write-tree"], { env })).trim();
    head = (await git(["commit-tree", tree, "-m", "Start"], { env })).trim();
    await git([...pack, "--revs"], { input: `${head}\n`, env });
  }
  await setHead(git, head);
}

/**
 * Commits the copied files in a new worktree, so that the agent's `git reset --hard` and `git clean` leave them as they
 * are.
 */
export async function commitCopies(repository: Repository, folder: string, names: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  const git = ownGit(repository, folder, join(folder, ".git/index"));
  await git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input: joinNames(names) });
  const tree = await git(["write-tree"]);
  if (tree === (await git(["rev-parse", "HEAD^{tree}"]))) return;
  await setHead(git, (await git(["commit-tree", tree.trim(), "-p", "HEAD", "-m", START_MESSAGE])).trim());
}
