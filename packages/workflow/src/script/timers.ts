// A script's `setTimeout` and `clearTimeout`, as timers of an execution.
import type { Execution } from "../plan.js";
import type { Round } from "../timers.js";
import type { Request } from "./sandbox.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface ScriptTimers {
  /** Sets the timers of a round, once its calls have been made. */
  set(requests: readonly Request[], round: Round): void;
  clear(id: number): void;
  clearAll(): void;
}

/** Timers with the same round and delay share one. If they were numbered, adding an item would renumber the rest. */
interface Shared {
  readonly ids: Set<number>;
  readonly cleared: AbortController;
}

export function scriptTimers(execution: Execution, fire: (id: number, cause: string) => void): ScriptTimers {
  const pending = new Map<number, Shared>();

  function start(delay: number, round: Round, cause: string): Shared {
    const shared: Shared = { ids: new Set(), cleared: new AbortController() };
    execution.timer({ delay, round, cause, signal: shared.cleared.signal }).then(
      (key) => {
        for (const id of shared.ids) if (pending.delete(id)) fire(id, key);
      },
      () => {},
    );
    return shared;
  }

  return {
    set(requests, round) {
      const byDelay = new Map<number, Shared>();
      for (const { id, ms, cause } of requests) {
        const delay = Math.min(Math.max(Number(ms) || 0, 0), LONGEST_TIMER_MS);
        const shared = byDelay.get(delay) ?? start(delay, round, String(cause));
        byDelay.set(delay, shared);
        shared.ids.add(id);
        pending.set(id, shared);
      }
    },
    clear(id) {
      const shared = pending.get(id);
      pending.delete(id);
      shared?.ids.delete(id);
      if (shared?.ids.size === 0) shared.cleared.abort();
    },
    clearAll() {
      for (const { cleared } of pending.values()) cleared.abort();
    },
  };
}
