// A mount can hide only what exists, so a command can read a secret that appears while it runs. Nothing tells whether a
// person or the command wrote such a file. A background command runs for long and is cheap to start again, so it is
// stopped. Any other has most likely made the file itself, so it goes on, and the file's values are cut from its
// output.

import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { agentMade, fileIdOf, ifPresent, maskedFiles, nameFrom, repositoryAround } from "@convoke/core/files";
import { messageOf } from "@convoke/core/helpers";
import { type Areas, repositoryAt } from "./areas.js";
import { HIDDEN } from "./masks.js";
import type { MountPlan } from "./mount-plan.js";
import type { Output } from "./output.js";
import { namesAsTarget, nothingNewTo } from "./own-secrets.js";
import { quoted, statsOf, textOf } from "./paths.js";
import { previewOf } from "./preview.js";
import type { Job } from "./sandbox.js";
import { type ProtectedPath, type Scan, scan } from "./scan.js";

export interface SecretGuard {
  /** Where the command's output goes. That of a background command is held until the next check of the tree. */
  readonly output: Output;
  /** Call it just before the command starts. */
  start(): void;
  /** Notes what the command has made so far, which git's own sandbox would else hide. */
  noteOwn(): Promise<void>;
  /** The last check. `scans` are those that have been made since the command ended. */
  end(scans: readonly Scan[]): Promise<void>;
}

const MIN_PAUSE_MS = 50;
/**
 * The pause between two checks is this many times as long as a check, so that a large tree takes no more of the CPU.
 */
const PAUSE_FACTOR = 20;
const MAX_HELD_BYTES = 2 ** 23;
const MAX_READ_BYTES = 2 ** 20;
const MIN_REDACTED_LENGTH = 8;
/** A check may meet a file that the command is still writing. */
const WRITING_MS = 2000;
const START_UP_MS = 30_000;
const MAX_CHECKOUT_MS = 30_000;

const smallTextOf = (path: string): string => ((statsOf(path)?.size ?? 0) <= MAX_READ_BYTES ? textOf(path) : "");

/** The lines of a secret file, or of the files in a secret folder, and the value of each line that assigns one. */
function valuesIn({ path, type }: ProtectedPath): string[] {
  const below = type === "folder" && ifPresent(() => readdirSync(path, { recursive: true, withFileTypes: true }));
  const files = below ? below.flatMap((each) => (each.isFile() ? join(each.parentPath, each.name) : [])) : [path];
  const lines = files.flatMap((file) => smallTextOf(file).match(/^[^#\n].*/gm) ?? []);
  const values = lines.flatMap((line) => line.match(/(?<=(?:=|: |":)\s*["']?)[^\s"']+/g) ?? []);
  // A plain word, such as `development`, is a setting and no key.
  return [...lines.map((line) => line.trim()), ...values.filter((value) => /[^a-z]/.test(value))].filter(
    (value) => value.length >= MIN_REDACTED_LENGTH,
  );
}

/** Git writes a checkout's files before its index, so until then a tracked `.env` looks like a secret. */
function isBeingCheckedOut({ path }: ProtectedPath): boolean {
  const top = repositoryAround(dirname(path));
  const lock = top && statsOf(join(repositoryAt(top)?.own ?? top, "index.lock"));
  return Date.now() - (lock ? lock.birthtimeMs : 0) < MAX_CHECKOUT_MS;
}

export function guardNewSecrets(job: Job, areas: Areas, plan: MountPlan, stop: AbortController): SecretGuard {
  // By id, since a mask moves with its folder.
  const masked = new Set(plan.masks.map(({ path }) => fileIdOf(path)));
  const namesOf = (files: readonly ProtectedPath[]): string =>
    quoted(files.map(({ path }) => nameFrom(areas.scans[0].area.path, path)));
  const isCopyOfMask = ({ path }: ProtectedPath): boolean =>
    statsOf(path)?.size === HIDDEN.length && textOf(path) === HIDDEN;
  const isUnmasked = ({ kind, type, path }: ProtectedPath): boolean =>
    (kind === "secret" || kind === "unreadable") && type !== "link" && !masked.has(fileIdOf(path));
  /** When each file was first taken for the command's. A later change may be a person's, who fills in their key. */
  const claimed = new Map<string, number>();
  const ended = new AbortController();
  let startedAt: number | undefined;
  let held: Buffer[] = [];
  let heldBytes = 0;
  let checks = Promise.resolve();
  let isExposed = false;

  /**
   * Whether there is good reason to think that the command made the file. It is then no secret, until it is changed.
   */
  function isCommandsOwn({ path }: ProtectedPath): boolean {
    if (Date.now() - (claimed.get(path) ?? Date.now()) > WRITING_MS) return false;
    const { mtimeMs = 0, birthtimeMs = 0 } = statsOf(path) ?? {};
    // A command writes a file at once. One that changed long after it was made may hold what a person filled in.
    if (birthtimeMs > (startedAt ?? 0) && mtimeMs - birthtimeMs > WRITING_MS) return false;
    if (namesAsTarget(job.command, path)) return true;
    // Tests and starting servers make keys, mostly in a new folder or where they did before. But in the hours that a
    // server then runs, so may a person.
    if (job.isBackground && Date.now() - (startedAt ?? 0) > START_UP_MS) return false;
    const isInNewFolder = (statsOf(dirname(path))?.birthtimeMs ?? 0) > (startedAt ?? 0);
    return !/env/i.test(basename(path)) && (isInNewFolder || agentMade.hadAt(path));
  }

  /** The secrets that no mask covers, but for the command's own. */
  async function findUnmasked(fresh: readonly Scan[] = []): Promise<ProtectedPath[]> {
    const unmasked: ProtectedPath[] = [];
    const holdsNothingNew = nothingNewTo(job.command);
    for (const { area } of areas.scans) {
      const { protectedPaths } = fresh.find((each) => each.area.path === area.path) ?? (await scan(area));
      for (const file of protectedPaths) {
        if (!isUnmasked(file)) continue;
        // The scan may be older than the check that took this file for the command's.
        if (claimed.has(file.path) && agentMade.has(file.path)) continue;
        const mayBeOwn = area.writable && file.kind === "secret" && file.type === "file" && !maskedFiles.has(file.path);
        const isMade = mayBeOwn && isCommandsOwn(file);
        if (isMade || (mayBeOwn && holdsNothingNew(file.path, smallTextOf(file.path)))) {
          if (isMade) agentMade.add(file.path);
          else agentMade.addVersion(file.path);
          // The rules note the agent's lines of a committed file when they look at it.
          area.rules.kindOf(file.name);
          claimed.set(file.path, claimed.get(file.path) ?? Date.now());
        } else unmasked.push(file);
      }
    }
    return unmasked;
  }

  function stopCommand(why: string): void {
    isExposed = true;
    job.warn(`The command was stopped and its latest output dropped, because ${why}.`);
    stop.abort();
  }

  /** Passes on the output that came before it, unless the command could have read a secret. */
  async function check(fresh?: readonly Scan[]): Promise<void> {
    if (isExposed) return;
    const count = held.length;
    const findExposed = async (): Promise<ProtectedPath[]> =>
      (await findUnmasked(fresh)).filter((each) => !isCopyOfMask(each));
    let exposed = await findExposed();
    if (exposed.length > 0 && !fresh) {
      if (exposed.every(isBeingCheckedOut) && heldBytes <= MAX_HELD_BYTES) return;
      // A checkout may have ended in between.
      exposed = await findExposed();
    }
    if (exposed.length > 0)
      return stopCommand(`a secret appeared while it ran: ${namesOf(exposed)}. Start it again, and that is hidden`);
    for (const chunk of held.slice(0, count)) {
      heldBytes -= chunk.length;
      job.output.write(chunk);
    }
    held = held.slice(count);
  }

  function queueCheck(fresh?: readonly Scan[]): Promise<void> {
    checks = checks
      .then(() => check(fresh))
      .catch((error) => stopCommand(`the files could not be checked for new secrets: ${messageOf(error)}`));
    return checks;
  }

  /** Unlike `findUnmasked`, it takes no file for the command's own, so watching a command changes nothing for it. */
  async function isAllMasked(): Promise<boolean> {
    for (const { area } of areas.scans) if ((await scan(area)).protectedPaths.some(isUnmasked)) return false;
    return true;
  }

  async function untilEnd(work: () => Promise<void>): Promise<void> {
    for (let pause = MIN_PAUSE_MS; await sleep(pause, true, { signal: ended.signal }).catch(() => false); ) {
      const start = performance.now();
      await work();
      pause = Math.max(MIN_PAUSE_MS, (performance.now() - start) * PAUSE_FACTOR);
    }
  }

  function hold(chunk: Buffer): void {
    if (isExposed) return;
    held.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes > MAX_HELD_BYTES && heldBytes - chunk.length <= MAX_HELD_BYTES) void queueCheck();
  }

  const preview = job.onPreview && previewOf(job.output, job.onPreview, isAllMasked, ended.signal);

  return {
    output: job.isBackground ? { ...job.output, write: hold } : (preview?.output ?? job.output),
    start() {
      // The clock that dates files runs behind that of Date.now(), so the time is taken from a file.
      startedAt = statsOf(join(job.inputs, "command"))?.ctimeMs ?? 0;
      if (job.isBackground) void untilEnd(queueCheck);
      else if (preview) void untilEnd(preview.pass);
    },
    async noteOwn() {
      await findUnmasked();
      // Only the checks of a background command count the time since a file was made.
      if (!job.isBackground) claimed.clear();
    },
    async end(scans) {
      ended.abort();
      if (startedAt === undefined) return;
      if (job.isBackground) return queueCheck(scans);
      const unmasked = await findUnmasked(scans);
      job.output.redact(new Set(unmasked.flatMap(valuesIn)));
      const note = (files: readonly ProtectedPath[], text: string): unknown =>
        files.length > 0 && job.output.note(`${text}: ${namesOf(files)}.`);
      const secrets = unmasked.filter(({ kind, type }) => kind === "secret" && type === "file");
      note(
        secrets,
        "These have the names of secrets, so this output, later commands and git do not show what they hold",
      );
      note(secrets.filter(isCopyOfMask), "These are copies of hidden secrets, and hold only a comment");
    },
  };
}
