// One agent for each item of a file, or for each file that matches a pattern.
import { resolve } from "node:path";
import { type AgentSpec, ConvokeError, type JsonSchema, type Usage } from "@convoke/core";
import { agentsAtOnce, totalTokens } from "@convoke/core/helpers";
import { pMapIterable } from "p-map";
import type { AgentFor } from "../call.js";
import { storedPath } from "../paths.js";
import { type Execution, MAX_AGENTS_OF_CODE, type Plan, type WorkflowStopped } from "../plan.js";
import { filesInput, versionOf } from "./files.js";
import { badInput, type Input, type Item } from "./input.js";
import { parseJson } from "./json.js";
import { checkOut } from "./out.js";
import { readInput, STANDARD_INPUT } from "./read.js";
import { type MapRow, openRows } from "./rows.js";
import { isStandardSchema, schemaOf } from "./schema.js";
import { fieldOf, fieldsOf, fill } from "./template.js";

export interface MapOptions {
  /** The id or name of the agent. */
  readonly agent: string;
  /** A CSV, TSV, JSON or JSON Lines file, or one of plain lines. `-` is standard input. */
  readonly input?: string;
  /** In place of `input`: patterns of files in the workspace. Each item is `{ path }`. */
  readonly files?: readonly string[];
  /** With `{field}` for an item's fields. Default: `{item}`, or `{path}` for files. A table needs one. */
  readonly task?: string;
  /** Where the rows go: a table for `.csv` and `.tsv`, an array for `.json`, and else JSON Lines. */
  readonly out?: string;
  /** Does only the first so many items, and projects the cost of all from them. */
  readonly limit?: number;
  /** A JSON Schema for each answer, or the path of one. Default: the agent's own. */
  readonly output?: JsonSchema | string;
  readonly isolation?: "worktree";
  /** The folder that relative paths start from. Default: the current one. */
  readonly cwd?: string;
}

/** What a map returns. Its rows go to `out` and to `onRow`. */
export interface MapSummary {
  /** In the input, also past the limit. */
  readonly items: number;
  readonly rows: number;
  readonly completed: number;
  readonly out?: string;
  /** With a limit: what all items would come to, if they are like those that completed. */
  readonly projected?: Pick<Usage, "cost"> & { readonly tokens: number };
}

export interface MapContext {
  readonly workspace?: string;
  readonly agentFor: AgentFor;
  onRow?(row: MapRow, map: Pick<MapSummary, "out">): unknown;
}

/** So many rows may wait in memory for a slow item before them. */
const MAX_ROWS_AHEAD = 5000;

/** So many agents with a folder of their own may wait for a wave. */
const MAX_FOLDERS = 256;

/** An id in an answer, which a number of JavaScript would round. */
const LONG_INTEGER = /(?<![.\d])\d{16}/;

const SHARED_CHECKS =
  "The agents share one folder, so each one's checks also see the others' unfinished work. " +
  "To keep them apart, use --worktree or --max-concurrency 1.";

const invalid = (message: string): ConvokeError => new ConvokeError("invalid_input", message);

/** Reads every item, so that a fault in the last one costs no call. Gives their number. */
async function check(input: Input, name: string, task: string): Promise<number> {
  const fields = fieldsOf(task);
  let count = 0;
  for await (const { value, place } of input.items()) {
    const lacking = fields.find((field) => fieldOf(value, field) === undefined);
    if (lacking !== undefined) {
      const has = typeof value === "object" && value ? Object.keys(value).slice(0, 40) : ["item"];
      throw badInput(name, `${place} has no field {${lacking}}. It has: ${has.map((key) => `{${key}}`).join(", ")}.`);
    }
    if (!fill(task, value).trim()) throw badInput(name, `the task for ${place} is empty. Add some words to the task.`);
    count += 1;
  }
  if (count === 0) throw badInput(name, "it has no items.");
  return count;
}

async function* firstOf(input: Input, count: number): AsyncGenerator<Item> {
  let taken = 0;
  for await (const item of input.items()) {
    yield item;
    if (++taken === count) return;
  }
}

function fieldsOfOutput({ outputSchema }: AgentSpec, output = outputSchema): string[] {
  return Object.keys(output?.properties ?? {});
}

export async function mapPlan(
  options: MapOptions & { readonly cwd: string },
  { workspace, agentFor, onRow }: MapContext,
): Promise<Plan<MapSummary>> {
  const { agent, files, limit, isolation, cwd } = options;
  if ((options.input === undefined) === (files === undefined))
    throw invalid("A map takes a file of items, or --files.");
  if (files && workspace === undefined) throw invalid("A map over files needs a workspace.");
  if (limit !== undefined && !(Number.isSafeInteger(limit) && limit > 0)) throw invalid("The limit must be from 1 up.");
  const path = options.input === STANDARD_INPUT ? STANDARD_INPUT : options.input && resolve(cwd, options.input);
  const out = options.out === undefined ? undefined : resolve(cwd, options.out);
  if (out) checkOut(out, path, limit);
  const output = options.output === undefined ? undefined : schemaOf(options.output, cwd);
  const task = options.task ?? (files ? "{path}" : "{item}");
  const input = files
    ? { ...filesInput(files, cwd, workspace as string, out), name: "--files" }
    : readInput(path as string, fieldsOf(task));
  if (!files && input.columns && options.task === undefined) {
    const columns = input.columns.slice(0, 40).map((name) => `{${name}}`);
    throw badInput(input.name, `a table needs a task that names its columns, which seem to be: ${columns.join(", ")}.`);
  }
  const items = await check(input, input.name, task);
  const rows = Math.min(items, limit ?? items);

  async function run(execution: Execution): Promise<MapSummary> {
    const { agent: spec } = agentFor(execution.run, agent);
    for (const remark of input.remarks ?? []) execution.run.warn(remark);
    const hasBranches = (isolation ?? spec.workspace ?? "shared") !== "shared";
    if (spec.checks?.length && !hasBranches && rows > 1 && execution.run.settings.limits.maxConcurrency > 1) {
      execution.run.warn(SHARED_CHECKS);
    }
    const writer = out
      ? await openRows(
          execution.run,
          { path: out, name: storedPath(out, workspace) },
          { ...input, outputFields: fieldsOfOutput(spec, output), hasBranches },
        )
      : undefined;
    const begin = execution.expect(rows);
    let [completed, tokens, cost] = [0, 0, 0 as number | undefined];

    async function rowOf({ value: item, place }: Item, index: number): Promise<MapRow> {
      const version = files && ((branch?: string): Promise<string> => versionOf(workspace as string, place, branch));
      try {
        begin();
        const result = await execution.agent(fill(task, item), { agent, label: place, output, isolation, version });
        const { status, answer = "", reason, branch, usage } = result;
        if (status === "completed") {
          completed += 1;
          tokens += totalTokens(usage);
          cost = cost === undefined || usage.cost === undefined ? undefined : cost + usage.cost;
        }
        const isRounded = result.output !== answer && !isStandardSchema(output) && LONG_INTEGER.test(answer);
        const value = isRounded ? parseJson(answer, LONG_INTEGER) : result.output;
        return { index, item, status, output: value ?? null, reason, branch };
      } catch (error) {
        const { status, message } = error as WorkflowStopped;
        return { index, item, status, output: null, reason: message };
      }
    }

    const { maxConcurrency } = execution.run.settings.limits;
    const most = hasBranches ? Math.max(maxConcurrency, MAX_FOLDERS) : Number.POSITIVE_INFINITY;
    const concurrency = Math.min(agentsAtOnce(execution.run), most);
    const backpressure = concurrency + MAX_ROWS_AHEAD;
    let isWaiting = false;
    for await (const row of pMapIterable(firstOf(input, rows), rowOf, { concurrency, backpressure })) {
      isWaiting ||= row.status === "waiting";
      writer?.write(row);
      await onRow?.(row, { out });
    }
    const isWritten = await writer?.close(execution.signal.aborted);
    // A scheduled job that looks at its batch would else be warned each time, though nothing has gone wrong.
    if (isWritten === false && !isWaiting)
      execution.run.warn(
        `${completed ? "It stopped with fewer answers" : "No item completed"}, so ${options.out} keeps its earlier rows.`,
      );
    const scale = items / completed;
    const projected = { tokens: Math.round(tokens * scale), cost: cost === undefined ? undefined : cost * scale };
    return {
      items,
      rows,
      completed,
      out: isWritten ? out : undefined,
      projected: limit !== undefined && completed > 0 ? projected : undefined,
    };
  }

  return { title: `map ${agent}`, maxAgents: MAX_AGENTS_OF_CODE, run };
}
