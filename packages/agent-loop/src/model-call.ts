import { type Delta, isConvokeError, type ModelCall, type ModelReply, type ModelRequest } from "@convoke/core";
import { messageOf, sleep } from "@convoke/core/helpers";
import type { ActiveRun } from "./active-run.js";
import { callThroughWrappers } from "./chain.js";
import { attemptsBeforeWait, delayBeforeRetry, delayInOutage, noteAnswer } from "./retry.js";

/**
 * How many refusals may go uncounted because other calls get through. A request that is too large for its rate limit is
 * refused for ever.
 */
const MAX_UNCOUNTED_REFUSALS = 50;

export interface ReplyWithModel extends ModelReply {
  readonly model: string;
}

/**
 * Calls the model through the plugins until an attempt succeeds or no retry is left. Until the time `outageEndsAt`, a
 * server that is down uses up no retry.
 */
export async function callModel(
  active: ActiveRun,
  request: ModelRequest,
  purpose?: string,
  outageEndsAt?: number,
): Promise<ReplyWithModel> {
  const { run, tree } = active;
  let sent: ModelCall | undefined;
  let sentAt = 0;
  async function send(call: ModelCall): Promise<ModelReply> {
    call.signal.throwIfAborted();
    [sent, sentAt] = [call, Date.now()];
    return call.model.generate(call.request, call);
  }
  async function inSlot(call: ModelCall): Promise<ModelReply> {
    if (call.queued) return run.offTheClock(send(call));
    const waiting = tree.slots.take(call.signal);
    if (waiting) await run.offTheClock(waiting);
    active.clock.count("working", 1);
    try {
      return await send(call);
    } finally {
      active.clock.count("working", -1);
      tree.slots.give();
    }
  }
  const onDelta = ({ type, text }: Delta): void => {
    if (type === "text-delta") active.partial += text;
    tree.emit({ type, text, runId: run.id });
  };

  let uncounted = 0;
  for (let attempt = 1 + (purpose ? 0 : attemptsBeforeWait(active)); ; attempt++) {
    sent = undefined;
    active.partial = "";
    // A plugin may have put another model in the call.
    const modelUsed = (): string => (sent?.model ?? active.run.model).id;
    try {
      const call: ModelCall = {
        model: active.run.model,
        request,
        signal: run.signal,
        purpose,
        onDelta: purpose ? undefined : onDelta,
        onWarning: (message: string) => tree.models.isNewWarning(message) && run.warn(message),
      };
      const reply = await callThroughWrappers(
        tree.hooks.wrapModel,
        (plugin, each, next) => plugin.wrapModel(run, each, next),
        call,
        inSlot,
      );
      active.partial = "";
      noteAnswer(active, modelUsed(), sentAt);
      return { ...reply, model: modelUsed() };
    } catch (error) {
      if (run.signal.aborted) throw error;
      active.partial = "";
      const failure = isConvokeError(error, "provider_failed") ? error : undefined;
      if (!failure && (!sent || isConvokeError(error, "waiting"))) throw error;
      if (failure?.othersProgress && uncounted < MAX_UNCOUNTED_REFUSALS) uncounted += 1;
      const counted = Math.max(1, attempt - uncounted);
      const delayMs =
        failure &&
        (outageEndsAt
          ? delayInOutage(active, failure, counted, outageEndsAt)
          : delayBeforeRetry(active, failure, counted));
      const reason = messageOf(error);
      await active.record({ type: "retry", attempt, reason, delayMs, model: modelUsed(), usage: failure?.usage });
      if (delayMs === undefined) throw error;
      await run.offTheClock(sleep(delayMs, run.signal));
    }
  }
}
