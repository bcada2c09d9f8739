import { execSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { filesOf, gitAt, merge, project, put, start } from "./project.js";

const run = (cwd, command) => execSync(command, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
function link(root, links) {
  for (const [name, target] of Object.entries(links)) {
    fs.mkdirSync(dirname(join(root, name)), { recursive: true });
    fs.symlinkSync(target, join(root, name));
  }
}

const SOURCES = {
  "base.json": '"base"',
  "packages/lib/index.js": 'module.exports = "lib";',
  "packages/app/main.js": 'console.log(require("dep"), require("@x/lib"), require("../../base.json"));',
};
const DEP = 'module.exports = "dep";';
const INSTALLS = {
  npm(top) {
    put(top, { "packages/app/node_modules/dep/index.js": DEP, "node_modules/.package-lock.json": "{}" });
    put(top, { "node_modules/tool/cli.js": '#!/bin/sh\necho "tool"' });
    fs.chmodSync(join(top, "node_modules/tool/cli.js"), 0o755);
    link(top, { "node_modules/@x/lib": "../../packages/lib", "node_modules/.bin/tool": "../tool/cli.js" });
  },
  pnpm(top) {
    put(top, {
      "node_modules/.pnpm/dep@1/node_modules/dep/index.js": DEP,
      "node_modules/.pnpm/tool@1/node_modules/tool/cli.js": 'console.log("tool");',
      "node_modules/.bin/tool": '#!/bin/sh\nexec node "$(dirname "$0")/../.pnpm/tool@1/node_modules/tool/cli.js"\n',
    });
    fs.chmodSync(join(top, "node_modules/.bin/tool"), 0o755);
    link(top, {
      "packages/app/node_modules/dep": "../../../node_modules/.pnpm/dep@1/node_modules/dep",
      "packages/app/node_modules/@x/lib": "../../../lib",
    });
  },
};

test.each(Object.keys(INSTALLS))("what %s installed works in a worktree, with its own packages", async (manager) => {
  // With no .gitignore of the project's, so that only Convoke keeps the packages off the branch.
  const { turn, jobs, top, roots, git, branches } = project(SOURCES);
  INSTALLS[manager](top);
  let seen = [];
  jobs.kid = (here) => {
    put(here, { "packages/lib/index.js": 'module.exports = "changed";' });
    seen = [run(here, "node packages/app/main.js; node_modules/.bin/tool"), gitAt(here, "status", "--short")];
    put(here, { "node_modules/added/index.js": "" });
  };
  await turn(start("kid"));
  expect(seen).toEqual(["dep changed base\ntool", "M packages/lib/index.js"]);
  expect(git("diff", "--name-only", "HEAD", branches()[0])).toBe("packages/lib/index.js");
  expect([roots.kid, join(top, "node_modules/added")].map(fs.existsSync)).toEqual([false, false]);
});

test.each(Object.keys(INSTALLS))("a package of a %s monorepo has the repository around it", async (manager) => {
  const files = { ...SOURCES, ".gitignore": "dist\n", "packages/lib/index.js": 'module.exports = require("./dist");' };
  const { turn, jobs, top, root, branches } = project(files, { at: "packages/app" });
  INSTALLS[manager](top);
  put(top, { "base.json": '"uncommitted"', "packages/lib/dist/index.js": 'module.exports = "built";' });
  put(top, { ".env": "KEY", "packages/lib/.env": "KEY" });
  jobs.kid = (here) => {
    expect(Object.values(filesOf(join(here, "../..")))).not.toContain("KEY");
    put(here, { seen: run(here, "node main.js; git status --short; git log --format=%s | tail -1") });
  };
  await turn(start("kid"));
  await turn(merge("kid"));
  expect([filesOf(root).seen, branches()]).toEqual(["dep built uncommitted\nFirst", []]);
});

test("npm can install in a worktree, and changes nothing of the project's", async () => {
  const manifest = (version) => JSON.stringify({ name: "dep", version });
  const { turn, jobs, root, outer } = project({ "package.json": "{}", ".gitignore": "node_modules\n" });
  for (const version of ["1.0.0", "2.0.0"]) {
    put(outer, { "package/package.json": manifest(version) });
    run(outer, `tar czf ${version}.tgz package`);
  }
  const install = (where, version) =>
    run(where, `npm install --offline --cache ${outer}/cache ${outer}/${version}.tgz`);
  install(root, "1.0.0");
  const before = filesOf(root);
  let installed = "";
  jobs.kid = (here) => {
    install(here, "2.0.0");
    installed = filesOf(here)["node_modules/dep/package.json"];
  };
  await turn(start("kid"));
  expect([installed, filesOf(root)]).toEqual([manifest("2.0.0"), before]);
}, 60_000);

test("a node_modules that git tracks, or that an agent makes as data, is work like any other", async () => {
  const { turn, jobs, root } = project({ "node_modules/a/index.js": "1", "venv/source.py": "1" });
  const added = { "node_modules/a/new.js": "2", "test/node_modules/b/index.js": "3", "venv/new.py": "4" };
  jobs.kid = (here) => put(here, added);
  await turn(start("kid"));
  await turn(merge("kid"));
  expect(filesOf(root)).toMatchObject(added);
});

test("an ignored node_modules that an agent made as data is kept and named", async () => {
  const { turn, jobs, roots } = project({ ".gitignore": "node_modules\n" });
  const fixture = "test/node_modules/q/index.js";
  jobs.kid = (here) => {
    put(here, { t: "1", [fixture]: "1", "test/node_modules/.bin/q": "" });
    put(here, { "tool/node_modules/.package-lock.json": "{}", "tool/node_modules/dep/index.js": "" });
  };
  await turn(start("kid"));
  const [{ text }] = await turn(merge("kid"));
  expect([text.includes(fixture), text.includes("dep"), filesOf(roots.kid)[fixture]]).toEqual([true, false, "1"]);
});

const hasPython = spawnSync("python3", ["-c", "import venv"]).status === 0;

test.skipIf(!hasPython && !process.env.CI)("needs python3: a .venv works, with the worktree's own source", async () => {
  const { turn, jobs, root, roots, git, branches } = project({ "src/mine.py": "word = 'old'" });
  run(root, "python3 -m venv --without-pip .venv");
  const siteOf = (top) => run(top, `.venv/bin/python -c "import site; print(site.getsitepackages()[0])"`);
  put(siteOf(root), { "dep.py": "word = 'dep'", "__editable__.mine.pth": `${root}/src\n` });
  put(root, { ".venv/bin/tool": `#!${root}/.venv/bin/python\nimport dep, mine\nprint(dep.word, mine.word)\n` });
  let seen = [];
  jobs.kid = (here) => {
    put(here, { "src/mine.py": "word = 'new'" });
    seen = [run(here, ". .venv/bin/activate; tool"), siteOf(here).startsWith(here)];
  };
  await turn(start("kid"));
  expect([seen, fs.existsSync(roots.kid)]).toEqual([["dep new", true], false]);
  expect(git("diff", "--name-only", "HEAD", branches()[0])).toBe("src/mine.py");
});

test.each(["packages/a", "web"])(
  "what npm installs in %s of a workspace is no work",
  async (place) => {
    const needing = (name, version, more = {}) =>
      JSON.stringify({ name, version: "1.0.0", dependencies: { dep: `file:${version}.tgz` }, ...more });
    const { turn, jobs, root, roots, outer } = project({ ".gitignore": "/node_modules\n" });
    for (const version of ["1.0.0", "2.0.0"]) {
      put(outer, { "package/package.json": JSON.stringify({ name: "dep", version }) });
      run(outer, `tar czf ${version}.tgz package`);
    }
    jobs.kid = (here) => {
      put(here, { "package.json": needing("top", `${outer}/1.0.0`, { workspaces: [place] }) });
      put(here, { [`${place}/package.json`]: needing("a", `${outer}/2.0.0`) });
      run(here, `npm install --offline --no-package-lock --cache ${outer}/cache && ls ${place}/node_modules/dep`);
    };
    await turn(start("kid"));
    await turn(merge("kid"));
    expect(Object.keys(filesOf(root)).sort()).toEqual([".gitignore", "package.json", `${place}/package.json`]);
    expect(fs.existsSync(roots.kid)).toBe(false);
  },
  60_000,
);
