import { parseSpec } from "@convoke/spec-parser";
import { expect, test } from "vitest";

const parse = (lines) => parseSpec(`---\ndescription: Sorts buttons.\n${lines}\n---\nSort them.`, { file: "a.md" });

test.each([
  ["tools: [\n  'Read',\n  'Grep',\n]", "tools: [Read, Grep]"],
  ["tools: ['Read'\t,\t'Grep'\t]", "tools: [Read, Grep]"],
  ["tools: {\n  write: false\n} # no writing", "tools: {write: false}"],
  ["tools:\n  allow: [\n    Read\n  ]\n  deny: [Grep]", "tools: {allow: [Read], deny: [Grep]}"],
  ["launch:\n  args: [\n    'x'\n  ]\n  tools: ['*']\ntools: [Read]", "launch: x\ntools: [Read]"],
])("a list or map may be laid out as JSON is: %j", (spread, compact) => {
  expect(parse(compact).problems).toEqual([]);
  expect(parse(spread)).toEqual(parse(compact));
});

test.each(["\u0007tools: [Read]", "to\u001bols: [Read]", "tools: [Re\u0094ad]"])(
  "a control character hides nothing: %j",
  (line) => {
    expect(parse(line)).toEqual(parse("tools: [Read]"));
  },
);
