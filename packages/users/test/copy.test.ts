import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathPolicy } from "@convoke/tools";
import { users } from "@convoke/users";
import { expect, onTestFinished, test } from "vitest";

test("a file that cannot be put in place leaves no draft, and those after it are copied", async () => {
  const outer = fs.mkdtempSync(join(tmpdir(), "convoke-users-"));
  onTestFinished(() => fs.rmSync(outer, { recursive: true }));
  const workspace = join(outer, "workspace");
  for (const name of ["a", "b"]) fs.mkdirSync(join(workspace, name), { recursive: true });
  const { workspaceOf } = users({ workspace, users: join(outer, "users"), pathPolicy });
  const warnings = [];
  const run = { warn: (text) => warnings.push(text), signal: new AbortController().signal };
  const turn = async () => workspaceOf({ ...run, journal: { key: { userId: "ann" } } } as never);

  const copy = await turn();
  fs.rmdirSync(join(copy, "a"));
  fs.symlinkSync("b", join(copy, "a"));
  const files = { "a/blocked": "1", "b/large": "x".repeat(2 ** 20 + 1), "b/small": "2" };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(workspace, name), text);
  await turn();

  expect(warnings).toEqual([expect.stringContaining('"a/blocked" could not be copied')]);
  expect(fs.readdirSync(join(copy, "b")).map((name) => fs.statSync(join(copy, "b", name)).size)).toEqual([
    2 ** 20 + 1,
    1,
  ]);
  expect(fs.readdirSync(join(copy, "..")).sort()).toEqual(["copied.json", "files"]);
});
