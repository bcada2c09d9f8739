// Git cannot switch branches past a read-only file: it leaves the tree half-switched, and may still exit with 0. So a
// wrapper comes before it on the PATH, and works out which files a command would change. It refuses one that would
// change a hidden or denied file. One that may change a steering file runs in a second sandbox, in which those are
// writable, and what it did to them is checked at once. All others run as they are.
import { mkdirSync, readdirSync, renameSync, watch, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { nameFrom } from "@convoke/core/files";
import { messageOf, shellQuote } from "@convoke/core/helpers";
import type { Areas } from "./areas.js";
import { madeByCommand } from "./git-folders.js";
import { GIT_SCRIPT } from "./git-script.js";
import type { MountPlan } from "./mount-plan.js";
import { foldersBetween, isWithin } from "./paths.js";

/** The subfolder of `Job.inputs` in which the wrapper writes its requests for a second sandbox. */
export const REQUESTS = "requests";

/**
 * Writes the wrapper, and returns the shell lines that put it on the PATH. `sandboxInputs` is the path of `inputs` in
 * the sandbox.
 */
export function writeGitWrapper(
  inputs: string,
  sandboxInputs: string,
  { repository, scans }: Areas,
  plan: MountPlan,
): string {
  if (!repository) return "";
  const { top } = repository;
  const spec = (magic: string, path: string): string => shellQuote(`:(top,literal${magic})${nameFrom(top, path)}`);
  const writable = scans.flatMap(({ area }) => (area.writable && !area.isGit ? area.path : []));
  const isPackage = !writable.some((folder) => isWithin(top, folder));
  const inRepository = (paths: readonly string[]): string[] => paths.filter((path) => isWithin(path, top));
  const [forbidden, steering] = [inRepository(plan.forbidden), inRepository(plan.steering)];
  // A commit may have a file or link in the place of a folder above. As a pattern, a name matches nothing below it.
  const above = [...new Set(steering.flatMap((path) => foldersBetween(top, path)))].map((folder) =>
    shellQuote(`:(top,glob)${nameFrom(top, folder).replace(/[*?[\\]|.$/gsu, "\\$&")}`),
  );
  const lists = {
    forbidden_names: forbidden.map((path) => spec("", path)),
    protected_names: [...[...forbidden, ...steering].map((path) => spec("", path)), ...above],
    names_outside_package: isPackage ? [":/", ...inRepository(writable).map((path) => spec(",exclude", path))] : [],
  };
  const isOfSubmodule = (folder: string): boolean =>
    isWithin(folder, join(repository.own, "modules")) && !madeByCommand.has(folder);
  const settings = {
    inputs: sandboxInputs,
    top,
    newline: "\n",
    has_steering: steering.length > 0 ? "1" : "",
    has_submodules: scans.some(({ gitFolders }) => gitFolders.some(isOfSubmodule)) ? "1" : "",
    refresh: plan.masks.some(({ isTracked }) => isTracked) ? "1" : "",
    advice: `Ask the user to run it${isPackage ? ", or to add the repository's folder to sandbox.write" : ""}.`,
  };
  const script = [
    "#!/bin/sh",
    ...Object.entries(settings).map(([name, value]) => `${name}=${shellQuote(value)}`),
    ...Object.entries(lists).map(
      ([name, specs]) => `${name}() { ${specs.length > 0 ? `ask "$@" -- ${specs.join(" ")}` : ":"}; }`,
    ),
    GIT_SCRIPT,
  ];
  for (const folder of ["bin", "answers"]) mkdirSync(join(inputs, folder), { recursive: true });
  writeFileSync(join(inputs, "bin/git"), script.join("\n"), { mode: 0o755 });
  // Bash lets a function stand in for a program that is called by its path.
  const places = new Set(["/usr/bin", "/usr/local/bin", "/bin", ...(process.env.PATH ?? "").split(delimiter)]);
  const functions = [...places].filter((folder) => /^\/[\w./-]+$/.test(folder));
  const call = (folder: string): string =>
    `function ${folder}/git { ${shellQuote(`${sandboxInputs}/bin/git`)} "$@"; }\n`;
  writeFileSync(join(inputs, "functions"), functions.map(call).join(""));
  return `export PATH=${shellQuote(`${sandboxInputs}/bin`)}:"$PATH" BASH_ENV=${shellQuote(`${sandboxInputs}/functions`)}\n`;
}

/**
 * Runs each request of the wrapper in turn. `run` gets the name of its script among the inputs, and gives the text of a
 * failure, if any. Commands write that folder, so nothing in it is read here but the names. Gives the function that
 * stops it.
 */
export function serveGit(inputs: string, run: (script: string) => Promise<string>): () => Promise<void> {
  const served = new Set<string>();
  let queue = Promise.resolve();
  function look(): void {
    for (const name of readdirSync(join(inputs, REQUESTS))) {
      const id = /^(\w+)\.ready$/.exec(name)?.[1];
      if (!id || served.has(id)) continue;
      served.add(id);
      queue = queue.then(async () => {
        const failure = await run(`${REQUESTS}/${id}/script`).catch((error) => `[sandbox] ${messageOf(error)}\n`);
        writeFileSync(join(inputs, "answers", "new"), failure);
        renameSync(join(inputs, "answers", "new"), join(inputs, "answers", id));
      });
    }
  }
  const watcher = watch(join(inputs, REQUESTS), () => {
    try {
      look();
    } catch {
      // The command has locked its own folder.
    }
  }).on("error", () => {});
  return () => {
    watcher.close();
    return queue;
  };
}
