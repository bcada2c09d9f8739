// What a command may not leave in place is moved to the state folder, never deleted.
import { randomBytes } from "node:crypto";
import { chmodSync, cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { inHeldFolder, nameFrom, stateFolder } from "@convoke/core/files";
import { quoted, statsOf } from "./paths.js";

export interface Aside {
  /** `why` is a sentence, after which the names are listed. */
  move(path: string, why: string): void;
  copy(path: string, why: string): void;
  /** Reports a change for which there is no file to keep. */
  mention(path: string, why: string): void;
  /** One message for each reason, with the names that it applies to. */
  messages(): string[];
}

/** Does `work` on an entry of a folder that the command may have made read-only, or may swap for a link. */
export function inFolderOf(root: string, path: string, work: (held: string) => void): void {
  const inFolder = (held: string): void => {
    const folder = `${dirname(held)}/.`;
    const mode = statsOf(folder)?.mode ?? 0o700;
    if (!(mode & 0o200)) chmodSync(folder, mode | 0o200);
    try {
      work(held);
    } finally {
      if (!(mode & 0o200)) chmodSync(folder, mode);
    }
  };
  inHeldFolder(path.startsWith(`${root}/`) ? root : "/", path, inFolder, { create: true });
}

export function setAside(workspace: string, root: string): Aside {
  const stamp = `${new Date().toISOString().slice(0, 19).replaceAll(":", "")}-${randomBytes(2).toString("hex")}`;
  const folder = join(stateFolder(workspace), "aside", stamp);
  const names = new Map<string, string[]>();
  const kept = new Set<string>();
  const mention = (path: string, why: string): void =>
    void names.set(why, [...(names.get(why) ?? []), nameFrom(root, path)]);

  function keep(path: string, why: string, transfer: (from: string, to: string) => void): void {
    mention(path, why);
    if (!statsOf(path)) return;
    kept.add(why);
    const to = join(folder, nameFrom(root, path).replaceAll("../", ""));
    mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    inFolderOf(root, path, (from) => transfer(from, to));
  }
  const copy = (from: string, to: string): void => cpSync(from, to, { recursive: true, verbatimSymlinks: true });

  return {
    mention,
    copy: (path, why) => keep(path, why, copy),
    move: (path, why) =>
      keep(path, why, (from, to) => {
        try {
          renameSync(from, to);
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
          const stats = statsOf(from);
          // A pipe or a socket holds nothing.
          if (!stats?.isFIFO() && !stats?.isSocket()) copy(from, to);
          rmSync(from, { recursive: true });
        }
      }),
    messages: () =>
      [...names].map(
        ([why, each]) => `${why}: ${quoted(each)}.${kept.has(why) ? ` What was there is kept in ${folder}.` : ""}`,
      ),
  };
}
