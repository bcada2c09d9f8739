// Allow, ask or deny for the tools of any framework, from rules written as strings.
import { isAbsolute, resolve, sep } from "node:path";
import { ConvokeError, type ToolRule } from "@convoke/core";
import { nameFrom, realPath } from "@convoke/core/files";
import { builtInNames, parseToolRule } from "@convoke/core/rules";
import { type ApprovalRules, decide, type Verdict } from "./decide.js";
import { adviceOnDenial } from "./filter.js";
import { enforceable, isTotal, showRule, type ToolFacts } from "./match.js";

/** Each rule is a string such as `Bash(git:*)`, or one that is already parsed, such as those of an agent file. */
export interface RuleLists {
  readonly allow?: readonly (string | ToolRule)[];
  readonly ask?: readonly (string | ToolRule)[];
  readonly deny?: readonly (string | ToolRule)[];
  /** The folder from which paths start. Default: the current folder. */
  readonly root?: string;
}

/** Names the arguments that a rule's scope is matched against. A tool has at most one of the three kinds. */
export interface ToolDescription {
  /** The argument that holds a shell command. */
  readonly command?: string;
  /** The argument that holds a file's path, or several, as for a move. */
  readonly path?: string | readonly string[];
  /** The argument that holds a URL. */
  readonly url?: string;
  /** It changes nothing, so it needs no allow rule, except for a path outside `root`. */
  readonly readOnly?: boolean;
}

export interface ToolRulesOptions extends RuleLists {
  /** By name. A tool that is not listed asks unless a rule allows it, and no scope can be checked for it. */
  readonly tools?: Readonly<Record<string, ToolDescription>>;
}

export interface CallVerdict extends Verdict {
  /** For a denial: why, in words for the model. */
  readonly reason?: string;
}

export interface ToolRules {
  /** Judges one call, given the arguments that the model wrote. */
  check(toolName: string, input: unknown): Promise<CallVerdict>;
  /** Leaves out the tools of which every call would be denied, so that the model is not shown them. */
  filter<Tools extends Readonly<Record<string, unknown>>>(tools: Tools): Record<string, Tools[keyof Tools]>;
  /** `check` in the form of the AI SDK's `toolApproval` option. */
  toolApproval(options: {
    readonly toolCall: { readonly toolName: string; readonly input: unknown };
  }): Promise<"not-applicable" | "user-approval" | { type: "denied"; reason?: string }>;
}

const KINDS = ["command", "path", "url"] as const;

/** Parses lists of rules, for `decide`, `approvals` and `toolFilter`. Throws `invalid_input` for a malformed one. */
export function parseRules({ allow, ask, deny, root = "." }: RuleLists): ApprovalRules {
  const parse = (rules: RuleLists["allow"], denial: boolean): ToolRule[] | undefined =>
    rules?.map((rule) => (typeof rule === "string" ? parseToolRule(rule, { denial }) : rule));
  return { allow: parse(allow, false), ask: parse(ask, true), deny: parse(deny, true), root: resolve(root) };
}

function factsOf(name: string, description: ToolDescription = {}): ToolFacts {
  const [kind, another] = KINDS.filter((each) => description[each] !== undefined);
  if (another) {
    throw new ConvokeError("invalid_input", `The tool "${name}" has both "${kind}" and "${another}". Keep one.`);
  }
  const { readOnly } = description;
  // A tool named `bash` or `readFile` is the one that `Bash(...)` or `Read(...)` means.
  const builtIn = kind && builtInNames(name);
  const aliases = builtIn?.length === 1 ? builtIn : [];
  return { name, aliases, readOnly, needsApproval: !readOnly, subject: kind && { kind } };
}

/** The real paths, from `root`, that a tool may open. Node's `resolve` and the system disagree on `..` after a link. */
function realPathsOf(path: string, root: string): (string | undefined)[] {
  const spellings = [resolve(root, path), isAbsolute(path) ? path : `${root}${sep}${path}`];
  return spellings.map(realPath).map((real) => real && nameFrom(realPath(root) ?? root, real));
}

/** What a call acts on. Undefined stands for an argument that cannot be read, which no allow rule's scope covers. */
function subjectsOf(input: unknown, { command, path, url }: ToolDescription, root: string): (string | undefined)[] {
  const subjects = [command ?? path ?? url ?? []].flat().flatMap((key) => {
    const value = (input as Record<string, unknown> | null | undefined)?.[key];
    if (typeof value !== "string") return [undefined];
    if (path !== undefined) return realPathsOf(value, root);
    return [url === undefined ? value : URL.parse(value)?.href];
  });
  return subjects.length > 0 ? [...new Set(subjects)] : [undefined];
}

const isOutside = (path: string | undefined): boolean =>
  path === undefined || path.split("/")[0] === ".." || isAbsolute(path);

/** Deny beats ask, and ask beats allow. A call that no rule covers asks, unless its tool is `readOnly`. */
export function createToolRules({ tools = {}, root = ".", ...lists }: ToolRulesOptions): ToolRules {
  const folder = resolve(root);
  const rules = parseRules({ ...lists, root: folder });
  const described = new Map(Object.entries(tools).map(([name, each]) => [name, factsOf(name, each)]));
  const toolNamed = (name: string): ToolFacts => described.get(name) ?? factsOf(name);

  async function check(toolName: string, input: unknown): Promise<CallVerdict> {
    const tool = toolNamed(toolName);
    const verdicts = await Promise.all(
      subjectsOf(input, tools[toolName] ?? {}, folder).map((subject) => {
        const leavesRoot = tool.subject?.kind === "path" && isOutside(subject);
        return decide(rules, leavesRoot ? { ...tool, needsApproval: true } : tool, subject);
      }),
    );
    const rule = verdicts.find(({ effect }) => effect === "deny")?.rule;
    if (!rule) return verdicts.find(({ effect }) => effect === "ask") ?? { effect: "allow" };
    return { effect: "deny", rule, reason: `Not run: a rule denies ${showRule(rule)}. ${adviceOnDenial(rule, tool)}` };
  }

  const isAlwaysDenied = (name: string): boolean =>
    rules.deny?.some((rule) => isTotal(enforceable(rule, toolNamed(name), folder))) ?? false;

  return {
    check,
    filter: (pool) => Object.fromEntries(Object.entries(pool).filter(([name]) => !isAlwaysDenied(name))) as never,
    async toolApproval({ toolCall }) {
      const { effect, reason } = await check(toolCall.toolName, toolCall.input);
      if (effect === "deny") return { type: "denied", reason };
      return effect === "ask" ? "user-approval" : "not-applicable";
    },
  };
}
