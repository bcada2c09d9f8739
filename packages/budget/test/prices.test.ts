import { costOf, KNOWN_MODELS, modelFacts } from "@convoke/budget";
import { addUsage, NO_USAGE } from "@convoke/core/helpers";
import { LIST_PRICES } from "@convoke/testkit";
import { calcPrice } from "@pydantic/genai-prices";
import { expect, it, onTestFinished, vi } from "vitest";
import { call, fanOut, spec, team, words } from "./team.js";

const factsOf = (id, overrides) => modelFacts(overrides)({ id });

it.each([
  ...["fable-5-1", "opus-5-5", "opus-5", "opus-4-8", "sonnet-5-5", "sonnet-5", "sonnet-4-5", "haiku-5-5"].map(
    (name) => `anthropic/claude-${name}`,
  ),
  ...["6.1-sol", "6-luna", "5.4-mini", "5.4-nano", "5.2", "5.1", "4o"].map((name) => `openai/gpt-${name}`),
])("agrees with genai-prices on %s, in each tier", async (id) => {
  const { price } = await factsOf(id);
  const [providerId, name] = id.split("/");
  for (const prompt of [5000, 150_000, 400_000]) {
    const usage = { inputTokens: prompt - 3000, cacheReadTokens: 2000, cacheWriteTokens: 1000, outputTokens: 700 };
    const theirs = { input_tokens: prompt, cache_read_tokens: 2000, cache_write_tokens: 1000, output_tokens: 700 };
    expect(costOf(usage, price)).toBeCloseTo(calcPrice(theirs, name, { providerId }).total_price, 9);
  }
});

const idOf = (name: string): string => `${name.startsWith("claude") ? "anthropic" : "openai"}/${name}`;

// A model that the simulator lacks is billed at a stand-in price, which a benchmark would publish as the vendor's.
it.each([...new Set([...KNOWN_MODELS.keys(), ...LIST_PRICES.keys()])])(
  "agrees with the simulator on %s",
  async (name) => {
    const { input, output, cacheRead } = (await factsOf(idOf(name))).price;
    expect(LIST_PRICES.get(name)).toEqual({ input, output, cacheRead });
  },
);

it.each([
  ["gpt-6.2-sol", 280_000],
  ["gpt-5.2", 5000],
  ["claude-haiku-5-5", 110_000],
])("counts what the simulator bills on %s for a write and a read of %d tokens", async (name, tokens) => {
  const { sim, open } = await team([call("work"), "Done."], { model: idOf(name) });
  const { usage } = await open().run(words(tokens));
  expect(usage.cacheReadTokens).toBeGreaterThan(0);
  expect(usage.cost).toBeCloseTo(sim.bill().dollars, 9);
});

it("gives windows and price steps, and nothing for a model that it does not know", async () => {
  expect(await factsOf("anthropic/claude-haiku-5-5")).toMatchObject({ contextWindow: 1e6, priceStep: 100_000 });
  expect(await factsOf("compatible/gpt-4o")).toMatchObject({ contextWindow: 128_000, price: { input: 2.5 } });
  for (const id of ["compatible/constructor", "mine/gpt-6.2-sol"]) expect((await factsOf(id)).price).toBeUndefined();
});

it("takes the dearest hour of a price that goes by the time of day", async () => {
  expect((await factsOf("deepseek/deepseek-chat")).price).toMatchObject({ input: 0.27, output: 1.1 });
});

it("takes overrides by id or name, and refuses those that make no sense", async () => {
  const overrides = { mine: { input: 4, output: 8 }, "openai/gpt-4o": { contextWindow: 9000 } };
  expect((await factsOf("any/mine", overrides)).price).toEqual({ input: 4, output: 8, cacheRead: 4, cacheWrite: 5 });
  expect(await factsOf("openai/gpt-4o", overrides)).toMatchObject({ contextWindow: 9000, price: { input: 2.5 } });
  for (const bad of [{ input: 1 }, { input: -1, output: 1 }, { input: "1", output: 1 }, { inptu: 1 }]) {
    expect(() => modelFacts({ mine: bad })).toThrow(/"mine" of "models"/);
  }
});

it("runs a local model for nothing", async () => {
  const { run } = await team(["Hi."], {
    model: "compatible/gpt-4o",
    provider: { local: true },
    limits: { maxCost: 0 },
  });
  expect(await run()).toMatchObject({ status: "completed", usage: { cost: 0 } });
});

it("leaves a sum unknown if a part of it is", async () => {
  const { run, of } = await team(fanOut(1, () => "Hi.", { fields: { models: ["compatible/unheard-of"] } }));
  expect((await run()).usage).not.toHaveProperty("cost");
  expect(of("run-end").map(({ usage }) => usage.cost)).toEqual([undefined, expect.any(Number)]);
  const known = { ...NO_USAGE, inputTokens: 1, cost: 2 };
  expect([known, { ...NO_USAGE, inputTokens: 1 }, known].reduce((a, b) => addUsage(a, b)).cost).toBeUndefined();
});

it("reserves at the dearer tier for a prompt that may reach it", async () => {
  const lead = spec("main", { body: words(101_000) });
  const { run, sim } = await team(() => words(40_000), { model: "anthropic/claude-haiku-5-5", lead });
  const { usage } = await run({ limits: { maxCost: 0.3 } });
  expect(sim.requests[0].body.max_tokens).toBeLessThan(20_000);
  expect(usage.cost).toBeGreaterThan(0.1);
});

it("says why a request missed the cache, and nothing when it did not", async () => {
  const missesOf = async (body, options) => {
    const { run, of } = await team([call("work"), "Hi."], { lead: spec("main", { body }), ...options });
    await run();
    return of("reply").map(({ usage }) => usage.cacheMiss);
  };
  let count = 0;
  const meddler = {
    name: "meddler",
    wrapModel: (_run, call, next) => next({ ...call, request: { ...call.request, system: count++ + words(2000) } }),
  };
  expect(await missesOf(words(2000))).toEqual([undefined, undefined]);
  expect((await missesOf("Short."))[1]).toMatch(/below the 512 tokens/);
  expect((await missesOf("", { plugins: [meddler], model: "openai/gpt-6.2-sol" }))[1]).toMatch(
    /^system changed at character 0/,
  );
});

it("blames a miss on a rebuilt head, or on the time that has passed", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  let body = words(2000);
  const { run, of } = await team(() => "Hi.", {
    lead: () => spec("main", { body }),
    simulator: { now: () => Date.now() },
  });
  await run();
  vi.setSystemTime(Date.now() + 400_000);
  await run();
  body = `New. ${body}`;
  await run();
  expect(of("reply").map(({ usage }) => usage.cacheMiss)).toEqual([
    undefined,
    "it expired: 400 s passed, and it lasts 300 s",
    "the system prompt and tools were rebuilt",
  ]);
});

it.each([
  ["openai/gpt-6.2-astra", 8],
  ["openrouter/anthropic/claude-sonnet-5.6", 2],
  ["compatible/openai/gpt-6.3-astra", 8],
  ["openai/global.openai.gpt-6.2-sol", 2],
  ["openai/us.openai.gpt-6.1-sol", 2.2],
  ["anthropic/anthropic.claude-opus-5-6", 4.4],
  ["anthropic/eu.anthropic.claude-haiku-4-5-20251001-v1:0", 1.1],
  ["openai/prod", 1],
])("%s costs $%d for a million input tokens", async (id, input) => {
  const { price } = await modelFacts({ prod: { baseModel: "gpt-6.1-terra" } })({ id });
  expect(price.input).toBeCloseTo(input);
});

it.each([
  ["bedrock/anthropic.claude-sonnet-5-6", 2.2, 1_000_000],
  ["bedrock/global.anthropic.claude-sonnet-4-6-v1:0", 3, 1_000_000],
  ["bedrock-gpt/openai.gpt-6.2-sol", 2.2, 922_000],
  ["vertex/claude-opus-5-6", 4, 1_000_000],
  ["vertex-regional/claude-opus-5-6", 4.4, 1_000_000],
  ["vertex/claude-haiku-4-5@20251001", 1, 200_000],
  ["vertex-gpt/gpt-6.2-sol", 2, 922_000],
  ["azure-claude/claude-sonnet-5-6", 2, 1_000_000],
  ["azure/prod", 1, 922_000],
])("on a cloud, %s costs $%d and has a window of %d", async (id, input, window) => {
  const { price, contextWindow } = await factsOf(id, { prod: { baseModel: "gpt-6.1-terra" } });
  expect([price.input, contextWindow]).toEqual([expect.closeTo(input), window]);
});

it.each(["azure/staging", "bedrock/openai.gpt-oss-120b", "vertex/claude-unheard-of"])(
  "%s has no known price",
  async (id) => {
    expect((await factsOf(id)).price).toBeUndefined();
  },
);
