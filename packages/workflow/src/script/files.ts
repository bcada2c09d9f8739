// Saved workflows: the scripts in a workspace's `workflows/` and `.claude/workflows/`.
import { existsSync, globSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, resolve } from "node:path";
import { ConvokeError } from "@convoke/core";
import {
  acceptedFiles,
  isInside,
  isWorkflowScript,
  keptIn,
  nameFrom,
  readTextFile,
  realPath,
} from "@convoke/core/files";
import { messageOf } from "@convoke/core/helpers";
import { FOLDERS } from "./folders.js";
import { META, parseScript, type Script, ScriptError } from "./parse.js";

const IS_SCRIPT = /\.m?js$/;
const MAX_MIB = 4;
const UNACCEPTED = "A command added this file, so it is not used until you run `convoke accept`.";

export interface SavedScript extends Script {
  /** Absolute. */
  readonly path: string;
}

export interface Saved {
  readonly scripts: SavedScript[];
  /** The files that are meant as workflows and did not load. */
  readonly broken: { readonly file: string; readonly error: ScriptError }[];
}

function textOf(path: string, file: string): string {
  try {
    return readTextFile(path, MAX_MIB);
  } catch (error) {
    throw new ScriptError(file, undefined, `It ${messageOf(error)}.`);
  }
}

/** A saved script as a person last had it. Undefined if a command has added it, and nobody has accepted that. */
function acceptedText(workspace: string, file: string): string | undefined {
  const view = acceptedFiles(workspace);
  const source = view.pathOf(file);
  const text = source && textOf(source, file);
  return view.stillHolds() ? text : acceptedText(workspace, file);
}

/** Its name in the workspace, if it lies where saved workflows do, by whichever links the path leads there. */
function savedName(path: string, workspace: string): string | undefined {
  const parent = realPath(dirname(path));
  const folder = FOLDERS.find((each) => realPath(resolve(workspace, each)) === parent);
  return folder && `${folder}/${basename(path)}`;
}

function readScript(path: string, workspace = "."): SavedScript {
  const saved = savedName(path, workspace);
  const file = saved ?? nameFrom(workspace, path);
  const text = saved ? acceptedText(workspace, file) : textOf(path, file);
  if (text === undefined) throw new ScriptError(file, undefined, UNACCEPTED);
  // Only a file that passes this test is protected there.
  if (file.startsWith("workflows/") && saved && !isWorkflowScript(text)) {
    throw new ScriptError(file, undefined, `A script begins with: ${META}`);
  }
  return { ...parseScript(text, file), path };
}

export function savedScripts(workspace: string | undefined): Saved {
  const saved: Saved = { scripts: [], broken: [] };
  if (workspace === undefined) return saved;
  for (const folder of FOLDERS) {
    const removed = keptIn(acceptedFiles(workspace), folder).map(({ name }) => name);
    const names = new Set([...globSync("*", { cwd: resolve(workspace, folder) }), ...removed]);
    for (const name of [...names].filter((each) => IS_SCRIPT.test(each)).sort()) {
      const [path, file] = [resolve(workspace, folder, name), `${folder}/${name}`];
      try {
        const text = acceptedText(workspace, file);
        if (text === undefined || (folder === "workflows" && !isWorkflowScript(text))) continue;
        saved.scripts.push({ ...parseScript(text, file), path });
      } catch (error) {
        saved.broken.push({ file, error: error as ScriptError });
      }
    }
  }
  return saved;
}

const stemOf = (file: string): string => basename(file, extname(file));

/** A saved workflow, by the name of its file or the one in its `meta`. */
export function savedScript(name: string, workspace: string | undefined): SavedScript {
  const { scripts, broken } = savedScripts(workspace);
  const failed = broken.find(({ file }) => stemOf(file) === name);
  if (failed) throw failed.error;
  const found = scripts.find(({ file }) => stemOf(file) === name) ?? scripts.find((script) => script.name === name);
  if (found) return found;
  // It may be there without its `meta`, or wait to be accepted, which the file's own error then says.
  const path = FOLDERS.map((folder) => resolve(workspace ?? ".", folder, `${basename(name)}.js`)).find(existsSync);
  if (workspace !== undefined && path) return readScript(path, workspace);
  const names = scripts.slice(0, 30).map(({ file }) => stemOf(file));
  const choices = names.length > 0 ? `They are: ${names.join(", ")}.` : `Put one in ${FOLDERS.join("/ or ")}/.`;
  throw new ConvokeError("invalid_input", `There is no saved workflow "${name.slice(0, 80)}". ${choices}`);
}

/** What the user means by a name, or by a path from the current folder or the workspace. */
export function scriptNamed(which: string, workspace: string | undefined): SavedScript {
  if (!IS_SCRIPT.test(which) && !/[\\/]/.test(which)) return savedScript(which, workspace);
  const places = [resolve(which), ...["", ...FOLDERS].map((folder) => resolve(workspace ?? ".", folder, which))];
  const path = places.find((place) => statSync(place, { throwIfNoEntry: false })?.isFile());
  if (path) return readScript(path, workspace);
  throw new ConvokeError("invalid_input", `There is no file ${JSON.stringify(which)}.`);
}

/** What a script means by `workflow(which)`. A path must be that of a script in the workspace, or beside the caller. */
export function innerScript(which: unknown, workspace: string | undefined, caller?: string): SavedScript {
  const { name, scriptPath } = typeof which === "string" ? { name: which, scriptPath: undefined } : Object(which);
  if (typeof name === "string") return savedScript(name, workspace);
  if (typeof scriptPath !== "string") throw new Error("workflow() takes a name, or { scriptPath }.");
  const folders = [workspace, caller && dirname(caller)].filter((folder) => folder !== undefined);
  const path = folders
    .map((folder) => resolve(folder, scriptPath))
    .filter((place) => IS_SCRIPT.test(place) && statSync(place, { throwIfNoEntry: false })?.isFile())
    .find((place) => folders.some((folder) => isInside(realpathSync.native(folder), realpathSync.native(place))));
  if (path) return readScript(path, workspace);
  throw new Error(`${JSON.stringify(scriptPath.slice(0, 200))} is no script in the workspace or beside this one.`);
}
