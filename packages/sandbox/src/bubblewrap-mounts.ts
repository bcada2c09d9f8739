import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isFile } from "@convoke/core/files";
import { isWithin, statsOf } from "./paths.js";
import type { Mount, SandboxContext } from "./sandbox.js";
import { toolchainFolders } from "./toolchains.js";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"];
/** Not all of /etc: it holds keys too, and root could read every one. */
const IN_ETC =
  /^(?:alternatives|ld\.so\..*|passwd|group|hosts|nsswitch\.conf|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|fonts|ca-certificates|crypto-policies|java.*|perl|php|python.*|R|texmf|ImageMagick.*)$/;
const CERTIFICATES = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/certs",
  "pki/tls/cert.pem",
];

/** The arguments of bubblewrap that make one mount. */
export interface Step {
  readonly at: string;
  readonly args: readonly string[];
}

const readOnly = (at: string): Step => ({ at, args: ["--ro-bind-try", at, at] });
const blank = (at: string): Step => ({ at, args: ["--tmpfs", at] });

const inEtc = (): string[] =>
  [...readdirSync("/etc").filter((name) => IN_ETC.test(name)), ...CERTIFICATES].map((name) => `/etc/${name}`);

/** The files of the system that every command gets a copy of. Bubblewrap makes a copy far quicker than a mount. */
export const systemFiles = (): string[] => inEtc().filter(isFile);

/** The folders that every command of a sandbox may read. */
export function systemMounts({ workspace }: SandboxContext): Step[] {
  const system = [...SYSTEM, ...inEtc().filter((path) => !isFile(path))].filter(existsSync).map((at) => {
    const isLink = SYSTEM.includes(at) && statsOf(at)?.isSymbolicLink();
    return isLink ? { at, args: ["--symlink", readlinkSync(at), at] } : readOnly(at);
  });
  const inSystem = (path: string): boolean => SYSTEM.some((folder) => isWithin(path, folder));
  // A workspace or home folder inside a system folder, such as /usr/src/app, must not be exposed with it.
  const covered = [homedir(), workspace].filter((path) => inSystem(path) && existsSync(path));
  const isShown = (path: string): boolean => inSystem(path) && !covered.some((own) => isWithin(path, own));
  const toolchains = toolchainFolders(workspace).filter((folder) => !isShown(folder));
  return [...system, ...covered.map(blank), ...toolchains.map((folder) => readOnly(folder))];
}

/** With `overlay`, what is written to that folder goes to `changes`, and is thrown away with it. */
export function planSteps(
  mounts: readonly Mount[],
  overlay?: { readonly path: string; readonly changes: string },
): Step[] {
  // The kernel refuses to rename a folder that is a mount point anywhere in the sandbox. These mounts are covered by
  // the real ones, so that files can still be renamed and linked into and out of a pinned folder.
  const pinned = mounts.filter(({ kind }) => kind === "pinned").map(({ path }) => path);
  const around = mounts.filter(({ kind, path }) => kind === "write" && pinned.some((pin) => isWithin(pin, path)));
  const pins = [...around.map(({ path }) => readOnly(path)), ...pinned.toReversed().map(blank)];
  const shown = mounts.flatMap(({ path, kind, source = path }): Step[] => {
    if (path !== overlay?.path) {
      return kind === "pinned" ? [] : [{ at: path, args: [kind === "write" ? "--bind" : "--ro-bind", source, path] }];
    }
    const work = `${overlay.changes}-work`;
    for (const each of [overlay.changes, work]) mkdirSync(each, { recursive: true });
    return [{ at: path, args: ["--overlay-src", path, "--overlay", overlay.changes, work, path] }];
  });
  return [...pins, ...shown];
}

/** The arguments for all of `mounts`, over an empty, read-only tree with the sandbox's own /tmp. */
export function mountArguments({ temp }: SandboxContext, mounts: readonly Step[]): string[] {
  // Commands write /tmp, so no mount point below it may be reached through a folder of theirs.
  const tops = [...new Set(mounts.flatMap(({ at }) => /^\/tmp\/[^/]+/.exec(at)?.[0] ?? []))];
  for (const top of tops) {
    const point = join(temp, top.slice("/tmp/".length));
    if (!statsOf(point)?.isDirectory()) rmSync(point, { force: true });
  }
  const frames = tops.filter((top) => !mounts.some(({ at }) => at === top));
  return [
    ...["--bind", temp, "/tmp", "--proc", "/proc", "--dev", "/dev"],
    ...[...frames.map(blank), ...mounts].flatMap(({ args }) => args),
    ...[...frames, "/"].flatMap((at) => ["--remount-ro", at]),
  ];
}
