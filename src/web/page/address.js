// The address: `?in=` names the exploration, and the fragment names the view and its choices.

export const exploration = () => new URLSearchParams(location.search).get("in") ?? "";

/** @param {string} id */
export const addressOf = (id) => `?in=${id}#play`;

export const choices = () => new URLSearchParams(location.hash.split("?")[1]);

/**
 * Puts a view's choices into the address. Back then leaves the view, and does not undo each tick.
 * @param {string} view
 * @param {Record<string, string | string[] | false>} all
 */
export function keep(view, all) {
  const pairs = Object.entries(all).flatMap(([name, values]) =>
    [values || []].flat().map((value) => [name, value]),
  );
  // A reply can arrive after its view was left.
  if (location.hash.split("?")[0] === `#${view}`)
    history.replaceState(null, "", `#${view}?${new URLSearchParams(pairs)}`.replace(/\?$/, ""));
}

/** @param {string} view */
const slot = (view) => `left ${exploration()} ${view}`;

/** @param {string} address The one that the tab has just left. */
export function leave(address) {
  const { hash } = new URL(address);
  sessionStorage[slot(hash.slice(1).split("?")[0])] = hash;
}

/** @type {(view: string) => string} */
export const asLeft = (view) => sessionStorage[slot(view)] || `#${view}`;
