// What git knows of the steering files: which commits were there before a command, and what they held.
import { hash } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { askGit, askGitAsync, askGitEach, ifPresent, indexStamp, steeringLog } from "@convoke/core/files";
import { repositoryAt } from "./areas.js";
import { stampOf, statsOf, textOf } from "./paths.js";

export const linesOf = (text = ""): string[] => text.split(/\r?\n/).filter(Boolean);

/** Differs once a ref, a log or the set of objects has changed. It is much quicker than asking git. */
function stampOfRefs(top: string): string {
  const { common = top } = repositoryAt(top) ?? {};
  const stamps = (path: string, depth: number): string[] => {
    const stats = statsOf(path);
    const names = (stats?.isDirectory() && depth > 0 && ifPresent(() => readdirSync(path))) || [];
    return [stampOf(stats), ...names.flatMap((name) => stamps(join(path, name), depth - 1))];
  };
  const parts = ["HEAD", "packed-refs", "refs", "logs", "reftable", "worktrees"];
  const all = [...parts.flatMap((name) => stamps(join(common, name), Infinity)), ...stamps(join(common, "objects"), 1)];
  return hash("sha1", all.join());
}

/** The refs of a repository at one moment. */
export interface Refs {
  readonly stamp: string;
  /** The commits from which all of its history is reached, stashes and reflog included. HEAD is first. */
  readonly tips: readonly string[];
}

const ALL_REFS = ["HEAD", "--all", "--reflog"];
const known = new Map<string, Refs>();

export async function refsOf(top: string): Promise<Refs> {
  const [stamp, cached] = [stampOfRefs(top), known.get(top)];
  if (cached?.stamp === stamp) return cached;
  const listed = await askGitAsync(top, ["rev-list", "--no-walk=unsorted", "--ignore-missing", ...ALL_REFS, "--"]);
  const refs = { stamp, tips: linesOf(listed) };
  if (known.size > 64) known.clear();
  known.set(top, refs);
  return refs;
}

/** A repository as a command found it. */
export interface GitStart {
  readonly top: string;
  readonly tips: readonly string[];
  readonly refsStamp?: string;
  readonly indexStamp: string;
}

export const indexStampOf = (top: string): string => indexStamp(repositoryAt(top)?.own ?? top);

/** One version of a file in git. `id` is null for a removal. */
export interface GitVersion {
  /** Relative to the top. */
  readonly name: string;
  readonly id: string | null;
  readonly isLink: boolean;
}

const RAW = ["--raw", "--no-abbrev", "--no-renames", "-z"];
const EACH_COMMIT = [
  "log",
  "--ignore-missing",
  "--full-history",
  "-m",
  "--root",
  "--format=%n%H %P",
  ...RAW,
  "--stdin",
];

/** A commit's line or a file's entry. One pattern reads both, since a file's name can hold what looks like a commit's line. */
const LOG_PART = /^(\w{40,}) |:\d+ (\d+) \w+ (\w+) ([A-TV-Z])\d*\0([^\0]+)\0/gm;

interface Commit {
  /** Empty for a diff, which names no commit. */
  readonly id: string;
  readonly versions: GitVersion[];
}

function commitsIn(raw = ""): Commit[] {
  const commits: Commit[] = [];
  for (const [, commit, mode, id = "", status, name] of raw.matchAll(LOG_PART)) {
    if (commit || commits.length === 0) commits.push({ id: commit ?? "", versions: [] });
    if (name) commits.at(-1)?.versions.push({ name, id: status === "D" ? null : id, isLink: mode === "120000" });
  }
  return commits;
}

const versionsOf = (commits: readonly Commit[]): GitVersion[] => commits.flatMap(({ versions }) => versions);

/** Undefined for a blob that git lacks. */
export function blobText(top: string, id: string): string | undefined {
  return askGit(top, ["cat-file", "blob", id]);
}

/** What a command did to a repository. */
export interface GitChanges {
  /** The commits that it made or fetched. */
  readonly commits: readonly string[];
  /** The file versions in those commits. */
  readonly committed: readonly GitVersion[];
  /** The file versions that it put into HEAD or the index. */
  readonly staged: readonly GitVersion[];
}

export async function gitChangesSince({ top, tips, ...before }: GitStart): Promise<GitChanges> {
  const [head] = tips;
  const stamp = stampOfRefs(top);
  const [hasNewRefs, hasNewIndex] = [stamp !== before.refsStamp, indexStampOf(top) !== before.indexStamp];
  const questions = [
    hasNewRefs && [...EACH_COMMIT, ...ALL_REFS, "--"],
    hasNewRefs && ["rev-parse", "--verify", "HEAD^{commit}"],
    // Unlike `diff-tree`, this does not read the index.
    hasNewRefs && head && ["diff", ...RAW, head, "HEAD", "--"],
    hasNewIndex && head && ["diff-index", "--cached", ...RAW, head],
  ].filter(Array.isArray);
  const answers = await askGitEach(top, questions, tips.map((tip) => `^${tip}\n`).join(""));
  const [log, newHead] = hasNewRefs ? answers.splice(0, 2) : [];
  const made = commitsIn(log);
  const commits = made.map(({ id }) => id);
  // This spares the next command a listing of every ref and reflog entry.
  if (log !== undefined && newHead)
    known.set(top, { stamp, tips: [...new Set([newHead.trim(), ...commits, ...tips])] });
  return { commits, committed: versionsOf(made), staged: versionsOf(commitsIn(answers.join(""))) };
}

/** A commit that a command made or fetched never counts as a person's, however long it has been there. */
export function recordAgentCommits(top: string, commits: readonly string[]): void {
  if (commits.length === 0) return;
  mkdirSync(dirname(steeringLog.commits(top)), { recursive: true, mode: 0o700 });
  appendFileSync(steeringLog.commits(top), `${commits.join("\n")}\n`);
}

export interface History {
  /** The texts that a file has had in earlier and upstream commits, or only in those that no command made. */
  textsOf(name: string, which: "all" | "persons"): Iterable<string>;
  isTracked(name: string): boolean;
}

/** Each is read by a git process of its own. The latest come first, and nearly always have what is looked for. */
const MAX_VERSIONS = 200;

/** `names` are relative to the top. */
export function historyOf({ top, tips }: GitStart, names: readonly string[]): History {
  const log = askGit(
    top,
    ["--literal-pathspecs", ...EACH_COMMIT, "--remotes"],
    `${[...tips, "--", ...names].join("\n")}\n`,
  );
  const ofCommands = new Set(linesOf(textOf(steeringLog.commits(top))));
  const all = commitsIn(log).flatMap(({ id, versions }) =>
    versions.map((version) => ({ ...version, isUsersChange: !ofCommands.has(id) })),
  );
  const byName = Map.groupBy(all, ({ name }) => name);
  const tracked = new Set(askGit(top, ["--literal-pathspecs", "ls-files", "-z", "--", ...names])?.split("\0"));
  return {
    isTracked: (name) => tracked.has(name),
    textsOf(name, which) {
      const ids = (byName.get(name) ?? []).flatMap(({ id, isUsersChange }) =>
        id && (isUsersChange || which === "all") ? id : [],
      );
      return [...new Set(ids)]
        .slice(0, MAX_VERSIONS)
        .values()
        .map((id) => blobText(top, id) ?? "");
    },
  };
}
