/**
 * The dialect's functions, as they run inside the sandbox. This is text, so that no bundler rewrites it.
 *
 * It gives `start`, `receive` and `collect`, which take and give JSON. What the script asks for gathers in an outbox,
 * which counts against its memory. The only thing of the host that it holds is `abort`, which ends the sandbox.
 *
 * Each item of `parallel` or `pipeline` is a strand, with random numbers of its own. So an item that takes
 * another course on a resume, as when its lost agent now answers, changes nothing for the others.
 */
export const GUEST: string = `(abort) => {
  "use strict";
  const { parse, stringify } = JSON;
  const waiting = new Map();
  let [outbox, lastId, spent, maxRequests, seed] = [[], 0, 0, 0, 0];
  /** The strand whose code is running. A result wakes the one that asked for it. */
  let strand;
  /** Names the result that the script is reacting to. */
  let cause = "";

  // Mulberry32, so that a resume draws the same numbers whatever version of the engine it runs on.
  const mix = (state) => {
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return (mixed ^ (mixed >>> 14)) >>> 0;
  };
  const advance = (state, steps) => (state + Math.imul(steps, 0x6d2b79f5)) | 0;
  const strandOf = (fork, index) => ({ fork, index, draws: 0, forks: 0 });
  /** What a strand is known by on a resume. A fork is numbered only when needed, so that others may come and go. */
  const placeOf = ({ fork, index }) => (fork ? [...placeOf(fork.parent), (fork.number ??= ++fork.parent.forks), index] : []);

  const send = (request) => {
    if (outbox.length >= maxRequests) abort("flood");
    outbox.push(stringify(request));
  };
  const ask = (request) =>
    new Promise((resolve) => {
      send({ ...request, id: ++lastId });
      waiting.set(lastId, { resolve, strand });
    });
  const describe = (error) => ({ message: String(error), stack: String(error?.stack ?? "") });
  const orNull = async (work) => {
    try {
      return await work();
    } catch (error) {
      send({ type: "caught", ...describe(error) });
      return null;
    }
  };
  const forEach = async (items, work) => {
    const parent = strand;
    const fork = { parent };
    const results = items.map((item, index) => {
      strand = strandOf(fork, index);
      return orNull(() => work(item, index));
    });
    strand = parent;
    const values = await Promise.all(results);
    strand = parent;
    return values;
  };
  const listOf = (items, name) => {
    if (Array.isArray(items)) return items;
    throw new TypeError(name + "() takes an array, and was given " + (items === null ? "null" : typeof items));
  };
  const show = (value) => (typeof value === "string" || value instanceof Error ? String(value) : stringify(value));
  const log = (...values) => send({ type: "log", text: values.map(show).join(" ").slice(0, 2000) });
  const run = (main, args, workflow) => main(workflow, args)();
  const tooDeep = async () => {
    throw new Error("A workflow that another one runs cannot run a third");
  };
  const workflow = async (which, args) => run(await ask({ type: "load", which, place: placeOf(strand) }), args, tooDeep);

  const dialect = {
    agent: (prompt, options) => ask({ type: "agent", prompt, options }),
    parallel: async (thunks) => forEach(listOf(thunks, "parallel"), (thunk) => (typeof thunk === "function" ? thunk() : thunk)),
    pipeline: async (items, ...stages) =>
      forEach(listOf(items, "pipeline"), async (item, index) => {
        const own = strand;
        let value = item;
        for (const stage of stages) {
          if (value === null) break;
          strand = own;
          value = await stage(value, item, index);
        }
        return value;
      }),
    phase: (title) => send({ type: "phase", text: String(title).slice(0, 200) }),
    log,
    console: { log, info: log, warn: log, error: log, debug: log },
    setTimeout(callback, ms, ...values) {
      ask({ type: "timer", ms: Number(ms) || 0, cause }).then(() => orNull(() => callback(...values)));
      return lastId;
    },
    clearTimeout(id) {
      if (waiting.delete(id)) send({ type: "clear", id });
    },
  };

  return {
    start(json, main) {
      const given = parse(json);
      const { total } = given;
      ({ seed, maxRequests } = given);
      strand = strandOf();
      Math.random = () => {
        strand.seed ??= placeOf(strand).reduce((state, step) => mix(advance(state, -1 - step)), seed);
        return mix(advance(strand.seed, ++strand.draws)) / 4294967296;
      };
      const remaining = () => (total === null ? Infinity : Math.max(0, total - spent));
      Object.assign(globalThis, dialect, { budget: { total, spent: () => spent, remaining } });
      run(main, given.args, workflow)
        .then((value) => send({ type: "return", value }))
        .catch((error) => send({ type: "throw", ...describe(error) }));
    },
    receive(json, main) {
      const reply = parse(json);
      const asked = waiting.get(reply.id);
      waiting.delete(reply.id);
      ({ spent, cause } = reply);
      strand = asked?.strand ?? strand;
      asked?.resolve(main ?? reply.value);
    },
    collect() {
      const requests = "[" + outbox.join(",") + "]";
      outbox = [];
      return requests;
    },
  };
}`;
