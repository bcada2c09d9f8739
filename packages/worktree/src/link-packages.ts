// Makes a project's installed packages usable in a copy of the project. The copy gets package folders of its own, with
// links to the project's packages. An install there replaces a link or adds a package, and changes nothing in the
// project.
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { inHeldFolder, isFile } from "@convoke/core/files";
import { shellQuote } from "@convoke/core/helpers";

const PACKAGES = ["node_modules", ".venv", "venv"];
const MAX_SCRIPT_BYTES = 2 ** 18;
/** The first lines of a wrapper script that runs one of the project's programs. */
const WRAPPER = "#!/bin/sh\n# Runs the project's own copy.\n";

/** The .gitignore of a folder of linked packages. */
const IGNORE = "# Packages that the project lends.\n*\n";

/** What npm, pnpm and Yarn leave in a `node_modules` that they have filled, and what Convoke leaves in a borrowed one. */
const INSTALL_MARKS = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".gitignore"];

const isFolder = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
const isWithin = (path: string, folder: string): boolean => `${path}${sep}`.startsWith(`${folder}${sep}`);
const holdsOnlyLinks = (path: string): boolean =>
  isFolder(path) && readdirSync(path, { withFileTypes: true }).every((entry) => entry.isSymbolicLink());
export const isVenv = (folder: string): boolean => existsSync(join(folder, "pyvenv.cfg"));

/** For a package of a workspace, npm and Yarn keep their record in a `node_modules` above it. */
function isListedAbove(root: string, holder: string): boolean {
  const steps = holder.split("/");
  return steps.slice(1).some((_, depth) =>
    INSTALL_MARKS.some((mark) => {
      const record = join(root, ...steps.slice(0, depth), "node_modules", mark);
      return isFile(record) && readFileSync(record, "utf8").includes(`"${steps.slice(depth).join("/")}`);
    }),
  );
}

/**
 * Returns a test for whether a file under `folder` belongs to an installed package. A `node_modules` in which git
 * tracks a file is part of the project, and so is one that was made by hand as test data.
 */
export function packagesAmong(folder: string, workspace?: string, tracked: string[] = []): (name: string) => boolean {
  const holderOf = (name: string): string | undefined => /^(?:.*?\/)??(?:node_modules|\.?venv)(?=\/)/.exec(name)?.[0];
  const answers = new Map<string | undefined, boolean>(tracked.map((name) => [holderOf(name), false]));
  const isInstalled = (holder: string): boolean => {
    if (!holder.endsWith("node_modules")) return isVenv(join(folder, holder));
    if (holder === "node_modules" || (workspace && existsSync(join(workspace, holder)))) return true;
    if (INSTALL_MARKS.some((mark) => existsSync(join(folder, holder, mark))) || isListedAbove(folder, holder))
      return true;
    // In a package of a workspace, pnpm leaves only links.
    const entries = readdirSync(join(folder, holder), { withFileTypes: true });
    return entries.every(
      (entry) =>
        entry.isSymbolicLink() || entry.name.startsWith(".") || holdsOnlyLinks(join(folder, holder, entry.name)),
    );
  };
  return (name) => {
    const holder = holderOf(name);
    if (holder && !answers.has(holder)) answers.set(holder, isInstalled(holder));
    return answers.get(holder) ?? false;
  };
}

/** Whether packages may be linked into a folder. They may not if it has packages of its own, which git may track. */
function acceptsLinks(folder: string): boolean {
  const mark = join(folder, ".gitignore");
  if (!isFolder(folder) || readdirSync(folder).every((name) => name.startsWith("."))) return true;
  return lstatSync(mark, { throwIfNoEntry: false })?.size === IGNORE.length;
}

/** Lists the folders of installed packages in `top` that can be linked into `copy`, by relative path. */
export function findPackages(top: string, copy: string, folder = ""): string[] {
  const here = PACKAGES.map((name) => join(folder, name)).filter(
    (name) => isFolder(join(top, name)) && (name.endsWith("node_modules") || isVenv(join(top, name))),
  );
  const below = readdirSync(join(copy, folder), { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && entry.name !== ".git" && !PACKAGES.includes(entry.name),
  );
  return [
    ...here.filter((name) => acceptsLinks(join(copy, name))),
    ...below.flatMap(({ name }) => findPackages(top, copy, join(folder, name))),
  ];
}

/** What stands in the copy for one of the project's files: a link, or a rewritten text file. */
type PackageLink = { readonly name: string } & ({ readonly link: string } | { readonly text: string });

interface ProjectAndCopy {
  /** The real paths of the project and of its copy. */
  readonly top: string;
  readonly copy: string;
}

/** Whether a path is the project's own source, of which the copy has its own version. */
function isSource({ top }: ProjectAndCopy, path: string): boolean {
  const steps = relative(top, path).split(sep);
  return isWithin(path, top) && !steps.some((step) => PACKAGES.includes(step));
}

function linkTo(roots: ProjectAndCopy, name: string): PackageLink {
  const path = join(roots.top, name);
  if (!lstatSync(path).isSymbolicLink()) return { name, link: path };
  const target = resolve(dirname(path), readlinkSync(path));
  // A program of a monorepo package is reached through that package's link, so all links are resolved first.
  const real = existsSync(path) ? realpathSync(path) : target;
  return { name, link: isSource(roots, real) ? relative(dirname(path), real) : target };
}

/** Copies a small text file, replacing the project's path in it with the copy's. Any other file is linked. */
function rewritten(roots: ProjectAndCopy, name: string): PackageLink {
  const stats = lstatSync(join(roots.top, name));
  const text = stats.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(join(roots.top, name), "utf8") : "\0";
  if (/[\0\uFFFD]/.test(text)) return linkTo(roots, name);
  const [before = "", ...parts] = text.split(roots.top);
  return { name, text: before + parts.map((part) => (/^[\w.-]/.test(part) ? roots.top : roots.copy) + part).join("") };
}

const namesIn = ({ top }: ProjectAndCopy, folder: string): string[] => readdirSync(join(top, folder));

function nodeLinks(roots: ProjectAndCopy, folder: string): PackageLink[] {
  const program = (name: string): PackageLink => {
    const packageLink = rewritten(roots, name);
    // A pnpm script finds its package by a relative path into pnpm's store, which the copy does not have. So it gets a
    // wrapper.
    if (!("text" in packageLink && /^\s*exec .*\.pnpm\//m.test(packageLink.text))) return packageLink;
    return { name, text: `${WRAPPER}exec ${shellQuote(join(roots.top, name))} "$@"\n` };
  };
  return namesIn(roots, folder).flatMap((entry) => {
    const name = join(folder, entry);
    const inside = (): string[] => namesIn(roots, name).map((each) => join(name, each));
    if (entry === ".bin" && isFolder(join(roots.top, name))) return inside().map(program);
    // Without this file, pnpm may reinstall everything before it runs a script.
    if (entry.startsWith(".pnpm-workspace-state")) return rewritten(roots, name);
    // Other hidden entries are caches and the package manager's records. They get written to, so they are not shared.
    if (entry.startsWith(".")) return [];
    const isScope = entry.startsWith("@") && isFolder(join(roots.top, name));
    return (isScope ? inside() : [name]).map((each) => linkTo(roots, each));
  });
}

/** Builds a virtual environment for the copy, which finds the project's packages after those installed into it. */
function pythonLinks(roots: ProjectAndCopy, venv: string): PackageLink[] {
  const within = (folder: string): string[] =>
    isFolder(join(roots.top, folder)) ? namesIn(roots, folder).map((name) => join(folder, name)) : [];
  const sites = [...within(join(venv, "lib")), join(venv, "Lib")]
    .map((folder) => join(folder, "site-packages"))
    .filter((folder) => isFolder(join(roots.top, folder)));
  // These files point to the source of an editable install, which must be the copy's source.
  const pointers = sites.flatMap(within).filter((name) => /(?:\.pth|[\\/]_+editable[^\\/]*\.py)$/.test(name));
  const scripts = ["bin", "Scripts"].flatMap((folder) => within(join(venv, folder)));
  return [
    ...[join(venv, "pyvenv.cfg"), ...pointers, ...scripts].map((name) => rewritten(roots, name)),
    ...sites.map((site) => ({ name: join(site, "00-project.pth"), text: `${join(roots.top, site)}\n` })),
  ];
}

/**
 * Writes one link or script. What an install has put there is left alone; an absolute link or a wrapper is ours, and is
 * updated.
 */
function put(path: string, packageLink: PackageLink): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats) {
    const isSmall = stats.isFile() && stats.size < 4096;
    const now = stats.isSymbolicLink() ? readlinkSync(path) : isSmall ? readFileSync(path, "utf8") : "installed";
    const isOurs = stats.isSymbolicLink() ? isAbsolute(now) : now === "" || now.startsWith(WRAPPER);
    if (!isOurs || now === ("link" in packageLink ? packageLink.link : packageLink.text)) return;
    rmSync(path);
  }
  if ("link" in packageLink) symlinkSync(packageLink.link, path, "junction");
  else writeFileSync(path, packageLink.text, { flag: "wx", mode: 0o777 });
}

/**
 * Links the named package folders of `top` into `copy`, or updates earlier links. Returns the paths in `top` of the
 * monorepo packages that they point to.
 */
export function linkPackages(top: string, copy: string, folders: readonly string[] = ["node_modules"]): string[] {
  const roots = { top, copy };
  const linked = new Set<string>();
  for (const folder of folders.filter((name) => isFolder(join(top, name)))) {
    const packageLinks = folder.endsWith("node_modules") ? nodeLinks(roots, folder) : pythonLinks(roots, folder);
    for (const packageLink of [{ name: join(folder, ".gitignore"), text: IGNORE }, ...packageLinks]) {
      if ("link" in packageLink && !isAbsolute(packageLink.link))
        linked.add(resolve(top, dirname(packageLink.name), packageLink.link));
      try {
        // Commands may have put links anywhere in the copy, and may be running now.
        inHeldFolder(copy, join(copy, packageLink.name), (path) => put(path, packageLink), { create: true });
      } catch (error) {
        if (!/^(?:ENOTDIR|ELOOP|EEXIST)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
      }
    }
  }
  return [...linked].filter(isFolder);
}
