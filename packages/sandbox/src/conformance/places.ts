import type { DeniedPaths } from "@convoke/core/services";
import { expect, test } from "vitest";
import type { Open } from "./fixture.js";

const PRIVATE = "PRIVATE-VALUE";

const isUnreadable = (name: string): boolean => /^(?:data\/finance(?:\/|$)|.*\.csv$)/.test(name);
const denied: DeniedPaths = {
  version: "1",
  isUnreadable,
  isUnwritable: (name) => isUnreadable(name) || /^(?:prod|absent)(?:\/|$)/.test(name),
};

export function denials(open: Open): void {
  const files = {
    "data/finance/q1": PRIVATE,
    "data/finance/deep/q2": PRIVATE.repeat(9999),
    "a.csv": PRIVATE,
    "prod/a": "kept",
    b: "1",
  };

  test("what the user's rules deny is not read, changed, moved or made", async () => {
    const { run, tree, aside } = open(files);
    const before = tree();
    const commands = [
      "mv data d; echo x > prod/a; echo x > prod/b; rm a.csv; mkdir absent; printf x > absent/a",
      "grep -r VALUE .; cat prod/a",
    ];
    const outputs = [];
    for (const command of commands) outputs.push((await run(command, { denied })).output);
    expect(outputs.join()).not.toContain(PRIVATE);
    expect([outputs[1], tree(), aside()]).toEqual(["kept", before, ["x"]]);
  });

  test("a rule that covers the whole root makes it read-only", async () => {
    const { run, tree } = open({ a: "1" });
    const all = { version: "all", isUnreadable: () => false, isUnwritable: () => true };
    expect((await run("echo 2 > a || echo 2 > b", { denied: all })).exitCode).toBe(1);
    expect(tree()).toEqual({ a: "1" });
  });

  test("a key that a person has staged shows in no file and no diff", async () => {
    const { run, git, commitAll, write } = open({ a: "1" });
    commitAll();
    write({ ".env": "API_KEY=PRIVATE" });
    git("add", ".env");
    const { exitCode, output } = await run("cat .env; git diff HEAD; git diff --cached; git status -v");
    expect([exitCode, output.includes(".env"), output.includes("PRIVATE")]).toEqual([0, true, false]);
  });

  test.each([
    'sed -i.bak "s/1a2b/9z8y/; s/3000/3001/" .env; rm .env.bak',
    "for f in .en?; do echo AUTH_URL=http://localhost:4000 >> $f; done",
    "mkdir app; mv .en? app/",
  ])("an agent's change to a committed .env goes through a stash into its commit: %s", async (change) => {
    const { run, git, commitAll } = open({ ".env": "PORT=3000\nMAP_KEY=1a2b3c4d5e6f\n" });
    commitAll();
    for (const command of [change, "git add -A; git stash -q", "git stash pop -q", "git add -A; git commit -qm x"])
      expect(await run(command)).toEqual({ exitCode: 0, output: "" });
    expect([git("status", "--short"), git("grep", "-h", "PORT", "HEAD")]).toEqual(["", expect.stringMatching(/^PORT/)]);
  });

  test("a committed file to which a person has added a key reads as committed", async () => {
    const { run, commitAll, write, read } = open({ ".npmrc": "save-exact=true\n" });
    commitAll();
    write({ ".npmrc": "save-exact=true\n_authToken=PRIVATE\n" });
    expect((await run("cat .npmrc; git status --short")).output).toBe("save-exact=true\n");
    expect(read(".npmrc")).toContain("PRIVATE");
  });

  test("a template that a person copies and fills in while commands run is a secret", async () => {
    const { run, pause, commitAll, write } = open({ "secrets.example.yaml": "token:\n" });
    commitAll();
    const saves = [
      ["secrets.yaml", "token:\n"],
      ["secrets.yaml", "token: PRIVATE\n"],
      [".env", "KEY=PRIVATE"],
    ] as const;
    for (const [name, text] of saves) {
      const resume = await pause('echo "== install =="', 'echo "checking .env"');
      write({ [name]: text });
      await resume();
    }
    expect((await run("cat secrets.yaml .env")).output).toBe("# hidden\n# hidden\n");
  });

  test("a denied file does not read as committed once a person adds a key to it", async () => {
    const { run, commitAll, write } = open({ ".env.csv": "A=PRIVATE\n" });
    commitAll();
    write({ ".env.csv": "A=PRIVATE\nAPI_KEY=x\n" });
    expect((await run("cat .env.csv", { denied })).output).toMatch(/^# hidden/);
  });

  test("git sees no change in a hidden file that it tracks, and commits none", async () => {
    const { run, git, commitAll, write, read } = open(files);
    commitAll();
    write({ "a.csv": "the user's edit" });
    const work =
      "git status --short; git diff; echo 2 > b; git stash -q; git stash pop -q; git add -A; git commit -qm x; git reset -q --hard";
    expect(await run(work, { denied })).toEqual({ exitCode: 0, output: "" });
    expect([git("show", "--format=", "--name-only"), read("a.csv"), git("status", "--short")]).toEqual([
      "b",
      "the user's edit",
      "M a.csv",
    ]);
  });

  test.each([
    "checkout other",
    "merge other",
    "rebase other",
    "reset --hard other",
    "cherry-pick other",
    "pull . other",
  ])("git %s is refused whole where it would change a denied path", async (command) => {
    const { run, git, commitAll, write, read } = open(files);
    commitAll();
    git("checkout", "-b", "other");
    write({ b: "2", "prod/a": "2" });
    git("commit", "-am", "Other");
    git("checkout", "main");
    expect(await run(`git ${command}`, { denied })).toEqual({
      exitCode: 1,
      output: expect.stringContaining("would change prod/a"),
    });
    expect([git("status", "--short", "--branch"), read("b")]).toEqual(["## main", "1"]);
  });
}

export function packages(open: Open): void {
  const monorepo = {
    ".gitignore": "node_modules\n",
    "base.json": '"base"',
    "node_modules/dep/index.js": 'module.exports = "dep"',
    "packages/app/main.js": 'console.log(require("dep"), require("../../base.json"))',
    "packages/other/a": "1",
  };

  test("a package's commands read the repository around it under the same masks, and have git", async () => {
    const { openBelow, commitAll, write, git, read } = open(monorepo);
    commitAll();
    git("remote", "add", "origin", `https://me:${PRIVATE}@example.com/r.git`);
    write({
      ".env": PRIVATE,
      "packages/other/agents/main/sessions/.gitignore": "*",
      "packages/other/agents/main/sessions/a": PRIVATE,
    });
    const { run } = openBelow("packages/app", "packages/app");
    const work =
      "node main.js; echo 1 > ../../node_modules/.vite-temp/a; git switch -qc new; echo 1 > b; git stash -uq; git stash pop -q >/dev/null";
    expect(await run(`${work}; git add -A; git commit -qm Second; git switch -q -`)).toEqual({
      exitCode: 0,
      output: "dep base\n",
    });
    expect(git("show", "--format=", "--name-only", "new")).toBe("packages/app/b");

    const writes = "echo x | tee ../other/a ../../new ../../.git/hooks/pre-commit ../../.git/commondir; git init -q";
    expect((await run(`grep -r VALUE ../..; ${writes}`)).output).not.toContain(PRIVATE);
    const names = ["packages/other/a", "new", ".git/hooks/pre-commit", ".git/commondir", "packages/app/.git/HEAD"];
    expect(names.map(read)).toEqual(["1", undefined, undefined, undefined, undefined]);
  });

  test("a switch that would change another package is refused whole, until that folder is added", async () => {
    const { openBelow, commitAll, write, git } = open(monorepo);
    commitAll();
    git("checkout", "-b", "other");
    write({ "packages/other/a": "2", "packages/app/main.js": "" });
    git("commit", "-am", "Other");
    git("checkout", "main");
    const { run } = openBelow("packages/app", "packages/app");
    expect(await run("git checkout -q other")).toEqual({
      exitCode: 1,
      output: expect.stringContaining("sandbox.write"),
    });
    expect(git("status", "--short", "--branch")).toBe("## main");
    expect((await run("git checkout -q other", { write: ["../.."] })).exitCode).toBe(0);
    expect(git("status", "--short", "--branch")).toBe("## other");
  });

  test("added folders are read or written under the same rules, and a link in the root adds none", async () => {
    const files = { "../docs/a": "open", "../docs/.env": PRIVATE, "../out/AGENTS.md": "kept", "../more/a": PRIVATE };
    const { run, read } = open({ ...files, link: { link: "../more" } });
    const command = "cat ../docs/a ../docs/.env link/a; echo x | tee ../docs/a ../out/a ../out/AGENTS.md";
    const { output } = await run(command, { read: ["../docs", "link", "../absent"], write: ["../out"] });
    expect([output.includes("open"), output.includes(PRIVATE)]).toEqual([true, false]);
    expect(["../docs/a", "../out/a", "../out/AGENTS.md"].map(read)).toEqual(["open", "x\n", "kept"]);
  });

  test("a private folder reads the workspace's installed packages, and nothing else of it", async () => {
    const { openBelow, read, root } = open({
      "../private/a": "",
      "lib/node_modules/p/index.js": "p",
      "lib/a": PRIVATE,
    });
    const { output } = await openBelow("../private").run(
      `cd "${root}/lib"; cat node_modules/p/* a; echo x > node_modules/p/index.js`,
    );
    expect([output[0], output.includes(PRIVATE), read("lib/node_modules/p/index.js")]).toEqual(["p", false, "p"]);
  });
}
