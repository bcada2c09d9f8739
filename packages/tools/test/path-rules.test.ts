import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ToolContext, textOf } from "@convoke/core";
import { toToolOutput } from "@convoke/core/helpers";
import { editFileTool, pathPolicy, readFileTool } from "@convoke/tools";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { agentWith, call } from "./agent.js";
import { workspace } from "./workspace.js";

const REFUSED = { code: "refused" };
const each = (names: string[], content: string) => Object.fromEntries(names.map((name) => [name, content]));
const git = (cwd: string, command: string) =>
  execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@test", ...command.split(" ")], { cwd });

test("all that is outside gets one refusal, whether or not it exists", async () => {
  const { outer, read, glob, grep } = workspace({
    "../ws-other/there": "private",
    "../circle": { link: "circle" },
    file: { link: "../ws-other/there" },
    dangling: { link: "../ws-other/absent" },
    folder: { link: "../ws-other" },
  });
  const paths = ["../ws-other/there", "../absent", "../circle", "..", join(outer, "ws-other/there"), "file"];
  const reasons = new Set();
  for (const path of [...paths, "dangling", "dangling/a", "folder/there", "folder/absent", "folder/there/a"]) {
    for (const attempt of [() => read(path), () => glob("*", path), () => grep(".", { path })]) {
      const error = await attempt().catch((thrown) => thrown);
      expect(error, path).toMatchObject(REFUSED);
      reasons.add(error.message.replace(path, ""));
    }
  }
  expect(reasons.size).toBe(1);
  for (const pattern of ["../**", `${outer}/*/*`, "*/../../*"]) {
    await expect(glob(pattern)).rejects.toMatchObject(REFUSED);
    await expect(grep(".", { glob: pattern })).rejects.toMatchObject(REFUSED);
  }
  for (const pattern of ["**", "folder/*", "{..,x}/**"]) expect(await glob(pattern)).toContain("No files match");
  expect(await grep("private")).toContain("No matches");
});

test("links and absolute paths that stay inside work, also when the workspace is a link", async () => {
  const { root, outer, read } = workspace({ "a/..b": "text", near: { link: "a" }, "../door": { link: "ws" } });
  for (const path of ["near/..b", "a/../a/..b", join(root, "a/..b"), join(outer, "door/a/..b")]) {
    expect(await read(path)).toBe("text");
  }
  expect(await (await pathPolicy(join(outer, "door"))).forRead("near/..b")).toBe(join(root, "a/..b"));
});

test("secrets are not read, listed or searched, and their neighbours are", async () => {
  const secrets = [
    ...[".env", ".env.local", ".envrc", "app/.ENV.Production", ".envs/prod", ".env.example.bak", ".env.a.sample/.env"],
    ...["agents/main/sessions/journal.db", "agents/lead/tasks/s/task-001-a.json"],
    ...["demo/agents/main/sessions/.gitignore", "demo/agents/main/tasks/s.json"],
    ...[".git/config", "lib/.git/modules/a/config", "bare.git/config", ".git-credentials", ".netrc"],
  ];
  const open = [
    ...[".env.example", "app/.env.local.sample", ".env.template", "env.ts", ".github/ci.yml", ".gitmodules"],
    ...["agents/main/notes.md", "agents/tasks/a.md", "agents/main/tasks.md", "src/agents/a/tasks/plan.ts"],
  ].sort();
  const { read, glob, grep } = workspace({
    ...each(secrets, "value"),
    ...each(open, "value"),
    "alias.txt": { link: ".env" },
    ".env.sample": { link: ".env" },
    store: { link: "agents/main" },
  });
  const spellings = ["./app/../.env", ".env/", ".Env", ".git./config", ".git::$INDEX_ALLOCATION/config"];
  const links = ["alias.txt", ".env.sample", "store/sessions/journal.db"];
  for (const path of [...secrets, ...spellings, ...links, "AGENTS/main/ſessions/x", ".g\u200cit/config"]) {
    await expect(read(path), path).rejects.toMatchObject(REFUSED);
    await expect(grep("value", { path }), path).rejects.toMatchObject(REFUSED);
  }
  for (const path of open) expect(await read(path)).toBe("value");
  expect(await glob("**")).toBe(open.join("\n"));
  expect(await grep("value")).toBe(open.map((name) => `${name}:1:value`).join("\n"));
  expect(await grep("value", { glob: ".env" })).toContain("No matches");
  expect(await glob("**", "store")).toBe("agents/main/notes.md\nagents/main/tasks.md");
});

test("where a secret is a link, its target is secret too", async () => {
  const { read, glob } = workspace({
    ...each(["config/live", "config/open", "data/main/sessions/journal.db"], "value"),
    ".env": { link: "config/live" },
    agents: { link: "data" },
  });
  for (const path of [".env", "config/live", "data/main/sessions/journal.db"]) {
    await expect(read(path)).rejects.toMatchObject(REFUSED);
  }
  expect(await glob("**")).toBe("config/open");
});

test("no path made of links and climbs reads a secret or an outside file", async () => {
  const { read } = workspace({
    ...each(["../f", ".env", "d/.env"], "private"),
    ...each(["f", "d/f"], "open"),
    up: { link: ".." },
    "d/up": { link: ".." },
    env: { link: "d/up/.env" },
  });
  const steps = fc.array(fc.constantFrom("..", ".", "ws", "d", "up", "f", "env", ".env"), { maxLength: 5 });
  const property = fc.asyncProperty(steps, async (path) => {
    expect(["open", "refused", "invalid_input"]).toContain(await read(path.join("/")).catch((error) => error.code));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("what steers agents may be read and not written, even before it exists", async () => {
  const { root } = workspace({
    "CLAUDE.md": { link: "docs/rules.md" },
    plain: { link: "subagents/new.md" },
    draft: { link: "notes/new.md" },
    out: { link: "../new" },
  });
  const policy = await pathPolicy(root);
  for (const path of ["AGENTS.md", "agents.MD", "convoke.json.", "skills/a/SKILL.md", "docs/rules.md", "plain"]) {
    await expect(policy.forWrite(path), path).rejects.toThrow("steers agents");
    expect(await policy.forRead(path)).toContain(root);
  }
  for (const path of [".env", ".git/hooks/pre-commit", "agents/new/tasks/a.json", "out"]) {
    await expect(policy.forWrite(path), path).rejects.toMatchObject(REFUSED);
  }
  expect(await policy.forWrite("draft")).toBe(join(root, "notes/new.md"));
  expect(await policy.forWrite("src/skills/a.ts")).toBe(join(root, "src/skills/a.ts"));
});

test("the root can depend on the run", async () => {
  const { root } = workspace({ "one/a": "first", "two/a": "second" });
  const tool = readFileTool({ workspace: async (run) => join(root, run.id) });
  const read = async (id: string, path: string) => {
    const context = {
      run: { id, model: {}, tools: async () => [] },
      signal: new AbortController().signal,
    } as ToolContext;
    return textOf(toToolOutput(await tool.execute({ path }, context)).content);
  };
  expect([await read("one", "a"), await read("two", "a")]).toEqual(["1\tfirst", "1\tsecond"]);
  await expect(read("one", "../two/a")).rejects.toMatchObject(REFUSED);
  await expect(read("absent", "a")).rejects.toMatchObject({ code: "invalid_setup" });
});

test("instructions and settings steer at any depth, and so does what links and git's config lead to", async () => {
  const { root } = workspace({
    "subagents/a.md": { link: "../drafts/a.md" },
    ".git": "gitdir: store\n",
    ...each(["store/objects/keep", "store/refs/keep"], ""),
    "store/HEAD": "ref: refs/heads/main\n",
    "store/config": "[core]\nhooksPath = scripts/hooks\n[include]\npath = ../shared.conf\n",
  });
  const policy = await pathPolicy(root);
  const nested = ["a/b/AGENTS.md", "a/CLAUDE.md", ".claude/settings.json", "a/.claude/settings.local.json", "a/HEAD"];
  for (const path of [...nested, "drafts/a.md", "scripts/hooks/pre-commit", "shared.conf"]) {
    await expect(policy.forWrite(path), path).rejects.toThrow("steers agents");
  }
  await expect(policy.forRead("store/config")).rejects.toMatchObject(REFUSED);
  for (const path of ["drafts/b.md", "scripts/build.sh", "node_modules/a/AGENTS.md", ".github/workflows/ci.yml"]) {
    expect(await policy.forWrite(path)).toBe(join(root, path));
  }
});

test("a sandbox gets the same rules, with git's working data set apart", async () => {
  const { root } = workspace({ "CLAUDE.md": { link: "docs/rules.md" }, docs: { link: "manual" } });
  const { kindOf } = await (await pathPolicy(root)).forShell();
  const expected = {
    secret: ["a/.env.local", "agents/new/sessions", "agents/new/tasks/a.json", ".netrc"],
    steering: [
      "manual/rules.md",
      ".git/hooks/a",
      ".git/commondir",
      ".git/modules/a/b/hooks",
      "a/.git/worktrees/b/gitdir",
    ],
    passage: ["docs", "manual", ".claude", ".github", "agents", "agents/new"],
    repository: [".git", "a/.git"],
    "git-config": [".git/config", ".git/worktrees/a/config.worktree", ".git/modules/refs/heads/config"],
    "git-data": [".git/HEAD", ".git/index", ".git/refs/heads/config", ".git/logs/refs/heads/hooks/a"],
    undefined: ["src/config", ".env.example", "manual/other.md", ".gitignore"],
  };
  for (const [kind, names] of Object.entries(expected)) {
    for (const name of names) expect(String(kindOf(name)), name).toBe(kind);
  }
});

test("key and credential files are secret by their usual names, unless git tracks them", async () => {
  const keys = ["id_rsa", "a/id_ed25519_work", "server.pem", "tls.KEY", ".npmrc", "credentials.json", "prod.env"];
  keys.push(
    ".aws/config",
    "config/secrets.yaml",
    "gcp/service-account-1.json",
    "terraform.tfstate",
    "auth.json",
    ".yarnrc.yml",
    ".pypirc",
  );
  const open = ["id_rsa.pub", "src/key.ts", "credentials.ts", "example.env", "secrets.example.yaml", "environment"];
  open.push("node_modules/a/test.pem", "lib/site-packages/certifi/cacert.pem");
  const { root, read, glob } = workspace(each([...keys, ...open], "value"));
  for (const path of keys) await expect(read(path), path).rejects.toMatchObject(REFUSED);
  expect((await glob("**")).split("\n")).toEqual(open.toSorted());

  execFileSync("sh", ["-c", "git init -q && git add .npmrc server.pem"], { cwd: root });
  for (const path of [".npmrc", "server.pem"]) await expect(read(path)).rejects.toMatchObject(REFUSED);
  git(root, "commit -qm keys");
  expect([await read(".npmrc"), await read("server.pem")]).toEqual(["value", "value"]);
  await expect((await pathPolicy(root)).forWrite(".npmrc")).resolves.toBe(join(root, ".npmrc"));
  execFileSync("git", ["update-index", "--skip-worktree", "server.pem"], { cwd: root });
  for (const path of ["prod.env", "server.pem"]) await expect(read(path)).rejects.toMatchObject(REFUSED);
});

test("a committed file is a secret again for any new line that is not plainly a setting", async () => {
  const keys = ["DATABASE_URL=postgres://app:pw@db/app", "STRIPE_KEY=sk_live_x", "DB_PASS=hunter2", "# TOKEN=abc"];
  keys.push("export SMTP_PWD='a b'", "HOOK=https://hooks.test/T0A1B2C3D4", "DSN=Server=db;Password=x", "hunter2");
  const settings = ["PORT=8080", "# Local", "API_URL=https://api.example.com/v2", "API_KEY=", "TOKEN=$CI_TOKEN"];
  settings.push("AUTH_ENABLED=true", "NEXT_PUBLIC_API_BASE_URL=http://localhost:3000", ">>>>>>> 1a2b3c4d (Fix)");
  const added = [...keys, ...settings].map((line, index) => [`${index}.env`, line]);
  added.push(["secrets.yaml", "db: word"], ["a.pem", "abc"]);
  const names = added.map(([name]) => name);
  const { root } = workspace(each(names, "SECRET=committed\n"));
  for (const command of ["init -q", "add .", "commit -qm x"]) git(root, command);
  for (const [name, line] of added) appendFileSync(join(root, name), `${line}\r\n`);
  for (const command of ["status", "add ."]) {
    git(root, command);
    const { isSecret } = await pathPolicy(root);
    expect(added.filter(([name]) => !isSecret(name)).map(([, line]) => line)).toEqual(settings);
  }
  git(root, "commit -qm keys");
  expect(names.filter((await pathPolicy(root)).isSecret)).toEqual([]);
});

test("a translation and a reformatted file are open, and a file that git is only to add is not", async () => {
  const { root } = workspace({ ".gitkeep": "", "secrets.json": '{"password":"test"}' });
  for (const command of ["init -q", "add .", "commit -qm x"]) git(root, command);
  writeFileSync(join(root, "secrets.json"), '{\n  "password": "test"\n}\n');
  writeFileSync(join(root, ".env"), "DB=root:hunter@tcp(db)/app\n");
  git(root, "add -N .env");
  const secret = [".env", "auth.json", "services/messages/auth.json", "i18n/.codex/auth.json", "lang/php/auth.json"];
  const names = ["secrets.json", "public/locales/en/auth.json", "lang/pt-BR/auth.json", ...secret];
  expect(names.filter((await pathPolicy(root)).isSecret)).toEqual(secret);
});

test("an agent's line in a committed file stays open when a person edits another", async () => {
  const { root } = workspace({ ".env": "PORT=1\n" });
  for (const command of ["init -q", "add .", "commit -qm x"]) git(root, command);
  const edit = { path: ".env", old_text: "PORT=1", new_text: "PORT=1\nAUTH_URL=http://localhost" };
  const [edited] = await agentWith([editFileTool({ workspace: root })]).turn(call("edit_file", edit));
  expect(edited.text).toContain("Edited");
  appendFileSync(join(root, ".env"), "DEBUG=1\n");
  expect((await pathPolicy(root)).isSecret(".env")).toBe(false);
  appendFileSync(join(root, ".env"), "API_KEY=mine\n");
  expect((await pathPolicy(root)).isSecret(".env")).toBe(true);
});

test("a committed test key stays open through a move and an unfinished merge", async () => {
  const { root, read } = workspace({ "a.key": "a", "b.key": "b" });
  for (const command of ["init -qb main", "add a.key", "commit -qm a", "switch -qc side", "add b.key", "commit -qm b"])
    git(root, command);
  for (const command of ["switch -q main", "merge -q --squash side", "mv a.key c.key"]) git(root, command);
  expect([await read("b.key"), await read("c.key")]).toEqual(["b", "a"]);
});

test("only what Convoke reads in memory/, skills/, subagents/ and tools.json steers", async () => {
  const own = ["memory/store.py", "memory/docs/a.md", "skills/rank.py", "skills/README.md", "subagents/base.py"];
  const ours = ["memory/2026-01-01.md", "skills/pdf/SKILL.md", "skills/pdf/run.py", "subagents/a.md"];
  const { root } = workspace({ ...each([...own, ...ours], ""), "tools.json": '[{"name": "a", "allow": true}]' });
  const policy = await pathPolicy(root);
  for (const path of [...own, "skills/new/a.py", "tools.json"]) await policy.forWrite(path);
  for (const path of [...ours, "skills/new/SKILL.md", "memory/new.md"]) {
    await expect(policy.forWrite(path), path).rejects.toThrow("steers agents");
  }
  await expect(policy.forWrite("tools.json", Buffer.from('{"mcp_servers": {}}'))).rejects.toThrow("steers agents");
  const settings = await pathPolicy(workspace({ "tools.json": '{"denny": []}' }).root);
  await expect(settings.forWrite("tools.json", Buffer.from("[]"))).rejects.toThrow("steers agents");
});

test("the target of a tracked link deep in the tree counts as the link does", async () => {
  const links = { "pkg/AGENTS.md": { link: "../docs/rules.md" }, "pkg/.env": { link: "../conf/local" } };
  const { root, read, grep } = workspace({ ...links, "docs/rules.md": "rules", "conf/local": "value" });
  execFileSync("sh", ["-c", "git init -q && git add pkg"], { cwd: root });
  await expect((await pathPolicy(root)).forWrite("docs/rules.md")).rejects.toThrow("steers agents");
  await expect(read("conf/local")).rejects.toMatchObject(REFUSED);
  expect(await grep("value")).toContain("No matches");
});
