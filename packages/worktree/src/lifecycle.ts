// A private folder from its start to its removal.
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, notice, type Outcome, plainLine, type Run, TREE_STREAM } from "@convoke/core";
import { filesIn, listNames } from "./files.js";
import { openRepository } from "./repository.js";
import type { Saved } from "./snapshot.js";
import {
  filesOf,
  kindOf,
  OPENED,
  type Opened,
  openedBy,
  sessionFolder,
  type Work,
  type WorkspacesOptions,
  workOf,
} from "./work.js";
import { changedFiles, openWorktree, removeWorktree, saveWorktree, snapshot, type Worktree } from "./worktree.js";

/** It is there from before an agent can write until after the last save. */
function unsavedMark({ place }: Work): string {
  return join(place, "unsaved");
}

async function worktreeOf(options: WorkspacesOptions, { place, branch }: Work, base: string): Promise<Worktree> {
  return { repository: await openRepository(options.workspace), place, branch, base, rulesOf: options.rulesOf };
}

async function save(worktree: Worktree, { start }: Work): Promise<Saved> {
  return saveWorktree(worktree, `${start.agent}: ${plainLine(start.task, 60)}`);
}

/** Makes the run's folder, or brings it back, and tells the run once where it is. */
export async function enter(options: WorkspacesOptions, run: Run, parentRoot: string): Promise<void> {
  const work = workOf(options.dir, run.journal.key, run.start);
  const folder = filesOf(work.place);
  await mkdir(options.dir, { recursive: true, mode: 0o700 });
  if (!existsSync(sessionFolder(options.dir, run.journal.key))) await writeFile(join(options.dir, ".gitignore"), "*\n");

  let [opened] = run.notes<Opened>(OPENED);
  const repository = kindOf(run) === "worktree" ? await openRepository(options.workspace) : undefined;
  if (!opened) {
    opened = { base: repository && (await snapshot(repository, parentRoot, options.rulesOf)) };
    const text = repository
      ? `You work in a private copy of the files, ${folder}. A path under ${parentRoot} that you were given or saw ` +
        "means the same path here: write it relative. Ignored files, such as installed packages, are not copied. " +
        "Your changes are put on a branch when you end, and need no commit."
      : `You work in an empty private folder, ${folder}. Paths under ${parentRoot} that you were given or saw are ` +
        "out of reach. The files that you leave here are handed to the agent that started you.";
    await run.note(OPENED, opened, notice("workspace", text));
  }
  if (repository && opened.base) {
    await openWorktree({ ...work, repository, base: opened.base, rulesOf: options.rulesOf });
    await writeFile(unsavedMark(work), "");
  } else await mkdir(folder, { recursive: true });
}

/** Saves the run's work, and words for its parent where that is. */
export async function handOver(options: WorkspacesOptions, run: Run, outcome: Outcome): Promise<Outcome> {
  const work = workOf(options.dir, run.journal.key, run.start);
  const base = run.notes<Opened>(OPENED)[0]?.base;
  const folder = filesOf(work.place);
  let files: readonly string[];
  try {
    const worktree = base && (await worktreeOf(options, work, base));
    files = worktree ? await changedFiles(worktree, await save(worktree, work)) : [...filesIn(folder)];
  } catch (error) {
    const reason = `Its files could not be saved, and are kept in ${folder}: ${messageOf(error)}`;
    if (outcome.status === "completed") return { ...outcome, status: "failed", reason };
    return { ...outcome, reason: `${outcome.reason ?? ""} ${reason}`.trim() };
  }
  if (files.length === 0) return outcome;
  const where = base ? `on the branch ${work.branch}` : `in the private folder ${folder}`;
  const how = `merge_work ${JSON.stringify({ branch: work.branch })} brings them in`;
  const words = `[Its changes are ${where}, not yet in your files: ${listNames(files)}. ${how}.]`;
  return { ...outcome, text: outcome.text ? `${outcome.text}\n\n${words}` : words };
}

/** Once all below the run have ended too, saves again, and removes a folder that holds nothing of its own. */
export async function leave(options: WorkspacesOptions, work: Work, base: string, mayRemove: boolean): Promise<void> {
  if (!existsSync(unsavedMark(work))) return;
  const worktree = await worktreeOf(options, work, base);
  const saved = await save(worktree, work);
  await rm(unsavedMark(work));
  if (mayRemove) await removeWorktree(worktree, saved);
}

/** At a new user turn: children that a crash cut off will not go on, so their work is put on their branches. */
export async function rescue(options: WorkspacesOptions, lead: Run): Promise<void> {
  const { journal } = lead;
  const ids = new Set(await readdir(sessionFolder(options.dir, journal.key)));
  for (const start of await journal.read({ stream: TREE_STREAM })) {
    if (start.type !== "run-start" || start.turn === lead.turn || !ids.has(start.runId)) continue;
    const work = workOf(options.dir, journal.key, start);
    const base = existsSync(unsavedMark(work)) && (await openedBy(journal, start.runId))?.base;
    if (!base) continue;
    try {
      await leave(options, work, base, false);
      await lead.say(
        notice("workspace", `"${start.agent}" was cut off. Any changes of its are on the branch ${work.branch}.`),
      );
    } catch (error) {
      lead.warn(`The files in ${filesOf(work.place)} could not be put on a branch: ${messageOf(error)}`);
    }
  }
}
