// What a run or a session is doing now. The journal says only that it has no end, so the lease and the requests decide the rest.
import { LEAD_RUN, openJournal, type SessionKey, type Store } from "@convoke/core";
import type { ViewStatus } from "@convoke/task-store";
import { pendingIn } from "@convoke/tool-filter";
import type { State } from "../protocol/index.js";

export interface Activity {
  /** Whether a live process drives the session. */
  readonly driven: boolean;
  /** The requests that wait for a person. */
  readonly requests: readonly { readonly runId: string }[];
}

export async function readActivity(store: Store, key: SessionKey): Promise<Activity> {
  return { driven: await store.isHeld(key, LEAD_RUN), requests: await pendingIn(openJournal(store, key)) };
}

/** Without `runId`, the state of the whole session, which waits if any of its agents does. */
export function stateOf(status: ViewStatus, { driven, requests }: Activity, runId?: string): State {
  if (status !== "unfinished") return status;
  if (!driven) return "interrupted";
  return requests.some((request) => runId === undefined || request.runId === runId) ? "waiting" : "running";
}
