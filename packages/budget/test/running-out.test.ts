import { textOf } from "@convoke/core";
import { expect, it } from "vitest";
import { call, fanOut, isLead, spec, team, words } from "./team.js";

const steps =
  (count) =>
  ({ turn, task }) =>
    turn < count ? { text: words(500), ...call("work") } : `${task} done`;

it("returns what a child has when its own budget is used, and spares the rest", async () => {
  const worker = () => ({ text: `So far: ${words(300)}`, ...call("work") });
  const { run, billed, of } = await team(fanOut(2, worker, { fields: { maxTokens: 8000 } }));
  const { status, text } = await run();
  expect(status).toBe("completed");
  expect(text).toMatch(/limit \(tokens\).*8,000 tokens for "worker".*\nPartial output.*\nSo far/);
  expect(of("run-end").map(({ status }) => status)).toEqual(["limit", "limit", "completed"]);
  expect(of("run-end").map(({ budget }) => budget)).toEqual(["agent", "agent", undefined]);
  for (const name of ["w0", "w1"]) expect(billed(({ task }) => task === name).maxTokens).toBeLessThanOrEqual(8000);
});

it("counts a grandchild against every ancestor, whatever its own spec allows", async () => {
  const worker = (request) =>
    request.task === "w0" ? call("start", { task: "deep", fields: { maxCost: 5 } }) : steps(99)(request);
  const { run, billed, of } = await team(fanOut(1, worker, { fields: { maxCost: 0.05 } }));
  expect((await run()).status).toBe("completed");
  const spent = billed((request) => !isLead(request)).maxCost;
  expect(spent).toBeLessThanOrEqual(0.05);
  expect(spent).toBeGreaterThan(0.04);
  expect(of("run-end").at(-2).subtreeUsage.cost).toBeCloseTo(spent, 9);
});

it("gives forks no allowance of their own, and measures their prompt by their parent's", async () => {
  const fork = { name: "start", input: { fork: true } };
  const script = ({ turn }) => (turn === 0 ? { calls: [fork, fork, fork] } : call("work"));
  const lead = spec("main", { maxTokens: 150_000, body: words(20_000) });
  const { run, billed } = await team(script, { lead, provider: { maxOutputTokens: 500 } });
  expect(await run()).toMatchObject({ status: "limit", reason: expect.stringContaining("max_tokens in its spec") });
  expect(billed().maxTokens).toBeLessThanOrEqual(150_000);
  expect(billed().maxTokens).toBeGreaterThan(128_000);
});

it.each([{}, { host: "far" }])("goes on with every stopped child after a higher limit: %o", async (input) => {
  const { run, resume, sim, of } = await team(fanOut(6, steps(4), input), { provider: { maxOutputTokens: 600 } });
  const spent = { limit: "tokens", budget: "turn" };
  expect(await run({ limits: { maxTokens: 12_000 } })).toMatchObject({ status: "limit", ...spent });
  expect(of("run-end")[0]).toMatchObject({ status: "waiting", ...spent });
  const before = sim.requests.length;
  expect((await resume()).status).toBe("limit");
  expect(sim.requests).toHaveLength(before);

  const result = await resume({ limits: { maxTokens: 500_000 } });
  expect(result).toMatchObject({ status: "completed", text: "w0 done|w1 done|w2 done|w3 done|w4 done|w5 done" });
  expect(of("run-start")).toHaveLength(7);
  expect(of("tool-result").filter(({ name, isError }) => name === "work" && !isError)).toHaveLength(24);
});

it.each([0, 1])("ends on a reply that a lowered cap cut as the budget's limit, with %i children", async (children) => {
  const answer = ({ turn }) => (turn === 0 ? words(9000) : "Whole.");
  const { run, resume, of, billed } = await team(children ? fanOut(1, answer) : answer);
  expect(await run({ limits: { maxCost: 0.03 } })).toMatchObject({ status: "limit", limit: "cost" });
  expect(of("run-end")[0].text).toBe(textOf(of("reply").at(-1).message.content));
  expect(billed().maxCost).toBeLessThanOrEqual(0.03);
  expect(await resume({ limits: { maxCost: 1 } })).toMatchObject({ status: "completed", text: "Whole." });
});

it("does not blame the budget for a reply that the model's own cap cut", async () => {
  const { run } = await team(() => words(900), { provider: { maxOutputTokens: 500 } });
  expect(await run()).toMatchObject({ status: "limit", limit: "output" });
});

it("lowers the cap of a model that thinks on a budget to one that the API takes", async () => {
  const options = { model: "anthropic/claude-sonnet-4-5", lead: spec("main", { effort: "high" }) };
  const { run, sim } = await team(steps(99), { ...options, limits: { maxTokens: 20_000 } });
  expect(await run()).toMatchObject({ status: "limit", limit: "tokens" });
  expect(sim.rejections).toEqual([]);
});

it("gives a cap to a model that has none, only when a budget covers it", async () => {
  const models = { "compatible/free": { input: 0, output: 0 } };
  const { run, sim } = await team(() => "Hi.", { model: "compatible/free", models });
  await run();
  await run({ limits: { maxTokens: 1e6 } });
  expect(sim.requests.map(({ body }) => body.max_tokens)).toEqual([undefined, 16_384]);
});

it("counts what a turn used before a resume gave it a budget, and starts each turn anew", async () => {
  const { run, resume, billed } = await team(steps(99), { model: "compatible/unheard-of" });
  await run({ limits: { maxTurns: 5 } });
  expect(await resume({ limits: { maxTurns: 99, maxTokens: 20_000 } })).toMatchObject({ limit: "tokens" });
  const first = billed().maxTokens;
  expect(first).toBeLessThanOrEqual(20_000);
  await run({ limits: { maxTokens: 20_000 } });
  expect(billed().maxTokens).toBeGreaterThan(first + 10_000);
});

it("counts side calls", async () => {
  const messages = [{ role: "user", content: [{ type: "text", text: "Aside" }] }];
  const aside = { name: "aside", beforeModel: (run) => run.callModel("aside", { system: "", tools: [], messages }) };
  const script = (request) => (isLead(request) ? call("work") : words(3000));
  const { run, billed } = await team(script, { plugins: [aside], limits: { maxTokens: 20_000 } });
  expect(await run()).toMatchObject({ status: "limit", limit: "tokens" });
  expect(billed().maxTokens).toBeLessThanOrEqual(20_000);
});

it.each([429, 500, 529])("charges nothing for a request that was refused with %i", async (status) => {
  const refusal = { fault: { status } };
  const { run } = await team([refusal, refusal, "Hi."], { limits: { maxTokens: 3000 } });
  const { status: ended, usage } = await run();
  expect([ended, usage.incomplete]).toEqual(["completed", undefined]);
});

it("charges nothing while the server cannot be reached", async () => {
  const { run, sim } = await team([], { limits: { maxTokens: 3000 } });
  await sim.close();
  expect(await run()).toMatchObject({ status: "failed", failure: "network" });
});

it("charges a cancelled call its reservation, and those that were waiting nothing", async () => {
  const cancel = new AbortController();
  const worker = () => {
    if (cancel.signal.aborted) return "Done.";
    cancel.abort();
    return { fault: "stall" };
  };
  const { run, resume, sim } = await team(fanOut(5, worker), { limits: { maxTokens: 50_000, maxConcurrency: 1 } });
  expect((await run({ signal: cancel.signal })).status).toBe("cancelled");
  expect((await resume()).status).toBe("completed");
  // Each call gets a third of what is left, and the cancelled one has kept its third.
  expect(sim.requests.at(-1).body.max_tokens).toBeGreaterThan(9000);
  expect(sim.requests.at(-1).body.max_tokens).toBeLessThan(11_500);
});
