//! A room's votes on the current question. They advise the host, who alone commits an answer.

use std::collections::BTreeMap;

use super::answer::Answer;
use super::error::{Error, Refusal};
use super::exploration::Exploration;
use super::log::{Action, Attribution, Choice, Vote};
use crate::model::Rule;

const MAX_NAME: usize = 100;
const MAX_REASON: usize = 500;
/// How many earlier questions keep their votes, in case an undo brings them back.
const REMEMBERED: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Ballot {
    question: Option<Rule>,
    votes: BTreeMap<String, Vote>,
    /// The counterexamples that the host has not set aside, by who proposed them.
    objections: BTreeMap<String, Answer>,
    /// The items that the host has set aside.
    overruled: Vec<String>,
    is_revealed: bool,
    earlier: Vec<Ballot>,
}

impl Ballot {
    /// Moves on to `question`. Counterexamples that refute it too come along.
    pub fn follow(&mut self, exploration: &Exploration, question: Option<&Rule>) {
        if self.question.as_ref() == question {
            return;
        }
        let mut earlier = std::mem::take(&mut self.earlier);
        let known = earlier.extract_if(.., |old| old.question.as_ref() == question).next();
        let last = std::mem::replace(
            self,
            known.unwrap_or(Self { question: question.cloned(), ..Self::default() }),
        );
        for (name, objection) in &last.objections {
            if !self.votes.contains_key(name) {
                // Most do not refute it, and are dropped.
                let _ = self.cast(exploration, name, objection, last.votes[name].reason.clone());
            }
        }
        earlier.drain(..earlier.len().saturating_sub(REMEMBERED));
        earlier.push(last);
        self.earlier = earlier;
    }

    pub fn vote(&self, name: &str) -> Option<&Vote> {
        self.votes.get(name)
    }

    /// All votes, once they are revealed. They can still be changed.
    pub fn revealed(&self) -> Option<impl Iterator<Item = &Vote>> {
        self.is_revealed.then(|| self.votes.values())
    }

    pub fn reveal(&mut self) {
        self.is_revealed = true;
    }

    /// The counterexample of `name`, as an answer that the host can commit.
    pub fn objection(&self, name: &str) -> Option<&Answer> {
        self.objections.get(name)
    }

    /// Lets the host overrule a counterexample, from whoever gave it. The votes stay as dissent.
    pub fn set_aside(&mut self, name: &str) {
        self.overruled.extend(self.votes.get(name).and_then(|vote| vote.item.clone()));
        self.objections.retain(|name, _| {
            !self.votes[name].item.iter().any(|item| self.overruled.contains(item))
        });
    }

    /// Forgets the vote of someone who has left.
    pub fn withdraw(&mut self, name: &str) {
        self.votes.remove(name);
        self.objections.remove(name);
        self.earlier.iter_mut().for_each(|old| old.withdraw(name));
    }

    /// Takes `answer` as a vote, in place of an earlier one: accept for yes, counterexample for no,
    /// and skip for unsure. A named counterexample is checked as if it were committed.
    pub fn cast(
        &mut self,
        exploration: &Exploration,
        name: &str,
        answer: &Answer,
        reason: Option<String>,
    ) -> Result<(), Error> {
        let own = exploration
            .interpreter(self.question.as_ref())
            .entry(answer, &Attribution::default())?;
        let question = own
            .question
            .as_ref()
            .filter(|&claim| Some(claim) == self.question.as_ref())
            .ok_or(Refusal::NotAVote)?;
        let (choice, parts, has) = match &own.action {
            _ if own.by.confirms.is_some() => return Err(Refusal::NotAVote.into()),
            Action::Accept { rule } => (Choice::Yes, &rule.conclusion, None),
            Action::Skip { rule } => (Choice::Unsure, &rule.conclusion, None),
            Action::Counterexample { lacks, .. } => (Choice::No, lacks, None),
            Action::Witness { name, has, lacks } => {
                (Choice::No, lacks, name.as_ref().map(|_| has.clone()))
            }
            _ => return Err(Refusal::NotAVote.into()),
        };
        exploration
            .state_for(question)
            .view()
            .set(own.action.attributes())
            .or(Err(Refusal::VoteAddsAttribute))?;
        let item = own.action.item().map(str::to_owned);
        for (what, text, most) in [
            ("name", item.as_ref().filter(|_| has.is_some()), MAX_NAME),
            ("reason", reason.as_ref(), MAX_REASON),
        ] {
            if text.is_some_and(|text| text.chars().count() > most) {
                return Err(Refusal::TooLong(what, most).into());
            }
        }
        if item.is_some() {
            exploration.try_out(std::slice::from_ref(&own))?;
        }
        let parts =
            parts.iter().filter(|part| question.conclusion.contains(part)).cloned().collect();
        // It is spelt out, so that it means the same under the next question.
        let objection = item
            .as_ref()
            .filter(|item| !self.overruled.contains(item))
            .and(Answer::repeating(&own.action, None));
        self.objections.remove(name);
        self.objections.extend(objection.map(|objection| (name.into(), objection)));
        self.votes.insert(
            name.into(),
            Vote { name: name.into(), choice, parts, item, has: has.unwrap_or_default(), reason },
        );
        Ok(())
    }

    /// The votes to store with the host's `answer`. It fails if the answer would accept what a
    /// counterexample refutes, however many voted for it.
    pub fn admit(
        &self,
        exploration: &Exploration,
        answer: &Answer,
        ways_out: &[Answer],
    ) -> Result<Vec<Vote>, Error> {
        let (votes, nobody) = (self.votes.values().cloned().collect(), Attribution::default());
        match answer {
            Answer::Counterexample { .. } | Answer::Skip { .. } => return Ok(votes),
            Answer::Accept { .. } | Answer::Confirm { .. } if !self.votes.is_empty() => {}
            _ => return Ok(Vec::new()),
        }
        let interpreter = exploration.interpreter(self.question.as_ref());
        let own = interpreter.entries(answer, ways_out, &nobody)?;
        exploration.try_out(&own)?;
        for (name, objection) in &self.objections {
            // An objection has lapsed if it no longer passes, as after an exception for its item.
            let Ok(objection) = interpreter.entries(objection, &[], &nobody) else { continue };
            if exploration.try_out(&objection).is_ok()
                && exploration.try_out(&[objection, own.clone()].concat()).is_err()
            {
                return Err(if self.is_revealed {
                    Refusal::Objection(name.clone())
                } else {
                    Refusal::HiddenObjection
                }
                .into());
            }
        }
        let is_asked =
            |rule: &Rule| self.question.iter().any(|asked| asked.premise == rule.premise);
        Ok(
            if own
                .iter()
                .any(|own| matches!(&own.action, Action::Accept { rule } if is_asked(rule)))
            {
                votes
            } else {
                Vec::new()
            },
        )
    }
}
