// What a command finds in place of a hidden file, and how git is kept from taking that for a change.
import { hash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { askGit, blobIdOf, ifPresent, indexStamp, nameFrom, repositoryAround } from "@convoke/core/files";
import { type Repository, repositoryAt } from "./areas.js";
import { isWithin, statsOf, textOf } from "./paths.js";
import type { ProtectedPath } from "./scan.js";

export interface Mask {
  readonly path: string;
  /** The file or folder that stands in for it. */
  readonly source: string;
  /** The repository that it lies in. */
  readonly repository?: Repository;
  /** The paths of the files in it that git may come upon. */
  readonly files: readonly string[];
  readonly isTracked: boolean;
}

type Tracked = readonly [path: string, mode: string, size: number, id: string];

/** A comment, so that programs which load the file go on. */
export const HIDDEN = "# hidden\n";
const MAX_PADDED = 65_536;

/**
 * Creates a file or folder in `folder` once for each `key`. It keeps its inode and time, so git need not read it again.
 */
export function madeOnce(folder: string, key: unknown, make: (path: string) => void): string {
  const path = join(folder, hash("sha256", JSON.stringify(key)).slice(0, 32));
  if (existsSync(path)) return path;
  mkdirSync(folder, { recursive: true });
  rmSync(`${path}.new`, { recursive: true, force: true });
  make(`${path}.new`);
  renameSync(`${path}.new`, path);
  return path;
}

export const fileWith = (folder: string, text: string): string =>
  madeOnce(folder, text, (path) => writeFileSync(path, text));

/** Without these lines, which hold no credentials, npm would look for the project's packages in the public registry. */
function registriesIn(npmrc: string): string {
  const lines = textOf(npmrc).match(/^(?:@[\w.-]+:)?registry *= *https?:\/\/[\w.:-]+(?:\/[a-z_-]*)*(?=\r?$)/gm) ?? [];
  return lines.map((line) => `${line}\n`).join("");
}

/** Git reports a file whose size is not that in the index as changed, without reading it. */
function writeLike([real, mode, size]: Tracked, path: string): void {
  mkdirSync(mode === "160000" ? path : dirname(path), { recursive: true });
  const target = mode === "120000" && statsOf(real)?.isSymbolicLink() && ifPresent(() => readlinkSync(real));
  if (target) symlinkSync(target, path);
  if (!mode.startsWith("100")) return;
  writeFileSync(path, `${HIDDEN.trim().padEnd(Math.min(size, MAX_PADDED) - 1)}\n`, {
    mode: mode === "100755" ? 0o755 : 0o644,
  });
  truncateSync(path, size);
}

/**
 * What the last commit has of a file that a person has added a key to, so that a build keeps its other settings.
 * Undefined if git would take that for a change.
 */
function committedText([path, , size, id]: Tracked): string | undefined {
  const text = askGit(dirname(path), ["cat-file", "blob", `HEAD:./${basename(path)}`]);
  const bytes = Buffer.from(text ?? "");
  return bytes.length === size && blobIdOf(bytes, id) === id ? text : undefined;
}

/** Gives a function that makes the placeholders, in `folder`, for what is to be hidden. */
export function maskMaker(folder: string): (hidden: readonly ProtectedPath[]) => Mask[] {
  const asked = new Map<string, { readonly key: string; readonly tracked: readonly Tracked[] }>();

  function trackedAmong({ top, own }: Repository, paths: readonly string[]): readonly Tracked[] {
    const names = paths.map((path) => nameFrom(top, path));
    const key = JSON.stringify([indexStamp(own, names), paths]);
    if (asked.get(top)?.key !== key) {
      const listed = askGit(top, ["--literal-pathspecs", "ls-files", "-sz", "--debug", "--", ...paths]) ?? "";
      const entries = listed.matchAll(/^(\d+) (\w+) \d\t([^\0]+)\0.*?size: (\d+)/gms);
      const tracked = [...entries].map(
        ([, mode = "", id = "", name = "", size]): Tracked => [join(top, name), mode, Number(size), id],
      );
      asked.set(top, { key, tracked: [...new Map(tracked.map((entry) => [entry[0], entry])).values()] });
    }
    return asked.get(top)?.tracked ?? [];
  }

  function maskOf(
    { path, type, kind, isDenied }: ProtectedPath,
    repository: Repository | undefined,
    tracked: readonly Tracked[],
  ): Mask {
    const isFolder = type === "folder";
    const own = tracked.filter(([file, mode]) =>
      isFolder ? isWithin(file, path) : file === path && mode.startsWith("100"),
    );
    const text = HIDDEN + (basename(path) === ".npmrc" ? registriesIn(path) : "");
    const showsCommitted = !isFolder && kind === "secret" && !isDenied;
    const source = madeOnce(folder, [isFolder, own, text, showsCommitted], (placeholder) => {
      if (isFolder) mkdirSync(placeholder);
      else if (own.length === 0) writeFileSync(placeholder, text);
      for (const entry of own)
        if (!isFolder || entry[0] !== path) writeLike(entry, join(placeholder, nameFrom(path, entry[0])));
      const committed = showsCommitted && own[0] && committedText(own[0]);
      if (committed) writeFileSync(placeholder, committed);
    });
    return {
      path,
      source,
      repository,
      files: isFolder ? own.map(([file]) => file) : [path],
      isTracked: own.length > 0,
    };
  }

  return (hidden) =>
    [...Map.groupBy(hidden, ({ path }) => repositoryAround(dirname(path)))].flatMap(([top, group]) => {
      const repository = top === undefined ? undefined : repositoryAt(top);
      const tracked = repository
        ? trackedAmong(
            repository,
            group.map(({ path }) => path),
          )
        : [];
      return group.map((each) => maskOf(each, repository, tracked));
    });
}

const patternOf = (name: string): string =>
  name.replace(/[\s"*?[\\]|^[#!]/g, (sign) => (/[\s"]/.test(sign) ? "?" : `\\${sign}`));

/** Lines for git's ignore list. What lies in a folder that a command may rename is known by its own name alone. */
export function ignoreLines(masks: readonly Mask[], root: string, isPinned: (path: string) => boolean): string {
  const lineOf = ({ path, repository }: Mask): string =>
    isPinned(path) ? `/${patternOf(nameFrom(repository?.top ?? root, path))}` : patternOf(basename(path));
  return masks.map((mask) => `\n${lineOf(mask)}`).join("");
}

/** Lines for the attributes of the repository at `top`. */
export function attributeLines(masks: readonly Mask[], top: string): string {
  // Without `-diff`, an everyday `git diff HEAD` would show a key that a person has staged.
  const off = "-diff -text -ident -working-tree-encoding";
  return masks
    .flatMap(({ files }) => files.map((file) => `\n/${patternOf(nameFrom(top, file))} filter=hidden ${off}`))
    .join("");
}
