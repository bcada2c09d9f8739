// Lists the steering files of a folder, for comparing them before and after a command.
import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  type Digest,
  digestOfFile,
  ifPresent,
  MAX_STEERING_BYTES,
  nameFrom,
  readSteeringFile,
  steeringLog,
} from "@convoke/core/files";
import { isWithin, stampOf, statsOf } from "./paths.js";
import type { Area, Scan } from "./scan.js";

export interface Entry {
  /** The digest of the file's content, following links. */
  readonly found: Digest;
  readonly mode?: number;
  readonly link?: string;
  /** The file is reached through a link to a folder, so it has another entry too, or lies outside the root. */
  readonly isAlias?: boolean;
}

export type Entries = Readonly<Record<string, Entry>>;

const MAX_LINKED_DEPTH = 8;
const digests = new Map<string, { readonly stamp: string; readonly digest: Digest }>();

/**
 * Whether a name leads to a secret or out of the folder, in a way that its reader refuses. No copy of such a file is
 * kept, since it would be read as the earlier version once a command had removed the link.
 */
function isRefusedToReaders({ path: root, rules }: Area, name: string): boolean {
  const real = ifPresent(() => realpathSync.native(join(root, name)));
  if (!real || (isWithin(real, root) && rules.kindOf(nameFrom(root, real)) !== "secret")) return false;
  if (/(?:^|\/)(?:skills\/|memory\/|memory\.md$)/i.test(name)) return true;
  return /\.md$/i.test(name) && !/\.(?:md|markdown|mdc)$/i.test(real);
}

/** Keeps a copy of the bytes too, so that they can be put back, or be read while a change waits. */
export function keptDigestOf(area: Area, name: string): Digest {
  const path = join(area.path, name);
  const stats = ifPresent(() => statSync(path));
  if (!stats?.isFile()) return null;
  const known = digests.get(path);
  if (known?.stamp === stampOf(stats) && existsSync(steeringLog.copy(known.digest ?? ""))) return known.digest;
  const bytes =
    stats.size <= MAX_STEERING_BYTES && !isRefusedToReaders(area, name) && ifPresent(() => readSteeringFile(path));
  const digest = bytes ? steeringLog.keep(bytes) : digestOfFile(path);
  if (digests.size > 50_000) digests.clear();
  // A recent file is not cached, since a second change within one tick of the clock would keep its stamp.
  if (Date.now() - stats.ctimeMs > 2000) digests.set(path, { stamp: stampOf(stats), digest });
  return digest;
}

/** Lists every steering file, every link that a rule depends on, and the present state of the `earlier` entries. */
export function entriesOf({ area, protectedPaths }: Scan, earlier: Entries = {}): Entries {
  const entries = new Map<string, Entry>();
  function addBelow(folder: string, depth: number): void {
    for (const child of (depth < MAX_LINKED_DEPTH && ifPresent(() => readdirSync(join(area.path, folder)))) || []) {
      const name = `${folder}/${child}`;
      const kind = area.rules.kindOf(name);
      if (kind !== "steering" && kind !== "passage") continue;
      const found = kind === "steering" && keptDigestOf(area, name);
      if (found) entries.set(name, { found, isAlias: true });
      else addBelow(name, depth + 1);
    }
  }
  for (const { name, path, kind, type } of protectedPaths) {
    const steers =
      kind === "steering" ||
      ((kind === "unwritable" || kind === "unreadable") && area.rules.kindOf(name) === "steering");
    if (type === "link" && (steers || kind === "passage" || kind === "secret")) {
      entries.set(name, { found: steers ? keptDigestOf(area, name) : null, link: ifPresent(() => readlinkSync(path)) });
      if (kind !== "secret") addBelow(name, 0);
    } else if (steers && type === "file")
      entries.set(name, { found: keptDigestOf(area, name), mode: statsOf(path)?.mode });
  }
  // An edit can make a file stop being a steering file, as when a tools.json loses its keys.
  for (const [name, { isAlias }] of Object.entries(earlier)) {
    const found = !entries.has(name) && keptDigestOf(area, name);
    if (found) entries.set(name, { found, isAlias, mode: statsOf(join(area.path, name))?.mode });
  }
  return Object.fromEntries(entries);
}

export const versionOf = (entry: Entry | undefined): string | null =>
  entry?.link === undefined ? (entry?.found ?? null) : `link ${entry.link}`;

/** Records an accepted version, so that git may restore it later, as `git stash pop` does with an uncommitted edit. */
export function noteVersionInUse(workspace: string, name: string, digest: string): void {
  const file = join(steeringLog.versions(workspace, name), digest);
  if (!existsSync(file)) steeringLog.write(file, null);
}
