import {
  type Model,
  type ModelCall,
  type Outcome,
  type Plugin,
  ProviderError,
  type Run,
  type TierName,
  turnState,
} from "@convoke/core";
import { batchesOfTurn, messageOf, tierOf, WARM_UP } from "@convoke/core/helpers";
import { cancelBatches, isOnlyClosing } from "./cancel.js";
import { unansweredItem } from "./items.js";
import { createPace, type Pace } from "./pace.js";
import { BATCH } from "./records.js";
import { CHEAPER_AT_ONCE, checkTier, describeLack } from "./tier.js";
import type { Waves } from "./waves.js";

/** How long a warm-up may wait, in first waits between polls. It may be waiting for budget that a whole wave holds. */
const WARM_UP_WAIT = 60;
const MIN_WARM_UP_MS = 10_000;

export interface PluginOptions {
  readonly pollMs: number;
  modelOf(id: string): Promise<Model>;
}

interface Turn {
  /** Set if the turn, now or before a resume, has a tier. */
  waves?: Waves;
  /** Set if its calls wait in a queue, or did before a resume. */
  pace?: Pace;
  /** The tier of each run that is taking steps. A call outside them, as after the turn's end, has no time to wait. */
  readonly tiers: Map<string, TierName | undefined>;
  hasWarned?: boolean;
}

const inTier = (call: ModelCall, tier?: TierName): ModelCall => ({ ...call, request: { ...call.request, tier } });

const hasHadTier = ({ entries, settings }: Run): boolean =>
  tierOf(settings) !== undefined ||
  entries.some((entry) => "settings" in entry && entry.settings && tierOf(entry.settings));

/** A turn that waits for nothing but more budget ends as `limit`. */
const goesOn = (outcome?: Outcome): boolean =>
  outcome?.status === "waiting" && !outcome.pending?.every(({ kind }) => kind === "budget");

/** Every agent of a wave waits for the same thing, which is named once. */
function withOnePending(outcome: Outcome): Outcome {
  if (!outcome.pending?.some(({ kind }) => kind === BATCH)) return outcome;
  return { ...outcome, pending: [...new Map(outcome.pending.map((each) => [each.id, each])).values()] };
}

/** The first chooses each call's tier, for all other plugins to see. The second sends it there. */
export function tierPlugins({ pollMs, modelOf }: PluginOptions): [Plugin, Plugin] {
  const turnOf = turnState((): Turn => ({ tiers: new Map() }));

  /** Moves a run to the cheapest tier in which every request reads the cache. */
  function leaveBatch(run: Run, { tiers }: Model): TierName | undefined {
    const turn = turnOf(run);
    const tier = tiers?.flex && !tiers.flex.batches ? "flex" : undefined;
    turn.tiers.set(run.id, tier);
    const where = `go on in the ${tier ?? "standard"} tier`;
    if (!turn.hasWarned)
      run.warn(`Batches read too little from the cache to be cheaper for some agents, which ${where}.`);
    turn.hasWarned = true;
    return tier;
  }

  async function paced(run: Run, next: () => Promise<Outcome>, pace?: Pace): Promise<Outcome> {
    const leave = pace?.enter(run);
    try {
      await pace?.wake(run);
      return withOnePending(await next());
    } finally {
      leave?.();
    }
  }

  async function cancelOpen(top: Run): Promise<void> {
    if (top.parent) return;
    await cancelBatches(top.journal, modelOf).catch((error: unknown) =>
      top.warn(`A batch that is no longer wanted could not be cancelled: ${messageOf(error)}`),
    );
  }

  async function wrapTurn(top: Run, next: () => Promise<Outcome>): Promise<Outcome> {
    // A new turn withdraws what the last one waited for.
    if (top.entries.at(-1)?.type === "turn-start") await cancelOpen(top);
    const pace = createPace(top.settings.limits.maxConcurrency);
    const { openWaves } = await import("./waves.js");
    const waves = await openWaves(top, { pace, pollMs, modelOf, detach: top.settings.options?.detach === true });
    const turn = Object.assign(turnOf(top), { waves, pace: batchesOfTurn(top) && pace });
    let outcome: Outcome | undefined;
    try {
      outcome = await paced(top, next, turn.pace);
      return outcome;
    } finally {
      await waves.close();
      // After a resume, the turn may end before any of a batch's agents has come back to it.
      if (!goesOn(outcome) && !isOnlyClosing(top)) await cancelOpen(top);
    }
  }

  const chooser: Plugin = {
    name: "tier",
    phase: { wrapRun: "admit", wrapTool: "admit", wrapModel: "setup", beforeEnd: "setup" },
    checkSettings: (settings, _stored, model) => checkTier(settings, model),
    awaitsReply: (run) => turnOf(run).waves !== undefined && unansweredItem(run) !== undefined,
    guardSpawn: (run) => turnOf(run).pace?.touch(),
    // Before the waits for workers and peers.
    beforeEnd: (run) => turnOf(run).pace?.rest(run.id),

    wrapRun(run, next) {
      const { waves, pace } = turnOf(run);
      if (waves) return paced(run, next, pace);
      const isTop = !run.parent || run.start.host !== undefined;
      return isTop && hasHadTier(run) ? wrapTurn(run, next) : next();
    },

    wrapTool(run, call, next) {
      const { pace } = turnOf(run);
      if (call.tool.waits) pace?.rest(run.id);
      const waking = call.tool.waits ? undefined : pace?.wake(run);
      return waking ? waking.then(() => next(call)) : next(call);
    },

    wrapModel(run, call, next) {
      const tier = turnOf(run).tiers.get(run.id);
      if (!tier || call.model.local) return next(call);
      if (call.purpose !== WARM_UP) {
        return next(inTier(call, tier)).catch((error: unknown) => {
          if (error !== CHEAPER_AT_ONCE) throw error;
          return next(inTier(call, leaveBatch(run, call.model)));
        });
      }
      const timeout = AbortSignal.timeout(Math.max(MIN_WARM_UP_MS, Math.ceil(pollMs * WARM_UP_WAIT)));
      return next({ ...call, signal: AbortSignal.any([call.signal, timeout]) });
    },
  };

  const sender: Plugin = {
    name: BATCH,
    phase: { wrapRun: "send", wrapModel: "retry", beforeEnd: "screen" },
    beforeEnd: (run) => turnOf(run).pace?.wake(run),

    wrapRun(run, next) {
      const { waves, tiers } = turnOf(run);
      if (!waves) return next();
      tiers.set(run.id, tierOf(run.settings));
      return next().finally(() => tiers.delete(run.id));
    },

    wrapModel(run, call, next) {
      const { waves, tiers } = turnOf(run);
      if (!waves || !tiers.has(run.id)) return next(call);
      const { model, request } = call;
      if (request.tier && !model.tiers?.[request.tier])
        return Promise.reject(new ProviderError("bad_request", describeLack(model, request.tier), { unsent: true }));
      return waves.ask(run, call, next);
    },
  };
  return [chooser, sender];
}
