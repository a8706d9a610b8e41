// The Examples page and the lattice.

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, inspect, PHONE, sandbox, sees, visit } from "./support.js";

/** @import { Locator, Page } from "playwright-core" */

/** @type {(page: Page, name: string, verb?: string) => Promise<void>} */
async function tick(page, name, verb = "Want") {
  await page.getByRole("searchbox").fill(name);
  await click(page, `${verb}: ${name}`);
}

/** @param {Locator} element */
async function isOnScreen(element) {
  const box = await element.boundingBox();
  assert.ok(box && box.y >= 0 && box.y + box.height <= PHONE.viewport.height, JSON.stringify(box));
}

test("ticked items change the query, stay in the address, and can be explored", async (t) => {
  const page = await visit(t, `${(await sandbox(t).serve("sample")).link}#like`);
  await page.getByRole("searchbox").fill("zzzzz");
  await sees(page, "No item of this data has that name");
  await page.getByRole("searchbox").fill("Aldi");
  await sees(page, "Aldi Nord");
  assert.match(await page.locator(".items a").nth(1).innerText(), /^Aldi/i);

  for (const name of ["Lidl", "Tesco"]) await tick(page, name);
  await sees(page, "SELECT DISTINCT");
  const before = await page.locator("pre").first().innerText();
  await tick(page, "JD Sports", "Not");
  await sees(page, "Left out: it");
  await page.getByLabel("The column").fill("Facebook username");
  await click(page, "Mark");
  await sees(page, "wdt:P2013");
  const after = await page.locator("pre").first().innerText();
  assert.notEqual(after, before);
  await inspect(page, "like");

  await page.getByRole("link", { name: "Questions" }).click();
  await page.getByRole("link", { name: "Examples" }).click();
  await page.reload();
  await sees(page, "not JD Sports ×");
  assert.equal(await page.locator("pre").first().innerText(), after);
  await click(page, "Show more");
  await sees(page, /^50 of the/);
  assert.equal(await page.locator("section .items small").count(), 50);
  const count = (await page.getByText(/^Explore these/).innerText()).split(" ")[2];
  await click(page, /^Explore these/);
  await sees(page, new RegExp(`^${count} brands from`));
  await page.goBack();
  await sees(page, "not JD Sports ×");
});

test("a description with an or can be explored, also from a phone", async (t) => {
  const box = sandbox(t);
  const kinds = { red: "1,0,0", blue: "0,1,0", green: "0,0,1", grey: "0,0,0" };
  const rows = Object.entries(kinds).flatMap(([name, row]) => [1, 2, 3].map((n) => `${name}${n},${row}\n`));
  const page = await visit(
    t,
    (await box.serve(box.write("t.csv", `name,a,b,c\n${rows.join("")}`))).link,
    PHONE,
  );
  await page.getByRole("link", { name: "Examples" }).click();
  for (const name of ["red1", "blue1"]) await tick(page, name);
  for (const name of ["green1", "grey1"]) await tick(page, name, "Not");
  await sees(page, "; or that");
  await isOnScreen(page.locator(".peek"));
  await page.screenshot({ path: process.env.SCREENSHOTS && `${process.env.SCREENSHOTS}/peek.png` });
  await click(page, "Show the description");
  await isOnScreen(page.getByText("Explore these 6"));
  await click(page, "Explore these 6");
  await sees(page, /^6 objects from t.csv/);
});

test("the lattice draws chosen attributes, and keeps its cut and its node", async (t) => {
  const page = await visit(t, `${(await sandbox(t).serve("sample", "--top", "4")).link}#lattice`, PHONE);
  await sees(page, /Looked at 4 of \d+ attributes/);
  await click(page, /attributes…$/);
  await click(page, "Remove all");
  for (const name of ["Threads user", "Instagram user", "YouTube handle"]) {
    await page.getByLabel("Add an attribute").fill(name);
    await click(page, new RegExp(`^${name}.*\\)$`));
  }
  await inspect(page, "attributes");
  await click(page, "Draw");
  await sees(page, /Looked at 3 of \d+ attributes/);
  await page.getByLabel("Concepts at most").selectOption("15");
  await page
    .getByRole("button", { name: /brands with YouTube handle/ })
    .locator("rect")
    .tap();
  await sees(page, /^with YouTube handle/);
  await isOnScreen(page.getByText(/^with YouTube handle/));
  await page.screenshot({ path: process.env.SCREENSHOTS && `${process.env.SCREENSHOTS}/sheet.png` });

  await page.getByRole("link", { name: "Questions" }).click();
  await page.goBack();
  await page.reload();
  await sees(page, /^with YouTube handle/);
  await sees(page, "3 attributes…");
  assert.equal(await page.getByLabel("Concepts at most").inputValue(), "15");
  await click(page, "Close");
  const width = async () => (await page.locator("svg").boundingBox())?.width ?? 0;
  const before = await width();
  await page.getByRole("button", { name: "Zoom in" }).click({ clickCount: 3 });
  assert.ok((await width()) > before * 2);
});
