// A file of the user's own: how it is read, before anything starts.

import { begin } from "./api.js";
import { dialog } from "./dialogs.js";
import { complaint, field, fill, h, latest, select } from "./dom.js";

/** @import { Form, Layout, Mode, Reading } from "#server" */

/** @type {Record<Mode, string>} */
export const MODES = {
  gaps: "Likely rules that find missing statements",
  values: "Rules that also say which value is missing",
  complete: "Every rule, simplest first",
};

/** @type {Record<Layout | "", string>} */
const LAYOUTS = {
  "": "Whatever its content shows",
  cross: "A column for each attribute, with marks",
  "many-valued": "Columns of values, each an attribute",
  results: "A query's results",
  pairs: "Pairs of object and attribute",
  triples: "Triples of subject, predicate and object",
  items: "An item list",
  cxt: "Burmeister .cxt",
  cex: "ConExp XML",
  fimi: "FIMI",
};

/** @param {Reading} reading */
const shown = ({ lines, rows }) => [
  h("p", {}, lines.join(" ")),
  h("h3", {}, "The first objects, and what each has"),
  h(
    "dl",
    { class: "reading" },
    rows.map(([name, has]) => [h("dt", {}, name), h("dd", {}, has.join(", ") || "nothing")]),
  ),
];

/**
 * Shows how a file is read, and asks how to explore it. An exploration opens at once.
 * @param {File} file
 * @param {Mode} usual
 * @param {typeof begin} waitFor It shows that work is going on.
 */
export async function upload(file, usual, waitFor) {
  const [layout, mode, closed] = [select(LAYOUTS), select(MODES), h("input", { type: "checkbox" })];
  mode.value = usual;
  /** @returns {Form} */
  const form = () => ({
    layout: /** @type {Layout} */ (layout.value) || null,
    mode: /** @type {Mode} */ (mode.value),
    closed_world: closed.checked,
  });
  const reading = h("div", { "aria-live": "polite" });
  /** @param {Reading | string | undefined} reply */
  const show = (reply) =>
    fill(reading, typeof reply === "string" ? h("p", { class: "problem" }, reply) : reply && shown(reply));
  const first = await waitFor({ preview: true }, file).catch(complaint);
  if (!first) return;
  show(first);
  layout.addEventListener(
    "change",
    latest(() => begin({ ...form(), preview: true }, file).catch(complaint), show),
  );
  const content = [
    reading,
    field("Read it as", layout),
    field("Ask about", mode),
    field("The data is complete: whatever an object lacks, it truly lacks", closed),
  ];
  const chosen = await dialog(`Explore ${file.name}`, content, { label: "Explore", submit: form });
  if (chosen) await waitFor(chosen, file);
}
