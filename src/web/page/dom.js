// Building elements. Strings only ever become text nodes, so no label can act as markup.

/** @typedef {Node | string | false | null | undefined | { [index: number]: Child }} Child */

/** @type {(child: Child) => (Node | string)[]} */
const nodes = (child) =>
  Array.isArray(child) ? child.flatMap(nodes) : child ? [/** @type {Node | string} */ (child)] : [];

/**
 * An element. Attributes that start with `on` are listeners, and false ones are left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0 || value === "") element.setAttribute(name, String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * The control that a finger, the mouse or the space bar is holding down.
 * @type {Element | null}
 */
let pressed = null;
/** @type {Map<HTMLElement, Child[]>} */
const postponed = new Map();
/** @type {ReturnType<typeof setTimeout> | undefined} */
let releasing;

/** @param {Event} event */
function press({ target }) {
  clearTimeout(releasing);
  pressed = target instanceof Element ? target.closest("a, button, label, summary") : null;
}

/** @param {number} delay A touch is followed by its click only after a moment. */
function release(delay) {
  clearTimeout(releasing);
  releasing = setTimeout(() => {
    pressed = null;
    [...postponed].forEach(([element, children]) => fill(element, children));
  }, delay);
}

addEventListener("pointerdown", press, true);
addEventListener("keydown", (event) => event.key === " " && press(event), true);
for (const type of ["pointerup", "pointercancel", "keyup", "contextmenu"])
  addEventListener(type, () => release(300), true);
addEventListener("click", () => ((pressed = null), release(0)), true);

/**
 * Replaces what an element holds. If that had the focus, its successor gets it.
 * While a control in it is held down it waits, or else the click would be lost.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  if (element.contains(pressed)) return void postponed.set(element, children);
  postponed.delete(element);
  const focusable = () => [...element.querySelectorAll("a, button, input, select, summary")];
  const place = focusable().indexOf(/** @type {Element} */ (document.activeElement));
  element.replaceChildren(...nodes(children));
  if (place >= 0) /** @type {HTMLElement | undefined} */ (focusable()[place] ?? focusable().at(-1))?.focus();
}

/**
 * A button. The second click of a double click may land on the next question, so it is dropped.
 * @param {Child} content
 * @param {() => unknown} action
 * @param {Record<string, string | boolean | undefined>} attributes
 */
export function button(content, action, attributes = {}) {
  /** @param {MouseEvent} event */
  const onclick = (event) => event.detail < 2 && action();
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault();
  return h("button", { type: "button", onclick, onkeydown, ...attributes }, content);
}

/**
 * A button for a harmless step, which people click several times in a row.
 * @type {typeof button}
 */
export const stepper = (content, action, attributes = {}) =>
  h("button", { type: "button", onclick: () => action(), ...attributes }, content);

/** @type {(text: string, remove: () => unknown, isOn?: boolean) => HTMLElement} */
export const chip = (text, remove, isOn = true) =>
  h(
    "li",
    {},
    button(`${text} ×`, remove, { class: isOn ? "chip on" : "chip", "aria-label": `Remove ${text}` }),
  );

/** @type {(act: () => unknown) => (event: Event) => unknown} */
export const submitted = (act) => (event) => (event.preventDefault(), act());

/**
 * A control with its label.
 * @param {Child} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  const isBox = control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type);
  return isBox
    ? h("label", { class: "box" }, control, label)
    : h("label", { class: "field" }, h("span", {}, label), control);
}

/** @param {Record<string, string>} options */
export const select = (options) =>
  h(
    "select",
    {},
    Object.entries(options).map(([value, text]) => h("option", { value }, text)),
  );

/**
 * @param {string | undefined | null} url
 * @param {string} text
 * @param {string} [lang]
 */
export function link(url, text, lang) {
  const isWeb = url && /^https?:\/\//.test(url);
  return isWeb
    ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer", lang }, text)
    : h("span", { lang }, text);
}

/** @typedef {Pick<import("#server").Example, "label" | "url" | "value_label" | "value_url">} Shown */

/**
 * The name of an item, or of a pair.
 * @param {Shown} item
 */
export const title = ({ label, value_label }) => (value_label ? `${label} → ${value_label}` : label);

/**
 * The same with links.
 * @param {Shown} item
 * @param {string} [lang]
 * @returns {Child}
 */
export const linked = ({ url, label, value_url, value_label }, lang) => [
  link(url, label, lang),
  value_label && [h("span", { class: "arrow" }, " → "), link(value_url, value_label, lang)],
];

/** @param {string} svg A drawing that the server has made, and escaped. */
export const picture = (svg) =>
  /** @type {SVGSVGElement} */ (
    document.importNode(
      /** @type {Element} */ (new DOMParser().parseFromString(svg, "image/svg+xml").documentElement),
      true,
    )
  );

/** @param {number} count */
export const number = (count) => count.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Only a true 0 or 1 is shown as 0% or 100%.
 * @param {number} share
 */
export const percent = (share) =>
  share % 1 === 0 ? `${share * 100}%` : `${Math.min(99.9, Math.max(0.1, share * 100)).toFixed(1)}%`;

/** @param {string} text */
export const arrows = (text) => text.replaceAll(" -> ", " → ");

/** @param {string} text */
export const sentence = (text) =>
  text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!…]$/.test(text) ? "" : ".");

/** @param {unknown} error */
export const complaint = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @param {string[]} lines Each may hold rules. */
export const bullets = (lines) =>
  h(
    "ul",
    {},
    lines.map((line) => h("li", {}, arrows(line))),
  );

/** @type {(title: string, text?: string | null) => Child} */
export const code = (title, text) => text && [h("h3", {}, title), h("pre", {}, text)];

/**
 * Wraps a request so that a slow reply never replaces a later one.
 * @template T
 * @param {() => Promise<T>} request
 * @param {(reply: T) => unknown} show
 * @param {number} pause How long to wait for further calls, in milliseconds.
 */
export function latest(request, show, pause = 0) {
  let calls = 0;
  return async () => {
    const own = ++calls;
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    if (own !== calls) return;
    const reply = await request();
    if (own === calls) show(reply);
  };
}
