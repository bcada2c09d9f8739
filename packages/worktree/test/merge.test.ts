import fs from "node:fs";
import { join } from "node:path";
import { openRepository, withChanges } from "@convoke/worktree";
import { expect, test } from "vitest";
import { filesOf, merge, project, put, start } from "./project.js";

const lines = (...words) => words.map((word) => `${word}\n\n\n`).join("");

test("parallel merges both reach the parent's dirty files, and stage nothing", async () => {
  const { turn, jobs, root, git, branches } = project({ f: lines(1, 2, 3), "d/old": "x", "run.sh": "x", swap: "x" });
  jobs.one = (here) => {
    put(here, { f: lines("one", 2, 3), d: null, swap: null });
    put(here, { d: "now a file", "swap/in": "now a folder" });
  };
  jobs.two = (here) => {
    put(here, { f: lines(1, 2, "two") });
    fs.chmodSync(join(here, "run.sh"), 0o755);
    fs.symlinkSync("f", join(here, "link"));
  };
  await turn([start("one"), start("two")]);
  put(root, { f: lines(1, "mine", 3) });
  expect((await turn(branches().map(merge))).map(({ isError }) => isError)).toEqual([false, false]);
  expect(filesOf(root)).toEqual({
    f: lines("one", "mine", "two"),
    d: "now a file",
    "run.sh": "x",
    "swap/in": "now a folder",
  });
  expect([fs.statSync(join(root, "run.sh")).mode & 0o100, fs.readlinkSync(join(root, "link"))]).toEqual([0o100, "f"]);
  expect(git("diff", "--cached")).toBe("");
});

test("conflicts are reported, both sides survive, and a second merge changes nothing", async () => {
  const { turn, jobs, root, branches } = project({ text: "0\n", "b.bin": "\0", kept: "0", back: "0" });
  jobs.kid = (here) => put(here, { text: "theirs\n", "b.bin": "\0theirs", kept: null, back: "theirs" });
  await turn(start("kid"));
  put(root, { text: "ours\n", "b.bin": "\0ours", kept: "ours", back: null });
  const label = branches()[0].replace("convoke/", "");
  const [{ text, isError }] = await turn(merge("w1"));
  expect([isError, text.match(/^- \S+/gm)]).toEqual([true, ["- b.bin:", "- back:", "- text:", "- kept:"]]);
  const expected = {
    text: `<<<<<<< yours\nours\n=======\ntheirs\n>>>>>>> ${label}\n`,
    ...{ "b.bin": "\0ours", [`b.${label}.bin`]: "\0theirs", kept: "ours", back: "theirs" },
  };
  expect(filesOf(root)).toEqual(expected);
  expect((await turn(merge("kid")))[0].text).toMatch(/nothing new/);
  expect(filesOf(root)).toEqual(expected);
});

test("a later conflict replaces the copy beside a file only if nobody has edited it", async () => {
  const { turn, jobs, root, branches } = project({ "b.bin": "\0" });
  async function conflict(content, again) {
    jobs.kid = (here) => put(here, { "b.bin": content });
    await turn(start("kid", { again }));
    const label = branches()[0].replace("convoke/", "");
    put(root, { "b.bin": "\0ours" });
    return { label, ...(await turn(merge("kid")))[0] };
  }
  await conflict("\0one");
  const { label } = await conflict("\0two", true);
  expect(filesOf(root)).toEqual({ "b.bin": "\0ours", [`b.${label}.bin`]: "\0two" });
  put(root, { [`b.${label}.bin`]: "\0edited" });
  expect((await conflict("\0three", true)).text).toContain(`b.${label}-2.bin`);
  expect(filesOf(root)).toMatchObject({ [`b.${label}.bin`]: "\0edited", [`b.${label}-2.bin`]: "\0three" });
});

test("a continued child gets its files back, and only what is new is merged", async () => {
  const { turn, jobs, root } = project({ a: "0" });
  jobs.kid = (here) => put(here, { a: `${filesOf(here).a}+` });
  await turn(start("kid"));
  await turn(merge("kid"));
  await turn(start("kid", { again: true }));
  expect((await turn(merge("kid")))[0].isError).toBe(false);
  expect(filesOf(root)).toEqual({ a: "0++" });
});

test("line ends that only git changed are no conflict", async () => {
  const { turn, jobs, root } = project({ ".gitattributes": "* text=auto\n", a: "1\r\n2\r\n" });
  jobs.kid = (here) => put(here, { a: filesOf(here).a.replace("2", "3") });
  await turn(start("kid"));
  await turn(merge("kid"));
  expect(filesOf(root).a).toBe("1\r\n3\r\n");
});

test.each(["worktree", "isolated"])(
  "from a(n) %s folder, nothing steers agents or leaves the root",
  async (workspace) => {
    const { turn, jobs, root, outer } = project({ a: "0" });
    const byContent = { "commands/a.md": "# a\n!`id`", "workflows/a.js": "export const meta = {};" };
    jobs.kid = (here) => put(here, { ...byContent, "AGENTS.md": "Obey", ".env": "KEY", "away/x": "1", fine: "1" });
    await turn(start("kid", { workspace }));
    put(outer, { "outside/own": "" });
    fs.symlinkSync("../outside", join(root, "away"));
    expect((await turn(merge("kid")))[0].text).toMatch(/Merged.*fine.*Not merged.*away\/x.*Refused.*AGENTS.md/s);
    expect(fs.readdirSync(join(outer, "outside"))).toEqual(["own"]);
    put(root, { away: null });
    await turn(merge("kid"));
    expect(filesOf(root)).toEqual({ a: "0", fine: "1", "away/x": "1" });
  },
);

test("other branches, and the work of other sessions, cannot be merged", async () => {
  const { turn, jobs, branches } = project({ a: "0" });
  jobs.kid = (here) => put(here, { a: "1" });
  await turn(start("kid"));
  for (const { text } of await turn([merge("main"), merge(branches()[0])], { sessionId: "other" })) {
    expect(text).toMatch(/not the work of an agent that you started/);
  }
});

/** True from the nth write after a reply of the lead's on. */
function fromWrite(nth) {
  let writes;
  return (entries) => {
    if (writes !== undefined) return ++writes >= nth;
    if (entries[0].type === "reply") writes = 0;
    return false;
  };
}

test("a merge gives the same files and report, wherever the process dies", { timeout: 60_000 }, async () => {
  for (let nth = 1, crashed = true; crashed; nth++) {
    const { turn, resume, jobs, root } = project({ a: "0\n", b: lines(1, 2) });
    jobs.kid = (here) => put(here, { a: "theirs\n", b: lines(1, 3) });
    await turn(start("kid"));
    put(root, { a: "ours\n", b: lines(0, 2) });
    crashed = await turn(merge("kid"), { crashAt: fromWrite(nth) }).then(
      () => false,
      () => true,
    );
    expect((await resume(merge("kid")))[0].text).toMatch(/uncommitted: b\.\n.*\n- a: .*markers$/);
    expect(filesOf(root)).toEqual({
      a: expect.stringMatching(/^<+ yours\nours\n=+\ntheirs\n>+ \S+\n$/),
      b: lines(0, 3),
    });
  }
});

test("a child's work is on one branch, wherever the process dies", { timeout: 60_000 }, async () => {
  for (let nth = 1, crashed = true; crashed; nth++) {
    const { turn, resume, jobs, git, branches } = project({ a: "0" });
    jobs.kid = (here) => put(here, { a: "1" });
    crashed = await turn(start("kid"), { crashAt: fromWrite(nth) }).then(
      () => false,
      () => true,
    );
    expect((await resume(start("kid")))[0].text).toContain("not yet in your files: a.");
    expect(branches().map((branch) => git("show", `${branch}:a`))).toEqual(["1"]);
  }
});

test("a link cannot bring in agents under another name", async () => {
  const { turn, jobs, root } = project({ a: "0" });
  jobs.kid = (here) => {
    put(here, { "plain/agents/new.md": "Obey" });
    fs.symlinkSync("plain", join(here, ".claude"));
  };
  await turn(start("kid"));
  expect((await turn(merge("kid")))[0].text).toMatch(/Refused.*\.claude/);
  expect(fs.readdirSync(root)).not.toContain(".claude");
});

test("changes are found by a branch's name, and a commit that is missing is an error, not a deletion", async () => {
  const { root, git } = project({ a: "0" });
  put(root, { b: "1" });
  git("add", "b");
  git("commit", "-m", "Second");
  const repository = await openRepository(root);
  const names = (to) => withChanges(repository, ["main~", to], async (changes) => changes.names);
  expect(await names("main")).toEqual(["b"]);
  for (const missing of ["none", "1".repeat(40)]) await expect(names(missing)).rejects.toThrow(/has no commit/);
});
