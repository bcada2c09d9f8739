// Brings a call's agent to an end that is news: one that is open goes on, and one that failed before is tried again.
import { type EntryOf, notice, type Run } from "@convoke/core";
import type { Call } from "./call.js";
import type { ProgressTracker } from "./progress.js";

export type End = EntryOf<"run-end">;

export interface Attempt {
  /** Each attempt at a call is a child of its own. They count from 0. */
  readonly attempt: number;
  readonly end: End;
  /** How the provider failed the call in an earlier execution. */
  readonly failedBefore?: End["failure"];
}

export async function lastEndOf({ journal }: Run, runId: string): Promise<End | undefined> {
  const [end] = await journal.read({ stream: runId, types: ["run-end"], only: "last" });
  return end?.type === "run-end" ? end : undefined;
}

/** An agent that its provider cut off keeps what it has done. Any other failure would only come again in its context. */
const isWorthGoingOn = ({ failure, usage }: End): boolean => failure !== undefined && usage.outputTokens > 0;

export interface AttemptOptions {
  readonly callId: string;
  /** A child's end up to this `seq` is from an earlier execution. */
  readonly since: number;
  readonly progress: ProgressTracker;
}

export async function attemptCall(
  run: Run,
  { request }: Call,
  key: string,
  first: number,
  { callId, since, progress }: AttemptOptions,
): Promise<Attempt> {
  for (let attempt = first, failedBefore: End["failure"]; ; ) {
    const child = await run.spawn({ ...request, callId, key: `${key}/${attempt}` });
    await progress.underWay(child.id, child.done);
    const end = (await lastEndOf(run, child.id)) as End;
    if (end.status === "completed" || end.seq > since) return { attempt, end, failedBefore };
    failedBefore = end.failure ?? failedBefore;
    if (!isWorthGoingOn(end)) attempt += 1;
    else
      await run.inbox.post(child.id, `retry-${end.seq}`, notice("resumed", "You were stopped. Go on with your task."));
  }
}
