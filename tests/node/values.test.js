// Rules about values, from the first card to a batch of edits.

import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, click, connect, download, inspect, read, sandbox, sees, visit } from "./support.js";

/** Forty couples, of whom Q101, Q103 and Q105 do not name their spouse. */
const COUPLES = Array.from({ length: 80 }, (_, place) => 100 + place)
  .flatMap((item) => [
    `Q${item}\tP31\tQ5\n`,
    [101, 103, 105].includes(item) ? "" : `Q${item}\tP26\tQ${item ^ 1}\n`,
  ])
  .join("");

test("a card about values leads to whole statements", async (t) => {
  const box = sandbox(t);
  const page = await visit(t, (await box.serve(box.write("couples.tsv", COUPLES))).link);
  await click(page, "Got it");
  await page.keyboard.press("=");
  await sees(page, "If B has A as spouse, must A have B as spouse?");
  await inspect(page, "pairs");
  await read(page);
  await click(page, "Premise is wrong: Q103 → Q102");
  await sees(page, "Question 2");
  await answer(page, "y");
  await sees(page, "That found 2 missing statements");
  await click(page, "Download");
  await page.locator("dialog select").first().selectOption("quickstatements");
  const lines = (await download(page, "Download worklist")).trim().split("\n");
  assert.deepEqual(
    lines.map((line) => line.split("\t").slice(0, 5).join(" ")),
    ["Q101 P26 Q100 S3452 Q100", "Q105 P26 Q104 S3452 Q104"],
  );
  await sees(page, "could not be checked");
});

test("an assistant switches to values and names a pair", async (t) => {
  const box = sandbox(t);
  const { tool } = await connect(t, box, box.write("couples.tsv", COUPLES), "--trust");
  await tool("open", { mode: "values" });
  const { question } = await tool("next_question");
  assert.deepEqual([question.premise, question.conclusion], [["^P26=?v"], ["P26=?v"]]);
  const said = { question: question.id, reason: "tried" };
  await tool("answer", { answer: "exception", item: "Q101", value: "Q100", ...said });
  await tool("answer", { answer: "accept", ...said });
  const { missing } = await tool("worklist");
  assert.deepEqual(
    missing.map((/** @type {{item: string, value: string}} */ { item, value }) => [item, value]),
    [
      ["Q103", "Q102"],
      ["Q105", "Q104"],
    ],
  );
});
