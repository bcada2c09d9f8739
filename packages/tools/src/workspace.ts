import { closeSync, fstatSync, type Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { ConvokeError, type Run, type Tool, type ToolContext } from "@convoke/core";
import { nameFrom, openInside } from "@convoke/core/files";
import type { AccessRules, RootOf } from "@convoke/core/services";
import { type PathPolicy, pathPolicy } from "./path-policy.js";

export interface FileToolOptions {
  /**
   * The folder that the tools stay inside. A function is called for each tool call, so every run can have its own
   * folder.
   */
  readonly workspace: string | RootOf;
  /** Keeps the files that a run may not read out of its searches, and out of the results of its edits. */
  readonly accessRules?: AccessRules;
}

/**
 * A tool's context, in which the run may be missing. A program that calls a tool directly has none, so nothing is
 * recorded.
 */
export type FileContext = Pick<ToolContext, "signal"> & Partial<ToolContext>;

export async function policyFor(
  { workspace }: FileToolOptions,
  { run, signal }: Partial<ToolContext>,
): Promise<PathPolicy> {
  signal?.throwIfAborted();
  return pathPolicy(typeof workspace === "string" ? workspace : await workspace(run as Run));
}

/** Converts a real path to the form that rules, notes and results use: relative to the root, with forward slashes. */
export function nameIn({ root }: PathPolicy, real: string): string {
  return nameFrom(root, real) || ".";
}

export function pathSubject(options: FileToolOptions, access: "forRead" | "forWrite"): NonNullable<Tool["subject"]> {
  return {
    kind: "path",
    async of(input, run) {
      const policy = await policyFor(options, { run });
      return nameIn(policy, await policy[access]((input as { path?: string }).path ?? "."));
    },
  };
}

export interface OpenFile {
  readonly descriptor: number;
  readonly stats: Stats;
}

/** Hard links are allowed in these folders, because pnpm and uv install packages as hard links into their store. */
const INSTALLED = /(?:^|\/)(?:node_modules|site-packages)\//;

/**
 * Opens a file that the policy has allowed. `real` had no links when it was checked, so a link or pipe found now is
 * refused.
 */
export function openChecked(policy: PathPolicy, real: string, path: string): OpenFile {
  let descriptor: number;
  try {
    descriptor = openInside(policy.root, real);
  } catch (error) {
    cannotOpen(path, error as NodeJS.ErrnoException);
  }
  const stats = fstatSync(descriptor);
  if (stats.isFile() && (stats.nlink <= 1 || INSTALLED.test(nameIn(policy, real)))) return { descriptor, stats };
  closeSync(descriptor);
  if (!stats.isFile()) throw badPath(path, "is not a regular file");
  const why = "is a hard link, whose other name may be a secret or outside the workspace. Ask the user for a copy";
  throw new ConvokeError("refused", `${JSON.stringify(path)} ${why}.`);
}

/** Finds a file or folder that may be read. Nothing is opened, because opening a pipe or a device can block. */
export async function locate(policy: PathPolicy, path: string): Promise<{ real: string; stats: Stats }> {
  const real = await policy.forRead(path);
  const stats = await stat(real).catch((error) => cannotOpen(path, error));
  if (stats.isFile() || stats.isDirectory()) return { real, stats };
  throw badPath(path, "is a pipe, socket or device. Only regular files can be read");
}

function cannotOpen(path: string, error: NodeJS.ErrnoException): never {
  if (error.code === "ENOENT" || error.code === "ENOTDIR") throw badPath(path, "does not exist. Find files with glob");
  throw badPath(path, `cannot be opened: ${error.code === "EACCES" ? "permission denied" : error.code}`);
}

export function badPath(path: string, why: string): ConvokeError {
  return new ConvokeError("invalid_input", `${JSON.stringify(path)} ${why}.`);
}
