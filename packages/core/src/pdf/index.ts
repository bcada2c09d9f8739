// For parts that open PDFs.
export type { ParsedPdf, WantedPages } from "./program.js";
export { parsePdf } from "./thread.js";
