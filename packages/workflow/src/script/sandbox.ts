// QuickJS, compiled to WebAssembly, in a thread of its own. The engine has no files, network or process to reach, and
// the thread can be ended in the middle of any computation without holding up the agents.
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { GUEST } from "./guest.js";
import type { Script } from "./parse.js";

export const MAX_MEMORY_MB = 256;
export const MAX_COMPUTE_SECONDS = 10;

/** What a script asks of the host. Any field may hold any JSON, since the script wrote it. */
export interface Request {
  readonly type: "agent" | "timer" | "clear" | "load" | "phase" | "log" | "caught" | "return" | "throw";
  readonly id: number;
  readonly [field: string]: unknown;
}

/** Why the sandbox has ended. */
export type Fault = "time" | "memory" | "flood" | "size" | Error;

export interface Sandbox {
  /** Calls a function of the guest, with the clock at `now`, and with a script to compile for it. */
  send(method: "start" | "receive", message: object, now: number, script?: Script): void;
  /** Resolves once the script has reacted to each message, and its requests have been handled. */
  settled(): Promise<void>;
  close(): void;
}

/** The thread's program. It is text for the same reason as the guest's. */
const THREAD = `
const { parentPort, workerData } = require("node:worker_threads");
const { QuickJS } = require(workerData.engine);
let now = 0;
const abort = (fault) => {
  parentPort.postMessage({ fault });
  process.exit();
};
QuickJS.create({
  wasm: require("node:fs").readFileSync(workerData.wasm),
  memoryLimit: workerData.memoryLimit,
  timezoneOffset: 0,
  wasi: (memory) => ({
    clock_time_get(_clock, _precision, at) {
      new DataView(memory.buffer).setBigUint64(at, BigInt(now) * 1000000n, true);
      return 0;
    },
  }),
}).then((vm) => {
  const guest = vm.callFunction(vm.evalCode(workerData.guest, "<dialect>"), vm.undefined, vm.newFunction("abort", () => abort("flood")));
  const call = (method, ...values) => guest.getProp(method).consume((code) => vm.callFunction(code, guest, ...values));
  parentPort.on("message", (message) => {
    try {
      now = message.now;
      const main = message.code ? vm.evalCode(message.code, message.file) : vm.undefined;
      vm.newString(message.json).consume((json) => call(message.method, json, main).dispose());
      vm.executePendingJobs();
      parentPort.postMessage({ requests: call("collect").consume((json) => json.toString()) });
    } catch (error) {
      abort(/out of memory/.test(error.message) ? "memory" : new Error(error.message));
    }
  });
  parentPort.postMessage({ requests: "[]" });
});`;

export interface SandboxOptions {
  onRequests(requests: readonly Request[], isSettled: () => boolean): void;
  onFault(fault: Fault): void;
  /** How much the script may hand to the host in all, since the host keeps that outside the sandbox's memory. */
  readonly maxCharacters: number;
}

export function openSandbox({ onRequests, onFault, maxCharacters }: SandboxOptions): Sandbox {
  const { resolve } = createRequire(import.meta.url);
  const workerData = {
    engine: resolve("quickjs-wasi"),
    wasm: resolve("quickjs-wasi/quickjs.wasm"),
    memoryLimit: MAX_MEMORY_MB * 2 ** 20,
    guest: GUEST,
  };
  const thread = new Worker(THREAD, { eval: true, workerData, env: {}, execArgv: [] });
  /** The messages that the thread has yet to answer. Its start counts as one. */
  let unanswered = 1;
  let answered = Promise.withResolvers<void>();
  let deadline: NodeJS.Timeout | undefined;
  let [isOpen, received] = [true, 0];

  function close(): void {
    isOpen = false;
    clearTimeout(deadline);
    answered.resolve();
    void thread.terminate();
  }
  function fail(fault: Fault): void {
    if (isOpen) onFault(fault);
    close();
  }
  function restartDeadline(): void {
    clearTimeout(deadline);
    // If this thread was the one that stood still, the answer is already waiting, and is read before the immediate.
    const timer = setTimeout(() => setImmediate(() => deadline === timer && fail("time")), MAX_COMPUTE_SECONDS * 1000);
    deadline = timer;
  }

  thread.on("error", fail);
  thread.on("message", ({ fault, requests }: { fault?: Fault; requests: string }) => {
    if (fault) return fail(fault);
    if (!isOpen) return;
    received += requests.length;
    if (received > maxCharacters) return fail("size");
    unanswered -= 1;
    try {
      onRequests(JSON.parse(requests), () => unanswered === 0);
    } catch (error) {
      return fail(error as Error);
    }
    if (isOpen && unanswered > 0) return restartDeadline();
    clearTimeout(deadline);
    deadline = undefined;
    answered.resolve();
    answered = Promise.withResolvers();
  });

  return {
    send(method, message, now, script) {
      if (!isOpen) return;
      if (unanswered++ === 0) restartDeadline();
      // The inner function lets a script declare names of its own such as `args`.
      const code = script && `(workflow, args) => async () => {${script.body}\n}`;
      thread.postMessage({ method, json: JSON.stringify(message), now, code, file: script?.file });
    },
    settled: async () => (isOpen && unanswered > 0 ? answered.promise : undefined),
    close,
  };
}
