// Choosing the view, keeping it up to date, and saying what goes wrong.

import { call, poll, Refusal, session } from "./api.js";
import { button, complaint, fill, h } from "./dom.js";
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
  const key = name === "start" || state.guest ? name : `${name} ${game?.host?.file}`;
  if (game?.host) sessionStorage.file = game.host.file;
  if (key !== shown) {
    view = VIEWS[name][1]();
    main.replaceChildren(view.element);
    if (shown) main.focus({ preventScroll: true });
    shown = key;
    document.title = `${VIEWS[name][0]} · implicata`;
    scrollTo(0, 0);
  }
  if (views.dataset.shown !== `${tabs.length} ${name}`) {
    views.dataset.shown = `${tabs.length} ${name}`;
    fill(
      views,
      tabs.map((id) => h("a", { href: `#${id}`, "aria-current": id === name && "page" }, VIEWS[id][0])),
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

/** Follows the server's state for as long as the page is in view. */
async function follow() {
  polling.abort();
  const { signal } = (polling = new AbortController());
  while (!signal.aborted && (!document.hidden || !session.state)) {
    let pause = 100;
    try {
      const file = sessionStorage.file;
      // A poll for news would not return on a server that was only out of reach.
      await poll(signal, Boolean(offline.textContent));
      if (offline.textContent) problem.replaceChildren();
      offline.textContent = "";
      // The server was restarted: open again what this tab had open.
      if (file && !session.state?.game && !session.state?.guest) {
        sessionStorage.removeItem("file");
        await call("open", { saved: file }).catch(complain);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refusal && [401, 403].includes(error.status)) {
        localStorage.removeItem(`guest ${sessionStorage.invitation}`);
        return showOnly(
          h(
            "div",
            { class: "narrow card" },
            h("h1", {}, "This link does not work"),
            h(
              "p",
              {},
              "The room has closed, or you were removed from it. Ask the host for their link. If you are the host, open the one that the terminal shows.",
            ),
          ),
        );
      }
      offline.textContent =
        "The server is out of reach. Your answers are saved, and this page will reconnect.";
      pause = 1000;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** Takes a token out of the address, so that a shared screen does not show it. */
function enter() {
  const [, kind, token] = /^#(host|join)=(\w+)$/.exec(location.hash) ?? [];
  if (kind === "host") [localStorage.host, sessionStorage.invitation] = [token, ""];
  if (kind === "join") sessionStorage.invitation = token;
  if (kind) history.replaceState(null, "", location.pathname);
  if (!kind && session.state) return draw(session.state);
  const { invitation } = sessionStorage;
  const own = invitation ? localStorage[`guest ${invitation}`] : (localStorage.host ?? "");
  session.state = null;
  session.token = own ?? invitation;
  if (own !== undefined) return follow();
  polling.abort();
  showOnly(door((given) => ((localStorage[`guest ${invitation}`] = given), enter())));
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
addEventListener("hashchange", enter);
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
