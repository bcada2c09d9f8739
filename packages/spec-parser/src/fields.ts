import { type Field, isKnownKey, isRestriction, type Setting, settingOf } from "./keys.js";
import { quote, SpecError, type Warn } from "./problems.js";
import { readYamlMap } from "./yaml.js";

/** A top-level key with the text that belongs to it. */
interface Piece {
  readonly key: string;
  readonly setting: Setting | undefined;
  readonly line: number;
  /** The rest of the key's own line, then the lines below it. */
  readonly lines: string[];
}

const KEY = /^["']?([\p{L}_$][\p{L}\p{N}_$ .-]{0,60}?)["']?\s?([:：])(.*)$/su;
const NESTED_KEY = /^\s*(?:- )?([a-z][\w-]*)(?:\s*[:：=]|$)|^([a-z][\w-]*)\s+[A-Z["']/;
const DIALOGUE = /^(?:user|assistant|human|context|commentary)$|^\P{Ll}| /u;
/** Keys that limit an agent only when they hold this. */
const RESTRICTS_IF: Partial<Record<Setting, RegExp>> = {
  hooks: /pre_?tool_?use|before_?tool/i,
  capabilities: /_tools/,
  subagents: /\S/,
  agents: /\S/,
};
const isBlank = (line: string): boolean => /^\s*(?:#|$)/.test(line);

function splitAtKeys(lines: readonly string[], firstLine: number): { pieces: Piece[]; strayLine?: number } {
  const pieces: Piece[] = [];
  let strayLine: number | undefined;
  for (const [index, text] of lines.entries()) {
    const [, key, colon, rest = ""] = KEY.exec(text) ?? [];
    const last = pieces.at(-1);
    const setting = key === undefined ? undefined : settingOf(key);
    const isProse = (word: string): boolean =>
      colon !== ":" || /^\S/.test(rest) || (last?.setting === "description" && DIALOGUE.test(word));
    if (key !== undefined && (setting || !isProse(key))) {
      pieces.push({ key, setting, line: firstLine + index, lines: [rest.trim()] });
    } else if (last) last.lines.push(text);
    else if (!isBlank(text)) strayLine ??= firstLine + index;
  }
  return { pieces, strayLine };
}

/** The text as it was typed, less the quotes around it and any comments at its end. */
function rawText({ lines }: Piece): string {
  const kept = lines.slice(0, lines.findLastIndex((line, index) => index === 0 || !isBlank(line)) + 1);
  if (/^[|>][+-]?$/.test(kept[0] ?? "")) kept.shift();
  const text = kept.map((line) => line.trim()).join("\n");
  return text.trim().replace(/^(["'])(.*)\1$/s, "$2");
}

/** YAML takes `#12` for a comment, `007` for a number and `[Beta]` for a list. In a name or description they are text. */
function asText(piece: Piece, value: unknown): unknown {
  if (piece.setting !== "name" && piece.setting !== "description") return value;
  const [first = "", ...below] = piece.lines;
  const cutAtHash = /^[^"'|>]/.test(first) && /(?:^|\s)#\S/.test(first);
  const lostItsIndent = !value && !below.every(isBlank);
  return cutAtHash || lostItsIndent || (value !== null && typeof value !== "string") ? rawText(piece) : value;
}

/** Mends what has only one reading: tabs, wide spaces that indent, a bracket closed as in JSON, a `*` without quotes. */
function mend(line: string): string {
  return line
    .replace(/^\s+/, (indent) => indent.replace(/[\t\u3000]/g, "  "))
    .replaceAll("\t", " ")
    .replace(/^ *[\]}]/, " $&")
    .replace(/(^|[\s[,])\*(?=$|[\],:])/g, '$1"*"');
}

/** A restriction that lost its colon or its margin must not vanish into the text above it. */
function refuseHiddenRestriction({ key, line, lines }: Piece): void {
  for (const [index, text] of lines.entries()) {
    const [, nested, bare] = (index > 0 && NESTED_KEY.exec(text)) || [];
    const found = nested ?? bare;
    if (!found || !isKnownKey(found) || !isRestriction(settingOf(found)) || /^\s*- [\w-]+$/.test(text)) continue;
    const message = `This line reads as part of ${quote(key)}. Start it at the margin, as "${found}: ...".`;
    throw new SpecError("invalid_yaml", message, line + index);
  }
}

/** Read alone, an alias of another key's anchor would pass for a pattern that matches no tool. */
function refuseBrokenAlias({ key, setting, line, lines }: Piece, anchors: ReadonlySet<string>): void {
  if (!isRestriction(setting) && !(setting && setting in RESTRICTS_IF)) return;
  const aliases = lines.join("\n").match(/(?<=(?:^|[\s[{,])\*)[^\s,[\]{}]+/g) ?? [];
  const alias = aliases.find((name) => anchors.has(name));
  if (alias === undefined) return;
  const why = `${quote(key)} uses the alias ${quote(`*${alias}`)}, which needs all of the front matter to be valid YAML`;
  throw new SpecError("invalid_yaml", `${why}. Write its value out, or mend the rest.`, line);
}

function readAlone(piece: Piece, warn: Warn): Field[] {
  const { key, setting, line, lines } = piece;
  const found = (value: unknown): Field[] => [{ key, value, line }];
  const read = (text: string): ReturnType<typeof readYamlMap> => readYamlMap(`value: ${text}`);
  const isText = setting === "name" || setting === "description";
  const data = read((isText ? lines : lines.map(mend)).join("\n"));
  const isWhole = typeof data !== "string" && Object.keys(data).length === 1;
  if (isWhole) return found(asText(piece, data.value));

  const [first = "", ...below] = lines;
  const isOneLine = below.every(isBlank);
  if ((setting === "tools" || setting === "disallowedTools") && isOneLine) {
    // Such as `"Read", "Grep"` or `Bash(git commit: *)`: the list's own reader checks the rest.
    if (!/[[\]{}!&]|: /.test(first.replace(/\([^()]*\)/g, ""))) return found(first.replace(/\s#.*/, ""));
  }
  const why = `${quote(key)} is not valid YAML (${typeof data === "string" ? data : "another key runs into it"})`;
  if (isRestriction(setting) || (setting && RESTRICTS_IF[setting]?.test(lines.join("\n")))) {
    throw new SpecError("invalid_yaml", `${why}. It limits the agent, so the file is not loaded without it.`, line);
  }
  refuseHiddenRestriction(piece);
  if (setting === "description" || (isText && isOneLine)) return found(rawText(piece));
  if (setting !== "cosmetic") warn("ignored_setting", `${why}, so it is ignored.`, line);
  return [];
}

/**
 * Reads front matter. Many real files are not valid YAML, mostly through a description without quotes, so
 * where the whole fails each key is read alone.
 */
export function readFields(lines: readonly string[], firstLine: number, warn: Warn): Field[] {
  const { pieces, strayLine } = splitAtKeys(lines, firstLine);
  const whole = readYamlMap(lines.join("\n"));
  if (typeof whole !== "string") {
    const byKey = new Map(pieces.map((piece) => [piece.key, piece]));
    return Object.entries(whole).map(([key, value]) => {
      const piece = byKey.get(key);
      return { key, value: piece ? asText(piece, value) : value, line: piece?.line ?? firstLine };
    });
  }
  if (strayLine) throw new SpecError("invalid_yaml", `The front matter is not valid YAML (${whole}).`, strayLine);

  const seen = new Set<string>();
  const anchors = new Set(lines.join("\n").match(/(?<=[\s[{,]&)[^\s,[\]{}]+/g));
  return pieces.flatMap((piece) => {
    if (seen.has(piece.key) && isRestriction(piece.setting)) {
      throw new SpecError("duplicate_key", `${quote(piece.key)} is given twice. Keep one.`, piece.line);
    }
    seen.add(piece.key);
    refuseBrokenAlias(piece, anchors);
    return readAlone(piece, warn);
  });
}
