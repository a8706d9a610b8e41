//! The list of answers, and which of them are in force.

use std::sync::Arc;

use super::entry::{Action, Entry, Pending, Subject};
use crate::model::{AnswerNumber, Attribute};

/// How one process looks at the log. It is not stored, so a file always opens on its confirmed
/// rules between attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Perspective {
    pub subject: Subject,
    /// An assistant's answers are proposals. It sees those as if they stood, so that its questions move on.
    pub proposing: bool,
    /// Whether it is about the table of pairs, which rules with `?v` need, rather than that of items.
    pub on_pairs: bool,
}

impl Perspective {
    pub fn turned(self) -> Self {
        Self { subject: self.subject.other(), ..self }
    }
}

/// An answer that stays in the log without effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspension {
    pub answer: AnswerNumber,
    /// The id or name of the item on which it fails, unless that is anonymous.
    pub item: Option<String>,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    LeftScope,
    NoLongerHas(Vec<Attribute>),
    NowHas(Vec<Attribute>),
    /// By the accepted rules, an item with these attributes cannot lack that one.
    RulesApply(Vec<Attribute>, Attribute),
}

/// Every answer ever given, oldest first. Copies share their entries.
#[derive(Clone, Debug, Default)]
pub struct Log(Vec<Arc<Entry>>);

impl Log {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Entry> + ExactSizeIterator {
        self.0.iter().map(Arc::as_ref)
    }

    pub fn get(&self, number: AnswerNumber) -> Option<&Entry> {
        self.0.get(number.index()).map(Arc::as_ref)
    }

    /// The log as it was after `count` answers.
    pub fn prefix(&self, count: usize) -> Self {
        Self(self.0[..count].to_vec())
    }

    pub fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.0.extend(entries.into_iter().map(Arc::new));
    }

    /// The entries that `answers` would become.
    pub fn number(&self, answers: &[Pending], perspective: Perspective) -> Vec<Entry> {
        let (time, subject) = (jiff::Timestamp::now(), perspective.subject);
        let entry = |(Pending { action, question, by }, number)| {
            // Taking back a proposal needs no review.
            let proposed = perspective.proposing && !matches!(action, Action::Undo { .. });
            Entry { number: AnswerNumber(number), action, question, by, time, proposed, subject }
        };
        answers.iter().cloned().zip(self.len() + 1..).map(entry).collect()
    }

    /// The entries that no later one has undone, confirmed or rejected, unless that was undone too.
    fn unsettled(&self) -> impl Iterator<Item = &Entry> {
        let mut settled = vec![false; self.len()];
        for (index, entry) in self.iter().enumerate().rev() {
            let earlier = match entry.action {
                Action::Undo { undoes: number } | Action::Reject { proposal: number } => {
                    Some(number)
                }
                _ => entry.by.confirms,
            };
            if let Some(number) = earlier.filter(|number| !settled[index] && number.index() < index)
            {
                settled[number.index()] = true;
            }
        }
        self.iter().zip(settled).filter_map(|(entry, is_settled)| (!is_settled).then_some(entry))
    }

    /// The answers that are in force, oldest first.
    pub fn in_force(&self, perspective: Perspective, suspended: &[Suspension]) -> Vec<&Entry> {
        let suspended: hashbrown::HashSet<_> = suspended.iter().map(|own| own.answer).collect();
        let counts = |entry: &&Entry| {
            entry.subject == perspective.subject
                && (perspective.proposing || !entry.proposed)
                && !matches!(entry.action, Action::Undo { .. } | Action::Lost)
                && !suspended.contains(&entry.number)
        };
        self.unsettled().filter(counts).collect()
    }

    /// Those of them that bear on the perspective's table.
    pub fn on_table(&self, perspective: Perspective, suspended: &[Suspension]) -> Vec<&Entry> {
        let mut entries = self.in_force(perspective, suspended);
        entries.retain(|entry| entry.action.bears_on(perspective.on_pairs));
        entries
    }

    /// The proposals that nobody has confirmed or rejected, oldest first.
    pub fn proposals(&self, subject: Subject) -> Vec<&Entry> {
        self.unsettled().filter(|entry| entry.proposed && entry.subject == subject).collect()
    }

    /// The entries that can lead to another question. For a person, proposals and their withdrawal cannot.
    pub fn moves(&self, perspective: Perspective) -> impl DoubleEndedIterator<Item = &Entry> {
        self.iter().filter(move |entry| match entry.action {
            _ if perspective.proposing => true,
            Action::Undo { undoes } => self.get(undoes).is_none_or(|undone| !undone.proposed),
            _ => !entry.proposed,
        })
    }
}
