import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentFile, call, MODELS, project } from "./cli.js";
import { inTerminal } from "./pty.js";

const ITEMS = Array.from({ length: 12 }, (_, index) => `item ${index}`);
const FILES = {
  "subagents/tagger.md": agentFile("tagger", "tools: [read_file]"),
  "items.txt": ITEMS.join("\n"),
  "convoke.json": JSON.stringify({ batchPollMs: 40 }),
  "notes.txt": "Notes.",
};
const itemOf = ({ task }) => /item \d+/.exec(task)[0];
const script = (request) =>
  request.turn === 0 ? call("read_file", { path: "notes.txt" }) : `tag of ${itemOf(request)}`;
const MAP = ["map", "tagger", "items.txt", "--out", "out.jsonl", "--session", "s", "--tier", "batch"];
const VENDORS = MODELS.slice(0, 2);

const outputsIn = (dir) =>
  readFileSync(join(dir, "out.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).output);
const paidFor = (sim) => sim.requests.filter(({ prewarm }) => !prewarm).map((each) => `${itemOf(each)}/${each.turn}`);

describe.each(VENDORS)("on %s", (model) => {
  const steps = [
    ...(model.startsWith("openai") ? ["upload"] : []),
    "create",
    "created",
    "poll",
    "results",
    "half-read",
  ];

  test.each(steps)("a kill -9 at the step %s pays for nothing twice, and loses nothing", async (fatal) => {
    let victim;
    async function onStep(step) {
      if (step !== fatal || !victim) return undefined;
      const { child, done } = victim;
      victim = undefined;
      child.kill("SIGKILL");
      await done;
      return "drop";
    }
    const { dir, sim, start, convoke } = await project(FILES, script, { batch: { onStep } });
    victim = start([...MAP, "--model", model, "--max-cost", "1"]);
    expect((await victim.done).code).toBeNull();

    const { code, lines, stderr } = await convoke(["resume", "s", "--json"]);
    expect(code, stderr).toBe(0);
    expect(outputsIn(dir)).toEqual(ITEMS.map((item) => `tag of ${item}`));
    expect(paidFor(sim).sort()).toEqual(ITEMS.flatMap((item) => [`${item}/0`, `${item}/1`]).sort());
    expect(lines().at(-1).usage.cost).toBeCloseTo(sim.bill().dollars, 9);
    expect(sim.rejections).toEqual([]);
  });
});

test("--detach submits and exits, show says what is waited for, and resume collects", async () => {
  const { dir, sim, convoke } = await project(FILES, (request) => `tag of ${itemOf(request)}`, {
    apiKey: "right",
    batch: { hold: true },
  });
  const first = await convoke([...MAP, "--detach"]);
  const waitedFor = `a batch of 12 requests to ${MODELS[0]} (${sim.batches[0].id})`;
  expect(first.code).toBe(4);
  expect(first.stderr).toContain(`waiting: ${waitedFor}\nTo collect: convoke resume s`);
  expect(first.stderr).toContain("Wrote 12 rows to out.jsonl, 12 of them with no answer.");
  const { stdout } = await convoke(["show", "s"]);
  expect(stdout).toContain(`Waiting for ${waitedFor}\nTo collect: convoke resume s`);
  expect(stdout).not.toContain("Stopped");
  const refused = await convoke(["resume", "s", "--detach"], { env: { ANTHROPIC_API_KEY: "another" } });
  expect([refused.code, refused.stderr]).toEqual([2, expect.not.stringContaining("No item completed")]);
  await sim.batches[0].release();
  expect((await convoke(["resume", "s"])).code).toBe(0);
  expect(outputsIn(dir)).toEqual(ITEMS.map((item) => `tag of ${item}`));
  expect(sim.batches).toHaveLength(1);
});

test.skipIf(process.platform !== "linux")(
  "the terminal and show tell the items in a batch from one that runs",
  async () => {
    const slow =
      "export default { name: 'slow', description: 'Slow.', readOnly: true, execute: () => new Promise(() => {}) };";
    const made = await project(
      {
        ...FILES,
        "subagents/tagger.md": agentFile("tagger", "tools: [read_file, slow]"),
        "slow.mjs": slow,
        "convoke.json": JSON.stringify({ batchPollMs: 40, tools: ["./slow.mjs"] }),
      },
      (request) => (itemOf(request) === "item 3" ? call("slow") : script(request)),
      { batch: { hold: true } },
    );
    const tty = inTerminal(made, `convoke ${MAP.join(" ")} --trust`);
    await tty.shows(/line 1 +waiting for a batch.*\n0 running, 12 waiting for a batch/s);
    await made.sim.batches[0].release();
    await tty.shows(/line 4 +slow.*\n1 running, 11 waiting for a batch/s);
    const { stdout } = await made.convoke(["show", "s"]);
    expect(stdout).toMatch(
      /0 of 12 done, 1 running, 11 waiting for a batch\n\nRunning:\n {2}#\d+ line 4 {2}running\n\n/,
    );
    expect(stdout.match(/tagger #\d+ {2}waiting for a batch/g)).toHaveLength(11);
    expect((await made.convoke(["show", "s", "line 2"])).stdout).toMatch(/line 2 {2}waiting for a batch/);
  },
);

test("a resume of a completed map keeps its tier, so a scheduled job can repeat it", async () => {
  const { dir, sim, convoke } = await project(FILES, (request) => `tag of ${itemOf(request)}`);
  await convoke(MAP);
  expect((await convoke(["resume", "s", "--detach"])).code).toBe(0);
  appendFileSync(join(dir, "items.txt"), "\nitem 12");
  expect((await convoke(["resume", "s"])).code).toBe(0);
  expect(sim.requests.filter(({ task }) => task.includes("item 12")).map(({ tier }) => tier)).toEqual(["batch"]);
});

test("a background window gets one line, and not two for each request", async () => {
  const { convoke } = await project(FILES, () => "A tag.", { batch: { hold: true } });
  const { stderr } = await convoke([...MAP, "--tier", "flex", "--model", "openai/gpt-6.2-sol", "--detach"]);
  expect(stderr.match(/^waiting for.*/gm)).toEqual([
    "waiting for openai/gpt-6.2-sol to answer in its background window",
  ]);
});

test("a chat warns of a slow tier in convoke.json", async () => {
  const { convoke } = await project({ "convoke.json": '{ "tier": "batch" }' }, script);
  expect((await convoke(["chat"], { input: "" })).stderr).toContain(
    "For replies at once: convoke chat --tier standard",
  );
});

test("Ctrl-C cancels the batch at the vendor, and what it had finished can be had for nothing more", async () => {
  const { dir, sim, start, convoke } = await project(FILES, (request) => `tag of ${itemOf(request)}`, {
    batch: { hold: true },
  });
  const { child, output, done } = start(MAP);
  await expect.poll(() => output.stderr).toContain("waiting for a batch of 12 requests");
  await sim.batches[0].release(5);
  child.kill("SIGINT");
  expect([(await done).code, sim.batches[0].stopped]).toEqual([130, "cancelled"]);
  expect((await convoke(["resume", "s", "--max-cost", "0"])).code).toBe(3);
  expect([outputsIn(dir).filter(Boolean).length, sim.batches.length]).toEqual([5, 1]);
});

test("a tier that the model lacks is refused before any request", async () => {
  const { sim, convoke } = await project(FILES, script);
  const { code, stderr } = await convoke(["run", "Hello", "--tier", "flex"]);
  expect([code, sim.requests]).toEqual([2, []]);
  expect(stderr).toContain(`${MODELS[0]} has no flex tier. Its tiers: standard, batch.`);
});
