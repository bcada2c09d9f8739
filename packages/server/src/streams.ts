// The two ways to feed a response: from a turn that the request starts, and from one that it follows.
import { isConvokeError, type RunEvent, type SessionKey, type SessionStatus } from "@convoke/core";
import { type HttpError, toHttpError } from "./errors.js";
import { eventView } from "./events.js";
import { isUnfinished, lastMark } from "./marks.js";
import { RepeatedMessage } from "./repeats.js";
import type { Call } from "./route.js";
import type { SessionEvent, SessionResult } from "./schemas.js";
import type { EventStream } from "./sse.js";
import type { StartedTurn } from "./turns.js";
import { INTERRUPTED, resultView } from "./views.js";

/** Writes a turn in one protocol. It gets any number of events, and then one `result` or one `error`. */
export interface Encoder {
  event(event: SessionEvent): void;
  result(result: SessionResult): void;
  error(error: HttpError): void;
}

/** The rest of a response, after its headers. */
export interface Feed {
  readonly result: Promise<SessionResult>;
}

export interface Protocol<Writer extends Encoder> {
  readonly headers?: Record<string, string>;
  encoder(stream: EventStream): Writer;
}

/** Responds with a stream. An error of `begin` becomes the response's status, and a later one is the last event. */
export async function respond<Writer extends Encoder>(
  call: Call,
  protocol: Protocol<Writer>,
  begin: (encoder: Writer, stream: EventStream) => Promise<Feed>,
): Promise<Response> {
  const stream = call.openStream(call.user);
  try {
    const encoder = protocol.encoder(stream);
    const { result } = await begin(encoder, stream);
    void result
      .then(encoder.result)
      .catch((error: unknown) => {
        if (!stream.signal.aborted) encoder.error(toHttpError(error, call.user.showDetails, call.report));
      })
      .finally(stream.end);
    // A body that nobody has begun to read is never cancelled.
    if (call.request.signal.aborted) stream.end();
    return stream.response(protocol.headers);
  } catch (error) {
    stream.end();
    throw error;
  }
}

/** Starts a turn and gives the encoder its events as they happen. The turn never waits for the client. */
export async function startTurn(
  { runtime, user }: Call,
  key: SessionKey,
  encoder: Encoder,
  start: (onEvent: (event: RunEvent) => void) => Promise<StartedTurn>,
): Promise<Feed> {
  const view = eventView(runtime.store, key, user, encoder.event);
  let backlog: Promise<void> | undefined;
  const turn = await start((event) => {
    backlog = view(event);
  });
  return {
    result: turn.result.then(async (result) => {
      await backlog;
      return resultView(key.sessionId, result, user, result.usage);
    }),
  };
}

/**
 * Rethrows `error` unless it says that the last message came again. That is also how a client retries, so a turn that
 * has ended as one of `statuses` is resumed. Gives the message's `seq`.
 */
export async function retryIfRepeated(
  { runtime, turns, user }: Call,
  key: SessionKey,
  error: unknown,
  statuses: readonly SessionStatus[] = ["failed", "limit"],
): Promise<number> {
  if (!(error instanceof RepeatedMessage && error.isLast)) throw error;
  const mark = await lastMark(runtime.store, key);
  if (mark.type === "run-end" && !isUnfinished(mark) && statuses.includes(mark.status)) {
    await turns.resume(user, key).catch((refusal: unknown) => {
      if (!isConvokeError(refusal, "session_busy")) throw refusal;
    });
  }
  return error.seq;
}

export interface FollowOptions {
  /** The `seq` of the last entry that the client has. Default: the one before the last turn. */
  readonly after?: number;
  readonly onEvent: (event: SessionEvent) => void;
  readonly stream: Pick<EventStream, "signal" | "drained">;
}

/**
 * Follows a session at the client's pace until its turn ends, in whichever process that runs. If that process dies or
 * shuts down, this one takes the turn over, if it may recover it. Rejects once the stream's signal has aborted.
 */
export async function followTurn(
  { runtime, turns, user }: Call,
  key: SessionKey,
  { after, onEvent, stream }: FollowOptions,
): Promise<SessionResult> {
  const { signal } = stream;
  const view = eventView(runtime.store, key, user, onEvent);
  let read = after;
  for (let previous: number | undefined; ; ) {
    await turns.resumeIfDue(key, user);
    for await (const event of runtime.attach(key.sessionId, { userId: key.userId, after: read, signal })) {
      if ("seq" in event) read = Math.max(read ?? 0, event.seq);
      await view(event);
      await stream.drained();
      signal.throwIfAborted();
    }
    signal.throwIfAborted();
    const mark = await lastMark(runtime.store, key);
    const isRead = mark.seq <= (read ?? 0);
    if (mark.type === "run-end" && !isUnfinished(mark) && isRead) return resultView(key.sessionId, mark, user);
    // Nobody drives the turn, and a second try has not changed that.
    if (mark.seq === previous) {
      return { sessionId: key.sessionId, status: "unfinished", text: "", reason: INTERRUPTED, pending: [] };
    }
    previous = mark.seq;
  }
}

/** The `seq` of the session's last entry. */
export async function lastSeq({ runtime }: Call, key: SessionKey): Promise<number> {
  return (await runtime.store.read(key, { only: "last" }))[0]?.seq ?? 0;
}
