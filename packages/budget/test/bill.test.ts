import { costOf, createBill, describeBill, followBill, formatBill, readBill } from "@convoke/budget";
import { memoryStore, openJournal } from "@convoke/core";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { APIS, call, fanOut, SONNET, spec, team, words } from "./team.js";

const PRICE = { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 };
const NONE = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
const close = (value) => expect.closeTo(value, 9);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function reply(tokens, more = {}) {
  const usage = { ...NONE, ...tokens };
  return { type: "reply", runId: "lead", model: SONNET, usage: { cost: costOf(usage, PRICE), ...usage }, ...more };
}

async function billOf(...entries) {
  const builder = createBill();
  await builder.add(entries);
  return builder.bill();
}

async function session(script, options) {
  const store = memoryStore();
  const played = await team(script, { store, ...options });
  return { ...played, journal: openJournal(store, { userId: "default", sessionId: "s" }) };
}

test.each(APIS)("the parts are the simulator's tokens at the user's own price, on %s", async (model) => {
  const own = { input: 3, output: 7, cacheRead: 1, cacheWrite: 4 };
  const worker = ({ turn }) => (turn ? words(50) : call("work"));
  const script = fanOut(3, worker, { fields: { body: words(3000) } });
  const { run, sim, journal } = await session(script, { model, models: { [model]: own } });
  const follow = followBill(journal);
  const [{ usage }] = await Promise.all([run(), follow()]);
  const [bill] = await Promise.all([follow(), follow()]);
  const billed = sim.bill();
  expect(bill).toEqual(await readBill(journal));
  expect(bill).toMatchObject({
    cost: close(usage.cost),
    parts: {
      output: { count: billed.outputTokens, cost: close((billed.outputTokens * 7) / 1e6) },
      input: { count: billed.inputTokens, cost: close((billed.inputTokens * 3) / 1e6) },
      cacheWrites: { count: billed.cacheWriteTokens, cost: close((billed.cacheWriteTokens * 4) / 1e6) },
      cacheReads: { count: billed.cacheReadTokens, cost: close(billed.cacheReadTokens / 1e6) },
    },
    saved: { cache: close((billed.cacheReadTokens * 2 - billed.cacheWriteTokens) / 1e6), tier: 0 },
  });
  expect(bill.estimated).toBeUndefined();
});

test.each([
  ["cache-expired", () => void vi.setSystemTime(Date.now() + 7_200_000)],
  ["model-changed", () => ({ model: "anthropic/claude-sonnet-5-5" })],
])("a conversation's largest avoidable cost is %s", async (kind, between) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const lead = spec("main", { body: words(20_000) });
  const { run, journal } = await session(() => "ok", { lead, simulator: { now: () => Date.now() } });
  await run();
  await run(between());
  const { avoidable } = await readBill(journal);
  expect(avoidable).toMatchObject([{ kind, calls: 1, cost: expect.closeTo((20_000 * 2.4) / 1e6, 3) }]);
});

test("a batch's savings are told apart from the cache's, with long writes and searches", async () => {
  const tokens = { cacheReadTokens: 1e6, cacheWriteTokens: 1e5, longCacheWriteTokens: 1e5, outputTokens: 1e5 };
  const bill = await billOf(reply({ ...tokens, webSearches: 3, tier: "batch", priceFactor: 0.5 }));
  expect(formatBill(bill)).toBe(
    [
      "  Output          100,000 tokens  $0.5000  64%",
      "  Cache writes    100,000 tokens  $0.2000  26%",
      "  Cache reads   1,000,000 tokens  $0.0500   6%",
      "  Web searches                 3  $0.0300   4%",
      "  Total                           $0.7800",
      "Saved: $1.7000 by the cache, and $0.7500 by a cheaper tier.",
    ].join("\n"),
  );
});

test.each([
  ["standard-tier", 0.5, [reply({ outputTokens: 1e5 })]],
  ["surcharge", 2, [reply({ outputTokens: 2e5, priceFactor: 2 }, { model: "azure/gpt-6.2-sol" })]],
  ["failed-attempts", 1, [reply({ outputTokens: 1e5 }, { type: "retry" })]],
  ["withdrawn-answers", 1, [reply({ outputTokens: 1e5 }), { type: "retry", runId: "lead", withdraws: 1 }]],
  ["not-cached", 0.19, [1e5, 11e4].map((inputTokens) => reply({ inputTokens }, { model: "compatible/gpt-6.2-sol" }))],
])("names %s", async (kind, cost, entries) => {
  expect((await billOf(...entries)).avoidable[0]).toMatchObject({ kind, cost: close(cost) });
});

test("a batch is not blamed for its misses, or for the request that wrote its prompt", async () => {
  const missed = reply({ inputTokens: 1e5, tier: "batch", priceFactor: 0.5 });
  expect((await billOf(reply({ cacheWriteTokens: 1e5 }), missed, missed)).avoidable).toEqual([]);
  const warmUp = reply({ cacheWriteTokens: 1e5 }, { type: "side-call", purpose: "cache-warm-up" });
  expect((await billOf(warmUp)).avoidable).toEqual([]);
});

test("tokens of an unknown price are counted, and no dollars are made up for them", async () => {
  const unknown = reply({ inputTokens: 700, cost: undefined }, { model: "compatible/\u001b[31mmine" });
  expect(formatBill(await billOf(unknown))).toMatch(/^ {2}Fresh input {2}700 tokens\nNo price is known for 700 [^$]*$/);
  expect(formatBill(await billOf(unknown))).not.toContain("\u001b");
  const mixed = await billOf(unknown, reply({ outputTokens: 1e5 }));
  expect(mixed).toMatchObject({ cost: 1, unpriced: { tokens: 700 } });
  expect(describeBill(mixed).rows.at(-1)).toEqual(["Total, at least", "", "$1.00", ""]);
  expect(formatBill(await billOf())).toBe("");
});

test("the parts add up to the recorded cost, as numbers and as printed, whatever rates are on record", async () => {
  const count = fc.nat(400_000);
  const tokens = fc.record(
    {
      ...Object.fromEntries(Object.keys(NONE).map((key) => [key, count])),
      webSearches: fc.nat(3),
      priceFactor: fc.constantFrom(0.5, 1.1),
      cost: fc.nat(1e6).map((millionths) => millionths / 1e6),
    },
    { requiredKeys: [] },
  );
  const calls = fc.array(fc.tuple(tokens, fc.constantFrom(SONNET, "other/unknown")), { minLength: 1 });
  const property = fc.asyncProperty(calls, async (each) => {
    const entries = each.map(([used, model]) => reply(used, { model }));
    const bill = await billOf(...entries);
    expect(sum(Object.values(bill.parts).map(({ cost }) => cost))).toBeCloseTo(bill.cost, 9);
    expect(bill.cost).toBeCloseTo(sum(entries.map(({ usage }) => usage.cost)), 9);
    const [total = 0, ...parts] = describeBill(bill)
      .rows.map(([, , cost]) => Number(cost.slice(1)))
      .reverse();
    expect(sum(parts)).toBeCloseTo(total, 9);
    for (const { cost } of bill.avoidable) expect(cost).toBeLessThanOrEqual(bill.cost + 1e-9);
  });
  await fc.assert(property, { seed: 17, numRuns: 200 });
});
