// A named user's copy of the workspace. Changes flow one way, and never over what the user's agents have changed.
import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { inHeldFolder, messageOf, openInside, plainLine, type Run, replaceInside } from "@convoke/core";
import { FOLDER, fileStamp, LINK, type Source, sharedFiles } from "./shared.js";

const MAX_WARNINGS = 5;
/** Past this, a copy is worth a trip to the thread pool. */
const LARGE_FILE = 2 ** 20;
/** Without EXCL the new file is truncated first, and ext4 then writes each one to the disk as it is closed. */
const COPY_FLAGS = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

/** It has each name's stamp in the workspace as of the last time. */
const recordOf = (folder: string): string => join(folder, "..", "copied.json");

/** With a repository of its own, worktrees put no branch where other users could see it. */
function create(folder: string): void {
  if (existsSync(folder)) return;
  const allUsers = join(folder, "../..");
  mkdirSync(allUsers, { recursive: true, mode: 0o700 });
  writeFileSync(join(allUsers, ".gitignore"), "*\n");
  const draft = `${folder}-${randomUUID()}.tmp`;
  for (const name of ["objects", "refs/heads"]) mkdirSync(join(draft, ".git", name), { recursive: true });
  writeFileSync(join(draft, ".git/config"), "[core]\n\trepositoryformatversion = 0\n");
  writeFileSync(join(draft, ".git/HEAD"), "ref: refs/heads/main\n");
  // Someone may have removed the copy to start afresh, and left the record.
  if (!existsSync(folder)) rmSync(recordOf(folder), { force: true });
  try {
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true });
    // Unless another process was first.
    if (!existsSync(folder)) throw error;
  }
}

const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function stampAt(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return LINK + readlinkSync(path);
  return stats && (stats.isDirectory() ? FOLDER : fileStamp(stats));
}

/** Gives the stamp of what it copied, which may be newer than the listing. */
async function copyOut(root: string, name: string, draft: string): Promise<string> {
  const descriptor = openInside(root, join(root, name));
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.nlink > 1) throw new Error("it is no longer a plain file");
    // By its descriptor, since the name may have become a link by now.
    const source = process.platform === "linux" ? `/proc/self/fd/${descriptor}` : join(root, name);
    await (stats.size > LARGE_FILE ? copyFile : copyFileSync)(source, draft, COPY_FLAGS);
    const seconds = Math.round(stats.mtimeMs) / 1000;
    utimesSync(draft, seconds, seconds);
    return fileStamp(stats);
  } finally {
    closeSync(descriptor);
  }
}

export async function refreshCopy(source: Source, given: string, run: Pick<Run, "warn" | "signal">): Promise<void> {
  const problems: string[] = [];
  const failed = (name: string, error: unknown): unknown =>
    problems.push(`"${plainLine(name)}" could not be copied for this user: ${messageOf(error)}`);
  const { root, stamps } = await sharedFiles(source, failed);
  create(given);
  const folder = realpathSync(given);
  const place = dirname(folder);
  const record = recordOf(folder);
  const known = new Map<string, string>(existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : []);
  const draft = join(place, `${randomUUID()}.tmp`);
  const dropDraft = (): void => rmSync(draft, { force: true });

  async function update(name: string): Promise<void> {
    let stamp = stamps.get(name);
    // The user's commands may have put links anywhere in the copy, and may be running now.
    const inCopy = <Value>(work: (path: string) => Value, create = false): Value =>
      inHeldFolder(folder, join(folder, name), work, { create });
    const before = known.get(name);
    const now = isThere(join(folder, name)) ? inCopy(stampAt) : undefined;

    if (now !== before && now !== stamp) {
      if (stamp) problems.push(`"${plainLine(name)}" has changed in the workspace. This user keeps their own version.`);
    } else if (now !== stamp) {
      if (stamp?.startsWith(LINK)) symlinkSync(stamp.slice(LINK.length), draft);
      else if (stamp && stamp !== FOLDER) stamp = await copyOut(root, name, draft);
      inCopy((path) => {
        if (stampAt(path) !== now || (now === FOLDER && readdirSync(path).length > 0)) return dropDraft();
        if (now === FOLDER) rmdirSync(path);
        else if (now && (!stamp || stamp === FOLDER)) rmSync(path);
        if (stamp === FOLDER) mkdirSync(path, { recursive: true });
        else if (stamp) renameSync(draft, path);
      }, stamp !== undefined);
    }
    if (stamp) known.set(name, stamp);
    else known.delete(name);
  }

  // What is gone goes first, the deepest names before their folders.
  const gone = [...known.keys()].filter((name) => !stamps.has(name));
  const due = [...gone.sort().reverse(), ...stamps.keys().filter((name) => stamps.get(name) !== known.get(name))];
  try {
    for (const [index, name] of due.entries()) {
      if (index % 100 === 99) await breathe();
      run.signal.throwIfAborted();
      await update(name).catch((error) => {
        failed(name, error);
        dropDraft();
      });
    }
  } finally {
    if (due.length > 0) replaceInside(place, record, Buffer.from(JSON.stringify([...known])));
  }
  for (const problem of problems.slice(0, MAX_WARNINGS)) run.warn(problem);
  if (problems.length > MAX_WARNINGS)
    run.warn(`${problems.length - MAX_WARNINGS} more files were not brought up to date.`);
}
