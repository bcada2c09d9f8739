// What a server stores with each turn that it starts or resumes.
import type { Limits, SessionKey } from "@convoke/core";
import type { Runtime } from "@convoke/runtime";
import { DRIVER, type Driver, driverIn, lastOpening } from "./driver.js";
import type { ServerLimits, TurnOptions } from "./options.js";
import { findRepeat, type SentMessage, withMessage } from "./repeats.js";
import { checkSessionSize, limitsSessions } from "./session-size.js";

export interface Signer {
  readonly runtime: Runtime;
  readonly name: string;
  readonly limits: ServerLimits;
}

/**
 * Adds the server's name to a turn's settings, and the limits that a caller has raised. Throws if the session has `sent`
 * already, or no room for it. A resume brings no message, so a turn that has begun can always end.
 */
export async function signed<Options extends TurnOptions>(
  { runtime, name, limits }: Signer,
  key: SessionKey,
  options: Options,
  { sent, raised }: { sent?: SentMessage; raised?: Partial<Limits> },
): Promise<Options> {
  const last = await lastOpening(runtime.store, key);
  const repeat = sent && (await findRepeat(runtime, key, sent, last));
  if (repeat) throw repeat;
  const earlier = driverIn(last);
  const size =
    sent && limitsSessions(limits)
      ? await checkSessionSize(runtime.store, key, sent.content, limits, earlier?.size)
      : earlier?.size;
  const messages = withMessage(earlier?.messages, sent);
  const driver: Driver = { name, after: last?.seq ?? 0, limits: raised, size, messages };
  return { ...options, limits: { ...options.limits, ...raised }, options: { ...options.options, [DRIVER]: driver } };
}
