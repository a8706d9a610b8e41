// The worklist as a page to work in. Its filter is in the address.

import { choices } from "./address.js";
import { call } from "./api.js";
import { hint } from "./card.js";
import { dialog } from "./dialogs.js";
import { arrows, button, field, fill, h, latest, link, number, select, sentence } from "./dom.js";
import { downloads } from "./downloads.js";
import { gap, STATES } from "./gap.js";
import { fetching, receipts, refuseHaste } from "./store.js";

/** @import { Answer, Details, Filter, Game, Outline, Page } from "#server" */
/** @import { View } from "./api.js" */

const PAGE_SIZE = 25;
const KEYS = [
  ["j k", "next, back"],
  ["o", "open the item"],
  ["s", "open the source"],
  ["u", "undo"],
  ["/", "search"],
  ["[ ]", "pages"],
  ["q", "questions"],
];

/**
 * The address with some choices changed. Any change but the page's goes back to the first page.
 * @param {Record<string, string>} changes
 */
function address(changes) {
  const all = Object.entries({ ...Object.fromEntries(choices()), page: "", ...changes });
  return `#worklist?${new URLSearchParams(all.filter(([, value]) => value))}`.replace(/\?$/, "");
}

/** @returns {Filter} */
function filter() {
  const { state, by, property, rule, text = "" } = Object.fromEntries(choices());
  return {
    state:
      state === "all" ? null : /** @type {Filter["state"]} */ (Object.hasOwn(STATES, state) ? state : "open"),
    by: by === "item" ? "item" : "property",
    property: property || null,
    rule: Number.parseInt(rule) > 0 ? Number.parseInt(rule) : null,
    text,
  };
}

/** @param {Outline} outline */
const changes = ({ title, notes, sections }) =>
  dialog(title, [
    notes.map((note) => h("p", { class: "small" }, note)),
    // The short lists are those that need a look.
    sections
      .toSorted((a, b) => a[1] - b[1])
      .map(([heading, total, rows]) => [
        h("h3", {}, `${heading} (${number(total)})`),
        h(
          "ul",
          {},
          rows.map((row) =>
            h(
              "li",
              {},
              row.map(([text, url]) => [link(url, text), " "]),
            ),
          ),
        ),
        total > rows.length && h("p", { class: "faint" }, `And ${number(total - rows.length)} more.`),
      ]),
  ]);

/** @returns {View} */
export function worklist() {
  /** @type {Game} */
  let game;
  /** @type {ReturnType<typeof gap>[]} */
  let rows = [];
  /** @type {Page | undefined} */
  let page;
  /** @type {Map<string, Details>} */
  const known = new Map();
  let [cursor, asked, drawnAt, answered, isBusy] = [0, "", "", -Infinity, false];
  /** @type {string[]} The entries that were answered, so that an undo can return to each. */
  const trail = [];
  /** @type {{id?: string, step: number} | undefined} Where the cursor goes on the next drawing. */
  let aim;

  const status = receipts(() => button(["Undo", hint("u")], undo, { class: "quiet" }));
  /** @type {(answer: Answer, next: NonNullable<typeof aim>) => Promise<void>} */
  const store = async (answer, next) => {
    refuseHaste(isBusy ? Infinity : answered);
    [isBusy, aim] = [true, next];
    try {
      await status.store((resolve) =>
        call("answer", { ...answer, exploration: game.asked.exploration, resolve }),
      );
      await loading;
    } finally {
      [isBusy, aim] = [false, undefined];
    }
    answered = performance.now();
  };
  const undo = () => store({ answer: "undo", number: game.host?.undoable }, { id: trail.pop(), step: 0 });
  /** @type {(id: string, answer: Answer) => Promise<unknown>} */
  const send = (id, answer) => store(answer, { id, step: 1 }).then(() => trail.push(id));

  /** @type {(place: number, takesFocus?: boolean) => void} */
  const point = (place, takesFocus = true) => {
    cursor = Math.max(0, Math.min(place, rows.length - 1));
    rows.forEach(({ element }, own) => (element.ariaCurrent = own === cursor ? "true" : null));
    if (!takesFocus) return;
    rows[cursor]?.element.focus({ preventScroll: true });
    rows[cursor]?.element.scrollIntoView({ block: "nearest" });
  };
  /** @type {(step: number, place?: number) => unknown} */
  const turn = (step, place = 0) => {
    const offset = (page?.offset ?? 0) + step * PAGE_SIZE;
    if (offset < 0 || offset >= (page?.total ?? 0)) return false;
    cursor = place;
    return (location.hash = address({ page: offset ? String(offset / PAGE_SIZE + 1) : "" }));
  };
  /** @param {number} step */
  const move = (step) => (rows[cursor + step] ? point(cursor + step) : turn(step, step > 0 ? 0 : PAGE_SIZE));

  const refresh = async () => {
    if (isBusy || !game.host?.can_refresh) return;
    isBusy = refresher.disabled = true;
    const outline = await call("refresh", game.asked).finally(() => (isBusy = refresher.disabled = false));
    known.clear();
    status.element.replaceChildren();
    await Promise.all([load(), changes(outline)]);
    point(cursor);
  };
  const refresher = button(["Refresh", hint("r")], refresh, { title: "Fetch anew, and check what is done" });
  /** @param {Record<string, string>} own */
  const choose = (own) => ((cursor = 0), (location.hash = address(own)));
  /** @type {(name: string, label: string, options: Record<string, string>) => HTMLElement} */
  const chooser = (name, label, options) => {
    const [control, chosen] = [select(options), choices().get(name) ?? ""];
    // A choice whose last entry has gone must still show, or the empty list would be a riddle.
    if (!Object.hasOwn(options, chosen)) control.append(h("option", { value: chosen }, `${chosen} (0)`));
    control.prepend(/** @type {Node} */ (control.querySelector("[value='']")));
    control.value = chosen;
    control.addEventListener("change", () => choose({ [name]: control.value }));
    return field(label, control);
  };
  /** @type {HTMLInputElement} */
  const search = h("input", {
    type: "search",
    placeholder: "Name or id",
    oninput: () => (
      history.replaceState(null, "", address({ text: search.value })),
      (cursor = 0),
      searched()
    ),
    /** @param {KeyboardEvent} event */
    onkeydown: async ({ key }) => {
      if (key === "Escape") [search.value, location.hash] = ["", address({ text: "" })];
      if (key === "Escape" || key === "Enter") await load().then(() => (search.blur(), point(0)));
    },
  });

  const [tally, tabs, choosers] = [
    h("div", { class: "sitting" }),
    h("nav", { class: "tabs", "aria-label": "States" }),
    h("div", { class: "choosers" }),
  ];
  const [notes, warning, busy] = [
    h("div"),
    h("p", { class: "faint small" }),
    h("p", { class: "faint", role: "status" }),
  ];
  const [list, pages] = [h("div", { class: "gaps" }), h("div", { class: "actions pages" })];

  /** @param {Page} shown */
  const drawControls = ({ states, properties, rules, handled, tally: words, total, offset }) => {
    /** @type {Record<string, number>} */
    const counts = { ...states, all: Object.values(states).reduce((a, b) => a + b) };
    counts.check += page?.wrong.length ?? 0;
    fill(
      tally,
      h("progress", { value: handled, max: handled + counts.open || 1, "aria-label": "Progress" }),
      h("small", {}, handled ? `So far: ${words}` : "Nothing is dealt with yet"),
    );
    const tab = (/** @type {[string, string]} */ [id, label]) =>
      h(
        "a",
        {
          href: address({ state: id === "open" ? "" : id }),
          onclick: () => (cursor = 0),
          "aria-current": (filter().state ?? "all") === id && "true",
        },
        label,
        " ",
        h("small", {}, number(counts[id])),
      );
    fill(tabs, Object.entries({ ...STATES, all: "All" }).map(tab));
    /** @type {(all: [string | number, string, number][]) => Record<string, string>} */
    const options = (all) => ({
      "": "Any",
      ...Object.fromEntries(all.map(([id, label, count]) => [id, `${label}: ${number(count)}`])),
    });
    fill(
      choosers,
      chooser("property", "Property", options(properties)),
      chooser("rule", "Rule", options(rules)),
      chooser("by", "Group by", { "": "Property", item: "Item" }),
    );
    fill(
      pages,
      total > PAGE_SIZE && [
        button("Previous", () => turn(-1), { disabled: offset === 0 }),
        h(
          "span",
          { class: "faint" },
          `${number(offset + 1)} to ${number(offset + rows.length)} of ${number(total)}`,
        ),
        button("Next", () => turn(1), { disabled: offset + PAGE_SIZE >= total }),
      ],
    );
  };
  /** @param {Page} shown */
  const drawList = ({ wrong, properties }) => {
    const { by, state } = filter();
    /** @type {(row?: (typeof rows)[0]) => string | undefined} */
    const group = (row) => (by === "item" ? row?.card.item : row?.card.topic);
    const starts = rows.flatMap((row, place) => (group(row) === group(rows[place - 1]) ? [] : [place]));
    const marked = state === "check" ? wrong : [];
    fill(
      list,
      starts.map((start, place) => [
        by === "property" && h("h2", {}, rows[start].card.topic),
        h(
          "ol",
          { class: by },
          rows.slice(start, starts[place + 1]).map((row) => row.element),
        ),
      ]),
      marked.length > 0 && [
        h("h2", {}, "Statements that you marked as wrong"),
        h(
          "ol",
          {},
          marked.map(({ number: answer, words, url }) =>
            h(
              "li",
              { class: "gap" },
              h("p", {}, link(url, arrows(sentence(words)))),
              h(
                "div",
                { class: "actions" },
                button("Undo", () => store({ answer: "undo", number: answer }, { step: 0 }), {
                  class: "quiet",
                  "aria-label": `Undo answer ${answer}`,
                }),
              ),
            ),
          ),
        ),
      ],
      rows.length + marked.length === 0 &&
        h(
          "p",
          { class: "faint empty" },
          properties.length
            ? "No entry passes this filter."
            : game.about.rules
              ? "Nothing is missing by your rules."
              : "Say yes to a rule, and the items that break it appear here.",
        ),
    );
  };
  const describe = async () => {
    const missing = rows.filter(({ id }) => !known.has(id));
    if (!missing.length) return;
    const { details, note } = await call("details", { entries: missing.map(({ card }) => card.name) });
    missing.forEach(({ id }, place) => known.set(id, details[place]));
    for (const row of rows)
      if (missing.some(({ id }) => id === row.id)) row.describe(/** @type {Details} */ (known.get(row.id)));
    warning.textContent = note ?? "";
  };
  /** @param {Page} shown */
  const draw = (shown) => {
    const isInControls = document.activeElement?.matches("input, select, nav a") && !aim;
    const [kept, hasTurned] = [
      aim ?? {
        id: page?.offset === shown.offset && drawnAt === location.hash ? rows[cursor]?.id : undefined,
        step: 0,
      },
      Boolean(page),
    ];
    [page, drawnAt] = [shown, location.hash];
    rows = shown.entries.map((card) =>
      gap(card, game.about.language, (answer) => send(JSON.stringify(card.name), answer)),
    );
    for (const [place, row] of rows.entries()) {
      row.element.addEventListener("focusin", () => point(place, false));
      if (known.has(row.id)) row.describe(/** @type {Details} */ (known.get(row.id)));
    }
    drawControls(shown);
    drawList(shown);
    fill(
      notes,
      shown.notes.map((note) => h("p", { class: "problem" }, note)),
    );
    const found = rows.findIndex(({ id }) => id === kept.id);
    point(found < 0 ? cursor : found + kept.step, hasTurned && !isInControls);
    describe();
  };
  const request = () =>
    call("page", {
      filter: filter(),
      offset: PAGE_SIZE * Math.max(0, (Number.parseInt(choices().get("page") ?? "") || 1) - 1),
      retry: !page,
    });
  const load = latest(request, draw);
  const searched = latest(async () => null, load, 150);
  let loading = Promise.resolve();

  /** @type {Record<string, (() => unknown) | undefined>} */
  const keys = {
    j: () => move(1),
    k: () => move(-1),
    "]": () => turn(1),
    "[": () => turn(-1),
    "/": () => search.focus(),
    u: undo,
    r: refresh,
    q: () => (location.hash = "#play"),
  };
  const element = h(
    "div",
    { class: "worklist" },
    h(
      "div",
      { class: "head" },
      h("h1", {}, "Worklist"),
      tally,
      h(
        "div",
        { class: "actions" },
        refresher,
        button("Download", () => downloads(filter())),
      ),
    ),
    h("div", { class: "filters" }, field("Item", search), choosers),
    tabs,
    h(
      "p",
      { class: "legend faint small" },
      KEYS.map(([key, meaning]) => h("span", {}, h("kbd", {}, key), ` ${meaning}`)),
    ),
    notes,
    warning,
    busy,
    list,
    pages,
    status.element,
  );
  return {
    element,
    key: (key) => keys[key] ?? rows[cursor]?.keys[key],
    update(state) {
      if (!state.game?.host) return;
      game = state.game;
      status.update();
      busy.textContent = fetching(state);
      refresher.hidden = !game.host?.can_refresh;
      const key = `${location.hash} ${game.host?.latest} ${game.host?.provenance} `;
      if (key === asked) return;
      asked = key;
      if (document.activeElement !== search) search.value = filter().text ?? "";
      loading = load();
    },
  };
}
