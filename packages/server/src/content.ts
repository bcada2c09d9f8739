// The checks on a client's message, whichever protocol it came in. The server never fetches a URL for a client.
import type { ContentPart } from "@convoke/core";
import { PDF_TYPE, withCommas } from "@convoke/core/helpers";
import { HttpError } from "./errors.js";
import type { ServerLimits } from "./options.js";
import { MAX_PARTS } from "./schemas.js";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const DATA_URL_HEAD = /^data:([^;,]{0,100})(?:;[^;,]{1,200}){0,4};base64,/i;

export function attachment(type: string, data: string, filename?: string): ContentPart {
  const mediaType = type.toLowerCase();
  if (data === "") throw new HttpError("invalid_input", "A file is empty.");
  if (mediaType === PDF_TYPE) return { type: "file", mediaType, data, ...(filename && { filename }) };
  if (IMAGE_TYPES.includes(mediaType)) return { type: "image", mediaType, data };
  const given = JSON.stringify(type.slice(0, 100));
  throw new HttpError(
    "invalid_input",
    `A file's type is ${given}. It must be ${IMAGE_TYPES.join(", ")} or ${PDF_TYPE}.`,
  );
}

export function fromDataUrl(url: string, mediaType?: string, filename?: string): ContentPart {
  const [head, ownType = ""] = DATA_URL_HEAD.exec(url) ?? [];
  if (!head) throw new HttpError("invalid_input", "A file must be a base64 data URL. The server fetches no URL.");
  return attachment(mediaType || ownType, url.slice(head.length), filename);
}

export function checkSize(parts: readonly ContentPart[], limits: ServerLimits): void {
  if (parts.length > MAX_PARTS) throw new HttpError("too_large", `A message may have up to ${MAX_PARTS} parts.`);
  const texts = parts.filter((part) => part.type === "text");
  if (texts.reduce((sum, { text }) => sum + text.length, 0) > limits.textCharacters) {
    throw new HttpError("too_large", `A message may have up to ${withCommas(limits.textCharacters)} characters.`);
  }
  if (parts.length - texts.length > limits.files) {
    throw new HttpError("too_large", `A message has too many files: the limit is ${limits.files}.`);
  }
}
