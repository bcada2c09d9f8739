import { defineTool } from "@convoke/runtime";
import { describe, expect, test } from "vitest";
import { skipPostgres } from "../../../tooling/postgres/server.mjs";
import { open, sharedServer } from "../../store-postgres/test/helpers.js";
import { app, call, desk, halting, outline } from "./app.js";

const chatOn = async ({ ann }) => ann.chat("c", (await ann.get("/chat/c")).messages);

describe.skipIf(skipPostgres)("two servers on one database (needs PostgreSQL)", () => {
  const postgres = sharedServer();

  test("take turns with a chat, and one pays the refund that the other was asked for", async () => {
    const url = postgres.freshUrl();
    const [one, two] = [await app(desk, { store: open(url) }), await app(desk, { store: open(url) })];
    await (await chatOn(one)).sendMessage({ text: "Refund please" });
    await (await chatOn(two)).sendMessage({ text: "Any news?" });
    const waiting = await one.ann.send("GET", "/sessions/c/events?wait=true");
    const [{ userId, sessionId, id }] = (await two.staff.get("/approvals")).approvals;
    await two.staff.post("/approvals", { userId, sessionId, id, decision: "approve" });
    expect(await waiting.text()).toContain("Result: refunded");
    await (await chatOn(one)).sendMessage({ text: "Thanks" });

    for (const server of [one, two]) {
      expect(outline((await chatOn(server)).messages)).toEqual([
        ["user", "Refund please"],
        ["assistant", "Asking.", "tool-refund output-available"],
        ["user", "Any news?"],
        ["assistant", "It still waits.", "Result: refunded"],
        ["user", "Thanks"],
        ["assistant", "Hello."],
      ]);
    }
    expect([...one.refunds, ...two.refunds]).toEqual([{ amount: 5, userId: "ann", context: "stored-ann" }]);
    expect([...one.errors, ...two.errors]).toEqual([]);
  });

  test("both count the messages that steer a child towards the session's size", async () => {
    const [child, held] = [Promise.withResolvers<string>(), Promise.withResolvers<string>()];
    function execute(_, { run }) {
      child.resolve(run.id);
      return held.promise;
    }
    function script({ task, turn }) {
      if (turn > 0) return "Done.";
      return task.startsWith("Look") ? call("hold") : call("delegate", { agent: "general", task: "Look." });
    }
    const [url, limits] = [postgres.freshUrl(), { sessionBytes: 100_000 }];
    const tools = [defineTool({ name: "hold", description: "Holds.", execute })];
    const one = await app(script, { store: open(url), limits, runtime: { tools } });
    const two = await app([], { store: open(url), limits });
    const turn = one.ann.post("/sessions/s/messages", { content: "Go" });
    const [content, runId] = ["x".repeat(40_000), await child.promise];
    const steered = [];
    for (const { ann } of [one, two, one]) steered.push(await ann.post("/sessions/s/steer", { content, runId }));
    held.resolve("Held.");
    expect(steered).toMatchObject([{ delivered: true }, { delivered: true }, { http: 413 }]);
    expect((await turn).status).toBe("completed");
    expect(await two.ann.post("/sessions/s/messages", { content })).toMatchObject({ error: { code: "session_full" } });
  });

  test("one streams the reply that the other is writing, and refuses a second message meanwhile", async () => {
    const [url, model] = [postgres.freshUrl(), halting()];
    const one = await app([], { store: open(url), runtime: model.runtime });
    const two = await app([], { store: open(url) });
    const sent = (await chatOn(one)).sendMessage({ text: "Go" });
    await expect.poll(model.calls).toBe(1);
    const chat = await chatOn(two);
    const resumed = chat.resumeStream();
    await expect.poll(() => outline(chat.messages)[1]).toEqual(["assistant", "Half"]);
    expect(await two.ann.post("/sessions/c/messages", { content: "More" })).toMatchObject({ http: 409 });
    model.release();
    await Promise.all([sent, resumed]);
    expect(outline(chat.messages)[1]).toEqual(["assistant", "Half done."]);
    expect([model.calls(), two.requests.length]).toEqual([1, 0]);
  });
});
