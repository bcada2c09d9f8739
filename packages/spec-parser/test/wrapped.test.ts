import { parseSpec } from "@convoke/spec-parser";
import { expect, test } from "vitest";
import { createWorkspace } from "./helpers.js";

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

const FENCED = "```yaml\n---\ndescription: Sorts buttons.\ntools: [Read]\nmax_turns: some\n---\n```\nSort them.\n";

test.each(["", "# Sorter\n\n"])("front matter in a yaml fence at the top counts, after %j", (title) => {
  const { spec, problems } = parseSpec(`\uFEFF${title}${FENCED}`.replaceAll("\n", "\r\n"), { file: "a.md" });
  expect(spec).toMatchObject({ description: "Sorts buttons.", body: `${title}Sort them.` });
  expect(spec.tools.map(({ written }) => written)).toEqual(["Read"]);
  expect(problems).toMatchObject([{ code: "ignored_setting", line: title ? 7 : 5 }]);
});

test("such a fence further down, or in the lead's file, is a sample", () => {
  expect(parseSpec(`# Agents\n\nWrite them so:\n\n${FENCED}`).spec).toBeUndefined();
  expect(createWorkspace({ "AGENTS.md": `# Agents\n\n${FENCED}` }).catalog().lead.body).toContain(
    "description: Sorts buttons.",
  );
});

test("a sample in a fence, with prose after it, is no agent", () => {
  expect(parseSpec("```md\n---\ndescription: A sample.\n---\n```\nLike that.\n").spec).toBeUndefined();
});
