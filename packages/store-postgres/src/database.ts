import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { ConvokeError, type ErrorCode } from "@convoke/core";
import { messageOf } from "@convoke/core/helpers";
import { Client, DatabaseError, type QueryArrayConfig } from "pg";
import type { Address } from "./address.js";
import { migrate, UnusableDatabase } from "./migrate.js";
import { refuseSharedBackends } from "./pooler.js";

export interface Statement {
  /** It is prepared under this name, once for each socket. */
  readonly name: string;
  readonly text: string;
}

/** One connection, made on first use and again after it is lost. It keeps the process alive only during a query. */
export interface Connection {
  /** Queries run one at a time. One that an outage cuts off is sent again, so it must be safe to repeat. */
  query<Row extends unknown[]>(statement: Statement, values?: unknown[]): Promise<Row[]>;
}

/** The connections of one store. They fail if the database was never reached, and wait out any later outage. */
export interface Database {
  /** `onClient` is called for each new socket, once it is ready. */
  connection(onClient?: (client: Client) => void): Connection;
  failure(why: string): ConvokeError;
  /** Waits for `pending`, except during an outage, and then ends all connections. */
  close(pending: Promise<unknown>): Promise<void>;
}

export const RETRY_MS = 250;
const CONNECT_MS = 10_000;
const GOODBYE_MS = 1000;
/** A query with no answer for this long is sent again on a new socket, and then gets twice the time. */
const SILENCE_MS = 30_000;

/** SQLSTATEs of a lost connection, a shutdown or start, a server with no free connection, and a deadlock. */
const TRANSIENT = /^(08...|57P0[1235]|53300|40001|40P01)$/;
const READ_ONLY = "25006";

// Every query is meant to use an index. A plan that was cached while the tables were small would scan them instead.
// A limit of the server's on a statement's time could fail a batch whose first sending has committed.
const settingsFor = (schema: string): string => `
  SET search_path = "${schema}";
  SET default_transaction_isolation = 'read committed';
  SET statement_timeout = 0; SET lock_timeout = 0;
  SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

/** `ref` and `unref` are missing from the driver's types. */
type Socket = Client & { ref(): void; unref(): void };

const causeOf = (error: unknown): string =>
  messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, "");

export function openDatabase({ url, shown, schema }: Address, onNotice?: (message: string) => void): Database {
  const clients = new Set<Socket>();
  let first: Promise<Socket> | undefined;
  let reached = false;
  /** The connections that are waiting for the database. */
  const down = new Set<Connection>();
  let closed = false;

  // The error gets no `cause`: the driver's errors may carry the URL or the client, and so the password.
  const failure = (why: string, code: ErrorCode = "store_failed"): ConvokeError =>
    new ConvokeError(code, `Cannot use PostgreSQL at ${shown}: ${why}.`);

  function drop(client: Socket): Promise<void> | undefined {
    if (!clients.delete(client)) return undefined;
    client.unref();
    return client.end();
  }

  /** Opens a socket, and drops it if `prepare` fails. */
  async function open(prepare: (client: Client) => Promise<void>): Promise<Socket> {
    const client = new Client({
      connectionString: url,
      fallback_application_name: "convoke",
      connectionTimeoutMillis: CONNECT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_MS,
    }) as Socket;
    clients.add(client);
    client.on("error", () => drop(client));
    try {
      // The driver never settles `connect` if the client is ended meanwhile.
      await Promise.race([client.connect(), once(client, "end")]);
      await prepare(client);
      return client;
    } catch (error) {
      drop(client);
      throw error;
    }
  }

  async function setUp(client: Client): Promise<void> {
    if (!reached) await refuseSharedBackends(client, async (use) => void drop(await open(use)));
    await client.query(settingsFor(schema));
    await migrate(client, schema);
    reached = true;
  }

  /** The first socket opens alone, so that a small pool has room for the one that its check takes. */
  async function connect(): Promise<Socket> {
    if (first) return first.then(() => open(setUp));
    first = open(setUp);
    return first.catch((error: unknown) => {
      first = undefined;
      throw error;
    });
  }

  function noteDown(connection: Connection, cause: string): void {
    if (down.size === 0)
      onNotice?.(`PostgreSQL at ${shown} does not answer (${cause}). The work is paused until it is back.`);
    down.add(connection);
  }

  function noteUp(connection: Connection): void {
    if (down.delete(connection) && down.size === 0) onNotice?.(`PostgreSQL at ${shown} is back.`);
  }

  function connection(onClient?: (client: Client) => void): Connection {
    let client: Socket | undefined;
    let hasWorked = false;
    let queue: Promise<unknown> = Promise.resolve();

    function isOutage(error: unknown): boolean {
      if (!reached || error instanceof UnusableDatabase) return false;
      if (!(error instanceof DatabaseError)) return true;
      // After a failover the old primary refuses writes, and its name leads to the new one.
      return TRANSIENT.test(error.code ?? "") || (error.code === READ_ONLY && hasWorked);
    }

    async function send(statement: Statement, values: unknown[] | undefined, timeoutMs: number): Promise<unknown[]> {
      if (!client || !clients.has(client)) {
        client = await connect();
        onClient?.(client);
      }
      client.ref();
      try {
        const query = { ...statement, values, rowMode: "array", query_timeout: timeoutMs } as QueryArrayConfig;
        return (await client.query(query)).rows;
      } finally {
        if (clients.has(client)) client.unref();
      }
    }

    async function sendUntilAnswered(statement: Statement, values?: unknown[]): Promise<never[]> {
      for (let attempt = 0, timeoutMs = SILENCE_MS; !closed; attempt++) {
        const sentAt = performance.now();
        try {
          const rows = await send(statement, values, timeoutMs);
          hasWorked = true;
          noteUp(self);
          return rows as never[];
        } catch (error) {
          if (closed) break;
          if (!isOutage(error)) {
            down.delete(self);
            throw failure(causeOf(error), reached ? "store_failed" : "invalid_setup");
          }
          if (client) drop(client);
          if (performance.now() - sentAt >= timeoutMs) timeoutMs *= 2;
          // One lost socket is no outage, so the first retry is silent and immediate.
          if (attempt === 0) continue;
          noteDown(self, causeOf(error));
          await setTimeout(RETRY_MS);
        }
      }
      throw failure("the store is closed");
    }

    const self: Connection = {
      query(statement, values) {
        const answer = queue.then(() => sendUntilAnswered(statement, values));
        queue = answer.catch(() => {});
        return answer;
      },
    };
    return self;
  }

  return {
    connection,
    failure,
    async close(pending) {
      const settled = pending.then(() => true);
      while (down.size === 0 && !(await Promise.race([settled, setTimeout(RETRY_MS, false, { ref: false })])));
      closed = true;
      // A server that has stopped answering would never close its side.
      const patience = new AbortController();
      await Promise.race([Promise.all([...clients].map(drop)), setTimeout(GOODBYE_MS, undefined, patience)]);
      patience.abort();
    },
  };
}
