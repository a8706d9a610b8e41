// The question card, at the moments when a key could mean something else than it seems to.

import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, atOnce, call, click, download, inspect, read, sandbox, sees, visit } from "./support.js";

const NAMES = ["Géant", "Tod's", "Höffner", "Aldi", "Lidl", "Spar"];
/** Sixty shops with a sign. Of the first six, each lacks both a door and a roof. */
const SHOPS = Array.from({ length: 120 }, (_, n) => {
  const cells = n < 6 ? "x,," : n < 60 ? "x,x,x" : ",,";
  return `${NAMES[n] ?? `Shop ${n}`},${cells},${n % 2 ? "x" : ""}\n`;
}).join("");

/** @param {import("node:test").TestContext} t */
async function shops(t) {
  const box = sandbox(t);
  const server = await box.serve(
    box.write("shops.csv", `shop,sign,door,roof,bell\n${SHOPS}`),
    "--save",
    "game",
  );
  const page = await visit(t, server.link);
  await click(page, "Got it");
  await click(page, "Go on with the weak questions");
  await sees(page, "Must every object with sign also have these?");
  return { box, server, page };
}

test("ticks outlast an exception, and the search finds names as they are typed", async (t) => {
  const { box, page } = await shops(t);
  await page.keyboard.press("A");
  await inspect(page, "ticked");
  for (const [typed, name] of [
    ["tods", "Tod's"],
    ["hoffner", "Höffner"],
    ["geant", "Géant"],
  ]) {
    await page.getByRole("searchbox").fill(typed);
    await page.locator(".items li:only-child", { hasText: name }).waitFor();
  }
  await page.keyboard.press("Enter");
  await page.locator("h1:focus").waitFor();
  await page.keyboard.press("w");
  await page.getByRole("radio").check();
  await click(page, "Answer");
  await sees(page, "Géant wrongly has sign");
  await page.getByRole("searchbox").fill("geant");
  await sees(page, "Nothing against it matches");
  await page.keyboard.press("Escape");
  await page.locator("h1:focus").waitFor();
  await answer(page, "y");
  await sees(page, "Saved: accepted");
  assert.deepEqual(box.json("report", "game").rules[0].conclusion, ["door"]);
  await click(page, "Counterexamples");
  await page.getByTitle("has it wrongly").waitFor();
  await page.keyboard.press("h");
  await page.locator(".panel:focus").waitFor();
  await click(page, "Download");
  assert.match(await download(page, "Download report"), /Rules as accepted.*Géant should not have sign/s);
});

test("a second press answers nothing, and messages follow what happens elsewhere", async (t) => {
  const { box, server, page } = await shops(t);
  await atOnce(page, async () => {
    await page.keyboard.press("s");
    await sees(page, "Saved: skipped");
    await page.keyboard.press("s");
    await read(page);
  });
  assert.equal(box.json("info", "game").answers, 1);
  const { asked } = (await call(server.link, "state", {}, "")).game;
  await call(server.link, "answer", { answer: "undo", ...asked }, "");
  await page.getByText("Saved: skipped").waitFor({ state: "detached" });
  await server.stop();
  await answer(page, "s");
  await sees(page, "does not answer");
  await box.serve("game", "--port", new URL(server.link).port);
  await page.getByText("does not answer").waitFor({ state: "detached" });

  await page.setViewportSize({ width: 375, height: 500 });
  await page.keyboard.press("r");
  await page.keyboard.type("sign -> ro");
  await click(page, "roof");
  await page.keyboard.press("Enter");
  const onward = await page.getByRole("link", { name: "6 to do" }).boundingBox();
  assert.ok(onward && onward.y + onward.height <= 500);
});

test("the offers are for the rule that was refuted last, and marks are kept", async (t) => {
  const { box, page } = await shops(t);
  await click(page, "Truly lacks it: Aldi");
  await page.getByRole("dialog").getByLabel("door").check();
  await click(page, "Answer");
  await sees(page, "Aldi truly lacks door");
  await answer(page, "n");
  await page.getByRole("dialog").getByLabel("bell").check();
  await click(page, "Answer");
  await sees(page, "an unnamed case");
  await page.reload();
  await sees(page, "Narrow the refuted rule");
  await page.keyboard.press("f");
  await sees(page, /Refuted: .* have bell\?/);
  await page.keyboard.press("Escape");
  await click(page, "History");
  await click(page, "True, but only for… (answer 1)");
  await sees(page, /Refuted: .* also have door\?/);
  await page.getByText("Mark more items").click();
  assert.equal(await page.getByRole("dialog").getByLabel("Aldi").count(), 0);
  await page.getByRole("dialog").getByLabel("Lidl").selectOption("counterexamples");
  await click(page, "Cancel");
  await sees(page, "Saved: Lidl truly lacks door");
  assert.equal(box.json("report", "game").counterexamples.length, 3);
});
