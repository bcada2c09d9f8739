import { setTimeout as sleep } from "node:timers/promises";
import {
  type Delta,
  isConvokeError,
  type ModelCall,
  type ModelReply,
  type ModelRequest,
  messageOf,
  type ProviderError,
} from "@convoke/core";
import { through } from "./chain.js";
import type { Live } from "./live.js";
import type { RetryPolicy } from "./options.js";

const DEFAULT_RETRY: RetryPolicy = { attempts: 6, delayMs: 500 };
/** Asked to wait longer than this, the run fails, and can be resumed when the time has come. */
const LONGEST_WAIT_MS = 300_000;
/** A request that is too large for its rate limit is refused for ever, however well others get through. */
const MOST_EXCUSED = 50;

export interface Answered extends ModelReply {
  readonly model: string;
}

/** Calls the model through the plugins until an attempt succeeds or no retry is left. */
export async function callModel(live: Live, request: ModelRequest, purpose?: string): Promise<Answered> {
  const { run, tree } = live;
  let sent: ModelCall | undefined;
  async function inSlot(call: ModelCall): Promise<ModelReply> {
    const queued = tree.slots.take(call.signal);
    if (queued) await run.offTheClock(queued);
    live.clock.count("working", 1);
    try {
      call.signal.throwIfAborted();
      sent = call;
      return await call.model.generate(call.request, call);
    } finally {
      live.clock.count("working", -1);
      tree.slots.give();
    }
  }
  const onDelta = ({ type, text }: Delta): void => {
    if (type === "text-delta") live.partial += text;
    tree.emit({ type, text, runId: run.id });
  };

  let excused = 0;
  for (let attempt = 1; ; attempt++) {
    sent = undefined;
    live.partial = "";
    // A plugin may have put another model in the call.
    const modelUsed = (): string => (sent?.model ?? live.run.model).id;
    try {
      const call = {
        model: live.run.model,
        request,
        signal: run.signal,
        purpose,
        onDelta: purpose ? undefined : onDelta,
      };
      const reply = await through(tree.hooks.wrapModel, run, call, inSlot);
      live.partial = "";
      return { ...reply, model: modelUsed() };
    } catch (error) {
      if (run.signal.aborted) throw error;
      live.partial = "";
      const failure = isConvokeError(error, "provider_failed") ? error : undefined;
      if (!failure && !sent) throw error;
      if (failure?.othersProgress && excused < MOST_EXCUSED) excused += 1;
      const policy = { ...DEFAULT_RETRY, ...tree.options.retry };
      const delayMs = failure && delayBeforeRetry(failure, Math.max(1, attempt - excused), policy);
      const reason = messageOf(error);
      await live.record({ type: "retry", attempt, reason, delayMs, model: modelUsed(), usage: failure?.usage });
      if (delayMs === undefined) throw error;
      await run.offTheClock(sleep(delayMs, undefined, { signal: run.signal }));
    }
  }
}

function delayBeforeRetry(error: ProviderError, attempt: number, policy: RetryPolicy): number | undefined {
  const attempts = error.kind === "rate_limit" ? policy.attempts * 2 : policy.attempts;
  if (!error.retryable || error.kind === "quota" || attempt >= attempts) return undefined;
  if (error.retryAfterMs !== undefined) return error.retryAfterMs > LONGEST_WAIT_MS ? undefined : error.retryAfterMs;
  // Most often a kept-alive socket that the server had closed.
  if (error.kind === "network" && attempt === 1) return 0;
  // The jitter keeps siblings from coming back all at once.
  return Math.round(policy.delayMs * Math.min(2 ** (attempt - 1), 16) * (0.5 + Math.random() / 2));
}
