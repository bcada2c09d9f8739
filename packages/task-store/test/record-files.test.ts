import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { deleteRecords, memoryStore, rebuildRecords, recordPaths } from "@convoke/task-store";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { KEY, temporaryFolder } from "./helpers.js";
import { end, reply, turn, writer } from "./journal.js";

async function rebuilt(dir, key, ...agents) {
  const store = memoryStore();
  const { start } = writer(store, key);
  await start("lead");
  for (const [index, agent] of agents.entries()) await start(`run${index}`, { parentId: "lead", agent });
  await rebuildRecords(store, key, dir);
  return recordPaths(dir, key);
}

test("any agent id gives a file in the session's folder", async () => {
  const { tasks } = await rebuilt(temporaryFolder(), KEY, "flight-agent", "航班", "../a/b:c\0", "𠮷".repeat(300));
  expect(readdirSync(tasks).sort()).toEqual([
    "task-001-flight-agent.json",
    "task-002-航班.json",
    "task-003--a-b-c-.json",
    `task-004-${"𠮷".repeat(48)}.json`,
  ]);
});

test.each(["sess-001", "差旅", "v1.2_a@b+c", "café"])("the session %s keeps its name", (sessionId) => {
  expect(recordPaths("d", { ...KEY, sessionId })).toEqual({
    summary: join("d", `${sessionId}.json`),
    tasks: join("d", sessionId),
  });
});

test("no two keys share a path or leave the folder, whatever the disk folds", async () => {
  const pieces = [
    "a",
    "A",
    ".json",
    ".JSON",
    "ß",
    "ẞ",
    "ss",
    "é",
    "e\u0301",
    "σ",
    "ς",
    "@",
    ".",
    "..",
    "/",
    "con",
    "\ud800",
  ];
  const id = fc.array(fc.constantFrom(...pieces, "长".repeat(90)), { maxLength: 3 }).map((parts) => parts.join(""));
  const key = fc.record({ userId: fc.oneof(fc.constant("default"), id), sessionId: id });
  const keys = fc.uniqueArray(key, { selector: (key) => JSON.stringify(key), minLength: 100, maxLength: 200 });
  const apart = fc.property(keys, (keys) => {
    const paths = keys.flatMap((key) => Object.values(recordPaths("d", key))).map((path) => relative("d", path));
    const folded = paths.map((path) => path.normalize("NFD").toLowerCase().toUpperCase());
    expect(new Set(folded).size).toBe(paths.length);
    expect(paths.filter((path) => basename(path).startsWith("@"))).toEqual([]);
    const names = paths.flatMap((path) => path.split(sep));
    expect(names.filter((name) => /^$|\.$|^con(\.|$)/i.test(name) || Buffer.byteLength(name) > 255)).toEqual([]);
  });
  await fc.assert(apart, { seed: 1, numRuns: 30 });
});

test("deleting a session's records spares its look-alikes", async () => {
  const dir = temporaryFolder();
  const others = [{ sessionId: "trip.json" }, { sessionId: "Trip" }, { userId: "trip" }];
  const kept = await Promise.all(others.map((fields) => rebuilt(dir, { ...KEY, ...fields }, "a")));
  const gone = await rebuilt(dir, KEY, "a");
  await deleteRecords(dir, KEY);
  await deleteRecords(dir, KEY);
  expect(Object.values(gone).filter(existsSync)).toEqual([]);
  expect(kept.flatMap(Object.values).filter(existsSync)).toHaveLength(6);
});

test("calls keep the model's order, whenever their results came", async () => {
  const store = memoryStore();
  const { start, write } = writer(store);
  const result = (callId, at, isError?) => ({ type: "tool-result", callId, at, isError, content: [] });
  await start("lead");
  await start("a", { parentId: "lead" });
  await write("a", turn("Go"), reply(1, "slow", "quick", "refused", "open"));
  await write("a", ...["slow", "quick", "open"].map((callId) => ({ type: "tool-start", callId, at: 10 })));
  await write("a", result("refused", 10, true), result("quick", 15), result("slow", 90), end("cancelled"));
  const dir = temporaryFolder();
  await rebuildRecords(store, KEY, dir);
  const call = (id, fields = {}) => ({ id, name: "look", input: { id }, ...fields });
  expect(JSON.parse(readFileSync(join(dir, "trip/task-001-a.json"), "utf8")).toolCalls).toEqual([
    call("slow", { result: [], isError: false, durationMs: 80 }),
    call("quick", { result: [], isError: false, durationMs: 5 }),
    call("refused", { result: [], isError: true }),
    call("open"),
  ]);
});

test("an unknown session makes no files, and a folder that cannot be made is named", async () => {
  const dir = join(temporaryFolder(), "tasks");
  await expect(rebuildRecords(memoryStore(), KEY, dir)).rejects.toMatchObject({ code: "session_not_found" });
  expect(existsSync(dir)).toBe(false);
  writeFileSync(dir, "");
  await expect(rebuilt(dir, KEY)).rejects.toMatchObject({
    code: "store_failed",
    message: expect.stringContaining(dir),
  });
});

test.each([100, 101, 250])("the files of a session hold each of its %i turns once", async (count) => {
  const [dir, store] = [temporaryFolder(), memoryStore()];
  const { start, write } = writer(store);
  const prompts = Array.from({ length: count }, (_, at) => `Message ${at}`);
  await start("lead");
  await write("lead", ...prompts.flatMap((prompt) => [turn(prompt), end("completed")]));
  await rebuildRecords(store, KEY, dir);
  const read = (file) => JSON.parse(readFileSync(join(dir, file), "utf8"));
  const { earlierTurns = [], turns } = read("trip.json");
  expect(turns).toHaveLength(count % 100 || 100);
  expect([...earlierTurns.flatMap((file) => read(file).turns), ...turns].map(({ prompt }) => prompt)).toEqual(prompts);
});
