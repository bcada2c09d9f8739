import { expect, test } from "vitest";
import { calls, setup, tool } from "./setup.js";

const sessionId = "long";

test("a late turn sends the same history as a process that has not seen the session", async () => {
  const stop = new AbortController();
  const tools = [tool("look", () => "seen"), tool("halt", () => stop.abort() ?? "halted")];
  const script = ({ lastText }) => (lastText === "Halt" ? calls("look", "halt") : lastText ? calls("look") : "Yes.");
  const { loop, requests, store } = setup(script, { tools });
  for (let at = 0; at < 20; at++) await loop.run(`Message ${at}`, { sessionId });
  await loop.run("Halt", { sessionId, signal: stop.signal });
  await loop.resume(sessionId);
  await store.append({ userId: "default", sessionId }, "lead", [
    { type: "input", text: "From another process", runId: "lead", at: 1 },
  ]);

  const copy = { userId: "default", sessionId: "copy" };
  for (const { seq, ...entry } of await store.read({ ...copy, sessionId }, { stream: "lead" })) {
    await store.append(copy, "lead", [entry]);
  }
  for (const { hash } of await store.read(copy, { types: ["head"] })) {
    await store.append(copy, `blob/${hash}`, await store.read({ ...copy, sessionId }, { stream: `blob/${hash}` }));
  }

  await loop.run("Last", { sessionId });
  const kept = requests.at(-2).request.messages;
  await loop.run("Last", copy);
  expect(kept).toEqual(requests.at(-2).request.messages);
  expect(JSON.stringify(kept)).toContain("From another process");
});
