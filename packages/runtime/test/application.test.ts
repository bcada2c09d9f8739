import { createRuntime, defineTool } from "@convoke/runtime";
import { memoryStore } from "@convoke/task-store";
import { scriptedProvider } from "@convoke/testkit";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";

const sessionId = "s";
const call = (name, input = {}) => ({ calls: [{ name, input }] });

async function app(script, options = {}) {
  const [provider, store] = [scriptedProvider(script), memoryStore()];
  const runtime = await createRuntime({ store, providers: [provider], model: "scripted/one", ...options });
  onTestFinished(() => runtime.close());
  return { runtime, store, requests: provider.requests };
}

const tool = (name, traits) => defineTool({ name, description: name, execute: () => `${name} ran`, ...traits });

test("a lead and its agents bring their tools, which no other agent gets", async () => {
  const script = ({ system, turn }) => {
    if (!system.startsWith("Lead.") || turn > 0) return "Done.";
    return { calls: ["billing", "general"].map((agent) => ({ name: "delegate", input: { agent, task: agent } })) };
  };
  const { runtime, requests } = await app(script, {
    lead: { prompt: "Lead.", tools: [tool("look"), "todo"] },
    agents: [{ name: "billing", description: "Bills.", prompt: "Bill.", tools: [tool("refund")] }],
  });
  await runtime.run("Go");
  const toolsFor = (task) => requests.find((request) => request.task.includes(task)).tools;
  expect(toolsFor("Go")).toEqual(expect.arrayContaining(["look", "todo", "delegate"]));
  expect(toolsFor("Go")).not.toContain("refund");
  expect(toolsFor("billing")).toEqual(["refund"]);
  expect(toolsFor("general")).toEqual(["todo"]);
});

test("a context reaches tools, is never stored, and a resume never has an earlier caller's", async () => {
  const seen = [];
  const pay = tool("pay", {
    input: z.object({ amount: z.number() }),
    needsApproval: ({ amount }, { context }) => amount > context.free,
    execute: ({ amount }, { context, userId }) => `Call ${seen.push([amount, context.token, userId])}`,
  });
  const script = ({ turn }) => (turn < 3 ? call("pay", { amount: [5, 50, 60][turn] }) : "Paid.");
  const context = ({ userId }) => ({ token: `secret-of-${userId}`, free: 10 });
  const { runtime, store } = await app(script, { tools: [pay], context });
  const who = { sessionId, userId: "ann" };
  const first = await runtime.run("Go", { ...who, context: { token: "secret-1", free: 10 } });
  expect(first.pending.map(({ data }) => data.input)).toEqual([{ amount: 50 }]);
  expect(await runtime.pending(sessionId, who)).toEqual([first.pending[0].data]);
  await runtime.approve(sessionId, who);
  await runtime.resume(sessionId, { ...who, context: { token: "secret-2", free: 10 } });
  await runtime.approve(sessionId, who);
  const { toolCalls } = await runtime.resume(sessionId, who);
  expect(seen).toEqual([
    [5, "secret-1", "ann"],
    [50, "secret-2", "ann"],
    [60, "secret-of-ann", "ann"],
  ]);
  expect(toolCalls.map(({ input, result }) => [input.amount, result[0].text])).toEqual([
    [5, "Call 1"],
    [50, "Call 2"],
    [60, "Call 3"],
  ]);
  expect(JSON.stringify(await store.read(who))).not.toContain("secret");
});

const Ticket = z.object({
  id: z.number().refine((id) => id > 0, "It must be above 0"),
  tag: z.string().transform((tag) => tag.length),
});

test("a typed answer is checked, its rejected drafts are withdrawn, and the next turn is free again", async () => {
  const replies = ["Hello.", "Here it is", '{"id":0,"tag":"bug"}', '```json\n{"id":1,"tag":"bug"}\n```', "Bye."];
  const { runtime, requests } = await app(replies);
  await runtime.run("Hi", { sessionId });
  const events = [];
  const result = await runtime.run("File it", { sessionId, output: Ticket, onEvent: (event) => events.push(event) });
  expect(result.output).toEqual({ id: 1, tag: 3 });
  expect(requests[3].lastText).toContain("It must be above 0");
  const [first, second] = events.filter(({ type }) => type === "reply");
  expect(events.filter(({ type }) => type === "retry").map(({ withdraws }) => withdraws)).toEqual([
    first.seq,
    second.seq,
  ]);
  expect((await runtime.resume(sessionId, { output: Ticket })).output).toEqual({ id: 1, tag: 3 });
  expect(await runtime.run("Thanks", { sessionId })).not.toHaveProperty("output");
  expect(new Set(requests.map(({ system }) => system)).size).toBe(1);
  const said = (await runtime.messages(sessionId)).filter(({ role }) => role === "assistant");
  expect(said.map(({ content }) => content[0].text)).toEqual([replies[0], replies[3], replies[4]]);
});

test.each([
  [(text) => new Date(text), new Date("2026"), "2026-01-01T00:00:00.000Z"],
  [BigInt, 2026n, "2026"],
  [(text) => new Set([text]), new Set(["2026"]), ["2026"]],
  [(text) => new Map([["year", text]]), new Map([["year", "2026"]]), { year: "2026" }],
])("the caller gets the output that its schema makes, and JSON is stored: %#", async (convert, made, stored) => {
  const { runtime } = await app(['{"at":"2026"}']);
  const output = z.object({ at: z.string().transform((text) => convert(text)) });
  const { sessionId, ...result } = await runtime.run("Go", { output });
  expect(result.output).toEqual({ at: made });
  expect((await runtime.resume(sessionId)).output).toEqual({ at: stored });
});

test("an answer that never fits fails the turn, and gives no output", async () => {
  const { runtime } = await app(() => "No JSON here.");
  expect(await runtime.run("Go", { output: Ticket })).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("did not fit"),
  });
});

test("the agent that is given a turn is held to the turn's schema", async () => {
  const agents = [{ name: "clerk", description: "Files.", prompt: "File." }];
  const { runtime, requests } = await app(['{"id":0,"tag":""}', '{"id":2,"tag":""}'], { agents });
  expect((await runtime.run("Go", { agent: "clerk", output: Ticket })).output).toEqual({ id: 2, tag: 0 });
  expect(requests[0].system).toContain('"required":["id","tag"]');
});

test("sessions are listed by status, for one user or for all", async () => {
  const script = ({ task }) => (task.includes("Pay") ? call("pay") : "Hello.");
  const { runtime } = await app(script, { tools: [tool("pay", { needsApproval: true })] });
  for (const [userId, prompt] of [
    ["ann", "Pay"],
    ["ann", "Hi"],
    ["bo", "Pay"],
  ])
    await runtime.run(prompt, { userId });
  const listed = async (query) =>
    (await runtime.sessions(query)).sessions.map(({ userId, prompt }) => `${userId} ${prompt}`).sort();
  expect(await listed({ status: ["waiting"] })).toEqual(["ann Pay", "bo Pay"]);
  expect(await listed({ userId: "ann" })).toEqual(["ann Hi", "ann Pay"]);
});
