import { Worker } from "node:worker_threads";
import { attachmentsOf } from "@convoke/core/helpers";
import { defineTool } from "@convoke/runtime";
import { testPdf } from "@convoke/testkit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { call, who } from "../../../apps/cli/test/cli.js";
import { stopClock } from "../../../tooling/test-helpers/clock.mjs";
import { CHAT, CLAUDE, GPT, LOCAL, open, text } from "./content.js";

const pdfOf = (count, name) =>
  testPdf(
    Array.from({ length: count }, (_, page) => `Words of page ${page + 1}`),
    name,
  );
const bytesOf = ({ data }) => Buffer.from(data, "base64");
const REPORT = pdfOf(3, "report.pdf");
const PNG = { type: "image", mediaType: "image/png", data: "iVBORw0KGgo=" };
const attached = ({ messages }) => messages.flatMap(({ content }) => attachmentsOf(content));
const agents = [{ name: "reader", description: "Reads.", prompt: "You are reader." }];

describe.each([CLAUDE, GPT, CHAT])("%s", (model) => {
  test("a PDF in a prompt arrives, and is still there in the next turn", async () => {
    const { run, sim, events } = await open(["Read.", "Yes."], { model });
    const { sessionId } = await run([REPORT, text("Sum it up.")]);
    expect(await run("Sure?", { sessionId })).toMatchObject({ status: "completed", text: "Yes." });
    expect(sim.requests.map(attached)).toEqual([[REPORT], [REPORT]]);
    expect(events.find(({ type }) => type === "turn-start").content[0].pages).toBe(3);
  });

  test("read_file gives a short PDF whole, and a long one in pages", async () => {
    const files = { "report.pdf": bytesOf(REPORT), "long.pdf": bytesOf(pdfOf(25)) };
    const reads = [
      { path: "report.pdf" },
      { path: "long.pdf" },
      { path: "long.pdf", offset: 24 },
      { path: "long.pdf", offset: 26 },
    ];
    const { run, sim, events } = await open([...reads.map((input) => call("read_file", input)), "Done."], {
      model,
      files,
      tools: ["read_file"],
    });
    expect((await run("Read them.")).status).toBe("completed");
    expect(attached(sim.requests[1])).toEqual([REPORT]);
    const results = events.filter(({ type }) => type === "tool-result");
    expect(results.map(({ content }) => content.map((part) => part.pages ?? part.text))).toEqual([
      [3],
      [10, "[Pages 1-10 of 25. Continue with offset=11.]"],
      [2, "[Pages 24-25 of 25.]"],
      [expect.stringContaining("has 25 pages")],
    ]);
    expect(sim.rejections).toEqual([]);
  });
});

test("a model that takes no PDFs is told of one in a prompt, and reads the text of one on disk", async () => {
  const script = [call("read_file", { path: "report.pdf", offset: 2 }), "Done."];
  const { run, sim } = await open(script, {
    model: LOCAL,
    files: { "report.pdf": bytesOf(REPORT) },
    tools: ["read_file"],
  });
  await run([REPORT, text("Sum it up.")]);
  expect(sim.requests[0].task).toContain('(the file "report.pdf" (3 pages), which this model cannot read)');
  expect(sim.requests[1].results[0].text).toMatch(
    /^--- Page 2 ---\nWords of page 2\n--- Page 3 ---\nWords of page 3\n/,
  );
});

test.each([
  [
    { ...REPORT, data: "bm90IGEgUERG" },
    /Part 2 of the prompt \("report.pdf"\) is not valid: it cannot be opened as a PDF/,
  ],
  [{ ...REPORT, data: "" }, /cannot be opened as a PDF/],
  [{ ...REPORT, data: bytesOf(REPORT) }, /not plain base64/],
  [{ ...PNG, data: `data:image/png;base64,${PNG.data}` }, /not plain base64/],
  [{ ...REPORT, mediaType: "text/csv" }, /its type is text\/csv. A file must be a PDF/],
  [{ ...REPORT, data: "A".repeat(28_000_000) }, /21,000,000 bytes, and a PDF may have 20,000,000/],
  [{ ...pdfOf(601), pages: 1 }, /601 pages, and a PDF may have 600/],
  [{ type: "file", data: REPORT.data }, /no `mediaType`/],
  [{ type: "audio" }, /its `type` is not/],
  [{ type: "text" }, /its `text` is not a string/],
  [null, /its `type` is not/],
])("a bad part is refused before a session exists (%#)", async (part, message) => {
  const { runtime } = await open([]);
  await expect(runtime.run([text("Read."), part], { sessionId: "s" })).rejects.toMatchObject({
    code: "invalid_input",
    message: expect.stringMatching(message),
  });
  await expect(runtime.resume("s")).rejects.toMatchObject({ code: "session_not_found" });
});

test("a PDF that takes too long to open is refused, and the one behind it is not", async () => {
  const { runtime } = await open(["Read."]);
  const pass = stopClock();
  const posted = vi.spyOn(Worker.prototype, "postMessage").mockImplementationOnce(() => {});
  onTestFinished(() => posted.mockRestore());
  const stuck = runtime.run([REPORT]).catch((error) => error.message);
  const behind = runtime.run([pdfOf(2, "next.pdf")]);
  await pass(10_000, () => posted.mock.calls.length > 0);
  vi.useRealTimers();
  expect(await stuck).toMatch(/cannot be opened as a PDF \(it took more than 10 s\)/);
  expect((await behind).text).toBe("Read.");
});

test("a damaged file from a tool becomes a note, and the rest of its result stands", async () => {
  const content = [text("Exported."), { ...REPORT, data: "JVBERi0x" }];
  const tools = [defineTool({ name: "export", description: "Exports.", execute: () => ({ content }) })];
  const { run, sim } = await open([call("export"), "Done."], { tools });
  await run("Export.");
  expect(sim.requests[1].results[0].text).toMatch(
    /^Exported.\n\(the file "report.pdf" is left out: it cannot be opened/,
  );
});

test("the oldest PDF is left out before a history passes the model's limit on pages", async () => {
  const models = { "claude-haiku-4-5": { contextWindow: 1_000_000 } };
  const { run, sim, warnings } = await open(() => ({ text: "Read.", usage: { cacheWriteTokens: 100 } }), {
    model: "anthropic/claude-haiku-4-5",
    models,
  });
  for (const pdf of [pdfOf(90, "a.pdf"), pdfOf(20, "b.pdf")]) await run([pdf, text("Read.")], { sessionId: "s" });
  expect(sim.requests.map((request) => attached(request).map(({ filename }) => filename))).toEqual([
    ["a.pdf"],
    ["b.pdf"],
  ]);
  expect(sim.rejections).toEqual([]);
  expect(warnings()).toEqual([expect.stringContaining("without a PDF")]);
});

test("a PDF that the server refuses is left out, and the session goes on", async () => {
  const refusal = { fault: { status: 400, code: "document_text_limit_exceeded", message: "Too much text." } };
  const { run, warnings } = await open((request) => (attached(request).length > 0 ? refusal : "I cannot see it."));
  expect(await run([REPORT, text("Read.")])).toMatchObject({ status: "completed", text: "I cannot see it." });
  expect(warnings()).toEqual([expect.stringMatching(/without a PDF.*Too much text/)]);
});

test("a PDF larger than the window does not end the session", async () => {
  const models = { "claude-sonnet-5-6": { contextWindow: 50_000 } };
  const overflow = { fault: { status: 400, message: "prompt is too long: 80000 tokens > 50000 maximum" } };
  const { run } = await open((request) => (attached(request).length > 0 ? overflow : "Fine."), { models });
  await run([pdfOf(40), text("Read.")], { sessionId: "s" });
  expect(await run("Hello?", { sessionId: "s" })).toMatchObject({ status: "completed", text: "Fine." });
});

test("a budget reserves a PDF by its pages, whatever its size in bytes", async () => {
  const { run, sim } = await open(() => "Read.");
  const limits = { maxCost: 0.5 };
  expect(await run([pdfOf(100), text("Read.")], { limits })).toMatchObject({ status: "limit", limit: "cost" });
  expect(sim.requests).toEqual([]);
  const large = testPdf(["x".repeat(2_000_000)]);
  expect((await run([large, text("Read.")], { limits })).status).toBe("completed");
});

test("a page that is denser than its estimate is counted as billed, and no call follows", async () => {
  const { run, sim } = await open(() => ({ ...call("todo"), usage: { inputTokens: 90_000 } }));
  const result = await run([pdfOf(1), text("Read.")], { limits: { maxTokens: 60_000 } });
  expect(result).toMatchObject({ status: "limit", reason: expect.stringMatching(/it has used 9\d,\d{3} tokens/) });
  expect(sim.requests).toHaveLength(1);
});

describe("children", () => {
  const delegating =
    (...inputs) =>
    (request) =>
      who(request) === "lead" && inputs[request.turn]
        ? call("delegate", { agent: "reader", task: "Read it.", ...inputs[request.turn] })
        : "Done.";
  const ofReader = (sim) => sim.requests.filter((request) => who(request) === "reader").map(attached);

  test("a turn given to an agent passes whole, and the list of runs holds only its text", async () => {
    const { run, sim, events } = await open(["Read."], { agents });
    await run([PNG, text("Compare."), REPORT], { agent: "reader" });
    expect(sim.requests[0].messages[0].content.slice(-3)).toEqual([PNG, text("Compare."), REPORT]);
    const starts = events.filter(({ type }) => type === "run-start");
    expect(starts.map(({ task }) => task)).toEqual(["Compare.", "Compare."]);
    expect(JSON.stringify(starts)).not.toContain(REPORT.data);
  });

  test("a lead hands on the attachments that it names, in a task or in mail", async () => {
    const script = delegating({}, { attach: ["all"] }, { attach: ["report.pdf"] }, { attach: ["1"], continue: "last" });
    const { run, sim } = await open(script, { agents });
    await run([PNG, REPORT, text("Have these read.")]);
    expect(ofReader(sim)).toEqual([[], [PNG, REPORT], [REPORT], [REPORT, PNG]]);
  });

  test("an attachment that the lead does not have starts nobody, and the error lists those that it has", async () => {
    const { run, sim } = await open(delegating({ attach: ["other.pdf"] }), { agents });
    await run([REPORT, text("Have it read.")]);
    expect(ofReader(sim)).toEqual([]);
    expect(sim.requests[1].results[0].text).toContain('You were given:\n1: the file "report.pdf" (3 pages)');
  });
});
