// Storing an answer through its conflicts, and saying what it did.

import { Refusal, session } from "./api.js";
import { boxes, dialog } from "./dialogs.js";
import { arrows, bullets, fill, h, number } from "./dom.js";

/** @import { Answer, Change, ConflictCard, Receipt, State } from "#server" */
/** @import { Child } from "./dom.js" */

/** An answer sooner than this, in milliseconds, was meant for what was shown before. */
const TIME_TO_READ = 350;

/** @param {number} since When the thing to be answered appeared. */
export function refuseHaste(since) {
  if (performance.now() - since < TIME_TO_READ)
    throw new Refusal("that answer came just as the screen changed, so it was not taken", 0);
}

/**
 * What the server is fetching, in words.
 * @param {State} state
 */
export function fetching({ progress }) {
  const { name, done, total } = progress ?? {};
  return name ? `Fetching ${name}${total ? `: ${number(done ?? 0)} of ${number(total)}` : ""}…` : "";
}

/**
 * Asks for a way out of each clash.
 * @param {ConflictCard} conflict
 */
function waysOut({ clashes, total }) {
  const groups = clashes.map(({ ways }, place) =>
    boxes(
      total > 1 ? `A way out of clash ${place + 1}` : "A way out",
      ways.map(([words], way) => [String(way), arrows(words)]),
      "radio",
    ),
  );
  const content = [
    clashes.map(({ witness, chain }, place) => [
      h("p", {}, `${witness}, yet these rules give it that:`),
      bullets(chain),
      groups[place].element,
    ]),
    total > clashes.length && h("p", {}, `There are ${total} clashes in all. The others come next.`),
    h(
      "p",
      { class: "faint" },
      "Nothing is stored until every clash has a way out. Cancel to withdraw your answer.",
    ),
  ];
  const submit = () => clashes.map(({ ways }, place) => ways[Number(groups[place].values()[0])][1]);
  return dialog("That clashes with earlier answers", content, { label: "Resolve", submit });
}

/** @param {(receipt: Receipt) => Child} next What to offer after an answer. */
export function receipts(next) {
  const element = h("div", { class: "status", role: "status" });
  /** @type {number | undefined} */
  let latest;
  /**
   * Stores an answer with the ways out of its conflict, all or nothing.
   * @param {(resolve: Answer[]) => Promise<Change>} attempt
   * @param {Answer[]} resolve
   * @returns {Promise<boolean>} Whether it was stored.
   */
  async function store(attempt, resolve = []) {
    const { stored, conflict, state } = await attempt(resolve);
    if (conflict) {
      const ways = await waysOut(conflict);
      return ways ? store(attempt, [...resolve, ...ways]) : false;
    }
    const reopened = stored?.reopened.length ? ` Open again: ${stored.reopened.join("; ")}.` : "";
    fill(element, stored && [h("p", {}, arrows(stored.words + reopened)), next(stored)]);
    latest = state.game?.host?.latest;
    return true;
  }
  /** Takes the words away once an answer from elsewhere has outdated them. */
  const update = () => session.state?.game?.host?.latest !== latest && element.replaceChildren();
  return { element, store, update };
}
