// One person in a browser.

import assert from "node:assert/strict";

import { appendFileSync } from "node:fs";

import { join } from "node:path";
import { test } from "node:test";

import { answer, click, download, inspect, read, sandbox, sees, visit } from "./support.js";

/** @import { Page } from "playwright-core" */

const BIRDS = `bird,feathers,flies,swims,lays eggs
duck,x,x,x,x
<img src=x onerror=alert(1)>,x,,x,x
sparrow,x,x,,x
ostrich,x,,,x
bat,,x,,
kiwi,x,,,
`;

/** @type {(page: Page, key: string, text: string) => Promise<void>} */
async function type(page, key, text) {
  await page.keyboard.press(key);
  await page.locator("dialog[open] input").first().fill(text);
  await page.keyboard.press("Enter");
}

test("from the start page to a downloaded worklist, through a reload and a restart", async (t) => {
  const box = sandbox(t);
  const server = await box.serve();
  const page = await visit(t, server.link);
  await sees(page, "Paintings");
  await inspect(page, "start");
  await click(page, "Try the sample");
  await sees(page, "Must every brand have");
  await inspect(page, "first");
  await click(page, "Got it");
  await answer(page, "s");
  await sees(page, "Question 2");
  await sees(page, "1,167 expected");
  await read(page);
  await page.getByRole("button", { name: /^Yes/ }).dblclick();
  await sees(page, /That found \d+ missing statements/);
  await sees(page, "Question 3");
  await inspect(page, "play");

  await answer(page, "1");
  await sees(page, /Saved: .* truly lacks/);
  await answer(page, "1");
  await sees(page, "Only weak questions are left");
  await inspect(page, "run-out");
  await click(page, "Go on with the weak questions");
  await sees(page, "Question 5, weak");
  await page.keyboard.press("u");
  await sees(page, "Question 6");
  await answer(page, "1");
  await sees(page, /Saved: JD Sports/);
  await click(page, "True, but only for…");
  await page.getByRole("radio").first().check();
  await page.getByText("Mark more items").click();
  await inspect(page, "repair");
  await click(page, "Yes, accept it");
  await sees(page, "Question 8");
  await click(page, "Counterexamples");
  await sees(page, "blank is unknown");
  await inspect(page, "counterexamples");
  await click(page, "Rules");
  await click(page, "Propose as a constraint");
  await sees(page, "whatever has {{P|");
  await inspect(page, "constraint");
  await click(page, "Close");
  await click(page, "History");
  await page.getByRole("button", { name: "Undo answer 1" }).waitFor();
  await inspect(page, "history");
  await click(page, "Undo answer 7");
  await sees(page, "undid answer 7");
  await page.keyboard.press("?");
  await inspect(page, "help");
  await page.keyboard.press("Escape");

  await page.reload();
  await sees(page, "Question 9");
  await server.stop();
  await sees(page, "out of reach");
  await box.serve("--port", new URL(server.link).port);
  await page.getByText("out of reach").waitFor({ state: "detached" });
  await sees(page, "Question 9");

  await click(page, "Download");
  await inspect(page, "download");
  const file = (await page.getByText("Saved in").innerText()).slice("Saved in ".length);
  const worklist = await download(page, "Download worklist");
  assert.ok(worklist.split("\n").length > 30);
  assert.equal(worklist, box.run(["missing", file, "--format", "csv"]));
  for (const [place, what] of ["worklist", "report", "rules"].entries()) {
    const formats = page.locator("dialog select").nth(place);
    for (let index = 0; index < (await formats.locator("option").count()); index++) {
      const [format] = await formats.selectOption({ index });
      if (format === "quickstatements") continue;
      assert.equal(
        await download(page, `Download ${what}`),
        box.run([place ? "report" : "missing", file, "--format", format]),
      );
    }
  }
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Lattice" }).click();
  await sees(page, "Cut by support");
  await page.locator(".concept").nth(5).click();
  await sees(page, "The first 50");
  await inspect(page, "lattice-cut");
  await page.getByRole("link", { name: "Start" }).click();
  await sees(page, "Go on where you stopped");
});

test("an uploaded table: every kind of answer, a conflict, and labels that stay text", async (t) => {
  const box = sandbox(t);
  const page = await visit(t, (await box.serve()).link);
  await page.locator("input[type=file]").setInputFiles(box.write("bad.csv", "\0\0"));
  await sees(page, /Cannot read bad.csv: it is neither/);
  await click(page, "Cancel");
  await page.locator("input[type=file]").setInputFiles(box.write("birds.csv", BIRDS));
  await click(page, "Explore");
  await click(page, "Got it");
  await answer(page, "s");
  await sees(page, "Question 2");
  await answer(page, "s");
  await click(page, "Go on with the weak questions");
  await answer(page, "s");
  await sees(page, "Question 4");
  await page.getByRole("searchbox").fill("img");
  await page.locator(".items li").nth(1).waitFor({ state: "detached" });
  await read(page);
  await click(page, /^Truly lacks it: <img/);
  await sees(page, /onerror=alert\(1\)> truly lacks flies/);
  assert.equal(await page.locator("main img").count(), 0);

  await type(page, "r", "feathers -> wings");
  await sees(page, /Unknown attribute "wings"/);
  await page.keyboard.press("Escape");
  await type(page, "r", "feathers -> flies");
  await page.getByRole("radio", { name: /an exception/ }).check();
  await inspect(page, "conflict");
  await click(page, "Resolve");
  await sees(page, "Saved: accepted feathers → flies. That found 2 missing");
  await page.locator("dialog").waitFor({ state: "detached" });
  await type(page, "k", "feathers, swims -> flies");
  await sees(page, "Entailed: flies");
  await inspect(page, "why");
  await page.keyboard.press("Escape");

  await read(page);
  await click(page, /^Exception or error/);
  await page.getByRole("radio").first().check();
  await click(page, "Answer");
  for (const tick of await page.locator("dialog [type=checkbox]").all()) await tick.check();
  if (await page.locator("dialog [type=checkbox]").count()) await click(page, "Answer");
  await sees(page, /Saved: .* is excused/);
  await answer(page, "s");
  await sees(page, "Saved: skipped");
  await page.keyboard.press("v");
  await sees(page, "Saved: revisit");
  await page.keyboard.press("t");
  await sees(page, "Does every attribute hold for");
  await page.keyboard.press("t");
  await sees(page, "Must every object");

  await page.getByRole("link", { name: "Lattice" }).click();
  await page.locator(".concept", { hasText: "swims" }).first().focus();
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "2 objects" }).waitFor();
  const width = async () => (await page.locator("svg").boundingBox())?.width ?? 0;
  const before = await width();
  await click(page, "Zoom in");
  assert.ok((await width()) > before * 1.2);
  await inspect(page, "lattice");
  assert.match(await download(page, "Download as SVG"), /^<svg .*&#60;img/s);
});

test("a blank start, with described objects", async (t) => {
  const page = await visit(t, (await sandbox(t).serve()).link);
  await page.getByLabel("Or just attributes").fill("even, square");
  await click(page, "Start blank");
  await click(page, "Got it");
  for (const [name, has] of [
    ["2", "even"],
    ["9", "square"],
  ]) {
    await answer(page, "o");
    await page.getByLabel("Its name").fill(name);
    await page.locator("dialog").getByLabel(has).check();
    if (name === "2") await inspect(page, "describe");
    await click(page, "Answer");
    await sees(page, `Saved: ${name} with ${has}`);
    await page.locator("dialog").waitFor({ state: "detached" });
  }
  await sees(page, "Complete: every rule");
  await inspect(page, "done");
});

test("no label of a drawing overlaps another", async (t) => {
  const box = sandbox(t);
  const corpus = process.env.IMPLICATA_CORPUS;
  const names = corpus ? ["livingbeings", "planets", "tealady", "10x100-25", "seasoning"] : [];
  const page = await visit(t, "about:blank");
  for (const data of [
    "sample",
    box.write("birds.csv", BIRDS),
    ...names.map((name) => `${corpus}/contexts/${name}.cxt`),
  ]) {
    box.run(["lattice", data, "-o", "drawing.svg"]);
    await page.goto(`file://${box.cwd}/drawing.svg`);
    const boxes = await page
      .locator("text:not(.count), .concept rect")
      .evaluateAll((all) =>
        all.map((one) => ({ text: one.textContent, ...one.getBoundingClientRect().toJSON() })),
      );
    // The boxes of two lines of one label touch.
    const overlaps = boxes.flatMap((a, place) =>
      boxes
        .slice(0, place)
        .filter((b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom)
        .map((b) => [a.text, b.text]),
    );
    assert.deepEqual(overlaps, [], data);
    if (data.includes("livingbeings")) assert.equal(await page.locator(".concept").count(), 19);
  }
});

test("every clash is shown, and cancelling stores nothing", async (t) => {
  const box = sandbox(t);
  box.write("t.csv", ",a,b\ng1,1,0\ng2,1,0\ng3,1,1\n");
  const against = ["g1", "g2"].map((item) =>
    JSON.stringify({ answer: "counterexample", item, premise: ["a"], lacks: ["b"] }),
  );
  box.run(["explore", "t.csv", "--json", "--save", "a.implicata"], against.join("\n"));
  appendFileSync(join(box.cwd, "a.implicata"), "0000");
  const page = await visit(t, (await box.serve("a.implicata")).link);
  await sees(page, /ends in an unfinished record/);
  for (const ending of ["Cancel", "Resolve"]) {
    await click(page, "Type a rule");
    await page.getByRole("textbox").last().fill("a → b");
    await click(page, "Accept");
    await page.getByLabel(/^undo answer 1/).check();
    await page.getByLabel(/^make g2 an exception/).check();
    assert.equal(box.json("info", "a.implicata").answers, 2);
    if (ending === "Cancel") await inspect(page, "clashes");
    await page.getByRole("dialog").last().getByRole("button", { name: ending }).click();
    await page.getByRole("dialog").last().waitFor({ state: "hidden" });
  }
  await sees(page, /Saved: accepted a → b/);
  assert.equal(box.json("info", "a.implicata").answers, 5);
});
