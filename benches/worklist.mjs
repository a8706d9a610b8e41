// Times each action of the worklist page on a million entries, with the page that follows it.
//
// Usage: IMPLICATA=target/release/implicata node benches/worklist.mjs

import assert from "node:assert/strict";

import { call, sandbox } from "../tests/node/support.js";

/** @type {(() => unknown)[]} */
const cleanups = [];
const box = sandbox({ after: (/** @type {any} */ cleanup) => void cleanups.push(cleanup) });
const CONCLUSIONS = ["P17", "P18", "P27", "P214", "P569"];
// Each of 400,000 items has a GND id, and lacks each of five other properties half of the time.
const row = (/** @type {unknown} */ _, /** @type {number} */ n) =>
  `Q${n + 1000}\tItem number ${n}\tP227 ${CONCLUSIONS.filter((__, bit) => ((n * 2_654_435_761) >>> (10 + bit)) & 1).join(" ")}\n`;
box.write("items.tsv", `item\tlabel\tattributes\n${Array.from({ length: 400_000 }, row).join("")}`);
const rules = CONCLUSIONS.map((own) => JSON.stringify({ answer: "accept", rule: `P227 -> ${own}` }));
box.run(["explore", "items.tsv", "--json", "--save", "game"], rules.join("\n"));
const { link } = await box.serve("game");
const { exploration } = (await call(link, "state")).game.asked;

/** @type {(filter?: object, offset?: number) => Promise<any>} */
const page = (filter = {}, offset = 0) =>
  call(link, "page", { filter: { state: "open", by: "property", ...filter }, offset, retry: false });

/** @type {(name: string, work: (round: number) => Promise<any>, rounds?: number) => Promise<void>} */
async function time(name, work, rounds = 20) {
  const times = /** @type {number[]} */ ([]);
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    assert.equal((await work(round)).error, undefined, name);
    times.push(performance.now() - start);
  }
  const [median, slow] = [0.5, 0.95].map((share) =>
    times.toSorted((a, b) => a - b)[Math.floor(rounds * share)].toFixed(0),
  );
  console.log(`| ${name} | ${median} | ${slow} |`);
}

console.log("| Milliseconds | Median | 95th percentile |\n|---|--:|--:|");
await time("Opening it", () => page(), 1);
let shown = await page();
console.error(`${shown.total} entries`);
await time("Turning to a page", (round) => page({}, round * 40_000));
await time("Grouping by item", (round) => page({ by: "item" }, round * 40_000));
await time("Filtering by property", (round) => page({ property: CONCLUSIONS[round % 5] }));
await time("Filtering by rule", (round) => page({ rule: 1 + (round % 5) }));
await time("Searching", (round) => page({ text: `number ${round}` }));
await time("Details of a page", () =>
  call(link, "details", { entries: shown.entries.map((/** @type {any} */ own) => own.name) }),
);
for (const answer of ["done", "later", "exception", "wrong", "undo"])
  await time(`The answer ${answer}, and the next page`, async () => {
    const { item, attribute, given } = shown.entries[0].name;
    const fields = { undo: {}, wrong: { item, has: given } }[answer] ?? { item, lacks: [attribute] };
    const reply = await call(link, "answer", { answer, exploration, ...fields });
    shown = await page();
    return reply;
  });
for (const cleanup of cleanups.toReversed()) await cleanup();
