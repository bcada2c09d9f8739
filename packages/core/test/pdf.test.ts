import { parsePdf } from "@convoke/core/pdf";
import { testPdf } from "@convoke/testkit";
import { expect, test } from "vitest";

const { data } = testPdf(["One", "Two", "Three"]);
const texts = async (file, maxBytes = 100) =>
  (await parsePdf(file, { first: 1, count: 9, as: "text", maxBytes })).texts;

test("text stops after the last page that fits, but has at least one", async () => {
  expect(await texts(data, 6)).toEqual(["One", "Two"]);
  expect(await texts(data, 1)).toEqual(["One"]);
});

test("pages are cut out unless they are the whole file, whose bytes stay the caller's", async () => {
  const bytes = new Uint8Array(Buffer.from(data, "base64"));
  expect(await parsePdf(bytes, { first: 1, count: 3, as: "pdf" })).toEqual({ pages: 3 });
  const { cut } = await parsePdf(bytes, { first: 2, count: 9, as: "pdf" });
  expect(await texts(cut)).toEqual(["Two", "Three"]);
});
