// After a command, or after a crash: undoes what it may not do, and leaves its other changes to steering files for a
// person.
import { chmodSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import {
  acceptedFiles,
  type Digest,
  digestOfFile,
  fileIdOf,
  hasEnded,
  hostPath,
  isWriteProtected,
  steeringLog as log,
  nameFrom,
  type OpenCommand,
  type UnacceptedChange,
} from "@convoke/core/files";
import { gitArea } from "./areas.js";
import { type Aside, setAside } from "./aside.js";
import { markCommittedUnaccepted } from "./committed.js";
import { type GitStart, gitChangesSince } from "./history.js";
import { foldersBetween, statsOf } from "./paths.js";
import { checkRepositories, type KnownRisks } from "./repositories.js";
import type { SandboxOptions } from "./sandbox.js";
import { type Area, type ProtectedPath, type Scan, scan } from "./scan.js";
import { type Entries, type Entry, entriesOf, versionOf } from "./steering.js";
import { undoChanges } from "./undo.js";

/** The state of a writable folder when a command started. Paths are relative to it, since the folder may be moved. */
export interface CommandRecord extends OpenCommand {
  readonly files: Readonly<Record<string, Entry & { readonly accepted: Digest }>>;
  /** For each mount, the id of the folder that it lay in. */
  readonly mounted: Readonly<Record<string, string>>;
  readonly workspace: string;
  /** The folders in it that have records of their own. */
  readonly skip: readonly string[];
  /** The git folders outside it that the command may write. */
  readonly gitAreas: readonly string[];
  readonly git?: GitStart;
  /** The accepted steering files whose names appear in the command's text. */
  readonly mentioned: readonly string[];
  readonly facts: KnownRisks;
  /** The names that match `mustNotAppear` but existed before the command. */
  readonly present: readonly string[];
}

export interface Review {
  readonly root: string;
  /** A message for each kind of change that was undone. */
  readonly refusals: readonly string[];
  /** The steering files that now differ from the start. */
  readonly changed: Entries;
  /** Those of them that wait for a person. */
  readonly waiting: readonly string[];
  /** The files that other programs run, such as hooks, which the command changed in commits or the index. */
  readonly committedHooks: readonly string[];
  /** The tree as the command left it. Absent if it could not be checked. */
  readonly scan?: Scan;
}

/** A command ends with the process that runs it. What changed this long after its last heartbeat is not undone. */
const HEARTBEAT_MARGIN_MS = 5000;

export const recordFile = (folder: string): string => join(folder, "command.json");

/** Reads own properties only, since a command may create a file named `constructor`. */
export function lookUp<Value>(record: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

/** Whether a command may not create this path. No mount can prevent that, so it is checked afterwards. */
export function mustNotAppear({ rules }: Area, { name, path, kind, type }: ProtectedPath): boolean {
  if (kind === "unwritable" || kind === "locked") return true;
  // A folder or a pipe in the place of a file would stop every later run.
  if (kind === "steering")
    return type !== "link" && /\.(?:md|jsonc?|toml)$/.test(name) && statsOf(path)?.isFile() === false;
  if ((kind !== "secret" && kind !== "unreadable") || type === "link") return false;
  // A scan skips hidden folders, so a command could use one to add agents or skills unnoticed.
  const steers = (each: string): boolean => rules.kindOf(each) === "steering";
  const besideSteering = ["any.md", "any/SKILL.md"].some((probe) =>
    steers(`${dirname(name)}/${probe}`.replace(/^\.\//, "")),
  );
  const hidesSteering =
    (besideSteering && (type === "folder" || name.endsWith(".md"))) || steers(name) || rules.kindOf(name) === "passage";
  return hidesSteering || Boolean(rules.isRunByOthers?.(name));
}

/** Scans the tree. A folder that the command made unreadable could hide anything, so it is made readable first. */
async function scanUnlocked(area: () => Promise<Area>, present: readonly string[], aside: Aside): Promise<Scan> {
  const found = await scan(await area());
  const isNew = ({ kind, name, path }: ProtectedPath): boolean =>
    kind === "locked" && !present.includes(name) && statsOf(path)?.uid === process.getuid?.();
  const locked = found.protectedPaths.filter(isNew);
  for (const { path } of locked) {
    chmodSync(path, (statsOf(path)?.mode ?? 0) | 0o500);
    aside.mention(path, "Folders must stay readable to their owner, so that was restored for");
  }
  return locked.length > 0 ? scanUnlocked(area, [...present, ...locked.map(({ name }) => name)], aside) : found;
}

/** `endedAt` is the last heartbeat of a command that a crash cut off. The record is removed at the end. */
export async function reviewChanges(
  root: string,
  folder: string,
  record: CommandRecord,
  areaNow: () => Promise<Area>,
  endedAt?: number,
): Promise<Review> {
  const { workspace, present, files: before } = record;
  const git = record.git && { ...record.git, top: resolve(root, record.git.top) };
  const aside = setAside(workspace, root);
  const cameLater = (path: string): boolean =>
    endedAt !== undefined && ((statsOf(path) ?? statsOf(dirname(path)))?.ctimeMs ?? 0) > endedAt + HEARTBEAT_MARGIN_MS;
  const isUsersChange = (name: string): boolean => isWriteProtected(root, record, name) || cameLater(join(root, name));
  /** The file was read-only and has been replaced. The command could not do that, so a person or their editor did. */
  const wasMounted = (name: string): boolean =>
    [join(root, name), ...foldersBetween(root, join(root, name))].some(
      (path) => lookUp(record.mounted, nameFrom(root, path)) === fileIdOf(dirname(path)),
    );
  const acceptedMeanwhile = (name: string): Digest | undefined => log.read<Digest>(log.acceptance(folder, name));

  // Git answers while the tree is checked. It gets its input only once the event loop has had a turn.
  const asked = git && gitChangesSince(git);
  await Promise.race([asked, setImmediate()]);
  const found = await scanUnlocked(areaNow, present, aside);
  // With a repository of its own, a package would no longer be under the rules of the one around it.
  if (git && git.top !== root && statsOf(join(root, ".git")) && !isUsersChange(".git")) {
    aside.move(join(root, ".git"), "The workspace lies in a repository already, so this was moved aside");
  }
  const gitAreas = await Promise.all(record.gitAreas.map((path) => scan(gitArea(resolve(root, path), true))));
  checkRepositories([found, ...gitAreas], record.facts, (path) => isUsersChange(nameFrom(root, path)), aside);
  for (const { name, path, kind } of found.protectedPaths.filter((each) => mustNotAppear(found.area, each))) {
    if (kind !== "locked" && !present.includes(name) && !isUsersChange(name))
      aside.move(path, "Commands may not make these, so they were moved aside");
  }
  const mayBeUsersChange = (name: string): boolean =>
    isUsersChange(name) || wasMounted(name) || acceptedMeanwhile(name) === digestOfFile(join(root, name));
  let after = entriesOf(found, before);
  const isMentioned = (name: string): boolean => record.mentioned.includes(name);
  undoChanges({ workspace, area: found.area, before, after, git, mayBeUsersChange, isMentioned }, aside);
  if (aside.messages().length > 0) after = entriesOf(await scan(await areaNow()), before);

  const changed = new Map<string, Entry>();
  const waiting: string[] = [];
  for (const name of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [was, is = { found: null }] = [lookUp(before, name), lookUp(after, name)];
    const isChanged = versionOf(is) !== versionOf(was) || is.found !== (was?.found ?? null);
    if (isChanged) changed.set(name, is);
    const accepted = [acceptedMeanwhile(name), was?.accepted].find((digest) => digest !== undefined) ?? null;
    // A change after the last heartbeat needs acceptance too, since a command runs on while Convoke is suspended.
    if ((!isChanged && is.found === accepted) || isWriteProtected(root, record, name)) continue;
    if (is.found === accepted) rmSync(log.change(root, name), { force: true });
    else log.write(log.change(root, name), { name, left: is.found, accepted } satisfies UnacceptedChange);
    if (isChanged && is.found !== accepted) waiting.push(name);
  }
  // What was just moved aside may have led git to another repository, so it is then asked again.
  const latest = await (git && aside.messages().length > 0 ? gitChangesSince(git) : asked);
  const committedHooks = git && latest ? markCommittedUnaccepted(found.area, git, latest) : [];
  rmSync(folder, { recursive: true, force: true });
  return {
    root,
    refusals: aside.messages(),
    changed: Object.fromEntries(changed),
    waiting,
    committedHooks,
    scan: found,
  };
}

export interface RecoveryOptions extends Pick<SandboxOptions, "root" | "rules"> {
  readonly onWarning?: (message: string) => void;
}

/** Reviews the changes of the commands that a crash cut off in `root`, or in a folder above it. */
export async function recoverCommands({ root: start, rules, onWarning }: RecoveryOptions): Promise<void> {
  for (const root of acceptedFiles(start).interrupted) {
    // The newest first, since a git command starts and ends within the command that ran it.
    for (const folder of log.list(log.commands(root)).reverse()) {
      const record = log.read<CommandRecord>(recordFile(folder));
      if (!record || !hasEnded({ ...record, folder })) continue;
      for (const each of [root, record.workspace]) hostPath(each, { isWritten: true });
      const areaNow = async (): Promise<Area> => ({
        path: root,
        writable: true,
        skip: record.skip.map((name) => resolve(root, name)),
        rules: await rules(root),
      });
      const { refusals } = await reviewChanges(root, folder, record, areaNow, statsOf(recordFile(folder))?.mtimeMs);
      for (const message of refusals) onWarning?.(`A command was cut off. ${message}`);
    }
  }
}
