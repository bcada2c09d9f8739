// Hands results to a workflow's code one at a time, and on a resume in the same order as before. Code that reacts to
// whichever result comes first thus makes the same calls again, and finds them finished.
import { randomInt } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Run } from "@convoke/core";
import { scan } from "@convoke/core/helpers";
import TinyQueue from "tinyqueue";
import { DELIVERIES, type Delivery } from "./notes.js";

/** A delivery of an earlier execution, with its place and time in the journal. */
export type Recorded = Delivery & { readonly seq: number; readonly at: number };

/** Hands the result over. It gives false if the result turned out to be of no use, so that the clock stays. */
type Deliver = () => boolean | Promise<boolean>;

interface Due {
  readonly seq: number;
  readonly at: number;
  readonly deliver: Deliver;
}

export interface Deliveries {
  readonly seed: number;
  /** When the last result was first delivered. */
  now(): number;
  /** Gives the last delivery of this call, and forgets it. After an error it gives none, since none can be replayed. */
  take(key: string): Recorded | undefined;
  /** Calls `deliver` when it is the turn of this earlier delivery. */
  replay(recorded: Recorded, deliver: Deliver): void;
  /** Stores a new delivery, and calls `deliver` after all that can be replayed. */
  record(delivery: Delivery, deliver: Deliver): void;
  /** Has `onIdle` called again, once there is nothing to deliver. */
  wake(): void;
}

export interface DeliveryOptions {
  readonly stream: string;
  /** Resolves once the code has reacted to all that it was given. */
  settled(): Promise<void>;
  onIdle(): void;
  onError(error: unknown): void;
}

export async function openDeliveries({ id, journal }: Run, options: DeliveryOptions): Promise<Deliveries> {
  const { stream, settled, onIdle, onError } = options;
  const earlier = new Map<string, Recorded>();
  let origin: { seed: number; at: number } | undefined;
  for await (const entries of scan(journal, { stream })) {
    for (const { data, seq, at } of entries.filter(DELIVERIES.is)) {
      if ("seed" in data) origin = { seed: data.seed, at };
      else earlier.set(data.key, { ...data, seq, at });
    }
  }
  if (!origin) {
    const seed = randomInt(2 ** 32);
    const [stored] = (await journal.append(stream, id, [DELIVERIES.entry({ seed })])) ?? [];
    origin = { seed, at: stored?.at ?? Date.now() };
  }

  const due = new TinyQueue<Due>([], (a, b) => a.seq - b.seq);
  const unwritten: { delivery: Delivery; deliver: Deliver }[] = [];
  let now = origin.at;
  let [isWorking, isBroken] = [false, false];

  async function store(): Promise<Due[]> {
    const batch = unwritten.splice(0);
    const entries = batch.map(({ delivery }) => DELIVERIES.entry(delivery));
    const stored = (await journal.append(stream, id, entries)) ?? [];
    return stored.map(({ seq, at }, index) => ({ seq, at, deliver: batch[index]?.deliver as Deliver }));
  }

  async function handOver({ at, deliver }: Due): Promise<void> {
    const before = now;
    now = Math.max(now, at);
    if (!(await deliver())) now = before;
  }

  async function work(): Promise<void> {
    for (;;) {
      await settled();
      const stored = due.length === 0 && unwritten.length > 0 ? await store() : [];
      // With nothing left to replay, no result can come between these. Node lets the code react fully after each
      // immediate, and runs them all in one turn of its loop, so the calls that follow share their journal writes.
      if (earlier.size === 0 && due.length === 0 && stored.length > 1) {
        await Promise.all(stored.map((each) => setImmediate(each).then(handOver)));
        continue;
      }
      for (const each of stored) due.push(each);
      const next = due.pop();
      if (!next) break;
      await handOver(next);
    }
    isWorking = false;
    onIdle();
  }

  function wake(): void {
    if (isWorking) return;
    isWorking = true;
    work().catch((error: unknown) => {
      isBroken = true;
      onError(error);
    });
  }

  return {
    seed: origin.seed,
    now: () => now,
    take(key) {
      const recorded = earlier.get(key);
      earlier.delete(key);
      return isBroken ? undefined : recorded;
    },
    replay({ seq, at }, deliver) {
      due.push({ seq, at, deliver });
      wake();
    },
    record(delivery, deliver) {
      unwritten.push({ delivery, deliver });
      wake();
    },
    wake,
  };
}
