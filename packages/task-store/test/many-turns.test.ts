import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createLoop } from "@convoke/agent-loop";
import { memoryStore, rebuildRecords, taskRecords } from "@convoke/task-store";
import { scriptedProvider } from "@convoke/testkit";
import { expect, test } from "vitest";
import { KEY, temporaryFolder } from "./helpers.js";
import { end, reply, turn, writer } from "./journal.js";

const filesIn = (dir) =>
  ["trip.json", ...readdirSync(join(dir, "trip")).map((name) => `trip/${name}`)].map((file) => [
    file,
    readFileSync(join(dir, file), "utf8"),
  ]);

test("records that are kept up turn by turn equal those from the journal alone", async () => {
  const [dir, rebuilt, store] = [temporaryFolder(), temporaryFolder(), memoryStore()];
  const provider = scriptedProvider(({ lastText }) => (lastText.endsWith("7") ? { stop: "refusal" } : "Yes."));
  const loop = createLoop({ store, providers: [provider], model: "scripted/one", plugins: [taskRecords({ dir })] });
  for (let at = 0; at < 101; at++) await loop.run(`Message ${at}`, KEY);
  const page = join(dir, "trip/turns-00001.json");
  const { ino } = statSync(page);

  await writer(store).write("lead", turn("From another process"), reply(5), end("completed"));
  await loop.run("Message 7", KEY);
  expect(statSync(page).ino).toBe(ino);

  // As a power cut may leave it.
  writeFileSync(page, "");
  await loop.resume(KEY.sessionId);
  // Under another name, so that nothing which this process remembers of the session is used.
  await rebuildRecords({ ...store, read: (_, query) => store.read(KEY, query) }, { ...KEY, userId: "other" }, rebuilt);
  const fresh = filesIn(join(rebuilt, "@other")).map(([file, text]) => [file, text.replace('"other"', '"default"')]);
  expect(filesIn(dir)).toEqual(fresh);
  expect(fresh[0][1]).toContain("From another process");
});
