//! What a decision rests on, so that an undo reopens only the decisions that it must.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use smallvec::SmallVec;

use super::fact::Who;
use crate::model::AnswerNumber;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grounds {
    /// The rules, skips and mutes that it used.
    pub answers: SmallVec<[AnswerNumber; 2]>,
    /// One bit for each witness that it used. Witnesses share bits, which costs only needless work.
    witnesses: [u64; 2],
}

fn bit(witness: &Who) -> (usize, u64) {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(witness);
    (hash as usize / 64 % 2, 1 << (hash % 64))
}

impl Grounds {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn rely_on(&mut self, witness: &Who) {
        let (word, bit) = bit(witness);
        self.witnesses[word] |= bit;
    }

    /// In a closed world any item of the data may be the witness.
    pub fn rely_on_all_witnesses(&mut self) {
        self.witnesses = [u64::MAX; 2];
    }

    pub fn may_rely_on(&self, witness: &Who) -> bool {
        let (word, bit) = bit(witness);
        self.witnesses[word] & bit != 0
    }

    /// Drops repeated answers, before it is kept.
    pub fn tidy(&mut self) {
        self.answers.sort_unstable();
        self.answers.dedup();
    }
}
