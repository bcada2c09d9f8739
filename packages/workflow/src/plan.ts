// What a workflow in code, a script and a map have in common: each is a plan that an execution runs.
import type { Content, Outcome, Run, RunStatus, Usage } from "@convoke/core";
import { matchCopies } from "@convoke/core/helpers";
import type { AgentOptions } from "./call.js";
import type { Progress } from "./notes.js";
import type { Round, Timer } from "./timers.js";

export const MAX_AGENTS_OF_SCRIPT = 1000;
/** Code and maps are the user's own, so the budget bounds them, and this only ends a loop that has run away. */
export const MAX_AGENTS_OF_CODE = 10_000_000;

/** Why a workflow did not run to its end. */
export type Stop = Pick<Outcome, "limit" | "failure"> & {
  readonly status: Exclude<RunStatus, "completed">;
  readonly reason: string;
};

/** What a call rejects with once the workflow has been stopped. Catching it does not undo the stop. */
export class WorkflowStopped extends Error {
  static {
    matchCopies(WorkflowStopped, "WorkflowStopped");
  }

  override readonly name: string = "WorkflowStopped";
  readonly status: Stop["status"];

  constructor({ status, limit, reason }: Stop) {
    // The reason for a wait lists every request, which each of many items need not repeat.
    super(status === "waiting" && !limit ? "The workflow waits for a person or a batch." : reason);
    this.status = limit ? "limit" : status;
  }
}

export interface CallResult {
  readonly runId: string;
  readonly status: RunStatus;
  /** Of a completed call: its text, or the value that fits its schema. */
  readonly output?: unknown;
  /** The text from which `output` was read. */
  readonly answer?: string;
  readonly reason?: string;
  /** Its own and that of all below it. */
  readonly usage: Usage;
  /** It was finished by an earlier execution. */
  readonly reused: boolean;
  /** Where its changes are, if it had a worktree or a private folder. */
  readonly branch?: string;
}

/** What a plan acts through. */
export interface Execution {
  readonly run: Run;
  /** Aborts with a WorkflowStopped. From then on only calls that have finished are answered. */
  readonly signal: AbortSignal;
  /** These three give the same values at the same point of each execution. */
  readonly seed: number;
  now(): number;
  spentTokens(): number;
  /** Resolves for an agent that completed or failed for good. Rejects, with a WorkflowStopped, only after a stop. */
  agent(task: Content, options?: AgentOptions<unknown>, round?: Round): Promise<CallResult>;
  step<Value>(name: string, work: (signal: AbortSignal) => Value): Promise<Awaited<Value>>;
  /** Gives the timer's key when it fires. Rejects if it is cleared. */
  timer(timer: Timer): Promise<string>;
  phase(title: string): void;
  /** Counts calls that are yet to be made in the progress. Call what it gives just before each of them. */
  expect(calls: number): () => void;
  log(text: string): void;
  /** Counts work as lost that was no agent's, such as an item whose own code threw. The workflow then ends as failed. */
  lose(label: string, reason: string): void;
  stop(why: Stop): void;
}

export interface Plan<Output = unknown> {
  /** For the user, such as `audit`. */
  readonly title: string;
  /** Phases to list before they begin. */
  readonly phases?: readonly string[];
  /** How many agents it may start, unless the user has set a limit. */
  readonly maxAgents: number;
  /** What it returns is the workflow's output, also after a stop. What it throws fails the workflow. */
  run(execution: Execution): Promise<Output>;
  /** For code that runs elsewhere: resolves once it has reacted to each result so far, and has made its next calls. */
  settled?(): Promise<void>;
}

export interface LostCall {
  readonly label: string;
  readonly runId?: string;
  readonly reason: string;
}

export interface UnmergedWork {
  readonly label: string;
  readonly runId: string;
  readonly branch: string;
}

export interface Report<Output = unknown> {
  readonly outcome: Outcome;
  /** What the workflow returned. It is there whenever the code reached its end, whatever the status. */
  readonly output?: Output;
  /** The agents that did not complete. A resume tries them again. */
  readonly lost: LostCall[];
  /** The completed agents whose changes are on a branch of their own, and not yet in the user's files. */
  readonly unmerged: UnmergedWork[];
  /** The counts and the usage at the end. */
  readonly progress?: Progress;
}
