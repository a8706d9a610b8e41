// Generated from src/web/messages.rs by `npm run types`.

/**
 * @minItems 2
 * @maxItems 2
 */
export type Api = [Request, Reply];
/**
 * The name of a variant is the last part of the path, and its content is the body.
 */
export type Request =
  | {
      state: {};
    }
  | {
      codes: {};
    }
  | {
      choices: {};
    }
  | {
      complete: {
        language?: string | null;
        property: boolean;
        text: string;
      };
    }
  | {
      saved: {
        limit: number;
      };
    }
  | {
      rename: {
        id: string;
        title: string;
      };
    }
  | {
      delete: {
        id: string;
      };
    }
  | {
      open: Form;
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      answer: (
        | {
            answer: "accept";
            /**
             * The part of the conclusion that holds.
             */
            conclusion?: string[] | null;
            /**
             * With `conclusion`, a rule other than the question.
             */
            premise?: string[] | null;
            /**
             * A rule of your own in place of the question, such as `P20 -> P570`.
             */
            rule?: string | null;
          }
        | {
            answer: "counterexample";
            /**
             * What it has, if it is a new object.
             */
            has?: string[] | null;
            /**
             * The item. Without one the witness is anonymous.
             */
            item?: string | null;
            /**
             * What it truly lacks.
             */
            lacks?: string[] | null;
            /**
             * With `lacks`, a rule to refute other than the question.
             */
            premise?: string[] | null;
            /**
             * With a rule that has `?v`, the value that it is paired with.
             */
            value?: string | null;
          }
        | {
            answer: "exception";
            /**
             * The item.
             */
            item: string;
            /**
             * What it is excused from.
             */
            lacks?: string[] | null;
            /**
             * With a rule that has `?v`, the value that it is paired with.
             */
            value?: string | null;
          }
        | {
            answer: "wrong";
            /**
             * What it should not have.
             */
            has?: string[] | null;
            /**
             * The item.
             */
            item: string;
            /**
             * With a rule that has `?v`, the value that it is paired with.
             */
            value?: string | null;
          }
        | {
            answer: "value";
            /**
             * The property.
             */
            attribute: string;
            /**
             * The item.
             */
            item: string;
            /**
             * The value: an item, or an identifier.
             */
            value: string;
          }
        | {
            answer: "done";
            /**
             * The item.
             */
            item: string;
            /**
             * What it lacked.
             */
            lacks?: string[] | null;
            /**
             * The entry's value, if the item lacks several.
             */
            value?: string | null;
          }
        | {
            answer: "later";
            /**
             * The item.
             */
            item: string;
            /**
             * What it lacks.
             */
            lacks?: string[] | null;
            /**
             * The entry's value, if the item lacks several.
             */
            value?: string | null;
          }
        | {
            answer: "skip";
            /**
             * The part of the conclusion to put aside.
             */
            conclusion?: string[] | null;
          }
        | {
            answer: "mute";
            /**
             * The attributes.
             */
            attributes?: string[] | null;
          }
        | {
            answer: "revisit";
          }
        | {
            answer: "add";
            /**
             * The attributes.
             */
            attributes: string[];
          }
        | {
            answer: "undo";
            /**
             * Its number; by default the latest that stands.
             */
            number?: AnswerNumber | null;
          }
        | {
            answer: "confirm";
            /**
             * Its number.
             */
            number: AnswerNumber;
          }
        | {
            answer: "reject";
            /**
             * Its number.
             */
            number: AnswerNumber;
          }
      ) & {
        expert?: string | null;
        exploration: string;
        /**
         * The `id` of the question that it answers.
         */
        question?: string | null;
        reason?: string | null;
        /**
         * Undos and exceptions that remove its conflict. All are stored with it, or none.
         */
        resolve?: Answer[];
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      turn: {
        exploration: string;
        question?: string | null;
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      mode: {
        exploration: string;
        mode: Mode;
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      vote: (
        | {
            answer: "accept";
            /**
             * The part of the conclusion that holds.
             */
            conclusion?: string[] | null;
            /**
             * With `conclusion`, a rule other than the question.
             */
            premise?: string[] | null;
            /**
             * A rule of your own in place of the question, such as `P20 -> P570`.
             */
            rule?: string | null;
          }
        | {
            answer: "counterexample";
            /**
             * What it has, if it is a new object.
             */
            has?: string[] | null;
            /**
             * The item. Without one the witness is anonymous.
             */
            item?: string | null;
            /**
             * What it truly lacks.
             */
            lacks?: string[] | null;
            /**
             * With `lacks`, a rule to refute other than the question.
             */
            premise?: string[] | null;
            /**
             * With a rule that has `?v`, the value that it is paired with.
             */
            value?: string | null;
          }
        | {
            answer: "exception";
            /**
             * The item.
             */
            item: string;
            /**
             * What it is excused from.
             */
            lacks?: string[] | null;
            /**
             * With a rule that has `?v`, the value that it is paired with.
             */
            value?: string | null;
          }
        | {
            answer: "wrong";
            /**
             * What it should not have.
             */
            has?: string[] | null;
            /**
             * The item.
             */
            item: string;
            /**
             * With a rule that has `?v`, the value that it is paired with.
             */
            value?: string | null;
          }
        | {
            answer: "value";
            /**
             * The property.
             */
            attribute: string;
            /**
             * The item.
             */
            item: string;
            /**
             * The value: an item, or an identifier.
             */
            value: string;
          }
        | {
            answer: "done";
            /**
             * The item.
             */
            item: string;
            /**
             * What it lacked.
             */
            lacks?: string[] | null;
            /**
             * The entry's value, if the item lacks several.
             */
            value?: string | null;
          }
        | {
            answer: "later";
            /**
             * The item.
             */
            item: string;
            /**
             * What it lacks.
             */
            lacks?: string[] | null;
            /**
             * The entry's value, if the item lacks several.
             */
            value?: string | null;
          }
        | {
            answer: "skip";
            /**
             * The part of the conclusion to put aside.
             */
            conclusion?: string[] | null;
          }
        | {
            answer: "mute";
            /**
             * The attributes.
             */
            attributes?: string[] | null;
          }
        | {
            answer: "revisit";
          }
        | {
            answer: "add";
            /**
             * The attributes.
             */
            attributes: string[];
          }
        | {
            answer: "undo";
            /**
             * Its number; by default the latest that stands.
             */
            number?: AnswerNumber | null;
          }
        | {
            answer: "confirm";
            /**
             * Its number.
             */
            number: AnswerNumber;
          }
        | {
            answer: "reject";
            /**
             * Its number.
             */
            number: AnswerNumber;
          }
      ) & {
        expert?: string | null;
        exploration: string;
        /**
         * The `id` of the question that it answers.
         */
        question?: string | null;
        reason?: string | null;
        /**
         * Undos and exceptions that remove its conflict. All are stored with it, or none.
         */
        resolve?: Answer[];
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      reason: {
        exploration: string;
        question: string;
        reason: string;
      };
    }
  | {
      join: {
        name: string;
      };
    }
  | {
      gather: {};
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      reveal: {
        exploration: string;
        question?: string | null;
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      commit: {
        exploration: string;
        name: string;
        question: string;
        resolve?: Answer[];
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      "set-aside": {
        exploration: string;
        name: string;
        question: string;
        resolve?: Answer[];
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      restore: {
        exploration: string;
        name: string;
        question: string;
        resolve?: Answer[];
      };
    }
  | {
      remove: {
        name: string;
      };
    }
  | {
      items: ItemSearch;
    }
  | {
      worklist: {
        limit: number;
      };
    }
  | {
      page: {
        filter: Filter;
        offset: number;
        /**
         * Whether to ask the endpoint again if it failed before.
         */
        retry: boolean;
      };
    }
  | {
      details: {
        entries: GapName[];
      };
    }
  | {
      /**
       * A request about the exploration that its sender saw.
       */
      refresh: {
        exploration: string;
        question?: string | null;
      };
    }
  | {
      attributes: {
        text: string;
      };
    }
  | {
      entries: {
        panel: Panel;
      };
    }
  | {
      counterexamples: {};
    }
  | {
      why: {
        rule: string;
      };
    }
  | {
      repair: Repair;
    }
  | {
      lattice: Drawing;
    }
  | {
      concept: {
        /**
         * By id or name. Without any it draws those under exploration.
         */
        attributes?: string[];
        /**
         * Whether answers count, or only the data as recorded.
         */
        established: boolean;
        intent: string[];
        max_concepts?: number | null;
      };
    }
  | {
      like: Like;
    }
  | {
      proposal: {
        everywhere: boolean;
        rule: string;
      };
    }
  | {
      download: Download;
    };
/**
 * The layouts that a table can have.
 */
export type Layout = "cxt" | "cex" | "fimi" | "items" | "cross" | "pairs" | "many-valued" | "triples" | "results";
/**
 * The order in which questions come.
 */
export type Mode = "gaps" | "complete" | "values";
/**
 * The place of an answer in its exploration, from 1.
 */
export type AnswerNumber = number;
/**
 * An answer as an expert gives it. Attributes and items may be ids, links or labels. What is left
 * out comes from the question.
 */
export type Answer =
  | {
      answer: "accept";
      /**
       * The part of the conclusion that holds.
       */
      conclusion?: string[] | null;
      /**
       * With `conclusion`, a rule other than the question.
       */
      premise?: string[] | null;
      /**
       * A rule of your own in place of the question, such as `P20 -> P570`.
       */
      rule?: string | null;
    }
  | {
      answer: "counterexample";
      /**
       * What it has, if it is a new object.
       */
      has?: string[] | null;
      /**
       * The item. Without one the witness is anonymous.
       */
      item?: string | null;
      /**
       * What it truly lacks.
       */
      lacks?: string[] | null;
      /**
       * With `lacks`, a rule to refute other than the question.
       */
      premise?: string[] | null;
      /**
       * With a rule that has `?v`, the value that it is paired with.
       */
      value?: string | null;
    }
  | {
      answer: "exception";
      /**
       * The item.
       */
      item: string;
      /**
       * What it is excused from.
       */
      lacks?: string[] | null;
      /**
       * With a rule that has `?v`, the value that it is paired with.
       */
      value?: string | null;
    }
  | {
      answer: "wrong";
      /**
       * What it should not have.
       */
      has?: string[] | null;
      /**
       * The item.
       */
      item: string;
      /**
       * With a rule that has `?v`, the value that it is paired with.
       */
      value?: string | null;
    }
  | {
      answer: "value";
      /**
       * The property.
       */
      attribute: string;
      /**
       * The item.
       */
      item: string;
      /**
       * The value: an item, or an identifier.
       */
      value: string;
    }
  | {
      answer: "done";
      /**
       * The item.
       */
      item: string;
      /**
       * What it lacked.
       */
      lacks?: string[] | null;
      /**
       * The entry's value, if the item lacks several.
       */
      value?: string | null;
    }
  | {
      answer: "later";
      /**
       * The item.
       */
      item: string;
      /**
       * What it lacks.
       */
      lacks?: string[] | null;
      /**
       * The entry's value, if the item lacks several.
       */
      value?: string | null;
    }
  | {
      answer: "skip";
      /**
       * The part of the conclusion to put aside.
       */
      conclusion?: string[] | null;
    }
  | {
      answer: "mute";
      /**
       * The attributes.
       */
      attributes?: string[] | null;
    }
  | {
      answer: "revisit";
    }
  | {
      answer: "add";
      /**
       * The attributes.
       */
      attributes: string[];
    }
  | {
      answer: "undo";
      /**
       * Its number; by default the latest that stands.
       */
      number?: AnswerNumber | null;
    }
  | {
      answer: "confirm";
      /**
       * Its number.
       */
      number: AnswerNumber;
    }
  | {
      answer: "reject";
      /**
       * Its number.
       */
      number: AnswerNumber;
    };
/**
 * What to keep together. Groups come in the order of their likeliest entries.
 */
export type Grouping = "item" | "property";
/**
 * Where the work on an entry stands.
 */
export type Progress = "open" | "later" | "check" | "done";
export type Panel = "rules" | "history" | "proposals";
export type Download =
  | {
      filter?: Filter | null;
      format: Format;
      what: "worklist";
    }
  | {
      format: Format;
      what: "report";
    }
  | {
      drawing: Drawing;
      format: Format;
      what: "lattice";
    }
  | {
      what: "exploration";
    };
/**
 * The formats that a report can take.
 */
export type Format =
  | "text"
  | "json"
  | "csv"
  | "markdown"
  | "latex"
  | "wikitext"
  | "html"
  | "shacl"
  | "shex"
  | "quickstatements"
  | "listeria"
  | "svg"
  | "dot";
/**
 * Only its content is sent. A request that changes something is answered with a `Change`.
 */
export type Reply =
  | {
      state: State;
    }
  | {
      change: Change;
    }
  | {
      codes: {
        codes: string[];
      };
    }
  | {
      choices: {
        endpoint?: string | null;
        language?: string | null;
        presets: Preset[];
      };
    }
  | {
      saved: {
        saved: Saved[];
      };
    }
  | {
      open: {
        id: string;
      };
    }
  | {
      reading: Reading;
    }
  | {
      complete: Completion;
    }
  | {
      join: {
        token: string;
      };
    }
  | {
      items: {
        items: Example[];
      };
    }
  | {
      worklist: {
        rows: Group[];
      };
    }
  | {
      page: Page;
    }
  | {
      details: {
        details: Details[];
        note?: string | null;
      };
    }
  | {
      refresh: Outline;
    }
  | {
      attributes: {
        names: string[];
      };
    }
  | {
      entries: {
        rows: EntryCard[];
      };
    }
  | {
      counterexamples: {
        rows: Known[];
      };
    }
  | {
      why: {
        parts: [string, string[]][];
      };
    }
  | {
      repair: {
        offers: Offer[];
      };
    }
  | {
      lattice: {
        /**
         * Those that are drawn, as they are typed and by label.
         */
        attributes: [string, string][];
        intents: string[][];
        notes: string[];
        svg: string;
      };
    }
  | {
      concept: Concept;
    }
  | {
      like: {
        descriptions: DescriptionFields[];
        explained: Explained[];
        notes: string[];
        pick: number;
        selected: Item[];
        total: number;
      };
    }
  | {
      /**
       * The texts of a proposal. There are none for a rule that must not be proposed.
       */
      proposal: {
        complex_constraint?: string | null;
        manual_steps?: string | null;
        notes: string[];
        quickstatements?: string | null;
        talk_page?: string | null;
      };
    }
  | {
      error: {
        error: string;
      };
    };
/**
 * What an answer's rule ranges over: attributes, or the objects of the transposed context.
 */
export type Subject = "attributes" | "objects";
/**
 * How much of the theory the answers cover.
 */
export type Completeness =
  | {
      kind: "complete";
    }
  | {
      kind: "frequent";
      min_support: number;
    }
  | {
      kind: "skipped";
    }
  | {
      kind: "unfinished";
    }
  | {
      kind: "selective";
      unasked: number;
    };
export type Choice = "yes" | "no" | "unsure";
/**
 * Why a question is asked.
 */
export type Motive =
  | {
      kind: "class_wide";
    }
  | {
      kind: "notable";
    }
  | {
      kind: "weak";
    }
  | {
      decided: number;
      kind: "undecided";
      support: number;
    };
/**
 * One test on the way down a tree.
 */
export type Condition = {
  holds: boolean;
} & Condition1;
export type Condition1 =
  | {
      class: string;
    }
  | {
      attribute: string;
    };

/**
 * The start form. Without a choice it opens the sample.
 */
export interface Form {
  attributes?: string[];
  blank?: boolean;
  classes?: string[];
  closed_world?: boolean;
  contact?: string | null;
  /**
   * A list of items, as in a file.
   */
  items?: string;
  language?: string | null;
  layout?: Layout | null;
  /**
   * Examples, which select the items from the data of the sender's exploration.
   */
  like?: Like | null;
  mode?: Mode | null;
  /**
   * The name of an uploaded file.
   */
  name?: string;
  preset?: string | null;
  /**
   * Whether only to say how the upload is read.
   */
  preview?: boolean;
  with?: string[];
  without?: string[];
}
/**
 * Examples in the user's words.
 */
export interface Like {
  ignore?: string[];
  /**
   * Columns, for all examples or as in `P57 for Q25188`.
   */
  important?: string[];
  limit?: number | null;
  /**
   * The description to show in full, from 1.
   */
  pick?: number | null;
  unwanted?: string[];
  wanted?: string[];
  /**
   * The items whose branches are to be shown.
   */
  why?: string[];
}
export interface ItemSearch {
  /**
   * Whether to search all items.
   */
  all?: boolean;
  limit: number;
  /**
   * The rule that the items speak against, if not the question.
   */
  rule?: string | null;
  /**
   * Part of a label, or an id.
   */
  text?: string;
}
/**
 * Which entries to show, and how to group them.
 */
export interface Filter {
  by?: Grouping | null;
  property?: string | null;
  /**
   * The answer that accepted a rule.
   */
  rule?: AnswerNumber | null;
  /**
   * Without one it is all of them.
   */
  state?: Progress | null;
  text?: string;
}
/**
 * An entry of the worklist.
 */
export interface GapName {
  attribute: string;
  /**
   * The attributes that its reason starts from.
   */
  given: string[];
  /**
   * Whether it is a thing to check, so that the values which the item has are of interest.
   */
  is_held: boolean;
  item: string;
  /**
   * Its value, if it comes from a rule with `?v`.
   */
  pair?: string | null;
}
/**
 * What is known about the items against a rule, in the user's words.
 */
export interface Repair {
  counterexamples?: string[];
  incomplete?: string[];
  rule?: string;
}
export interface Drawing {
  /**
   * By id or name. Without any it draws those under exploration.
   */
  attributes?: string[];
  /**
   * Whether answers count, or only the data as recorded.
   */
  established: boolean;
  max_concepts?: number | null;
}
/**
 * Everything that one person may see of the game and the room.
 */
export interface State {
  game?: Game | null;
  guest?: string | null;
  invitations: string[];
  /**
   * Why the exploration that the address names cannot be opened.
   */
  lost?: string | null;
  progress?: Stage | null;
  version: number;
}
/**
 * What the expert sees next. It has exactly one of its fields.
 */
export interface Game {
  about: About;
  /**
   * What a request must repeat in order to be about this question.
   */
  asked: Names;
  done?: Done | null;
  host?: Host | null;
  question?: Card | null;
  /**
   * There is none if no room is at this exploration.
   */
  room?: Room | null;
  /**
   * It changes whenever the card has to be drawn anew.
   */
  stamp: string;
}
export interface About {
  answers: number;
  /**
   * Each id with its label.
   */
  attributes: [string, string][];
  closed_world: boolean;
  items: number;
  language: string;
  last?: string | null;
  missing: number;
  noun: string;
  rules: number;
  subject: Subject;
  within: string;
}
export interface Names {
  exploration: string;
  question?: string | null;
}
export interface Done {
  answers: number;
  complete: boolean;
  completeness?: Completeness | null;
  /**
   * Whether the dialogue can go on with questions about values.
   */
  has_values: boolean;
  missing: number;
  rules: number;
  sentence: string;
  /**
   * Why no next question can be found.
   */
  stuck?: string | null;
  subject: Subject;
}
export interface Host {
  can_refresh: boolean;
  can_turn: boolean;
  entities: boolean;
  file: string;
  id: string;
  latest: number;
  mode: Mode;
  /**
   * The counterexamples that wait for the host, or that the host has set aside.
   */
  objections: Vote[];
  offers_values: boolean;
  proposals: number;
  provenance: string[];
  /**
   * The rule that was refuted last.
   */
  refuted?: Refuted | null;
  title: string;
  /**
   * The answer that an undo would take back.
   */
  undoable?: AnswerNumber | null;
  warning?: string | null;
}
export interface Vote {
  choice: Choice;
  name: string;
  objection: boolean;
  parts: string[];
  /**
   * The id of the question that it was cast on.
   */
  question: string;
  reason?: string | null;
  /**
   * That question in words, unless it is the current one.
   */
  rule?: string | null;
  set_aside: boolean;
  url?: string | null;
  words: string;
}
/**
 * A rule that an answer refuted.
 */
export interface Refuted {
  /**
   * What it should then also have.
   */
  conclusion: string[];
  /**
   * What an item must have for the rule to apply. It may be empty.
   */
  premise: string[];
  sentence: string;
  written: string;
}
/**
 * A question, with its evidence and its words.
 */
export interface Card {
  because: string;
  /**
   * It is given if many of the statements that it would find could not become edits.
   */
  caution?: string | null;
  /**
   * The premise that says the same of the whole class.
   */
  class: string[];
  /**
   * What it should then also have.
   */
  conclusion: string[];
  confidence?: number | null;
  constrained: string[];
  counted?: string | null;
  counted_by?: string | null;
  coverage: string;
  exact: boolean;
  examples: Example[];
  expected?: number | null;
  full_sentence: string;
  gain: number;
  id: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  interval?: [number, number] | null;
  labels: {
    [k: string]: string;
  };
  motive: Motive;
  /**
   * All that they lack of the conclusion is stated as no value, or unknown.
   */
  no_value: number;
  /**
   * The first weak question says that the good ones have run out.
   */
  notice?: string | null;
  parts: Part[];
  /**
   * What an item must have for the rule to apply. It may be empty.
   */
  premise: string[];
  /**
   * They lack some of the conclusion that is not stated as no value.
   */
  refuting: number;
  /**
   * It leaves a conclusion of several attributes to a list, which `full_sentence` does not.
   */
  sentence: string;
  subject: Subject;
  /**
   * They have the whole conclusion.
   */
  supporting: number;
  weak: boolean;
  whole_scope_unknown?: string | null;
}
/**
 * An item that has a rule's premise, with what it lacks of the conclusion.
 */
export interface Example {
  /**
   * Its id, or its name in a table.
   */
  item: string;
  /**
   * Its label, or failing that its id.
   */
  label: string;
  /**
   * What it lacks.
   */
  lacks: string[];
  /**
   * Its page, if it is an entity.
   */
  url?: string | null;
  /**
   * The value of a pair: an id, or the literal itself.
   */
  value?: string | null;
  /**
   * The value's label, or failing that the value.
   */
  value_label?: string | null;
  /**
   * The value's page, if it is an entity.
   */
  value_url?: string | null;
}
export interface Part {
  attribute: string;
  expected?: number | null;
  missing: number;
  no_value: number;
  present: number;
}
export interface Room {
  /**
   * Someone who has left may still have one.
   */
  has_votes: boolean;
  own?: Vote | null;
  /**
   * Each name, and whether they have voted.
   */
  people: [string, boolean][];
  votes?: Vote[] | null;
}
/**
 * What a fetch is doing.
 */
export interface Stage {
  done: number;
  name: string;
  notice: string;
  total?: number | null;
}
export interface Change {
  conflict?: ConflictCard | null;
  state: State;
  stored?: Receipt | null;
}
export interface ConflictCard {
  clashes: ClashCard[];
  total: number;
}
export interface ClashCard {
  chain: string[];
  /**
   * Each answer that would remove it, in words and as such.
   */
  ways: [string, Answer][];
  witness: string;
}
/**
 * What a stored answer did.
 */
export interface Receipt {
  /**
   * Whether it refuted a rule of which a narrower one may hold.
   */
  has_refuted: boolean;
  reopened: string[];
  words: string;
}
/**
 * A class and attributes that make a good first exploration of Wikidata.
 */
export interface Preset {
  about: string;
  /**
   * Its attributes' ids, separated by spaces.
   */
  attributes: string;
  /**
   * Its class. Without one, its scope is the items that have any of its attributes.
   */
  class?: string | null;
  name: string;
  title: string;
}
export interface Saved {
  about: string[];
  changed: string;
  id: string;
  path: string;
  title: string;
}
/**
 * How an upload was read.
 */
export interface Reading {
  lines: string[];
  /**
   * The first objects, each with its attributes.
   */
  rows: [string, string[]][];
}
/**
 * What a line of text might mean.
 */
export interface Completion {
  candidates: Candidate[];
  /**
   * Whether the text names all of these, rather than perhaps one of them.
   */
  is_list: boolean;
  /**
   * The ids and names in a list that stand for nothing, or for several things.
   */
  unknown: string[];
}
/**
 * An entity that a name might mean.
 */
export interface Candidate {
  /**
   * Its description, or nothing.
   */
  description: string;
  /**
   * Whether the name is one of its labels or aliases, rather than the start of one.
   */
  exact: boolean;
  /**
   * Its id.
   */
  id: string;
  /**
   * Its label.
   */
  label: string;
}
/**
 * The entries of a worklist that share their attribute and reason.
 */
export interface Group {
  attribute: string;
  because: string;
  held: string;
  items: Item[];
  label: string;
  /**
   * The latest answer that it rests on.
   */
  latest?: AnswerNumber | null;
  total: number;
}
/**
 * An item as it is shown to people. With a value it is a pair.
 */
export interface Item {
  /**
   * Its id, or its name in a table.
   */
  item: string;
  /**
   * Its label, or failing that its id.
   */
  label: string;
  /**
   * Its page, if it is an entity.
   */
  url?: string | null;
  /**
   * The value of a pair: an id, or the literal itself.
   */
  value?: string | null;
  /**
   * The value's label, or failing that the value.
   */
  value_label?: string | null;
  /**
   * The value's page, if it is an entity.
   */
  value_url?: string | null;
}
export interface Page {
  entries: GapCard[];
  /**
   * How many entries were dealt with in this sitting, and the same by kind in words.
   */
  handled: number;
  /**
   * What the list leaves out.
   */
  notes: string[];
  offset: number;
  /**
   * What can be filtered by, each with its label and its number of entries.
   */
  properties: [string, string, number][];
  rules: [AnswerNumber, string, number][];
  /**
   * How many would pass in each state.
   */
  states: {
    [k: string]: number;
  };
  tally: string;
  /**
   * How many pass the filter, and how many of those come before this page.
   */
  total: number;
  /**
   * The statements that are marked wrong, which are things to check too.
   */
  wrong: EntryCard[];
}
/**
 * One entry, with all that a person needs in order to act on it.
 */
export interface GapCard {
  /**
   * The answers that approved its value, and that marked it.
   */
  approved?: AnswerNumber | null;
  /**
   * The whole reason, a step at a time.
   */
  because: string[];
  confidence: number;
  /**
   * The attributes that the reason starts from, in words.
   */
  given: string[];
  /**
   * What stands against the edit.
   */
  held?: string | null;
  /**
   * Its id, or its name in a table.
   */
  item: string;
  /**
   * Its label, or failing that its id.
   */
  label: string;
  /**
   * The attribute in words, and what the entry is grouped under by property.
   */
  lacks: string;
  marked?: AnswerNumber | null;
  /**
   * It names the entry when its details are asked for.
   */
  name: GapName;
  /**
   * The item's page, at the property if the item has it, or else at the premise.
   */
  open?: string | null;
  state: Progress;
  topic: string;
  /**
   * Its page, if it is an entity.
   */
  url?: string | null;
  /**
   * The value of a pair: an id, or the literal itself.
   */
  value?: string | null;
  /**
   * The value's label, or failing that the value.
   */
  value_label?: string | null;
  /**
   * The value's page, if it is an entity.
   */
  value_url?: string | null;
  /**
   * What to ask a person for, if a value can be approved for it.
   */
  wanted?: string | null;
}
/**
 * An entry of the log, with what a person needs in order to judge it.
 */
export interface EntryCard {
  /**
   * For a proposal: the evidence, as lines that may have a link.
   */
  case: [string, string | null][];
  /**
   * For a proposal: what keeps it from being confirmed as it is.
   */
  clash?: string | null;
  dissent: string[];
  number: AnswerNumber;
  refuted?: Refuted | null;
  /**
   * For an accepted rule: its two sides in words, its written form, and its counts.
   *
   * @minItems 2
   * @maxItems 2
   */
  sides?: [string, string] | null;
  tally?: string | null;
  /**
   * The page of its item.
   */
  url?: string | null;
  words: string;
  written?: string | null;
}
export interface Details {
  /**
   * The item's description, or else its types.
   */
  description?: string | null;
  guess?: GuessFields | null;
  /**
   * The values of the premise and those that contradict the entry, each with its property in words.
   */
  sources: [string, Item][];
}
/**
 * A guessed value.
 */
export interface GuessFields {
  /**
   * Its strongest reason, in words.
   */
  because: string;
  /**
   * Its label.
   */
  label: string;
  /**
   * The chance that it is right.
   */
  score: number;
  /**
   * The id of the value.
   */
  value: string;
}
/**
 * A report for a page to lay out.
 */
export interface Outline {
  notes: string[];
  /**
   * Each heading with its number of rows, and the first of those as texts with links.
   */
  sections: [string, number, [string, string | null][][]][];
  title: string;
}
/**
 * All that is known about an object that answers speak about: its row in a cross table.
 */
export interface Known {
  derived: string[];
  excused: string[];
  has: string[];
  /**
   * Its id, or its name in a table.
   */
  item: string;
  /**
   * Its label, or failing that its id.
   */
  label: string;
  lacks: string[];
  /**
   * Its page, if it is an entity.
   */
  url?: string | null;
  /**
   * The value of a pair: an id, or the literal itself.
   */
  value?: string | null;
  /**
   * The value's label, or failing that the value.
   */
  value_label?: string | null;
  /**
   * The value's page, if it is an entity.
   */
  value_url?: string | null;
  wrong: string[];
}
/**
 * A narrower version of a refuted rule.
 */
export interface Offer {
  /**
   * What it should then also have.
   */
  conclusion: string[];
  confidence?: number | null;
  counted?: string | null;
  counted_by?: string | null;
  exact: boolean;
  examples: Example[];
  expected?: number | null;
  id: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  interval?: [number, number] | null;
  labels: {
    [k: string]: string;
  };
  /**
   * All that they lack of the conclusion is stated as no value, or unknown.
   */
  no_value: number;
  parts: Part[];
  /**
   * What an item must have for the rule to apply. It may be empty.
   */
  premise: string[];
  /**
   * They lack some of the conclusion that is not stated as no value.
   */
  refuting: number;
  sentence: string;
  /**
   * They have the whole conclusion.
   */
  supporting: number;
}
export interface Concept {
  accepted: string[];
  exact: string[];
  further: string[];
  items: Example[];
  title: string;
  total: number;
}
export interface DescriptionFields {
  branches: BranchFields[];
  items: number;
  options?: string | null;
  options_need_data: boolean;
  probability?: number | null;
  sparql?: string | null;
  words: string;
}
export interface BranchFields {
  conditions: Condition[];
  items: number;
  selects: boolean;
  words: string;
}
/**
 * An item as it is shown to people. With a value it is a pair.
 */
export interface Explained {
  branch: BranchFields;
  /**
   * Its id, or its name in a table.
   */
  item: string;
  /**
   * Its label, or failing that its id.
   */
  label: string;
  selected: boolean;
  /**
   * Its page, if it is an entity.
   */
  url?: string | null;
  /**
   * The value of a pair: an id, or the literal itself.
   */
  value?: string | null;
  /**
   * The value's label, or failing that the value.
   */
  value_label?: string | null;
  /**
   * The value's page, if it is an entity.
   */
  value_url?: string | null;
}
