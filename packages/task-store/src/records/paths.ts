import { hash } from "node:crypto";
import { join, sep } from "node:path";
import { DEFAULT_USER, type RunStart, type SessionKey } from "@convoke/core";

export interface RecordPaths {
  /** The file that sums up the session. */
  readonly summary: string;
  /** The folder of its task records. */
  readonly tasks: string;
}

const PLAIN = /^[\p{L}\p{N}_][\p{L}\p{N}_.@+-]*$/u;
/** A folder `a.json` would be the summary of `a`. Windows drops a last dot, and has devices for some names. */
const TAKEN = /\.json$|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/;
const MAX_PLAIN_BYTES = 128;
const MAX_SLUG_CHARACTERS = 48;

function slug(text: string): string {
  const plain = text.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-");
  return plain.length > MAX_SLUG_CHARACTERS ? [...plain].slice(0, MAX_SLUG_CHARACTERS).join("") : plain;
}

/** Different ids get different names, also on a disk that ignores case and Unicode normalisation. */
function fileName(id: string): string {
  const folded = id.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase();
  if (id === folded && PLAIN.test(id) && !TAKEN.test(id) && Buffer.byteLength(id) <= MAX_PLAIN_BYTES) return id;
  return `${slug(id)}~${hash("sha256", JSON.stringify(id)).slice(0, 16)}`;
}

export function recordPaths(dir: string, { userId, sessionId }: SessionKey): RecordPaths {
  // No session's name starts with @.
  const tasks = join(dir, userId === DEFAULT_USER ? "" : `@${fileName(userId)}`, fileName(sessionId));
  return { summary: `${tasks}.json`, tasks };
}

/** `name` is one of ours, or was listed there, so nothing needs normalising. */
export function fileIn({ tasks }: RecordPaths, name: string): string {
  return `${tasks}${sep}${name}`;
}

/** The number alone makes it unique. */
export function taskFileName({ number, agent }: Pick<RunStart, "number" | "agent">): string {
  return `task-${String(number).padStart(3, "0")}-${slug(agent)}.json`;
}
