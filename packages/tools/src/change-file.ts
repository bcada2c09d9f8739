import { closeSync, lstatSync, type Stats } from "node:fs";
import { ConvokeError, type Run } from "@convoke/core";
import { inHeldFolder, replaceInside } from "@convoke/core/files";
import { builtInNotes, serially } from "@convoke/core/helpers";
import { EVIDENCE } from "@convoke/core/services";
import { lastSeen, MAX_EDIT_BYTES, noteSeen, versionOf } from "./file-versions.js";
import { noteAgentMade } from "./path-keys.js";
import { foldPath, stepsToKeyFile } from "./path-names.js";
import type { PathPolicy } from "./path-policy.js";
import { isBinary, readBytes } from "./read-page.js";
import { badPath, type FileContext, type FileToolOptions, nameIn, openChecked, policyFor } from "./workspace.js";

/** Computes a file's new content from its old content. `old` is undefined if the file does not exist. */
export type Change = (old: Buffer | undefined) => Buffer | Promise<Buffer>;

interface Target {
  readonly policy: PathPolicy;
  readonly real: string;
  /** The path as the model wrote it, for error messages. */
  readonly path: string;
}

/**
 * The file's hashes before and after a write. They are journalled first, so that a call which is repeated after a crash
 * can tell whether the write took place.
 */
interface PendingWrite {
  readonly callId?: string;
  readonly before?: string;
  readonly after: string;
}

const PENDING_WRITES = builtInNotes<PendingWrite>("file-change");
const MAX_DIFF_EDITS = 2000;

async function targetOf(options: FileToolOptions, context: Partial<FileContext>, path: string): Promise<Target> {
  const policy = await policyFor(options, context);
  const real = await policy.forWrite(path);
  if (real === policy.root || /[\\/]$/.test(path)) throw badPath(path, "is a folder. Give the path of a file");
  return { policy, real, path };
}

function statOf({ policy, real, path }: Target): Stats | undefined {
  try {
    return inHeldFolder(policy.root, real, (held) => lstatSync(held));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    return cannotWrite(path, error);
  }
}

function cannotWrite(path: string, error: unknown): never {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code === "ENOTDIR") throw badPath(path, "cannot be written: a part of the path is not a folder");
  throw syscall ? badPath(path, `cannot be written: ${code === "EACCES" ? "permission denied" : code}`) : error;
}

async function contentOf(target: Target): Promise<{ bytes: Buffer; stats: Stats } | undefined> {
  const { policy, real, path } = target;
  const found = statOf(target);
  if (!found) return undefined;
  if (!found.isFile()) throw badPath(path, found.isDirectory() ? "is a folder" : "is not a regular file");
  const { descriptor, stats } = openChecked(policy, real, path);
  try {
    // The write renames a new file over the old one, which would succeed even for a read-only file.
    if (!(stats.mode & 0o200)) throw badPath(path, "is read-only. Ask the user whether it may be changed");
    if (stats.size > MAX_EDIT_BYTES) throw badPath(path, `is over ${MAX_EDIT_BYTES} bytes. Change it with a command`);
    return { bytes: await readBytes(descriptor, 0, stats.size), stats };
  } finally {
    closeSync(descriptor);
  }
}

function stale(path: string): ConvokeError {
  const why =
    "has changed since you last read or wrote it, as by a formatter or a person, so it was left as it is. Read it again, then repeat this";
  return new ConvokeError("refused", `${JSON.stringify(path)} ${why}.`);
}

/**
 * Writes a file. One run's changes are applied in the order of its calls, and only one run at a time changes a given
 * file.
 */
export function changeFile(
  options: FileToolOptions,
  context: FileContext,
  path: string,
  change: Change,
): Promise<void> {
  return serially(context.run ?? options, async () => {
    const target = await targetOf(options, context, path);
    await serially(target.real, () => apply(target, context, change));
  });
}

async function apply(target: Target, { run, callId, signal }: FileContext, change: Change): Promise<void> {
  const { policy, real, path } = target;
  const file = nameIn(policy, real);
  const old = await contentOf(target);
  const before = old && versionOf(old.bytes);
  const earlier = run?.notes(PENDING_WRITES).findLast((intent) => intent.callId === callId);
  let after = earlier?.after;

  if (after === undefined || after !== before) {
    const known = earlier ? earlier.before : (lastSeen(run, file) ?? before);
    if (old && known !== before) throw stale(path);
    const bytes = await change(old?.bytes);
    await policy.forWrite(path, bytes);
    after = versionOf(bytes);
    if (after === before) return noteSeen(run, file, after);
    await run?.note(PENDING_WRITES, { callId, before, after });
    signal.throwIfAborted();
    const stamp = (stats?: Stats): string => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    const beforeRename = (): void => {
      // Our queue does not bind other processes, such as the user's editor, so look for a change once more.
      if (stamp(statOf(target)) !== stamp(old?.stats)) throw stale(path);
    };
    try {
      replaceInside(policy.root, real, bytes, { like: old?.stats, beforeRename });
    } catch (error) {
      cannotWrite(path, error);
    }
    // A file with a name such as `.env` would now count as a secret. The agent wrote its content, so it may still read
    // it.
    if (stepsToKeyFile(foldPath(file)) > 0) noteAgentMade(policy.root, real);
  }
  await noteSeen(run, file, after);
  await run?.note(EVIDENCE, { files: [file] });
}

/** A unified diff of what the change would do now. */
export async function previewChange(options: FileToolOptions, run: Run, path: string, change: Change): Promise<string> {
  const [target, { createTwoFilesPatch, FILE_HEADERS_ONLY }] = await Promise.all([
    targetOf(options, { run }, path),
    import("diff"),
  ]);
  const file = nameIn(target.policy, target.real);
  const old = (await contentOf(target))?.bytes;
  const bytes = await change(old);
  await target.policy.forWrite(path, bytes);
  const next = bytes.toString();
  const settings = { context: 3, maxEditLength: MAX_DIFF_EDITS, headerOptions: FILE_HEADERS_ONLY };
  const diff =
    !(old && isBinary(old)) &&
    createTwoFilesPatch(old ? file : "/dev/null", file, old?.toString() ?? "", next, undefined, undefined, settings);
  return diff || `${file} (${old?.length ?? 0} bytes) becomes:\n${next}`;
}
