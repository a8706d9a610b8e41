// A host and guests.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";

import { call, click, inspect, sandbox, sees, visit } from "./support.js";

const SHARED = [
  "sample",
  "--attributes",
  "P11892,P2003",
  "--save",
  "room.implicata",
  "--share",
  "--listen",
  "127.0.0.1",
];

test("a room of three browsers", async (t) => {
  const box = sandbox(t);
  const { link, invitation } = await box.serve(...SHARED);
  const host = await visit(t, link);
  await click(host, "Got it");
  await sees(host, "Threads username also have Instagram");
  assert.equal(new URL(host.url()).hash, "");
  await click(host, "Invite");
  assert.equal(await host.getByLabel("The room's link").inputValue(), invitation);
  await inspect(host, "invite");
  await click(host, "Close");

  const [first, second] = [await visit(t, invitation), await visit(t, invitation)];
  await inspect(first, "door");
  for (const [page, name] of /** @type {const} */ ([
    [first, "Guest 1"],
    [second, "guest 1"],
    [second, "<b>Guest 2"],
  ])) {
    await page.getByLabel("Your name").fill(name);
    await click(page, "Join");
    await sees(page, name === "guest 1" ? "Choose another name" : `${name}, you have not voted yet`);
  }
  await click(first, "Yes");
  await click(second, "Truly lacks it: JD Sports");
  await second.getByLabel("A reason").fill("no account is listed");
  await sees(second, /you voted no, as JD Sports.*no account is listed/);
  await second.reload();
  await sees(second, "you voted no, as JD Sports");
  for (const page of [host, first]) {
    await sees(page, "2 of 2 have voted");
    assert.equal(await page.getByText("no account is listed").count(), 0);
  }
  await inspect(first, "guest");
  await inspect(host, "room-hidden");

  await click(host, "Yes");
  await sees(host, "outweighs any majority");
  await click(host, "Reveal votes");
  await sees(first, "no account is listed");
  await inspect(host, "room");
  await inspect(first, "guest-revealed");
  await click(host, /^Commit it/);
  await sees(first, /last answer: JD Sports .* truly lacks Instagram username/);

  const report = box.json("report", "room.implicata");
  assert.deepEqual(
    report.dissent.map((/** @type {any} */ one) => [one.vote.name, one.vote.choice]),
    [["Guest 1", "yes"]],
  );
  assert.match(box.run(["report", "room.implicata"]), /Dissent[^]*Guest 1 voted yes/);
});

test("fifty guests vote at once, and none is lost", async (t) => {
  const box = sandbox(t);
  const { link, invitation } = await box.serve(...SHARED);
  const names = Array.from({ length: 50 }, (_, place) => `Guest ${place}`);
  const tokens = (await Promise.all(names.map((name) => call(invitation, "join", { name })))).map(
    ({ token }) => token,
  );
  const { asked } = (await call(link, "state", {}, tokens[0])).game;
  /** @type {(place: number) => object} */
  const vote = (place) =>
    place === 7 ? { answer: "counterexample", item: "JD Sports" } : { answer: "accept" };
  const replies = await Promise.all(
    tokens.map((token, place) => call(link, "vote", { ...vote(place), ...asked }, token)),
  );
  assert.ok(replies.every(({ status, state }) => status === 200 && state.game.room.votes === null));

  const own = { ...(await call(link, "state")).game.asked };
  assert.equal((await call(link, "reveal", own)).state.game.room.votes.length, 50);
  for (const accept of [{}, { rule: "P11892 -> P2003" }]) {
    assert.match(
      (await call(link, "answer", { answer: "accept", ...accept, ...own })).error,
      /from Guest 7 outweighs/,
    );
  }
  await call(link, "set-aside", { name: "Guest 7", ...own });
  await call(link, "vote", { ...vote(7), ...asked }, tokens[7]);
  const twice = await Promise.all([1, 2].map(() => call(link, "answer", { answer: "accept", ...own })));
  assert.deepEqual(twice.map(({ status }) => status).toSorted(), [200, 409]);
  assert.equal((await call(link, "vote", { answer: "accept", ...asked }, tokens[0])).status, 409);
  const [dissent] = box.json("report", "room.implicata").dissent;
  assert.deepEqual([dissent.votes, dissent.vote.item], [50, "Q6108019"]);
});

test("guests can vote and nothing more, and strangers nothing", async (t) => {
  const { link, invitation } = await sandbox(t).serve(...SHARED);
  const { token } = await call(invitation, "join", { name: "Guest" });
  const state = await call(link, "state", {}, token);
  assert.doesNotMatch(JSON.stringify(state), /room\.implicata|#join|#host/);
  for (const action of "answer codes reveal set-aside remove open upload choices complete download worklist entries counterexamples commit turn proposal why repair lattice concept like".split(
    " ",
  )) {
    const statuses = [token, invitation.split("=")[1], "", "0".repeat(32)].map(
      async (own) => (await call(link, action, {}, own)).status,
    );
    assert.deepEqual(await Promise.all(statuses), [403, 403, 401, 401], action);
  }
  const { asked } = state.game;
  for (const vote of [
    { answer: "undo" },
    { answer: "accept", rule: "P2003 -> P11892" },
    { answer: "counterexample", item: "Q1" },
    { answer: "counterexample", item: "Tesco" },
    { answer: "turn" },
    { answer: "confirm", number: 1 },
    { answer: "counterexample", item: "x".repeat(200), has: [] },
  ]) {
    assert.equal((await call(link, "vote", { ...vote, ...asked }, token)).status, 400, JSON.stringify(vote));
  }
  assert.equal(
    (await call(link, "vote", { answer: "accept", ...asked, reason: "x".repeat(20_000) }, token)).status,
    413,
  );
  const flood = await Promise.all(Array.from({ length: 450 }, () => call(link, "state", {}, token)));
  assert.ok(flood.some(({ status }) => status === 429));
  assert.equal((await call(link, "state")).game.about.answers, 0);
  await call(link, "remove", { name: "Guest" });
  assert.equal((await call(link, "state", {}, token)).status, 401);
});

test("another site cannot reach the server through a browser", async (t) => {
  const box = sandbox(t);
  const { link } = await box.serve();
  assert.match(link, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  /** @type {(headers: Record<string, string>) => Promise<number>} */
  const status = async (headers) => {
    const sent = request(`${link}api/state`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
    });
    return (await once(sent.end("{}"), "response"))[0].resume().statusCode;
  };
  assert.equal(await status({ origin: link.slice(0, -1) }), 200);
  assert.equal(await status({ host: "rebound.example" }), 403);
  assert.equal(await status({ origin: "http://other.example" }), 403);
  assert.equal(await status({ origin: "http://127.0.0.1:1" }), 403);
  assert.equal(await status({ origin: "null" }), 403);
  assert.equal(await status({ "content-type": "text/plain" }), 415);
  assert.match(
    (await fetch(link)).headers.get("content-security-policy") ?? "",
    /^default-src 'none'; script-src 'self';/,
  );
  assert.match(
    (await call(link, "open", { saved: `${box.cwd}/config.toml` })).error,
    /not in the data directory/,
  );
});

test("counterexamples come along to the next question, and an undo brings votes back", async (t) => {
  const { link, invitation } = await sandbox(t).serve(
    "--blank",
    "--attributes",
    "even,odd,prime",
    "--share",
    "--listen",
    "127.0.0.1",
  );
  /** @type {(action: string, body: object, token?: string) => Promise<any>} */
  const act = async (action, body, token) =>
    call(link, action, { ...body, ...(await call(link, "state", {}, token)).game.asked }, token);
  const revealed = async () =>
    (await act("reveal", {})).state.game.room.votes.map((/** @type {{words: string}} */ vote) => vote.words);
  const tokens = [];
  for (const [item, has] of Object.entries({ 2: ["even", "prime"], 9: ["odd"] })) {
    tokens.push((await call(invitation, "join", { name: `Guest ${item}` })).token);
    await act("vote", { answer: "counterexample", item, has }, tokens.at(-1));
  }
  const both = ["no, as 2, with even and prime, lacks odd", "no, as 9, with odd, lacks even and prime"];
  assert.deepEqual(await revealed(), both);
  await act("answer", { answer: "counterexample", item: "2", has: ["even", "prime"] });
  assert.deepEqual(await revealed(), [both[1]]);
  assert.match(
    (await act("vote", { answer: "counterexample", item: "2", has: [] }, tokens[0])).error,
    /answer 1 describes 2 otherwise/,
  );
  await act("answer", { answer: "undo" });
  assert.deepEqual(await revealed(), both);
});
