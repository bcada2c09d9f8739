import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type FileEntry, versionOf } from "./file-entry.js";
import { gitIn } from "./git.js";

export interface Sides {
  readonly base: FileEntry | undefined;
  readonly ours: FileEntry | undefined;
  readonly theirs: FileEntry | undefined;
  /** The version that they started from, if `base` is git's form of it and so may have other line ends. */
  readonly startVersion?: string;
}

export interface FileMerge {
  readonly result: FileEntry | undefined;
  readonly conflict?: "marked" | "beside" | "kept" | "restored";
}

/** Merges one file three ways. In a conflict, neither side's content is dropped. */
export async function mergeEntry(sides: Sides, workspace: string, label: string): Promise<FileMerge> {
  const { base, ours, theirs } = withSameLineEnds(sides);
  const [was, mine, yours] = [base, ours, theirs].map(versionOf);
  if (mine === yours || was === yours) return { result: ours };
  if (mine === was) return { result: theirs };
  if (!theirs) return { result: ours, conflict: "kept" };
  if (!ours) return { result: theirs, conflict: "restored" };
  if (!base || !isText(base) || !isText(ours) || !isText(theirs)) return { result: ours, conflict: "beside" };

  const scratch = await mkdtemp(join(tmpdir(), "convoke-merge-"));
  try {
    const files = { ours, base, theirs };
    for (const [name, { bytes }] of Object.entries(files)) await writeFile(join(scratch, name), bytes);
    const args = ["merge-file", "--stdout", "-L", "yours", "-L", "base", "-L", label, ...Object.keys(files)];
    // The exit code is the number of conflicts.
    const text = await gitIn(workspace, scratch, { GIT_DIR: scratch })(args, { maxExitCode: 127 });
    const result = { kind: ours.kind === base.kind ? theirs.kind : ours.kind, bytes: Buffer.from(text, "latin1") };
    const marks = (content: string): number => content.split(`>>>>>>> ${label}`).length;
    return { result, conflict: marks(text) > marks(ours.bytes.toString("latin1")) ? "marked" : undefined };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function isText(entry: FileEntry | undefined): entry is FileEntry {
  return entry !== undefined && entry.kind !== "link" && !entry.bytes.includes(0);
}

type LineEnd = "\n" | "\r\n";

/** Undefined for a file of one line. */
function lineEndOf({ bytes }: FileEntry): LineEnd | "mixed" | undefined {
  if (!bytes.includes("\r\n")) return bytes.includes("\n") ? "\n" : undefined;
  return /(?<!\r)\n/.test(bytes.toString("latin1")) ? "mixed" : "\r\n";
}

function withLineEnd({ kind, bytes }: FileEntry, end: LineEnd): FileEntry {
  return { kind, bytes: Buffer.from(bytes.toString("latin1").replace(/\r?\n/g, end), "latin1") };
}

/** Line ends are merged as a mode is: if one side changed them, all three versions get that side's. */
function withSameLineEnds(sides: Sides): Sides {
  const { base, ours, theirs, startVersion = versionOf(base) } = sides;
  if (!isText(base) || !isText(ours)) return sides;
  const isStart = (each: FileEntry): boolean => versionOf(each) === startVersion;
  const start = isStart(base) ? base : [withLineEnd(base, "\n"), withLineEnd(base, "\r\n")].find(isStart);
  const was = start ? lineEndOf(start) : "mixed";
  const end = [ours, theirs].map((side) => isText(side) && lineEndOf(side)).find((each) => each && each !== was);
  if (!end || end === "mixed" || !was || versionOf(ours) === startVersion) return { base: start ?? base, ours, theirs };
  return {
    base: withLineEnd(base, end),
    ours: withLineEnd(ours, end),
    theirs: isText(theirs) ? withLineEnd(theirs, end) : theirs,
  };
}
