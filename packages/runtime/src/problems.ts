import type { CatalogSource, Outcome, Plugin, Problem, Run } from "@convoke/core";

const MOST_WARNINGS = 12;

export function formatProblem({ file, line, message }: Problem): string {
  return `${file}${line ? `:${line}` : ""}: ${message}`;
}

/** Tells the user, once a turn, of each agent file that did not load as written. */
export function problemReports(catalog: CatalogSource): Plugin {
  async function reportAround(run: Run, next: () => Promise<Outcome>): Promise<Outcome> {
    const told = new Set<string>();
    report(run, catalog().problems, told);
    const outcome = await next();
    try {
      // Files may have been added during the turn.
      report(run, catalog().problems, told);
    } catch {
      // A lead file that broke meanwhile stops the next turn. This one has its answer.
    }
    return outcome;
  }
  return { name: "problem-reports", wrapRun: (run, next) => (run.parent ? next() : reportAround(run, next)) };
}

function report(run: Run, problems: readonly Problem[], told: Set<string>): void {
  const fresh = problems.filter((problem) => !told.has(formatProblem(problem)));
  for (const problem of fresh) told.add(formatProblem(problem));
  const skipped = ({ severity, code }: Problem): boolean => severity === "error" || code === "no_front_matter";
  const warnings = fresh.filter((problem) => !skipped(problem));
  for (const problem of [...fresh.filter(skipped), ...warnings.slice(0, MOST_WARNINGS)])
    run.warn(formatProblem(problem));
  if (warnings.length > MOST_WARNINGS) {
    run.warn(`${warnings.length - MOST_WARNINGS} more warnings about agent files. \`convoke check\` lists them.`);
  }
}
