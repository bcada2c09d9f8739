import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { startSimulator, testPdf } from "@convoke/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../../apps/cli/test/cli.js";
import { CHROMIUM, eventually, shows, visit } from "../../apps/cli/test/ui.js";
import { script } from "../support-chat/script.js";

const SERVER = join(import.meta.dirname, "../support-chat/server.ts");
const GREETING = /^Hello, and welcome to the bookshop\. I am [^.]+\. You can [^.]+ order 17\.$/;

/** The example as a user starts it. `start` again brings it back with the same port and database. */
function example(flags = [], env = {}) {
  const { dir } = folder();
  const lines = [];
  let port = "0";
  async function start() {
    const args = [SERVER, "--port", port, "--db", join(dir, "new/sessions.db"), ...flags];
    const child = spawn(process.execPath, args, { cwd: dir, env: { PATH: process.env.PATH, HOME: dir, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = [];
    lines.push(output);
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => output.push(chunk));
    await eventually(() => expect(output.join("")).toMatch(/Staff: .*\n/));
    const [customer, staff] = output.join("").match(/http:\S+/g);
    port = new URL(customer).port;
    return { customer, staff, kill: () => Promise.all([once(child, "close"), child.kill("SIGKILL")]) };
  }
  const printed = () => lines.flat().join("").split("\n");
  return { start, payments: () => printed().filter((line) => line.startsWith("Paid")) };
}

/** The example's model without its pauses. After `hold`, replies stop at their first word until `release`. */
async function heldModel() {
  const sim = await startSimulator({ script: (request) => ({ ...(script(request) as object), streamMs: 0 }) });
  onTestFinished(() => sim.close());
  let gate: PromiseWithResolvers<void> | undefined;
  const proxy = createServer(async (request, response) => {
    const init = { method: "POST", headers: request.headers as any, body: await buffer(request) };
    const reply = await fetch(sim.url + request.url, init);
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
    for (const event of (await reply.text()).split(/(?<=\n\n)/)) {
      response.write(event);
      if (event.includes("text_delta")) await gate?.promise;
    }
    response.end();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const env = { ...sim.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${(proxy.address() as any).port}` };
  function hold() {
    gate = Promise.withResolvers();
    return gate.resolve;
  }
  return { sim, hold, ...example(["--live"], env) };
}

async function chatAt(url) {
  const page = await visit(url);
  async function send(text) {
    await page.getByLabel("Message").fill(text);
    await page.getByRole("button", { name: "Send" }).click();
  }
  const transcript = async () => (await page.locator("article").allInnerTexts()).map((text) => text.split(/\n+/));
  /** Waits until the page is idle, and its last messages have these lines. */
  async function endsWith(...messages) {
    await expect.poll(async () => (await transcript()).slice(-messages.length)).toEqual(messages);
    await page.getByRole("button", { name: "Send" }).click({ trial: true });
  }
  return { page, send, transcript, endsWith, reply: page.locator(".assistant").last() };
}

describe.skipIf(!CHROMIUM)("the support chat in Chromium", () => {
  test("streams through a reload, takes files, and pays a refund once after a message and a kill -9", async () => {
    const { sim, hold, start, payments } = await heldModel();
    const first = await start();
    const { page, send, transcript, endsWith, reply } = await chatAt(first.customer);

    const release = hold();
    await send("Hi");
    await shows(reply, /^Hello,$/);
    await page.reload();
    await shows(reply, /^Hello,$/);
    release();
    await endsWith(["Hi"], [expect.stringMatching(GREETING)]);
    expect(sim.requests).toHaveLength(1);

    const [png, pdf] = [await page.locator("h1").screenshot(), testPdf(["Receipt"])];
    await page.getByLabel("Attachments").setInputFiles([
      { name: "cover.png", mimeType: "image/png", buffer: png },
      { name: "receipt.pdf", mimeType: "application/pdf", buffer: Buffer.from(pdf.data, "base64") },
    ]);
    await send("It came torn.");
    await endsWith(["receipt.pdf", "It came torn."], ["Thank you, I have an image and a PDF."]);
    const sent = sim.requests[1].messages.at(-1).content as any[];
    expect(sent.flatMap(({ data }) => data ?? [])).toEqual([png.toString("base64"), pdf.data]);

    await send("A refund for order 17, please.");
    await endsWith(["I will ask our staff.", "Refund: waits for our staff"]);
    await send("Any news?");
    await endsWith(["Any news?"], ["Your refund is still with our staff."]);

    await first.kill();
    const staff = await visit((await start()).staff);
    await shows(staff.locator("article"), /Refund \$24 for order 17/);
    expect(payments()).toEqual([]);
    await staff.getByRole("button", { name: "Approve" }).click();
    await shows(staff.locator("main"), /Nothing waits/);
    await endsWith(
      ["I will ask our staff.", "Refund: paid"],
      ["Any news?"],
      ["Your refund is still with our staff.", "Your refund is on its way."],
    );

    const live = await transcript();
    expect(live).toHaveLength(8);
    await page.reload();
    await endsWith(...live);
    expect(await page.locator("img").evaluate((image: any) => image.naturalWidth)).toBeGreaterThan(0);
    expect(payments()).toEqual([expect.stringMatching(/^Paid \$24 to customer-\S+ for order 17$/)]);
    expect(sim.rejections).toEqual([]);
  }, 120_000);

  test("a reply that a kill -9 cut off is shown once after a reconnect", async () => {
    const { hold, start } = await heldModel();
    const first = await start();
    const { page, send, endsWith, reply } = await chatAt(first.customer);
    const release = hold();
    await send("Hi");
    await shows(reply, /^Hello,$/);
    await first.kill();
    release();
    await start();
    await page.getByRole("button", { name: "Reconnect" }).click();
    await endsWith(["Hi"], [expect.stringMatching(GREETING)]);
  });

  test("a message that was refused or did not arrive does not look sent, and a full chat can start over", async () => {
    const { start } = await heldModel();
    const first = await start();
    const { page, send, transcript, endsWith } = await chatAt(first.customer);
    const greeted = [["Hi"], [expect.stringMatching(GREETING)]];
    await send("Hi");
    await endsWith(...greeted);
    const damaged = { name: "receipt.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF-1.4") };
    await page.getByLabel("Attachments").setInputFiles([damaged]);
    await send("My receipt");
    await shows(page.getByRole("alert"), /^Part 1 .*cannot be opened as a PDF/);
    await endsWith(...greeted);

    await first.kill();
    await send("Anyone there?");
    await shows(page.getByRole("alert"), /Reconnect/);
    await start();
    await page.getByRole("button", { name: "Reconnect" }).click();
    await endsWith(...greeted);

    const json = { error: { code: "session_full", message: "No room." } };
    await page.route("**/api/chat", (route) => route.fulfill({ status: 413, json }));
    await send("One more");
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "start a new one" }).click()]);
    await shows(page.locator("h1"), /Bookshop/);
    expect(await transcript()).toEqual([]);
  });

  test("starts on its own simulator, keeps the staff's page from customers, and pays nothing that is declined", async () => {
    const { start, payments } = example();
    const { customer, staff } = await start();
    const { page, send, endsWith } = await chatAt(customer);
    await send("Refund order 9");
    await endsWith(["I will ask our staff.", "Refund: waits for our staff"]);
    const other = await page.context().newPage();
    await other.goto(`${customer}staff`);
    await shows(other.getByRole("alert"), /may not/);
    await other.goto(staff);
    await other.getByRole("button", { name: "Decline" }).click();
    await endsWith(["I will ask our staff.", "Refund: declined", "Sorry, our staff declined the refund."]);
    expect(payments()).toEqual([]);
  });
});
