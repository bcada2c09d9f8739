// Many agents at once.
import assert from "node:assert/strict";
import { calls, completed, servedSteps, succeeded, times, withRuntime } from "./kit.js";

/** One turn through the library, the CLI and the MCP server. */
const turnSteps = (mode, promptOf = () => "The big one") => [
  {
    label: "One turn",
    needed: true,
    library: withRuntime(async (runtime, { size }) => completed(await runtime.run(promptOf(size))), { mode }),
  },
  ...servedSteps({ flags: ["--mode", mode], promptOf, onCopy: true, prints: () => /All done/ }),
];

const openSession = (tab) => tab.getByRole("link", { name: /completed/ }).click();

const lastChildStep = (numberOf) => ({
  label: "Open the last of them",
  async page(tab, size) {
    await openSession(tab);
    await tab.getByRole("treeitem", { name: /#1\b/ }).waitFor();
    await tab.getByRole("tree").press("End");
    await tab.getByRole("treeitem", { name: new RegExp(`#${numberOf(size)}\\b`), selected: true }).waitFor();
    await tab.getByRole("region", { name: "Transcript" }).getByText("Done.", { exact: true }).waitFor();
  },
});

export const forks = {
  size: 200_000,
  unit: "tokens, 64 forks",
  script:
    () =>
    ({ lastText, results }) => {
      if (lastText.includes("Angle")) return "Done.";
      if (!succeeded(results)) return calls(1, "fork", () => ({ tasks: times(64, (at) => `Angle ${at}`) }));
      assert.equal(results[0].text.match(/Done\./g).length, 64);
      return "All done.";
    },
  steps: [...turnSteps("fork", (size) => "word".repeat(size)), lastChildStep(() => 64)],
};

export const coordinator = {
  size: 1000,
  unit: "workers",
  script(size) {
    let started = 0;
    const brief = (at) => `Count the lines of the file src/part-${at}.ts, and report the number.`;
    return ({ task, lastText, results }) => {
      if (task.includes("Count the lines")) return "Done.";
      if (!succeeded(results) && lastText.includes("The big one")) started = 0;
      if (started >= size) return "All done.";
      return calls(50, "spawn_worker", () => ({ phase: "research", purpose: "Count", task: brief(++started) }));
    };
  },
  steps: [...turnSteps("coordinator"), lastChildStep((size) => size)],
};

const PEERS = 50;

/** The lead opens a board, and each peer claims and completes tasks until there is none. */
const swarming =
  (size) =>
  ({ task, results: [result] }) => {
    if (task.includes("The big one")) {
      if (result && succeeded([result]) && result.text.includes("Every task is done")) return "All done.";
      if (result) return calls(1, "wait_for_team", () => ({}));
      const peers = times(PEERS, (at) => ({ name: `peer${at}` }));
      return calls(1, "create_team", () => ({ peers, tasks: times(size, (at) => ({ title: `Job ${at + 1}` })) }));
    }
    if (result?.isError) return "Done.";
    const number = /Job (\d+)/.exec(result?.text)?.[1];
    if (!number) return calls(1, "claim_task", () => ({}));
    return calls(1, "complete_task", () => ({ task: Number(number), result: "Done." }));
  };

export const board = {
  size: 10_000,
  unit: `tasks, ${PEERS} peers`,
  script: swarming,
  plainServer: true,
  steps: [
    ...turnSteps("swarm"),
    {
      label: "Open the board",
      async page(tab, size) {
        await openSession(tab);
        await tab.getByRole("link", { name: "Board" }).click();
        await tab.getByRole("button", { name: new RegExp(`^${size.toLocaleString("en")} (done|completed)`) }).waitFor();
      },
    },
  ],
};
