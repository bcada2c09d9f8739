import { parseSpec } from "@convoke/spec-parser";
import * as fc from "fast-check";
import { expect, test } from "vitest";

const key = fc.constantFrom("name", "description", "model", "tools", "color", "null", "True", "constructor", "x-1");
const scrap = fc.constantFrom(
  ..."aé航1 :#,'\"\\[]{}&*!|>%@-?~\t\u00a0\u0085\u2028\ufeff",
  "Read",
  "true",
  "NULL",
  ": ",
);
const value = fc
  .tuple(fc.constantFrom("", "", '"', "'"), fc.constantFrom("", "a", "Read"), fc.array(scrap, { maxLength: 3 }))
  .map(([quote, first, rest]) => `${quote}${first}${rest.join("")}${quote}`);

test("lines of simple text mean what they mean in any other front matter", async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(key, value), { maxLength: 3 }), (pairs) => {
      const lines = pairs.map((pair) => pair.join(": "));
      if (!pairs.some(([name]) => name === "description")) lines.push("description: Reads logs.");
      // Only the YAML library reads a number.
      const withFirst = (line) => parseSpec(`---\n${line}\n${lines.join("\n")}\n---\nBody`, { file: "a.md" });
      expect(withFirst("mode: a")).toEqual(withFirst("mode: 1"));
    }),
    { seed: 20270102, numRuns: 1500 },
  );
});
