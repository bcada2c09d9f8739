// The model of the CLI and the MCP server. Each gives `env` and `close`.
import { startPlainServer } from "../server.js";
import { load } from "./kit.js";

export async function simulated(script) {
  return (await load("testkit")).startSimulator({ script: script ?? [], record: false });
}

const textIn = (content = []) =>
  typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");

/** Parses only the first and the last message. Quotes in a JSON string are escaped, so no text looks like their start. */
function requestIn(body) {
  const messages = body.slice(body.indexOf('{"role":'), -"]}".length);
  const second = messages.indexOf(',{"role":');
  const first = JSON.parse(second < 0 ? messages : messages.slice(0, second));
  const last = JSON.parse(messages.slice(messages.lastIndexOf('{"role":')));
  const results = last.content
    .filter(({ type }) => type === "tool_result")
    .map((result) => ({ text: textIn(result.content), isError: result.is_error }));
  return { task: textIn(first.content), lastText: textIn(last.content), results };
}

/** For thousands of long requests, over which the simulator's checks would take minutes. It has no output cap. */
export async function plain(script) {
  let [callCount, failure] = [0, undefined];
  function reply(body) {
    try {
      const answer = script(requestIn(body));
      return answer.calls
        ? { calls: answer.calls.map((call) => ({ id: `call_${++callCount}`, ...call })) }
        : { text: [answer] };
    } catch (error) {
      failure ??= error;
      return { text: ["The script failed."] };
    }
  }
  const server = await startPlainServer({ reply }, "messages", {});
  return {
    env: { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: "none" },
    async close() {
      server.close();
      if (failure) throw failure;
    },
  };
}
