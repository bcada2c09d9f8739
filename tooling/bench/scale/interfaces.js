// The ways in which users call Convoke. Each runs a step in a new process and gives what that process used.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { LIMITS } from "./kit.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const CLI = here("../../../apps/cli/dist/index.js");
const LIMIT_FLAGS = ["--max-agents", LIMITS.maxAgents, "--max-turns", LIMITS.maxTurns, "--max-cost", LIMITS.maxCost];

function start(args, { dir, env, profile }) {
  const profiling = profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [];
  const options = { cwd: dir, env, stdio: ["pipe", "pipe", "pipe", "pipe"] };
  const child = spawn(process.execPath, ["--require", here("meter.cjs"), ...profiling, ...args.map(String)], options);
  const used = Promise.all([once(child, "close"), text(child.stderr), text(child.stdio[3])]).then(
    ([[code], errors, figures]) => {
      assert.equal(code, 0, errors.slice(-2000));
      return JSON.parse(figures);
    },
  );
  return { child, used };
}

function convoke(args, place) {
  const limits = ["run", "resume", "chat", "mcp"].includes(args[0]) ? LIMIT_FLAGS : [];
  return start([CLI, ...args, ...limits, ...(place.redis ? ["--redis", place.redis] : [])], place);
}

export function library(_step, place, at) {
  const { name, dir, size, redis } = place;
  const { child, used } = start([here("step.js"), JSON.stringify({ name, at, dir, size, redis })], place);
  child.stdout.pipe(process.stderr);
  return used;
}

async function cli(step, place) {
  const { child, used } = convoke(step.cli, place);
  child.stdin.end(step.stdin?.(place.size));
  const [figures, output] = await Promise.all([used, text(child.stdout)]);
  assert.match(output, step.prints(place.size));
  return figures;
}

/** Starts the server, lists its tools and makes one call. */
async function mcp(step, place) {
  const { child, used } = convoke(["mcp", ...(step.flags ?? [])], place);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  async function ask(method, params) {
    send({ id: method, method, params });
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (id === method) return result ?? assert.fail(error.message);
    }
  }
  try {
    const clientInfo = { name: "scale", version: "1" };
    await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    send({ method: "notifications/initialized" });
    await ask("tools/list", {});
    const { isError, content } = await ask("tools/call", step.mcp(place.size));
    assert.ok(!isError, content[0].text);
    assert.match(content[0].text, step.prints(place.size));
  } finally {
    child.stdin.end();
  }
  return used;
}

/** The time is from opening the address until the content shows. CPU and memory are the server's. */
async function page(step, place) {
  const { chromium } = createRequire(CLI)("playwright-core");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  const { child, used } = convoke(["ui"], place);
  let wallMs;
  try {
    const [[url], tab] = await Promise.all([once(createInterface({ input: child.stdout }), "line"), browser.newPage()]);
    const began = performance.now();
    await tab.goto(url);
    await step.page(tab, place.size);
    wallMs = performance.now() - began;
  } finally {
    child.kill();
    await browser.close();
  }
  return { ...(await used), wallMs };
}

export const INTERFACES = { library, cli, mcp, page };
