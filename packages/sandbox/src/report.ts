// What the model and the user are told about a command, beside its own output.

import { quoted } from "./paths.js";
import type { Review } from "./review.js";
import type { Job, SandboxContext } from "./sandbox.js";

export function report({ warn }: Job, context: SandboxContext, { root, refusals, committedHooks }: Review): void {
  for (const message of refusals) warn(message);
  if (root === context.workspace && committedHooks.length > 0) {
    warn(
      `Git now holds new versions of ${quoted(committedHooks)}, which other programs run. Read them before you check them out.`,
    );
  }
}

/** `reviews` are those of a command and of its git commands, oldest first. The last to see a file change decides. */
export function reportWaiting({ output }: Job, context: SandboxContext, reviews: readonly Review[]): void {
  const names = new Set<string>();
  for (const { changed, waiting } of reviews.filter(({ root }) => root === context.workspace)) {
    for (const name of Object.keys(changed)) names.delete(name);
    for (const name of waiting) names.add(name);
  }
  if (names.size === 0) return;
  output.note(
    `What steers agents has changed. Convoke does not use these until the user accepts them: ${quoted([...names])}.`,
  );
}

const PROTECTED = "(?:Read-only file system|Device or resource busy|Operation not permitted)";
const HALF_DONE = new RegExp(`^(?:error|warning): unable to (?:unlink|create file|rmdir) .*${PROTECTED}`, "m");
const CONFIG = new RegExp(`could not (?:write|lock) config file .*${PROTECTED}`);

/** Says where an error comes from the sandbox. True if git left work half-done, for which it may exit with 0. */
export function explainFailure({ output, readOnly }: Job, exitCode: number | null): boolean {
  const text = output.text();
  if (HALF_DONE.test(text)) {
    output.note("Git could not change a protected file, so `git status` may show it as changed. Tell the user.");
    return true;
  }
  if (CONFIG.test(text)) {
    const effect = "so no setting, remote or upstream was stored, though all else that git did stands";
    output.note(`Git's config is read-only here, ${effect}. \`git -c name=value\` sets a value for one command.`);
  } else if (text.includes("clean filter 'hidden' failed"))
    output.note("Git cannot store a hidden secret. Leave it out.");
  else if (exitCode && new RegExp(PROTECTED).test(text)) {
    const what = "Secrets, what steers agents, git's hooks, denied paths and all outside the workspace are read-only";
    output.note(`${readOnly ? "Your role is read-only, or plan mode is on" : what}. $TMPDIR is writable.`);
  }
  return false;
}
