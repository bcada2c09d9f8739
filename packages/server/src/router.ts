// Serves a list of routes: authentication first, then limits, then validation.
import { ConvokeError } from "@convoke/core";
import { sessionKey } from "@convoke/core/helpers";
import { type Context, Hono } from "hono";
import * as z from "zod";
import { readJson } from "./body.js";
import { type User, userOf } from "./caller.js";
import { errorResponse, HttpError, toHttpError } from "./errors.js";
import { openApiDocument } from "./openapi.js";
import { type HandlerOptions, MIB } from "./options.js";
import { type Authenticated, parse, type Route, route, type Services } from "./route.js";

type Env = { Variables: { user: User } };

async function serve<Given extends Pick<Services, "limits">>(
  each: Route<Given & Authenticated>,
  services: Given,
  context: Context<Env>,
): Promise<Response> {
  const { user } = context.var;
  const params: Authenticated["params"] = context.req.param();
  const request = context.req.raw;
  // A URL cannot have the segment `.` or `..`, so a client adds two dots to an id that has nothing but dots.
  const inPath = params.sessionId?.replace(/^\.\.(?=\.+$)/, "") ?? "";
  const key: Authenticated["key"] = (sessionId = inPath) => sessionKey(sessionId, user.id);
  const query = each.query && parse(each.query, context.req.query());
  const body =
    each.body && parse(each.body, await readJson(request, each.hasMessage ? services.limits.bodyBytes : MIB));
  const result = await each.handle({ ...services, user, request, params, key }, { query, body });
  return result instanceof Response ? result : Response.json(result, { headers: { "cache-control": "no-store" } });
}

/** `admit` throws for a user who may use none of the routes. */
export function createRouter<Given extends Pick<Services, "limits" | "report">>(
  given: readonly Route<Given & Authenticated>[],
  services: Given,
  { authenticate, basePath = "" }: Pick<HandlerOptions, "authenticate" | "basePath">,
  admit?: (user: User) => void,
): (request: Request) => Promise<Response> {
  if (typeof authenticate !== "function") {
    throw new ConvokeError("invalid_input", "`authenticate` is required: a function from a request to `{ userId }`.");
  }
  const base = basePath.replace(/^\/?/, "/").replace(/\/$/, "");
  const describe: Route<unknown> = route({
    id: "getOpenApi",
    method: "get",
    path: "/openapi.json",
    summary: "This document",
    json: z.looseObject({}),
    handle: async () => openApiDocument(routes, base),
  });
  const routes: typeof given = [...given, describe];

  const app = new Hono<Env>();
  app.use(async (context, next) => {
    context.set("user", userOf(await authenticate(context.req.raw)));
    admit?.(context.var.user);
    await next();
  });
  for (const each of routes) {
    const path = base + each.path.replace(/\{(\w+)\}/g, ":$1");
    app.on(each.method, path, async (context) => {
      const response = await serve(each, services, context);
      // Hono answers a HEAD from the GET route, and drops the body without ending it.
      if (context.req.method === "HEAD") await response.body?.cancel();
      return response;
    });
  }
  app.notFound(({ req: { path } }) => {
    const hint = path.startsWith(`${base}/`)
      ? `See ${base}/openapi.json.`
      : `The path that reached the handler does not start with its basePath, ${base}. A mount or proxy may have cut that off.`;
    return errorResponse(new HttpError("not_found", `There is no such route. ${hint}`));
  });
  app.onError((error, context) =>
    errorResponse(toHttpError(error, context.get("user")?.showDetails ?? false, services.report)),
  );
  // Hono gives `onError` only instances of Error.
  return (request) =>
    Promise.try(app.fetch, request).catch((error) => errorResponse(toHttpError(error, false, services.report)));
}
