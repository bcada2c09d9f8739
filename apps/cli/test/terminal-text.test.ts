import { NO_USAGE } from "@convoke/core/helpers";
import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { followAgents } from "../src/terminal/agents.js";
import { markdownLines } from "../src/terminal/markdown.js";
import { createTranscript, messageLines } from "../src/terminal/transcript.js";
import { treeLines } from "../src/terminal/tree.js";

// Without colours of our own, any control character that is left comes from the text.
vi.stubEnv("FORCE_COLOR", "0");

const ESC = "\u001b";
const RESET = new RegExp(`${ESC}\\[(?:(?:0|2\\d|39);?)+m`, "g");
const PIECES = [
  ...[ESC, `${ESC}[`, "2J", `${ESC}[5A`, `${ESC}[8m`, `${ESC}c`, `${ESC}]`, "8;;http://x.test/", "\u0007", `${ESC}\\`],
  ...[
    `${ESC}]8;;http://x.test/\u0007`,
    `${ESC}]52;c;eA==\u0007`,
    `${ESC}]1337;File=:eA==\u0007`,
    `${ESC}_Ga=T;eA==${ESC}\\`,
  ],
  ...[`${ESC}_pi:c\u0007`, "\u009b2J", "\u009d8;;", "\r", "\b", "\v", "\f", "\t", "\u0085", "\u202e", "\ud83d"],
  ...["&#27;", "&#x1b;[2J", "&#155;", "&#13;", "&#x202e;", "&#9;", "&#10;", "&Tab;", "&amp;#27;", "&", "#27;", "%1b"],
  ...[
    "[a](http://x.test/)",
    "![a](http://x.test/a.png)",
    "![a](data:image/png;base64,eA==)",
    "<http://x.test>",
    "[a](",
    ")",
  ],
  ...[
    "http://x.test/",
    "a@x.test",
    "<img src=x>",
    "[r]: file:///etc\n\n[r]",
    "\n",
    "\n\n",
    "```\n",
    "`",
    "**",
    "# ",
    "> ",
    "- ",
  ],
  ...["|a|b|\n|-|-|\n|", "|", "$$", "\\", "中文字符", "👩‍👩‍👧", "word ", "x".repeat(90)],
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(""));

/** All that the terminal shows of a turn in which an agent and its tools say `said`, streamed in pieces of `step`. */
function shown(said, step, columns) {
  const size = { columns, rows: 30 };
  const lines = messageLines(said, columns);
  const transcript = createTranscript({
    keep: (kept) => lines.push(...kept),
    columns: () => columns,
    keepsAnswers: true,
  });
  const agents = followAgents([]);
  let seq = 0;
  function emit(body, isStored = true) {
    const event = { runId: "lead", ...body, ...(isStored && { seq: ++seq, at: seq }) };
    agents.take(event);
    if (event.runId === "lead") transcript.take(event);
    lines.push(...transcript.liveLines(size), ...treeLines(agents.view(), size));
  }
  function stream(body) {
    for (let at = 0; at < said.length; at += step) emit({ ...body, text: said.slice(at, at + step) }, false);
  }
  const content = [{ type: "text", text: said }];
  emit({ type: "run-start", agent: said, task: said, number: 0 });
  emit({ type: "run-start", runId: "child", parentId: "lead", agent: said, task: said, number: 1 });
  stream({ type: "text-delta" });
  emit({ type: "reply", message: { content } });
  emit({ type: "retry", reason: said, withdraws: 1 });
  for (const [index, name] of ["shell", "edit_file", "todo", said].entries()) {
    emit({ type: "tool-start", callId: "c", name, input: { path: said, old_text: "old", new_text: said } });
    if (index === 0) stream({ type: "tool-output", callId: "c" });
    emit({ type: "tool-result", callId: "c", name, content, isError: (said.length + index) % 3 === 0 });
    lines.push(...transcript.previousResult());
  }
  emit({ type: "run-end", runId: "child", status: "failed", usage: NO_USAGE, reason: said, text: said });
  return lines;
}

test("no text of an agent or a tool reaches the terminal as a control, a link or an image, or is too wide", async () => {
  const property = fc.property(
    text,
    fc.integer({ min: 1, max: 40 }),
    fc.constantFrom(20, 79, 199),
    (said, step, columns) => {
      const lines = [...new Set(shown(said, step, columns))];
      // The library ends the colours of a line that it wraps or cuts, whether it had any or not.
      const unsafe = lines.filter((line) => /[\p{Cc}\u202a-\u202e\u2066-\u2069]/u.test(line.replace(RESET, "")));
      expect([unsafe, lines.filter((line) => visibleWidth(line) > columns)]).toEqual([[], []]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a link's address is written out, and Markdown that would hang or overflow the parser is shown as it is", () => {
  expect(shown("[your bank](http://x.test/)", 99, 79)).toContain("your bank (http://x.test/)");
  expect(shown(`${">".repeat(5000)} deep`, 9999, 79).join("")).toContain("deep");
  expect(markdownLines(`${"*a ".repeat(30_000)}**end**`, 79, 50).join("")).toContain("**end**");
});

function streamed(text, step, ending) {
  const kept = [];
  const transcript = createTranscript({ keep: (lines) => kept.push(...lines), columns: () => 60, keepsAnswers: true });
  for (let at = 0; at < text.length; at += step)
    transcript.take({ type: "text-delta", text: text.slice(at, at + step) });
  const early = [...kept];
  transcript.take(ending ?? { type: "reply", message: { content: [{ type: "text", text }] } });
  return { early, kept };
}

test("a reply that is printed block by block looks as it does whole", async () => {
  const blocks = fc.shuffledSubarray([
    "# 标题",
    "Some **words**.\nMore.",
    "```js\na\n\nb\n```",
    "````md\n```\n\n# no heading\n````",
    "~~~\n```\n\nc\n~~~",
    "1. one\n\n   ```\n   x\n\n   ```\n2. two",
    "|a|b|\n|-|-|\n|1|2|",
    "```inline``` code",
    "> quoted",
  ]);
  const property = fc.property(blocks, fc.integer({ min: 1, max: 50 }), (parts, step) => {
    const text = ["First.", ...parts, "Last."].join("\n\n");
    const { early, kept } = streamed(text, step);
    expect(kept).toEqual(["", ...markdownLines(text, 60)]);
    expect(kept.slice(early.length)).toEqual(["", "Last."]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a printed block is not lost or left standing: a late link definition is shown, and a retry is named", () => {
  expect(streamed("See [it][1].\n\n[1]: http://x.test/", 3).kept).toContain("[1]: http://x.test/");
  expect(streamed("One.\n\nTw", 3, { type: "retry", reason: "cut" }).kept.at(-1)).toMatch(/withdrawn: cut/);
});
