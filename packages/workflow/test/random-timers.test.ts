// Random scripts with timers, resumed after cancels, lost calls and edits. The races are real and either side may win:
// the checks compare runs with each other, so none depends on the machine's speed.
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { sessionId, workspaceWith } from "./setup.js";

const RUNS = Number(process.env.TIMER_RUNS ?? 8);
const SEED = Number(process.env.TIMER_SEED ?? 1);
const TIMEOUTS = [21, 41];

/** While this is on, a timeout takes an hour. Any call that gets its whole timeout then wins. */
const patience = vi.hoisted(() => ({ isOn: false }));
vi.mock("node:timers/promises", async (load) => {
  const timers = await load<typeof import("node:timers/promises")>();
  const stretched = (ms) => (patience.isOn && TIMEOUTS.includes(ms) ? 3_600_000 : ms);
  return { ...timers, setTimeout: (ms, ...rest) => timers.setTimeout(stretched(ms), ...rest) };
});

/** A task is `NAME: WHAT ITS ITEM HAS SEEN`, so an item that takes another course gives a name a second task. */
const SCRIPT = `export const meta = { name: "job", description: "A job" };
const sleep = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
const race = (work, ms) => Promise.race([work(), sleep(ms, "late")]);
const STEPS = {
  call: (ask) => ask("call"),
  pause: (ask, ms) => sleep(ms % 10, "paused"),
  race: (ask, ms) => race(() => ask("race"), ms),
  cleared: (ask, ms) => new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, "late");
    ask("cleared").then(resolve).then(() => clearTimeout(timer));
  }),
  chain: (ask, ms) => race(async () => (await ask("first")) && (await sleep(2), ask("second")), ms),
  async retry(ask, ms) {
    for (const attempt of [1, 2]) {
      const answer = await race(() => ask("try" + attempt), ms);
      if (answer === "ok") return attempt;
      await sleep(3 * attempt);
    }
    return "late";
  },
};
async function work({ name, steps }) {
  const seen = [];
  // A pause may wait anew when another item changes, and then shows a later clock.
  const hasClock = steps.every(([kind]) => ["call", "race", "cleared"].includes(kind));
  for (const [index, [kind, ms]] of [...steps, ["call"]].entries()) {
    const task = JSON.stringify([seen, hasClock && [Date.now(), budget.spent()]]);
    seen.push(await STEPS[kind]((part) => agent(name + " " + index + " " + part + ": " + task), ms));
  }
  return seen;
}
const SHAPES = {
  all: (items) => Promise.all(items.map(work)),
  parallel: (items) => parallel(items.map((item) => () => work(item))),
  pipeline: (items) => pipeline(items, (item) => item, work),
};
return SHAPES[args.shape](args.items);`;

const kinds = fc.constantFrom("call", "pause", "race", "race", "cleared", "cleared", "chain", "retry");
const steps = fc.array(fc.tuple(kinds, fc.constantFrom(...TIMEOUTS)), { minLength: 1, maxLength: 3 });
const edit = fc.record({ how: fc.constantFrom("change", "add", "remove"), index: fc.nat(3), steps });
const run = fc.record({
  edits: fc.array(edit, { maxLength: 1 }),
  /** For each call in turn, how long it takes and whether it is lost. */
  calls: fc.array(fc.tuple(fc.constantFrom(0, 0, 10, 30, 60), fc.nat(5)), { minLength: 7, maxLength: 7 }),
  cancelAt: fc.option(fc.nat(8), { freq: 2 }),
});
const scenarios = fc.record({
  shape: fc.constantFrom("all", "parallel", "pipeline"),
  items: fc.array(steps, { minLength: 2, maxLength: 4 }),
  runs: fc.array(run, { minLength: 1, maxLength: 3 }),
  lastEdit: edit,
});

const nameOf = (task) => task.split(":")[0];
const itemOf = (task) => task.split(" ")[0];

async function play({ shape, items: first, runs, lastEdit }, counts) {
  let lastId = 0;
  const itemWith = (steps) => ({ name: `item${++lastId}`, steps });
  const items = first.map(itemWith);
  function apply({ how, index, steps }) {
    const at = index % items.length;
    if (how === "add") items.splice(at, 0, itemWith(steps));
    else if (how === "change" || items.length === 1) items[at] = itemWith(items[at].steps);
    else items.splice(at, 1);
  }

  let answer;
  const { runtime, asked } = await workspaceWith({ "workflows/job.js": SCRIPT }, (task) => answer(task));
  /** What must not change: each name's task and each item's value, until the item loses a call. */
  const [tasks, values, finished] = [new Map(), new Map(), new Set()];

  async function resume({ calls = [[0, 1]], cancelAt = null } = {}) {
    const [cancel, answered, lost] = [new AbortController(), [], []];
    let count = 0;
    answer = async (task) => {
      const [ms, luck] = calls[count % calls.length];
      if (count++ === cancelAt) cancel.abort();
      if (luck === 0) lost.push(task);
      await sleep(ms);
      if (luck > 0 && !cancel.signal.aborted) answered.push(task);
      return luck === 0 ? { stop: "refusal" } : "ok";
    };
    const args = { shape, items };
    const { status, output } = await runtime.workflow({ script: "job", args }, { sessionId, signal: cancel.signal });
    if (!cancel.signal.aborted) expect(status).toBe(lost.length > 0 ? "failed" : "completed");

    const made = asked();
    for (const task of made) {
      expect(finished, "a finished call is made again").not.toContain(task);
      expect(task, "an item takes another course").toBe(tasks.get(nameOf(task)) ?? task);
      tasks.set(nameOf(task), task);
    }
    for (const [index, value] of (output ?? []).entries()) {
      expect(value, "an item's value changes").toEqual(values.get(items[index].name) ?? value);
      if (values.has(items[index].name) && value.includes("late")) counts.stayedLate++;
      values.set(items[index].name, value);
    }
    // A cancel can cut off an answer that is on its way.
    if (!cancel.signal.aborted) for (const task of answered) finished.add(task);
    for (const item of lost.map(itemOf)) {
      values.delete(item);
      for (const name of tasks.keys()) if (itemOf(name) === item) tasks.delete(name);
    }
    counts[status] = (counts[status] ?? 0) + 1;
    return { output, made, lost: cancel.signal.aborted ? [] : lost };
  }

  patience.isOn = false;
  let lost = [];
  for (const { edits, ...conduct } of runs) {
    edits.forEach(apply);
    ({ lost } = await resume(conduct));
  }

  const known = new Set(items);
  apply(lastEdit);
  patience.isOn = true;
  const { output } = await resume();
  for (const [index, item] of items.entries()) {
    const isRetried = lost.some((task) => new RegExp(`^${item.name} 0 (race|cleared|try1):`).test(task));
    if (!known.has(item)) expect(output[index], "a new item times out").not.toContain("late");
    else if (isRetried) expect(output[index][0], "a retry times out").toBeOneOf(["ok", 1]);
  }

  patience.isOn = false;
  expect(await resume()).toEqual({ output, made: [], lost: [] });
  await runtime.close();
}

test("random scripts with timers keep their course on a resume", { timeout: RUNS * 30_000 }, async ({ annotate }) => {
  const counts = { stayedLate: 0 };
  await fc.assert(
    fc.asyncProperty(scenarios, (scenario) => play(scenario, counts)),
    { seed: SEED, numRuns: RUNS, unbiased: true, endOnFailure: true, plugins: [fc.timeout(30_000)] },
  );
  await annotate(JSON.stringify(counts));
});
