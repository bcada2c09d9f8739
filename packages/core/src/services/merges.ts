import { builtInNotes, type Notes } from "../notes.js";
import type { ToolOutput } from "../tool.js";

/** The merging run notes one of these for each `merge_work` call. */
export const MERGE_NOTES: Notes<MergeRecord> = builtInNotes("merge");
export interface MergeRecord {
  readonly branch: string;
  readonly callId: string;
  /** The branch has been merged up to this commit. */
  readonly tip?: string;
  /** The other side's version of each file that was merged or reported as a conflict. */
  readonly versions: readonly [name: string, version: string][];
  /** True if the merge refused some files, and left them on the branch for the user. */
  readonly hasRefused?: boolean;
  /** The files that the merge reported as conflicts. */
  readonly conflicts?: readonly string[];
  readonly output: ToolOutput;
}
