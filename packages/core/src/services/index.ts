// The services that one package needs from another. The runtime passes these in, so that no package imports another.

import type { AgentSpec } from "../agent.js";
import { builtInNotes, type Notes } from "../notes.js";
import type { Awaitable } from "../plugin.js";
import type { GitUse, Run } from "../run.js";
import type { Tool, ToolContext } from "../tool.js";

export { provideAnswers, whenAnswered } from "./answers.js";
export { type CommandHook, HOOK_EVENTS, type TrustedHook } from "./hooks.js";
export { MERGE_NOTES, type MergeRecord } from "./merges.js";
export {
  isPlanning,
  type ModeChoice,
  PERMISSION_MODE,
  PERMISSION_MODES,
  type PermissionMode,
  permissionModeIn,
} from "./permission-mode.js";
export type { JoinQueueOptions, QueueRule, RuleChange, SharedQueues, Ticket } from "./queues.js";
export type { Turns } from "./turns.js";
export type { Worker, WorkerOptions } from "./workers.js";
export type { GitUse };

/** Returns the absolute path of the folder in which a run's tools work. */
export type RootOf = (run: Run) => Awaitable<string>;

export interface CommandResult {
  /** Null if the command was killed. */
  readonly exitCode: number | null;
  /** Standard output and error in the order in which they came. The middle of a very long output is cut out. */
  readonly output: string;
  readonly timedOut?: boolean;
  /** The hosts that the command was not allowed to reach, and that the user could grant. */
  readonly blockedHosts?: readonly string[];
}

/**
 * Runs a shell command in the run's root and sandbox, under its rights. All its processes end with it, even on a
 * cancel.
 */
export type RunCommand = (
  run: Run,
  command: string,
  options?: {
    readonly timeoutMs?: number;
    /** Stops the command, as the run's own signal does. */
    readonly signal?: AbortSignal;
    /** Called with the output as it comes. */
    readonly onOutput?: (text: string) => void;
    /** Called with the output now and then, for a person to watch. Parts may be missing, and the end always is. */
    readonly onPreview?: (text: string) => void;
    /** If true, later commands of the run and of its descendants can reach the ports that this command listens on. */
    readonly background?: boolean;
    /** Keeps the command from writing and from the network, and with `git: false` from git's data as well. */
    readonly sealed?: { readonly git: boolean };
    /** The command is the user's own. Where they have switched the sandbox off, it runs for a read-only role too. */
    readonly isUsers?: boolean;
    /** Lets it read the workspace, also where its root is a worktree or another private folder. */
    readonly readsWorkspace?: boolean;
  },
) => Promise<CommandResult>;

/** What the front matter of a skill or a command file says of its use as a `/command`. */
export interface Invocation {
  readonly argumentHint?: string;
  /** Names for the arguments, in order. */
  readonly arguments?: readonly string[];
  readonly model?: string;
  /** The agent that takes the turn in place of the lead. */
  readonly agent?: string;
  /** It is no command (`user-invocable: false`). */
  readonly modelOnly?: boolean;
}

/** Whether the run has a sandbox, and a command that makes this use of git could find no secret or denied file by it. */
export type CanSeal = (run: Run, git: GitUse | undefined) => Promise<boolean>;

/** How a sandbox protects a path. A path with no kind is not restricted. */
export type PathKind =
  /** Cannot be read or written. A folder of this kind is hidden as a whole. */
  | "secret"
  /** Controls how agents behave, so it can be read but not written. A folder of this kind is read-only as a whole. */
  | "steering"
  /** Lies on the way to a secret or steering path, so it cannot be renamed or replaced by a link. */
  | "passage"
  /** Git's own folder. */
  | "repository"
  /** Can be read only with its credentials removed, and cannot be written. */
  | "git-config"
  /** What git writes as it works: objects, refs, logs and the index. */
  | "git-data";

/** The path rules of one root as they stand now, for a sandbox to enforce. */
export interface PathRules {
  /** Classifies a path. `name` is relative to the root, with forward slashes, and need not exist. */
  kindOf(name: string): PathKind | undefined;
  /**
   * A quick test of the name alone, which must be true for every path that has a kind. Default: whether `kindOf`
   * returns one.
   */
  mayHaveKind?(name: string): boolean;
  /** While this stays the same, so do the answers of `mayHaveKind`. */
  readonly version: string;
  /** Whether another program would run the file, as it does a hook. Such a file is moved aside if a command makes it. */
  isRunByOthers?(name: string): boolean;
}

/** The paths that the user's rules deny to a run. Names are relative to its root, with forward slashes. */
export interface DeniedPaths {
  /** A fingerprint of the rules, which is equal for equal rules. */
  readonly version: string;
  /** Whether a path may not be read. For a folder, it is true only if it is true for everything in it. */
  isUnreadable(name: string): boolean;
  /** Like `isUnreadable`, for changes. What is unreadable is unwritable too. */
  isUnwritable(name: string): boolean;
}

/** The user's rules, applied to what a call finds after it has been allowed, such as a search's files or a redirect. */
export interface AccessRules {
  /** Selects the files, named from the run's root, that the rules let the run read. */
  readable(run: Run, names: readonly string[]): Promise<readonly string[]>;
  /**
   * Returns what a sandbox must hide from the run's commands, or keep them from changing, or undefined if no rule names
   * a path. Paths that need approval count too, unless `asks` is false.
   */
  denied(run: Run, options?: { readonly asks?: boolean }): Promise<DeniedPaths | undefined>;
  /** Whether a call that was allowed for one subject, such as a URL, may continue to another without a new approval. */
  mayFollow(run: Run, tool: Tool, from: string, to: string): Promise<boolean>;
}

/**
 * Asks the user and returns the answer. With nobody to ask, it throws a WaitingError, and returns the answer after a
 * resume.
 */
export type AskUser = (context: ToolContext, question: string, choices?: readonly string[]) => Promise<string>;

/**
 * A setting in a workspace that needs the user's trust, because it starts a program, names a host or loosens a rule.
 */
export interface TrustItem {
  /** The file that has the setting, relative to the workspace. */
  readonly file: string;
  /** A description for the user, such as `starts "npx server-x"`. */
  readonly what: string;
  /** Everything that the trust covers, as JSON. If it changes, the user is asked again. */
  readonly content: unknown;
  /**
   * For a module: the real path and digest of each file that `content` covers, so that only exactly those bytes are
   * loaded.
   */
  readonly code?: readonly { readonly path: string; readonly sha256: string }[];
  /** For an MCP server, a hook or a command file: the real path and digest of each script of the workspace that it runs. */
  readonly scripts?: TrustItem["code"];
  /** It runs only when the user types it. */
  readonly onDemand?: boolean;
}

/** Whether the user trusts a setting of an agent's file that starts a program, names a host or loosens a rule. */
export type TrustsAgent = (agent: AgentSpec, setting: "models" | "checks" | "sandbox") => Awaitable<boolean>;

/** How to reach an MCP server. Any text in it may hold `${VAR}` or `${VAR:-default}`. */
export type McpServerSettings = (
  | {
      readonly command: string;
      readonly args?: readonly string[];
      readonly env?: Readonly<Record<string, string>>;
      /** The server's working directory, relative to the workspace. */
      readonly cwd?: string;
    }
  | {
      readonly url: string;
      readonly headers?: Readonly<Record<string, string>>;
      /** `sse` is the transport that came before streamable HTTP. */
      readonly type?: "http" | "sse" | "ws";
      /** OAuth settings, needed only for what the server does not publish itself. `false` switches OAuth off. */
      readonly oauth?: McpOAuthSettings | false;
    }
) & {
  /** How long the server may take to start, or stay silent during a call. */
  readonly timeoutSeconds?: number;
  /** The only tools to use, and those to leave out, by the server's own names. `*` stands for any text. */
  readonly tools?: readonly string[];
  readonly disabledTools?: readonly string[];
};

export interface McpOAuthSettings {
  /** For an authorization server at which clients cannot register themselves. */
  readonly clientId?: string;
  readonly clientSecret?: string;
  /** The scopes to request, separated by spaces. Default: those that the server asks for. */
  readonly scopes?: string;
  /** The browser returns to `http://localhost:<port>/callback`, or to `redirectUri`. Default: a free port. */
  readonly callbackPort?: number;
  readonly redirectUri?: string;
  readonly authServerMetadataUrl?: string;
}

/** What a run has done, as the runtime saw it. A tool records it with `run.note(EVIDENCE, ...)`. */
export type Evidence =
  /** Files that were written or deleted, relative to the run's root, or a command that was run. */
  { readonly files: readonly string[] } | { readonly command: string; readonly exitCode: number | null };

export const EVIDENCE: Notes<Evidence> = builtInNotes("evidence");

/** One piece of work of a run that does many, such as a peer's task. */
export interface Submission {
  readonly result: string;
  /** The `seq` of the last entry before the work began. */
  readonly since: number;
}

/**
 * Checks a piece of work against its agent's schema and checks. Returns the result with its evidence, as others should
 * read it, or what is wrong with it. `final` is true once it has been sent back as often as it may be.
 */
export type CheckSubmission = (
  context: ToolContext,
  work: Submission,
) => Promise<{ readonly accepted: string } | { readonly problem: string; readonly final: boolean }>;

/** A key of a spawn's `data`. Its value overrides the `workspace` setting of the child's spec. */
export const WORKSPACE_DATA = "workspace";
