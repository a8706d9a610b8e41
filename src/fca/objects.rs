//! Dense sets of objects: the columns of a context.

use std::ops::{BitAndAssign, BitOrAssign, SubAssign};

use multiversion::multiversion;

use super::attributes::ones;

/// A set of object positions below a fixed bound, one bit each.
///
/// `&=`, `|=` and `-=` combine sets of the same bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ObjectSet {
    pub(super) words: Vec<u64>,
}

impl ObjectSet {
    /// No object, with room for positions below `bound`.
    pub fn empty(bound: usize) -> Self {
        Self { words: vec![0; bound.div_ceil(64)] }
    }

    /// Every position below `bound`.
    pub fn full(bound: usize) -> Self {
        let mut words = vec![u64::MAX; bound / 64];
        if !bound.is_multiple_of(64) {
            words.push((1 << (bound % 64)) - 1);
        }
        Self { words }
    }

    /// Whether `object` is a member.
    #[inline]
    pub fn contains(&self, object: usize) -> bool {
        self.words.get(object / 64).is_some_and(|word| word >> (object % 64) & 1 == 1)
    }

    /// Adds `object`, which must lie below the bound.
    #[inline]
    pub fn insert(&mut self, object: usize) {
        self.words[object / 64] |= 1 << (object % 64);
    }

    /// Removes `object`, which must lie below the bound.
    #[inline]
    pub fn remove(&mut self, object: usize) {
        self.words[object / 64] &= !(1 << (object % 64));
    }

    /// Whether the set has no member.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        count_outside(&self.words, &[], None)
    }

    /// Whether every member is also in `other`.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).all(|(a, b)| a & !b == 0)
    }

    /// How many objects are in this set and all of `others` but not in `outside`.
    pub fn count_shared(&self, others: &[&Self], outside: Option<&Self>) -> usize {
        count_outside(&self.words, others, outside)
    }

    /// The members in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        ones(&self.words)
    }
}

/// Works block by block, so that no intersection of a million objects is ever allocated.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512vpopcntdq+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn count_outside(first: &[u64], others: &[&ObjectSet], outside: Option<&ObjectSet>) -> usize {
    const BLOCK: usize = 128;
    let mut buffer = [0; BLOCK];
    let mut count = 0;
    for (index, words) in first.chunks(BLOCK).enumerate() {
        let block = &mut buffer[..words.len()];
        block.copy_from_slice(words);
        for other in others {
            block.iter_mut().zip(&other.words[index * BLOCK..]).for_each(|(a, b)| *a &= b);
        }
        if let Some(outside) = outside {
            block.iter_mut().zip(&outside.words[index * BLOCK..]).for_each(|(a, b)| *a &= !b);
        }
        count += block.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    }
    count
}

impl BitAndAssign<&ObjectSet> for ObjectSet {
    fn bitand_assign(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(a, b)| *a &= b);
    }
}

impl BitOrAssign<&ObjectSet> for ObjectSet {
    fn bitor_assign(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(a, b)| *a |= b);
    }
}

impl SubAssign<&ObjectSet> for ObjectSet {
    fn sub_assign(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(a, b)| *a &= !b);
    }
}
