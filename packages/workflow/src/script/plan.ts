// Runs a script: what it asks for in the sandbox becomes calls of an execution.
import { setImmediate } from "node:timers/promises";
import { withCommas } from "@convoke/core/helpers";
import type { AgentFor } from "../call.js";
import { type Execution, MAX_AGENTS_OF_SCRIPT, type Plan } from "../plan.js";
import type { Round } from "../timers.js";
import { optionsReader } from "./options.js";
import type { Script } from "./parse.js";
import { type Fault, MAX_COMPUTE_SECONDS, MAX_MEMORY_MB, openSandbox, type Request, type Sandbox } from "./sandbox.js";
import { scriptTimers } from "./timers.js";

/** Timers and inner workflows cost no agent, so they need a bound of their own. */
const MAX_OTHER_WAITS = 10_000;
/** What a script may ask for between two waits, besides its agents. */
const MAX_OTHER_REQUESTS = 50_000;

export interface ScriptOptions {
  readonly args?: unknown;
  readonly agentFor: AgentFor;
  /** Reads the script that `workflow(which)` names. Throws if there is none that it may run. */
  load(which: unknown): Script;
}

const maxCharactersFor = (maxAgents: number): number => Math.max(100_000_000, maxAgents * 10_000);

function describeFault(fault: Fault, maxAgents: number): string {
  if (fault === "time") return `computed for ${MAX_COMPUTE_SECONDS} s without waiting for an agent. Is a loop endless?`;
  if (fault === "memory") return `used more than its ${MAX_MEMORY_MB} MB of memory.`;
  if (fault === "size") return `gave more than ${withCommas(maxCharactersFor(maxAgents))} characters of tasks in all.`;
  if (fault !== "flood") return `failed: ${fault.message}`;
  return `made far more calls at once than its ${withCommas(maxAgents)} agents allow. Is a loop endless?`;
}

/** The error's words, after the first place in a script that its stack names. */
function describeError({ message, stack }: Request): string {
  const places = String(stack).matchAll(/^\s*at (?:.*? \()?(.+?:\d+):\d+\)?$/gm);
  const place = places.map((match) => match[1]).find((each) => !each?.startsWith("<dialect>"));
  return `${place ? `${place}: ` : ""}${String(message).slice(0, 2000)}`;
}

export function scriptPlan(script: Script, { args, agentFor, load }: ScriptOptions): Plan {
  let sandbox: Sandbox | undefined;

  function run(execution: Execution): Promise<unknown> {
    const { run: lead, signal } = execution;
    const { maxAgents, maxTokens = null } = lead.settings.limits;
    const optionsOf = optionsReader(lead, agentFor);
    const ended = Promise.withResolvers<unknown>();
    const timers = scriptTimers(execution, answer);
    /** The requests that will be answered. */
    const open = new Set<number>();
    let [otherWaits, caught, hasStarted] = [0, 0, false];

    const stop = (what: string): void => {
      execution.stop({ status: "failed", reason: `The script "${script.name}" ${what}` });
    };
    function answer(id: number, cause: string, value?: unknown, inner?: Script): void {
      open.delete(id);
      sandbox?.send("receive", { id, cause, value, spent: execution.spentTokens() }, execution.now(), inner);
    }
    /** The stop has ended the script already. */
    const afterStop = (): void => {};

    function callAgent({ id, prompt, options }: Request, round?: Round): void {
      if (typeof prompt !== "string") throw new Error("agent() takes the task as a string.");
      execution
        .agent(prompt, optionsOf(options), round)
        .then(({ runId, status, output }) => answer(id, runId, status === "completed" ? output : null), afterStop);
    }

    /** As a step, since results may be on their way to the script, and a replay must see the same order. */
    function startInner({ id, place }: Request, inner: Script): void {
      const name = `inner workflow at ${place}`;
      execution.step(name, () => {}).then(() => answer(id, name, undefined, inner), afterStop);
    }

    function clear(id: number): void {
      open.delete(id);
      timers.clear(id);
    }

    function handle(request: Request, round?: Round): void {
      const { type, id } = request;
      if (type === "agent" || type === "timer" || type === "load") open.add(id);
      if ((type === "timer" || type === "load") && ++otherWaits > MAX_OTHER_WAITS) {
        stop(`has set more than ${withCommas(MAX_OTHER_WAITS)} timers and inner workflows. Is a loop endless?`);
      } else if (type === "agent") callAgent(request, round);
      else if (type === "clear") clear(id);
      else if (type === "load") startInner(request, load(request.which));
      else if (type === "phase") execution.phase(String(request.text));
      else if (type === "log") execution.log(String(request.text));
      else if (type === "return") ended.resolve(request.value);
      else if (/^InternalError: out of memory/.test(String(request.message))) stop(describeFault("memory", maxAgents));
      else if (type === "throw") stop(`threw: ${describeError(request)}`);
      else if (type === "caught" && ++caught <= 10) lead.warn(`An item became null: ${describeError(request)}`);
    }

    sandbox = openSandbox({
      maxCharacters: maxCharactersFor(maxAgents),
      onFault: (fault) => stop(describeFault(fault, maxAgents)),
      onRequests(requests, isSettled) {
        const round: Round | undefined = requests.some(({ type }) => type === "timer") ? [] : undefined;
        for (const request of requests) if (!signal.aborted) handle(request, round);
        const toSet = requests.filter(({ type, id }) => type === "timer" && open.has(id));
        if (round && !signal.aborted) timers.set(toSet, round);
        const isStuck = hasStarted && open.size === 0 && isSettled() && !requests.some(({ type }) => type === "return");
        if (isStuck) stop("waits for a promise that nothing will settle.");
        hasStarted = true;
      },
    });
    const onStop = (): void => ended.resolve(undefined);
    if (signal.aborted) onStop();
    signal.addEventListener("abort", onStop);
    const start = { args, seed: execution.seed, total: maxTokens, maxRequests: maxAgents + MAX_OTHER_REQUESTS };
    sandbox.send("start", start, execution.now(), script);

    return ended.promise.finally(() => {
      sandbox?.close();
      timers.clearAll();
    });
  }

  return {
    title: script.name,
    phases: script.phases,
    maxAgents: MAX_AGENTS_OF_SCRIPT,
    run,
    // The first wait lets a result that was just delivered reach the sandbox.
    settled: () => setImmediate().then(() => sandbox?.settled()),
  };
}
