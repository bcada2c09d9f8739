import type { Settings } from "../entries.js";
import type { Batches, Model, ModelRequest, TierName } from "../provider.js";
import type { Run } from "../run.js";

interface TieredCall {
  readonly model: Model;
  readonly request: Pick<ModelRequest, "tier">;
}

/** The most agents that wait for one wave. Each is in memory while it waits. */
const WAVE_AGENTS = 10_000;
/** The same where each request is a batch of its own, which is polled on its own. */
const WINDOW_AGENTS = 500;

/** The purpose of the call that writes a wave's shared prefix to the cache. */
export const WARM_UP = "cache-warm-up";

/** The tier of a turn, unless that is the standard one. */
export function tierOf({ options }: Settings): TierName | undefined {
  return options?.tier === "batch" || options?.tier === "flex" ? options.tier : undefined;
}

/** The API that a call goes through, if the vendor answers it later. Such a call meets no rate limit of ours. */
export function batchesOf({ model, request: { tier } }: TieredCall): Batches | undefined {
  return tier && model.tiers?.[tier]?.batches;
}

/** The share of the standard price that a call costs, if it is served in the tier that it asks for. */
export function discountOf({ model, request: { tier } }: TieredCall): number {
  return (tier && model.tiers?.[tier]?.priceFactor) || 1;
}

/** The API through which the run's turn is batched, or was before a resume in another tier. */
export function batchesOfTurn({ settings, entries, model }: Run): Batches | undefined {
  const turn = entries.slice(entries.findLastIndex(({ type }) => type === "turn-start"));
  const all = [settings, ...turn.flatMap((entry) => ("settings" in entry && entry.settings) || [])];
  return all.map((each) => batchesOf({ model, request: { tier: tierOf(each) } })).find(Boolean);
}

/** How many children are worth having under way: all that fill a wave, or else one for each call in flight. */
export function agentsAtOnce(run: Run): number {
  const batches = batchesOfTurn(run);
  const { maxConcurrency } = run.settings.limits;
  // A limit of 1 is how a user keeps agents out of each other's way.
  if (!batches || maxConcurrency === 1) return maxConcurrency;
  return Math.max(maxConcurrency, batches.maxRequests > 1 ? WAVE_AGENTS : WINDOW_AGENTS);
}
