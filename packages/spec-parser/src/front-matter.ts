import { SpecError } from "./problems.js";

export const MAX_FILE_BYTES = 1024 * 1024;
const MAX_FRONT_MATTER_CHARACTERS = 64 * 1024;
const MAX_FRONT_MATTER_LINES = 2000;
/** Nobody sees these, and one inside a key would hide a restriction. */
const NOT_IN_YAML = /(?![\t\u0085])[\p{Cc}\ufffe\uffff]/gu;

export interface Sections {
  /** The lines between the fences, and the number of the first. */
  readonly frontMatter?: { readonly lines: readonly string[]; readonly firstLine: number };
  readonly body: string;
}

export function tooLarge(bytes: number): SpecError {
  return new SpecError("file_too_large", `The file has ${bytes} bytes, and an agent file may have at most 1 MiB.`);
}

/** Where the text starts once blank lines and HTML comments, such as a licence or a linter's switch, are passed. */
function skipPreamble(text: string): number {
  const nonSpace = /\S/g;
  for (;;) {
    const start = nonSpace.exec(text)?.index ?? text.length;
    const end = text.startsWith("<!--", start) ? text.indexOf("-->", start) : -1;
    if (end < 0) return start;
    nonSpace.lastIndex = end + 3;
  }
}

const AGENT_LABEL = /^chat(?:agent|mode)$/i;
const TEXT_LABEL = /^(?:markdown|md|ya?ml|prompt|instructions)?$/i;

/** Editors and chat tools hand over a whole file inside a code fence. Its opening line stays, blank, for line numbers. */
function unwrap(text: string): string {
  const start = skipPreamble(text);
  const [opening, fence, label = ""] = /^(`{3,})([a-z]*)[ \t]*(?=\n---)/i.exec(text.slice(start, start + 100)) ?? [];
  if (!opening || !(AGENT_LABEL.test(label) || TEXT_LABEL.test(label))) return text;
  const inside = text.slice(start + opening.length).trimEnd();
  if (inside.endsWith(`\n${fence}`)) return text.slice(0, start) + inside.slice(0, inside.lastIndexOf("\n"));
  // The end of the fence is often lost. Unless its label says what it holds, it may then be a sample in a document.
  return AGENT_LABEL.test(label) ? text.slice(0, start) + inside : text;
}

const FENCED_HEAD = /^(# .*\n)?\s*```ya?ml[ \t]*\n(?=---\n)/i;

/** So that it shows on a web page, front matter is put in a `yaml` fence, under the title if there is one. */
function liftFromFence(text: string): string {
  const start = skipPreamble(text);
  const [opening = "", title = ""] = FENCED_HEAD.exec(text.slice(start, start + 500)) ?? [];
  const from = start + opening.length;
  const end = opening ? text.indexOf("\n```", from) : -1;
  const block = text.slice(from, end).trimEnd();
  if (end < 0 || !block.endsWith("\n---")) return text;
  const blankLines = text.slice(0, from).replace(/[^\n]/g, "");
  return `${blankLines}${block}\n${title}${text.slice(end).replace(/^\n.*/, "")}`;
}

const indentOf = (line: string): number => line.length - line.trimStart().length;
const dedent = (line: string, width: number): string => line.slice(Math.min(width, indentOf(line)));

/** One at a time, since only the first few of a file are wanted. */
function* linesFrom(text: string, start: number): Generator<string, undefined> {
  let from = start;
  for (let end = text.indexOf("\n", from); end >= 0; end = text.indexOf("\n", from)) {
    yield text.slice(from, end);
    from = end + 1;
  }
  yield text.slice(from);
}

/**
 * Finds the fences, which people indent, lengthen and put blank lines above. With `needed`, a file that has none
 * in their place is of no use, so they are looked for in a code block at its top too.
 */
export function splitSections(source: string, { needed = false }: { readonly needed?: boolean } = {}): Sections {
  const bytes = Buffer.byteLength(source);
  if (bytes > MAX_FILE_BYTES) throw tooLarge(bytes);
  const whole = unwrap(source.replace(/^\uFEFF+/, "").replace(/\r\r?\n?/g, (end) => (end === "\r\r" ? "\n\n" : "\n")));
  const text = needed ? liftFromFence(whole) : whole;
  const start = skipPreamble(text);
  const above = text.slice(0, start).split("\n");
  const fenceLine = above.length;
  if (text.startsWith("+++", start)) {
    throw new SpecError("unsupported_front_matter", "Front matter must be YAML between two --- lines.", fenceLine);
  }
  if (!text.startsWith("---", start)) return { body: text.trim() };

  const lines = linesFrom(text, start);
  const fence = lines.next().value ?? "";
  if (!/^-+\s*(?:ya?ml\s*)?$/i.test(fence)) {
    const message = "Front matter must be YAML, with nothing after the opening ---. Code in it is never run.";
    throw new SpecError("unsupported_front_matter", message, fenceLine);
  }
  const indent = indentOf(above.at(-1) ?? "");
  const inside: string[] = [];
  let closing = lines.next().value;
  for (; closing !== undefined && !/^-{3,}\s*$/.test(dedent(closing, indent)); closing = lines.next().value) {
    inside.push(closing);
  }
  if (closing === undefined)
    throw new SpecError("unclosed_front_matter", "The front matter has no closing --- line.", fenceLine);

  // Text copied from a web page is indented with no-break spaces, which YAML would take for part of a key.
  const block = inside.map((line) => line.replaceAll("\u00a0", " ").replace(NOT_IN_YAML, ""));
  const joined = block.join("\n");
  // gray-matter takes quadratic time in the number of line breaks, Unicode's own among them.
  if (joined.length > MAX_FRONT_MATTER_CHARACTERS || joined.split(/[\n\u2028\u2029]/).length > MAX_FRONT_MATTER_LINES) {
    const message = "Front matter may have at most 2,000 lines and 65,536 characters. Move long text to the body.";
    throw new SpecError("front_matter_too_large", message, fenceLine);
  }
  const margin = indentOf(block.find((line) => /^\s*[^\s#]/.test(line)) ?? "");
  // A slice of the text shares its memory, where joined lines would be a second copy of every file.
  const below = text.slice(start + [fence, ...inside, closing].join("\n").length);
  const body = indent
    ? below
        .split("\n")
        .map((line) => dedent(line, indent))
        .join("\n")
    : below;
  return {
    frontMatter: { lines: block.map((line) => dedent(line, margin)), firstLine: fenceLine + 1 },
    body: body.trim(),
  };
}
