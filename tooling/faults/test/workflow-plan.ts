// Random workflows, as text that runs both as a script and as a function, and the value that each must give.
import * as fc from "fast-check";

export const KINDS = ["code", "map", "script", "mode"];
const SHAPES = ["one", "votes", "fanOut", "pipeline", "race", "dice"];
/** What an agent does before it answers, or in place of that while the plan says that it fails. */
const CONDUCTS = ["plain", "plain", "writes", "asks", "delegates", "refuses", "cutOff"];

const statement = fc.record({
  shape: fc.constantFrom(...SHAPES),
  conducts: fc.array(fc.constantFrom(...CONDUCTS), { minLength: 1, maxLength: 3 }),
});

const blow = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ kind: fc.constantFrom("crash", "crashAfter"), at: fc.integer({ min: 1, max: 60 }) }),
  },
  fc.record({ kind: fc.constant("cancel"), at: fc.integer({ min: 1, max: 60 }) }),
  fc.record({ kind: fc.constantFrom("budget", "key"), at: fc.integer({ min: 1, max: 8 }) }),
  fc.record({ kind: fc.constant("none") }),
);

/** Before a process starts, the user may put a new statement somewhere, take one out, or move one to the front. */
const edit = fc.option(fc.record({ how: fc.constantFrom("add", "remove", "move"), at: fc.nat(5), statement }), {
  freq: 2,
});

export const workflowScenarios = fc.record({
  // A script's thread takes ten times as long to start as all the rest.
  kind: fc.constantFrom(...Array(12).fill("code"), ...Array(4).fill("map"), ...Array(3).fill("script"), "mode"),
  statements: fc.array(statement, { minLength: 1, maxLength: 4 }),
  together: fc.boolean(),
  processes: fc.array(fc.record({ blow, edit, failing: fc.boolean() }), { maxLength: 4 }),
  maxConcurrency: fc.constantFrom(1, 2, 32),
  attended: fc.boolean(),
  order: fc.nat(),
});

/** A crash or a cancel comes at one of the vendor's steps, such as between making a batch and saying so. */
const blowInBatch = fc.record({
  kind: fc.constantFrom("crashAtVendor", "crashAtVendor", "cancelAtVendor", "budget", "key"),
  at: fc.integer({ min: 1, max: 8 }),
});
const TIERS = [{ tier: "batch" }, { tier: "batch" }, { tier: "batch", detach: true }, { tier: "standard" }];

/** The same in the batch tier. A process may detach, or give the batch up. Some vendors cannot look a batch up. */
export const batchScenarios = fc
  .tuple(
    workflowScenarios,
    fc.array(fc.record({ choice: fc.constantFrom(...TIERS), blow: fc.option(blowInBatch, { freq: 2 }) }), {
      minLength: 4,
      maxLength: 4,
    }),
    fc.constantFrom(true, true, true, false),
  )
  .map(([scenario, extras, find]) => ({
    ...scenario,
    batch: { find },
    processes: scenario.processes.map((each, at) => ({
      ...each,
      choice: at === 0 && !extras[0].choice.detach ? TIERS[0] : extras[at].choice,
      blow: extras[at].blow ?? each.blow,
    })),
  }));

export function edited(statements, { how, at, statement: added }, id) {
  const place = at % statements.length;
  if (how === "add") return statements.toSpliced(place, 0, { ...added, id });
  const rest = statements.toSpliced(place, 1);
  return how === "move" || rest.length === 0 ? [statements[place], ...rest] : rest;
}

const firstTasks = ({ id, conducts }) => conducts.map((conduct, at) => `${conduct} ${id}.${at}`);
export const answerTo = (task) => `<${task}>`;

/** The tasks that a statement gives, with repeats, apart from those that depend on the order or on chance. */
export function fixedTasks(each) {
  const tasks = firstTasks(each);
  if (each.shape === "one" || each.shape === "dice") return [tasks[0]];
  if (each.shape === "votes") return tasks.map(() => tasks[0]);
  return each.shape === "pipeline" ? [...tasks, ...tasks.map((task) => `plain then ${answerTo(task)}`)] : tasks;
}

function expressionOf(each) {
  const [tasks, first] = [JSON.stringify(firstTasks(each)), JSON.stringify(firstTasks(each)[0])];
  return {
    one: `agent(${first})`,
    votes: `parallel(${tasks}.map(() => () => agent(${first})))`,
    fanOut: `parallel(${tasks}.map((task) => () => agent(task)))`,
    pipeline: `pipeline(${tasks}, (task) => agent(task), (answer) => answer && agent("plain then " + answer))`,
    race: `(async () => {
      const came = [];
      await parallel(${tasks}.map((task) => async () => came.push(await agent(task))));
      return came.includes(null) ? null : (await agent("plain open ${each.id} " + came)) && came.sort();
    })()`,
    dice: `agent(${first}).then(async (answer) => answer && (await agent("plain dice ${each.id} " + (await roll("${each.id}")))) && answer)`,
  }[each.shape];
}

export function bodyOf(statements, together) {
  const expressions = statements.map(expressionOf);
  if (together) return `return Promise.all([${expressions.join(",\n")}]);`;
  return `return [${expressions.map((expression) => `await ${expression}`).join(",\n")}];`;
}

export const scriptOf = (body) => `export const meta = { name: "plan", description: "A plan" };
const roll = () => [Math.random(), Date.now(), budget.spent()];
${body}`;

/** The dialect, written with what a function is given. */
export function functionOf(body) {
  const code = new (async () => {}).constructor("agent", "parallel", "pipeline", "roll", body);
  return (w) => {
    const agent = (task) =>
      w.agent(task).catch((error) => (error.name === "AgentFailed" ? null : Promise.reject(error)));
    const parallel = (thunks) => Promise.all(thunks.map((thunk) => thunk()));
    const pipeline = (items, first, second) => Promise.all(items.map((item) => first(item).then(second)));
    return code(agent, parallel, pipeline, (id) => w.step(id, Math.random));
  };
}

export function valueOfAll(statements) {
  return statements.map((each) => {
    const answers = firstTasks(each).map(answerTo);
    if (each.shape === "one" || each.shape === "dice") return answers[0];
    if (each.shape === "votes") return answers.map(() => answers[0]);
    if (each.shape === "pipeline") return answers.map((answer) => answerTo(`plain then ${answer}`));
    return each.shape === "race" ? answers.sort() : answers;
  });
}
