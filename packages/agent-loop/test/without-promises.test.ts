// Plugins and stores in plain JavaScript often answer or throw at once, where the types ask for a promise.
import { memoryStore } from "@convoke/task-store";
import { expect, test } from "vitest";
import { calls, setup, tool } from "./setup.js";

const chaining = {
  name: "chaining",
  wrapRun: (_run, next) => next().then((outcome) => outcome),
  wrapModel: (_run, call, next) => next(call).then((reply) => reply),
  wrapTool: (_run, call, next) =>
    next(call).catch((error) => ({ content: [{ type: "text", text: `caught ${error.message}` }] })),
};
const text = (text) => [{ type: "text", text }];

test.each([
  ["wrapRun", () => ({ status: "completed", text: "cached" })],
  ["wrapModel", () => ({ message: { role: "assistant", content: text("cached") }, stop: "end" })],
])("a %s may answer at once", async (hook, answer) => {
  const { loop } = setup([], { plugins: [chaining, { name: "cache", [hook]: answer }] });
  expect(await loop.run("go")).toMatchObject({ status: "completed", text: "cached" });
});

test("a wrapTool may answer or throw at once", async () => {
  function wrapTool(_run, { tool }) {
    if (tool.name === "b") throw new Error("no");
    return { content: text("cached") };
  }
  const tools = [tool("a", () => "ran"), tool("b", () => "ran")];
  const { loop, of } = setup([calls("a", "b"), "ok"], { tools, plugins: [chaining, { name: "cache", wrapTool }] });
  await loop.run("go");
  expect(Object.fromEntries(of("tool-result").map(({ name, content }) => [name, content[0].text]))).toEqual({
    a: "cached",
    b: "caught no",
  });
});

test.each(["append", "sync"])(
  "a store whose %s throws at once stops the tree, and nothing more is written",
  async (method) => {
    const inner = memoryStore();
    const fails = method === "sync" ? () => true : (entries) => entries[0].type === "tool-start";
    const store = {
      ...inner,
      [method](...args) {
        if (fails(args[2])) throw new Error("full");
        return inner[method](...args);
      },
    };
    const { loop, of } = setup([calls("a"), "ok"], { store, tools: [tool("a", () => "ran")] });
    await expect(loop.run("go")).rejects.toThrow("full");
    expect([...of("tool-result"), ...of("run-end")]).toEqual([]);
  },
);
