// A host and guests.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";

import {
  answer,
  call,
  click,
  connect,
  inspect,
  listen,
  PHONE,
  read,
  sandbox,
  sees,
  tab,
  visit,
} from "./support.js";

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
      /Q6108019 from Guest 7 outweighs/,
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
  for (const action of "answer saved rename delete gather restore codes reveal set-aside remove open upload choices complete download worklist entries counterexamples commit turn proposal why repair lattice concept like".split(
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
  assert.match((await call(link, "delete", { id: `${box.cwd}/config.toml` })).error, /not here/);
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

const TABLE = "name,a,b,c\ng1,1,0,1\ng2,1,1,0\ng3,1,1,1\ng4,1,1,1\n";

/**
 * A room at the question whether everything has a, b and c.
 * @param {import("node:test").TestContext} t
 * @param {string[]} options
 */
async function small(t, ...options) {
  const box = sandbox(t);
  const shared = ["--share", "--listen", "127.0.0.1", ...options];
  const server = await box.serve(
    box.write("t.csv", TABLE),
    "--mode",
    "complete",
    "--save",
    "r.implicata",
    ...shared,
  );
  const { link } = server;
  /** @type {(action: string, body: object, token?: string) => Promise<any>} */
  const act = async (action, body, token) =>
    call(link, action, { ...(await call(link, "state", {}, token)).game.asked, ...body }, token);
  /** @type {(...more: string[]) => ReturnType<typeof box.serve>} */
  const resume = (...more) => box.serve("r.implicata", "--port", new URL(link).port, ...shared, ...more);
  /** @type {(name: string) => Promise<string>} */
  const enter = async (name) => (await call(link, "join", { name }, server.invitation.split("=")[1])).token;
  return { box, ...server, act, resume, enter };
}

test("a counterexample stands across questions, restarts and front ends, until the host acts", async (t) => {
  const { box, link, act, stop, resume, enter } = await small(t);
  const [ann, bob, cy] = [await enter("Ann"), await enter("Bob"), await enter("Cy")];
  await act("vote", { answer: "counterexample", item: "g1", reason: "it never had one" }, ann);
  await act("vote", { answer: "counterexample", item: "g2" }, bob);
  await act("vote", { answer: "accept" }, cy);
  const waiting = async () => (await call(link, "state")).game.host.objections;
  assert.deepEqual(await waiting(), []);
  await act("answer", { answer: "counterexample", item: "g1" });
  await act("answer", { answer: "mute", attributes: ["c"] });
  await call(link, "remove", { name: "Bob" });
  await stop();

  const rule = JSON.stringify({ answer: "accept", rule: "a -> c" });
  assert.match(box.run(["explore", "r.implicata", "--json"], rule), /g2 from Bob outweighs/);
  assert.match(
    box.run(["report", "r.implicata"]),
    /found by Ann: it never had one[^]*wait for the host[^]*Bob voted no/,
  );
  const second = await resume();
  assert.equal(second.link, link);
  assert.equal((await call(link, "state", {}, cy)).guest, "Cy");
  assert.match((await act("answer", { answer: "accept", rule: "b -> c" })).error, /g2 from Bob outweighs/);

  const [{ name, question }] = await waiting();
  await act("set-aside", { name, question });
  await act("answer", { answer: "accept", rule: "b -> c" });
  const dissent = () =>
    box.json("report", "r.implicata").dissent.map((/** @type {any} */ own) => own.vote.name);
  assert.deepEqual(dissent(), ["Cy", "Bob"]);
  await act("answer", { answer: "undo" });
  await act("restore", { name, question });
  await act("commit", { name, question });
  assert.deepEqual(await waiting(), []);
  assert.ok((await act("answer", { answer: "accept", rule: "a -> c" })).conflict);

  for (let count = 0; count < 3; count++) await act("answer", { answer: "undo" });
  await act("answer", { answer: "counterexample", item: "g1" });
  assert.deepEqual(dissent(), ["Cy"]);
  await second.stop();
  assert.notEqual((await resume("--new-room")).link, link);
  assert.equal((await call(link, "state", {}, cy)).status, 401);
});

test("a room behind a proxy, with a guest on a phone", async (t) => {
  let upstream = "";
  const proxy = await listen(t, (incoming, response) => {
    const { method, headers, url = "" } = incoming;
    const sent = request(upstream + url.replace("/workshop/", ""), {
      method,
      headers: { ...headers, host: new URL(upstream).host },
    });
    sent.on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)));
    incoming.pipe(sent.on("error", () => response.writeHead(502).end("<h1>Bad gateway</h1>")));
  });
  const { link, invitation, act, stop, resume, enter } = await small(t, "--public-url", `${proxy}/workshop`);
  upstream = link.split("#")[0];
  assert.ok(invitation.startsWith(`${proxy}/workshop/#join=`));
  const [host, guest] = [await visit(t, link), await visit(t, invitation, PHONE)];
  await click(host, "Got it");
  await guest.getByLabel("Your name").fill("Eve");
  await guest.getByRole("button", { name: "Join" }).dblclick();
  await sees(guest, "Eve, you have not voted yet");
  assert.equal(await guest.locator("#problem").innerText(), "");
  const second = await tab(guest, `${proxy}/workshop/`);
  await sees(second, "Eve, you have not voted yet");
  await second.close();

  const reason = guest.getByLabel("A reason");
  await click(guest, "Truly lacks it: g1");
  await sees(guest, "you voted no");
  await guest.reload();
  const address = `https://example.org/${"x".repeat(470)}`;
  await reason.fill(address);
  await sees(guest, "Your reason: https");
  await guest.reload();
  await click(guest, "Truly lacks it: g2");
  await sees(guest, /no, as g2.*Your reason: https/);
  assert.ok(((await guest.locator(".own").boundingBox())?.height ?? 999) < 100);

  // A vote arrives between the press and the release.
  const late = await enter("Late");
  await enter("Silent");
  await sees(host, "1 of 3 have voted");
  await host.getByRole("button", { name: "Reveal votes" }).hover();
  await host.mouse.down();
  await act("vote", { answer: "accept" }, late);
  await read(host);
  await host.mouse.up();
  await host.getByRole("button", { name: /^Commit it/ }).waitFor();
  assert.deepEqual(await host.getByLabel("People").getByRole("button").allInnerTexts(), [
    "✓ Eve",
    "✓ Late",
    "Silent",
  ]);
  await inspect(host, "room-long");
  await inspect(guest, "guest-long");

  await reason.fill("half a tho");
  await click(host, /^Commit it/);
  await sees(guest, "Eve, you have not voted yet");
  await guest.keyboard.type("ught, yes", { delay: 60 });
  assert.equal(await reason.inputValue(), "");
  await sees(host, "0 of 3 have voted");

  await stop();
  await sees(guest, "The room is out of reach");
  await resume();
  await answer(host, "s");
  await guest.getByText("out of reach").waitFor({ state: "detached" });
  await click(host, "Eve");
  await click(host, "Remove");
  await sees(guest, "The host has removed you");
});

test("a proposal says that it clashes, and goes once the host has said the same", async (t) => {
  const box = sandbox(t);
  const { tool } = await connect(t, box, box.write("t.csv", TABLE), "--save", "p.implicata");
  await tool("open");
  for (const rule of ["a -> b", "a -> c"])
    assert.ok((await tool("answer", { answer: "accept", rule, reason: "usually" })).stored);
  const { link } = await box.serve("p.implicata");
  const page = await visit(t, link);
  const { exploration } = (await call(link, "state")).game.asked;
  await call(link, "answer", {
    exploration,
    answer: "counterexample",
    item: "g1",
    premise: ["a"],
    lacks: ["b"],
  });
  await click(page, "Review 2 proposals");
  await sees(page, /It clashes: g1 has a but lacks b/i);
  assert.equal(await page.locator(".clash").count(), 1);
  await inspect(page, "proposal-clash");
  await call(link, "answer", { exploration, answer: "accept", rule: "a -> c" });
  await sees(page, "Review 1 proposal");
});
