export type { BatchLog, BatchOptions, BatchStep, StepAction, TestBatch } from "./batch-queue.js";
export { testPdf } from "./pdf.js";
export type {
  EventFault,
  Fault,
  HttpFault,
  Script,
  ScriptCall,
  ScriptReply,
  ScriptReplyFields,
  ScriptRequest,
  ScriptResult,
  ScriptSearch,
  ScriptToolSearch,
} from "./script.js";
export type { ScriptedBatchOptions } from "./scripted-batches.js";
export * from "./scripted-provider.js";
export type { ApiName } from "./simulator/api.js";
export type { Bill, Charge } from "./simulator/bill.js";
export type { QuirksName } from "./simulator/openai/quirks.js";
export { LIST_PRICES, type ListPrice, type ServedTier } from "./simulator/prices.js";
export { startSimulator } from "./simulator/server.js";
export type * from "./simulator/types.js";
