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

test("an alias in a restriction is followed, or else the file is refused", () => {
  expect(parse("x: &deny [Bash]\ndisallowedTools: *deny").spec.disallowedTools).toMatchObject([{ names: ["shell"] }]);
  for (const above of ["x: &deny [\n  Bash\n]", "x: &deny [Bash]\nbad: a: b"]) {
    for (const key of ["disallowedTools", "tools", "subagents", "hooks"]) {
      const { spec, problems } = parse(`${above}\n${key}: *deny`);
      expect([spec, problems]).toMatchObject([undefined, [{ message: expect.stringContaining("alias") }]]);
    }
  }
});

test("aliases that run away are refused, also in keys that are read one by one", () => {
  const tenfold = (level) => `&a${level + 1} [${Array(10).fill(`*a${level}`)}]`;
  const { problems } = parse(`bad: a: b\nx: [&a0 [x], ${[0, 1, 2, 3].map(tenfold)}]`);
  expect(problems).toMatchObject([{ severity: "error", message: expect.stringContaining("aliases") }]);
});
