// The turns that this server drives. No request's signal reaches them, so a client that goes away stops nothing.
import { setTimeout as sleep } from "node:timers/promises";
import { isConvokeError, LEAD_RUN, type Limits, type RunEvent, type SessionKey } from "@convoke/core";
import { messageOf, RUNTIME_CLOSED } from "@convoke/core/helpers";
import { sessionName } from "@convoke/core/stores";
import type { TurnResult } from "@convoke/runtime";
import type { User } from "./caller.js";
import { wasWithdrawn } from "./cancel-notes.js";
import { checkSize } from "./content.js";
import { driverOf } from "./driver.js";
import { claimIfDue } from "./due.js";
import { HttpError } from "./errors.js";
import { findLastMark } from "./marks.js";
import type { HandlerOptions, ServerLimits, TurnOptions } from "./options.js";
import { perUserLimit } from "./per-user.js";
import type { SentMessage } from "./repeats.js";
import { signed } from "./signing.js";
import { statusOf } from "./views.js";

/** A turn's lease outlasts its last event by a moment, in which a quick client's next message would be refused. */
const RELEASE_WAIT = { attempts: 80, ms: 25 };
const MAX_REPORTED = 10_000;
const CANCELLED = "The user cancelled it.";

export interface StartedTurn {
  readonly result: Promise<TurnResult>;
}

/** `send` and `resume` resolve once the turn is in the journal, and reject if it cannot start. */
export interface Turns {
  /** Rejects with a `RepeatedMessage` if the session has the message already. */
  send(
    user: User,
    key: SessionKey,
    message: SentMessage,
    onEvent?: (event: RunEvent) => void,
    chosen?: Pick<TurnOptions, "permissionMode">,
  ): Promise<StartedTurn>;
  /** `raised` holds for the rest of the turn. */
  resume(
    user: User,
    key: SessionKey,
    onEvent?: (event: RunEvent) => void,
    raised?: Partial<Limits>,
  ): Promise<StartedTurn>;
  /**
   * Resumes a turn that was cut off or has an answer to act on, unless another process has it or `recovers` turns it down.
   * The turn gets the context of `user` only if the session is theirs. Resolves with whether it started here, and
   * never rejects.
   */
  resumeIfDue(key: SessionKey, user?: User): Promise<boolean>;
  /** Cancels the turn if this server drives it, without asking the store. Resolves with whether it ended so. */
  stop(key: SessionKey): Promise<boolean>;
  /** Whether the last turn may go on here by itself. */
  mayRecover(key: SessionKey): Promise<boolean>;
  /** Starts no more turns, and gives the running ones `graceMs` to end before it stops them for a later resume. */
  close(graceMs: number): Promise<void>;
}

interface RunningTurn {
  readonly session: string;
  readonly settled: Promise<unknown>;
  cancel(): Promise<boolean>;
}

interface DriveOptions {
  readonly listener?: (event: RunEvent) => void;
  readonly hasMessage?: boolean;
}

type Controls = TurnOptions & { userId: string; context: unknown; signal: AbortSignal; onEvent(event: RunEvent): void };

export function createTurns(
  { runtime, runOptions, name = "default", recovers = (_, isOwn) => isOwn }: HandlerOptions,
  limits: ServerLimits,
  report: (error: unknown, session?: SessionKey) => void,
): Turns {
  const signer = { runtime, name, limits };
  const running = new Map<AbortController, RunningTurn>();
  const takeTurn = perUserLimit(limits.turnsPerUser, "running turns");
  const reported = new Set<string>();
  let isClosed = false;

  async function drive(
    key: SessionKey,
    user: User | undefined,
    chosen: TurnOptions | undefined,
    turn: (controls: Controls) => Promise<TurnResult>,
    { listener, hasMessage }: DriveOptions = {},
  ): Promise<StartedTurn> {
    if (isClosed) throw new HttpError("shutting_down", "The server is shutting down. Try again.");
    const stop = new AbortController();
    const opened = Promise.withResolvers<RunEvent["type"]>();
    let isOpen = false;
    function onEvent(event: RunEvent): void {
      if (!isOpen && event.runId === LEAD_RUN && (event.type === "turn-start" || event.type === "run-resume")) {
        isOpen = true;
        opened.resolve(event.type);
      }
      // What comes before is the closing of the previous turn.
      if (isOpen) listener?.(event);
    }
    const result = turn({ ...chosen, userId: key.userId, context: user?.caller.context, signal: stop.signal, onEvent });
    const settled = result.then(
      (outcome) => {
        if (outcome.status === "failed") report(new Error(`A turn failed: ${outcome.reason}`), key);
        // An answer may have come while the turn was running, when nobody else could resume it.
        if (outcome.status === "waiting") void resumeIfDue(key, user);
        return statusOf(outcome);
      },
      (error: unknown) => void (isOpen && report(error, key)),
    );
    async function cancel(): Promise<boolean> {
      // A message that resumes a turn has come while a request waits, and an abort now would withdraw that request.
      if ((await Promise.race([opened.promise, settled])) === "run-resume" && hasMessage) return false;
      stop.abort(new Error(CANCELLED));
      return (await settled) === "cancelled";
    }
    running.set(stop, { session: sessionName(key), settled, cancel });
    void settled.then(() => running.delete(stop));
    await Promise.race([opened.promise, result]);
    return { result };
  }

  /** Whether the lease is held around a turn, and not in one. */
  async function isBetweenTurns(key: SessionKey, { whenWaiting }: TurnOptions = {}): Promise<boolean> {
    const mark = await findLastMark(runtime.store, key);
    return !mark || (mark.type === "run-end" && !(mark.status === "waiting" && whenWaiting === "reject"));
  }

  async function driveFor(
    user: User,
    key: SessionKey,
    turn: (controls: Controls) => Promise<TurnResult>,
    options: DriveOptions,
  ): Promise<StartedTurn> {
    const release = takeTurn(user.id);
    try {
      const chosen = await runOptions?.(key, user.caller);
      for (let attempt = 1, wasInTurn = false; ; attempt++) {
        try {
          const started = await drive(key, user, chosen, turn, options);
          started.result.then(release, release);
          return started;
        } catch (error) {
          const mayRetry = isConvokeError(error, "session_busy") && attempt < RELEASE_WAIT.attempts;
          if (!mayRetry || wasInTurn) throw error;
          // Another turn gets one more try too, which finds out if it has this very message.
          wasInTurn = !(await isBetweenTurns(key, chosen));
          await sleep(RELEASE_WAIT.ms);
        }
      }
    } catch (error) {
      release();
      throw error;
    }
  }

  const resuming = (key: SessionKey, raised?: Partial<Limits>) => async (controls: Controls) => {
    const earlier = (await driverOf(runtime.store, key))?.limits;
    return runtime.resume(key.sessionId, await signed(signer, key, controls, { raised: { ...earlier, ...raised } }));
  };

  const mayRecover = async (key: SessionKey): Promise<boolean> =>
    recovers(key, (await driverOf(runtime.store, key))?.name === name);

  async function resumeIfDue(key: SessionKey, asker?: User): Promise<boolean> {
    const user = asker?.id === key.userId ? asker : undefined;
    try {
      if (isClosed) return false;
      const isAllowed = (): Promise<boolean> => mayRecover(key);
      return await claimIfDue(runtime, key, isAllowed, async (due) => {
        const stopped = due === "cancel" && { signal: AbortSignal.abort(new Error(CANCELLED)) };
        const chosen = await runOptions?.(key, user?.caller);
        await drive(key, user, chosen, (controls) => resuming(key)({ ...controls, ...stopped }));
      });
    } catch (error) {
      if (isClosed || isConvokeError(error, "session_busy")) return false;
      // Some turns can never go on here, such as a workflow in another program's code. Each look would report them.
      const fault = `${sessionName(key)} ${messageOf(error)}`;
      if (reported.size === MAX_REPORTED) reported.clear();
      if (reported.size < reported.add(fault).size) report(error, key);
      return false;
    }
  }

  return {
    resumeIfDue,
    mayRecover,
    async send(user, key, sent, onEvent, chosen) {
      const { content } = sent;
      checkSize(content, limits);
      const { sessionId } = key;
      const turn = async (controls: Controls): Promise<TurnResult> =>
        runtime.run(content, {
          ...(await signed(signer, key, controls, { sent })),
          ...chosen,
          whenWaiting: controls.whenWaiting ?? "keep",
          sessionId,
        });
      return driveFor(user, key, turn, { listener: onEvent, hasMessage: true });
    },
    async resume(user, key, onEvent, raised) {
      if (await wasWithdrawn(runtime.store, key))
        throw new HttpError("invalid_input", "The turn was withdrawn, so it cannot go on. Send a new message.");
      return driveFor(user, key, resuming(key, raised), { listener: onEvent });
    },
    async stop(key) {
      const name = sessionName(key);
      const own = [...running.values()].filter(({ session }) => session === name);
      return (await Promise.all(own.map(({ cancel }) => cancel()))).includes(true);
    },
    async close(graceMs) {
      isClosed = true;
      const deadline = setTimeout(() => {
        for (const stop of running.keys()) stop.abort(new Error(RUNTIME_CLOSED));
      }, graceMs);
      await Promise.all(running.values().map(({ settled }) => settled));
      clearTimeout(deadline);
    },
  };
}
