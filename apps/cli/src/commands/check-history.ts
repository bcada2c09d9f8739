import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Problem, ToolRule } from "@convoke/core";
import { nameFrom, namesInHistory, repositoryAround } from "@convoke/core/files";
import type { Setup } from "@convoke/runtime";
import { readableFiles } from "@convoke/tool-filter";

const MAX_SHOWN = 3;

/** Lists the files that any commit or the index holds, relative to the workspace. */
async function filesInGit(root: string): Promise<string[]> {
  const top = repositoryAround(root);
  if (top === undefined) return [];
  const names = (await namesInHistory(top)) ?? [];
  return top === root ? names : names.map((name) => nameFrom(root, join(top, name)));
}

/**
 * Warns of denied files that git's history holds. The sandbox hides such a file from commands, but `git show` would
 * still print it.
 */
export async function historyProblems({ root, settings, catalog }: Setup): Promise<Problem[]> {
  if (root === undefined) return [];
  const { lead, agents } = catalog();
  const listed = (file: string, rules: readonly ToolRule[] = []): [string, ToolRule][] =>
    rules.map((rule) => [rule.source ?? file, rule]);
  const denials = [
    ...listed("convoke.json", settings.approvals?.deny),
    ...listed("tools.json", settings.toolPolicy.deny),
    ...[lead, ...agents.values()].flatMap((agent) => listed(agent.file ?? agent.id, agent.disallowedTools)),
  ].filter(([, { names, scope }]) => scope !== undefined && names.includes("read_file"));
  const files = denials.length > 0 ? await filesInGit(realpathSync.native(root)) : [];

  const problems: Problem[] = [];
  for (const [file, group] of Map.groupBy(denials, ([source]) => source)) {
    const rules = group.map(([, rule]) => rule);
    const readable = new Set(await readableFiles(rules, files, root));
    const held = files.filter((name) => !readable.has(name)).sort();
    if (held.length === 0) continue;
    const shown = held.slice(0, MAX_SHOWN).map((name) => JSON.stringify(name));
    const more = held.length > MAX_SHOWN ? ` and ${held.length - MAX_SHOWN} more` : "";
    const message =
      `It denies reading ${shown.join(", ")}${more}, which git's history holds, so a command such as \`git show\` ` +
      "can still print that. Remove it from the history, or deny those commands.";
    problems.push({ file, severity: "warning", code: "denied_in_history", message });
  }
  return problems;
}
