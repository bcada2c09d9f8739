// Times each feature at two sizes, the second ten times the first, and prints a Markdown table. It needs Linux, a
// build, git, bubblewrap, Chromium and redis-server.
// usage: node tooling/bench/scale/run.js [scenario ...] [--only library|cli|mcp|page] [--profile DIR]
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startRedis } from "../../redis/server.mjs";
import { INTERFACES, library } from "./interfaces.js";
import { MODEL } from "./kit.js";
import { SCENARIOS } from "./scenarios.js";
import { plain, simulated } from "./servers.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string" }, profile: { type: "string" } },
});
const NAMES = { library: "Library", cli: "CLI", mcp: "MCP", page: "Page" };
const interfaceOf = (step) => Object.keys(INTERFACES).find((name) => name in step);
const count = (number) => Math.round(number).toLocaleString("en");

/** What each step used at one size, by its place in the scenario. */
async function measure(name, size) {
  const scenario = SCENARIOS[name];
  const root = realpathSync(mkdtempSync(join(tmpdir(), "convoke-scale-")));
  const model = await (scenario.plainServer ? plain : simulated)(scenario.script?.(size));
  const redis = scenario.redis ? await startRedis() : undefined;
  const env = { PATH: process.env.PATH, HOME: root, CONVOKE_MODEL: MODEL, ...model.env };
  const place = { name, size, env, dir: mkdtempSync(join(root, "workspace-")), redis: redis?.url };
  const figures = [];
  try {
    await library(undefined, place);
    for (const [at, step] of scenario.steps.entries()) {
      const through = interfaceOf(step);
      if (values.only && values.only !== through && !step.needed) continue;
      const dir = step.onCopy ? join(root, `copy-${at}`) : place.dir;
      if (step.onCopy) cpSync(place.dir, dir, { recursive: true });
      await step.before?.(place);
      const profile = values.profile && join(values.profile, `${name}-${at}-${size}`);
      figures[at] = await INTERFACES[through](step, { ...place, dir, profile }, at);
    }
    return figures;
  } finally {
    await redis?.close();
    rmSync(root, { recursive: true, force: true });
    await model.close();
  }
}

const loads = [];
console.log(
  "| Input (scenario) | Step | Through | Wall time, ms | CPU, ms | Peak memory, MB |\n|---|---|---|---|---|---|",
);
for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  if (!SCENARIOS[name]) throw new Error(`There is no scenario "${name}". Try: ${Object.keys(SCENARIOS).join(", ")}`);
  const { size, unit, steps } = SCENARIOS[name];
  const [small, large] = [await measure(name, size / 10), await measure(name, size)];
  let input = `**${count(size / 10)} → ${count(size)} ${unit}** (\`${name}\`)`;
  large.forEach((_, at) => {
    const cells = ["wallMs", "cpuMs", "peakMb"].map((key) => `${count(small[at][key])} → ${count(large[at][key])}`);
    console.log(`| ${[input, steps[at].label, NAMES[interfaceOf(steps[at])], ...cells].join(" | ")} |`);
    input = "";
  });
  loads.push(loadavg()[0]);
}
const [least, most] = [Math.min(...loads), Math.max(...loads)].map((each) => each.toFixed(1));
console.log(`\nNode ${process.version}, ${cpus().length} × ${cpus()[0].model}, load average ${least} to ${most}`);
