import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lintScripts } from "@convoke/workflow/script";
import { expect, onTestFinished, test, vi } from "vitest";
import { sessionId, setup, workspaceWith } from "./setup.js";

// So that a test can let a long timer pass at once.
vi.mock("node:timers/promises", async (load) => {
  const timers = await load<typeof import("node:timers/promises")>();
  return { ...timers, setTimeout: vi.fn(timers.setTimeout) };
});

const META = 'export const meta = { name: "job", description: "A job" };\n';

async function withFiles(...given) {
  const made = await workspaceWith(...given);
  return { ...made, run: (args) => made.runtime.workflow({ script: "job", args }, { sessionId }) };
}

const withScript = (body, ...rest) => withFiles({ "workflows/job.js": META + body }, ...rest);

test("a script has args, schemas, parallel, pipeline, phases and a budget", async () => {
  const { run, asked } = await withScript(
    `phase("Find");
    const schema = { type: "object", properties: { files: { type: "array" } }, required: ["files"] };
    const { files } = await agent("list " + args.dir, { schema, label: "list" });
    const votes = await parallel([1, 2].map(() => () => agent("vote", { phase: "Vote" })));
    const fixed = await pipeline(files, (file) => agent("read " + file), (read, file, i) => [read, file, i]);
    return { votes, fixed, total: budget.total, spent: budget.spent() > 0, left: budget.remaining() === Infinity };`,
    (task) => (task === "list src" ? '{"files":["a","b"]}' : `did ${task}`),
  );
  const { status, output, progress } = await run({ dir: "src" });
  expect(status).toBe("completed");
  const fixed = [
    ["did read a", "a", 0],
    ["did read b", "b", 1],
  ];
  expect(output).toEqual({ votes: ["did vote", "did vote"], fixed, total: null, spent: true, left: true });
  expect(asked()).toEqual(["list src", "vote", "vote", "read a", "read b"]);
  expect(progress.phases).toEqual([
    { title: "Find", total: 3, done: 3, failed: 0 },
    { title: "Vote", total: 2, done: 2, failed: 0 },
  ]);
});

test("resume runs the script as it now stands, also after it has completed", async () => {
  const { run, runtime, write, asked } = await withScript('return [await agent("a"), await agent(args)];');
  await run("b");
  asked();
  write("workflows/job.js", `${META}return [await agent("new"), await agent(args), await agent("a")];`);
  expect((await runtime.resume(sessionId)).output).toEqual(["did new", "did b", "did a"]);
  expect(asked()).toEqual(["new"]);
});

test("the clock, random numbers, timers and the order of results replay", async () => {
  const slow = Promise.withResolvers();
  const { run, asked } = await withScript(
    `const seen = [];
    await new Promise((resolve) => setTimeout(resolve, 5));
    clearTimeout(setTimeout(() => seen.push("never"), 600000));
    const follow = async (task) => {
      seen.push(await agent(task));
      return agent(["after", seen, Date.now(), new Date().toISOString(), Math.random(), budget.spent()].join(" "));
    };
    return parallel([() => follow("slow"), () => follow("fast")]);`,
    async (task) => {
      if (task === "slow") await slow.promise;
      if (task.startsWith("after")) slow.resolve();
      return task;
    },
  );
  const { output } = await run();
  expect(output).toEqual([expect.stringMatching(/^after fast,slow \d+ /), expect.stringMatching(/^after fast \d+ /)]);
  asked();
  expect((await run()).output).toEqual(output);
  expect(asked()).toEqual([]);
});

test("trying a lost agent again changes no other item's random numbers, clock or budget", async () => {
  let isBroken = true;
  const { run, asked } = await withScript(
    `return pipeline([0, 1, 2, 3, 4, 5],
      (item) => agent("find " + item).then(String),
      () => new Promise((resolve) => setTimeout(resolve, 1)),
      (_, item) => agent(["fix", item, Math.random(), Date.now(), budget.spent()].join(" ")));`,
    (task) => (task === "find 0" && isBroken ? { stop: "refusal" } : task),
  );
  const first = await run();
  expect(new Set(first.output.map((task) => task.split(" ")[2])).size).toBe(6);
  asked();
  isBroken = false;
  const { output } = await run();
  expect(asked()).toEqual(["find 0", expect.stringMatching(/^fix 0 /)]);
  expect(output.slice(1)).toEqual(first.output.slice(1));
  expect((await run()).output).toEqual(output);
  expect(asked()).toEqual([]);
});

test("a parallel that is added above another changes none of its random numbers", async () => {
  const { run, asked } = await withScript(
    `if (args) await parallel([() => agent("new")]);
    return parallel([1, 2, 3].map(() => () => agent("draw " + Math.random())));`,
  );
  const { output } = await run(false);
  expect(new Set(asked()).size).toBe(3);
  expect([(await run(true)).output, asked()]).toEqual([output, ["new"]]);
});

test.for([
  ["edited", "a"],
  ["lost", "b"],
])("a timeout that has passed before does not beat a call that was %s", async ([how, firstTask]) => {
  let isFirst = true;
  const { run, asked } = await withScript(
    `const call = parallel([() => agent(args)]);
    const timeout = new Promise((resolve) => setTimeout(resolve, 60000, "late"));
    const [answer] = await Promise.race([call, timeout]);
    if (answer !== "did b") await timeout;
    return answer;`,
    (task) => (isFirst && how === "lost" ? { stop: "refusal" } : `did ${task}`),
  );
  const original = vi.mocked(sleep).getMockImplementation();
  vi.mocked(sleep).mockImplementation((ms, ...rest) => original(isFirst && ms === 60000 ? 0 : ms, ...rest));
  onTestFinished(() => vi.mocked(sleep).mockReset());
  await run(firstTask);
  asked();
  isFirst = false;
  expect([(await run("b")).output, (await run("b")).output, asked()]).toEqual(["did b", "did b", ["b"]]);
});

test("a lost agent is a null, and the workflow fails with its value", async () => {
  const answer = (task) => (task === "b" ? { stop: "refusal" } : task);
  const { run } = await withScript(
    'return parallel(["a", "b"].map((it) => () => agent(it, { label: "L" + it })));',
    answer,
  );
  expect(await run()).toMatchObject({ status: "failed", output: ["a", null], lost: [{ label: "Lb" }] });
});

test("trying a lost call again leaves the equal calls after it with their own answers", async () => {
  let checks = 0;
  const answer = (task) => (task !== "check" ? task : ++checks === 1 ? { stop: "refusal" } : `check ${checks}`);
  const { run, asked } = await withScript(
    `const reports = [];
    for (const file of ["a", "b", "c"]) reports.push([await agent("fix " + file), await agent("check")].join());
    return reports;`,
    answer,
  );
  expect((await run()).output).toEqual(["fix a,", "fix b,check 2", "fix c,check 3"]);
  asked();
  expect((await run()).output).toEqual(["fix a,check 4", "fix b,check 2", "fix c,check 3"]);
  expect(asked()).toEqual(["check"]);
});

test("a spent quota stops the script, which never sees it", async () => {
  const quota = { fault: { status: 429, code: "insufficient_quota" } };
  const { run, asked } = await withScript('try { await agent("a"); } catch {} return agent("b");', () => quota);
  expect(await run()).toMatchObject({ status: "failed", failure: "quota", output: undefined, lost: [] });
  expect(asked()).toEqual(["a"]);
});

test("a thunk that throws gives null and a warning with its line, and an unknown option warns once", async () => {
  const { run, warnings } = await withScript(
    'return parallel([\n() => null.x,\n() => agent("a", { retries: 1 }), () => agent("b", { retries: 1 })]);',
  );
  expect((await run()).output).toEqual([null, "did a", "did b"]);
  expect(warnings.toSorted()).toEqual([
    expect.stringMatching(/^An item became null: workflows\/job.js:3: TypeError/),
    'The script gives agent() the unknown option "retries". It is ignored.',
  ]);
});

test.for([
  ["loops for ever", "for (;;) try { for (;;); } catch {}", "computed for 10 s"],
  [
    "fills memory",
    'const all = []; for (;;) try { all.push("x".repeat(1e7) + all.length, new Array(1e6).fill(1)); } catch {}',
    /256 MB|10 s/,
  ],
  [
    "fills memory in a thunk",
    "await parallel([() => { const all = []; for (;;) all.push(new Array(1e6).fill(1)); }]);",
    "256 MB",
  ],
  ["floods calls", 'for (;;) agent("x");', "far more calls at once"],
  [
    "asks for too many agents",
    'await parallel(Array.from({ length: 1001 }, () => () => agent("x")));',
    "more than 1,000 agents",
  ],
  ["recurses without end", "const f = () => f() + 1; f();", /stack/i],
  ["waits for nothing", "await new Promise(() => {});", "nothing will settle"],
  ["throws", '\nthrow new RangeError("no");', "threw: workflows/job.js:3: RangeError: no"],
  ["names no agent", 'await parallel([() => agent("x", { agentType: "nobody" })]);', 'no agent "nobody"'],
])("a script that %s is stopped, and loses nothing", { timeout: 60_000 }, async ([, body, words]) => {
  const { run, write, asked } = await withScript(`await agent("first"); ${body}`);
  const { status, reason } = await run();
  expect(status).toMatch(/failed|limit/);
  expect(reason).toMatch(words);
  write("workflows/job.js", `${META}return agent("first");`);
  expect((await run()).output).toBe("did first");
  expect(asked()).toEqual(["first"]);
});

test("a script finds nothing of the host", async () => {
  const { run } = await withScript(`
    const global = agent.constructor("return globalThis")();
    const names = ["process", "require", "fetch", "std", "os", "Buffer", "WebAssembly", "abort"];
    return [names.filter((name) => name in global), await import("node:fs").then(() => "loaded", () => "refused")];`);
  expect((await run()).output).toEqual([[], "refused"]);
});

test("a script cannot pick another provider", async () => {
  const { run, warnings } = await withScript('return agent("a", { model: "openai/gpt-6-luna" });');
  expect((await run()).output).toBe("did a");
  expect(warnings).toEqual([expect.stringContaining('cannot leave the provider "scripted"')]);
});

test("it runs another workflow one level deep, and only from the workspace", async () => {
  const inner = 'export const meta = { name: "inner", description: "" };\nconst log = args;\n';
  const { run, write, workspace } = await withFiles({
    "workflows/job.js": `${META}return [await workflow(args, "x"), args];`,
    ".claude/workflows/inner.js": `${inner}return [await agent(log), await workflow("job").catch(String)];`,
  });
  const expected = ["did x", "Error: A workflow that another one runs cannot run a third"];
  expect((await run("inner")).output).toEqual([expected, "inner"]);
  expect((await run({ scriptPath: ".claude/workflows/inner.js" })).output[0]).toEqual(expected);
  const outside = await withScript("return 1;");
  symlinkSync(join(outside.workspace, "workflows/job.js"), join(workspace, "link.js"));
  write("notes.txt", "private");
  for (const scriptPath of [join(outside.workspace, "workflows/job.js"), "link.js", "notes.txt"]) {
    expect((await run({ scriptPath })).reason).toContain("is no script in the workspace");
  }
});

test("an inner workflow starts at the same place among many results on a replay", async () => {
  const { run, asked } = await withFiles({
    "workflows/job.js": `${META}return pipeline([...Array(20).keys()], (item) => agent("item " + item),
      (_, item) => (item % 2 ? workflow("inner") : agent("outer " + Math.random())));`,
    "workflows/inner.js": `export const meta = { name: "inner", description: "Inner" };
      return agent("inner " + Math.random());`,
  });
  const { output } = await run();
  expect(asked()).toHaveLength(40);
  expect((await run()).output).toEqual(output);
  expect(asked()).toEqual([]);
});

test("a file with a byte order mark and CRLF line ends makes the same calls", async () => {
  const text = `${META}return agent(\`one\ntwo\`);\n`;
  const { run, write, asked } = await withFiles({ "workflows/job.js": text });
  await run();
  write("workflows/job.js", `\ufeff${text.replaceAll("\n", "\r\n")}`);
  expect((await run()).output).toBe("did one\ntwo");
  expect(asked()).toHaveLength(1);
});

test("faults of a file are named with their line before anything runs", async () => {
  const { run, runtime, workspace } = await withFiles({
    "workflows/job.js": `${META}const x: number = 1;`,
    "workflows/other-code.js": "module.exports = {};",
    "workflows/imports.js": `import fs from "fs";\n${META}`,
    ".claude/workflows/computed.js": 'export const meta = {\n name: f(), description: "" };',
    ".claude/workflows/risky.js": `${META}const fetch = 1;\nawait agent(process.cwd() + fetch, { agentType: "nobody" });\nagent("", { agentType: "Explore" });`,
  });
  await expect(run()).rejects.toThrow(/^workflows\/job.js:2: .*A script is plain JavaScript/);
  await expect(runtime.workflow({ script: "none" })).rejects.toThrow(
    'There is no saved workflow "none". They are: risky.',
  );
  const problems = lintScripts(workspace, (name) => name === "general");
  expect(problems.map(({ file, line, code }) => `${file}:${line} ${code}`)).toEqual([
    "workflows/imports.js:1 bad_workflow",
    "workflows/job.js:2 bad_workflow",
    ".claude/workflows/computed.js:2 bad_workflow",
    ".claude/workflows/risky.js:3 workflow_agent",
    ".claude/workflows/risky.js:3 workflow_host",
  ]);
});

const lead =
  (replies) =>
  (task, { turn, tools, results }) =>
    tools.some((name) => name.startsWith("run_")) ? (replies[turn] ?? results[0].text) : `did ${task}`;
const script = (body) => ({ calls: [{ name: "run_script", input: { script: META + body } }] });

test("in workflow mode the user sees the lead's script and its cap before it runs", async () => {
  const body = 'return (await parallel(["a", "b"].map((it) => () => agent(it)))).length;';
  const { runtime, asked } = await setup(lead([script(body)]), { mode: "workflow", limits: { maxCost: 3 } });
  const { status, pending } = await runtime.run("Go", { sessionId });
  expect(status).toBe("waiting");
  expect(pending[0].data.preview).toBe(`${META}${body}\n\n// This turn is capped at $3 and 1,000 agents.`);
  expect(asked()).toEqual(["Go"]);
  await runtime.approve(sessionId);
  expect((await runtime.resume(sessionId)).text).toBe("2");
});

test("the lead's mended script reuses the calls of the broken one, and one after a completed script does not", async () => {
  const replies = [script('await agent("a"); typo();'), script('return agent("a");'), script('return agent("a") ')];
  const { runtime, asked } = await setup(lead(replies), { mode: "workflow", yes: true });
  expect((await runtime.run("Go")).text).toBe("did a");
  expect(asked()).toEqual(["Go", "a", "Go", "Go", "a", "Go"]);
});

test("a lead is told of saved workflows in any mode, and they start only the agents that it may", async () => {
  const answer = lead([{ calls: [{ name: "run_workflow", input: { name: "job", args: "a" } }] }]);
  const { runtime, provider, write } = await withScript("return agent(args);", answer);
  expect((await runtime.run("Go")).text).toBe("did a");
  expect(provider.requests[0].system).toContain("- job: A job");
  expect(provider.requests[0].tools).not.toContain("run_script");
  write("AGENTS.md", "---\ndisallowed_tools: Agent\n---\nWork alone.");
  expect((await runtime.run("Go")).text).toContain('There is no agent "general"');
});

test("an item that a stage makes null skips the later stages, as in Claude Code", async () => {
  const { run, asked } = await withScript('return pipeline([0, 1], (n) => n || null, (n) => agent("fix " + n));');
  expect([(await run()).output, asked()]).toEqual([[null, "did fix 1"], ["fix 1"]]);
});

test("a schema's pattern that backtracks fails its agent, and does not hold up the process", async () => {
  const body = 'return agent("a", { schema: { type: "string", pattern: "^(a+)+$" } });';
  const { run } = await withScript(body, () => JSON.stringify(`${"a".repeat(60)}!`));
  expect(await run()).toMatchObject({ output: null, lost: [{ reason: expect.stringContaining("timed out") }] });
});

test("a script cannot give an isolated agent the repository", async () => {
  const agents = [{ name: "box", description: "Is apart.", prompt: "Work.", workspace: "isolated" }];
  const { run } = await withScript('return agent("a", { agentType: "box", isolation: "worktree" });', undefined, {
    agents,
  });
  // A worktree would have failed, since this is no repository.
  expect((await run()).status).toBe("completed");
});
