// Nearly every git command rewrites the index, and asking git about a large one takes 5 to 10 ms. A cache of such an
// answer that goes by this stamp outlasts the changes to other files.
import { createHash } from "node:crypto";
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "./steering-log.js";

// The format is that of git's gitformat-index(5), in version 2 with SHA-1. Each entry is a fixed part, which ends with
// the length of the path, then the path, and 1 to 8 NULs that pad it to a multiple of 8 bytes.
const SIGNATURE = "DIRC\0\0\0\x02";
const HEADER_BYTES = 12;
const FIXED_BYTES = 62;
const LENGTH_BITS = 0xfff;
const MAX_ENTRY_BYTES = FIXED_BYTES + LENGTH_BITS + 8;
/** With more names than this, searching the index takes longer than asking git. */
const MAX_NAMES = 32;
const MAX_CACHED = 256;

interface Stamps {
  readonly ofFile: string;
  /** The names that any caller has asked about, so that one pass over a new index serves them all. */
  readonly names: readonly string[];
  /** One for each name. Absent for an index in another format. */
  readonly digests?: readonly string[];
}

const stamps = new Map<string, Stamps>();
const chunk = Buffer.allocUnsafeSlow(2 ** 16);

function chunkHas(name: Buffer, at: number): boolean {
  for (let index = 0; index < name.length; index++) if (chunk[at + index] !== name[index]) return false;
  return true;
}

/** For each name, the digest of the entries whose path starts or ends with it. */
function digestsOfEntries(descriptor: number, names: readonly Buffer[]): string[] | undefined {
  let [position, at, size] = [0, HEADER_BYTES, readSync(descriptor, chunk, 0, chunk.length, 0)];
  if (size < HEADER_BYTES || chunk.toString("latin1", 0, SIGNATURE.length) !== SIGNATURE) return undefined;
  const digests = new Map(names.map((name) => [name, createHash("sha1")]));
  for (let left = chunk.readUInt32BE(SIGNATURE.length); left > 0; left--) {
    if (at + MAX_ENTRY_BYTES + HEADER_BYTES > chunk.length) {
      position += at;
      [at, size] = [0, readSync(descriptor, chunk, 0, chunk.length, position)];
    }
    const start = at + FIXED_BYTES;
    const end = start + (chunk.readUInt16BE(start - 2) & LENGTH_BITS);
    if (end === start || end >= size || chunk[end] !== 0) return undefined;
    for (const name of names) {
      if (chunkHas(name, start) || chunkHas(name, end - name.length))
        digests.get(name)?.update(chunk.subarray(at, end));
    }
    at += (end - at + 8) & ~7;
  }
  // A split index has its other entries in another file, which its first extension names.
  if (chunk.toString("latin1", at, at + 4) === "link") return undefined;
  return [...digests.values()].map((digest) => digest.digest("hex"));
}

function digestsOfIndex(file: string, names: readonly string[]): string[] | undefined {
  const descriptor = openSync(file, "r");
  try {
    return digestsOfEntries(
      descriptor,
      names.map((name) => Buffer.from(name)),
    );
  } finally {
    closeSync(descriptor);
  }
}

/**
 * A value that differs once the index in `gitFolder` has gained, lost or changed an entry whose path starts or ends with
 * one of `names`. It may differ after other changes too, and without `names` it does after any.
 */
export function indexStamp(gitFolder: string, names?: readonly string[]): string {
  const file = join(gitFolder, "index");
  const stats = ifPresent(() => statSync(file));
  const ofFile = stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "";
  // Only ASCII is searched for, since on macOS git may store a name in another Unicode form than the disk has.
  if (!stats?.isFile() || !names || names.length > MAX_NAMES || !names.every((name) => /^[ -~]+$/.test(name)))
    return ofFile;
  let known = stamps.get(file);
  const all = [...new Set([...(known?.names ?? []), ...names])];
  if (known?.ofFile !== ofFile || all.length > known.names.length) {
    if (stamps.size > MAX_CACHED) stamps.clear();
    const searched = all.length > MAX_NAMES ? names : all;
    known = { ofFile, names: searched, digests: ifPresent(() => digestsOfIndex(file, searched)) };
    stamps.set(file, known);
  }
  const { digests, names: searched } = known;
  return digests ? names.map((name) => digests[searched.indexOf(name)]).join() : ofFile;
}
