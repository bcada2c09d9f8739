import { plainLine } from "@convoke/core/helpers";
import { countsText, inBatchText, paceText, phasesOf } from "@convoke/server/overview";
import type { PhaseProgress, Progress } from "@convoke/workflow";
import { visibleWidth } from "@earendil-works/pi-tui";
import { fit, paint, type Size } from "./style.js";

function bar({ total, done, failed }: PhaseProgress, width: number): string {
  const cells = (count: number): number => (total > 0 ? (width * count) / total : 0);
  // One failure among thousands still gets a cell.
  const red = Math.ceil(cells(failed));
  const green = Math.min(Math.floor(cells(done)), width - red);
  return (
    paint("green", "█".repeat(green)) + paint("red", "▒".repeat(red)) + paint("dim", "·".repeat(width - green - red))
  );
}

/** Renders a bar for the whole workflow and one for each phase, with the cost and the time left, within `size`. */
export function workflowFrame(progress: Progress, { columns, rows }: Size): string[] {
  const phases = phasesOf(progress);
  // If not all phases fit, the list starts at the first unfinished one.
  const room = Math.max(0, rows - 2);
  const open = phases.findIndex(({ total, done, failed }) => done + failed < total);
  const first = Math.max(0, Math.min(open < 0 ? phases.length : open, phases.length - room));
  const bars = [
    { ...progress, title: paint("bold", plainLine(progress.title, 40)) },
    ...phases.slice(first, first + room).map((phase) => ({ ...phase, title: `  ${phase.title}` })),
  ];
  const titleWidth = Math.min(Math.max(...bars.map(({ title }) => visibleWidth(title))), columns >> 2);
  const barWidth = Math.max(0, Math.min(24, columns - titleWidth - visibleWidth(countsText(progress)) - 4));
  const lines = bars.map(
    (each) => `${fit(each.title, titleWidth)}  ${bar(each, barWidth)}  ${each.total > 0 ? countsText(each) : ""}`,
  );
  const pace = [`${progress.running} running`, inBatchText(progress), paceText(progress)].filter(Boolean).join(", ");
  return [...lines, pace].slice(0, rows).map((line) => fit(line, columns));
}
