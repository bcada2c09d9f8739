import { stripVTControlCharacters } from "node:util";

/**
 * Removes the characters that could move the cursor, or recolour or reorder text, in a terminal. Tabs and line feeds
 * stay.
 */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\t\n])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "");
}

/** Like `plainText`, but on one line and cut to `length` characters. */
export function plainLine(text: string, length = 100): string {
  const characters = [
    ...plainText(text.slice(0, length * 8))
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

/** Quotes text as one word of a script, for any POSIX shell. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Quotes text as one word of a command for a person to copy. What a terminal would not show is written as escapes. */
export function shellWord(text: string): string {
  if (/^[\w./@+:-]+$/.test(text)) return text;
  const bytesOf = (char: string): string => Buffer.from(char).toString("hex").replace(/../g, "\\x$&");
  return shellQuote(text).replace(/[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, (char) => `'$'${bytesOf(char)}''`);
}
