// The option `output` of a turn: a schema for the lead's answer to one message.
import { type InputSchema, type JsonSchema, notesSinceHead, notice, type Outcome, type Run } from "@convoke/core";
import { builtInNotes, messageOf, readAnswerSchema } from "@convoke/core/helpers";
import type { Turns } from "@convoke/core/services";

/** The key of the JSON Schema in a turn's stored options, and of its parser in the transient ones. */
const OUTPUT = "output";

/** The turns in which the lead has been told its schema. */
const TOLD = builtInNotes<number>("output-schema");

export interface OutputOptions<Output> {
  /** A zod schema or a JSON Schema. The answer is held to it, and the result has its value as `output`. */
  readonly output?: InputSchema<Output> | JsonSchema;
}

interface TurnOptions extends OutputOptions<unknown> {
  readonly options?: Run["settings"]["options"];
  readonly transient?: Run["transient"];
}

type Parse = (value: unknown) => unknown;

/** Whether the run's answer is the turn's: that of the lead, or of the agent that the turn was given to. */
function answersTurn({ depth, settings }: Run): boolean {
  return depth === (settings.options?.agent === undefined ? 0 : 1);
}

function parserOf(run: Run): Parse | undefined {
  return answersTurn(run) ? (run.transient[OUTPUT] as Parse | undefined) : undefined;
}

export function schemaOfTurn({ parent, settings }: Run): JsonSchema | undefined {
  return parent ? undefined : (settings.options?.[OUTPUT] as JsonSchema | undefined);
}

/** `JSON.stringify` would write a Set or a Map as `{}`. */
function withMembers(_key: string, value: unknown): unknown {
  if (value instanceof Set) return [...value];
  return value instanceof Map ? Object.fromEntries(value) : value;
}

/** The turn's value is stored with its end, since whoever asked may be gone by then, as after an approval or a crash. */
export async function storedOutput(run: Run, json: string): Promise<Pick<Outcome, "output">> {
  if (!answersTurn(run)) return {};
  const parse = parserOf(run);
  try {
    if (parse) return { output: JSON.parse(JSON.stringify(await parse(JSON.parse(json)), withMembers)) };
  } catch {
    // The schema made a value that JSON cannot hold, such as a bigint.
  }
  return { output: JSON.parse(json) };
}

/** As a notice, since a change to the system prompt would cost the cache of the whole conversation. */
export async function tellSchema(run: Run, schema: JsonSchema): Promise<void> {
  if (notesSinceHead(run, TOLD).at(-1) === run.turn) return;
  const words = "For this message alone, your last reply must be JSON, with no other text, and fit this schema:";
  await run.note(TOLD, run.turn, notice("answer", `${words}\n${JSON.stringify(schema)}`));
}

/** What the caller's own schema has against a value. A zod schema may have rules that its JSON Schema cannot state. */
export async function problemOfTurn(run: Run, value: unknown): Promise<string | undefined> {
  try {
    await parserOf(run)?.(value);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Gives a loop that has `trustedResults` the option `output`, on `run` and on `resume`. */
export function withOutput<Options extends TurnOptions, Result extends Outcome>(
  loop: Turns<Options, Result>,
): Turns<Options, Result> {
  async function typed(
    given: Options | undefined,
    isNew: boolean,
    turn: (options: Options) => Promise<Result>,
  ): Promise<Result> {
    const schema = given?.output && readAnswerSchema(given.output, "The option `output`");
    // A session's options last from turn to turn, so a new turn states the schema also when it has none.
    const options = isNew || schema ? { ...given?.options, [OUTPUT]: schema?.json } : given?.options;
    const result = await turn({
      ...(given as Options),
      options,
      transient: { ...given?.transient, [OUTPUT]: schema?.parse },
    });
    if (result.status !== "completed" || !schema) return result;
    // The caller gets the value as its schema makes it, with a Date where the stored one has text.
    const value: unknown = JSON.parse(result.text.slice(0, result.text.length - (result.postscript?.length ?? 0)));
    return { ...result, output: await schema.parse(value) };
  }
  return {
    run: (prompt, given) => typed(given, true, (options) => loop.run(prompt, options)),
    resume: (sessionId, given) => typed(given, false, (options) => loop.resume(sessionId, options)),
  };
}
