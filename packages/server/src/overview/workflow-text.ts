// A workflow's progress and items in words that are safe to print in a terminal.
import type { EntryOf } from "@convoke/core";
import { plainLine, totalTokens, withCommas } from "@convoke/core/helpers";
import { formatCost } from "@convoke/task-store";
import { CALL_DATA, type PhaseProgress, type Progress } from "@convoke/workflow";

type Start = EntryOf<"run-start">;

/** An item is an agent that a workflow has started. */
export const isItem = ({ role }: Start): boolean => role === "workflow";

/** The `label` of the call that started an item, if it had one. */
export function labelOf({ data }: Start): string | undefined {
  const label = (data?.[CALL_DATA] as { label?: string } | undefined)?.label;
  return label && plainLine(label, 80);
}

/** Such as `#12 line 13`. The number is what `convoke show` takes. */
export const itemName = (start: Start): string => `#${start.number} ${labelOf(start) ?? plainLine(start.task, 60)}`;

export function countsText({ total, done, failed }: PhaseProgress): string {
  return `${withCommas(done)} of ${withCommas(total)} done${failed > 0 ? `, ${withCommas(failed)} failed` : ""}`;
}

function timeText(seconds: number): string {
  if (seconds < 90) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The cost so far and the time left. With a model that has no price, tokens stand in for the cost. */
export function paceText({ usage, secondsLeft }: Progress): string {
  const tokens = totalTokens(usage);
  const spent = usage.cost === undefined ? `${withCommas(tokens)} tokens` : formatCost(usage);
  return [tokens > 0 && spent, secondsLeft && `about ${timeText(secondsLeft)} left`].filter(Boolean).join(", ");
}

export const IN_BATCH = "waiting for a batch";

export const inBatchText = ({ inBatch }: Progress): string => (inBatch ? `${withCommas(inBatch)} ${IN_BATCH}` : "");

export function progressText(progress: Progress): string {
  const { title, running, reused } = progress;
  const facts = [
    countsText(progress),
    reused > 0 && `${withCommas(reused)} reused`,
    running > 0 && `${withCommas(running)} running`,
    inBatchText(progress),
    paceText(progress),
  ];
  return `${plainLine(title, 60)}: ${facts.filter(Boolean).join(", ")}`;
}

/** The phases that are worth listing, with safe titles. A workflow that names no phase has none. */
export function phasesOf({ phases }: Progress): PhaseProgress[] {
  if (phases.every(({ title }) => !title)) return [];
  return phases
    .filter(({ title, total }) => title || total > 0)
    .map((phase) => ({ ...phase, title: plainLine(phase.title, 40) || "No phase" }));
}

export function summaryLines(progress: Progress): string[] {
  const phases = phasesOf(progress).map((phase) => `  ${phase.title}: ${phase.total ? countsText(phase) : "no calls"}`);
  return [progressText(progress), ...phases];
}
