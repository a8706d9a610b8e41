// The server, and the state that it holds.

/** @import { Reply, Request, State } from "#server" */
/**
 * What the variant with this name holds.
 * @template Union, Name
 * @typedef {Union extends Record<Name & string, infer Content> ? Content : never} Variant
 */
/**
 * @typedef {"open" | "answer" | "turn" | "mode" | "vote" | "reveal" | "commit" | "set-aside" | "remove"} Changing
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

export const session = {
  token: "",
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
  };
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers,
    body: isFile ? body : JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Refusal("the server does not answer. Check that implicata serve is running", 0);
  });
  if (!response.ok) throw new Refusal((await response.json()).error, response.status);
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

/** @type {(file: File, settings: Record<string, string>) => Promise<unknown>} */
export const upload = (file, settings) =>
  send(`upload?${new URLSearchParams({ name: file.name, ...settings })}`, file);

/** @type {(action: string, body: object) => Promise<any>} */
async function send(action, body) {
  const reply = await (await post(action, body)).json();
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
