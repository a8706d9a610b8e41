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
    let bytes = keys.iter().max().map_or(0, |&last| last as usize / 8 + 1);
    // Where the keys lie close enough, setting a bit for each is quicker still.
    if bytes < 4 * keys.len() && !keys.is_sorted() {
        let mut bits = vec![0u8; bytes];
        keys.into_iter().for_each(|key| bits[key as usize / 8] |= 1 << (key % 8));
        return RoaringBitmap::from_lsb0_bytes(0, &bits);
    }
    keys.sort_unstable();
    keys.dedup();
    RoaringBitmap::from_sorted_iter(keys).expect("the keys are sorted")
}

#[test]
fn keys_in_any_order_give_the_same_bitmap() {
    let mut rng = fastrand::Rng::with_seed(23);
    // A container changes its form above 4,096 keys.
    for count in [0, 1, 9, 4095, 4096, 4097, 30_000] {
        for step in [1, 3, 16, 1000] {
            let mut keys = Vec::from_iter((0..count).chain(0..count / 2).map(|key| key * step));
            rng.shuffle(&mut keys);
            let (quick, plain) = (bitmap(keys.clone()), RoaringBitmap::from_iter(keys));
            assert_eq!(quick, plain);
            assert_eq!(super::section::pack_bitmap(quick), super::section::pack_bitmap(plain));
        }
    }
}
