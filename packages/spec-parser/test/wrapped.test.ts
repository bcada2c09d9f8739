import { parseSpec } from "@convoke/spec-parser";
import { expect, test } from "vitest";

const FILE = "---\ndescription: Sorts buttons.\ntools: [Read]\n---\nSort them:\n```sh\nsort\n```\n";

test.each(["```chatagent", "````markdown", "```"])("a whole file inside %s reads as it does bare", (opening) => {
  const wrapped = `${opening}\n${FILE}\n${opening.replace(/\w/g, "")}\n`.replaceAll("\n", "\r\n");
  expect(parseSpec(wrapped, { file: "a.md" })).toEqual(parseSpec(FILE, { file: "a.md" }));
});

test.each(["```chatmode", "````chatagent"])(
  "a file that opens %s and never closes it reads as it does bare",
  (opening) => {
    const file = `${FILE}Then count them.\n`;
    expect(parseSpec(`${opening}\n${file}`, { file: "a.md" })).toEqual(parseSpec(file, { file: "a.md" }));
  },
);

test("a sample in a fence, with prose after it, is no agent", () => {
  expect(parseSpec("```md\n---\ndescription: A sample.\n---\n```\nLike that.\n").spec).toBeUndefined();
});
