// Times every command through the terminal, --json, the web and MCP, at two sizes.
//
// Usage: IMPLICATA=target/release/implicata node benches/interfaces.mjs [ITEMS [SEED]]

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { binary, call, connect, sandbox } from "../tests/node/support.js";

const [USUAL, SEED] = [Number(process.argv[2] ?? 20_000), Number(process.argv[3] ?? 1)];

/**
 * Items of 40 types, each type with its own typical properties out of 400, and a fifth lost.
 * @type {(items: number, seed: number) => string}
 */
function itemList(items, seed) {
  let state = SEED;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const types = Array.from({ length: 40 }, () =>
    Array.from({ length: 30 }, () => [100 + Math.floor(400 * random() ** 3), random()]),
  );
  state += seed;
  const row = (/** @type {unknown} */ _, /** @type {number} */ place) => {
    const [type, care] = [Math.floor(40 * random() ** 2), random()];
    const has = types[type]
      .filter(([, rarity]) => rarity < care && random() < 0.8)
      .map(([property]) => `P${property}`);
    return `Q${place + 1000}\tItem number ${place}\tP31 P31=Q${type + 1} ${[...new Set(has)].join(" ")}\n`;
  };
  return `item\tlabel\tattributes\n${Array.from({ length: items }, row).join("")}`;
}

/** @type {Map<string, string[]>} */
const table = new Map();

/** @type {(name: string, times: number[], share: number) => void} */
function record(name, times, share) {
  const time = times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];
  table.set(name, [...(table.get(name) ?? []), time.toFixed(time < 10 ? 1 : 0)]);
}

/**
 * Records the median of three runs, or of more the 95th percentile.
 * @type {(name: string, work: (round: number) => unknown, rounds?: number) => Promise<void>}
 */
async function time(name, work, rounds = 3) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    const reply = /** @type {{error?: string} | undefined} */ (await work(round));
    times.push(performance.now() - start);
    assert.equal(reply?.error, undefined, name);
  }
  record(name, times, rounds > 3 ? 0.95 : 0.5);
}

/** @type {(round: number) => string} */
const verb = (round) => (round % 2 ? "accept" : "skip");

/** @param {number} items */
async function measure(items) {
  /** @type {(() => unknown)[]} */
  const cleanups = [];
  const scope = { after: (/** @type {any} */ cleanup) => void cleanups.push(cleanup) };
  const box = sandbox(scope);
  box.write("old.tsv", itemList(items, 1));
  box.write("new.tsv", itemList(items, 2));
  box.run(["import", "new.tsv", "-o", "new"]);
  /** @type {(line: string, input?: string) => Promise<void>} */
  const command = (line, input) => time(line.split(" ")[0], () => void box.run(line.split(" "), input));
  await command("import old.tsv -o data");
  await command("explore data", "q\n");
  for (const file of ["one", "two"]) box.run(["explore", "data", "--save", file], "s\ny\ns\ny\ny\n");
  const { premise, conclusion, examples } = box.json("report", "one").rules[0];
  const [rule, against] = [`${premise}->${conclusion}`, examples[0].item];
  for (const line of [
    "info data",
    `check data ${rule}`,
    "mine data",
    "missing one",
    "report one",
    `why one ${rule}`,
    "suggest data Q1000",
    "diff data new",
    `propose data ${rule}`,
    "export data -o out.cxt",
    "lattice one -o out.svg",
    "like data Q1000 Q1001 Q1002 --not Q1003",
    `repair data ${rule} --counterexample ${against}`,
    "merge one two",
  ])
    await command(line);

  const expert = spawn(binary, ["explore", "data", "--json"], { ...box, stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface(expert.stdout)[Symbol.asyncIterator]();
  await lines.next();
  /** @type {(request: object) => Promise<any>} */
  const send = async (request) => (
    expert.stdin.write(`${JSON.stringify(request)}\n`),
    JSON.parse((await lines.next()).value)
  );
  await time("--json: answer", (round) => send({ answer: verb(round) }), 20);
  await time("--json: undo", () => send({ answer: "undo" }));
  await time("--json: why", () => send({ answer: "why", rule }));
  expert.kill();

  const { link, invitation } = await box.serve("data", "--share", "--listen", "127.0.0.1");
  const asked = async (token = link.split("=")[1]) => (await call(link, "state", {}, token)).game.asked;
  const guests = await Promise.all(
    Array.from(
      { length: 50 },
      async (_, place) => (await call(invitation, "join", { name: `Guest ${place}` })).token,
    ),
  );
  let isOpen = true;
  const listening = guests.map(async (token) => {
    for (let version = 0; isOpen; await new Promise((resolve) => setTimeout(resolve, 100)))
      ({ version } = await call(link, `state?after=${version}`, {}, token));
  });
  const [votes, answers] = /** @type {number[][]} */ ([[], []]);
  /** @type {(times: number[], ...request: Parameters<typeof call>) => Promise<any>} */
  const timed = async (times, ...request) => {
    const start = performance.now();
    const reply = await call(...request);
    times.push(performance.now() - start);
    assert.equal(reply.status, 200, reply.error);
    return reply;
  };
  for (let round = 0; round < 20; round++) {
    const vote = { answer: "accept", ...(await asked(guests[0])) };
    await Promise.all(guests.map((token) => timed(votes, link, "vote", vote, token)));
    const own = { ...(await asked()) };
    assert.equal((await call(link, "reveal", own)).state.game.room.votes.length, 50);
    await timed(answers, link, "answer", { answer: verb(round), ...own });
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  record("web: 50 votes at once, each", votes, 0.95);
  record("web: answer, 50 guests listening", answers, 0.95);
  isOpen = false;
  await call(link, "reveal", { ...(await asked()) });
  await Promise.all(listening);
  for (const [name, action, body] of /** @type {[string, string, object][]} */ ([
    ["worklist panel", "worklist", { limit: 5 }],
    ["rules", "entries", { panel: "rules" }],
    ["search", "items", { text: "number 12", limit: 6 }],
    ["lattice", "lattice", { established: true }],
    ["node", "concept", { established: true, intent: premise }],
    ["like", "like", { wanted: ["Q1000", "Q1001", "Q1002"] }],
    ["report", "download", { what: "report", format: "json" }],
  ]))
    await time(`web: ${name}`, () => call(link, action, body));

  const { tool } = await connect(scope, box, "one");
  let { question } = await tool("open");
  await time(
    "MCP: answer",
    async (round) =>
      ({ question } = await tool("answer", { answer: verb(round), reason: "timing", question: question.id })),
    10,
  );
  for (const [name, input] of Object.entries({
    inspect_item: { item: against },
    check_rule: { rule },
    why: { rule },
    worklist: {},
    suggest: { item: against },
  })) {
    await time(`MCP: ${name}`, () => tool(name, input));
  }
  for (const cleanup of cleanups.toReversed()) await cleanup();
}

for (const items of [USUAL, 10 * USUAL]) await measure(items);
console.log(`| Milliseconds | ${USUAL} items | ${10 * USUAL} items |\n|---|--:|--:|`);
for (const [name, times] of table) console.log(`| ${name} | ${times.join(" | ")} |`);
