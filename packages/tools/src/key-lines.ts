// Tells a key from a setting among the new lines of a file such as a committed `.env`. In doubt, a line is a key.

/** The files with a secret's name that mostly hold settings. In all others, every new line counts. */
const SETTINGS_FILE = /(?:env|vars|npmrc|yarnrc)[^/]*$/i;
const BLANK_OR_CONFLICT_MARKER = /^(?:$|[<=>|]{7}(?: |$))/;
const ASSIGNMENT = /^(?:[#;]\s*)?(?:export\s+)?([^\s=]+?)\s*(?:=|:\s)\s*(.*)$/;
const KEY_NAME = /key|token|secret|pass|pw|auth|credential|salt|private/i;
const NO_VALUE = /^["']?(?:\$\{\w+\}|\$[A-Z_]+|true|false)?["']?$/;
const URL_WITH_LOGIN = /\/\/[^/\s]*@/;

/** A word such as `3f9a61c2`, which no person would pick as a setting. */
const looksRandom = (word: string): boolean =>
  word.length >= 16 || (word.length >= 8 && /\d/.test(word) && /\D/.test(word));

function isSetting(line: string): boolean {
  if (URL_WITH_LOGIN.test(line) || line.split(/[^a-z\d]+/i).some(looksRandom)) return false;
  const [, name, value = ""] = ASSIGNMENT.exec(line) ?? [];
  if (name === undefined) return /^[#;]/.test(line) && !KEY_NAME.test(line);
  return NO_VALUE.test(value) || !(KEY_NAME.test(name) || KEY_NAME.test(value));
}

/** The lines of `text` that may be keys which no committed version has. */
export function newKeyLines(name: string, committed: readonly string[], text: string): string[] {
  const unformatted = (each: string): string => each.replace(/[\s"',]/g, "");
  if (committed.some((each) => unformatted(each) === unformatted(text))) return [];
  const linesOf = (each: string): string[] => each.split("\n").map((line) => line.trim());
  const known = new Set(committed.flatMap(linesOf));
  const added = linesOf(text).filter((line) => !known.has(line) && !BLANK_OR_CONFLICT_MARKER.test(line));
  return added.filter((line) => !SETTINGS_FILE.test(name) || !isSetting(line));
}
