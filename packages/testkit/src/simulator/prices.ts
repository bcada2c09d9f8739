// The vendors' price lists, kept apart from the budget package so that each can check the other.
import type { Usage } from "@convoke/core";

/** Dollars for a million tokens. */
export interface ListPrice {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
}

/** What the simulator bills, by model name. */
export const LIST_PRICES: ReadonlyMap<string, ListPrice> = new Map([
  ["claude-fable-5-2", { input: 8, output: 40, cacheRead: 0.2 }],
  ["claude-fable-5-1", { input: 10, output: 50, cacheRead: 0.25 }],
  ["claude-mythos-5", { input: 10, output: 50, cacheRead: 1 }],
  ["claude-opus-5-6", { input: 4, output: 20, cacheRead: 0.2 }],
  ["claude-opus-5-5", { input: 4, output: 20, cacheRead: 0.2 }],
  ["claude-opus-5", { input: 5, output: 25, cacheRead: 0.5 }],
  ["claude-opus-4-8", { input: 5, output: 25, cacheRead: 0.5 }],
  ["claude-sonnet-5-6", { input: 2, output: 10, cacheRead: 0.1 }],
  ["claude-sonnet-5-5", { input: 2, output: 10, cacheRead: 0.1 }],
  ["claude-sonnet-5", { input: 2, output: 10, cacheRead: 0.2 }],
  ["claude-haiku-5-5", { input: 0.1, output: 0.5, cacheRead: 0.01 }],
  ["gpt-6.3-astra", { input: 8, output: 40, cacheRead: 0.4 }],
  ["gpt-6.2-astra", { input: 8, output: 40, cacheRead: 0.4 }],
  ["gpt-6.2-sol", { input: 2, output: 10, cacheRead: 0.1 }],
  ["gpt-6.1-sol", { input: 2, output: 10, cacheRead: 0.1 }],
  ["gpt-6-astra", { input: 10, output: 50, cacheRead: 1 }],
  ["gpt-6.1-terra", { input: 1, output: 5, cacheRead: 0.05 }],
  ["gpt-6-luna", { input: 0.1, output: 0.5, cacheRead: 0.01 }],
  ["gpt-5.4-mini", { input: 0.75, output: 4.5, cacheRead: 0.075 }],
  ["gpt-5.4-nano", { input: 0.2, output: 1.25, cacheRead: 0.02 }],
  ["gpt-5.2", { input: 1.75, output: 14, cacheRead: 0.175 }],
  ["gpt-5.1", { input: 1.25, output: 10, cacheRead: 0.125 }],
]);
const OTHER_MODELS: ListPrice = { input: 2, output: 10, cacheRead: 0.2 };
const SEARCH = 0.01;

/** `2h` and `8h` are OpenAI's background windows. */
export type ServedTier = "batch" | "flex" | "2h" | "8h" | "priority" | "fast" | "ultrafast";

const TIER_FACTORS: Record<ServedTier, number> = {
  batch: 0.5,
  flex: 0.5,
  "2h": 0.7,
  "8h": 0.6,
  priority: 2,
  fast: 2,
  ultrafast: 6,
};
const US_ONLY_FACTOR = 1.1;

/** How a request was served. */
export interface Service {
  /** Absent: the standard tier. */
  readonly tier?: ServedTier;
  /** Anthropic's `inference_geo`. */
  readonly geo?: string;
}

function longPromptFactors(model: string, prompt: number): [input: number, output: number] {
  if (model === "claude-haiku-5-5" && prompt > 100_000) return [5, 5];
  return model.startsWith("gpt-6") && prompt > 272_000 ? [2, 1.5] : [1, 1];
}

export function dollarsFor(
  model: string,
  usage: Usage,
  longWriteTokens: number,
  { tier, geo }: Service,
  prices: Readonly<Record<string, ListPrice>> = {},
): number {
  const price = new Map(Object.entries(prices)).get(model) ?? LIST_PRICES.get(model) ?? OTHER_MODELS;
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, webSearches = 0 } = usage;
  const [inputFactor, outputFactor] = longPromptFactors(model, inputTokens + cacheReadTokens + cacheWriteTokens);
  const fresh = inputTokens + (cacheWriteTokens - longWriteTokens) * 1.25 + longWriteTokens * 2;
  const prompt = (fresh * price.input + cacheReadTokens * price.cacheRead) * inputFactor;
  const tokens = (prompt + outputTokens * price.output * outputFactor) / 1e6;
  return tokens * (tier ? TIER_FACTORS[tier] : 1) * (geo === "us" ? US_ONLY_FACTOR : 1) + webSearches * SEARCH;
}
