// The items of a map.
import { ConvokeError } from "@convoke/core";
import { messageOf } from "@convoke/core/helpers";

export interface Item {
  readonly value: unknown;
  /** For errors, such as `line 7`. */
  readonly place: string;
}

export interface Input {
  /** May be called again, and gives the same items, whatever has become of the file. */
  items(): Iterable<Item> | AsyncIterable<Item>;
  /** Of a table. */
  readonly columns?: readonly string[];
  readonly delimiter?: string;
  /** What the user should know of how it was read. It is whole once the items have been gone through. */
  readonly remarks?: ReadonlySet<string>;
}

export function badInput(name: string, problem: string, cause?: unknown): ConvokeError {
  return new ConvokeError("invalid_input", `${name}: ${problem}`, { cause });
}

export function linesInput(text: string, name: string, read: (line: string) => unknown): Input {
  function* items(): Generator<Item> {
    let number = 0;
    for (const [line] of text.matchAll(/[^\n]*\n?/g)) {
      const place = `line ${++number}`;
      if (!line.trim()) continue;
      try {
        yield { value: read(line.trim()), place };
      } catch (cause) {
        throw badInput(name, `${place} is not JSON: ${messageOf(cause)}`, cause);
      }
    }
  }
  return { items };
}
