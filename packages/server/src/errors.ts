import { type ErrorCode, isConvokeError } from "@convoke/core";
import { messageOf } from "@convoke/core/helpers";

const STATUSES = {
  invalid_input: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  session_not_found: 404,
  request_not_found: 404,
  session_busy: 409,
  already_sent: 409,
  too_large: 413,
  session_full: 413,
  unsupported_media_type: 415,
  too_many_requests: 429,
  internal: 500,
  shutting_down: 503,
  store_unavailable: 503,
} as const;

export type HttpErrorCode = keyof typeof STATUSES;

export const HTTP_ERROR_CODES = Object.keys(STATUSES) as HttpErrorCode[];

/** An error whose message may be shown to the client. */
export class HttpError extends Error {
  readonly code: HttpErrorCode;

  constructor(code: HttpErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** The runtime's errors that are about the client's own request. */
const CLIENT_ERRORS = ["invalid_input", "session_not_found", "session_busy"] as const satisfies ErrorCode[];

/** Gives an error as the client may see it. One that is not the client's doing goes to `report`. */
export function toHttpError(error: unknown, showDetails: boolean, report: (error: unknown) => void): HttpError {
  if (error instanceof HttpError) return error;
  const code = CLIENT_ERRORS.find((each) => isConvokeError(error, each));
  if (code) return new HttpError(code, messageOf(error));
  report(error);
  return new HttpError("internal", showDetails ? messageOf(error) : "The server failed.");
}

export function errorResponse({ code, message }: HttpError): Response {
  return Response.json({ error: { code, message } }, { status: STATUSES[code] });
}
