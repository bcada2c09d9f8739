import {
  AUTO_MODE,
  ConvokeError,
  type Mode,
  type ModeCaller,
  type ModeRules,
  modeOf,
  type Plugin,
  type Run,
} from "@convoke/core";
import { builtInNotes, matchesName, toolCallsOf, toolNamesFor } from "@convoke/core/helpers";
import { checkMode, checkModeChange, checkModeList } from "./names.js";
import { callRefusal, modeOfRole, modeStartedBy, whyRefused, whySpawnRefused } from "./rules.js";

const GATE = "mode-gate";
/** The mode that the lead of an `auto` session has chosen. The first note counts. */
const CHOSEN = builtInNotes<string>(GATE);

/**
 * Keeps a session to one of the given modes, and judges each call to a mode's tool and each new child, whatever tool asks for
 * it. A session that is given no mode has the first. The gate only refuses: list the modes as plugins too.
 */
export function modeGate(given: readonly ModeRules[]): Plugin {
  checkModeList(given);
  const modes = Object.freeze([...given]);
  const givenMode = (run: Pick<Run, "settings">): string => modeOf(run) ?? (modes[0] as ModeRules).name;

  function callerOf(run: Run): ModeCaller {
    const [chosen] = run.notes(CHOSEN);
    return { mode: chosen ?? givenMode(run), role: run.role, isolated: run.start.host !== undefined, run };
  }

  /** The calls of one reply reach the gate in any order, so each of them chooses by the order in the reply. */
  async function chooseIfOpen(run: Run, wanted: string | undefined): Promise<void> {
    if (!wanted || run.parent || callerOf(run).mode !== AUTO_MODE) return;
    const tools = await run.tools();
    const known = tools.map(({ name }) => name);
    const usable = new Set(tools.flatMap(({ name, group }) => (group ? name : [])));
    const reply = run.messages.findLast(({ role }) => role === "assistant");
    const meant = (reply ? toolCallsOf(reply) : []).map(({ name }) => toolNamesFor(name, known));
    const called = meant.filter(({ length }) => length === 1).flat();
    const first = called
      .filter((name) => usable.has(name))
      .map((name) => modeStartedBy(name, modes))
      .find(Boolean);
    await run.note(CHOSEN, first ?? wanted);
  }

  async function isOfferedByMode(run: Run, name: string): Promise<boolean> {
    const listing = modes.filter(({ toolNames }) => toolNames?.some((pattern) => matchesName(pattern, name)));
    const offered = await Promise.all(listing.map((mode: Partial<Mode>) => mode.tools?.(run) ?? []));
    return offered.flat().some((tool) => tool.name === name && !tool.group);
  }

  return {
    name: GATE,
    phase: "admit",

    checkSettings(next, stored) {
      checkMode(givenMode({ settings: next }), modes);
      if (stored) checkModeChange(givenMode({ settings: stored }), givenMode({ settings: next }));
    },

    wrapRun(run, next) {
      // A worker or a peer's process that lacks the session's mode would run a child without that mode's rules.
      if (run.start.host !== undefined) checkMode(givenMode(run), modes);
      return next();
    },

    explainAbsence: (run, toolName) => whyRefused(toolName, callerOf(run), modes),

    async guard(run, { tool: { name, group } }) {
      // A user's own tool has no group, and may well share a name with a mode's, such as `send_message`.
      if (!group && !(await isOfferedByMode(run, name))) return;
      await chooseIfOpen(run, modeStartedBy(name, modes));
      const reason = whyRefused(name, callerOf(run), modes);
      if (reason) throw callRefusal(name, reason);
    },

    async guardSpawn(run, { role }) {
      const owner = modeOfRole(role, modes);
      await chooseIfOpen(run, owner?.startedBy?.length ? owner.name : undefined);
      const reason = whySpawnRefused(role, callerOf(run), modes);
      if (reason) throw new ConvokeError("refused", `No agent was started: ${reason} Do not try again.`);
    },
  };
}
