// A reused call names its branch as it did when it ended, though that may have been merged since.
import type { Run } from "@convoke/core";
import { askGitAsync } from "@convoke/core/files";
import { MERGE_NOTES } from "@convoke/core/services";
import type { UnmergedWork } from "./plan.js";

/** Leaves out the work that the lead or `git merge` has brought in. */
export async function stillUnmerged(run: Run, work: UnmergedWork[], workspace?: string): Promise<UnmergedWork[]> {
  if (work.length === 0) return work;
  const query = ["for-each-ref", "--merged=HEAD", "--format=%(refname:lstrip=2)", "refs/heads/convoke/"];
  const merged = new Set(workspace === undefined ? [] : (await askGitAsync(workspace, query))?.split("\n"));
  const merges = run.notes(MERGE_NOTES);
  const refused = new Set(merges.filter(({ hasRefused }) => hasRefused).map(({ branch }) => branch));
  for (const { branch, tip, output } of merges)
    if (!refused.has(branch) && (tip || !output.isError)) merged.add(branch);
  return work.filter(({ branch }) => !merged.has(branch));
}
