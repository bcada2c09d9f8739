// What the sandbox adds to a command, beside a plain shell, in a repository with steering files and secrets. It needs a build.
// usage: node packages/sandbox/bench/overhead.mjs [files] [runs]
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { pathRules } from "../../tools/dist/index.js";
import { osSandbox } from "../dist/index.js";

const [files = "30000", runs = "11"] = process.argv.slice(2);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "convoke-bench-")));
process.env.XDG_STATE_HOME = join(scratch, "state");

/** Ten files to a folder, three folders deep. */
function makeRepository(root, count) {
  const sources = Array.from(
    { length: count },
    (_, n) => `src/${Math.floor(n / 300)}/${Math.floor(n / 10) % 30}/${n}.ts`,
  );
  const agents = Array.from({ length: 10 }, (_, n) => `subagents/${n}.md`);
  const write = (name) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), `${name}\n`);
  };
  for (const name of [...sources, ...agents, "AGENTS.md", "convoke.json", ".claude/settings.json"]) write(name);
  const side = "git checkout -qb side && echo side >> src/0/0/0.ts && git commit -qam Side && git checkout -q main";
  const start = "git init -qb main && git config gc.auto 0 && git add . && git commit -qm Start && git tag start";
  execFileSync("sh", ["-c", `${start} && ${side} && git repack -adq`], { cwd: root });
  for (const name of [".env", "agents/main/sessions/journal.db"]) write(name);
  return root;
}

for (const who of ["AUTHOR", "COMMITTER"])
  Object.assign(process.env, { [`GIT_${who}_NAME`]: "A", [`GIT_${who}_EMAIL`]: "a@localhost" });
const root = makeRepository(join(scratch, "app"), Number(files));
const sandbox = osSandbox({ root, rules: pathRules });
const env = { ...process.env, GIT_EDITOR: "true" };
// Node gives a child a socket as its input. Bash takes that for a remote login, and would read ~/.bashrc each time.
const plain = (command) => promisify(execFile)("bash", ["--norc", "-c", command], { cwd: root, env });

async function timeOf(run, command) {
  const start = performance.now();
  const { exitCode = 0, output } = await run(command);
  if (exitCode !== 0) throw new Error(output);
  return performance.now() - start;
}
const median = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];

const EDIT = "echo 1 >> src/1/0/300.ts";
/** A command, and the one that sets the repository up for each run of it. That is not timed. */
const COMMANDS = [
  ["true"],
  ["echo 1 > bench.tmp; rm bench.tmp"],
  ["git status -s"],
  ["git checkout -q side", "git checkout -q main"],
  ["git switch -q main", "git switch -q side"],
  ["git commit -qam x", EDIT],
  ["git stash -q", EDIT],
  ["git stash pop -q", `${EDIT}; git stash -q`],
  ["git reset -q --hard side", "git reset -q --hard start"],
  ["git merge -q --no-ff side", "git reset -q --hard start"],
];

// Git reads every file that is as new as the index, until it has written the index again.
await sleep(2100);
await plain("git status");
console.log(`The first command: ${(await timeOf(sandbox.run, "true")).toFixed(0)} ms\n`);
console.log(
  "| Command | Plain shell, ms | Sandbox, ms | Added | Added after a change from outside |\n|---|--:|--:|--:|--:|",
);
/** The shell that runs a command, and the one that sets it up. */
const SERIES = [
  [plain, plain],
  [sandbox.run, sandbox.run],
  [sandbox.run, plain],
];
for (const [command, setUp = "true"] of COMMANDS) {
  const times = SERIES.map(() => []);
  for (let run = 0; run < Number(runs); run++) {
    for (const [index, [shell, before]] of SERIES.entries()) {
      await timeOf(before, setUp);
      times[index].push(await timeOf(shell, command));
    }
  }
  const [outside, inside, afterOutside] = times.map(median);
  const figures = [outside, inside, inside - outside, afterOutside - outside].map((time) => time.toFixed(0));
  console.log(`| \`${command}\` | ${figures.join(" | ")} |`);
}
await sandbox.close();
rmSync(scratch, { recursive: true });
