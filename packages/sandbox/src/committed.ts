// A command can put a steering file into a commit or the index without touching the file itself. A person's own `git
// stash` or `git switch` would then bring it out, and it would look like their edit. So that version is marked as
// unaccepted.
import { hash } from "node:crypto";
import { basename, dirname, join, resolve } from "node:path";
import {
  acceptedFiles,
  type Digest,
  digestOfFile,
  steeringLog as log,
  nameFrom,
  steeringTestFor,
  type UnacceptedChange,
} from "@convoke/core/files";
import { blobText, type GitChanges, type GitStart, type GitVersion, recordAgentCommits } from "./history.js";
import { isWithin } from "./paths.js";
import type { Area } from "./scan.js";
import { keptDigestOf } from "./steering.js";

/** What the file would hold once git had written it, with either line end. */
function digestsOf(top: string, { name, id, isLink }: GitVersion): Digest[] {
  if (id === null) return [null];
  const text = blobText(top, id);
  if (text === undefined) return [];
  const ofText = (each = ""): string[] => [each, each.replace(/\r?\n/g, "\r\n")].map((form) => hash("sha256", form));
  if (!isLink) return ofText(text);
  const target = resolve(top, dirname(name), text);
  return [digestOfFile(target), ...ofText(blobText(top, `HEAD:${nameFrom(top, target)}`))];
}

/** Marks the steering files that a command put into git as unaccepted. Returns those that another program would run. */
export function markCommittedUnaccepted(
  area: Area,
  git: GitStart,
  { commits, committed, staged }: GitChanges,
): string[] {
  recordAgentCommits(git.top, commits);
  const steers = ({ name, id, isLink }: GitVersion): boolean => {
    const path = join(git.top, name);
    const inner = nameFrom(area.path, path);
    if (!isWithin(path, area.path)) return false;
    const test = steeringTestFor(inner);
    return (
      area.rules.kindOf(inner) === "steering" || Boolean(test && id && (isLink || test(blobText(git.top, id) ?? "")))
    );
  };
  const versions = new Map([...staged, ...committed].filter(steers).map((each) => [`${each.id} ${each.name}`, each]));
  if (versions.size === 0) return [];

  const inCommits = new Set(committed);
  const { pathOf } = acceptedFiles(area.path);
  const run = new Set<string>();
  for (const version of versions.values()) {
    const path = join(git.top, version.name);
    const [name, digests] = [nameFrom(area.path, path), digestsOf(git.top, version)];
    const inUse = pathOf(name);
    const accepted = inUse === path ? keptDigestOf(area, name) : inUse === undefined ? null : basename(inUse);
    // What git has written out already has been reviewed as a change to the file.
    if (digests.includes(accepted) || (!inCommits.has(version) && digests.includes(digestOfFile(path)))) continue;
    for (const left of digests)
      log.write(log.committed(area.path, name, left), { name, left, accepted } satisfies UnacceptedChange);
    if (version.id && area.rules.isRunByOthers?.(name)) run.add(name);
  }
  return [...run];
}
