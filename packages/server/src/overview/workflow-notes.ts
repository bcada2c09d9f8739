// Reads a workflow's notes from the journal, for views in another process than the workflow's.
import type { Journal } from "@convoke/core";
import { plainLine, scan } from "@convoke/core/helpers";
import { LOG, LOG_STREAM, PROGRESS, PROGRESS_STREAM, type Progress } from "@convoke/workflow";
import type { RunView } from "./session.js";

type Reader = Pick<Journal, "read">;

/** The state of the session's last workflow, if it has had one. Unless it is `driven`, nothing in it is running. */
export async function readProgress(journal: Reader, driven: boolean): Promise<Progress | undefined> {
  const [progress] = PROGRESS.in(await journal.read({ stream: PROGRESS_STREAM, only: "last" }));
  if (!progress || driven) return progress;
  return { ...progress, running: 0, inBatch: undefined, runningIds: undefined, secondsLeft: undefined };
}

/** An item that waits for a vendor's batch has no end in the journal, so its own entries cannot tell that. */
export function isInBatch(
  { role, state, runId }: Pick<RunView, "role" | "state" | "runId">,
  progress?: Progress,
): boolean {
  return role === "workflow" && state === "running" && progress?.runningIds?.includes(runId) === false;
}

/** Returns a function that gives the last lines of the log. It reads only what is new since its last call. */
export function followLog(journal: Reader, most: number): () => Promise<string[]> {
  let lines: string[] = [];
  let after = 0;
  return async () => {
    for await (const page of scan(journal, { stream: LOG_STREAM, after })) {
      lines = [...lines, ...LOG.in(page).map((line) => plainLine(line, 600))].slice(-most);
      after = page.at(-1)?.seq ?? after;
    }
    return lines;
  };
}
