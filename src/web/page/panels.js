// The findings beside the question, and their downloads.

import { call } from "./api.js";
import { dialog } from "./dialogs.js";
import {
  arrows,
  button,
  code,
  counted,
  field,
  fill,
  h,
  latest,
  link,
  linked,
  number,
  sentence,
} from "./dom.js";
import { downloads } from "./downloads.js";
import { repair } from "./repair.js";

/** @import { About, Answer, EntryCard, Game, Group, Known } from "#server" */
/** @import { Child } from "./dom.js" */
/** @typedef {[string, "undo" | "confirm" | "reject"][]} Verbs */

/** @type {["has" | "derived" | "lacks" | "excused" | "wrong", string, string][]} */
const MARKS = [
  ["has", "×", "has it"],
  ["derived", "+", "should have it"],
  ["lacks", "–", "truly lacks it"],
  ["excused", "∘", "excused"],
  ["wrong", "!", "has it wrongly"],
];

/** @param {Game} game */
export const hasWorklist = ({ about }) =>
  about.subject === "attributes" && about.items > 0 && !about.closed_world;

/** @param {string} rule */
async function propose(rule) {
  const everywhere = h("input", { type: "checkbox", checked: !rule.startsWith("->") });
  const draft = h("div");
  const load = latest(
    () => call("proposal", { rule, everywhere: everywhere.checked }),
    (reply) => {
      fill(
        draft,
        reply.notes.map((note) => h("p", { class: "small" }, note)),
        code("For the talk page", reply.talk_page),
        code("For QuickStatements, once others agree", reply.quickstatements),
        code("By hand, once others agree", reply.manual_steps),
        code("The complex constraint", reply.complex_constraint),
      );
    },
  );
  everywhere.addEventListener("change", load);
  await Promise.all([
    dialog("Constraint proposal", [
      field("For every item with the premise, not only this scope", everywhere),
      draft,
    ]),
    load(),
  ]);
}

/**
 * @param {Known[]} rows
 * @param {About} about
 */
function crossTable(rows, { attributes, language }) {
  const columns = attributes.filter(([id]) =>
    rows.some((row) => MARKS.some(([side]) => row[side].includes(id))),
  );
  /** @type {(row: Known, id: string) => HTMLElement} */
  const cell = (row, id) => {
    const [side, sign, meaning] = MARKS.find(([own]) => row[own].includes(id)) ?? ["", "", "unknown"];
    return h(
      "td",
      { class: side, title: meaning },
      h("span", { "aria-hidden": "true" }, sign),
      h("span", { class: "unseen" }, meaning),
    );
  };
  return [
    h(
      "div",
      { class: "scroll", tabindex: 0, role: "group", "aria-label": "Cross table" },
      h(
        "table",
        { class: "cross" },
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            h("td"),
            columns.map(([, label]) => h("th", { scope: "col", lang: language }, h("span", {}, label))),
          ),
        ),
        h(
          "tbody",
          {},
          rows.map((row) =>
            h(
              "tr",
              {},
              h("th", { scope: "row" }, linked(row, language)),
              columns.map(([id]) => cell(row, id)),
            ),
          ),
        ),
      ),
    ),
    h(
      "p",
      { class: "faint small" },
      MARKS.map(([, sign, meaning]) => `${sign} ${meaning}`).join(" · "),
      " · blank is unknown",
    ),
  ];
}

/** @param {(answer: Answer) => Promise<unknown>} send */
export function panels(send) {
  let current = "worklist";
  /** @type {Game} */
  let game;

  /** @type {(entry: EntryCard, verbs: Verbs) => HTMLElement} */
  const entry = (
    { number: place, words, sides, tally, url, dissent, written, refuted, case: lines, clash },
    verbs,
  ) => {
    const isRule = current === "rules" && sides;
    const text = isRule
      ? [sides[0], h("span", { class: "arrow" }, " → "), h("b", {}, sides[1])]
      : arrows(sentence(words));
    return h(
      "li",
      {},
      h("span", { class: "place" }, String(place)),
      h(
        "div",
        {},
        h("p", {}, text, !lines.length && url && [" ", link(url, "Open the item")]),
        clash && h("p", { class: "clash" }, h("b", {}, "It clashes: "), arrows(sentence(clash))),
        lines.length
          ? lines.map(([line, page]) => h("small", {}, link(page, arrows(line))))
          : tally && h("small", {}, tally),
        isRule &&
          written &&
          game.host?.entities &&
          game.about.subject === "attributes" &&
          button("Propose as a constraint", () => propose(written), { class: "quiet inline" }),
        refuted &&
          button("True, but only for…", () => repair(refuted, send), {
            class: "quiet inline",
            "aria-label": `True, but only for… (answer ${place})`,
          }),
        dissent.map((line) => h("small", { class: "dissent" }, `Dissent from ${line}`)),
      ),
      h(
        "div",
        { class: "verbs" },
        verbs.map(([label, answer]) =>
          button(label, () => send({ answer, number: place }), {
            class: answer === "confirm" ? "" : "quiet",
            "aria-label": `${label} answer ${place}`,
          }),
        ),
      ),
    );
  };
  /** @type {(panel: "rules" | "history" | "proposals", verbs: Verbs) => () => Promise<Child>} */
  const entries = (panel, verbs) => async () => {
    const { rows } = await call("entries", { panel });
    return (
      rows.length > 0 &&
      h(
        "ol",
        { class: "entries" },
        rows.map((row) => entry(row, verbs)),
      )
    );
  };

  /** @param {Group[]} groups */
  const worklist = (groups) =>
    groups.length > 0 && [
      h("a", { class: "button primary onward", href: "#worklist" }, "Work through the list"),
      game.about.within &&
        h("p", { class: "faint small" }, "These are the sample's. The list has the whole scope's."),
      groups
        .sort((a, b) => (b.latest ?? 0) - (a.latest ?? 0))
        .map(({ label, because, held, total, items }) =>
          h(
            "section",
            { class: "group" },
            h("h3", {}, `${number(total)} without ${label}${held}`),
            because && h("small", {}, sentence(because)),
            h(
              "ul",
              {},
              items.map((item) => h("li", {}, linked(item, game.about.language))),
            ),
          ),
        ),
    ];

  const counterexamples = async () => {
    const { rows } = await call("counterexamples", {});
    return rows.length > 0 && crossTable(rows, game.about);
  };
  /** @type {Record<string, [string, string, () => Promise<Child>]>} */
  const PANELS = {
    worklist: [
      "Worklist",
      "Say yes to a rule, and the items that break it appear here.",
      async () => worklist((await call("worklist", { limit: 3 })).rows),
    ],
    rules: ["Rules", "No rule is accepted yet.", entries("rules", [["Undo", "undo"]])],
    counterexamples: ["Counterexamples", "No counterexample is named yet.", counterexamples],
    history: ["History", "No answer is given yet.", entries("history", [["Undo", "undo"]])],
    proposals: [
      "Proposals",
      "No proposal is waiting.",
      entries("proposals", [
        ["Confirm", "confirm"],
        ["Reject", "reject"],
      ]),
    ],
  };

  const figures = h("div", { class: "figures" });
  const tabs = h("div", { class: "tabs", role: "group", "aria-label": "Findings" });
  const waiting = h("div");
  const content = h("div", { class: "panel", tabindex: -1 });
  /** @type {() => Promise<void>} */
  const load = latest(
    () => PANELS[current][2](),
    (drawn) => {
      const [title, empty] = PANELS[current];
      fill(content, h("h2", { class: "unseen" }, title), drawn || h("p", { class: "faint empty" }, empty));
    },
  );
  /** @param {string} name */
  const show = (name) => {
    current = name;
    /** @type {(id: string) => HTMLElement} */
    const tab = (id) => button(PANELS[id][0], () => show(id), { "aria-pressed": String(id === current) });
    fill(tabs, Object.keys(PANELS).slice(0, 4).map(tab));
    const proposals = game.host?.proposals ?? 0;
    fill(
      waiting,
      proposals > 0 &&
        button(`Review ${counted(proposals, "proposal")}`, () => show("proposals"), {
          class: "waiting",
          "aria-pressed": String(current === "proposals"),
        }),
    );
    return load();
  };
  /** @param {Game} newer */
  const update = (newer) => {
    const isFirst = !game;
    game = newer;
    const { missing, rules, within } = game.about;
    /** @type {(count: number, noun: string) => HTMLElement} */
    const figure = (count, noun) =>
      h("p", {}, h("strong", {}, number(count)), ` ${noun.replace("#", count === 1 ? "" : "s")}`);
    fill(
      figures,
      hasWorklist(game) && figure(missing, `missing statement#${within}`),
      figure(rules, "accepted rule#"),
      button("Download", () => downloads()),
    );
    return show(isFirst && !hasWorklist(game) ? "rules" : current);
  };
  return {
    element: h("aside", { "aria-label": "Findings" }, figures, waiting, tabs, content),
    update,
    /** @param {string} name */
    focus: (name) => show(name).then(() => content.focus()),
  };
}
