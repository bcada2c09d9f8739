import type { LimitName, Pending, ProviderFailure } from "./errors.js";
import type { AssistantMessage, ContentPart, Message } from "./messages.js";
import type { Delta, StopReason, ToolDefinition } from "./provider.js";
import { addUsage, type Usage } from "./usage.js";

/** The lead's run id, in every session. */
export const LEAD_RUN = "lead";
/** The stream of all `run-start` entries. Every other entry of a run is in the stream named by its run id. */
export const TREE_STREAM = "tree";

export interface Limits {
  /** How deeply agents may nest. The lead is at depth 0. */
  readonly maxDepth: number;
  /** The most children that may be started in one user turn. */
  readonly maxAgents: number;
  /** The most model calls in flight at once. */
  readonly maxConcurrency: number;
  /** The most model calls that one run may make. If absent, 100 for a child and 1,000 for the lead. */
  readonly maxTurns?: number;
  readonly maxTokens?: number;
  readonly maxCost?: number;
}

/** The limit in dollars for a user turn that sets no `maxCost`. */
export const DEFAULT_MAX_COST = 20;

/** The settings of a session. They are stored, so that a resume needs no arguments. */
export interface Settings {
  readonly model: string;
  readonly limits: Limits;
  /** Settings of plugins, each under a key of its own. */
  readonly options?: Readonly<Record<string, unknown>>;
}

export type RunStatus = "completed" | "failed" | "cancelled" | "limit" | "waiting";

export interface Outcome {
  readonly status: RunStatus;
  /** The answer. With any other status than `completed`, it is the partial output, if there is any. */
  readonly text: string;
  /** For the run that completes a turn with a schema: the value of its answer, as JSON. */
  readonly output?: unknown;
  /** Why the run did not complete. */
  readonly reason?: string;
  readonly limit?: LimitName;
  /** Which budget ran out, if one did: that of the turn's `limits`, of an agent's own spec, or of a key. */
  readonly budget?: "turn" | "agent" | "key";
  /** The kind of provider error, if one failed the run. */
  readonly failure?: ProviderFailure;
  readonly pending?: readonly Pending[];
  readonly evidence?: WorkDone;
  /** For a child with a private folder: the branch that has its changes, if it made any. */
  readonly branch?: string;
  /** The note about that folder which the runtime appended to `text`. It is not part of the agent's answer. */
  readonly postscript?: string;
  /** For a child that has children: the usage of it and its descendants in this turn. */
  readonly subtreeUsage?: Usage;
}

/** What a child and its descendants did, as the runtime observed it. No agent writes this. */
export interface WorkDone {
  /** The files that a file tool wrote or deleted. */
  readonly files: readonly string[];
  /**
   * Other files that changed while one of the child's commands ran. In a shared folder, another agent may have changed
   * them.
   */
  readonly filesDuringCommands: readonly string[];
  /**
   * The commands, oldest first. `exitCode` is null for one that was killed, and `check` marks a check that the runtime
   * ran.
   */
  readonly commands: readonly { readonly command: string; readonly exitCode: number | null; readonly check?: true }[];
  /** What these lists leave out. */
  readonly gaps: readonly string[];
  /** Set if the child was given a further task, and all that is listed happened before that. */
  readonly idleSinceLastTask?: true;
}

export interface PromptSection {
  readonly id: string;
  readonly text: string;
  /**
   * Marks text that goes out of date, such as the date. A change to it alone does not rebuild the prompt: its plugin
   * appends a notice instead.
   */
  readonly snapshot?: boolean;
  /** What the text says, in a form that its plugin can compare with the current state. It is not sent to the model. */
  readonly data?: unknown;
}

/** The start of every request of a run: its system prompt and its tools. */
export interface Head {
  readonly sections: readonly PromptSection[];
  readonly tools: readonly ToolDefinition[];
}

/** Records that a run was created. It is written once for each run, the lead included. */
export interface RunStart {
  readonly type: "run-start";
  /** The run's number within the session, in order of starting. The lead is 0. */
  readonly number: number;
  readonly parentId?: string;
  /** The id of the parent's tool call that started the run. */
  readonly callId?: string;
  readonly depth: number;
  /** The session's user turn, counted from 1. */
  readonly turn: number;
  readonly agent: string;
  /** The hash of the blob that holds the run's AgentSpec, as it was at the start. */
  readonly spec: string;
  readonly role: string;
  /** The text of the run's task. */
  readonly task: string;
  /**
   * The hash of the blob with the task's parts, if some are images or files. Listing runs then need not read their
   * data.
   */
  readonly taskContent?: string;
  /** Notices that the run reads before its task. */
  readonly preface?: readonly string[];
  /** The name of the Host that drives the run, if that is not its parent's process. */
  readonly host?: string;
  readonly model: string;
  /** Says why `model` is not the one that the spec names. */
  readonly modelNote?: string;
  readonly rights?: Rights;
  /**
   * Set for a fork. Its history starts with the parent's entries up to this `seq`, and calls that are unanswered there
   * get `placeholder` as their result.
   */
  readonly base?: { readonly seq: number; readonly placeholder: string };
  /** Data of plugins, each under a key of its own. */
  readonly data?: Readonly<Record<string, unknown>>;
}

export interface Rights {
  /** The run and all its descendants can use only read-only tools. */
  readonly readOnly?: boolean;
  /** The run works in the background, while its parent continues. */
  readonly background?: boolean;
  /** A person named this agent as a child of this parent, so it may have tools that the parent lacks. */
  readonly named?: boolean;
}

/** The model sees `messages` in place of the message at `index`. The index refers to the history before the edit. */
export interface HistoryChange {
  readonly index: number;
  readonly messages: readonly Message[];
}

/** Content in the form in which a journal entry stores it. */
export interface StoredContent {
  readonly text: string;
  /** All the parts, the text included. It is present only if some are images, files or attached text. */
  readonly content?: readonly ContentPart[];
}

export function storedParts({ text, content }: StoredContent): readonly ContentPart[] {
  return content ?? [{ type: "text", text }];
}

export type EntryBody =
  | RunStart
  /**
   * A turn begins: a user turn of the lead, which carries the settings; a child's task; or a finished child continuing.
   */
  | { readonly type: "turn-start"; readonly content: readonly ContentPart[]; readonly settings?: Settings }
  | { readonly type: "run-resume"; readonly settings?: Settings }
  /** The system prompt and tools from here on, as the blob of a Head. Reasoning before it is no longer sent. */
  | { readonly type: "head"; readonly hash: string }
  /** Content that is appended for the model. `mail` identifies the inbox entry that it delivers. */
  | ({
      readonly type: "input";
      readonly mail?: { readonly id: string; readonly seq: number };
      /** It begins a message, since the one before may have been sent by a request that a cancel or a crash cut off. */
      readonly apart?: boolean;
    } & StoredContent)
  | {
      readonly type: "reply";
      readonly message: AssistantMessage;
      readonly stop: StopReason;
      readonly stopDetails?: string;
      readonly model: string;
      readonly usage?: Usage;
    }
  /** A model call that a plugin made outside the conversation. */
  | { readonly type: "side-call"; readonly purpose: string; readonly model: string; readonly usage?: Usage }
  /**
   * An attempt at a model call failed. Consumers should drop the run's deltas since its last reply. With no `delayMs`,
   * no retry follows.
   */
  | {
      readonly type: "retry";
      readonly attempt: number;
      readonly reason: string;
      readonly delayMs?: number;
      /** The `seq` of a reply that is withdrawn, such as an answer that did not fit its schema. */
      readonly withdraws?: number;
      readonly model: string;
      readonly usage?: Usage;
    }
  | { readonly type: "model-change"; readonly model: string; readonly reason: string }
  /** A tool call has passed the guards, and starts. A call that was refused has a result and no start. */
  | { readonly type: "tool-start"; readonly callId: string; readonly name: string; readonly input: unknown }
  /** A started call has paused to wait, having done nothing that it cannot do again. */
  | { readonly type: "tool-wait"; readonly callId: string }
  | {
      readonly type: "tool-result";
      readonly callId: string;
      readonly name: string;
      readonly content: readonly ContentPart[];
      readonly isError?: boolean;
    }
  /** A compaction: from here on, the model sees `content` in place of all but the last `keep` messages. */
  | { readonly type: "view"; readonly content: readonly ContentPart[]; readonly keep: number }
  /** From here on the model sees some messages in another form. `reason` is for the user. */
  | { readonly type: "edit"; readonly changes: readonly HistoryChange[]; readonly reason: string }
  /**
   * A run ends. It may do so many times, since it continues after a `run-resume` or `turn-start`. `usage` is the run's
   * own, for this turn. `clockMs` is the time that has counted against its timeout, if it has one. `undriven` marks an end
   * that was written later, for a run that no process was driving.
   */
  | ({ readonly type: "run-end"; readonly usage: Usage; readonly clockMs?: number; readonly undriven?: true } & Outcome)
  /** A message for a run, in the stream `inbox/<runId>`. Of several with one `id`, only the first is delivered. */
  | ({ readonly type: "mail"; readonly id: string } & StoredContent)
  /** A plugin's own entry. `plugin` and `namespace` are the name and namespace given to `defineNotes`. */
  | { readonly type: "note"; readonly plugin: string; readonly namespace?: string; readonly data: unknown }
  /** A large value that many runs share, stored once in the stream `blob/<hash>`. */
  | { readonly type: "blob"; readonly value: unknown };

/** An entry that is not stored yet. `at` is in milliseconds since 1970. */
export type NewEntry = EntryBody & { readonly runId: string; readonly at: number };

/** A stored entry. `seq` rises across all streams of a session, from 1 up, and may have gaps. */
export type Entry = NewEntry & { readonly seq: number };

export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { readonly type: Type }>;

/** An event is any journal entry but a blob, or else a delta, a tool's output or a warning, which are not stored. */
export type RunEvent =
  | Exclude<Entry, { readonly type: "blob" }>
  | (Delta & { readonly runId: string })
  /** What a running tool prints, for a person to watch. Parts may be missing: the `tool-result` is what counts. */
  | { readonly type: "tool-output"; readonly runId: string; readonly callId: string; readonly text: string }
  | { readonly type: "warning"; readonly runId: string; readonly message: string };

const systemTexts = new WeakMap<Head, string>();

/** Returns the system prompt as it is sent. */
export function systemOf(head: Head): string {
  const known = systemTexts.get(head);
  if (known !== undefined) return known;
  const text = head.sections.flatMap((section) => section.text || []).join("\n\n");
  systemTexts.set(head, text);
  return text;
}

/** The entries that `addSpending` counts. */
export const SPENDING_TYPES = ["reply", "retry", "side-call", "run-end"] as const;

/** Adds what an event has cost. A run's end repeats the sum of its calls, and only tells whether one was cut off. */
export function addSpending(usage: Usage, event: Entry | RunEvent): Usage {
  if (event.type === "run-end") return event.usage.incomplete ? { ...usage, incomplete: true } : usage;
  const isCall = event.type === "reply" || event.type === "retry" || event.type === "side-call";
  return isCall ? addUsage(usage, event.usage) : usage;
}
