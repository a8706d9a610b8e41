//! Attribute sets of a width fixed at compile time, for the innermost loops.

use std::ops::{BitAnd, BitOr, Not, Sub};

use super::attributes::ones;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bits<const W: usize>(pub [u64; W]);

impl<const W: usize> Bits<W> {
    pub const EMPTY: Self = Self([0; W]);

    /// The attributes below `bound`.
    #[inline(always)]
    pub fn below(bound: usize) -> Self {
        Self(std::array::from_fn(|word| match bound.saturating_sub(word * 64) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        }))
    }

    #[inline(always)]
    pub fn only(attribute: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == attribute / 64) << (attribute % 64)))
    }

    #[inline(always)]
    pub fn contains(&self, attribute: usize) -> bool {
        self.0[attribute / 64 % W] >> (attribute % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn last(self) -> Option<usize> {
        let word = self.0.iter().rposition(|&word| word != 0)?;
        Some(word * 64 + self.0[word].ilog2() as usize)
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        ones(&self.0)
    }
}

macro_rules! wordwise {
    ($operator:ident, $method:ident, |$a:ident, $b:ident| $word:expr) => {
        impl<const W: usize> $operator for Bits<W> {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for (word, $b) in self.0.iter_mut().zip(other.0) {
                    let $a = *word;
                    *word = $word;
                }
                self
            }
        }
    };
}

wordwise!(BitAnd, bitand, |a, b| a & b);
wordwise!(BitOr, bitor, |a, b| a | b);
wordwise!(Sub, sub, |a, b| a & !b);

impl<const W: usize> Not for Bits<W> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self([u64::MAX; W]) - self
    }
}
