// Hands results to a workflow's code one at a time, and on a resume in the same order as before. Code that reacts to
// whichever result comes first thus makes the same calls again, and finds them finished. An earlier timer holds
// the replay up while new work is under way, for at most its delay, so that this work gets a fair race.
import { randomInt } from "node:crypto";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Run } from "@convoke/core";
import { scan } from "@convoke/core/helpers";
import TinyQueue from "tinyqueue";
import { DELIVERIES, type Delivery, type Handover } from "./notes.js";
import type { Timer } from "./plan.js";
import type { Races } from "./races.js";

/** Where a delivery stands in the journal, and what the code's clock and count of tokens showed with it. */
interface Moment {
  readonly seq: number;
  readonly at: number;
  readonly spent: number;
  /** The `seq` of the first of those that are handed over together. */
  readonly group: number;
  readonly before?: string;
}

/** A delivery of an earlier execution. */
export type Recorded = Delivery & Moment;

/** Hands the result over. It gives false if the result turned out to be of no use, so that the clock and the count stay. */
type Deliver = () => boolean | Promise<boolean>;

interface Due extends Moment {
  readonly key: string;
  readonly deliver: Deliver;
  readonly ready?: Promise<unknown>;
  /** Of a timer that is replayed. */
  readonly timer?: { readonly cleared: AbortSignal; hasPassed: boolean };
  isTaken?: true;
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
  /** Calls `deliver` when it is the turn of this earlier delivery, and `ready` has resolved. */
  replay(recorded: Recorded, deliver: Deliver, ready?: Promise<unknown>): void;
  /** Stores a new delivery, and calls `deliver` after all that can be replayed. `tokens` is what its call took. */
  record(delivery: Delivery, deliver: Deliver, tokens?: number): void;
  /** Calls `fire` in the timer's earlier place, or after its delay if it has none. */
  setTimer(key: string, timer: Timer, fire: () => void): void;
  /** Has `onIdle` called again, once there is nothing to deliver. */
  wake(): void;
}

export interface DeliveryOptions {
  readonly stream: string;
  readonly races: Races;
  readonly stopping: AbortSignal;
  /** Resolves once the code has reacted to all that it was given. */
  settled(): Promise<void>;
  /** The tokens of the results that this execution has delivered. */
  tokensSoFar(): number;
  onIdle(): void;
  onError(error: unknown): void;
}

export async function openDeliveries({ id, journal }: Run, options: DeliveryOptions): Promise<Deliveries> {
  const { stream, races, stopping, settled, tokensSoFar, onIdle, onError } = options;
  const earlier = new Map<string, Recorded>();
  let group = 0;
  let hasTimers = false;
  /** To be called in the order of the journal. */
  function momentOf({ spent = 0, joins, before }: Handover, seq: number, at: number): Moment {
    if (!joins) group = seq;
    return { seq, at, spent, group, before };
  }
  let origin: { seed: number; at: number } | undefined;
  for await (const entries of scan(journal, { stream })) {
    for (const { data, seq, at } of entries.filter(DELIVERIES.is)) {
      if ("seed" in data) origin = { seed: data.seed, at };
      else {
        races.read(data, seq);
        hasTimers ||= "overtook" in data;
        const isFiredAgain = "overtook" in data && earlier.has(data.key);
        if (!isFiredAgain) earlier.set(data.key, { ...data, ...momentOf(data, seq, at) });
      }
    }
  }
  if (!origin) {
    const seed = randomInt(2 ** 32);
    const [stored] = (await journal.append(stream, id, [DELIVERIES.entry({ seed })])) ?? [];
    origin = { seed, at: stored?.at ?? Date.now() };
  }

  const bySeq = (a: Due, b: Due): number => a.seq - b.seq;
  const due = new TinyQueue<Due>([], bySeq);
  /** For a timer's key, those of `due` that come just before it. */
  const ahead = new Map<string, TinyQueue<Due>>();
  const lookUps = new Set<Promise<unknown>>();
  const unwritten: Unwritten[] = [];
  let [now, spent] = [origin.at, 0];
  /** The tokens of results that came ahead of a timer, and how many of those the code is not shown at the moment. */
  let [tokensAhead, hidden] = [0, 0];
  /** The earlier timer that was next when the workflow stopped. New work that ends after that still comes ahead of it. */
  let cutShort: string | undefined;
  let [isWorking, isBroken] = [false, false];

  function enqueue(each: Due): void {
    due.push(each);
    if (!each.before) return;
    const queue = ahead.get(each.before) ?? new TinyQueue<Due>([], bySeq);
    ahead.set(each.before, queue);
    queue.push(each);
  }

  function firstOf(queue?: TinyQueue<Due>): Due | undefined {
    while (queue?.peek()?.isTaken) queue.pop();
    const first = queue?.peek();
    return first && (firstOf(ahead.get(first.key)) ?? first);
  }

  async function write(notes: readonly (Delivery & Handover)[]): Promise<readonly { seq: number; at: number }[]> {
    const entries = notes.map((note) => DELIVERIES.entry(note));
    const stored = (await journal.append(stream, id, entries)) ?? [];
    for (const [index, { seq }] of stored.entries()) races.read(notes[index] as Delivery, seq);
    return stored;
  }

  async function store(batch: readonly Unwritten[], timer = cutShort): Promise<void> {
    // With nothing left to replay, no result can come between these.
    const isOneGroup = earlier.size === 0;
    let sum = tokensSoFar();
    const notes = batch.map(({ delivery, tokens }, index): Delivery & Handover => {
      sum += tokens;
      races.end(delivery.key);
      const before = timer && races.isNewTo(timer, delivery.key) ? timer : undefined;
      const joins = (isOneGroup && index > 0) || undefined;
      const overtook = "overtook" in delivery && { overtook: races.overtaken() };
      return { ...delivery, ...overtook, spent: sum, joins, before, round: races.roundOf(delivery.key) };
    });
    for (const [index, { seq, at }] of (await write(notes)).entries()) {
      const { delivery, deliver } = batch[index] as Unwritten;
      enqueue({ ...momentOf(notes[index] as Handover, seq, at), key: delivery.key, deliver });
    }
  }

  /** Lets a result of new work in ahead of an earlier timer, or fires it anew. Gives false if neither is due yet. */
  async function endHold({ key, timer }: Due): Promise<boolean> {
    const index = unwritten.findIndex(({ delivery }) => races.isNewTo(key, delivery.key));
    if (index >= 0) await store(unwritten.splice(index, 1), key);
    else if (timer?.hasPassed) await write([{ key, overtook: races.overtaken() }]);
    else return false;
    return true;
  }

  async function handOver(next: Due): Promise<void> {
    const [shown, tokens] = [[now, spent, hidden] as const, tokensSoFar()];
    // What comes ahead of a timer must not move the clock or the count for the replay that follows.
    if (!next.before) [now, spent] = [Math.max(now, next.at), Math.max(spent, next.spent)];
    hidden = next.before ? 0 : tokensAhead;
    if (!(await next.deliver())) [now, spent, hidden] = shown;
    if (next.before) tokensAhead += tokensSoFar() - tokens;
  }

  async function work(): Promise<void> {
    for (;;) {
      await settled();
      // Beside timers each is stored alone, so that a timer's note and its hold see all that the one before led to.
      if (!firstOf(due) && unwritten.length > 0) await store(unwritten.splice(0, hasTimers ? 1 : Infinity));
      if (firstOf(due)?.timer) await Promise.all(lookUps);
      const first = firstOf(due);
      if (!first) break;
      if (first.timer && !first.timer.cleared.aborted && races.hasNewWork(first.key)) {
        if (await endHold(first)) continue;
        break;
      }
      if (first.timer && stopping.aborted) cutShort ??= first.key;
      const next: Due[] = [];
      for (let each: Due | undefined = first; each?.group === first.group; each = firstOf(due)) {
        each.isTaken = true;
        next.push(each);
      }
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

  function take(key: string): Recorded | undefined {
    const recorded = earlier.get(key);
    earlier.delete(key);
    return isBroken ? undefined : recorded;
  }

  function record(delivery: Delivery, deliver: Deliver, tokens = 0): void {
    unwritten.push({ delivery, deliver, tokens });
    wake();
  }

  function setTimer(key: string, { delay, isPause, signal }: Timer, fire: () => void): void {
    const [recorded, fired] = [take(key), new AbortController()];
    const timer = { cleared: signal, hasPassed: false };
    function deliver(): boolean {
      fired.abort();
      if (!signal.aborted) fire();
      return !signal.aborted;
    }
    function pass(): void {
      timer.hasPassed = true;
      if (!recorded) record({ key, overtook: {} }, deliver);
    }
    hasTimers = true;
    if (recorded) enqueue({ ...recorded, deliver, timer });
    else races.begin(key, isPause);
    signal.addEventListener("abort", () => {
      races.end(key);
      fired.abort();
    });
    sleep(delay, undefined, { signal: fired.signal })
      .then(pass, () => {})
      .finally(wake);
    wake();
  }

  return {
    seed: origin.seed,
    now: () => now,
    spent: () => Math.max(spent, tokensSoFar() - hidden),
    take,
    replay(recorded, deliver, ready) {
      const forget = (): boolean => lookUps.delete(ready as Promise<unknown>);
      if (ready) lookUps.add(ready);
      ready?.then(forget, forget);
      enqueue({ ...recorded, deliver, ready });
      wake();
    },
    record,
    setTimer,
    wake,
  };
}
