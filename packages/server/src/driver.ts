// Which server drives a turn. It is stored in the turn's settings, in the same write that opens the turn.
import { type Entry, LEAD_RUN, type Limits, type SessionKey, type Store } from "@convoke/core";
import type { SessionSize } from "./session-size.js";

/** The key in a turn's `options`. */
export const DRIVER = "server";

export interface Driver {
  /** The `name` of the server. */
  readonly name: string;
  /**
   * The `seq` of the lead's last start or resume before this one. Options last from turn to turn, so without it another
   * program's next turn would look like the server's.
   */
  readonly after: number;
  /** Limits that a caller has raised for this turn. They win over `runOptions` until the turn is over. */
  readonly limits?: Partial<Limits>;
  /** The session's size before its last message, so that the next need not add up all of it. */
  readonly size?: SessionSize;
  /** Digests of the last messages that came with an id, the newest last. */
  readonly messages?: readonly string[];
}

export const OPENINGS = { stream: LEAD_RUN, types: ["turn-start", "run-resume"] } as const;

/** The entry with which the lead last started or went on. */
export async function lastOpening(store: Store, key: SessionKey): Promise<Entry | undefined> {
  return (await store.read(key, { ...OPENINGS, only: "last" }))[0];
}

/** What a server stored with this opening, or with an earlier one whose options have lasted. */
export function driverIn(opening: Entry | undefined): Driver | undefined {
  return opening && "settings" in opening ? (opening.settings?.options?.[DRIVER] as Driver | undefined) : undefined;
}

/** The server that last started or resumed the session's turn. Undefined if that was no server. */
export async function driverOf(store: Store, key: SessionKey): Promise<Driver | undefined> {
  const last = await lastOpening(store, key);
  const driver = driverIn(last);
  if (!driver) return undefined;
  const [opened] = await store.read(key, { ...OPENINGS, after: driver.after, only: "first" });
  return opened?.seq === last?.seq ? driver : undefined;
}
