// The start page: the ways to begin.

import { exploration } from "./address.js";
import { begin, call, cancel, Refusal } from "./api.js";
import { chooser } from "./chooser.js";
import { button, field, fill, h, select, sentence, submitted } from "./dom.js";
import { saved } from "./saved.js";
import { MODES, upload } from "./upload.js";

/** @import { Form, Mode } from "#server" */
/** @import { View } from "./api.js" */

/**
 * The form that chooses items and attributes to fetch.
 * @param {(form: Form) => unknown} open
 * @param {() => string | null} language
 */
function scope(open, language) {
  const choosers = [
    chooser("A class of items", false, "painting, Q3305213, …", language),
    chooser("Properties, or none for the most frequent", true, "creator, P170, …", language),
    chooser("Only items that have", true, "P18, P17=Q155, …", language),
    chooser("Only items that lack", true, "P570, …", language),
  ];
  /** @type {HTMLTextAreaElement} */
  const list = h(
    "textarea",
    { rows: 3, placeholder: "Q42\nQ64", onchange: () => (sessionStorage.items = list.value) },
    sessionStorage.items,
  );
  const fetchOwn = async () => {
    const [classes, attributes, have, without] = await Promise.all(choosers.map((own) => own.ids()));
    if (!classes.length && !attributes.length && !have.length && !list.value.trim())
      throw new Refusal("name a class, some properties or some items first", 0);
    return open({ classes, attributes, with: have, without, items: list.value });
  };
  const [classes, attributes, ...conditions] = choosers.map((own) => own.element);
  return h(
    "form",
    { onsubmit: submitted(fetchOwn) },
    h("h2", {}, "Choose your own items"),
    classes,
    attributes,
    h(
      "details",
      {
        class: "settings",
        open: Boolean(list.value) || conditions.some((own) => own.querySelector(".chip")),
      },
      h("summary", {}, "Conditions, or a list of items"),
      conditions,
      field("Only these items: ids or links", list),
    ),
    h("button", {}, "Fetch and explore"),
  );
}

/** @returns {View} */
export function start() {
  const mode = select(MODES);
  const closed = h("input", { type: "checkbox" });
  const language = h("input", { value: navigator.language.split("-")[0], size: 6 });
  const contact = h("input", { autocomplete: "email" });
  const settings = () => ({
    mode: /** @type {Mode} */ (mode.value),
    closed_world: closed.checked,
    language: language.value.trim() || null,
    contact: contact.value.trim() || null,
  });

  const [stage, meter] = [h("p", { role: "status" }), h("progress", { "aria-label": "Progress" })];
  const stop = button("Cancel", cancel);
  const busy = h("div", { class: "busy", hidden: true }, stage, meter, stop);
  const ways = h("div");
  /** @type {typeof begin} */
  const waitFor = async (form, file) => {
    if (ways.inert) return;
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    [ways.inert, busy.hidden, stage.textContent] = [true, false, "Opening…"];
    meter.removeAttribute("value");
    stop.focus();
    try {
      return await begin(form, file);
    } finally {
      [ways.inert, busy.hidden] = [false, true];
      focused?.focus();
    }
  };
  /** @param {Form} choice */
  const open = (choice) => waitFor({ ...settings(), ...choice });

  const openFile = () => {
    const [chosen] = file.files ?? [];
    file.value = "";
    return chosen && upload(chosen, settings().mode, waitFor);
  };
  const file = h("input", { type: "file", onchange: openFile });
  const [source, lost] = [h("p", { class: "faint small" }), h("p", { class: "problem", role: "alert" })];
  const names = h("input", { required: true, placeholder: "even, odd, prime, square", autocomplete: "off" });
  const presets = h("ul", { class: "presets" });
  fill(
    ways,
    lost,
    h(
      "section",
      { class: "hero" },
      h("h1", {}, "Must every item with X also have Y?"),
      h(
        "p",
        {},
        "Answer questions like that about Wikidata, with the counts for and against in view. Each rule that you accept turns up statements that are missing.",
      ),
      h(
        "div",
        { class: "actions" },
        button("Try the sample", () => open({}), { class: "primary large" }),
        h("span", { class: "faint" }, "14,165 real brands. It needs no network."),
      ),
    ),
    saved(),
    h(
      "section",
      { class: "settings", "aria-label": "Settings for a new exploration" },
      field("Ask about", mode),
      h(
        "details",
        {},
        h("summary", {}, "More settings"),
        field("The data is complete: whatever an item lacks, it truly lacks", closed),
        field("Language of fetched labels", language),
        field(
          "Your email address or user page. Wikimedia asks for one, and it is kept for later fetches",
          contact,
        ),
      ),
    ),
    h("section", {}, h("h2", {}, "Fetch a preset"), source, presets),
    h(
      "div",
      { class: "columns" },
      scope(open, () => settings().language),
      h(
        "div",
        {},
        h("h2", {}, "Bring your own data"),
        field("A table, context file, snapshot or exploration", file),
        h(
          "form",
          { onsubmit: submitted(() => open({ blank: true, attributes: [names.value], mode: "complete" })) },
          field("Or just attributes, and supply the objects as you go", names),
          h("button", {}, "Start blank"),
        ),
      ),
    ),
  );

  call("choices", {}).then((offered) => {
    source.textContent = offered.endpoint ? `From ${offered.endpoint}` : "";
    language.value = offered.language ?? language.value;
    fill(
      presets,
      offered.presets.map(({ name, title, about }) =>
        h(
          "li",
          {},
          button([h("b", {}, title), h("small", {}, about)], () => open({ preset: name })),
        ),
      ),
    );
  });

  return {
    element: h("div", { class: "start" }, ways, busy),
    key: (key) => key === "Escape" && !busy.hidden && cancel,
    update({ progress, lost: cause }) {
      lost.textContent = cause && exploration() ? sentence(cause) : "";
      if (!progress) return;
      stage.textContent = [progress.name && `Fetching: ${progress.name}…`, progress.notice].join(" ");
      if (progress.total) meter.value = progress.done / progress.total;
      else meter.removeAttribute("value");
    },
  };
}
