import { randomInt } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { Open } from "./fixture.js";
import { isRunning } from "./processes.js";

const PROJECT = {
  "package.json": '{"scripts": {"test": "node --test"}}',
  "a.test.js":
    'require("node:test")("a", () => require("node:fs").writeFileSync(require("node:os").tmpdir() + "/t", ""))',
};

export function commands(open: Open): void {
  test("a command starts in the root with no input, and gives its output in order and its exit code", async () => {
    const { run, root } = open();
    const result = await run("cat; pwd; echo 二 >&2; echo three; exit 7");
    expect(result).toEqual({ exitCode: 7, output: `${root}\n二\nthree\n` });
  });

  test("no variable makes a project's tests see another terminal than the user's", async () => {
    vi.stubEnv("TERM", "xterm");
    expect((await open().run("printenv TERM; printenv NO_COLOR")).output).toMatch(/^(?:xterm\n)?$/);
  });

  test("files are written, moved, linked and deleted", async () => {
    const { run, tree, root } = open({ a: "a", "d/b": "b", "e/old": "", "gone/x/y": "", f: "", "g/h": "" });
    const moves = "sed s/a/A/ a > t; mv t a; mv d n; rm -r e gone; mkdir e; printf new > e/new; ln -s a l; chmod +x a";
    expect(await run(`set -e; ${moves}; rm -r f g; mkdir f; printf g > g`)).toEqual({ exitCode: 0, output: "" });
    const folders = { n: "folder", e: "folder", f: "folder" };
    expect(tree()).toEqual({ ...folders, a: "A", "n/b": "b", "e/new": "new", l: "-> a", g: "g" });
    expect(statSync(join(root, "a")).mode & 0o100).toBe(0o100);
  });

  test("a command sees what was written since the last, in the root and in the temporary folder", async () => {
    const { run, write } = open({ a: "old " });
    await run('printf kept > "$TMPDIR/note"');
    write({ a: "new ", "d/.env": "PRIVATE" });
    expect((await run('cat a "$TMPDIR/note"')).output).toBe("new kept");
    expect((await run("cat d/.env")).output).not.toContain("PRIVATE");
    expect((await open().run('cat "$TMPDIR/note"')).exitCode).toBe(1);
  });

  test("a long command runs, and long output keeps its start and its end", async () => {
    const { output } = await open().run(`# ${"x".repeat(300_000)}\necho first; yes | head -c 20000000; echo last`);
    expect(output).toMatch(/^first\n[y\n]+\[\d+ bytes left out\]\n[y\n]+last\n$/);
    expect(output.length).toBeLessThan(600_000);
  });

  test("npm test works, also when read-only, where nothing changes", async () => {
    const { run, tree } = open(PROJECT);
    const before = tree();
    expect(await run("npm test")).toMatchObject({ exitCode: 0, output: expect.stringContaining("pass 1") });
    const result = await run("echo x > new; rm -f other a.txt; echo >> package.json; npm test", { readOnly: true });
    expect(result).toMatchObject({ exitCode: 0, output: expect.stringContaining("pass 1") });
    expect(tree()).toEqual(before);
  });

  test("parallel commands all take effect", async () => {
    const { run, read } = open();
    await Promise.all([1, 2, 3].map((n) => run(`mkdir -p out; echo ${n} > out/${n}`)));
    expect([1, 2, 3].map((n) => read(`out/${n}`))).toEqual(["1\n", "2\n", "3\n"]);
  });
}

export function endings(open: Open): void {
  const sleeper = (): string => `sleep 600.${randomInt(1e9)}`;
  const children = (sleep: string): string => `${sleep} & (setsid ${sleep} &);`;

  test("background processes end with the command", async () => {
    const sleep = sleeper();
    expect((await open().run(`${children(sleep)} sleep 0.1`)).exitCode).toBe(0);
    expect(isRunning(sleep)).toBe(false);
  });

  test("a timeout ends all, and keeps the output and the files", async () => {
    const { run, tree } = open();
    const sleep = sleeper();
    const command = `trap '' TERM; echo half | tee a; ${children(sleep)} ${sleep}`;
    const result = await run(command, { timeoutMs: 2000 });
    expect(result).toMatchObject({ exitCode: null, timedOut: true, output: expect.stringContaining("half") });
    expect(isRunning(sleep)).toBe(false);
    expect(tree()).toEqual({ a: "half\n" });
  });

  test.each(["cancel", "close"])("%s ends all", async (way) => {
    const { run, sandbox } = open();
    const sleep = sleeper();
    const cancel = new AbortController();
    const ended = run(`${children(sleep)} ${sleep}`, { signal: cancel.signal }).catch((error) => error.message);
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(true);
    if (way === "cancel") cancel.abort(new Error("Stopped."));
    else await sandbox.close();
    expect(await ended).toBe(way === "cancel" ? "Stopped." : "The sandbox is closed.");
    expect(isRunning(sleep)).toBe(false);
  });
}
