// One execution of a workflow's code, from its first line to its end or to a stop. A resume is a new execution, in
// which the calls that have finished are answered from the journal.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import { type Content, ConvokeError, type Pending, type Run, WaitingError } from "@convoke/core";
import { agentsAtOnce, compactMap, messageOf, totalTokens } from "@convoke/core/helpers";
import { whenAnswered } from "@convoke/core/services";
import * as devalue from "devalue";
import pLimit from "p-limit";
import { type Attempt, attemptCall, type End, lastEndOf } from "./attempts.js";
import { type AgentFor, type AgentOptions, type Call, callPreparer, digestOf } from "./call.js";
import { openDeliveries, type Recorded } from "./deliveries.js";
import { type CallResult, type Execution, type Plan, type Report, type Stop, WorkflowStopped } from "./plan.js";
import { trackProgress } from "./progress.js";
import { openTimers, type Round, type Timer } from "./timers.js";
import { stillUnmerged } from "./unmerged.js";
import { outcomeOf, resultOf, stopOfError, stopWatcher, tooManyAgents } from "./verdicts.js";

export interface ExecutionOptions {
  readonly agentFor: AgentFor;
  readonly workspace?: string;
  /** Executions with one scope share their finished calls. It is the `callId` of their children. */
  readonly scope: string;
}

/** Rejects only if the journal fails. After a cancel the outcome is `cancelled`. */
export async function execute<Output>(
  run: Run,
  plan: Plan<Output>,
  { agentFor, workspace, scope }: ExecutionOptions,
): Promise<Report<Output>> {
  const { maxAgents } = run.settings.limits;
  const since = run.entries.at(-1)?.seq ?? 0;
  const prepare = callPreparer(run, agentFor);
  const stopFor = stopWatcher();
  const inWindow = pLimit(agentsAtOnce(run));
  const repeats = compactMap();
  const report: Pick<Report, "lost" | "unmerged"> = { lost: [], unmerged: [] };
  const pending = new Set<Pending>();
  const inGit = new Set<string>();
  /** The calls that the code is waiting for, and those among them whose agents wait for a person, for budget or for a batch. */
  const open = new Set<(error: unknown) => void>();
  const paused = new Set<(error: unknown) => void>();
  const stopping = new AbortController();
  const drained = Promise.withResolvers<void>();
  const currentStep = new AsyncLocalStorage<{ readonly name: string; hasCalledAgent: boolean }>();
  let stop: Stop | undefined;
  let hasReturned = false;
  let phase = "";

  function stopWith(why: Stop): void {
    stop ??= why;
    stopping.abort(new WorkflowStopped(stop));
    for (const reject of paused) reject(stopping.signal.reason);
  }

  const deliveries = await openDeliveries(run, {
    stream: `workflow/${scope}`,
    settled: plan.settled ?? (() => setImmediate()),
    tokensSoFar: () => totalTokens(progress.usage()),
    onIdle() {
      if (open.size > 0 && open.size === paused.size) {
        stopWith({ status: "waiting", reason: new WaitingError([...pending]).message });
      }
      if (hasReturned && open.size === 0) drained.resolve();
    },
    onError(error) {
      stopWith({ status: "failed", reason: messageOf(error) });
      for (const reject of open) reject(stopping.signal.reason);
      drained.resolve();
    },
  });
  const timers = await openTimers(run, {
    stream: `workflow-timers/${scope}`,
    deliveries,
    keyOf,
    stopping: stopping.signal,
  });
  const progress = trackProgress(run, plan.title);
  for (const title of plan.phases ?? []) progress.add(title, 0);

  /** Which repeat of its content a call is completes its key. */
  function keyOf(digest: string): string {
    const repeat = repeats.get(digest) ?? 0;
    repeats.set(digest, repeat + 1);
    return repeat === 0 ? digest : `${digest}.${repeat}`;
  }

  /** A promise for the code, which counts as open until it is settled. */
  function promised<Value>(): PromiseWithResolvers<Value> {
    const { promise, resolve, reject } = Promise.withResolvers<Value>();
    const fail = (error: unknown): void => {
      open.delete(fail);
      paused.delete(fail);
      reject(error);
      deliveries.wake();
    };
    open.add(fail);
    // A stop rejects calls that the code may never await.
    promise.catch(() => {});
    return {
      promise,
      reject: fail,
      resolve(value) {
        open.delete(fail);
        resolve(value);
      },
    };
  }

  function hand(call: Call, result: CallResult, { resolve }: PromiseWithResolvers<CallResult>): true {
    const { label } = call;
    const { runId, status, reason = "", branch } = result;
    progress.finish(call.phase, { ...result, completed: status === "completed" });
    if (status !== "completed") report.lost.push({ label, runId, reason });
    else if (branch) report.unmerged.push({ label, runId, branch });
    if (branch && call.request.agent.workspace === "worktree") inGit.add(branch);
    resolve(result);
    return true;
  }

  async function drive(call: Call, key: string, first: number): Promise<Attempt> {
    stopping.signal.throwIfAborted();
    try {
      const attempt = await attemptCall(run, call, key, first, { callId: scope, since, progress });
      // Before the next call takes its place.
      const why = run.signal.aborted ? undefined : stopFor(attempt);
      for (const request of attempt.end.pending ?? []) pending.add(request);
      if (why) stopWith(why);
      if (why || (run.signal.aborted && attempt.end.status !== "completed")) throw stopping.signal.reason;
      return attempt;
    } catch (error) {
      stopWith(stopOfError(error, maxAgents));
      throw stopping.signal.reason;
    }
  }

  async function start(call: Call, key: string, first: number, asked: PromiseWithResolvers<CallResult>): Promise<void> {
    try {
      if (inWindow.activeCount + inWindow.pendingCount >= maxAgents) stopWith(tooManyAgents(maxAgents));
      stopping.signal.throwIfAborted();
      const { attempt, end } = await inWindow(drive, call, key, first);
      if (end.status === "waiting") {
        stopping.signal.throwIfAborted();
        paused.add(asked.reject);
        deliveries.wake();
        if (!(await whenAnswered(run, end.pending ?? [], stopping.signal))) return;
        paused.delete(asked.reject);
        for (const request of end.pending ?? []) pending.delete(request);
        return start(call, key, attempt, asked);
      }
      const result = await resultOf(call, end, false);
      const versions =
        call.version && (await Promise.all([...new Set([undefined, end.branch])].map((at) => call.version?.(at))));
      const delivery = { key, runId: end.runId, attempt, versions: versions as string[] | undefined };
      deliveries.record(delivery, () => hand(call, result, asked), totalTokens(result.usage));
    } catch (error) {
      stopWith(stopOfError(error, maxAgents));
      asked.reject(stopping.signal.reason);
    }
  }

  /** The recorded result if it still holds, or else the attempt to go on with. */
  async function lookUp(call: Call, recorded: Extract<Recorded, { runId: string }>): Promise<CallResult | number> {
    const end = (await lastEndOf(run, recorded.runId)) as End;
    if (end.status !== "completed") return recorded.attempt;
    const result = await resultOf(call, end, true);
    const isUnchanged = !call.version || recorded.versions?.includes(await call.version());
    const holds = result.status === "completed" && isUnchanged;
    return holds ? result : recorded.attempt + 1;
  }

  function agent(task: Content, options: AgentOptions<unknown> = {}, round?: Round): Promise<CallResult> {
    const asked = promised<CallResult>();
    try {
      // The step's value would be stored for good, with any failure of the agent in it.
      const inStep = currentStep.getStore();
      if (inStep) inStep.hasCalledAgent = true;
      if (inStep) throw agentInStep(inStep.name);
      const call = prepare(task, options, phase);
      const key = keyOf(call.digest);
      const recorded = deliveries.take(key);
      const work = timers.track(key, recorded, round);
      asked.promise.then(work.end, work.end);
      progress.add(call.phase, 1);
      if (recorded && "runId" in recorded) {
        // Looked up at once, so that the reads of many calls overlap, and a retry starts before its timeout is replayed.
        const found = lookUp(call, recorded).then((result) =>
          typeof result === "number" ? void start(call, key, result, asked) : result,
        );
        found.then((result) => result && work.reuse(), work.end);
        const deliver = async (): Promise<boolean> => {
          const result = await found;
          return result !== undefined && hand(call, result, asked);
        };
        deliveries.replay(recorded, deliver, { ready: found });
      } else void start(call, key, 0, asked);
    } catch (error) {
      stopWith(stopOfError(error, maxAgents));
      asked.reject(stopping.signal.reason);
    }
    return asked.promise;
  }

  function step<Value>(name: string, work: (signal: AbortSignal) => Value): Promise<Awaited<Value>> {
    const key = keyOf(digestOf(["step", name]));
    const asked = promised<Awaited<Value>>();
    const deliver = (value: string) => (): true => {
      asked.resolve(devalue.parse(value));
      return true;
    };
    async function perform(): Promise<void> {
      await run.checkForCancel();
      stopping.signal.throwIfAborted();
      const current = { name, hasCalledAgent: false };
      const value = serialize(name, await currentStep.run(current, work, run.signal));
      if (current.hasCalledAgent) throw stopping.signal.reason;
      deliveries.record({ key, value }, deliver(value));
    }
    const recorded = deliveries.take(key);
    if (recorded && "value" in recorded) deliveries.replay(recorded, deliver(recorded.value));
    else perform().catch(asked.reject);
    return asked.promise;
  }

  function timer(options: Timer): Promise<string> {
    const asked = promised<string>();
    options.signal.addEventListener("abort", asked.reject);
    timers.set(options, asked.resolve);
    return asked.promise;
  }

  const execution: Execution = {
    run,
    signal: stopping.signal,
    seed: deliveries.seed,
    now: deliveries.now,
    spentTokens: deliveries.spent,
    agent,
    step,
    timer,
    phase(title) {
      phase = title;
      progress.add(title, 0);
    },
    expect(calls) {
      const title = phase;
      progress.add(title, calls);
      return () => progress.add(title, -1);
    },
    log: progress.log,
    lose: (label, reason) => report.lost.push({ label, reason }),
    stop: stopWith,
  };

  const onCancel = (): void => stopWith({ status: "cancelled", reason: messageOf(run.signal.reason) });
  if (run.signal.aborted) onCancel();
  run.signal.addEventListener("abort", onCancel);
  let output: Output | undefined;
  try {
    output = await plan.run(execution);
  } catch (error) {
    stopWith(stopOfError(error, maxAgents));
  }
  // Agents that are under way finish, since their calls are paid for. After a stop, no further one starts.
  hasReturned = true;
  deliveries.wake();
  await drained.promise;
  run.signal.removeEventListener("abort", onCancel);
  return {
    progress: await progress.close(),
    outcome: outcomeOf(output, stop, [...pending], report.lost),
    output,
    lost: report.lost,
    unmerged: await stillUnmerged(run, report.unmerged, inGit, workspace),
  };
}

function agentInStep(name: string): ConvokeError {
  const advice = "Call it outside the step: an agent's answer is stored anyway.";
  return new ConvokeError("invalid_input", `An agent was called inside the step "${name}". ${advice}`);
}

function serialize(name: string, value: unknown): string {
  try {
    return devalue.stringify(value);
  } catch (cause) {
    const where = (cause as { path?: string }).path;
    const why = `${messageOf(cause)}${where ? ` at ${where}` : ""}`;
    throw new ConvokeError("invalid_input", `The value of the step "${name}" cannot be stored: ${why}.`, { cause });
  }
}
