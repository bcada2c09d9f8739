import type { Run, Usage } from "@convoke/core";
import { addUsage, NO_USAGE, tierOf } from "@convoke/core/helpers";
import { batchWaitsOf } from "./batch-waits.js";
import { LOG, LOG_STREAM, PROGRESS, PROGRESS_STREAM, type Progress } from "./notes.js";

const EVERY_MS = 1000;
const MAX_LOG_LINES = 10_000;
const MAX_TEXT = 2000;
/** A script that names a phase after each item must not make every note as long as its input. */
const MAX_PHASES = 100;
const MAX_RUNNING_IDS = 200;

type Counts = { total: number; done: number; failed: number };

export interface ProgressTracker {
  /** Changes the total of a phase, which is listed from then on. */
  add(phase: string, calls: number): void;
  /** Counts an agent as under way until `work` has settled. */
  underWay<Value>(runId: string, work: Promise<Value>): Promise<Value>;
  finish(phase: string, call: { readonly completed: boolean; readonly reused: boolean; readonly usage: Usage }): void;
  log(text: string): void;
  usage(): Usage;
  /** Writes the final state. */
  close(): Promise<Progress>;
}

export function trackProgress({ id, journal, settings }: Run, title: string): ProgressTracker {
  const waits = batchWaitsOf(journal);
  const open = new Set<string>();
  const phases = new Map<string, Counts>();
  let [reused, logged, waitsSeen] = [0, 0, waits.changes];
  let usage = NO_USAGE;
  let firstStartAt: number | undefined;
  let changed = true;

  function countsOf(phase: string): Counts {
    const title = phases.has(phase) || phases.size < MAX_PHASES ? phase : "Others";
    const counts = phases.get(title) ?? { total: 0, done: 0, failed: 0 };
    phases.set(title, counts);
    changed = true;
    return counts;
  }

  function snapshot(): Progress {
    const all = [...phases].map(([name, counts]) => ({ title: name.slice(0, 200), ...counts }));
    const sum = (field: keyof Counts): number => all.reduce((count, phase) => count + phase[field], 0);
    const [total, done, failed] = [sum("total"), sum("done"), sum("failed")];
    const paidFor = done + failed - reused;
    const secondsEach = firstStartAt && paidFor > 0 && open.size > 0 ? (Date.now() - firstStartAt) / 1000 / paidFor : 0;
    // A batch's replies come all at once, so the pace so far says nothing about the rest.
    const isSteady = secondsEach > 0 && tierOf(settings) !== "batch";
    const secondsLeft = isSteady ? Math.ceil(secondsEach * (total - done - failed)) : undefined;
    const ids = [...open].filter((runId) => !waits.calls.has(runId));
    const [running, inBatch] = [ids.length, open.size - ids.length];
    const batch = inBatch > 0 && { inBatch, ...(running <= MAX_RUNNING_IDS && { runningIds: ids }) };
    return { title, total, done, failed, phases: all, running, ...batch, reused, usage, secondsLeft };
  }

  // A journal that fails stops the whole tree by itself, so these writes need no handling of their own.
  async function write(): Promise<void> {
    if (!changed && waitsSeen === waits.changes) return;
    [changed, waitsSeen] = [false, waits.changes];
    await journal.append(PROGRESS_STREAM, id, [PROGRESS.entry(snapshot())]).catch(() => {});
  }
  const timer = setInterval(write, EVERY_MS);

  return {
    add(phase, calls) {
      countsOf(phase).total += calls;
    },
    underWay(runId, work) {
      firstStartAt ??= Date.now();
      open.add(runId);
      changed = true;
      return work.finally(() => {
        open.delete(runId);
        changed = true;
      });
    },
    finish(phase, call) {
      countsOf(phase)[call.completed ? "done" : "failed"] += 1;
      if (call.reused) reused += 1;
      usage = addUsage(usage, call.usage);
    },
    log(text) {
      if (++logged > MAX_LOG_LINES) return;
      const line = logged < MAX_LOG_LINES ? text.slice(0, MAX_TEXT) : "Further lines of the log are left out.";
      journal.append(LOG_STREAM, id, [LOG.entry(line)]).catch(() => {});
    },
    usage: () => usage,
    async close() {
      clearInterval(timer);
      await write();
      return snapshot();
    },
  };
}
