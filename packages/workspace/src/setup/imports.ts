import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentSpec, ToolRule } from "@convoke/core";
import { nameFrom, repositoryAround } from "@convoke/core/files";
import type { DeniedPaths } from "@convoke/core/services";
import type { LibraryOptions } from "../library/folder.js";
import type { WorkspaceSettings } from "../settings/types.js";

export interface ImportServices extends Pick<LibraryOptions, "pathPolicy"> {
  /** From `@convoke/spec-parser`. */
  leadOf(workspace: string, userDir?: string): AgentSpec;
  /** From `@convoke/tool-filter`. */
  deniedPaths(rules: readonly ToolRule[], root: string, isFile: () => boolean): Promise<DeniedPaths | undefined>;
}

/** What the lead may be shown outside a tool call, as by an import in its instructions. */
export interface LeadAccess {
  /** True if the file is no secret, and no rule hides it. `name` is relative to the workspace. */
  mayRead(name: string): boolean;
  /** The paths that rules keep from the lead. */
  readonly denied?: DeniedPaths;
}

export async function leadAccess(
  workspace: string,
  settings: WorkspaceSettings,
  { leadOf, deniedPaths, pathPolicy }: ImportServices,
  userDir?: string,
): Promise<LeadAccess> {
  const root = realpathSync.native(workspace);
  const lead = leadOf(workspace, userDir);
  const { toolPolicy, approvals = {}, agentRules = [] } = settings;
  const lists = [toolPolicy.deny, approvals.deny, approvals.ask, lead.disallowedTools, lead.askBefore];
  const own = agentRules.flatMap(({ agent, deny, ask }) => (agent === "" ? [...deny, ...ask] : []));
  const denied = await deniedPaths([...lists.flatMap((rules = []) => rules), ...own], workspace, () => true);
  const top = repositoryAround(root) ?? root;
  const [inside, around] = await Promise.all([pathPolicy(root), top === root ? undefined : pathPolicy(top)]);
  const isSecret = (name: string): boolean =>
    around && name.startsWith("../") ? around.isSecret(nameFrom(top, resolve(root, name))) : inside.isSecret(name);
  return { mayRead: (name) => !isSecret(name) && !denied?.isUnreadable(name), denied };
}
