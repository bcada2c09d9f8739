// What steers agents is read through this view, so that a command's change to it has no effect until a person accepts
// it.
import { hash } from "node:crypto";
import { realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isDead, thisProcess } from "../stores/process-identity.js";
import {
  type Digest,
  digestOfFile,
  ifPresent,
  isWriteProtected,
  steeringLog as log,
  type OpenCommand,
  type UnacceptedChange,
} from "./steering-log.js";
import { nameFrom } from "./text-file.js";

export interface PendingFile {
  /** Relative to the workspace, with forward slashes. */
  readonly name: string;
  readonly change: "added" | "changed" | "removed";
  /** What the command left. */
  readonly digest: Digest;
  /** A copy of the version that is used meanwhile. */
  readonly earlier?: string;
  /** The file is code of a module, a server, a hook or a command file, which does not run meanwhile. */
  readonly isCode?: boolean;
  /** Only a command file names it. Nobody need hear of the change until they type that command. */
  readonly onDemand?: boolean;
}

/** A workspace's steering files as a person last had them. Names are relative to it, and may start with `../`. */
export interface AcceptedFiles {
  /** Where to read a file: its own path, or a copy of its earlier version. Undefined if it counts as absent. */
  pathOf(name: string): string | undefined;
  /** Files that a listing must include even if they are not there, since a command may have removed them. */
  readonly kept: readonly string[];
  /** The changes that wait for a person, from the commands that have ended. */
  readonly pending: readonly PendingFile[];
  /** The roots in which a crash has cut a command off, whose changes are yet to be reviewed. */
  readonly interrupted: readonly string[];
  /** A cache key: `pathOf` gives the same content while this and the files that it names are unchanged. */
  readonly version: string;
  /**
   * Whether the files that `pathOf` let be read directly still may be. Call it after reading, in case a command began.
   */
  stillHolds(): boolean;
}

interface Root {
  readonly root: string;
  /** The oldest comes first. */
  readonly commands: readonly (OpenCommand & { readonly folder: string })[];
  readonly changes: ReadonlyMap<string, UnacceptedChange>;
}

/** Whether a path leads to a regular file. Links are followed. */
export const isFile = (path: string): boolean => ifPresent(() => statSync(path))?.isFile() ?? false;
/** A command in a folder above the workspace can write the workspace too. */
const andAbove = (folder: string): string[] => [
  folder,
  ...(dirname(folder) === folder ? [] : andAbove(dirname(folder))),
];

function readRoot(root: string): Root {
  // Commands first: a change is written before its command's record is removed.
  const commands = log.list(log.commands(root)).flatMap((folder) => {
    const command = log.read<OpenCommand>(join(folder, "command.json"));
    return command ? { ...command, folder } : [];
  });
  const changes = log.list(log.changes(root)).flatMap((file) => log.read<UnacceptedChange>(file) ?? []);
  const standing = [...Map.groupBy(changes, ({ name }) => name)].flatMap(([name, all]) => {
    const digest = digestOfFile(join(root, name));
    if (!all.some(({ left }) => left === digest)) return [];
    // The last command's record is preferred, since it has the latest accepted version.
    const latest = log.read<UnacceptedChange>(log.change(root, name));
    return [latest, ...all].find((change) => change?.left === digest) ?? [];
  });
  return { root, commands, changes: new Map(standing.map((change) => [change.name, change])) };
}

/** The accepted version to read in place of the file, or undefined if the file itself may be read. */
function acceptedVersion({ root, commands, changes }: Root, name: string): Digest | undefined {
  const change = changes.get(name);
  if (change) return change.accepted;
  for (const command of commands) {
    if (isWriteProtected(root, command, name)) continue;
    const accepted = log.read<Digest>(log.acceptance(command.folder, name));
    if (accepted === undefined) return Object.hasOwn(command.files, name) ? command.files[name]?.accepted : null;
    if (accepted !== digestOfFile(join(root, name))) return accepted;
  }
  return undefined;
}

/** Reads the record as it is now, at the cost of a few calls to stat where no command has run. */
export function acceptedFiles(workspace: string): AcceptedFiles {
  const base = ifPresent(() => realpathSync.native(workspace)) ?? resolve(workspace);
  const roots = log
    .recorded(andAbove(base))
    .map(readRoot)
    .filter(({ commands, changes }) => commands.length + changes.size > 0);
  const named = (root: string, name: string): string => nameFrom(base, join(root, name));
  const pending = roots.flatMap(({ root, changes }) =>
    [...changes.values()].map(
      ({ name, left, accepted, isCode, onDemand }): PendingFile => ({
        name: named(root, name),
        change: accepted === null ? "added" : left === null ? "removed" : "changed",
        digest: left,
        ...(accepted && { earlier: log.copy(accepted) }),
        ...(isCode && { isCode }),
        ...(onDemand && { onDemand }),
      }),
    ),
  );
  const open = roots.flatMap(({ root, commands }) => commands.map((command) => ({ root, command })));
  const atRisk = open.flatMap(({ root, command }) =>
    Object.entries(command.files).flatMap(([name, { accepted }]) =>
      accepted && !isFile(join(root, name)) && !isWriteProtected(root, command, name) ? named(root, name) : [],
    ),
  );
  const self = open.length > 0 ? thisProcess() : undefined;
  const given = new Map<string, string>();

  return {
    pathOf(name) {
      const path = resolve(base, name);
      for (const each of roots) {
        const inner = nameFrom(each.root, path);
        const digest = inner.startsWith("../") ? undefined : acceptedVersion(each, inner);
        if (digest !== undefined) return digest === null ? undefined : log.copy(digest);
      }
      // What lies above a workspace that is named by a link is found from its real path.
      const own = name.startsWith("../") ? path : join(workspace, name);
      given.set(name, own);
      return own;
    },
    stillHolds() {
      const now = acceptedFiles(workspace);
      return [...given].every(([name, path]) => now.pathOf(name) === path);
    },
    kept: [...new Set([...pending.flatMap(({ name, change }) => (change === "removed" ? name : [])), ...atRisk])],
    pending: pending.sort((a, b) => (a.name < b.name ? -1 : 1)),
    interrupted: [...new Set(open.flatMap(({ root, command }) => (self && hasEnded(command, self) ? root : [])))],
    version: JSON.stringify([pending, atRisk, open.map(({ command }) => log.list(command.folder).map(stampOf))]),
  };
}

/** Whether a path that `pathOf` gave is a copy of an earlier version. */
export const isEarlierVersion = (path: string): boolean => dirname(path) === dirname(log.copy("any"));

/** The names in a folder that lead to kept files. A listing must have them, whatever a command has left there. */
export function keptIn({ kept }: AcceptedFiles, folder: string): { name: string; isFolder: boolean }[] {
  const below = kept.filter((name) => name.startsWith(`${folder}/`)).map((name) => name.slice(folder.length + 1));
  const steps = new Map(below.map((name) => [name.split("/")[0] as string, name.includes("/")]));
  return [...steps].map(([name, isFolder]) => ({ name, isFolder }));
}

/** The modification time is left out, since the heartbeat changes that of a command's record every second. */
const stampOf = (file: string): string => `${file}:${statSync(file, { throwIfNoEntry: false })?.ino}`;

const SILENT_MS = 60_000;

/**
 * Whether the process that ran a command is gone. If its id cannot be checked, as after a reboot, its heartbeat
 * decides.
 */
export function hasEnded({ holder, folder }: OpenCommand & { readonly folder: string }, self = thisProcess()): boolean {
  if (holder.place === self.place) return isDead(holder, self);
  return Date.now() - (statSync(join(folder, "command.json"), { throwIfNoEntry: false })?.mtimeMs ?? 0) > SILENT_MS;
}

/**
 * Records that a version of a steering file may be used: a person has accepted it, or Convoke is itself about to write
 * it. Pass the digest that the person was shown, or the bytes to be written, so that a later change is not covered.
 */
export function acceptFile(workspace: string, name: string, version: Digest | Uint8Array): void {
  const path = resolve(realpathSync.native(workspace), name);
  const digest = version instanceof Uint8Array ? hash("sha256", version) : version;
  for (const root of andAbove(dirname(path))) {
    const inner = nameFrom(root, path);
    for (const command of log.list(log.commands(root))) {
      if (version instanceof Uint8Array) log.keep(version);
      log.write(log.acceptance(command, inner), digest);
    }
    const change = log.change(root, inner);
    if (log.read<UnacceptedChange>(change)?.left === digest) rmSync(change, { force: true });
    rmSync(log.committed(root, inner, digest), { force: true });
  }
}
