import { hash } from "node:crypto";
import type { Usage } from "@convoke/core";
import { tokensIn } from "../output.js";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

const READ_PRICE = 0.1;
const WRITE_PRICE = 1.25;
const LONG_WRITE_PRICE = 2;

export function digest(text: string): string {
  return hash("sha256", text, "base64url").slice(0, 16);
}

/** A prompt from its start to the end of one block. */
export interface Prefix {
  readonly content: string;
  /** The request settings that must match too for a cache hit. */
  readonly scope: string;
  readonly tokens: number;
}

/** Each block is hashed once, onto the hash of those before it, so the work is linear in the prompt. */
export class Prompt {
  readonly prefixes: Prefix[] = [];
  #content: string;
  #scope = "";
  #bytes = 0;

  constructor(model: string) {
    this.#content = model;
  }

  /** From here on, a hit needs these settings to be the same as well. */
  dependOn(...settings: unknown[]): void {
    this.#scope = digest(this.#scope + JSON.stringify(settings));
  }

  add(block: string): Prefix {
    this.#bytes += Buffer.byteLength(block);
    this.#content = digest(this.#content + block);
    const prefix = { content: this.#content, scope: this.#scope, tokens: tokensIn(this.#bytes) };
    this.prefixes.push(prefix);
    return prefix;
  }
}

export interface CacheWrite {
  readonly prefix: Prefix;
  readonly ttlMs: number;
  /** Billed at twice the price of input, as Anthropic's hour and GPT-6.2 Sol's 12 hours are. */
  readonly long?: boolean;
}

/** Where a request looks in the cache and where it writes. */
export interface CachePlan {
  readonly prefixes: readonly Prefix[];
  readonly reads: readonly Prefix[];
  readonly writes: readonly CacheWrite[];
  readonly minTokens: number;
  /** Set for a cache that writes for free, and counts hits in multiples of this. */
  readonly freeStep?: number;
}

export interface Quote {
  readonly usage: Usage;
  readonly longWriteTokens: number;
  readonly inputCost: number;
  /** Makes what the request writes readable by others. */
  commit(): void;
}

export function sizeOf(plan: CachePlan): number {
  return plan.prefixes.at(-1)?.tokens ?? 0;
}

function longest(prefixes: readonly Prefix[], atLeast: number): number {
  return prefixes.reduce((most, { tokens }) => Math.max(most, tokens), atLeast);
}

export class PromptCache {
  readonly #entries = new Map<string, { readonly ttlMs: number; usedAt: number }>();
  readonly #seen = new Set<string>();

  /** Prices a request against the cache as it is when the request starts. */
  quote(plan: CachePlan, now: number): Quote {
    const hits = plan.reads.filter((prefix) => this.#refresh(prefix, now));
    const writes = plan.writes.filter(({ prefix }) => prefix.tokens >= plan.minTokens);
    const hit = longest(hits, 0);
    const read = plan.freeStep ? hit - (hit % plan.freeStep) : hit;
    const billed = (some: readonly CacheWrite[]): number => {
      const prefixes = some.map(({ prefix }) => prefix);
      return plan.freeStep ? 0 : longest(prefixes, read) - read;
    };
    const written = billed(writes);
    const long = billed(writes.filter((write) => write.long));
    const plain = sizeOf(plan) - read - written;
    return {
      usage: {
        inputTokens: plain,
        cacheReadTokens: read,
        cacheWriteTokens: written,
        ...(long > 0 && { longCacheWriteTokens: long }),
        outputTokens: 0,
      },
      longWriteTokens: long,
      inputCost: plain + read * READ_PRICE + (written - long) * WRITE_PRICE + long * LONG_WRITE_PRICE,
      commit: () => {
        for (const { prefix, ttlMs } of writes) {
          if (!this.#refresh(prefix, now)) this.#entries.set(prefix.scope + prefix.content, { ttlMs, usedAt: now });
        }
      },
    };
  }

  /** What the request would cost if each distinct prefix were written once and read ever after. */
  floor(plan: CachePlan): number {
    const known = plan.prefixes.findLastIndex(({ content }) => this.#seen.has(content));
    for (const { content } of plan.prefixes.slice(known + 1)) this.#seen.add(content);
    const read = plan.prefixes[known]?.tokens ?? 0;
    return read * READ_PRICE + (sizeOf(plan) - read) * WRITE_PRICE;
  }

  /** Whether the entry is alive. If so, its lifetime starts again. */
  #refresh({ scope, content }: Prefix, now: number): boolean {
    const entry = this.#entries.get(scope + content);
    if (!entry || entry.usedAt + entry.ttlMs <= now) return false;
    entry.usedAt = Math.max(entry.usedAt, now);
    return true;
  }
}
