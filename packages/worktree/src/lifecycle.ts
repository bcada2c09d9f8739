// The life of a private folder, from its creation to its removal.
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { type Entry, notice, type Outcome, type Run, TREE_STREAM } from "@convoke/core";
import { ignoreInGit } from "@convoke/core/files";
import { builtInNotes, messageOf, plainLine, scan, serially } from "@convoke/core/helpers";
import type { Worktree } from "./checkout.js";
import { listNames } from "./files.js";
import { agentRootOf, checkoutTopOf, indexFileOf, unsavedMarkerOf } from "./layout.js";
import { looseIn, workIn } from "./leftovers.js";
import { openRepository } from "./repository.js";
import type { Saved } from "./snapshot.js";
import {
  FOLDER_NOTES,
  folderRecordOf,
  kindOf,
  sessionFolder,
  type Work,
  type WorkspacesOptions,
  workOf,
} from "./work.js";
import { changedFiles, openWorktree, removeWorktree, saveWorktree, snapshot, whyKept } from "./worktree.js";

/** Each note holds the folder that the child was last told it works in. */
const ANNOUNCED_ROOTS = builtInNotes<string>("workspace-root");

export async function worktreeOf(options: WorkspacesOptions, { place, branch }: Work, base: string): Promise<Worktree> {
  return { repository: await openRepository(options.workspace), place, branch, base, rulesOf: options.rulesOf };
}

export async function save(worktree: Worktree, { start }: Work): Promise<Saved> {
  return saveWorktree(worktree, `${start.agent}: ${plainLine(start.task, 60)}`);
}

function folderNotice(place: string, parentRoot: string, isWorktree: boolean): string {
  const folder = agentRootOf(place);
  if (!isWorktree) {
    return (
      `You work in an empty private folder, ${folder}. Paths under ${parentRoot} that you were given or saw are ` +
      "out of reach. The files that you leave here are handed to the agent that started you."
    );
  }
  const around = checkoutTopOf(place) === folder ? "" : "The repository around it is there to be read, not changed. ";
  return (
    `You work in a private copy of the files, ${folder}. A path under ${parentRoot} that you were given or saw ` +
    `means the same path here: write it relative. ${around}The packages that the project has installed in ` +
    "node_modules, .venv or venv work here, and what you install stays here. Other ignored files, such as build " +
    "output, are not copied, nor are secrets, nested repositories and untracked hard links. Submodules are plain folders. " +
    "Your changes are put on a branch when you end, and need no commit."
  );
}

/** Whether the run may have written files that were never saved: it was cut off or paused after a tool call. */
function wasMidWork({ entries }: Run): boolean {
  const isFinal = (status: string): boolean => status !== "waiting" && status !== "cancelled";
  const end = entries.findLastIndex((entry) => entry.type === "run-end" && isFinal(entry.status));
  return entries.slice(end + 1).some(({ type }) => type === "tool-result");
}

/** Creates the run's folder, or restores it, and tells the run where it is. */
export async function openFolder(options: WorkspacesOptions, run: Run, parentRoot: string): Promise<void> {
  const work = workOf(options.dir, run.journal.key, run.start);
  const { place } = work;
  await mkdir(options.dir, { recursive: true, mode: 0o700 });
  ignoreInGit(options.dir);
  const isWorktree = kindOf(run) === "worktree";
  const [opened] = run.notes(FOLDER_NOTES);

  await serially(place, async () => {
    const isLost = opened && !existsSync(isWorktree ? indexFileOf(place) : place) && wasMidWork(run);
    if (isWorktree) {
      const [repository, denied] = await Promise.all([
        openRepository(options.workspace),
        options.accessRules?.denied(run, { asks: false }),
      ]);
      const { rulesOf } = options;
      const isUnreadable = denied?.isUnreadable;
      const base = opened?.base ?? (await snapshot(repository, parentRoot, rulesOf, isUnreadable));
      if (!opened) await run.note(FOLDER_NOTES, { base });
      const worktree = { ...work, repository, base, rulesOf, isUnreadable, source: parentRoot };
      // A crash has left unsaved files. If saving them fails, so will the save at the run's end, which reports the
      // error.
      if (existsSync(unsavedMarkerOf(place))) await save(worktree, work).catch(() => {});
      await openWorktree(worktree);
      await writeFile(unsavedMarkerOf(place), "");
    } else {
      if (!opened) await run.note(FOLDER_NOTES, {});
      await mkdir(agentRootOf(place), { recursive: true });
    }
    if (!isLost) return;
    const rest = isWorktree ? "was made again from its branch, and may lack the latest changes" : "is empty again";
    run.warn(`The folder of "${run.agent.id}" was not found in ${options.dir}. It ${rest}.`);
    await run.say(notice("workspace", `Your folder was gone. It ${rest}. Look at your files before you go on.`));
  });

  const folder = agentRootOf(place);
  if (run.notes(ANNOUNCED_ROOTS).at(-1) === folder) return;
  const hasWorked = run.entries.some(({ type }) => type === "reply");
  const moved = `Your private folder is now ${folder}. Write paths relative to it.`;
  await run.note(
    ANNOUNCED_ROOTS,
    folder,
    notice("workspace", hasWorked ? moved : folderNotice(place, parentRoot, isWorktree)),
  );
}

/**
 * Saves the worktree and lists the files to merge. If there are none, no merge will tell the user of a folder that is
 * kept, so `holds` does.
 */
async function changesOf(worktree: Worktree, work: Work): Promise<{ files: string[]; holds?: string }> {
  const saved = await save(worktree, work);
  const files = [...new Set([...(await changedFiles(worktree, saved)), ...looseIn(worktree.place, saved)])];
  return { files, holds: files.length === 0 ? await whyKept(worktree, saved) : undefined };
}

export const keptMessage = ({ start, place }: Work, holds: string): string =>
  `The folder of "${start.agent}" is kept, since it holds ${holds}: ${agentRootOf(place)}`;

/** Saves the run's work, and adds to its outcome a note that tells its parent where that work is. */
export async function saveAndReport(options: WorkspacesOptions, run: Run, outcome: Outcome): Promise<Outcome> {
  const work = workOf(options.dir, run.journal.key, run.start);
  const base = run.notes(FOLDER_NOTES)[0]?.base;
  const folder = agentRootOf(work.place);
  let found: { files: readonly string[]; holds?: string };
  try {
    found = base ? await changesOf(await worktreeOf(options, work, base), work) : { files: workIn(folder) };
  } catch (error) {
    const reason = `Its files could not be saved, and are kept in ${folder}: ${messageOf(error)}`;
    if (outcome.status === "completed") return { ...outcome, status: "failed", reason, output: undefined };
    return { ...outcome, reason: `${outcome.reason ?? ""} ${reason}`.trim() };
  }
  const { files, holds } = found;
  function withPostscript(words: string): Outcome {
    const postscript = outcome.text ? `\n\n[${words}]` : `[${words}]`;
    return { ...outcome, text: outcome.text + postscript, postscript };
  }
  if (holds && outcome.status !== "waiting") {
    run.warn(keptMessage(work, holds));
    return withPostscript(`It has nothing to merge. ${keptMessage(work, holds)}`);
  }
  if (files.length === 0) return outcome;
  const where = base ? `on the branch ${work.branch}` : `in the private folder ${folder}`;
  const how = `merge_work ${JSON.stringify({ branch: work.branch })} brings them in`;
  const words = `Its changes are ${where}, not yet in your files: ${listNames(files)}. ${how}.`;
  return { ...withPostscript(words), branch: work.branch };
}

/**
 * Saves a worktree again once all the run's descendants have ended too, and removes its folder if nothing would be
 * lost.
 */
export function closeFolder(options: WorkspacesOptions, work: Work, base: string, mayRemove: boolean): Promise<void> {
  return serially(work.place, async () => {
    if (!existsSync(unsavedMarkerOf(work.place))) return;
    const worktree = await worktreeOf(options, work, base);
    const saved = await save(worktree, work);
    await rm(unsavedMarkerOf(work.place));
    if (mayRemove) await removeWorktree(worktree, saved);
  });
}

/**
 * Saves the work of children that a crash cut off to their branches. It runs at a new user turn, after which they will
 * not continue.
 */
export async function saveInterruptedWork(options: WorkspacesOptions, lead: Run): Promise<void> {
  const { journal } = lead;
  const ids = new Set(await readdir(sessionFolder(options.dir, journal.key)));
  const starts: Entry[] = [];
  for await (const page of scan(journal, { stream: TREE_STREAM }))
    starts.push(...page.filter(({ runId }) => ids.has(runId)));
  for (const start of starts) {
    if (start.type !== "run-start" || start.turn === lead.turn) continue;
    const work = workOf(options.dir, journal.key, start);
    const base = existsSync(unsavedMarkerOf(work.place)) && (await folderRecordOf(journal, start.runId))?.base;
    if (!base) continue;
    try {
      await closeFolder(options, work, base, false);
      await lead.say(
        notice("workspace", `"${start.agent}" was cut off. Any changes of its are on the branch ${work.branch}.`),
      );
    } catch (error) {
      lead.warn(`The files in ${agentRootOf(work.place)} could not be put on a branch: ${messageOf(error)}`);
    }
  }
}
