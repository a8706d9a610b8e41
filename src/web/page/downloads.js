// The files that an exploration gives.

import { download } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, field, h, select } from "./dom.js";

/** @import { Filter, Format } from "#server" */

/** @type {Record<string, [string, string]>} */
const FORMATS = {
  csv: ["Spreadsheet (CSV)", "csv"],
  html: ["Web page", "html"],
  wikitext: ["Wikitext", "wiki"],
  listeria: ["Listeria, a self-updating wiki list", "wiki"],
  markdown: ["Markdown", "md"],
  latex: ["LaTeX", "tex"],
  text: ["Plain text", "txt"],
  json: ["JSON", "json"],
  quickstatements: ["QuickStatements", "qs"],
  shacl: ["SHACL shapes", "ttl"],
  shex: ["ShEx schema", "shex"],
};
/** The formats that hold a whole report. */
const WHOLE = ["html", "wikitext", "markdown", "latex", "text", "json"];

/** @param {Filter} [filter] With one, just the entries that pass it are offered. */
export function downloads(filter) {
  const notes = h("p", { class: "small", role: "status" });
  /** @type {(name: string, label: string, formats: string[]) => HTMLElement} */
  const row = (name, label, formats) => {
    const choice = select(Object.fromEntries(formats.map((id) => [id, FORMATS[id][0]])));
    const save = async () => {
      const format = /** @type {Format} */ (choice.value);
      notes.textContent = "Preparing the file…";
      const file = `${name}.${FORMATS[format][1]}`;
      notes.textContent = await download(
        name === "worklist" ? { what: name, format, filter } : { what: "report", format },
        file,
      ).finally(() => (notes.textContent = ""));
    };
    return h("div", { class: "download" }, field(label, choice), button(`Download ${name}`, save));
  };
  const entries = ["csv", "quickstatements", ...WHOLE];
  return dialog("Download", [
    filter
      ? row("worklist", "The entries that pass the filter, from every page", entries)
      : [
          row("worklist", "The statements that are missing", [...entries, "listeria"]),
          row("report", "Rules, counterexamples and dissent", WHOLE),
          row("rules", "The rules alone", ["csv", "listeria", "shacl", "shex"]),
          h(
            "div",
            { class: "download" },
            h("p", {}, "The data and every answer, to resume or merge"),
            button("Download exploration", () => download({ what: "exploration" }, "exploration.implicata")),
          ),
        ],
    notes,
  ]);
}
