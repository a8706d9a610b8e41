// What a guest sees: a name to give, then each question to vote on.

import { call } from "./api.js";
import { table } from "./card.js";
import { arrows, field, fill, h, latest } from "./dom.js";
import { results, turnout } from "./room.js";

/** @import { Answer, Names } from "#server" */
/** @import { View } from "./api.js" */

/** @param {(token: string) => unknown} joined */
export function door(joined) {
  const name = h("input", { required: true, autocomplete: "nickname" });
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    joined((await call("join", { name: name.value })).token);
  };
  return h(
    "form",
    { class: "narrow card", onsubmit },
    h("h1", {}, "Join the room"),
    h(
      "p",
      {},
      "You will be asked whether rules hold, such as “must whoever has a place of death also have a date of death?” Vote, or name a counterexample. Votes stay hidden until the host reveals them.",
    ),
    field("Your name, as the room and its report will show it", name),
    h("div", { class: "actions" }, h("button", { class: "primary" }, "Join")),
  );
}

/** @returns {View} */
export function guest() {
  /** @type {(Answer & Names) | undefined} */
  let cast;
  /** @type {HTMLInputElement} */
  const reason = h("input", {
    maxlength: 500,
    autocomplete: "off",
    oninput: latest(
      async () => cast && vote(cast),
      () => null,
      400,
    ),
  });
  /** @param {Answer & Names} choice */
  const vote = (choice) => {
    // In order, so that a reason which is sent while typing cannot undo the next click.
    const sent = queue.then(() => call("vote", { ...choice, reason: reason.value }));
    queue = sent.then(
      () => (cast = choice),
      () => null,
    );
    return sent;
  };
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  const cards = table(
    (answer, asked) => vote({ ...answer, ...asked }),
    true,
    (game) =>
      h(
        "article",
        { class: "card" },
        h("h1", { tabindex: -1 }, "Nothing is left to ask"),
        h("p", {}, game.done?.sentence),
      ),
  );
  const [own, last] = [h("p", { class: "own", role: "status" }), h("p", { class: "faint small" })];
  const room = h("section", { class: "room", "aria-label": "Room" });
  const reasoning = field("A reason for your vote, if you like", reason);
  const playing = h("div", {}, own, cards.element, reasoning, room, last);
  const waiting = h(
    "div",
    { class: "card" },
    h("h1", {}, "Waiting for the host"),
    h("p", {}, "The first question will appear here."),
  );
  let [stamp, shown] = ["", ""];
  return {
    element: h("div", { class: "narrow" }, playing, waiting),
    key: (key) => cards.card()?.action(key),
    update({ game, guest: name }) {
      [playing.hidden, waiting.hidden] = [!game, Boolean(game)];
      const content = JSON.stringify([game?.room, game?.stamp]);
      if (!game) return;
      cards.update(game);
      if (game.stamp !== stamp) [reason.value, cast] = ["", undefined];
      if (content === shown) return;
      [stamp, shown] = [game.stamp, content];
      const said = game.room.own
        ? `${name}, you voted ${game.room.own.words}. You can change that.`
        : `${name}, you have not voted yet.`;
      const news = game.room.own?.set_aside
        ? " The host has set your counterexample aside."
        : game.room.votes
          ? " The votes are revealed below."
          : "";
      if (own.textContent !== said + news) own.textContent = said + news;
      for (const part of [own, reasoning, room]) part.hidden = !game.question;
      own.classList.toggle("on", Boolean(game.room.own));
      fill(
        room,
        h("h2", {}, turnout(game.room)),
        game.room.votes
          ? results(game.room.votes, game.question)
          : h("p", { class: "faint" }, "Votes stay hidden until the host reveals them."),
      );
      last.textContent = game.about.last ? `The host's last answer: ${arrows(game.about.last)}.` : "";
    },
  };
}
