import { memoryStore, openJournal } from "@convoke/core";
import { compactMap, scan } from "@convoke/core/helpers";
import * as fc from "fast-check";
import { expect, test } from "vitest";

test("other work runs between the pages of a scan, also on a store that answers at once", async () => {
  const journal = openJournal(memoryStore(), { userId: "default", sessionId: "large" });
  await journal.append(
    "values",
    "lead",
    Array.from({ length: 5000 }, (_, value) => ({ type: "blob", value })),
  );
  const order: string[] = [];
  for await (const page of scan(journal)) {
    order.push(`${page.length} entries`);
    setImmediate(() => order.push("other work"));
  }
  expect(order).toEqual(["2000 entries", "other work", "2000 entries", "other work", "1000 entries"]);
});

test("a compact map answers as a Map does, at any size", async () => {
  const keys = fc.oneof(fc.integer({ min: 1, max: 100 }), fc.integer({ min: 100, max: 10_000 }));
  await fc.assert(
    fc.property(keys, fc.integer(), async (count, seed) => {
      const [compact, plain] = [compactMap(), new Map<string, number>()];
      const draws = await fc.sample(fc.nat(count * 2), { seed, numRuns: count * 2, unbiased: true });
      for (const [index, draw] of draws.entries()) {
        const [key, value] = [`run ${draw}`, index % 3 ? index * 2 ** 30 : 0];
        if (compact.get(key) !== plain.get(key)) return false;
        for (const map of [compact, plain]) map.set(key, value);
      }
      return [...plain].every(([key, value]) => compact.get(key) === value);
    }),
    { seed: 1, numRuns: 8, endOnFailure: true },
  );
});
