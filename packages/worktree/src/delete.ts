import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Journal, TREE_STREAM } from "@convoke/core";
import { messageOf } from "@convoke/core/helpers";
import { MERGE_NOTES } from "@convoke/core/services";
import { listNames } from "./files.js";
import { agentRootOf, indexFileOf } from "./layout.js";
import { hasOwnCommits, onlyCopies, workIn } from "./leftovers.js";
import { save, worktreeOf } from "./lifecycle.js";
import { branchTip, mergedRef, setBranch, setRef } from "./repository.js";
import { FOLDER_NOTES, sessionFolder, type Work, type WorkspacesOptions, workOf } from "./work.js";
import { removeFolder, whyKept } from "./worktree.js";

/** The work that is kept when a session is deleted. */
export interface KeptWork {
  /** Folders that hold the only copy of something. `holds` describes what that is. */
  readonly folders: { readonly path: string; readonly holds: string }[];
  /** Branches with changes that have not all been merged. */
  readonly branches: string[];
}

type Versions = ReadonlyMap<string, string>;

/**
 * Saves the worktree to its branch and cleans up its refs. Returns a description of whatever exists only in its folder.
 */
async function saveAndCleanUp(
  options: WorkspacesOptions,
  work: Work,
  base: string,
  merged: Versions,
  kept: KeptWork,
): Promise<string | undefined> {
  const worktree = await worktreeOf(options, work, base);
  const { repository, branch, place } = worktree;
  const holds = existsSync(indexFileOf(place))
    ? await whyKept(worktree, await save(worktree, work), merged)
    : undefined;
  const tip = await branchTip(repository, branch);
  if (tip === base) await setBranch(repository, branch);
  else if (tip) kept.branches.push(branch);
  await setRef(repository, mergedRef(branch));
  return holds;
}

function unmergedIn({ workspace }: WorkspacesOptions, place: string, merged?: Versions): string | undefined {
  const folder = agentRootOf(place);
  const names = existsSync(folder) ? onlyCopies(folder, workIn(folder), workspace, merged) : [];
  if (names.length > 0) return `files that were never merged (${listNames(names)})`;
  return hasOwnCommits(place) ? "commits or stashes of the agent's own" : undefined;
}

/**
 * Removes a session's private folders, after saving its worktrees to their branches. A folder that still holds the only
 * copy of something is moved to `kept`, beside `dir`. Call this while the session is not running.
 */
export async function deleteWorkspaces(options: WorkspacesOptions, journal: Journal): Promise<KeptWork> {
  const kept: KeptWork = { folders: [], branches: [] };
  const session = sessionFolder(options.dir, journal.key);
  const notes = await journal.read({ types: ["note"] });
  const merges = MERGE_NOTES.in(notes);
  const openings = new Map(notes.filter(FOLDER_NOTES.is).map(({ runId, data }) => [runId, data]));

  // A kept folder is moved out of the session's folder, which a new session with the same id would take over.
  async function keep(place: string, label: string, holds: string): Promise<void> {
    let target = join(dirname(options.dir), "kept", label);
    while (existsSync(target)) target += "+";
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    await rename(place, target);
    kept.folders.push({ path: agentRootOf(target), holds });
  }

  for (const start of await journal.read({ stream: TREE_STREAM })) {
    const opened = start.type === "run-start" && openings.get(start.runId);
    if (!opened) continue;
    const work = workOf(options.dir, journal.key, start);
    const merged = new Map(merges.flatMap(({ branch, versions }) => (branch === work.branch ? versions : [])));
    const holds = opened.base
      ? await saveAndCleanUp(options, work, opened.base, merged, kept).catch(
          (error) => `files that could not be put on a branch (${messageOf(error)})`,
        )
      : unmergedIn(options, work.place, merged);
    if (holds && existsSync(work.place)) await keep(work.place, work.label, holds);
    else await removeFolder(work.place);
  }
  // The journal may have lost a run, as can happen with Redis, so folders that it does not list are checked too.
  for (const name of existsSync(session) ? await readdir(session) : []) {
    const holds = unmergedIn(options, join(session, name));
    if (holds) await keep(join(session, name), `${basename(session)}-${name}`, holds);
  }
  await rm(session, { recursive: true, force: true });
  return kept;
}
