//! An exploration that a program plays.

use super::error::{Error, public};
use crate::analysis::{Example, Held, Listing, Step};
use crate::app::{Dialogue, EXAMPLES, Submission};
use crate::explore::{Answer, Attribution, Explanation, Mode, Outcome};
use crate::fca::Counts;
use crate::model::{Attribute, Item, Rule, Value};
use crate::report::GuessFields;

/// An exploration in progress. If it has a file, each answer is on disk when its call returns.
pub struct Game(Dialogue);

/// "Must every item with the premise also have the conclusion?"
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// The rule.
    pub rule: Rule,
    /// The same in words.
    pub sentence: String,
    /// The items for and against it.
    pub counts: Counts,
    /// Whether the counts cover the whole scope, rather than a sample.
    pub exact: bool,
    /// Whether it is no more than the richness of its items explains. Such questions come last.
    pub weak: bool,
    /// A few items against it.
    pub examples: Vec<Example>,
}

/// A statement that the accepted rules find missing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Missing {
    /// The item.
    pub item: Item,
    /// What it lacks.
    pub attribute: Attribute,
    /// The value that it lacks, if a rule gives it or a person has approved it.
    pub value: Option<Value>,
    /// The likeliest value, if there is none yet.
    pub guess: Option<GuessFields>,
    /// The rules that lead there from what it has, in order.
    pub because: Vec<Step>,
    /// The product of their confidences.
    pub confidence: f64,
    /// What stands against making the edit, if anything does.
    pub held: Option<Held>,
}

impl Game {
    pub(super) fn new(dialogue: Dialogue) -> Self {
        Self(dialogue)
    }

    /// The next question, unless nothing is left to ask.
    pub fn question(&mut self) -> Result<Option<Question>, Error> {
        self.0.exploration_mut().catch_up().map_err(public)?;
        let card = self.0.prompt(EXAMPLES).map_err(public)?.question;
        Ok(card.map(|card| {
            let own = card.evidence;
            Question {
                rule: own.rule,
                sentence: card.full_sentence,
                weak: card.weak,
                counts: own.tally.counts,
                exact: own.tally.exact,
                examples: own.examples,
            }
        }))
    }

    /// Answers `question`. It fails if that is no longer the current one.
    pub fn answer(&mut self, question: &Question, answer: Answer) -> Result<Outcome, Error> {
        self.submit(Submission { question: Some(question.rule.id().to_string()), ..answer.into() })
    }

    /// Gives an answer that needs no question, such as a rule of your own or an undo.
    pub fn tell(&mut self, answer: Answer) -> Result<Outcome, Error> {
        self.submit(answer.into())
    }

    /// Gives an answer that met a conflict again, with undos and exceptions that remove its
    /// clashes. All of them are stored, or none.
    pub fn resolve(&mut self, answer: Answer, ways_out: Vec<Answer>) -> Result<Outcome, Error> {
        self.submit(Submission { resolve: ways_out, ..answer.into() })
    }

    fn submit(&mut self, submission: Submission) -> Result<Outcome, Error> {
        self.0.submit(submission, Attribution::default()).map_err(public)
    }

    /// Asks other questions from now on. Every answer stands.
    pub fn switch(&mut self, mode: Mode) -> Result<(), Error> {
        self.0.switch(mode).map_err(public)
    }

    /// Traces a written rule to the answers that decide it.
    pub fn why(&self, rule: &str) -> Result<Explanation, Error> {
        self.0.why(rule).map_err(public)
    }

    /// What the whole scope lacks, the likeliest first, less what is marked as done. On a sample it asks the endpoint, and
    /// fails rather than list only the sample's gaps.
    pub fn missing(&self) -> Result<Vec<Missing>, Error> {
        let found = self.0.app().gaps(self.0.exploration(), &Listing::default()).map_err(public)?;
        if let Some(cause) = found.only_sample {
            return Err(public(cause));
        }
        let entry = |gap| {
            let reason = found.worklist.reason(gap).clone();
            let (item, attribute) =
                (found.view.item(gap.item).map_err(public)?, gap.lacks(&found.view).clone());
            Ok(Missing {
                item,
                attribute,
                value: found.worklist.statement(&found.view, gap).map(|own| own.1),
                guess: GuessFields::of(&found.worklist, gap).map_err(public)?,
                because: reason.chain,
                confidence: reason.confidence,
                held: reason.held,
            })
        };
        found.worklist.gaps.iter().map(entry).collect()
    }
}
