// The table of agents: a pure function from a view to lines.
import { cacheHitRate, type Usage } from "@convoke/core";
import { addUsage, NO_USAGE, plainLine, totalTokens, withCommas } from "@convoke/core/helpers";
import { IN_BATCH, type RunView, type SessionReading } from "@convoke/server/overview";
import { formatCost } from "@convoke/task-store";
import { visibleWidth } from "@earendil-works/pi-tui";
import { fit, paint, type Size, type Style } from "./style.js";

type State = RunView["state"] | typeof IN_BATCH;

/** Its label and activity are safe to print. */
export interface TreeRow {
  readonly run: RunView;
  readonly label: string;
  readonly activity?: string;
  readonly isInBatch?: boolean;
}

const stateOf = ({ run, isInBatch }: TreeRow): State => (isInBatch ? IN_BATCH : run.state);

export interface TreeView {
  /** Each comes after its parent. */
  readonly rows: readonly TreeRow[];
  /** The agents that have no row. */
  readonly omitted?: {
    readonly agents: number;
    readonly usage: Usage;
    readonly states?: Partial<Record<State, number>>;
  };
}

export interface TreeOptions {
  readonly elapsedMs?: number;
  /** Default: a last line has the total, if there are several agents. */
  readonly withTotal?: boolean;
  /** The run id of an agent that is always shown, and stands out. */
  readonly picked?: string;
}

/** In a wider table, the figures would stand too far from their agents. */
const MAX_COLUMNS = 120;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** The look of each state, in the order in which agents get a row when not all of them fit. */
const STATES: Record<State, { readonly sign: string; readonly style: Style }> = {
  running: { sign: "", style: "cyan" },
  waiting: { sign: "?", style: "yellow" },
  [IN_BATCH]: { sign: "…", style: "dim" },
  interrupted: { sign: "!", style: "yellow" },
  failed: { sign: "✗", style: "red" },
  limit: { sign: "!", style: "yellow" },
  cancelled: { sign: "-", style: "dim" },
  completed: { sign: "✓", style: "green" },
};
const ORDER = Object.keys(STATES) as State[];

export const labelOfRun = ({ agent, parentId, number }: Pick<RunView, "agent" | "parentId" | "number">): string =>
  `${plainLine(agent)}${parentId ? ` #${number}` : ""}`;

/** The view of a whole session, as `followSession` reads it. */
export function viewOfSession({ session, omitted }: Pick<SessionReading, "session" | "omitted">): TreeView {
  const rowsOf = (run: typeof session.lead): TreeRow[] => [
    { run, label: labelOfRun(run) },
    ...run.children.flatMap(rowsOf),
  ];
  return { rows: rowsOf(session.lead), omitted };
}

function short(amount: number): string {
  if (amount < 1000) return String(amount);
  return amount < 999_950 ? `${(amount / 1e3).toFixed(1)}k` : `${(amount / 1e6).toFixed(1)}M`;
}

/** The number columns. Each is shown only in a window that is at least `from` columns wide. */
const FIGURES: readonly { title: string; width: number; from: number; of(usage: Usage): string }[] = [
  { title: "tokens", width: 7, from: 36, of: (usage) => short(totalTokens(usage)) },
  { title: "cached", width: 7, from: 60, of: (usage) => `${Math.round(100 * cacheHitRate(usage))}%` },
  { title: "cost", width: 9, from: 48, of: formatCost },
];

const sum = (rows: readonly TreeRow[], first = NO_USAGE): Usage =>
  rows.reduce((total, { run }) => addUsage(total, run.usage), first);

function tally(view: TreeView): string {
  const groups = Map.groupBy(view.rows, stateOf);
  return ORDER.flatMap((state) => {
    const count = (groups.get(state)?.length ?? 0) + (view.omitted?.states?.[state] ?? 0);
    return count > 0 ? `${withCommas(count)} ${state}` : [];
  }).join(", ");
}

/** Picks as many agents as there is room for, each with its ancestors. */
function choose(rows: readonly TreeRow[], room: number, picked?: string): Set<TreeRow> {
  const byId = new Map(rows.map((row) => [row.run.runId, row]));
  const rank = (row: TreeRow): number => (row.run.runId === picked ? -1 : ORDER.indexOf(stateOf(row)));
  const chosen = new Set<TreeRow>();
  for (const row of rows.toSorted((a, b) => rank(a) - rank(b))) {
    const line: TreeRow[] = [];
    for (let above: TreeRow | undefined = row; above && !chosen.has(above); above = byId.get(above.run.parentId ?? ""))
      line.push(above);
    if (chosen.size + line.length <= room) for (const each of line) chosen.add(each);
  }
  return chosen;
}

function describe(row: TreeRow): string {
  const { run, activity } = row;
  const [{ reason, parentId }, state] = [run, stateOf(row)];
  const task = parentId ? plainLine(run.task, 200) : "";
  if (state === "completed") return paint("dim", task || state);
  if (state === "running") return activity || paint("dim", task || "working");
  return paint(STATES[state].style, reason ? `${state}: ${plainLine(reason, 200)}` : state);
}

/** The rows in the order of the tree, each with its branch, sign and label. */
function named(chosen: Set<TreeRow>, { elapsedMs = 0, picked }: TreeOptions): [string, TreeRow][] {
  const byParent = Map.groupBy(
    [...chosen].sort((a, b) => a.run.number - b.run.number),
    ({ run }) => run.parentId,
  );
  const spinner = SPINNER.charAt(Math.floor(elapsedMs / 100) % SPINNER.length);
  function branch(row: TreeRow, first: string, rest: string): [string, TreeRow][] {
    const [{ runId }, state] = [row.run, stateOf(row)];
    const sign = paint(STATES[state].style, STATES[state].sign || spinner);
    const children = byParent.get(runId) ?? [];
    return [
      [`${paint("dim", first)}${sign} ${runId === picked ? paint("inverse", row.label) : row.label}`, row],
      ...children.flatMap((child, index) =>
        index === children.length - 1
          ? branch(child, `${rest}└ `, `${rest}  `)
          : branch(child, `${rest}├ `, `${rest}│ `),
      ),
    ];
  }
  return (byParent.get(undefined) ?? []).flatMap((lead) => branch(lead, "", ""));
}

/** Renders the agents as a table of at most `rows` lines. */
export function treeLines(view: TreeView, size: Size, options: TreeOptions = {}): string[] {
  const [columns, height] = [Math.min(size.columns, MAX_COLUMNS), size.rows];
  const { rows, omitted } = view;
  const count = rows.length + (omitted?.agents ?? 0);
  const hasTotal = options.withTotal !== false && count > 1;
  const frameRows = hasTotal ? 2 : 1;
  const most = rows.length + frameRows <= height ? rows.length : Math.max(1, height - frameRows - 1);
  const chosen = choose(rows, most, options.picked);
  const hidden = rows.filter((row) => !chosen.has(row));
  const total = sum(rows, omitted?.usage);

  const usages = [total, sum(hidden), ...[...chosen].map(({ run }) => run.usage)].filter(
    (each) => totalTokens(each) > 0,
  );
  const figures = FIGURES.filter(({ from }) => columns >= from).map((figure) => ({
    ...figure,
    width: Math.max(figure.width, ...usages.map((usage) => figure.of(usage).length + 2)),
  }));
  const room = figures.reduce((left, { width }) => left - width, columns);
  const line = (text: string, usage: Usage): string =>
    fit(text, room) +
    figures.map(({ of, width }) => (totalTokens(usage) > 0 ? of(usage) : "").padStart(width)).join("");

  const names = named(chosen, options);
  const nameWidth = Math.min(Math.max(0, ...names.map(([name]) => visibleWidth(name))), Math.max(20, room >> 1));
  const time = options.elapsedMs === undefined ? "" : `${Math.floor(options.elapsedMs / 1000)} s`;
  const more = `… ${hidden.length} more: ${tally({ rows: hidden })}`;
  return [
    paint("dim", fit(time, room) + figures.map(({ title, width }) => title.padStart(width)).join("")),
    ...names.map(([name, row]) => line(`${fit(name, nameWidth)}  ${describe(row)}`, row.run.usage)),
    ...(hidden.length > 0 ? [paint("dim", line(more, sum(hidden)))] : []),
    ...(hasTotal ? [paint("bold", line(`${withCommas(count)} agents: ${tally(view)}`, total))] : []),
  ].slice(-height);
}
