// One turn in the terminal, for `run` and `chat` alike.
import { BATCH_NOTES, type BatchRecord, describeBatches } from "@convoke/batch";
import { type EntryOf, LEAD_RUN, type RunEvent } from "@convoke/core";
import { plainLine } from "@convoke/core/helpers";
import { isInBatch } from "@convoke/server/overview";
import type { Progress as WorkflowProgress } from "@convoke/workflow";
import { createProgress, type Progress } from "../progress.js";
import { workflowLines } from "../workflow/lines.js";
import { followAgents } from "./agents.js";
import { drawingSize, openScreen, type Screen } from "./screen.js";
import { paint, type Size, type Style, wrap } from "./style.js";
import { createTranscript, type Transcript } from "./transcript.js";
import { type TreeView, treeLines } from "./tree.js";
import { workflowFrame } from "./workflow.js";

/** While a workflow runs, its bars say more than a long list of its agents. */
const TREE_ROWS_OF_WORKFLOW = 10;

/** An agent that is shown in the lead's place. */
export interface Shown {
  readonly runId: string;
  readonly transcript: Transcript;
}

export interface LiveView extends Progress {
  tree(): TreeView;
  /** Shows another agent, or with no argument the lead again, and what it did meanwhile. */
  show(other?: Shown): void;
  /** Of the agent that is shown. */
  previousResult(): string[];
}

/** Whether an event gets a permanent line, because the tree would show it too briefly or not at all. */
function isWorthKeeping(event: RunEvent): boolean {
  if (event.type === "run-start") return Boolean(event.modelNote);
  if (event.type === "tool-result") return event.name === "web_search" && !event.isError;
  return event.type === "model-change";
}

function withBatchWaits(view: TreeView, progress?: WorkflowProgress): TreeView {
  const rows = view.rows.map((row) => (isInBatch(row.run, progress) ? { ...row, isInBatch: true } : row));
  return { ...view, rows };
}

function styleOf(line: string): Style {
  if (line.startsWith("failed: ")) return "red";
  return line.startsWith("warning") ? "yellow" : "dim";
}

/**
 * `earlier` is what the turn did before this process resumed it. A chat gives its screen, which then gets the lead's
 * answer too. Without one, a screen is open from the first event to the end of the turn.
 */
export function createLiveView(
  starts: readonly EntryOf<"run-start">[],
  earlier: readonly RunEvent[],
  chat?: Screen,
): LiveView {
  const agents = followAgents(starts);
  for (const event of earlier) agents.take(event, false);
  const startedAt = Date.now();
  let screen: Screen | undefined;
  let isWorkflow = false;
  let other: Shown | undefined;
  const batches = new Map<string, BatchRecord>();
  const missed: (readonly string[])[] = [];

  const write = (line: string): void => screen?.keep(wrap(paint(styleOf(line), line), drawingSize().columns));
  const workflow = workflowLines(write, false);
  const lines = createProgress({ write, workflow, isShown: isWorthKeeping });
  const lead = createTranscript({
    keep: (block) => (other ? missed.push(block) : screen?.keep(block)),
    columns: () => drawingSize().columns,
    keepsAnswers: Boolean(chat),
  });

  function frame({ columns, rows }: Size): string[] {
    const progress = workflow.progress();
    const view = withBatchWaits(agents.view(), progress);
    const bars = progress ? workflowFrame(progress, { columns, rows: Math.max(1, rows >> 1) }) : [];
    const waitingFor = describeBatches(batches.values());
    if (waitingFor) bars.push(...wrap(paint("yellow", `waiting for ${plainLine(waitingFor, 300)}`), columns));
    // In a chat the tree leaves half of the window to what was said last.
    const treeRows = progress ? TREE_ROWS_OF_WORKFLOW : chat ? Math.max(4, rows >> 1) : rows;
    const leastTree = Math.min(view.rows.length + 2, treeRows, Math.ceil((rows - bars.length) / 2));
    const text = (other?.transcript ?? lead).liveLines({ columns, rows: rows - bars.length - leastTree - 1 });
    const above = text.length > 0 || chat ? [...text, ""] : [];
    const room = Math.min(treeRows, rows - bars.length - above.length);
    const options = { elapsedMs: Date.now() - startedAt, withTotal: !progress, picked: other?.runId };
    return [...above, ...(room > 0 ? treeLines(view, { columns, rows: room }, options) : []), ...bars];
  }

  function show(next?: Shown): void {
    other = next;
    next?.transcript.take({ type: "text-delta", runId: next.runId, text: agents.draftOf(next.runId) });
    if (!other) for (const block of missed.splice(0)) screen?.keep(block);
  }

  return {
    show,
    tree: agents.view,
    previousResult: () => (other?.transcript ?? lead).previousResult(),
    introduce: lines.introduce,
    onEvent(event) {
      if (!screen) {
        screen = chat ?? openScreen();
        screen.setLive(frame);
      }
      agents.take(event);
      if (event.type === "turn-start" || event.type === "run-resume")
        isWorkflow ||= Boolean(event.settings?.options?.workflow);
      if (event.runId === LEAD_RUN) lead.take(event);
      else if (event.runId === other?.runId) other.transcript.take(event);
      if (BATCH_NOTES.is(event)) batches.set(event.data.label, event.data);
      else lines.onEvent(event);
    },
    between: (print) => (screen ? screen.keep(print) : print()),
    async close() {
      show();
      const { columns, rows } = drawingSize();
      const view = agents.view();
      const hasTree = view.rows.length > 1 || Boolean(view.omitted?.agents);
      // A workflow that is the whole turn has printed its own summary.
      if (hasTree && !isWorkflow) {
        const tree = treeLines(view, { columns, rows: Math.max(6, rows >> 1) }, { elapsedMs: Date.now() - startedAt });
        screen?.keep(["", ...tree.map((line) => line.trimEnd()), ...(chat ? [] : [""])]);
      }
      if (chat) chat.setLive(undefined);
      else await screen?.close();
    },
  };
}
