// Secrets and steering files that stand under other names, because a link or a setting of git leads there.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { lstat, readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { promisify } from "node:util";
import { hostPath } from "@convoke/core";
import { ENV_FILE, fold, STEERING } from "./path-names.js";
import { route, unlessItFails } from "./real-path.js";

/** Folded names, relative to the root. */
export interface Places {
  readonly ends: string[];
  readonly passed: string[];
}

/** Undefined for a place outside the root. */
export function nameIn(root: string, absolute: string | undefined): string | undefined {
  if (!absolute) return undefined;
  const name = relative(root, absolute);
  const steps = name.split(sep);
  return steps[0] === ".." || isAbsolute(name) ? undefined : steps.join("/");
}

function placesOf(root: string, paths: readonly string[]): Places {
  const routes = paths.map((path) => route(root, path));
  const names = (places: readonly (string | undefined)[]): string[] => [
    ...new Set(places.flatMap((place) => fold(nameIn(root, place) ?? "") || [])),
  ];
  return { ends: names(routes.map((way) => way?.end)), passed: names(routes.flatMap((way) => way?.passed)) };
}

export async function secretPlaces(
  root: string,
  entries: readonly string[],
): Promise<Record<"env" | "records" | "git", Places>> {
  const leads = (entries.includes("agents") && unlessItFails(() => readdirSync(join(root, "agents")))) || [];
  const envFiles = entries.filter((entry) => ENV_FILE.test(fold(entry)));
  const recordFolders = leads.flatMap((lead) => [`agents/${lead}/sessions`, `agents/${lead}/tasks`]);
  return {
    env: placesOf(root, envFiles),
    records: placesOf(root, recordFolders),
    git: placesOf(root, entries.includes(".git") ? await gitFolders(root) : []),
  };
}

async function gitFolders(root: string): Promise<string[]> {
  const textOf = async (file: string): Promise<string> => (await readFile(file, "utf8").catch(() => "")).trim();
  const own = resolve(root, (await textOf(join(root, ".git"))).replace(/^gitdir: /, "") || ".git");
  const common = resolve(own, await textOf(join(own, "commondir")));
  return [...new Set([common, own])].map((folder) => relative(root, folder));
}

export async function steeringPlaces(root: string, entries: readonly string[]): Promise<Places> {
  const present = new Set(entries.map(fold));
  // What is absent from the root leads nowhere else.
  const paths = STEERING.filter((path) => present.has(fold(path).replace(/\/.*/, "")));
  if (present.has(".git")) paths.push(".git/hooks", ...(await namedByGit(root)));
  const links = await Promise.all(paths.map((path) => linksBelow(root, resolve(root, path))));
  const { ends, passed } = placesOf(root, [...paths, ...links.flat()]);
  const folded = STEERING.map(fold);
  return { ends: [...new Set([...folded, ...ends])], passed: [...new Set([...folded.map(dirname), ...passed])] };
}

async function linksBelow(root: string, folder: string): Promise<string[]> {
  if (!nameIn(root, folder)) return [];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries.map((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [relative(root, path)];
    return entry.isDirectory() && entry.name !== "node_modules" ? linksBelow(root, path) : [];
  });
  return (await Promise.all(found)).flat();
}

/** The folder of hooks, and the files that git's config includes. */
async function namedByGit(root: string): Promise<string[]> {
  const keys = String.raw`^(core\.hookspath|include(if\..*)?\.path)$`;
  // It exits with 1 when there are none.
  const { stdout } = await promisify(execFile)(
    "git",
    ["-C", root, "config", "-z", "--show-origin", "--get-regexp", keys],
    {
      cwd: homedir(),
      env: { ...process.env, PATH: hostPath(root) },
    },
  ).catch(() => ({ stdout: "" }));
  return [...stdout.matchAll(/file:([^\0]*)\0([^\n]*)\n([^\0]*)\0/g)].map(([, origin = "", key, value = ""]) => {
    const base = key === "core.hookspath" ? root : dirname(resolve(root, origin));
    return relative(root, resolve(base, value.replace(/^~(?=\/)/, homedir())));
  });
}

/** Whether the root's file system takes two spellings for one name. */
export async function ignoresCase(root: string, entries: readonly string[]): Promise<boolean> {
  const other = entries.map((entry) => entry.toUpperCase()).find((entry) => !entries.includes(entry));
  if (!other) return process.platform !== "linux";
  return Boolean(await lstat(join(root, other)).catch(() => undefined));
}
