// A script's `setTimeout` and `clearTimeout`, as timers of an execution.
import type { Execution } from "../plan.js";
import type { Round } from "../races.js";
import type { Request } from "./sandbox.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Timers {
  /** Sets the timers of a round that has been handled. `cause` names the result that the script reacted to. */
  set(requests: readonly Request[], round: Round, cause: string): void;
  clear(id: number): void;
  clearAll(): void;
}

/** Timers of one round and delay are one timer, so that items may come and go without moving any other's. */
interface Shared {
  readonly ids: Set<number>;
  readonly cleared: AbortController;
}

export function scriptTimers(execution: Execution, fire: (id: number, cause: string) => void): Timers {
  const pending = new Map<number, Shared>();

  function start(delay: number, round: Round, cause: string): Shared {
    const shared: Shared = { ids: new Set(), cleared: new AbortController() };
    const name = round.name ? `beside ${round.name}` : `after ${cause}`;
    // A timeout is often left to run after its race, and must hold nothing up. One with no call beside it is a pause.
    execution.timer(name, { delay, isPause: !round.name, signal: shared.cleared.signal }).then(
      (key) => {
        for (const id of shared.ids) if (pending.delete(id)) fire(id, key);
      },
      () => {},
    );
    return shared;
  }

  return {
    set(requests, round, cause) {
      const byDelay = new Map<number, Shared>();
      for (const { id, ms } of requests) {
        const delay = Math.min(Math.max(Number(ms) || 0, 0), LONGEST_TIMER_MS);
        const shared = byDelay.get(delay) ?? start(delay, round, cause);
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
