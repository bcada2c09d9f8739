import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { testPdf } from "@convoke/testkit";
import { expect, test, vi } from "vitest";
import { stopClock } from "../../../tooling/test-helpers/clock.mjs";
import { workspace } from "./workspace.js";

const pdfOf = (...texts) => Buffer.from(testPdf(texts).data, "base64");

/** One page that draws a form, which draws the next ten times, and so on: 10^12 letters from 3 KB. */
function endlessPdf() {
  const stream = (keys, text) => `<< ${keys} /Length ${text.length} >>\nstream\n${text}\nendstream`;
  const uses = (form) => `/Resources << /Font << /F 5 0 R >> /XObject << /X ${form} 0 R >> >>`;
  const drawings = [...Array(12).fill("/X Do ".repeat(10)), "BT /F 12 Tf 72 720 Td (a) Tj ET"];
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Count 1 /Kids [3 0 R] >>",
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] ${uses(6)} /Contents 4 0 R >>`,
    stream("", "/X Do"),
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...drawings.map((drawing, index) => stream(`/Subtype /Form /BBox [0 0 612 792] ${uses(7 + index)}`, drawing)),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n`;
}

const FILES = { "endless.pdf": endlessPdf(), "plain.pdf": pdfOf("One", "", "Three"), "cut.pdf": "%PDF-1.4\n1 0 obj" };

test("a cancel ends the thread that reads an endless PDF, or the wait behind it", async () => {
  const { call } = workspace(FILES);
  const started = once(process, "worker");
  const stop = new AbortController();
  const reading = call("read_file", { path: "endless.pdf" }, stop.signal).catch((error) => error.message);
  const [thread] = await started;
  const ended = once(thread, "exit");
  const leave = new AbortController();
  const behind = call("read_file", { path: "plain.pdf" }, leave.signal).catch((error) => error.message);
  await sleep(500);
  leave.abort(new Error("Left the queue."));
  expect(await behind).toBe("Left the queue.");
  stop.abort(new Error("Stopped."));
  expect(await reading).toBe("Stopped.");
  await ended;
});

test("an endless PDF is given up after 10 s, and the one behind it is read", async () => {
  const { read } = workspace(FILES);
  const pass = stopClock();
  const endless = read("endless.pdf").catch((error) => error.message);
  await pass(0, () => vi.getTimerCount() > 0);
  const behind = read("plain.pdf");
  await pass(10_000);
  vi.useRealTimers();
  expect(await endless).toBe('"endless.pdf" cannot be opened as a PDF (it took more than 10 s).');
  expect(await behind).toMatch(/^--- Page 1 ---\nOne\n--- Page 2 ---\n\(no text\)\n--- Page 3 ---\nThree\n/);
});

test("offset and limit count pages, and a damaged file says so", async () => {
  const { read } = workspace(FILES);
  expect(await read("plain.pdf", { offset: 2, limit: 1 })).toMatch(/^--- Page 2 ---\n.*\n.*Pages 2-2 of 3. Continue/);
  await expect(read("plain.pdf", { offset: 4 })).rejects.toThrow("has 3 pages");
  await expect(read("cut.pdf")).rejects.toThrow("cannot be opened as a PDF");
});
