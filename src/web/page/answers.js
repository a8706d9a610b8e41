// From a click or a key to an answer, asking for whatever that leaves open.

import { boxes, dialog, pick } from "./dialogs.js";
import { field, h, title } from "./dom.js";

/** @import { About, Answer, Card, Example } from "#server" */

/** @param {Example} example */
const naming = ({ item, value }) => ({ item, value });

/**
 * The answers to one question.
 * @param {Card} question
 * @param {About} about
 * @param {() => string[]} ticked The parts of the conclusion that the user has singled out.
 * @param {(answer: Answer) => Promise<unknown>} send
 * @param {string} verb What the user does by it.
 */
export function answers(question, about, ticked, send, verb) {
  /** @type {(ids: string[]) => [string, string][]} */
  const named = (ids) => ids.map((id) => [id, question.labels[id]]);
  const meant = () => (ticked().length ? ticked() : question.conclusion);
  /** @type {(heading: string, ids: string[], answer: (chosen: string[]) => Answer) => Promise<unknown>} */
  const choose = async (heading, ids, answer) => {
    const chosen = await pick(heading, named(ids), verb);
    return chosen && send(answer(chosen));
  };
  /** @type {(heading: string, answer: (chosen: string[]) => Answer) => Promise<unknown>} */
  const ofParts = (heading, answer) =>
    ticked().length ? send(answer(ticked())) : choose(heading, question.conclusion, answer);

  const describe = () => {
    const name = h("input", { required: true, maxlength: 100, autocomplete: "off" });
    const others = about.attributes.filter(([id]) => !question.premise.includes(id));
    const isDual = about.subject === "objects";
    const has = boxes(isDual ? "It also holds for" : "It also has", others);
    const lacks = boxes(isDual ? "It truly does not hold for" : "It truly lacks", named(question.conclusion));
    const given = question.premise.map((id) => question.labels[id]).join(", ");
    const content = [
      h("p", {}, question.full_sentence),
      field("Its name", name),
      given && h("p", { class: "faint" }, `${isDual ? "It holds for" : "It has"} ${given}.`),
      has.element,
      about.closed_world
        ? h("p", { class: "faint" }, "Whatever you leave unticked counts as absent.")
        : lacks.element,
    ];
    const submit = () => {
      const cells = {
        has: [...question.premise, ...has.values()],
        lacks: about.closed_world ? undefined : lacks.values(),
      };
      return send({ answer: "counterexample", item: name.value, ...cells });
    };
    return dialog(`A new ${isDual ? "attribute" : "object"} that refutes it`, content, {
      label: verb,
      submit,
    });
  };

  return {
    describe,
    yes: () => send({ answer: "accept", conclusion: meant() }),
    general: () =>
      ofParts("Which hold for the whole class?", (conclusion) => ({
        answer: "accept",
        premise: question.class,
        conclusion,
      })),
    some: () =>
      choose("Which of these hold?", question.conclusion, (conclusion) => ({ answer: "accept", conclusion })),
    no: () => ofParts("Which do not hold?", (lacks) => ({ answer: "counterexample", lacks })),
    skip: () => send({ answer: "skip", conclusion: meant() }),
    mute: () => ofParts("Stop asking about which?", (attributes) => ({ answer: "mute", attributes })),
    /** @param {Example} item */
    against: (item) =>
      choose(`Which does ${title(item)} truly lack?`, item.lacks, (lacks) => ({
        answer: "counterexample",
        ...naming(item),
        lacks,
      })),
    /** @param {Example} item */
    excuse: (item) =>
      choose(`Excuse ${title(item)} from which?`, item.lacks, (lacks) => ({
        answer: "exception",
        ...naming(item),
        lacks,
      })),
    /** @param {Example} item */
    wrong: (item) =>
      choose(`Which statement of ${title(item)} is wrong?`, question.premise, (has) => ({
        answer: "wrong",
        ...naming(item),
        has,
      })),
  };
}
