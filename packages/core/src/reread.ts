import { isDeepStrictEqual } from "node:util";
import type { Entry } from "./entries.js";
import type { Journal } from "./journal.js";
import type { ReadOptions } from "./store.js";

/** Fewer are read again more quickly than they are kept. */
const MIN_ENTRIES = 64;
const MAX_SESSIONS = 256;

interface Folded<State> {
  readonly state: State;
  readonly count: number;
  readonly last: Entry | undefined;
}

/**
 * For a fold that each user turn repeats: it gives what `fold(await journal.read(query))` would, and reads and folds
 * only the new entries. States are held weakly, so an idle session takes no memory. Neither `fold` nor a caller may
 * change one.
 */
export function createRefolder<State>(
  query: Pick<ReadOptions, "stream" | "types">,
  fold: (entries: readonly Entry[], before?: State) => State,
): (journal: Pick<Journal, "key" | "read">) => Promise<State> {
  const kept = new Map<string, WeakRef<Folded<State>>>();

  function take(news: readonly Entry[], known?: Folded<State>): Folded<State> {
    const count = (known?.count ?? 0) + news.length;
    return { state: fold(news, known?.state), count, last: news.at(-1) ?? known?.last };
  }

  async function extend(journal: Pick<Journal, "read">, known?: Folded<State>): Promise<Folded<State>> {
    if (known?.last) {
      const [same, ...news] = await journal.read({ ...query, after: known.last.seq - 1 });
      // The session may have been deleted, and begun again under the same id.
      if (isDeepStrictEqual(same, known.last)) return take(news, known);
    }
    return take(await journal.read(query));
  }

  return async (journal) => {
    const name = `${journal.key.userId}/${journal.key.sessionId}`;
    const folded = await extend(journal, kept.get(name)?.deref());
    if (kept.size >= MAX_SESSIONS) kept.clear();
    if (folded.count >= MIN_ENTRIES) kept.set(name, new WeakRef(folded));
    else kept.delete(name);
    return folded.state;
  };
}
