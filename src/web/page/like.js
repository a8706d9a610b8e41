// A scope from examples: tick items, and watch the query change.

import { call, Refusal } from "./api.js";
import {
  button,
  code,
  counted,
  field,
  fill,
  h,
  latest,
  link,
  number,
  percent,
  select,
  sentence,
} from "./dom.js";

/** @import { BranchFields, DescriptionFields, Item, Reply } from "#server" */
/** @import { Variant, View } from "./api.js" */
/** @typedef {Variant<Reply, "like">} Likeness */

/** @returns {View} */
export function like() {
  /** @type {Map<string, [Item, boolean]>} */
  const examples = new Map();
  /** @type {Record<"important" | "ignore", Set<string>>} */
  const columns = { important: new Set(), ignore: new Set() };
  /** @type {Item[]} */
  let found = [];
  /** @type {Likeness | undefined} */
  let learnt;
  let pick = 1;

  /** @type {HTMLInputElement} */
  const search = h("input", { type: "search", oninput: () => find() });
  const [list, chosen, marks] = [
    h("ul", { class: "items" }),
    h("ul", { class: "chips" }),
    h("ul", { class: "chips" }),
  ];
  const [result, selection] = [h("div"), h("section")];
  const summary = h("h2", { "aria-live": "polite" });

  /** @type {(item: Item, isWanted: boolean) => unknown} */
  const toggle = (item, isWanted) => {
    if (examples.get(item.item)?.[1] === isWanted) examples.delete(item.item);
    else examples.set(item.item, [item, isWanted]);
    for (const set of Object.values(columns))
      set.forEach((mark) => mark.endsWith(` for ${item.item}`) && set.delete(mark));
    pick = 1;
    return learn();
  };
  /** @param {Item} item */
  const row = (item) => {
    const why = learnt?.explained.find((one) => one.item === item.item);
    /** @type {(label: string, isWanted: boolean) => HTMLElement} */
    const tick = (label, isWanted) =>
      button(label, () => toggle(item, isWanted), {
        "aria-pressed": String(examples.get(item.item)?.[1] === isWanted),
        "aria-label": `${label}: ${item.label}`,
      });
    return h(
      "li",
      {},
      h(
        "span",
        { class: "name" },
        link(item.url, item.label),
        why && h("small", {}, `${why.selected ? "Selected" : "Left out"}: it ${why.branch.words}`),
      ),
      tick("Want", true),
      tick("Not", false),
    );
  };

  /** @param {Likeness} likeness */
  const explain = ({ descriptions, total, selected, notes }) => {
    const { options, options_need_data, sparql, branches, probability } = descriptions[pick - 1];
    const offer = (/** @type {DescriptionFields} */ one, /** @type {number} */ place) =>
      h(
        "div",
        {},
        field(
          one.words,
          h("input", {
            type: "radio",
            name: "description",
            checked: place + 1 === pick,
            onchange: () => ((pick = place + 1), learn()),
          }),
        ),
        h(
          "small",
          {},
          `${counted(one.items, "item")} · ${typeof one.probability !== "number" ? "decision tree" : `${percent(Math.min(0.999, one.probability))} likely`}`,
        ),
      );
    const branch = (/** @type {BranchFields} */ one) =>
      h("li", {}, `${one.selects ? "Select" : "Leave out"} the ${number(one.items)} where it ${one.words}`);
    fill(
      selection,
      h("h2", {}, `${number(selected.length)} of the ${number(total)} that it selects`),
      h("ul", { class: "items" }, selected.map(row)),
    );
    return [
      code("As SPARQL", sparql),
      code(options_need_data ? "As options that narrow this data" : "As scope options", options),
      h("p", { class: "faint small" }, notes.join(" ")),
      h("fieldset", { class: "offers" }, h("legend", {}, "Descriptions that fit"), descriptions.map(offer)),
      probability === null && [h("h3", {}, "The tree"), h("ul", {}, branches.map(branch))],
    ];
  };

  const request = async () => {
    /** @type {(isWanted: boolean) => string[]} */
    const side = (isWanted) => [...examples].filter(([, [, own]]) => own === isWanted).map(([id]) => id);
    if (!side(true).length) return "Tick a few items that you want, and a description of them appears here.";
    const lesson = {
      wanted: side(true),
      unwanted: side(false),
      important: [...columns.important],
      ignore: [...columns.ignore],
    };
    return call("like", { ...lesson, pick, why: found.map(({ item }) => item) }).catch((error) => {
      if (error instanceof Refusal && error.status === 400) return sentence(error.message);
      throw error;
    });
  };
  const whom = h("select");
  const learn = latest(request, (/** @type {Likeness | string} */ reply) => {
    learnt = typeof reply === "string" ? undefined : reply;
    summary.textContent = learnt ? learnt.descriptions[pick - 1].words : "No description yet";
    selection.replaceChildren();
    fill(result, typeof reply === "string" ? h("p", { class: "faint" }, reply) : explain(reply));
    fill(list, found.map(row));
    /** @type {(text: string, isOn: boolean, remove: () => unknown) => HTMLElement} */
    const chip = (text, isOn, remove) =>
      h(
        "li",
        {},
        button(`${text} ×`, remove, { class: isOn ? "chip on" : "chip", "aria-label": `Remove ${text}` }),
      );
    fill(
      chosen,
      [...examples.values()].map(([item, isWanted]) =>
        chip(`${isWanted ? "" : "not "}${item.label}`, isWanted, () => toggle(item, isWanted)),
      ),
    );
    fill(
      marks,
      Object.entries(columns).map(([kind, set]) =>
        [...set].map((mark) =>
          chip(`${kind}: ${mark}`, kind === "important", () => (set.delete(mark), (pick = 1), learn())),
        ),
      ),
    );
    fill(
      whom,
      h("option", { value: "" }, "all examples"),
      [...examples.values()].map(([{ item, label }]) => h("option", { value: item }, label)),
    );
  });
  const find = latest(
    () => call("items", { all: true, text: search.value, limit: 8 }),
    ({ items }) => ((found = items), learn()),
    120,
  );

  const column = h("input", { required: true, autocomplete: "off", placeholder: "Id or label" });
  const kind = select({ important: "important", ignore: "ignored" });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    columns[kind.value === "ignore" ? "ignore" : "important"].add(
      column.value.trim() + (whom.value && ` for ${whom.value}`),
    );
    [column.value, pick] = ["", 1];
    return learn();
  };
  let file = "";
  return {
    element: h(
      "div",
      { class: "like" },
      h(
        "div",
        {},
        h("h1", {}, "Find items like these"),
        field("Search the items", search),
        chosen,
        list,
        h(
          "form",
          { onsubmit },
          h("h2", {}, "Steer it"),
          h(
            "div",
            { class: "controls" },
            field("The column", column),
            field("is", kind),
            field("for", whom),
            h("button", {}, "Mark"),
          ),
          marks,
        ),
        selection,
      ),
      h("aside", { "aria-label": "What was learnt" }, summary, result),
    ),
    update({ game }) {
      if (!game?.host || game.host.file === file) return;
      file = game.host.file;
      examples.clear();
      return find();
    },
  };
}
