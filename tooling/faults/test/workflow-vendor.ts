// The vendor of a workflow in the batch tier. It outlives the workflow's processes, and judges the bill by its own results.
import assert from "node:assert/strict";
import { scriptedProvider } from "@convoke/testkit";
import { tokensOf } from "./bill.js";
import { checkBatchesEnded, createVendor } from "./vendor.js";

const LEAD = "the lead";

export const taskIn = (messages) => messages[0].content.find(({ text }) => /^\w+ /.test(text))?.text;

export function workflowVendor({ find, ...options }, roll, count) {
  const vendor = createVendor(roll);
  const [entries, processes, paid] = [[], [], []];
  /** The batches whose id never reached the journal, if the API cannot look one up. */
  const isUnknowable = (batch) => !find && !entries.some(({ data }) => data?.id === batch.id);
  /** The batches that the user has given up, with a key that could not read them. */
  const givenUp = new Set();
  const turnNow = () => entries.filter(({ type, runId }) => type === "turn-start" && runId === "lead").length;

  function onStep(step, batch) {
    const { life, blow, steps } = processes.at(-1);
    steps.push(step);
    life.isRefused ||= blow.kind === "key" && steps.length >= blow.at && step !== "created" && step !== "half-read";
    if (life.isRefused && step !== "created") return { status: 401 };
    if (blow.kind === "cancelAtVendor" && steps.length === blow.at) life.cancel.abort();
    const isFatal = blow.kind === "crashAtVendor" && steps.length === blow.at;
    life.dead ||= isFatal;
    return vendor.options.onStep(step, batch).then((action) => (isFatal ? "drop" : action));
  }
  const provider = scriptedProvider((request) => processes.at(-1).answer({ ...request, tier: "batch" }), {
    ...options,
    batch: { ...vendor.options, find, onStep },
  });

  const charge = (usage, payer) => paid.push({ ...payer, tokens: tokensOf(usage), inBatch: usage?.tier === "batch" });

  /** A limit covers all that its turn has spent, so it binds whenever its process has bought anything. */
  function checkBudgets() {
    for (const [number, { maxTokens }] of processes.entries()) {
      for (const turn of new Set(paid.filter((each) => each.number === number).map((each) => each.turn))) {
        const soFar = paid.filter((each) => each.turn === turn && each.number <= number);
        const spent = soFar.reduce((sum, { tokens }) => sum + tokens, 0);
        assert.ok(spent <= maxTokens, `process ${number} took the bill to ${spent} tokens, of ${maxTokens}`);
      }
    }
  }

  return {
    see(stored) {
      entries.push(...stored);
      for (const { data } of processes.at(-1).life.isRefused ? stored : [])
        if (data?.state === "lost" && data.cancelled) givenUp.add(data.id);
    },

    /** The provider as one process has it. */
    serve(life, process) {
      const number = processes.push({ ...process, life, steps: [] }) - 1;
      function payerOf({ messages, tools }) {
        const isLead = tools.some(({ name }) => name === "run_script");
        return { number, turn: turnNow(), task: isLead ? LEAD : taskIn(messages) };
      }
      async function model(name) {
        const real = await provider.model(name);
        const atOnce = await scriptedProvider(process.answer, options).model(name);
        const batches = vendor.watch(real.tiers.batch.batches, process.checkAlive, (request) => {
          life.requests++;
          return payerOf(request);
        });
        async function generate(request, given) {
          process.checkAlive();
          const reply = await atOnce.generate(request, given);
          charge(reply.usage, payerOf(request));
          return reply;
        }
        const tier = { ...real.tiers.batch, batches: { ...batches, find: find ? batches.find : undefined } };
        return { ...real, generate, tiers: { batch: tier } };
      }
      return { ...provider, model };
    },

    /** `result` is undefined after a crash. With a refused key, a batch cannot be cancelled. */
    async afterProcess(result) {
      const mustCancel = result && result.status !== "waiting" && !processes.at(-1).life.isRefused;
      if (mustCancel) checkBatchesEnded(vendor.batches, entries);
      await vendor.work(charge);
      checkBudgets();
    },

    /** Each reply that a batch billed is on record once. `isDropped` tells the tasks that an edit has left unwanted. */
    checkBill(isDropped) {
      const starts = entries.filter(({ type }) => type === "run-start");
      const taskOf = new Map(starts.map(({ runId, task, parentId }) => [runId, parentId ? task : LEAD]));
      const recorded = entries
        .filter(({ type, usage }) => (type === "reply" || type === "retry") && usage?.tier === "batch")
        .map(({ runId }) => taskOf.get(runId));
      const unknowable = vendor.batches
        .filter((batch) => isUnknowable(batch) || givenUp.has(batch.id))
        .flatMap(({ ids }) => ids).length;
      let unexplained = 0;
      for (const task of new Set(taskOf.values())) {
        const billed = paid.filter((each) => each.inBatch && each.task === task).length;
        const excess = billed - recorded.filter((each) => each === task).length;
        assert.ok(excess >= 0, `"${task}" has more replies on record than the ${billed} that were billed`);
        const unwanted = task !== LEAD && isDropped(task) ? [...taskOf.values()].filter((it) => it === task).length : 0;
        unexplained += Math.max(0, excess - unwanted);
        assert.ok(unexplained <= unknowable, `${excess} of the ${billed} billed replies to "${task}" were lost`);
      }
      count("batches", vendor.batches.length);
      count("unknowable", unexplained);
    },
  };
}
