import type { StopReason, ToolCallPart, Usage } from "@convoke/core";
import { sleep } from "@convoke/core/helpers";
import type { ScriptReplyFields, ScriptRequest, ScriptSearch, ScriptToolSearch } from "./script.js";

const BYTES_PER_TOKEN = 4;

export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

export interface OutputCall {
  readonly id: string;
  readonly name: string;
  readonly arguments: string;
}

/** A scripted reply, once it has been fitted to the output cap. */
export interface Output {
  readonly reasoning?: string;
  readonly deltas: readonly string[];
  readonly calls: readonly OutputCall[];
  readonly searches: readonly ScriptSearch[];
  readonly toolSearches: readonly ScriptToolSearch[];
  readonly unknownBlocks: NonNullable<ScriptReplyFields["unknownBlocks"]>;
  readonly stop: StopReason;
  readonly stopDetails?: ScriptReplyFields["stopDetails"];
  readonly tokens: number;
}

export function toOutput(
  reply: ScriptReplyFields,
  maxTokens: number | undefined,
  newId: () => string,
  webSearch?: ScriptRequest["webSearch"],
  toolSearch?: ScriptRequest["toolSearch"],
): Output {
  const room = (maxTokens ?? Number.POSITIVE_INFINITY) * BYTES_PER_TOKEN;
  let bytes = 0;
  const fit = (text: string): string => {
    const left = Math.max(0, room - bytes);
    bytes += Buffer.byteLength(text);
    // encodeInto stops before a character that does not fit whole.
    return bytes <= room ? text : text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(left)).read);
  };

  const reasoning = reply.reasoning === undefined ? undefined : fit(reply.reasoning);
  const toolSearches = (toolSearch ? (reply.toolSearches ?? []) : []).map(({ query, tools }) => ({
    query: fit(query),
    tools: tools.filter((name) => toolSearch?.deferred.includes(name)),
  }));
  const deltas = [reply.text ?? []].flat().map(fit).filter(Boolean);
  const calls = (reply.calls ?? []).flatMap(({ id, name, input = {}, rawArguments }) =>
    fit(name) === name && bytes <= room
      ? { id: id ?? newId(), name, arguments: fit(rawArguments ?? JSON.stringify(input)) }
      : [],
  );
  const stop = bytes > room ? "length" : (reply.stop ?? "end");
  const searches = reply.searches?.slice(0, webSearch?.maxUses ?? 0) ?? [];
  return {
    reasoning,
    deltas,
    calls,
    searches,
    toolSearches,
    unknownBlocks: reply.unknownBlocks ?? [],
    stop,
    stopDetails: reply.stopDetails,
    tokens: tokensIn(Math.min(bytes, room)),
  };
}

export function toToolCall({ id, name, arguments: text }: OutputCall): ToolCallPart {
  try {
    const input = JSON.parse(text || "{}");
    if (typeof input === "object" && input && !Array.isArray(input)) return { type: "tool-call", id, name, input };
  } catch {
    // Not JSON, which is one way to be malformed.
  }
  return { type: "tool-call", id, name, input: {}, malformed: text };
}

/** The part of a usage that the output makes. */
export function outputUsage({ tokens, searches }: Output): Pick<Usage, "outputTokens" | "webSearches"> {
  return { outputTokens: tokens, ...(searches.length > 0 && { webSearches: searches.length }) };
}

export function reportedUsage(reply: ScriptReplyFields, measured: Usage): Usage | undefined {
  return reply.usage === "none" ? undefined : { ...measured, ...reply.usage };
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Rejects with the signal's own reason. */
export async function pause(ms: number | undefined, signal: AbortSignal): Promise<void> {
  if (ms) await sleep(Math.min(ms, LONGEST_TIMER_MS), signal);
  signal.throwIfAborted();
}

/** Sends the items so that the last one goes `ms` after the first, at an even pace. */
export async function spread<Item>(
  items: readonly Item[],
  ms: number | undefined,
  signal: AbortSignal,
  send: (item: Item) => void,
): Promise<void> {
  const start = performance.now();
  for (const [index, item] of items.entries()) {
    const wait = ms && index ? start + (ms * index) / (items.length - 1) - performance.now() : 0;
    if (wait > 0) await pause(Math.ceil(wait), signal);
    signal.throwIfAborted();
    send(item);
  }
}
