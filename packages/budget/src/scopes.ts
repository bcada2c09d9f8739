import { LEAD_RUN, type Run, type RunIdentity } from "@convoke/core";
import { DEFAULT_MAX_COST, withCommas } from "@convoke/core/helpers";
import type { Scope, Shortage } from "./accounts.js";
import { keyedBudgetOf } from "./keyed/option.js";
import type { Price } from "./price.js";

function least(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}

/** Whether the user or an agent file has set a limit that applies to this run, besides the default one. */
export function hasChosenLimit(run: Run): boolean {
  for (let each: RunIdentity | undefined = run; each; each = each.parent) {
    if ((each.agent.maxTokens ?? each.agent.maxCost) !== undefined) return true;
  }
  return (run.settings.limits.maxTokens ?? run.settings.limits.maxCost ?? keyedBudgetOf(run)) !== undefined;
}

/** A limit in dollars does not apply to a model that is free. */
export function costLimitAt(price: Price, dollars: number | undefined): number | undefined {
  return price.input + price.output + price.cacheRead + price.cacheWrite > 0 ? dollars : undefined;
}

/** Returns the budgets that cover a call of this run, innermost first, or none if no limit applies to it. */
export function scopesOf(run: Run, price: Price): Scope[] {
  const { maxTokens, maxCost } = run.settings.limits;
  const scopes: Scope[] = [];
  for (let each: RunIdentity | undefined = run; each; each = each.parent) {
    const { id, agent, parent, start } = each;
    // A fork has its parent's spec, and spends from its parent's budget.
    if (start.base) continue;
    const tokens = parent ? agent.maxTokens : least(agent.maxTokens, maxTokens);
    const dollars = parent ? agent.maxCost : least(agent.maxCost, maxCost ?? DEFAULT_MAX_COST);
    const cost = costLimitAt(price, dollars);
    if (!parent || tokens !== undefined || cost !== undefined) scopes.push({ id, tokens, cost });
  }
  return scopes.some(({ tokens, cost }) => (tokens ?? cost) !== undefined) ? scopes : [];
}

/** Names a budget of the turn's ledger, and says whether an agent's spec has set it. */
export function ownerOf(run: Run, { scope, unit }: Shortage): { name: string; inSpec: boolean } {
  let owner: RunIdentity = run;
  while (owner.id !== scope.id && owner.parent) owner = owner.parent;
  const { agent } = owner;
  const inSpec = (unit === "cost" ? agent.maxCost : agent.maxTokens) === scope[unit];
  const source = inSpec ? ` (max_${unit} in ${agent.file ?? "its spec"})` : "";
  return { name: (scope.id === LEAD_RUN ? "this turn" : `"${agent.id}"`) + source, inSpec };
}

export function describeShortage(owner: string, { scope, unit, spent, assumed }: Shortage): string {
  const show = (amount = 0): string =>
    unit === "cost" ? `$${Number(amount.toFixed(4))}` : `${withCommas(amount)} tokens`;
  const short = `The budget of ${show(scope[unit])} for ${owner} has too little left`;
  // Refunds leave rounding errors.
  if (assumed < 1e-9) return `${short}: it has used ${show(spent)}.`;
  return (
    `${short}: ${show(spent)} is counted, of which ${show(Math.max(spent - assumed, 0))} was reported. The other ` +
    `${show(assumed)} is an estimate: the worst case of calls that were cancelled, were cut off or reported no usage. ` +
    "The bill may be far lower, but a higher limit must cover both."
  );
}
