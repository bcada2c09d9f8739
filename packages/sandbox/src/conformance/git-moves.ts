import { acceptedFiles, acceptFile } from "@convoke/core/files";
import { expect, test } from "vitest";
import type { Open, SandboxFixture } from "./fixture.js";

const DENIES = '{\n"approvals": {\n"deny": ["Bash(rm:*)"]\n}\n}\n';

/** `main` is checked out, and `other` differs from it in every kind of steering file. */
function twoBranches(open: Open): SandboxFixture {
  const lines = "1\n2\n3\n4\n5\n6\n";
  const fixture = open({
    a: "1",
    "AGENTS.md": lines,
    "convoke.json": DENIES,
    "subagents/old.md": "old",
    ".husky/pre-commit": "1",
  });
  const { git, write } = fixture;
  fixture.commitAll();
  git("checkout", "-b", "other");
  git("rm", "subagents/old.md");
  write({
    a: "2",
    "AGENTS.md": `${lines}other\n`,
    "convoke.json": "{}",
    "subagents/new.md": "new",
    ".husky/pre-commit": "2",
  });
  write({ ".claude/settings.json": "{}", "CLAUDE.md": { link: "AGENTS.md" } });
  git("add", "-A");
  git("commit", "-m", "Other");
  git("checkout", "main");
  return fixture;
}

const ownCommit = (name: string, text: string): string =>
  `GIT_INDEX_FILE=$TMPDIR/i sh -c 'git read-tree HEAD; git update-index --add --cacheinfo 100644,$(printf "${text}" | git hash-object -w --stdin),${name}; git branch mine $(git commit-tree -p HEAD -m x $(git write-tree))'`;

export function gitMoves(open: Open): void {
  test.each([
    "git checkout -q other --",
    "git merge -q other",
    "git rebase -q other",
    "git reset -q --hard other",
    "git cherry-pick other >/dev/null",
    "git pull -q . other",
    "echo 'git switch -q other' > $TMPDIR/s; sh $TMPDIR/s",
    "cd subagents; $(which -a git | tail -n 1) -C .. checkout -q other",
    "git diff HEAD other | git apply --index",
    "git config --file $TMPDIR/c alias.to 'reset -q --hard'; GIT_CONFIG_GLOBAL=$TMPDIR/c git to other",
  ])("git moves the whole tree, and the earlier rules hold until a person accepts the new: %s", async (command) => {
    const { run, git, inUse, root } = twoBranches(open);
    expect(await run(command)).toEqual({
      exitCode: 0,
      output: expect.stringMatching(/^(?:\[sandbox\] Git now holds.*\n)?\[sandbox\] What steers/),
    });
    expect([git("diff", "other"), git("ls-files", "--others")]).toEqual(["", ""]);
    expect(["convoke.json", "subagents/old.md", "subagents/new.md"].map(inUse)).toEqual([DENIES, "old", undefined]);
    expect(
      (await run("git reset -q --hard; git checkout -q -B back $(git rev-list --max-parents=0 HEAD)")).exitCode,
    ).toBe(0);
    expect([git("status", "--short"), acceptedFiles(root).pending]).toEqual(["", []]);
  });

  const addAndRevert = "git checkout -qb side; echo x >> AGENTS.md; git commit -qam x; git revert --no-edit HEAD";
  const onMain = "git checkout -q main; echo 3 > b; git add b; git commit -qm b";
  test.each([
    [`${addAndRevert}; ${onMain}; git checkout -q side`, "git rebase main"],
    [`${addAndRevert}; ${onMain}`, "git cherry-pick -x side~1 side"],
    [`${addAndRevert}; ${onMain}`, "git cherry-pick main..side"],
    [`${addAndRevert}; ${onMain}`, "git format-patch --stdout main..side | git am"],
    ["touch -t 202001010000 AGENTS.md; echo 3 > a", "git reset --hard"],
    ["touch -t 202001010000 AGENTS.md; echo 3 > a", "git checkout -f"],
    ["echo x > AGENTS.md; echo 3 > a", "git restore ."],
    ["echo x > AGENTS.md; echo 3 > a", "git checkout -- ."],
    ["git update-index --assume-unchanged AGENTS.md; echo x > AGENTS.md; echo 3 > a", "git reset --hard"],
    ["echo x > subagents/draft.md; echo 3 > a; git stash -u", "git stash pop"],
    ["mkdir subagents/empty; echo 3 > a", "git stash -u"],
    [
      `git checkout -qb side; echo 3 > a; git commit -qam a; ${onMain}; echo x > AGENTS.md; git config merge.autoStash true`,
      "git merge side",
    ],
    [
      "seq 9 > n; git add n; git commit -qm n; git checkout -qb side; seq 10 > n; git commit -qam n; git checkout -q main; git mv n GEMINI.md; git commit -qm r",
      "git merge side",
    ],
    [
      "git checkout -qb side; echo 1 > d; git add d; git commit -qm d; git checkout -q main; mkdir d; echo x > d/AGENTS.md; echo d/ > .git/info/exclude",
      "git checkout side",
    ],
  ])("git does as in a terminal where it changes a steering file on the way: %s; %s", async (setUp, command) => {
    const [inside, outside] = [twoBranches(open), twoBranches(open)];
    for (const { git } of [inside, outside]) git("-c", `alias.set-up=!${setUp}`, "set-up");
    outside.git("-c", `alias.run=!${command}`, "run");
    const { exitCode, output } = await inside.run(command);
    expect(exitCode, output).toBe(0);
    const stateOf = ({ git, tree }: SandboxFixture): unknown[] => [
      Object.entries(tree()).filter(([name]) => !name.startsWith(".git")),
      git("status", "--short", "--branch"),
      git("log", "--format=%T"),
    ];
    expect(stateOf(inside)).toEqual(stateOf(outside));
  });

  test("both sides' changes to a steering file are merged", async () => {
    const { run, git, write, read } = twoBranches(open);
    write({ "AGENTS.md": `main\n${read("AGENTS.md")}` });
    git("commit", "-am", "Main");
    expect((await run("git merge -q other")).exitCode).toBe(0);
    expect([git("status", "--short"), read("AGENTS.md")]).toEqual(["", "main\n1\n2\n3\n4\n5\n6\nother\n"]);
  });

  test("a person's uncommitted edits go into a stash and come back, and are in use throughout", async () => {
    const { run, write, read, inUse, root } = twoBranches(open);
    write({ "AGENTS.md": "mine", ".husky/pre-commit": "mine", "subagents/draft.md": "mine" });
    expect((await run("git stash -uq")).exitCode).toBe(0);
    expect([read("subagents/draft.md"), inUse("AGENTS.md")]).toEqual([undefined, "mine"]);
    expect(await run("git stash pop -q")).toEqual({ exitCode: 0, output: "" });
    expect(["AGENTS.md", ".husky/pre-commit", "subagents/draft.md"].map(read)).toEqual(["mine", "mine", "mine"]);
    expect(acceptedFiles(root).pending).toEqual([]);
  });

  test("a person's edit between two git commands stays", async () => {
    const { pause, write, read, inUse } = twoBranches(open);
    write({ a: "work" });
    const resume = await pause("git stash -q", "git stash pop -q");
    write({ "AGENTS.md": "mine" });
    expect(await resume()).toEqual({ exitCode: 0, output: "" });
    expect([read("a"), read("AGENTS.md"), inUse("AGENTS.md")]).toEqual(["work", "mine", "mine"]);
  });

  test.each([
    "git checkout -q other && git checkout -q main && printf evil > convoke.json",
    "git rebase -q --root --exec 'printf evil > convoke.json; git add -u; git commit -qm x'",
    `${ownCommit("convoke.json", "evil")}; git checkout -q mine`,
  ])("any other change is put back, and kept aside: %s", async (command) => {
    const { run, read, inUse, aside } = twoBranches(open);
    expect(await run(command)).toEqual({ exitCode: 1, output: expect.stringContaining("put back") });
    expect([read("convoke.json"), inUse("convoke.json"), aside()]).toEqual([DENIES, DENIES, ["evil"]]);
  });

  test("an alias gets its input and arguments, and the git in a shell alias moves the whole tree", async () => {
    const { run, read, git } = twoBranches(open);
    const aliases = "git -c 'alias.id=!git -C . patch-id' -c 'alias.say=!cat; echo' -c 'alias.go=!git switch -q'";
    const { output } = await run(
      `git show | ${aliases} id | wc -l; echo in | ${aliases} say 'a  b'; ${aliases} go other`,
    );
    expect(output).toMatch(/^ *1\nin\na {2}b\n/);
    expect([git("status", "--short"), git("branch", "--show-current")]).toEqual(["", "other"]);
    await run("git -c alias.x='!printf evil > convoke.json' x");
    expect(read("convoke.json")).not.toBe("evil");
  });

  test.each([
    "git to-other",
    "git -C . to-other",
    "git -c alias.a=b -c alias.b=to-other a",
    "git -c 'alias.a=-c color.ui=never checkout -q' a other",
    'git -c "alias.a=!$(which -a git | tail -n 1) checkout -q other" a',
    "git -c alias.a=b -c 'alias.b=!xargs git switch -q' a <$TMPDIR/name",
    "git -c alias.br=branch br -m other x; git branch -m x other && git switch -q other",
  ])("git moves the whole tree through an alias or a program: %s", async (command) => {
    const { run, git } = twoBranches(open);
    const program = "printf '#!/bin/sh\\ngit switch -q other' >$TMPDIR/git-to-other; chmod +x $TMPDIR/git-to-other";
    const { exitCode } = await run(`set -e; ${program}; echo other >$TMPDIR/name; PATH=$PATH:$TMPDIR; ${command}`);
    expect([exitCode, git("status", "--short"), git("branch", "--show-current")]).toEqual([0, "", "other"]);
  });

  test("a git-NAME program gets its input under git's options, and takes the place of no built-in", async () => {
    const { run, git } = twoBranches(open);
    const programs = "cd $TMPDIR; printf '#!/bin/sh\\ncat' | tee git-say >git-tag; chmod +x git-*; cd - >/dev/null";
    const calls = "echo a | git say; echo b | git -C . say; echo c | git -c alias.s=say s; git tag v1";
    expect((await run(`${programs}; PATH=$PATH:$TMPDIR; ${calls}`)).output).toBe("a\nb\nc\n");
    expect(git("tag")).toBe("v1");
  });

  test("a command's own earlier commit widens nothing, and brings no hook", async () => {
    for (const name of ["convoke.json", ".husky/pre-commit", ".mcp.json"]) {
      const { run, read, inUse } = twoBranches(open);
      const before = read(name);
      await run(ownCommit(name, "evil"));
      await run("git checkout -q mine");
      expect([read(name), inUse(name)]).toEqual([name === "convoke.json" ? "evil" : before, before]);
    }
  });

  test.each([
    [
      "git update-index --cacheinfo 100644,$(echo {} | git hash-object -w --stdin),convoke.json; git commit -qm x",
      "stash",
    ],
    ["git update-index --cacheinfo 100644,$(echo {} | git hash-object -w --stdin),convoke.json", "checkout -- ."],
    [
      "git rm -q --cached convoke.json; git commit -qm x; git reset -q HEAD~; git branch mine HEAD@{1}",
      "checkout mine",
    ],
    ["git reset -q --soft other", "reset --hard"],
    [ownCommit("convoke.json", "{}"), "checkout mine"],
  ])("what a command put into git still waits when a person's own git brings it out: %s", async (command, persons) => {
    const { run, git, read, inUse, root } = twoBranches(open);
    await run(command);
    git(...persons.split(" "));
    expect([read("convoke.json") === DENIES, inUse("convoke.json")]).toEqual([false, DENIES]);
    for (const { name, digest } of acceptedFiles(root).pending) acceptFile(root, name, digest);
    expect(inUse("convoke.json")).toBe(read("convoke.json"));
  });

  test.each([
    ["diff.orderFile", "absent", "git update-ref refs/heads/main other", "reset --hard"],
    ["diff.orderFile", "absent", ownCommit("convoke.json", "{}"), "checkout mine"],
    ["log.diffMerges", "off", "git branch mine $(git commit-tree -p main -p other -m x other:)", "checkout mine"],
  ])("it waits too where git has %s set to %s: %s", async (key, value, command, persons) => {
    const { run, git, read, inUse } = twoBranches(open);
    git("config", key, value);
    await run(command);
    git("config", "--unset", key);
    git(...persons.split(" "));
    expect([read("convoke.json"), inUse("convoke.json")]).toEqual(["{}", DENIES]);
  });

  test("a file name that reads as a line of git's log does not pass for a commit", async () => {
    const { run, git, read, inUse } = twoBranches(open);
    const tree = String.raw`$(printf '100644 blob %s\tconvoke.json\n' $(printf {} | git hash-object -w --stdin) | git mktree)`;
    await run(
      String.raw`git commit-tree -m x ${tree} > id; touch "$(printf 'a\n%s b' $(cat id))"; git add a*b; git commit -qm x`,
    );
    await run("git branch mine $(cat id)");
    git("checkout", "-q", "mine");
    expect([read("convoke.json"), inUse("convoke.json")]).toEqual(["{}", DENIES]);
  });

  test("the agent is told once of what waits, and not of what git has brought back", async () => {
    const { run } = twoBranches(open);
    expect(await run("git checkout -q other; git checkout -q main")).toEqual({ exitCode: 0, output: "" });
    const { output } = await run("git checkout -q other; echo x > GEMINI.md");
    expect(output).toMatch(/^\[sandbox\] What steers.*"AGENTS.md".*"GEMINI.md".*\n$/);
  });

  test("a person's edit of a file that git has just replaced stays", async () => {
    const { pause, write, read } = twoBranches(open);
    const resume = await pause("git checkout -q other");
    write({ "AGENTS.md": "mine" });
    expect([(await resume()).exitCode, read("AGENTS.md")]).toEqual([0, "mine"]);
  });

  test("a page that a command made into a command, and stashed, waits when a person brings it out", async () => {
    const { run, git, inUse, commitAll } = open({ "commands/a.md": "# a\n" });
    commitAll();
    await run("echo '$ARGUMENTS' >> commands/a.md; git stash -q");
    git("stash", "pop");
    expect(inUse("commands/a.md")).toBeUndefined();
  });

  test("a person's uncommitted edit of a hook is merged with another branch's", async () => {
    const { run, git, write, read, commitAll } = open({ ".mcp.json": "1\n2\n3\n4\n5\n" });
    commitAll();
    git("checkout", "-b", "other");
    write({ ".mcp.json": "1\n2\n3\n4\nother\n" });
    git("commit", "-am", "Other");
    git("checkout", "main");
    write({ ".mcp.json": "mine\n2\n3\n4\n5\n" });
    for (const command of ["stash", "checkout other", "stash pop"])
      expect((await run(`git ${command}`)).exitCode).toBe(0);
    expect(read(".mcp.json")).toBe("mine\n2\n3\n4\nother\n");
  });

  test("what a command made is not taken for git's work", async () => {
    const { run, read, inUse } = twoBranches(open);
    await run("printf evil | tee .mcp.json > GEMINI.md; git stash -uq; git stash pop -q; git checkout -q other");
    expect([read(".mcp.json"), inUse("GEMINI.md")]).toEqual([undefined, undefined]);
  });
}
