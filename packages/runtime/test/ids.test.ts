import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { relative, sep } from "node:path";
import { INTERNAL_USER_PREFIX } from "@convoke/core";
import { plainText, shellWord } from "@convoke/core/helpers";
import { loginFolder, sessionKey, userFolder } from "@convoke/runtime";
import { recordPaths } from "@convoke/task-store";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { delegate, server, write } from "./users.js";

const HARD = [
  ...["auth0|123", "a/b", "a-b", "..", ".", "../x", "a b", " ", "-x", "🙂", "🙃", "ann", "Ann", "\u00e9", "e\u0301"],
  ...["memory:ann", "a.json", "a", "@a", "con", "a\\b", "it's $(x)", "a\u202eb", "__proto__", "🙂".repeat(256)],
];
const anyId = fc.oneof(
  fc.array(fc.constantFrom(...HARD.slice(0, -1)), { minLength: 1, maxLength: 2 }).map((parts) => parts.join("")),
  fc.string({ unit: "binary", minLength: 1, maxLength: 256, size: "max" }).map((id) => id.replace(/\p{Cc}/gu, " ")),
);

test("different ids get different places inside their folder, also on a disk that ignores case and form", async () => {
  const layout = { workspace: "/w", users: "/top", state: "/top" };
  const placesOf = (id) => [
    ...Object.values(recordPaths("/top/records", sessionKey(id))),
    recordPaths("/top/records", sessionKey("s", id)).tasks,
    userFolder(layout, id),
    loginFolder(layout as never, id),
  ];
  const property = fc.property(fc.uniqueArray(anyId, { minLength: 20, maxLength: 40 }), (ids) => {
    const places = ids.flatMap(placesOf);
    expect(new Set(places.map((place) => place.normalize("NFD").toLowerCase())).size).toBe(places.length);
    for (const name of places.flatMap((place) => relative("/top", place).split(sep))) {
      expect(name).toMatch(/^[^.\\:*?"<>| ][^\\:*?"<>| ]*$/);
      expect(Buffer.byteLength(name)).toBeLessThan(230);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("an id in a suggested command reaches the program unchanged, by way of a terminal and a shell", async () => {
  const property = fc.property(fc.array(anyId, { minLength: 50, maxLength: 50 }), (more) => {
    const ids = [...HARD, ...more];
    const command = plainText(`printf '%s\\n' ${ids.map(shellWord).join(" ")}`);
    expect(execFileSync("bash", { input: command, encoding: "utf8" })).toBe(`${ids.join("\n")}\n`);
  });
  await fc.assert(property, { seed: 2, numRuns: 4 });
});

test.each(["", "x".repeat(257), `${INTERNAL_USER_PREFIX}budget`, "a\nb", "\ud83d", 7])("%j is no id", (id) => {
  expect(() => sessionKey(id as string)).toThrow("is not a valid session id");
  expect(() => sessionKey("s", id as string)).toThrow("is not a valid user id");
});

test("users and sessions with hard ids keep their own files, records and tasks, and can be deleted", async () => {
  const { runtime, as } = await server({}, () => ({ tools: ["write_file"] }));
  for (const id of HARD) await as(id, [delegate("general", [write("id.txt", id)])], id);
  for (const id of HARD) {
    expect(readFileSync(`${userFolder(runtime.layout, id)}/id.txt`, "utf8")).toBe(id);
    const { summary } = recordPaths(runtime.layout.records, sessionKey(id, id));
    expect(JSON.parse(readFileSync(summary, "utf8"))).toMatchObject({ userId: id, sessionId: id });
    expect((await runtime.sessions({ userId: id })).sessions.map(({ sessionId }) => sessionId)).toEqual([id]);
    expect((await as(id, [["past_tasks", { id: `${id}/1` }]], id))[0]).toContain("general completed");
    await runtime.deleteSession(id, { userId: id });
    expect(existsSync(summary)).toBe(false);
  }
});
