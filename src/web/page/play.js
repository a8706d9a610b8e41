// The host's table: the question, what each answer did, and the findings beside it.

import { call, session } from "./api.js";
import { hint, mustDescribe, table } from "./card.js";
import { boxes, dialog, typed } from "./dialogs.js";
import { arrows, bullets, button, field, fill, h, number } from "./dom.js";
import { downloads } from "./downloads.js";
import { hasWorklist, panels } from "./panels.js";
import { repair } from "./repair.js";
import { room } from "./room.js";
import { fetching, receipts } from "./store.js";
import { MODES } from "./upload.js";

/** @import { Answer, Game, Mode } from "#server" */
/** @import { View } from "./api.js" */

const KEYS = [
  ["y", "Yes"],
  ["n", "No"],
  ["s", "Skip"],
  ["u", "Undo the last answer"],
  ["1 – 9", "That item truly lacks it"],
  ["A – Z", "Tick a part"],
  ["p", "Accept some parts"],
  ["g", "True, but of the whole class"],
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
  ["=", "Ask about values, or stop that"],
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
  return typed(
    "Look up a rule",
    "A rule, such as P1, P2 -> P3. Labels work too",
    "Look up",
    async (rule) => {
      const { parts } = await call("why", { rule });
      dialog(
        arrows(rule),
        parts.map(([heading, lines]) => [h("h3", {}, heading), bullets(lines)]),
      );
    },
    true,
  );
}

/** @returns {View} */
export function play() {
  /** @type {Game} */
  let current;
  const narrow = () => current.host?.refuted && repair(current.host.refuted, send);
  const status = receipts(({ has_refuted }) =>
    has_refuted
      ? button(["True, but only for…", hint("f")], narrow, { class: "quiet" })
      : hasWorklist(current) &&
        current.about.missing > 0 &&
        h("a", { href: "#worklist" }, `${number(current.about.missing)} to do`),
  );
  const { store } = status;
  /** @type {(answer: Answer, asked?: Game["asked"]) => Promise<boolean>} */
  const send = (answer, asked = current.asked) =>
    store((resolve) => call("answer", { ...answer, ...asked, resolve }));

  /** @param {Mode} mode */
  const ask = (mode) => store(() => call("mode", { ...current.asked, mode }));
  const toggleValues = () => ask(current.host?.mode === "values" ? "gaps" : "values");
  const chooseMode = () => {
    const { mode, offers_values } = current.host ?? {};
    const offered = Object.entries(MODES).filter(
      ([own]) => own !== "values" || offers_values || own === mode,
    );
    const group = boxes("Every answer stands, whichever you choose", offered, "radio");
    group.element.querySelector(`[value=${mode}]`)?.toggleAttribute("checked");
    return dialog("Ask about", group.element, {
      label: "Change",
      submit: () => ask(/** @type {Mode} */ (group.values()[0])),
    });
  };
  /** @param {Game} game */
  const offerValues = ({ host }) =>
    host?.offers_values && button(["Ask about values", hint("=")], toggleValues);

  const side = panels(send);
  const votes = room((voted) => store((resolve) => call("commit", { ...voted, resolve })));
  const cards = table(send, false, (game) =>
    h(
      "article",
      { class: "card" },
      h(
        "h1",
        { tabindex: -1 },
        game.done?.stuck ? "No next question can be found" : "Nothing is left to ask",
      ),
      h("p", {}, game.done?.sentence),
      h(
        "div",
        { class: "actions" },
        button("Download the results", () => downloads(), { class: "primary" }),
        offerValues(game),
        h("a", { class: "button", href: "#lattice" }, "See the lattice"),
      ),
    ),
  );

  /** @type {Record<string, (() => unknown) | undefined>} */
  const keys = {
    u: () => send({ answer: "undo", number: current.host?.undoable }),
    v: () => send({ answer: "revisit" }),
    r: () =>
      typed(
        "Accept a rule of your own",
        "A rule, such as P1, P2 -> P3. Labels work too",
        "Accept",
        (rule) => send({ answer: "accept", rule }),
        true,
      ),
    a: () =>
      typed(
        "Add attributes",
        "Ids or labels, separated by commas",
        "Add",
        (text) => send({ answer: "add", attributes: text.match(/("[^"]*"|[^,])+/g) ?? [] }),
        true,
      ),
    t: () => store(() => call("turn", current.asked)),
    "=": toggleValues,
    k: why,
    f: narrow,
    "?": help,
    l: () => (location.hash = "#worklist"),
    h: () => side.focus("history"),
    c: () => side.focus("proposals"),
  };
  const tools = h("div", { class: "actions tools" });
  /** @param {Game} game */
  const drawTools = ({ question, host, about }) => {
    /** @type {(label: string, key: string) => HTMLElement} */
    const tool = (label, key) => button([label, hint(key)], () => action(key)?.(), { class: "quiet" });
    fill(
      tools,
      tool("Undo", "u"),
      question && tool("Stop asking about this", "x"),
      question && !mustDescribe(question, about) && tool("Describe a counterexample", "o"),
      host?.refuted && tool("Narrow the refuted rule", "f"),
      tool("Revisit skipped", "v"),
      tool("Type a rule", "r"),
      tool("Look up a rule", "k"),
      tool("Add attributes", "a"),
      host?.can_turn && tool(about.subject === "objects" ? "Ask about attributes" : "Ask about objects", "t"),
      host?.offers_values && tool("Ask about values", "="),
      host?.mode === "values" && tool("Ask about properties", "="),
      about.items > 0 && button("Change the mode", chooseMode, { class: "quiet" }),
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
  const runOut = h("article", { class: "card", hidden: true });
  /** Stands in for the first weak question, until the user chooses to go on. */
  const drawRunOut = () => {
    const [notice, key] = [
      current.question?.notice,
      `weak ${current.asked.exploration} ${current.host?.mode}`,
    ];
    const goOn = () => ((sessionStorage[key] = "yes"), drawRunOut(), cards.card()?.heading.focus());
    // Guests have the question before them, so their host must have it too.
    runOut.hidden = !notice || Boolean(sessionStorage[key] || current.room);
    cards.element.hidden = !runOut.hidden;
    fill(
      runOut,
      !runOut.hidden && [
        h("h1", { tabindex: -1 }, "Only weak questions are left"),
        h("p", {}, notice),
        h(
          "div",
          { class: "actions" },
          h("a", { class: "button primary", href: "#worklist" }, "Work through the worklist"),
          offerValues(current),
          h("a", { class: "button", href: "#start" }, "Explore another scope"),
          button("Go on with the weak questions", goOn),
        ),
      ],
    );
    runOut.querySelector("h1")?.focus();
  };
  /** @param {string} key */
  const action = (key) => keys[key] ?? (runOut.hidden ? cards.card()?.action(key) : undefined);
  const busy = h("p", { class: "faint", role: "status" });
  const warning = h("p", { class: "problem", role: "alert" });
  const element = h(
    "div",
    { class: "play" },
    h(
      "div",
      {},
      warning,
      !localStorage.introduced && welcome,
      runOut,
      cards.element,
      busy,
      status.element,
      tools,
      source,
    ),
    h("div", {}, votes.element, side.element),
  );
  let drawn = "";
  return {
    element,
    key: action,
    update(state) {
      const { game } = state;
      if (!game?.host) return;
      current = game;
      cards.update(game);
      votes.update(state);
      status.update();
      busy.textContent = fetching(state);
      const key = `${game.stamp} ${game.host.latest}`;
      if (key === drawn) return;
      drawn = key;
      drawRunOut();
      drawTools(game);
      warning.textContent = game.host.warning ?? "";
      fill(
        source,
        game.host.provenance.map((line) => h("p", {}, line)),
        h("p", {}, `Saved in ${game.host.file}`),
      );
      return side.update(game);
    },
  };
}
