// The sandbox hides secrets and denied files, but git can print any file that it has ever stored.
import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { askGitAsync, ifPresent, nameFrom, namesInHistory, namesInIndex, repositoryAround } from "@convoke/core/files";
import type { DeniedPaths, GitUse } from "@convoke/core/services";
import { isWithin, textOf } from "./paths.js";
import type { SandboxOptions } from "./sandbox.js";

/** Listing more would keep the command waiting for longer than a person takes to answer. */
const MAX_COMMITS = 20_000;
const VERSIONS = "--literal-pathspecs log --all --reflog --full-history --root -m --raw --no-abbrev --format= --".split(
  " ",
);

export interface Site extends Pick<SandboxOptions, "rules"> {
  /** A real path. */
  readonly root: string;
  readonly denied?: DeniedPaths;
}

const linesOf = (text: string): Set<string> => new Set(text.split("\n").map((line) => line.trim()));

/**
 * A file such as `.env` is no secret while git tracks it. But people take a key out of such a file, and git keeps it. So
 * this tells whether git has a line of these files that they no longer have.
 */
async function holdsRemovedLine(top: string, names: readonly string[], shows: GitUse["shows"]): Promise<boolean> {
  if (names.length === 0) return false;
  const log = shows === "history" ? await askGitAsync(top, [...VERSIONS, ...names]) : "";
  if (log === undefined) return true;
  const latest = names.flatMap((name) => ["HEAD:", ":0:", ":1:", ":3:"].map((place) => place + name));
  const versions = new Set([...latest, ...(log.match(/(?<=^:\d+ 100\d+ \w+ )\w+/gm) ?? [])]);
  const stored = await askGitAsync(top, ["cat-file", "--batch="], `${[...versions].join("\n")}\n`);
  const present = names.map((name) => textOf(join(top, name)));
  const harmless = ["", ...present, ...latest.map((version) => `${version} missing`)];
  return stored === undefined || !linesOf(stored).isSubsetOf(linesOf(harmless.join("\n")));
}

/** Also true if git cannot say what the repository holds. */
async function holdsHiddenFile(site: Site, top: string, shows: GitUse["shows"]): Promise<boolean> {
  const names = await (shows === "index" ? namesInIndex(top) : namesInHistory(top, MAX_COMMITS));
  if (!names) return true;
  const { root, denied } = site;
  const outer = isWithin(top, root) ? root : top;
  const rules = await site.rules(outer);
  const mayMatter = rules.mayHaveKind ?? (() => true);
  const from = (folder: string, name: string): string => (folder === top ? name : nameFrom(folder, join(top, name)));
  const isSecret = (name: string): boolean => mayMatter(name) && rules.kindOf(name) === "secret";
  if (names.some((name) => isSecret(from(outer, name)) || denied?.isUnreadable(from(root, name)))) return true;
  // Under a folder that git does not track, the name alone decides.
  const keyFiles = names.filter((name) => isSecret(`untracked folder/${name}`));
  if (await holdsRemovedLine(top, keyFiles, shows)) return true;

  // With an option or a setting, git shows the files of submodules too.
  const staged = existsSync(join(top, ".gitmodules")) ? await askGitAsync(top, ["ls-files", "-sz"]) : "";
  if (staged === undefined) return true;
  for (const [, name = ""] of staged.matchAll(/(?<=^|\0)160000 \w+ \d\t([^\0]+)/g)) {
    const inner = join(top, name);
    if (!existsSync(join(inner, ".git"))) continue;
    if (inner === top || realpathSync(inner) !== inner || (await holdsHiddenFile(site, inner, "history"))) return true;
  }
  return false;
}

/** Whether a command that makes this use of git might print a secret or a denied file. Doubt counts as yes. */
export async function gitMayExpose(site: Site, { shows, folder = "." }: GitUse): Promise<boolean> {
  if (shows === "names") return false;
  const place = ifPresent(() => realpathSync(resolve(site.root, folder)));
  const top = repositoryAround(site.root);
  if (!place || !top || !isWithin(place, site.root)) return true;
  // From a folder of another repository, git would read that one.
  const found = await askGitAsync(place, ["rev-parse", "--show-toplevel"]);
  return !found || resolve(found.trim()) !== top || holdsHiddenFile(site, top, shows);
}
