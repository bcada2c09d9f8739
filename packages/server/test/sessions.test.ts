import { defineTool } from "@convoke/runtime";
import { expect, test } from "vitest";
import { app, call, desk, eventsOf, halting } from "./app.js";

const typesOf = (events) => events.map(({ type }) => type);
const textIn = (events) => events.map((event) => (event.type === "text-delta" ? event.text : "")).join("");

test("a session is created, continued, listed, read and deleted", async () => {
  const { ann } = await app();
  const { sessionId, ...first } = await ann.post("/sessions", { content: "Hi" });
  expect(first).toEqual({ http: 200, status: "completed", text: "Hello.", pending: [] });
  await ann.post(`/sessions/${sessionId}/messages`, { content: [{ type: "text", text: "Again" }] });
  await ann.post("/sessions/other/messages", { content: "Refund please" });

  const page = await ann.get("/sessions?limit=1");
  const next = await ann.get(`/sessions?limit=1&cursor=${page.cursor}`);
  expect([...page.sessions, ...next.sessions].map(({ title }) => title).sort()).toEqual(["Hi", "Refund please"]);
  expect((await ann.get("/sessions?status=waiting,failed")).sessions).toMatchObject([{ sessionId: "other" }]);
  const { messages } = await ann.get(`/sessions/${sessionId}/messages`);
  expect(messages.map(({ content }) => content[0].text)).toEqual(["Hi", "Hello.", "Again", "Hello."]);

  expect((await ann.send("DELETE", `/sessions/${sessionId}`)).status).toBe(200);
  expect(await ann.get(`/sessions/${sessionId}`)).toMatchObject({ http: 404, error: { code: "session_not_found" } });
});

test("a stream has the turn's events, and Last-Event-ID goes on after one", async () => {
  const clock = defineTool({ name: "clock", description: "Time.", readOnly: true, execute: () => "12:00" });
  const { ann } = await app([call("clock"), { text: ["No", "on."] }], { runtime: { tools: [clock] } });
  const live = await eventsOf(ann.send("POST", "/sessions/s/messages", { content: "Time?", stream: true }));
  const ending = ["reply", "turn-end", "result"];
  expect(typesOf(live)).toEqual([
    "message",
    "reply",
    "tool-start",
    "tool-result",
    "text-delta",
    "text-delta",
    ...ending,
  ]);

  const stored = await eventsOf(ann.send("GET", "/sessions/s/events"));
  expect(stored.filter(({ seq }) => seq)).toEqual(live.filter(({ seq }) => seq));
  const rest = await eventsOf(ann.fetch("/sessions/s/events", { headers: { "last-event-id": String(live[3].seq) } }));
  expect([typesOf(rest), textIn(rest)]).toEqual([["text-delta", ...ending], "Noon."]);
  expect(typesOf(await eventsOf(ann.send("GET", `/sessions/s/events?after=${live.at(-3).seq}`)))).toEqual(
    ending.slice(1),
  );
});

test("a customer who waits is told when staff have answered", async () => {
  const { ann, staff } = await app();
  const { pending } = await ann.post("/sessions/s/messages", { content: "Refund please" });
  const news = await ann.send("GET", "/sessions/s/events?wait=true");
  await staff.post("/approvals", { userId: "ann", sessionId: "s", id: pending[0].id, decision: "deny" });
  const events = await eventsOf(news);
  expect(events[0]).toMatchObject({ type: "tool-result", denied: true });
  expect(events.at(-1)).toMatchObject({ type: "result", status: "completed", text: "Result: none" });
});

test("a stream with nothing to say begins at once, for a framework that sends the headers with the first bytes", async () => {
  const { ann } = await app();
  await ann.post("/sessions/s/messages", { content: "Hi" });
  const reader = (await ann.send("GET", "/sessions/s/events?wait=true")).body!.getReader();
  const first = await Promise.race([reader.read(), new Promise<undefined>((resolve) => setImmediate(resolve))]);
  expect(Buffer.from(first?.value ?? "").toString()).toBe(": keep-alive\n\n");
  await reader.cancel();
});

test("another server follows and cancels a turn, which its user then resumes", async () => {
  const model = halting();
  const one = await app([], { runtime: model.runtime });
  const two = await app([], { runtime: model.runtime, store: one.store });
  await one.ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  const reader = (await two.ann.send("GET", "/sessions/s/events"))
    .body!.pipeThrough(new TextDecoderStream())
    .getReader();
  for (let seen = ""; !seen.includes("Half"); ) seen += (await reader.read()).value;
  expect(await two.ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: true });
  expect(await two.ann.post("/sessions/s/resume")).toMatchObject({ status: "completed", text: "Half done." });
});

test("the application's options bind each turn, also one that goes on without its user", async () => {
  const seen: unknown[] = [];
  function runOptions(session, caller) {
    seen.push([session, caller?.context]);
    return { limits: { maxTurns: 1 }, whenWaiting: "reject" };
  }
  const { ann, staff } = await app(desk, { runOptions });
  const { pending } = await ann.post("/sessions/s/messages", { content: "Refund please" });
  expect((await ann.post("/sessions/s/messages", { content: "Any news?" })).http).toBe(409);
  await staff.post("/approvals", { userId: "ann", sessionId: "s", id: pending[0].id, decision: "approve" });
  await expect.poll(() => ann.get("/sessions/s")).toMatchObject({ status: "limit", limit: "turns" });
  const key = { userId: "ann", sessionId: "s" };
  expect(seen).toEqual([
    [key, "live-ann"],
    [key, "live-ann"],
    [key, undefined],
  ]);
});

test.each(["model", "limits", "mode", "userId", "context", "agent"])("a client cannot set %s", async (field) => {
  const { ann, requests } = await app();
  const { http, error } = await ann.post("/sessions", { content: "Hi", [field]: "x" });
  expect([http, requests]).toEqual([400, []]);
  expect(error.message).toContain(field);
});

test("routes are served under a base path", async () => {
  const { ann } = await app(desk, { basePath: "/api/agent/" });
  expect((await ann.get("/api/agent/sessions")).http).toBe(200);
  expect((await ann.get("/sessions")).http).toBe(404);
  expect((await ann.get("/api/agent/openapi.json")).servers).toEqual([{ url: "/api/agent" }]);
});

test("a keyed budget from the application stops its user alone, and its key is not shown", async () => {
  const runOptions = ({ userId }) => ({ budget: { key: `secret-${userId}`, maxCost: userId === "ann" ? 0 : 5 } });
  const models = { "scripted/one": { input: 1, output: 1 } };
  const { ann, as } = await app(desk, { runOptions, runtime: { models } });
  const stopped = await ann.post("/sessions", { content: "Hi" });
  expect(stopped).toMatchObject({ status: "limit", budget: "key", reason: "The agent reached a limit: cost." });
  expect(JSON.stringify(stopped)).not.toContain("secret");
  expect((await as("bob").post("/sessions", { content: "Hi" })).status).toBe("completed");
});

test.each([
  ["a child", {}],
  ["an agent that takes the turn", { agent: "general" }],
])("the provider's error of %s is shown only with showDetails", async (_, options) => {
  function script({ task, turn }) {
    if (task.includes("Child") || "agent" in options) return { fault: { status: 401, message: "secret-account" } };
    return turn === 0 ? call("delegate", { agent: "general", task: "Child" }) : "Sorry.";
  }
  const { as } = await app(script, { runOptions: () => options });
  async function seenBy(user) {
    const stream = await as(user).send("POST", "/sessions/s/messages", { content: "Go", stream: true });
    return JSON.stringify([
      await stream.text(),
      await as(user).get("/sessions/s/messages"),
      await as(user).get("/chat/s"),
    ]);
  }
  expect(await seenBy("ann")).not.toContain("secret-account");
  expect(await seenBy("owner")).toContain("secret-account");
});

test("only a caller who may approve sets the permission mode", async () => {
  const { ann, as, runtime } = await app();
  const message = { content: "Hi", permissionMode: "accept-edits" };
  expect((await ann.post("/sessions/s/messages", message)).http).toBe(403);
  await as("solo").post("/sessions/s/messages", message);
  expect(await runtime.permissionMode("s", { userId: "solo" })).toBe("accept-edits");
});

test("a stream tells proxies and compression middleware not to hold it back", async () => {
  const { headers } = await (await app()).ann.send("POST", "/sessions/s/messages", { content: "Hi", stream: true });
  expect([headers.get("cache-control"), headers.get("x-accel-buffering")]).toEqual(["no-store, no-transform", "no"]);
});
