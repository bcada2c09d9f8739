// What the scenarios share.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const MODEL = "anthropic/claude-sonnet-5-6";

/** A package of this repository, as built. */
export const load = (name) => import(`../../../packages/${name}/dist/index.js`);

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

export const calls = (count, name, inputOf) => ({ calls: times(count, (at) => ({ name, input: inputOf(at) })) });

export function write(dir, name, text) {
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  writeFileSync(join(dir, name), text);
}

export function completed(result) {
  assert.equal(result.status, "completed", result.reason);
  return result;
}

/** Plays a script of the simulator's kind. The testkit's provider would serialise a whole history for each request. */
function standIn(script) {
  const textIn = ({ content }) => content.map((part) => part.text ?? "").join("");
  let callCount = 0;
  const counted = new WeakMap();

  /** Counts on from the last request, so that the model's own work does not grow with the history. */
  function tokensIn(messages) {
    const known = messages.findLastIndex((message) => counted.get(message)?.first === messages[0]);
    let tokens = counted.get(messages[known])?.tokens ?? 0;
    for (const message of messages.slice(known + 1)) {
      for (const { text } of message.content) tokens += (text?.length ?? 200) >> 2;
      counted.set(message, { first: messages[0], tokens });
    }
    return tokens;
  }

  async function generate({ system, messages }, { onFirstToken }) {
    const last = messages.at(-1);
    const results = last.content
      .filter(({ type }) => type === "tool-result")
      .map((result) => ({ text: textIn(result), isError: result.isError }));
    const reply = script({ system, task: textIn(messages[0]), lastText: textIn(last), results });
    onFirstToken?.();
    const content = reply.calls?.map((call) => ({ type: "tool-call", id: `c${process.pid}_${++callCount}`, ...call }));
    const inputTokens = tokensIn(messages);
    return {
      message: { role: "assistant", content: content ?? [{ type: "text", text: reply }] },
      stop: "end",
      usage: { inputTokens, outputTokens: 20, cacheReadTokens: 0, cacheWriteTokens: 0 },
    };
  }
  return { name: "anthropic", model: (name) => ({ id: `anthropic/${name}`, generate }) };
}

export const LIMITS = { maxAgents: 100_000, maxTurns: 100_000, maxCost: 1_000_000 };

/** The whole runtime, on a model that answers at once. */
export async function runtimeOf({ dir, script, redis }, options = {}) {
  const { createRuntime } = await load("runtime");
  const providers = [standIn(script)];
  return createRuntime({ workspace: dir, redis, model: MODEL, providers, limits: LIMITS, ...options });
}

/** A step that times `work(runtime, input)`, with opening and closing the runtime. */
export const withRuntime = (work, options) => async (input) => {
  await load("runtime");
  return async () => {
    const runtime = await runtimeOf(input, options);
    await work(runtime, input);
    await runtime.close();
  };
};

/** A script checks its tools' results, so that no figure comes from work that failed. */
export function succeeded(results) {
  for (const { isError, text } of results) assert.ok(!isError, text);
  return results.length;
}

export const done = () => /Done\./;

/** One turn in a new session, through the CLI and the MCP server. */
export const servedSteps = ({ flags = [], promptOf = () => "Work", ...shared } = {}) => [
  { label: "`run`", cli: ["run", ...flags], stdin: promptOf, prints: done, ...shared },
  {
    label: "`ask_lead`",
    flags,
    mcp: (size) => ({ name: "ask_lead", arguments: { task: promptOf(size) } }),
    prints: done,
    ...shared,
  },
];
