import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { sessionId, workspaceWith } from "./setup.js";

const TIMEOUT_MS = 600;
const HEAD = `export const meta = { name: "job", description: "A job" };
const sleep = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
const timeout = () => sleep(${TIMEOUT_MS}, "late");
const race = (task) => Promise.race([agent(task), timeout()]);
const cleared = (task) => new Promise((resolve) => {
  const timer = setTimeout(resolve, ${TIMEOUT_MS}, "late");
  agent(task).then(resolve).then(() => clearTimeout(timer));
});
const report = (answer) => answer && agent(["report", answer, Date.now(), budget.spent()].join(" ")).then(() => answer);
const all = (work) => Promise.all(args.map(work));
`;

/** A task with "slow" in it outlasts its timeout, and one with "lost" is refused, until `mend` is called. */
async function withScript(body, conduct = () => {}) {
  let isMended = false;
  const { runtime, asked } = await workspaceWith({ "workflows/job.js": HEAD + body }, async (task, request) => {
    if (task.startsWith("report")) return task;
    const isFaulty = !isMended;
    await conduct(task, request);
    await sleep(task.includes("stuck") || (isFaulty && task.includes("slow")) ? 2 * TIMEOUT_MS : 20);
    return isFaulty && task.includes("lost") ? { stop: "refusal" } : task;
  });
  const mend = () => {
    isMended = true;
  };
  async function run(args, options) {
    const { output, status } = await runtime.workflow({ script: "job", args }, { sessionId, ...options });
    const tasks = asked().map((task) => task.replace(/ \d+ \d+$/, ""));
    return { status, output, asked: tasks.sort() };
  }
  /** Also checks that the run after it replays all of it. */
  async function resume(args, options) {
    mend();
    const result = await run(args, options);
    expect(await run(args)).toEqual({ ...result, asked: [] });
    return result;
  }
  return { run, mend, resume };
}

const done = (output, asked) => ({ status: "completed", output, asked });

const SHAPES = Object.entries({
  "Promise.all": "return all((task) => race(task).then(report));",
  "Promise.all, with timers that come first and are cleared": "return all((task) => cleared(task).then(report));",
  "Promise.all, with one timer": `const calls = args.map((task) => agent(task));
    const deadline = timeout();
    return Promise.all(calls.map((call) => Promise.race([call, deadline]).then(report)));`,
  pipeline: "return pipeline(args, race, report);",
});

test.for(SHAPES)("an item stays timed out while others are lost, edited and added, in %s", async ([, body]) => {
  const { run, resume } = await withScript(body);
  expect((await run(["lost", "a", "slow", "b"])).output).toEqual([null, "a", "late", "b"]);
  expect(await resume(["new", "lost", "A", "slow", "b"])).toEqual(
    done(["new", "lost", "A", "late", "b"], ["A", "lost", "new", "report A", "report lost", "report new"]),
  );
});

test.for(SHAPES)("a call that was lost after its timeout gets a fair race, in %s", async ([, body]) => {
  const { run, resume } = await withScript(body);
  expect(await run(["slow lost", "a"])).toMatchObject({ status: "failed", output: ["late", "a"] });
  expect(await resume(["slow lost", "a"])).toEqual(done(["slow lost", "a"], ["report slow lost", "slow lost"]));
});

test("a call that is tried again can time out again", async () => {
  const { run, resume } = await withScript("return all((task) => race(task).then(report));");
  await run(["stuck lost", "a"]);
  expect(await resume(["stuck lost", "a"])).toEqual(done(["late", "a"], ["stuck lost"]));
});

test("an item's later timer stays its own when another item sets one more", async () => {
  const { run, resume } = await withScript(
    `return all(async ([first, second]) => (await race(first)) && report(await cleared(second)));`,
  );
  const items = [
    ["lost", "a"],
    ["b", "slow"],
    ["c", "d"],
  ];
  expect((await run(items)).output).toEqual([null, "late", "d"]);
  expect(await resume(items)).toEqual(done(["a", "late", "d"], ["a", "lost", "report a"]));
});

test("an edit of the call before a race leaves its outcome", async () => {
  const { run, resume } = await withScript("await race(args.shift()); return all(race);");
  await run(["a", "slow", "b"]);
  expect(await resume(["A", "slow", "b"])).toEqual(done(["late", "b"], ["A"]));
});

test("a timeout waits for all of the edited work that it races, pauses too", async () => {
  const { run, resume } = await withScript(
    `const work = async () => [await agent("a"), await agent(args), await sleep(30), await agent(args + "!")].join("");
    return Promise.race([work(), timeout()]);`,
  );
  expect((await run("slow")).output).toBe("late");
  expect(await resume("b")).toEqual(done("abb!", ["b", "b!"]));
});

test("a timer that was cleared in time does not fire while another waits anew", async () => {
  const { run, resume } = await withScript(
    `const other = async () => {
      await sleep(${TIMEOUT_MS - 100});
      return new Promise((resolve) => {
        const timer = setTimeout(resolve, ${TIMEOUT_MS - 100}, "late");
        agent("steady").then(resolve).then(() => clearTimeout(timer));
      });
    };
    return Promise.all([race("stuck lost"), other()]);`,
    (task) => task === "steady" && sleep(150),
  );
  expect((await run()).output).toEqual(["late", "steady"]);
  expect(await resume()).toEqual(done(["late", "steady"], ["stuck lost"]));
});

test("a call that had timed out and was still open at a stop stays timed out", async () => {
  const stop = new AbortController();
  const { run, resume } = await withScript(
    'const answers = await all((task) => race(task).then(report)); await agent("end"); return answers;',
    (task) => task === "end" && stop.abort(),
  );
  expect((await run(["slow", "a"], { signal: stop.signal })).status).toBe("cancelled");
  expect(await resume(["slow", "A"])).toEqual(done(["late", "A"], ["A", "end", "report A", "slow"]));
});

test("a call that is tried again, and ends after a limit has stopped the script, wins its race", async () => {
  const { run, mend, resume } = await withScript(
    `const [first, ...rest] = args;
    const others = async () => { for (const task of rest) await agent(task); };
    return (await Promise.all([race(first), others()]))[0];`,
    (task) => task === "slow lost" && sleep(300),
  );
  await run(["slow lost"]);
  const args = ["slow lost", "a", "b"];
  mend();
  expect((await run(args, { limits: { maxAgents: 2 } })).status).toBe("limit");
  expect(await resume(args, { limits: { maxAgents: 9 } })).toEqual(done("slow lost", ["b"]));
});

test("a retry that has won its race stays the winner when the item with an earlier timer is removed", async () => {
  const { run, resume } = await withScript(
    `return all((task) => (task === "pause" ? sleep(${TIMEOUT_MS - 100}) : race(task).then(report)));`,
  );
  await run(["pause", "slow lost"]);
  expect((await resume(["pause", "slow lost"])).output).toEqual([null, "slow lost"]);
  expect(await resume(["slow lost"])).toEqual(done(["slow lost"], []));
});

test("a timeout that an edit adds does not beat a finished call while the replay pauses", async () => {
  const { run, resume } = await withScript(
    `const slow = agent("slow");
    return Promise.all([race("stuck lost"), args ? Promise.race([slow, sleep(1, "late")]) : slow]);`,
  );
  expect((await run(false)).output).toEqual(["late", "slow"]);
  expect(await resume(true)).toEqual(done(["late", "slow"], ["stuck lost"]));
});

test("results keep their order when an edit leads to an earlier timer", async () => {
  const isAsked = Promise.withResolvers();
  const { run, resume } = await withScript(
    `const seen = [];
    const ask = (task) => agent(task).then(() => seen.push(task));
    await Promise.all([ask(args[0]).then(() => race("stuck lost")), ask(args[1])]);
    return seen;`,
    (task) => (task === "B" ? isAsked.promise : task === "A" && void sleep(200).then(isAsked.resolve)),
  );
  await run(["a", "b"]);
  expect((await resume(["A", "B"])).asked).toEqual(["A", "B", "stuck lost"]);
});
