import { AgentFailed, defineTool } from "@convoke/runtime";
import { PROGRESS_STREAM } from "@convoke/workflow";
import { expect, test } from "vitest";
import { z } from "zod";
import { sessionId, setup } from "./setup.js";

const each = (items) => (w) => w.map(items, (item) => w.agent(item));
const outputs = ({ output }) => output.map((item) => item.output);
const refusing = { stop: "refusal", text: "No." };

test("steps, typed agents and a map give a value, with no call by the lead", async () => {
  const { runtime, asked } = await setup((task) => (task.startsWith("Sum") ? "Two bugs." : '{"tag":"bug"}'), {
    agents: [{ name: "tagger", description: "Tags.", prompt: "Tag." }],
  });
  const Tag = z.object({ tag: z.string().transform((tag) => tag.toUpperCase()) });
  const result = await runtime.workflow(async (w) => {
    const tickets = await w.step("load", () => ["crash", "hang"]);
    const tags = await w.map(tickets, (ticket) => w.agent(ticket, { agent: "tagger", output: Tag }));
    return w.agent(`Sum ${tags.map(({ output }) => output.tag)}`);
  });
  expect(result).toMatchObject({ status: "completed", output: "Two bugs.", text: "Two bugs.", lost: [] });
  expect(asked()).toEqual(["crash", "hang", "Sum BUG,BUG"]);
});

test("run again, it makes only the calls that are new, wherever they stand", async () => {
  const { runtime, asked } = await setup();
  await runtime.workflow(each(["a", "b", "b"]), { sessionId });
  expect(asked()).toEqual(["a", "b", "b"]);
  const again = await runtime.workflow(each(["new", "b", "b", "b", "a"]), { sessionId });
  expect(asked()).toEqual(["new", "b"]);
  expect(outputs(again)).toEqual(["did new", "did b", "did b", "did b", "did a"]);
});

test("a change to an agent's instructions repeats its calls, and one to its limits or a label does not", async () => {
  const agent = { name: "tagger", description: "Tags.", prompt: "Tag." };
  const tag = (label) => (w) => w.agent("a", { agent: "tagger", label });
  const { runtime, store } = await setup(undefined, { agents: [agent] });
  await runtime.workflow(tag("one"), { sessionId });
  for (const [change, repeated] of [
    [{ maxTurns: 9 }, []],
    [{ prompt: "Tag well." }, ["a"]],
  ]) {
    const next = await setup(undefined, { store, agents: [{ ...agent, ...change }] });
    await next.runtime.workflow(tag("two"), { sessionId });
    expect(next.asked()).toEqual(repeated);
  }
});

test("a step runs once, and gives the same dates and maps each time", async () => {
  const { runtime } = await setup();
  let runs = 0;
  const value = { at: new Date(5), ids: new Map([[1n, undefined]]) };
  const code = (w) => w.step("load", () => ++runs && value);
  expect((await runtime.workflow(code, { sessionId })).output).toEqual(value);
  expect((await runtime.workflow(code, { sessionId })).output).toEqual(value);
  expect(runs).toBe(1);
  const { reason } = await runtime.workflow((w) => w.step("bad", () => ({ socket: () => {} })));
  expect(reason).toMatch(/step "bad" cannot be stored: .*function.* at \.socket/);
});

test("a lost agent fails the workflow, whose value is still given, and only it is tried again", async () => {
  let isBroken = true;
  const { runtime, asked } = await setup((task) => (task === "b" && isBroken ? refusing : `did ${task}`));
  const first = await runtime.workflow(each(["a", "b", "c"]), { sessionId });
  expect(first).toMatchObject({ status: "failed", lost: [{ label: "b" }] });
  expect(first.reason).toContain("1 call did not complete. A resume tries only these:\n  b: The model refused");
  expect(first.output.map(({ status }) => status)).toEqual(["completed", "failed", "completed"]);
  asked();
  isBroken = false;
  const second = await runtime.workflow(each(["a", "b", "c"]), { sessionId });
  expect(second.status).toBe("completed");
  expect(asked()).toEqual(["b"]);
});

test("catching a failed agent does not make it a success", async () => {
  const { runtime } = await setup(() => refusing);
  const result = await runtime.workflow((w) => w.agent("a").catch((error) => error instanceof AgentFailed));
  expect(result).toMatchObject({ status: "failed", output: true });
});

test("an item whose own code throws is lost too", async () => {
  const { runtime } = await setup();
  const result = await runtime.workflow((w) => w.map([1, null], (item) => w.agent(item.toFixed())));
  expect(result).toMatchObject({ status: "failed", lost: [{ label: "Item 1" }] });
});

test("an answer that only the zod schema refuses is lost, and asked for anew", async () => {
  const answers = ['{"n":1}', '{"n":2}'];
  const { runtime } = await setup(() => answers.shift());
  const code = (w) => w.agent("a", { output: z.object({ n: z.number().refine((n) => n % 2 === 0, "It is odd") }) });
  expect((await runtime.workflow(code, { sessionId })).reason).toContain("It is odd");
  expect((await runtime.workflow(code, { sessionId })).output).toEqual({ n: 2 });
});

test("an agent that its provider cut off goes on from its last tool call", async () => {
  let [isDown, looks] = [true, 0];
  const look = defineTool({ name: "look", description: "Looks.", execute: () => `look ${++looks}` });
  const answer = (_, { turn }) => {
    if (turn === 0) return { calls: [{ name: "look" }] };
    return isDown ? { fault: "cut" } : "Seen.";
  };
  const { runtime } = await setup(answer, { tools: [look] });
  expect((await runtime.workflow((w) => w.agent("a"), { sessionId })).status).toBe("failed");
  isDown = false;
  expect((await runtime.workflow((w) => w.agent("a"), { sessionId })).output).toBe("Seen.");
  expect(looks).toBe(1);
});

test("a refused key stops the workflow, and is not counted as lost agents", async () => {
  const { runtime, asked } = await setup(() => ({ fault: { status: 401 } }), { limits: { maxConcurrency: 2 } });
  const result = await runtime.workflow(each([..."abcdefgh"]));
  expect(result).toMatchObject({ status: "failed", failure: "auth", lost: [] });
  expect(asked()).toEqual(["a", "b"]);
});

test("a spent budget stops it with what is finished, and a resume with more does the rest", async () => {
  const items = Array.from({ length: 30 }, (_, index) => `item ${index}`);
  const answer = (task) => ({ text: `did ${task}`, usage: { inputTokens: 100, outputTokens: 1000 } });
  const { runtime, asked } = await setup(answer);
  const first = await runtime.workflow(each(items), { sessionId, limits: { maxTokens: 12_000, maxConcurrency: 2 } });
  expect(first).toMatchObject({ status: "limit", limit: "tokens", lost: [] });
  const paid = asked();
  expect(paid.length).toBeGreaterThan(3);
  expect(first.output.map(({ status }) => status)).toEqual(
    items.map((it) => (paid.includes(it) ? "completed" : "limit")),
  );
  expect((await runtime.workflow(each(items), { sessionId })).status).toBe("limit");
  const last = await runtime.workflow(each(items), { sessionId, limits: { maxTokens: 1_000_000 } });
  expect(last.status).toBe("completed");
  expect([...paid, ...asked()].sort()).toEqual(items.toSorted());
});

test.for([
  ["agents", { maxAgents: 35 }],
  ["tokens", { maxTokens: 25_000 }],
])("retries answer after the replay, and keep to a limit of %s", async ([limit, limits]) => {
  const items = Array.from({ length: 30 }, (_, index) => `${index % 3 ? "lost" : "fine"} ${index}`);
  let isMended = false;
  const { runtime, asked } = await setup((task) =>
    isMended || task.startsWith("fine") ? { text: task, usage: { inputTokens: 100, outputTokens: 1000 } } : refusing,
  );
  async function run(limits) {
    const seen = [];
    const code = (w) => w.map(items, async (item) => seen.push(await w.agent(item)), { concurrency: 30 });
    return { ...(await runtime.workflow(code, { sessionId, limits: { maxConcurrency: 2, ...limits } })), seen };
  }
  const first = await run(limits);
  asked();
  isMended = true;
  const second = await run(limits);
  const retried = asked();
  expect(second).toMatchObject({ status: "limit", limit });
  expect(retried.length).toBeGreaterThan(0);
  expect(retried.length).toBeLessThan(20);
  expect(second.seen.slice(0, 10)).toEqual(first.seen);
  expect(second.seen.slice(10).sort()).toEqual(retried.sort());
});

test("results are replayed in the order in which they first came", async () => {
  const slow = Promise.withResolvers();
  const { runtime, asked } = await setup(async (task) => {
    if (task === "slow") await slow.promise;
    if (task.startsWith("after")) slow.resolve();
    return task;
  });
  const code = async (w) => {
    const seen = [];
    const follow = async (task) => w.agent(`after ${seen.push(await w.agent(task)) && seen}`);
    return Promise.all([follow("slow"), follow("fast")]);
  };
  const { output } = await runtime.workflow(code, { sessionId });
  expect(output).toEqual(["after fast,slow", "after fast"]);
  asked();
  expect((await runtime.workflow(code, { sessionId })).output).toEqual(output);
  expect(asked()).toEqual([]);
});

test("code reacts fully to each of many results that come together, as it does on a replay", async () => {
  const { runtime, asked } = await setup();
  const code = async (w) => {
    const seen = [];
    async function follow(item) {
      await w.agent(`item ${item}`);
      seen.push(item);
      for (let tick = 0; tick < item % 4; tick++) await new Promise((resolve) => process.nextTick(resolve));
      seen.push(item);
      return w.agent(`after ${seen}`);
    }
    await Promise.all([...Array(20).keys()].map(follow));
    return seen;
  };
  const { output } = await runtime.workflow(code, { sessionId });
  expect(output).toEqual([...new Set(output)].flatMap((item) => [item, item]));
  expect(asked()).toHaveLength(40);
  expect((await runtime.workflow(code, { sessionId })).output).toEqual(output);
  expect(asked()).toEqual([]);
});

test("code that yields to the event loop finds the same results there on a replay", async () => {
  const { runtime, asked } = await setup();
  const code = async (w) => {
    let seen = 0;
    return w.map([...Array(10).keys()], async (item) => {
      await w.agent(`item ${item}`);
      seen += 1;
      await new Promise((resolve) => setImmediate(resolve));
      return w.agent(`${item} after ${seen}`);
    });
  };
  const { output } = await runtime.workflow(code, { sessionId });
  asked();
  expect([(await runtime.workflow(code, { sessionId })).output, asked()]).toEqual([output, []]);
});

test("a call that needs approval waits while the others finish, and goes on once it is given", async () => {
  const pay = defineTool({ name: "pay", description: "Pays.", needsApproval: true, execute: () => "paid" });
  const answer = (task, { turn }) => (task === "b" && turn === 0 ? { calls: [{ name: "pay" }] } : `did ${task}`);
  const { runtime, asked } = await setup(answer, { tools: [pay] });
  const first = await runtime.workflow(each(["a", "b", "c"]), { sessionId });
  expect(first).toMatchObject({ status: "waiting", pending: [{ kind: "approval" }], lost: [] });
  expect(outputs(first)).toEqual(["did a", undefined, "did c"]);
  asked();
  await runtime.approve(sessionId);
  expect(outputs(await runtime.workflow(each(["a", "b", "c"]), { sessionId }))).toEqual(["did a", "did b", "did c"]);
  expect(asked()).toEqual(["b"]);
});

test("a cancel ends it with what is finished, and the open agent goes on later", async () => {
  const stop = new AbortController();
  const answer = (task) => (task === "b" && !stop.signal.aborted ? new Promise(() => stop.abort()) : `did ${task}`);
  const { runtime, asked } = await setup(answer, { limits: { maxConcurrency: 1 } });
  const first = await runtime.workflow(each(["a", "b", "c"]), { sessionId, signal: stop.signal });
  expect(first.status).toBe("cancelled");
  expect(first.output.map(({ status }) => status)).toEqual(["completed", "cancelled", "cancelled"]);
  await expect(runtime.resume(sessionId)).rejects.toThrow("Run that program again");
  asked();
  await runtime.workflow(each(["a", "b", "c"]), { sessionId });
  expect(asked()).toEqual(["b", "c"]);
});

test("when the code throws, the agents under way finish and are not paid for again", async () => {
  const { runtime, asked } = await setup();
  const code = (isBroken) => async (w) => {
    const [first, second] = [w.agent("a"), w.agent("b")];
    if ((await first) && isBroken) throw new Error("A typo.");
    return second;
  };
  expect(await runtime.workflow(code(true), { sessionId })).toMatchObject({ status: "failed", reason: "A typo." });
  expect((await runtime.workflow(code(false), { sessionId })).output).toBe("did b");
  expect(asked()).toEqual(["a", "b"]);
});

test.for([
  ["an unknown agent", (w) => w.map([1, 2], () => w.agent("a", { agent: "nobody" })), 'no agent "nobody"'],
  ["an agent inside a step", (w) => w.step("tag", () => w.map(["a"], (it) => w.agent(it))), 'inside the step "tag"'],
  ["an empty task", (w) => w.agent(undefined), "without a task"],
])("%s stops it before any call", async ([, code, words]) => {
  const { runtime, asked } = await setup();
  expect(await runtime.workflow(code)).toMatchObject({ status: "failed", reason: expect.stringContaining(words) });
  expect(asked()).toEqual([]);
});

test("a map passes the usual 200 agents, and a limit that the user set holds", async () => {
  const items = Array.from({ length: 250 }, (_, index) => `item ${index}`);
  const { runtime, store } = await setup();
  expect((await runtime.workflow(each(items), { sessionId })).status).toBe("completed");
  const [last] = await store.read({ userId: "default", sessionId }, { stream: PROGRESS_STREAM, only: "last" });
  expect(last.data).toMatchObject({ total: 250, done: 250, failed: 0, running: 0 });
  const limited = await runtime.workflow(each(items), { limits: { maxAgents: 40 } });
  expect(limited).toMatchObject({ status: "limit", limit: "agents" });
  expect(outputs(limited).filter(Boolean)).toHaveLength(40);
});

test("a later message goes to the lead, who is told the result", async () => {
  const { runtime, provider } = await setup();
  await runtime.workflow((w) => w.agent("a"), { sessionId });
  await runtime.run("What came of it?", { sessionId });
  expect(JSON.stringify(provider.requests.at(-1).messages)).toMatch(/did a.*What came of it/);
});
