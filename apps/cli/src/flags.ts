import { TIERS, type TierOptions } from "@convoke/batch";
import type { Limits } from "@convoke/core";
import { PERMISSION_MODES, type PermissionMode } from "@convoke/core/services";
import type { MapOptions } from "@convoke/workflow";
import { type Command, InvalidArgumentError, Option } from "commander";

export interface CommonFlags {
  readonly workspace: string;
  readonly user?: string;
  readonly json?: boolean;
  readonly store?: string;
  readonly redis?: string;
  readonly cluster?: string;
}

export interface TurnFlags extends CommonFlags, Partial<Limits>, TierOptions {
  readonly model?: string;
  readonly mode?: string;
  readonly permissionMode?: PermissionMode;
  readonly session?: string;
  readonly continue?: boolean;
  readonly agent?: string;
  readonly attach?: readonly string[];
  readonly trust?: boolean;
  readonly yes?: boolean;
}

export interface WorkflowFlags extends TurnFlags {
  readonly args?: string;
}

export interface MapFlags extends TurnFlags, Pick<MapOptions, "files" | "task" | "out" | "limit"> {
  readonly schema?: string;
  readonly worktree?: boolean;
}

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number.isSafeInteger(Number(text))) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} up.`);
  };
}

function dollars(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number of dollars, such as 5 or 0.50.");
}

/**
 * Adds the flags that all commands share. They belong to the program itself, so they may come before or after the
 * command.
 */
export function withCommonFlags(program: Command): Command {
  return program
    .option("-w, --workspace <dir>", "the folder with AGENTS.md and subagents/", ".")
    .option("--user <id>", "whose sessions these are")
    .addOption(new Option("--store <url>", "keep sessions and memory in PostgreSQL").env("CONVOKE_STORE_URL"))
    .addOption(
      new Option("--redis <url>", "keep sessions in Redis, and run children on workers").env("CONVOKE_REDIS_URL"),
    )
    .addOption(
      new Option("--cluster <name>", "the workspace's name in that Redis (default: an id of this folder)").env(
        "CONVOKE_CLUSTER",
      ),
    )
    .option("--json", "print JSON");
}

export function withTurnFlags(command: Command): Command {
  return command
    .option("-m, --model <provider/id>", "such as anthropic/claude-sonnet-5-6")
    .option(
      "--mode <mode>",
      "delegate (the default), coordinator, fork, swarm, workflow, auto, or a mode of the workspace",
    )
    .addOption(
      new Option(
        "--permission-mode <mode>",
        "plan: read-only until you accept a plan; accept-edits: edits do not ask",
      ).choices(PERMISSION_MODES),
    )
    .addOption(new Option("--tier <tier>", "batch or flex: slower, at about half the price").choices(TIERS))
    .option("--trust", "trust what in the workspace starts a program, names a host or loosens a rule")
    .option("-y, --yes", "approve tool calls; this lifts no denial and grants no trust")
    .option("--max-depth <n>", "how deep agents may nest (default: 3)", wholeNumber(0))
    .option(
      "--max-agents <n>",
      "agents started in one turn (default: 200, 1000 for a script, 10 million for a map)",
      wholeNumber(0),
    )
    .option("--max-concurrency <n>", "model calls at once (default: 32, or 2 on a local model)", wholeNumber(1))
    .option("--max-turns <n>", "model calls of each agent (default: 100, and 1000 for the lead)", wholeNumber(1))
    .option("--max-tokens <n>", "tokens in one turn, input and cached ones too", wholeNumber(1))
    .option("--max-cost <dollars>", "US dollars in one turn (default: 20, where prices are known)", dollars);
}

export function withSessionFlags(command: Command): Command {
  return command
    .option("-s, --session <id>", "start or continue this session")
    .addOption(new Option("-c, --continue", "continue the latest session").conflicts("session"));
}

/** The flags of a command that runs one turn and exits. */
export function withOneTurnFlags(command: Command): Command {
  return withTurnFlags(command).option("--detach", "exit once the requests are in a batch; `resume` collects them");
}

const SAME_SESSION = "start this session, or make only the calls that it has not finished";

export function withWorkflowFlags(command: Command): Command {
  return withOneTurnFlags(
    command.option("--args <json>", "the script's `args`").option("-s, --session <id>", SAME_SESSION),
  );
}

export function withMapFlags(command: Command): Command {
  return withOneTurnFlags(
    command
      .option("--task <text>", "the task for each item, with {field} for its fields")
      .option("--files <pattern...>", "take the files that match as items, each with the field {path}")
      .option("-o, --out <file>", "write the rows to a .jsonl, .json, .csv or .tsv file (default: standard output)")
      .option("--limit <n>", "do only the first items, and project the cost of all", wholeNumber(1))
      .option("--schema <file>", "hold each answer to this JSON Schema")
      .option("--worktree", "give each item's agent a git worktree")
      .option("-s, --session <id>", SAME_SESSION),
  );
}

export function withAnswerFlags(command: Command): Command {
  return command
    .option("--id <id>", "answer this request alone")
    .option("--always", "answer the same for this pattern, for the rest of the session")
    .option("--message <text>", "the answer to a question, or the reason for a denial");
}

export function withCheckFlags(command: Command): Command {
  return command
    .option("-m, --model <provider/id>", "the model to check")
    .option("--trust", "trust the workspace as it is now")
    .option("--live", "also try the model with real requests, for a few cents")
    .addOption(new Option("--max-cost <dollars>", "the most that --live may spend (default: 0.25)").argParser(dollars));
}

export function withUiFlags(command: Command): Command {
  return withTurnFlags(
    command.option("--port <n>", "the port on 127.0.0.1 (default: the same at each start)", wholeNumber(0)),
  );
}

function address(text: string): string {
  // Node takes an empty address for every interface.
  if (text.trim()) return text;
  throw new InvalidArgumentError("It must be an address, such as 127.0.0.1 or 0.0.0.0.");
}

export function withServeFlags(command: Command): Command {
  return withTurnFlags(
    command
      .option("--port <n>", "the port (default: the same at each start)", wholeNumber(0))
      .option("--host <address>", "the address to listen on (default: 127.0.0.1)", address),
  );
}

export function withWorkerFlags(command: Command): Command {
  return command
    .option("--slots <n>", "runs at once, not counting those that wait (default: 32)", wholeNumber(1))
    .option("--trust", "trust the workspace as it is now");
}

export function withPruneFlags(command: Command): Command {
  return command.requiredOption("--older-than <days>", "days since a session's last entry", wholeNumber(0));
}

export function limitsOf(flags: TurnFlags): Partial<Limits> {
  const { maxDepth, maxAgents, maxConcurrency, maxTurns, maxTokens, maxCost } = flags;
  return { maxDepth, maxAgents, maxConcurrency, maxTurns, maxTokens, maxCost };
}
