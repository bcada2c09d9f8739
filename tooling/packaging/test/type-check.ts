import { execFile } from "node:child_process";
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { ROOT } from "../pages.mjs";

/** What a short sample may use without making it. */
const GIVEN = `declare const runtime: import("@convoke/runtime").Runtime;
declare const sessionId: string;
declare module "@/*"; // An application's own files, as Next.js names them.
`;

const STRICTNESS = {
  ts: {},
  js: { allowJs: true, strict: false, noUncheckedIndexedAccess: false },
};

/** Each entry point's built types, which are what users receive. */
function builtTypes() {
  const entries = globSync("packages/*/package.json", { cwd: ROOT }).flatMap((file) => {
    const { name, exports } = JSON.parse(readFileSync(join(ROOT, file), "utf8"));
    return Object.entries(exports)
      .filter(([, { types }]) => types)
      .map(([subpath, { types }]) => [join(name, subpath), [join(ROOT, dirname(file), types)]]);
  });
  return Object.fromEntries(entries);
}

/** A README's samples import what its package depends on, and the manual's what examples/ does. */
function scratchFolder(page) {
  const home = /^(?:packages|apps|tooling)\//.test(page) ? dirname(page) : "examples";
  const folder = mkdtempSync(join(ROOT, home, ".samples-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A README's copy of a program in examples/ imports what that folder depends on. */
const homeOf = ({ page, copyOf }) => (page.startsWith("packages/") && copyOf?.startsWith("examples/") ? copyOf : page);

/** Gives the compiler's errors in the blocks of one language, each with its page and line. */
export async function typeErrors(blocks, language) {
  const byFile = new Map();
  for (const [page, ofPage] of Map.groupBy(blocks, homeOf)) {
    const folder = scratchFolder(page);
    for (const block of ofPage) {
      const named = block.file && join(folder, block.file);
      const file = named && !byFile.has(named) ? named : join(folder, `line-${block.line}.${block.language}`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `// @ts-check\n${block.code}\nexport {};\n`);
      byFile.set(file, block);
    }
  }

  const project = scratchFolder("");
  writeFileSync(join(project, "given.d.ts"), GIVEN);
  const config = {
    extends: join(ROOT, "tsconfig.base.json"),
    compilerOptions: { noEmit: true, allowImportingTsExtensions: true, paths: builtTypes(), ...STRICTNESS[language] },
    files: ["given.d.ts", ...byFile.keys().filter((file) => byFile.get(file).language === language)],
  };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify(config));

  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--pretty", "false"];
  const output = await promisify(execFile)(process.execPath, tsc, { cwd: project }).then(
    () => "",
    (error) => error.stdout || error.message,
  );
  return output.replace(/^(\S+)\((\d+),\d+\)/gm, (place, file, line) => {
    const block = byFile.get(resolve(project, file));
    return block ? `${block.page}:${block.line + Number(line) - 1}` : place;
  });
}
