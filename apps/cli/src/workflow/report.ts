import { relative } from "node:path";
import { plainLine, shellWord, withCommas } from "@convoke/core/helpers";
import type { RunResult } from "@convoke/runtime";
import type { MapSummary, WorkflowResult } from "@convoke/workflow";
import type { TurnFlags } from "../flags.js";
import { count, inform, print } from "../output.js";

type Result = WorkflowResult<RunResult, unknown>;

const MAX_BRANCHES = 20;
/** The vendors cache no shorter prompt. */
const MIN_CACHED_TOKENS = 1024;

const WITH_GIT =
  "`git merge` serves too if you had no uncommitted or untracked files. A branch has those in a commit of their own, " +
  "and lacks changes to submodules and LFS files.";

export const isWorkflow = (result: RunResult): result is Result => "lost" in result;

function describeMap(
  { items, rows, completed, out, projected }: MapSummary,
  { sessionId, status, usage }: Result,
): string[] {
  const lacking = completed < rows ? `, ${withCommas(rows - completed)} of them with no answer` : "";
  const lines = out ? [`Wrote ${count(rows, "row")} to ${relative(".", out)}${lacking}.`] : [];
  if (!projected || rows === items) return lines;
  const dollars = projected.cost === undefined ? "" : `$${projected.cost.toFixed(projected.cost < 1 ? 4 : 2)} and `;
  lines.push(`All ${withCommas(items)} items would come to about ${dollars}${withCommas(projected.tokens)} tokens.`);
  if (dollars && rows < 10 && usage.cacheReadTokens === 0 && projected.tokens / items > MIN_CACHED_TOKENS)
    lines.push(
      "That assumes no cache hits, as this trial had none. Ten items or more show whether all would cost less.",
    );
  // A trial that has stopped half-way is told how to resume, which is its next step.
  if (status === "completed" || status === "failed")
    lines.push(`To do the rest, leave out --limit and add: --session ${shellWord(sessionId)}`);
  return lines;
}

/** What a workflow has finished is printed whatever its status. */
export function reportWorkflow(result: Result, { json }: TurnFlags): void {
  if (json) return;
  const { kind, output, text, unmerged, sessionId } = result;
  if (kind === "map" && output) describeMap(output as MapSummary, result).forEach(inform);
  else if (output !== undefined) print(text);
  if (unmerged.length === 0) return;
  const branches = unmerged.slice(0, MAX_BRANCHES).map(({ label, branch }) => `  ${branch}  (${plainLine(label)})`);
  const more = unmerged.length > MAX_BRANCHES ? [`  and ${withCommas(unmerged.length - MAX_BRANCHES)} more`] : [];
  const how = `To bring them in: convoke run --session ${shellWord(sessionId)} "Merge the branches"\n${WITH_GIT}`;
  inform(["These changes are on branches, and not yet in your files:", ...branches, ...more, how].join("\n"));
}
