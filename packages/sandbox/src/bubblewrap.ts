import { spawn } from "node:child_process";
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileIdOf, hostPath, ifPresent } from "@convoke/core/files";
import { shellQuote } from "@convoke/core/helpers";
import { mountArguments, planSteps, systemFiles, systemMounts } from "./bubblewrap-mounts.js";
import { confine, INPUTS, type Launch, ROOT_CAPABILITIES, TreeChanged } from "./confine.js";
import { hostEnvironment } from "./environment.js";
import { REQUESTS } from "./git-wrapper.js";
import { bridgeScript } from "./network.js";
import { hostPackages } from "./package-managers.js";
import { textOf } from "./paths.js";
import { portFolders } from "./ports.js";
import { exitOf, GRACE_MS, signalProcess } from "./process.js";
import { type Backend, type Mount, type SandboxContext, unavailable } from "./sandbox.js";
import { commandPath, rustupHome } from "./toolchains.js";

// With the shell as process 1, the kernel kills all other processes when it ends, before bwrap reports the exit.
const ISOLATION = [
  ...["ipc", "pid", "net", "uts", "cgroup-try"].map((namespace) => `--unshare-${namespace}`),
  ...["--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"],
];

/** The descriptor on which bubblewrap finds the first of the files that it copies. */
const FIRST_COPY = 5;

const NODE = shellQuote(process.execPath);

// The script reports on descriptor 4 that the sandbox is set up, and waits until this process has checked the mounts.
const startScript = (job: Launch): string => `echo >&4; read -r _ <&4 || exit; exec 4>&- 2>&1
${bridgeScript(job, INPUTS, NODE)}
trap stopped=1 TERM
sh "$0"; code=$?
[ -z "$stopped" ] || sleep ${GRACE_MS / 5000}
exit $code`;

const GET_IT =
  "The shell needs bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`, or conda-forge), with user namespaces allowed.";

/** An overlay could not be mounted. It needs bubblewrap 0.11, Linux 5.11 and a file system that supports it. */
class NoOverlay extends Error {}

function findBwrap(workspace: string): string {
  for (const folder of hostPath(workspace).split(delimiter).filter(Boolean)) {
    try {
      accessSync(join(folder, "bwrap"), constants.X_OK);
      return join(folder, "bwrap");
    } catch {}
  }
  throw unavailable(`No OS sandbox is installed. ${GET_IT}`);
}

const CAP_SYS_ADMIN = 1n << 21n;

/**
 * A user namespace maps only one user id, so root could not work on other users' files in it. Root does without one.
 */
function identityArguments(): string[] {
  const held = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(textOf("/proc/self/status"))?.[1] ?? 0}`);
  if (process.getuid?.() !== 0 || !(held & CAP_SYS_ADMIN)) return ["--unshare-user"];
  return ROOT_CAPABILITIES.flatMap((name) => ["--cap-add", `CAP_${name}`]);
}

/** Another command may have moved a path, or put a link there, between the scan and the mount. */
function checkMounts(pid: number, mounts: readonly Mount[], ids: readonly string[]): void {
  const decode = (point: string): string =>
    point.replace(/\\(\d{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
  const table = readFileSync(`/proc/${pid}/mountinfo`, "utf8").split("\n");
  const points = new Set(table.map((line) => decode(line.split(" ")[4] ?? "")));
  const isRight = ({ path }: Mount, index: number): boolean => points.has(path) && fileIdOf(path) === ids[index];
  const wrong = mounts.find((mount, index) => !isRight(mount, index));
  if (wrong) throw new TreeChanged(wrong.path);
}

async function start(
  bwrap: string,
  args: readonly string[],
  copied: readonly string[],
  env: NodeJS.ProcessEnv,
  job: Launch,
): Promise<number | null> {
  const ids = job.mounts.map(({ path }) => fileIdOf(path));
  const script = `${INPUTS}/${job.script}`;
  // A file, since bwrap would die on a pipe whose reader was killed, and its child would then wait for it for ever.
  const infoFile = join(mkdtempSync(join(job.folder, "info")), "json");
  const info = openSync(infoFile, "w");
  const files = copied.flatMap((path) => ifPresent(() => ({ path, descriptor: openSync(path, "r") })) ?? []);
  const copies = files.flatMap(({ path }, index) => ["--file", String(FIRST_COPY + index), path]);
  const command = ["/bin/sh", "-c", startScript(job), script];
  const child = spawn(bwrap, [...ISOLATION, "--info-fd", "3", ...copies, ...args, ...command], {
    env,
    cwd: "/",
    // Ctrl-C reaches this process alone, which then cancels in order.
    detached: true,
    stdio: ["ignore", "pipe", "pipe", info, "pipe", ...files.map(({ descriptor }) => descriptor)],
  });
  closeSync(info);
  for (const { descriptor } of files) closeSync(descriptor);
  const [, stdout, stderr, , gate] = child.stdio as unknown as [null, Readable, Readable, null, Duplex];
  const closed = new Promise((resolve) => child.once("close", resolve));
  const errorText = text(stderr);
  stdout.on("data", job.output.write);

  let started = false;
  let failure: unknown;
  /** The host's id of the sandbox's process 1, once there is one. */
  const innerPid = (): number => Number(/"child-pid": *(\d+),/.exec(textOf(infoFile))?.[1]);
  function stop(how: NodeJS.Signals): void {
    if (child.exitCode !== null) return;
    if (started) signalProcess(how === "SIGTERM" ? -innerPid() : innerPid(), how);
    // The start script ends when its gate closes. Only a bwrap that hangs before that has to be killed.
    else if (how === "SIGTERM") gate.destroy();
    else signalProcess(child.pid && -child.pid, how);
  }
  const isSetUp = new Promise((resolve) => gate.on("error", () => {}).once("data", resolve));
  Promise.all([isSetUp, job.prepare()])
    .then(() => {
      checkMounts(innerPid(), job.mounts, ids);
      job.signal.throwIfAborted();
      started = true;
      gate.write("\n");
    })
    .catch((error) => {
      failure = error;
      gate.destroy();
    });

  const exitCode = await exitOf(child, job.signal, stop);
  await closed;
  if (started || job.signal.aborted) return exitCode;
  if (failure) throw failure;
  const said = (await errorText).trim();
  const gone = job.mounts.find(({ path }, index) => !ids[index] || fileIdOf(path) !== ids[index]);
  if (gone) throw new TreeChanged(gone.path);
  if (args.includes("--overlay-src") && said.includes("overlay")) throw new NoOverlay(said);
  throw unavailable(`The OS sandbox did not start (${said}). ${GET_IT}`);
}

export function bubblewrap(context: SandboxContext): Backend {
  const bwrap = findBwrap(context.workspace);
  const [system, copied, identity] = [systemMounts(context), systemFiles(), identityArguments()];
  const rust = existsSync(rustupHome()) && { RUSTUP_HOME: rustupHome() };
  let hasOverlay = true;

  async function launch(job: Launch): Promise<number | null> {
    const overlay =
      job.readOnly && hasOverlay ? { path: context.root, changes: join(job.folder, "changes") } : undefined;
    const packages = hostPackages(context, job);
    const ofPackages = [
      ...packages.readable.map((at) => ({ at, args: ["--ro-bind", at, at] })),
      ...packages.replaced.map(({ path, source }) => ({ at: path, args: ["--bind", source, path] })),
    ];
    const args = [
      ...identity,
      ...["--ro-bind", job.inputs, INPUTS, "--bind", join(job.inputs, REQUESTS), `${INPUTS}/${REQUESTS}`],
      ...portFolders(job).flatMap(({ source, name, writable }) => [
        writable ? "--bind" : "--ro-bind",
        source,
        `${INPUTS}/${name}`,
      ]),
      ...mountArguments(context, [...system, ...ofPackages, ...planSteps(job.mounts, overlay)]),
      ...["--chdir", context.root],
    ];
    try {
      const exitCode = await start(
        bwrap,
        args,
        copied,
        { ...hostEnvironment(), ...rust, ...packages.env, PATH: commandPath(), ...job.env },
        job,
      );
      if (overlay && readdirSync(overlay.changes).length > 0) {
        job.output.note("Your role is read-only, or plan mode is on, so changes to the workspace were not kept.");
      }
      return exitCode;
    } catch (error) {
      if (!(error instanceof NoOverlay)) throw error;
      hasOverlay = false;
      return launch(job);
    }
  }

  return confine(context, { hasMounts: true, node: NODE, launch });
}
