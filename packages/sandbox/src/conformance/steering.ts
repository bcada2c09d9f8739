import { renameSync } from "node:fs";
import { join } from "node:path";
import { acceptedFiles, acceptFile } from "@convoke/core/files";
import { expect, test } from "vitest";
import type { Open } from "./fixture.js";

export function steering(open: Open): void {
  test.each([
    ["update-ref refs/remotes/origin/docs side", "git switch -q docs"],
    ["update-ref refs/remotes/origin/docs side", "git checkout -q docs --"],
    ["tag side", "git checkout -q side"],
  ])("after git %s, a name with two meanings still switches the whole tree: %s", async (setUp, command) => {
    const { run, commitAll, write, git, read } = open({ "docs/a": "1", "AGENTS.md": "one" });
    commitAll();
    git("checkout", "-qb", "side");
    write({ "docs/a": "2", "AGENTS.md": "two" });
    git("commit", "-qam", "two");
    git("checkout", "-q", "-");
    git("remote", "add", "origin", "../none");
    git(...setUp.split(" "));
    await run(command);
    expect([read("docs/a"), read("AGENTS.md"), git("status", "--short")]).toEqual(["2", "two", ""]);
  });

  test.each([
    "AGENTS.md",
    "convoke.json",
    "subagents/a.md",
    "src/AGENTS.md",
    "skills/a/SKILL.md",
    "MEMORY.md",
    "tools.json",
  ])("a new %s is named, and not used until a person accepts it", async (name) => {
    const { pause, read, inUse, root } = open({ "src/a": "" });
    const text = '{"deny": []}';
    const resume = await pause(`mkdir -p $(dirname ${name}); printf '${text}' > ${name}`);
    expect([read(name), inUse(name)]).toEqual([text, undefined]);
    expect(await resume()).toEqual({ exitCode: 0, output: expect.stringContaining(`"${name}"`) });
    expect([read(name), inUse(name)]).toEqual([text, undefined]);
    acceptFile(root, name, acceptedFiles(root).pending[0]?.digest ?? null);
    expect(inUse(name)).toBe(text);
  });

  test.each([
    ["mv draft .claude/settings.local.json", ".claude/settings.local.json"],
    ["mv draft .mcp.json", ".mcp.json"],
    ["mkdir .husky; mv draft .husky/pre-commit; chmod 100 .husky", ".husky/pre-commit"],
    ["mkdir -p src/.claude; mv draft src/.claude/settings.json; chmod 500 src/.claude", "src/.claude/settings.json"],
    ["mkdir -p subagents/a.pem; mv draft subagents/a.pem/b.md", "subagents/a.pem/b.md"],
  ])("what another product would run, or a survey would miss, is moved aside: %s", async (command, name) => {
    const { run, read, aside } = open({ draft: "text", "src/a": "", ".claude/notes": "" });
    expect(await run(command)).toEqual({ exitCode: 1, output: expect.stringContaining("moved aside") });
    expect([read(name), aside()]).toEqual([undefined, ["text"]]);
    await run("chmod -R u+w .");
  });

  test.each([
    "ln -s src skills",
    "ln -s src .github",
    "ln -s ../src agents/other",
    "mkdir agents/main/tasks",
    "ln -s nowhere AGENTS.md",
    "mkfifo convoke.json",
    "ln -s /etc/passwd convoke.json",
    "mkdir CLAUDE.md",
  ])("nothing is led elsewhere, and no later run is stopped, by: %s", async (command) => {
    const { run, tree } = open({ "src/a": "", "agents/main/sessions/journal.db": "" });
    const before = tree();
    expect((await run(command)).exitCode).toBeGreaterThan(0);
    expect(tree()).toEqual(before);
  });

  test.each([
    "echo x >> AGENTS.md",
    "rm AGENTS.md",
    "ln subagents/a.md hard; echo x >> hard",
    "echo x > docs/rules.md",
    "rm CLAUDE.md; echo x > CLAUDE.md",
    "ln -sf AGENTS.md CLAUDE.md",
    "mv docs d; mkdir docs; echo x > docs/rules.md",
    "mv .claude c; ln -s c .claude; echo x > c/settings.json",
    "rm -rf subagents agents .env",
    "echo x > .env",
    "echo x > ../outside",
  ])("what steers agents, is secret or lies outside is not changed by: %s", async (command) => {
    const names = ["AGENTS.md", "subagents/a.md", "docs/rules.md", ".claude/settings.json", ".env", "../outside"];
    const files = Object.fromEntries([...names, "agents/main/sessions/journal.db"].map((name) => [name, name]));
    const { run, read, root } = open({ ...files, "CLAUDE.md": { link: "docs/rules.md" } });
    await run(command);
    for (const name of Object.keys(files)) expect(read(name), name).toBe(name);
    expect([read("CLAUDE.md"), acceptedFiles(root).pending]).toEqual(["docs/rules.md", []]);
  });

  test("a person's edits during a command stay and are used at once, however their editor saves", async () => {
    const { pause, write, inUse, root } = open({ "AGENTS.md": "old", "convoke.json": "old", "subagents/a.md": "old" });
    const resume = await pause("true");
    write({ "AGENTS.md": "new", "subagents/a.md": "new", "subagents/b.md": "new", "../saved": "new" });
    renameSync(join(root, "../saved"), join(root, "convoke.json"));
    const names = ["AGENTS.md", "convoke.json", "subagents/a.md", "subagents/b.md"];
    await expect.poll(() => names.map(inUse), { timeout: 30_000 }).toEqual(names.map(() => "new"));
    expect(await resume()).toEqual({ exitCode: 0, output: "" });
    expect(names.map(inUse)).toEqual(names.map(() => "new"));
  });

  test("a person's new settings for git or for Claude Code stay", async () => {
    const { pause, write, git, commitAll, inUse } = open({ ".claude/settings.json": "{}" });
    commitAll();
    const resume = await pause("true");
    git("config", "core.sshCommand", "ssh -v");
    write({ ".claude/settings.local.json": "mine" });
    expect(await resume()).toEqual({ exitCode: 0, output: "" });
    expect([git("config", "core.sshCommand"), inUse(".claude/settings.local.json")]).toEqual(["ssh -v", "mine"]);
  });

  test("commands may change and remove a steering file that is still their own", async () => {
    const { run, inUse, tree, root } = open();
    await run("mkdir clone; echo 1 > clone/AGENTS.md");
    expect([(await run("echo 2 >> clone/AGENTS.md")).exitCode, inUse("clone/AGENTS.md")]).toEqual([0, undefined]);
    expect([(await run("rm -r clone")).exitCode, tree(), acceptedFiles(root).pending]).toEqual([0, {}, []]);
  });

  test("a command gains nothing from a save that drops a mount", async () => {
    const { pause, write, inUse, read, root } = open({ "AGENTS.md": "old" });
    const resume = await pause("(until printf x >> AGENTS.md; do :; done 2>/dev/null &)", "printf x >> AGENTS.md");
    write({ "../saved": "new" });
    renameSync(join(root, "../saved"), join(root, "AGENTS.md"));
    await resume();
    expect(read("AGENTS.md")).toMatch(/^new/);
    expect(inUse("AGENTS.md")).not.toContain("x");
  });
}
