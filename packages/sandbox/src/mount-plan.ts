// Works out the mounts of one command, which each backend then makes in its own way.
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, realpathSync } from "node:fs";
import { connect } from "node:net";
import { basename, dirname, join } from "node:path";
import { ConvokeError } from "@convoke/core";
import { acceptedFiles, inHeldFolder, maskedFiles, nameFrom } from "@convoke/core/files";
import type { Areas } from "./areas.js";
import { gitFolderMounts } from "./git-folders.js";
import { attributeLines, fileWith, type Mask, madeOnce } from "./masks.js";
import { foldersBetween, isWithin, statsOf, textOf } from "./paths.js";
import type { Mount, SandboxContext } from "./sandbox.js";
import { isHidden, type ProtectedPath, type Scan } from "./scan.js";

export interface MountPlan {
  /** Each folder comes before what lies in it. */
  readonly mounts: readonly Mount[];
  readonly masks: readonly Mask[];
  /** The paths that not even git may change: the hidden ones, and those that an Edit rule denies. */
  readonly forbidden: readonly string[];
  /** The steering files and folders that are mounted read-only. */
  readonly steering: readonly string[];
}

/** The time to set up a sandbox grows with the square of the number of mounts. */
const MAX_MOUNTS = 2000;
/** Build tools write these into the nearest `node_modules`, which for a package may be the repository's. */
const CACHES = [".cache", ".tmp", ".vite", ".vite-temp"];

/** A socket that nobody listens on is only a file, which a server must be able to remove before it starts. */
async function isListening({ path }: ProtectedPath): Promise<boolean> {
  const socket = connect(path);
  const code = await once(socket, "connect").then(
    () => "",
    (error) => error.code,
  );
  socket.destroy();
  return code !== "ECONNREFUSED";
}

/** The parent folders that must not be renamed, because the path would then no longer match its rule. */
function pinsFor({ area }: Scan, { name, path, kind, type }: ProtectedPath): string[] {
  const above = foldersBetween(area.path, path);
  if (kind === "steering")
    return above.filter((folder) => area.rules.kindOf(nameFrom(area.path, folder)) === "passage");
  const isByName = kind === "secret" && type !== "link" && area.rules.kindOf(`any/${basename(name)}`) === "secret";
  return isByName || kind === "socket" || kind === "locked" ? [] : above;
}

function outermost(protectedPaths: readonly ProtectedPath[]): ProtectedPath[] {
  const folders = new Set(protectedPaths.filter(({ type }) => type === "folder").map(({ path }) => path));
  const isInner = (path: string): boolean =>
    dirname(path) !== path && (folders.has(dirname(path)) || isInner(dirname(path)));
  return [...new Map(protectedPaths.filter(({ path }) => !isInner(path)).map((each) => [each.path, each])).values()];
}

/**
 * Mounts git attributes for the hidden files over `info/attributes`, which overrides all others and is created if
 * absent.
 */
function attributeMounts(masks: readonly Mask[], areas: Areas, placeholders: string): Mount[] {
  const seen = areas.scans.flatMap(({ area, gitFolders }) => gitFolders.map((folder) => ({ folder, area })));
  return [...Map.groupBy(masks, ({ repository }) => repository?.top)].flatMap(([top, group]) => {
    const lines = top && attributeLines(group, top);
    const git = lines && seen.find(({ folder }) => folder === group[0]?.repository?.common);
    if (!git) return [];
    const path = join(git.folder, "info/attributes");
    try {
      if (!statsOf(path)) inHeldFolder(git.folder, path, (held) => closeSync(openSync(held, "wx")), { create: true });
      if (realpathSync(path) !== path) return [];
    } catch (error) {
      // Nothing can be committed to a repository that cannot be written.
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") return [];
    }
    return [{ path, source: fileWith(placeholders, `${textOf(path)}${lines}\n`), kind: "replaced" as const }];
  });
}

function cacheMounts({ root, scratch }: SandboxContext, { scans, repository }: Areas): Mount[] {
  const around = scans.find(({ area }) => area.path === repository?.top && area.path !== root && !area.writable);
  const hoisted = around?.installed.filter(
    (path) => basename(path) === "node_modules" && isWithin(root, dirname(path)),
  );
  return (hoisted ?? []).flatMap((modules) =>
    CACHES.flatMap((name): Mount[] => {
      const path = join(modules, name);
      try {
        if (!existsSync(path)) mkdirSync(path);
      } catch {
        return [];
      }
      const source = madeOnce(join(scratch, "caches"), path, mkdirSync);
      return statsOf(path)?.isDirectory() ? [{ path, source, kind: "write" }] : [];
    }),
  );
}

/** `forGit` leaves the steering files writable, for a git command that moves the work tree. */
export async function planMounts(
  context: SandboxContext,
  areas: Areas,
  makeMasks: (hidden: readonly ProtectedPath[]) => Mask[],
  forGit: boolean,
): Promise<MountPlan> {
  const { scans, sources, repository } = areas;
  const nonUtf8Secret = scans.find((each) => each.nonUtf8Secret)?.nonUtf8Secret;
  if (nonUtf8Secret) {
    const why = "has a path that is not UTF-8, so it cannot be hidden. Rename the folder";
    throw new ConvokeError("invalid_setup", `The command was not run: ${JSON.stringify(nonUtf8Secret)} ${why}.`);
  }
  const packages = sources
    .flatMap(({ installed }) => installed)
    .filter((path) => !scans.some(({ area }) => isWithin(path, area.path)));
  const all = [
    ...scans.flatMap(({ protectedPaths }) => protectedPaths),
    ...sources
      .flatMap(({ protectedPaths }) => protectedPaths)
      .filter(({ path }) => packages.some((folder) => isWithin(path, folder))),
  ].filter(({ type }) => type !== "link");
  const sockets = all.filter(({ kind }) => kind === "socket");
  const live = await Promise.all(sockets.map(isListening));
  const hidden = outermost([...all.filter(isHidden), ...sockets.filter((_, index) => live[index])]);
  const isShown = ({ path }: Pick<ProtectedPath, "path">): boolean =>
    !hidden.some((mask) => mask.type === "folder" && isWithin(path, mask.path));

  const writable = scans.filter(({ area }) => area.writable);
  // A file that a command added is not in use yet, so commands may still change or remove it.
  const added = new Set(
    acceptedFiles(context.root).pending.flatMap(({ name, change }) =>
      change === "added" ? join(context.root, name) : [],
    ),
  );
  const isGuarded = ({ kind, path }: ProtectedPath): boolean =>
    kind === "unwritable" ||
    (kind === "steering" && !forGit && !added.has(path)) ||
    (kind === "git-pointer" && dirname(path) === repository?.top);
  const guarded = outermost(
    writable.flatMap(({ protectedPaths }) => protectedPaths).filter((each) => each.type !== "link" && isGuarded(each)),
  );
  const pins = writable.flatMap((found) =>
    found.protectedPaths.filter((each) => isHidden(each) || isGuarded(each)).flatMap((each) => pinsFor(found, each)),
  );
  if (hidden.length + guarded.length > MAX_MOUNTS) {
    const why = `${hidden.length + guarded.length} separate files and folders are protected, and the limit is ${MAX_MOUNTS}`;
    const advice = "Have rules name folders, as in Read(data/**), in place of many single files";
    throw new ConvokeError("invalid_setup", `The command was not run: ${why}. ${advice}.`);
  }

  for (const { path, kind } of hidden) if (kind === "secret") maskedFiles.add(path);
  const masks = makeMasks(hidden);
  const placeholders = join(context.scratch, "placeholders");
  const inner: Mount[] = [
    ...[...new Set(pins)].map((path): Mount => ({ path, kind: "pinned" })),
    ...packages.map((path): Mount => ({ path, kind: "read" })),
    ...guarded.map(({ path }): Mount => ({ path, kind: "read" })),
    ...cacheMounts(context, areas),
    ...gitFolderMounts(areas, placeholders),
    ...attributeMounts(masks, areas, placeholders),
  ];
  const mounts: Mount[] = [
    ...inner.filter(isShown).sort((a, b) => Number(b.kind === "pinned") - Number(a.kind === "pinned")),
    ...scans.map(({ area }): Mount => ({ path: area.path, kind: area.writable ? "write" : "read" })),
    ...masks.map(({ path, source }): Mount => ({ path, source, kind: "hidden" })),
  ];
  return {
    // If two mounts have the same path, the later one wins.
    mounts: [...new Map(mounts.map((mount) => [mount.path, mount])).values()].sort(
      (a, b) => a.path.length - b.path.length,
    ),
    masks,
    forbidden: [...hidden, ...guarded.filter(({ kind }) => kind === "unwritable")].map(({ path }) => path),
    steering: guarded.flatMap(({ kind, path }) => (kind === "steering" ? path : [])),
  };
}

/** The same plan, with an empty folder over each git folder. */
export function withoutGit({ root, scratch }: SandboxContext, { scans }: Areas, plan: MountPlan): MountPlan {
  const all = scans.flatMap(({ gitFolders }) => gitFolders).filter((folder) => !isWithin(root, folder));
  const folders = all.filter((folder) => !all.some((other) => other !== folder && isWithin(folder, other)));
  const source = madeOnce(join(scratch, "placeholders"), "empty", mkdirSync);
  const others = plan.mounts.filter(({ path }) => !folders.some((folder) => isWithin(path, folder)));
  return { ...plan, mounts: [...others, ...folders.map((path): Mount => ({ path, source, kind: "hidden" }))] };
}
