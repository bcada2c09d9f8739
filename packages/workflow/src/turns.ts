// A workflow as a turn of the lead: the plan runs in place of the lead's model.
import {
  ConvokeError,
  DEFAULT_USER,
  type Entry,
  type EntryOf,
  LEAD_RUN,
  type Limits,
  notice,
  type Outcome,
  type Plugin,
  type Run,
  type Settings,
  type Store,
} from "@convoke/core";
import type { Turns } from "@convoke/core/services";
import { STATUS_TYPES } from "@convoke/core/stores";
import { countBatchWait } from "./batch-waits.js";
import { codePlan, type Workflow } from "./code.js";
import type { MapSummary } from "./map/plan.js";
import type { MapRow } from "./map/rows.js";
import { MAX_AGENTS_OF_SCRIPT, type Plan, type Report } from "./plan.js";
import { located, type MapSource, planOf, type SourceContext, type WorkflowSource } from "./sources.js";
import { describeReport } from "./verdicts.js";

const WORKFLOW = "workflow";
const MAX_TOLD = 20_000;

/** Under `workflow` in the options of a turn's settings. */
interface TurnSetting {
  /** Absent for a workflow in code, which no other process can run. */
  readonly source?: WorkflowSource;
}

/** Under `workflow` in the turn's transient options. */
interface PlannedTurn {
  readonly plan: Plan;
  report?: Report;
}

export interface RowListener {
  /** For a map: gets each item's row, in order. If it returns a promise, the next row waits for it. */
  onRow?(row: MapRow, map: Pick<MapSummary, "out">): unknown;
}

interface TurnOptions extends RowListener {
  readonly sessionId?: string;
  readonly userId?: string;
  readonly limits?: Partial<Limits>;
  readonly options?: Settings["options"];
  readonly transient?: Run["transient"];
}

export type WorkflowResult<Result, Output> = Result &
  Omit<Report<Output>, "outcome"> & { readonly kind: "code" | "script" | "map" };

export interface WorkflowTurns<Options, Result> extends Turns<Options, Result> {
  /**
   * Runs a function, a script or a map as a turn. Given a session that has run it before, it makes only the calls that
   * are open, failed, changed or new.
   */
  workflow<Output>(code: (w: Workflow) => Output, options?: Options): Promise<WorkflowResult<Result, Awaited<Output>>>;
  workflow(source: MapSource, options?: Options & RowListener): Promise<WorkflowResult<Result, MapSummary>>;
  workflow(source: WorkflowSource, options?: Options): Promise<WorkflowResult<Result, unknown>>;
}

export interface WorkflowsOptions extends SourceContext {
  readonly store: Store;
  /** The user's limit on the agents of a turn, if they have set one. It stands in place of a plan's own. */
  readonly maxAgents?: number;
  /** The mode of a new session. In workflow mode a turn may start as many agents as a script. */
  readonly mode?: string;
}

export interface Workflows {
  readonly plugin: Plugin;
  /** Gives `workflow`, and a `run` and `resume` that know of workflows, for a loop that has the plugin. */
  attach<Options extends TurnOptions, Result extends Outcome>(
    loop: Turns<Options, Result>,
  ): WorkflowTurns<Options, Result>;
}

const settingOf = (settings?: Settings): TurnSetting | undefined => settings?.options?.[WORKFLOW] as TurnSetting;

const IN_CODE =
  "This session runs a workflow that is a function of a program. Run that program again with this session.";

export function workflows(given: WorkflowsOptions): Workflows {
  const { store, agentFor, workspace } = given;

  async function drive(run: Run): Promise<Outcome> {
    const turn = run.transient[WORKFLOW] as PlannedTurn | undefined;
    if (!turn) throw new ConvokeError("invalid_input", IN_CODE);
    const { execute } = await import("./execution.js");
    turn.report = await execute(run, turn.plan, { agentFor, workspace, scope: WORKFLOW });
    const { outcome } = turn.report;
    if (outcome.status === "cancelled") run.signal.throwIfAborted();
    if (outcome.status === "waiting") return outcome;
    // In a later turn, the lead must not take the workflow for an open request.
    await run.say(
      notice(WORKFLOW, `That workflow has run, without you. Its result:\n${describeReport(turn.report, MAX_TOLD)}`),
    );
    return outcome;
  }

  const limitsOf = ({ limits }: TurnOptions, maxAgents: number): Partial<Limits> => ({
    ...limits,
    maxAgents: limits?.maxAgents ?? given.maxAgents ?? maxAgents,
  });

  async function lastOfLead(
    { sessionId, userId = DEFAULT_USER }: TurnOptions,
    types: readonly Entry["type"][],
  ): Promise<Entry | undefined> {
    if (sessionId === undefined) return undefined;
    return (await store.read({ sessionId, userId }, { stream: LEAD_RUN, types, only: "last" }))[0];
  }

  const lastTurnStart = (session: TurnOptions): Promise<EntryOf<"turn-start"> | undefined> =>
    lastOfLead(session, ["turn-start"]) as Promise<EntryOf<"turn-start"> | undefined>;

  /** The session's last turn, if that was a workflow. */
  async function lastWorkflow(session: TurnOptions): Promise<(TurnSetting & { completed: boolean }) | undefined> {
    const setting = settingOf((await lastTurnStart(session))?.settings);
    const last = setting && (await lastOfLead(session, STATUS_TYPES));
    return setting && { ...setting, completed: last?.type === "run-end" && last.status === "completed" };
  }

  function attach<Options extends TurnOptions, Result extends Outcome>(
    loop: Turns<Options, Result>,
  ): WorkflowTurns<Options, Result> {
    const withSetting = (choices = {} as Options, setting?: TurnSetting): Options => ({
      ...choices,
      options: { ...choices.options, [WORKFLOW]: setting },
    });

    async function workflow(
      what: WorkflowSource | ((w: Workflow) => unknown),
      choices = {} as Options,
      isResume = false,
    ): Promise<WorkflowResult<Result, unknown>> {
      const { plan, source } =
        typeof what === "function"
          ? { plan: codePlan(what), source: undefined }
          : await planOf(what, { ...given, onRow: choices.onRow });
      const last = await lastWorkflow(choices);
      // An unfinished turn goes on under the budget that it has. After a completed one, a new turn has a new budget.
      const goesOn = last && !last.completed && (isResume || JSON.stringify(last.source) === JSON.stringify(source));
      const turn: PlannedTurn = { plan };
      const options = { ...withSetting(choices, { source }), transient: { ...choices.transient, [WORKFLOW]: turn } };
      const limits = limitsOf(choices, plan.maxAgents);
      const result = await (goesOn
        ? loop.resume(choices.sessionId as string, options)
        : loop.run(`Run the workflow ${JSON.stringify(plan.title)}.`, { ...options, limits }));
      const { output, lost = [], unmerged = [], progress } = turn.report ?? {};
      return {
        ...result,
        kind: !source ? "code" : "map" in source ? "map" : "script",
        output,
        lost,
        unmerged,
        progress,
      };
    }

    return {
      workflow: workflow as WorkflowTurns<Options, Result>["workflow"],
      async run(prompt, choices = {} as Options) {
        const mode = (await lastTurnStart(choices))?.settings?.options?.mode ?? given.mode;
        const limits = mode === WORKFLOW ? limitsOf(choices, MAX_AGENTS_OF_SCRIPT) : choices.limits;
        // A session's options last from turn to turn, so a turn that is no workflow says so.
        return loop.run(prompt, { ...withSetting(choices), limits });
      },
      async resume(sessionId, choices) {
        const inSession = { ...choices, sessionId } as Options;
        const last = await lastWorkflow(inSession);
        if (last?.source) {
          // A completed workflow runs again as a new turn, which would otherwise fall back to the full price.
          const latest = await lastOfLead(inSession, ["turn-start", "run-resume"]);
          const tier = latest && "settings" in latest ? latest.settings?.options?.tier : undefined;
          return workflow(located(last.source, workspace), { ...inSession, tier: Object(choices).tier ?? tier }, true);
        }
        if (last && !last.completed) throw new ConvokeError("invalid_input", IN_CODE);
        return loop.resume(sessionId, choices);
      },
    };
  }

  return {
    attach,
    plugin: {
      name: WORKFLOW,
      // A call has its tier by then, and has not begun to wait for its wave.
      phase: { wrapRun: "drive", wrapModel: "default" },
      wrapModel: countBatchWait,
      wrapRun(run, next) {
        const setting = run.parent ? undefined : settingOf(run.settings);
        return setting ? drive(run) : next();
      },
    },
  };
}
