// Checks content where it enters a session, since a part that no vendor accepts would stay in every later request.
import { type Content, type ContentPart, ConvokeError, type FilePart, type StoredContent, textOf } from "@convoke/core";
import {
  describeAttachment,
  escapeNotices,
  isAttachedText,
  isAttachment,
  messageOf,
  PDF_LIMITS,
  PDF_TYPE,
  withCommas,
} from "@convoke/core/helpers";
import { parsePdf } from "@convoke/core/pdf";

const NOT_BASE64 = /[^A-Za-z0-9+/=]/;

/** Files that have passed the check. A file that is handed on to many children is then parsed only once. */
const checked = new WeakSet<FilePart>();

async function checkFile(part: FilePart): Promise<FilePart> {
  if (checked.has(part)) return part;
  const { mediaType, data, filename } = part;
  if (filename !== undefined && typeof filename !== "string") throw new Error("its `filename` is not a string");
  if (mediaType.toLowerCase() !== PDF_TYPE) {
    throw new Error(
      `its type is ${mediaType}. A file must be a PDF: give an image as an "image" part, and text as text`,
    );
  }
  const bytes = Buffer.byteLength(data, "base64");
  if (bytes > PDF_LIMITS.bytes) {
    throw new Error(`it has ${withCommas(bytes)} bytes, and a PDF may have ${withCommas(PDF_LIMITS.bytes)}`);
  }
  const { pages } = await parsePdf(data).catch((error: unknown) => {
    throw new Error(`it cannot be opened as a PDF (${messageOf(error)})`);
  });
  if (pages > PDF_LIMITS.pages) throw new Error(`it has ${pages} pages, and a PDF may have ${PDF_LIMITS.pages}`);
  const file: FilePart = { type: "file", mediaType: PDF_TYPE, data, ...(filename && { filename }), pages };
  checked.add(file);
  return file;
}

/** Checks one part. An error's message is the end of a sentence that says what is wrong with it. */
async function checkPart(part: ContentPart): Promise<ContentPart> {
  if (part?.type === "text") {
    if (typeof part.text === "string") return part;
    throw new Error("its `text` is not a string");
  }
  if (!part || !isAttachment(part)) throw new Error('its `type` is not "text", "image" or "file"');
  if (typeof part.mediaType !== "string") throw new Error("it has no `mediaType`");
  if (typeof part.data !== "string" || NOT_BASE64.test(part.data)) {
    throw new Error('its `data` is not plain base64, as `bytes.toString("base64")` gives it');
  }
  return part.type === "file" ? checkFile(part) : part;
}

/**
 * Returns the parts with each file's pages counted, or throws `invalid_input`. `what` is "prompt", "task" or "mail".
 */
export async function checkContent(content: Content, what: string): Promise<ContentPart[]> {
  if (typeof content === "string") return [{ type: "text", text: content }];
  if (!Array.isArray(content))
    throw new ConvokeError("invalid_input", `The ${what} must be a string or a list of parts.`);
  const parts: ContentPart[] = [];
  for (const [index, part] of content.entries()) {
    try {
      parts.push(await checkPart(part));
    } catch (error) {
      const name = typeof part?.filename === "string" ? ` (${JSON.stringify(part.filename)})` : "";
      throw new ConvokeError(
        "invalid_input",
        `Part ${index + 1} of the ${what}${name} is not valid: ${messageOf(error)}.`,
      );
    }
  }
  return parts;
}

export async function toStoredContent(content: Content, what: string): Promise<StoredContent> {
  const parts = await checkContent(content, what);
  const isPlain = !parts.some((part) => isAttachment(part) || isAttachedText(part));
  return { text: textOf(parts), ...(!isPlain && { content: parts }) };
}

/**
 * Checks the files in a tool's result. The tool has done its work, so an invalid file becomes a note, and the rest of
 * the result is kept.
 */
export async function withCheckedFiles(content: readonly ContentPart[]): Promise<ContentPart[]> {
  const parts: ContentPart[] = [];
  for (const part of content) {
    try {
      parts.push(part.type === "file" ? await checkPart(part) : part);
    } catch (error) {
      parts.push({ type: "text", text: `(${describeAttachment(part as FilePart)} is left out: ${messageOf(error)})` });
    }
  }
  return parts;
}

/** Text from an agent or a tool must not be able to pose as a notice from the runtime. */
export function withNoticesEscaped(content: readonly ContentPart[]): ContentPart[] {
  return content.map((part) => (part.type === "text" ? { type: "text", text: escapeNotices(part.text) } : part));
}
