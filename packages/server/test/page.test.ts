import { TREE_STREAM } from "@convoke/core";
import { defineTool } from "@convoke/runtime";
import { followSession, followSessions } from "@convoke/server/overview";
import { createPageHandler } from "@convoke/server/page";
import { expect, onTestFinished, test } from "vitest";
import { app, call } from "./app.js";

test("no route of the page shows or changes another user's session, or serves a caller without showDetails", async () => {
  const { ann, store } = await app();
  const { pending } = await ann.post("/sessions/s/messages", { content: "Refund anns-private-words" });
  const key = { userId: "ann", sessionId: "s" };
  const before = await store.read(key);
  const callers = {
    ann: { userId: "ann", showDetails: true },
    plain: { userId: "ann", canApprove: true },
    staff: { userId: "staff", canApprove: true, showDetails: true },
  };
  const page = createPageHandler({
    store,
    authenticate: (request) => callers[request.headers.get("x-user")!],
    workspace: "shop",
    agents: async () => ({ agents: [], findings: [] }),
    resumeCommand: () => "",
  });
  onTestFinished(page.close);

  async function ask(user, method, path) {
    const body = method === "post" ? JSON.stringify({ id: pending[0].id, decision: "approve" }) : undefined;
    const headers = { "x-user": user, "content-type": "application/json" };
    const response = await page(new Request(`http://app.test${path}`, { method, headers, body }));
    const reader = response.body!.getReader();
    const text = Buffer.from((await reader.read()).value ?? "").toString();
    await reader.cancel();
    return { status: response.status, text };
  }

  const ids = { sessionId: "s", runId: "lead", itemId: `${before.find(({ type }) => type === "turn-start")!.seq}-0` };
  const shown: string[] = [];
  for (const [template, methods] of Object.entries<any>(
    JSON.parse((await ask("ann", "get", "/openapi.json")).text).paths,
  )) {
    const path = template.replace(/\{(\w+)\}/g, (_, name) => ids[name]).replace("/search", "$&?q=private");
    for (const method of Object.keys(methods)) {
      expect((await ask("nobody", method, path)).status).toBe(401);
      expect((await ask("plain", method, path)).status).toBe(403);
      expect((await ask("staff", method, path)).text, path).not.toContain("anns-private-words");
      if ((await ask("ann", method, path)).text.includes("anns-private-words")) shown.push(methods[method].operationId);
    }
  }
  expect(shown).toEqual(["watchSessions", "watchSession", "searchSessions", "findRuns", "getTranscript", "getItem"]);
  expect(await store.read(key)).toEqual(before);
});

async function stoppedByBudget(more = {}) {
  const models = { "scripted/one": { input: 1, output: 1 } };
  const { runtime, store } = await app(undefined, { runtime: { models, ...more } });
  const page = createPageHandler({
    store,
    authenticate: () => ({ userId: "ann", showDetails: true }),
    workspace: "shop",
    agents: async () => ({ agents: [], findings: [] }),
    resumeCommand: () => "resume",
  });
  onTestFinished(page.close);
  async function wayOn(sessionId) {
    const reader = (await page(new Request(`http://app.test/sessions/${sessionId}`))).body!.getReader();
    const text = Buffer.from((await reader.read().finally(() => reader.cancel())).value!).toString();
    return JSON.parse(/^data: (.*)/m.exec(text)![1]).summary.set[0].wayOn;
  }
  return { store, wayOn, run: (options) => runtime.run("Hello", { userId: "ann", sessionId: "s", ...options }) };
}

test.each([
  ["turn", {}, { limits: { maxCost: 1e-7 } }, ["maxCost", "resume"]],
  ["key", {}, { budget: { key: "ann", maxCost: 1e-7 } }, [undefined, "resume"]],
  ["agent", { lead: { prompt: "Help.", maxCost: 1e-7 } }, {}, [undefined, undefined]],
])("a stop names the budget of the %s, and the page offers what helps", async (budget, more, options, offer) => {
  const { run, wayOn } = await stoppedByBudget(more);
  expect(await run(options)).toMatchObject({ status: "limit", limit: "cost", budget });
  const { raise, command } = await wayOn("s");
  expect([raise?.limit, command]).toEqual(offer);
});

test("a stop that was stored without its budget opens as one of the turn", async () => {
  const { run, wayOn, store } = await stoppedByBudget();
  await run({ limits: { maxCost: 1e-7 } });
  for (const { seq, budget, ...entry } of (await store.read({ userId: "ann", sessionId: "s" })) as any[]) {
    await store.append({ userId: "ann", sessionId: "old" }, entry.type === "run-start" ? TREE_STREAM : "lead", [entry]);
  }
  expect((await wayOn("old")).raise.limit).toBe("maxCost");
});

test("a session is listed as waiting when one child waits, though its lead still runs", async () => {
  const gate = Promise.withResolvers<string>();
  const look = defineTool({ name: "look", description: "Looks.", readOnly: true, execute: () => gate.promise });
  const agents = [{ name: "clerk", description: "Helps.", prompt: "You are a clerk.", tools: ["refund", "look"] }];
  const calls = ["refund", "look"].map((task) => ({ name: "delegate_to_clerk", input: { task } }));
  const script = ({ system, task, turn }) => {
    if (turn > 0) return "Done.";
    if (!system.includes("a clerk")) return { calls };
    return task.includes("refund") ? call("refund", { amount: 5 }) : call("look");
  };
  const { ann, store } = await app(script, { runtime: { agents, tools: [look] } });
  const turn = ann.post("/sessions/s/messages", { content: "Go" });
  await expect.poll(followSessions(store, "ann")).toMatchObject([{ status: "unfinished", state: "waiting" }]);
  const { session } = await followSession(store, { userId: "ann", sessionId: "s" }, { completed: 9, failed: 9 })();
  expect(session.lead.state).toBe("running");
  gate.resolve("Seen.");
  expect((await turn).status).toBe("waiting");
});
