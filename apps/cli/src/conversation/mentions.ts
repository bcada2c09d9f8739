// `@path` in a message sends that file with it.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type ContentPart, type ToolContext, type ToolOutput, textOf } from "@convoke/core";
import { isInside, nameFrom } from "@convoke/core/files";
import { escapeNotices, messageOf, plainLine } from "@convoke/core/helpers";
import { type Setup, userFolder } from "@convoke/runtime";
import { pathPolicy, readFileTool } from "@convoke/tools";
import { readAttachment } from "../attach.js";
import { inform } from "../output.js";
import type { ChatState, InputOptions } from "./types.js";

/** Not after a letter or digit of ASCII, as in an e-mail address. Chinese puts no space before it. */
const MENTION = /(?<![\w.@/\\-])@(?:"([^"\n]{1,1024})"|((?:\\ |[^\s"`]){1,1024}))/g;
/** Where a sentence may go on after a path. */
const AFTER_PATH = /[,;:!?)\]}'#]|\.(?![\w/])|(?<=\p{ASCII})\P{ASCII}|(?=\P{ASCII})\p{P}/gu;
const LINES = /^(?:#L?|:)([1-9]\d{0,8})(?:-L?(\d{1,9}))?/;
const IMAGE = /\.(?:png|jpe?g|gif|webp)$/i;
const MOST_FILES = 50;
const MOST_ENTRIES = 200;

export interface Mention {
  /** Absolute. */
  readonly path: string;
  readonly offset?: number;
  readonly limit?: number;
}

/** The folder in which this user's agents work. */
export function folderOf({ runtime: { layout }, key, flags }: ChatState): string {
  const own = layout && userFolder(layout, key.userId);
  return realpathSync.native(own && existsSync(own) ? own : flags.workspace);
}

function linesOf(suffix: string): Omit<Mention, "path"> {
  const [, first, last = first] = LINES.exec(suffix) ?? [];
  return first ? { offset: Number(first), limit: Math.max(1, Number(last) - Number(first) + 1) } : {};
}

/** The mentions that name something that exists. Any other, such as `@types/node`, is only text. */
export function findMentions(text: string, root: string): Mention[] {
  const words = new Set(
    [...text.matchAll(MENTION)].map(([, quoted, bare = ""]) => quoted ?? bare.replaceAll("\\ ", " ")),
  );
  return [...words].flatMap((word) => {
    const ends = [word.length, ...[...word.matchAll(AFTER_PATH)].map(({ index }) => index).reverse()];
    const pathTo = (end: number): string => resolve(root, word.slice(0, end).replace(/^~(?=\/)/, homedir()));
    const end = ends.find((each) => each > 0 && existsSync(pathTo(each)));
    return end ? { path: pathTo(end), ...linesOf(word.slice(end)) } : [];
  });
}

const nameOf = (root: string, path: string): string => nameFrom(root, path) || ".";

export const tagged = (tag: string, attribute: string, value: string, text: string): ContentPart => ({
  type: "text",
  text: escapeNotices(`<${tag} ${attribute}=${JSON.stringify(value)}>\n${text}\n</${tag}>`),
  attached: true,
});

/** Says why the lead may not be shown a path. A link counts under both its names. */
export async function whyWithheld(path: string, root: string, { mayRead }: Setup): Promise<string | undefined> {
  const real = existsSync(path) ? realpathSync.native(path) : path;
  const names = [path, real].map((each) => nameOf(root, each));
  const { isSecret } = await pathPolicy(root);
  if (names.some(isSecret)) return "it may hold secrets";
  return names.every((name) => mayRead(name)) ? undefined : "a rule keeps agents from reading it";
}

async function read(mention: Mention, root: string, setup: Setup, typed: boolean): Promise<readonly ContentPart[]> {
  const { path, ...lines } = mention;
  const real = realpathSync.native(path);
  const why = await whyWithheld(path, root, setup);
  if (why) throw new Error(`${why}.`);
  if (!isInside(root, real)) {
    // Screenshots are seldom in the workspace.
    if (typed && IMAGE.test(path) && IMAGE.test(real)) return [await readAttachment(real)];
    throw new Error("it is outside the workspace.");
  }
  const name = nameOf(root, real);
  if (statSync(real).isDirectory()) {
    const names = readdirSync(real, { withFileTypes: true })
      .filter((entry) => setup.mayRead(nameOf(root, join(real, entry.name))))
      .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""));
    const more = names.length > MOST_ENTRIES ? [`…and ${names.length - MOST_ENTRIES} more`] : [];
    return [tagged("folder", "path", name, [...names.sort().slice(0, MOST_ENTRIES), ...more].join("\n"))];
  }
  const context = { signal: new AbortController().signal } as ToolContext;
  const tool = readFileTool({ workspace: root });
  const { content } = (await tool.execute({ path: name, ...lines }, context)) as ToolOutput;
  return [
    tagged("file", "path", name, textOf(content) || "(attached)"),
    ...content.filter(({ type }) => type !== "text"),
  ];
}

/**
 * Reads the files as the lead's `read_file` would. One that is refused is left out with a warning, since the message may
 * only be about it. `typed` is false for mentions that a command's file makes, which reach nothing outside the workspace.
 */
export async function readMentions(
  chat: ChatState,
  mentions: readonly Mention[],
  { onWarning = (message) => inform(`warning: ${message}`) }: InputOptions,
  typed = true,
): Promise<ContentPart[]> {
  if (mentions.length === 0) return [];
  const [root, setup] = [folderOf(chat), await chat.setup()];
  const unique = [...new Map(mentions.map((mention) => [JSON.stringify(mention), mention])).values()];
  if (unique.length > MOST_FILES) onWarning(`Only the first ${MOST_FILES} files that the message names were sent.`);
  const parts: ContentPart[] = [];
  for (const mention of unique.slice(0, MOST_FILES)) {
    try {
      parts.push(...(await read(mention, root, setup, typed && !chat.piped)));
    } catch (error) {
      onWarning(`@${plainLine(nameOf(root, mention.path), 200)} was not sent: ${messageOf(error)}`);
    }
  }
  return parts;
}
