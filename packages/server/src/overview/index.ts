// What the page and the terminal both show of a session. It loads no HTTP code, so a command can import it cheaply.
export { followSessions } from "./list.js";
export { findRuns, type TrackedRun } from "./runs.js";
export { followSession, type RunView, type SessionReading, type SessionState, viewRun } from "./session.js";
export { type Activity, readActivity } from "./state.js";
export { followLog, isInBatch, readProgress } from "./workflow-notes.js";
export {
  countsText,
  IN_BATCH,
  inBatchText,
  isItem,
  itemName,
  labelOf,
  paceText,
  phasesOf,
  progressText,
  summaryLines,
} from "./workflow-text.js";
