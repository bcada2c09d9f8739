// Decides whether and when a failed model call is tried again.
import { isConvokeError, type ProviderError } from "@convoke/core";
import type { ActiveRun } from "./active-run.js";
import type { LoopOptions, RetryPolicy } from "./options.js";

/** If the server asks for a longer wait than this, the run fails, and can be resumed later. */
const LONGEST_WAIT_MS = 300_000;

/** For each loop, the models that have given it a reply, with the latest time at which such a request was sent. */
const answered = new WeakMap<LoopOptions, Map<string, number>>();
const providerOf = (modelId: string): string => modelId.slice(0, modelId.indexOf("/"));

export function noteAnswer({ tree: { options } }: ActiveRun, modelId: string, sentAt: number): void {
  const times = answered.get(options) ?? new Map<string, number>();
  answered.set(options, times.set(modelId, Math.max(sentAt, times.get(modelId) ?? 0)));
}

function policyOf({ tree }: ActiveRun): RetryPolicy {
  const { attempts, delayMs = 500, outageMs = attempts === undefined ? 600 * delayMs : 0 } = tree.options.retry ?? {};
  return { attempts: attempts ?? 6, delayMs, outageMs };
}

/**
 * The failed attempts of a call that waits in a vendor's queue. Each may be made by another process, and a call that
 * always fails must still come to an end.
 */
export function attemptsBeforeWait({ run, tree }: ActiveRun): number {
  if (!tree.hooks.awaitsReply.some((each) => each.awaitsReply(run))) return 0;
  const last = run.entries.findLast(({ type }) => type === "retry" || type === "reply" || type === "turn-start");
  return last?.type === "retry" && last.delayMs !== undefined && last.withdraws === undefined ? last.attempt : 0;
}

/** Random jitter keeps siblings from retrying all at once. */
const withJitter = (ms: number): number => Math.round(ms * (0.5 + Math.random() / 2));

/** Returns the wait before the next attempt, or undefined if no retry is left. */
export function delayBeforeRetry(active: ActiveRun, error: ProviderError, attempt: number): number | undefined {
  const policy = policyOf(active);
  const attempts = error.kind === "rate_limit" ? policy.attempts * 2 : policy.attempts;
  if (!error.retryable || error.kind === "quota" || attempt >= attempts) return undefined;
  if (error.retryAfterMs !== undefined) return error.retryAfterMs > LONGEST_WAIT_MS ? undefined : error.retryAfterMs;
  // A first network error is retried at once: most often the server had closed a kept-alive socket.
  if (error.kind === "network" && attempt === 1) return 0;
  return withJitter(policy.delayMs * Math.min(2 ** (attempt - 1), 16));
}

function isOutage({ kind, retryable, retryAfterMs = 0 }: ProviderError): boolean {
  const isAway = kind === "network" || kind === "server" || kind === "overloaded";
  return isAway && retryable && retryAfterMs <= LONGEST_WAIT_MS;
}

/**
 * Whether the run's provider has ever replied. A child in another process was started by a reply that its own process
 * has not seen.
 */
function hasAnswered({ run, tree }: ActiveRun): boolean {
  const provider = providerOf(run.model.id);
  if (run.start.host !== undefined && provider === providerOf(tree.settings.model)) return true;
  return (
    answered
      .get(tree.options)
      ?.keys()
      .some((id) => providerOf(id) === provider) ?? false
  );
}

/** Whether the model has replied to a request that was sent after this call's last wait began. */
function answersOthers({ run, tree }: ActiveRun): boolean {
  const wait = run.entries.at(-2);
  return wait?.type === "retry" && (answered.get(tree.options)?.get(run.model.id) ?? 0) > wait.at;
}

/** If the error is an outage that is worth waiting out, tells the user, and returns the time at which the wait ends. */
export function beginOutage(active: ActiveRun, error: unknown): number | undefined {
  const { outageMs } = policyOf(active);
  if (outageMs <= 0 || !isConvokeError(error, "provider_failed") || !isOutage(error)) return undefined;
  // An address that has never answered is more likely wrong than down, unless a status above 500 says that it is down.
  if (!hasAnswered(active) && (error.status ?? 0) <= 500) return undefined;
  // Some requests always get a 500, and waiting for them would take the place of calls that can succeed.
  if (error.status === 500 && answersOthers(active)) return undefined;
  const time = outageMs >= 120_000 ? `${Math.round(outageMs / 60_000)} minutes` : `${outageMs / 1000} s`;
  active.run.warn(
    `${active.run.model.id} is not available. Waiting up to ${time} for it to come back. ${error.message}`,
  );
  return Date.now() + outageMs;
}

/**
 * Returns the wait before the next attempt during an outage. It is long, since a failed attempt may count against the
 * budget in full.
 */
export function delayInOutage(
  active: ActiveRun,
  error: ProviderError,
  attempt: number,
  endsAt: number,
): number | undefined {
  if (!isOutage(error)) return delayBeforeRetry(active, error, attempt);
  const left = endsAt - Date.now();
  if (left <= 0) return undefined;
  const backOff = withJitter(policyOf(active).delayMs * Math.min(16 * attempt, 60));
  return Math.max(Math.min(backOff, left), error.retryAfterMs ?? 0);
}
