export { type Changes, type MergeOptions, type MergeReport, mergeChanges, withChanges } from "./merge.js";
export { workspaces } from "./plugin.js";
export { openRepository, type Repository } from "./repository.js";
export type { RulesOf } from "./rules.js";
export type { Saved } from "./snapshot.js";
export { deleteWorkspaces, kindOf, type WorkspacesOptions } from "./work.js";
export { changedFiles, openWorktree, removeWorktree, saveWorktree, snapshot, type Worktree } from "./worktree.js";
