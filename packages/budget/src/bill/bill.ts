import { type Entry, type EntryOf, type Journal, LEAD_RUN, type Usage } from "@convoke/core";
import { addUsage, NO_USAGE, promptTokens, scan, totalTokens, USUAL_RATES, WARM_UP } from "@convoke/core/helpers";
import { type FactsOf, modelFacts } from "../facts.js";
import { BILL_PARTS, type BillPartName, costsOf, type Rates, ratesFor, SEARCH_PRICE } from "../price.js";
import { missOf, WASTE_TEXTS, type Waste, type WasteKind } from "./waste.js";

export interface BillPart {
  /** Tokens, or searches. */
  readonly count: number;
  readonly cost: number;
}

/** Where a session's dollars went. */
export interface Bill {
  /** The sum over all calls of the session. */
  readonly usage: Usage;
  /** The dollars of all calls whose price is known, which the parts add up to. If all are, it is `usage.cost`. */
  readonly cost: number;
  readonly parts: Readonly<Record<BillPartName, BillPart>>;
  /** The tokens that the parts count and have no dollars for. */
  readonly unpriced?: { readonly tokens: number; readonly models: readonly string[] };
  /** The rates of some calls are not on record, so their cost is shared among the parts by estimate. */
  readonly estimated?: true;
  /** Against plain input at the standard tier. `cache` is net of what writes cost extra, and may be negative. */
  readonly saved: { readonly cache: number; readonly tier: number };
  /** The largest first. They overlap, so they do not add up. */
  readonly avoidable: readonly Waste[];
}

export interface BillBuilder {
  /** Takes a session's next entries, in order. It needs those of turns, model calls and ends, and ignores the rest. */
  add(entries: readonly Entry[]): Promise<void>;
  bill(): Bill;
}

type Call = EntryOf<"reply" | "retry" | "side-call">;

const BILL_TYPES: readonly Entry["type"][] = ["turn-start", "reply", "retry", "side-call", "run-end"];

const BATCH_DISCOUNT = 0.5;
const HAS_BATCHES = /^(anthropic|openai)\//;
/** A smaller share of the bill is not worth anyone's attention. */
const LEAST_WASTE_SHARE = 0.01;

const isCall = (entry: Entry): entry is Call =>
  entry.type === "reply" || entry.type === "retry" || entry.type === "side-call";

const sum = (costs: Readonly<Record<BillPartName, number>>): number =>
  BILL_PARTS.reduce((total, name) => total + costs[name], 0);

/** Works out a bill from entries as they come. Its memory grows only with the runs that have not ended. */
export function createBill(factsOf: FactsOf = modelFacts()): BillBuilder {
  let usage = NO_USAGE;
  const costs = { output: 0, input: 0, cacheWrites: 0, cacheReads: 0, searches: 0 };
  const saved = { cache: 0, tier: 0 };
  const unpriced = { tokens: 0, models: new Set<string>() };
  const waste = new Map<WasteKind, { cost: number; calls: number }>();
  /** The size and cost of the last reply of each run. */
  const last = new Map<string, { readonly prompt: number; readonly cost: number }>();
  let estimated = false;
  let userTurn = 0;
  /** The user turns in which the lead's model spoke. A workflow has none, however often it is run. */
  const answeredTurns = new Set<number>();

  function addWaste(kind: WasteKind, cost: number): void {
    const before = waste.get(kind) ?? { cost: 0, calls: 0 };
    if (cost > 0) waste.set(kind, { cost: before.cost + cost, calls: before.calls + 1 });
  }

  function addPriced(call: Call, used: Usage, cost: number, known: Rates | undefined): void {
    const rates = known && sum(costsOf(used, known)) > 0 ? known : USUAL_RATES;
    const listed = costsOf(used, rates);
    // The recorded cost is the bill, also where a server reported it or prices have changed since.
    const searches = Math.min(cost, (used.webSearches ?? 0) * SEARCH_PRICE);
    const forTokens = cost - searches;
    const listedForTokens = sum(listed) - listed.searches;
    const scale = listedForTokens > 0 ? forTokens / listedForTokens : 0;
    if (cost > 0 && (rates !== known || Math.abs(sum(listed) - cost) > cost * 1e-6)) estimated = true;
    for (const name of BILL_PARTS) costs[name] += name === "searches" ? searches : listed[name] * scale;
    if (listedForTokens === 0) costs.input += forTokens;

    const costIf = (change: Partial<Usage>): number =>
      sum(costsOf({ ...used, webSearches: 0, ...change }, rates)) * scale;
    const factor = used.priceFactor ?? 1;
    const standard = factor < 1 ? { priceFactor: 1 } : {};
    const uncached = { inputTokens: promptTokens(used), cacheReadTokens: 0, cacheWriteTokens: 0 };
    const atStandard = costIf(standard);
    saved.tier += factor < 1 ? atStandard - forTokens : 0;
    saved.cache += costIf({ ...standard, ...uncached, longCacheWriteTokens: 0 }) - atStandard;

    if (factor > 1) addWaste("surcharge", forTokens - forTokens / factor);
    // A batch's warm-up must be sent in the standard tier, so its price is no waste.
    const isForBatch = call.type === "side-call" && call.purpose === WARM_UP;
    if (factor >= 1 && !isForBatch && HAS_BATCHES.test(call.model))
      addWaste("standard-tier", forTokens * BATCH_DISCOUNT);
    if (call.type === "retry") addWaste("failed-attempts", cost);
    const previous = last.get(call.runId)?.prompt;
    const miss = call.type === "reply" && missOf(used, previous ?? 0);
    const notRead = used.inputTokens + used.cacheWriteTokens;
    if (!miss || notRead === 0) return;
    // A fork's first request follows its parent's, of which nearly all would have been read.
    const missed = previous === undefined ? notRead : Math.min(notRead, previous - used.cacheReadTokens);
    const ifRead = costIf({ ...NO_USAGE, longCacheWriteTokens: 0, cacheReadTokens: missed });
    addWaste(miss, (listed.input + listed.cacheWrites) * scale * (missed / notRead) - ifRead);
  }

  async function listedRates(model: string, used: Usage): Promise<Rates | undefined> {
    const { price } = await factsOf({ id: model });
    return price && ratesFor(used, price);
  }

  return {
    async add(entries) {
      for (const entry of entries) {
        if (entry.type === "turn-start" && entry.runId === LEAD_RUN) userTurn += 1;
        if (entry.type === "reply" && entry.runId === LEAD_RUN) answeredTurns.add(userTurn);
        if (entry.type === "run-end" && entry.runId !== LEAD_RUN) last.delete(entry.runId);
        if (!isCall(entry)) continue;
        if (entry.type === "retry" && entry.withdraws) addWaste("withdrawn-answers", last.get(entry.runId)?.cost ?? 0);
        const used = entry.usage;
        if (!used) continue;
        usage = addUsage(usage, used);
        if (used.cost) addPriced(entry, used, used.cost, used.rates ?? (await listedRates(entry.model, used)));
        else if (used.cost === undefined && totalTokens(used) > 0) {
          unpriced.tokens += totalTokens(used);
          unpriced.models.add(entry.model);
        }
        if (entry.type === "reply") last.set(entry.runId, { prompt: promptTokens(used), cost: used.cost ?? 0 });
      }
    },

    bill() {
      const cost = usage.cost ?? sum(costs);
      // A conversation cannot wait for a batch, and a batch writes its shared prompt at the standard tier on purpose.
      const couldBatch = answeredTurns.size <= 1 && saved.tier === 0;
      const isWorthTelling = (each: Waste): boolean =>
        each.cost >= cost * LEAST_WASTE_SHARE && (each.kind !== "standard-tier" || couldBatch);
      return {
        usage,
        cost,
        parts: {
          output: { count: usage.outputTokens, cost: costs.output },
          input: { count: usage.inputTokens, cost: costs.input },
          cacheWrites: { count: usage.cacheWriteTokens, cost: costs.cacheWrites },
          cacheReads: { count: usage.cacheReadTokens, cost: costs.cacheReads },
          searches: { count: usage.webSearches ?? 0, cost: costs.searches },
        },
        ...(unpriced.tokens > 0 && { unpriced: { tokens: unpriced.tokens, models: [...unpriced.models] } }),
        ...(estimated && { estimated }),
        saved: { ...saved },
        avoidable: [...waste]
          .map(([kind, amount]): Waste => ({ kind, ...amount, ...WASTE_TEXTS[kind] }))
          .filter(isWorthTelling)
          .sort((a, b) => b.cost - a.cost),
      };
    },
  };
}

/** Returns a function that gives the session's bill as it now stands. Each call reads only what is new. */
export function followBill(journal: Pick<Journal, "read">, factsOf?: FactsOf): () => Promise<Bill> {
  const builder = createBill(factsOf);
  let after = 0;
  let reading: Promise<unknown> = Promise.resolve();

  async function catchUp(): Promise<Bill> {
    for await (const page of scan(journal, { types: BILL_TYPES, after })) {
      await builder.add(page);
      after = page.at(-1)?.seq ?? after;
    }
    return builder.bill();
  }

  return () => {
    // One read at a time, or an entry would be counted twice.
    const bill = reading.then(catchUp, catchUp);
    reading = bill;
    return bill;
  };
}

export function readBill(journal: Pick<Journal, "read">, factsOf?: FactsOf): Promise<Bill> {
  return followBill(journal, factsOf)();
}
