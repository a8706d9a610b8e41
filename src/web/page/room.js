// The room: who has voted, and once the host reveals them, the votes.

import { call } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, fill, h, link, picture, sentence } from "./dom.js";

/** @import { Card, Names, Room, State, Vote } from "#server" */

/** @param {Room} room */
export function turnout({ people }) {
  return people.length
    ? `${people.filter(([, voted]) => voted).length} of ${people.length} have voted`
    : "Nobody has joined yet";
}

/**
 * @param {Vote[]} votes
 * @param {Card | null | undefined} question
 * @param {(vote: Vote) => import("./dom.js").Child} verbs
 */
export function results(votes, question, verbs = () => null) {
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
  /** @param {Vote} vote */
  const row = (vote) =>
    h(
      "li",
      { class: vote.objection && "objection" },
      h(
        "p",
        {},
        h("b", {}, vote.name),
        " ",
        sentence(vote.words),
        vote.set_aside && h("i", {}, " Set aside by the host."),
        vote.url && " ",
        vote.url && link(vote.url, "Open the item"),
      ),
      verbs(vote),
    );
  const note =
    votes.some((vote) => vote.objection) &&
    h("p", { class: "faint small" }, "A counterexample that fits the data outweighs any majority.");
  return [h("div", { class: "figures" }, tally), parts, note, h("ul", { class: "votes" }, votes.map(row))];
}

/** @param {(name: string, asked: Names) => Promise<unknown>} commit It answers with that guest's counterexample. */
export function room(commit) {
  const element = h("section", { class: "room", "aria-label": "Room", hidden: true });
  let shown = "";
  /** @param {State} state */
  const update = ({ game, invitations }) => {
    const content = JSON.stringify([game?.room, game?.stamp]);
    if (!game || !invitations.length || content === shown) return;
    shown = content;
    const { asked, room: own } = game;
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
      dialog(`Remove ${name}?`, h("p", {}, "Their vote is dropped, and their name is free again."), {
        label: "Remove",
        submit: () => call("remove", { name }),
      });
    /** @param {Vote} vote */
    const verbs = ({ name, objection }) =>
      objection &&
      h(
        "div",
        { class: "verbs" },
        button("Commit it", () => commit(name, asked), {
          "aria-label": `Commit it: ${name}'s counterexample`,
        }),
        button("Set aside", () => call("set-aside", { name, ...asked }), {
          class: "quiet",
          "aria-label": `Set aside: ${name}'s counterexample`,
        }),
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
    element.hidden = false;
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
              disabled: !own.people.some(([, voted]) => voted),
            }),
        ),
      ),
      own.votes ? results(own.votes, game.question, verbs) : h("ul", { class: "chips" }, people),
    );
  };
  return { element, update };
}
