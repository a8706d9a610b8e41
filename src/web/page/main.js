// Choosing the view, keeping it up to date, and saying what goes wrong.

import { asLeft, exploration, leave } from "./address.js";
import { cancel, poll, Refusal, session } from "./api.js";
import { button, complaint, fill, h, submitted } from "./dom.js";
import { door, guest } from "./guest.js";
import { lattice } from "./lattice.js";
import { like } from "./like.js";
import { play } from "./play.js";
import { hasWorklist } from "./panels.js";
import { start } from "./start.js";
import { worklist } from "./worklist.js";

/** @import { State } from "#server" */
/** @import { View } from "./api.js" */

/** @type {Record<string, [string, () => View]>} */
const VIEWS = {
  play: ["Questions", play],
  worklist: ["Worklist", worklist],
  lattice: ["Lattice", lattice],
  like: ["Examples", like],
  start: ["Start", start],
  guest: ["Vote", guest],
};
const [main, views, offline, problem] = ["main", "views", "offline", "problem"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);

/** @type {View | undefined} */
let view;
let shown = "";
let polling = new AbortController();

/** @param {State} state */
function draw(state) {
  const { game } = state;
  const [wanted] = location.hash.slice(1).split("?");
  const all = game && !state.guest ? ["play", "worklist", "lattice", "like", "start"] : [];
  const tabs = all.filter((id) => id !== "worklist" || (game && hasWorklist(game)));
  const name = state.guest ? "guest" : !game ? "start" : tabs.includes(wanted) ? wanted : "play";
  const key = name === "start" || state.guest ? name : `${name} ${game?.asked.exploration}`;
  // The tab keeps to what it shows, whatever other tabs open, and Back returns to it.
  if (game?.host && !exploration()) history.replaceState(null, "", `?in=${game.host.id}${location.hash}`);
  if (name === "start" && wanted !== name) history.replaceState(null, "", "#start");
  document.title = [VIEWS[name][0], name !== "start" && game?.host?.title, "implicata"]
    .filter(Boolean)
    .join(" · ");
  if (key !== shown) {
    cancel();
    view = VIEWS[name][1]();
    main.replaceChildren(view.element);
    if (shown) main.focus({ preventScroll: true });
    shown = key;

    scrollTo(0, 0);
  }
  if (views.dataset.shown !== `${tabs.length} ${name}`) {
    views.dataset.shown = `${tabs.length} ${name}`;
    fill(
      views,
      tabs.map((id) =>
        h(
          "a",
          id === name
            ? { href: `#${id}`, "aria-current": "page", onclick: submitted(() => null) }
            : { href: asLeft(id) },
          VIEWS[id][0],
        ),
      ),
    );
  }
  view?.update(state);
}

/** @param {HTMLElement} element */
function showOnly(element) {
  [view, shown, session.state] = [undefined, "", null];
  offline.textContent = "";
  main.replaceChildren(element);
  element.querySelector("input")?.focus();
  views.replaceChildren();
  delete views.dataset.shown;
}

/** Where this browser keeps the token of the guest who has joined from it. */
const guestSlot = () => `guest ${session.invitation}`;

function deadEnd() {
  const [title, text] = session.token
    ? ["This link no longer works", "The room has closed, or has new links."]
    : ["This room needs a link", "The address alone lets nobody in."];
  const advice = session.invitation
    ? "Ask the host for the new one."
    : "If you are the host, open the link that the terminal shows. If not, ask the host for theirs.";
  return h("div", { class: "narrow card" }, h("h1", {}, title), h("p", {}, `${text} ${advice}`));
}

/**
 * Follows the server's state for as long as the page is in view.
 * @returns {Promise<void>}
 */
async function follow(wasRemoved = false) {
  polling.abort();
  const { signal } = (polling = new AbortController());
  session.token = session.invitation
    ? (localStorage[guestSlot()] ?? session.invitation)
    : (localStorage.host ?? "");
  while (!signal.aborted && (!document.hidden || !session.state)) {
    let pause = 100;
    try {
      // A poll for news would not return on a server that was only out of reach.
      await poll(signal, Boolean(offline.textContent));
      if (offline.textContent) problem.replaceChildren();
      offline.textContent = "";
    } catch (error) {
      if (signal.aborted) return;
      const status = error instanceof Refusal && error.status;
      if (status === 401 && session.invitation && session.token !== session.invitation) {
        // The invitation may still be good.
        localStorage.removeItem(guestSlot());
        return void follow(true);
      }
      if (status === 403 && session.invitation)
        return showOnly(door(wasRemoved, (token) => ((localStorage[guestSlot()] = token), follow())));
      if (status === 401 || status === 403) return showOnly(deadEnd());
      offline.textContent = session.invitation
        ? "The room is out of reach. Your vote is kept, and this page will reconnect."
        : "The server is out of reach. Your answers are saved, and this page will reconnect.";
      pause = 1000;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** Takes a token out of the address, so that a shared screen does not show it. */
function enter() {
  const [, kind, token] = /^#(host|join)=(\w+)$/.exec(location.hash) ?? [];
  if (!kind && session.state) return draw(session.state);
  if (kind === "host") localStorage.host = token;
  if (kind) {
    sessionStorage.invitation = localStorage.invitation = kind === "join" ? token : "";
    history.replaceState(null, "", location.pathname);
  }
  // A new tab goes on as the browser entered last. Only a host's address names an exploration.
  sessionStorage.invitation ??= exploration() ? "" : (localStorage.invitation ?? "");
  [session.invitation, session.state] = [sessionStorage.invitation, null];
  return follow();
}

/** @param {unknown} error */
function complain(error) {
  const text = complaint(error);
  // Behind an open dialog it could be neither seen nor heard.
  const inDialog = document.querySelector("dialog[open]:last-of-type .problem");
  if (inDialog) inDialog.textContent = text;
  else
    fill(
      problem,
      h("span", {}, text),
      button("Dismiss", () => problem.replaceChildren(), { class: "quiet" }),
    );
}

session.onchange = draw;
addEventListener("hashchange", ({ oldURL }) => {
  if (!/#(host|join)=/.test(oldURL)) leave(oldURL);
  // These views read their choices only when they are built.
  if (/^(like|lattice) /.test(shown)) shown = "outdated";
  enter();
});
// Another tab has joined while this one stood at the door.
addEventListener(
  "storage",
  ({ key, newValue }) => key === guestSlot() && newValue && !session.state && follow(),
);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("unhandledrejection", (event) => {
  // A refusal is an answer, not a fault of the page.
  if (event.reason instanceof Refusal) event.preventDefault();
  complain(event.reason);
});
addEventListener("error", (event) => complain(event.error));
addEventListener(
  "click",
  (event) => !problem.contains(/** @type {Node} */ (event.target)) && problem.replaceChildren(),
  true,
);
addEventListener("input", () => problem.replaceChildren(), true);
document.addEventListener(
  "visibilitychange",
  () => session.state && (document.hidden ? polling.abort() : follow()),
);
addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
  if (
    isTyping ||
    event.repeat ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    localStorage.keysOff ||
    document.querySelector("dialog[open]")
  )
    return;
  const action = view?.key?.(event.key);
  if (typeof action !== "function") return;
  event.preventDefault();
  problem.replaceChildren();
  action();
});
enter();
