// A scope from examples: tick items, and watch the query change.

import { choices, keep } from "./address.js";
import { begin, call, Refusal } from "./api.js";
import {
  button,
  chip,
  stepper,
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

/** How many of the selected items are listed at first. */
const PAGE = 10;

/** @returns {View} */
export function like() {
  const given = choices();
  /** @type {Map<string, [Item, boolean]>} */
  const examples = new Map();
  // The address has ids only. The labels come with the first reply.
  for (const side of ["want", "not"])
    for (const item of given.getAll(side)) examples.set(item, [{ item, label: item }, side === "want"]);
  const columns = { important: new Set(given.getAll("important")), ignore: new Set(given.getAll("ignore")) };
  /** @type {Item[]} */
  let found = [];
  /** @type {Likeness | undefined} */
  let learnt;
  let [pick, limit] = [Number(given.get("pick")) || 1, PAGE];
  /** @type {HTMLInputElement} */
  const search = h("input", { type: "search", value: given.get("text"), oninput: () => find() });
  const [list, chosen, marks] = [
    h("ul", { class: "items" }),
    h("ul", { class: "chips" }),
    h("ul", { class: "chips" }),
  ];
  const [result, selection] = [h("div"), h("section")];
  const [summary, onward] = [h("h2", { "aria-live": "polite" }), h("p")];
  const none = h("p", { class: "faint", role: "status" });
  const aside = h("aside", { "aria-label": "What was learnt" }, summary, onward, result);
  // On a narrow screen the description is far below the items, so this shows its start.
  const peek = h("div", { class: "status peek" });
  /** @type {(isWanted: boolean) => string[]} */
  const side = (isWanted) => [...examples].filter(([, [, own]]) => own === isWanted).map(([id]) => id);
  const lesson = () => ({
    wanted: side(true),
    unwanted: side(false),
    important: [...columns.important],
    ignore: [...columns.ignore],
    pick,
  });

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
      selected.length < total &&
        stepper("Show more", () => ((limit += Math.max(limit, 4 * PAGE)), learn()), { class: "quiet" }),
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
    const { wanted, unwanted, important, ignore } = lesson();
    keep("like", {
      want: wanted,
      not: unwanted,
      important,
      ignore,
      pick: pick > 1 && String(pick),
      text: search.value,
    });
    if (!wanted.length) return "Tick a few items that you want, and a description of them appears here.";
    const why = [...found.map(({ item }) => item), ...examples.keys()];
    return call("like", { ...lesson(), limit, why }).catch((error) => {
      if (error instanceof Refusal && error.status === 400) return sentence(error.message);
      throw error;
    });
  };
  const whom = h("select");
  const learn = latest(request, (/** @type {Likeness | string} */ reply) => {
    learnt = typeof reply === "string" ? undefined : reply;
    summary.textContent = learnt ? learnt.descriptions[pick - 1].words : "No description yet";
    for (const own of learnt?.explained ?? []) examples.get(own.item)?.splice(0, 1, own);
    if (!learnt) fill(selection);
    fill(
      onward,
      learnt &&
        button(`Explore these ${number(learnt.total)}`, () => begin({ like: lesson() }), {
          class: "primary",
        }),
    );
    fill(
      peek,
      examples.size > 0 && [
        h(
          "p",
          {},
          typeof reply === "string" ? reply : `${counted(reply.total, "item")}: ${summary.textContent}`,
        ),
        button("Show", () => aside.scrollIntoView(), { "aria-label": "Show the description" }),
      ],
    );
    fill(result, typeof reply === "string" ? h("p", { class: "faint" }, reply) : explain(reply));
    fill(list, found.map(row));
    none.textContent = found.length ? "" : "No item of this data has that name or id.";
    fill(
      chosen,
      [...examples.values()].map(([item, isWanted]) =>
        chip(`${isWanted ? "" : "not "}${item.label}`, () => toggle(item, isWanted), isWanted),
      ),
    );
    fill(
      marks,
      Object.entries(columns).map(([kind, set]) =>
        [...set].map((mark) =>
          chip(`${kind}: ${mark}`, () => (set.delete(mark), (pick = 1), learn()), kind === "important"),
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
  const onsubmit = async (event) => {
    event.preventDefault();
    const own = kind.value === "ignore" ? "ignore" : "important";
    const mark = column.value.trim() + (whom.value && ` for ${whom.value}`);
    // A mark that names no column is refused here, while it can still be corrected.
    if (side(true).length) await call("like", { ...lesson(), pick: 1, [own]: [...columns[own], mark] });
    columns[own].add(mark);
    [column.value, pick] = ["", 1];
    return learn();
  };
  find();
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
        none,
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
      aside,
      peek,
    ),
    update: () => null,
  };
}
