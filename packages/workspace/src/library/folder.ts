import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, isAbsolute, join, resolve } from "node:path";
import { type AgentSpec, type Awaitable, ConvokeError, isConvokeError, type Run, turnState } from "@convoke/core";
import {
  type AcceptedFiles,
  acceptedFiles,
  digestOfFile,
  isEarlierVersion,
  keptIn,
  nameFrom,
  readTextFile,
  realPath,
} from "@convoke/core/files";
import { messageOf } from "@convoke/core/helpers";

/** Says what agents may read. `pathPolicy` of `@convoke/tools` returns one. */
export interface ReadPolicy {
  /** The workspace's real path. */
  readonly root: string;
  /** Returns the real path. Throws for a secret, or for a path outside the workspace. */
  forRead(path: string): Promise<string>;
  isSecret(name: string): boolean;
}

export interface LibraryOptions {
  readonly root: string;
  /** The user's own folder, whose files come after the workspace's. They are named by their absolute paths. */
  readonly userDir?: string;
  /** Makes the read policy. It is called only if there is a file to read. */
  pathPolicy(root: string): Awaitable<ReadPolicy>;
}

const MAX_ENTRIES = 50_000;
const MAX_MIB = 16;

/**
 * Returns the folder whose knowledge and skills an agent gets: its own or its owner's, ending in `/`, or "" for the
 * workspace.
 */
export function agentFolderOf({ home, owner, file = "" }: AgentSpec): string {
  if (home) return `${home}/`;
  return owner ? file.slice(0, file.lastIndexOf("/subagents/") + 1) : "";
}

/**
 * Caches `look` for each agent folder during one user turn, so that siblings get the same prompt and cause no further
 * reads.
 */
export function oncePerTurn<Value>(look: (home: string, run: Run) => Value): (run: Run, home?: string) => Value {
  const homesOf = turnState(() => new Map<string, Value>());
  return (run, home = agentFolderOf(run.agent)) => {
    const homes = homesOf(run);
    if (!homes.has(home)) homes.set(home, look(home, run));
    return homes.get(home) as Value;
  };
}

export const exists = ({ root }: LibraryOptions, name: string): boolean => existsSync(resolve(root, name));

export const nameIn = ({ root }: ReadPolicy, real: string): string => nameFrom(root, real);

/** The policy for reading in `folder`. Links in the user's own folder may lead anywhere but to a secret. */
export async function policyFor({ root, userDir, pathPolicy }: LibraryOptions, folder: string): Promise<ReadPolicy> {
  const ofWorkspace = await pathPolicy(root);
  if (!userDir || !isAbsolute(folder)) return ofWorkspace;
  const own = await pathPolicy(userDir);
  const isSecret = (name: string): boolean => own.isSecret(nameIn(own, resolve(ofWorkspace.root, name)));
  return {
    root: ofWorkspace.root,
    isSecret,
    async forRead(path) {
      const real = realPath(path);
      if (real && !isSecret(path) && !isSecret(real)) return real;
      throw new ConvokeError("refused", `${JSON.stringify(path)} may hold secrets.`);
    },
  };
}

export interface WalkOptions {
  /** How many levels of folders to enter. */
  readonly depth?: number;
  /**
   * Lists the accepted state of files that steer agents: files that a command added are left out, and files that it
   * removed are included.
   */
  readonly view?: AcceptedFiles;
  /** Called for each link that the policy did not allow to be followed. */
  onRefused?(reason: string, name: string): void;
}

const isHidden = (name: string): boolean => /(?:^|\/)(?:\.|(?:node_modules|__pycache__)(?:\/|$))/.test(name);
const depthOf = (name: string): number => name.split("/").length;

/** Lists the readable files below a folder, relative to the workspace, shallowest first. Hidden files are left out. */
export async function filesBelow(policy: ReadPolicy, top: string, walk: WalkOptions = {}): Promise<string[]> {
  const { view, depth: deepest = Number.POSITIVE_INFINITY } = walk;
  const counts = (name: string): boolean => !view || view.pathOf(name) !== undefined;
  const files = new Set<string>();
  // The real paths listed so far, so that a link to a folder does not list its files twice. A file that is reached
  // through an unaccepted link is not added, so it is still listed under its own name.
  const listed = new Set<string>();
  const queue = [{ name: top, above: [] as string[] }];
  for (const { name, above } of queue) {
    if (files.size + queue.length > MAX_ENTRIES) break;
    try {
      const real = await policy.forRead(name);
      const status = await stat(real);
      if (status.isFile() && counts(name)) files.add(name);
      if (!status.isDirectory() || above.includes(real) || above.length > deepest) continue;
      const place = nameIn(policy, real);
      for (const entry of (await readdir(real, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
        const [inner, realName] = [`${name}/${entry.name}`, `${place}/${entry.name}`];
        if (isHidden(entry.name) || listed.has(realName)) continue;
        if (!entry.isFile()) queue.push({ name: inner, above: [...above, real] });
        else if (!policy.isSecret(realName) && counts(inner)) files.add(inner);
        // Without a view, folders are recorded too, so that none is entered again under a second name.
        if (!view || files.has(inner)) listed.add(realName);
      }
    } catch (error) {
      const earlier = view?.pathOf(name);
      if (earlier && isReplaced(policy, name, earlier)) files.add(name);
      else if (isConvokeError(error, "refused")) walk.onRefused?.(error.message, name);
    }
  }
  const kept = (view?.kept ?? [])
    .filter((name) => name.startsWith(`${top}/`) && !isHidden(name.slice(top.length + 1)) && !policy.isSecret(name))
    .filter((name) => depthOf(name) - depthOf(top) - 1 <= deepest);
  return kept.length === 0 ? [...files] : [...files.union(new Set(kept))].sort((a, b) => depthOf(a) - depthOf(b));
}

/**
 * Whether `path` is a stored earlier version whose text differs from the current file. Where the current file leads is
 * then irrelevant.
 */
const isReplaced = (policy: ReadPolicy, name: string, path: string): boolean =>
  isEarlierVersion(path) && !policy.isSecret(name) && digestOfFile(join(policy.root, name)) !== basename(path);

/**
 * Calls `read` with the accepted state of the files. It is called again if a command started meanwhile, since that may
 * have written what was read.
 */
export async function withAcceptedFiles<Value>(
  root: string,
  read: (view: AcceptedFiles) => Promise<Value>,
): Promise<Value> {
  for (;;) {
    const view = acceptedFiles(root);
    const value = await read(view);
    if (view.stillHolds()) return value;
  }
}

/** Resolves `path` in `folder` to a path from the workspace. The model may write it relative to either. */
export function resolveInFolder(folder: string, path = ""): string {
  const inner = `${path}/`.startsWith(`${folder}/`) && isAbsolute(folder) ? path.slice(folder.length) : path;
  const steps = inner.split(/[\\/]/).filter((step) => step && step !== ".");
  if (steps.some((step) => step.startsWith("."))) {
    throw new ConvokeError("refused", `${JSON.stringify(path)} is hidden or leads out of ${folder}/.`);
  }
  return `${steps.join("/")}/`.startsWith(`${folder}/`) ? steps.join("/") : [folder, ...steps].join("/");
}

const missing = (name: string): Error =>
  new ConvokeError("invalid_input", `${JSON.stringify(name)} does not exist. List its folder.`);

async function pathToRead(policy: ReadPolicy, name: string, view?: AcceptedFiles): Promise<string> {
  const accepted = view?.pathOf(name);
  if (accepted && isReplaced(policy, name, accepted)) return accepted;
  const real = await policy.forRead(name);
  if (view && accepted === undefined) throw missing(name);
  return accepted && isEarlierVersion(accepted) ? accepted : real;
}

export async function readText(policy: ReadPolicy, name: string, view?: AcceptedFiles): Promise<string> {
  const path = await pathToRead(policy, name, view);
  try {
    const text = readTextFile(path, MAX_MIB);
    if (text.includes("\0")) throw new Error("is not text");
    return text;
  } catch (error) {
    throw new ConvokeError("invalid_input", `${JSON.stringify(name)} ${messageOf(error)}.`);
  }
}

/** Returns the text of a file, or the listing of a folder. */
export async function readOrList(policy: ReadPolicy, name: string, view?: AcceptedFiles): Promise<string> {
  if (isEarlierVersion(view?.pathOf(name) ?? "")) return readText(policy, name, view);
  const hasKept = view && keptIn(view, name).length > 0;
  const status = hasKept ? undefined : await stat(await policy.forRead(name)).catch(() => undefined);
  if (hasKept || status?.isDirectory()) return (await filesBelow(policy, name, { view })).join("\n");
  if (!status) throw missing(name);
  return readText(policy, name, view);
}
