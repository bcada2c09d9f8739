import { isConvokeError, type Run, runState, type ToolCall, type ToolOutput } from "@convoke/core";
import { whenAnswered } from "@convoke/core/services";

/** How many calls of a run are at work. `busy` is made by a call that waits, and aborts when the last of them ends. */
const callsOf = runState((): { working: number; busy?: AbortController } => ({ working: 0 }));

type Next = (call: ToolCall) => Promise<ToolOutput>;

async function retryWhileOthersWork(run: Run, call: ToolCall, next: Next): Promise<ToolOutput> {
  const calls = callsOf(run);
  for (;;) {
    calls.working += 1;
    const [outcome] = await Promise.allSettled([next(call)]);
    calls.working -= 1;
    if (calls.working === 0) {
      calls.busy?.abort();
      calls.busy = undefined;
    }
    if (outcome.status === "fulfilled") return outcome.value;
    const error: unknown = outcome.reason;
    if (!isConvokeError(error, "waiting") || calls.working === 0) throw error;
    calls.busy ??= new AbortController();
    if (!(await whenAnswered(run, error.pending, calls.busy.signal))) throw error;
  }
}

/**
 * A call that waits for a person goes on as soon as it is answered, if other calls of its reply are still at work. Only
 * read-only calls run beside others.
 */
export const retryAnsweredCalls = (run: Run, call: ToolCall, next: Next): Promise<ToolOutput> =>
  call.tool.readOnly ? retryWhileOthersWork(run, call, next) : next(call);
