// The names of files that are secret or that steer agents. The file tools and the sandbox both use these lists.

export const ENV_FILE = /(?:^|\/)\.env(?![^/]*[._-](?:example|sample|template)(?:\/|$))/;

const KEY_FILES = [
  String.raw`\.env[^/]*|[^/]*\.env|\.dev\.vars[^/]*`,
  String.raw`(?:[^/]*[._-])?id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*|\.(?:bak|old))?`,
  String.raw`[^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|tfstate(?:\.backup)?|tfvars)`,
  String.raw`\.(?:npmrc|yarnrc\.yml|pypirc|pgpass|my\.cnf|htpasswd|s3cfg|boto|dockercfg|vault-token|gitconfig|git-credentials[^/]*)`,
  String.raw`[._]netrc|kubeconfig|\.ssh|\.aws|\.azure|\.gnupg|\.kube|\.docker\/config\.json|\.config\/(?:git|gh|gcloud)`,
  String.raw`(?:[^/]*[._-])?(?:credentials|secrets?)\.(?:json|ya?ml|toml)|\.cargo\/credentials|\.secrets`,
  // Among translations, it holds the words of a log-in page.
  String.raw`(?<!(?:^|/)(?:locales?|langs?|i18n|translations|messages)/[a-z]{2}(?:[_-][a-z]{2,4})?/)auth\.json`,
  String.raw`(?:client[_-]secret|service[_-]?account)[^/]*\.json`,
];
const KEY_FILE = new RegExp(
  String.raw`(?:^|/)(?!(?:[^/]*[._-])?(?:example|sample|template)(?:\.env|\.json|\.ya?ml|\.toml|\.tfvars)?(?:/|$))` +
    `(?:${KEY_FILES.join("|")})(?=/|$)`,
);

/**
 * Counts the path segments up to the first file or folder whose name is usual for keys, or returns 0. `folded` comes
 * from `foldPath`.
 */
export function stepsToKeyFile(folded: string): number {
  const match = KEY_FILE.exec(folded);
  return match ? folded.slice(0, match.index + match[0].length).split("/").length : 0;
}

/**
 * Key-like names in these folders are not the user's secrets: packages ship test keys and certificate lists, and a git
 * branch may have any name.
 */
export const THIRD_PARTY_FOLDER = /(?:^|\/)(?:node_modules|site-packages|\.git)\//;

export const BARE_CONFIG = /(?:^|\/)[^/]+\.git\/config$/;
export const RECORDS = /(?:^|\/)agents\/[^/]+\/(?=(?:sessions|tasks)(?:\/|$))/;

/** Other products run the code or commands in these paths without being asked to. */
const RUN_AT_THE_ROOT = [
  ...[".mcp.json", ".husky", ".claude/hooks", ".claude/settings.json", ".claude/settings.local.json"],
  ...["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
  ...[".opencode/plugin", ".opencode/plugins", ".opencode/tool", ".opencode/tools"],
  ...[".gemini/settings.json", ".codex/config.toml", ".codex/hooks.json", ".cursor/hooks.json", ".cursor/mcp.json"],
  ".github/hooks",
];
const RUN_AT_ANY_DEPTH = [".mcp.json", ".claude/settings*.json"];
const RUN_IN_HOME =
  /^\.(?:bash(?:rc|_profile|_login|_logout)|profile|z(?:shrc|shenv|profile|login)|gitconfig|ssh|config)$/;

/** These paths steer agents when they are at the root. For a folder, that covers everything in it. */
export const STEERING = [
  ...["AGENTS.md", "convoke.json", "MEMORY.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"],
  ...[".claude/agents", ".claude/skills", ".claude/commands", ".claude/workflows", ".claude/CLAUDE.md"],
  ...[".github/agents", ".gemini/agents", ".opencode/agent", ".opencode/agents", ".codex/agents"],
  ...[".agents/skills", ".codex/skills", ".github/skills", ".gemini/skills", ".cursor/skills"],
  ...[".opencode/skills", ".opencode/skill", ".claude/rules", ".github/copilot-instructions.md"],
  ...RUN_AT_THE_ROOT,
];

/**
 * A project may use these folder names for its own code, so only the files in them that Convoke reads count as
 * steering.
 */
export const SHARED_FOLDERS = ["subagents", "skills", "memory", "workflows", "commands"];

/** Hidden entries of the home folder that agents may read: version managers, and what any repository has at its top. */
const OPEN_IN_HOME = /^\.(?:nvm|volta|asdf|pyenv|rbenv|rustup|sdkman|git|gitignore|github)(?:\/|$)/;

/**
 * Whether a path is among the home folder's settings, where programs keep their keys. `inner` is folded, and relative
 * to the home folder.
 */
export function isPrivateInHome(inner: string): boolean {
  if (!inner.startsWith(".")) return /^(?:library|appdata)(?:\/|$)/.test(inner);
  const meets = (path: string): boolean => `${inner}/`.startsWith(`${path}/`) || path.startsWith(`${inner}/`);
  return !OPEN_IN_HOME.test(inner) && !STEERING.some((path) => meets(path.toLowerCase()));
}

/**
 * These files steer at any depth. On a case-sensitive file system only this spelling counts, since `docs/agents.md` is
 * an ordinary page.
 */
const EXACT_NAMES = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];
const NESTED = ["convoke.json", ".claude/agents", ".claude/skills", "*.git/hooks", ...RUN_AT_ANY_DEPTH];
/** Git takes any folder that has a file of this name for a repository, and obeys the `config` beside it. */
const BARE_HEAD = "HEAD";

/**
 * The entries of a git folder that can run a program or send git to another folder. They count at any depth, for
 * submodules and worktrees.
 */
const GIT_CONFIG = ["config", "config.worktree"];
const GIT_STEERING = ["hooks", "commondir", "gitdir", "alternates"];

function anywhere(globs: readonly string[], flags = ""): RegExp {
  const choices = globs.map((glob) => glob.replaceAll(".", "\\.").replaceAll("*", "[^/]*"));
  return new RegExp(`(?:^|/)(?:${choices.join("|")})(?:/|$)`, flags);
}

const IS_EXACT = anywhere(EXACT_NAMES);
const IS_EXACT_FOLDED = anywhere(EXACT_NAMES, "i");
const IS_NESTED = anywhere(NESTED);
const IS_RUN = anywhere(RUN_AT_ANY_DEPTH);
const IS_GIT_CONFIG = anywhere(GIT_CONFIG);
const IS_GIT_STEERING = anywhere(GIT_STEERING);

export function steersAtAnyDepth(name: string, folded: string, ignoresCase: boolean): boolean {
  if (name === BARE_HEAD || name.endsWith(`/${BARE_HEAD}`)) return true;
  // Published packages ship such files, and installing them must work.
  if (THIRD_PARTY_FOLDER.test(name)) return false;
  return IS_NESTED.test(folded) || (ignoresCase ? IS_EXACT_FOLDED.test(folded) : IS_EXACT.test(name));
}

/** Classifies a path inside a git folder. `inner` is folded, and relative to that folder. */
export function kindInGitFolder(inner: string): "repository" | "git-config" | "steering" | "git-data" {
  if (inner === "") return "repository";
  // A branch may be called `hooks` or `config`.
  if (/^(?:logs\/)?refs\//.test(inner)) return "git-data";
  if (IS_GIT_STEERING.test(inner)) return "steering";
  return IS_GIT_CONFIG.test(inner) ? "git-config" : "git-data";
}

/** Whether another product runs this file. `inHome` is its path from the home folder, if it lies there. */
export function isRunByOthers(folded: string, inHome = ""): boolean {
  return isWithin(folded, RUN_AT_THE_ROOT) || IS_RUN.test(folded) || RUN_IN_HOME.test(inHome);
}

export function isWithin(name: string, places: readonly string[]): boolean {
  return places.some((place) => name.startsWith(place) && (name.length === place.length || name[place.length] === "/"));
}

/**
 * Normalises a path, so that all spellings which some file system treats as one compare equal: case, Unicode forms, the
 * invisible characters of HFS+, and the streams and trailing dots of NTFS. `realpath` cannot do this for a file that
 * does not exist yet.
 */
export function foldPath(name: string): string {
  return name
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .replace(/\p{Cf}|(?<=[^/]):[^/]*/gu, "")
    .replace(/(?<=[^/. ])[. ]+(?=\/|$)/g, "");
}
