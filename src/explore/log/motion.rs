//! What happens in a room before the host answers: votes, and what the host does with them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::entry::{Action, Choice, Subject, Vote, meet};
use crate::model::{Attribute, Rule};

/// A vote, with the question that it was cast on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cast {
    pub question: Rule,
    pub subject: Subject,
    pub vote: Vote,
    /// The counterexample that the vote names, as it would be stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Action>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Motion {
    /// It replaces that person's vote on that question.
    Cast(Box<Cast>),
    /// Someone has left. Their votes go, but a counterexample is evidence whoever found it.
    Withdraw {
        name: String,
    },
    Reveal {
        question: Rule,
        subject: Subject,
    },
    /// The host holds that the item is merely incomplete in these parts.
    SetAside {
        item: String,
        parts: Vec<Attribute>,
    },
    /// The host takes that back.
    Restore {
        item: String,
        parts: Vec<Attribute>,
    },
}

/// The motions that no later one has cancelled, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Motions(Vec<Motion>);

impl Motion {
    fn cancels(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Cast(new), Self::Cast(old)) => {
                (&new.vote.name, &new.question, new.subject)
                    == (&old.vote.name, &old.question, old.subject)
            }
            (Self::Withdraw { name }, Self::Cast(old)) => {
                old.vote.name == *name && old.counterexample.is_none()
            }
            (Self::Restore { item, parts }, Self::SetAside { item: old, parts: aside }) => {
                item == old && meet(parts, aside)
            }
            _ => self == earlier,
        }
    }
}

impl Motions {
    pub fn apply(&mut self, motion: Motion) {
        // A changed vote keeps its place, so that no list moves under the host's pointer.
        let place = self.0.iter().position(|earlier| motion.cancels(earlier));
        self.0.retain(|earlier| !motion.cancels(earlier));
        if !matches!(motion, Motion::Withdraw { .. } | Motion::Restore { .. }) {
            self.0.insert(place.unwrap_or(self.0.len()), motion);
        }
    }

    pub fn as_slice(&self) -> &[Motion] {
        &self.0
    }

    pub fn casts(&self, subject: Subject) -> impl Iterator<Item = &Cast> {
        self.0.iter().filter_map(move |motion| match motion {
            Motion::Cast(cast) if cast.subject == subject => Some(&**cast),
            _ => None,
        })
    }

    /// Each person's vote on `question`. A no to some of its parts counts until they vote again,
    /// though it was cast on a card with other parts beside them.
    pub fn poll(&self, question: &Rule, subject: Subject) -> BTreeMap<&str, &Cast> {
        let (own, others): (Vec<_>, Vec<_>) = self
            .casts(subject)
            .filter(|cast| cast.question.premise == question.premise)
            .partition(|cast| cast.question == *question);
        let is_against = |cast: &&Cast| {
            cast.vote.choice == Choice::No && meet(&cast.vote.parts, &question.conclusion)
        };
        let mut poll = BTreeMap::new();
        poll.extend(
            others.into_iter().filter(is_against).chain(own).map(|cast| (&*cast.vote.name, cast)),
        );
        poll
    }

    pub fn is_revealed(&self, question: &Rule, subject: Subject) -> bool {
        self.0.contains(&Motion::Reveal { question: question.clone(), subject })
    }

    /// Whether the host has overruled the counterexample of `vote`, from whoever gave it.
    pub fn is_set_aside(&self, vote: &Vote) -> bool {
        let covers = |part: &Attribute| {
            self.0.iter().any(|motion| matches!(motion, Motion::SetAside { item, parts } if Some(item) == vote.item.as_ref() && parts.contains(part)))
        };
        vote.item.is_some() && vote.parts.iter().all(covers)
    }
}
