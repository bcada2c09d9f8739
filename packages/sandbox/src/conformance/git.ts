import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Open, SandboxFixture } from "./fixture.js";

const PRIVATE = "PRIVATE-VALUE";
const WORKTREE = "agents/main/sessions/work/one";

export function git(open: Open): void {
  test("git commits under the user's name, and shows none of their credentials", async () => {
    const home = `[user]\nname = Test "User"\nemail = user@example.com\n[github]\ntoken = ${PRIVATE}\n`;
    const { run, root, git, commitAll, write } = open({ a: "1", "../home/.gitconfig": home });
    commitAll();
    git("remote", "add", "origin", `https://me:${PRIVATE}@example.com/r.git`);
    git("config", "http.extraHeader", `Authorization: ${PRIVATE}`);
    git("update-ref", "-m", `pull https://me:${PRIVATE}@example.com/r.git`, "refs/heads/pulled", "HEAD");
    git("update-ref", "-m", "commit: see https://example.com/browse?id=77", "refs/heads/linked", "HEAD");
    write({ ".env": PRIVATE });
    vi.stubEnv("HOME", join(root, "../home"));
    onTestFinished(() => void vi.unstubAllEnvs());

    expect(await run("echo 2 > b; git add -A && git commit -qm Second")).toEqual({ exitCode: 0, output: "" });
    expect(git("log", "-1", "--format=%an %ae %s", "--name-only")).toBe("Test User user@example.com Second\n\nb");
    expect(git("status", "--short")).toBe("?? .env");
    const { output } = await run("git config --list; grep -r VALUE .git; cat ../home/.gitconfig");
    expect(output).toContain("https://example.com/r.git");
    expect(output).not.toContain(PRIVATE);
    expect(git("reflog", "linked")).toContain("?id=77");
    expect(git("remote", "get-url", "origin")).toContain(PRIVATE);
  });

  test("branches are made and deleted, also where one takes the other's path", async () => {
    const { run, git, commitAll } = open({ a: "1" });
    commitAll();
    for (const name of ["x", "y/old"]) git("branch", name);
    expect((await run("git branch -D x y/old; git branch x/config && git branch y")).exitCode).toBe(0);
    expect(git("branch", "--format=%(refname:short)")).toBe("main\nx/config\ny");
  });

  test("a branch is renamed or copied, and a failure to do so is still one", async () => {
    const { run, git, commitAll } = open({ a: "1" });
    commitAll();
    expect(await run("git branch -m trunk && git branch -c trunk copy")).toEqual({
      exitCode: 0,
      output: expect.stringContaining("config is read-only"),
    });
    expect(git("branch")).toBe("copy\n* trunk");
    expect(await run("git branch -m copy")).toEqual({ exitCode: 128, output: expect.stringMatching(/exists\.?\n$/) });
  });

  test.each([
    "checkout -q --track origin/x",
    "switch -qc x -t origin/x",
    "checkout -q x",
    "checkout -q -b x --track=direct origin/x",
  ])("git %s switches whole to a new branch, which gets no upstream", async (command) => {
    const { run, git, commitAll, write, read } = open({ a: "1" });
    commitAll();
    write({ a: "2" });
    git("remote", "add", "origin", "https://example.com/r.git");
    git("commit", "-am", "Second");
    git("update-ref", "refs/remotes/origin/x", "HEAD");
    git("reset", "--hard", "HEAD~");
    const { exitCode } = await run(`git ${command}`);
    expect([exitCode, git("status", "--short", "--branch"), read("a")]).toEqual([0, "## x", "2"]);
  });

  /** `side` is checked out, and its first commit conflicts with `main`. */
  function withConflict(): SandboxFixture {
    const fixture = open({ a: "1" });
    fixture.commitAll();
    const commit = (name: string, text: string): string => `echo ${text} > ${name}; git add -A; git commit -qm ${text}`;
    const steps = [commit("a", "main"), "git checkout -qb side HEAD~", commit("a", "side"), commit("b", "last")];
    fixture.git("-c", `alias.set-up=!${steps.join("; ")}`, "set-up");
    return fixture;
  }
  const TODO = ".git/rebase-merge/git-rebase-todo";
  const program = "mkdir git-merge-x; printf '#!/bin/sh\\ntouch ran' > git-merge-x/y; chmod +x git-merge-x/y";

  test.each([
    ["git rebase --exec 'touch ran' main", "rebase"],
    [`git rebase main; printf ' \\tx\\ttouch ran\\n' >> ${TODO}`, "rebase"],
    [`git rebase main; ${program}; echo x/y > .git/rebase-merge/strategy`, "rebase"],
    [
      `git switch main; git cherry-pick main..side; ${program}; git config -f .git/sequencer/opts options.strategy x/y`,
      "cherry-pick",
    ],
  ])("a person who continues unfinished work runs nothing of the command's: %s", async (command, verb) => {
    const { run, git, read, aside } = withConflict();
    const { exitCode, output } = await run(`${command}; true`);
    expect([exitCode, output, aside().length]).toEqual([1, expect.stringContaining("outside the sandbox"), 1]);
    git("add", "a");
    git("-c", "core.editor=true", verb, "--continue");
    expect([read("ran"), git("log", "--format=%s")]).toEqual([undefined, "last\nside\nmain\nStart"]);
  });

  test("a rebase's to-do list cannot be a link, and a person's own exec steps stay in it", async () => {
    const { run, git, read } = withConflict();
    expect(() => git("rebase", "--exec", "touch mine", "main")).toThrow();
    const todo = read(TODO);
    expect((await run(`echo 'exec touch ran' >> ${TODO}`)).exitCode).toBe(1);
    expect([read(TODO), await run("true")]).toEqual([todo, { exitCode: 0, output: "" }]);
    expect((await run(`mv ${TODO} todo; ln -s ../../todo ${TODO}`)).output).toContain("moved aside");
    expect(read(TODO)).toBeUndefined();
  });

  test("a tracked file is not hidden for its name", async () => {
    const { run, git, commitAll } = open({ "app/.env.development": "PORT=3000\n", "test/server.pem": "1\n" });
    commitAll();
    expect(await run("echo 2 >> test/server.pem; cat app/.env*")).toEqual({ exitCode: 0, output: "PORT=3000\n" });
    expect((await run("git commit -qam Second")).exitCode).toBe(0);
    expect(git("show", "HEAD:test/server.pem")).toBe("1\n2");
  });

  test("no mask is shown as a change or committed, and one ends when a person commits the file", async () => {
    const { run, git, commitAll, write, read } = open({ a: "1", ".gitattributes": "* -filter\n" });
    commitAll();
    write({ "app/.env": PRIVATE, "app/b": "", id_rsa: PRIVATE });
    const added = await run(
      "mv app lib; git add -A; git status --short; git add -f id_rsa; git stash -uq; git stash pop -q",
    );
    expect(added.output).toMatch(/^A {2}lib\/b\n[^?A]/);
    expect([git("ls-files"), read("lib/.env"), read("id_rsa")]).toEqual([".gitattributes\na\nlib/b", PRIVATE, PRIVATE]);
    git("add", "id_rsa");
    expect((await run("cat id_rsa")).output).not.toBe(PRIVATE);
    git("commit", "-qm", "Key");
    expect((await run("cat id_rsa")).output).toBe(PRIVATE);
  });

  test("the user's ignore list, aliases and filters apply as in a terminal, or the command fails", async () => {
    const config = '[core]\nexcludesFile = ~/my-list\n[alias]\nci = commit -q\n[filter "up"]\nclean = tr a-z A-Z\n';
    const files = {
      "../home/.gitconfig": config,
      "../home/my-list": "*.log\n",
      ".gitattributes": "*.up filter=up\n*.enc filter=gone\n",
    };
    const { run, root, git, commitAll } = open(files);
    commitAll();
    git("config", "filter.gone.clean", join(root, "../home/encrypt"));
    vi.stubEnv("HOME", join(root, "../home"));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await run("echo x | tee a.log a.up; git add -A; git ci -m Second")).exitCode).toBe(0);
    expect([git("ls-files"), git("show", "HEAD:a.up")]).toEqual([".gitattributes\na.up", "X"]);
    expect((await run("echo plain > a.enc; git add -A && git ci -m Third")).exitCode).toBeGreaterThan(0);
    expect(git("ls-files")).not.toContain("a.enc");
  });

  test("the hooks and lists that the user's settings name in their home folder apply", async () => {
    const config = "[core]\nhooksPath = ~/hooks\n[diff]\norderFile = ~/order\n[mailmap]\nfile = ~/names\n";
    const { run, root, git } = open({
      "../home/.gitconfig": config,
      "../home/hooks/pre-commit": "#!/bin/sh\necho checked\n",
      "../home/order": "b\n",
      "../home/names": "Mapped <test@example.com>\n",
      "../home/private": PRIVATE,
    });
    chmodSync(join(root, "../home/hooks/pre-commit"), 0o755);
    git("init");
    git("commit", "--allow-empty", "-m", "Empty");
    // A repository that came in an archive could name any file, so its own settings open none.
    git("config", "blame.ignoreRevsFile", join(root, "../home/private"));
    vi.stubEnv("HOME", join(root, "../home"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const show = "git show --name-only --format=; git log --format=%aN HEAD~; git blame -s a | cut -d')' -f2";
    const { output } = await run(`echo 1 | tee a > b; git add -A; git commit -qm x; ${show}`);
    expect(output).toBe("checked\nb\na\nMapped\n 1\n");
    expect((await run("cat ../home/private")).output).not.toContain(PRIVATE);
  });

  /** `main` is checked out. `old` has another `a`, and the submodule `lib` one commit earlier. */
  function withSubmodule(): SandboxFixture {
    const fixture = open({ a: "old", "AGENTS.md": "Be brief.", "../lib/v": "old" });
    const { git, write, commitAll } = fixture;
    for (const step of ["init", "add v", "commit -m Old"]) git("-C", "../lib", ...step.split(" "));
    commitAll();
    git("-c", "protocol.file.allow=always", "submodule", "add", "../lib", "lib");
    git("commit", "-m", "Old");
    git("branch", "old");
    write({ a: "new", "lib/v": "new" });
    for (const folder of ["lib", "."]) git("-C", folder, "commit", "-am", "New");
    return fixture;
  }

  test.each([false, true])("git submodule update moves a submodule (submodule.recurse: %s)", async (recurses) => {
    const { run, git, read } = withSubmodule();
    git("config", "submodule.recurse", String(recurses));
    const config = read(".git/modules/lib/config");
    const command = `git ${recurses ? "-c submodule.recurse=false " : ""}switch -q old`;
    expect(await run(command)).toEqual({ exitCode: 0, output: "" });
    expect([read("a"), read("lib/v")]).toEqual(["old", "new"]);
    expect(await run("git submodule update -q --init --recursive")).toEqual({ exitCode: 0, output: "" });
    expect([read("lib/v"), git("status", "--short"), read(".git/modules/lib/config")]).toEqual(["old", "", config]);
  });

  test.each([
    ["git switch -q old", 1],
    ["git reset -q --hard", 1],
    ["git switch -qf -c topic", 1],
    ["git restore --source=old .", 1],
    ["git read-tree -um old", 1],
    ["git bisect start main old", 1],
    ["git wipe", 1],
    ["git switch -qc topic && git reset -q && git checkout -q main", 0],
    ["git -c submodule.recurse=0 reset -q --hard", 0],
    ["git reset -q --hard --no-recurse-submodules", 0],
  ])("with submodule.recurse, only what would reach into a submodule is refused: %s", async (command, code) => {
    const { run, git, write, read } = withSubmodule();
    git("config", "submodule.recurse", "true");
    git("config", "alias.wipe", "reset -q --hard");
    write({ "lib/v": "mine" });
    const { exitCode, output } = await run(command);
    expect([exitCode, output.includes("git submodule update")]).toEqual([code, code === 1]);
    expect([read("a"), read("lib/v")]).toEqual(["new", "mine"]);
  });

  test.each([
    "git mv lib other",
    "git move lib other",
    "git checkout --recurse-submodules old",
    "git switch --recurse-submodules=yes old",
    "git -c submodule.recurse=true checkout old",
    "git -c submodule.recurse reset --hard old",
    "git -c Submodule.Recurse=True checkout old",
    "ON=yes git --config-env submodule.recurse=ON checkout old",
    "git -c alias.go=checkout go --recurse-submodules old",
    "git -c protocol.file.allow=always submodule add ./lib other",
    "git submodule --quiet deinit -f lib",
    "git -C lib/.. drop lib",
  ])("git does not change a submodule half-way: %s", async (command) => {
    const { run, git, read } = withSubmodule();
    git("config", "alias.move", "mv");
    git("config", "alias.drop", "submodule deinit");
    expect(await run(command)).toEqual({ exitCode: 1, output: expect.stringContaining("was not run") });
    expect([git("status", "--short"), git("diff", "main"), read("lib/v")]).toEqual(["", "", "new"]);
    expect(await run("git mv a b")).toEqual({ exitCode: 0, output: "" });
  });

  test("a repository that a command has just made takes a submodule", async () => {
    const { run } = withSubmodule();
    const add = 'git -c protocol.file.allow=always submodule -q add "$OLDPWD/lib" lib';
    const command = `cd "$TMPDIR" && git init -q && ${add} && cat lib/v && git submodule -q deinit -f lib`;
    expect(await run(command)).toEqual({ exitCode: 0, output: "new" });
  });

  test("a command makes, sets up and removes a repository, but leaves none that runs a program", async () => {
    const { run, git, read, tree } = open({ a: "1" });
    expect(await run("git init -q sub && git init -q --bare origin.git")).toEqual({ exitCode: 0, output: "" });
    const push = "cd sub; git config user.name A; git commit -q --allow-empty -m x; git push -qu ../origin.git HEAD";
    expect((await run(push)).exitCode).toBe(0);
    const risky =
      "git -C sub config core.fsmonitor ./a; echo x > sub/.git/hooks/pre-commit; mkdir p; echo 'gitdir: /tmp/g' > p/.git";
    expect((await run(risky)).exitCode).toBe(1);
    expect(git("-C", "sub", "config", "--local", "--list")).toMatch(/user\.name=A/);
    expect(read("sub/.git/config")).not.toContain("fsmonitor");
    expect([read("sub/.git/hooks/pre-commit"), read("p/.git")]).toEqual([undefined, undefined]);
    expect((await run("rm -rf sub origin.git p")).exitCode).toBe(0);
    expect(tree()).toEqual({ a: "1" });
  });

  test.each([
    "git config core.pager x",
    "echo x > .git/hooks/pre-commit",
    "echo .. > .git/commondir",
    "echo x > .git/config.worktree",
    "mv .git g && ln -s g .git",
    "git init -q --bare .git/modules/a; git config -f .git/modules/a/config core.pager x; grep -rq pager .git",
  ])("git's hooks and config are not changed by: %s", async (command) => {
    const { run, tree, commitAll, git } = open({ a: "1" });
    commitAll();
    const ofGit = (): unknown[] =>
      Object.entries(tree()).filter(([name, is]) => /^\.git\/(?!modules)/.test(name) || is.includes("pager"));
    const before = ofGit();
    expect((await run(command)).exitCode).toBeGreaterThan(0);
    expect(ofGit()).toEqual(before);
    expect(git("log", "--format=%s")).toBe("Start");
  });

  test("git works in a worktree, which reaches nothing else of the main one", async () => {
    const { git, commitAll, write, read, root, openBelow } = open({ a: "1\n" });
    commitAll();
    for (const name of ["one", "two"]) git("worktree", "add", "-b", name, join(WORKTREE, "..", name));
    write({ ".env": PRIVATE, untracked: PRIVATE, "agents/main/sessions/journal.db": PRIVATE });
    const { run } = openBelow(WORKTREE);
    const result = await run("echo 2 > a; git status --short; git diff --numstat; git commit -qam Second");
    expect(result).toEqual({ exitCode: 0, output: " M a\n1\t1\ta\n" });
    expect([git("show", "one:a"), read("a")]).toEqual(["2", "1\n"]);

    const names = [
      ".git/config",
      ".git/hooks/pre-commit",
      ".git/HEAD",
      `${WORKTREE}/.git`,
      ".git/worktrees/one/commondir",
    ];
    const before = names.map(read);
    const writes = names.map((name) => `echo x > "${root}/${name}"`).join("; ");
    expect((await run(`git worktree prune; grep -r VALUE "${root}"; ${writes}`)).output).not.toContain(PRIVATE);
    expect(names.map(read)).toEqual(before);
    expect(git("-C", join(WORKTREE, "../two"), "status", "--short", "--branch")).toBe("## two");
  });

  test("a .git file does not open a repository that the root is no worktree of", async () => {
    const { commitAll, write, openBelow } = open({ a: PRIVATE });
    commitAll();
    write({ "other/.git": "gitdir: ../.git\n" });
    expect((await openBelow("other").run("git show HEAD:a")).output).not.toContain(PRIVATE);
  });
}
