// Before a command starts, all that is needed to review its changes is stored, so that it can be done after a crash
// too.
import { randomBytes } from "node:crypto";
import { readFileSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ConvokeError } from "@convoke/core";
import {
  acceptedFiles,
  digestOfFile,
  fileIdOf,
  identityOf,
  ifPresent,
  steeringLog as log,
  nameFrom,
  repositoryAround,
  stateHome,
  type UnacceptedChange,
} from "@convoke/core/files";
import { messageOf } from "@convoke/core/helpers";
import { thisProcess } from "@convoke/core/stores";
import type { Areas } from "./areas.js";
import { CONFIG_FILES } from "./git-folders.js";
import { indexStampOf, type Refs } from "./history.js";
import type { MountPlan } from "./mount-plan.js";
import { isWithin, mentionsFile, statsOf } from "./paths.js";
import { report } from "./report.js";
import { configRisks, knownRisks } from "./repositories.js";
import { type CommandRecord, lookUp, mustNotAppear, type Review, recordFile, reviewChanges } from "./review.js";
import type { Job, SandboxContext } from "./sandbox.js";
import type { Area, Scan } from "./scan.js";
import { type Entries, entriesOf, keptDigestOf, noteVersionInUse } from "./steering.js";

/** The record of one writable folder, for as long as a command runs. */
export interface OpenRecord {
  /** Whether the path is one of its steering files, or git's config. */
  watches(path: string): boolean;
  /** Call it when the file has been replaced. Returns a function that accepts the new version as a person's save. */
  noteSave(path: string): (() => void) | undefined;
  /** A git command is about to run in the second sandbox. Returns a function that adds its changes to this record. */
  beforeGit(): (reviews: readonly Review[]) => void;
  close(): Promise<Review>;
}

const HEARTBEAT_MS = 1000;

function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  map: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value, name)]));
}

/** Adds the accepted version to each entry, and an entry for each file whose removal is not yet accepted. */
function withAccepted(area: Scan["area"], entries: Entries): CommandRecord["files"] {
  const root = area.path;
  const { pathOf, kept } = acceptedFiles(root);
  const removed = kept.filter((name) => !name.startsWith("../")).map((name) => [name, { found: null }]);
  return mapValues({ ...Object.fromEntries(removed), ...entries } as Entries, (entry, name) => {
    // The target of a secret's link is never copied.
    const path = entry.link !== undefined && !entry.found ? undefined : pathOf(name);
    return {
      ...entry,
      accepted: path === join(root, name) ? keptDigestOf(area, name) : path === undefined ? null : basename(path),
    };
  });
}

function startOf(
  context: SandboxContext,
  { command }: Job,
  first: Scan,
  { scans, repository }: Areas,
  plan: MountPlan,
  refs: Refs | undefined,
): CommandRecord {
  const { path: root } = first.area;
  const own = [first, ...scans.filter(({ area }) => area.isGit && root === context.root)];
  const files = withAccepted(first.area, entriesOf(first));
  const mounts = plan.mounts.filter(
    ({ kind, path }) => kind !== "write" && kind !== "pinned" && own.some(({ area }) => isWithin(path, area.path)),
  );
  const fixed = new Map(mounts.map(({ path }) => [nameFrom(root, path), identityOf(path)]));
  for (const [name, { link, found, accepted }] of Object.entries(files)) {
    if (link !== undefined) fixed.set(name, identityOf(join(root, name)));
    else if (found) {
      // A command could write the file through another hard link.
      if ((statsOf(join(root, name))?.nlink ?? 1) > 1) fixed.set(name, "hard link");
      if (found === accepted) noteVersionInUse(context.workspace, name, found);
    }
  }
  // A command that still runs may have made commits, which are noted as a command's only when it ends.
  const [oldest] = log.list(log.commands(root)).flatMap((folder) => log.read<CommandRecord>(recordFile(folder)) ?? []);
  const top = repository && repositoryAround(root) === repository.top ? repository.top : undefined;
  return {
    holder: thisProcess(),
    workspace: context.workspace,
    fixed: Object.fromEntries(fixed),
    mounted: Object.fromEntries(mounts.map(({ path }) => [nameFrom(root, path), fileIdOf(dirname(path))])),
    files,
    skip: (first.area.skip ?? []).map((path) => nameFrom(root, path)),
    gitAreas: own.slice(1).map(({ area }) => nameFrom(root, area.path)),
    git: top
      ? {
          top: nameFrom(root, top),
          tips: (oldest ? oldest.git?.tips : refs?.tips) ?? [],
          refsStamp: oldest ? oldest.git?.refsStamp : refs?.stamp,
          indexStamp: indexStampOf(top),
        }
      : undefined,
    mentioned: Object.entries(files).flatMap(([name, { accepted, link }]) =>
      (accepted !== null || link !== undefined) && mentionsFile(command, name) ? name : [],
    ),
    facts: knownRisks(own),
    present: first.protectedPaths.filter((each) => mustNotAppear(first.area, each)).map(({ name }) => name),
  };
}

function openRecord(
  context: SandboxContext,
  job: Job,
  first: Scan,
  areas: Areas,
  plan: MountPlan,
  refs?: Refs,
): OpenRecord {
  const { path: root } = first.area;
  const areaNow = async (): Promise<Area> => ({ ...first.area, rules: await context.rules(root) });
  // Named by the time, since readers take the oldest first.
  const folder = join(log.commands(root), `${Date.now()}-${randomBytes(4).toString("hex")}`);
  let record = startOf(context, job, first, areas, plan, refs);
  function update(changes: Partial<CommandRecord>): void {
    record = { ...record, ...changes };
    log.write(recordFile(folder), record);
  }
  update({});
  const beat = (): void => ifPresent(() => utimesSync(recordFile(folder), new Date(), new Date()));
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();

  const isConfig = (path: string): boolean =>
    CONFIG_FILES.includes(basename(path)) &&
    Object.hasOwn(record.mounted, nameFrom(root, path)) &&
    record.facts.includes(fileIdOf(dirname(path)));
  let hasRunGit = false;
  /** Whether no other command, and no git of this one, can have replaced the file. */
  const isAlone = (name: string): boolean =>
    !hasRunGit &&
    log.list(log.commands(root)).join() === folder &&
    log.read<UnacceptedChange>(log.change(root, name))?.left !== digestOfFile(join(root, name));

  return {
    watches: (path) => isConfig(path) || Boolean(lookUp(record.files, nameFrom(root, path))?.found),
    noteSave(path) {
      const facts = isConfig(path) && configRisks(path);
      if (facts) return () => update({ facts: [...record.facts, ...facts] });
      const [name, stats] = [nameFrom(root, path), statsOf(path)];
      const bytes = isAlone(name) && stats?.isFile() && stats.nlink === 1 && ifPresent(() => readFileSync(path));
      if (!bytes) return undefined;
      return () => isAlone(name) && log.write(log.acceptance(folder, name), log.keep(bytes));
    },
    beforeGit() {
      hasRunGit = true;
      // A person may have edited a file since the start.
      update({ files: withAccepted(first.area, record.files) });
      const ids = mapValues(record.fixed, (_, name) => identityOf(join(root, name)));
      return (reviews) => {
        const changed = reviews.find((review) => review.root === root)?.changed ?? {};
        const files = mapValues(changed, (entry, name) => ({
          ...entry,
          accepted: lookUp(record.files, name)?.accepted ?? null,
        }));
        // Git has dropped the mounts of the files that it replaced.
        const intact = <Value>(all: Readonly<Record<string, Value>>): Record<string, Value> =>
          Object.fromEntries(Object.entries(all).filter(([name]) => identityOf(join(root, name)) === ids[name]));
        update({ files: { ...record.files, ...files }, fixed: intact(record.fixed), mounted: intact(record.mounted) });
      };
    },
    async close() {
      const review = await reviewChanges(root, folder, record, areaNow).catch((error): Review => {
        // The record stays, so the changes remain unused, and they are reviewed again at the next start.
        const refusals = [`What the command changed could not be checked: ${messageOf(error)}`];
        return { root, refusals, changed: {}, waiting: [], committedHooks: [] };
      });
      clearInterval(heartbeat);
      report(job, context, review);
      return review;
    },
  };
}

export function openRecords(
  context: SandboxContext,
  job: Job,
  areas: Areas,
  plan: MountPlan,
  refs?: Refs,
): OpenRecord[] {
  const writable = areas.scans.filter(({ area }) => area.writable && !area.isGit && statsOf(area.path)?.isDirectory());
  try {
    return writable.map((found) => openRecord(context, job, found, areas, plan, refs));
  } catch (cause) {
    const advice = `${stateHome()} must be writable and have room. XDG_STATE_HOME names another place`;
    throw new ConvokeError("invalid_setup", `The command was not run: ${messageOf(cause)}. ${advice}.`, { cause });
  }
}
