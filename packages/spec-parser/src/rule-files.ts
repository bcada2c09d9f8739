// Claude Code's `.claude/rules`: instructions in many files, each for the whole project or for the paths that it names.

import { realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import type { Problem, RuleFile } from "@convoke/core";
import { ifPresent, keptIn, nameFrom, repositoryAround } from "@convoke/core/files";
import { foldKey } from "@convoke/core/rules";
import { readFields } from "./fields.js";
import { splitSections } from "./front-matter.js";
import { SpecError, warnInto } from "./problems.js";
import { readText } from "./read-file.js";
import { fileAt, listFolder, type Tree } from "./tree.js";

const FOLDER = ".claude/rules";
const MAX_DEPTH = 8;
const MAX_ENTRIES = 1000;
const MAX_CHARACTERS = 256 * 1024;

/** People write `*.ts` without quotes, which YAML takes for an alias. */
const quotePattern = (line: string): string =>
  line.replace(/^(paths:\s*|\s*- +)([*{].*?)\s*$/, (_, start, pattern) => start + JSON.stringify(pattern));

function parseRule(text: string, file: string): RuleFile {
  const { frontMatter, body } = splitSections(text);
  const quoted = frontMatter && { lines: frontMatter.lines.map(quotePattern), firstLine: frontMatter.firstLine };
  const fields = quoted ? readFields(quoted, () => {}) : [];
  const written = [fields.find(({ key }) => foldKey(key) === "paths")?.value ?? []].flat();
  // A comma inside braces belongs to its pattern.
  const paths = written.flatMap((each) => String(each).split(/,(?![^{]*\})/)).flatMap((each) => each.trim() || []);
  return { file, text: body, ...(paths.length > 0 && { paths }) };
}

/** Whether a path, with its links followed, lies inside the repository and may be read by agents. */
function mayRead({ workspace, mayImport }: Tree, name: string): boolean {
  const root = realpathSync.native(workspace);
  const real = ifPresent(() => realpathSync.native(`${root}/${name}`)) ?? `${root}/${name}`;
  const fromTop = relative(repositoryAround(root) ?? root, real);
  if (fromTop.split(sep)[0] === ".." || isAbsolute(fromTop)) return false;
  return [name, nameFrom(root, real)].every((each) => mayImport?.(each) ?? true);
}

export function readRuleFiles(tree: Tree, problems: Problem[]): RuleFile[] {
  if (tree.cache.stat(`${tree.workspace}/${FOLDER}`) === undefined && keptIn(tree.view, FOLDER).length === 0) return [];
  const rules: RuleFile[] = [];
  const queue = [{ name: FOLDER, isFolder: true, isLink: false, depth: 0 }];
  let room = MAX_CHARACTERS;
  for (const { name, isFolder, isLink, depth } of queue) {
    const passOver = (why: string): void => warnInto(problems, name)("ignored_import", `It is passed over. ${why}`);
    const source = isFolder || !/\.md$/i.test(name) ? undefined : fileAt(tree, name, isLink);
    if (!isFolder && !source) continue;
    if (!mayRead(tree, name))
      passOver("It leads out of the repository or to a secret, or a rule keeps it from agents.");
    else if (source) {
      try {
        const text = tree.cache.remember(name, source.path, () => readText(tree.cache, source));
        if (typeof text !== "string") throw text;
        if (text.length > room) throw new SpecError("file_too_large", "The rules may have 256 KiB in all.");
        room -= text.length;
        rules.push(parseRule(text, name));
      } catch (error) {
        if (!(error instanceof SpecError)) throw error;
        passOver(error.message);
      }
    } else if (depth > MAX_DEPTH || queue.length > MAX_ENTRIES) passOver("The rules have too many files or folders.");
    else {
      const entries = listFolder(tree, name);
      if (typeof entries === "string") passOver(`It cannot be read (${entries}).`);
      else queue.push(...entries.map((entry) => ({ ...entry, name: `${name}/${entry.name}`, depth: depth + 1 })));
    }
  }
  return rules.filter(({ text }) => text);
}
