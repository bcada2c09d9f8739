// Decides whether a file with a name that is usual for keys, such as `.env`, is a secret. A file that a commit has is
// not, since its content is in the history anyway.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  agentMade,
  askGit,
  blobIdOf,
  hostPath,
  indexStamp,
  maskedFiles,
  repositoryAround,
  storedFacts,
  unlessItFails,
} from "@convoke/core/files";
import { newKeyLines } from "./key-lines.js";
import { foldPath, stepsToKeyFile, THIRD_PARTY_FOLDER } from "./path-names.js";
import { cacheRecent, gitFoldersOf, nameIn, stampOf } from "./path-targets.js";

/**
 * Maps each tracked file with such a name to its blob id, and the folders above it to an empty string. Links are left
 * out. So are files marked assume-unchanged or skip-worktree, since people do that to keep their own keys in them.
 */
type Tracked = ReadonlyMap<string, string>;

const MAX_COMPARED_BYTES = 2 ** 24;
/** Past this many names, it is quicker to list the whole index than to ask git about each. */
const MAX_ASKED = 8;

interface Listed {
  readonly stamp: string;
  /** The names that git was asked about. Absent once the whole index has been listed. */
  readonly asked?: readonly string[];
  readonly tracked: Tracked;
}
const indexes = new Map<string, Listed>();

/** Returns the tracked key files, covering at least `name`. The answer is cached until git's index changes. */
function trackedIn(top: string, name: string): Tracked {
  const [gitFolder] = gitFoldersOf(top);
  const known = indexes.get(top);
  if (known?.stamp === indexStamp(gitFolder, known?.asked) && (known.asked?.includes(name) ?? true))
    return known.tracked;
  const names = [...new Set([...(known?.asked ?? []), name])];
  const asked = names.length > MAX_ASKED || (known && !known.asked) ? undefined : names;
  const stamp = indexStamp(gitFolder, asked);
  const listed = askGit(top, ["--literal-pathspecs", "ls-files", "-svz", "--", ...(asked ?? [])]) ?? "";
  const tracked = new Map<string, string>();
  for (const [, id = "", file = ""] of listed.matchAll(/(?<=^|\0)[HM] 100\d+ (\w+) \d\t([^\0]+)\0/g)) {
    if (stepsToKeyFile(file.toLowerCase()) === 0) continue;
    for (let folder = dirname(file); folder !== "."; folder = dirname(folder)) tracked.set(folder, "");
    tracked.set(file, id);
  }
  cacheRecent(indexes, top, { stamp, asked, tracked });
  return tracked;
}

interface TrackedFile {
  readonly top: string;
  readonly name: string;
  /** Its blob in the index. Empty for a folder. */
  readonly id: string;
}

function trackedFileAt(root: string, path: string): TrackedFile | undefined {
  const top = repositoryAround(dirname(path));
  // Agents can write anywhere in the root, so for a nested repository too, the `git` program must come from outside the
  // root.
  if (top && nameIn(root, top)) hostPath(root, { isWritten: true });
  const name = top && nameIn(top, path);
  const id = name ? trackedIn(top, name).get(name) : undefined;
  return top && name && id !== undefined ? { top, name, id } : undefined;
}

/** Where a staged file comes from if a person did not write it, as in a move or an unfinished merge. */
const TIPS = ["HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "--branches", "--remotes"];
/** For each blob that was looked for: true once a commit had it, or else the state of git in which none did. */
const commitOf = new Map<string, true | string>();

/** Whether a commit has the file's staged content. `git add .` also stages the keys that a person forgot to ignore. */
function isCommitted({ top, id }: TrackedFile): boolean {
  const keyOf = (blob: string): string => `${top} ${blob}`;
  if (commitOf.get(keyOf(id)) === true) return true;
  const [gitFolder] = gitFoldersOf(top);
  const stamp = ["index", "HEAD", "logs/HEAD"].map((file) => stampOf(join(gitFolder, file))).join();
  if (commitOf.get(keyOf(id)) === stamp) return false;
  const { asked = [], tracked = new Map() } = indexes.get(top) ?? {};
  const idsIn = (args: string[]): Set<string> => new Set(askGit(top, args)?.match(/\b[\da-f]{40,}/g));
  let found = idsIn(["--literal-pathspecs", "ls-tree", "-r", "HEAD", "--", ...asked]);
  const isWhole = !found.has(id);
  if (isWhole)
    found = idsIn(["rev-list", "--objects", "--no-walk", "--ignore-missing", "--missing=allow-any", ...TIPS, "--"]);
  if (commitOf.size > 10_000) commitOf.clear();
  for (const blob of tracked.values())
    if (found.has(blob) || isWhole) commitOf.set(keyOf(blob), found.has(blob) || stamp);
  return found.has(id);
}

function holdsBlob(path: string, id: string): boolean {
  const stats = unlessItFails(() => statSync(path));
  if (!stats) return true;
  const bytes = stats.isFile() && stats.size <= MAX_COMPARED_BYTES && unlessItFails(() => readFileSync(path));
  return Boolean(bytes) && blobIdOf(bytes as Buffer, id) === id;
}

/** For each version of a file, its lines that may be keys. Undefined if no commit has the file. */
const suspectLines = new Map<string, readonly string[] | undefined>();
const MAX_NOTED_LINES = 500;

/** Whether a tracked file may hold a key that the history lacks. */
function hasUncommittedKey(path: string, file: TrackedFile): boolean {
  const { top, name, id } = file;
  // `git add -N` stages the empty blob, which any empty file of the history has too.
  const isInHistory = id !== blobIdOf(Buffer.alloc(0), id) && isCommitted(file);
  const version = `${path} ${id} ${isInHistory} ${stampOf(path)}`;
  function findLines(): string[] | undefined {
    if (isInHistory && holdsBlob(path, id)) return [];
    const blobs = [`HEAD:${name}`, ...(isInHistory ? [id] : [])];
    const committed = blobs.flatMap((blob) => askGit(top, ["cat-file", "blob", blob]) ?? []);
    const text = unlessItFails(() => (statSync(path).isFile() ? readFileSync(path, "utf8") : undefined));
    if (text === undefined) return [];
    return committed.length === 0 ? undefined : newKeyLines(name, committed, text);
  }
  if (suspectLines.size > 10_000) suspectLines.clear();
  if (!suspectLines.has(version)) suspectLines.set(version, findLines());
  const lines = suspectLines.get(version);
  if (lines?.length === 0) return false;
  if (!agentMade.has(path)) return lines?.some((line) => !storedFacts.has("agent's line", line)) ?? true;
  // Its lines stay its own when a stash, a merge or a person's edit rewrites the file.
  for (const line of lines?.slice(0, MAX_NOTED_LINES) ?? []) storedFacts.add("agent's line", line);
  return false;
}

/** Whether the file `name` is a secret. `steps` is what `stepsToKeyFile` returned for that name. */
export function isSecretKeyFile(root: string, name: string, steps: number): boolean {
  if (steps === 0) return false;
  const all = name.split("/");
  const [path, named] = [join(root, name), join(root, ...all.slice(0, steps))];
  const below = (): boolean => {
    const rest = all.slice(steps).join("/");
    return isSecretKeyFile(named, rest, stepsToKeyFile(foldPath(rest)));
  };
  if (named !== path && maskedFiles.has(named)) return true;
  if (THIRD_PARTY_FOLDER.test(`${all.slice(0, steps - 1).join("/")}/`)) return maskedFiles.has(path) || below();
  // A Python virtual environment is often called `.env`, and is no secret.
  if (existsSync(join(named, "pyvenv.cfg")) && !maskedFiles.has(path)) return below();

  const file = trackedFileAt(root, path);
  if (!file) return !agentMade.has(path);
  if (!maskedFiles.has(path)) return Boolean(file.id) && hasUncommittedKey(path, file);
  // A sandboxed command can make git track a masked file's name, but cannot see its content. So the file stops being a
  // secret only once a commit has that very content, which only a person can have staged.
  if (!file.id || !holdsBlob(path, file.id) || !isCommitted(file)) return true;
  if (existsSync(path)) maskedFiles.delete(path);
  return false;
}

/** Notes that an agent has just written a file with a name that is usual for keys. */
export function noteAgentMade(root: string, path: string): void {
  agentMade.add(path);
  const file = trackedFileAt(root, path);
  if (file?.id) hasUncommittedKey(path, file);
}
