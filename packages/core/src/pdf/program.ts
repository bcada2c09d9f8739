// What the thread does with a PDF.

/** At most `count` pages, from the page `first`. The file's first page is 1. */
export type WantedPages = { readonly first: number; readonly count: number } & (
  | { readonly as: "pdf" }
  /** It stops after the last page that fits `maxBytes`, but gives at least one. */
  | { readonly as: "text"; readonly maxBytes: number }
);

/** It has only `pages` if none were wanted, or if the file ends before the first of them. */
export interface ParsedPdf {
  /** How many the whole file has. */
  readonly pages: number;
  readonly texts?: readonly string[];
  /** The wanted pages as a PDF, unless they are the whole file. */
  readonly cut?: Uint8Array;
}

/** It is text, since a bundle has no file of its own for it. */
export const PROGRAM: string = `
const { parentPort, workerData: parser } = require("node:worker_threads");

async function take(pdf, { first, count, as, maxBytes }) {
  const last = Math.min(pdf.numPages, first + count - 1);
  if (as === "pdf") {
    if (first === 1 && last === pdf.numPages) return {};
    const cut = await pdf.extractPages([{ document: null, includePages: [[first - 1, last - 1]] }]);
    if (!cut) throw new Error("its pages cannot be taken apart");
    return { cut };
  }
  const { extractText } = await import(parser);
  const texts = [];
  for (let page = first, bytes = 0; page <= last; page++) {
    const { text } = await extractText(pdf, { pages: [page], mergePages: true });
    bytes += Buffer.byteLength(text);
    if (bytes > maxBytes && texts.length > 0) break;
    texts.push(text);
  }
  return { texts };
}

parentPort.on("message", async ({ data, wanted }) => {
  try {
    const { getDocumentProxy } = await import(parser);
    const bytes = typeof data === "string" ? Buffer.from(data, "base64") : data;
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    const pages = pdf.numPages;
    const taken = wanted && wanted.first <= pages && (await take(pdf, wanted));
    await pdf.loadingTask.destroy();
    parentPort.postMessage({ parsed: { pages, ...taken } });
  } catch (error) {
    parentPort.postMessage({ error: error.message });
  }
});`;
