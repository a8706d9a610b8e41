//! What a decision rests on, so that an undo reopens only the decisions that it must.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::BitOrAssign;

use smallvec::SmallVec;

use super::fact::Who;
use crate::model::AnswerNumber;

#[derive(Clone, Debug, Default)]
pub struct Grounds {
    /// The rules, skips and mutes that it used.
    pub answers: SmallVec<[AnswerNumber; 2]>,
    /// The witnesses whose confirmed absences it used.
    pub(super) lacking: Witnesses,
    /// The witnesses that it used in any other way, as by a chain of rules.
    pub(super) others: Witnesses,
}

impl Grounds {
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops repeated answers, before it is kept.
    pub fn tidy(&mut self) {
        self.answers.sort_unstable();
        self.answers.dedup();
    }
}

/// Some witnesses, with a bit for each. Witnesses share bits, which costs only needless work.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Witnesses(u128);

impl Witnesses {
    pub const ALL: Self = Self(u128::MAX);

    pub fn of(witness: &Who) -> Self {
        Self(1 << (BuildHasherDefault::<DefaultHasher>::new().hash_one(witness) % 128))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOrAssign for Witnesses {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
