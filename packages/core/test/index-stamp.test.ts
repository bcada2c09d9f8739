import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { indexStamp } from "@convoke/core/files";
import { expect, onTestFinished, test } from "vitest";

function repository(init = "") {
  const root = mkdtempSync(join(tmpdir(), "convoke-index-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const sh = (command: string) => execFileSync("sh", ["-ec", command], { cwd: root, env: { PATH: process.env.PATH } });
  sh(
    `git init -q ${init}; mkdir a app; cd a; seq 2000 | xargs touch; cd ..; touch app/.editorconfig app/z; git add -A`,
  );
  return { sh, stamp: (names = ["app/.env"]) => indexStamp(join(root, ".git"), names) };
}

test.each([
  ["--index-version 2", ""],
  ["--index-version 4", ""],
  ["--split-index", ""],
  ["--index-version 2", "--object-format=sha256"],
])("the stamp differs after each change to a named entry of an index with %s %s", (form, init) => {
  const { sh, stamp } = repository(init);
  sh(`git update-index ${form}`);
  for (const change of [
    "echo 1 > app/.env; git add -A",
    "echo 2 > app/.env; git add -A",
    "git update-index --assume-unchanged app/.env",
    "git update-index --skip-worktree app/.env",
    "git update-index --force-remove app/.env",
  ]) {
    const before = stamp();
    sh(change);
    expect(stamp(), change).not.toBe(before);
  }
});

test("the stamp outlasts a change to another file", () => {
  const { sh, stamp } = repository();
  const before = stamp();
  sh("echo 1 > app/z; git add -A");
  expect(stamp()).toBe(before);
});

test("the stamp of one name is the same whatever others are asked about", () => {
  const { sh, stamp } = repository();
  const before = [stamp(), stamp(["app/z", "app/z"])];
  sh("echo 1 > app/.env; git add -A");
  stamp(Array.from({ length: 32 }, (_, n) => `a/${n}`));
  expect([stamp() === before[0], stamp(["app/z", "app/z"]) === before[1]]).toEqual([false, true]);
});
