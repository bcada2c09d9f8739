import { memoryStore } from "@convoke/task-store";
import { expect, test } from "vitest";
import { app, call, desk, eventsOf, halting } from "./app.js";

const key = { userId: "ann", sessionId: "s" };
const count = async (store, type) => (await store.read(key, { stream: "lead", types: [type] })).length;

/** A store with what a process had written when it died. */
async function copyOf(store) {
  const copy = memoryStore();
  for (const { seq, ...entry } of await store.read(key)) await copy.append(key, store.streams.get(seq), [entry]);
  return copy;
}

/** Remembers each entry's stream, which a read does not give. */
function recordingStore() {
  const store = memoryStore();
  const streams = new Map();
  async function append(session, stream, entries, options) {
    const stored = await store.append(session, stream, entries, options);
    for (const { seq } of stored ?? []) streams.set(seq, stream);
    return stored;
  }
  return { ...store, append, streams };
}

async function crashedInReply() {
  const model = halting();
  const { ann, store } = await app([], { runtime: model.runtime, store: recordingStore() });
  await ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  await expect.poll(model.calls).toBe(1);
  return copyOf(store);
}

test("a turn that a crash cut off goes on once, though several servers start, and also if it then fails", async () => {
  const store = await crashedInReply();
  const servers = await Promise.all([1, 2, 3].map(() => app(() => ({ fault: { status: 401 } }), { store })));
  await expect.poll(() => servers[0].ann.get("/sessions/s")).toMatchObject({ status: "failed" });
  await Promise.all(servers.map(({ handler }) => handler.close()));
  expect(servers.flatMap(({ requests }) => requests)).toHaveLength(1);
  expect(await count(store, "run-resume")).toBe(1);
});

test("an answer that was given just before a crash is acted on, with the stored context", async () => {
  const first = await app(desk, { recoverEveryMs: false });
  await first.ann.post("/sessions/s/messages", { content: "Refund please" });
  await first.as("bob").post("/sessions/s/messages", { content: "Refund please" });
  await first.runtime.approve("s", key);
  const servers = await Promise.all([1, 2].map(() => app(desk, { store: first.store })));
  await expect.poll(() => first.ann.get("/sessions/s")).toMatchObject({ status: "completed" });
  await Promise.all(servers.map(({ handler }) => handler.close()));
  expect(servers.flatMap(({ refunds }) => refunds)).toEqual([{ amount: 5, userId: "ann", context: "stored-ann" }]);
  expect(await first.store.read({ ...key, userId: "bob" }, { types: ["run-resume"] })).toEqual([]);
});

test("a server leaves alone the sessions that `recovers` turns down", async () => {
  const first = await app(desk, { recoverEveryMs: false });
  for (const userId of ["ann", "bob"]) {
    await first.as(userId).post("/sessions/s/messages", { content: "Refund please" });
    await first.runtime.approve("s", { userId });
  }
  const seen = new Set();
  const recovers = ({ userId }) => seen.add(userId) && userId === "ann";
  const { handler, refunds } = await app(desk, { store: first.store, recovers });
  await expect.poll(() => [seen.size, refunds.length]).toEqual([2, 1]);
  await handler.close();
  expect(refunds).toMatchObject([{ userId: "ann" }]);
  expect(await first.store.read({ ...key, userId: "bob" }, { types: ["run-resume"] })).toEqual([]);
});

test("by default, only turns that a server with its name last drove go on by themselves", async () => {
  const quiet = await app(desk, { recoverEveryMs: false });
  const { store, runtime } = quiet;
  const other = await app(desk, { store, name: "billing", recoverEveryMs: false });
  const ask = (client, id, content = "Refund please") => client.post(`/sessions/${id}/messages`, { content });
  await ask(quiet.ann, "own");
  await ask(other.ann, "other-server");
  await runtime.run("Refund please", { ...key, sessionId: "program" });
  // A session's options last, so this turn's settings still name the server.
  await ask(quiet.ann, "next-turn", "Hi");
  await runtime.run("Refund please", { ...key, sessionId: "next-turn" });
  await ask(quiet.ann, "resumed");
  await runtime.resume("resumed", key);
  const foreign = ["other-server", "program", "next-turn", "resumed"];
  for (const id of ["own", ...foreign]) await runtime.approve(id, key);

  const { ann, handler, refunds } = await app(desk, { store, recoverEveryMs: 5 });
  await expect.poll(() => ann.get("/sessions/own")).toMatchObject({ status: "completed" });
  for (const sessionId of foreign) {
    expect(await handler.resumeIfDue({ ...key, sessionId })).toBe(false);
    expect((await eventsOf(ann.send("GET", `/sessions/${sessionId}/events`))).at(-1).status).toBe("waiting");
  }
  expect(refunds).toHaveLength(1);
  expect((await ann.post("/sessions/program/resume")).status).toBe("completed");
});

test("a turn of another program that was cut off is not taken over, at the start or by a follower", async () => {
  const model = halting();
  const first = await app([], { runtime: model.runtime, recoverEveryMs: false });
  const running = first.runtime.run("Go", key);
  await expect.poll(model.calls).toBe(1);
  await Promise.all([first.runtime.close(), running]);
  const { ann, handler, requests } = await app(desk, { store: first.store });
  expect((await eventsOf(ann.send("GET", "/sessions/s/events"))).at(-1).status).toBe("unfinished");
  await handler.close();
  expect(requests).toEqual([]);
});

test("limits that a caller may raise hold for the rest of the turn, and not for the next", async () => {
  const authenticate = (request) => ({
    userId: "ann",
    canApprove: "own",
    canRaiseLimits: request.headers.get("x-user") === "boss",
  });
  const script = ({ turn }) => [call("unknown"), call("refund", { amount: 5 })][turn % 3] ?? "Done.";
  const { ann, as } = await app(script, { authenticate, runOptions: () => ({ limits: { maxTurns: 1 } }) });
  expect((await ann.post("/sessions/s/messages", { content: "Go" })).limit).toBe("turns");
  const raise = { limits: { maxTurns: 3 } };
  expect((await ann.post("/sessions/s/resume", raise)).http).toBe(403);
  const { pending } = await as("boss").post("/sessions/s/resume", raise);
  await ann.post(`/sessions/s/requests/${pending[0].id}`, { decision: "approve" });
  await expect.poll(() => ann.get("/sessions/s")).toMatchObject({ status: "completed" });
  expect((await ann.post("/sessions/s/messages", { content: "Again" })).limit).toBe("turns");
});

test("an answer that comes while the rest of the tree runs is acted on when that ends", async () => {
  const gate = Promise.withResolvers<string>();
  const tasks = ["Refund it", "Slow"].map((task) => call("delegate", { agent: "general", task }).calls[0]);
  function script(request) {
    if (request.task.includes("Go")) return request.turn === 0 ? { calls: tasks } : "All done.";
    return request.task.includes("Slow") ? gate.promise : desk(request);
  }
  const { ann, staff, refunds } = await app(script, { recoverEveryMs: false });
  await ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  await expect.poll(async () => (await staff.get("/approvals")).approvals).toHaveLength(1);
  const [{ id }] = (await staff.get("/approvals")).approvals;
  await staff.post("/approvals", { ...key, id, decision: "approve" });
  gate.resolve("Finished.");
  await expect.poll(() => ann.get("/sessions/s")).toMatchObject({ text: "All done." });
  expect(refunds).toHaveLength(1);
});

test.each(["handler", "runtime"])("a turn that closing the %s stopped goes on in another server", async (closed) => {
  const model = halting();
  const first = await app([], { runtime: model.runtime, recoverEveryMs: false });
  await app([], { runtime: model.runtime, store: first.store, recoverEveryMs: 5 });
  const response = await first.ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  await expect.poll(model.calls).toBe(1);
  await first[closed].close({ graceMs: 0 });
  expect((await eventsOf(response)).at(-1)).toMatchObject({ type: "result", status: "unfinished" });
  await expect.poll(() => first.ann.get("/sessions/s")).toMatchObject({ status: "completed", text: "Half done." });
});

test("a follower takes a turn over from a server that shuts down", async () => {
  const model = halting();
  const first = await app([], { runtime: model.runtime, recoverEveryMs: false });
  const second = await app([], { runtime: model.runtime, store: first.store, recoverEveryMs: false });
  await first.ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  const chat = second.ann.chat("s");
  const following = chat.resumeStream();
  await expect.poll(() => chat.lastMessage?.parts.at(-1)?.text).toBe("Half");
  await first.handler.close({ graceMs: 0 });
  await following;
  expect(chat.lastMessage.parts.map(({ text }) => text ?? "").join("")).toBe("Half done.");
});

test("closing lets a turn end within the grace, and refuses new ones", async () => {
  const model = halting();
  const { ann, handler } = await app([], { runtime: model.runtime });
  const response = await ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  await expect.poll(model.calls).toBe(1);
  const closing = handler.close({ graceMs: 60_000 });
  expect((await ann.post("/sessions", { content: "Go" })).http).toBe(503);
  model.release();
  await closing;
  expect((await eventsOf(response)).at(-1).status).toBe("completed");
});

test("a turn that its user cancelled, and one that keeps crashing, stay as they are", async () => {
  const model = halting();
  const { ann, store } = await app([], { runtime: model.runtime });
  await ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  await ann.post("/sessions/s/cancel");
  expect((await ann.send("GET", "/chat/s/stream")).status).toBe(204);
  expect(await count(store, "run-resume")).toBe(0);

  const crashing = await crashedInReply();
  await crashing.append(key, "lead", Array(5).fill({ type: "run-resume", runId: "lead", at: Date.now() }));
  const later = await app(desk, { store: crashing });
  expect((await eventsOf(later.ann.send("GET", "/sessions/s/events"))).at(-1).status).toBe("unfinished");
  expect((await later.ann.post("/sessions/s/resume")).status).toBe("completed");
});

test("an answer in the application's own code is acted on at once with resumeIfDue", async () => {
  const { ann, runtime, handler, refunds } = await app(desk, { recoverEveryMs: false });
  await ann.post("/sessions/s/messages", { content: "Refund please" });
  expect(await handler.resumeIfDue(key)).toBe(false);
  await runtime.approve("s", key);
  await handler.resumeIfDue(key);
  await expect.poll(() => refunds).toHaveLength(1);
});

test("a workflow in another program's code is left to that program, and reported once", async () => {
  const first = await app([], { runtime: halting().runtime, recoverEveryMs: false });
  const running = first.runtime.workflow((w) => w.agent("Go"), key);
  await expect.poll(() => count(first.store, "turn-start")).toBe(1);
  await Promise.all([first.runtime.close(), running]);
  const { handler, errors } = await app(desk, { store: first.store, recoverEveryMs: false, recovers: () => true });
  expect([await handler.resumeIfDue(key), await handler.resumeIfDue(key)]).toEqual([false, false]);
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining("Run that program again")]);
});

test("a cancel ends a turn that was cut off, so that no server takes it up", async () => {
  const store = await crashedInReply();
  const { ann, handler, requests, errors } = await app(desk, { store, recoverEveryMs: false });
  expect(await ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: true });
  expect([await handler.resumeIfDue(key), requests, errors]).toEqual([false, [], []]);
  expect(await ann.get("/sessions/s")).toMatchObject({ status: "cancelled" });
  expect(await ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: false });
  expect(await ann.post("/sessions/s/resume")).toMatchObject({ status: "completed" });
});

test("a cancel waits for a dead server's lease, and wins against those that look for its turn", async () => {
  const store = await crashedInReply();
  await store.acquire(key, "lead", 300);
  const servers = await Promise.all([1, 2, 3].map(() => app(desk, { store, recoverEveryMs: 1 })));
  expect(await servers[0].ann.post("/chat/s/cancel")).toMatchObject({ cancelled: true });
  expect(servers.flatMap(({ requests }) => requests)).toEqual([]);
});

test("a cancel leaves a waiting request unless told to withdraw it, and stops one that was just approved", async () => {
  const { ann, staff, runtime, refunds } = await app(desk, { recoverEveryMs: false });
  for (const id of ["s", "t"]) await ann.post(`/sessions/${id}/messages`, { content: "Refund please" });
  expect(await ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: false });
  expect((await staff.get("/approvals")).approvals).toHaveLength(2);
  expect(await ann.post("/sessions/s/cancel", { withdraw: true })).toMatchObject({ cancelled: true });
  expect((await staff.get("/approvals")).approvals).toMatchObject([{ sessionId: "t" }]);
  await runtime.approve("t", key);
  expect(await ann.post("/sessions/t/cancel")).toMatchObject({ cancelled: true });
  for (const id of ["s", "t"]) await ann.post(`/sessions/${id}/messages`, { content: "Hi" });
  expect(refunds).toEqual([]);
});

test("a cancel leaves another program's cut-off turn alone", async () => {
  const store = await crashedInReply();
  const { ann } = await app(desk, { store, name: "billing" });
  expect(await ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: false });
  await app(desk, { store });
  await expect.poll(() => ann.get("/sessions/s")).toMatchObject({ status: "completed" });
});

test("a cancel does not reach the next turn", async () => {
  const { ann, requests } = await app([5000, 200].map((delayMs) => ({ text: "Done.", delayMs })));
  const first = ann.post("/sessions/s/messages", { content: "Go" });
  await expect.poll(() => requests).toHaveLength(1);
  const cancel = ann.post("/sessions/s/cancel");
  expect(await first).toMatchObject({ status: "cancelled" });
  expect(await ann.post("/sessions/s/messages", { content: "Next" })).toMatchObject({ status: "completed" });
  expect(await cancel).toMatchObject({ cancelled: true });
});

test("a cancel that a closing server takes holds on the next", async () => {
  const store = await crashedInReply();
  const { ann, handler } = await app(desk, { store, recoverEveryMs: false });
  await handler.close();
  expect(await ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: true });
  const { requests } = await app(desk, { store });
  await expect.poll(() => ann.get("/sessions/s")).toMatchObject({ status: "cancelled" });
  expect(requests).toEqual([]);
});

test("a cancel after a crash in the reply to a further message keeps the request", async () => {
  const script = (request) => (request.lastText.includes("news") ? { text: "Soon.", delayMs: 5000 } : desk(request));
  const first = await app(script, { store: recordingStore() });
  await first.ann.post("/sessions/s/messages", { content: "Refund please" });
  await first.ann.send("POST", "/sessions/s/messages", { content: "Any news?", stream: true });
  await expect.poll(() => first.requests).toHaveLength(2);
  const { ann, staff } = await app(desk, { store: await copyOf(first.store), recoverEveryMs: false });
  expect(await ann.get("/sessions/s")).toMatchObject({ status: "unfinished" });
  expect(await ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: false });
  expect((await staff.get("/approvals")).approvals).toHaveLength(1);
});

test("a call that a crash cut off is not shown as failed", async () => {
  const refund = Promise.withResolvers<void>();
  const first = await app(desk, { store: recordingStore(), refundTakes: refund.promise });
  await first.ann.post("/sessions/s/messages", { content: "Refund please" });
  await first.runtime.approve("s", key);
  await first.handler.resumeIfDue(key);
  await expect.poll(() => first.refunds).toHaveLength(1);
  const { ann } = await app(desk, { store: await copyOf(first.store) });
  refund.resolve();
  await expect.poll(async () => JSON.stringify(await ann.get("/chat/s"))).toContain("may have taken effect");
});

test("a cancel stops this server's turn while the store is down", async () => {
  const inner = memoryStore();
  let outage: PromiseWithResolvers<void> | undefined;
  const paused = (method) => [
    method,
    async (...args) => outage?.promise.then(() => inner[method](...args)) ?? inner[method](...args),
  ];
  const store = { ...inner, ...Object.fromEntries(["read", "append", "isHeld"].map(paused)) };
  const script = [{ ...call("refund", { amount: 1 }), delayMs: 200 }, "Done."];
  const { ann, requests } = await app(script, { store });
  await ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  await expect.poll(() => requests).toHaveLength(1);
  outage = Promise.withResolvers();
  setTimeout(outage.resolve, 400);
  expect(await ann.post("/sessions/s/cancel")).toMatchObject({ cancelled: true });
  expect(await count(store, "reply")).toBe(0);
});

test("a withdrawal holds after a plain cancel, and on a server that recovers nothing", async () => {
  const { ann, runtime, store, refunds } = await app(desk, { recoverEveryMs: false });
  const other = await app(desk, { store, recovers: () => false });
  for (const id of ["s", "t"]) await ann.post(`/sessions/${id}/messages`, { content: "Refund please" });
  await runtime.approve("s", key);
  await ann.post("/sessions/s/cancel");
  for (const id of ["s", "t"]) {
    expect(await other.ann.post(`/sessions/${id}/cancel`, { withdraw: true })).toMatchObject({ cancelled: true });
    expect(await ann.post(`/sessions/${id}/resume`)).toMatchObject({ http: 400 });
    expect(await ann.get(`/sessions/${id}`)).toMatchObject({ status: "cancelled", pending: [] });
  }
  expect(refunds).toEqual([]);
});
