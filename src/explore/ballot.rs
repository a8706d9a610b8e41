//! A room's votes. They advise the host, who alone commits an answer, but a counterexample among
//! them keeps out every rule that it refutes until the host has dealt with it.

use std::collections::BTreeSet;

use super::answer::Answer;
use super::error::{Error, Refusal};
use super::exploration::Exploration;
use super::log::{Action, Attribution, Cast, Choice, Motion, Origin, Pending, Record, Vote, meet};
use crate::model::{Attribute, Rule};

const MAX_NAME: usize = 100;
const MAX_REASON: usize = 500;

/// A counterexample from a vote, which no answer has settled.
#[derive(Clone, Debug)]
pub struct Objection {
    pub cast: Cast,
    pub is_set_aside: bool,
    /// The entry that would commit it.
    entry: Pending,
}

impl Objection {
    /// The answer that commits it, whatever the question is by now.
    pub fn answer(&self) -> Option<Answer> {
        Answer::repeating(&self.entry.action, Some(&self.cast.question.premise))
    }
}

/// Credits everyone who named the counterexample, with their reasons.
fn found_by(votes: &[&Vote]) -> Option<Origin> {
    let joined = |texts: BTreeSet<&str>, joint| {
        Some(Vec::from_iter(texts).join(joint)).filter(|own| !own.is_empty())
    };
    let reason = joined(votes.iter().filter_map(|vote| vote.reason.as_deref()).collect(), "; ");
    Some(Origin::Vote {
        name: joined(votes.iter().map(|vote| &*vote.name).collect(), ", ")?,
        reason,
    })
}

fn check_length(what: &'static str, text: Option<&str>, most: usize) -> Result<(), Refusal> {
    match text.is_some_and(|text| text.chars().count() > most) {
        true => Err(Refusal::TooLong(what, most)),
        false => Ok(()),
    }
}

impl Exploration {
    /// Takes `answer` as a vote on the current question: accept for yes, counterexample for no, and
    /// skip for unsure. A named counterexample is checked as if it were committed.
    /// Without a `reason`, the one of their earlier vote stays.
    pub fn cast(
        &mut self,
        name: &str,
        answer: &Answer,
        reason: Option<String>,
    ) -> Result<(), Error> {
        let question = self.upcoming(1)?.pop().ok_or(Refusal::NotAVote)?;
        let own = self.interpreter(Some(&question)).entry(answer, &Attribution::default())?;
        let (choice, parts, has) = match &own.action {
            _ if own.question.as_ref() != Some(&question) || own.by.confirms.is_some() => {
                return Err(Refusal::NotAVote.into());
            }
            Action::Accept { rule } => (Choice::Yes, &rule.conclusion, Vec::new()),
            Action::Skip { rule } => (Choice::Unsure, &rule.conclusion, Vec::new()),
            Action::Counterexample { lacks, .. } | Action::Witness { name: None, lacks, .. } => {
                (Choice::No, lacks, Vec::new())
            }
            Action::Witness { name, has, lacks } => {
                check_length("name", name.as_deref(), MAX_NAME)?;
                (Choice::No, lacks, has.clone())
            }
            _ => return Err(Refusal::NotAVote.into()),
        };
        let view = self.state_for(&question).view();
        view.set(own.action.attributes()).or(Err(Refusal::VoteAddsAttribute))?;
        let (item, subject) = (own.action.item().map(str::to_owned), self.perspective().subject);
        if item.is_some() {
            self.try_out(std::slice::from_ref(&own))?;
        }
        let parts =
            parts.iter().filter(|part| question.conclusion.contains(part)).cloned().collect();
        let earlier =
            || self.journal().motions.poll(&question, subject).get(name)?.vote.reason.clone();
        let reason = reason.or_else(earlier).unwrap_or_default();
        let counterexample = item.is_some().then_some(own.action);
        let vote = Vote { name: name.into(), choice, parts, item, has, reason: None };
        self.explain(Cast { question, subject, vote, counterexample }, reason)
    }

    /// Stores a vote with this reason, which may be empty.
    pub fn explain(&mut self, mut cast: Cast, reason: String) -> Result<(), Error> {
        check_length("reason", Some(&reason), MAX_REASON)?;
        cast.vote.reason = Some(reason).filter(|reason| !reason.is_empty());
        self.record(Motion::Cast(cast.into()))
    }

    /// Stores a motion, unless it would change nothing.
    pub fn record(&mut self, motion: Motion) -> Result<(), Error> {
        let before = &self.journal().motions;
        let is_news = match &motion {
            Motion::Withdraw { .. } => !before.as_slice().is_empty(),
            other => !before.as_slice().contains(other),
        };
        if is_news { self.store(Record::Motion(motion)) } else { Ok(()) }
    }

    /// The counterexamples of all votes, on whatever question, that no answer has settled.
    pub fn objections(&self) -> Vec<Objection> {
        let motions = &self.journal().motions;
        let objection = |cast: &Cast| {
            let mut action = cast.counterexample.clone()?;
            let settled = self.settled(&cast.question, action.item()?);
            if let Action::Counterexample { lacks, .. } | Action::Witness { lacks, .. } =
                &mut action
            {
                lacks.retain(|own| !settled.contains(own));
            }
            let answer = Answer::repeating(&action, None)
                .filter(|_| cast.vote.parts.iter().any(|own| !settled.contains(own)))?;
            let entry = self
                .interpreter(Some(&cast.question))
                .entry(&answer, &Attribution::default())
                .ok()?;
            // It has lapsed if it is no counterexample any more, as when its premise is marked wrong.
            let stands = matches!(
                self.try_out(std::slice::from_ref(&entry)),
                Ok(_) | Err(Error::Conflict(_))
            );
            stands.then(|| Objection {
                cast: cast.clone(),
                is_set_aside: motions.is_set_aside(&cast.vote),
                entry,
            })
        };
        motions.casts(self.perspective().subject).filter_map(objection).collect()
    }

    /// What answers say that `item` truly lacks or need not have, on the table of `rule`.
    pub(super) fn settled(&self, rule: &Rule, item: &str) -> Vec<Attribute> {
        let known = &self.state_for(rule).known;
        let object =
            super::state::Who::of(&known.table, item).ok().and_then(|who| known.object(&who));
        object
            .map_or(Vec::new(), |own| known.view().names(&(&own.cells.lacks | &own.cells.excused)))
    }

    /// The answers with the votes that bear on them. They must have passed their own trial.
    /// It fails if they accept what an objection refutes, however many voted for that.
    pub(super) fn with_votes(&self, answers: &[Pending]) -> Result<Vec<Pending>, Error> {
        let (motions, perspective) = (&self.journal().motions, self.perspective());
        if perspective.proposing || motions.as_slice().is_empty() {
            return Ok(answers.into());
        }
        let accepts = answers.iter().any(|own| matches!(own.action, Action::Accept { .. }));
        let mut refuting = if accepts { self.objections() } else { Vec::new() };
        refuting.retain(|own| {
            let alone = std::slice::from_ref(&own.entry);
            matches!(self.try_out(&[alone, answers].concat()), Err(Error::Conflict(_)))
                && self.try_out(alone).is_ok()
        });
        if let Some(Objection { cast, .. }) = refuting.iter().find(|own| !own.is_set_aside) {
            let Vote { name, item, .. } = cast.vote.clone();
            return Err(Refusal::Objection { name, item: item.unwrap_or_default() }.into());
        }
        let with_votes = |answer: &Pending| {
            let (mut answer, action) = (answer.clone(), &answer.action);
            let question = match action {
                Action::Accept { rule } => answer.question.as_ref().or(Some(rule)),
                _ => answer.question.as_ref(),
            };
            let poll =
                question.map(|own| motions.poll(own, perspective.subject)).unwrap_or_default();
            answer.by.votes = poll.values().map(|cast| cast.vote.clone()).collect();
            for vote in refuting.iter().map(|own| &own.cast.vote) {
                let is_overruled = matches!(action, Action::Accept { rule } if meet(&rule.conclusion, &vote.parts));
                if is_overruled && !answer.by.votes.contains(vote) {
                    answer.by.votes.push(vote.clone());
                }
            }
            let has_found = |vote: &&Vote| {
                vote.item.is_some()
                    && vote.item.as_deref() == action.item()
                    && action.confirmed_absent().is_some_and(|lacks| meet(lacks, &vote.parts))
            };
            let votes = motions.casts(perspective.subject).map(|cast| &cast.vote);
            answer.by.origin =
                answer.by.origin.or(found_by(&Vec::from_iter(votes.filter(has_found))));
            answer
        };
        Ok(answers.iter().map(with_votes).collect())
    }
}
