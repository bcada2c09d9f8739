// Small functions on the contracts, which several packages share.
export { matchesName, ruleCovers } from "../agent.js";
export { addSpending, DEFAULT_MAX_COST, SPENDING_TYPES, storedParts, systemOf } from "../entries.js";
export { messageOf, RUNTIME_CLOSED, wasRefused } from "../errors.js";
export { blobStream, readBlob, scan, waitUntil, watchAtIntervals } from "../journal.js";
export {
  asWritten,
  attachmentsOf,
  describeAttachment,
  describeContent,
  describePrompt,
  isAttachedText,
  isAttachment,
  PDF_LIMITS,
  PDF_TYPE,
  toolCallsOf,
  toParts,
} from "../messages.js";
export { builtInNotes } from "../notes.js";
export { escapeNotices, HIDDEN_KEY } from "../notice.js";
export { withGenerate } from "../provider.js";
export { mergeOptions } from "../providers/options.js";
export { checkId, sessionKey } from "../store.js";
export {
  DROPS_UNKNOWN_KEYS,
  errorOutput,
  jsonSchemaParser,
  readAnswerSchema,
  readSchema,
  toolContextOf,
  toToolOutput,
} from "../tool.js";
export { addUsage, NO_USAGE, promptTokens, totalTokens, withCommas } from "../usage.js";
export { LONG_WRITE_FACTOR, NO_CACHE, USUAL_RATES } from "./cache.js";
export { namesCollector } from "./collector.js";
export { type CompactMap, compactMap } from "./compact-map.js";
export { matchCopies } from "./copies.js";
export { localDay, localTime } from "./local-time.js";
export {
  answerOf,
  describeFor,
  describeOutcome,
  escapeEvidence,
  outcomeOf,
  outcomesOf,
  withoutEvidence,
} from "./outcome.js";
export { labelAnswers, offerAnswer, REFERENCES, referencesOf } from "./references.js";
export { serially } from "./serially.js";
export { sleep } from "./sleep.js";
export { plainLine, plainText, shellQuote, shellWord } from "./terminal.js";
export { agentsAtOnce, batchesOf, batchesOfTurn, discountOf, tierOf, WARM_UP } from "./tiers.js";
export { decodeArguments, repairArguments } from "./tool-arguments.js";
export { argumentsOf, lastReplyOf, rewriteCall, toolCallsIn } from "./tool-calls.js";
export { foldName, toolNamesFor } from "./tool-names.js";
