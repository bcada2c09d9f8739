import { inspect } from "node:util";
import { postgresStore } from "@convoke/store-postgres";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PASSWORD, skipPostgres } from "../../../tooling/postgres/server.mjs";
import { freePort } from "../../../tooling/redis/server.mjs";
import { execute, input, KEY, LONG_MS, open, sharedServer, textsIn } from "./helpers.js";

const shown = (value) => inspect(value, { depth: 9, showHidden: true });

test.each([
  "ann:hunter2@localhost/db",
  "redis://ann:hunter2@localhost",
  "postgres://ann:hunter2/x@localhost/db",
  "postgres://ann:12/hunter2@localhost/db",
  "postgres://ann:12?a=hunter2@localhost/db",
  "postgres://ann:12#hunter2@localhost/db",
  "postgres://ann:hunter2@localhost/db?schema=a;b",
  undefined,
])("the URL %s is refused without being quoted", async (url) => {
  const error = await Promise.try(() => postgresStore({ url })).catch((error) => error);
  expect(error).toMatchObject({ code: "invalid_input" });
  expect(shown(error)).not.toContain("hunter2");
});

describe.skipIf(skipPostgres)("needs PostgreSQL", () => {
  const server = sharedServer();

  test("a database that cannot be used is named with the cause, and without the password", async () => {
    await execute(server.url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    for (const [url, cause] of [
      [server.url.replace(`:${server.port}/`, `:${await freePort()}/`), "ECONNREFUSED"],
      [server.url.replace(PASSWORD, `${PASSWORD}x`), "authentication failed"],
      [`${server.url.replace(`:${PASSWORD}`, "")}?password=${PASSWORD}x`, "authentication failed"],
      [`${server.url}x`, "does not exist"],
      [server.url.replace(/postgres$/, "latin"), "LATIN1"],
    ]) {
      const store = open(url);
      const error = await store.append(KEY, "a", [input(1)]).catch((error) => error);
      expect(error).toMatchObject({ code: "invalid_setup", message: expect.stringContaining(cause) });
      expect(error.message).toContain("127.0.0.1");
      expect(shown([error, store])).not.toContain(PASSWORD);
    }
  });

  test("servers that start at once make the schema once", async () => {
    const url = server.freshUrl();
    const stores = Array.from({ length: 8 }, () => open(url));
    await Promise.all(stores.flatMap((store, index) => [store.append(KEY, "a", [input(index)]), store.read(KEY)]));
    expect((await textsIn(stores[0])).sort().join("")).toBe("01234567");
  });

  test("a role that may not make its schema is told which", async () => {
    await execute(server.url, "CREATE ROLE guest LOGIN PASSWORD 'guest'; CREATE SCHEMA theirs");
    for (const schema of ["absent", "theirs"]) {
      const store = open(`postgres://guest:guest@127.0.0.1:${server.port}/postgres?schema=${schema}`);
      await expect(store.read(KEY)).rejects.toThrow(`its schema ${schema} cannot be set up`);
    }
  });

  test("a role that owns only its schema can use it", async () => {
    await execute(server.url, "CREATE ROLE app LOGIN PASSWORD 'a/b@c'; CREATE SCHEMA own AUTHORIZATION app");
    const store = open(`postgres://app:a%2Fb%40c@127.0.0.1:${server.port}/postgres?schema=own`);
    await store.append(KEY, "a", [input(1)], { lease: await store.acquire(KEY, "run", LONG_MS) });
    expect(await textsIn(store)).toEqual(["1"]);
  });

  test("a newer format, and another program's tables, are refused untouched", async () => {
    const [newer, foreign] = [server.freshUrl(), `${server.url}?schema=public`];
    await open(newer).read(KEY);
    await execute(newer, "UPDATE convoke_format SET version = 2");
    await expect(open(newer).read(KEY)).rejects.toThrow(/format 2.*Upgrade/);
    await execute(foreign, "CREATE TABLE entries (id integer)");
    await expect(open(foreign).read(KEY)).rejects.toThrow('"entries" already exists');
    expect((await execute(foreign, "SELECT FROM pg_tables WHERE schemaname = 'public'")).rowCount).toBe(1);
  });

  test("an append that the database refuses fails alone", async () => {
    const url = server.freshUrl();
    const store = open(url);
    await store.read(KEY);
    await execute(url, "ALTER TABLE entries ADD CHECK (stream <> 'bad')");
    const outcomes = await Promise.allSettled(["a", "bad", "b"].map((name) => store.append(KEY, name, [input(name)])));
    expect(outcomes[1]).toMatchObject({ reason: { code: "store_failed" } });
    expect(await textsIn(store)).toEqual(["a", "b"]);
  });

  test("leases go by the database's clock", async () => {
    const url = server.freshUrl();
    await open(url).acquire(KEY, "run", LONG_MS);
    vi.setSystemTime(Date.now() + 2 * LONG_MS);
    onTestFinished(() => void vi.useRealTimers());
    expect(await open(url).acquire(KEY, "run", LONG_MS)).toBeUndefined();
  });

  test("500 sessions at once take three connections and a few commits, and every watcher is told", async () => {
    const url = `${server.freshUrl()}&application_name=many`;
    const [store, other] = [open(url), open(url.replace("=many", "=other"))];
    const keys = Array.from({ length: 500 }, (_, index) => ({ ...KEY, sessionId: `s${index}` }));
    const woken = new Set();
    for (const key of keys) store.watch(key, () => woken.add(key));
    await expect.poll(() => woken.size).toBe(500);
    woken.clear();
    await Promise.all(keys.map((key) => other.append(key, "a", [input(1)])));
    await expect.poll(() => woken.size).toBe(500);
    await Promise.all(keys.flatMap((key) => [store.append(key, "a", [input(2)]), store.read(key)]));
    const { rows } = await execute(
      url.replace("=many", "=test"),
      `SELECT (SELECT count(*) FROM pg_stat_activity WHERE application_name = 'many')::int AS connections,
        (SELECT max(batch) FROM writers)::int AS commits`,
    );
    expect(rows).toEqual([{ connections: 3, commits: 3 }]);
  });

  test("a long session is read whole, and deleting it leaves no row", async () => {
    const url = server.freshUrl();
    const store = open(url);
    const texts = Array.from({ length: 2500 }, (_, index) => String(index));
    await store.append(KEY, "a", texts.map(input), { lease: await store.acquire(KEY, "run", LONG_MS) });
    for (const query of [{}, { stream: "a" }, { types: ["input", "note", "input"] as const }])
      expect((await store.read(KEY, query)).map(({ text }: any) => text)).toEqual(texts);
    await store.deleteSession(KEY);
    const all = "SELECT FROM sessions UNION ALL SELECT FROM entries UNION ALL SELECT FROM leases";
    expect((await execute(url, all)).rowCount).toBe(0);
  });
});
