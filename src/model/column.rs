//! The cells of one attribute.

use roaring::RoaringBitmap;

/// The items that have an attribute, by key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// They have it.
    pub has: RoaringBitmap,
    /// They state "no value" for it, or a table says `?`. Having it takes precedence.
    pub no_value: RoaringBitmap,
}

impl Column {
    /// Adds the items of `other`.
    pub fn merge(&mut self, other: Self) {
        self.has |= other.has;
        self.no_value |= other.no_value;
    }

    /// The items that state "no value", or else those that have the attribute.
    pub(crate) fn part(&mut self, no_value: bool) -> &mut RoaringBitmap {
        if no_value { &mut self.no_value } else { &mut self.has }
    }
}

/// Keys in any order as a set. Sorting them first is far quicker than inserting each.
pub(crate) fn bitmap(mut keys: Vec<u32>) -> RoaringBitmap {
    keys.sort_unstable();
    keys.dedup();
    RoaringBitmap::from_sorted_iter(keys).expect("the keys are sorted")
}
