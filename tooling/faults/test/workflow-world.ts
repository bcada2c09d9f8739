// Takes one workflow through as many processes as its faults need, and checks each of them against the journal.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { ConvokeError, createRuntime, defineTool } from "@convoke/runtime";
import { memoryStore } from "@convoke/task-store";
import { scriptedProvider } from "@convoke/testkit";
import { answerTo, bodyOf, edited, fixedTasks, functionOf, scriptOf, valueOfAll } from "./workflow-plan.js";
import { taskIn, workflowVendor } from "./workflow-vendor.js";

const KEY = { userId: "default", sessionId: "s" };
const MOST_PROCESSES = 40;
const FIXED_COST = { usage: { inputTokens: 10, outputTokens: 2000 } };
/** Where the bill is checked, a reply has real tokens, so that a lowered output cap cuts it. */
const REAL_COST = { reasoning: "word".repeat(1100) };
const MODEL = { record: false, maxOutputTokens: 2000 };
const AGENTS = [
  { name: "general", description: "Works.", prompt: "Work.", tools: ["write", "pay", "delegate"] },
  { name: "helper", description: "Helps.", prompt: "Help.", tools: [] },
];
const toolCallsFor = (task) => ({
  writes: { name: "write" },
  cutOff: { name: "write" },
  asks: { name: "pay" },
  delegates: { name: "delegate", input: { agent: "helper", task: `plain help ${task}` } },
});

/** The workflow's own children, each with its task and how it stands. */
function childrenIn(entries) {
  const marks = entries.filter(({ type }) => ["turn-start", "run-resume", "run-end"].includes(type));
  const last = new Map(marks.map((entry) => [entry.runId, entry]));
  return entries
    .filter(({ type, parentId }) => type === "run-start" && parentId === "lead")
    .map(({ runId, task }) => ({ task, status: last.get(runId)?.status ?? "open" }));
}

export async function playWorkflow(scenario, folder) {
  const { kind, together } = scenario;
  const disk = memoryStore();
  const counts = { [kind]: 1 };
  const count = (name, amount = 1) => {
    counts[name] = (counts[name] ?? 0) + amount;
  };
  const file = join(folder, kind === "map" ? "items.txt" : "plan.js");
  let statements = scenario.statements.map((each, at) => ({ ...each, id: `s${at}` }));
  /** The most times that any form of the workflow has given each task. */
  const wanted = new Map();
  let [random, isDisturbed, everPlanned] = [scenario.order, false, 0];

  function roll(sides) {
    random = (Math.imul(random, 1103515245) + 12345) >>> 0;
    return (random >>> 16) % sides;
  }
  /** Lets results overtake each other, and differently in each process. */
  async function dawdle() {
    for (let turns = roll(6); turns > 0; turns--) await setImmediate();
  }
  const vendor = scenario.batch && workflowVendor({ ...MODEL, ...scenario.batch }, roll, count);
  const cost = vendor ? REAL_COST : FIXED_COST;

  async function runProcess({ blow, failing, choice }) {
    const life = { writes: 0, requests: 0, dead: false, planned: 0, cancel: new AbortController() };
    const checkAlive = () => {
      if (life.dead) throw new ConvokeError("store_failed", "crashed");
    };
    const store = {
      ...disk,
      async append(...given) {
        const struck = ++life.writes === blow.at ? blow.kind : undefined;
        life.dead ||= struck === "crash";
        checkAlive();
        const stored = await disk.append(...given);
        vendor?.see(stored ?? []);
        if (struck === "cancel") life.cancel.abort();
        life.dead ||= struck === "crashAfter";
        checkAlive();
        return stored;
      },
    };
    const body = bodyOf(statements, together);
    const tasks = statements.flatMap(fixedTasks);
    for (const [task, { length }] of Map.groupBy(tasks, (it) => it))
      wanted.set(task, Math.max(wanted.get(task) ?? 0, length));
    if (kind === "map" || kind === "script") writeFileSync(file, kind === "map" ? tasks.join("\n") : scriptOf(body));

    async function answer({ messages, tools, turn, results, tier }) {
      if (tools.includes("run_script")) {
        const again = { calls: [{ name: "run_script", input: { script: scriptOf(body) } }] };
        const isFinished = results[0] && !results[0].isError;
        // It gives up in a process in which agents fail, and runs the script again in the next one.
        if (!isFinished && (life.planned > 0 || (life.isRefused && !tier))) return { fault: { status: 401 } };
        return isFinished ? results[0].text : again;
      }
      const task = taskIn(messages);
      const [conduct] = task.split(" ");
      // A key is refused at the door, and not for a request that a batch has taken in.
      if (!tier) life.isRefused ||= blow.kind === "key" && life.requests + 1 >= blow.at;
      if (!tier) life.requests++;
      await dawdle();
      if (life.isRefused && !tier) return { fault: { status: 401 } };
      const call = toolCallsFor(task)[conduct];
      if (call && turn === 0) return { calls: [call], ...cost };
      if (!failing || (conduct !== "refuses" && conduct !== "cutOff")) return { text: answerTo(task), ...cost };
      life.planned++;
      everPlanned++;
      return conduct === "refuses" ? { stop: "refusal" } : { fault: "cut" };
    }

    const limits = {
      maxConcurrency: scenario.maxConcurrency,
      maxTokens: blow.kind === "budget" ? blow.at * 4000 : 1e9,
    };
    const tool = (name, traits) => defineTool({ name, description: name, execute: () => dawdle(), ...traits });
    const runtime = await createRuntime({
      store,
      providers: [vendor?.serve(life, { answer, blow, checkAlive, ...limits }) ?? scriptedProvider(answer, MODEL)],
      model: "scripted/one",
      mode: kind === "mode" ? "workflow" : undefined,
      agents: AGENTS,
      tools: [tool("write"), tool("pay", { needsApproval: true })],
      // A request that expires in its batch takes an attempt.
      retry: { attempts: vendor ? 8 : 1, delayMs: 1 },
      batchPollMs: 2,
      onApproval: scenario.attended ? () => dawdle().then(() => ({ decision: "approve" })) : undefined,
    });
    const rows = [];
    const options = { ...KEY, ...choice, limits, signal: life.cancel.signal, onRow: (row) => rows.push(row) };
    const hasBegun = (await disk.read(KEY, { stream: "lead", types: ["turn-start"] })).length > 0;
    function start() {
      if (kind === "code") return runtime.workflow(functionOf(body), options);
      if (hasBegun) return runtime.resume(KEY.sessionId, options);
      if (kind === "mode") return runtime.run("Go", options);
      return runtime.workflow(kind === "map" ? { map: { agent: "general", input: file } } : { script: file }, options);
    }
    const result = await start().catch((error) => (life.dead ? undefined : Promise.reject(error)));
    if (result?.pending?.some(({ kind }) => kind !== "batch"))
      await runtime.approve(KEY.sessionId).catch((error) => assert.ok(life.dead, error));
    await runtime.close();
    await vendor?.afterProcess(life.dead ? undefined : result);

    if (kind === "map" && result?.output) {
      assert.deepEqual(
        rows.map(({ item }) => item),
        tasks,
        "every item has its row, in order",
      );
      for (const { item, status, output } of rows) assert.equal(output, status === "completed" ? answerTo(item) : null);
    }
    const value = kind === "map" ? rows.map(({ output }) => output) : result?.output;
    return { ...life, result, value, expected: kind === "map" ? tasks.map(answerTo) : valueOfAll(statements) };
  }

  async function checkChildren() {
    const children = childrenIn(await disk.read(KEY));
    const standing = children.filter(({ status }) => status !== "failed");
    for (const [task, { length }] of Map.groupBy(standing, (child) => child.task)) {
      assert.ok(length <= (wanted.get(task) ?? 1), `"${task}" was started ${length} times, not counting failures`);
    }
    const dependent = new Set(children.map(({ task }) => task).filter((task) => /^plain (open|dice) /.test(task)));
    for (const [name, forms] of Map.groupBy(dependent, (task) => task.split(" ").slice(1, 3).join(" "))) {
      // A script's clock and numbers follow from all that went before, which an edit or a retried agent changes.
      const mayDiffer = isDisturbed && kind !== "code" && name.startsWith("dice");
      assert.ok(mayDiffer || forms.length === 1, `the order or the dice did not replay: ${forms.join(" | ")}`);
    }
    return children.length;
  }

  function checkResult({ result, value, expected, planned, isRefused, cancel }, { blow, choice }) {
    const { status, limit, failure, lost = [], pending = [] } = result;
    const awaitsBatch = pending.some(({ kind }) => kind === "batch");
    count(failure === "auth" || (awaitsBatch && isRefused) ? "key" : awaitsBatch ? "detached" : status);
    count("lost", lost.length);
    assert.ok(lost.length <= planned, `an agent that could complete was given as lost: ${JSON.stringify(lost)}`);
    const causes = {
      completed: lost.length === 0,
      failed: planned > 0 || isRefused,
      cancelled: cancel.signal.aborted,
      limit: blow.kind === "budget" && limit === "tokens",
      waiting: awaitsBatch ? choice?.detach || isRefused : !scenario.attended,
    };
    assert.ok(causes[status], `it ended as ${status} for no cause: ${result.reason}`);
    if (status === "completed") assert.deepEqual(kind === "mode" ? JSON.parse(result.text) : value, expected);
  }

  const calm = { blow: { kind: "none" }, failing: false, choice: vendor && { tier: "batch" } };
  for (let [number, unsettled] = [0, 0]; ; number++) {
    assert.ok(number < MOST_PROCESSES, "it never completed");
    const plan = scenario.processes[number] ?? calm;
    if (plan.edit && number > 0 && kind !== "mode") {
      statements = edited(statements, plan.edit, `e${number}`);
      isDisturbed = true;
      count("edits");
    }
    const life = await runProcess(plan);
    isDisturbed ||= everPlanned > 0;
    // A refusal that was stored just before a crash or a stop ends its agent only in the next process.
    // One in a batch may be collected by any later process.
    life.planned = vendor ? everPlanned : life.planned + unsettled;
    unsettled = life.dead || life.isRefused || !["completed", "failed"].includes(life.result.status) ? life.planned : 0;
    await checkChildren();
    if (life.dead) count("crashed");
    else checkResult(life, plan);
    if (life.dead || life.result.status !== "completed" || number < scenario.processes.length) continue;

    const again = await runProcess(calm);
    checkResult(again, calm);
    assert.equal(again.requests, 0, "a workflow that had completed made calls again");
    const isDropped = (task) =>
      !statements.some(({ id }) => task.includes(` ${id}`)) || (isDisturbed && kind !== "code" && / dice /.test(task));
    vendor?.checkBill(isDropped);
    return { ...counts, agents: await checkChildren() };
  }
}
