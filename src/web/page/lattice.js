// The concept lattice: zoom, drag, and choose a node for its items and rules.

import { call, download } from "./api.js";
import { bullets, button, counted, field, fill, h, latest, link, picture, select } from "./dom.js";

/** @import { About, Example, Format } from "#server" */
/** @import { View } from "./api.js" */

const READING =
  "Each node is a group of items, with its count. They have every attribute named at the node, or on a line up from it. Choose a node to see them.";

/** @returns {View} */
export function lattice() {
  const source = select({ established: "What is established", recorded: "The data as recorded" });
  const size = h(
    "select",
    {},
    ["Automatic", "15", "30", "60", "120", "250"].map((most) => h("option", {}, most)),
  );
  const drawing = () => ({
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

  /** @type {string[]} */
  let intent = [];
  const describe = latest(
    () => call("concept", { established: drawing().established, intent }),
    (concept) => {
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

  const load = latest(
    () => call("lattice", drawing()),
    (reply) => {
      svg = picture(reply.svg);
      const nodes = [...svg.querySelectorAll("g")];
      const lines = [...svg.querySelectorAll("path")];
      /** @param {number} place */
      const choose = (place) => {
        intent = reply.intents[place];
        const isAbove = reply.intents.map((other) => other.every((id) => intent.includes(id)));
        const isBelow = reply.intents.map((other) => intent.every((id) => other.includes(id)));
        for (const line of lines)
          line.classList.toggle(
            "on",
            isAbove[Number(line.dataset.lower)] || isBelow[Number(line.dataset.upper)],
          );
        nodes.forEach((node, other) => node.setAttribute("aria-pressed", String(other === place)));
        return describe();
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
      fill(detail, h("h2", {}, "How to read it"), h("p", {}, READING));
      // Labels stay legible; a wide diagram scrolls instead.
      fit(0.7);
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
    h(
      "div",
      { class: "actions" },
      button("+", () => zoom(1.3), { "aria-label": "Zoom in" }),
      button("−", () => zoom(1 / 1.3), { "aria-label": "Zoom out" }),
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
