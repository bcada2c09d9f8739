import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { defineTool } from "@convoke/runtime";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sessionId, workspaceWith } from "./setup.js";

async function mapping(files, answer, options) {
  const made = await workspaceWith(files, answer, options);
  async function map(given, choices) {
    const rows = [];
    const source = { map: { agent: "general", cwd: made.workspace, ...given } };
    return { ...(await made.runtime.workflow(source, { onRow: (row) => rows.push(row), ...choices })), rows };
  }
  const read = (name) => readFileSync(join(made.workspace, name), "utf8");
  return { ...made, map, read };
}

const CLEAN = 'Id,Body\n1,"Crash, twice"\n2,"Zwei\nZeilen ""größer"""\n';
const ITEMS = [
  { Id: "1", Body: "Crash, twice" },
  { Id: "2", Body: 'Zwei\nZeilen "größer"' },
];
const semicolons = 'Id;Body\n1;Crash, twice\n2;"Zwei\nZeilen ""größer"""\n';
const tabs = semicolons.replaceAll(";", "\t");

test.for([
  ["clean", "t.csv", CLEAN],
  ["with a byte order mark and CRLF", "t.csv", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["with CR", "t.csv", CLEAN.replaceAll("\n", "\r")],
  ["with semicolons", "t.csv", semicolons],
  ["with a sep= line", "t.csv", `sep=;\n${semicolons}`],
  ["with tabs", "t.tsv", tabs],
  ["as Excel's Unicode text", "t.txt", Buffer.from(`\ufeff${tabs}`, "utf16le")],
  [
    "with empty rows and columns",
    "t.csv",
    ',,\nId,Body,,\n\n1,"Crash, twice",,\n,,,\n2,"Zwei\nZeilen ""größer""",,\n , \n',
  ],
  ["with spaces after commas", "t.csv", 'Id, Body\n1, "Crash, twice" \n2, "Zwei\nZeilen ""größer"""'],
  ["under a title", "t.CSV", `Tickets of May\n\n${CLEAN}`],
  ["as JSON", "t.json", JSON.stringify(ITEMS, null, 2)],
  ["as JSON in an object", "t.json", JSON.stringify({ count: 2, errors: [], links: [{ to: "x" }], data: ITEMS })],
  ["as JSON that is named JSON Lines", "t.jsonl", JSON.stringify(ITEMS, null, 2)],
  ["as JSON Lines that are named JSON", "t.json", ITEMS.map((item) => JSON.stringify(item)).join("\n")],
  ["as JSON Lines", "t.jsonl", `\ufeff${ITEMS.map((item) => JSON.stringify(item)).join("\r\n\r\n")}`],
])("a table %s gives the same items", async ([, input, text]) => {
  const { map, asked } = await mapping({ [input]: text });
  const { rows } = await map({ input, task: 'Tag {body} as {"tag": 1} {{x}}' });
  expect(rows.map(({ item }) => item)).toEqual(ITEMS);
  expect(asked()).toEqual(ITEMS.map(({ Body }) => `Tag ${Body} as {"tag": 1} {x}`));
});

test.for([
  ["t.csv", "Body\nOne, two; three\n", "One, two; three"],
  ["t.csv", 'Id,Body\n1,A 5" disk {Id}\n', 'A 5" disk {Id}'],
  ["t.csv", "Body\nId,Body\n1,a\n", "a"],
  ["t.csv", "Cost, net;Body\n1,5;x\n", "x"],
  ["t.jsonl", '{"Body":12345678901234567890}', "12345678901234567890"],
  ["t.jsonl", '{"Body":1234567890.123456789}', "1234567890.123456789"],
  ["t.json", '[{"Body":1.50,"Id":12345678901234567890}]', "1.5"],
  ["t.txt", '{"Body":"a","more":[{"Body":"b"}]}', "a"],
])("%s with %j is read as written", async ([input, text, body]) => {
  const { map, asked } = await mapping({ [input]: text });
  await map({ input, task: "{Body}" });
  expect(asked()).toEqual([body]);
});

test.for([
  ["t.csv", "Id,Text\n1,a\n", 'the task has {Body}, and the table has no such column. Line 1 has: "Id", "Text".'],
  ["t.csv", "Id,Body\n1,a\n2,b, c\n", "line 3 has 3 cells, and the header has 2"],
  ["t.csv", "Id,Body,\n1,a\n2,b, c\n", "line 3 has 3 cells, and the header has 2"],
  ["t.csv", "Id,Body,\n1,a,\n2,b, c,\n", "line 3 has 4 cells, and the header has 2"],
  ["t.csv", "Id,Body,\n1,a, b\n2,b, c\n", "a column with text needs a name"],
  ["t.csv", "Id,Body\n1,a\nb\n", "line 3 has 1 cells"],
  ["t.csv", "Id,Body,\n1,a,note\n2,b, c,\n", "line 2 has 3 cells"],
  ["t.tsv", '"Id"\t"Body"\n1\t"a" b\n', "with each quote doubled"],
  ["t.csv", "1,a\n2,b\n", "If that is data, add a header row"],
  ["t.csv", 'Id,Body\n1,"a\n2,b\n', "Quote Not Closed"],
  ["t.csv", "Id,Kind\n1,body\n2,head\n", "the table has no such column. Line 1 has"],
  ["t.csv", "Body,Body\n1,a\n", 'two columns are named "Body"'],
  ["t.csv", Buffer.from("Body\ngröße", "latin1"), "not UTF-8 text"],
  ["t.csv", "Id,Body\n", "it has no items"],
  ["t.xlsx", "PK", "a workbook cannot be read"],
  ["t.jsonl", '{"Body":"a"}\n{"Text":"b"}', "line 2 has no field {Body}. It has: {Text}."],
  ["t.jsonl", '{"Body":"a"}\n{"Body"', "line 2 is not JSON"],
  ["t.json", '{"items":[]}', "it has no items"],
  ["t.json", '{"count":0}', "must hold a JSON array"],
  ["t.json", '{"items":[{"Text":"a"}]}', "element 1 has no field {Body}"],
  ["t.json", '{"new":[{"Body":"a"}],"old":[{"Body":"b"}]}', 'which of its arrays has the items: "new", "old"'],
  ["t.json", '{"Body":"a","replies":[{"Body":"b"}]}', "the object has the task's fields itself"],
  ["t.json", '[{"Body":NaN}]', "neither JSON nor JSON Lines"],
])("%s with %j is refused before any call", async ([input, text, words]) => {
  const { map, asked } = await mapping({ [input]: text });
  await expect(map({ input, task: "Tag {Body}" })).rejects.toThrow(words);
  expect(asked()).toEqual([]);
});

test("any text goes through a table and back, and no cell becomes a formula", async () => {
  const { map, write, read } = await mapping({}, (task) => task.slice(1, -1) || "=empty");
  const cell = fc.string({ unit: fc.constantFrom(..."=+-@ \t\n,;\"'|a1é{}") });
  const tables = fc.tuple(fc.array(cell, { minLength: 1, maxLength: 5 }), fc.constantFrom(",", ";", "\t"));
  await fc.assert(
    fc.asyncProperty(tables, async ([cells, delimiter]) => {
      const lines = cells.map((text, at) => `${at}${delimiter}"${text.replaceAll('"', '""')}"`);
      write("t.csv", [`Id${delimiter}Body`, ...lines].join("\r\n"));
      const { rows } = await map({ input: "t.csv", task: "[{Body}]", out: "out.csv" });
      expect(rows.map(({ item }) => item.Body)).toEqual(cells);
      const written = parse(read("out.csv"), { bom: true, columns: true, delimiter: delimiter === ";" ? ";" : "," });
      for (const [at, { Body }] of written.entries())
        expect(Body.replaceAll("'", "")).toBe(cells[at].replaceAll("'", ""));
      for (const piece of read("out.csv").split(/[;,\t\n]/)) expect(piece).not.toMatch(/^[ "]*=/);
      for (const text of written.flatMap(Object.values)) expect(text).not.toMatch(/^\s*(?:[=+@]|-(?![\d.,]+$))/);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a title that may be a header is refused, and a TSV cell that may be rows is pointed out", async () => {
  const { map, warnings } = await mapping({ "t.csv": "May\nId,Body\n1,a\n", "t.tsv": 'Id\tBody\n1\t"a\n2\t5"\n' });
  await expect(map({ input: "t.csv", task: "{item}" })).rejects.toThrow("line 1 may be a title");
  await map({ input: "t.tsv", task: "{Body}" });
  expect(warnings).toEqual([expect.stringContaining("ends on line 3 holds tabs and line breaks")]);
});

test.for([[['"No," she said', '"Yes"']], [['"Half a quote', "plain", 'a 5" disk']], [["plain", '"Never closed']]])(
  "a TSV file with no quoting keeps the quotes of %j",
  async ([bodies]) => {
    const { map, warnings } = await mapping({ "t.tsv": `Id\tBody\n${bodies.map((body) => `1\t${body}\n`).join("")}` });
    const { rows } = await map({ input: "t.tsv", task: "{Body}" });
    expect(rows.map(({ item }) => item.Body)).toEqual(bodies);
    expect(warnings).toEqual([expect.stringContaining("all are read as text")]);
  },
);

test("the last columns need no name, and a padded title is still no header", async () => {
  const { map, warnings } = await mapping({
    "t.csv": "Id,Body,,\n1,a,,\n2,b,note,\n",
    "u.csv": "Sales,May,\nId,Body,N\n1,a,2\n",
  });
  expect((await map({ input: "t.csv", task: "{Body}" })).rows.map(({ item }) => item)).toEqual([
    { Id: "1", Body: "a", "column 3": "" },
    { Id: "2", Body: "b", "column 3": "note" },
  ]);
  expect(warnings).toEqual([]);
  await expect(map({ input: "u.csv", task: "{item}" })).rejects.toThrow("line 2 has 3 cells");
});

test("a task that names no field does not take an answer's errors for its empty data", async () => {
  const { map } = await mapping({ "t.json": '{"data":[],"errors":[{"message":"Denied"}]}' });
  await expect(map({ input: "t.json" })).rejects.toThrow('which of its arrays has the items: "data", "errors"');
});

test("rows that are mapped again and again keep one name for each column", async () => {
  const { map, read } = await mapping({ "0.csv": "Body\na\n" });
  for (const at of [0, 1, 2]) await map({ input: `${at}.csv`, task: "{Body}", out: `${at + 1}.csv` });
  const [names] = parse(read("3.csv"), { bom: true });
  expect(names.filter((name) => name.endsWith("output"))).toEqual(["item.item.output", "item.output", "output"]);
});

test("a table of results has a column for each field of the answers", async () => {
  const { map, read } = await mapping({ "t.csv": "status,Body\nopen,a\n" }, () => '{"tag":"bug","n":-2}');
  const output = { type: "object", properties: { tag: { type: "string" }, n: { type: "number" } } };
  await map({ input: "t.csv", task: "{Body}", out: "out.csv", output });
  expect(parse(read("out.csv"), { bom: true })).toEqual([
    ["index", "item.status", "Body", "status", "output", "output.tag", "output.n", "reason"],
    ["0", "open", "a", "completed", '{"tag":"bug","n":-2}', "bug", "-2", ""],
  ]);
  await expect(map({ input: "t.csv", task: "{Body}", out: "t.csv" })).rejects.toThrow("it holds the items");
});

test("a map that stops early writes every row, and a resume does only the rest", async () => {
  let isRefused = true;
  const answer = (task) => (task === "b" && isRefused ? { fault: { status: 401 } } : `did ${task}`);
  const { map, read, runtime, asked, workspace, write } = await mapping({ "t.txt": "a\nb\nc\n" }, answer, {
    limits: { maxConcurrency: 1 },
  });
  await map({ input: "t.txt", out: "out.jsonl" }, { sessionId });
  const rows = () => read("out.jsonl").trim().split("\n").map(JSON.parse);
  expect(rows()).toEqual([
    { index: 0, item: "a", status: "completed", output: "did a" },
    { index: 1, item: "b", status: "failed", output: null, reason: expect.any(String) },
    { index: 2, item: "c", status: "failed", output: null, reason: expect.any(String) },
  ]);
  isRefused = false;
  expect((await runtime.resume(sessionId)).status).toBe("completed");
  expect(rows().map(({ output }) => output)).toEqual(["did a", "did b", "did c"]);
  expect(asked()).toEqual(["a", "b", "b", "c"]);
  isRefused = true;
  write("t.txt", "b");
  expect((await map({ input: "t.txt", out: "out.jsonl" })).status).toBe("failed");
  expect(rows().map(({ output }) => output)).toEqual(["did a", "did b", "did c"]);
  expect(readdirSync(workspace).filter((name) => name.startsWith("out"))).toEqual(["out.jsonl"]);
});

test("a limit projects the whole cost, and the full run keeps those items", async () => {
  const answer = () => ({ text: "ok", usage: { inputTokens: 1000, outputTokens: 0 } });
  const models = { "scripted/one": { input: 2, output: 2 } };
  const { map, asked } = await mapping({ "t.txt": [..."abcdefghij"].join("\n") }, answer, { models });
  const { output } = await map({ input: "t.txt", limit: 2 }, { sessionId });
  expect(output).toMatchObject({ items: 10, rows: 2, projected: { tokens: 10_000, cost: expect.closeTo(0.02) } });
  await map({ input: "t.txt" }, { sessionId });
  expect(asked()).toEqual([..."abcdefghij"]);
});

test("a file counts as changed only since its agent ended", async () => {
  const port = defineTool({ name: "port", description: "Ports.", execute: () => made.write("src/a.ts", "ported") });
  const answer = (task, { turn }) => (task === "src/a.ts" && turn === 0 ? { calls: [{ name: "port" }] } : "Done.");
  const files = { "src/a.ts": "a", "src/[b].ts": "b", "src/b.test.ts": "", "src/node_modules/c.ts": "" };
  const made = await mapping(files, answer, { tools: [port] });
  const again = async () => {
    await made.map({ files: ["src/**/*.ts", "!**/*.test.ts"] }, { sessionId });
    return [...new Set(made.asked())].sort();
  };
  expect(await again()).toEqual(["src/[b].ts", "src/a.ts"]);
  expect(await again()).toEqual([]);
  made.write("src/[b].ts", "edited");
  made.write("src/new.ts", "");
  expect(await again()).toEqual(["src/[b].ts", "src/new.ts"]);
  expect(await again()).toEqual([]);
});

test.for(["o.csv", "o.tsv", "o.json", "o.jsonl"])("%s replaces earlier rows, and nothing else", async (out) => {
  const { map, read, write, asked } = await mapping({ "t.csv": CLEAN });
  const run = () => map({ input: "t.csv", task: "{Body}", out });
  write(out, "index,notes\n");
  await expect(run()).rejects.toThrow("it holds something that no map wrote");
  expect([read(out), asked()]).toEqual(["index,notes\n", []]);
  write(out, "");
  expect([(await run()).status, (await run()).status]).toEqual(["completed", "completed"]);
});

test.for(["o.csv", "o.tsv", "o.json", "o.jsonl"])("a trial does not replace the fuller %s", async (out) => {
  const { map, read, asked } = await mapping({ "t.csv": CLEAN });
  const run = (limit) => map({ input: "t.csv", task: "{Body}", out, limit });
  for (const limit of [1, 1, 2, undefined]) expect((await run(limit)).status).toBe("completed");
  const [rows] = [read(out), asked()];
  await expect(run(1)).rejects.toThrow("it holds more than the 1 of this trial");
  expect([read(out), asked()]).toEqual([rows, []]);
});

const numbered = (count) => Array.from({ length: count }, (_, index) => index).join("\n");

test("a resume gets past items that always fail", async () => {
  const answer = (task) => (Number(task) < 200 && Number(task) % 2 ? { fault: { status: 400 } } : "ok");
  const { map, write } = await mapping({ "t.txt": numbered(200) }, answer);
  await map({ input: "t.txt" }, { sessionId });
  write("t.txt", numbered(400));
  expect((await map({ input: "t.txt" }, { sessionId })).output).toMatchObject({ rows: 400, completed: 300 });
});

test("items that always get a 500 are no outage while others get replies", async () => {
  const answer = (task) => (task === "0" ? { fault: { status: 500 } } : { text: "ok", delayMs: 10 });
  const retry = { attempts: 2, delayMs: 200, outageMs: 600_000 };
  const { map } = await mapping({ "t.txt": numbered(20) }, answer, { retry });
  expect((await map({ input: "t.txt" }, { limits: { maxConcurrency: 2 } })).output.completed).toBe(19);
});

test("numbers in answers keep their value: long integers, and decimals beside semicolons", async () => {
  const output = { type: "object", properties: { id: { type: "integer" }, share: { type: "number" } } };
  const answer = () => '{"id":1879234567890123457,"share":-0.125}';
  const { map, read } = await mapping({ "t.csv": "Body;Sum\na;-1.234,50\n" }, answer);
  for (const out of ["o.csv", "o.jsonl"]) await map({ input: "t.csv", task: "{Body}", output, out });
  expect(parse(read("o.csv"), { bom: true, delimiter: ";", columns: true })).toMatchObject([
    { Sum: "-1.234,50", "output.id": "1879234567890123457", "output.share": "-0,125" },
  ]);
  expect(read("o.jsonl")).toContain(`"output":${answer()}`);
});

test.for([
  [{ type: "str" }, "$.type must be one of"],
  [{ type: "object", properties: { a: "integer" } }, "$.properties.a must be a schema"],
  [{ type: "array", items: { enum: "wish" } }, "$.items.enum must be a list"],
  [{ $ref: "cat.json" }, "must point to a part of this schema"],
  [{ items: { $ref: "#/components/schemas/Tag" } }, "$.items.$ref must point"],
  [{ type: "string", pattern: "(?P<x>a)" }, "$.pattern must be one"],
  [{ properties: { a: ["bug", "wish"] } }, "$.properties.a must be a schema"],
  [{ name: "tag", schema: { type: "object" } }, "any answer would fit"],
])("the schema %j is refused before any call", async ([schema, message]) => {
  const { map, asked } = await mapping({ "t.txt": "a", "s.json": JSON.stringify(schema) });
  await expect(map({ input: "t.txt", output: "s.json" })).rejects.toThrow(message);
  expect(asked()).toEqual([]);
});

test("a resume in a copy of the project takes its edited schema, and writes its own rows", async () => {
  const files = { "t.txt": "a", "s.json": '{"enum":["bug"]}' };
  const { map, workspace, store } = await mapping(files, () => '"wish"');
  expect((await map({ input: "t.txt", output: "s.json", out: "o.jsonl" }, { sessionId })).status).toBe("failed");
  const copy = await workspaceWith({}, () => '"wish"', { store });
  cpSync(join(workspace, "t.txt"), join(copy.workspace, "t.txt"));
  copy.write("s.json", '{"enum":["bug","wish"]}');
  expect((await copy.runtime.resume(sessionId)).status).toBe("completed");
  const statuses = [workspace, copy.workspace].map((root) => JSON.parse(readFileSync(join(root, "o.jsonl"))).status);
  expect(statuses).toEqual(["failed", "completed"]);
});

test("rows are not written over a person's corrections, a file saved meanwhile, or more answers", async () => {
  let meanwhile = (_task) => {};
  const { map, read, write, runtime } = await mapping({ "t.txt": numbered(9) }, (task) => meanwhile(task) ?? "bug");
  await map({ input: "t.txt", out: "o.csv" }, { sessionId });
  const whole = read("o.csv");
  const stop = new AbortController();
  meanwhile = (task) => void (task === "3" && stop.abort());
  const stopped = await map({ input: "t.txt", out: "o.csv" }, { signal: stop.signal, limits: { maxConcurrency: 1 } });
  expect([stopped.rows[0].status, read("o.csv")]).toEqual(["completed", whole]);

  write("o.csv", whole.replace("bug", "wish"));
  expect((await runtime.resume(sessionId)).reason).toContain("has changed since this session wrote it");
  meanwhile = () => write("mine.csv", "mine");
  expect((await map({ input: "t.txt", out: "mine.csv" })).reason).toContain("something that no map wrote");
  expect([read("o.csv"), read("mine.csv")]).toEqual([whole.replace("bug", "wish"), "mine"]);
});

test("a map over files takes neither its own rows nor Convoke's records", async () => {
  const { map } = await mapping({ "a.json": "{}", "agents/main/tasks/s/t.json": "{}" });
  for (const _ of [1, 2]) {
    const { rows } = await map({ files: ["**/*.json"], out: "o.json" });
    expect(rows.map(({ item }) => item.path)).toEqual(["a.json"]);
  }
});

test("a reply to a request from before an outage does not end the wait for it", async () => {
  const endsAt = Date.now() + 1000;
  function answer(task) {
    if (task === "0") return { text: "ok", delayMs: 150 };
    return Date.now() < endsAt ? { fault: { status: 500 }, delayMs: 20 } : "ok";
  }
  const { map } = await mapping({ "t.txt": numbered(5) }, answer, {
    retry: { attempts: 2, delayMs: 60, outageMs: 9000 },
  });
  await map({ input: "t.txt", limit: 1 });
  expect((await map({ input: "t.txt" })).output.completed).toBe(5);
});

test.for([
  { $id: "T0", type: "array", items: { $ref: "T0" } },
  { $ref: "#/$defs/a~1b", $defs: { "a/b": { type: "array", items: [{ type: "string" }] } } },
  { type: "array", required: undefined },
  { required: ["a"] },
  { items: { $id: "inner", items: { $ref: "#/$defs/s" }, $defs: { s: { type: "string" } } } },
])("the schema %j is taken", async (output) => {
  const { map } = await mapping({ "t.txt": "a" }, () => "[]");
  expect((await map({ input: "t.txt", output })).status).toBe("completed");
});

test.for(["o.csv", "o.json", "o.jsonl"])(
  "a stop with more answers replaces %s, whatever the items say",
  async (out) => {
    const table = `Id,status\n${numbered(9).replace(/$/gm, ",completed")}`;
    let [stop, last] = [];
    const { map } = await mapping({ "t.csv": table }, (task) => (task === last && stop.abort()) || "a\u2028b");
    const written = [];
    for (last of ["2", "6", "4"]) {
      stop = new AbortController();
      const choices = { signal: stop.signal, limits: { maxConcurrency: 1 } };
      written.push(Boolean((await map({ input: "t.csv", task: "{Id}", out }, choices)).output.out));
    }
    expect(written).toEqual([true, true, false]);
  },
);

test("a copy of a project has its own files and keeps its budget, however the paths were given", async () => {
  const { workspace, store } = await mapping({ "t.txt": numbered(5) });
  const linked = join((await workspaceWith({})).workspace, "link");
  symlinkSync(workspace, linked);
  const { runtime } = await workspaceWith({}, undefined, { store, workspace: linked });
  const map = { agent: "general", cwd: join(linked, ".."), input: "link/t.txt", out: join(linked, "o.csv") };
  await runtime.workflow({ map }, { sessionId, limits: { maxAgents: 2, maxConcurrency: 1 } });
  const rows = readFileSync(join(workspace, "o.csv"), "utf8");
  const copy = await workspaceWith({ "t.txt": numbered(7), "o.csv": rows }, undefined, { store });
  expect(await copy.runtime.resume(sessionId)).toMatchObject({ status: "limit", output: { items: 7 } });
  copy.write("o.csv", rows.replace("did", "corrected"));
  expect((await copy.runtime.resume(sessionId)).reason).toContain("has changed since");
  expect(readFileSync(join(workspace, "o.csv"), "utf8")).toBe(rows);
});

test("a map that was started in a subfolder resumes there, and a failed write names its cause", async () => {
  const { map, runtime, workspace, read } = await mapping({ "sub/t.txt": numbered(3) });
  const given = { cwd: join(workspace, "sub"), input: "t.txt", out: "../o.jsonl" };
  await map(given, { sessionId, limits: { maxAgents: 1 } });
  await runtime.resume(sessionId, { limits: { maxAgents: 9 } });
  expect(read("o.jsonl").match(/"completed"/g)).toHaveLength(3);
  expect((await map({ ...given, out: `${"x".repeat(245)}.csv` })).reason).toContain("ENAMETOOLONG");
});
