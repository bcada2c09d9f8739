// A scenario has its larger `size`, a `prepare` that is not timed, a model's `script` for a size, and `steps`.
// A `library` step sets up and then gives the function to time. With `onCopy`, a step works on a copy of the workspace.
// Its `before` is not timed. One that is `needed` makes what later steps read, so `--only` does not skip it.
import * as files from "./files.js";
import * as history from "./history.js";
import * as teams from "./teams.js";

export const SCENARIOS = { ...history, ...teams, ...files };
