// Which calls are open in each strand of a script, as a checksum, so that a timer costs the same beside any number.
import { digestOf } from "../call.js";
import type { Request } from "./sandbox.js";

/** A call counts for so many strands around it. The script wrote the list, so it needs a bound. */
const MAX_DEPTH = 32;

export interface OpenCalls {
  /** Counts a call until the function that this returns is called. */
  add(request: Request, content: unknown): () => void;
  /** Equal whenever the same calls are open in the request's strand and in those inside it. */
  beside(request: Request): number;
}

const strandsOf = ({ within }: Request): number[] =>
  Array.isArray(within) ? within.slice(0, MAX_DEPTH).filter(Number.isInteger) : [];

export function trackOpenCalls(): OpenCalls {
  const sums = new Map<number | undefined, number>();

  function change(strands: readonly number[], by: number): void {
    for (const strand of strands) {
      const sum = (sums.get(strand) ?? 0) + by;
      if (sum === 0) sums.delete(strand);
      else sums.set(strand, sum);
    }
  }

  return {
    add(request, content) {
      const [strands, checksum] = [strandsOf(request), Buffer.from(digestOf(content), "base64url").readUInt32BE()];
      change(strands, checksum);
      return () => change(strands, -checksum);
    },
    beside: (request) => sums.get(strandsOf(request)[0]) ?? 0,
  };
}
