// Questions to the user that need an answer before anything else.

import { call } from "./api.js";
import { button, complaint, field, fill, h, latest } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Shows a dialog. It stays open, with the message, if `submit` throws.
 * @template T
 * @param {string} title
 * @param {Child} content
 * @param {{label: string, submit: () => T | Promise<T>, isGrave?: boolean}} [action] Enter alone never takes a grave one.
 * @returns {Promise<T | undefined>} Undefined if it was dismissed.
 */
export function dialog(title, content, action) {
  return new Promise((resolve) => {
    const problem = h("p", { class: "problem", role: "alert" });
    let isBusy = false;
    /** @param {Event} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      if (isBusy || !action) return;
      isBusy = true;
      try {
        resolve(await action.submit());
        element.close();
      } catch (error) {
        problem.textContent = complaint(error);
      }
      isBusy = false;
    };
    const buttons = h(
      "div",
      { class: "actions" },
      action && h("button", { class: "primary" }, action.label),
      button(action ? "Cancel" : "Close", () => element.close(), { autofocus: action?.isGrave }),
    );
    const onclose = () => {
      element.remove();
      resolve(undefined);
    };
    /** @type {HTMLDialogElement} */
    const element = h(
      "dialog",
      { "aria-label": title, onclose },
      h("form", { onsubmit }, h("h2", {}, title), content, problem, buttons),
    );
    document.body.append(element);
    element.showModal();
  });
}

/**
 * A group of boxes, and the values of those that are ticked.
 * @param {string} legend
 * @param {[string, string][]} options Values with their labels.
 * @param {"checkbox" | "radio"} type
 */
export function boxes(legend, options, type = "checkbox") {
  const inputs = options.map(([value]) =>
    h("input", { type, value, name: legend, required: type === "radio" }),
  );
  const element = h(
    "fieldset",
    {},
    h("legend", {}, legend),
    inputs.map((input, place) => field(options[place][1], input)),
  );
  return { element, values: () => inputs.filter((input) => input.checked).map((input) => input.value) };
}

/**
 * Some of the options. One alone needs no asking.
 * @param {string} title
 * @param {[string, string][]} options
 * @param {string} label
 */
export async function pick(title, options, label) {
  if (options.length <= 1) return options.map(([value]) => value);
  const group = boxes("Tick at least one", options);
  const submit = () => {
    if (!group.values().length) throw new Error("tick at least one");
    return group.values();
  };
  return dialog(title, group.element, { label, submit });
}

/**
 * Asks for a line of text, and does something with it.
 * @param {string} title
 * @param {string} label
 * @param {string} verb
 * @param {(text: string) => unknown} act
 * @param {boolean} completes Whether the text names attributes.
 */
export function typed(title, label, verb, act, completes = false) {
  const input = h("input", { required: true, autocomplete: "off" });
  const content = [field(label, input), completes && completions(input)];
  return dialog(title, content, { label: verb, submit: () => act(input.value) });
}

/**
 * Offers attributes for the name that is being typed, which follows the last comma or arrow.
 * @param {HTMLInputElement} input
 * @param {() => unknown} [taken]
 */
export function completions(input, taken) {
  const list = h("ul", { class: "options completions", "aria-label": "Attributes" });
  const last = () =>
    input.value
      .split(/,|->|→/)
      .at(-1)
      ?.trimStart() ?? "";
  /** @param {string} name */
  const take = (name) => {
    input.value = input.value.slice(0, input.value.length - last().length) + name;
    list.replaceChildren();
    input.focus();
    taken?.();
  };
  const request = async () => (last().length > 1 ? (await call("attributes", { text: last() })).names : []);
  /** @param {string[]} names */
  const show = (names) =>
    fill(
      list,
      names.map((name) =>
        h(
          "li",
          {},
          button(name, () => take(name)),
        ),
      ),
    );
  input.addEventListener("input", latest(request, show, 80));
  return list;
}
