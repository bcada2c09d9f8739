// What a workflow stores in the journal, besides its children.
import type { Notes, Usage } from "@convoke/core";
import { builtInNotes } from "@convoke/core/helpers";

/** A result that was handed to the workflow's code. The order of these notes is the order in which a resume replays. */
export type Delivery =
  /** An agent's answer is not repeated here, since its own run has it. */
  | { readonly key: string; readonly runId: string; readonly attempt: number; readonly versions?: readonly string[] }
  /** A step's value, as `devalue` writes it. */
  | { readonly key: string; readonly value: string }
  | { readonly key: string; readonly timer: true };

/** A position in the replay: the `seq` of a note, after the place of the timer that it went ahead of, if any. */
export type Place = readonly number[];

/** What a note says of how its result was handed over. */
export interface Handover {
  /** The tokens spent by then. Stored, since a replay leaves out lost calls and those that followed from them. */
  readonly spent?: number;
  /** It came in one turn of the event loop with the one before. Code that waits for the next turn can tell. */
  readonly joins?: true;
  /** Set if the replay was paused at a timer. The result keeps its place ahead of that, and the time that it showed. */
  readonly ahead?: { readonly of: Place; readonly at: number };
}

/** The first note of a stream of deliveries. Its time is where the workflow's clock starts. */
export interface Origin {
  readonly seed: number;
}

export const DELIVERIES: Notes<(Delivery & Handover) | Origin> = builtInNotes("workflow");

/** Written just before a script's timer fires, and again when a resume has waited out its delay for new work. */
export interface Firing {
  readonly key: string;
  /** The ids of the work that was under way, apart from those in earlier notes. */
  readonly overtook: readonly string[];
  /** The round in which it was set, unless an earlier note has all of that. */
  readonly round?: { readonly name: string; readonly calls: readonly string[] };
}

export const FIRINGS: Notes<Firing> = builtInNotes("workflow-timer");

export interface PhaseProgress {
  /** Empty for calls outside any phase. */
  readonly title: string;
  /** The calls that are known so far, and the items that a map has yet to reach. */
  readonly total: number;
  /** Completed, now or before a resume. */
  readonly done: number;
  readonly failed: number;
}

export interface Progress extends PhaseProgress {
  readonly phases: readonly PhaseProgress[];
  /** The agents that are under way, apart from those of `inBatch`. */
  readonly running: number;
  /** The agents that wait for a vendor's batch, or for one below them that does. Absent if there is none. */
  readonly inBatch?: number;
  /** Beside `inBatch`, the run ids of those that are `running`, unless there are hundreds. */
  readonly runningIds?: readonly string[];
  /** Those of `done` that were finished before, and cost nothing this time. */
  readonly reused: number;
  /** Of the calls in `done` and `failed`, with all the agents below them. */
  readonly usage: Usage;
  /** For the calls in `total`, at the pace so far. Absent until there is a pace, and at the end. */
  readonly secondsLeft?: number;
}

/** Written at most once a second, and at the end. The last note of the stream is the present state. */
export const PROGRESS: Notes<Progress> = builtInNotes("workflow-progress");
export const PROGRESS_STREAM = "workflow-progress";

/** Lines from `log`. */
export const LOG: Notes<string> = builtInNotes("workflow-log");
export const LOG_STREAM = "workflow-log";

/** Under this key of a child's `start.data` are its call's `label` and `phase`. */
export const CALL_DATA = "workflow";
