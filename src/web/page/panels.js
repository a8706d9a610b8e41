// The findings beside the question, and their downloads.

import { call, download } from "./api.js";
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
  percent,
  select,
  sentence,
} from "./dom.js";

/** @import { About, Answer, EntryCard, Format, Game, Group, Known, Listed } from "#server" */
/** @import { Child } from "./dom.js" */
/** @typedef {[string, "undo" | "confirm" | "reject"][]} Verbs */

/** @type {Record<string, [string, string]>} */
const FORMATS = {
  csv: ["Spreadsheet (CSV)", "csv"],
  html: ["Web page", "html"],
  wikitext: ["Wikitext", "wiki"],
  listeria: ["Listeria, a self-updating wiki list", "wiki"],
  markdown: ["Markdown", "md"],
  text: ["Plain text", "txt"],
  json: ["JSON", "json"],
  quickstatements: ["QuickStatements", "qs"],
  shacl: ["SHACL shapes", "ttl"],
  shex: ["ShEx schema", "shex"],
};

/** @type {["has" | "derived" | "lacks" | "excused", string, string][]} */
const MARKS = [
  ["has", "×", "has it"],
  ["derived", "+", "should have it"],
  ["lacks", "–", "truly lacks it"],
  ["excused", "∘", "excused"],
];

function downloads() {
  const notes = h("p", { class: "small", role: "status" });
  /** @type {(what: "worklist" | "report", label: string, unfit: string[]) => HTMLElement} */
  const row = (what, label, unfit) => {
    const format = select(
      Object.fromEntries(
        Object.entries(FORMATS)
          .filter(([id]) => !unfit.includes(id))
          .map(([id, [name]]) => [id, name]),
      ),
    );
    const save = async () =>
      (notes.textContent = await download(
        { what, format: /** @type {Format} */ (format.value) },
        `${what}.${FORMATS[format.value][1]}`,
      ));
    return h("div", { class: "download" }, field(label, format), button(`Download ${what}`, save));
  };
  return dialog("Download", [
    row("worklist", "The statements that are missing", ["shacl", "shex"]),
    row("report", "Rules, counterexamples and dissent", ["quickstatements"]),
    h(
      "div",
      { class: "download" },
      h("p", {}, "The data and every answer, to resume or merge"),
      button("Download exploration", () => download({ what: "exploration" }, "exploration.implicata")),
    ),
    notes,
  ]);
}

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
  let [current, limit] = ["worklist", 5];
  /** @type {Game} */
  let game;

  /** @type {(entry: EntryCard, verbs: Verbs) => HTMLElement} */
  const entry = ({ number: place, words, sides, tally, url, dissent, written, case: lines }, verbs) => {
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
        lines.length
          ? lines.map(([line, page]) => h("small", {}, link(page, arrows(line))))
          : tally && h("small", {}, tally),
        isRule &&
          written &&
          game.host?.entities &&
          game.about.subject === "attributes" &&
          button("Propose as a constraint", () => propose(written), { class: "quiet inline" }),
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
  /** @type {(entry: Listed, attribute: string) => Child} */
  const guessed = ({ item, label, guess }, attribute) =>
    guess && [
      h(
        "span",
        { class: "faint", title: guess.because },
        ` perhaps ${guess.label}, ${percent(guess.score)} `,
      ),
      button("Approve", () => send({ answer: "value", item, attribute, value: guess.value }), {
        class: "quiet inline",
        "aria-label": `Approve ${guess.label} for ${label}`,
      }),
    ];

  /** @param {Group[]} groups */
  const worklist = (groups) =>
    groups.length > 0 && [
      game.about.within &&
        h(
          "p",
          { class: "faint small empty" },
          "These are the sample's. The download fetches the whole scope's.",
        ),
      groups
        .sort((a, b) => (b.latest ?? 0) - (a.latest ?? 0))
        .map(({ attribute, label, given, held, total, items }) =>
          h(
            "section",
            { class: "group" },
            h("h3", {}, `${number(total)} without ${label}${held}`),
            given && h("small", {}, `given ${given}`),
            h(
              "ul",
              { class: items.some((item) => item.value || item.guess) && "valued" },
              items.map((item) => h("li", {}, linked(item, game.about.language), guessed(item, attribute))),
            ),
          ),
        ),
      groups.some(({ total }) => total > limit) &&
        (limit < 500
          ? button("Show more of each", () => ((limit *= 10), load()), { class: "quiet" })
          : h("p", { class: "faint small" }, "The download has them all.")),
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
      async () => worklist((await call("worklist", { limit })).rows),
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
  const content = h("div", { class: "panel" });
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
    const hasWorklist =
      newer.about.subject === "attributes" && newer.about.items > 0 && !newer.about.closed_world;
    const isFirst = !game;
    game = newer;
    const { missing, rules, within } = game.about;
    /** @type {(count: number, noun: string) => HTMLElement} */
    const figure = (count, noun) =>
      h("p", {}, h("strong", {}, number(count)), ` ${noun.replace("#", count === 1 ? "" : "s")}`);
    fill(
      figures,
      hasWorklist && figure(missing, `missing statement#${within}`),
      figure(rules, "accepted rule#"),
      button("Download", downloads),
    );
    return show(isFirst && !hasWorklist ? "rules" : current);
  };
  return {
    element: h("aside", { "aria-label": "Findings" }, figures, waiting, tabs, content),
    update,
    show,
    downloads,
  };
}
