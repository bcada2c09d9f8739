import { defineTool } from "@convoke/runtime";
import { expect, test, vi } from "vitest";
import { app, call, desk, eventsOf, halting } from "./app.js";

const image = { type: "image", mediaType: "image/png", data: "AAAA" };

test("input past a limit is refused, and starts nothing", async () => {
  const { ann, requests } = await app(desk, { limits: { bodyBytes: 1000, textCharacters: 10, files: 1 } });
  for (const [content, words] of [
    ["x".repeat(1000), "1,000 bytes"],
    ["x".repeat(11), "10 characters"],
    [[image, image], "files: the limit is 1"],
  ]) {
    const { http, error } = await ann.post("/sessions", { content });
    expect([http, error.message]).toEqual([413, expect.stringContaining(words as string)]);
  }
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(100)) });
  expect((await ann.fetch("/chat", { method: "POST", body: endless, duplex: "half" })).status).toBe(413);
  expect(requests).toEqual([]);
});

test.each([
  ["text/plain", '{"content":"Hi"}', 415],
  ["application/json", "{", 400],
  ["application/json", "null", 400],
  ["application/json", '{"content":" "}', 400],
])("a body of type %s, %s, gets a %i", async (type, body, status) => {
  const { ann } = await app();
  expect((await ann.fetch("/sessions", { method: "POST", headers: { "content-type": type }, body })).status).toBe(
    status,
  );
});

test("one user's turns and streams are limited, and count no longer once they end", async () => {
  const model = halting();
  const { ann, as } = await app([], { runtime: model.runtime, limits: { turnsPerUser: 1, streamsPerUser: 1 } });
  const first = await ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  await expect.poll(model.calls).toBe(1);
  expect((await ann.post("/sessions", { content: "Go" })).http).toBe(429);
  expect((await ann.get("/sessions/s/events")).http).toBe(429);
  expect((await as("bob").post("/sessions", { content: "Go" })).http).toBe(200);
  await first.body!.cancel();
  expect((await ann.fetch("/sessions/s/events", { method: "HEAD" })).status).toBe(200);
  const second = await ann.send("GET", "/sessions/s/events");
  model.release();
  expect((await eventsOf(second)).at(-1).text).toBe("Half done.");
  await expect.poll(async () => (await ann.post("/sessions", { content: "Go" })).http).toBe(200);
});

test("a client that does not read is cut off and holds nothing up, and then reads it all at its own pace", async () => {
  const execute = ({ page }) => new Promise((resolve) => setImmediate(resolve, String(page).repeat(2000)));
  const input = { type: "object", properties: { page: { type: "number" } } };
  const tools = [defineTool({ name: "page", description: "A page.", input, readOnly: true, execute } as any)];
  const script = ({ turn }) => (turn < 20 ? call("page", { page: turn }) : "Read.");
  const { ann } = await app(script, { runtime: { tools }, limits: { streamBufferBytes: 5000 } });
  const unread = await ann.send("POST", "/sessions/s/messages", { content: "Go", stream: true });
  const follower = await ann.send("GET", "/sessions/s/events");
  await expect.poll(() => ann.get("/sessions/s")).toMatchObject({ status: "completed" });
  await expect(unread.text()).rejects.toThrow(/too slowly/);
  expect((await eventsOf(follower)).filter(({ type }) => type === "tool-result")).toHaveLength(20);
});

const FULL = { http: 413, error: { code: "session_full" } };

test("a full session takes no message, but can be read, and its request answered", async () => {
  const { ann, staff, refunds, requests } = await app(desk, { limits: { sessionMessages: 3 } });
  const say = (content) => ann.post("/sessions/s/messages", { content });
  await say("Hi");
  const { pending } = await say("Refund it");
  expect((await say("Any news?")).text).toBe("It still waits.");
  const asked = requests.length;
  expect(await say("And now?")).toMatchObject(FULL);
  const chat = ann.chat("s");
  await chat.sendMessage({ text: "And now?" });
  expect(chat.error?.message).toContain("it may hold 3 messages. Start a new one.");
  expect(requests).toHaveLength(asked);

  await staff.post("/approvals", { userId: "ann", sessionId: "s", id: pending[0].id, decision: "approve" });
  await expect.poll(() => ann.get("/sessions/s")).toMatchObject({ status: "completed" });
  expect(refunds).toHaveLength(1);
  expect((await ann.get("/chat/s")).messages).toHaveLength(6);
  expect(await say("Thanks")).toMatchObject(FULL);
  expect((await ann.post("/sessions", { content: "Hi" })).http).toBe(200);
});

test("an answer is acted on when the AG-UI message that it came with is refused", async () => {
  const { as, refunds } = await app(desk, { limits: { sessionMessages: 1 }, recoverEveryMs: false });
  const solo = as("solo");
  const { pending } = await solo.post("/sessions/s/messages", { content: "Refund it" });
  const resume = [{ interruptId: pending[0].id, status: "resolved", payload: { approved: true } }];
  const messages = [{ id: "m", role: "user", content: "And thanks" }];
  expect(await solo.post("/ag-ui", { threadId: "s", runId: "r", messages, resume })).toMatchObject(FULL);
  await expect.poll(() => refunds).toHaveLength(1);
});

test("a session's bytes count whoever wrote them, and a small message fits where a file does not", async () => {
  const { ann, runtime, store } = await app(desk, { limits: { sessionBytes: 130_000 } });
  const photo = [{ ...image, data: "A".repeat(40_000) }];
  const say = (content) => ann.post("/sessions/s/messages", { content });
  const own = () => runtime.run(photo as any, { userId: "ann", sessionId: "s" });
  await own();
  expect((await say(photo)).http).toBe(200);
  await own();
  expect(await say(photo)).toMatchObject(FULL);
  expect((await say("Hi")).http).toBe(200);

  const read = vi.spyOn(store, "read");
  expect(await say(photo)).toMatchObject(FULL);
  expect(JSON.stringify(read.mock.settledResults)).not.toContain(photo[0].data);
});

test("steering counts towards a session's size", async () => {
  const model = halting();
  const { ann } = await app([], { runtime: model.runtime, limits: { sessionMessages: 2 } });
  const turn = ann.post("/sessions/s/messages", { content: "Go" });
  await expect.poll(model.calls).toBe(1);
  const steered = await Promise.all(
    ["Left", "Right", "Up"].map((content) => ann.post("/sessions/s/steer", { content })),
  );
  expect(steered.filter(({ delivered }) => !delivered)).toMatchObject([FULL, FULL]);
  model.release();
  expect((await turn).status).toBe("completed");
});

test.each([{ sessionMessages: 3 }, { sessionBytes: 100_000 }])("steering a child counts towards %j", async (limits) => {
  const gate = Promise.withResolvers<string>();
  const holding = Promise.withResolvers<string>();
  function execute(_, { run }) {
    holding.resolve(run.id);
    return gate.promise;
  }
  const tools = [defineTool({ name: "hold", description: "Holds.", execute })];
  const agents = [{ name: "clerk", description: "Looks.", prompt: "You are the clerk." }];
  function script({ system, turn }) {
    if (turn > 0) return "Done.";
    return system.startsWith("You are the clerk") ? call("hold") : call("delegate", { agent: "clerk", task: "Look." });
  }
  const { ann } = await app(script, { runtime: { tools, agents }, limits });
  const turn = ann.post("/sessions/s/messages", { content: "Go" });
  const message = { content: "x".repeat(40_000), runId: await holding.promise };
  const steered = [];
  for (let count = 0; count < 3; count++) steered.push(await ann.post("/sessions/s/steer", message));
  gate.resolve("Held.");
  expect(steered).toMatchObject([{ delivered: true }, { delivered: true }, FULL]);
  expect((await turn).status).toBe("completed");
  expect(await ann.post("/sessions/s/messages", { content: message.content })).toMatchObject(FULL);
});

test("a session with no limits is not measured", async () => {
  async function repliesRead(most) {
    const { ann, store } = await app(desk, { limits: { sessionBytes: most, sessionMessages: most } });
    await ann.post("/sessions/s/messages", { content: "Hi" });
    const read = vi.spyOn(store, "read");
    await ann.post("/sessions/s/steer", { content: "Hi" });
    await ann.post("/sessions/s/messages", { content: "Hi" });
    return read.mock.settledResults.flatMap(({ value }) => value).filter(({ type }) => type === "reply").length;
  }
  expect((await repliesRead(1e9)) - (await repliesRead(Number.POSITIVE_INFINITY))).toBe(2);
});

test("a body that a parser has read is reported with what to do", async () => {
  const { handler, errors } = await app();
  const headers = { "x-user": "ann", "content-type": "application/json" };
  const request = new Request("http://app.test/sessions/s/messages", { method: "POST", headers, body: "{}" });
  await request.json();
  expect((await handler(request)).status).toBe(500);
  expect(errors[0].message).toContain("before any body parser");
});

test("a body in chunks that a parser has read is not taken for an empty one", async () => {
  const { handler } = await app();
  const headers = { "x-user": "ann", "content-type": "application/json", "transfer-encoding": "chunked" };
  const response = await handler(
    new Request("http://app.test/sessions/s/cancel", { method: "POST", headers, body: "" }),
  );
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringContaining("body parser"),
  ]);
});
