// Parses PDFs in a thread. The parser never pauses, and a small file can keep it busy for ever, which on the main thread
// would hold up every session of the process and could not be stopped.
import { addAbortListener, once } from "node:events";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Worker } from "node:worker_threads";
import { serially } from "../helpers/serially.js";
import { type ParsedPdf, PROGRAM, type WantedPages } from "./program.js";

const MAX_SECONDS = 10;
const MAX_HEAP_MB = 512;
/** A start takes ten times as long as a usual file, so the thread stays for files that come together. */
const IDLE_MS = 5000;

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;

function end(ended: Worker): void {
  if (thread === ended) thread = undefined;
  void ended.terminate();
}

/** The file of unpdf as installed, or else that of a bundle's own copy. */
function findParser(): string {
  try {
    return pathToFileURL(createRequire(import.meta.url).resolve("unpdf")).href;
  } catch {
    // A bundler that splits puts the path of its chunk in this import, and tells it in no other way.
    const chunk = /\(["'`](\.[^"'`]+)/.exec(String(() => import("unpdf")))?.[1];
    if (chunk) return new URL(chunk, import.meta.url).href;
    throw new Error("the package unpdf is not installed where this program runs");
  }
}

function start(): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
  // Loaded here, since most programs never see a PDF.
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const started = new Worker(PROGRAM, { eval: true, workerData: findParser(), env: {}, execArgv: [], resourceLimits });
  return started.on("error", () => end(started));
}

async function ask(worker: Worker, job: object, signal?: AbortSignal): Promise<ParsedPdf> {
  const late = Promise.withResolvers<never>();
  const deadline = setTimeout(() => {
    // If this thread was the one that stood still, the answer is already waiting, and is read before the immediate.
    setImmediate(late.reject, new Error(`it took more than ${MAX_SECONDS} s`));
  }, MAX_SECONDS * 1000);
  clearTimeout(idle);
  try {
    worker.postMessage(job);
    const [{ parsed, error }] = await Promise.race([once(worker, "message", { signal }), late.promise]);
    if (!parsed) throw new Error(error);
    idle = setTimeout(end, IDLE_MS, worker).unref();
    return parsed;
  } catch (error) {
    end(worker);
    throw error;
  } finally {
    clearTimeout(deadline);
    worker.unref();
  }
}

/** `data` is the file, or its base64. Rejects if it cannot be opened, if that takes too long, or if `signal` aborts. */
export async function parsePdf(
  data: Uint8Array | string,
  wanted?: WantedPages,
  signal?: AbortSignal,
): Promise<ParsedPdf> {
  // Files take turns, so that many at once need no more memory than one, and each has its time to itself.
  const parsed = serially(parsePdf, () => {
    signal?.throwIfAborted();
    thread ??= start();
    return ask(thread, { data, wanted }, signal);
  });
  const aborted = Promise.withResolvers<never>();
  using _ = signal && addAbortListener(signal, () => aborted.reject(signal.reason));
  return await Promise.race([parsed, aborted.promise]);
}
