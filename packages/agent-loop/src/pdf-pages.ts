// Counts a PDF's pages in a thread. To repair a damaged file, the parser reads all of it without a pause, which on the
// main thread would hold up every session of the process and could not be stopped.
import { once } from "node:events";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Worker } from "node:worker_threads";
import { serially } from "@convoke/core/helpers";

const MAX_SECONDS = 10;
const MAX_HEAP_MB = 512;
/** A start takes ten times as long as a usual file, so the thread stays for files that come together. */
const IDLE_MS = 5000;

/** The thread's program. It is text, since a bundle has no file of its own for it. */
const THREAD = `
const { parentPort, workerData: parser } = require("node:worker_threads");
parentPort.on("message", async (data) => {
  try {
    const { getDocumentProxy } = await import(parser);
    const pdf = await getDocumentProxy(new Uint8Array(Buffer.from(data, "base64")), { verbosity: 0 });
    const pages = pdf.numPages;
    await pdf.loadingTask.destroy();
    parentPort.postMessage({ pages });
  } catch (error) {
    parentPort.postMessage({ error: error.message });
  }
});`;

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;

function end(ended: Worker): void {
  if (thread === ended) thread = undefined;
  void ended.terminate();
}

/** Undefined where a program's bundle runs without unpdf installed beside it, or threads are not allowed. */
function start(): Worker | undefined {
  try {
    const parser = pathToFileURL(createRequire(import.meta.url).resolve("unpdf")).href;
    const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
    // Loaded here, since most programs never see a PDF.
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    const started = new Worker(THREAD, { eval: true, workerData: parser, env: {}, execArgv: [], resourceLimits });
    return started.on("error", () => end(started));
  } catch {
    return undefined;
  }
}

async function countHere(data: string): Promise<number> {
  const { getDocumentProxy } = await import("unpdf");
  const pdf = await getDocumentProxy(new Uint8Array(Buffer.from(data, "base64")), { verbosity: 0 });
  const { numPages } = pdf;
  await pdf.loadingTask.destroy();
  return numPages;
}

async function countIn(worker: Worker, data: string): Promise<number> {
  const late = Promise.withResolvers<never>();
  const deadline = setTimeout(() => {
    // If this thread was the one that stood still, the answer is already waiting, and is read before the immediate.
    setImmediate(late.reject, new Error(`it took more than ${MAX_SECONDS} s`));
  }, MAX_SECONDS * 1000);
  clearTimeout(idle);
  worker.postMessage(data);
  try {
    const [{ pages, error }] = await Promise.race([once(worker, "message"), late.promise]);
    if (pages === undefined) throw new Error(error);
    idle = setTimeout(end, IDLE_MS, worker).unref();
    return pages;
  } catch (error) {
    end(worker);
    throw error;
  } finally {
    clearTimeout(deadline);
    worker.unref();
  }
}

/** `data` is base64. Rejects if the file cannot be opened. */
export function countPages(data: string): Promise<number> {
  // Files take turns, so that many at once need no more memory than one, and each has its time to itself.
  return serially(countPages, () => {
    thread ??= start();
    return thread ? countIn(thread, data) : countHere(data);
  });
}
