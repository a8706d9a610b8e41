//! Sets of attribute indices.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use smallvec::SmallVec;

/// A set of attribute indices. `|`, `&` and `-` are union, intersection and difference.
///
/// It has no fixed width, so sets stay comparable when an exploration gains attributes.
/// Sets order by size, then by their members.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct AttributeSet {
    // Never ends in a zero word, so equal sets are equal in memory.
    words: SmallVec<[u64; 2]>,
}

impl AttributeSet {
    /// The empty set.
    pub const fn new() -> Self {
        Self { words: SmallVec::new_const() }
    }

    /// All indices below `end`.
    pub(crate) fn below(end: usize) -> Self {
        let mut words = SmallVec::from_elem(u64::MAX, end / 64);
        words.extend((!end.is_multiple_of(64)).then(|| (1 << (end % 64)) - 1));
        Self { words }
    }

    fn trim(&mut self) {
        while self.words.last() == Some(&0) {
            self.words.pop();
        }
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether the set has no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether `attribute` is a member.
    #[inline]
    pub fn contains(&self, attribute: usize) -> bool {
        self.words.get(attribute / 64).is_some_and(|word| word >> (attribute % 64) & 1 == 1)
    }

    /// Adds `attribute`.
    #[inline]
    pub fn insert(&mut self, attribute: usize) {
        if self.words.len() <= attribute / 64 {
            self.words.resize(attribute / 64 + 1, 0);
        }
        self.words[attribute / 64] |= 1 << (attribute % 64);
    }

    /// Removes `attribute`.
    #[inline]
    pub fn remove(&mut self, attribute: usize) {
        if let Some(word) = self.words.get_mut(attribute / 64) {
            *word &= !(1 << (attribute % 64));
            self.trim();
        }
    }

    /// A copy with `attribute` added.
    pub fn with(&self, attribute: usize) -> Self {
        let mut set = self.clone();
        set.insert(attribute);
        set
    }

    /// A copy with `attribute` removed.
    pub fn without(&self, attribute: usize) -> Self {
        let mut set = self.clone();
        set.remove(attribute);
        set
    }

    /// Whether every member is also in `other`.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.words.len() <= other.words.len()
            && self.words.iter().zip(&other.words).all(|(a, b)| a & !b == 0)
    }

    /// Whether the two sets share a member.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).any(|(a, b)| a & b != 0)
    }

    /// The lowest member.
    pub fn first(&self) -> Option<usize> {
        self.iter().next()
    }

    /// The members in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        ones(&self.words)
    }
}

/// The positions of the set bits, ascending.
#[inline(always)]
pub(super) fn ones(words: &[u64]) -> impl Iterator<Item = usize> + Clone + '_ {
    let (mut next, mut word) = (0, 0u64);
    std::iter::from_fn(move || {
        while word == 0 {
            word = *words.get(next)?;
            next += 1;
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some((next - 1) * 64 + bit)
    })
}

impl Clone for AttributeSet {
    // The derived clone goes through an iterator, and sets are cloned in every closure.
    #[inline]
    fn clone(&self) -> Self {
        Self { words: SmallVec::from_slice(&self.words) }
    }
}

impl BitOrAssign<&AttributeSet> for AttributeSet {
    #[inline]
    fn bitor_assign(&mut self, other: &Self) {
        if self.words.len() < other.words.len() {
            self.words.resize(other.words.len(), 0);
        }
        self.words.iter_mut().zip(&other.words).for_each(|(a, b)| *a |= b);
    }
}

impl SubAssign<&AttributeSet> for AttributeSet {
    #[inline]
    fn sub_assign(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(a, b)| *a &= !b);
        self.trim();
    }
}

impl BitOr for &AttributeSet {
    type Output = AttributeSet;
    #[inline]
    fn bitor(self, other: Self) -> AttributeSet {
        let mut set = self.clone();
        set |= other;
        set
    }
}

impl Sub for &AttributeSet {
    type Output = AttributeSet;
    #[inline]
    fn sub(self, other: Self) -> AttributeSet {
        let mut set = self.clone();
        set -= other;
        set
    }
}

impl BitAnd for &AttributeSet {
    type Output = AttributeSet;
    fn bitand(self, other: Self) -> AttributeSet {
        self - &(self - other)
    }
}

impl Ord for AttributeSet {
    fn cmp(&self, other: &Self) -> Ordering {
        // Of two sets of one size, the first has the lowest attribute on which they differ.
        let differing = || self.words.iter().zip(&other.words).find(|(a, b)| a != b);
        self.len().cmp(&other.len()).then_with(|| {
            differing().map_or(Ordering::Equal, |(a, b)| b.reverse_bits().cmp(&a.reverse_bits()))
        })
    }
}

impl PartialOrd for AttributeSet {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromIterator<usize> for AttributeSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = usize>>(attributes: I) -> Self {
        let mut set = Self::new();
        attributes.into_iter().for_each(|attribute| set.insert(attribute));
        set
    }
}

impl<const N: usize> From<[usize; N]> for AttributeSet {
    fn from(attributes: [usize; N]) -> Self {
        attributes.into_iter().collect()
    }
}

impl fmt::Debug for AttributeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_an_ordered_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut draw = || -> BTreeSet<usize> {
                (0..rng.usize(0..5)).map(|_| rng.usize(0..8) * 31).collect()
            };
            let (a, b) = (draw(), draw());
            let set = |s: &BTreeSet<usize>| s.iter().copied().collect::<AttributeSet>();
            assert_eq!(&set(&a) | &set(&b), set(&(&a | &b)));
            assert_eq!(&set(&a) & &set(&b), set(&(&a & &b)));
            assert_eq!(&set(&a) - &set(&b), set(&(&a - &b)));
            assert_eq!(set(&a).is_subset(&set(&b)), a.is_subset(&b));
            assert_eq!(set(&a).meets(&set(&b)), !a.is_disjoint(&b));
            assert_eq!(set(&a).cmp(&set(&b)), (a.len(), &a).cmp(&(b.len(), &b)));
            assert!(set(&a).iter().eq(a.iter().copied()));
        }
    }
}
