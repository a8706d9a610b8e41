// The MCP project's own client as the expert.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { click, connect, inspect, sandbox, sees, visit } from "./support.js";

test("proposals change no result until a person confirms them", async (t) => {
  const box = sandbox(t);
  const { client, tool } = await connect(t, box, "--save", "a.implicata");
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name).toSorted(),
    "answer check_rule inspect_item next_question open suggest why worklist".split(" "),
  );
  let { question } = await tool("open");
  const results = () => {
    const { rules, basis, counterexamples, skipped, open, labels } = box.json("report", "a.implicata");
    const exports = [["missing"], ["export"], ["report", "--format", "shacl"], ["lattice"]].map(
      ([command, ...rest]) => box.run([command, "a.implicata", ...rest]),
    );
    return [rules, basis, counterexamples, skipped, open, labels, exports];
  };
  const before = results();

  const reason = "scripted";
  assert.match((await tool("answer", { answer: "skip", reason, question: "r0" })).error, /current question/);
  assert.match(
    (await tool("answer", { answer: "skip", reason: " ", question: question.id })).error,
    /reason/,
  );
  ({ question } = await tool("answer", { answer: "skip", reason, question: question.id }));
  ({ question } = await tool("answer", {
    answer: "accept",
    conclusion: ["P2397"],
    reason,
    question: question.id,
  }));
  const [{ item, lacks }] = question.examples;
  assert.ok(lacks[0] in (await tool("inspect_item", { item })).not_recorded);
  const against = { answer: "counterexample", reason, question: question.id };
  assert.match(
    (await tool("answer", { ...against, item, lacks: question.premise })).error,
    /If that statement is an error/,
  );
  assert.equal((await tool("answer", { ...against, item, lacks })).stored.number, 3);
  assert.match(
    (await tool("answer", { answer: "accept", reason, rule: `${question.premise} -> ${lacks}` })).error,
    /conflict/,
  );
  assert.equal(
    (await tool("answer", { answer: "accept", reason, rule: "P11892 -> P2003" })).stored.proposed,
    true,
  );
  assert.equal((await tool("check_rule", { rule: "P11245 -> P2397" })).refuting, 146);
  assert.ok((await tool("suggest", { item })).suggestions.length > 0);

  assert.deepEqual(results(), before);
  assert.equal((await tool("why", { rule: "P11245 -> P2397" })).status, "open");
  const { total, pending_proposals } = await tool("worklist");
  assert.deepEqual([total, pending_proposals], [0, 4]);

  assert.match(
    box.run(["explore", "a.implicata"], "c\nn\ny\ns\nn\n"),
    /Proposal 4: accept .*script \(AI\): scripted/s,
  );
  assert.equal((await tool("worklist", { limit: 200 })).missing.length, 146);
  assert.equal((await tool("why", { rule: "P11245 -> P2397" })).status, "entailed");
  assert.match((await tool("answer", { answer: "undo", reason, number: 6 })).error, /only a person/);

  const page = await visit(t, (await box.serve("a.implicata")).link);
  await click(page, "Got it");
  await tool("answer", {
    answer: "accept",
    reason: "one account is made from the other",
    rule: "P7085 -> P2003",
  });
  await click(page, "Review 2 proposals");
  await sees(page, "one account is made from the other");
  await inspect(page, "proposals");
  await click(page, "Confirm answer 3");
  await sees(page, /Saved: .*proposed by script \(AI\)/);
  assert.equal(box.json("report", "a.implicata").counterexamples.length, 1);
});

test("a trusted assistant plays to a worklist", async (t) => {
  const box = sandbox(t);
  const { tool } = await connect(t, box, "--trust", "--expert", "helper");
  assert.match((await tool("open", { data: "../other.snapshot" })).error, /working directory/);
  const { question, file } = await tool("open", { data: "sample", attributes: ["P11892", "P2003"] });
  const next = await tool("answer", { answer: "accept", reason: "scripted", question: question.id });
  assert.match(next.question.notice, /good questions have run out/);
  assert.equal((await tool("worklist")).missing[0].label, "JD Sports");
  assert.equal(box.json("missing", file).total, 1);
});

test("a call names its exploration, which outlasts a restart", async (t) => {
  const box = sandbox(t);
  box.write("t.csv", ",a,b\ng1,1,0\ng2,1,1\ng3,1,1\ng4,1,1\n");
  const first = await connect(t, box, "--trust");
  const { exploration } = await first.tool("open", { data: "t.csv" });
  await first.tool("open", { data: "sample" });
  const answer = { answer: "accept", rule: "a -> b", reason: "scripted", item: null };
  assert.equal((await first.tool("answer", { ...answer, exploration })).stored.found, 1);
  await first.client.close();

  const { tool } = await connect(t, box, "--trust");
  assert.match((await tool("worklist")).error, /no exploration is open/);
  assert.match((await tool("worklist", { exploration: "t.csv" })).error, /Call open/);
  assert.equal((await tool("worklist", { exploration })).missing[0].item, "g1");
});

test("a long open reports its progress, and can be cancelled", async (t) => {
  const silent = createServer(() => null).listen(0, "127.0.0.1");
  t.after(() => (silent.closeAllConnections(), silent.close()));
  await once(silent, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (silent.address());
  const { client, tool } = await connect(t, sandbox(t, `http://127.0.0.1:${port}/sparql`));
  const stop = new AbortController();
  const options = { signal: stop.signal, onprogress: () => stop.abort("progress") };
  await assert.rejects(client.callTool({ name: "open", arguments: { class: "Q5" } }, options), /progress/);
  assert.ok((await tool("open")).question);
});
