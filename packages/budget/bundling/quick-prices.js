import { deepStrictEqual } from "node:assert";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { runInThisContext } from "node:vm";

/** A third of the data, and the part that is not ASCII, which would double the rest in memory. */
const PROSE = ["description", "price_comments", "pricing_urls"];

/** V8 reads JSON several times faster than the same data as code, of which genai-prices has 38,000 lines. */
function withDataAsJson(source) {
  const [literal] = /(?<=^const \w+ = )\[\n.*?\n\](?=[,;])/s.exec(source) ?? [];
  if (!literal) throw new Error("genai-prices no longer opens with its data.");
  const data = runInThisContext(literal);
  deepStrictEqual(JSON.parse(JSON.stringify(data)), data);
  const json = JSON.stringify(data, (key, value) => (PROSE.includes(key) ? undefined : value));
  return source.replace(literal, () => `JSON.parse(${JSON.stringify(json)})`);
}

/** It sorts its own ASCII keys by locale, which makes Node load ICU's collation. Any fixed order gives the same price. */
function withoutCollation(source) {
  return source.replace(/([\w.]+)\.localeCompare\(([\w.]+)\)/g, "($1 < $2 ? -1 : $1 > $2 ? 1 : 0)");
}

/** The price list is loaded for every model but the newest. As published, it costs a process 50 ms and 10 MB. */
export const quickPrices = {
  name: "quick-prices",
  setup(build) {
    build.onLoad({ filter: /genai-prices[\\/]dist[\\/]index\.js$/ }, async ({ path }) => {
      const [source, licence] = await Promise.all([
        readFile(path, "utf8"),
        readFile(join(path, "../../LICENSE"), "utf8"),
      ]);
      return { contents: `/*! @pydantic/genai-prices\n\n${licence}*/\n${withoutCollation(withDataAsJson(source))}` };
    });
  },
};
