// Hands results to a workflow's code one at a time, and on a resume in the same order as before. Code that reacts to
// whichever result comes first thus makes the same calls again, and finds them finished.
import { randomInt } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Run } from "@convoke/core";
import { scan } from "@convoke/core/helpers";
import TinyQueue from "tinyqueue";
import { DELIVERIES, type Delivery, type Handover } from "./notes.js";

/** Where a delivery stands in the journal, and what the code's clock and count of tokens showed with it. */
interface Moment {
  readonly seq: number;
  readonly at: number;
  readonly spent: number;
  /** The `seq` of the first of those that are handed over together. */
  readonly group: number;
}

/** A delivery of an earlier execution. */
export type Recorded = Delivery & Moment;

/** Hands the result over. It gives false if the result turned out to be of no use, so that the clock and the count stay. */
type Deliver = () => boolean | Promise<boolean>;

interface Due extends Moment {
  readonly deliver: Deliver;
  readonly ready?: Promise<unknown>;
}

export interface Deliveries {
  readonly seed: number;
  /** When the last result was first delivered. */
  now(): number;
  /** How many tokens were spent by then. */
  spent(): number;
  /** Gives the last delivery of this call, and forgets it. After an error it gives none, since none can be replayed. */
  take(key: string): Recorded | undefined;
  /** Calls `deliver` when it is the turn of this earlier delivery, and `ready` has resolved. */
  replay(recorded: Recorded, deliver: Deliver, ready?: Promise<unknown>): void;
  /** Stores a new delivery, and calls `deliver` after all that can be replayed. `tokens` is what its call took. */
  record(delivery: Delivery, deliver: Deliver, tokens?: number): void;
  /** Has `onIdle` called again, once there is nothing to deliver. */
  wake(): void;
}

export interface DeliveryOptions {
  readonly stream: string;
  /** Resolves once the code has reacted to all that it was given. */
  settled(): Promise<void>;
  /** The tokens of the results that this execution has delivered. */
  tokensSoFar(): number;
  onIdle(): void;
  onError(error: unknown): void;
}

export async function openDeliveries({ id, journal }: Run, options: DeliveryOptions): Promise<Deliveries> {
  const { stream, settled, tokensSoFar, onIdle, onError } = options;
  const earlier = new Map<string, Recorded>();
  let group = 0;
  /** To be called in the order of the journal. */
  function momentOf({ spent = 0, joins }: Handover, seq: number, at: number): Moment {
    if (!joins) group = seq;
    return { seq, at, spent, group };
  }
  let origin: { seed: number; at: number } | undefined;
  for await (const entries of scan(journal, { stream })) {
    for (const { data, seq, at } of entries.filter(DELIVERIES.is)) {
      if ("seed" in data) origin = { seed: data.seed, at };
      else earlier.set(data.key, { ...data, ...momentOf(data, seq, at) });
    }
  }
  if (!origin) {
    const seed = randomInt(2 ** 32);
    const [stored] = (await journal.append(stream, id, [DELIVERIES.entry({ seed })])) ?? [];
    origin = { seed, at: stored?.at ?? Date.now() };
  }

  const due = new TinyQueue<Due>([], (a, b) => a.seq - b.seq);
  const unwritten: { delivery: Delivery; deliver: Deliver; tokens: number }[] = [];
  let [now, spent] = [origin.at, 0];
  let [isWorking, isBroken] = [false, false];

  async function store(): Promise<void> {
    const batch = unwritten.splice(0);
    // With nothing left to replay, no result can come between these.
    const isOneGroup = earlier.size === 0;
    let sum = tokensSoFar();
    const entries = batch.map(({ delivery, tokens }, index) => {
      sum += tokens;
      return DELIVERIES.entry({ ...delivery, spent: sum, joins: (isOneGroup && index > 0) || undefined });
    });
    const stored = (await journal.append(stream, id, entries)) ?? [];
    for (const [index, { data, seq, at }] of stored.filter(DELIVERIES.is).entries()) {
      due.push({ ...momentOf(data as Handover, seq, at), deliver: batch[index]?.deliver as Deliver });
    }
  }

  async function handOver(next: Due): Promise<void> {
    const before = [now, spent] as const;
    [now, spent] = [Math.max(now, next.at), Math.max(spent, next.spent)];
    if (!(await next.deliver())) [now, spent] = before;
  }

  async function work(): Promise<void> {
    for (;;) {
      await settled();
      if (due.length === 0 && unwritten.length > 0) await store();
      const first = due.pop();
      if (!first) break;
      const next = [first];
      while (due.peek()?.group === first.group) next.push(due.pop() as Due);
      await Promise.all(next.map(({ ready }) => ready));
      // Node lets the code react fully after each immediate, and runs them all in one turn of its loop, so the calls
      // that follow share their journal writes.
      await (next.length === 1 ? handOver(first) : Promise.all(next.map((each) => setImmediate(each).then(handOver))));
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
    spent: () => Math.max(spent, tokensSoFar()),
    take(key) {
      const recorded = earlier.get(key);
      earlier.delete(key);
      return isBroken ? undefined : recorded;
    },
    replay(recorded, deliver, ready) {
      due.push({ ...recorded, deliver, ready });
      wake();
    },
    record(delivery, deliver, tokens = 0) {
      unwritten.push({ delivery, deliver, tokens });
      wake();
    },
    wake,
  };
}
