// What a turn that detaches must carry from one process to the next.
import { BATCH_NOTES } from "@convoke/batch";
import { openJournal } from "@convoke/core";
import { anthropic } from "@convoke/providers-anthropic";
import { createRuntime, defineTool } from "@convoke/runtime";
import { scriptedProvider, startSimulator } from "@convoke/testkit";
import { expect, onTestFinished, test } from "vitest";

const PRICE = { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 };
const usage = { inputTokens: 100, outputTokens: 100, cacheReadTokens: 0, cacheWriteTokens: 0 };
/** What one request with that usage costs in a batch. */
const EACH = 0.0006;
const DETACH = { sessionId: "s", tier: "batch", detach: true };
const WORKER = { agent: "worker" };
const answer = () => ({ text: "done", usage });

async function setUp(script, { batch, ...options } = {}) {
  const provider = scriptedProvider(script, {
    name: "vendor",
    batch: { hold: true, ...batch },
    maxOutputTokens: 32_000,
  });
  const runtime = await createRuntime({
    model: "vendor/m",
    models: { "vendor/m": PRICE },
    providers: [provider],
    agents: [{ name: "worker", description: "Works.", prompt: "You work." }],
    batchPollMs: 10,
    retry: { delayMs: 1, attempts: 3 },
    ...options,
  });
  onTestFinished(() => runtime.close());
  /** Plays a scheduled job, with a vendor that ends its batches in between. */
  async function toTheEnd(first, again = () => runtime.resume("s", DETACH)) {
    let result = await first;
    for (let resumes = 0; result.status === "waiting" && resumes < 12; resumes++) {
      for (const each of provider.batches) await each.release();
      result = await again();
    }
    return result;
  }
  return { provider, runtime, toTheEnd };
}

test.each(["in a row", "side by side"])(
  "side calls that are alike, made %s, are each paid and counted once",
  async (how) => {
    const request = {
      system: "Side.",
      tools: [],
      messages: [{ role: "user", content: [{ type: "text", text: "Hm?" }] }],
    };
    async function execute(_input, { run }) {
      const ask = () => run.callModel("opinion", request);
      const replies =
        how === "in a row" ? [await ask(), await ask(), await ask()] : await Promise.all([ask(), ask(), ask()]);
      return replies.map(({ message }) => message.content[0].text).join();
    }
    let opinions = 0;
    function script({ system, turn, results }) {
      if (system === "Side.") return { text: String(++opinions), usage };
      return turn === 0 ? { calls: [{ name: "poll", input: {} }], usage } : { text: results[0].text, usage };
    }
    const tools = [defineTool({ name: "poll", description: "Asks.", readOnly: true, execute })];
    const { runtime, toTheEnd } = await setUp(script, { tools });
    const budget = { key: "k", maxCost: 5 };
    const result = await toTheEnd(runtime.run("go", { ...DETACH, budget }));
    expect([result.status, result.text, result.usage.incomplete]).toEqual(["completed", "1,2,3", undefined]);
    expect([result.usage.cost, (await runtime.spent(budget)).cost]).toEqual(Array(2).fill(expect.closeTo(5 * EACH, 9)));
  },
);

test("a request that always fails uses up its attempts, though each is made by another resume", async () => {
  const { provider, runtime, toTheEnd } = await setUp(answer, { batch: { skip: () => "expired" } });
  expect([(await toTheEnd(runtime.run("go", DETACH))).status, provider.batches.length]).toEqual(["failed", 3]);
});

test("a request that is sent again with a lower cap is within the budget", async () => {
  function script() {
    const { maxOutputTokens } = provider.requests.at(-1).request;
    if (provider.requests.length === 1) return { fault: { status: 400, message: `max_tokens: 32000 > 20000` } };
    return { text: "done", usage: { ...usage, outputTokens: maxOutputTokens } };
  }
  const { provider, runtime, toTheEnd } = await setUp(script);
  const result = await toTheEnd(runtime.run("go", { ...DETACH, limits: { maxCost: 0.05 } }));
  expect(provider.requests).toHaveLength(2);
  expect(result.usage.cost).toBeLessThanOrEqual(0.05);
});

test.each([
  ["is asked for again if the resume has raised the budget", { maxCost: 1 }, { status: "completed" }],
  [
    "stops the turn at its budget, and does not fail its agent",
    undefined,
    { status: "limit", limit: "cost", lost: [] },
  ],
])("a reply that the budget cut in a detached batch %s", async (_, limits, expected) => {
  const { runtime, toTheEnd } = await setUp(() => "word".repeat(3000));
  const work = (w) => w.agent("a", WORKER);
  const first = runtime.workflow(work, { ...DETACH, limits: { maxCost: 0.01 } });
  expect(await toTheEnd(first, () => runtime.workflow(work, { ...DETACH, limits }))).toMatchObject(expected);
});

test("a batch is cancelled when its turn ends before any agent has come back to it", async () => {
  const { provider, runtime } = await setUp(answer);
  await runtime.workflow((w) => w.agent("a", WORKER), DETACH);
  expect((await runtime.workflow(() => "enough", DETACH)).status).toBe("completed");
  expect(provider.batches[0].stopped).toBe("cancelled");
});

test("a cancel that did not reach the vendor is sent again", async () => {
  let isDown = true;
  const onStep = (step) => (step === "cancel" && isDown ? "drop" : undefined);
  const { provider, runtime } = await setUp(answer, { batch: { onStep } });
  await runtime.run("go", DETACH);
  await expect(runtime.cancel("s")).rejects.toThrow("connection closed");
  isDown = false;
  await runtime.cancel("s");
  expect(provider.batches[0].stopped).toBe("cancelled");
});

test("to stop one agent after a resume does not cancel the batch of one that has yet to come back", async () => {
  let polls = 0;
  function onStep(step) {
    if (step === "poll") polls += 1;
  }
  const { provider, runtime } = await setUp(answer, { batch: { onStep } });
  await runtime.workflow((w) => Promise.all([w.agent("a", WORKER), w.agent("b", WORKER)]), DETACH);
  polls = 0;
  let runId;
  const onEvent = (event) => {
    if (event.type === "run-resume" && event.runId !== "lead") runId ??= event.runId;
  };
  async function late(w) {
    await w.agent("a", WORKER);
    await provider.batches[0].release();
    return (await w.agent("b", WORKER)).status;
  }
  const running = runtime.workflow((w) => w.map([0], () => late(w).catch(() => provider.batches[0].release())), {
    sessionId: "s",
    onEvent,
  });
  await expect.poll(() => polls).toBeGreaterThan(0);
  await runtime.cancel("s", { runId });
  await running;
  expect([provider.batches[0].stopped, provider.requests.length]).toEqual([undefined, 2]);
});

test("a workflow that one agent stops at the budget first collects what is under way", async () => {
  const { provider, runtime, toTheEnd } = await setUp(answer);
  const code = (w) => w.map(["small", "large ".repeat(30_000)], (task) => w.agent(task, WORKER));
  const go = () => runtime.workflow(code, { ...DETACH, limits: { maxCost: 0.05 } });
  const result = await toTheEnd(go(), go);
  expect([result.status, provider.batches.map(({ stopped }) => stopped)]).toEqual(["limit", [undefined]]);
  expect(result.usage.cost).toBeCloseTo(EACH, 9);
});

test.each([-9, 9])("a submission with no answer is found on a machine whose clock is %i hours off", async (hours) => {
  const batch = { onStep: (step) => (step === "created" && sim.batches.length === 1 ? "drop" : undefined) };
  const sim = await startSimulator({ script: () => "done", now: () => Date.now() - hours * 3_600_000, batch });
  onTestFinished(() => sim.close());
  const providers = [anthropic({ apiKey: "none", baseURL: sim.url })];
  const { runtime } = await setUp(answer, { providers, model: "anthropic/claude-sonnet-5-6" });
  expect([(await runtime.run("go", { tier: "batch" })).text, sim.batches.length]).toEqual(["done", 1]);
});

test("a batch that has ended, and whose results are gone, can be given up", async () => {
  let isGone = false;
  const onStep = (step) => (isGone && step === "results" ? { status: 404 } : undefined);
  const { provider, runtime } = await setUp(answer, { batch: { onStep } });
  const go = (options) => runtime.workflow((w) => w.agent("a", WORKER), { ...DETACH, ...options });
  await go();
  await provider.batches[0].release();
  // As a process leaves it that dies between the download and the reply.
  const key = { userId: "default", sessionId: "s" };
  const [submitted] = await runtime.store.read(key, { stream: "batch", only: "last" });
  await openJournal(runtime.store, key).append("batch", "lead", [
    BATCH_NOTES.entry({ ...submitted.data, state: "ended" }),
  ]);
  isGone = true;
  expect((await go()).reason).toContain("cannot be read");
  expect((await go({ tier: "standard", detach: false })).status).toBe("completed");
});

test("a batch is cancelled when its turn ends at the budget", async () => {
  const { provider, runtime } = await setUp(answer);
  await runtime.workflow((w) => w.agent("a", WORKER), DETACH);
  const result = await runtime.workflow((w) => w.agent("b", WORKER), { ...DETACH, limits: { maxCost: 0.0001 } });
  expect([result.status, provider.batches[0].stopped]).toEqual(["limit", "cancelled"]);
});

test("a resume does not send a refused request again while its repair is under way", async () => {
  const isPoisoned = ({ messages }) => JSON.stringify(messages).includes("poison");
  function script(request) {
    if (isPoisoned(request)) return { fault: { status: 400 } };
    return request.turn === 0 ? { calls: [{ name: "look", input: {} }], usage } : answer();
  }
  const tools = [defineTool({ name: "look", description: "Looks.", readOnly: true, execute: () => "poison" })];
  const { provider, runtime, toTheEnd } = await setUp(script, { tools });
  expect((await toTheEnd(runtime.run("go", DETACH))).status).toBe("completed");
  // The request itself, and the two trials that confirm the refusal.
  expect(provider.requests.filter(isPoisoned)).toHaveLength(3);
});
