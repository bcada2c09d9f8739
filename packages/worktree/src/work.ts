// A child's folder and branch are derived from the journal alone.

import { hash } from "node:crypto";
import { join } from "node:path";
import type { CatalogSource, Entry, EntryOf, Journal, Notes, Run, RunIdentity, SessionKey } from "@convoke/core";
import { builtInNotes } from "@convoke/core/helpers";
import { type AccessRules, MERGE_NOTES, type RootOf, WORKSPACE_DATA } from "@convoke/core/services";
import { agentRootOf } from "./layout.js";
import type { RulesOf } from "./rules.js";

export interface WorkspacesOptions {
  readonly workspace: string;
  /** Replaces `workspace` when each user has their own. It is called only when a run needs its files. */
  readonly workspaceOf?: RootOf;
  /** The folder for the private folders. Agents that work in `workspace` must not be able to reach it. */
  readonly dir: string;
  readonly rulesOf: RulesOf;
  /** The user's denials. What a run may not read is not copied for it, and what it may not change is not merged. */
  readonly accessRules?: Pick<AccessRules, "denied">;
  /** Used to tell which runs can start an agent with a private folder, and so need `merge_work`. */
  readonly catalog?: CatalogSource;
}

/**
 * A child notes this once, when its folder is created. `base` is a worktree's first commit, and absent for an isolated
 * folder.
 */
export const FOLDER_NOTES: Notes<FolderRecord> = builtInNotes("workspace");
export interface FolderRecord {
  readonly base?: string;
}

/** The files in which a run's merges have reported conflicts, relative to its root. */
export const conflictsOf = (run: Run): string[] => run.notes(MERGE_NOTES).flatMap(({ conflicts = [] }) => conflicts);

export interface Work {
  readonly start: EntryOf<"run-start">;
  readonly place: string;
  /** A name that is unique across sessions, and safe to use in a file name. */
  readonly label: string;
  /** The name by which `merge_work` knows the work. It is a real git branch only for a worktree. */
  readonly branch: string;
}

export function kindOf({ agent, start, parent }: RunIdentity): "isolated" | "worktree" | undefined {
  // A fork runs under its parent's spec, but already works where its parent does.
  const kind = parent && (start.data?.[WORKSPACE_DATA] ?? (start.base ? undefined : agent.workspace));
  return kind === "isolated" || kind === "worktree" ? kind : undefined;
}

export function sessionFolder(dir: string, { userId, sessionId }: SessionKey): string {
  return join(dir, hash("sha256", JSON.stringify([userId, sessionId])).slice(0, 16));
}

export function workOf(dir: string, session: SessionKey, start: EntryOf<"run-start">): Work {
  const id = hash("sha256", JSON.stringify([session.userId, session.sessionId, start.runId, start.at])).slice(0, 10);
  const label = `${
    start.agent
      .replace(/[^a-z0-9]+/gi, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 30) || "agent"
  }-${id}`;
  return { start, label, place: join(sessionFolder(dir, session), start.runId), branch: `convoke/${label}` };
}

/** If this entry of a child records that it was given a folder of its own, returns that folder. */
export function privateFolderIn(
  entry: Entry,
  dir: string,
  session: SessionKey,
  start: EntryOf<"run-start">,
): string | undefined {
  return FOLDER_NOTES.is(entry) ? agentRootOf(workOf(dir, session, start).place) : undefined;
}

export async function folderRecordOf(journal: Journal, runId: string): Promise<FolderRecord | undefined> {
  return FOLDER_NOTES.in(await journal.read({ stream: runId, types: ["note"] }))[0];
}
