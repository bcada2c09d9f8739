// The way of one turn's calls through a vendor's queue: the gate, the budget, the outbox, and the wait for the reply.
import { setMaxListeners } from "node:events";
import {
  type Batches,
  isConvokeError,
  LEAD_RUN,
  type Model,
  type ModelCall,
  type ModelReply,
  type Run,
  runState,
  textOf,
  WaitingError,
} from "@convoke/core";
import { batchesOf, NO_USAGE, sleep, tierOf, withCommas, withGenerate } from "@convoke/core/helpers";
import type { PlannedCache } from "./cache-plan.js";
import { isOnlyClosing } from "./cancel.js";
import { type Claims, claimsOn } from "./claims.js";
import { type Following, follow } from "./follow.js";
import { createGate } from "./gate.js";
import { type Attempts, COUNTED_NOTES, type Item, type ItemNote, itemOf, vendorIdOf } from "./items.js";
import { createMeasures } from "./measures.js";
import { createOutbox, type Sent } from "./outbox.js";
import type { Pace } from "./pace.js";
import { BATCH, type BatchRecord, describeBatches, isOpen, readBatches, writeBatch } from "./records.js";
import { batchesIn } from "./tier.js";
import { openWarmUps } from "./warm-up.js";

/** The waits, as multiples of the first wait between two polls. */
const QUIET = 0.2;
const LINGER = 10;
const GRACE = 10;

type Next = (call: ModelCall) => Promise<ModelReply>;

export interface WavesOptions {
  readonly pace: Pace;
  readonly pollMs: number;
  /** End the turn as `waiting` once there is nothing to do but wait for the vendor. */
  readonly detach: boolean;
  modelOf(id: string): Promise<Model>;
}

export interface Waves {
  ask(run: Run, call: ModelCall, next: Next): Promise<ModelReply>;
  close(): Promise<void>;
}

/** `top` is the run with which this process entered the turn. */
export async function openWaves(top: Run, { pace, pollMs, detach, modelOf }: WavesOptions): Promise<Waves> {
  const { journal, signal: stopped, warn } = top;
  const [records, warmUps] = await Promise.all([readBatches(journal), openWarmUps(journal)]);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const live = new Map<string, Following & Claims>();
  const attemptsOf = runState((): Attempts => ({ open: new Set(), used: new Set() }));
  /** The calls that have left the gate, and may be waiting for the budget that batches in flight hold. */
  const reserving = new Set<AbortController>();
  const measures = createMeasures();
  const gate = createGate({ measures, warmUps, quiet: () => quiet(LINGER), maySample: !detach });
  const outbox = createOutbox({
    quiet: () => quiet(QUIET),
    async start(record, api, items) {
      await top.checkForCancel();
      stopped.throwIfAborted();
      if (isClosing) throw new Error("The turn has ended.");
      if (reserving.size > record.requests && !hasWarnedOfBudget) {
        hasWarnedOfBudget = true;
        warn(
          `The budget has room to reserve for only some requests at a time, and ${withCommas(reserving.size)} wait for later waves. A higher limit takes fewer waves, and costs no more.`,
        );
      }
      await save(record);
      await journal.sync();
      return watch(record, api, () => api.submit(record.label, items.splice(0)));
    },
  });
  let detached: WaitingError | undefined;
  let isClosing = false;
  let hasWarnedOfBudget = false;
  const hasLeftBatches = [...records.values()].some((record) => record.tier !== tierOf(top.settings) && isOpen(record));
  /** Resolves once the agents of those batches have come back to them. Until then the budget counts them in full. */
  let returning: Promise<void> | undefined;

  /** Waits until nothing has happened for a moment, or for `linger` while some agent is still at work. */
  async function quiet(linger: number): Promise<void> {
    do await sleep(pollMs * QUIET);
    while (!stopped.aborted && !closing.signal.aborted && pace.idleMs() < pollMs * (pace.isBusy() ? linger : QUIET));
  }

  async function save(record: BatchRecord): Promise<void> {
    closing.signal.throwIfAborted();
    records.set(record.label, record);
    return writeBatch(journal, record);
  }

  /** Sends the calls that wait for budget back to the gate, where what has been learnt since shrinks their claims. */
  function recall(): void {
    for (const each of reserving) each.abort();
  }

  function watch(record: BatchRecord, api: Batches, submit?: () => Promise<string>): Following & Claims {
    const following = follow(record, { api, pollMs, signal: closing.signal, records, save, warn }, submit);
    const claims = claimsOn(following, {
      graceMs: pollMs * GRACE,
      warn,
      closed: closing.signal,
      mayCancel(claimed) {
        // After a resume, the other agents of the batch may not have come back to it yet.
        if (!stopped.aborted) return claimed >= record.requests;
        // A peer's process cannot tell a cancel from a shutdown, so it leaves its batches to the lead.
        return !top.parent && !isOnlyClosing(top);
      },
      onEnd(error) {
        if (!error) measures.waveMs = Date.now() - record.since;
        else if (isConvokeError(error, "provider_failed") && error.kind === "rate_limit" && record.requests > 1) {
          gate.narrow(record.requests);
          error.othersProgress = true;
        }
        pace.touch();
        recall();
      },
    });
    const batch = { ...following, ...claims };
    live.set(record.label, batch);
    return batch;
  }

  function takeUp(record: BatchRecord, model: Model): Following & Claims {
    // Noted again, so that whoever follows this process's events learns what it waits for.
    if (isOpen(record)) save(record).catch(() => {});
    return watch(record, batchesIn(model, record.tier));
  }

  function detachIfIdle(): void {
    if (pace.isBusy() || pace.idleMs() < 2 * pollMs * QUIET || gate.isOpening() || !outbox.isEmpty()) return;
    const wanted = [...live].filter(([, batch]) => batch.hasClaims());
    if (wanted.length === 0 || !wanted.every(([, batch]) => batch.isWaiting())) return;
    const summary = describeBatches(wanted.map(([label]) => records.get(label) as BatchRecord)) ?? "a batch";
    detached = new WaitingError([{ id: BATCH, runId: LEAD_RUN, kind: BATCH, summary }]);
    recall();
    gate.clear(detached);
    for (const [, batch] of wanted) batch.clear(detached);
  }
  const detaching = detach ? setInterval(detachIfIdle, pollMs * QUIET) : undefined;

  /** Passes the call on to the inner plugins, with `send` in place of the model. */
  async function through(
    run: Run,
    call: ModelCall,
    next: Next,
    send: (final: ModelCall) => Promise<Sent>,
  ): Promise<ModelReply> {
    let answered: ItemNote | undefined;
    let last: ItemNote | undefined;
    const generate: Model["generate"] = async (request, options) => {
      const { note, reply: coming } = await send({ ...call, ...options, signal: call.signal, request });
      last = note;
      const reply = await take(run, note, coming);
      answered = note;
      options?.onFirstToken?.();
      // Whoever follows the run's text gets it in one piece.
      const text = textOf(reply.message.content, "");
      if (text) options?.onDelta?.({ type: "text-delta", text });
      return reply;
    };
    const count = (failed?: true): unknown =>
      call.purpose && last && run.note(COUNTED_NOTES, { id: vendorIdOf(last.batch, last.id), failed });
    const reply = await next({ ...call, model: withGenerate(call.model, generate) }).catch(async (error: unknown) => {
      if (isConvokeError(error, "provider_failed")) await count(true);
      throw error;
    });
    await count();
    if (answered) measures.add(run, call, answered, reply);
    return reply;
  }

  function take(run: Run, note: ItemNote, coming: Promise<ModelReply>): Promise<ModelReply> {
    return coming.finally(() => {
      attemptsOf(run).used.add(vendorIdOf(note.batch, note.id));
      pace.touch();
    });
  }

  function post(run: Run, call: ModelCall, item: Item, { cached, expectsHit }: PlannedCache = {}): Promise<Sent> {
    pace.touch();
    return outbox.send({
      run,
      call,
      note: { call: item.call, id: item.id, purpose: call.purpose, cached, expectsHit },
    });
  }

  async function collect(run: Run, asked: ModelCall, next: Next, item: Required<Item>): Promise<ModelReply> {
    const { note, record, isCounted } = item.sent;
    const model = record.model === asked.model.id ? asked.model : await modelOf(record.model);
    const batch = live.get(record.label) ?? takeUp(record, model);
    // Whoever resumes in another tier has stopped waiting. What the vendor has finished is still used.
    if (record.tier !== tierOf(run.settings)) await batch.cancel();
    const call = { ...asked, model, request: { ...asked.request, tier: record.tier } };
    const id = vendorIdOf(note.batch, note.id);
    if (isCounted)
      return { ...(await take(run, note, run.offTheClock(batch.claim(id, call.signal)))), usage: NO_USAGE };
    // A plugin may repeat the call in another form after a refusal. That is a new request, which needs its own budget.
    const queued = {
      id: item.id,
      wave: 1,
      get submitted(): boolean {
        return !attemptsOf(run).used.has(id);
      },
    };
    const send = async (final: ModelCall): Promise<Sent> =>
      queued.submitted ? { note, reply: batch.claim(id, call.signal) } : post(run, final, item);
    return through(run, { ...call, queued }, next, send);
  }

  async function sendAnew(run: Run, call: ModelCall, next: Next, item: Item): Promise<ModelReply> {
    for (;;) {
      if (detached) throw detached;
      const recalled = new AbortController();
      try {
        return await gate.pass(run, call, ({ wave, ...planned }) => {
          reserving.add(recalled);
          const request = { ...call.request, cache: planned.cache ?? call.request.cache };
          const signal = AbortSignal.any([call.signal, recalled.signal]);
          const queued = { id: item.id, submitted: false, wave };
          return through(run, { ...call, request, signal, queued }, next, (final) => {
            reserving.delete(recalled);
            return post(run, final, item, planned);
          });
        });
      } catch (error) {
        if (error !== recalled.signal.reason) throw error;
        pace.touch();
      } finally {
        reserving.delete(recalled);
      }
    }
  }

  return {
    async ask(run, call, next) {
      const item = itemOf(run, call, records, attemptsOf(run));
      if (!item.sent && !batchesOf(call)) {
        if (!hasLeftBatches) return next(call);
        pace.rest(run.id);
        returning ??= quiet(LINGER);
        return run.offTheClock(returning).then(() => next(call));
      }
      pace.rest(run.id);
      if (detached) throw detached;
      const { open } = attemptsOf(run);
      open.add(item.id);
      const reply = item.sent
        ? collect(run, call, next, { ...item, sent: item.sent })
        : sendAnew(run, call, next, item);
      return reply.finally(() => open.delete(item.id));
    },
    async close() {
      isClosing = true;
      clearInterval(detaching);
      // A batch whose id is on record need not be searched for.
      const submissions = Promise.all([...live.values()].map(({ submitted }) => submitted));
      await Promise.race([submissions, sleep(pollMs * GRACE, closing.signal).catch(() => {})]);
      closing.abort();
    },
  };
}
