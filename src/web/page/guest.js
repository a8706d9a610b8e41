// What a guest sees: a name to give, then each question to vote on.

import { call } from "./api.js";
import { table } from "./card.js";
import { arrows, field, fill, h, submitted } from "./dom.js";
import { results, turnout } from "./room.js";

/** @import { Game } from "#server" */
/** @import { View } from "./api.js" */

/** For so many milliseconds after a key, the next one still belongs to the same text. */
const TYPING = 1500;

/**
 * @param {boolean} wasRemoved
 * @param {(token: string) => unknown} joined
 */
export function door(wasRemoved, joined) {
  const name = h("input", { required: true, autocomplete: "nickname" });
  const join = h("button", { class: "primary" }, "Join");
  const onsubmit = submitted(async () => {
    // A second request would find the name taken by the first.
    join.disabled = true;
    const { token } = await call("join", { name: name.value }).catch((error) => {
      join.disabled = false;
      throw error;
    });
    joined(token);
  });
  return h(
    "form",
    { class: "narrow card", onsubmit },
    h("h1", {}, "Join the room"),
    wasRemoved && h("p", { class: "problem" }, "The host has removed you. You can join again."),
    h(
      "p",
      {},
      "You will be asked whether rules hold, such as “must whoever has a place of death also have a date of death?” Vote, or name a counterexample. Votes stay hidden until the host reveals them.",
    ),
    field("Your name, as the room and its report will show it", name),
    h("div", { class: "actions" }, join),
  );
}

/** @returns {View} */
export function guest() {
  /** @type {Game | undefined} */
  let current;
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /** @type {(send: () => Promise<unknown> | undefined) => Promise<unknown>} */
  const inOrder = (send) => {
    const sent = queue.then(send);
    queue = sent.catch(() => null);
    return sent;
  };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let pause;
  /** The reason goes to the vote that it was typed for, even if the host has moved on since. */
  const explain = () => {
    const [typedFor, text] = [current, reason.value];
    const send = () => {
      const game = current?.stamp === typedFor?.stamp ? current : typedFor;
      const own = game?.room?.own;
      return own ? call("reason", { ...game.asked, question: own.question, reason: text }) : undefined;
    };
    clearTimeout(pause);
    pause = setTimeout(() => inOrder(send), 300);
  };
  /** @type {HTMLInputElement} */
  const reason = h("input", { maxlength: 500, autocomplete: "off", oninput: explain });
  const cards = table(
    (answer, asked) => {
      const vote = { ...answer, ...asked, reason: reason.value };
      return inOrder(() => call("vote", vote));
    },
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
  let [shown, interrupted] = ["", -Infinity];
  return {
    element: h("div", { class: "narrow" }, playing, waiting),
    key(key) {
      // The rest of a text that the next question cut off is no vote on that.
      const isText = performance.now() - interrupted < TYPING;
      return isText ? () => (interrupted = performance.now()) : cards.card()?.action(key);
    },
    update({ game, guest: name }) {
      [playing.hidden, waiting.hidden] = [!game, Boolean(game)];
      const content = JSON.stringify([game?.room, game?.stamp]);
      if (!game?.room) return;
      const vote = game.room.own;
      if (game.stamp !== current?.stamp) {
        const input = playing.querySelector("input:focus:not([type=checkbox])");
        if (input instanceof HTMLInputElement) interrupted = (input.blur(), performance.now());
        [reason.value, pause] = [vote?.reason ?? "", undefined];
      }
      current = game;
      cards.update(game);
      if (content === shown) return;
      shown = content;
      const said = [
        vote ? `${name}, you voted ${vote.words}. You can change that.` : `${name}, you have not voted yet.`,
        vote?.set_aside
          ? "The host has set your counterexample aside."
          : game.room.votes && "The votes are revealed below.",
        vote?.reason && `Your reason: ${vote.reason}`,
      ]
        .filter(Boolean)
        .join(" ");
      if (own.textContent !== said) fill(own, h("span", {}, said));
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
