// The concept lattice: zoom, drag, and choose a node for its items and rules.

import { choices, keep } from "./address.js";
import { call, download } from "./api.js";
import { completions, dialog } from "./dialogs.js";
import {
  bullets,
  button,
  chip,
  counted,
  field,
  fill,
  h,
  latest,
  link,
  picture,
  select,
  stepper,
} from "./dom.js";

/** @import { About, Example, Format } from "#server" */
/** @import { View } from "./api.js" */

const READING =
  "Each node is a group of items, with its count. They have every attribute named at the node, or on a line up from it. Choose a node to see them.";

/**
 * Asks which attributes to draw.
 * @param {[string, string][]} drawn Each as it is typed, and by label.
 * @param {(attributes: string[]) => Promise<unknown>} draw
 */
function chooseAttributes(drawn, draw) {
  const [chosen, chips] = [new Map(drawn), h("ul", { class: "chips" })];
  /** @type {() => void} */
  const show = () =>
    fill(
      chips,
      [...chosen].map(([id, label]) => chip(label, () => (chosen.delete(id), show()))),
      chosen.size > 1 &&
        h(
          "li",
          {},
          button("Remove all", () => (chosen.clear(), show()), { class: "quiet" }),
        ),
    );
  const input = h("input", { autocomplete: "off", placeholder: "Id or label" });
  const add = () => (chosen.set(input.value, input.value), (input.value = ""), show());
  show();
  const content = [
    field("Add an attribute", input),
    completions(input, add),
    chips,
    h("p", { class: "faint small" }, "With none, it draws those under exploration."),
  ];
  const submit = () => draw([...chosen.keys(), input.value.trim()].filter(Boolean));
  return dialog("The attributes to draw", content, { label: "Draw", submit });
}

/** @returns {View} */
export function lattice() {
  const source = select({ established: "What is established", recorded: "The data as recorded" });
  const size = h(
    "select",
    {},
    ["Automatic", "15", "30", "60", "120", "250"].map((most) => h("option", {}, most)),
  );
  const given = choices();
  [source.value, size.value] = [given.get("of") ?? "established", given.get("most") ?? "Automatic"];
  let attributes = given.getAll("attribute");
  /** The intent of the chosen node. The top's may be empty. */
  let intent = given.has("node") ? given.getAll("node").filter(Boolean) : undefined;
  const remember = () =>
    keep("lattice", {
      of: source.selectedIndex > 0 && source.value,
      most: size.selectedIndex > 0 && size.value,
      attribute: attributes,
      node: intent?.length === 0 ? [""] : (intent ?? []),
    });
  const drawing = () => ({
    attributes,
    established: source.value === "established",
    max_concepts: Number(size.value) || null,
  });
  const canvas = h("div", { class: "canvas" });
  const [notes, detail] = [
    h("p", { class: "faint small" }),
    h("aside", { "aria-label": "The chosen concept", "aria-live": "polite" }),
  ];
  /** @type {About} */
  let about;
  /** @type {SVGSVGElement | undefined} */
  let svg;
  let [scale, stamp] = [1, ""];

  /** Zooms about a point of the canvas. */
  const zoom = (/** @type {number} */ factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) => {
    if (!svg) return;
    const [before, { width, height }] = [scale, svg.viewBox.baseVal];
    const [left, top] = [canvas.scrollLeft + x, canvas.scrollTop + y];
    scale = Math.min(4, Math.max(0.05, scale * factor));
    svg.setAttribute("width", String(width * scale));
    svg.setAttribute("height", String(height * scale));
    canvas.scrollTo((left * scale) / before - x, (top * scale) / before - y);
  };
  const fit = (least = 0) => {
    if (!svg) return;
    const { width, height } = svg.viewBox.baseVal;
    zoom(
      Math.max(least, Math.min(1.4, (canvas.clientWidth - 4) / width, (canvas.clientHeight - 4) / height)) /
        scale,
    );
    canvas.scrollTo((canvas.scrollWidth - canvas.clientWidth) / 2, 0);
  };
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top } = canvas.getBoundingClientRect();
      zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
    },
    { passive: false },
  );
  canvas.addEventListener(
    "pointermove",
    (event) =>
      event.buttons === 1 &&
      event.pointerType === "mouse" &&
      canvas.scrollBy(-event.movementX, -event.movementY),
  );

  /** @type {(place: number) => unknown} */
  let choose = () => null;
  /** @type {[string, string][]} */
  let drawn = [];
  const picker = button("Attributes…", () =>
    chooseAttributes(drawn, async (chosen) => {
      const before = attributes;
      attributes = chosen;
      await load().catch((error) => {
        attributes = before;
        throw error;
      });
    }),
  );
  const describe = latest(
    async () => intent && call("concept", { ...drawing(), intent }),
    (concept) => {
      detail.classList.toggle("sheet", Boolean(concept));
      if (!concept) return fill(detail, h("h2", {}, "How to read it"), h("p", {}, READING));
      /** @type {(title: string, lines: string[]) => import("./dom.js").Child} */
      const list = (title, lines) => lines.length > 0 && [h("h3", {}, title), bullets(lines)];
      const { items } = concept;
      const row = (/** @type {Example} */ item) =>
        h(
          "li",
          {},
          link(item.url, item.label, about.language),
          item.lacks.length > 0 && h("small", {}, " by a rule"),
        );
      fill(
        detail,
        button("Close", () => choose(-1), { class: "quiet close" }),
        h("h2", {}, counted(concept.total, about.noun)),
        h("p", {}, concept.title ? `with ${concept.title}` : "in all"),
        list("Accepted rules that apply", concept.accepted),
        list("Without exception here", concept.exact),
        list("Of these", concept.further),
        items.length > 0 &&
          h("h3", {}, items.length < concept.total ? `The first ${items.length}` : "They are"),
        h("ul", { class: "flow" }, items.map(row)),
      );
    },
  );

  /** @type {() => Promise<void>} */
  const load = latest(
    () => call("lattice", drawing()),
    (reply) => {
      svg = picture(reply.svg);
      const nodes = [...svg.querySelectorAll("g")];
      const lines = [...svg.querySelectorAll("path")];
      choose = (place) => {
        const own = place < 0 ? undefined : reply.intents[place];
        intent = own;
        remember();
        const isAbove = reply.intents.map((other) => Boolean(own) && other.every((id) => own?.includes(id)));
        const isBelow = reply.intents.map((other) => own?.every((id) => other.includes(id)) ?? false);
        for (const line of lines)
          line.classList.toggle(
            "on",
            isAbove[Number(line.dataset.lower)] || isBelow[Number(line.dataset.upper)],
          );
        nodes.forEach((node, other) => node.setAttribute("aria-pressed", String(other === place)));
        // On a narrow screen the details lie over the lower part of the page.
        return describe().then(() => nodes[place]?.scrollIntoView({ block: "nearest", inline: "nearest" }));
      };
      nodes.forEach((node, place) => {
        node.setAttribute("role", "button");
        node.setAttribute("tabindex", "0");
        node.addEventListener("click", () => choose(place));
        node.addEventListener(
          "keydown",
          (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose(place)),
        );
      });
      canvas.replaceChildren(svg);
      notes.textContent = [`${counted(nodes.length, "concept")}.`, ...reply.notes].join(" ");
      drawn = reply.attributes;
      attributes = attributes.length ? drawn.map(([id]) => id) : [];
      picker.textContent = `${counted(drawn.length, "attribute")}…`;
      // Labels stay legible; a wide diagram scrolls instead.
      fit(0.7);
      const place = reply.intents.findIndex(
        (own) => own.length === intent?.length && own.every((id) => intent?.includes(id)),
      );

      choose(place);
    },
  );

  /** @type {(format: Format) => HTMLElement} */
  const save = (format) =>
    button(
      format.toUpperCase(),
      () => download({ what: "lattice", format, drawing: drawing() }, `lattice.${format}`),
      { class: "quiet", "aria-label": `Download as ${format.toUpperCase()}` },
    );
  const controls = h(
    "div",
    { class: "controls", onchange: load },
    field("Of", source),
    field("Concepts at most", size),
    picker,
    h(
      "div",
      { class: "actions" },
      stepper("+", () => zoom(1.3), { "aria-label": "Zoom in" }),
      stepper("−", () => zoom(1 / 1.3), { "aria-label": "Zoom out" }),
      button("Fit", () => fit()),
      [save("svg"), save("dot"), save("json")],
    ),
  );
  return {
    element: h(
      "div",
      { class: "wide" },
      h("div", {}, h("h1", { class: "unseen" }, "Concept lattice"), controls, canvas, notes),
      detail,
    ),
    update({ game }) {
      if (!game || game.stamp === stamp) return;
      [about, stamp] = [game.about, game.stamp];
      return load();
    },
  };
}
