//! Three kinds of number that must never be taken for each other.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a snapshot calls an item: its Q-number, or its row in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemKey(pub u32);

/// The place of an item in one view's context, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position(u32);

impl Position {
    /// The position of the context's object with this index.
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its index in the context.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The place of an answer in its exploration, from 1.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct AnswerNumber(pub usize);

impl AnswerNumber {
    /// Its place from 0. The number 0, which a user may type, lies beyond every log.
    pub(crate) fn index(self) -> usize {
        self.0.wrapping_sub(1)
    }

    pub(crate) fn sorted(numbers: impl Iterator<Item = Self>) -> Vec<Self> {
        Vec::from_iter(std::collections::BTreeSet::from_iter(numbers))
    }
}

impl std::fmt::Display for AnswerNumber {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
