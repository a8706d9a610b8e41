// The room: who has voted, and once the host reveals them, the votes.

import { call } from "./api.js";
import { dialog } from "./dialogs.js";
import { arrows, button, fill, h, link, picture, sentence } from "./dom.js";

/** @import { Card, Room, State, Vote } from "#server" */

/** @param {Room} room */
export function turnout({ people }) {
  return people.length
    ? `${people.filter(([, voted]) => voted).length} of ${people.length} have voted`
    : "Nobody has joined yet";
}

/** @type {(vote: Vote, verbs?: import("./dom.js").Child) => HTMLElement} */
const row = (vote, verbs) =>
  h(
    "li",
    { class: vote.objection && "objection" },
    h(
      "p",
      {},
      h("b", {}, vote.name),
      " ",
      sentence(vote.reason ? `${vote.words} (${vote.reason})` : vote.words),
      vote.set_aside && h("i", {}, " Set aside by the host."),
      vote.url && [" ", link(vote.url, "Open the item")],
      vote.rule && h("small", {}, `On ${arrows(vote.rule)}`),
    ),
    verbs,
  );

const OUTWEIGHS = "A counterexample that fits the data outweighs any majority.";

/**
 * @param {Vote[]} votes
 * @param {Card | null | undefined} question
 * @param {boolean} isHost The host has the counterexamples in a list of their own.
 */
export function results(votes, question, isHost = false) {
  /** @type {(id: string, choice: string) => number} */
  const count = (id, choice) =>
    votes.filter((vote) => vote.choice === choice && vote.parts.includes(id)).length;
  const parts =
    question &&
    question.conclusion.length > 1 &&
    h(
      "ul",
      { class: "small" },
      question.conclusion.map((id) =>
        h("li", {}, `${question.labels[id]}: ${count(id, "yes")} yes, ${count(id, "no")} no`),
      ),
    );
  const tally = ["yes", "no", "unsure"].map((choice) =>
    h(
      "p",
      { class: choice },
      h("strong", {}, String(votes.filter((vote) => vote.choice === choice).length)),
      ` ${choice}`,
    ),
  );
  const listed = votes.filter((vote) => !isHost || !(vote.objection || vote.set_aside));
  const note = listed.some((vote) => vote.objection) && h("p", { class: "faint small" }, OUTWEIGHS);
  return [
    h("div", { class: "figures" }, tally),
    parts,
    note,
    h(
      "ul",
      { class: "votes" },
      listed.map((vote) => row(vote)),
    ),
  ];
}

/** @typedef {{exploration: string, question: string, name: string}} Voted */

/**
 * The counterexamples that wait for the host, on whatever question they were given.
 * @param {Vote[]} votes
 * @param {string} exploration
 * @param {(voted: Voted) => unknown} commit
 */
function objections(votes, exploration, commit) {
  /** @param {Vote} vote */
  const withVerbs = (vote) => {
    const voted = { exploration, question: vote.question, name: vote.name };
    /** @type {(label: string, act: () => unknown, kind?: string) => HTMLElement} */
    const verb = (label, act, kind) =>
      button(label, act, { class: kind, "aria-label": `${label}: ${vote.name}'s counterexample` });
    const verbs = vote.set_aside
      ? verb("Take it up again", () => call("restore", voted), "quiet")
      : [verb("Commit it", () => commit(voted)), verb("Set aside", () => call("set-aside", voted), "quiet")];
    return row(vote, h("div", { class: "verbs" }, verbs));
  };
  const isOld = (/** @type {Vote} */ vote) => vote.set_aside && vote.rule;
  const [current, old] = [votes.filter((vote) => !isOld(vote)), votes.filter(isOld)];
  return [
    current.some((vote) => vote.objection) &&
      h("p", { class: "faint small" }, `${OUTWEIGHS} It stands until you commit it or set it aside.`),
    current.length > 0 && h("ul", { class: "votes" }, current.map(withVerbs)),
    old.length > 0 &&
      h(
        "details",
        { class: "small" },
        h("summary", {}, `${old.length} set aside earlier`),
        h("ul", { class: "votes" }, old.map(withVerbs)),
      ),
  ];
}

/** @param {(voted: Voted) => unknown} commit It answers with that guest's counterexample. */
export function room(commit) {
  const element = h("section", { class: "room", "aria-label": "Room", hidden: true });
  let shown = "";
  /** @param {State} state */
  const update = ({ game, invitations }) => {
    const content = JSON.stringify([game?.room, game?.stamp, game?.host?.objections]);
    if (!game?.host || content === shown) return;
    shown = content;
    const { asked, room: own } = game;
    const waiting = objections(game.host.objections, asked.exploration, commit);
    element.hidden = !invitations.length && !game.host.objections.length;
    if (!own) {
      const title = invitations.length
        ? "The room is not at this exploration"
        : "Counterexamples from a room";
      const gather = invitations.length > 0 && button("Bring the room here", () => call("gather", {}));
      return fill(element, h("div", { class: "head" }, h("h2", {}, title), gather), waiting);
    }
    const invite = async () => {
      const { codes } = await call("codes", {});
      /** @type {(value: string, place: number) => HTMLElement} */
      const way = (value, place) =>
        h(
          "details",
          { name: "address", open: place === 0 },
          h("summary", {}, `At ${new URL(value).host}`),
          h(
            "div",
            { class: "code", role: "img", "aria-label": "The link as a QR code" },
            picture(codes[place]),
          ),
          h("input", {
            readonly: true,
            value,
            "aria-label": "The room's link",
            onfocus: (event) => event.target.select(),
          }),
        );
      return dialog("Invite people", [
        h("p", {}, "Whoever has this link can see the questions and vote. Only you can answer."),
        invitations.map(way),
      ]);
    };
    /** @param {string} name */
    const remove = (name) =>
      dialog(
        `Remove ${name}?`,
        h("p", {}, "Their name is free again. Their vote is dropped, unless it names a counterexample."),
        {
          label: "Remove",
          submit: () => call("remove", { name }),
        },
      );
    const people = own.people.map(([name, voted]) =>
      h(
        "li",
        {},
        button([voted && "✓ ", name], () => remove(name), {
          class: voted ? "chip on" : "chip",
          title: "Remove from the room",
        }),
      ),
    );

    fill(
      element,
      h(
        "div",
        { class: "head" },
        h("h2", {}, turnout(own)),
        h(
          "div",
          { class: "actions" },
          button("Invite", invite),
          !own.votes &&
            game.question &&
            button("Reveal votes", () => call("reveal", asked), {
              disabled: !own.has_votes,
            }),
        ),
      ),
      waiting,
      own.votes && results(own.votes, game.question, true),
      h("ul", { class: "chips", "aria-label": "People" }, people),
    );
  };
  return { element, update };
}
