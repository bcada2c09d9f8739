import { expect, test, vi } from "vitest";
import { app, desk, eventsOf, halting, outline } from "./app.js";

const ROUTES = {
  chat: (id, text) => ["/chat", { id: "s", messages: [{ id, role: "user", parts: [{ type: "text", text }] }] }],
  "ag-ui": (id, content) => ["/ag-ui", { threadId: "s", runId: "r", messages: [{ id, role: "user", content }] }],
  sessions: (messageId, content) => ["/sessions/s/messages", { messageId, content }],
  "sessions, streamed": (messageId, content) => ["/sessions/s/messages", { messageId, content, stream: true }],
};
const said = async (user) =>
  (await user.get("/sessions/s/messages")).messages.flatMap(({ role, content }) =>
    role === "user" ? content[0].text : [],
  );

test.each(Object.keys(ROUTES))("%s: a message that is sent again gets the first one's turn", async (name) => {
  const model = halting();
  const { ann } = await app([], { runtime: model.runtime });
  const send = async (id, text) => (await ann.send("POST", ...ROUTES[name](id, text))).text();
  const first = send("m1", "Go");
  await expect.poll(model.calls).toBe(1);
  const during = send("m1", "Go");
  await new Promise((resolve) => setTimeout(resolve, 50));
  model.release();
  for (const reply of [await first, await during, await send("m1", "Go")]) expect(reply).toMatch(/Half.* done\./s);
  expect(model.calls()).toBe(1);
  await send("m2", "Go");
  await send("m2", "Other");
  expect(await said(ann)).toEqual(["Go", "Go", "Other"]);
});

test.each(Object.keys(ROUTES))("%s: it retries a failed turn, and is kept once while a request waits", async (name) => {
  let fails = true;
  const { ann } = await app((request) => (fails ? { fault: { status: 401 } } : desk(request)));
  const send = async (id, text) => (await ann.send("POST", ...ROUTES[name](id, text))).text();
  expect(await send("m1", "Refund please")).toContain("The agent failed.");
  fails = false;
  const retried = await send("m1", "Refund please");
  expect([retried.includes("Asking."), retried.includes('"type":"error"'), retried.includes("RUN_ERROR")]).toEqual([
    true,
    false,
    false,
  ]);
  await send("m2", "Any news?");
  expect(await send("m2", "Any news?")).toContain("It still waits.");
  expect(await said(ann)).toEqual(["Refund please", "Any news?"]);
});

test("after a shutdown, the same message follows its turn on another server", async () => {
  const model = halting();
  const first = await app([], { runtime: model.runtime });
  const cut = eventsOf(first.ann.send("POST", ...ROUTES["ag-ui"]("m1", "Go")));
  await expect.poll(model.calls).toBe(1);
  await Promise.all([first.handler.close({ graceMs: 0 }), cut]);
  const { ann, requests } = await app(["Whole."], { store: first.store, recoverEveryMs: false });
  const events = await eventsOf(ann.send("POST", ...ROUTES["ag-ui"]("m1", "Go")));
  expect([events.at(-1).type, requests.length, await said(ann)]).toEqual(["RUN_FINISHED", 1, ["Go"]]);
});

test("regenerate sends a message that never arrived, also one with the words of the last", async () => {
  const { ann } = await app(["One.", "Two."]);
  const chat = ann.chat("s");
  await chat.sendMessage({ text: "Yes" });
  chat.messages.push({ id: "lost", role: "user", parts: [{ type: "text", text: "Yes" }] });
  await chat.regenerate();
  expect(outline(chat.messages).flat()).toEqual([
    "user",
    "Yes",
    "assistant",
    "One.",
    "user",
    "Yes",
    "assistant",
    "Two.",
  ]);
});

test("regenerate knows a message of the loaded history", async () => {
  const { ann } = await app([{ fault: { status: 401 } }, "Recovered."]);
  await ann.chat("s").sendMessage({ text: "Go" });
  const chat = ann.chat("s", (await ann.get("/chat/s")).messages);
  await chat.regenerate();
  expect([outline(chat.messages)[1], await said(ann)]).toEqual([["assistant", "Recovered."], ["Go"]]);
});

test("a repeat is known though a key was hidden in it, and when both copies open a session at once", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", `sk-ant-${"a1".repeat(20)}`);
  const { ann, requests } = await app();
  const send = () => ann.post(...ROUTES.sessions("m", `My key is ${process.env.ANTHROPIC_API_KEY}`));
  const results = [...(await Promise.all([send(), send()])), await send()];
  expect(results.map(({ text }) => text)).toEqual(["Hello.", "Hello.", "Hello."]);
  expect([await said(ann), requests.length]).toEqual([["My key is [hidden key]"], 1]);
});

test("AG-UI's answers do not store again a message that came without an id", async () => {
  const solo = (await app()).as("solo");
  const { pending } = await solo.post("/sessions/s/messages", { content: "Refund please" });
  const [path, body] = ROUTES["ag-ui"]("m1", "Refund please");
  const resume = [{ interruptId: pending[0].id, status: "resolved", payload: { approved: true } }];
  await eventsOf(solo.send("POST", path, { ...body, resume }));
  expect(await said(solo)).toEqual(["Refund please"]);
});

test("regenerate while a request waits gives only the last reply", async () => {
  const chat = (await app()).ann.chat("s");
  for (const text of ["Refund please", "News?", "Any news?"]) await chat.sendMessage({ text });
  const before = outline(chat.messages);
  await chat.regenerate();
  expect([outline(chat.messages), before.at(-1)]).toEqual([before, ["assistant", "It still waits."]]);
});

test("a stale tab's retry runs nothing again", async () => {
  const { ann, requests } = await app();
  const tab = ann.chat("s");
  await tab.sendMessage({ text: "One" });
  const loaded = ann.chat("s", (await ann.get("/chat/s")).messages);
  for (const text of ["Two", "Three"]) await ann.chat("s").sendMessage({ text });
  const events = await eventsOf(ann.send("POST", ...ROUTES["ag-ui"](tab.messages[0].id, "One")));
  expect(events.find(({ type }) => type === "MESSAGES_SNAPSHOT").messages).toHaveLength(6);
  for (const chat of [tab, loaded]) {
    await chat.regenerate();
    expect(chat.error?.message).toContain("already_sent");
  }
  expect(requests).toHaveLength(3);
});

test("two clients may regenerate a stopped turn at once", async () => {
  const { ann, requests } = await app([5000, 100].map((delayMs) => ({ text: "Done.", delayMs })));
  const [path, body] = ROUTES.chat("m", "Go");
  await ann.send("POST", path, body);
  await expect.poll(() => requests).toHaveLength(1);
  await ann.post("/chat/s/cancel");
  const again = async () => (await ann.send("POST", path, { ...body, trigger: "regenerate-message" })).text();
  for (const reply of await Promise.all([again(), again()])) expect(reply).toContain("Done.");
  expect(requests).toHaveLength(2);
});

test("a withdrawn refund shows as ended, and no retry brings it back", async () => {
  const { ann, runtime, refunds } = await app(desk, { recoverEveryMs: false });
  const chat = ann.chat("s");
  await chat.sendMessage({ text: "Refund please" });
  await runtime.approve("s", { userId: "ann" });
  await ann.post("/chat/s/cancel", { withdraw: true });
  const { messages } = await ann.get("/chat/s");
  expect(outline(messages)[1]).toEqual(["assistant", "Asking.", "tool-refund output-error"]);
  expect(messages[1].metadata).toEqual({ status: "cancelled" });
  await chat.regenerate();
  expect([chat.error?.message, (await ann.post("/sessions/s/resume")).http]).toEqual([
    expect.stringContaining("withdrawn"),
    400,
  ]);
  await chat.sendMessage({ text: "Hi" });
  expect([chat.error, refunds]).toEqual([undefined, []]);
});

test("a message that steered a turn does not make the turn's own message an earlier one", async () => {
  const { ann, requests } = await app([{ text: "One.", delayMs: 200 }, "Two."]);
  const send = () => ann.post(...ROUTES.sessions("m", "Go"));
  const first = send();
  await expect.poll(() => requests).toHaveLength(1);
  await ann.post("/sessions/s/steer", { content: "Also" });
  expect([(await first).text, (await send()).text, await said(ann)]).toEqual(["Two.", "Two.", ["Go", "Also"]]);
});

test("AG-UI knows a loaded message of several text parts", async () => {
  const { ann } = await app([{ fault: { status: 401 } }, "Recovered."]);
  await ann.post("/sessions/s/messages", { content: ["a", "b"].map((text) => ({ type: "text", text })) });
  const run = (messages) => eventsOf(ann.send("POST", "/ag-ui", { threadId: "s", runId: "r", messages }));
  await run((await run([])).find(({ type }) => type === "MESSAGES_SNAPSHOT").messages);
  expect([await said(ann), (await ann.get("/sessions/s")).text]).toEqual([["a"], "Recovered."]);
});
