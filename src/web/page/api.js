// The server, and the state that it holds.

import { addressOf, exploration } from "./address.js";

/** @import { Form, Reading, Reply, Request, State } from "#server" */
/**
 * What the variant with this name holds.
 * @template Union, Name
 * @typedef {Union extends Record<Name & string, infer Content> ? Content : never} Variant
 */
/**
 * @typedef {"answer" | "turn" | "mode" | "vote" | "reason" | "reveal" | "commit" | "set-aside" | "restore" | "gather" | "remove" | "rename" | "delete"} Changing
 * @typedef {{element: HTMLElement, update: (state: State) => unknown, key?: (key: string) => unknown}} View
 */

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const tab = String(Math.random());
let opening = new AbortController();

export const session = {
  token: "",
  /** It is empty for the host. */
  invitation: "",
  /** @type {State | null} */
  state: null,
  /** @type {(state: State) => unknown} */
  onchange: () => null,
};

/**
 * @param {string} action
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
async function post(action, body, signal) {
  const isFile = body instanceof Blob;
  const headers = {
    "content-type": isFile ? "application/octet-stream" : "application/json",
    authorization: `Bearer ${session.token}`,
    "implicata-in": encodeURIComponent(exploration()),
    "implicata-tab": tab,
  };
  const unreachable = () => {
    const advice = session.invitation
      ? "Check your connection, and try again"
      : "Check that implicata serve is running";
    throw new Refusal(`the ${session.invitation ? "room" : "server"} does not answer. ${advice}`, 0);
  };
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers,
    body: isFile ? body : JSON.stringify(body),
    signal,
  }).catch(unreachable);
  // A proxy answers for a server that is down, but not in JSON.
  if (!response.ok) throw new Refusal((await response.json().catch(unreachable)).error, response.status);
  return response;
}

/** @param {State} state */
function receive(state) {
  // Replies can overtake each other. A restarted server counts on from its clock.
  if (state.version < (session.state?.version ?? 0) && state.version > (session.state?.version ?? 0) - 1000)
    return;
  session.state = state;
  session.onchange(state);
}

/**
 * @template {string} Action
 * @param {Action} action
 * @param {Variant<Request, Action>} body
 * @returns {Promise<Variant<Reply, Action extends Changing ? "change" : Action>>}
 */
export const call = (action, body) => send(action, /** @type {object} */ (body));

/**
 * Starts an exploration and goes to it, unless that is cancelled first.
 * @param {Form} form
 * @param {File} [file]
 * @returns {Promise<Reading | undefined>} How the file is read, if the form only asks for that.
 */
export async function begin(form, file) {
  const { signal } = opening;
  const given = Object.entries({ ...form, name: file?.name }).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const reply = await send(file ? `upload?${query}` : "open", file ?? form, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!reply?.id) return reply;
  location.assign(addressOf(reply.id));
}

/** The server stops its work when the request is dropped. */
export function cancel() {
  opening.abort();
  opening = new AbortController();
}

/** @type {(action: string, body: object, signal?: AbortSignal) => Promise<any>} */
async function send(action, body, signal) {
  const reply = await (await post(action, body, signal)).json();
  if (reply.state) receive(reply.state);
  return reply;
}

/**
 * Waits for the state to change, or takes it at once if there is none yet.
 * @param {AbortSignal} signal
 * @param {boolean} atOnce
 */
export async function poll(signal, atOnce) {
  receive(
    await (
      await post(session.state && !atOnce ? `state?after=${session.state.version}` : "state", {}, signal)
    ).json(),
  );
}

/**
 * @param {Variant<Request, "download">} request
 * @param {string} name
 * @returns {Promise<string>} What the file's reader must know, if the file cannot say it.
 */
export async function download(request, name) {
  const response = await post("download", request);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return decodeURIComponent(response.headers.get("implicata-notes") ?? "");
}
