import { type Outcome, type Plugin, type Run, type RunIdentity, type ToolGroup, WaitingError } from "@convoke/core";
import { agentChooser } from "../choose.js";
import type { DelegationOptions } from "../plugin.js";
import { isIsolatedPeer, WORKER } from "../reach.js";
import { type Crew, openCrew } from "./crew.js";
import { closeIdleChildren } from "./history.js";
import { COORDINATOR_PROMPT, PEER_PROMPT } from "./prompts.js";
import { COORDINATOR, isCoordinator, SPAWN_WORKER } from "./roles.js";
import { remindOfStatus } from "./status.js";
import { workerTools } from "./tools.js";

/** These write only the coordinator's own affairs (its team, plan and memory), which no worker could do for it. */
const OWN_AFFAIRS: readonly (ToolGroup | undefined)[] = ["delegation", "lead", "todo", "memory"];

const hasWorkers = (run: Run): boolean => isCoordinator(run) || isIsolatedPeer(run);
const isWithinWorker = (run?: RunIdentity): boolean =>
  Boolean(run && (run.role === WORKER || isWithinWorker(run.parent)));

async function workFor(run: Run, next: () => Promise<Outcome>): Promise<Outcome> {
  const outcome = await next();
  if (run.signal.aborted) await closeIdleChildren(run);
  return outcome;
}

async function awaitNews(run: Run, crew: Crew): Promise<void> {
  const over = new AbortController();
  await Promise.race([run.inbox.wait(over.signal), crew.atRest()]).finally(() => over.abort());
  if (await run.inbox.hasMail()) return;
  const pending = crew.pending();
  if (pending.length > 0) throw new WaitingError(pending);
}

/** Background workers, for the lead of a session in coordinator mode and for a peer in a process of its own. */
export function coordinator({ catalog }: DelegationOptions): Plugin {
  const crews = new WeakMap<Run, Crew>();
  // A tool runs only inside `wrapRun`, which has opened the crew.
  const tools = workerTools((run) => crews.get(run) as Crew, agentChooser(catalog));

  async function leadCrew(run: Run, next: () => Promise<Outcome>): Promise<Outcome> {
    const crew = await openCrew(run);
    crews.set(run, crew);
    try {
      const outcome = await next();
      if (outcome.status !== "waiting") return outcome;
      // A question of its own is no reason to cut off the workers, and theirs are asked along with it.
      await crew.atRest();
      run.signal.throwIfAborted();
      const pending = new Set([...(outcome.pending ?? []), ...crew.pending()]);
      return { ...outcome, pending: [...pending] };
    } finally {
      await crew.leave();
    }
  }

  return {
    name: COORDINATOR,

    tools: (run) => (hasWorkers(run) ? tools : []),

    withhold(run, { readOnly, group }) {
      if (readOnly || !isCoordinator(run) || OWN_AFFAIRS.includes(group)) return undefined;
      return 'a coordinator only reads. Instead, leave it to a worker: call spawn_worker with the phase "implement".';
    },

    prompt(run, granted) {
      if (!hasWorkers(run) || !granted.some(({ name }) => name === SPAWN_WORKER)) return [];
      return [{ id: COORDINATOR, text: run.parent ? PEER_PROMPT : COORDINATOR_PROMPT }];
    },

    wrapRun(run, next) {
      if (hasWorkers(run)) return leadCrew(run, next);
      return isWithinWorker(run) ? workFor(run, next) : next();
    },

    beforeModel(run) {
      const workers = crews.get(run)?.workers;
      return workers?.size ? remindOfStatus(run, workers.values()) : undefined;
    },

    beforeEnd(run) {
      const crew = crews.get(run);
      return crew?.workers.size ? awaitNews(run, crew) : undefined;
    },
  };
}
