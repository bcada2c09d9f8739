import { formatBill } from "@convoke/budget";
import { openJournal, type SessionKey, type Store } from "@convoke/core";
import { plainLine } from "@convoke/core/helpers";
import { permissionModeIn } from "@convoke/core/services";
import type { ApprovalRequest } from "@convoke/tool-filter";
import type { Progress } from "@convoke/workflow";
import { followSession, type SessionReading } from "../overview/session.js";
import { followLog, isInBatch, readProgress } from "../overview/workflow-notes.js";
import { paceText, phasesOf } from "../overview/workflow-text.js";
import type { Raise, RequestRow, RunRow, SessionTables, SummaryRow, Update, WorkflowRow } from "../protocol/index.js";
import { followBoard } from "./board.js";
import { createPatcher, type Feed } from "./feed.js";
import { requestRow } from "./requests.js";
import { nameOf, runRows } from "./runs.js";
import { spendOf } from "./spend.js";
import { wayOn } from "./way-on.js";

/** How many of a workflow's ended items the page lists. It finds the others by a search. */
const LISTED = { completed: 200, failed: 500 };
const LOG_LINES = 100;

/** The feed of one session: its runs, what waits for an answer, and its board. */
export function sessionFeed(
  store: Store,
  key: SessionKey,
  resumeCommand: (raise?: Raise) => string,
): Feed<Update<SessionTables>> {
  const journal = openJournal(store, key);
  const read = followSession(store, key, LISTED);
  const readLog = followLog(journal, LOG_LINES);
  const board = followBoard(journal);
  const patchSummary = createPatcher<SummaryRow>();
  const patchWorkflow = createPatcher<WorkflowRow>();
  const patchRuns = createPatcher<RunRow>((row) => row);
  const patchRequests = createPatcher<RequestRow>(({ id }) => id);
  const requestRows = new WeakMap<ApprovalRequest, RequestRow>();
  const rowsInBatch = new WeakMap<RunRow, RunRow>();
  let sent: SessionReading | undefined;

  async function summaryRow(reading: SessionReading, runs: readonly RunRow[]): Promise<SummaryRow> {
    const { session, omitted } = reading;
    const calls = runs.reduce((sum, { modelCalls }) => sum + modelCalls, omitted.calls);
    return {
      id: "summary",
      agents: runs.length + omitted.agents,
      unlisted: omitted.agents,
      failedAgents: session.failedAgents,
      waitingFor: session.waitingFor,
      spend: spendOf(calls, session.usage),
      bill: formatBill(session.bill),
      permissionMode: await permissionModeIn(journal),
      wayOn: wayOn(reading, resumeCommand),
    };
  }

  async function workflowRows(progress: Progress | undefined): Promise<WorkflowRow[]> {
    if (!progress) return [];
    const { total, done, failed, running, inBatch = 0, reused } = progress;
    const texts = { title: plainLine(progress.title), pace: paceText(progress), log: await readLog() };
    return [{ id: "workflow", total, done, failed, running, inBatch, reused, phases: phasesOf(progress), ...texts }];
  }

  /** A row stays the same object until it changes, so that it is sent only once. */
  function withBatchWait(row: RunRow, progress: Progress | undefined): RunRow {
    if (!isInBatch({ role: row.role, state: row.state, runId: row.id }, progress)) return row;
    const marked = rowsInBatch.get(row) ?? { ...row, state: "waiting", notes: ["It waits for a batch.", ...row.notes] };
    rowsInBatch.set(row, marked);
    return marked;
  }

  function waiting({ requests, runs }: SessionReading): RequestRow[] {
    return requests.map((request) => {
      const start = runs.get(request.runId)?.start;
      const row = requestRows.get(request) ?? requestRow(request, start ? nameOf(start) : request.agent);
      requestRows.set(request, row);
      return row;
    });
  }

  return {
    watch: journal.watch,
    async next() {
      const reading = await read();
      if (reading === sent) return {};
      sent = reading;
      const progress = await readProgress(journal, reading.driven);
      const runs = runRows(reading).map((row) => withBatchWait(row, progress));
      return {
        summary: patchSummary([await summaryRow(reading, runs)]),
        requests: patchRequests(waiting(reading)),
        ...(await board(runs)),
        runs: patchRuns(runs),
        workflow: patchWorkflow(await workflowRows(progress)),
      };
    },
  };
}
