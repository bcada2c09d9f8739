// For parts that touch the user's files: git, the state folder, and the files that steer agents.
export {
  type AcceptedFiles,
  acceptedFiles,
  acceptFile,
  hasEnded,
  isEarlierVersion,
  isFile,
  keptIn,
  type PendingFile,
} from "./accepted-files.js";
export { isCommandFile } from "./command-file.js";
export { ignoreInGit } from "./git-ignore.js";
export { namesInHistory, namesInIndex } from "./git-names.js";
export { inHeldFolder, openInside, type Replacement, replaceInside } from "./held-folder.js";
export { askGit, askGitAsync, askGitEach, blobIdOf, repositoryAround } from "./host-git.js";
export { hostPath } from "./host-path.js";
export { indexStamp } from "./index-stamp.js";
export {
  type ImportOptions,
  INSTRUCTION_FILES,
  importsOf,
  isDocument,
  LOCAL_INSTRUCTIONS,
  MAX_IMPORT_HOPS,
  withImports,
} from "./instruction-files.js";
export { hasUnacceptedChange, writeSteeringFile } from "./own-writes.js";
export { realPath, route, unlessItFails } from "./real-path.js";
export {
  configHome,
  STATE_OWNER,
  type StateOwner,
  sessionTempFolder,
  stateFolder,
  stateHome,
  stateOwner,
} from "./state-folder.js";
export { steeringTestFor } from "./steering-content.js";
export {
  type Digest,
  digestOfFile,
  identityOf,
  ifPresent,
  isWriteProtected,
  MAX_STEERING_BYTES,
  type OpenCommand,
  readSteeringFile,
  steeringLog,
  type UnacceptedChange,
} from "./steering-log.js";
export { followWorkspaceMove, noteWorkspacePath } from "./steering-move.js";
export { agentMade, fileIdOf, maskedFiles, storedFacts } from "./stored-facts.js";
export { isInside, nameFrom, readTextFile } from "./text-file.js";
export { isToolSettings } from "./tool-settings.js";
export { isWorkflowScript } from "./workflow-script.js";
