import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { folder } from "../../../apps/cli/test/cli.js";
import { HOURS, SEED, setting } from "./settings.js";
import { shufflePluginsFor } from "./shuffle.js";
import { batchScenarios, KINDS, workflowScenarios } from "./workflow-plan.js";
import { playWorkflow } from "./workflow-world.js";

vi.mock("@convoke/agent-loop", async (real) => (await import("./shuffle.js")).withShuffledPlugins(await real()));

/** The rows of the tables in docs/guarantees.md, and the counts in each. */
const TABLE = {
  Workflows: ["runs"],
  "In code, as a map, as a script, written by the lead": KINDS,
  "Agents, and those given to the code as lost": ["agents", "lost"],
  "Crashes, cancels, spent budgets, refused keys, waits for a person": [
    "crashed",
    "cancelled",
    "limit",
    "key",
    "waiting",
  ],
  "Edits between two processes": ["edits"],
};

const BATCH_TABLE = {
  "Workflows, their agents, batches": ["runs", "agents", "batches"],
  "Crashes, cancels, spent budgets, refused keys, detached processes": [
    "crashed",
    "cancelled",
    "limit",
    "key",
    "detached",
  ],
  "Edits between two processes": ["edits"],
  "Requests paid for twice, all in batches that could not be looked up or were given up": ["unknowable"],
};

/** Polls race with the vendor, so a short run may lack the rarer counts. */
const COMMON_IN_BATCHES = ["batches", "crashed", "detached", "edits"];

async function playAll(scenarios, runs, table, annotate, mustOccur = Object.values(table).flat()) {
  const { dir } = folder();
  const totals = {};
  async function playAndCount(scenario) {
    shufflePluginsFor(scenario);
    const counts = { ...(await playWorkflow(scenario, dir)), runs: 1 };
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
    if (totals.runs % 500 === 0) process.stderr.write(`${totals.runs} of ${runs}\n`);
  }
  await fc.assert(fc.asyncProperty(scenarios, playAndCount), {
    seed: SEED,
    numRuns: runs,
    unbiased: true,
    endOnFailure: !process.env.FAULT_SHRINK,
    plugins: [fc.timeout(120_000)],
  });
  const row = ([title, names]) =>
    `| ${title} | ${names.map((name) => (totals[name] ?? 0).toLocaleString("en")).join("; ")} |`;
  await annotate(`\n${Object.entries(table).map(row).join("\n")}`);
  // A suite in which no fault landed would pass too.
  for (const name of mustOccur) expect(totals[name], name).toBeGreaterThan(0);
}

test("random workflows make only the calls that are open, failed or changed", { timeout: HOURS }, ({ annotate }) =>
  playAll(workflowScenarios, setting("FAULT_RUNS", 120), TABLE, annotate),
);

test("in the batch tier they also pay once, lose no reply and keep their budgets", { timeout: HOURS }, ({ annotate }) =>
  playAll(batchScenarios, setting("FAULT_BATCH_RUNS", 16), BATCH_TABLE, annotate, COMMON_IN_BATCHES),
);
