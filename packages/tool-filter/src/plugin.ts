import { ConvokeError, type Plugin } from "@convoke/core";
import { type ToolPolicy, whyAbsent, whyOutOfScope } from "./filter.js";
import { subjectOf } from "./match.js";

/**
 * Withholds from each run what it has no right to. The loop then refuses such a call, whatever the model was shown.
 * Scopes are checked at each call.
 */
export function toolFilter(policy: ToolPolicy = {}): Plugin {
  return {
    name: "tool-filter",
    withhold: (run, tool) => whyAbsent(tool, run, policy),
    guard: (run, { tool, input }) =>
      tool.subject &&
      whyOutOfScope(tool, subjectOf(run, tool, input), run, policy).then((reason) => {
        if (reason) throw new ConvokeError("refused", `Not run: ${reason}`);
      }),
  };
}
