import { basename } from "node:path";
import type { ToolOutput } from "@convoke/core";
import { messageOf, PDF_LIMITS, PDF_TYPE, withCommas } from "@convoke/core/helpers";
import { parsePdf, type WantedPages } from "@convoke/core/pdf";
import { outputLimit, withNotes } from "./output.js";
import { type Page, readBytes } from "./read-page.js";
import { badPath, type FileContext } from "./workspace.js";

/** The whole file is parsed in memory, whichever pages are wanted. */
const MAX_FILE_BYTES = 100_000_000;
/** A page costs about 3,000 tokens, so the default is a few times the most text that one call returns. */
const PAGES = { usual: 10, most: 20 };

export const isPdf = (head: Buffer): boolean => head.toString("latin1", 0, 5) === "%PDF-";

function rangeNote(first: number, last: number, total: number): string | false {
  const next = last < total ? ` Continue with offset=${last + 1}.` : "";
  return last - first + 1 < total && `Pages ${first}-${last} of ${total}.${next}`;
}

/** Reads some pages of a PDF: `offset` is the first, and `limit` their count. A model that takes no PDFs gets their text. */
export async function readPdf(
  file: number,
  size: number,
  path: string,
  page: Page,
  { run, signal }: FileContext,
): Promise<ToolOutput> {
  if (size > MAX_FILE_BYTES)
    throw badPath(path, `is a PDF of ${withCommas(size)} bytes, over ${withCommas(MAX_FILE_BYTES)}`);
  const bytes = await readBytes(file, 0, size);
  const maxPages = run?.model.maxPdfPages;
  const first = page.offset || 1;
  const count = Math.min(page.limit ?? PAGES.usual, PAGES.most, maxPages || PAGES.most);
  const wanted: WantedPages = maxPages
    ? { first, count, as: "pdf" }
    : { first, count, as: "text", maxBytes: outputLimit(run) };
  const {
    pages,
    texts,
    cut = bytes,
  } = await parsePdf(bytes, wanted, signal).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw badPath(path, `cannot be opened as a PDF (${messageOf(error)})`);
  });
  if (first > pages) throw badPath(path, `has ${pages} pages, and in a PDF offset and limit count pages`);
  const note = rangeNote(first, Math.min(pages, first + (texts?.length ?? count) - 1), pages);
  if (texts) {
    const text = texts.map((each, index) => `--- Page ${first + index} ---\n${each.trim() || "(no text)"}`).join("\n");
    return withNotes(text, ["This is the PDF's text alone, without its pictures.", note]);
  }
  if (cut.length > PDF_LIMITS.bytes) {
    throw badPath(path, `has over ${withCommas(PDF_LIMITS.bytes)} bytes in these pages. Give a lower limit`);
  }
  const data = Buffer.from(cut).toString("base64");
  return {
    content: [{ type: "file", mediaType: PDF_TYPE, data, filename: basename(path) }, ...withNotes("", [note]).content],
  };
}
