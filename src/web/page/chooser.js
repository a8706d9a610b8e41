// A field that completes names, and the ids chosen in it.

import { call, Refusal } from "./api.js";
import { button, chip, complaint, field, fill, h, latest } from "./dom.js";

/** @import { Candidate, Completion } from "#server" */

/** @param {Candidate} candidate */
const named = ({ id, label }) => (label && label !== id ? `${label} (${id})` : id);

/** @param {Completion} completion */
function failure({ candidates, unknown }) {
  if (unknown.length)
    return `Not found: ${unknown.join(", ")}. Check the id, or choose from the suggestions for a name.`;
  return candidates.length ? "" : "Nothing has that name. Go on typing, or give an id.";
}

/**
 * @param {string} label
 * @param {boolean} property
 * @param {string} placeholder
 * @param {() => string | null} language
 */
export function chooser(label, property, placeholder, language) {
  /**
   * The tab keeps them, so that Back from an exploration finds its scope ready to be adjusted.
   * @type {Map<string, string>}
   */
  const chosen = new Map(JSON.parse(sessionStorage[label] ?? "[]"));
  const [chips, options] = [h("ul", { class: "chips" }), h("ul", { class: "options" })];
  const status = h("p", { class: "faint small", role: "status" });
  /** @type {() => void} */
  const draw = () => {
    sessionStorage[label] = JSON.stringify([...chosen]);
    fill(
      chips,
      [...chosen].map(([id, name]) => chip(name, () => (chosen.delete(id), draw()))),
    );
  };
  draw();
  /** @type {(candidates: Candidate[], rest?: string) => void} */
  const choose = (candidates, rest = "") => {
    candidates.forEach((one) => chosen.set(one.id, named(one)));
    input.value = rest;
    draw();
    fill(options);
    status.textContent = "";
  };

  /**
   * The last request, which Enter shares if it is for the same text.
   * @type {[string, Promise<Completion>] | undefined}
   */
  let asked;
  /** @param {string} text */
  const lookUp = (text) => {
    const key = `${language()} ${text}`;
    if (asked?.[0] !== key) asked = [key, call("complete", { language: language(), text, property })];
    return asked[1].catch((error) => {
      asked = undefined;
      throw error;
    });
  };
  /** @param {Completion} completion */
  const offer = (completion) => {
    const { candidates, is_list } = completion;
    status.textContent = failure(completion);
    /** @type {(some: Candidate[]) => HTMLElement} */
    const option = (some) =>
      h(
        "li",
        {},
        button(
          some.map((one) => [h("b", {}, one.label), ` ${one.id} `, h("small", {}, one.description)]),
          () => (choose(some, completion.unknown.join(", ")), input.focus()),
        ),
      );
    fill(options, is_list && candidates.length ? option(candidates) : candidates.map((one) => option([one])));
  };
  const suggest = latest(
    async () => {
      const text = input.value.trim();
      return { text, reply: text && (await lookUp(text).catch(complaint)) };
    },
    ({ text, reply }) => {
      if (text !== input.value.trim()) return;
      if (typeof reply === "string") status.textContent = reply;
      else offer(reply);
    },
    250,
  );
  /**
   * Takes what the text in the field means, and never what an earlier text meant.
   * @param {boolean} mayGuess Whether the first suggestion serves for the start of a name.
   */
  const take = async (mayGuess) => {
    const text = input.value.trim();
    if (!text) return;
    status.textContent = "Looking it up…";
    const completion = await lookUp(text).finally(() => (status.textContent = ""));
    if (text !== input.value.trim()) return;
    const { candidates, is_list, unknown } = completion;
    const exact = candidates.filter((one) => one.exact);
    const meant = is_list ? candidates : mayGuess ? candidates.slice(0, 1) : exact.length === 1 ? exact : [];
    if (!meant.length) return offer(completion);
    choose(meant, unknown.join(", "));
    status.textContent = failure(completion);
  };
  const oninput = () => (fill(options), (status.textContent = ""), suggest());
  /** @type {HTMLInputElement} */
  const input = h("input", { autocomplete: "off", oninput, placeholder });
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const stops = [input, ...options.querySelectorAll("button")];
    const place = stops.findIndex((stop) => stop === event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[place + step]?.focus();
    else if (event.key === "Enter" && place === 0) take(true);
    else return;
    event.preventDefault();
  };

  /** The chosen ids, with whatever is still in the field if its meaning is clear. */
  const ids = async () => {
    await take(false);
    if (!input.value.trim()) return [...chosen.keys()];
    input.focus();
    throw new Refusal(`say what “${input.value.trim()}” means, or delete it`, 0);
  };
  return { element: h("div", { onkeydown }, field(label, input), options, status, chips), ids };
}
