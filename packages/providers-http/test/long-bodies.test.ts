import { createBodyWriter } from "@convoke/providers-http";
import * as fc from "fast-check";
import { expect, test } from "vitest";

const FORMAT = {
  messagesKey: "messages",
  marker: { mark: true },
  system: (text) => ({ items: [{ text }] }),
  tools: () => ({ items: [] }),
  message({ kind, text }) {
    const item = { text };
    return { items: kind === "empty" ? [] : [item], markable: kind === "markable" ? item : undefined };
  },
};

const message = fc.record({
  role: fc.constantFrom("user", "assistant"),
  kind: fc.constantFrom("markable", "markable", "plain", "empty"),
  text: fc.constantFrom("a", "é", "航班"),
});

/** The places that the conversation asks to have marked, each moved back to a message that can be. */
function expected(messages, sharedMessages) {
  const reply = messages.findLastIndex(({ role }) => role === "assistant");
  const lengths = [messages.length, reply, sharedMessages, reply < sharedMessages ? reply + 1 : 0];
  const marked = lengths.map((length) => messages.findLastIndex(({ kind }, at) => at < length && kind === "markable"));
  return messages.flatMap(({ kind, text }, at) =>
    kind === "empty" ? [] : { text, mark: marked.includes(at) || undefined },
  );
}

test("a long history is written whole and marked in place, however it has grown or been edited", async () => {
  const step = fc.record({ length: fc.nat(150), shared: fc.nat(150), edited: fc.option(fc.nat(150)) });
  await fc.assert(
    fc.property(
      fc.array(message, { minLength: 150, maxLength: 150 }),
      fc.array(step, { maxLength: 6 }),
      (all, steps) => {
        const write = createBodyWriter(FORMAT);
        const history = all.map((each, at) => ({ ...each, text: each.text + at }));
        for (const { length, shared, edited } of steps) {
          if (history[edited]) history[edited] = { ...history[edited], text: "edited" };
          const messages = history.slice(0, length);
          const sharedMessages = Math.min(shared, length);
          const body = JSON.parse(
            write({ model: "m" }, { system: "s", tools: [], messages, sharedMessages }).toString(),
          );
          expect(body.messages).toEqual([{ text: "s" }, ...expected(messages, sharedMessages)]);
        }
      },
    ),
    { seed: 32, numRuns: 200 },
  );
});
