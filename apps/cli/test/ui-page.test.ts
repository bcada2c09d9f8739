import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { hasRedis, startRedis } from "../../../tooling/redis/server.mjs";
import { agentFile, call, project, who } from "./cli.js";
import { button, CHROMIUM, eventually, heading, seeder, seedLarge, serve, shows, transcript, visit } from "./ui.js";

const MARKUP = '<img src=x onerror="document.title=1"> <b>你好，世界</b>';
const FILES = { "subagents/writer.md": agentFile("writer"), "a.txt": "old\n" };
const RUN = ["run", "Go.", "--session", "会话"];

/** The lead hands on to the writer, which plays `script`. */
const viaWriter = (script) => (request) => {
  if (who(request) === "writer") return script(request);
  return request.turn ? request.results[0].text : call("delegate", { agent: "writer", task: MARKUP });
};

async function watchAndCancel(flags, prepare?) {
  const first = Promise.withResolvers();
  const made = await project(
    FILES,
    viaWriter(({ turn }) => (turn ? { text: "never ends", fault: "stall" } : first.promise)),
  );
  prepare?.(made, flags);
  const page = await visit((await serve(made, flags)).url);
  await shows(page.getByRole("main"), "No sessions yet");
  const running = made.start([...RUN, ...flags]);
  await page.getByRole("link", { name: /Go\..*running/ }).click();
  await page.getByRole("treeitem", { name: /writer #1/ }).click();
  await shows(transcript(page), MARKUP);

  first.resolve({ text: `Said ${MARKUP}`, ...call("read_file", { path: "a.txt" }) });
  await shows(transcript(page), `Said ${MARKUP}`);
  await page.getByRole("button", { name: /read_file/ }).click();
  await shows(transcript(page), /Result.*old/s);
  expect(await page.locator("main img, main b").count()).toBe(0);

  await button(page, "Cancel").click();
  expect((await running.done).code).toBe(130);
  await shows(page.getByRole("status"), "convoke resume '会话'");
  await page.reload();
  await shows(page.getByRole("region", { name: "Selected agent" }), /writer #1\s+cancelled/);

  const resumed = made.start(["resume", "会话", ...flags]);
  await shows(heading(page), "running");
  resumed.child.kill("SIGKILL");
  await shows(heading(page), "interrupted");
}

describe.skipIf(!CHROMIUM)("convoke ui in Chromium", () => {
  test("follows a run in another process, shows its text as text, and cancels it", () => watchAndCancel([]));

  test.skipIf(!hasRedis)("does the same on Redis, with the child on a worker (needs redis-server)", async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.close());
    await watchAndCancel(["--redis", redis.url], (made, flags) => made.start(["worker", ...flags]));
  });

  test("says which batch a session waits for, and collects it", async () => {
    const files = { ...FILES, "convoke.json": '{ "batchPollMs": 40 }' };
    const made = await project(files, ["Collected."], { batch: { hold: true } });
    await made.convoke("map writer a.txt --out out.jsonl --session s --tier batch --detach".split(" "));
    const [batch] = made.sim.batches;
    const page = await (await serve(made)).open("/sessions/s");
    await shows(page.getByRole("status"), new RegExp(`waits for a batch of 1 request .*${batch.id}`));
    await button(page, "Resume").click();
    await shows(page.getByRole("status"), "Waiting for a batch of 1 request");
    await shows(page.getByRole("region", { name: "Workflow" }), /done\s+1 waiting for a batch/);
    await page.getByRole("treeitem", { name: /writer #1.*waiting/ }).click();
    await shows(page.getByRole("region", { name: "Selected agent" }), "It waits for a batch.");
    await batch.release();
    await shows(transcript(page), "Collected.");
  });

  test("a long transcript stays at its end until the answer has come", async () => {
    const last = Promise.withResolvers();
    const long = { text: "line\n".repeat(100), ...call("read_file", { path: "a.txt" }) };
    const made = await project(FILES, ({ turn }) => (turn ? last.promise : long));
    made.start(RUN);
    const page = await visit((await serve(made)).url);
    await page.getByRole("link", { name: /running/ }).click();
    const bottom = async (text) => {
      const { y, height } = await transcript(page).getByText(text).boundingBox();
      expect(y + height).toBeLessThan(page.viewportSize().height);
    };
    await eventually(() => bottom("read_file"));
    last.resolve("The answer.\n".repeat(20));
    await eventually(() => bottom("The answer."));
  });

  test("approves with a diff, denies, answers a question, and says how to resume", async () => {
    const calls = [
      { name: "write_file", input: { path: "b.txt", content: "new\u202e\n" } },
      { name: "write_file", input: { path: "c.txt", content: "unwanted\n" } },
    ];
    const question = call("ask_user", { question: "Which colour?", choices: ["red", "blue"] });
    const made = await project(FILES, ({ turn, messages }) => [{ calls }, question][turn] ?? JSON.stringify(messages));
    const [{ url }, { code }] = await Promise.all([serve(made), made.convoke(RUN)]);
    expect(code).toBe(4);
    const page = await visit(url);
    await page.getByRole("link", { name: /waiting/ }).click();
    const request = page.getByRole("region", { name: "Waiting for you" });
    async function approve() {
      await shows(request, "+new\\u{202e}");
      await button(page, "Approve").dblclick({ delay: 60 });
    }
    async function deny() {
      await shows(request, "+unwanted");
      await page.getByLabel("Reason, if you deny").fill("Not that one");
      await button(page, "Deny").click();
    }
    await approve();
    await shows(page.getByRole("status"), "in a terminal: convoke resume '会话'");
    // The second write asks once the first is done.
    expect((await made.convoke(["resume", "会话"])).code).toBe(4);
    await deny();
    await shows(page.getByRole("status"), "in a terminal: convoke resume '会话'");

    expect((await made.convoke(["resume", "会话"])).code).toBe(4);
    expect(readFileSync(join(made.dir, "b.txt"), "utf8")).toBe("new\u202e\n");
    await shows(request, /Which colour\?\s+red\s+blue/);
    await page.getByLabel("Your answer").fill("绿色");
    await page.keyboard.press("Enter");
    await page.getByRole("status").waitFor();
    expect((await made.convoke(["resume", "会话"])).stdout).toMatch(/Not that one.*绿色/);
    await shows(heading(page), "completed");
  });

  test("adds up costs, and never shows an unknown one as zero", async () => {
    const made = await project({}, () => "unused");
    const seed = seeder(made.dir);
    await seed.run("s", 0, "priced", 1, { cost: 0.125 });
    const page = await visit((await serve(made)).url);
    await page.getByText("priced").click();
    await shows(heading(page), /Cost\s+\$0\.2500/);
    await seed.run("s", 1, "cut off", 0, { cost: 1, incomplete: true });
    await shows(heading(page), /Cost\s+at least \$1\.25/);
    await seed.run("s", 2, "no price");
    await shows(heading(page), /Cost\s+cost unknown/);
    await shows(page.getByRole("tree"), /\$0\.2500.*at least \$1\.00.*unknown/s);
  });

  test("lists agents with their findings, and explains a missing token, session or server", async () => {
    const files = {
      "subagents/typo.md": agentFile("typo", "max_turn: 3"),
      "subagents/bad.md": "---\nname: bad\n---\n",
    };
    const { url, origin, child } = await serve(await project({ ...FILES, ...files }, () => "unused"));
    const page = await visit(origin);
    await shows(page.getByRole("alert"), "Open the address that `convoke ui` or `convoke serve` printed");
    await page.goto(url);
    await shows(page.getByRole("main"), "No sessions yet");
    expect(page.url()).toBe(`${origin}/#/`);
    await page.getByRole("link", { name: "Agents" }).click();
    await shows(page.getByRole("main"), /2 agents.*subagents\/bad\.md\s+error.*typo.*warning.*max_turn.*writer/s);
    await page.goto(`${origin}/#/sessions/gone`);
    await shows(page.getByRole("alert"), 'There is no session "gone"');
    child.kill("SIGTERM");
    await shows(page.getByRole("alert"), "The server does not answer");
  });

  test("opens 1,000 sessions, 1,000 agents, 5,000 entries and 10,000 tasks with a screenful in the document", async () => {
    async function leadsTo(act, locator) {
      await act();
      await locator.waitFor();
    }
    const made = await project({}, () => "unused");
    const [seed, { url }] = await Promise.all([seedLarge(made.dir), serve(made)]);
    const page = await visit("about:blank");
    const expectSmall = async () => expect(await page.locator("*").count()).toBeLessThan(1000);
    await leadsTo(() => page.goto(url), page.getByText("1,000 sessions"));
    await expectSmall();
    await page.getByLabel("Filter sessions").fill("big");
    await leadsTo(() => page.getByText("the big one").click(), page.getByText("Answer to the big one"));
    await shows(heading(page), /Agents\s+1,000.*From cache\s+75%\s+Cost\s+cost unknown/s);

    await transcript(page).press("Home");
    await page.getByRole("button", { name: /file-0\.txt/ }).click();
    await button(page, "Show all").click();
    await shows(transcript(page), "end of 0");
    await transcript(page).press("End");
    await shows(transcript(page), "Answer to the big one");
    await transcript(page).press("Home");
    await shows(transcript(page), "end of 0");
    await leadsTo(() => page.getByRole("tree").press("End"), page.getByText("Answer to part 999"));
    await page.getByRole("treeitem", { name: /#999/, selected: true }).waitFor();
    await expectSmall();
    for (const key of ["ArrowLeft", "ArrowLeft"]) await page.getByRole("tree").press(key, { delay: 50 });
    await eventually(async () => expect(await page.getByRole("treeitem").count()).toBe(1));

    await leadsTo(() => page.getByRole("link", { name: "Board" }).click(), button(page, "10,000 ready"));
    await expectSmall();
    await leadsTo(() => seed.board("big").claim("ann", { task: 9999 }), button(page, "1 claimed"));
    await button(page, "1 claimed").click();
    await shows(page.getByRole("region", { name: "Tasks" }), /^#9999\s+job 9999\s+ann\s+claimed$/);
    await seed.board("big").send("ann", "bo", MARKUP);
    await page.getByRole("link", { name: "Mail" }).click();
    await shows(page.getByRole("main"), MARKUP);
  });
});
