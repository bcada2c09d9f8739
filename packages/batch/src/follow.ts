// Follows one batch from its submission to its results. Any step may be cut off, and taken up by another process.
import { type Batches, type BatchResult, isConvokeError, LEAD_RUN, ProviderError, WaitingError } from "@convoke/core";
import { messageOf, sleep, wasRefused, withCommas } from "@convoke/core/helpers";
import { vendorIdOf } from "./items.js";
import { BATCH, type BatchRecord } from "./records.js";

const BACK_OFF = 1.5;
/** The longest wait between two polls, in first waits. */
const MAX_BACK_OFF = 60;
/** How long the vendor may take to list a batch whose submission was cut off, in first waits. */
const LISTING_DELAY = 5;

export type Results = Map<string, BatchResult>;

export interface FollowOptions {
  readonly api: Batches;
  readonly pollMs: number;
  /** Aborts when the turn ends. */
  readonly signal: AbortSignal;
  /** The session's batches. `save` keeps it up to date. */
  readonly records: ReadonlyMap<string, BatchRecord>;
  save(record: BatchRecord): Promise<void>;
  warn(message: string): void;
}

export interface Following {
  /** Rejects with the error that all of the batch's calls get. */
  readonly results: Promise<Results>;
  /** Settles once it is on record how the submission went. */
  readonly submitted: Promise<unknown>;
  /** True while there is nothing to do but wait for the vendor. */
  isWaiting(): boolean;
  cancel(): Promise<void>;
}

/** The same failure, marked as one that was billed for no more than its `usage`. */
export function unbilled(error: ProviderError, retryAfterMs: number | undefined = error.retryAfterMs): ProviderError {
  const { kind, message, status, retryable, usage } = error;
  return new ProviderError(kind, message, { status, retryable, retryAfterMs, usage, unsent: true });
}

/** `submit` is given for a new batch, whose record has just been saved. */
export function follow(first: BatchRecord, options: FollowOptions, submit?: () => Promise<string>): Following {
  const { api, pollMs, signal, records, warn } = options;
  let record = first;
  let delayMs = pollMs;
  let pause: AbortController | undefined;
  let hasWarned = false;

  function save(change: Partial<BatchRecord>): Promise<void> {
    record = { ...record, ...change };
    return options.save(record);
  }

  async function backOff(): Promise<void> {
    pause = new AbortController();
    const waitMs = delayMs;
    delayMs = Math.min(delayMs * BACK_OFF, pollMs * MAX_BACK_OFF);
    await sleep(waitMs, AbortSignal.any([signal, pause.signal])).catch(() => {});
    pause = undefined;
    signal.throwIfAborted();
  }

  async function lose(why: string): Promise<never> {
    await save({ state: "lost" });
    const message =
      `A batch of ${withCommas(record.requests)} to ${record.model} ${why} ` +
      "It may have been billed, so the budget counts it in full. Its requests are sent again.";
    warn(message);
    throw new ProviderError("network", message, { retryAfterMs: 0 });
  }

  async function refuse(error: ProviderError): Promise<never> {
    await save({ state: "refused" });
    throw unbilled(error);
  }

  /** Asks until the vendor answers. The batch is paid for, so no error makes us give it up unless the user has. */
  async function patiently<Value>(ask: () => Promise<Value>): Promise<Value> {
    for (;;) {
      signal.throwIfAborted();
      try {
        return await ask();
      } catch (error) {
        const name = `The batch ${record.id ?? record.label}`;
        if (!isConvokeError(error, "provider_failed") || !error.retryable) {
          if (record.cancelled) return lose(`cannot be read: ${messageOf(error)}`);
          const advice = "Resume with the key that submitted it, or in the standard tier to give it up.";
          const summary = `${name} cannot be read: ${messageOf(error)} ${advice}`;
          throw new WaitingError([
            { id: `${BATCH}/${record.label}`, runId: LEAD_RUN, kind: BATCH, summary, data: { unreadable: true } },
          ]);
        }
        if (!hasWarned) warn(`${name} cannot be reached, and is asked for again: ${error.message}`);
        hasWarned = true;
        await backOff();
      }
    }
  }

  /** Waits for a batch's end. Only one that is known to be ours is ever cancelled. */
  async function endOf(id: string): Promise<ProviderError | undefined> {
    const isOurs = id === record.id;
    let hasCancelled = false;
    for (let isDue = !(submit && isOurs); ; isDue = true) {
      if (isOurs && record.cancelled && !hasCancelled) {
        hasCancelled = true;
        await patiently(() => api.cancel(id));
      } else if (!isDue) {
        await backOff();
        continue;
      }
      const { ended, done, error } = await patiently(() => api.status(id));
      if (ended || error) return error;
      if (isOurs && done && done !== record.done) await save({ done });
      if (!isOurs || hasCancelled || !record.cancelled) await backOff();
    }
  }

  /** Gives undefined for another's batch, of which only one id is read. */
  async function download(id: string): Promise<Results | undefined> {
    const results: Results = new Map();
    for await (const result of api.results(id)) {
      if (!result.id.startsWith(vendorIdOf(record.label, ""))) return undefined;
      results.set(result.id, result);
    }
    return results.size > 0 || id === record.id ? results : undefined;
  }

  /** Lists the batches that a submission with no answer may have made. */
  async function candidates(): Promise<readonly string[]> {
    if (!api.find) return lose("was cut off as it was submitted, and the provider cannot look it up.");
    const { label, since, requests: count } = record;
    async function look(): Promise<readonly string[]> {
      const found = await patiently(async () => (await api.find?.(label, { since, count })) ?? []);
      if (api.findsByLabel && found[0]) await save({ state: "submitted", id: found[0] });
      const others = new Set([...records.values()].map((each) => each.label !== label && each.id));
      return found.filter((id) => !others.has(id));
    }
    const found = await look();
    if (found.length > 0) return found;
    await sleep(pollMs * LISTING_DELAY, signal);
    return look();
  }

  let failure = new ProviderError("network", "The batch was cut off before it reached the vendor.", {
    retryAfterMs: 0,
  });
  async function send(): Promise<void> {
    if (!submit) return;
    let id: string;
    try {
      id = await submit();
    } catch (error) {
      failure = isConvokeError(error, "provider_failed") ? error : new ProviderError("network", messageOf(error));
      return wasRefused(failure) ? refuse(failure) : undefined;
    }
    await save({ state: "submitted", id });
  }

  async function collect(): Promise<Results> {
    for (const id of record.id ? [record.id] : await candidates()) {
      const refusal = record.state === "ended" ? undefined : await endOf(id);
      if (refusal) failure = refusal;
      const results = refusal ? undefined : await patiently(() => download(id));
      if (!results) continue;
      if (record.state !== "ended") await save({ state: "ended", id, done: undefined });
      return results;
    }
    return refuse(failure);
  }

  const submitted = send();
  return {
    submitted: submitted.catch(() => {}),
    results: submitted.then(collect),
    isWaiting: () => pause !== undefined,
    async cancel() {
      if (record.cancelled) return;
      await save({ cancelled: true });
      delayMs = pollMs / 4;
      pause?.abort();
    },
  };
}
