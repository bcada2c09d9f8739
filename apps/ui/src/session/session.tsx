import type { RunRow, SessionTables, SummaryRow } from "@convoke/server/protocol";
import type { ReactNode } from "react";
import { durationText, numberText } from "../format.js";
import { type Tables, useFeed, useNow, useSearch } from "../hooks.js";
import { Await, Badge, Empty, Facts, FailedAgents, linkTo, Tab } from "../parts.js";
import { dataPath, post } from "../server.js";
import { AgentPanel } from "./agent-panel.js";
import { Board, Mail } from "./board.js";
import { Requests } from "./requests.js";
import { Resume } from "./resume.js";
import { Stop } from "./stop.js";
import { Timeline } from "./timeline.js";
import { axisOf, hasFailed } from "./tree.js";
import { useAnswering } from "./use-answering.js";
import { Workflow } from "./workflow.js";

interface SessionRoute {
  readonly id: string;
  readonly view?: string;
  readonly runId?: string;
}

interface HeadingProps {
  readonly id: string;
  readonly lead: RunRow;
  readonly runs: readonly RunRow[];
  readonly summary: SummaryRow;
}

function Heading({ id, lead, runs, summary: { agents, failedAgents, spend } }: HeadingProps): ReactNode {
  const now = useNow(lead.isActive);
  const failed = runs.findLast((run) => run.parentId && hasFailed(run));
  const facts = {
    Agents: numberText(agents),
    Time: durationText(axisOf(runs, now).length),
    Tokens: spend.tokens,
    "From cache": spend.cached,
    Cost: spend.cost,
  };
  return (
    <header className="session-heading">
      <div className="session-title">
        <h1 className="clip">{lead.task || id}</h1>
        <p>
          <Badge status={lead.state} />
          {failedAgents > 0 && (
            <a className="badges" href={failed && linkTo("sessions", id, "agents", failed.id)}>
              <FailedAgents amount={failedAgents} />
            </a>
          )}
          <span className="quiet clip">{id}</span>
        </p>
      </div>
      <Facts facts={facts} />
      {lead.isActive && <Stop label="Cancel" stop={() => post(dataPath(id, "cancel"))} />}
    </header>
  );
}

function View({
  id,
  view,
  runId,
  tables,
  isStale,
}: SessionRoute & { tables: Tables<SessionTables>; isStale: boolean }): ReactNode {
  const { runs = [], requests = [], tasks = [], peers = [], mail = [], summary: [summary] = [], workflow } = tables;
  const listed = runs.find((run) => run.id === (runId ?? runs[0]?.id));
  const found = useSearch<RunRow>(dataPath(id, "runs"), summary?.unlisted && !listed ? runId : undefined);
  const answering = useAnswering(id, requests);
  const [lead] = runs;
  if (!lead || !summary) return <Empty title="No agent has started yet" />;
  const { wayOn, waitingFor, unlisted, permissionMode } = summary;
  const selected = listed ?? found.value?.find((run) => run.id === runId);
  const shown = view === "board" || view === "mail" || view === "bill" ? view : "agents";
  const hasBoard = peers.length + tasks.length > 0;
  const tab = (name: typeof shown, title: string, amount?: number): ReactNode => (
    <Tab href={name === "agents" ? linkTo("sessions", id) : linkTo("sessions", id, name)} current={shown === name}>
      {title} {amount !== undefined && <span className="quiet">{numberText(amount)}</span>}
    </Tab>
  );
  const asking = <Requests sessionId={id} requests={requests} answering={answering} />;
  return (
    <div className="session">
      <Heading id={id} lead={lead} runs={runs} summary={summary} />
      {wayOn && <Resume key={wayOn.command} sessionId={id} wayOn={wayOn} disabled={isStale} />}
      {waitingFor && lead.isActive && (
        <div className="banner" role="status">
          Waiting for {waitingFor}.
        </div>
      )}
      {shown !== "agents" && asking}
      <nav aria-label="Views of the session">
        {tab("agents", "Timeline")}
        {hasBoard && tab("board", "Board", tasks.length)}
        {hasBoard && tab("mail", "Mail", mail.length)}
        {tab("bill", "Bill")}
      </nav>
      {shown === "bill" && <pre className="card bill">{summary.bill || "No model call has reported its usage."}</pre>}
      {shown === "board" && <Board sessionId={id} tasks={tasks} peers={peers} />}
      {shown === "mail" && <Mail mail={mail} />}
      {shown === "agents" && (
        <div className="split">
          <div className="column">
            {asking}
            {workflow?.[0] && <Workflow workflow={workflow[0]} />}
            <Timeline sessionId={id} unlisted={unlisted} runs={runs} lead={lead} selectedId={selected?.id} />
          </div>
          {selected ? (
            <AgentPanel
              key={selected.id}
              sessionId={id}
              run={selected}
              runs={runs}
              mode={permissionMode}
              isStale={isStale}
            />
          ) : (
            <Await loaded={found}>{() => <Empty title="This session has no such agent" />}</Await>
          )}
        </div>
      )}
    </div>
  );
}

export function Session(place: SessionRoute): ReactNode {
  const loaded = useFeed<SessionTables>(dataPath(place.id));
  return (
    <>
      <title>{`${place.id} · Convoke`}</title>
      <Await loaded={loaded}>{(tables) => <View {...place} tables={tables} isStale={Boolean(loaded.error)} />}</Await>
    </>
  );
}
