import { spawn, spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { Client } from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { PASSWORD, skipPostgres } from "../../../tooling/postgres/server.mjs";
import { freePort } from "../../../tooling/redis/server.mjs";
import { input, KEY, open, sharedServer, textsIn } from "./helpers.js";

const env = { PATH: `${process.env.PATH}${delimiter}/usr/sbin` };
const lacksPgBouncer = spawnSync("pgbouncer", ["-V"], { env }).status !== 0 && !process.env.CI;

describe.skipIf(skipPostgres || lacksPgBouncer)("needs PostgreSQL and PgBouncer", () => {
  const server = sharedServer();

  async function pooled(settings) {
    const [dir, port] = [mkdtempSync(join(tmpdir(), "convoke-pgbouncer-")), await freePort()];
    chmodSync(dir, 0o755);
    const database = `postgres = host=127.0.0.1 port=${server.port} user=convoke password=${PASSWORD}`;
    const own = `listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any\n${settings}`;
    writeFileSync(join(dir, "pool.ini"), `[databases]\n${database}\n[pgbouncer]\n${own}\n`);
    const user = process.getuid() === 0 ? ["-u", "nobody"] : [];
    const child = spawn("pgbouncer", [...user, "pool.ini"], { cwd: dir, env, stdio: ["ignore", "ignore", "pipe"] });
    onTestFinished(() => {
      child.kill("SIGKILL");
      rmSync(dir, { recursive: true });
    });
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await expect.poll(() => log).toContain("process up");
    return server.freshUrl().replace(`:${server.port}/`, `:${port}/`);
  }

  /** Has `count` clients use the pool at once, and gives the search paths that they saw. */
  async function searchPaths(url, count) {
    const ask = async () => {
      const client = new Client({ connectionString: url });
      await client.connect();
      const { rows } = await client.query("SELECT current_setting('search_path') AS path, pg_sleep(0.2)");
      await client.end();
      return rows[0].path;
    };
    return new Set(await Promise.all(Array.from({ length: count }, ask)));
  }

  test.each([
    ["pool_mode = transaction", 0],
    ["pool_mode = transaction", 4],
    ["pool_mode = statement", 0],
    ["pool_mode = transaction\ndefault_pool_size = 1", 1],
    ["pool_mode = transaction\nserver_round_robin = 1", 2],
  ])("%j with %i backends is refused, and its other clients get no setting of the store's", async (settings, warm) => {
    const url = await pooled(settings);
    await searchPaths(url, warm);
    await expect(open(url).read(KEY)).rejects.toMatchObject({
      code: "invalid_setup",
      message: expect.stringMatching(/transaction mode.*session mode/),
    });
    expect(await searchPaths(url, 4)).toEqual(new Set(['"$user", public']));
  });

  test("session mode works, also with no connection to spare", async () => {
    const store = open(await pooled("pool_mode = session\ndefault_pool_size = 3"));
    const stop = store.watch(KEY, () => {});
    await Promise.all([store.append(KEY, "lead", [input(1)]), store.read(KEY)]);
    stop();
    expect(await textsIn(store)).toEqual(["1"]);
  });
});
