// The host's table: the question, what each answer did, and the findings beside it.

import { call, session } from "./api.js";
import { hint, mustDescribe, table } from "./card.js";
import { boxes, dialog, typed } from "./dialogs.js";
import { arrows, bullets, button, field, fill, h } from "./dom.js";
import { panels } from "./panels.js";
import { repair } from "./repair.js";
import { room } from "./room.js";

/** @import { Answer, Game, View } from "./api.js" */

const KEYS = [
  ["y", "Yes"],
  ["n", "No"],
  ["s", "Skip"],
  ["u", "Undo the last answer"],
  ["1 – 9", "That item truly lacks it"],
  ["A – Z", "Tick a part"],
  ["p", "Accept some parts"],
  ["o", "Describe a counterexample"],
  ["e", "Excuse an item"],
  ["w", "An item's premise is wrong"],
  ["i", "Search the items"],
  ["m", "More items"],
  ["x", "Stop asking about this"],
  ["v", "Revisit what was skipped"],
  ["r", "Type a rule"],
  ["a", "Add attributes"],
  ["b", "Why is this asked?"],
  ["k", "Look up a rule"],
  ["f", "True, but only for…"],
  ["t", "Objects or attributes"],
  ["l", "Worklist"],
  ["h", "History"],
  ["c", "Proposals"],
  ["?", "This help"],
];

const classic = () => [
  h(
    "p",
    {},
    "An ",
    h("b", {}, "implication"),
    " is a rule such as “whatever is a square is also a rectangle”.",
  ),
  h(
    "ul",
    {},
    h("li", {}, "If it always holds, say ", h("b", {}, "Yes"), "."),
    h("li", {}, "If not, describe a ", h("b", {}, "counterexample"), ": something for which it fails."),
  ),
  h(
    "p",
    {},
    "When nothing is left to ask, every true rule follows from yours. Each answer is saved, and can be undone.",
  ),
];

const idea = () =>
  session.state?.game?.about.closed_world
    ? classic()
    : [
        h(
          "p",
          {},
          "An ",
          h("b", {}, "implication"),
          " is a rule such as “whoever has a place of death also has a date of death”. Some items break it, but data has gaps, so only you can tell what that means.",
        ),
        h(
          "ul",
          {},
          h("li", {}, "If they are just incomplete, say ", h("b", {}, "Yes"), ". They go on your worklist."),
          h(
            "li",
            {},
            "If one ",
            h("b", {}, "truly lacks it"),
            ", it is a counterexample, and the rule is out.",
          ),
        ),
        h("p", {}, "Every answer is saved, and can be undone. Nothing here edits Wikidata."),
      ];

function help() {
  /** @type {HTMLInputElement} */
  const isOn = h("input", {
    type: "checkbox",
    checked: !localStorage.keysOff,
    onchange: () => (localStorage.keysOff = isOn.checked ? "" : "yes"),
  });
  const keys = h(
    "dl",
    { class: "keys" },
    KEYS.map(([key, meaning]) => h("div", {}, h("dt", {}, h("kbd", {}, key)), h("dd", {}, meaning))),
  );
  return dialog("How it works", [field("Answer with single keys", isOn), ...idea(), keys]);
}

function why() {
  return typed("Look up a rule", "A rule, such as P1, P2 -> P3. Labels work too", "Look up", async (rule) => {
    /** @type {{parts: {heading: string, lines: string[]}[]}} */
    const { parts } = await call("why", { rule });
    dialog(
      arrows(rule),
      parts.map(({ heading, lines }) => [h("h3", {}, heading), bullets(lines)]),
    );
  });
}

/** @returns {View} */
export function play() {
  const status = h("div", { class: "status", role: "status" });
  /** @type {{rule: string, premise: string[]} | undefined} */
  let refuted;
  const stamp = () => session.state?.game?.stamp ?? "";
  const narrow = () => refuted && repair(refuted, send);

  /**
   * Stores an answer, and resolves its conflicts in place of the status line.
   * @param {Answer} answer
   * @returns {Promise<boolean>} Whether it was stored.
   */
  async function send(answer, seen = stamp()) {
    const { stored, conflict, pinned, state } = await call("answer", { ...answer, stamp: seen });
    if (conflict) {
      /** @type {{words: string, answer: Answer, replaces: boolean}[]} */
      const ways = conflict.ways;
      const group = boxes(
        "Choose a way out, or cancel to withdraw your answer",
        ways.map(({ words }, place) => [String(place), arrows(words)]),
        "radio",
      );
      const content = [
        h("p", {}, `${conflict.witness}, yet these rules give it that:`),
        bullets(conflict.chain),
        group.element,
      ];
      const way = await dialog("That clashes with earlier answers", content, {
        label: "Resolve",
        submit: () => ways[Number(group.values()[0])],
      });
      return Boolean(
        way && (await send(way.answer, state.game.stamp)) && (way.replaces || (await send(pinned))),
      );
    }
    refuted = stored?.refuted ?? refuted;
    const reopened = stored?.reopened.length > 0 && ` Open again: ${stored.reopened.join("; ")}.`;
    fill(
      status,
      stored && h("p", {}, arrows(stored.words + (reopened || ""))),
      stored?.refuted && button(["True, but only for…", hint("f")], narrow, { class: "quiet" }),
    );
    return true;
  }

  const side = panels(send);
  const votes = room(send);
  const cards = table(send, false, (game) =>
    h(
      "article",
      { class: "card" },
      h("h1", { tabindex: -1 }, game.stuck ? "No next question can be found" : "Nothing is left to ask"),
      h("p", {}, game.stuck ?? game.done?.sentence),
      h(
        "div",
        { class: "actions" },
        button("Download the results", side.downloads, { class: "primary" }),
        h("a", { class: "button", href: "#lattice" }, "See the lattice"),
      ),
    ),
  );

  /** @type {Record<string, () => unknown>} */
  const keys = {
    u: () => send({ answer: "undo" }),
    v: () => send({ answer: "revisit" }),
    r: () =>
      typed("Accept a rule of your own", "A rule, such as P1, P2 -> P3. Labels work too", "Accept", (rule) =>
        send({ answer: "accept", rule }),
      ),
    a: () =>
      typed("Add attributes", "Ids or labels, separated by commas", "Add", (text) =>
        send({ answer: "add", attributes: text.split(",") }),
      ),
    t: () => send({ answer: "turn" }),
    k: why,
    f: narrow,
    "?": help,
    l: () => side.show("worklist"),
    h: () => side.show("history"),
    c: () => side.show("proposals"),
  };
  const tools = h("div", { class: "actions tools" });
  /** @param {Game} game */
  const drawTools = ({ question, host, about }) => {
    /** @type {(label: string, key: string) => HTMLElement} */
    const tool = (label, key) =>
      button([label, hint(key)], () => (keys[key] ?? cards.card()?.action(key))?.(), { class: "quiet" });
    fill(
      tools,
      tool("Undo", "u"),
      question && tool("Stop asking about this", "x"),
      question && !mustDescribe(question, about) && tool("Describe a counterexample", "o"),
      tool("Revisit skipped", "v"),
      tool("Type a rule", "r"),
      tool("Look up a rule", "k"),
      tool("Add attributes", "a"),
      host.can_turn && tool(about.subject === "objects" ? "Ask about attributes" : "Ask about objects", "t"),
      tool("Help", "?"),
    );
  };

  const dismiss = () => ((localStorage.introduced = "yes"), welcome.remove(), cards.card()?.heading.focus());
  /** @type {HTMLElement} */
  const welcome = h(
    "section",
    { class: "welcome", "aria-label": "How it works" },
    idea(),
    button("Got it", dismiss),
  );
  const source = h("div", { class: "source faint small" });
  const warning = h("p", { class: "problem", role: "alert" });
  const element = h(
    "div",
    { class: "play" },
    h("div", {}, warning, !localStorage.introduced && welcome, cards.element, status, tools, source),
    h("div", {}, votes.element, side.element),
  );
  let drawn = "";
  return {
    element,
    key: (key) => keys[key] ?? cards.card()?.action(key),
    update(state) {
      const { game } = state;
      if (!game) return;
      cards.update(game);
      votes.update(state);
      const key = `${game.stamp} ${game.host.latest}`;
      if (key === drawn) return;
      drawn = key;
      drawTools(game);
      warning.textContent = game.host.warning;
      fill(
        source,
        game.host.provenance.map((line) => h("p", {}, line)),
        h("p", {}, `Saved in ${game.host.file}`),
      );
      return side.update(game);
    },
  };
}
