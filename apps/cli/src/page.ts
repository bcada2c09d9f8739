// The web page's data, for the workspace and the user that the flags name.
import { basename } from "node:path";
import { DEFAULT_USER, type SessionKey, type Store } from "@convoke/core";
import { checkId, messageOf, plainLine } from "@convoke/core/helpers";
import { type Caller, type HandlerOptions, OWNER } from "@convoke/server";
import { createPageHandler, type PageHandler, type PageOptions } from "@convoke/server/page";
import { workspaceRoot } from "@convoke/workspace";
import { agentRows } from "./agent-rows.js";
import { findProblems, tryModules } from "./commands/check.js";
import { type CommonFlags, limitsOf, type TurnFlags } from "./flags.js";
import { sameFlags, sessionArguments } from "./hints.js";
import { inform } from "./output.js";
import { readSetup } from "./setup.js";

/** Whoever has the token acts as the person who started the command. */
export function callerOf({ user = DEFAULT_USER }: CommonFlags): Caller {
  return {
    userId: user === DEFAULT_USER ? OWNER : checkId("user", user),
    canApprove: "own",
    showDetails: true,
    canRaiseLimits: true,
  };
}

export const identityOf = (command: string, { workspace, user }: CommonFlags): string =>
  JSON.stringify([command, workspaceRoot(workspace), user]);

/** The options of `createHandler` with which `convoke serve` and `convoke ui` run turns. `name` is the command's. */
export function handlerOptions(
  name: string,
  flags: TurnFlags,
): Pick<HandlerOptions, "name" | "limits" | "runOptions" | "recovers" | "onError"> {
  return {
    name,
    // There is one caller, who holds up nobody else, and may have made the session as long in a terminal.
    limits: { sessionBytes: Number.POSITIVE_INFINITY, sessionMessages: Number.POSITIVE_INFINITY },
    runOptions: () => ({ model: flags.model, limits: limitsOf(flags) }),
    // Another user's server may have been started with other flags.
    recovers: ({ userId }, isOwn) => isOwn && userId === (flags.user ?? DEFAULT_USER),
    onError: warn,
  };
}

export function warn(error: unknown, session?: SessionKey): void {
  inform(`warning: ${plainLine(`${session ? `session ${session.sessionId}: ` : ""}${messageOf(error)}`, 600)}`);
}

export function pageOf(
  store: Store,
  flags: TurnFlags,
  options: Pick<PageOptions, "authenticate" | "onAnswer" | "attach">,
): PageHandler {
  return createPageHandler({
    ...options,
    store,
    basePath: "/api",
    workspace: basename(workspaceRoot(flags.workspace)),
    permissionMode: flags.permissionMode,
    async agents() {
      const setup = await readSetup({ workspace: flags.workspace });
      const modules = await tryModules(setup);
      return {
        agents: await agentRows(setup, modules.tools),
        findings: await findProblems(setup, modules, flags.model),
      };
    },
    resumeCommand(sessionId, raise) {
      const limit = raise ? ` --${raise.limit.replace("max", "max-").toLowerCase()} ${raise.suggested}` : "";
      return `convoke resume ${sessionArguments(sessionId, sameFlags(flags) + limit)}`;
    },
    onError: warn,
  });
}
