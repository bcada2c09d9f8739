import { type Client, DatabaseError } from "pg";
import { READ_FUNCTIONS } from "./sql/read.js";
import { TABLES } from "./sql/tables.js";
import { WRITE_FUNCTIONS } from "./sql/write.js";

/** The script at index n turns format n into format n + 1. One that has been released must never change. */
const MIGRATIONS: readonly string[] = [TABLES + WRITE_FUNCTIONS + READ_FUNCTIONS];

/** "CNVK" */
const LOCK_CLASS = 0x434e564b;

/** SQLSTATEs of a missing privilege, and of a search path with no schema that the role may use. */
const NO_RIGHT = ["42501", "3F000"];

/** The database cannot be used as it is, however often we try. */
export class UnusableDatabase extends Error {}

interface Found {
  readonly hasSchema: boolean;
  readonly format: number;
}

async function inspect(client: Client, schema: string): Promise<Found> {
  const { rows } = await client.query(
    `SELECT current_setting('server_encoding') AS encoding,
       EXISTS (SELECT FROM pg_namespace WHERE nspname = $1) AS "hasSchema",
       EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'convoke_format') AS "hasTables"`,
    [schema],
  );
  const { encoding, hasSchema, hasTables } = rows[0];
  if (encoding !== "UTF8" && encoding !== "SQL_ASCII")
    throw new UnusableDatabase(`its encoding is ${encoding}, which cannot hold all text. Use a database in UTF8`);
  const format = hasTables ? (await client.query(`SELECT version FROM "${schema}".convoke_format`)).rows[0].version : 0;
  if (format > MIGRATIONS.length) {
    throw new UnusableDatabase(
      `its schema ${schema} has format ${format}, and this version of Convoke reads format ${MIGRATIONS.length}. Upgrade Convoke`,
    );
  }
  return { hasSchema, format };
}

/**
 * Brings the schema, which must be the client's search path, to the current format. One that is current needs no lock
 * and no right to create anything. If this throws, the caller must close the client, which releases the lock.
 */
export async function migrate(client: Client, schema: string): Promise<void> {
  if ((await inspect(client, schema)).format === MIGRATIONS.length) return;
  await client.query("SELECT pg_advisory_lock($1, hashtext($2))", [LOCK_CLASS, schema]);
  // Another server may have done it while this one waited.
  const { hasSchema, format } = await inspect(client, schema);
  const steps = [
    ...(hasSchema ? [] : [`CREATE SCHEMA "${schema}"`]),
    ...MIGRATIONS.slice(format),
    `UPDATE convoke_format SET version = ${MIGRATIONS.length}`,
  ];
  // The statements of one query are one transaction.
  if (format < MIGRATIONS.length) {
    await client.query(steps.join(";")).catch((error: unknown) => {
      if (!(error instanceof DatabaseError) || !NO_RIGHT.includes(error.code ?? "")) throw error;
      throw new UnusableDatabase(
        `its schema ${schema} cannot be set up (${error.message}). The role must own that schema, or be allowed to create it`,
      );
    });
  }
  await client.query("SELECT pg_advisory_unlock($1, hashtext($2))", [LOCK_CLASS, schema]);
}
