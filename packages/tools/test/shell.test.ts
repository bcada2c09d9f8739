import { type ToolContext, type ToolOutput, textOf } from "@convoke/core";
import { type CommandResult, EVIDENCE } from "@convoke/core/services";
import { shellTool } from "@convoke/tools";
import { expect, test, vi } from "vitest";

async function call(input: object, result: CommandResult) {
  const runCommand = vi.fn(async () => result);
  const run = { note: vi.fn() };
  const tool = shellTool({ runCommand });
  const output = (await tool.execute(await tool.parse(input), { run } as unknown as ToolContext)) as ToolOutput;
  return { runCommand, run, text: textOf(output.content), isError: output.isError };
}

test("the result starts with the exit code, which is noted as evidence", async () => {
  const { runCommand, run, ...result } = await call({ command: "ls" }, { exitCode: 0, output: "a\n" });
  expect(result).toEqual({ text: "Exit code: 0\na", isError: undefined });
  expect(runCommand).toHaveBeenCalledWith(run, "ls", { timeoutMs: 120_000 });
  expect(run.note).toHaveBeenCalledWith(EVIDENCE, { command: "ls", exitCode: 0 });
});

test("colours are left out of a result", async () => {
  const { text } = await call({ command: "vitest" }, { exitCode: 0, output: "\x1b[1;32m3 passed\x1b[0m [1m" });
  expect(text).toBe("Exit code: 0\n3 passed [1m");
});

test("a failure and a timeout are error results that keep the output", async () => {
  const failed = await call({ command: "make" }, { exitCode: 2, output: "no rule" });
  expect(failed).toMatchObject({ text: "Exit code: 2\nno rule", isError: true });
  const slow = await call({ command: "make", timeout_seconds: 5 }, { exitCode: null, output: "half", timedOut: true });
  expect(slow).toMatchObject({ text: expect.stringMatching(/^Timed out after 5 s.*\nhalf$/), isError: true });
  expect(slow.run.note).toHaveBeenCalledWith(EVIDENCE, { command: "make", exitCode: null });
});

test.each([{}, { command: "" }, { command: "ls", timeout_seconds: 0 }, { command: "ls", timeout_seconds: 1e10 }])(
  "%j is refused",
  (input) => expect(call(input, { exitCode: 0, output: "" })).rejects.toMatchObject({ code: "invalid_input" }),
);
