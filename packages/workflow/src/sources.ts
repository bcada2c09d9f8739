// Workflows that are plain data, so that a session can store them and any process can resume them.
import { realpathSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { ConvokeError } from "@convoke/core";
import type { AgentFor } from "./call.js";
import type { MapContext, MapOptions } from "./map/plan.js";
import { storedPath } from "./paths.js";
import type { Plan } from "./plan.js";

export interface ScriptSource {
  /** The name of a saved workflow, or the path of a script. */
  readonly script: string;
  /** The script's `args`. Plain JSON. */
  readonly args?: unknown;
}

export interface MapSource {
  readonly map: MapOptions;
}

export type WorkflowSource = ScriptSource | MapSource;

export interface SourceContext {
  /** The folder in which saved workflows are looked for. */
  readonly workspace?: string;
  readonly agentFor: AgentFor;
}

/** Its `cwd` is stored from the workspace, and its files in the workspace from that `cwd`. */
function storedMap(map: MapOptions & { readonly cwd: string }, workspace?: string): MapOptions {
  const { input, out, output, files } = map;
  const place = storedPath(map.cwd, workspace);
  const cwd = isAbsolute(place) && workspace !== undefined && !files ? "." : place;
  function fromCwd(given: string): string {
    const path = storedPath(resolve(map.cwd, given), workspace);
    return isAbsolute(path) || isAbsolute(cwd) ? resolve(map.cwd, given) : relative(cwd, path);
  }
  return {
    ...map,
    ...(input !== undefined && input !== "-" && { input: fromCwd(input) }),
    ...(out !== undefined && { out: fromCwd(out) }),
    ...(typeof output === "string" && { output: fromCwd(output) }),
    cwd,
  };
}

/** A stored source, with its paths in this workspace. */
export function located(source: WorkflowSource, workspace = "."): WorkflowSource {
  if ("script" in source) return { ...source, script: resolve(workspace, source.script) };
  return { map: { ...source.map, cwd: resolve(workspace, source.map.cwd ?? "") } };
}

/** Reads and checks all that a plan needs, before any call. Gives the source as it is to be stored. */
export async function planOf(
  source: WorkflowSource,
  context: SourceContext & MapContext,
): Promise<{ readonly plan: Plan; readonly source: WorkflowSource }> {
  const { map, script: which, args } = { ...source } as Partial<ScriptSource & MapSource>;
  if (map) {
    const cwd = realpathSync.native(resolve(map.cwd ?? ""));
    const plan = await (await import("./map/plan.js")).mapPlan({ ...map, cwd }, context);
    return { plan, source: { map: storedMap({ ...map, cwd }, context.workspace) } };
  }
  if (typeof which !== "string") {
    throw new ConvokeError("invalid_input", "A workflow is a function, { script } or { map }.");
  }
  const { workspace, agentFor } = context;
  const { innerScript, scriptNamed, scriptPlan } = await import("./script/index.js");
  const script = scriptNamed(which, workspace);
  const plan = scriptPlan(script, { args, agentFor, load: (inner) => innerScript(inner, workspace, script.path) });
  return { plan, source: { script: storedPath(script.path, workspace), args } };
}
