// Appends a subfolder's own AGENTS.md to an agent's conversation once the agent works there. The system prompt stays
// the same, and so stays cached.
import { statSync } from "node:fs";
import { isAbsolute, posix } from "node:path";
import {
  type Awaitable,
  type CatalogSource,
  notice,
  type Plugin,
  type RuleFile,
  type Run,
  runState,
  type ToolCall,
} from "@convoke/core";
import {
  type AcceptedFiles,
  INSTRUCTION_FILES,
  ifPresent,
  LOCAL_INSTRUCTIONS,
  nameFrom,
  withImports,
} from "@convoke/core/files";
import { messageOf } from "@convoke/core/helpers";
import type { AccessRules, PathRules, RootOf } from "@convoke/core/services";
import { type LibraryOptions, nameIn, readText, withAcceptedFiles } from "./folder.js";

export interface FolderInstructionsOptions extends LibraryOptions {
  /**
   * Pass `pathRules` from `@convoke/tools`. It makes sure that a file which agents can change is never passed on as
   * instructions.
   */
  pathRules(root: string): Awaitable<PathRules>;
  readonly accessRules?: Pick<AccessRules, "readable" | "denied">;
  /** Supplies the rule files. Each is appended once an agent works on a path that the file names. */
  readonly catalog?: CatalogSource;
  /** Gives a run's root, so that an absolute path in a command can be recognised as one of its folders. */
  readonly rootOf?: RootOf;
}

/** The size limit of one instruction file, which is the same as in Codex. */
const MAX_CHARACTERS = 32 * 1024;
const MAX_WORDS = 200;
/**
 * Folders whose instruction files are not about the project's code: an AGENTS.md there defines an agent or belongs to a
 * skill, and .claude/CLAUDE.md is already in the lead's prompt.
 */
const NON_PROJECT_FOLDERS = /^(?:subagents|\.claude)(?:\/|$)|^(?:\.\w+\/)?skills\//;

/** Returns `a`, `a/b` and `a/b/c` for `a/b/c`, and nothing for a path that leaves the root. */
function foldersTo(path: string): string[] {
  const steps = posix.normalize(path).split("/");
  if (["", ".", ".."].includes(steps[0] ?? "")) return [];
  return steps.filter(Boolean).map((_, index) => steps.slice(0, index + 1).join("/"));
}

/** Matches a path as .gitignore does: a pattern with no slash matches at any depth. */
const matchesPattern = (path: string, pattern: string): boolean =>
  posix.matchesGlob(
    path,
    pattern.replace(/\/$/, "").includes("/") ? pattern.replace(/^\.?\/|\/$/g, "") : `**/${pattern.replace(/\/$/, "")}`,
  );

const isShown = ({ messages }: Run, text: string): boolean =>
  messages.some(
    ({ role, content }) => role === "user" && content.some((part) => part.type === "text" && part.text.includes(text)),
  );

export function folderInstructions(options: FolderInstructionsOptions): Plugin {
  const { root, accessRules, rootOf = () => root } = options;
  const visited = runState(() => new Set<string>());

  async function pathsOf(run: Run, { tool, input }: ToolCall): Promise<string[]> {
    if (!tool.subject || !["file", "search", "shell"].includes(tool.group ?? "")) return [];
    const subject = await tool.subject.of(input, run);
    if (tool.subject.kind === "path") return [subject];
    const words = (subject.match(/[^\s"'=;&|<>()]{1,1000}/g) ?? []).slice(0, MAX_WORDS);
    const own = await rootOf(run);
    return words.flatMap((word, index) => {
      if (isAbsolute(word)) return nameFrom(own, word);
      // A bare word, such as `test` in `npm test`, counts as a folder only after `cd` or a flag that takes one.
      return word.includes("/") || /^(?:cd|pushd|-C|--(?:prefix|dir|cwd))$/.test(words[index - 1] ?? "") ? word : [];
    });
  }

  function filesIn(folder: string, view: AcceptedFiles): string[] {
    const isThere = (name: string): boolean => ifPresent(() => statSync(view.pathOf(name) ?? "").isFile()) ?? false;
    const main = INSTRUCTION_FILES.map((file) => `${folder}/${file}`).find(isThere);
    return [...(main ? [main] : []), ...[`${folder}/${LOCAL_INSTRUCTIONS}`].filter(isThere)];
  }

  async function noticesFor(run: Run, folders: readonly string[], view: AcceptedFiles): Promise<string[]> {
    const files = folders.flatMap((folder) => filesIn(folder, view).map((file) => ({ folder, file })));
    if (files.length === 0) return [];
    const [policy, rules, denied] = await Promise.all([
      options.pathPolicy(root),
      options.pathRules(root),
      accessRules?.denied(run),
    ]);
    const notices: string[] = [];
    for (const { folder, file } of files.filter((each) => rules.kindOf(each.file) === "steering")) {
      try {
        const names = [file, nameIn(policy, await policy.forRead(file))];
        if (((await accessRules?.readable(run, names)) ?? names).length < names.length) continue;
        const whole = (await readText(policy, file, view)).replace(/\r\n?/g, "\n").trim();
        if (!whole) continue;
        const rest = whole.length > MAX_CHARACTERS ? `\n[Read ${file} for the rest.]` : "";
        const text = withImports(file, whole.slice(0, MAX_CHARACTERS).toWellFormed() + rest, {
          root: policy.root,
          view,
          mayRead: (name) => name.startsWith("../") || !(policy.isSecret(name) || denied?.isUnreadable(name)),
          isProtected: (name) => !name.startsWith("../") && rules.kindOf(name) === "steering",
          warn: (from, message) => run.warn(`${from}: ${message}`),
          seen: new Set(),
        });
        const heading = `For work in ${folder}/, follow these too. Where they differ from the project's, these count.`;
        notices.push(notice("instructions", `${heading}\n\n${text}`, { file }));
      } catch (error) {
        run.warn(messageOf(error));
      }
    }
    return notices;
  }

  async function rulesFor(run: Run, visitedPaths: readonly string[]): Promise<string[]> {
    let all: readonly RuleFile[] = [];
    try {
      all = options.catalog?.().ruleFiles ?? [];
    } catch {
      // If the lead's file has become invalid meanwhile, the next turn reports that. This turn continues.
    }
    const rules = all.filter(({ paths }) =>
      paths?.some((pattern) => visitedPaths.some((path) => matchesPattern(path, pattern))),
    );
    const names = rules.map(({ file }) => file);
    const readable = (names.length > 0 && (await accessRules?.readable(run, names))) || names;
    return rules
      .filter(({ file }) => readable.includes(file))
      .map(({ file, text, paths }) => notice("instructions", `For ${paths?.join(", ")}:\n\n${text}`, { file }));
  }

  async function appendInstructions(run: Run, paths: readonly string[]): Promise<void> {
    const folders = paths.filter((path) => !NON_PROJECT_FOLDERS.test(path));
    const ofFolders = await withAcceptedFiles(root, (view) => noticesFor(run, folders, view));
    // The conversation itself shows what the model has been told, which stays right after a fork, a resume, an edit of
    // the file, or a compaction that dropped the notice.
    for (const text of [...ofFolders, ...(await rulesFor(run, paths))]) {
      if (!isShown(run, text)) await run.say(text);
    }
  }

  return {
    name: "folder-instructions",
    async wrapTool(run, call, next) {
      const output = await next(call);
      // An isolated agent works in a folder of its own, which is not part of the project.
      const paths = run.agent.workspace === "isolated" ? [] : await pathsOf(run, call).catch(() => []);
      for (const folder of paths.flatMap(foldersTo)) visited(run).add(folder);
      return output;
    },
    beforeModel(run) {
      const folders = [...visited(run)].sort();
      visited(run).clear();
      return folders.length > 0 ? appendInstructions(run, folders) : undefined;
    },
  };
}
