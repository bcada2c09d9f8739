export { sessionKey } from "@convoke/core/helpers";
export { type CancellableLoop, cancellable, cancelSession } from "./cancel.js";
export { toStoredContent } from "./content.js";
export { deleteSession } from "./delete.js";
export type { EventOf, Listener, On } from "./events.js";
export { lazyProviders } from "./lazy-providers.js";
export { createLoop, type Loop, newSessionId } from "./loop.js";
export {
  DEFAULT_LIMITS,
  type DriveOptions,
  type LoopOptions,
  type ResumeOptions,
  type RetryPolicy,
  type RunOptions,
  type RunResult,
  type TurnControls,
  type TurnSettings,
} from "./options.js";
export { OUTCOME_UNKNOWN } from "./tool-calls.js";
