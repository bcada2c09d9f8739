// One command from start to end, on any backend: find what to protect, record it, run, and review what changed.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ConvokeError } from "@convoke/core";
import { type Areas, findAreas } from "./areas.js";
import { gitEnvironment, plainEnvironment } from "./environment.js";
import {
  configText,
  DEFAULT_SETTINGS,
  forcedSettings,
  personalFile,
  personalPaths,
  personalSettings,
  publicSettings,
  type Setting,
  settingsIn,
} from "./git-config.js";
import { madeByCommand } from "./git-folders.js";
import { REQUESTS, serveGit, writeGitWrapper } from "./git-wrapper.js";
import { refsOf } from "./history.js";
import { attributeLines, ignoreLines, maskMaker } from "./masks.js";
import { type MountPlan, planMounts, withoutGit } from "./mount-plan.js";
import { watchMounts } from "./mount-watch.js";
import { openProxy } from "./network.js";
import { guardNewSecrets, type SecretGuard } from "./new-secrets.js";
import { buildVariables } from "./package-managers.js";
import { foldersBetween, isWithin } from "./paths.js";
import { noteLocalPorts, openLocalPorts, relayScript } from "./ports.js";
import { type OpenRecord, openRecords } from "./record.js";
import { explainFailure, reportWaiting } from "./report.js";
import { type Review, recoverCommands } from "./review.js";
import type { Backend, Job, Mount, SandboxContext } from "./sandbox.js";
import { scan } from "./scan.js";

/** Where the folder `Job.inputs` is mounted, on a backend that has mounts. */
export const INPUTS = "/run/convoke";

/** What root needs to work on other users' files, as it does in a terminal. */
export const ROOT_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER"] as const;

export interface Launch extends Job {
  readonly mounts: readonly Mount[];
  /** The name, among the inputs, of the script for `sh` to run. */
  readonly script: string;
  readonly env: Readonly<Record<string, string>>;
  /** The port of the HTTP proxy. */
  readonly port?: number;
  /**
   * Does the checks and records that must precede the script. A launcher awaits it, and may set its sandbox up
   * meanwhile. The script must not start if this rejects, or if `signal` has aborted by then.
   */
  prepare(): Promise<void>;
}

export interface Launcher {
  /** Whether it shows the inputs at INPUTS, the temporary folder at /tmp, and the `source` of each mount. */
  readonly hasMounts: boolean;
  /** The path of Node in the sandbox, quoted for the shell. Default: `node`. */
  readonly node?: string;
  /** Gives the exit code, or null for a command that it killed. The folder REQUESTS of the inputs must be writable. */
  launch(job: Launch): Promise<number | null>;
}

/** A launcher throws it, before the command has started, if a path is no longer what the scan found. */
export class TreeChanged extends Error {}

const MAX_ATTEMPTS = 5;

interface Ended {
  readonly exitCode: number | null;
  readonly reviews: readonly Review[];
}

/** Whether a change of the command's was put back or moved aside. */
const hasRefusal = (reviews: readonly Review[]): boolean => reviews.some(({ refusals }) => refusals.length > 0);

/** One attempt to run a script, under the mounts of `plan`. */
interface Attempt {
  readonly job: Job & Pick<Launch, "mounts" | "prepare">;
  readonly areas: Areas;
  readonly plan: MountPlan;
  /** Filled by `prepare`. */
  readonly records: readonly OpenRecord[];
  readonly secrets?: SecretGuard;
}

async function confirmQuickScans({ scans, sources }: Areas): Promise<void> {
  for (const quick of [...scans, ...sources]) {
    if (!isDeepStrictEqual(await scan(quick.area), quick)) throw new TreeChanged(`files in ${quick.area.path}`);
  }
}

/** Writes git's files among the inputs, and gives the variables that lead to them. */
function gitSetUp(
  context: SandboxContext,
  job: Job,
  sandboxInputs: string,
  personal: readonly Setting[],
  { repository }: Areas,
  plan: MountPlan,
): Record<string, string> {
  const own = (repository && settingsIn(join(repository.common, "config"), true)) ?? [];
  const top = repository?.top ?? context.root;
  const pinned = new Set(plan.mounts.flatMap(({ kind, path }) => (kind === "pinned" ? path : [])));
  const isPinned = (path: string): boolean => foldersBetween(context.root, path).every((folder) => pinned.has(folder));
  const outside = plan.masks.filter((mask) => !mask.repository && isWithin(mask.path, top));
  const files = {
    gitconfig: configText([...DEFAULT_SETTINGS, ...publicSettings(personal)]),
    gitignore: personalFile("ignore", top, personal, own) + ignoreLines(plan.masks, top, isPinned),
    // These apply in a repository that the command itself creates.
    gitattributes: personalFile("attributes", top, personal, own) + attributeLines(outside, top),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(job.inputs, name), `${text}\n`);
  const settings: Setting[] = [
    ...forcedSettings(publicSettings([...personal, ...own])),
    ["core.excludesfile", `${sandboxInputs}/gitignore`],
    ["core.attributesfile", `${sandboxInputs}/gitattributes`],
  ];
  // Git would write the upstream of a new branch into the config, and fail.
  if (repository && !madeByCommand.has(repository.common)) settings.push(["branch.autosetupmerge", "false"]);
  // A read-only root is an overlay, at whose edge git would stop looking for the repository around it.
  const discovery = { GIT_DISCOVERY_ACROSS_FILESYSTEM: top === context.root ? "0" : "1" };
  return {
    ...discovery,
    GIT_CONFIG_GLOBAL: `${sandboxInputs}/gitconfig`,
    GIT_CONFIG_NOSYSTEM: "1",
    ...gitEnvironment(settings),
  };
}

export function confine(context: SandboxContext, { hasMounts, node = "node", launch }: Launcher): Backend {
  const personal = personalSettings(context.root);
  const makeMasks = maskMaker(join(context.scratch, "placeholders"));
  const temp = hasMounts ? "/tmp" : context.temp;

  /** Runs a script under the mounts that the tree needs now, and reviews its changes however it ends. */
  async function runProtected(
    job: Job,
    forGit: boolean,
    run: (attempt: Attempt) => Promise<number | null>,
  ): Promise<Ended> {
    for (let attempt = 1; ; attempt++) {
      // The first attempt sets the sandbox up from a quick scan, and makes the full one while it waits for that.
      const areas = await findAreas(context, job, attempt === 1);
      const planned = await planMounts(context, areas, makeMasks, forGit);
      const plan = job.hidesGit ? withoutGit(context, areas, planned) : planned;
      const stop = new AbortController();
      // The output of git's sandbox passes through that of the command, and is guarded there.
      const secrets = forGit ? undefined : guardNewSecrets(job, areas, plan, stop);
      const records: OpenRecord[] = [];
      let unwatch: (() => void) | undefined;
      let prepared: Promise<void> | undefined;
      async function prepare(): Promise<void> {
        const [refs] = await Promise.all([
          areas.repository && !job.readOnly ? refsOf(areas.repository.top) : undefined,
          attempt === 1 && confirmQuickScans(areas),
        ]);
        records.push(...openRecords(context, job, areas, plan, refs));
        if (hasMounts) unwatch = watchMounts(job, plan, records, stop);
        secrets?.start();
        if (!forGit) await job.beforeStart?.();
      }
      const guardedJob = {
        ...job,
        mounts: plan.mounts,
        output: secrets?.output ?? job.output,
        signal: AbortSignal.any([job.signal, stop.signal]),
        prepare: () => (prepared ??= prepare()),
      };
      let exitCode: number | null;
      const reviews: Review[] = [];
      try {
        exitCode = await run({ job: guardedJob, areas, plan, records, secrets });
      } catch (error) {
        if (!(error instanceof TreeChanged)) throw error;
        if (attempt < MAX_ATTEMPTS) continue;
        throw new ConvokeError("refused", `The command was not run: another program keeps moving ${error.message}.`);
      } finally {
        await prepared?.catch(() => {});
        unwatch?.();
        for (const record of records) reviews.push(await record.close());
        await secrets?.end(reviews.flatMap((review) => review.scan ?? []));
      }
      return { exitCode, reviews };
    }
  }

  return async (given) => {
    await recoverCommands({ ...context, onWarning: given.warn });
    const sandboxInputs = hasMounts ? INPUTS : given.inputs;
    mkdirSync(join(given.inputs, REQUESTS));
    // Windows has no Unix socket to share with a container.
    const proxy =
      process.platform === "win32"
        ? undefined
        : await openProxy(given, hasMounts ? join(given.inputs, "proxy") : undefined);
    const local = hasMounts && proxy ? await openLocalPorts(given) : undefined;
    const ports = { ...given.ports, others: [...given.ports.others, ...(local ? [local.folder] : [])] };
    const relay = hasMounts ? relayScript({ ...given, ports }, sandboxInputs, node) : "";
    const first = { ...given, ports, read: [...given.read, ...personalPaths(personal)] };
    const reviews: Review[] = [];

    const ended = await runProtected(first, false, async ({ job, areas, plan, records, secrets }) => {
      const env = {
        ...plainEnvironment(temp),
        ...gitSetUp(context, job, sandboxInputs, personal, areas, plan),
        ...buildVariables(context, areas, temp),
        ...proxy?.env,
      };
      const wrapper = writeGitWrapper(job.inputs, sandboxInputs, areas, plan);
      const shell = '"$(command -v bash || echo sh)"';
      writeFileSync(
        join(job.inputs, "run"),
        `${relay}${wrapper}[ -d "$HOME" ] || mkdir -p "$HOME"\nexec ${shell} "\${0%/*}/command"\n`,
      );

      const over = new AbortController();
      const stopServing = serveGit(job.inputs, async (script) => {
        const second = { ...job, signal: AbortSignal.any([job.signal, over.signal]) };
        const run = (each: Attempt): Promise<number | null> => launch({ ...each.job, script, env, port: proxy?.port });
        await secrets?.noteOwn();
        const afterGit = records.map((record) => record.beforeGit());
        const ofGit = (await runProtected(second, true, run)).reviews;
        for (const update of afterGit) update(ofGit);
        reviews.push(...ofGit);
        return hasRefusal(ofGit) ? "[sandbox] Not all that git did was kept. The end of the output says why.\n" : "";
      });
      try {
        return await launch({ ...job, script: "run", env, port: proxy?.port });
      } finally {
        over.abort();
        await stopServing();
      }
    }).finally(() => {
      proxy?.close();
      local?.close();
    });

    reviews.push(...ended.reviews);
    reportWaiting(given, context, reviews);
    if (ended.exitCode !== 0) noteLocalPorts(given);

    const halfDone = explainFailure(given, ended.exitCode);
    return ended.exitCode === 0 && (hasRefusal(reviews) || halfDone) ? 1 : ended.exitCode;
  };
}
