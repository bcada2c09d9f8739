import { existsSync, lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ConvokeError, isConvokeError, type Journal, type Run, type ToolOutput, TREE_STREAM } from "@convoke/core";
import { ifPresent } from "@convoke/core/files";
import { builtInNotes, errorOutput, messageOf, serially, toToolOutput } from "@convoke/core/helpers";
import { EVIDENCE, MERGE_NOTES, type MergeRecord } from "@convoke/core/services";
import { STATUS_TYPES } from "@convoke/core/stores";
import type { Worktree } from "./checkout.js";
import { readCopies } from "./copies.js";
import { movedInto } from "./detect-moves.js";
import { listNames } from "./files.js";
import { decode } from "./git.js";
import { agentRootOf, indexFileOf } from "./layout.js";
import { leftoversOf, workIn } from "./leftovers.js";
import { closeFolder, keptMessage, save, worktreeOf } from "./lifecycle.js";
import { type Changes, type MergeReport, type MergeStep, mergeChanges, withChanges } from "./merge.js";
import { type Repository, tipOf, withPlainGit, workspaceTrees } from "./repository.js";
import { sparseFiles } from "./sparse.js";
import { findSuspectFiles } from "./suspect-files.js";
import { type FolderRecord, folderRecordOf, type Work, type WorkspacesOptions, workOf } from "./work.js";
import { hideMergedBranch, removeFolder, whyKept } from "./worktree.js";

type FoundWork = Work & FolderRecord;

/** The merging run notes each step before it writes a file, so that a merge which was cut off can be repeated. */
const MERGE_STEPS = builtInNotes<MergeStep & { readonly branch: string }>("merge-step");

const MAX_PROBLEMS = 50;

async function hasEnded(journal: Journal, { start }: Work): Promise<boolean> {
  const [last] = await journal.read({ stream: start.runId, types: STATUS_TYPES, only: "last" });
  return last?.type === "run-end";
}

/** Finds a descendant's work by its branch, run id, agent or worker name. Work of any other run cannot be named. */
async function findWork({ dir }: WorkspacesOptions, { id, journal }: Run, name: string): Promise<FoundWork> {
  const below = new Set([id]);
  const all: FoundWork[] = [];
  for (const start of await journal.read({ stream: TREE_STREAM })) {
    if (start.type !== "run-start" || !below.has(start.parentId ?? "")) continue;
    below.add(start.runId);
    const opened = await folderRecordOf(journal, start.runId);
    if (opened) all.push({ ...workOf(dir, journal.key, start), ...opened });
  }
  const named = all.filter(({ branch, label, start }) =>
    [branch, label, start.runId, start.agent, `w${start.number}`].includes(name),
  );
  const [work] = named;
  if (!work || named.length > 1) {
    const choices = listNames((work ? named : all).map(({ branch }) => branch)) || "none";
    const why = work ? "fits more than one branch" : "is not the work of an agent that you started";
    throw new ConvokeError("invalid_input", `${JSON.stringify(name)} ${why}. Their branches: ${choices}.`);
  }
  if (await hasEnded(journal, work)) return work;
  throw new ConvokeError("refused", `"${work.start.agent}" is still working. Merge ${work.branch} once it has ended.`);
}

function mergesOf(run: Run, { branch }: Work): MergeRecord[] {
  return run.notes(MERGE_NOTES).filter((merge) => merge.branch === branch);
}

/** Returns the two commits between which the unmerged changes lie. */
async function rangeOf(repository: Repository, run: Run, work: Work, base: string): Promise<[string, string]> {
  const tip = await tipOf(repository, work.branch);
  if (!tip) return [base, base];
  const merged = mergesOf(run, work).findLast((merge) => merge.tip)?.tip;
  // The merge base is used so that a branch which was deleted and begun again does not undo what was merged from it.
  const shared = merged && (await repository.git(["merge-base", merged, tip], { maxExitCode: 128 })).trim();
  return [shared || base, tip];
}

/**
 * Calls `use` with a worktree's unmerged changes: those on its branch, and those in its folder if that still exists.
 */
async function withUnmerged<Value>(
  worktree: Worktree,
  run: Run,
  work: Work,
  root: string,
  use: (changes: Changes, range: [string, string]) => Promise<Value>,
): Promise<Value> {
  const { repository, place, base } = worktree;
  const folder = agentRootOf(place);
  const { changed, others, filtered } = await serially(place, async () => {
    const saved = existsSync(indexFileOf(place)) ? await save(worktree, work) : undefined;
    const { loose = [], others = [] } = saved ? await leftoversOf(worktree, saved) : {};
    return { changed: loose, others, filtered: new Set(saved?.filtered) };
  });
  const range = await rangeOf(repository, run, work, base);
  const given = readCopies(place);
  // A copied file that is back in its original state is a change too, if another version of it has been merged.
  const earlier = mergesOf(run, work).flatMap(({ versions }) => versions.map(([name]) => name));
  const copies = [...new Set([...changed, ...earlier.filter((name) => given.has(name))])];
  const suspectFiles = await findSuspectFiles(worktree, copies);
  const withCopies = ({ before = "", added = [], deleted = [], ...changes }: Changes): Promise<Value> => {
    const gone = copies.filter((name) => !ifPresent(() => lstatSync(join(folder, name))));
    const moved = movedInto({
      deleted: [...deleted.map((name) => [before, name] as const), ...gone.map((name) => [root, name] as const)],
      added: [changes.after, added],
      leftovers: [folder, others],
      root,
    });
    const loose = { folder, stamps: new Map([...copies, ...moved].map((name) => [name, given.get(name)?.stamp])) };
    return use(
      { ...changes, before, added, deleted: [...deleted, ...gone], loose, copies: given, suspectFiles },
      range,
    );
  };
  // Git's form of a filtered file, such as an LFS pointer, is no base for a merge.
  const converted = changed.filter((name) => !filtered.has(name));
  return withChanges(repository, range, withCopies, converted);
}

export async function previewMerge(options: WorkspacesOptions, run: Run, root: string, name: string): Promise<string> {
  const work = await findWork(options, run, name);
  const copies = (names: readonly string[]): string[] => [`Copies from ${agentRootOf(work.place)}:`, ...names];
  if (!work.base) return copies(workIn(agentRootOf(work.place))).join("\n");
  const worktree = await worktreeOf(options, work, work.base);
  return withUnmerged(worktree, run, work, root, ({ loose }, range) =>
    withPlainGit(worktree.repository, async (gitOn, scratch) => {
      const git = gitOn(scratch);
      const trees = await workspaceTrees(git, worktree.repository, range);
      const patch = decode(await git(["diff-tree", "--stat", "--patch", ...trees]));
      return patch + (loose?.stamps.size ? copies([...loose.stamps.keys()]).join("\n") : "") || "No changes.";
    }),
  );
}

/** Removes a worktree's branch and folder, as far as they have been merged. Returns a message if the folder is kept. */
function cleanUp(worktree: Worktree, run: Run, work: Work): Promise<string | undefined> {
  const { place } = worktree;
  return serially(place, async () => {
    if (!(await hasEnded(run.journal, work))) return undefined;
    const merges = mergesOf(run, work);
    const versions = new Map(merges.flatMap((merge) => merge.versions));
    const holds = existsSync(indexFileOf(place)) && (await whyKept(worktree, await save(worktree, work), versions));
    const tip = merges.at(-1)?.tip;
    if (tip && !merges.some((merge) => merge.hasRefused ?? merge.output.isError)) await hideMergedBranch(worktree, tip);
    if (holds) return keptMessage(work, holds);
    await removeFolder(place);
    return undefined;
  });
}

export function mergeWork(
  options: WorkspacesOptions,
  run: Run,
  callId: string,
  root: string,
  name: string,
): Promise<ToolOutput> {
  return serially(`merge ${root}`, async () => {
    const work = await findWork(options, run, name);
    const { branch, base, label, place } = work;
    const earlier = mergesOf(run, work);
    const repeated = earlier.find((merge) => merge.callId === callId)?.output;

    const merge = async (changes: Changes, tip?: string, sparse?: ReadonlyMap<string, string>): Promise<ToolOutput> => {
      const report = await mergeChanges(changes, {
        ...{ root, label, sparse, workspace: options.workspace, rulesOf: options.rulesOf },
        // "Ask" rules are left out here, because the user has already been asked about this call.
        isUnwritable: (await options.accessRules?.denied(run, { asks: false }))?.isUnwritable,
        versions: new Map(earlier.flatMap(({ versions }) => versions)),
        steps: run.notes(MERGE_STEPS).filter((step) => step.branch === branch),
        onStep: (step) => run.note(MERGE_STEPS, { ...step, branch }),
      });
      const { versions, failed, refused } = report;
      const inFolder = [...refused, ...failed.map(({ name }) => name)].some((name) => changes.loose?.stamps.has(name));
      const onBranch = `on the branch ${branch}${inFolder ? ` or in ${agentRootOf(place)}` : ""}`;
      const output = describe(report, base ? onBranch : `in ${changes.after}`);
      if (versions.length > 0) await run.note(EVIDENCE, { files: versions.map(([file]) => file) });
      await run.note(MERGE_NOTES, {
        branch,
        callId,
        tip: failed.length > 0 ? undefined : tip,
        versions,
        hasRefused: refused.length > 0,
        conflicts: report.conflicts.map(({ name }) => name),
        output,
      });
      return output;
    };
    if (!base) return repeated ?? merge({ names: workIn(agentRootOf(place)), after: agentRootOf(place) });
    // The child's process may have died before it could save.
    await closeFolder(options, work, base, false);
    const worktree = await worktreeOf(options, work, base);
    const { repository } = worktree;
    const sparse = realpathSync(root) === repository.workspace ? await sparseFiles(repository) : undefined;
    const output =
      repeated ?? (await withUnmerged(worktree, run, work, root, (changes, [, to]) => merge(changes, to, sparse)));
    const kept = await cleanUp(worktree, run, work).catch((error) => {
      if (isConvokeError(error)) throw error;
      return `The branch ${branch} and its folder could not be removed: ${messageOf(error)}`;
    });
    if (!kept) return output;
    run.warn(kept);
    return { ...output, content: [...output.content, { type: "text", text: `\n${kept}` }] };
  });
}

function describe({ merged, conflicts, refused, failed }: MergeReport, where: string): ToolOutput {
  const listed = (title: string, items: MergeReport["failed"]): string[] => [
    ...(items.length > 0 ? [title] : []),
    ...items.slice(0, MAX_PROBLEMS).map(({ name, why }) => `- ${listNames([name])}: ${why}`),
    ...(items.length > MAX_PROBLEMS
      ? [
          `- and ${items
            .slice(MAX_PROBLEMS)
            .map(({ name }) => JSON.stringify(name))
            .join(", ")}`,
        ]
      : []),
  ];
  const problems = [
    ...listed("Conflicts, to be settled in these files. Do not merge again for them:", conflicts),
    ...listed(`Not merged, and still ${where}. Remove the cause and merge again:`, failed),
    ...(refused.length > 0
      ? [`Refused, as secret, denied or steering agents, and left ${where} for the user: ${listNames(refused)}.`]
      : []),
  ];
  const done = merged.length > 0 ? [`Merged into your files, uncommitted: ${listNames(merged)}.`] : [];
  if (problems.length > 0) return errorOutput([...done, ...problems].join("\n"));
  return toToolOutput(done[0] ?? "There is nothing new to merge.");
}
