//! Learning from examples: a scope from a few items, and a narrower premise for a refuted rule.

mod description;
mod features;
mod ranges;
mod ranking;
mod repair;
mod tree;

pub use description::{Branch, Condition, Description, Feature};
pub use features::{Emphasis, Lesson};
pub use ranges::ranges;
pub use repair::repair;

use crate::model::{Snapshot, SnapshotError};

/// No description fits the examples.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LearnError {
    /// No item is wanted.
    #[error("name at least one item that you want")]
    NothingWanted,
    /// A wanted and an unwanted item look the same.
    #[error("nothing that counts tells {0} from {1}. Drop one of them, or ignore fewer columns")]
    Alike(String, String),
    /// The data is damaged.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

/// Up to `limit` descriptions that select every wanted item and no unwanted one, the best first.
/// With unwanted items the first is a decision tree.
pub fn describe(
    snapshot: &Snapshot,
    lesson: &Lesson,
    limit: usize,
) -> Result<Vec<Description>, LearnError> {
    if lesson.wanted.is_empty() {
        return Err(LearnError::NothingWanted);
    }
    let learner = features::Learner::new(snapshot, lesson)?;
    let mut descriptions = Vec::new();
    if !lesson.unwanted.is_empty() {
        let covering = learner.rank(&[]).swap_remove(0);
        descriptions.push(learner.tree(&covering.literals)?);
    }
    let tree = descriptions.first().map(Description::items);
    let ranked = learner.rank(&lesson.unwanted).into_iter();
    let others = ranked.filter(|other| Some(&other.items) != tree.as_ref()).take(limit);
    descriptions
        .extend(others.map(|other| learner.chain(&other.literals, Some(other.probability))));
    descriptions.truncate(limit);
    Ok(descriptions)
}
