// A response of server-sent events that never makes its writer wait.

/** Proxies close a connection that stays silent, commonly after a minute. */
const HEARTBEAT_MS = 15_000;
const HEARTBEAT = ": keep-alive\n\n";

/** Compression middleware and nginx would otherwise hold events back until they have filled a buffer. */
const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

export interface EventStream {
  /** Sends one event. An object goes as JSON, which has no line breaks. */
  send(data: object | "[DONE]", id?: number): void;
  /** Resolves once the client has taken what was sent, or has gone. Undefined if little is waiting. */
  drained(): Promise<void> | undefined;
  end(): void;
  /** Aborts when nothing more can be sent: the stream has ended, or the client has gone or was too slow. */
  readonly signal: AbortSignal;
  response(headers?: Record<string, string>): Response;
}

const dueFlushes: (() => void)[] = [];

/**
 * Flushes all streams together, once the event loop has read what has arrived. An idle server adds no wait, and a busy
 * one makes fewer and cheaper writes.
 */
function flushSoon(flush: () => void): void {
  if (dueFlushes.push(flush) > 1) return;
  setImmediate(() => {
    for (const each of dueFlushes.splice(0)) each();
  });
}

/** A client that falls `maxBytes` behind is cut off, and can reconnect. */
export function eventStream(maxBytes: number): EventStream {
  const closed = new AbortController();
  const heartbeat = setInterval(write, HEARTBEAT_MS, HEARTBEAT).unref();
  let controller: ReadableStreamDefaultController<Uint8Array>;
  let unsent = "";
  let drain: PromiseWithResolvers<void> | undefined;

  function wake(): void {
    drain?.resolve();
    drain = undefined;
  }

  function close(): void {
    clearInterval(heartbeat);
    unsent = "";
    // Without a reason, each abort would build a DOMException and its stack.
    closed.abort("closed");
    wake();
  }

  const body = new ReadableStream<Uint8Array>(
    {
      start(given) {
        controller = given;
      },
      pull: wake,
      cancel: close,
    },
    { highWaterMark: 0, size: (chunk) => chunk.byteLength },
  );
  const queuedBytes = (): number => -(controller.desiredSize ?? 0);

  function flush(): void {
    if (!unsent) return;
    if (queuedBytes() > maxBytes) {
      controller.error(new Error("The client read too slowly, so its stream was cut."));
      close();
      return;
    }
    controller.enqueue(Buffer.from(unsent));
    unsent = "";
  }

  function write(text: string): void {
    if (closed.signal.aborted) return;
    if (!unsent) flushSoon(flush);
    unsent += text;
  }

  return {
    signal: closed.signal,
    send: (data, id) =>
      write(`${id === undefined ? "" : `id: ${id}\n`}data: ${data === "[DONE]" ? data : JSON.stringify(data)}\n\n`),
    drained() {
      if (closed.signal.aborted || unsent.length + queuedBytes() <= maxBytes / 4) return undefined;
      flush();
      if (closed.signal.aborted || queuedBytes() === 0) return undefined;
      drain ??= Promise.withResolvers();
      return drain.promise;
    },
    end() {
      flush();
      if (closed.signal.aborted) return;
      controller.close();
      close();
    },
    response(headers) {
      // Some frameworks, such as Next.js, hold the headers back until the body has begun.
      if (!unsent && queuedBytes() === 0) write(HEARTBEAT);
      // The first events can then share a write with the headers.
      flush();
      return new Response(body, { headers: { ...HEADERS, ...headers } });
    },
  };
}
