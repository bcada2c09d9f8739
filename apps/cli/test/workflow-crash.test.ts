import { expect, test } from "vitest";
import { script, workflowProject } from "./workflow.js";

const BODY = `const sleep = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
const raced = await Promise.race([agent("slow"), sleep(300, "late")]);
let tried;
while ((tried = await agent("flaky")) === "flaky 1") await sleep(20 + Math.random() * 20);
let polls = 1;
while ((await agent("poll")) !== "poll 3") polls += await sleep(20, 1);
return agent(["report", raced, tried, polls].join(" "));`;

test.for([
  ["flaky 2", ["flaky", "poll", "poll", "poll", "report late flaky 2 3", "slow"]],
  ["poll 2", ["poll", "poll", "report late flaky 2 3", "slow"]],
])("killed during %s, a script with a timeout, a backoff and a poll keeps its course", async ([during, rest]) => {
  const counts = {};
  let running;
  const files = { "workflows/job.js": script("job", BODY) };
  const { start, convoke, asked } = await workflowProject(files, (task) => {
    counts[task] = (counts[task] ?? 0) + 1;
    const answer = `${task} ${counts[task]}`;
    if (running && answer === during) {
      running.child.kill("SIGKILL");
      counts[task] -= 1;
    }
    if (running && (answer === during || task === "slow")) return { text: "Cut off.", fault: "stall" };
    return answer;
  });
  running = start(["workflow", "job", "--session", "s"]);
  await running.done;
  running = undefined;
  asked();
  const { code, stdout } = await convoke(["resume", "s"]);
  expect([code, stdout, asked()]).toEqual([0, "report late flaky 2 3 1\n", rest]);
});
