// The list of sessions, as `convoke sessions` and the page show it.
import { LEAD_RUN, openJournal, type SessionSummary, type Store } from "@convoke/core";
import { listingOf, type SessionListing } from "@convoke/task-store";
import { pendingIn } from "@convoke/tool-filter";
import type { State } from "../protocol/index.js";
import { followFailures } from "./failures.js";
import { stateOf } from "./state.js";

export interface ListedSession extends SessionListing {
  readonly state: State;
  /** How many agents of its last turn failed. */
  readonly failedAgents: number;
}

interface Followed {
  readonly countFailures: () => Promise<number>;
  readonly row?: ListedSession;
  readonly driven?: boolean;
}

/** Returns a function that lists a user's sessions. It reads again only those that have changed or are running. */
export function followSessions(store: Store, userId: string): () => Promise<ListedSession[]> {
  let known = new Map<string, Followed>();

  async function follow(session: SessionSummary): Promise<Followed> {
    const old = known.get(session.sessionId);
    if (old?.row?.updatedAt === session.updatedAt && !old.driven) return old;
    const journal = openJournal(store, session);
    const countFailures = old?.countFailures ?? followFailures(journal);
    let listing = await listingOf(store, session);
    const driven = listing?.status === "unfinished" && (await store.isHeld(session, LEAD_RUN));
    // The session may have ended between those two reads, so it is read again.
    if (listing?.status === "unfinished" && !driven) listing = await listingOf(store, session);
    if (!listing) return { countFailures };
    const state = stateOf(listing.status, { driven, requests: driven ? await pendingIn(journal) : [] });
    return { countFailures, driven, row: { ...listing, state, failedAgents: await countFailures() } };
  }

  return async () => {
    const sessions = await store.sessions(userId);
    known = new Map(await Promise.all(sessions.map(async (each) => [each.sessionId, await follow(each)] as const)));
    return [...known.values()].flatMap(({ row }) => row ?? []);
  };
}
