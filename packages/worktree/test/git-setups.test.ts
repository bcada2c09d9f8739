// What a child's ordinary git commands, and a user's ordinary git set-up, must not make a merge overwrite or lose.
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOf, gitAt, merge, project, put, start } from "./project.js";

const run = (here, commands) => commands.split("; ").map((command) => gitAt(here, ...command.split(" ")));
const append = (here, name, text) => fs.appendFileSync(join(here, name), text);

async function merged({ turn, jobs }, job, meanwhile = () => {}) {
  jobs.kid = job;
  await turn(start("kid"));
  meanwhile();
  return (await turn(merge("kid")))[0];
}

function withFilter(rules = ".gitattributes", at = "") {
  const repo = project({ [join(at, "a.bin")]: "STORED", [join(at, "t")]: "1" }, { at });
  put(repo.top, { [rules]: "*.bin filter=r\n" });
  put(repo.root, { "a.bin": "unsaved", "new.bin": "untracked" });
  return repo;
}

test.each([
  ["reset --hard", ".gitattributes", ""],
  ["checkout -- .", ".gitattributes", "app"],
  ["stash -u; clean -fdx", ".gitattributes", ""],
  ["reset --hard; clean -fd", ".git/info/attributes", ""],
])("git %s leaves filtered files alone, with rules in %s and the workspace %j", async (commands, rules, at) => {
  const repo = withFilter(rules, at);
  const job = (here) => {
    put(here, { "a.bin": "a try" });
    run(here, commands);
    put(here, { t: filesOf(here)["a.bin"] });
  };
  const { text } = await merged(repo, job, () => put(repo.root, { "a.bin": "later" }));
  expect(text).toMatch(/^Merged into your files, uncommitted: t\./);
  expect(filesOf(repo.root)).toMatchObject({ "a.bin": "later", "new.bin": "untracked", t: "unsaved" });
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("untracked");
});

test("the stored form of a filtered file is never merged", async () => {
  const repo = withFilter();
  const { text } = await merged(repo, (here) => run(here, "checkout HEAD~ -- a.bin"));
  expect([text, filesOf(repo.root)["a.bin"]]).toEqual([expect.stringContaining("as git stores it"), "unsaved"]);
});

test("a child that goes on can take back its merged change to a filtered file", async () => {
  const repo = withFilter();
  await merged(repo, (here) => put(here, { "a.bin": "a try", ".env": "keeps the folder" }));
  repo.jobs.kid = (here) => run(here, "checkout -- a.bin");
  await repo.turn(start("kid", { again: true }));
  await repo.turn(merge("kid"));
  expect(filesOf(repo.root)["a.bin"]).toBe("unsaved");
});

test("a filtered file that one side deleted and the other changed is kept, as a conflict", async () => {
  const repo = withFilter();
  const job = (here) => put(here, { "a.bin": null, "new.bin": "theirs" });
  const { text } = await merged(repo, job, () => put(repo.root, { "a.bin": "ours", "new.bin": null }));
  expect(filesOf(repo.root)).toMatchObject({ "a.bin": "ours", "new.bin": "theirs" });
  expect(text).toMatch(/- new.bin: it was deleted here.*\n- a.bin: the other side deleted it/);
});

test("a filtered file that is moved over one of the same size and time arrives", async () => {
  const repo = withFilter();
  put(repo.root, { "new.bin": "another" });
  for (const name of ["a.bin", "new.bin"]) fs.utimesSync(join(repo.root, name), 1000, 1000);
  await merged(repo, (here) => run(here, "mv -f new.bin a.bin"));
  expect(filesOf(repo.root)).toEqual({ ".gitattributes": "*.bin filter=r\n", "a.bin": "another", t: "1" });
});

test.each(["reset --hard HEAD~", "checkout HEAD~; commit --allow-empty -m Mine", "revert --no-edit HEAD"])(
  "git %s does not undo the user's uncommitted work",
  async (commands) => {
    const repo = project({ a: "committed", b: "1" });
    put(repo.root, { a: "unsaved", notes: "untracked" });
    const { text } = await merged(repo, (here) => [run(here, commands), put(here, { b: "2" })]);
    expect(filesOf(repo.root)).toMatchObject({ a: "unsaved", notes: "untracked", b: "2" });
    expect(text).toMatch(/- a: the other side went back.*\n- notes: the other side went back/);
  },
);

test("a child that looks at an older commit and returns can change uncommitted files", async () => {
  const repo = project({ a: "committed" });
  put(repo.root, { a: "unsaved", notes: "untracked" });
  await merged(repo, (here) => [
    run(here, "checkout HEAD~; checkout work"),
    put(here, { a: "committed", notes: null }),
  ]);
  expect(filesOf(repo.root)).toEqual({ a: "committed" });
});

test.each([
  ["--no-sparse-index", ""],
  ["--sparse-index", "app"],
])("files outside a sparse checkout (%s, workspace %j) are not taken for deleted", async (flag, at) => {
  const names = ["x/a", "y/a", "y/b", "y/c"].map((name) => join(at, name));
  const repo = project(Object.fromEntries([...names, "z/a"].map((name) => [name, "1\n"])), { at });
  repo.git("sparse-checkout", "set", "--cone", flag, join(at, "x"));
  const { text } = await merged(repo, (here) => [append(here, "y/a", "new\n"), put(here, { "y/b": null })]);
  expect(filesOf(repo.root)).toEqual({ "x/a": "1\n", "y/a": "1\nnew\n" });
  expect(text).toMatch(/uncommitted: y\/a\.\nNot merged.*\n- y\/b: it is outside the sparse checkout/);
  expect(repo.git("diff", "--name-only", "HEAD", repo.branches()[0])).toBe(`${names[1]}\n${names[2]}`);
});

test("a file that a partial clone never fetched is absent, and is not replaced", async () => {
  const origin = project({ "x/a": "1", "y/a": "far", "y/b": "away" });
  origin.git("config", "uploadpack.allowFilter", "true");
  const repo = project({}, { init: false });
  run(repo.top, `clone --filter=blob:none --sparse file://${origin.top} .; sparse-checkout set x`);
  const { text } = await merged(repo, (here) => put(here, { "x/a": "2", "y/a": "blind" }));
  expect([filesOf(repo.root), text]).toEqual([{ "x/a": "2" }, expect.stringContaining("no branch has (y/a)")]);
});

test("a file that the child could not read is not replaced by one of that name", async () => {
  const repo = project({ books: "PRIVATE" });
  repo.denials.unreadable = /^books$/;
  const { text } = await merged(repo, (here) => put(here, { books: "blind", a: "1" }));
  expect([filesOf(repo.root).books, text]).toEqual(["PRIVATE", expect.stringContaining("no branch has (books)")]);
});

test.each([
  ["true", ""],
  ["input", ""],
  ["false", "* text=auto\n"],
  ["false", "* text eol=crlf\n"],
])("with autocrlf=%s and the attributes %j, bytes go there and back unchanged", async (autocrlf, attributes) => {
  const [lf, crlf, mixed] = ["1\n2\n", "1\r\n2\r\n", "1\r\n2\n"];
  const files = { ".gitattributes": attributes, lf, crlf, mixed, toLf: crlf, toCrlf: lf, sameLf: lf, sameCrlf: crlf };
  const repo = project(files, { commit: false });
  run(repo.top, `config core.autocrlf ${autocrlf}; add -A; commit -m First`);
  const changes = { lf: `${lf}3\n`, crlf: `${crlf}3\r\n`, mixed: `${mixed}3\n`, toLf: lf, toCrlf: crlf };
  const written = { ...changes, "new.sh": lf, "new.bat": crlf };
  let seen = [];
  const { text, isError } = await merged(repo, (here) => {
    seen = [filesOf(here), gitAt(here, "status", "--short")];
    put(here, written);
  });
  expect(seen).toEqual([files, ""]);
  expect([filesOf(repo.root), isError]).toEqual([{ ...files, ...written }, false]);
  expect([text.includes("same"), fs.existsSync(repo.roots.kid)]).toEqual([false, false]);
});

test.each(["\n", "\r\n"])("both sides' edits of a converted file with %j are merged", async (end) => {
  const text = (...lines) => lines.map((line) => line + end).join("");
  const repo = project({ ".gitattributes": "* text=auto\n", a: text(1, 2, 3, 4) });
  repo.git("config", "core.autocrlf", String(end === "\n"));
  const job = (here) => put(here, { a: text(1, 2, 3, "theirs") });
  await merged(repo, job, () => put(repo.root, { a: text("ours", 2, 3, 4) }));
  expect(filesOf(repo.root).a).toBe(text("ours", 2, 3, "theirs"));
});

test.each([
  ["ours", "", "\r\n", "\n"],
  ["ours", "* text=auto\n", "\r\n", "\n"],
  ["ours", "* text eol=crlf\n", "\n", "\r\n"],
  ["theirs", "", "\n", "\r\n"],
  ["theirs", "* text=auto\n", "\r\n", "\n"],
  ["theirs", "* text eol=crlf\n", "\r\n", "\n"],
])("line ends that %s changed stay, with the other side's edit: %j, %j to %j", async (side, attributes, from, to) => {
  const text = (end, last) => [1, 2, last, ""].join(end);
  const repo = project({ ".gitattributes": attributes, a: text(from, 3) });
  const [ours, theirs] = side === "ours" ? [text(to, 3), text(from, "x")] : [text(from, "x"), text(to, 3)];
  const { isError } = await merged(
    repo,
    (here) => put(here, { a: theirs }),
    () => put(repo.root, { a: ours }),
  );
  expect([filesOf(repo.root).a, isError]).toEqual([text(to, "x"), false]);
});

test("the user's own filter does not make a child's git take filtered files for changed", async () => {
  const repo = withFilter();
  let status = "";
  await merged(repo, (here) => {
    fs.utimesSync(join(here, "a.bin"), 1, 1);
    status = gitAt(here, "-c", "filter.r.clean=echo POINTER", "diff", "--name-only");
    put(here, { t: "2" });
  });
  expect([status, filesOf(repo.root).t]).toEqual(["", "2"]);
});

test("a new script stays executable with core.fileMode off", async () => {
  const repo = project({ a: "1" });
  repo.git("config", "core.fileMode", "false");
  await merged(repo, (here) => fs.writeFileSync(join(here, "run"), "x", { mode: 0o755 }));
  expect(fs.statSync(join(repo.root, "run")).mode & 0o100).toBe(0o100);
});

function withSubmodule(at = "") {
  const lib = project({ f: "1", old: "1", same: "1", ".gitignore": "out\n" });
  const repo = project({ [join(at, "a")]: "1" }, { at });
  run(repo.top, `-c protocol.file.allow=always submodule add ${lib.top} lib; commit -m Add`);
  put(repo.top, { "lib/f": "unsaved", "lib/.env": "KEY", "lib/out/x": "built" });
  return repo;
}

test("a submodule's present files are there, and changes to them are merged", async () => {
  const repo = withSubmodule();
  let seen = [];
  const { text } = await merged(repo, (here) => {
    run(here, "reset --hard; clean -fdx");
    seen = [Object.keys(filesOf(join(here, "lib"))).toSorted(), gitAt(here, "status", "--short")];
    append(here, "lib/f", "+");
    put(here, { "lib/g": "new", "lib/old": null });
  });
  expect(seen).toEqual([[".gitignore", "f", "old", "same"], ""]);
  expect(text).toBe("Merged into your files, uncommitted: lib/f, lib/g, lib/old.");
  expect(filesOf(repo.root)).toMatchObject({ "lib/f": "unsaved+", "lib/g": "new", "lib/.env": "KEY" });
  expect([join(repo.root, "lib/old"), repo.roots.kid].map(fs.existsSync)).toEqual([false, false]);
});

test("a submodule beside a package can be read", async () => {
  const repo = withSubmodule("app");
  await merged(repo, (here) => put(here, { a: JSON.stringify(filesOf(join(here, "../lib"))) }));
  expect(JSON.parse(filesOf(repo.root).a)).toEqual({ ".gitignore": "out\n", f: "unsaved", old: "1", same: "1" });
});

test("git submodule deinit in a worktree deletes none of the user's files", async () => {
  const repo = withSubmodule();
  const before = filesOf(repo.root);
  const { text } = await merged(repo, (here) => run(here, "submodule deinit -f lib"));
  expect([filesOf(repo.root), text]).toEqual([before, expect.stringContaining("removed its whole submodule")]);
});

test.each([
  ["* text=auto\n", "\r\n"],
  ["* text eol=crlf\n", "\n"],
])("a second merge keeps the user's line ends: %j, %j", async (attributes, end) => {
  const { turn, jobs, root } = project({ ".gitattributes": attributes, a: [1, 2, 3, 4, 5, ""].join(end) });
  const edit = (from, to) => (folder) => put(folder, { a: filesOf(folder).a.replace(from, to) });
  jobs.kid = edit("5", "first");
  await turn(start("kid"));
  edit("1", "ours")(root);
  await turn(merge("kid"));
  jobs.kid = edit("3", "second");
  await turn(start("kid", { again: true }));
  await turn(merge("kid"));
  expect(filesOf(root).a).toBe(["ours", 2, "second", 4, "first", ""].join(end));
});
