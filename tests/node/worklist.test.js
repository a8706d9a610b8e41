// An evening in the worklist, on a sampled scope behind an endpoint.

import assert from "node:assert/strict";
import { test } from "node:test";

import { endpoint } from "./endpoint.js";
import { answer, atOnce, call, click, download, inspect, read, sandbox, sees, visit } from "./support.js";

/** @import { Page } from "playwright-core" */

/** 600 authors with a GND id. Every tenth lacks a VIAF id, and every twentieth a citizenship. */
const AUTHORS = Array.from({ length: 600 }, (_, n) => {
  const viaf = n % 10 ? `; wdt:P214 "v${n}"` : "";
  const citizen = n % 20 === 5 ? "" : `; wdt:P27 wd:Q${20 + (n % 2)}`;
  return `wd:Q${1000 + n} wdt:P31 wd:Q5 ; wdt:P227 "1${n}-X" ; wdt:P19 wd:Q${10 + (n % 2)} ${viaf} ${citizen} ;
    rdfs:label "Autör ${n}"@en ; schema:description "writer of <b>${n}</b> books"@en .`;
}).join("\n");
const WORLD = `${AUTHORS} wd:P227 wdt:P1630 "https://example.org/gnd/$1" . wd:Q5 rdfs:label "human"@en .
  wd:Q11 rdfs:label "Bergen"@en . wd:Q21 rdfs:label "Norway"@en .`;

/** @type {(page: Page) => import("playwright-core").Locator} */
const current = (page) => page.locator(".gap[aria-current]");

/** @type {(page: Page) => Promise<string>} */
const currentItem = async (page) =>
  /Q\d+/.exec((await current(page).locator("a").first().getAttribute("href")) ?? "")?.[0] ?? "";

test("thirty entries by keyboard and ten on a phone, with edits in between", async (t) => {
  const wiki = await endpoint(t, WORLD);
  const box = sandbox(t, wiki.url);
  const options = "--class Q5 --sample 100 --attributes P227,P214,P27 --save evening.implicata";
  const page = await visit(t, (await box.serve(...options.split(" "))).link);
  await click(page, "Got it");
  await sees(page, "Counts cover the whole scope");
  await sees(page, "60 against");
  for (const rule of ["P227 -> P214", "P19 -> P27"]) {
    await page.keyboard.press("r");
    await page.getByRole("textbox").last().fill(rule);
    await page.keyboard.press("Enter");
    await page.locator("dialog").waitFor({ state: "detached" });
  }
  await page.keyboard.press("l");
  await sees(page, "1 to 25 of 90");
  await page.getByLabel(/^Property/).selectOption("P214");
  await sees(page, "1 to 25 of 60");
  await sees(page, "writer of <b>0</b> books");
  assert.equal(
    await page.getByRole("link", { name: "10-X", exact: true }).getAttribute("href"),
    "https://example.org/gnd/10-X",
  );
  assert.match((await current(page).locator("a").first().getAttribute("href")) ?? "", /Q1000#P227$/);
  await sees(page, "Whatever has GND ID should also have VIAF");
  await inspect(page, "worklist");

  await page.keyboard.press("Escape");
  await page.locator("h1").click();
  /** @type {Record<string, string[]>} */
  const given = { d: [], n: [], w: [], l: [] };
  for (const [place, key] of [..."dddddnwldd".repeat(3)].entries()) {
    const item = await currentItem(page);
    given[key].push(item);
    // The last one is marked as done without an edit.
    if (key === "d" && place < 29) wiki.edit(`INSERT DATA { wd:${item} wdt:P214 "new" }`);
    await answer(page, key);
    await sees(page, `of ${59 - place}`);
  }
  await sees(page, "So far: 21 done, 3 not applicable, 3 with a wrong premise, 3 put off");
  await atOnce(page, async () => {
    await page.keyboard.press("d");
    await sees(page, "of 29");
    await page.keyboard.press("d");
    await sees(page, "just as the screen changed");
  });
  await answer(page, "u");
  await sees(page, "of 30");
  assert.equal(await currentItem(page), "Q1300");
  await inspect(page, "worklist-worked");

  await page.keyboard.press("]");
  await sees(page, "26 to 30 of 30");
  await page.reload();
  await sees(page, "26 to 30 of 30");
  await click(page, "Download");
  assert.equal((await download(page, "Download worklist")).trim().split("\n").length, 31);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: /^To check/ }).click();
  await sees(page, /Autör 60.* wrongly has GND ID/);
  await inspect(page, "worklist-check");
  await page.getByRole("link", { name: /^Later/ }).click();
  await page.getByRole("button", { name: "Back to the list" }).nth(2).waitFor();
  await inspect(page, "worklist-later");

  wiki.edit("DELETE WHERE { wd:Q1590 wdt:P227 ?id }");
  await page.keyboard.press("r");
  await sees(page, "20 confirmed and 1 back on the worklist");
  await sees(page, /Autör 590: VIAF.* It no longer has GND ID/);
  await inspect(page, "worklist-refreshed");
  await page.keyboard.press("Escape");

  await page.setViewportSize({ width: 375, height: 740 });
  await page.getByRole("link", { name: /^To do/ }).click();
  await page.getByLabel(/^Property/).selectOption("P27");
  await page.getByLabel("Group by").selectOption("item");
  await sees(page, "of 30");
  // Most of these are outside the sample.
  await page.getByText("Perhaps Norway").nth(24).waitFor();
  await inspect(page, "worklist-guess");
  await click(page, /^Approve: /);
  await sees(page, "Approved");
  for (let place = 0; place < 9; place++) {
    await read(page);
    await page
      .getByRole("button", { name: place % 3 ? /^Done/ : /^Later/ })
      .last()
      .click();
    await page.getByRole("link", { name: `To do ${29 - place}` }).waitFor();
  }
  const feedback = await page.locator(".status").boundingBox();
  assert.ok(feedback && feedback.y + feedback.height <= 740);
  await click(page, "Download");
  await page.locator("dialog select").selectOption("quickstatements");
  assert.match(await download(page, "Download worklist"), /^Q1\d+\tP27\tQ21\t/);
  await click(page, "Close");
  await page.getByRole("link", { name: /^All/ }).click();
  await page.getByRole("searchbox").fill("autor 585");
  await page.getByRole("link", { name: "All 1", exact: true }).waitFor();
  assert.match(page.url(), /#worklist\?.*text=autor\+585/);
});

test("pages that follow answers agree with a list that is made anew", async (t) => {
  let seed = 18;
  /** @param {number} below */
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const triples = Array.from(
    { length: 90 },
    () => `Q${100 + random(25)}\tP${9001 + random(5)}\tQ${100 + random(25)}\n`,
  );
  const box = sandbox(t);
  const rules = [
    "P9001 -> P9002",
    "P9002 -> P9003",
    "P9004 -> P9003",
    "^P9005=?v -> P9005=?v",
    "P9004 -> P9005",
    "P9005=?v -> P9001=?v",
  ];
  const accepted = rules.map((rule) => JSON.stringify({ answer: "accept", rule })).join("\n");
  box.run(["explore", box.write("graph.tsv", triples.join("")), "--json", "--save", "game"], accepted);
  const { link } = await box.serve("game");
  const { exploration } = (await call(link, "state")).game.asked;
  const listed = async () => {
    const all = [];
    for (let total = 1; all.length < total;) {
      const page = await call(link, "page", { filter: {}, offset: all.length, retry: false });
      all.push(...page.entries);
      ({ total } = page);
    }
    return all;
  };
  let stored = 0;
  for (let round = 0; round < 80; round++) {
    const entries = await listed();
    const { missing } = box.json("missing", "game", "--state", "open,later,check,done");
    // Only a list that is made anew holds an approved value against its item.
    assert.deepEqual(
      entries
        .map(
          (own) =>
            `${own.item} ${own.name.attribute} ${own.value ?? null} ${own.approved ?? own.state} ${own.because.length - Number(Boolean(own.approved))}`,
        )
        .toSorted(),
      missing
        .map(
          (/** @type {any} */ own) =>
            `${own.item} ${own.attribute} ${own.value} ${own.approved ?? own.state} ${own.because.length}`,
        )
        .toSorted(),
      `round ${round}`,
    );
    const { item, value, name } = entries[random(entries.length)];
    const lacks = [name.attribute];
    const choices = [
      { answer: "done", item, value, lacks },
      { answer: "later", item, value, lacks },
      { answer: "exception", item, value: name.pair, lacks },
      { answer: "wrong", item, value: name.pair, has: name.given },
      { answer: "value", item, attribute: name.attribute, value: `Q${100 + random(25)}` },
      { answer: "undo", number: rules.length + 1 + random(stored + 1) },
    ];
    stored += Number(
      (await call(link, "answer", { ...choices[random(choices.length)], exploration })).status === 200,
    );
  }
  assert.ok(stored > 55, String(stored));
});
