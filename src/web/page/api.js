// The server, and the state that it holds.

/**
 * @typedef {{item: string, label: string, url?: string, lacks: string[]}} Item
 * @typedef {{id: string, label: string}} Attribute
 * @typedef {{attribute: string, present: number, missing: number, no_value: number}} Part
 * @typedef {{id: string, premise: string[], conclusion: string[], supporting: number, refuting: number,
 *   confidence: number | null, interval: [number, number] | null, exact: boolean, counted?: string, parts: Part[],
 *   examples: Item[], labels: Record<string, string>, sentence: string, because: string, coverage: string,
 *   constrained: string[], whole_scope_unknown?: string}} Question
 * @typedef {{answer: string, [field: string]: unknown}} Answer
 * @typedef {{name: string, choice: "yes" | "no" | "unsure", words: string, parts: string[], url?: string,
 *   objection?: Answer, set_aside: boolean}} Vote
 * @typedef {{people: {name: string, voted: boolean}[], votes: Vote[] | null, own: Vote | null}} Room
 * @typedef {{noun: string, language: string, attributes: Attribute[], closed_world: boolean, subject: string,
 *   items: number, answers: number, rules: number, missing: number, within: string, last: string | null}} About
 * @typedef {{file: string, provenance: string[], warning: string | null, proposals: number, latest: number,
 *   can_turn: boolean, entities: boolean}} Host
 * @typedef {{stamp: string, question?: Question, done?: {sentence: string}, stuck?: string, about: About, room: Room, host: Host}} Game
 * @typedef {{name: string, done: number, total: number | null, notice: string}} Progress
 * @typedef {{version: number, guest: string | null, game: Game | null, invitations: string[], progress: Progress | null}} State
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
 * @param {string} action
 * @param {object} body
 * @returns {Promise<any>}
 */
export async function call(action, body = {}) {
  const reply = await (await post(action, body)).json();
  if (reply.state) receive(reply.state);
  return reply;
}

/**
 * Waits for the state to change, or takes it at once if there is none yet.
 * @param {AbortSignal} signal
 */
export async function poll(signal) {
  receive(
    await (await post(session.state ? `state?after=${session.state.version}` : "state", {}, signal)).json(),
  );
}

/**
 * @param {object} request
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
