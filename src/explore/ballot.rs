//! A room's votes on the current question. They advise the host, who alone commits an answer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::error::refuse;
use super::exploration::Pending;
use super::{Action, Answer, Attribution, Entry, Error, Exploration};
use crate::model::{Attribute, Rule};

/// What someone thinks of a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// It holds.
    Yes,
    /// It does not.
    No,
    /// They cannot tell.
    Unsure,
}

/// One person's vote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    /// Who cast it.
    pub name: String,
    /// What they think.
    pub choice: Choice,
    /// The part of the conclusion that they think so of.
    pub parts: Vec<Attribute>,
    /// The id or name of their counterexample, which passed every check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    /// What that counterexample has, if they described it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub has: Vec<Attribute>,
    /// Their reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Entry {
    /// The votes that the answer went against.
    pub fn dissent(&self) -> impl Iterator<Item = &Vote> {
        self.by.votes.iter().filter(|vote| {
            let meets = |decided: &[Attribute]| vote.parts.iter().any(|a| decided.contains(a));
            match (&self.action, vote.choice) {
                (Action::Accept { rule }, Choice::No) => meets(&rule.conclusion),
                (
                    Action::Counterexample { lacks, .. } | Action::Witness { lacks, .. },
                    Choice::Yes,
                ) => meets(lacks),
                (Action::Skip { rule }, _) => vote.item.is_some() && meets(&rule.conclusion),
                _ => false,
            }
        })
    }
}

const MAX_NAME: usize = 100;
/// How many earlier questions keep their votes, in case an undo brings them back.
const REMEMBERED: usize = 50;

/// The votes on the current question.
#[derive(Clone, Debug, Default)]
pub struct Ballot {
    question: Option<Rule>,
    votes: BTreeMap<String, Vote>,
    /// The counterexamples that the host has not set aside, by who proposed them.
    objections: BTreeMap<String, Answer>,
    /// The items that the host has set aside.
    overruled: Vec<String>,
    revealed: bool,
    earlier: Vec<Ballot>,
}

impl Ballot {
    /// Moves on to `question`. Counterexamples that refute it too come along.
    pub fn follow(&mut self, exploration: &mut Exploration, question: Option<&Rule>) {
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

    /// The vote that `name` has cast.
    pub fn vote(&self, name: &str) -> Option<&Vote> {
        self.votes.get(name)
    }

    /// All votes, once they are revealed.
    pub fn revealed(&self) -> Option<impl Iterator<Item = &Vote>> {
        self.revealed.then(|| self.votes.values())
    }

    /// Shows the votes to everyone. They can still be changed.
    pub fn reveal(&mut self) {
        self.revealed = true;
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
        exploration: &mut Exploration,
        name: &str,
        answer: &Answer,
        reason: Option<String>,
    ) -> Result<(), Error> {
        if !matches!(
            answer,
            Answer::Accept { .. } | Answer::Counterexample { .. } | Answer::Skip { .. }
        ) {
            return refuse("a vote is yes, no or unsure");
        }
        let (action, claim) = exploration.interpret(answer)?;
        let (choice, parts) = match &action {
            Action::Accept { rule } => (Choice::Yes, rule.conclusion.clone()),
            Action::Counterexample { lacks, .. } | Action::Witness { lacks, .. } => {
                (Choice::No, lacks.clone())
            }
            other => (Choice::Unsure, other.attributes().cloned().collect()),
        };
        let Some(question) = claim.filter(|claim| Some(claim) == self.question.as_ref()) else {
            return refuse("vote on the question that is being asked");
        };
        if action.attributes().any(|attribute| exploration.view.index(attribute).is_none()) {
            return refuse("a vote can name only the attributes under exploration");
        }
        let item = action.item().map(str::to_owned);
        let has = if let Action::Witness { name: Some(_), has, .. } = &action {
            has.clone()
        } else {
            Vec::new()
        };
        if matches!(&action, Action::Witness { name: Some(own), .. } if own.chars().count() > MAX_NAME)
        {
            return refuse(format!("a name may have {MAX_NAME} characters at most. Shorten it"));
        }
        // Spelt out, so that it means the same under the next question.
        let objection = item
            .as_ref()
            .filter(|item| !self.overruled.contains(item))
            .and_then(|_| action.spelt_out(None));
        if item.is_some() {
            exploration.check(vec![(action, Some(question.clone()), Attribution::default())])?;
        }
        self.objections.remove(name);
        self.objections.extend(objection.map(|objection| (name.into(), objection)));
        let parts = parts.into_iter().filter(|a| question.conclusion.contains(a)).collect();

        self.votes
            .insert(name.into(), Vote { name: name.into(), choice, parts, item, has, reason });
        Ok(())
    }

    /// The votes to store with the host's `answer`. It fails if the answer would accept what a
    /// counterexample refutes, however many voted for it.
    pub fn admit(
        &self,
        exploration: &mut Exploration,
        answer: &Answer,
    ) -> Result<Vec<Vote>, Error> {
        let votes = || self.votes.values().cloned().collect();
        match answer {
            _ if self.votes.is_empty() => return Ok(Vec::new()),
            Answer::Counterexample { .. } | Answer::Skip { .. } => return Ok(votes()),
            Answer::Accept { .. } | Answer::Confirm { .. } => {}
            _ => return Ok(Vec::new()),
        }
        let pending = |(action, claim)| -> Pending { (action, claim, Attribution::default()) };
        let own = pending(exploration.interpret(answer)?);
        exploration.check(vec![own.clone()])?;
        for (name, objection) in &self.objections {
            // One that no longer passes, as after an exception for its item, has lapsed.
            let Ok(objection) = exploration.interpret(objection).map(pending) else { continue };
            if exploration.check(vec![objection.clone()]).is_ok()
                && exploration.check(vec![objection, own.clone()]).is_err()
            {
                return refuse(match self.revealed {
                    true => format!("the counterexample from {name} outweighs any majority. Commit it, or set it aside"),
                    false => "someone has a counterexample, which outweighs any majority. Reveal the votes".into(),
                });
            }
        }
        let is_asked =
            |rule: &Rule| self.question.iter().any(|asked| asked.premise == rule.premise);
        Ok(if matches!(&own.0, Action::Accept { rule } if is_asked(rule)) {
            votes()
        } else {
            Vec::new()
        })
    }
}
