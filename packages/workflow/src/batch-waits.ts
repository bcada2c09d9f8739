// Which agents wait for a vendor's batch, so that a workflow's progress does not count them as running.
import { type Journal, type ModelCall, type ModelReply, type Run, type RunIdentity, turnState } from "@convoke/core";
import { batchesOf } from "@convoke/core/helpers";

interface BatchWaits {
  /** By run id, the calls of the run and of those below it that are in a batch, or are held for the next. */
  readonly calls: Map<string, number>;
  /** Rises whenever `calls` changes. */
  changes: number;
}

export const batchWaitsOf: (of: Run | Journal) => BatchWaits = turnState(() => ({ calls: new Map(), changes: 0 }));

function count(run: Run, change: 1 | -1): void {
  const waits = batchWaitsOf(run);
  waits.changes += 1;
  for (let each: RunIdentity | undefined = run; each; each = each.parent) {
    const calls = (waits.calls.get(each.id) ?? 0) + change;
    if (calls > 0) waits.calls.set(each.id, calls);
    else waits.calls.delete(each.id);
  }
}

export function countBatchWait(
  run: Run,
  call: ModelCall,
  next: (call: ModelCall) => Promise<ModelReply>,
): Promise<ModelReply> {
  if (!batchesOf(call)) return next(call);
  const reply = next(call);
  count(run, 1);
  return reply.finally(() => count(run, -1));
}
