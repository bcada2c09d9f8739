// Modules, MCP servers and the shell of command files run outside the sandbox, hooks judge calls, and agents can edit
// the code of them all. People leave `--trust` on in scripts, so code that changes while agents are running is recorded
// as an unaccepted change, which `--trust` does not cover.
import { randomUUID } from "node:crypto";
import { readFileSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import type { Plugin, Tool } from "@convoke/core";
import {
  acceptedFiles,
  isInside,
  steeringLog as log,
  nameFrom,
  stateFolder,
  type UnacceptedChange,
  unlessItFails,
} from "@convoke/core/files";
import type { TrustItem } from "@convoke/core/services";
import { isDead, type ProcessIdentity, thisProcess } from "@convoke/core/stores";

export interface CodeSource {
  /** The workspace. Without one, there is no code to watch. */
  readonly root?: string;
  /** All of the workspace that needs trust and may run code, as it is now. */
  trustItems(): Promise<TrustItem[]>;
  readonly trust: { missing(items: readonly TrustItem[]): TrustItem[] };
}

/** The state of the code before agents could write. It is stored on disk, so that a crash does not lose it. */
interface Snapshot {
  readonly holder: ProcessIdentity;
  /** The files' digests, by real path. */
  readonly files: Readonly<Record<string, string>>;
}

interface Watch {
  /** Where the snapshot is stored. Other processes bring it up to date. */
  readonly file: string;
  readonly snapshot: Snapshot;
}

const canWrite = ({ readOnly, group, name }: Tool): boolean =>
  !readOnly && (group === "file" || group === "shell" || name === "merge_work" || name.startsWith("mcp__"));

const snapshotsOf = (root: string): string => join(stateFolder(realpathSync.native(root)), "code");
const codeOf = (items: readonly TrustItem[]): NonNullable<TrustItem["code"]> =>
  items.flatMap(({ code, scripts }) => code ?? scripts ?? []);
/** Lists the files among these items' code that have an unaccepted change. */
export function unacceptedCode(root: string, items: readonly TrustItem[]): string[] {
  const code = codeOf(items);
  if (code.length === 0) return [];
  const pending = new Set(acceptedFiles(root).pending.map(({ name }) => name));
  const base = realpathSync.native(root);
  return [...new Set(code.map(({ path }) => nameFrom(base, path)))].filter((name) => pending.has(name));
}

function snapshotOf(items: readonly TrustItem[], holder: ProcessIdentity): Snapshot {
  const code = codeOf(items);
  // Copies are kept so that a change can be shown as a diff. Installed packages have too many files for that.
  for (const { path } of code) {
    const bytes = !path.includes(`${sep}node_modules${sep}`) && unlessItFails(() => readFileSync(path));
    if (bytes) log.keep(bytes);
  }
  return { holder, files: Object.fromEntries(code.map(({ path, sha256 }) => [path, sha256])) };
}

/** Records an unaccepted change for each file of `untrusted` that differs from the snapshot. */
function compare(root: string, { files }: Snapshot, untrusted: readonly TrustItem[]): void {
  const alwaysUsed = new Set(codeOf(untrusted.filter(({ onDemand }) => !onDemand)).map(({ path }) => path));
  for (const { path, sha256: left } of codeOf(untrusted)) {
    if (files[path] === left) continue;
    // A hoisted package lies above the workspace.
    let top = realpathSync.native(root);
    while (!isInside(top, path) && dirname(top) !== top) top = dirname(top);
    const name = nameFrom(top, path);
    const before = log.read<UnacceptedChange>(log.change(top, name));
    if (before?.left === left) continue;
    const accepted = before && before.left === files[path] ? before.accepted : (files[path] ?? null);
    const change: UnacceptedChange = { name, left, accepted, isCode: true, onDemand: !alwaysUsed.has(path) };
    if (accepted !== left) log.write(log.change(top, name), change);
  }
}

/**
 * Records code that has changed during the runs of other processes, whether those are still running or have crashed.
 */
export async function noteCodeChanges({ root, trustItems, trust }: CodeSource): Promise<void> {
  if (root === undefined) return;
  const files = log.list(snapshotsOf(root));
  if (files.length === 0) return;
  const [items, self] = [await trustItems(), thisProcess()];
  for (const file of files) {
    const snapshot = log.read<Snapshot>(file);
    if (!snapshot) continue;
    compare(root, snapshot, trust.missing(items));
    // A snapshot from another machine or an earlier boot is deleted, since its process cannot be checked. If that
    // process is alive, it has the snapshot in memory too.
    if (snapshot.holder.place !== self.place || isDead(snapshot.holder, self)) rmSync(file, { force: true });
    else log.write(file, snapshotOf(items, snapshot.holder));
  }
}

/**
 * Watches the workspace's code for changes, from the first tool call that can write a file until the last run has
 * ended.
 */
export function watchCode({ root, trustItems, trust }: CodeSource): Plugin {
  if (root === undefined) return { name: "code-changes" };
  let runs = 0;
  let watch: Promise<Watch | undefined> | undefined;

  const open = async (): Promise<Watch | undefined> => {
    const items = await trustItems();
    if (!items.some(({ code, scripts }) => code ?? scripts)) return undefined;
    const begun = { file: join(snapshotsOf(root), randomUUID()), snapshot: snapshotOf(items, thisProcess()) };
    log.write(begun.file, begun.snapshot);
    return begun;
  };

  function begin(): Promise<unknown> {
    watch ??= open();
    return watch;
  }

  const end = async (): Promise<void> => {
    const begun = watch;
    watch = undefined;
    // If it could not begin, every call that might have written has failed with the reason.
    const ended = await begun?.catch(() => undefined);
    if (!ended) return;
    const untrusted = trust.missing(await trustItems());
    compare(root, log.read<Snapshot>(ended.file) ?? ended.snapshot, untrusted);
    rmSync(ended.file, { force: true });
  };

  return {
    name: "code-changes",
    async wrapRun(run, next) {
      runs += 1;
      try {
        if (run.agent.checks) await begin();
        return await next();
      } finally {
        runs -= 1;
        if (runs === 0) await end();
      }
    },
    wrapTool: (_run, call, next) => (canWrite(call.tool) ? begin().then(() => next(call)) : next(call)),
  };
}
