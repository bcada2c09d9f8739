// Counts, from a run's journal entries alone, how often it has repeated itself since it last learnt something new.
import { hash } from "node:crypto";
import type { Entry, EntryOf, ToolCallPart } from "@convoke/core";
import { builtInNotes, toolCallsOf } from "@convoke/core/helpers";
import { SENT_BACK } from "./answer-check.js";

/** One note for each time that the model was told to stop repeating itself. */
export const WARNED = builtInNotes<{ readonly times: number }>("loop-check");
/** A tool that waits for news, and yet returns sooner than this, had nothing left to wait for. */
const SHORTEST_WAIT_MS = 500;

export interface Repeats {
  /** How many of the run's entries have been counted. */
  read: number;
  /** A hash of each call of this turn, together with its result. */
  readonly seen: Set<string>;
  /** How often each of those has come since the last new one. */
  readonly counts: Map<string, { readonly tool: string; readonly times: number }>;
  /** The last reply's calls that have no result yet, by id. */
  open: Map<string, { readonly call: ToolCallPart; start?: EntryOf<"tool-start"> }>;
  /** The tool of each finished call of that reply, by hash. Equal calls in one reply count once. */
  readonly finished: Map<string, string>;
  /** The last reply made no call, and was not sent back. */
  endedTurn: boolean;
  /** The model has been told since the last new result. */
  warned: boolean;
}

export function noRepeats(): Repeats {
  const [seen, counts, open, finished] = [new Set<string>(), new Map(), new Map(), new Map()];
  return { read: 0, seen, counts, open, finished, endedTurn: false, warned: false };
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function startOver(repeats: Repeats): void {
  repeats.counts.clear();
  repeats.warned = false;
}

function countReply(repeats: Repeats): void {
  const { finished, seen, counts } = repeats;
  if (finished.keys().some((key) => !seen.has(key))) startOver(repeats);
  for (const [key, tool] of finished) {
    seen.add(key);
    counts.set(key, { tool, times: (counts.get(key)?.times ?? 0) + 1 });
  }
  finished.clear();
}

function addResult(repeats: Repeats, result: EntryOf<"tool-result">, waiting: ReadonlySet<string>): void {
  const open = repeats.open.get(result.callId);
  if (!open) return;
  repeats.open.delete(result.callId);
  const { name, input, malformed } = open.call;
  const { start } = open;
  const waited = start && waiting.has(start.name) && result.at - start.at >= SHORTEST_WAIT_MS;
  if (waited) startOver(repeats);
  else repeats.finished.set(hash("sha1", JSON.stringify([name, malformed ?? input, result.content], sortKeys)), name);
  if (repeats.open.size === 0) countReply(repeats);
}

function addReply(repeats: Repeats, { message }: EntryOf<"reply">): void {
  // A run that ended its turn goes on only because something has happened.
  if (repeats.endedTurn) startOver(repeats);
  repeats.open = new Map(toolCallsOf(message).map((call) => [call.id, { call }]));
  repeats.endedTurn = repeats.open.size === 0;
}

/** Brings `repeats` up to date. `waiting` names the tools that wait for news. */
export function countRepeats(repeats: Repeats, entries: readonly Entry[], waiting: ReadonlySet<string>): void {
  // Each turn begins the count anew, so a long session's earlier turns are not hashed.
  const from = repeats.read || entries.findLastIndex(({ type }) => type === "turn-start");
  for (const entry of entries.slice(Math.max(from, 0))) {
    if (entry.type === "reply") addReply(repeats, entry);
    else if (entry.type === "tool-start") Object.assign(repeats.open.get(entry.callId) ?? {}, { start: entry });
    else if (entry.type === "tool-result") addResult(repeats, entry, waiting);
    else if (WARNED.is(entry)) repeats.warned = true;
    else if (SENT_BACK.is(entry)) repeats.endedTurn = false;
    else if (entry.type === "input" && entry.mail) startOver(repeats);
    else if (entry.type === "run-end" && entry.limit === "loop") startOver(repeats);
    else if (entry.type === "turn-start") Object.assign(repeats, noRepeats());
  }
  repeats.read = entries.length;
}
