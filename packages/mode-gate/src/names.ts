import { AUTO_MODE, ConvokeError, type ModeRules } from "@convoke/core";

const invalid = (message: string): ConvokeError => new ConvokeError("invalid_input", message);

/** The frozen lists that have passed, since the gate asks at each call. */
const checked = new WeakSet<readonly ModeRules[]>();

/** Throws unless `modes` is a list of well-formed modes, no two of which share a name or a role. */
export function checkModeList(modes: readonly ModeRules[]): void {
  if (checked.has(modes)) return;
  if (!Array.isArray(modes) || modes.length === 0) {
    throw invalid("The gate knows only the modes that it is given. Pass a list, such as [forkMode(), myMode].");
  }
  const names = new Set<string>();
  const modeByRole = new Map<string, string>();
  for (const mode of modes as readonly ModeRules[]) {
    const { name, toolNames = [], roles = [], startedBy = [] } = mode;
    if (typeof name !== "string" || name === "") throw invalid("A mode needs a `name`.");
    if (name === AUTO_MODE) throw invalid(`A mode cannot be named "${AUTO_MODE}", which lets the lead choose one.`);
    if (names.has(name)) throw invalid(`Two modes are named "${name}". Rename one of them.`);
    names.add(name);
    if ("tools" in mode && Array.isArray(mode.tools)) {
      throw invalid(
        `The mode "${name}" has a list of \`tools\`. Pass it to defineMode, or name them in \`toolNames\`.`,
      );
    }
    for (const [field, list] of Object.entries({ toolNames, roles, startedBy })) {
      if (Array.isArray(list) && list.every((each) => typeof each === "string")) continue;
      throw invalid(`\`${field}\` of the mode "${name}" must be a list of names.`);
    }
    // A mode's hooks know its children by their role, so they would take over those of another mode.
    for (const role of new Set(roles)) {
      const other = modeByRole.get(role);
      if (other) throw invalid(`The modes "${other}" and "${name}" both have the role "${role}". Rename one of them.`);
      modeByRole.set(role, name);
    }
    const stray = startedBy.find((toolName) => !toolNames.includes(toolName));
    if (stray) throw invalid(`The mode "${name}" is \`startedBy\` "${stray}", which is not one of its tools.`);
  }
  if (Object.isFrozen(modes)) checked.add(modes);
}

/** Throws `invalid_input`, naming the choices, unless a session can be given this mode. */
export function checkMode(mode: string, modes: readonly ModeRules[]): void {
  const known = modes.map(({ name }) => name);
  if (modes.some(({ startedBy }) => startedBy?.length)) known.push(AUTO_MODE);
  if (!known.includes(mode)) throw invalid(`"${mode}" is not a mode. They are: ${known.join(", ")}.`);
}

/** Throws `invalid_input` if a session that has one mode is asked to take another. */
export function checkModeChange(stored: string, wanted: string): void {
  if (stored === wanted) return;
  throw invalid(
    `This session was started in ${stored} mode, and cannot change to ${wanted}. ` +
      `Leave the mode out to go on with it, or start a new session for ${wanted} mode.`,
  );
}
