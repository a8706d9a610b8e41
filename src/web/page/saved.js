// The explorations that can be resumed, renamed and deleted.

import { addressOf, exploration } from "./address.js";
import { call } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, field, fill, h, latest, stepper } from "./dom.js";

/** @import { Saved } from "#server" */

export function saved() {
  const element = h("section", { hidden: true });
  let limit = 3;
  /** @param {Saved} one */
  const rename = ({ id, title }) => {
    const name = h("input", { value: title, maxlength: 200, autocomplete: "off" });
    const submit = () => call("rename", { id, title: name.value }).then(load);
    const closed = dialog("Rename the exploration", field("Its name, or nothing for the usual one", name), {
      label: "Rename",
      submit,
    });
    name.select();
    return closed;
  };
  /** @param {Saved} one */
  const remove = ({ id, title, about, path }) => {
    const submit = async () => {
      if (id === exploration()) history.replaceState(null, "", `${location.pathname}#start`);
      await call("delete", { id });
      await load();
    };
    const content = [
      h("p", {}, `${about.at(-1)}. This cannot be undone.`),
      h("p", { class: "faint small" }, path),
    ];
    return dialog(`Delete “${title}”?`, content, { label: "Delete", submit, isGrave: true });
  };
  /** @param {Saved} one */
  const row = (one) =>
    h(
      "li",
      {},
      h(
        "div",
        { class: "name" },
        h("a", { href: addressOf(one.id), title: one.path }, one.title),
        h(
          "small",
          {},
          [
            ...one.about,
            new Date(one.changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
          ].join(" · "),
        ),
      ),
      button("Rename", () => rename(one), { class: "quiet", "aria-label": `Rename ${one.title}` }),
      button("Delete", () => remove(one), { class: "quiet", "aria-label": `Delete ${one.title}` }),
    );
  /** @type {() => Promise<void>} */
  const load = latest(
    () => call("saved", { limit: limit + 1 }),
    (reply) => {
      element.hidden = !reply.saved.length;
      fill(
        element,
        h("h2", {}, "Go on where you stopped"),
        h("ul", { class: "items saved" }, reply.saved.slice(0, limit).map(row)),
        reply.saved.length > limit && stepper("Show more", () => ((limit += 10), load()), { class: "quiet" }),
      );
    },
  );
  load();
  return element;
}
