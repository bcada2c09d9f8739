import { hash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stateHome } from "./state-folder.js";

const factFile = (fact: readonly unknown[]): string =>
  join(stateHome(), "facts", hash("sha256", JSON.stringify(fact)).slice(0, 32));

/**
 * Facts about files that must outlast the process. Each is an empty file named by a digest, so writers need no lock.
 */
export const storedFacts = {
  has: (...fact: readonly unknown[]): boolean => existsSync(factFile(fact)),
  add(...fact: readonly unknown[]): void {
    if (existsSync(factFile(fact))) return;
    mkdirSync(join(stateHome(), "facts"), { recursive: true, mode: 0o700 });
    writeFileSync(factFile(fact), "");
  },
  delete: (...fact: readonly unknown[]): void => rmSync(factFile(fact), { force: true }),
};

/** A unique id of a file or folder on its disk, which stays the same when it is moved. Empty if it is absent. */
export function fileIdOf(path: string): string {
  try {
    const { ino, birthtimeNs } = lstatSync(path, { bigint: true });
    return `${ino}:${birthtimeNs}`;
  } catch {
    return "";
  }
}

const spellingsOf = (path: string): string[] => [path, fileIdOf(path)].filter(Boolean);

/**
 * The files that have been hidden from a command, by their path and their id. They stay hidden, so that no command can
 * bring a secret to light by having git track it, or by moving its folder among installed packages.
 */
export const maskedFiles = {
  has: (path: string): boolean => spellingsOf(path).some((key) => storedFacts.has("masked", key)),
  add(path: string): void {
    for (const key of spellingsOf(path)) storedFacts.add("masked", key);
  },
  delete(path: string): void {
    for (const key of spellingsOf(path)) storedFacts.delete("masked", key);
  },
};

const versionOf = (path: string): string => {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return `${fileIdOf(path)}:${stats?.size}:${stats?.ctimeMs}`;
};

/**
 * The files with a secret's name that an agent made, as in `cp .env.example .env`. They are not secret, until they are
 * changed.
 */
export const agentMade = {
  has: (path: string): boolean => fileIdOf(path) !== "" && storedFacts.has("made", versionOf(path)),
  /** Whether an agent has made an earlier file at this path. */
  hadAt: (path: string): boolean => storedFacts.has("made", path),
  add(path: string): void {
    for (const key of [versionOf(path), path]) storedFacts.add("made", key);
  },
  /** Like `add`, but says nothing of later files at this path. */
  addVersion: (path: string): void => storedFacts.add("made", versionOf(path)),
};
