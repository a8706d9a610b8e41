// The question: a sentence, the counts for and against, and the items against it.

import { answers } from "./answers.js";
import { call } from "./api.js";
import { boxes, dialog } from "./dialogs.js";
import { button, field, fill, h, latest, linked, number, percent, title } from "./dom.js";
import { refuseHaste } from "./store.js";

/** @import { Answer, Card, Example, Game, Names, Part } from "#server" */

const PAGE = 5;

/** @param {string} key */
export const hint = (key) => h("kbd", { "aria-hidden": "true", "data-key": key });

/** @type {(question: Card, about: Game["about"]) => boolean} */
export const mustDescribe = (question, about) => question.examples.length === 0 || about.closed_world;

/** @param {Part} part */
function bar({ present, missing, no_value, expected }) {
  if (present + missing === 0) return null;
  const share = present / (present + missing);
  const meter = h(
    "span",
    { class: "meter", "aria-hidden": "true" },
    present > 0 && h("i", { class: "for" }),
    missing > 0 && h("i", { class: "against" }),
  );
  meter.style.setProperty("--for", String(share));
  const tally = [
    h("b", { class: "for" }, `${number(present)} for`),
    h("b", { class: "against" }, `${number(missing)} against`),
    typeof expected === "number" &&
      h(
        "span",
        { class: "faint", title: "Against it, among items so well described" },
        `${number(Math.round(expected))} expected`,
      ),
    no_value > 0 && h("b", {}, `${number(no_value)} no value`),
  ];
  return [meter, h("span", { class: "tally" }, h("strong", {}, percent(share)), tally)];
}

/**
 * @param {Card} question
 * @param {string} noun
 */
function remarks(
  { parts, exact, counted, coverage, interval, whole_scope_unknown, constrained, caution, labels },
  noun,
) {
  const range =
    interval && parts.length === 1 ? ` This one is ${percent(interval[0])} to ${percent(interval[1])}.` : "";
  const whole = whole_scope_unknown
    ? ` The whole scope's are unknown: ${whole_scope_unknown}.`
    : " Counting the whole scope…";
  return [
    parts.every((part) => part.present + part.missing + part.no_value === 0) &&
      `No ${noun} in the data decides this.`,
    exact ? counted && coverage : coverage + range + whole,
    constrained.length > 0 &&
      `A property constraint already requires ${constrained.map((id) => labels[id]).join(", ")}.`,
    caution,
  ].map((text) => text && h("p", { class: text === caution ? "problem" : "faint small" }, text));
}

/**
 * @param {Card} first
 * @param {Game} game
 * @param {(answer: Answer) => Promise<unknown>} send
 * @param {boolean} isGuest
 * @param {string[]} kept The parts that start out ticked.
 */
function card(first, { about }, send, isGuest, kept) {
  let question = first;
  const { conclusion, labels } = question;
  const isList = conclusion.length > 1;
  const onPairs = conclusion[0].endsWith("=?v");
  const canGeneralise =
    !isGuest &&
    !onPairs &&
    question.motive.kind !== "undecided" &&
    question.premise.length > question.class.length;
  const ticks = conclusion.map((id) =>
    h("input", { type: "checkbox", checked: isList && kept.includes(id), onchange: () => drawButtons() }),
  );
  const ticked = () => conclusion.filter((_, place) => ticks[place].checked);
  const say = answers(question, about, ticked, send, isGuest ? "Vote" : "Answer");

  const counts = h("div", { class: isList ? "parts" : "single" });
  const drawCounts = () => {
    const row = (/** @type {Part} */ part, /** @type {number} */ place) =>
      h(
        "div",
        { class: "part" },
        isList &&
          field([labels[part.attribute], place < 26 && hint(String.fromCharCode(65 + place))], ticks[place]),
        bar(part),
      );
    fill(counts, question.parts.map(row), remarks(question, about.noun));
  };

  const buttons = h("div", { class: "actions answer" });
  const drawButtons = () => {
    const count = ticked().length;
    const yes = isList ? (count ? `Yes to ${count}` : "Yes to all") : "Yes";

    fill(
      buttons,
      button([yes, hint("y")], say.yes, { class: "primary" }),
      button([count ? `No to ${count}` : "No", hint("n")], say.no),
      button([isGuest ? "Unsure" : "Skip", hint("s")], say.skip),
      canGeneralise && button(["True of the whole class", hint("g")], say.general),
      mustDescribe(question, about) && button(["Describe a counterexample", hint("o")], say.describe),
    );
  };

  /** @type {Example[]} */
  let items = [];
  let limit = PAGE;
  const lacking = onPairs ? "Not true" : "Truly lacks it";
  const list = h("ol", { class: "items" });
  const after = h("div");
  /** @type {HTMLInputElement} */
  const search = h("input", {
    type: "search",
    placeholder: "Search by name or id",
    "aria-label": "Search the items against it",
    oninput: () => find(),
    // Either key leaves the box, so that the keys answer again.
    /** @param {KeyboardEvent} event */
    onkeydown: async ({ key }) => {
      if (key === "Escape") search.value = "";
      if (key === "Escape" || key === "Enter")
        await find().then(() => heading.focus({ preventScroll: true }));
    },
  });
  /** @param {Example} item */
  const other = async (item) => {
    /** @type {[string, string][]} */
    const options = [["excuse", "It is an exception. The rule may hold, but not for this one."]];
    if (question.premise.length) options.push(["wrong", "Its statement in the premise is an error."]);
    const group = boxes("What is the matter?", options, "radio");
    const choice = await dialog(title(item), group.element, {
      label: "Answer",
      submit: () => group.values()[0],
    });
    return choice && (choice === "wrong" ? say.wrong(item) : say.excuse(item));
  };
  /** @param {Example[]} found */
  const drawItems = (found) => {
    items = found.slice(0, limit);
    const row = (/** @type {Example} */ item, /** @type {number} */ place) =>
      h(
        "li",
        {},
        h(
          "span",
          { class: "name" },
          linked(item, about.language),
          isList && h("small", {}, `without ${item.lacks.map((id) => labels[id]).join(", ")}`),
        ),
        button([lacking, place < 9 && hint(String(place + 1))], () => say.against(item), {
          "aria-label": `${lacking}: ${title(item)}`,
        }),
        !isGuest &&
          onPairs &&
          button("Premise is wrong", () => say.wrong(item), {
            "aria-label": `Premise is wrong: ${title(item)}`,
          }),
        !isGuest &&
          button("⋯", () => other(item), {
            class: "quiet",
            "aria-label": `Exception or error: ${title(item)}`,
            title: "Exception or error",
          }),
      );
    const id = /Q\d+/i.exec(search.value)?.[0].toUpperCase();
    fill(list, items.map(row));
    fill(
      after,
      found.length > limit && button(["Show more", hint("m")], more, { class: "quiet" }),
      !found.length &&
        h(
          "p",
          { class: "faint" },
          `Nothing against it matches${about.within}.${about.within && !isGuest ? " An id reaches any item in scope." : ""}`,
        ),
      !found.length &&
        id &&
        !isGuest &&
        button(`Name ${id} as a counterexample`, () =>
          say.against({ item: id, label: id, lacks: conclusion }),
        ),
    );
  };
  const request = () => call("items", { text: search.value, limit: limit + 1 });
  const find = latest(request, (reply) => drawItems(reply.items), 120);
  const more = () => ((limit += 2 * PAGE), find());
  /** @type {(heading: string, act: (item: Example) => unknown) => Promise<unknown>} */
  const which = async (heading, act) => {
    const group = boxes(
      "Items against it",
      items.map((item, place) => [String(place), title(item)]),
      "radio",
    );
    const item = items.length
      ? await dialog(heading, group.element, {
          label: "Answer",
          submit: () => items[Number(group.values()[0])],
        })
      : undefined;
    return item && act(item);
  };

  const heading = h("h1", { tabindex: -1 }, question.sentence);
  const against = h(
    "section",
    { class: "evidence", "aria-label": "Items against it" },
    h(
      "div",
      { class: "head" },
      h(
        "h2",
        {},
        onPairs
          ? "Against it, as A → B: just missing, or not true?"
          : "Against it: just incomplete, or truly without?",
      ),
      search,
    ),
    list,
    after,
  );
  const because = h(
    "details",
    { class: "because" },
    h("summary", {}, "Why is this asked?"),
    h("p", {}, question.because),
  );
  const element = h(
    "article",
    { class: "card" },
    h(
      "div",
      { class: "eyebrow" },
      h("span", {}, isGuest ? "Your vote" : `Question ${about.answers + 1}${question.weak ? ", weak" : ""}`),
      because,
    ),
    heading,
    isList && h("p", { class: "faint small" }, "Tick some to answer for those alone."),
    counts,
    buttons,
    against,
  );

  /** @param {Card} newer The same question, perhaps with better counts. */
  const update = (newer) => {
    question = newer;
    against.hidden = question.refuting === 0 && question.exact;
    drawCounts();
    if (!search.value && limit === PAGE) drawItems(question.examples);
  };
  drawButtons();
  update(question);

  /** @type {Record<string, () => unknown>} */
  const keys = {
    y: say.yes,
    p: say.some,
    n: say.no,
    s: say.skip,
    o: say.describe,
    m: more,
    i: () => search.focus(),
    b: () => (because.open = !because.open),
  };
  if (canGeneralise) keys.g = say.general;
  if (!isGuest)
    Object.assign(keys, {
      x: say.mute,
      e: () => which("Excuse which?", say.excuse),
      w: () => which("Whose premise is wrong?", say.wrong),
    });
  /** @param {string} key */
  const action = (key) => {
    const item = items[Number(key) - 1];
    const tick = isList && /^[A-Z]$/.test(key) && ticks[key.charCodeAt(0) - 65];
    return item ? () => say.against(item) : tick ? () => tick.click() : keys[key];
  };
  return { element, heading, update, action, say, ticked, premise: String(question.premise) };
}

/**
 * Holds the card of the current question, and builds a new one only when that changes.
 * @param {(answer: Answer, asked: Names) => Promise<unknown>} send
 * @param {boolean} isGuest
 * @param {(game: Game) => HTMLElement} otherwise What to show when there is no question.
 */
export function table(send, isGuest, otherwise) {
  const element = h("div");
  /** @type {ReturnType<typeof card> | undefined} */
  let current;
  let [stamp, shown] = ["", ""];
  /** @type {Names} */
  let asked;
  /** @param {Game} game */
  const update = (game) => {
    const content = JSON.stringify(game.question);
    if (game.stamp === stamp) {
      if (game.question && content !== shown) current?.update(game.question);
    } else {
      const isTyping =
        !element.contains(document.activeElement) && document.activeElement?.matches("input, select");
      const since = stamp ? performance.now() : -Infinity;
      /** @param {Answer} answer */
      const own = async (answer) => {
        // A guest can change a vote, and only a yes could slip through unseen.
        if (!isGuest || answer.answer === "accept") refuseHaste(since);
        // A described object means the same under any question, and took a while to type.
        return send(answer, answer.answer === "counterexample" && answer.has ? asked : game.asked);
      };
      // Excusing an item draws the card anew, and a yes must still mean only what was ticked.
      const kept = current?.premise === String(game.question?.premise) ? current.ticked() : [];
      current = game.question ? card(game.question, game, own, isGuest, kept) : undefined;
      element.replaceChildren(current?.element ?? otherwise(game));
      // A screen reader then reads the new question.
      if (stamp && !isTyping) element.querySelector("h1")?.focus();
    }
    [stamp, shown, asked] = [game.stamp, content, game.asked];
  };
  return { element, update, card: () => current };
}
