// What each of a script's timers has overtaken. Nothing tells which calls a timer is raced against, so a timer that
// fired before waits for all work that it has not overtaken yet.
import type { Delivery, Handover } from "./notes.js";

/** The calls and timers that a script asks for between two waits. */
export interface Round {
  /** What its timers are known by. It is stored with each of its calls, so any that an edit leaves brings it back. */
  name?: string;
}

export interface Races {
  /** Learns from a note. To be called in the order of the journal. */
  read(note: Delivery & Handover, seq: number): void;
  join(key: string, round: Round): void;
  /** Counts a call or a timer as under way, until `end`. Earlier timers wait for it if it `isWork`. */
  begin(key: string, isWork: boolean): void;
  end(key: string): void;
  /** The name of the round of a call. */
  roundOf(key: string): string | undefined;
  /** What a timer that fires now overtakes, and no other has. */
  overtaken(): Record<string, string>;
  /** Whether this began after the timer last fired. */
  isNewTo(timer: string, key: string): boolean;
  hasNewWork(timer: string): boolean;
}

export function trackRaces(): Races {
  const underWay = new Map<string, boolean>();
  const rounds = new Map<string, string | Round>();
  /** The `seq` of the note in which something was first overtaken, and of that in which a timer last fired. */
  const [overtakenAt, firedAt] = [new Map<string, number>(), new Map<string, number>()];

  const isNewTo = (timer: string, key: string): boolean =>
    (overtakenAt.get(key) ?? Infinity) > (firedAt.get(timer) ?? 0);

  function roundOf(key: string): string | undefined {
    const round = rounds.get(key);
    return typeof round === "object" ? round.name : round;
  }

  return {
    read(note, seq) {
      // A lost call starts a new race when it is tried again.
      overtakenAt.delete(note.key);
      if (note.round) rounds.set(note.key, note.round);
      if (!("overtook" in note)) return;
      firedAt.set(note.key, seq);
      for (const [key, round] of Object.entries(note.overtook)) {
        overtakenAt.set(key, seq);
        if (round) rounds.set(key, round);
      }
    },
    join(key, round) {
      // Of rounds that an edit has merged the last counts, since an earlier timer would beat calls that were in time.
      round.name = roundOf(key) ?? round.name ?? key;
      rounds.set(key, round);
    },
    begin: (key, isWork) => underWay.set(key, isWork),
    end: (key) => underWay.delete(key),
    roundOf,
    overtaken() {
      const keys = [...underWay.keys()].filter((key) => !overtakenAt.has(key));
      return Object.fromEntries(keys.map((key) => [key, roundOf(key) ?? ""]));
    },
    isNewTo,
    hasNewWork: (timer) => underWay.entries().some(([key, isWork]) => isWork && isNewTo(timer, key)),
  };
}
