import { existsSync, lstatSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { ConvokeError } from "@convoke/core";
import { inHeldFolder, nameFrom } from "@convoke/core/files";
import { alternativeGlobs, escapeLiteralGroups } from "./glob-alternatives.js";
import type { PathPolicy } from "./path-policy.js";
import { isInvalidPattern, ripgrep } from "./ripgrep.js";
import { locate } from "./workspace.js";

export interface Found {
  /** The paths, sorted, relative to the root and with forward slashes. */
  readonly files: readonly string[];
  /** True if some folders could not be read. */
  readonly skipped: boolean;
}

const MAX_LISTING_BYTES = 64 * 1024 * 1024;

/**
 * Lists the regular files at or under `path` that match `glob` and are neither ignored nor secret. Links are left out.
 */
export async function findFiles(policy: PathPolicy, path: string, glob: string, signal: AbortSignal): Promise<Found> {
  // The root's own name may hold brackets, so it is not read as part of the glob.
  const [base, pattern] = glob.startsWith(`${policy.root}/`)
    ? splitBase(glob.slice(policy.root.length + 1), `${policy.root}/`)
    : splitBase(glob);
  const { real, stats } = await locate(policy, isAbsolute(base) ? base : base ? join(path, base) : path);
  const name = nameFrom(policy.root, real);
  if (stats.isFile()) return { files: [name], skipped: false };

  // Inside a repository, the ignore files of parent folders apply up to the repository's top, as they do for git.
  const flags = isInRepository(real) ? [] : ["--no-require-git"];
  let all = await walk(real, flags, signal);
  if (all.files.length === 0) {
    // The caller named this folder, so a parent's ignore rule that hides all of it is set aside.
    flags.push("--no-ignore-parent");
    all = await walk(real, flags, signal);
  }

  let { files } = all;
  if (pattern !== "**" && pattern !== "**/*") {
    const select = (reading: string): Promise<string[]> =>
      filesMatching(all.files, reading, (more) => walk(real, [...flags, ...more], signal));
    files = await select(pattern);
    for (const reading of files.length === 0 ? alternativeGlobs(pattern, name, all.files) : []) {
      if (files.length === 0) files = await select(reading).catch(noneIfInvalid);
    }
  }
  const names = files.map((file) => (name ? `${name}/${file}` : file));
  return { files: names.filter((file) => !policy.isSecret(file)).sort(), skipped: all.skipped };
}

/** Selects the files that match `glob`, reading its brackets both as part of a name and as a character class. */
async function filesMatching(
  files: readonly string[],
  glob: string,
  walkWith: (flags: readonly string[]) => Promise<Found>,
): Promise<string[]> {
  // ripgrep matches globs in linear time, where a RegExp can backtrack for ever. But it lets a glob override
  // .gitignore, so its matches are only used to select among `files`.
  const matching = async (reading: string): Promise<readonly string[]> => (await walkWith(globFlags(reading))).files;
  const literal = escapeLiteralGroups(glob, files);
  const fit = new Set(await matching(literal));
  if (literal !== glob && !glob.startsWith("!")) {
    for (const file of await matching(glob).catch(noneIfInvalid)) fit.add(file);
  }
  return files.filter((file) => fit.has(file) || file === glob);
}

function noneIfInvalid(error: unknown): string[] {
  if (isInvalidPattern(error)) return [];
  throw error;
}

/**
 * Checks a listed file again. ripgrep walks by name, so a folder that became a link meanwhile may have led it outside
 * the root.
 */
export function isStillInside({ root }: PathPolicy, file: string): boolean {
  try {
    return inHeldFolder(root, join(root, file), (path) => lstatSync(path).isFile());
  } catch {
    return false;
  }
}

/**
 * Splits the leading folders off a glob that is absolute or has `..`, so that the path policy checks them like any
 * path.
 */
function splitBase(glob: string, root = ""): [base: string, pattern: string] {
  // A trailing slash asks for all that is in the folder.
  const steps = glob
    .replace(/\/$/, "/**")
    .split("/")
    .filter((step) => step !== ".");
  if (!root && !isAbsolute(glob) && !steps.includes("..")) return ["", steps.join("/")];
  const wild = steps.findIndex((step) => /[*?[{]/.test(step));
  const pattern = wild < 0 ? [] : steps.splice(wild);
  if (pattern.includes("..")) {
    throw new ConvokeError("refused", 'A glob cannot have ".." after a wildcard. Write it from the workspace down.');
  }
  return [`${root}${steps.join("/")}/`, pattern.join("/") || "**"];
}

function globFlags(pattern: string): string[] {
  if (pattern.startsWith("!")) return [`--glob=!/${pattern.slice(1)}`];
  const depth = pattern.includes("**") ? [] : [`--max-depth=${pattern.split("/").length}`];
  return [`--glob=/${pattern}`, ...depth];
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}

async function walk(cwd: string, flags: readonly string[], signal: AbortSignal): Promise<Found> {
  const args = ["--files", "--null", "--hidden", "--no-ignore-global", "--path-separator=/", ...flags, "--glob=!.git"];
  const { output, cut, skipped } = await ripgrep(args, { cwd, signal, maxBytes: MAX_LISTING_BYTES });
  if (cut) throw new ConvokeError("invalid_input", "There are too many files to search. Give a narrower path.");
  return { files: output.split("\0").slice(0, -1), skipped };
}
