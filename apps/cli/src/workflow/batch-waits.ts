// Tells a workflow's items that wait for a vendor's batch from those that are running.
import { withCommas } from "@convoke/core/helpers";
import { type RunView, summaryLines } from "@convoke/server/overview";
import type { Progress } from "@convoke/workflow";

export const IN_BATCH = "waiting for a batch";

/** Such as `12 waiting for a batch`, or nothing if no item is. */
export const inBatchText = ({ inBatch }: Progress): string[] => (inBatch ? [`${withCommas(inBatch)} ${IN_BATCH}`] : []);

/** A workflow's counts, and then a line for each phase. */
export function progressLines(progress: Progress): [string, ...string[]] {
  const [counts, ...phases] = summaryLines(progress);
  return [[counts, ...inBatchText(progress)].join(", "), ...phases];
}

/** The journal has no end for such an item, so its own entries cannot tell it from one that is running. */
export function isInBatch({ role, state, runId }: RunView, progress?: Progress): boolean {
  return role === "workflow" && state === "running" && progress?.runningIds?.includes(runId) === false;
}
