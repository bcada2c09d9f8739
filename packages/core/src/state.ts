// State that a plugin keeps in memory. A crash loses it, so whatever a resume needs belongs in notes.
import type { Journal } from "./journal.js";
import type { Run } from "./run.js";

/** One weak entry for a run or a turn, and not one for each plugin, since the garbage collector pays for each. */
const allStates = new WeakMap<object, Map<object, unknown>>();

function perObject<Key extends object, State>(create: (key: Key) => State): (key: Key) => State {
  return function stateOf(key) {
    const states = allStates.get(key) ?? new Map();
    if (states.size === 0) allStates.set(key, states);
    if (!states.has(stateOf)) states.set(stateOf, create(key));
    return states.get(stateOf) as State;
  };
}

/**
 * Returns a function that finds a run's state. The state is made on first use, and lasts until the run ends or pauses.
 */
export function runState<State>(create: (run: Run) => State): (run: Run) => State {
  return perObject(create);
}

/** Like `runState`, for state that is shared by all the runs that this process drives for one user turn. */
export function turnState<State>(create: (journal: Journal) => State): (of: Run | Journal) => State {
  const stateOf = perObject(create);
  return (of) => stateOf("journal" in of ? of.journal : of);
}
