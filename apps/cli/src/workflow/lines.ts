// The permanent lines of a workflow. Their number, and the memory that they need, do not grow with its items.
import { type EntryOf, LEAD_RUN, type RunEvent } from "@convoke/core";
import { plainLine, plainText } from "@convoke/core/helpers";
import { isItem, itemName, progressText, summaryLines } from "@convoke/server/overview";
import { visible } from "@convoke/tool-filter";
import { LOG, PROGRESS, type Progress } from "@convoke/workflow";
import { wasShown } from "../ask.js";

const EVERY_MS = 10_000;
const MAX_FAILURES = 100;
const MAX_REMARKS = 20;

const endsWorkflow = (event: RunEvent): boolean =>
  event.type === "run-end" || (event.type === "tool-result" && ["run_script", "run_workflow"].includes(event.name));

export interface WorkflowLines {
  /** Returns true if the run belongs to a workflow, as an item or below one. */
  introduce(start: EntryOf<"run-start">): boolean;
  /** Takes the events of the lead, and of the runs that belong to a workflow. */
  onEvent(event: RunEvent): void;
  /** The state of the workflow that is running, once it has reported one. */
  progress(): Progress | undefined;
}

/** `periodic` asks for a line of progress now and then, for output that cannot be redrawn. */
export function workflowLines(write: (line: string) => void, periodic: boolean): WorkflowLines {
  /** The open runs. Those below an item have no name, since only the item's own end is reported. */
  const names = new Map<string, string | undefined>();
  const remarks = new Set<string>();
  let progress: Progress | undefined;
  let [failures, progressAt, retryAt] = [0, 0, 0];

  /** Prints what many items would say in the same words only once. */
  function remark(text: string): void {
    if (remarks.has(text) || remarks.size >= MAX_REMARKS) return;
    remarks.add(text);
    write(plainLine(text, 300));
  }

  function onEnd({ runId, status, reason = "" }: EntryOf<"run-end">): void {
    if (status === "waiting") return;
    const name = names.has(runId) ? names.get(runId) : runId;
    names.delete(runId);
    if (!name || (status !== "failed" && status !== "limit")) return;
    if (++failures <= MAX_FAILURES) write(`failed: ${name}: ${plainLine(reason, 300)}`);
    else if (failures === MAX_FAILURES + 1) write("Further failures are only counted.");
  }

  function onLeadEvent(event: RunEvent): void {
    if (LOG.is(event)) write(plainText(event.data).replace(/^/gm, "log: "));
    else if (PROGRESS.is(event)) {
      progress = event.data;
      progressAt ||= event.at;
      if (!periodic || !(progress.running || progress.inBatch) || event.at - progressAt < EVERY_MS) return;
      progressAt = event.at;
      write(progressText(progress));
    } else if (event.type === "tool-start" && event.name === "run_script" && !wasShown(event.callId)) {
      const { script } = event.input as { script: string };
      write(`The lead runs this script:\n${visible(script.trimEnd()).replace(/^/gm, "  | ")}`);
    } else if (progress && endsWorkflow(event)) {
      for (const line of summaryLines(progress)) write(line);
      progress = undefined;
    }
  }

  return {
    progress: () => progress,
    introduce(start) {
      if (!isItem(start) && !names.has(start.parentId ?? "")) return false;
      names.set(start.runId, isItem(start) ? itemName(start) : undefined);
      return true;
    },
    onEvent(event) {
      if (event.runId === LEAD_RUN) onLeadEvent(event);
      else if (event.type === "run-end") onEnd(event);
      else if (event.type === "run-start" && event.modelNote) remark(event.modelNote);
      else if (event.type === "model-change") remark(event.reason);
      else if (periodic && event.type === "retry" && event.delayMs !== undefined && event.at - retryAt >= EVERY_MS) {
        retryAt = event.at;
        write(`retrying: ${plainLine(event.reason, 200)}`);
      }
    },
  };
}
