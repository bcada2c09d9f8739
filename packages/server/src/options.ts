import { ConvokeError, type SessionKey } from "@convoke/core";
import type { Runtime } from "@convoke/runtime";
import type { Caller } from "./caller.js";

type Awaitable<Value> = Value | Promise<Value>;

/** The options of `runtime.run` that the server leaves to the application, such as `budget`, `output` and `limits`. */
export type TurnOptions = Omit<
  NonNullable<Parameters<Runtime["run"]>[1]>,
  "userId" | "sessionId" | "context" | "signal" | "onEvent"
>;

export interface ServerLimits {
  /** The size of a request that carries a message, its files included. Default: 32 MiB. Other requests get 1 MiB. */
  readonly bodyBytes: number;
  /** The length of a message's text. Default: 200,000. */
  readonly textCharacters: number;
  /** The images and PDFs in one message. Default: 20. */
  readonly files: number;
  /** What a session may hold: its messages with their files, and the lead's replies and results. Default: 100 MiB. */
  readonly sessionBytes: number;
  /** The user's messages in one session. Default: 5,000. */
  readonly sessionMessages: number;
  /** How much may wait for a client that reads slowly, before its stream is cut. Default: 4 MiB. */
  readonly streamBufferBytes: number;
  /** One user's open streams in this process. Default: 100. */
  readonly streamsPerUser: number;
  /** One user's running turns in this process. Default: 100. */
  readonly turnsPerUser: number;
}

export interface HandlerOptions<Context = unknown> {
  readonly runtime: Runtime<Context>;
  /** Says who makes a request, before its body is read. Return nothing to refuse it with a 401. */
  authenticate(request: Request): Awaitable<Caller<Context> | undefined | null | false>;
  /** The path under which the routes are served, such as `/api`. */
  readonly basePath?: string;
  /**
   * Called each time a turn starts or goes on. `caller` is the session's own user. It is absent when the turn goes on
   * without them: after a crash, or after an answer from staff.
   */
  runOptions?(session: SessionKey, caller?: Caller<Context>): Awaitable<TurnOptions | undefined>;
  readonly limits?: Partial<ServerLimits>;
  /**
   * How often to look for turns that were cut off or have an answer to act on, after a first look at the start.
   * Default: 15,000. With `false` the server never looks.
   */
  readonly recoverEveryMs?: number | false;
  /**
   * Servers with one name take over each other's turns, so they must have the same tools and rights. Give each
   * application on one store a name of its own. Default: `"default"`.
   */
  readonly name?: string;
  /**
   * Says whether a turn may go on here without a request to resume it. `isOwn` is true if a server with this `name` last
   * started or resumed it. Default: only those, since another program may have had other tools and rights.
   */
  recovers?(session: SessionKey, isOwn: boolean): boolean;
  /** Gets the errors whose details clients are not shown, failed turns among them. Default: `console.error`. */
  onError?(error: unknown, session?: SessionKey): void;
}

export const MIB = 1024 * 1024;

const DEFAULT_LIMITS: ServerLimits = {
  bodyBytes: 32 * MIB,
  textCharacters: 200_000,
  files: 20,
  sessionBytes: 100 * MIB,
  sessionMessages: 5000,
  streamBufferBytes: 4 * MIB,
  streamsPerUser: 100,
  turnsPerUser: 100,
};

export function limitsOf(given: Partial<ServerLimits> = {}): ServerLimits {
  const set = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of set) {
    if (!(name in DEFAULT_LIMITS)) {
      const names = Object.keys(DEFAULT_LIMITS).join(", ");
      throw new ConvokeError("invalid_input", `"${name}" is not a limit of the server. They are: ${names}.`);
    }
    if (typeof value !== "number" || !(value >= 0)) {
      throw new ConvokeError("invalid_input", `The limit ${name} must be a number from 0 up.`);
    }
  }
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(set) };
}
