// A reused call names its branch as it did when it ended, though that may have been merged since.
import type { Run } from "@convoke/core";
import { askGitAsync } from "@convoke/core/files";
import { MERGE_NOTES } from "@convoke/core/services";
import type { UnmergedWork } from "./plan.js";

/**
 * Leaves out the work that the lead or `git merge` has brought in, and branches that the user has deleted. `inGit` has
 * the branches of worktrees, since a private folder's is only a name.
 */
export async function stillUnmerged(
  run: Run,
  work: UnmergedWork[],
  inGit: ReadonlySet<string>,
  workspace?: string,
): Promise<UnmergedWork[]> {
  if (work.length === 0) return work;
  const list = async (...args: string[]): Promise<string[] | undefined> =>
    workspace === undefined ? undefined : (await askGitAsync(workspace, ["for-each-ref", ...args]))?.split("\n");
  const inHead = await list("--merged=HEAD", "--format=%(refname:lstrip=2)", "refs/heads/convoke/");
  // A branch whose changes are only in its kept folder is hidden under the second name.
  const present = await list("--format=convoke/%(refname:lstrip=3)", "refs/heads/convoke/", "refs/convoke/merged/");
  const merged = new Set(inHead && [...inHead, ...(present ? inGit.difference(new Set(present)) : [])]);
  const merges = run.notes(MERGE_NOTES);
  const refused = new Set(merges.filter(({ hasRefused }) => hasRefused).map(({ branch }) => branch));
  for (const { branch, tip, output } of merges)
    if (!refused.has(branch) && (tip || !output.isError)) merged.add(branch);
  return work.filter(({ branch }) => !merged.has(branch));
}
