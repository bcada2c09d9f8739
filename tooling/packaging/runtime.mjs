// The runtime from its one tarball: as installed, bundled by its user, and beside a second copy of its parts.
import assert from "node:assert/strict";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startSimulator, testPdf } from "@convoke/testkit";
import { build } from "esbuild";
import { emptyProject, install, plainEnv, ROOT, readJson, run, tarballOf } from "./tools.mjs";

const MAX_INSTALLED_MB = 20;

const TEAM = {
  "subagents/finder.md": "---\ndescription: Finds text.\ntools: [grep]\n---\nYou find text.\n",
  "workflows/find.js": `export const meta = { name: "find", description: "Finds text" };
return agent("Search.", { agentType: "finder" });`,
  "notes.txt": "the needle\n",
};

/** It uses all that lies outside the bundle's chunks: ripgrep, the thread of a script, and a peer's process. */
const MAIN = `import { createRuntime } from "@convoke/runtime";

const [model, workspace] = process.argv.slice(2);
const runtime = await createRuntime({ workspace, model, tools: ["grep"], mode: "swarm" });
console.log((await runtime.workflow({ script: "find" })).output);
console.log((await runtime.run("Go.")).text);
await runtime.close();
`;

const PDF = `import { createRuntime } from "@convoke/runtime";

let threads = 0;
process.on("worker", () => threads++);
const runtime = await createRuntime({ model: "anthropic/claude-sonnet-5-6" });
console.log((await runtime.run([${JSON.stringify(testPdf(["Receipt"]))}])).text, threads);
await runtime.close();
`;

const TYPED = `import { createRuntime, defineTool, type Plugin } from "@convoke/runtime";

const tool = defineTool({ name: "now", description: "The time.", execute: () => "noon" });
const plugin: Plugin = { name: "log", onEvent: (event) => void (event.type === "text-delta" && event.text.length) };
const runtime = await createRuntime({ tools: [tool, "grep"], plugins: [plugin] });
// @ts-expect-error A status is a string, so this fails only while the types are whole.
export const status: number = (await runtime.run("Go.")).status;
`;

/** `require` loads an ES module only while nothing in it awaits at the top level. */
const COMMON_JS = `const { createRuntime } = require("@convoke/runtime");

createRuntime({ model: "anthropic/claude-sonnet-5-6" }).then(async (runtime) => {
  console.log((await runtime.run("Hello.")).text);
  await runtime.close();
});
`;

const TWO_COPIES = `import assert from "node:assert/strict";
import { ConvokeError } from "@convoke/core";
import { anthropic } from "@convoke/providers-anthropic";
import * as bundled from "@convoke/runtime";

assert.notEqual(bundled.ConvokeError, ConvokeError);
await assert.rejects(bundled.createRuntime({ mode: "none" }), (error) => error instanceof ConvokeError);
const own = anthropic();
assert.equal((await bundled.providerLookup([{ ...own, isOwn: true }])("anthropic")).isOwn, true);
const runtime = await bundled.createRuntime({ model: "anthropic/claude-sonnet-5-6", providers: [own] });
console.log((await runtime.run("Hello.")).text);
await runtime.close();
`;

const call = (name, input = {}) => ({ calls: [{ name, input }] });

function script({ system, tools, results: [result], lastText }) {
  if (system.startsWith("You find")) return result?.text ?? call("grep", { pattern: "needle" });
  if (tools.includes("complete_task")) {
    if (!result) return call("claim_task");
    return result.name === "claim_task" ? call("complete_task", { task: 1, result: "found" }) : "Done.";
  }
  if (!tools.includes("create_team")) return "Hi.";
  if (result) return result.name === "create_team" ? call("wait_for_team") : `${result.text}${lastText}`;
  return call("create_team", { peers: [{ name: "a" }], tasks: [{ title: "Search" }], isolation: "process" });
}

export async function runtimeAlone() {
  const files = {
    "main.js": MAIN,
    "main.cjs": COMMON_JS,
    "pdf.js": PDF,
    "typed.ts": TYPED,
    "two-copies.js": TWO_COPIES,
  };
  const folder = emptyProject("runtime", files);
  await install(folder, [tarballOf("@convoke/runtime")]);
  const megabytes = Number.parseInt((await run(folder, ["du", "-sm", "node_modules"])).stdout, 10);
  assert(megabytes <= MAX_INSTALLED_MB, `The runtime installs ${megabytes} MB.`);
  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  await run(folder, [join(ROOT, "node_modules/.bin/tsc"), "--noEmit", "--module", "nodenext", ...types, "typed.ts"]);

  // The bundle runs where only the runtime's own dependencies are installed.
  const deployed = emptyProject("bundled");
  const entryPoints = { main: "main.js", pdf: "pdf.js", peer: "@convoke/runtime/peer" };
  const output = { outdir: join(deployed, "dist"), format: "esm", splitting: true, external: ["@vscode/ripgrep"] };
  await build({ absWorkingDir: folder, entryPoints, bundle: true, platform: "node", ...output });
  for (const path of Object.keys(readJson(folder, "package-lock.json").packages)) {
    if (path && !path.includes("@convoke") && existsSync(join(folder, path))) {
      cpSync(join(folder, path), join(deployed, path), { recursive: true });
    }
  }

  const sim = await startSimulator({ script });
  const node = async (...args) => (await run(folder, [process.execPath, ...args], plainEnv(sim))).stdout;
  try {
    for (const main of ["main.js", join(deployed, "dist/main.js")]) {
      for (const model of ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"]) {
        assert.match(
          await node(main, model, emptyProject("team", TEAM)),
          /^notes\.txt:1:the needle.*Every task is done/s,
        );
      }
    }
    assert.equal(await node("main.cjs"), "Hi.\n");
    for (const main of ["pdf.js", join(deployed, "dist/pdf.js")]) assert.equal(await node(main), "Hi. 1\n");
    // Where the parser is not installed, the thread loads the bundle's own copy.
    rmSync(join(deployed, "node_modules/unpdf"), { recursive: true });
    assert.equal(await node(join(deployed, "dist/pdf.js")), "Hi. 1\n");
    const outfile = join(deployed, "dist/one-file.js");
    await build({
      absWorkingDir: folder,
      entryPoints: ["pdf.js"],
      bundle: true,
      platform: "node",
      format: "esm",
      outfile,
    });
    await assert.rejects(node(outfile), { stderr: /unpdf is not installed where this program runs/ });
    cpSync(join(folder, "node_modules/unpdf"), join(deployed, "node_modules/unpdf"), { recursive: true });
    assert.equal(await node(outfile), "Hi. 1\n");
    await install(
      folder,
      ["core", "providers-http", "providers-anthropic"].map((name) => tarballOf(`@convoke/${name}`)),
    );
    assert.equal(await node("two-copies.js"), "Hi.\n");
  } finally {
    await sim.close();
  }
  return `${megabytes} MB`;
}
