// A pooler in transaction mode would hand the store's settings to other programs, and lose its notifications.
import type { Client } from "pg";
import { UnusableDatabase } from "./migrate.js";

async function backendOf(client: Client): Promise<number> {
  return (await client.query("SELECT pg_backend_pid() AS pid")).rows[0].pid;
}

/**
 * Throws unless each client keeps a backend of its own. No pooler tells its mode, so two clients take turns, in an order
 * that shows both a pool that reuses the last backend and one that goes round. It changes no setting.
 */
export async function refuseSharedBackends(
  client: Client,
  withAnother: (use: (other: Client) => Promise<void>) => Promise<void>,
): Promise<void> {
  const own = await backendOf(client);
  // Only a pooler or a proxy names another process than the backend when a client connects.
  if (own === (client as Client & { processID?: number }).processID) return;
  await withAnother(async (other) => {
    const others = new Set<number>();
    const mine = new Set([own]);
    for (const each of [client, other, other, client, other, client]) {
      (each === client ? mine : others).add(await backendOf(each));
    }
    if (mine.size === 1 && others.size === 1 && !others.has(own)) return;
    throw new UnusableDatabase(
      "it is a pooler in transaction mode, and the store needs connections of its own. Use session mode, or the database's direct address",
    );
  });
}
