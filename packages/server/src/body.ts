import { withCommas } from "@convoke/core/helpers";
import { HttpError } from "./errors.js";

/** Hono's `bodyLimit` copies the request, which throws for the Request classes of some frameworks and adapters. */
async function readText(request: Request, maxBytes: number): Promise<string> {
  function check(bytes: number): void {
    if (bytes > maxBytes) throw new HttpError("too_large", `The body may have up to ${withCommas(maxBytes)} bytes.`);
  }
  const length = request.headers.get("content-length");
  check(Number(length));
  // The HTTP server holds the body to its stated length, and adapters read a whole body faster than a stream.
  if (length && !request.headers.has("transfer-encoding")) return request.text();
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  // Cancelling the stream would close the connection before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.byteLength;
    check(bytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

const MOUNT_FIRST = "Mount the handler before any body parser, such as express.json().";

/** A body that was read before throws a TypeError. `bodyUsed` does not tell, when an adapter made the request from Node's. */
function explainUnusable(cause: unknown): never {
  if (!(cause instanceof TypeError)) throw cause;
  throw new Error(`The request's body cannot be read. ${MOUNT_FIRST}`, { cause });
}

/** An empty body is an empty object. */
export async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const text = await readText(request, maxBytes).catch(explainUnusable);
  const isJson = /^application\/json\s*(?:;|$)/i.test(request.headers.get("content-type") ?? "");
  // A body in chunks that was read before seems empty, and a cancel of one agent would then cancel them all.
  if (text === "" && isJson && request.headers.has("transfer-encoding"))
    throw new HttpError("invalid_input", `The body was sent in chunks, and none arrived. ${MOUNT_FIRST}`);
  if (text === "") return {};
  // A page of another site can send other types without the browser asking first, and cookies would go with them.
  if (!isJson) throw new HttpError("unsupported_media_type", "The Content-Type must be application/json.");
  try {
    return JSON.parse(text);
  } catch {
    throw new HttpError("invalid_input", "The body is not valid JSON.");
  }
}
