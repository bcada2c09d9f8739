import { existsSync } from "node:fs";
import { formatBill } from "@convoke/budget";
import { ConvokeError, type Journal, openJournal } from "@convoke/core";
import { plainLine, withCommas } from "@convoke/core/helpers";
import { sessionKey } from "@convoke/runtime";
import {
  type Activity,
  findRuns,
  followLog,
  followSession,
  IN_BATCH,
  isInBatch,
  isItem,
  itemName,
  labelOf,
  readActivity,
  readProgress,
  type SessionReading,
  type SessionState,
  summaryLines,
  type TrackedRun,
  viewRun,
} from "@convoke/server/overview";
import { formatTree, formatUsage, recordPaths } from "@convoke/task-store";
import type { Progress } from "@convoke/workflow";
import type { CommonFlags } from "../flags.js";
import { sameFlags, sessionArguments } from "../hints.js";
import { withHistory } from "../history.js";
import { count, print, printJson } from "../output.js";

const MOST_LISTED = 20;
const MOST_OPEN = 50;
const LOG_LINES = 10;

function printTurns({ sessionId, lead, turns, failedAgents, waitingFor }: SessionState, flags: CommonFlags): void {
  for (const { turn, state, prompt, answer } of turns) {
    const failed = turn === turns.length && failedAgents > 0 ? `, ${count(failedAgents, "agent")} failed` : "";
    print(`Turn ${turn}, ${state}${failed}\n  > ${plainLine(prompt, 200)}${answer && `\n  ${plainLine(answer, 400)}`}`);
  }
  if (!waitingFor) return;
  print(`Waiting for ${plainLine(waitingFor, 300)}`);
  if (lead.state === "waiting" || lead.state === "interrupted")
    print(`To collect: convoke resume ${sessionArguments(sessionId, sameFlags(flags))}`);
}

function waitsForBatch({ entries }: TrackedRun): boolean {
  const pending = entries.findLast((entry) => entry.type === "run-end")?.pending ?? [];
  return pending.length > 0 && pending.every(({ kind }) => kind === "batch");
}

export function costText({ usage, bill }: SessionState): string {
  return `Tokens: ${formatUsage(usage)}\n${formatBill(bill)}`.trimEnd();
}

function printList(title: string, lines: readonly string[]): void {
  if (lines.length > 0) print(`\n${title}:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}

function runLine(run: TrackedRun, activity: Activity, progress?: Progress): string {
  const view = viewRun(run, activity);
  const state = isInBatch(view, progress) ? IN_BATCH : view.state;
  return `${itemName(run.start)}  ${state}${view.reason ? `: ${plainLine(view.reason, 200)}` : ""}`;
}

/** One match is shown with its whole task and answer, and several as a list to choose from. */
async function showAgent(journal: Journal, activity: Activity, query: string, { json }: CommonFlags): Promise<void> {
  const found = await findRuns(journal, query, MOST_LISTED + 1);
  const [first] = found;
  if (!first) throw new ConvokeError("invalid_input", `No agent of this session matches "${plainLine(query)}".`);
  if (json)
    return printJson({ agents: found.map((run) => ({ ...viewRun(run, activity), label: labelOf(run.start) })) });
  const progress = await readProgress(journal, activity.driven);
  if (found.length > 1) {
    const more = found.length > MOST_LISTED ? ["There are more. Add words to narrow them down."] : [];
    return print([...found.slice(0, MOST_LISTED).map((run) => runLine(run, activity, progress)), ...more].join("\n"));
  }
  const { agent, model, usage, task, result } = viewRun(first, activity);
  print(`${runLine(first, activity, progress)}\n${plainLine(agent)} · ${plainLine(model)} · ${formatUsage(usage)}`);
  printList("Task", task.split("\n"));
  printList("Answer", result ? result.split("\n") : []);
}

async function showWorkflow(
  journal: Journal,
  reading: SessionReading,
  progress: Progress,
  flags: CommonFlags,
): Promise<void> {
  const { session, omitted } = reading;
  const kept = [...reading.runs.values()];
  const log = await followLog(journal, LOG_LINES)();
  if (flags.json) return printJson({ ...session, workflow: { progress, log, omittedAgents: omitted.agents } });

  const isDetached = session.lead.state === "waiting" && session.waitingFor;
  const isHeld = (run: TrackedRun): boolean =>
    isDetached ? waitsForBatch(run) : isInBatch(viewRun(run, reading), progress);
  const items = Map.groupBy(
    // One line below speaks for all the items that a batch holds.
    kept.filter((run) => isItem(run.start) && !isHeld(run)),
    (run) => viewRun(run, reading).status,
  );
  const linesOf = (...statuses: SessionState["lead"]["status"][]): string[] =>
    statuses.flatMap((status) => items.get(status) ?? []).map((run) => runLine(run, reading));
  const failed = linesOf("failed", "limit");
  printList(failed.length < progress.failed ? `The last ${failed.length} that failed` : "Failed", failed);
  const open = linesOf("unfinished", "waiting", "cancelled");
  const more = open.length > MOST_OPEN ? ["and more"] : [];
  printList(progress.running > 0 || progress.inBatch ? "Running" : "Stopped", [...open.slice(0, MOST_OPEN), ...more]);
  printList("Log", log);
  print("");
  printTurns(session, flags);
  // A tree of only some items would look like the whole.
  const isWhole = progress.total <= MOST_LISTED && kept.length <= 2 * MOST_LISTED;
  const children = session.lead.children
    .filter(({ role }) => isWhole || role !== "workflow")
    .map((child) => (isInBatch(child, progress) ? { ...child, state: IN_BATCH } : child));
  print(`\n${formatTree({ ...session.lead, children })}\n\n${costText(session)}`);
  const command = `convoke show ${sessionArguments(session.sessionId, sameFlags(flags))}`;
  print(`Agents: ${withCommas(kept.length + omitted.agents)}. To see one: ${command} NUMBER, or words of its task`);
}

export function show(flags: CommonFlags, sessionId: string, ...words: string[]): Promise<number> {
  const key = sessionKey(sessionId, flags.user);
  return withHistory(flags, async ({ store, layout }) => {
    const journal = openJournal(store, key);
    const activity = await readActivity(store, key);
    if (words.length > 0 && (await journal.read({ only: "last" })).length > 0) {
      await showAgent(journal, activity, words.join(" "), flags);
      return 0;
    }
    const progress = await readProgress(journal, activity.driven);
    // A workflow's summary is printed before the session is read, which takes seconds if it is huge.
    if (progress && !flags.json) print(summaryLines(progress).join("\n"));
    const reading = await followSession(store, key, { completed: MOST_LISTED, failed: MOST_LISTED })();
    const { session } = reading;
    if (progress) await showWorkflow(journal, reading, progress, flags);
    else if (flags.json) printJson(session);
    else {
      printTurns(session, flags);
      print(`\n${formatTree(session.lead)}\n\n${costText(session)}`);
    }
    const records = recordPaths(layout.records, key).summary;
    if (!flags.json && existsSync(records)) print(`Records: ${records}`);
    return 0;
  });
}
