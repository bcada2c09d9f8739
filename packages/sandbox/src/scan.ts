// Scans a folder's tree for the paths that must be hidden from a command, or read-only to it.
import { isUtf8 } from "node:buffer";
import { type Dirent, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { ifPresent, nameFrom, stateHome } from "@convoke/core/files";
import type { DeniedPaths, PathRules } from "@convoke/core/services";
import { isWithin, statsOf } from "./paths.js";
import { SCRATCH_NAME } from "./scratch.js";

/** A folder of the host that is mounted in the sandbox, at the same path. */
export interface Area {
  readonly path: string;
  readonly writable: boolean;
  readonly rules: PathRules;
  /** The user's Read and Edit denials, for names relative to this folder. */
  readonly denied?: DeniedPaths;
  /** Subfolders that are mounted and scanned separately. */
  readonly skip?: readonly string[];
  /** The folder holds a repository's git data, whatever its name. */
  readonly isGit?: boolean;
}

type EntryType = "file" | "folder" | "link" | "socket";

export interface ProtectedPath {
  /** Relative to the area. */
  readonly name: string;
  readonly path: string;
  readonly type: EntryType;
  /** `unreadable` and `unwritable` come from the user's rules. A `locked` folder cannot be listed. */
  readonly kind: "secret" | "unreadable" | "locked" | "unwritable" | "steering" | "passage" | "socket" | "git-pointer";
  /** The user's rules deny reading it, though it has another kind. */
  readonly isDenied?: boolean;
}

export interface Scan {
  readonly area: Area;
  /** Nothing below a hidden folder is listed. */
  readonly protectedPaths: readonly ProtectedPath[];
  /** The paths of the folders that git would accept as a `.git` folder. */
  readonly gitFolders: readonly string[];
  /** The paths of the outermost folders of installed packages. */
  readonly installed: readonly string[];
  /** A secret whose path is not UTF-8, and so cannot be named in a mount. */
  readonly nonUtf8Secret?: string;
}

/** A node of a remembered tree. */
interface Folder {
  /** Relative to the area. */
  readonly name: string;
  readonly path: string;
  listing?: Listing;
}

interface Listing {
  readonly ino: number;
  /** Absent if the folder changed so recently that its next change might get the same time. */
  readonly ctimeMs?: number;
  /** It is an outermost folder of installed packages. */
  readonly isInstalled: boolean;
  /** The subfolders whose names no rule can match. */
  readonly folders: readonly Folder[];
  /** The entries that a rule may match. Each scan checks them again, since a rule may depend on more than the name. */
  readonly candidates: readonly (readonly [entry: Folder, type: EntryType])[];
  readonly isGitFolder: boolean;
}

/** How long a file system's clock may stand still. One that stores fractions of a second ticks every 16 ms or sooner. */
const tickOf = (ctimeMs: number): number => (ctimeMs % 1000 === 0 ? 2000 : 100);
const REMEMBERED_TREES = 64;
/** Near the longest path that the system takes. What lies deeper could not be checked. */
const MAX_PATH_BYTES = 3500;
const IN_GIT = /(?:^|\/)\.git\//;
/** git-folders.ts protects these, in a folder that git would take for a repository. */
const OF_GIT = /(?:^|\/)HEAD$|\.git\/(?:config$|hooks(?:\/|$))/;
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv)(?:\/|$)/;
const remembered = new Map<string, Folder>();

const typeOf = (entry: Pick<Dirent, "isDirectory" | "isSymbolicLink" | "isSocket">): EntryType =>
  entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : entry.isSocket() ? "socket" : "file";

function list(
  { rules, denied, isGit }: Area,
  { name: folder, path, listing }: Folder,
): Omit<Listing, "ino" | "ctimeMs"> {
  const entries = readdirSync(path, { withFileTypes: true });
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  const inGit = isGit || IN_GIT.test(`${folder}/`);
  const isDenied = folder && denied?.isUnwritable(folder) ? denied.isUnreadable : denied?.isUnwritable;
  const earlier = [...(listing?.folders ?? []), ...(listing?.candidates.map(([entry]) => entry) ?? [])];
  const known = new Map(earlier.map((each) => [each.name, each]));
  const nodeOf = (name: string, last: string): Folder => known.get(name) ?? { name, path: join(path, last) };
  const folders: Folder[] = [];
  const candidates: [Folder, EntryType][] = [];
  for (const entry of entries) {
    const [name, type] = [folder ? `${folder}/${entry.name}` : entry.name, typeOf(entry)];
    const mayMatter = inGit
      ? rules.kindOf(name) === "secret"
      : entry.name === ".git" || (rules.mayHaveKind ?? rules.kindOf)(name) || isDenied?.(name);
    if (mayMatter || type === "socket" || SCRATCH_NAME.test(entry.name))
      candidates.push([nodeOf(name, entry.name), type]);
    else if (type === "folder") folders.push(nodeOf(name, entry.name));
  }
  const isGitFolder = has("HEAD") && (has("commondir") || (has("objects") && has("refs")));
  const isInstalled = INSTALLED.test(folder) && !INSTALLED.test(dirname(folder));
  return { folders, candidates, isInstalled, isGitFolder: isGitFolder || basename(path) === ".git" };
}

function kindOf({ rules, denied }: Area, name: string, type: EntryType): ProtectedPath["kind"] | undefined {
  const last = basename(name);
  // The area may hold the temporary folder, and so the files of other commands.
  const kind = SCRATCH_NAME.test(last) ? "secret" : rules.kindOf(name);
  if (OF_GIT.test(name) && !name.endsWith(".md") && type !== "folder") return undefined;
  if (kind === "secret") return kind;
  if (last === ".git") return type === "folder" ? undefined : "git-pointer";
  if (denied?.isUnreadable(name)) return "unreadable";
  if (type === "socket" && kind !== "steering") return "socket";
  if (denied?.isUnwritable(name) && !denied.isUnwritable(dirname(name))) return "unwritable";
  return (kind === "steering" && !name.endsWith(".git/hooks")) || kind === "passage" ? kind : undefined;
}

export const isHidden = ({ kind }: ProtectedPath): boolean =>
  kind === "secret" || kind === "unreadable" || kind === "locked";

/**
 * Lists only the folders that have changed since the last scan of this tree. With `quick`, a folder that had no
 * protected path then is assumed unchanged. Every path that a quick scan reports exists, but it may miss a new one.
 */
export async function scan(area: Area, { quick = false }: { readonly quick?: boolean } = {}): Promise<Scan> {
  const key = JSON.stringify([area.path, area.rules.version, area.denied?.version]);
  const tree = remembered.get(key) ?? { name: "", path: area.path };
  remembered.delete(key);
  remembered.set(key, tree);
  for (const oldest of remembered.keys()) if (remembered.size > REMEMBERED_TREES) remembered.delete(oldest);
  const [protectedPaths, gitFolders, installed]: [ProtectedPath[], string[], string[]] = [[], [], []];
  const state = ifPresent(() => realpathSync(stateHome()));
  const now = Date.now();
  let nonUtf8Secret: string | undefined;

  /** Undefined for a folder that is gone, or must not be entered. */
  function listingOf(node: Folder): Listing | undefined {
    const { name: folder, path, listing: known } = node;
    if (area.skip?.includes(path)) return undefined;
    if (quick && known?.ctimeMs && known.candidates.length === 0 && !known.isGitFolder && !known.isInstalled)
      return known;
    const stats = statsOf(path);
    if (!stats && folder.includes("\uFFFD")) nonUtf8Secret ??= secretBelow(Buffer.from(dirname(path)), area.rules);
    if (!stats?.isDirectory()) return undefined;
    if (path === state || (path.length > MAX_PATH_BYTES / 3 && Buffer.byteLength(path) > MAX_PATH_BYTES)) {
      protectedPaths.push({ name: folder, path, type: "folder", kind: "secret" });
      return undefined;
    }
    if (known?.ctimeMs === stats.ctimeMs && known.ino === stats.ino) return known;
    const canEnter = (stats.mode & 0o100) !== 0 || stats.uid !== process.getuid?.() || stats.uid === 0;
    const found = canEnter ? ifPresent(() => list(area, node)) : undefined;
    // A folder that cannot be listed may still hold secrets that can be opened by name.
    if (!found && statsOf(path)) protectedPaths.push({ name: folder, path, type: "folder", kind: "locked" });
    const ctimeMs = now - stats.ctimeMs > tickOf(stats.ctimeMs) ? stats.ctimeMs : undefined;
    return found && { ...found, ino: stats.ino, ctimeMs };
  }

  const ahead = [tree];
  for (let count = 1, folder = ahead.pop(); folder; count++, folder = ahead.pop()) {
    const listing = listingOf(folder);
    folder.listing = listing;
    if (!listing) continue;
    if (listing.isGitFolder) gitFolders.push(folder.path);
    if (listing.isInstalled) installed.push(folder.path);
    for (const inner of listing.folders) ahead.push(inner);
    for (const [entry, type] of listing.candidates) {
      const kind = kindOf(area, entry.name, type);
      const isDenied = kind === "secret" && area.denied?.isUnreadable(entry.name);
      const found = kind && { name: entry.name, path: entry.path, type, kind, isDenied };
      if (found) protectedPaths.push(found);
      if (type === "folder" && !(found && isHidden(found))) ahead.push(entry);
    }
    if (count % 5000 === 0) await yieldToEventLoop();
  }

  const known = new Set(protectedPaths.map(({ name, kind }) => `${kind} ${name}`));
  const targets = protectedPaths
    .flatMap((link) => targetOf(area, link))
    .filter(({ name, kind }) => !known.has(`${kind} ${name}`));
  return { area, protectedPaths: [...protectedPaths, ...targets], gitFolders, installed, nonUtf8Secret };
}

function secretBelow(folder: Buffer, rules: PathRules): string | undefined {
  for (const entry of ifPresent(() => readdirSync(folder, { withFileTypes: true, encoding: "buffer" })) ?? []) {
    const path = Buffer.concat([folder, Buffer.from(sep), entry.name]);
    if (isUtf8(path)) continue;
    const found =
      rules.kindOf(String(entry.name)) === "secret" ? String(path) : entry.isDirectory() && secretBelow(path, rules);
    if (found) return found;
  }
  return undefined;
}

/** The target of a protected link gets the same protection as the link. */
function targetOf(area: Area, { path, type, kind, isDenied }: ProtectedPath): ProtectedPath[] {
  if (type !== "link" || kind === "passage" || kind === "git-pointer") return [];
  const target = ifPresent(() => realpathSync(path));
  const stats = target && target !== area.path && isWithin(target, area.path) && statsOf(target);
  if (target && kind !== "secret" && area.rules.kindOf(nameFrom(area.path, target)) === "secret") return [];
  if (!stats) return [];
  const name = nameFrom(area.path, target);
  return [{ name, path: target, type: typeOf(stats), kind, isDenied: isDenied || area.denied?.isUnreadable(name) }];
}
