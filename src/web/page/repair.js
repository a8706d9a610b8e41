// "True, but only for…": narrower premises for a refuted rule, which change as items are marked.

import { call } from "./api.js";
import { dialog } from "./dialogs.js";
import { field, fill, h, latest, linked, number, select, title } from "./dom.js";

/** @import { Answer, Offer, Refuted } from "#server" */

/**
 * @param {Refuted} refuted
 * @param {(answer: Answer) => Promise<unknown>} send
 */
export async function repair({ written: rule, sentence: question, premise: wider, conclusion: lacks }, send) {
  const { items } = await call("items", { rule, limit: 8 });
  const marks = items.map(() =>
    select({ "": "Not checked", counterexamples: "Truly lacks it", incomplete: "Just incomplete" }),
  );
  /** @type {(mark: string) => string[]} */
  const marked = (mark) =>
    items
      .filter((_, place) => marks[place].value === mark)
      .map(({ item, value }) => (value ? `${item} ${value}` : item));

  /** @type {Offer[]} */
  let offers = [];
  const list = h("fieldset", { class: "offers" });
  const request = () =>
    call("repair", { rule, counterexamples: marked("counterexamples"), incomplete: marked("incomplete") });
  const learn = latest(request, (reply) => {
    offers = reply.offers;
    const offer = (/** @type {Offer} */ { sentence, supporting, refuting }, /** @type {number} */ value) =>
      h(
        "div",
        {},
        field(sentence, h("input", { type: "radio", name: "offer", value, required: true })),
        h("small", {}, `${number(supporting)} for, ${number(refuting)} against`),
      );
    fill(
      list,
      h("legend", {}, "Narrower rules that spare your counterexamples"),
      offers.map(offer),
      !offers.length && h("p", { class: "faint" }, "Nothing in the data tells these items apart."),
    );
  });
  await learn();

  const rows = items.map((item, place) => {
    marks[place].setAttribute("aria-label", title(item));
    return h("li", {}, h("span", { class: "name" }, linked(item)), marks[place]);
  });
  const more = h(
    "details",
    {},
    h("summary", {}, "Mark more items for better offers"),
    h(
      "p",
      { class: "faint small" },
      "Those that truly lack it are stored as counterexamples when you close this. The others only steer the offers.",
    ),
    h("ul", { class: "items", onchange: learn }, rows),
  );
  const submit = () => {
    const chosen = /** @type {HTMLInputElement | null} */ (list.querySelector(":checked"));
    if (!chosen) throw new Error("choose a rule to accept");
    return offers[Number(chosen.value)];
  };
  const content = [h("p", {}, "Refuted: ", h("b", {}, question)), list, more];
  const chosen = await dialog("True, but only for…", content, { label: "Yes, accept it", submit });
  for (const item of marked("counterexamples"))
    await send({ answer: "counterexample", item, premise: wider, lacks });
  if (chosen) await send({ answer: "accept", premise: chosen.premise, conclusion: chosen.conclusion });
}
