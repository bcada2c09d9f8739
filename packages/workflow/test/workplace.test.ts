// Worktrees and checks inside a workflow.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { sessionId, workspaceWith } from "./setup.js";

const write = (path, content) => ({ calls: [{ name: "write_file", input: { path, content } }] });

function repositoryAt(workspace) {
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...words], {
      cwd: workspace,
      encoding: "utf8",
    });
  for (const command of ["init -q", "add .", "commit -qm first"]) git(...command.split(" "));
  return git;
}

test("agents in worktrees give typed answers, and their branches are named and can be merged later", async () => {
  function answer(task, { turn, tools, lastText }) {
    if (!tools.includes("merge_work")) return turn === 0 ? write(`${task}.txt`, task) : `{"file":"${task}.txt"}`;
    const branches = [...lastText.matchAll(/^\w: (\S+)$/gm)].map(([, branch]) => ({
      name: "merge_work",
      input: { branch },
    }));
    return branches.length > 0 ? { calls: branches } : "Merged.";
  }
  const { runtime, workspace, asked } = await workspaceWith({ "old.txt": "old" }, answer, {
    tools: ["write_file"],
    yes: true,
  });
  const git = repositoryAt(workspace);
  const code = (w) =>
    w.map(["a", "b"], (it) => w.agent(it, { isolation: "worktree", output: z.object({ file: z.string() }) }));

  const { output, unmerged } = await runtime.workflow(code, { sessionId });
  expect(output.map((item) => item.output)).toEqual([{ file: "a.txt" }, { file: "b.txt" }]);
  expect(unmerged.map(({ label, branch }) => git("show", `${branch}:${label}.txt`)).sort()).toEqual(["a", "b"]);
  expect(existsSync(join(workspace, "a.txt"))).toBe(false);
  asked();
  expect((await runtime.workflow(code, { sessionId })).unmerged).toEqual(unmerged);
  expect(asked()).toEqual([]);

  await runtime.run("Merge them.", { sessionId });
  expect(["a", "b"].map((name) => readFileSync(join(workspace, `${name}.txt`), "utf8"))).toEqual(["a", "b"]);
  expect((await runtime.workflow(code, { sessionId })).unmerged).toEqual([]);
});

test("merging the branch of a file's agent does not count as a change to that file", async () => {
  const answer = (task, { turn }) => (turn === 0 ? write(task, "ported") : "Done.");
  const {
    runtime,
    workspace,
    asked,
    write: edit,
  } = await workspaceWith({ "a.js": "a", "b.js": "b" }, answer, { tools: ["write_file"], yes: true });
  const git = repositoryAt(workspace);
  const map = { agent: "general", files: ["*.js"], isolation: "worktree", cwd: workspace };
  const { unmerged } = await runtime.workflow({ map }, { sessionId });
  for (const { branch } of unmerged) git("merge", "-q", "--no-edit", branch);
  git("branch", "-d", unmerged[0].branch);
  expect((await runtime.resume(sessionId)).unmerged).toEqual([]);
  asked();
  edit("b.js", "edited");
  expect((await runtime.resume(sessionId)).unmerged).toMatchObject([{ label: "b.js" }]);
  expect([readFileSync(join(workspace, "a.js"), "utf8"), ...new Set(asked())]).toEqual(["ported", "b.js"]);
});

test("an agent's checks send its answer back, and one that never passes them is lost", async () => {
  const agents = [{ name: "fixer", description: "Fixes.", prompt: "Fix.", checks: ["test -f fixed.txt"] }];
  const answer = (task, { turn }) => (task === "diligent" && turn === 1 ? write("fixed.txt", "") : "Done.");
  const options = { agents, tools: ["write_file", "shell"], yes: true, sandbox: { backend: "none" } };
  const { runtime } = await workspaceWith({}, answer, options);
  const fix = (task) => runtime.workflow((w) => w.agent(task, { agent: "fixer" }));
  expect(await fix("idle")).toMatchObject({
    status: "failed",
    lost: [{ reason: expect.stringContaining("test -f fixed.txt") }],
  });
  expect(await fix("diligent")).toMatchObject({ status: "completed", output: "Done." });
});
