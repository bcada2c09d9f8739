// Which of a command's changes to steering files are put back or moved aside. All others wait for a person.
import { existsSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ifPresent, nameFrom, repositoryAround, steeringLog } from "@convoke/core/files";
import { type Aside, inFolderOf } from "./aside.js";
import { type GitStart, type History, historyOf, linesOf } from "./history.js";
import { isWithin, statsOf, textOf } from "./paths.js";
import type { Area } from "./scan.js";
import { type Entries, type Entry, versionOf } from "./steering.js";

export interface Changes {
  readonly workspace: string;
  readonly area: Area;
  readonly before: Entries;
  readonly after: Entries;
  readonly git?: GitStart;
  /** Whether there is reason to take the change for a person's. It is then never undone. */
  mayBeUsersChange(name: string): boolean;
  /** Whether the file was accepted, and its name appears in the command's text. */
  isMentioned(name: string): boolean;
}

const CONFLICT_MARK = /^(?:<{7}|={7}|>{7}|\|{7})(?: |$)/;

const contentOf = ({ link, found }: Entry): string => link ?? textOf(steeringLog.copy(found ?? "none"));

/** Whether a text is one of `versions`, or with `merged` whether each of its lines comes from one of them. */
function comesFrom(text: string, versions: Iterable<string>, merged: boolean): boolean {
  const lines = linesOf(text);
  const unseen = new Set(lines.filter((line) => !CONFLICT_MARK.test(line)));
  for (const version of versions) {
    if (linesOf(version).join("\n") === lines.join("\n")) return true;
    for (const line of linesOf(version)) unseen.delete(line);
    if (merged && unseen.size === 0) return true;
  }
  return false;
}

function putBack(root: string, name: string, { found, link, mode = 0o644 }: Entry): void {
  inFolderOf(root, join(root, name), (path) => {
    if (link !== undefined) symlinkSync(link, path);
    else writeFileSync(path, readFileSync(steeringLog.copy(found as string)), { flag: "wx", mode: mode & 0o777 });
  });
}

export function undoChanges(
  { workspace, area, before, after, git, mayBeUsersChange, isMentioned }: Changes,
  aside: Aside,
): void {
  const { path: root, rules } = area;
  const old = new Map(Object.entries(before).filter(([, entry]) => versionOf(entry)));
  const now = new Map(Object.entries(after));
  const changed = [...new Set([...old.keys(), ...now.keys()])].sort().filter((name) => {
    const [was, is] = [old.get(name), now.get(name)];
    return !was?.isAlias && !is?.isAlias && versionOf(was) !== versionOf(is) && !mayBeUsersChange(name);
  });

  const inGit = (name: string): string => nameFrom(git?.top ?? root, join(root, name));
  let history: History | undefined;
  function historyNow(): History | undefined {
    if (git) history ??= historyOf(git, changed.map(inGit));
    return history;
  }
  function* earlierTexts(name: string, which: "all" | "persons"): Generator<string> {
    for (const file of steeringLog.list(steeringLog.versions(workspace, name)))
      yield textOf(steeringLog.copy(basename(file)));
    yield* historyNow()?.textsOf(inGit(name), which) ?? [];
  }
  const isRun = (name: string): boolean => Boolean(rules.isRunByOthers?.(name));

  /**
   * A link to a folder would make all in that folder steer, and one out of the root leads to what is not watched. A
   * link to nothing would stop every later run, and one in `agents/` could lead our records elsewhere.
   */
  function isRiskyLink(name: string, { link, found }: Entry): boolean {
    if (link === undefined || (rules.kindOf(name) === "secret" && !name.startsWith("agents/"))) return false;
    return found === null || !isWithin(ifPresent(() => realpathSync(join(root, name))) ?? "", root);
  }

  /** The same file was there before under another path: its folder has been moved or copied. */
  const isMoved = (name: string, is: Entry): boolean =>
    name.includes("/") &&
    [...old].some(
      ([other, was]) =>
        versionOf(was) === versionOf(is) && basename(other) === basename(name) && isRun(other) === isRun(name),
    );

  function mayBeRemoved(name: string, was: Entry): boolean {
    // Its whole folder was removed or renamed.
    if (!statsOf(dirname(join(root, name)))) return true;
    // Without its link, the target would no longer be secret.
    if (rules.kindOf(name) === "secret") return false;
    if (!isMentioned(name)) return true;
    const isRemovedByGit = historyNow()?.isTracked(inGit(name)) === false;
    return isRemovedByGit && (was.link === undefined || comesFrom(was.link, earlierTexts(name, "all"), false));
  }

  function mayStay(name: string, is: Entry, was: Entry | undefined): boolean {
    if (was && rules.kindOf(name) === "secret") return false;
    const text = contentOf(is);
    if (isRun(name) || isRiskyLink(name, is)) {
      return (
        (!was && isMoved(name, is)) ||
        comesFrom(text, earlierTexts(name, "persons"), is.link === undefined && text.trim() !== "")
      );
    }
    // The file was writable at the time, so if the command does not name it, a person may have changed it.
    if (!was || !isMentioned(name)) return true;
    // The history of a nested repository was not recorded.
    if (repositoryAround(dirname(join(root, name))) !== git?.top) return true;
    const kept = new Set(linesOf(contentOf(was)));
    return comesFrom(
      text,
      earlierTexts(name, "all"),
      linesOf(text).some((line) => !kept.has(line)),
    );
  }

  for (const name of changed) {
    const [was, is] = [old.get(name), now.get(name)];
    if (is ? mayStay(name, is, was) : mayBeRemoved(name, was as Entry)) continue;
    if (!was) aside.move(join(root, name), "Another program would run or follow these, so they were moved aside");
    else if (was.link !== undefined || existsSync(steeringLog.copy(was.found as string))) {
      aside.move(
        join(root, name),
        "Commands may not change what steers agents or hides secrets, so these were put back",
      );
      putBack(root, name, was);
    }
  }
}
