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
            assert_eq!(super::format::pack_bitmap(quick), super::format::pack_bitmap(plain));
        }
    }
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

/// The members of a set among 64 numbers in a row, and how many members lie before those.
#[derive(Clone, Copy, Default)]
struct Run {
    members: u64,
    before: u32,
}

impl Run {
    #[inline]
    fn place(self, number: u32) -> Option<u32> {
        let bit = 1u64 << (number % 64);
        (self.members & bit != 0).then(|| self.before + (self.members & (bit - 1)).count_ones())
    }
}

/// The place of each key of a set, for looking up millions of keys that ascend.
pub(crate) struct Places {
    /// The runs of keys that have any member.
    runs: Vec<Run>,
    /// Which runs those are. Most other keys end here, in a table small enough for a cache.
    occupied: Vec<Run>,
}

impl Places {
    pub fn new(keys: &RoaringBitmap) -> Self {
        let length = keys.max().map_or(0, |last| last as usize / 4096 + 1);
        let (mut runs, mut occupied) = (Vec::<Run>::new(), vec![Run::default(); length]);
        for (key, place) in keys.iter().zip(0u32..) {
            let group = &mut occupied[key as usize / 4096];
            if group.members == 0 {
                group.before = runs.len() as u32;
            }
            if group.place(key / 64).is_none() {
                group.members |= 1 << (key / 64 % 64);
                runs.push(Run { members: 0, before: place });
            }
            let last = runs.len() - 1;
            runs[last].members |= 1 << (key % 64);
        }
        Self { runs, occupied }
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<u32> {
        self.runs[self.occupied.get(key as usize / 4096)?.place(key / 64)? as usize].place(key)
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
