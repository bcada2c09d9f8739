import type { Counts, WorkflowRow } from "@convoke/server/protocol";
import type { ReactNode } from "react";
import { numberText } from "../format.js";

function Bar({ counts: { title, total, done, failed }, children }: { counts: Counts; children: ReactNode }): ReactNode {
  return (
    <>
      {children}
      <div
        className="progress"
        role="progressbar"
        aria-label={title}
        aria-valuemax={total}
        aria-valuenow={done + failed}
      >
        <span className="done" style={{ flexGrow: done }} />
        <span className="failed" style={{ flexGrow: failed, minWidth: failed && 3 }} />
        <span className="blocked" style={{ flexGrow: total - done - failed }} />
      </div>
      <span className="number">
        {numberText(done)} of {numberText(total)} done
        {failed > 0 && <span className="state failed">, {numberText(failed)} failed</span>}
      </span>
    </>
  );
}

/** The summary of a session's last workflow: its phases, cost, time left and log. */
export function Workflow({ workflow }: { workflow: WorkflowRow }): ReactNode {
  const { title, phases, running, inBatch, reused, pace, log } = workflow;
  const facts = [
    running > 0 && `${numberText(running)} running`,
    inBatch > 0 && `${numberText(inBatch)} waiting for a batch`,
    reused > 0 && `${numberText(reused)} reused`,
    pace,
  ];
  return (
    <section className="card workflow" aria-label="Workflow">
      <div className="phases">
        <Bar counts={workflow}>
          <h2 className="clip">{title}</h2>
        </Bar>
        {phases.map((phase, index) => (
          <Bar key={index} counts={phase}>
            <span className="clip">{phase.title}</span>
          </Bar>
        ))}
      </div>
      <p className="quiet">{facts.filter(Boolean).join(", ")}</p>
      {log.length > 0 && (
        <pre className="log" role="log">
          {log.join("\n")}
        </pre>
      )}
    </section>
  );
}
