// A reused call names its branch as it did when it ended, though that may have been merged since.
import type { Run, ToolOutput } from "@convoke/core";
import { askGitAsync } from "@convoke/core/files";
import { builtInNotes } from "@convoke/core/helpers";
import type { UnmergedWork } from "./plan.js";

/** Of what `merge_work` notes for each call, the part that says whether it left anything behind. */
interface Merge {
  readonly branch: string;
  readonly tip?: string;
  readonly hasRefused?: boolean;
  readonly output: ToolOutput;
}

const MERGES = builtInNotes<Merge>("merge");

/** Leaves out the work that the lead or `git merge` has brought in. */
export async function stillUnmerged(run: Run, work: UnmergedWork[], workspace?: string): Promise<UnmergedWork[]> {
  if (work.length === 0) return work;
  const query = ["for-each-ref", "--merged=HEAD", "--format=%(refname:lstrip=2)", "refs/heads/convoke/"];
  const merged = new Set(workspace === undefined ? [] : (await askGitAsync(workspace, query))?.split("\n"));
  const merges = run.notes(MERGES);
  const refused = new Set(merges.filter(({ hasRefused }) => hasRefused).map(({ branch }) => branch));
  for (const { branch, tip, output } of merges)
    if (!refused.has(branch) && (tip || !output.isError)) merged.add(branch);
  return work.filter(({ branch }) => !merged.has(branch));
}
