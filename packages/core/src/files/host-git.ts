import { execFile, spawnSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { devNull, homedir } from "node:os";
import { dirname, join, parse, sep } from "node:path";
import { shellQuote } from "../helpers/terminal.js";
import { hostPath } from "./host-path.js";

const NO_PROGRAMS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "log.showSignature=false"];
/** A person's own values would have `diff` and `log` leave changes out, or fail for a file that is absent. */
const WHOLE_ANSWERS = [
  `diff.orderFile=${devNull}`,
  "diff.ignoreSubmodules=none",
  "log.diffMerges=separate",
  "log.follow=false",
];
/** Replacements and grafts would let a command rewrite what the history seems to hold. */
const AS_STORED = { GIT_NO_REPLACE_OBJECTS: "1", GIT_GRAFT_FILE: devNull };

function invocationOf(folder: string, args: readonly string[]) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_)/.test(name));
  // The settings would show in the answer of `git config`, which runs no program anyway.
  const settings = args[0] === "config" ? [] : [...NO_PROGRAMS, ...WHOLE_ANSWERS].flatMap((setting) => ["-c", setting]);
  const options = {
    cwd: parse(folder).root,
    env: {
      ...Object.fromEntries(inherited),
      PATH: hostPath(folder),
      LC_ALL: "C",
      GIT_ALLOW_PROTOCOL: "none",
      ...AS_STORED,
    },
    encoding: "utf8" as const,
    maxBuffer: 2 ** 29,
    // A pipe in the place of one of git's files would block it for ever.
    timeout: 60_000,
  };
  return { argv: ["-C", folder, ...settings, ...args], options };
}

/**
 * Asks git a question about `folder`, outside any sandbox. Undefined if git is missing or fails. Agents may have
 * written the repository, so use only subcommands that read no work-tree file, since those would run its filters.
 */
export function askGit(folder: string, args: readonly string[], input = ""): string | undefined {
  const { argv, options } = invocationOf(folder, args);
  const { status, stdout } = spawnSync("git", argv, { ...options, input });
  return status === 0 ? stdout : undefined;
}

/** As `askGit`, for a caller that has other work to do meanwhile. */
export function askGitAsync(folder: string, args: readonly string[], input = ""): Promise<string | undefined> {
  const { argv, options } = invocationOf(folder, args);
  return new Promise((resolve) => {
    const { stdin } = execFile("git", argv, options, (error, stdout) => resolve(error ? undefined : stdout));
    stdin?.on("error", () => {}).end(input);
  });
}

/**
 * Asks several questions, and gives an answer for each. They share one child process, since Node takes longer to start
 * one than git takes to answer. Only one of them may read `input`.
 */
export async function askGitEach(
  folder: string,
  questions: readonly (readonly string[])[],
  input = "",
): Promise<(string | undefined)[]> {
  const end = `ask-${randomUUID()}`;
  // Git runs an alias in its own shell, also on Windows. It passes a timeout's signal on, and so does the trap.
  const steps = questions.map((args) => `git ${args.map(shellQuote).join(" ")} <&3 & wait $!; printf ${end}%03d $?`);
  const script = ["exec 3<&0", "trap 'kill $!; exit' TERM", ...steps].join("; ");
  const output = questions.length > 0 ? await askGitAsync(folder, ["-c", `alias.${end}=!${script}`, end], input) : "";
  const parts = output?.split(new RegExp(`${end}(\\d{3})`)) ?? [];
  return questions.map((_, index) => (parts[2 * index + 1] === "000" ? parts[2 * index] : undefined));
}

/**
 * The top folder of the git repository that a real path lies in, or is the top of. A repository of the home folder or
 * above does not count for what lies inside it: that is one for dotfiles, and no project. The search starts
 * at `from`, which may be a folder above.
 */
export function repositoryAround(root: string, from: string = root): string | undefined {
  const home = existsSync(homedir()) ? realpathSync(homedir()) : homedir();
  for (let folder = from; ; folder = dirname(folder)) {
    if (folder !== root && (dirname(folder) === folder || `${home}${sep}`.startsWith(`${folder}${sep}`)))
      return undefined;
    if (existsSync(join(folder, ".git"))) return folder;
    if (dirname(folder) === folder) return undefined;
  }
}

/** The id that git gives these bytes, in the hash that `like`, another id of the repository, is made with. */
export function blobIdOf(bytes: Uint8Array, like: string): string {
  return createHash(like.length === 64 ? "sha256" : "sha1")
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest("hex");
}
