import {
  ConvokeError,
  EVIDENCE,
  type Evidence,
  errorOutput,
  inTurn,
  type Run,
  type ToolOutput,
  TREE_STREAM,
  toToolOutput,
} from "@convoke/core";
import { filesIn, listNames } from "./files.js";
import { decode } from "./git.js";
import { leave } from "./lifecycle.js";
import { type Changes, type MergeReport, mergeChanges, type Step, withChanges } from "./merge.js";
import { openRepository, type Repository, tipOf, withPlainGit, workspaceTrees } from "./repository.js";
import { filesOf, type Opened, openedBy, type Work, type WorkspacesOptions, workOf } from "./work.js";

type Found = Work & Opened;

/** The merger's notes. */
const STEP = "merge-step";
const MERGED = "merge";
interface Merge {
  readonly branch: string;
  readonly callId: string;
  /** All of the branch up to this commit has been dealt with. */
  readonly tip?: string;
  readonly versions: MergeReport["versions"];
  readonly output: ToolOutput;
}

const MAX_PROBLEMS = 50;

/** Only the work of the run's own descendants can be named: by its branch, its run, its agent or its worker's name. */
async function findWork({ dir }: WorkspacesOptions, { id, journal }: Run, name: string): Promise<Found> {
  const below = new Set([id]);
  const all: Found[] = [];
  for (const start of await journal.read({ stream: TREE_STREAM })) {
    if (start.type !== "run-start" || !below.has(start.parentId ?? "")) continue;
    below.add(start.runId);
    const opened = await openedBy(journal, start.runId);
    if (opened) all.push({ ...workOf(dir, journal.key, start), ...opened });
  }
  const named = all.filter(({ branch, label, start }) =>
    [branch, label, start.runId, start.agent, `w${start.number}`].includes(name),
  );
  const [work] = named;
  if (!work || named.length > 1) {
    const choices = listNames((work ? named : all).map(({ branch }) => branch)) || "none";
    const why = work ? "fits more than one branch" : "is no work of the agents that you started";
    throw new ConvokeError("invalid_input", `${JSON.stringify(name)} ${why}. Their branches: ${choices}.`);
  }
  const marks = ["turn-start", "run-resume", "run-end"] as const;
  const [last] = await journal.read({ stream: work.start.runId, types: marks, only: "last" });
  if (last?.type === "run-end") return work;
  throw new ConvokeError("refused", `"${work.start.agent}" is still working. Merge ${work.branch} once it has ended.`);
}

function mergesOf(run: Run, { branch }: Work): Merge[] {
  return run.notes<Merge>(MERGED).filter((merge) => merge.branch === branch);
}

/** The commits between which lies what is not merged yet. */
async function rangeOf(repository: Repository, run: Run, work: Work, base: string): Promise<[string, string]> {
  const tip = await tipOf(repository, work.branch);
  if (!tip) return [base, base];
  const merged = mergesOf(run, work).findLast((merge) => merge.tip)?.tip;
  // A branch that was deleted and begun again does not undo what was merged from it.
  const shared = merged && (await repository.git(["merge-base", merged, tip], { upTo: 128 })).trim();
  return [shared || base, tip];
}

export async function previewMerge(options: WorkspacesOptions, run: Run, name: string): Promise<string> {
  const work = await findWork(options, run, name);
  if (!work.base) return [`Copies from ${filesOf(work.place)}:`, ...filesIn(filesOf(work.place))].join("\n");
  const repository = await openRepository(options.workspace);
  const range = await rangeOf(repository, run, work, work.base);
  return withPlainGit(repository, async (gitOn, scratch) => {
    const git = gitOn(scratch);
    const trees = await workspaceTrees(git, repository, range);
    return decode(await git(["diff-tree", "--stat", "--patch", ...trees])) || "No changes.";
  });
}

export function mergeWork(
  options: WorkspacesOptions,
  run: Run,
  callId: string,
  root: string,
  name: string,
): Promise<ToolOutput> {
  return inTurn(`merge ${root}`, async () => {
    const work = await findWork(options, run, name);
    const { branch, base, label, place } = work;
    const earlier = mergesOf(run, work);
    const repeated = earlier.find((merge) => merge.callId === callId);
    if (repeated) return repeated.output;

    const merge = async (changes: Changes, tip?: string): Promise<ToolOutput> => {
      const report = await mergeChanges(changes, {
        ...{ root, label, workspace: options.workspace, rulesOf: options.rulesOf },
        versions: new Map(earlier.flatMap(({ versions }) => versions)),
        steps: run.notes<Step & { branch: string }>(STEP).filter((step) => step.branch === branch),
        onStep: (step) => run.note(STEP, { ...step, branch }),
      });
      const { versions, failed } = report;
      const output = describe(report, base ? `on the branch ${branch}` : `in ${changes.after}`);
      if (versions.length > 0) await run.note(EVIDENCE, { files: versions.map(([file]) => file) } satisfies Evidence);
      await run.note(MERGED, {
        branch,
        callId,
        tip: failed.length > 0 ? undefined : tip,
        versions,
        output,
      } satisfies Merge);
      return output;
    };
    if (!base) return merge({ names: [...filesIn(filesOf(place))], after: filesOf(place) });
    // Its host may have died before it could save.
    await leave(options, work, base, false);
    const repository = await openRepository(options.workspace);
    const range = await rangeOf(repository, run, work, base);
    return withChanges(repository, range, (changes) => merge(changes, range[1]));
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
      ? [`Refused, as secret or steering agents, and left ${where} for the user: ${listNames(refused)}.`]
      : []),
  ];
  const done = merged.length > 0 ? [`Merged into your files, uncommitted: ${listNames(merged)}.`] : [];
  if (problems.length > 0) return errorOutput([...done, ...problems].join("\n"));
  return toToolOutput(done[0] ?? "There is nothing new to merge.");
}
