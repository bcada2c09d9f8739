// The budget ledger's arithmetic: what is spent and reserved in each scope, and which calls may be made next.
import type { QueuedCall } from "@convoke/core";

export interface Amount {
  readonly tokens: number;
  /** The cost in dollars. */
  readonly cost: number;
}

export type Unit = keyof Amount;

/**
 * One budget and its limits. Its id is that of the top run of the subtree that it covers, or in the ledger of a key, that
 * of a period.
 */
export interface Scope extends Partial<Amount> {
  readonly id: string;
}

/** A model call that asks for a reservation. */
export interface Claim {
  readonly run: string;
  readonly scopes: readonly Scope[];
  /** The most tokens and dollars that the call's prompt can come to. */
  readonly prompt: Amount;
  /** The most dollars that one output token can cost. */
  readonly outputRate: number;
  /** The output cap that the call asks for. Below `leastCap`, the call is not worth making. */
  readonly cap: number;
  readonly leastCap: number;
  /**
   * A cap that will probably be enough. If it is given, the call may get less than it could afford, to leave room for a
   * retry.
   */
  readonly likelyCap?: number;
  /**
   * True if the call's success will be recorded as its run's next `reply` entry, which can then settle the reservation.
   */
  readonly replies?: boolean;
  readonly queued?: QueuedCall;
  /** The call joins others in flight only if the dollars of all would still fit at this multiple. */
  readonly costMargin?: number;
}

export interface Shortage {
  readonly scope: Scope;
  readonly unit: Unit;
  readonly spent: number;
  /** The part of `spent` that is an estimate, for calls whose usage was never reported. */
  readonly assumed: number;
}

export interface Hold extends Amount, Pick<Claim, "run" | "replies"> {
  readonly id: number;
  readonly scopes: readonly string[];
  /** For a call in a vendor's queue, which outlives its process: what the call that takes over needs to know. */
  readonly queued?: {
    readonly id: string;
    readonly cap: number;
    readonly heldBack?: boolean;
    readonly lowered?: Shortage;
  };
}

/** Closes a hold with what the call really used. Without an amount, the whole hold counts as spent. */
export type Settlement = readonly [id: number, amount?: Amount];

/** One entry of the ledger. Its fields are applied in this order. */
export interface Posting {
  readonly settle?: readonly Settlement[];
  /** Takes back what these parked calls were counted for. */
  readonly refund?: readonly string[];
  /** Raises the tokens that a scope has spent to at least this number. */
  readonly atLeast?: readonly [scope: string, tokens: number];
  readonly hold?: readonly Hold[];
}

export interface OpenHold extends Hold {
  readonly seq: number;
  /** The name of the process that made the hold. */
  readonly holder: string;
}

type Sum = { -readonly [Key in Unit]: number };

export interface Account {
  readonly spent: Sum;
  readonly assumed: Sum;
  readonly held: Sum;
  holds: number;
}

export interface Balances {
  readonly accounts: Map<string, Account>;
  readonly open: Map<number, OpenHold>;
  /** The runs that made a call whose usage was never reported. */
  readonly unreported: Set<string>;
  /** The holds of queued calls that nobody waits for, by the call's id. They count as spent until a call takes over. */
  readonly parked: Map<string, Hold>;
  nextId: number;
}

export const NOTHING: Amount = { tokens: 0, cost: 0 };
const UNITS = ["tokens", "cost"] as const;
/** A margin that keeps the rounding errors of a long sum on the safe side of a limit. */
const MARGIN: Amount = { tokens: 0, cost: 1e-9 };

export function emptyBalances(): Balances {
  return { accounts: new Map(), open: new Map(), unreported: new Set(), parked: new Map(), nextId: 0 };
}

function add(sum: Sum, { tokens, cost }: Amount, sign = 1): void {
  sum.tokens += sign * tokens;
  sum.cost += sign * cost;
}

function accountOf({ accounts }: Balances, id: string): Account {
  let account = accounts.get(id);
  if (!account) {
    account = { spent: { ...NOTHING }, assumed: { ...NOTHING }, held: { ...NOTHING }, holds: 0 };
    accounts.set(id, account);
  }
  return account;
}

export function post(balances: Balances, posting: Posting, seq = 0, holder = ""): void {
  const { settle = [], refund = [], atLeast, hold = [] } = posting;
  for (const [id, amount] of settle) {
    const open = balances.open.get(id);
    if (!open) continue;
    balances.open.delete(id);
    if (!amount && open.queued) balances.parked.set(open.queued.id, open);
    else if (!amount) balances.unreported.add(open.run);
    for (const scope of open.scopes) {
      const account = accountOf(balances, scope);
      add(account.spent, amount ?? open);
      if (!amount) add(account.assumed, open);
      add(account.held, --account.holds > 0 ? open : account.held, -1);
    }
  }
  for (const id of refund) {
    const parked = balances.parked.get(id);
    if (!parked) continue;
    balances.parked.delete(id);
    for (const scope of parked.scopes) {
      const { spent, assumed } = accountOf(balances, scope);
      add(spent, parked, -1);
      add(assumed, parked, -1);
    }
  }
  if (atLeast) {
    const { spent } = accountOf(balances, atLeast[0]);
    spent.tokens = Math.max(spent.tokens, atLeast[1]);
  }
  for (const each of hold) {
    const { id, run, scopes, tokens, cost, replies, queued } = each;
    balances.open.set(id, { id, run, scopes, tokens, cost, replies, queued, seq, holder });
    balances.nextId = id + 1;
    for (const scope of scopes) {
      const account = accountOf(balances, scope);
      add(account.held, each);
      account.holds += 1;
    }
  }
}

/**
 * Makes a scratch copy of the balances, on which postings can be tried out. Call `copy` for each scope that they touch.
 */
export function draftOf(balances: Balances, settle: readonly Settlement[]): Balances & { copy(scope: string): void } {
  const draft = { ...emptyBalances(), nextId: balances.nextId, copy };
  function copy(scope: string): void {
    const account = draft.accounts.has(scope) ? undefined : balances.accounts.get(scope);
    if (!account) return;
    const { spent, assumed, held, holds } = account;
    draft.accounts.set(scope, { spent: { ...spent }, assumed: { ...assumed }, held: { ...held }, holds });
  }
  for (const [id] of settle) {
    const open = balances.open.get(id);
    if (!open) continue;
    draft.open.set(id, open);
    open.scopes.forEach(copy);
  }
  return draft;
}

export type ClaimDecision =
  /**
   * The call may be made. `lowered` names the budget that allowed less than the cap asked for. `heldBack` means that a
   * retry can have more.
   */
  | { readonly hold: Hold; readonly cap: number; readonly lowered?: Shortage; readonly heldBack?: boolean }
  /** The call must wait until calls in flight in these scopes have ended. */
  | { readonly waitFor: readonly string[] }
  | { readonly stop: Shortage };

/**
 * Grants the claim of a call that only collects a reply. It is never refused, since the vendor has the request. It holds
 * what was parked for it, or nothing if an earlier turn or no budget covered it.
 */
export function takeOver(
  { nextId: id }: Balances,
  claim: Claim,
  parked?: Hold,
): Extract<ClaimDecision, { cap: number }> {
  const { run, replies } = claim;
  const { tokens, cost } = parked ?? NOTHING;
  const scopes = parked?.scopes ?? claim.scopes.map((scope) => scope.id);
  const { cap = claim.cap, heldBack, lowered } = parked?.queued ?? {};
  const hold = { id, run, scopes, tokens, cost, replies, queued: parked?.queued };
  return { hold, cap, lowered, heldBack: heldBack || (lowered && wasRaised(lowered, claim)) };
}

/** Whether a budget that was short has been given more since, so that a reply which it cut is worth asking for again. */
function wasRaised({ scope, unit }: Shortage, { scopes }: Claim): boolean {
  const limit = scopes.find(({ id }) => id === scope.id)?.[unit];
  return limit === undefined || limit > (scope[unit] ?? limit);
}

export function decideClaim(balances: Balances, claim: Claim): ClaimDecision {
  const { run, scopes, prompt, replies, queued } = claim;
  const perToken: Amount = { tokens: 1, cost: claim.outputRate };
  let { cap } = claim;
  let lowered: Shortage | undefined;
  /** The output tokens that two attempts can afford between them. */
  let forTwo = Number.POSITIVE_INFINITY;
  // Spending only grows, so a call that would not fit even with nothing in flight will never fit.
  for (const scope of scopes) {
    const { spent, assumed } = accountOf(balances, scope.id);
    for (const unit of UNITS) {
      const room = (scope[unit] ?? Number.POSITIVE_INFINITY) - MARGIN[unit] - spent[unit] - prompt[unit];
      const affordable = room < 0 ? 0 : Math.floor(room / perToken[unit]);
      const shared = Math.floor((room - prompt[unit]) / perToken[unit]);
      if (shared < forTwo) forTwo = shared;
      if (room >= 0 && !(affordable < cap)) continue;
      cap = affordable;
      lowered = { scope, unit, spent: spent[unit], assumed: assumed[unit] };
    }
  }
  if (lowered && cap < claim.leastCap) return { stop: lowered };

  // An attempt that dies is charged its whole reservation. Reserving a third leaves room for more attempts, or for one
  // that is twice as long. The calls of a wave share that third, or few of them would fit.
  const share = Math.max(Math.floor(forTwo / (3 * (queued?.wave ?? 1))), claim.likelyCap ?? cap);
  const heldBack = share < cap && 2 * share < forTwo;
  if (heldBack) cap = share;

  const worst: Amount = { tokens: prompt.tokens + cap, cost: prompt.cost + cap * perToken.cost };
  const crowded = scopes.filter((scope) => {
    const { spent, held, holds } = accountOf(balances, scope.id);
    const margin: Amount = { tokens: 1, cost: claim.costMargin ?? 1 };
    const passes = (unit: Unit): boolean =>
      spent[unit] + (held[unit] + worst[unit]) * margin[unit] + MARGIN[unit] >
      (scope[unit] ?? Number.POSITIVE_INFINITY);
    return holds > 0 && UNITS.some(passes);
  });
  if (crowded.length > 0) return { waitFor: crowded.map(({ id }) => id) };
  const { tokens, cost } = worst;
  const hold = { id: balances.nextId, run, scopes: scopes.map(({ id }) => id), tokens, cost, replies };
  const why = heldBack ? { heldBack } : { lowered };
  return { hold: queued ? { ...hold, queued: { id: queued.id, cap, ...why } } : hold, cap, lowered, heldBack };
}
