// Hands results to a workflow's code one at a time, and on a resume in the same order as before. Code that reacts to
// whichever result comes first thus makes the same calls again, and finds them finished.
import { randomInt } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Run } from "@convoke/core";
import { scan } from "@convoke/core/helpers";
import TinyQueue from "tinyqueue";
import { DELIVERIES, type Delivery, type Handover, type Place } from "./notes.js";

/** Where a delivery stands in the journal, and what the code's clock and count of tokens showed with it. */
interface Moment {
  readonly seq: number;
  readonly at: number;
  readonly spent: number;
  /** The `seq` of the first of those that are handed over together. */
  readonly group: number;
  readonly ahead?: Handover["ahead"];
}

/** A delivery of an earlier execution. */
export type Recorded = Delivery & Moment;

/** Hands the result over. It gives false if the result turned out to be of no use, so that the clock and the count stay. */
type Deliver = () => boolean | Promise<boolean>;

/** Holds the replay up at one delivery, so that new results can go ahead of it. Call `wake` when it may have ended. */
export interface Pause {
  isOn(): boolean;
  admits(key: string): boolean;
}

interface Due extends Moment {
  readonly deliver: Deliver;
  readonly ready?: Promise<unknown>;
  readonly pause?: Pause;
}

interface Unwritten {
  readonly delivery: Delivery;
  readonly deliver: Deliver;
  readonly tokens: number;
}

export interface Deliveries {
  readonly seed: number;
  /** When the last result was first delivered. */
  now(): number;
  /** How many tokens were spent by then. */
  spent(): number;
  /** Gives the last delivery of this call, and forgets it. After an error it gives none, since none can be replayed. */
  take(key: string): Recorded | undefined;
  /** Calls `deliver` when it is the turn of this earlier delivery, `ready` has resolved and `pause` is over. */
  replay(recorded: Recorded, deliver: Deliver, wait?: Pick<Due, "ready" | "pause">): void;
  /** Whether a later delivery has been handed over already, as happens after an edit. */
  isOverdue(recorded: Recorded): boolean;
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

const placeOf = ({ ahead, seq }: Moment): Place => [...(ahead?.of ?? []), seq];

function byPlace(a: Moment, b: Moment): number {
  if (!a.ahead && !b.ahead) return a.seq - b.seq;
  const [first, second] = [placeOf(a), placeOf(b)];
  // Where one place extends the other, the longer went ahead.
  return first.map((seq, index) => seq - (second[index] ?? seq)).find(Boolean) ?? second.length - first.length;
}

export async function openDeliveries({ id, journal }: Run, options: DeliveryOptions): Promise<Deliveries> {
  const { stream, settled, tokensSoFar, onIdle, onError } = options;
  const earlier = new Map<string, Recorded>();
  let [group, canPause] = [0, false];
  /** To be called in the order of the journal. */
  function momentOf({ spent = 0, joins, ahead }: Handover, seq: number, at: number): Moment {
    if (!joins) group = seq;
    return { seq, at: ahead?.at ?? at, spent, group, ahead };
  }
  let origin: { seed: number; at: number } | undefined;
  for await (const entries of scan(journal, { stream })) {
    for (const { data, seq, at } of entries.filter(DELIVERIES.is)) {
      if ("seed" in data) origin = { seed: data.seed, at };
      else earlier.set(data.key, { ...data, ...momentOf(data, seq, at) });
      canPause ||= "timer" in data;
    }
  }
  if (!origin) {
    const seed = randomInt(2 ** 32);
    const [stored] = (await journal.append(stream, id, [DELIVERIES.entry({ seed })])) ?? [];
    origin = { seed, at: stored?.at ?? Date.now() };
  }

  const due = new TinyQueue<Due>([], byPlace);
  const unwritten: Unwritten[] = [];
  let [now, spent] = [origin.at, 0];
  let [last, furthest]: (Moment | undefined)[] = [];
  /** The tokens of results that went ahead. The replay that follows must show the counts that it showed without them. */
  let tokensAhead = 0;
  let [isWorking, isBroken] = [false, false];

  async function store(batch: readonly Unwritten[], ahead?: Handover["ahead"]): Promise<void> {
    // With nothing left to replay, no result can come between these. A timer needs a turn of its own to pause in.
    const isOneGroup = earlier.size === 0 && !batch.some(({ delivery }) => "timer" in delivery);
    let sum = tokensSoFar();
    const entries = batch.map(({ delivery, tokens }, index) => {
      sum += tokens;
      const joins = (isOneGroup && index > 0) || undefined;
      return DELIVERIES.entry({ ...delivery, spent: Math.max(spent, sum), ahead, joins });
    });
    const stored = (await journal.append(stream, id, entries)) ?? [];
    for (const [index, { data, seq, at }] of stored.filter(DELIVERIES.is).entries()) {
      due.push({ ...momentOf(data as Handover, seq, at), deliver: batch[index]?.deliver as Deliver });
    }
  }

  async function handOver(next: Due): Promise<void> {
    const [before, tokens] = [[now, spent] as const, next.ahead && tokensSoFar()];
    last = next;
    if (!furthest || byPlace(furthest, next) < 0) furthest = next;
    [now, spent] = [Math.max(now, next.at), next.ahead ? spent : Math.max(spent, next.spent)];
    if (!(await next.deliver())) [now, spent] = before;
    if (tokens !== undefined) tokensAhead += tokensSoFar() - tokens;
  }

  async function work(): Promise<void> {
    for (;;) {
      await settled();
      // One at a time if it may lead to a pause, since a result that is stored can no longer go ahead.
      const most = canPause && earlier.size > 0 ? 1 : Infinity;
      if (due.length === 0 && unwritten.length > 0) await store(unwritten.splice(0, most));
      const first = due.peek();
      if (!first) break;
      const admitted = first.pause ? unwritten.findIndex(({ delivery }) => first.pause?.admits(delivery.key)) : -1;
      if (admitted >= 0) {
        // The clock stands still, or it would have to go back for the rest of the replay.
        await store(unwritten.splice(admitted, 1), { of: placeOf(first), at: now });
        continue;
      }
      if (first.pause?.isOn()) break;
      const next: Due[] = [];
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
    spent: () => (last?.ahead ? last.spent : Math.max(spent, tokensSoFar() - tokensAhead)),
    take(key) {
      const recorded = earlier.get(key);
      earlier.delete(key);
      return isBroken ? undefined : recorded;
    },
    replay(recorded, deliver, wait) {
      due.push({ ...recorded, deliver, ...wait });
      wake();
    },
    isOverdue: (recorded) => furthest !== undefined && byPlace(recorded, furthest) < 0,
    record(delivery, deliver, tokens = 0) {
      unwritten.push({ delivery, deliver, tokens });
      wake();
    },
    wake,
  };
}
