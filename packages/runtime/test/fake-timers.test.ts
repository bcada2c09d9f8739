import { createRuntime } from "@convoke/runtime";
import { scriptedProvider } from "@convoke/testkit";
import { expect, onTestFinished, test, vi } from "vitest";

const MINUTE = 60_000;

async function open(script, traits = {}) {
  const runtime = await createRuntime({ model: "scripted/x", providers: [scriptedProvider(script, traits)] });
  vi.useFakeTimers();
  onTestFinished(async () => {
    vi.useRealTimers();
    await runtime.close();
  });
  return runtime;
}

async function skippingWaits(turn) {
  let isOver = false;
  const result = turn.finally(() => {
    isOver = true;
  });
  while (!isOver) await vi.advanceTimersByTimeAsync(1000);
  return result;
}

test.each([
  ["the wait before a retry", [{ fault: { status: 429, retryAfterMs: MINUTE } }, "ok"]],
  ["a scripted delay", [{ text: "ok", delayMs: MINUTE }]],
])("fake timers skip %s", async (_name, script) => {
  const runtime = await open(script);
  const began = Date.now();
  expect(await skippingWaits(runtime.run("Go."))).toMatchObject({ status: "completed", text: "ok" });
  expect(Date.now() - began).toBeGreaterThanOrEqual(MINUTE);
});

test("fake timers skip the waits for a batch", async () => {
  const runtime = await open(["ok"], { batch: {} });
  expect(await skippingWaits(runtime.run("Go.", { tier: "batch" }))).toMatchObject({ status: "completed", text: "ok" });
});

test("a cancel ends the wait before a retry, with no time passing", async () => {
  const runtime = await open([{ fault: { status: 503, retryAfterMs: MINUTE } }]);
  const stop = new AbortController();
  const turn = runtime.run("Go.", { signal: stop.signal });
  await vi.advanceTimersByTimeAsync(1000);
  stop.abort();
  expect((await turn).status).toBe("cancelled");
});
