// Workspaces with many files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { calls, completed, done, load, runtimeOf, servedSteps, succeeded, times, withRuntime, write } from "./kit.js";

/** A script in which the lead makes one call, whose result must match. */
const oneCall =
  (name, input, expected) =>
  () =>
  ({ task, results }) => {
    if (task.includes("Part")) return "Done.";
    if (!succeeded(results)) return calls(1, name, () => input);
    assert.match(results[0].text, expected);
    return "Done.";
  };
const turn = (options, choices) =>
  withRuntime(async (runtime) => completed(await runtime.run("Work", choices)), options);

const loaded = (work) => async (input) => {
  const catalog = (await load("spec-parser")).createCatalog({ workspace: input.dir });
  catalog();
  return () => work(catalog, input);
};

export const agents = {
  size: 5000,
  unit: "agent files of 4 KB",
  script: oneCall("delegate", { agent: "a7", task: "Part" }, done()),
  async prepare({ dir, size }) {
    for (let at = 0; at < size; at++) {
      const head = `name: a${at}\ndescription: Use this agent to do job ${at} of the plan.\ntools: Read, Grep\nmodel: inherit`;
      write(dir, `subagents/a${at}.md`, `---\n${head}\n---\n${`Some text about job ${at}.\n`.repeat(150)}`);
    }
    // A file that has only just been written is read again at each check.
    await setTimeout(200);
  },
  steps: [
    { label: "Load, and delegate once", needed: true, library: turn({ tools: ["read_file", "grep"] }) },
    { label: "100 checks with no change", library: loaded((catalog) => times(100, catalog)) },
    {
      label: "A check after an edit",
      library: loaded((catalog, { dir }) => {
        appendFileSync(join(dir, "subagents/a0.md"), "More.");
        catalog();
      }),
    },
    { label: "`run`", cli: ["run", "Work"], prints: done },
    { label: "`agents`", cli: ["agents"], prints: (size) => new RegExp(`a${size - 1}\\b`) },
    { label: "`check`", cli: ["check"], prints: (size) => new RegExp(`^${size} agents loaded, 0 errors`, "m") },
    { label: "`sessions`", cli: ["sessions"], prints: () => /completed/ },
    {
      label: "`run_agent`",
      mcp: () => ({ name: "run_agent", arguments: { agent: "a7", task: "Part" } }),
      prints: done,
    },
    {
      label: "List them",
      async page(tab) {
        await tab.getByRole("link", { name: "Agents" }).click();
        await tab.getByText("do job 0 of").first().waitFor();
      },
    },
  ],
};

function sources({ dir, size }) {
  for (let at = 0; at < size; at++) {
    write(
      dir,
      `src/part-${Math.floor(at / 10)}/file-${at}.ts`,
      times(150, (line) => `const a${line} = ${at};\n`).join(""),
    );
  }
}

export const sandbox = {
  size: 20_000,
  unit: "files, sandbox",
  script: oneCall("shell", { command: "echo ran" }, /ran/),
  prepare: sources,
  steps: [
    { label: "A turn with one command", library: turn({ tools: ["shell"], yes: true }) },
    {
      label: "10 further such turns",
      async library(input) {
        const runtime = await runtimeOf(input, { tools: ["shell"], yes: true });
        await runtime.run("Work");
        return async () => {
          for (let at = 0; at < 10; at++) completed(await runtime.run("Work"));
          await runtime.close();
        };
      },
    },
    ...servedSteps({ flags: ["--yes"] }),
  ],
};

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@localhost", ...args], { cwd, stdio: "pipe" });

export const worktree = {
  size: 10_000,
  unit: "files in git",
  script: () => (request) =>
    request.task.includes("Part") && !succeeded(request.results)
      ? calls(1, "write_file", () => ({ path: "new.txt", content: "New" }))
      : oneCall("delegate", { agent: "builder", task: "Part" }, /new\.txt/)()(request),
  prepare(input) {
    sources(input);
    write(input.dir, "subagents/builder.md", "---\ndescription: Builds.\nworkspace: worktree\n---\nBuild.\n");
    for (const args of ["init", "add .", "-c gc.auto=0 commit -qm Start", "repack -adq"])
      git(input.dir, ...args.split(" "));
  },
  steps: [
    {
      label: "For comparison, `git worktree add` and `remove`",
      library:
        ({ dir }) =>
        () => {
          for (const action of ["add", "remove"]) git(dir, "worktree", action, "../plain");
        },
    },
    { label: "A child's worktree: start, write, save, remove", library: turn({ tools: ["write_file"], yes: true }) },
    ...servedSteps({ flags: ["--yes"] }),
  ],
};

const annsTurn = turn({ tools: ["read_file"] }, { userId: "ann" });

export const users = {
  size: 10_000,
  unit: "files, named user",
  script: oneCall("read_file", { path: "src/part-0/file-0.ts" }, /const a149/),
  prepare: sources,
  steps: [
    { label: "The first turn", library: annsTurn },
    { label: "A later turn", library: annsTurn },
    { label: "The first turn", cli: ["run", "Work", "--user", "bo"], prints: done },
  ],
};

export const memory = {
  size: 100_000,
  unit: "notes",
  script: oneCall("search_memory", { query: "customer 77 invoice" }, /Customer 77 /),
  prepare({ dir, size }) {
    for (let day = 0; day < size / 100; day++) {
      const date = new Date(Date.UTC(2020, 0, day + 1)).toISOString().slice(0, 10);
      const note = (at) => `- Customer ${day * 100 + at} wants the ${at % 2 ? "invoice" : "report"} by post.\n`;
      write(dir, `memory/${date}.md`, times(100, note).join(""));
    }
  },
  steps: [
    {
      label: "One search",
      async library({ dir }) {
        const { fileStorage, searchMemory } = await load("memory");
        return async () => assert.match((await searchMemory(fileStorage(dir), "customer 77 invoice"))[0].text, / 77 /);
      },
    },
    { label: "A turn with one search", library: turn() },
    ...servedSteps(),
  ],
};
