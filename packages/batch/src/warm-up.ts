// Writes a prefix that a wave shares to the cache, once, before the wave.
import { type Journal, LEAD_RUN, type ModelCall, type Notes, type Run } from "@convoke/core";
import { builtInNotes, WARM_UP } from "@convoke/core/helpers";
import { prefixOf } from "./measures.js";

const WARM_NOTES: Notes<{ readonly prefix: string; readonly until: number }> = builtInNotes(WARM_UP);

export interface WarmUps {
  isWarm(run: Run, call: ModelCall): boolean;
  /** Writes the call's shared prefix, unless half of its lifetime is left. It never throws, since a wave can do without. */
  warm(run: Run, call: ModelCall): Promise<void>;
}

export async function openWarmUps(journal: Journal): Promise<WarmUps> {
  const notes = WARM_NOTES.in(await journal.read({ stream: WARM_UP }));
  const untilOf = new Map(notes.map(({ prefix, until }) => [prefix, until]));
  const leftMs = (run: Run, call: ModelCall): number => (untilOf.get(prefixOf(run, call)) ?? 0) - Date.now();

  return {
    isWarm: (run, call) => leftMs(run, call) > 0,
    async warm(run, call) {
      const { ttlMs = 0, longTtlMs } = call.model.cache ?? {};
      if (leftMs(run, call) > (longTtlMs ?? ttlMs) / 2) return;
      const { request } = call;
      const note = { prefix: prefixOf(run, call), until: Date.now() + (longTtlMs ?? ttlMs) };
      try {
        await run.callModel(WARM_UP, {
          ...request,
          tier: undefined,
          messages: request.sharedMessages
            ? request.messages
            : [{ role: "user", content: [{ type: "text", text: "." }] }],
          maxOutputTokens: 0,
          cache: { shared: longTtlMs ? "long" : "short", history: "none" },
        });
        untilOf.set(note.prefix, note.until);
        await journal.append(WARM_UP, LEAD_RUN, [WARM_NOTES.entry(note)]);
      } catch {
        // The failure is in the journal, as a `retry` entry.
      }
    },
  };
}
