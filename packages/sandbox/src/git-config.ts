// Lets git act in a sandbox as it does in the user's terminal, without their config files, which can hold credentials.
import { homedir } from "node:os";
import { basename, isAbsolute, join, resolve } from "node:path";
import { askGit } from "@convoke/core/files";
import { repositoryAt } from "./areas.js";
import { stampOf, statsOf, textOf } from "./paths.js";

export type Setting = readonly [key: string, value: string];

/**
 * The sections that decide what git does to files and history. Others are about servers, or belong to other programs.
 */
const SHOWN =
  /^(?:add|advice|alias|am|apply|author|blame|branch|checkout|clean|clone|commit|committer|core|diff|extensions|feature|fetch|filter|format|gc|grep|index|init|lfs|log|mailmap|merge|notes|pack|protocol|pull|push|rebase|receive|remote|rerere|revert|stash|status|submodule|tag|user|worktree)\./;
/** These name a key, or a program or folder that the sandbox lacks. */
const NOT_SHOWN =
  /token|secret|passw|credential|\.(?:sshcommand|askpass|gitproxy|fsmonitor|editor|pager|external|templatedir|template|signingkey)$/i;
/** Without the folder or file that one of these names, git skips the hooks or fails. */
const NAMES_PATH = /^(?:core\.hookspath|diff\.orderfile|blame\.ignorerevsfile|mailmap\.file|format\.signaturefile)$/;
export const CREDENTIAL = /:\/\/[^\s/]*@|:\/\/\S*\?|extraheader|password|token|secret/i;

/** With these alone, a repository makes git run no program and read no other folder. */
const HARMLESS = [
  /^core\.(?:repositoryformatversion|bare|filemode|symlinks|ignorecase|precomposeunicode|logallrefupdates)$/,
  /^core\.(?:sparsecheckout(?:cone)?|autocrlf|safecrlf|eol|quotepath|abbrev|whitespace|longpaths|untrackedcache)$/,
  /^(?:user|author|committer|color|advice|push|pull|rebase|fetch|status|log|rerere|index|feature|pack|apply|lfs)\.\w+$/,
  /^(?:(?:commit|tag)\.gpgsign|init\.defaultbranch|gc\.auto\w*|receive\.deny\w+|merge\.(?:ff|conflictstyle|renames))$/,
  /^extensions\.(?:objectformat|refstorage|worktreeconfig|partialclone|relativeworktrees)$/,
  /^branch\.(?!.*mergeoptions$)/,
  /^remote\..*\.(?:(?:push)?url|fetch|push|mirror|prune|tagopt|promisor|partialclonefilter|gh-resolved)$/,
  /^submodule\.(?:.*\.)?(?:url|active|branch)$/,
];

export function isHarmless([key, value]: Setting): boolean {
  const isPlainAlias =
    key.startsWith("alias.") && /^(?:status|checkout|switch|branch|commit|diff|log|add)(?: -[a-z]+)*$/.test(value);
  return isPlainAlias || HARMLESS.some((pattern) => pattern.test(key));
}

/** Takes the user, the password and the query out of every URL. */
function withoutCredentials(text: string): string {
  return text.replace(/:\/\/[^\s/]*@/g, "://").replace(/(:\/\/[^\s?]{0,2000})\?\S*/g, "$1");
}

function parse(listed: string): Setting[] {
  return [...listed.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g)].map(([, key = "", value = "true"]) => [key, value]);
}

const read = new Map<string, { readonly stamp: string; readonly settings: readonly Setting[] | undefined }>();

/** The settings of one config file, and with `includes` of the files that it names. Undefined if git cannot read it. */
export function settingsIn(file: string, includes = false): readonly Setting[] | undefined {
  const [key, stats] = [`${includes} ${file}`, statsOf(file)];
  if (!stats) return [];
  if (read.get(key)?.stamp !== stampOf(stats)) {
    const args = ["config", "--file", file, includes ? "--includes" : "--no-includes", "--list", "-z"];
    const listed = stats.isFile() || stats.isSymbolicLink() ? askGit(join(file, ".."), args) : undefined;
    if (read.size > 1000) read.clear();
    read.set(key, { stamp: stampOf(stats), settings: listed === undefined ? undefined : parse(listed) });
  }
  return read.get(key)?.settings;
}

export function configText(settings: readonly Setting[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const lines = settings.map(([key, value]) => {
    const [, section, middle, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    return `[${section}${middle === undefined ? "" : ` ${quote(middle)}`}]\n\t${name} = ${quote(value)}\n`;
  });
  return lines.join("");
}

export function publicSettings(settings: readonly Setting[]): Setting[] {
  // The middle of a key is a name of the user's, such as that of a branch.
  const isShown = ([key, value]: Setting): boolean =>
    SHOWN.test(key) &&
    !NOT_SHOWN.test(key.replace(/\..*\./s, ".")) &&
    !(key.startsWith("alias.") && CREDENTIAL.test(value));
  return settings.filter(isShown).map(([key, value]) => [withoutCredentials(key), withoutCredentials(value)]);
}

/**
 * What a command sees of the config of the git folder at `folder`. It leaves out:
 * - Settings such as `diff.orderFile` with an absolute path, since a repository from an archive could name any file.
 * - A submodule's `core.worktree`, which `git submodule update` would fail to write again. Git finds the folder without it.
 */
export function repositorySettings(folder: string, settings: readonly Setting[]): Setting[] {
  const isLeftOut = ([key, value]: Setting): boolean =>
    key === "core.worktree"
      ? repositoryAt(resolve(folder, value))?.own === folder
      : key.endsWith("file") && NAMES_PATH.test(key) && /^[~/]/.test(value);
  return publicSettings(settings.filter((setting) => !isLeftOut(setting)));
}

const withHome = (path: string): string => path.replace(/^~(?=\/)/, homedir());

/** The user's system and global settings as they apply in `root`, with what `includeIf` adds there. */
export function personalSettings(root: string): Setting[] {
  const listed = askGit(root, ["config", "--list", "--show-scope", "-z"]) ?? "";
  const personal = [...listed.matchAll(/(\w+)\0([^\0]*\0)/g)].filter(
    ([, scope]) => scope === "system" || scope === "global",
  );
  const settings = parse(personal.map(([, , setting]) => setting).join(""));
  // A command has another home folder.
  return settings.map(([key, value]) => [key, NAMES_PATH.test(key) ? withHome(value) : value]);
}

const lastValue = (settings: readonly Setting[], key: string): string | undefined =>
  settings.findLast(([each]) => each === key)?.[1];

/** The hooks and lists that the user has for all repositories. */
export function personalPaths(personal: readonly Setting[]): string[] {
  return personal.flatMap(([key, path]) => (NAMES_PATH.test(key) && isAbsolute(path) ? path : []));
}

/** The text of the ignore list or the attributes that apply beside a repository's own. */
export function personalFile(
  kind: "ignore" | "attributes",
  top: string,
  personal: readonly Setting[],
  own: readonly Setting[],
): string {
  const key = kind === "ignore" ? "core.excludesfile" : "core.attributesfile";
  // A repository that came in an archive could name any file of the user's, and so have it shown.
  const named = [lastValue(own, key)].find((file) => file && /ignore|exclude|attr/i.test(basename(file)));
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", kind);
  return textOf(resolve(top, withHome(named ?? lastValue(personal, key) ?? usual))).replace(/^\uFEFF/, "");
}

export const DEFAULT_SETTINGS: readonly Setting[] = [
  ["user.name", "Convoke"],
  ["user.email", "agent@convoke.invalid"],
  ["safe.directory", "*"],
];

/** What holds in the sandbox whatever the config files say. `all` is what they do say. */
export function forcedSettings(all: readonly Setting[]): Setting[] {
  const has = (key: string): boolean => all.some(([each]) => each === key);
  // A filter's program may be out of reach. Git must then fail, and not store the unfiltered text.
  const filters = new Set(all.flatMap(([key]) => /^(filter\..*)\.(?:clean|process)$/.exec(key)?.[1] ?? []));
  return [
    ...[...filters].flatMap((filter): Setting[] => [
      [`${filter}.required`, "true"],
      ...(has(`${filter}.smudge`) ? [] : [[`${filter}.smudge`, "cat"] as const]),
    ]),
    // A hidden file reads to git as what the index holds. With no entry there, adding it fails.
    ["filter.hidden.clean", "git cat-file blob :%f"],
    ["filter.hidden.smudge", "cat"],
    ["filter.hidden.required", "true"],
    // The keys for signing are out of reach.
    ["commit.gpgsign", "false"],
    ["tag.gpgsign", "false"],
    // Upkeep in the background would be killed with the command.
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
  ];
}
