import { describe } from "vitest";
import { commands, endings } from "./commands.js";
import { network, secrets } from "./confinement.js";
import { type SandboxFactory, sandboxFixture } from "./fixture.js";
import { git } from "./git.js";
import { gitMoves } from "./git-moves.js";
import { denials, packages } from "./places.js";
import { realFiles } from "./real-files.js";
import { steering } from "./steering.js";

export { type Files, type SandboxFactory, type SandboxFixture, sandboxFixture } from "./fixture.js";
export { isRunning, runningProcesses } from "./processes.js";

/** Declares the vitest tests that every `Sandbox` must pass. */
export function sandboxConformance(name: string, factory: SandboxFactory): void {
  describe(name, () => {
    for (const suite of [commands, endings, realFiles, secrets, steering, git, gitMoves, denials, packages, network]) {
      suite((files) => sandboxFixture(factory, files));
    }
  });
}
