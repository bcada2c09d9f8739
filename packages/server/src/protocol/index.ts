// What the server sends to the web page. Types only.

export interface Row {
  readonly id: string;
}

/** How a table has changed since the last message of a feed. */
export interface Patch<Each extends Row> {
  readonly set: readonly Each[];
  readonly drop: readonly string[];
}

/** One event of a feed. The first has all the data, and later ones leave out what has not changed. */
export type Update<Tables extends Record<keyof Tables, Row>> = {
  readonly [Name in keyof Tables]?: Patch<Tables[Name]>;
};

/** The body of an error response, and the last event of a feed that has failed. */
export interface Failure {
  readonly error: { readonly message: string };
}

/** A run is `interrupted` if the journal has no end for it and no live process is running it. */
export type State = "running" | "interrupted" | "completed" | "failed" | "cancelled" | "limit" | "waiting";

export type PermissionMode = "default" | "plan" | "accept-edits";

/** Tokens and cost, in the words of `convoke show`. The page does no arithmetic on them. */
export interface Spend {
  /** Such as `1,234 in, 56 out`. */
  readonly tokens: string;
  /** The share of the prompt that was read from the cache, such as `75%`. */
  readonly cached: string;
  readonly cacheRead: string;
  readonly cacheWrite: string;
  /** Such as `$0.0123`, `at least $1.25` or `cost unknown`. */
  readonly cost: string;
}

export interface About {
  readonly workspace: string;
  readonly user: string;
  /** That of a new session. */
  readonly permissionMode: PermissionMode;
}

export interface SessionRow extends Row {
  readonly state: State;
  /** How many agents of its last turn failed. */
  readonly failedAgents: number;
  readonly prompt: string;
  readonly model: string;
  readonly updatedAt: number;
}

export interface ListTables {
  readonly sessions: SessionRow;
}

/** A session whose conversation has the words of a search. */
export interface Match extends Row {
  readonly excerpt: string;
}

export interface RunRow extends Row {
  /** Such as `reviewer #3`, or for a peer `ann (general #1)`. */
  readonly name: string;
  readonly parentId?: string;
  /** The id of the parent's tool call that started the run. */
  readonly callId?: string;
  readonly role: string;
  /** What a workflow calls this agent. */
  readonly label?: string;
  readonly task: string;
  readonly model: string;
  readonly state: State;
  /** True while a process drives it, also if it waits for an answer meanwhile. It can then be steered and stopped. */
  readonly isActive: boolean;
  /** Why the run did not complete, and why its model is not the one that its file names. */
  readonly notes: readonly string[];
  /**
   * The start and end of each period in which the run was active. While it is active, the last one lasts until now.
   */
  readonly spans: readonly (readonly [number, number])[];
  readonly spend: Spend;
  /** The cost of the run and all below it, if it has children. For the lead, that is the session's. */
  readonly subtreeCost?: string;
  /** Failed attempts included. */
  readonly modelCalls: number;
  readonly toolCalls: number;
  /** A number that rises whenever the run's transcript may have grown. */
  readonly seq: number;
}

/** One argument of a call, or what the call would do. */
export interface Field {
  readonly name: string;
  readonly text: string;
  readonly format: "value" | "code" | "diff";
}

/** A request that waits for a person. Invisible characters are escaped in all of its text, except `choices[].value`. */
export interface RequestRow extends Row {
  readonly runId: string;
  /** The `name` of its run. */
  readonly asker: string;
  /** Such as `wants to run` or `proposes a plan`. */
  readonly wish: string;
  /** What the wish is about, such as a tool or hosts. */
  readonly subject?: string;
  /** Markdown. */
  readonly plan?: string;
  readonly preview?: Field;
  readonly fields: readonly Field[];
  /** What "always" would stand for, if it is on offer. */
  readonly always?: string;
  readonly question?: string;
  readonly choices?: readonly { readonly label: string; readonly value: string }[];
}

export interface Answer {
  readonly id: string;
  readonly decision: "approve" | "deny";
  readonly always?: boolean;
  readonly message?: string;
}

/** What became of a request that no longer waits. With no `decision`, it was withdrawn. */
export interface Settled extends Partial<Omit<Answer, "id">> {
  /** The user who answered through a server. Absent for an answer at a terminal or in code. */
  readonly by?: string;
}

export type TaskStatus = "blocked" | "ready" | "claimed" | "done" | "failed";

/** A row of a swarm. A session may have several teams, counted from 1. */
export interface TeamRow extends Row {
  readonly team: number;
}

export interface TaskRow extends TeamRow {
  readonly number: number;
  readonly title: string;
  readonly description?: string;
  readonly status: TaskStatus;
  readonly blockedBy: readonly number[];
  readonly owner?: string;
  readonly result?: string;
  readonly failures: readonly string[];
}

export interface PeerRow extends TeamRow {
  readonly name: string;
  readonly runId?: string;
  /** That of its run, unless that is running or the peer has left the team. */
  readonly state: "working" | "idle" | "gone" | State;
  readonly reason?: string;
  readonly holds: readonly number[];
}

export interface MailRow extends TeamRow {
  readonly at: number;
  readonly from: string;
  readonly to: string;
  readonly text: string;
}

export interface Counts {
  readonly title: string;
  readonly total: number;
  readonly done: number;
  readonly failed: number;
}

/** The session's last workflow. */
export interface WorkflowRow extends Row, Counts {
  readonly running: number;
  /** The agents that wait for a vendor's batch. They are not among `running`. */
  readonly inBatch: number;
  /** Those of `done` that were finished before a resume. */
  readonly reused: number;
  /** The cost so far and the time left, in words. */
  readonly pace: string;
  readonly phases: readonly Counts[];
  /** The last lines of its log. */
  readonly log: readonly string[];
}

/** A limit that stopped the turn, and that a resume can raise. */
export interface Raise {
  readonly limit: "maxCost" | "maxTokens" | "maxTurns" | "maxAgents";
  readonly suggested: number;
}

/** How a session that has stopped can go on. With no `command`, a resume would stop again, and a new message is needed. */
export interface WayOn {
  readonly why: string;
  readonly raise?: Raise;
  readonly command?: string;
}

export interface SummaryRow extends Row {
  /** How many agents the session has, and how many of those `runs` leaves out because a workflow has too many. */
  readonly agents: number;
  readonly unlisted: number;
  readonly failedAgents: number;
  readonly spend: Spend;
  /** Where the money went, as `convoke show` prints it. */
  readonly bill: string;
  readonly permissionMode: PermissionMode;
  readonly wayOn?: WayOn;
  /** The batches that the vendor has yet to end, in words. */
  readonly waitingFor?: string;
}

export interface SessionTables {
  /** A single row. */
  readonly summary: SummaryRow;
  readonly runs: RunRow;
  readonly workflow: WorkflowRow;
  readonly requests: RequestRow;
  readonly tasks: TaskRow;
  readonly peers: PeerRow;
  readonly mail: MailRow;
}

export interface Item extends Row {
  readonly kind: "user" | "system" | "notice" | "text" | "reasoning" | "call" | "result" | "usage" | "event";
  readonly at: number;
  readonly title: string;
  readonly text: string;
  /** A call's arguments. Its `text` has them on one line. */
  readonly fields?: readonly Field[];
  /** True if `text` or a field is only the start. The rest can be fetched by the item's id. */
  readonly cut?: boolean;
  readonly callId?: string;
  readonly isError?: boolean;
  readonly spend?: Spend;
}

export interface TranscriptPart {
  readonly items: readonly Item[];
  /** The value to pass as `after` in the next request. */
  readonly seq: number;
}

/** One event of the stream of what a running agent has not yet stored. */
export type LiveEvent =
  /** More of its reply. */
  | { readonly text: string }
  /** That reply has ended, and the transcript has it from this `seq` on. */
  | { readonly endedAt: number }
  /** More output of a running command. */
  | { readonly callId: string; readonly output: string };

export interface Finding {
  readonly file: string;
  readonly line?: number;
  readonly severity: "error" | "warning";
  readonly code: string;
  readonly message: string;
}

export interface AgentRow extends Row {
  readonly description: string;
  readonly file?: string;
  readonly model: string | readonly string[] | null;
  readonly granted: readonly string[];
  /** For each granted tool whose arguments are bound: to what. */
  readonly scopes: Readonly<Record<string, string>>;
  readonly subagents?: readonly string[];
}

export interface AgentList {
  readonly agents: readonly AgentRow[];
  readonly findings: readonly Finding[];
}
