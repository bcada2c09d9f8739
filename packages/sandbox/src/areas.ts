// Which folders of the host a command sees, beside the system's own.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { configHome, hostPath, ifPresent, nameFrom, repositoryAround } from "@convoke/core/files";
import type { DeniedPaths, PathRules } from "@convoke/core/services";
import { isWithin, statsOf, textOf } from "./paths.js";
import type { Job, SandboxContext } from "./sandbox.js";
import { type Area, type Scan, scan } from "./scan.js";

export interface Repository {
  /** The top of the work tree. */
  readonly top: string;
  /** The folder with its HEAD and index, and that with its objects and config. They differ for a linked worktree. */
  readonly own: string;
  readonly common: string;
}

export interface Areas {
  /** The root comes first. */
  readonly scans: readonly [Scan, ...Scan[]];
  readonly repository?: Repository;
  /** For a private folder: the workspace that it was copied from. Only its installed packages are mounted. */
  readonly sources: readonly Scan[];
}

const NO_RULES: PathRules = { version: "", kindOf: () => undefined };

export const gitArea = (path: string, writable: boolean): Area => ({ path, writable, rules: NO_RULES, isGit: true });

/**
 * Where a work tree keeps its git data. A command can write a `.git` file, so the folder that it names must point back.
 */
export function repositoryAt(top: string): Repository | undefined {
  const real = (from: string, path: string): string => ifPresent(() => realpathSync(resolve(from, path.trim()))) ?? "";
  const dotGit = join(top, ".git");
  if (statsOf(dotGit)?.isDirectory()) return { top, own: dotGit, common: dotGit };
  const own = real(top, /^gitdir: (.+)/.exec(textOf(dotGit))?.[1] ?? ".git");
  if (!own || own === dotGit) return undefined;
  const worktree = /^\s*worktree = (.+)/m.exec(textOf(join(own, "config")))?.[1];
  if (isWithin(own, top) || (worktree && real(own, worktree) === top)) return { top, own, common: own };
  const common = resolve(own, "../..");
  const pointsBack = real(own, textOf(join(own, "gitdir"))) === dotGit;
  return pointsBack && real(own, textOf(join(own, "commondir"))) === common ? { top, own, common } : undefined;
}

/** Adapts denials that are relative to `root` to names that are relative to `folder`. */
function seenFrom(folder: string, root: string, denied: DeniedPaths | undefined): DeniedPaths | undefined {
  if (!denied || folder === root) return denied;
  const inRoot = (name: string): string => nameFrom(root, join(folder, name));
  return {
    version: `${root}\0${denied.version}`,
    isUnreadable: (name) => denied.isUnreadable(inRoot(name)),
    isUnwritable: (name) => denied.isUnwritable(inRoot(name)),
  };
}

/** The real paths of `sandbox.read` and `sandbox.write`, each with whether it may be written. */
function addedFolders({ workspace }: SandboxContext, { read, write }: Job): [path: string, writable: boolean][] {
  const place = (path: string): string => resolve(workspace, path.replace(/^~(?=\/|$)/, homedir()));
  const writable = write.map(place);
  // A command could turn a path inside a folder that it writes into a link to any other place.
  const isExposed = (path: string): boolean =>
    isWithin(path, workspace) || writable.some((folder) => folder !== path && isWithin(path, folder));
  const userDir = write.length > 0 ? ifPresent(() => realpathSync(configHome())) : undefined;
  const isOfUser = (path: string): boolean => userDir !== undefined && isWithin(path, userDir);
  return [...read.map(place), ...writable]
    .filter((path) => existsSync(path) && !isExposed(path))
    .map((path) => [realpathSync(path), writable.includes(path) && !isOfUser(realpathSync(path))]);
}

/** `quick` is passed on to `scan`. */
export async function findAreas(context: SandboxContext, job: Job, quick: boolean): Promise<Areas> {
  const { root, workspace } = context;
  const around = repositoryAround(root);
  // A private folder must not see a repository that also contains the workspace.
  const top = around && (root === workspace || !isWithin(workspace, around)) ? around : undefined;
  const repository = top === undefined ? undefined : repositoryAt(top);
  const folders = new Map([[root, true], ...(top && top !== root ? [[top, false] as const] : [])]);
  if (job.readsWorkspace && !folders.has(workspace)) folders.set(workspace, false);
  for (const [path, writable] of addedFolders(context, job)) folders.set(path, writable || Boolean(folders.get(path)));
  for (const [path, writable] of folders) hostPath(path, { isWritten: writable });
  const isWritable = (path: string): boolean =>
    [...folders].some(([folder, writable]) => writable && isWithin(path, folder));
  const git = repository && !isWritable(repository.common) ? [repository.common] : [];
  const paths = [...folders.keys(), ...git];

  async function areaAt(path: string, base: string): Promise<Area> {
    const rules = statsOf(path)?.isDirectory() ? await context.rules(path) : NO_RULES;
    const skip = paths.filter((other) => other !== path && isWithin(other, path));
    const denied = seenFrom(path, base, job.denied);
    return { path, writable: isWritable(path) && !job.readOnly && !denied?.isUnwritable("."), rules, skip, denied };
  }

  const areas = await Promise.all([...folders.keys()].map((path) => areaAt(path, path === workspace ? path : root)));
  const scans = await Promise.all(
    [...areas, ...git.map((path) => gitArea(path, !job.readOnly))].map((area) => scan(area, { quick })),
  );
  const sources = [...new Set([workspace, context.source])].filter((folder) => folder !== root && root !== workspace);
  const scanOf = async (folder: string): Promise<Scan> =>
    scan({ ...(await areaAt(repositoryAround(folder) ?? folder, folder)), writable: false }, { quick });
  return { scans: scans as [Scan], repository, sources: await Promise.all(sources.map(scanOf)) };
}
