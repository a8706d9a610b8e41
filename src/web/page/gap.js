// One entry of the worklist, and the answers to it.

import { Refusal } from "./api.js";
import { hint } from "./card.js";
import { pick, typed } from "./dialogs.js";
import { button, fill, h, link, percent, sentence, title } from "./dom.js";

/** @import { Answer, Details, GapCard } from "#server" */

/** @type {Record<string, string>} */
export const STATES = { open: "To do", later: "Later", check: "To check", done: "Done" };

/** @param {string | null | undefined} url */
const visit = (url) => url && /^https?:/.test(url) && open(url, "_blank", "noopener,noreferrer");

/**
 * @param {GapCard} card
 * @param {string} language
 * @param {(answer: Answer) => Promise<unknown>} send
 */
export function gap(card, language, send) {
  const { item, value, name } = card;
  const [lacks, pair] = [[name.attribute], name.pair];
  /** @type {Details | undefined} */
  let details;
  /** @param {string} given */
  const approve = (given) => send({ answer: "value", item, attribute: name.attribute, value: given });
  const wrong = async () => {
    if (!name.given.length) throw new Refusal("this entry has no premise. Every item should have it", 0);
    /** @type {[string, string][]} */
    const options = name.given.map((id, place) => [id, card.given[place]]);
    const has = await pick(`Which statement of ${card.label} is wrong?`, options, "Answer");
    return has && send({ answer: "wrong", item, value: pair, has });
  };
  /** @type {Record<string, () => unknown>} */
  const keys = {
    o: () => visit(card.open),
    s: () => visit(details?.sources[0]?.[1].url ?? card.value_url),
    d: () => send({ answer: "done", item, value, lacks }),
    l: () => send({ answer: "later", item, value, lacks }),
    n: () => send({ answer: "exception", item, value: pair, lacks }),
    w: wrong,
    a: () => !value && details?.guess && approve(details.guess.value),
    v: () => {
      if (!card.wanted) throw new Refusal("this value cannot be typed here. Add it on the item's page", 0);
      return typed(`${card.lacks} of ${card.label}`, `Give ${card.wanted}`, "Approve", approve);
    },
  };
  /** @type {(label: string, key: string) => HTMLElement} */
  const verb = (label, key) =>
    button([label, hint(key)], keys[key], {
      class: "da".includes(key) ? "" : "quiet",
      "aria-label": `${label}: ${title(card)}, ${card.lacks}`,
    });
  /** @type {(label: string, number?: number | null) => false | HTMLElement} */
  const undo = (label, number) =>
    Boolean(number) && button(label, () => send({ answer: "undo", number }), { class: "quiet" });

  const [description, guess, sources] = [h("span", { class: "faint" }), h("p", { class: "guess" }), h("p")];
  const element = h(
    "li",
    { class: "gap", tabindex: -1 },
    h(
      "div",
      {},
      h("p", { class: "who" }, h("b", {}, link(card.open, card.label, language)), " ", description),
      h(
        "p",
        {},
        "Lacks ",
        h("b", {}, card.lacks),
        value && [
          h("span", { class: "arrow" }, " → "),
          link(card.value_url, card.value_label ?? value, language),
        ],
        Boolean(card.approved) && h("span", { class: "badge" }, "Approved"),
        card.state !== "open" && h("span", { class: "badge" }, STATES[card.state]),
      ),
      guess,
      sources,
      card.held && h("p", { class: "problem" }, card.held),
      h(
        "small",
        {},
        sentence(card.because.join("; then ")),
        !card.approved && ` ${percent(card.confidence)} hold.`,
      ),
    ),
    h(
      "div",
      { class: "actions" },
      card.state !== "done" && [
        verb("Done", "d"),
        verb("Not applicable", "n"),
        name.given.length > 0 && verb("Premise is wrong", "w"),
        card.state !== "later" && verb("Later", "l"),
        card.wanted && verb("Give a value", "v"),
      ],
      undo("Back to the list", card.marked) || undo("Withdraw the value", card.approved),
    ),
  );
  /** @param {Details} found */
  const describe = (found) => {
    details = found;
    description.textContent = found.description ?? "";
    fill(
      sources,
      found.sources.map(([property, own], place) => [
        place ? " · " : "Has ",
        found.sources[place - 1]?.[0] !== property && `${property}: `,
        link(own.url, own.label, language),
      ]),
    );
    const likely = !value && card.state !== "done" && found.guess;
    fill(
      guess,
      likely && [
        h(
          "span",
          {},
          "Perhaps ",
          h("b", {}, link(card.url?.replace(/Q\d+$/, likely.value), likely.label, language)),
          `, ${percent(likely.score)} `,
          h("small", {}, `(${likely.because})`),
        ),
        verb("Approve", "a"),
      ],
    );
  };
  return { element, card, id: JSON.stringify(name), keys, describe };
}
