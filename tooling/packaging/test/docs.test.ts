// Every page and every code block is found by a search, so a new one is checked without being listed here.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createCatalog, parseProductRules, parseSkill, parseToolRule } from "@convoke/spec-parser";
import { lintScripts } from "@convoke/workflow/script";
import { readSettings } from "@convoke/workspace";
import { expect, test } from "vitest";
import { folder } from "../../../apps/cli/test/cli.js";
import { exampleBlocks, isCode, isScript, ROOT, readPage, readPages, withCode } from "../pages.mjs";
import { PACKAGES } from "../tools.mjs";
import { unknownUsage } from "./cli-usage.js";
import { typeErrors } from "./type-check.js";

const PAGES = readPages();
const BLOCKS = PAGES.flatMap(({ blocks }) => blocks);

/** `text` and `xml` are for output. The tests below check the others, and replay.test.ts runs `console`. */
const LANGUAGES = ["ts", "js", "json", "markdown", "md", "yaml", "sh", "console", "text", "xml"];

const blocksIn = (...languages) => BLOCKS.filter(({ language }) => languages.includes(language));
const placeOf = ({ page, line }) => `${page}:${line}`;

/** As GitHub names them. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

test("every link leads to a file and a heading that exist", () => {
  const isBroken = (page, link) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !readPage(target).headings.map(anchorOf).includes(anchor));
  };
  const broken = PAGES.flatMap(({ path, links }) =>
    links.filter((link) => !/^\w+:/.test(link) && isBroken(path, link)).map((link) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("each list of tarballs to install has all that they depend on", () => {
  const table = /^\| For \| Add these tarballs \|\n.*\n((?:\|.*\n)+)/m.exec(readPage("docs/composing.md").text)![1];
  const missing = table.split("\n").flatMap((row) => {
    const listed = [...(row.split("|")[2] ?? "").matchAll(/`([\w-]+)`/g)].map(([, name]) => `@convoke/${name}`);
    const needed = listed.flatMap((name) => Object.keys(PACKAGES.get(name)?.dependencies ?? {}));
    return needed.filter((name) => PACKAGES.has(name) && !listed.includes(name));
  });
  expect(missing).toEqual([]);
});

test("every block is in a language that has a check", () => {
  expect(BLOCKS.filter(({ language }) => !LANGUAGES.includes(language)).map(placeOf)).toEqual([]);
});

test("every TypeScript block type-checks against the built packages", async () => {
  expect(await typeErrors(BLOCKS.filter(isCode), "ts")).toBe("");
});

test("every JavaScript block does too, unless check:packages runs it or it is part of a test", async () => {
  const run = PAGES.filter(({ path }) => path.startsWith("packages/")).flatMap(exampleBlocks);
  const others = BLOCKS.filter((block) => isCode(block) && !run.includes(block) && !block.copyOf?.includes("/test/"));
  expect(await typeErrors(others, "js")).toBe("");
});

test.for(BLOCKS.filter(isScript))("the script in $page:$line loads with no problem", ({ code }) => {
  // A sample may name agents that the page does not show.
  expect(lintScripts(folder({ "workflows/sample.js": code }).dir, () => true)).toEqual([]);
});

test.for(blocksIn("json"))("the settings in $page:$line load with no warning", async ({ code, file }) => {
  // These are an editor's settings.
  if (code.includes('"agent_servers"')) return expect(JSON.parse(code).agent_servers.Convoke.args).toEqual(["acp"]);
  const ours = /^\{\s*"(?:mcpServers|allow|deny)"/.test(code) ? "tools.json" : "convoke.json";
  const name = file ?? (/^\{\s*"hooks"/.test(code) ? ".claude/settings.json" : ours);
  expect(name).toMatch(/^(?:convoke|tools|\.mcp|\.claude\/settings)\.json$/);
  const { problems = [] } = await readSettings(folder({ [name]: code }).dir, { parseToolRule, parseProductRules });
  expect(problems).toEqual([]);
});

test.for(blocksIn("markdown", "md", "yaml"))("the file in $page:$line loads with no problem", (block) => {
  // A YAML block is a piece of front matter.
  const text = block.language === "yaml" ? `---\ndescription: A sample.\n${block.code}\n---\n` : block.code;
  if (block.file?.endsWith("SKILL.md")) return expect(parseSkill(text, block.file).problems).toEqual([]);
  const file = block.file ?? (text.startsWith("---") ? "subagents/sample.md" : "AGENTS.md");
  const { problems } = createCatalog({ workspace: folder({ [file]: text }).dir })();
  // A sample may name files and agents that the page does not show.
  expect(problems.filter(({ code }) => code !== "ignored_import" && code !== "unknown_subagent")).toEqual([]);
});

test("every convoke command, in a block or in a sentence, has real flags", () => {
  const unknown = PAGES.flatMap(({ path, blocks, spans }) => {
    const lines = blocks.flatMap(({ language, code }) =>
      language === "sh" ? code.replaceAll("\\\n", " ").split("\n") : (code.match(/(?<=^\$ ).*/gm) ?? []),
    );
    const calls = [...lines, ...spans].filter((line) => line.includes("convoke "));
    return calls.flatMap((line) => unknownUsage(line).map((word) => `${path}: ${word} in ${line}`));
  });
  expect(unknown).toEqual([]);
});

test.for(PAGES.filter(({ blocks }) => blocks.some(({ copyOf }) => copyOf)))(
  "$path shows the files that it links as they are (vitest -u mends it)",
  async (page) => {
    const copies = page.blocks.filter(({ copyOf }) => copyOf);
    const sources = copies.map((block) => [block, readFileSync(join(ROOT, block.copyOf), "utf8")]);
    await expect(withCode(page, sources)).toMatchFileSnapshot(join(ROOT, page.path));
  },
);
