// The start page, and the address that each exploration has.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { endpoint } from "./endpoint.js";
import { answer, click, inspect, listen, sandbox, sees, tab, visit } from "./support.js";

/** @import { TestContext } from "node:test" */

const LIGHTHOUSES = `wd:Q39715 rdfs:label "lighthouse"@en . wd:P57 rdfs:label "director"@en .
wd:P570 rdfs:label "date of death"@en . wd:P20 rdfs:label "place of death"@en .
${Array.from({ length: 60 }, (_, n) => `wd:Q${100 + n} wdt:P31 wd:Q39715; wdt:P20 1 ${n % 10 ? "; wdt:P570 1" : ""} ${n < 40 ? "; wdt:P18 1" : ""} ${n < 5 ? "; wdt:P57 1" : ""}.`).join("\n")}`;

/** @type {Record<string, [number, object[]]>} For each search, its delay and its hits. */
const SEARCHES = {
  light: [0, [{ id: "Q9128", label: "light", description: "radiation" }]],
  lighth: [900, [{ id: "Q39715", label: "lighthouse", description: "tower that guides ships" }]],
};

/**
 * A server whose endpoint is `sparql`, with a mock of the wiki's API.
 * @param {TestContext} t
 * @param {string} sparql
 */
async function withWiki(t, sparql) {
  const api = await listen(t, async (request, response) => {
    const [delay, search] = SEARCHES[new URLSearchParams(request.url?.split("?")[1]).get("search") ?? ""] ?? [
      0,
      [],
    ];
    await sleep(delay);
    response.end(JSON.stringify({ search }));
  });
  const box = sandbox(t);
  box.write("config.toml", `endpoint = 'own'\n[endpoints.own]\nurl = '${sparql}'\napi = '${api}/api'`);
  return visit(t, (await box.serve()).link);
}

test("Enter takes what the field says now, and conditions narrow the fetch", async (t) => {
  const page = await withWiki(t, (await endpoint(t, LIGHTHOUSES)).url);
  /** @type {(name: string) => Promise<void>} */
  const isChosen = (name) => page.getByRole("button", { name: `Remove ${name}`, exact: true }).waitFor();
  await page.getByLabel("A class of items").fill("light");
  await sees(page, "radiation");
  await inspect(page, "complete");
  await page.keyboard.type("h\n");
  await isChosen("lighthouse (Q39715)");

  const properties = page.getByLabel("Properties, or none");
  await properties.fill("P57");
  await sees(page, "director");
  await page.keyboard.type("0\n");
  await isChosen("date of death (P570)");
  await properties.fill("https://www.wikidata.org/wiki/Property:P20, P99999999");
  await page.keyboard.press("Enter");
  await isChosen("place of death (P20)");
  await sees(page, "Not found: P99999999");
  await click(page, "Fetch and explore");
  await sees(page, "Say what “P99999999” means");
  await properties.fill("");
  assert.equal(await page.locator(".chips li").count(), 3);

  await page.getByText("Conditions, or a list").click();
  await page.getByLabel("Only items that have").fill("P18");
  await page.getByLabel("Only items that lack").fill("P57");
  await page
    .getByLabel("Only these items")
    .fill(Array.from({ length: 36 }, (_, n) => `Q${102 + n}`).join("\n"));
  await inspect(page, "conditions");
  await click(page, "Fetch and explore");
  await sees(page, /^33 items from/);
});

test("a fetch can be cancelled, and one that is left takes nothing over", async (t) => {
  /** @type {import("node:http").ServerResponse[]} */
  const waiting = [];
  const sparql = await listen(t, (request, response) =>
    request.url?.includes("ASK") ? response.end('{"head": {}, "boolean": true}') : waiting.push(response),
  );
  const page = await withWiki(t, sparql);
  const start = async () => {
    await page.getByRole("link", { name: "Start" }).click();
    await click(page, /^Paintings/);
    for (let tries = 0; !waiting.length; await sleep(50)) assert.ok(tries++ < 200);
  };
  await click(page, "Try the sample");
  await sees(page, "Must every brand have");
  for (const stop of [() => click(page, "Cancel"), () => page.goBack()]) {
    await start();
    await inspect(page, "fetching");
    await stop();
    await sleep(500);
    // A fetch that went on would now send its next query.
    waiting
      .pop()
      ?.end(JSON.stringify({ results: { bindings: [{ count: { value: "1" }, words: { value: "." } }] } }));
    await sleep(500);
    assert.equal(waiting.length, 0);
  }
  await sees(page, "Must every brand have");
  await start();
  waiting.pop()?.writeHead(400).end("no such graph");
  await sees(page, "no such graph");
});

test("a tab keeps to its exploration, and saved ones can be told apart, renamed and deleted", async (t) => {
  const box = sandbox(t);
  const { link } = await box.serve();
  const page = await visit(t, link);
  await click(page, "Try the sample");
  await click(page, "Got it");
  await page.goBack();
  await sees(page, "Fetch a preset");
  await page.goForward();
  await answer(page, "y");
  await sees(page, "Question 2");

  const other = await tab(page, link);
  await other.getByLabel("Or just attributes").fill(" , ");
  await click(other, "Start blank");
  await sees(other, "A blank start needs attributes");
  await other.getByLabel("Or just attributes").fill("even, odd");
  await click(other, "Start blank");
  await sees(other, "Question 1");
  await page.reload();
  await sees(page, "Question 2");

  box.run(["explore", "sample", "--json", "--save", "unanswered.implicata"]);
  await other.getByRole("link", { name: "Start" }).click();
  await sees(other, /1 answer, 1 rule, [\d,]+ missing statements/);
  assert.deepEqual(await other.locator(".saved a").allInnerTexts(), ["The built-in sample"]);
  await click(other, /^Rename/);
  await other.getByLabel("Its name").fill("Shops <b>");
  await other.keyboard.press("Enter");
  await other.getByRole("link", { name: "Shops <b>" }).waitFor();
  await inspect(other, "saved");
  await click(other, /^Delete/);
  await other.keyboard.press("Enter");
  assert.equal(readdirSync(join(box.cwd, "saved")).length, 1);
  await click(other, /^Delete/);
  await click(other, "Delete");
  await sees(page, "That exploration is not here any more");
  assert.deepEqual(readdirSync(join(box.cwd, "saved")), []);
});

test("a table is shown as it was read, and the mode can change afterwards", async (t) => {
  const box = sandbox(t);
  const page = await visit(t, (await box.serve()).link);
  await page
    .locator("input[type=file]")
    .setInputFiles(box.write("t.csv", "name,a,b\nduck,1,0\nhen,1,1\nowl,0,0\n"));
  const rows = () => page.locator(".reading dd").allInnerTexts();
  await sees(page, "The first objects");
  assert.deepEqual(await rows(), ["a", "a, b", "nothing"]);
  await inspect(page, "reading");
  await page.getByLabel("Read it as").selectOption("many-valued");
  await sees(page, "a=1, b=0");
  await page.getByLabel("Read it as").selectOption("");
  await page.locator("dialog").getByLabel("Ask about").selectOption("complete");
  await click(page, "Explore");
  await sees(page, "Must every object");
  await click(page, "Change the mode");
  assert.ok(await page.getByLabel("Every rule, simplest first").isChecked());
  await page.getByLabel("Likely rules").check();
  await click(page, "Change");
  await page.locator("dialog").waitFor({ state: "detached" });
  await click(page, "Change the mode");
  assert.ok(await page.getByLabel("Likely rules").isChecked());
});
