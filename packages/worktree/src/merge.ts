import { mkdir, realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import { isConvokeError } from "@convoke/core";
import { blobIdOf, steeringTestFor } from "@convoke/core/files";
import { messageOf, serially } from "@convoke/core/helpers";
import { copiesOf } from "./detect-moves.js";
import { type FileEntry, readEntry, versionOf, writeEntry } from "./file-entry.js";
import { listNames, stampOf } from "./files.js";
import { decode, encode, joinNames, splitNames } from "./git.js";
import { type Repository, withPlainGit, workspaceTrees } from "./repository.js";
import type { RulesOf } from "./rules.js";
import { type FileMerge, mergeEntry } from "./three-way.js";

/**
 * Why the other side's version of a file may not be a real edit. "rewound": it went back to an older commit. "stored":
 * it has the file as git stores it behind a filter. "emptied": it emptied the file's submodule.
 */
export type SuspectReason = "rewound" | "stored" | "emptied";

/** Changed files: their old versions are in the folder `before`, if there is one, and their new versions in `after`. */
export interface Changes {
  readonly names: readonly string[];
  readonly before?: string;
  readonly after: string;
  /** Those of `names` that are new, and those that were deleted. */
  readonly added?: readonly string[];
  readonly deleted?: readonly string[];
  /**
   * Files to take from `folder`, since no commit has their bytes. If a file has a stamp, it began as a copy of the file
   * with that stamp.
   */
  readonly loose?: { readonly folder: string; readonly stamps: ReadonlyMap<string, string | undefined> };
  /** The versions in which files were copied to the other side, where a checkout would have given other bytes. */
  readonly copies?: ReadonlyMap<string, { readonly version?: string }>;
  /** Files that must not replace ours, with the reason for each. */
  readonly suspectFiles?: ReadonlyMap<string, SuspectReason>;
}

/** What one file is about to become. These records let a merge that was cut off be repeated. */
export interface MergeStep {
  readonly name: string;
  readonly theirs: string;
  readonly result: string;
  readonly conflict?: FileMerge["conflict"];
}

export interface MergeOptions {
  /** The folder to merge into. */
  readonly root: string;
  /** A folder from which no program is ever run. Default: `root`. */
  readonly workspace?: string;
  readonly rulesOf: RulesOf;
  /** Marks further files that must not be written, on top of `rulesOf`. */
  isUnwritable?(name: string): boolean;
  /** The blob ids of the files that a sparse checkout leaves out of `root`. */
  readonly sparse?: ReadonlyMap<string, string>;
  /** The other side's name, which is used in conflict markers and in the names of conflict copies. */
  readonly label: string;
  /** The `versions` that earlier merges of the same work reported. */
  readonly versions?: ReadonlyMap<string, string>;
  /** The steps that `onStep` was given in earlier attempts. */
  readonly steps?: readonly MergeStep[];
  onStep?(step: MergeStep): Promise<void>;
}

export interface MergeReport {
  readonly merged: string[];
  readonly conflicts: { readonly name: string; readonly why: string }[];
  /** Paths that were not merged because they are secret, steer agents or may not be written. */
  readonly refused: string[];
  readonly failed: { readonly name: string; readonly why: string }[];
  /** The other side's version of each file that was merged or reported as a conflict. */
  readonly versions: [name: string, version: string][];
}

const CONFLICT_MESSAGES = {
  marked: () => "both sides changed it, and it now has conflict markers",
  beside: (copy: string) => `both sides changed it. Yours is as it was, and the other is ${JSON.stringify(copy)}`,
  kept: () => "the other side deleted it, and yours, which has changed, is kept",
  restored: () => "it was deleted here, and is back with the other side's changes",
  rewound: (copy?: string) =>
    `the other side went back to a commit that lacks your uncommitted work. Yours is as it was${copy ? `, and the other is ${JSON.stringify(copy)}` : ""}`,
  stored: () => "the other side has it as git stores it, such as an LFS pointer or ciphertext. Yours is as it was",
  emptied: () => "the other side removed its whole submodule. Yours is as it was",
};

/** Merges changes into the current files, one by one. It needs no repository, and stages and commits nothing. */
export async function mergeChanges(changes: Changes, options: MergeOptions): Promise<MergeReport> {
  const { before, after, loose } = changes;
  const sourceOf = (name: string): string => (loose?.stamps.has(name) ? loose.folder : after);
  const root = await realpath(options.root);
  const { workspace = root, label, versions, onStep } = options;
  const steps = new Map(options.steps?.map((step) => [step.name, step]));
  const rules = await options.rulesOf(root);
  const report: MergeReport = { merged: [], conflicts: [], refused: [], failed: [], versions: [] };

  /**
   * A folder on the way to a secret or steering path is refused only if it is a link, which could redirect that path.
   */
  function isRefused(name: string): boolean {
    if (/(?:^|\/)(?:\.git|\.\.)(?:\/|$)/i.test(name) || options.isUnwritable?.(name)) return true;
    const kind = rules.kindOf(name);
    if (kind !== "passage") return kind !== undefined;
    return [sourceOf(name), root].some((folder) => readEntry(folder, name)?.kind === "link");
  }

  /** The name for the other side's version. A copy from an earlier merge is replaced only if nobody has edited it. */
  function copyName(name: string, version: string, count = 1): string {
    const { dir, name: stem, ext } = posix.parse(name);
    const copy = posix.join(dir, `${stem}.${label}${count > 1 ? `-${count}` : ""}${ext}`);
    const isFree = [versionOf(undefined), version, versions?.get(name)].includes(versionOf(readEntry(root, copy)));
    return isFree ? copy : copyName(name, version, count + 1);
  }

  function putBeside(copy: string, theirs: FileEntry | undefined): void {
    if (isRefused(copy) || (rules.kindOf(copy) && theirs?.kind === "link")) throw new Error("both sides changed it");
    writeEntry(root, copy, theirs, readEntry(root, copy));
  }

  async function mergeFile(name: string): Promise<void> {
    if (isRefused(name)) return void report.refused.push(name);
    const theirs = readEntry(sourceOf(name), name);
    if (wouldSteer(name, theirs)) return void report.refused.push(name);
    if (name.includes("\uFFFD")) throw new Error("its name is not UTF-8");
    const version = versionOf(theirs);
    if (versions?.get(name) === version) return;
    const ours = readEntry(root, name);
    const mine = versionOf(ours);
    const copy = (): string => copyName(name, version);
    const earlier = steps.get(name);
    let conflict = earlier?.conflict;
    const doubt = mine === version ? undefined : changes.suspectFiles?.get(name);

    if (doubt) {
      conflict = doubt === "rewound" && theirs ? "beside" : undefined;
      if (conflict) putBeside(copy(), theirs);
    } else if (earlier?.theirs !== version || earlier.result !== mine) {
      const isAsGiven = versions?.get(name) === mine || (ours && loose?.stamps.get(name) === stampOf(ours.stats));
      const isCopy = !before || loose?.stamps.has(name);
      const base = isCopy && isAsGiven ? ours : before ? readEntry(before, name) : undefined;
      const sparseId = ours || isAsGiven ? undefined : options.sparse?.get(name);
      if (sparseId && !(theirs && base && isBlob(base, sparseId))) throw new Error("it is outside the sparse checkout");
      // A file that was not copied was checked out in git's form, whatever an earlier folder had.
      const copied = changes.copies?.get(name);
      const startVersion = base === ours ? mine : copied && (versions?.get(name) ?? copied.version);
      const merged = await mergeEntry({ base, ours: sparseId ? base : ours, theirs, startVersion }, workspace, label);
      if (wouldSteer(name, merged.result)) return void report.refused.push(name);
      const result = versionOf(merged.result);
      conflict = merged.conflict;
      // A copied file has no base version, so a deletion on one side and a change on the other must be detected here.
      if (!base && loose?.stamps.get(name) && !ours !== !theirs && !isAsGiven) conflict = ours ? "kept" : "restored";
      if (conflict === "beside") putBeside(copy(), theirs);
      else if (result !== mine) {
        if (conflict || result !== version) await onStep?.({ name, theirs: version, result, conflict });
        writeEntry(root, name, merged.result, ours);
      }
    }
    if (doubt) report.conflicts.push({ name, why: CONFLICT_MESSAGES[doubt](conflict && copy()) });
    else if (conflict)
      report.conflicts.push({ name, why: CONFLICT_MESSAGES[conflict](conflict === "beside" ? copy() : "") });
    else report.merged.push(name);
    report.versions.push([name, version]);
  }

  // The file tools queue under the same key, so a merge and an edit never write one file at once.
  const attempt = (name: string): Promise<void> =>
    serially(join(root, name), () => mergeFile(name)).catch((error) => {
      if (isConvokeError(error)) throw error;
      const why = error.code === "ENOTDIR" ? "a part of its path is not a folder" : (error.code ?? messageOf(error));
      report.failed.push({ name, why });
    });

  // A deletion may be half of a move, so it is applied only after the new files, unless it is in the way of one.
  const names = [...new Set([...changes.names, ...(loose?.stamps.keys() ?? [])])];
  const deleted = new Set(changes.deleted);
  const written = names.filter((name) => !deleted.has(name));
  const [files, folders] = [new Set(written), new Set(written.flatMap(foldersAbove))];
  const isInTheWay = (name: string): boolean => folders.has(name) || foldersAbove(name).some((each) => files.has(each));
  const { first = [], last = [] } = Object.groupBy(deleted, (name) => (isInTheWay(name) ? "first" : "last"));
  for (const name of [...first, ...written]) await attempt(name);

  const stored = names.filter((name) => changes.suspectFiles?.get(name) === "stored");
  const missed = new Set([...stored, ...report.refused, ...report.failed.map(({ name }) => name)]);
  const fresh = [...(changes.added ?? []), ...(loose?.stamps.keys() ?? [])];
  const [stranded, arrived] = [fresh.filter((name) => missed.has(name)), fresh.filter((name) => !missed.has(name))];
  for (const name of last) {
    const hasArrived = (): boolean => copiesOf(before ?? root, name, root, arrived).length > 0;
    if (stranded.length === 0 || hasArrived()) await attempt(name);
    else report.failed.push({ name, why: `it is not deleted, since it may have become ${listNames(stranded)}` });
  }
  return report;
}

/** Whether a checked-out file has the content of the blob `id`, whatever line ends the checkout gave it. */
function isBlob({ bytes }: FileEntry, id: string): boolean {
  const withLf = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return [bytes, withLf].some((each) => blobIdOf(each, id) === id);
}

function foldersAbove(name: string): string[] {
  return name.includes("/") ? [posix.dirname(name), ...foldersAbove(posix.dirname(name))] : [];
}

/** Whether a file's content would make it steer agents. The rules cannot know that before the file exists. */
function wouldSteer(name: string, entry: FileEntry | undefined): boolean {
  const test = steeringTestFor(name);
  return Boolean(entry && test && (entry.kind === "link" || test(entry.bytes.toString())));
}

/**
 * Calls `work` with the workspace's changes between two commits, checked out in temporary folders that last until it is
 * done. `before` also gets the files named in `also`, if the first commit has them.
 */
export function withChanges<Value>(
  repository: Repository,
  commits: readonly [from: string, to: string],
  work: (changes: Changes) => Promise<Value>,
  also: readonly string[] = [],
): Promise<Value> {
  return withPlainGit(repository, async (gitOn, scratch) => {
    const trees = await workspaceTrees(gitOn(scratch), repository, commits);
    const raw = await gitOn(scratch)(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=all", ...trees]);
    const found = [...raw.matchAll(/(\w)\0([^\0]*)\0/g)].map(([, status, name = ""]) => ({ status, name }));
    const checkOut = async (side: number, absent: string): Promise<string> => {
      const folder = join(scratch, `side-${side}`);
      await mkdir(folder);
      const git = gitOn(folder, `${folder}.index`);
      await git(["read-tree", trees[side] ?? ""]);
      const wanted = new Set(side === 0 ? also.map(encode) : []);
      const more = wanted.size > 0 ? splitNames(await git(["ls-files", "-z"])).filter((name) => wanted.has(name)) : [];
      const input = joinNames([
        ...new Set([...found.flatMap(({ status, name }) => (status === absent ? [] : name)), ...more]),
      ]);
      await git(["checkout-index", "-z", "--stdin"], { input });
      return realpath(folder);
    };
    const [before, after] = [await checkOut(0, "A"), await checkOut(1, "D")];
    const namesOf = (wanted: RegExp): string[] =>
      found.flatMap(({ status = "", name }) => (wanted.test(status) ? decode(name) : []));
    return work({ names: namesOf(/./), added: namesOf(/A/), deleted: namesOf(/D/), before, after });
  });
}
