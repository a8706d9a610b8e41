// The start page: the ways to begin.

import { call, Refusal, upload } from "./api.js";
import { button, field, fill, h, latest, number, select } from "./dom.js";

/** @import { Candidate, Form, Mode } from "#server" */
/** @import { View } from "./api.js" */

/**
 * A field that completes names, and the ids chosen in it.
 * @param {string} label
 * @param {boolean} property
 * @param {() => Form} settings
 */
function chooser(label, property, settings) {
  /** @type {Map<string, string>} */
  const chosen = new Map();
  const [chips, options] = [h("ul", { class: "chips" }), h("ul", { class: "options" })];
  const found = h("p", { class: "faint small", role: "status" });
  /** @type {() => void} */
  const draw = () =>
    fill(
      chips,
      [...chosen].map(([id, name]) =>
        h(
          "li",
          {},
          button(`${name} ×`, () => (chosen.delete(id), draw()), {
            class: "chip on",
            "aria-label": `Remove ${name}`,
          }),
        ),
      ),
    );
  /** @param {Candidate} candidate */
  const choose = ({ id, label: name }) => {
    chosen.set(id, name && name !== id ? `${name} (${id})` : id);
    input.value = "";
    input.focus();
    draw();
    return complete();
  };
  /** @returns {Promise<{candidates: Candidate[]}>} */
  const request = async () => {
    const text = input.value.trim();
    if (/^[PQ]\d+$/i.test(text))
      return { candidates: [{ id: text.toUpperCase(), label: "", description: "", exact: true }] };
    return text ? call("complete", { language: settings().language, text, property }) : { candidates: [] };
  };
  const complete = latest(
    request,
    ({ candidates }) => {
      found.textContent =
        input.value.trim() && !candidates.length ? "Nothing has that name. Go on typing, or give an id." : "";
      fill(
        options,
        candidates.map((one) =>
          h(
            "li",
            {},
            button([h("b", {}, one.label), ` ${one.id} `, h("small", {}, one.description)], () =>
              choose(one),
            ),
          ),
        ),
      );
    },
    250,
  );
  const input = h("input", {
    autocomplete: "off",
    oninput: complete,
    placeholder: property ? "creator, P170, …" : "painting, Q3305213, …",
  });
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const stops = [input, ...options.querySelectorAll("button")];
    const place = stops.findIndex((stop) => stop === event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[place + step]?.focus();
    else if (event.key === "Enter" && place === 0 && stops[1]) stops[1].click();
    else return;
    event.preventDefault();
  };
  const element = h("div", { onkeydown }, field(label, input), options, found, chips);
  return { element, ids: () => [...chosen.keys(), input.value.trim()].filter(Boolean) };
}

/** @returns {View} */
export function start() {
  const mode = select({
    gaps: "Likely rules that find missing statements",
    values: "Rules that also say which value is missing",
    complete: "Every rule, simplest first",
  });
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
  const busy = h("div", { class: "busy", hidden: true }, stage, meter);
  const ways = h("div");
  /** @type {(opening: Promise<unknown>) => Promise<void>} */
  const begin = async (opening) => {
    [ways.inert, busy.hidden, stage.textContent] = [true, false, "Opening…"];
    try {
      await opening;
      location.hash = "#play";
    } finally {
      [ways.inert, busy.hidden] = [false, true];
    }
  };
  /** @param {Form} choice */
  const open = (choice) => begin(call("open", { ...settings(), ...choice }));
  /** @type {(act: () => unknown) => (event: Event) => unknown} */
  const submitted = (act) => (event) => (event.preventDefault(), act());

  const [classes, properties] = [
    chooser("A class of items", false, settings),
    chooser("Properties, or none for the most frequent", true, settings),
  ];
  const fetchOwn = () => {
    if (!classes.ids().length && !properties.ids().length)
      throw new Refusal("name a class or some properties first", 0);
    return open({ classes: classes.ids(), attributes: properties.ids() });
  };
  const openFile = () => {
    const [chosen] = file.files ?? [];
    file.value = "";
    return chosen && begin(upload(chosen, { mode: mode.value, closed_world: String(closed.checked) }));
  };
  const file = h("input", { type: "file", onchange: openFile });
  const source = h("p", { class: "faint small" });
  const names = h("input", { required: true, placeholder: "even, odd, prime, square", autocomplete: "off" });
  const [presets, saved] = [h("ul", { class: "presets" }), h("section", { hidden: true })];

  fill(
    ways,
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
    saved,
    h("section", {}, h("h2", {}, "Fetch a preset"), source, presets),
    h(
      "div",
      { class: "columns" },
      h(
        "form",
        { onsubmit: submitted(fetchOwn) },
        h("h2", {}, "Choose your own items"),
        classes.element,
        properties.element,
        h("button", {}, "Fetch and explore"),
      ),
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
    h(
      "details",
      { class: "settings" },
      h("summary", {}, "Settings for a new exploration"),
      field("Ask about", mode),
      field("The data is complete: whatever an item lacks, it truly lacks", closed),
      field("Language of fetched labels", language),
      field(
        "Your email address or user page. Wikimedia asks for one, and it is kept for later fetches",
        contact,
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
    const rows = offered.saved.map(({ path, name, changed }) =>
      h(
        "li",
        {},
        button(
          [
            h("b", {}, name),
            h("small", {}, new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
          ],
          () => begin(call("open", { saved: path })),
          { title: path },
        ),
      ),
    );
    saved.hidden = !rows.length;
    fill(
      saved,
      h("h2", {}, "Go on where you stopped"),
      h("ul", { class: "presets" }, rows.slice(0, 3)),
      rows.length > 3 &&
        h(
          "details",
          {},
          h("summary", {}, `${number(rows.length - 3)} more`),
          h("ul", { class: "presets" }, rows.slice(3)),
        ),
    );
  });

  return {
    element: h("div", { class: "start" }, ways, busy),
    update({ progress }) {
      if (!progress) return;
      stage.textContent = [progress.name && `Fetching: ${progress.name}…`, progress.notice].join(" ");
      if (progress.total) meter.value = progress.done / progress.total;
      else meter.removeAttribute("value");
    },
  };
}
