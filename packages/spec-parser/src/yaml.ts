import { messageOf } from "@convoke/core";
import { loadGrayMatter, loadYaml } from "#libraries";
import { isMap } from "./keys.js";
import { SpecError } from "./problems.js";

const MAX_DEPTH = 64;

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(item, depth - 1));
}

function parse(text: string): object {
  const document = loadYaml().parseDocument(text, {
    merge: true,
    resolveKnownTags: false,
    prettyErrors: false,
    logLevel: "error",
  });
  // An unknown tag is only a warning to YAML, yet it swallows the name in `!Bash`.
  const [fault] = [...document.errors, ...document.warnings];
  if (fault?.code === "RESOURCE_EXHAUSTION") throw new SpecError("invalid_yaml", "The front matter nests too deeply.");
  if (fault) throw fault;
  let data: object;
  try {
    data = document.toJS({ maxAliasCount: 100 });
  } catch (error) {
    if (!messageOf(error).includes("Excessive alias")) throw error;
    throw new SpecError("invalid_yaml", "The front matter repeats too much through aliases.");
  }
  // An alias inside its own anchor is caught here too.
  if (isDeeperThan(data, MAX_DEPTH)) throw new SpecError("invalid_yaml", "The front matter nests too deeply.");
  return data;
}

function refuse(): never {
  throw new SpecError("unsupported_front_matter", "Code in front matter is never run.");
}

/** A word, and then text that starts with a letter or is in quotes with no escapes. */
const TEXT_LINE = /^([a-z][\w-]{0,60}): +(?:(\p{L}(?:.*[^ :])?)|"([^"\\]*)"|'([^']*)')$/iu;
const NOT_PLAIN = /: | #|^(?:true|false|null)$/i;

/** Most front matter has only such lines, and the library takes ten times as long over them. */
function readTextLines(text: string): Record<string, string> | undefined {
  if (/[^\P{C}\n]/u.test(text)) return undefined;
  const map: Record<string, string> = {};
  for (const line of text.split("\n")) {
    const [, key, plain, doubleQuoted, singleQuoted] = TEXT_LINE.exec(line) ?? [];
    if (key === undefined || key in map || NOT_PLAIN.test(key) || NOT_PLAIN.test(plain ?? "")) return undefined;
    map[key] = plain ?? doubleQuoted ?? singleQuoted ?? "";
  }
  return map;
}

/** The keys and values of a YAML map, or why the text is not one. Throws on input that is built to exhaust. */
export function readYamlMap(text: string): Record<string, unknown> | string {
  const simple = readTextLines(text);
  if (simple) return simple;
  // gray-matter would stop reading at such a line.
  if (/(?:^|\n)---/.test(text)) return "a line starts with ---";
  try {
    // Options also turn off gray-matter's cache, which has no bound.
    const { data } = loadGrayMatter()(`---\n${text}\n---`, { engines: { yaml: parse, javascript: refuse } });
    return isMap(data) ? data : "it is not a list of keys and values";
  } catch (error) {
    if (error instanceof SpecError) throw error;
    return messageOf(error).slice(0, 120);
  }
}
