// The files in which a project keeps its instructions, and their `@path` imports. The code that reads them and the
// code that protects them from agents both go by this.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { AcceptedFiles } from "./accepted-files.js";
import { repositoryAround } from "./host-git.js";
import { ifPresent } from "./steering-log.js";
import { nameFrom } from "./text-file.js";

/** Of these, the first that a folder has counts. */
export const INSTRUCTION_FILES = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  "GEMINI.md",
  ".github/copilot-instructions.md",
];
/** A person's own additions, which count as well. */
export const LOCAL_INSTRUCTIONS = "CLAUDE.local.md";

/** As in Claude Code. */
export const MAX_IMPORT_HOPS = 5;
const MAX_IMPORTS = 100;
const MAX_IMPORTED_BYTES = 256 * 1024;

/** Agents write these with `save_memory`, so they never pass for a person's instructions. */
const MEMORY = /(?:^|\/)MEMORY\.md$|^(?:subagents\/.+\/)?memory\/[^/]+\.md$/;
const FENCE = /^[ \t>]*(`{3,}(?!.*`)|~{3,})/;
const SPAN_OR_COMMENT = /``[^\n]{1,500}?``|`[^`\n]*`|<!--[\s\S]{0,10000}?-->/g;
const IMPORT = /(?<=^|[\s(*_（：，])@((?:\\ |[^\s@#*()`，。；）]){1,300})/g;

/** Only documents are imported. An imported file becomes read-only, which code and manifests must not. */
export const isDocument = (name: string): boolean =>
  /\.(?:md|mdx|mdc|markdown|txt|rst|adoc)$|(?:^|\/)README$/i.test(name);

function withoutCode(text: string): string {
  let open = "";
  const lines = text.split("\n").filter((line) => {
    const [wasOpen, fence] = [open !== "", FENCE.exec(line)?.[1]];
    if (fence && (!wasOpen || fence.startsWith(open))) open = wasOpen ? "" : fence;
    return !wasOpen && !fence;
  });
  return lines.join("\n").replace(SPAN_OR_COMMENT, " ");
}

/** What the text of `file` names with `@`, outside code. All names are relative to `root`, a real path. */
export function importsOf(root: string, file: string, text: string): string[] {
  if (!text.includes("@")) return [];
  const names = [...withoutCode(text).matchAll(IMPORT)].map(([, written = ""]) => {
    const path = written.replaceAll("\\ ", " ").replace(/[.,;:!?"'_\]]+$/, "");
    return nameFrom(root, resolve(root, dirname(file), path.replace(/^~(?=\/)/, homedir())));
  });
  return [...new Set(names)].filter((name) => name && !name.includes("\0"));
}

export interface ImportOptions {
  /** The workspace's real path. */
  readonly root: string;
  readonly view: AcceptedFiles;
  /** False for a secret, or a file that a rule keeps from agents. */
  mayRead(name: string): boolean;
  /** False for a file that agents can change. That is only named, as code is. Default: true for all. */
  isProtected?(name: string): boolean;
  /** Told of each path on which the result depends, before it is read. */
  watch?(path: string): void;
  warn(file: string, message: string): void;
  /** The files that the reader has already. It grows with those that are imported. */
  readonly seen: Set<string>;
}

/** The text of an instruction file, followed by the documents that it imports. */
export function withImports(file: string, text: string, options: ImportOptions): string {
  const { root, view, mayRead, isProtected = () => true, seen } = options;
  if (!text.includes("@")) return text;
  const top = repositoryAround(root) ?? root;
  const parts = [text];
  const toRead: string[] = [];
  let room = MAX_IMPORTED_BYTES;

  /** Undefined for what is only named. Throws the cause as the end of a sentence. */
  function read(name: string, hops: number): string | undefined {
    const own = resolve(root, name);
    options.watch?.(own);
    const real = ifPresent(() => realpathSync.native(own)) ?? own;
    // Such as `@alice` or `@types/node`.
    if (!isDocument(name) && !ifPresent(() => statSync(real))?.isFile()) return undefined;
    const places = [own, real];
    if (places.some((place) => /^\.\.(?:\/|$)|^\w:/.test(nameFrom(top, place)))) {
      throw new Error(`lies outside the ${top === root ? "workspace" : "repository"}`);
    }
    const names = places.map((place) => nameFrom(root, place));
    if (!names.every(mayRead)) throw new Error("is a secret, or a rule keeps it from agents");
    const isFixedText = names.every((each) => isDocument(each) && !MEMORY.test(each)) && isProtected(name);
    if (!isFixedText) return void toRead.push(name);
    const path = view.pathOf(name);
    if (path) options.watch?.(path);
    const status = path ? ifPresent(() => statSync(path)) : undefined;
    if (!path || !status?.isFile()) throw new Error("is not there");
    if (hops > MAX_IMPORT_HOPS) throw new Error(`is more than ${MAX_IMPORT_HOPS} imports deep`);
    if (parts.length > MAX_IMPORTS || status.size > room) throw new Error("is past the limit of 100 files or 256 KiB");
    room -= status.size;
    const content = ifPresent(() => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
    if (content === undefined || content.includes("\0")) throw new Error("cannot be read as UTF-8 text");
    return content.replace(/\r\n?/g, "\n").trim();
  }

  // The nearest come first, so that a file counts at its fewest hops, and the limits cut the farthest.
  const queue = [{ from: file, content: text, hops: 1 }];
  seen.add(file);
  for (const { from, content, hops } of queue) {
    for (const name of importsOf(root, from, content).filter((each) => !seen.has(each))) {
      seen.add(name);
      try {
        const imported = read(name, hops);
        if (!imported) continue;
        parts.push(`From ${name}, which ${from} imports:\n\n${imported}`);
        queue.push({ from: name, content: imported, hops: hops + 1 });
      } catch (error) {
        options.warn(from, `${JSON.stringify(name)} is not imported: it ${(error as Error).message}.`);
      }
    }
  }
  if (toRead.length > 0) parts.push(`Read these files too, which the instructions import: ${toRead.join(", ")}`);
  return parts.join("\n\n");
}
