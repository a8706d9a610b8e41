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

/// Visits the keys of a bitmap in Roaring's portable format: <https://github.com/RoaringBitmap/RoaringFormatSpec>.
///
/// Wikidata's ids fall into two thousand containers, and a rare attribute has a key or two in each.
/// Unpacking those would take an allocation for every few keys.
pub(super) fn visit_serialized(bytes: &[u8], mut visit: impl FnMut(u32)) -> Option<()> {
    const WITH_RUNS: u16 = 12347;
    let number = |own: &[u8]| u16::from_le_bytes([own[0], own[1]]);
    let (cookie, rest) = bytes.split_at_checked(4)?;
    let (count, are_runs, rest) = if number(cookie) == WITH_RUNS {
        let count = usize::from(number(&cookie[2..])) + 1;
        rest.split_at_checked(count.div_ceil(8)).map(|(flags, rest)| (count, flags, rest))?
    } else {
        rest.split_first_chunk()
            .map(|(count, rest)| (u32::from_le_bytes(*count) as usize, &[][..], rest))?
    };
    let (containers, rest) = rest.split_at_checked(count.checked_mul(4)?)?;
    let mut rest = rest.get(if are_runs.is_empty() || count >= 4 { 4 * count } else { 0 }..)?;
    for (place, container) in containers.chunks_exact(4).enumerate() {
        let (high, length) =
            (u32::from(number(container)) << 16, usize::from(number(&container[2..])) + 1);
        if are_runs.get(place / 8).is_some_and(|flags| flags >> (place % 8) & 1 == 1) {
            let runs = usize::from(number(rest.split_off(..2)?));
            for run in rest.split_off(..4 * runs)?.chunks_exact(4) {
                let first = u32::from(number(run));
                (first..=first + u32::from(number(&run[2..]))).for_each(|low| visit(high | low));
            }
        } else if length <= 4096 {
            rest.split_off(..2 * length)?
                .chunks_exact(2)
                .for_each(|own| visit(high | u32::from(number(own))));
        } else {
            for (word, first) in rest.split_off(..8192)?.as_chunks().0.iter().zip((0..).step_by(64))
            {
                let mut bits = u64::from_le_bytes(*word);
                while bits != 0 {
                    visit(high | (first + bits.trailing_zeros()));
                    bits &= bits - 1;
                }
            }
        }
    }
    Some(())
}

/// The place of each key of a set, for looking up millions of keys that ascend.
pub(crate) struct Places {
    /// For each run of 64 keys that has any: which are in the set, and the place of the first.
    runs: hashbrown::HashMap<u32, (u64, u32)>,
    /// One bit for each run. Most keys end here, in a table small enough for a cache.
    occupied: Vec<u64>,
}

impl Places {
    pub fn new(keys: &RoaringBitmap) -> Self {
        let (mut runs, mut occupied) = (
            hashbrown::HashMap::new(),
            vec![0; keys.max().map_or(0, |last| last as usize / 4096 + 1)],
        );
        for (key, place) in keys.iter().zip(0u32..) {
            runs.entry(key / 64).or_insert((0u64, place)).0 |= 1 << (key % 64);
            occupied[key as usize / 4096] |= 1 << (key / 64 % 64);
        }
        Self { runs, occupied }
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<u32> {
        (self.occupied.get(key as usize / 4096)? >> (key / 64 % 64) & 1 == 1).then_some(())?;
        let (&(bits, first), bit) = (self.runs.get(&(key / 64))?, 1u64 << (key % 64));
        (bits & bit != 0).then(|| first + (bits & (bit - 1)).count_ones())
    }
}

#[test]
fn serialized_keys_and_their_places_match_the_bitmap() {
    let mut rng = fastrand::Rng::with_seed(21);
    for _ in 0..60 {
        let mut keys = RoaringBitmap::new();
        for high in Vec::from_iter((0..rng.u8(..7)).map(|_| rng.u32(..2000) << 16)) {
            match rng.u8(..3) {
                0 => _ = keys.insert_range(high + rng.u32(..9)..high + rng.u32(9..70_000)),
                kind => keys.extend(
                    (0..if kind == 1 { 20 } else { 6000 }).map(|_| high | rng.u32(..65536)),
                ),
            }
        }
        let (bytes, places, mut seen) =
            (super::format::pack_bitmap(keys.clone()), Places::new(&keys), Vec::new());
        assert_eq!(visit_serialized(&bytes, |key| seen.push(key)), Some(()));
        assert_eq!(seen, Vec::from_iter(&keys));
        assert_eq!(visit_serialized(&bytes[..bytes.len() - 1], drop), None);
        for key in seen.iter().step_by(97).flat_map(|key| [*key, key + 1]) {
            assert_eq!(places.get(key), keys.contains(key).then(|| keys.rank(key) as u32 - 1));
        }
    }
}
