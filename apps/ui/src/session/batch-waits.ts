// A workflow counts as running only the items that do not wait for a vendor's batch. So the other open ones do.
import type { RunRow, SessionTables } from "@convoke/server/protocol";
import type { Tables } from "../hooks.js";

const isOpenItem = ({ role, state }: RunRow): boolean => role === "workflow" && state === "running";

export function countInBatch({ runs = [], summary, workflow }: Tables<SessionTables>): number {
  if (!summary?.[0]?.waitingFor || !workflow?.[0]) return 0;
  return Math.max(0, runs.filter(isOpenItem).length - workflow[0].running);
}

/** While some items are running, the rows do not tell which, and so are left as they are. */
export function withBatchWaits(tables: Tables<SessionTables>): readonly RunRow[] {
  const { runs = [], workflow } = tables;
  if (countInBatch(tables) === 0 || workflow?.[0]?.running !== 0) return runs;
  return runs.map((run) =>
    isOpenItem(run) ? { ...run, state: "waiting", notes: ["It waits for a batch.", ...run.notes] } : run,
  );
}
