// How a script's timers replay. One that has fired keeps its place among the results, so a call that had timed out
// stays timed out. But a new call must get its whole timeout, and nothing tells which calls a timer is raced against.
// So the replay pauses at the timer, for at most its delay, while any work is under way that it has not overtaken.
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "@convoke/core";
import { scan } from "@convoke/core/helpers";
import { digestOf } from "./call.js";
import type { Deliveries, Pause, Recorded } from "./deliveries.js";
import { FIRINGS, type Firing } from "./notes.js";

/** What a timer may be raced against: a call, or a sleep, which is a timer with no call in its round. */
export interface Work {
  readonly key: string;
  /** Unlike the key, this changes when a lost call is tried again, so that the retry starts a new race. */
  readonly id: string;
  /** Counts up as work begins. */
  readonly index: number;
  isReused: boolean;
}

/** The calls that a script makes between the same two waits as a timer. */
export type Round = Work[];

export interface Timer {
  readonly delay: number;
  readonly round: Round;
  /** Names the result that the script was reacting to. A sleep is known by that. */
  readonly cause: string;
  /** Clears it. */
  readonly signal: AbortSignal;
}

export interface Timers {
  /** Counts a call as under way, and adds it to `round`. It stops counting when it ends or turns out to be reused. */
  track(key: string, recorded?: Recorded, round?: Round): { end(): void; reuse(): void };
  /** Calls `fire` in the timer's earlier place, or after its delay if it has none. */
  set(timer: Timer, fire: (key: string) => void): void;
}

export interface TimerOptions {
  readonly stream: string;
  readonly deliveries: Deliveries;
  readonly stopping: AbortSignal;
  keyOf(digest: string): string;
}

export async function openTimers({ id, journal }: Run, options: TimerOptions): Promise<Timers> {
  const { stream, deliveries, stopping, keyOf } = options;
  /** The number of the note in which a timer last fired, and of that in which some work was first overtaken. */
  const [firedIn, overtakenIn] = [new Map<string, number>(), new Map<string, number>()];
  /** The name of each call's round, so that the timer is found again as long as an edit leaves one of its calls. */
  const roundNames = new Map<string, string>();
  const underWay = new Map<string, Work>();
  /** The rounds of the timeouts that are waiting out their delay for the first time. */
  const newTimeouts = new Map<string, Round>();
  let [notes, begun] = [0, 0];

  function learn({ key, overtook, round }: Firing): void {
    firedIn.set(key, ++notes);
    for (const each of overtook) overtakenIn.set(each, notes);
    if (round) for (const call of round.calls) roundNames.set(call, round.name);
  }
  for await (const entries of scan(journal, { stream })) for (const { data } of entries.filter(FIRINGS.is)) learn(data);

  /** If an edit has merged rounds the last counts, since an earlier timer would beat calls that were in time. */
  const nameOf = (round: Round): string | undefined =>
    round.map(({ key }) => roundNames.get(key)).findLast(Boolean) ?? round[0]?.key;

  async function storeFiring(key: string, round: Round, name?: string): Promise<void> {
    const overtook = [...underWay.values()].map(({ id }) => id).filter((each) => !overtakenIn.has(each));
    const calls = round.map(({ key }) => key).filter((call) => roundNames.get(call) !== name);
    const firing = { key, overtook, round: name && calls.length > 0 ? { name, calls } : undefined };
    await journal.append(stream, id, [FIRINGS.entry(firing)]);
    learn(firing);
  }

  function track(key: string, recorded?: Recorded, round?: Round): ReturnType<Timers["track"]> {
    const work: Work = { key, id: recorded ? `${key}@${recorded.seq}` : key, index: begun++, isReused: false };
    underWay.set(key, work);
    round?.push(work);
    function end(): void {
      underWay.delete(key);
      deliveries.wake();
    }
    function reuse(): void {
      work.isReused = true;
      end();
    }
    return { end, reuse };
  }

  function set({ delay, round, cause, signal }: Timer, fire: (key: string) => void): void {
    const name = nameOf(round);
    const key = keyOf(digestOf(["timer", delay, name ?? ["after", cause]]));
    const taken = deliveries.take(key);
    // Without a note of its firing, the script never saw it.
    const recorded = firedIn.has(key) ? taken : undefined;
    // An overdue timer follows from an edit. Work that began before it must not move back to its place.
    const since = recorded && deliveries.isOverdue(recorded) ? (round[0]?.index ?? begun) : 0;
    const done = new AbortController();
    let hasPassed = false;

    const isNew = ({ id, index, isReused }: Work): boolean =>
      !isReused && index >= since && (overtakenIn.get(id) ?? Infinity) > (firedIn.get(key) ?? 0);
    const hasNewWork = (): boolean => underWay.values().some(isNew);
    /** A stop clears all timers, but calls that are under way finish, and may still be in time. */
    const isCleared = (): boolean => signal.aborted && !stopping.aborted;
    const pause: Pause = {
      isOn: () => !hasPassed && !isCleared() && hasNewWork(),
      admits(other) {
        const work = underWay.get(other);
        // A new timeout goes ahead only if its calls can too, or it would beat one whose result is held up.
        return !isCleared() && Boolean(work ? isNew(work) : newTimeouts.get(other)?.every(isNew));
      },
    };

    async function deliver(): Promise<boolean> {
      if (signal.aborted) return false;
      if (!recorded || hasNewWork()) await storeFiring(key, round, name);
      done.abort();
      fire(key);
      return true;
    }
    function pass(): void {
      hasPassed = true;
      if (recorded) deliveries.wake();
      else deliveries.record({ key, timer: true }, deliver);
    }

    // A timeout is no work to wait for, since it is often left to run after its race.
    if (recorded) deliveries.replay(recorded, deliver, { pause });
    else if (name) newTimeouts.set(key, round);
    else done.signal.addEventListener("abort", track(key).end);
    signal.addEventListener("abort", () => done.abort());
    sleep(delay, undefined, { signal: done.signal }).then(pass, () => {});
  }

  return { track, set };
}
