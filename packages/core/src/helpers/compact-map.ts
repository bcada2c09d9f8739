import { hash } from "node:crypto";

/** Like a `Map` from strings to whole numbers from 0 up, with no way to list or delete. */
export interface CompactMap {
  get(key: string): number | undefined;
  set(key: string, value: number): void;
}

/** A slot has two numbers for the key's digest, and then the value plus one. That is 0 in a free slot. */
const SLOT = 3;
const MAX_LOAD = 0.8;

function digestOf(key: string): [high: number, low: number] {
  const hex = hash("sha1", key);
  return [Number.parseInt(hex.slice(0, 12), 16), Number.parseInt(hex.slice(12, 24), 16)];
}

/** The index of the slot that holds this digest, or of the free one in which it belongs. */
function slotOf(table: Float64Array, high: number, low: number): number {
  for (let at = (low % (table.length / SLOT)) * SLOT; ; at = (at + SLOT) % table.length) {
    if (!table[at + 2] || (table[at] === high && table[at + 1] === low)) return at;
  }
}

function doubled(table: Float64Array): Float64Array {
  const larger = new Float64Array(2 * table.length);
  for (let at = 0; at < table.length; at += SLOT) {
    if (table[at + 2]) larger.set(table.subarray(at, at + SLOT), slotOf(larger, table[at] ?? 0, table[at + 1] ?? 0));
  }
  return larger;
}

/**
 * For what is kept of each of 100,000 agents. V8 lets its heap grow to about three times the live data, so this is a hash
 * table outside the heap, with 96-bit digests in place of the keys.
 */
export function compactMap(): CompactMap {
  let table: Float64Array = new Float64Array(2 * SLOT);
  let size = 0;
  return {
    get(key) {
      const stored = table[slotOf(table, ...digestOf(key)) + 2];
      return stored ? stored - 1 : undefined;
    },
    set(key, value) {
      if ((size + 1) * SLOT > MAX_LOAD * table.length) table = doubled(table);
      const digest = digestOf(key);
      const at = slotOf(table, ...digest);
      if (!table[at + 2]) size += 1;
      table.set([...digest, value + 1], at);
    },
  };
}
