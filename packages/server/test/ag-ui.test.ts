import { HttpAgent, verifyEvents } from "@ag-ui/client";
import { EventSchemas } from "@ag-ui/core/schemas";
import { testPdf } from "@convoke/testkit";
import { from, lastValueFrom, toArray } from "rxjs";
import { expect, test } from "vitest";
import { app, call, desk, eventsOf } from "./app.js";

/** AG-UI's own client. `run` also puts the raw events through the protocol's schemas and its verifier. */
function client(user) {
  let raw;
  async function fetch(url, init) {
    const response = await user.fetch(url, init);
    raw = eventsOf(response.clone());
    return response;
  }
  const agent = new HttpAgent({ url: "http://app.test/ag-ui", threadId: "t", fetch });
  async function run(content?, parameters?) {
    if (content) agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
    await agent.runAgent(parameters);
    const events = (await raw).map((event) => EventSchemas.parse(event));
    return lastValueFrom(from(events).pipe(verifyEvents() as any, toArray())) as Promise<any[]>;
  }
  const said = () =>
    agent.messages.map((each: any) => `${each.role}: ${each.content || each.toolCalls[0].function.name}`);
  return { agent, run, said };
}

const resolve = ({ id }, payload) => ({ resume: [{ interruptId: id, status: "resolved", payload }] });

test("a nested run is interrupted, and goes on with the answer", async () => {
  const agents = [
    { name: "manager", description: "Manages.", prompt: "Manage.", subagents: ["billing"] },
    { name: "billing", description: "Bills.", prompt: "Bill.", tools: ["refund"] },
  ];
  function script(request) {
    if (request.system.includes("Bill.") && request.task.includes("Refund")) return desk(request);
    if (request.turn > 0) return { reasoning: "Good.", text: "Done." };
    const isManager = request.task.includes("Sort");
    return call(
      "delegate",
      isManager ? { agent: "billing", task: "Refund it" } : { agent: "manager", task: "Sort it" },
    );
  }
  const { as, refunds } = await app(script, { runtime: { agents } });
  const { agent, run, said } = client(as("solo"));

  const first = await run("Go");
  const [manager, billing] = first.filter(({ type }) => type === "SUBAGENT_STARTED");
  expect([manager.name, billing.name, billing.parentSubagentRunId]).toEqual([
    "manager",
    "billing",
    manager.subagentRunId,
  ]);
  const calls = first.filter(({ type }) => type === "TOOL_CALL_START").map(({ toolCallId }) => toolCallId);
  expect([manager.parentToolCallId, billing.parentToolCallId]).toEqual(calls.slice(0, 2));
  const outcomes = (events) =>
    events.filter(({ type }) => type === "SUBAGENT_FINISHED").map(({ outcome }) => outcome.type);
  expect(outcomes(first)).toEqual(["suspended", "suspended"]);
  expect(agent.pendingInterrupts).toMatchObject([{ toolCallId: calls[2], subagentRunId: billing.subagentRunId }]);
  expect(refunds).toEqual([]);

  const second = await run(undefined, resolve(agent.pendingInterrupts[0], { approved: true }));
  expect(outcomes(second)).toEqual(["success", "success"]);
  expect(second.at(-1).outcome).toEqual({ type: "success" });
  expect(said()).toContain("tool: refunded");
  expect(said().slice(-2)).toEqual(["reasoning: Good.", "assistant: Done."]);
  expect(refunds).toHaveLength(1);
});

test("a request for staff is no interrupt, and a run with no message gives what happened since", async () => {
  const { ann, staff } = await app();
  const { agent, run, said } = client(ann);
  const [request] = (await run("Refund please")).find(({ name }) => name === "convoke.waiting").value;
  expect(agent.pendingInterrupts).toEqual([]);
  await run("Any news?");
  await staff.post("/approvals", { userId: "ann", sessionId: "t", id: request.id, decision: "approve" });
  await run();
  expect(said().toSorted()).toEqual([
    "assistant: Asking.",
    "assistant: It still waits.",
    "assistant: Result: refunded",
    "tool: refunded",
    "user: Any news?",
    "user: Refund please",
  ]);
});

test("a question is answered, and a cancelled interrupt may come with a new message", async () => {
  const { ann, as, refunds, requests } = await app();
  const asked = client(ann);
  await asked.run("Ask me");
  await asked.run(undefined, resolve(asked.agent.pendingInterrupts[0], { answer: "Number 9" }));
  expect(asked.said().at(-1)).toMatch(/Result: .*Number 9/);

  const { agent, run } = client(as("solo"));
  await run("Refund please");
  const [interrupt] = agent.pendingInterrupts;
  const words = { threadId: "t", runId: "r", messages: [], ...resolve(interrupt, { answer: "No!" }) };
  expect((await as("solo").post("/ag-ui", words)).http).toBe(400);
  await run("Never mind", { resume: [{ interruptId: interrupt.id, status: "cancelled" }] });
  expect(refunds).toEqual([]);
  expect(JSON.stringify(requests.at(-1)!.messages)).toMatch(/the user denied.*Never mind/);
});

test("a failed attempt's text is withdrawn, and a document arrives", async () => {
  const { ann, requests } = await app(["One.", { text: ["Lost ", "words"], fault: "cut" }, "Two."]);
  const { run, said } = client(ann);
  await run([{ type: "document", source: { type: "data", mimeType: "application/pdf", value: testPdf(["A"]).data } }]);
  await run("More");
  expect(said().slice(1)).toEqual(["assistant: One.", "user: More", "assistant: Two."]);
  expect(requests[0].messages.flatMap(({ content }) => content)).toContainEqual(expect.objectContaining({ pages: 1 }));
});

test("a failure is a RUN_ERROR without the provider's words", async () => {
  const { ann } = await app([{ fault: { status: 401, message: "secret" } }]);
  const body = { threadId: "t", runId: "r", messages: [{ id: "1", role: "user", content: "Go" }] };
  const events = await eventsOf(ann.send("POST", "/ag-ui", body));
  expect(events.at(-1)).toEqual({ type: "RUN_ERROR", code: "failed", message: "The agent failed." });
});

test("a client that answers again, after it lost the stream, gets what happened", async () => {
  const { as, refunds } = await app();
  const { run, said } = client(as("solo"));
  const [interrupt] = (await run("Refund please")).at(-1).outcome.interrupts;
  await as("solo").post(`/sessions/t/requests/${encodeURIComponent(interrupt.id)}`, { decision: "approve" });
  await run(undefined, resolve(interrupt, { approved: true }));
  await run("Hi");
  expect([said().slice(-3), refunds.length]).toEqual([
    ["assistant: Result: refunded", "user: Hi", "assistant: Hello."],
    1,
  ]);
});
