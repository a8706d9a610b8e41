//! Finding the places of many ascending keys among others.

use roaring::RoaringBitmap;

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

/// The places in `all` of those of `keys` that it has. Both ascend.
pub(crate) fn places_in(
    all: &[u32],
    keys: impl IntoIterator<Item = u32>,
    mut visit: impl FnMut(usize),
) {
    let mut at = 0;
    keys.into_iter().for_each(|key| {
        // The next key is near the last, so the search gallops from there.
        let (rest, mut reach) = (&all[at..], 1);
        while reach < rest.len() && rest[reach - 1] < key {
            reach *= 2;
        }
        at += rest[..reach.min(rest.len())].partition_point(|&other| other < key);
        if all.get(at) == Some(&key) {
            visit(at);
            at += 1;
        }
    });
}

#[test]
fn galloping_finds_what_a_search_finds() {
    let mut rng = fastrand::Rng::with_seed(4);
    for (many, few) in [(0, 5), (5, 0), (1, 9), (900, 30), (30, 900), (500, 500)] {
        let [all, keys] = [many, few].map(|count| {
            Vec::from_iter(RoaringBitmap::from_iter((0..count).map(|_| rng.u32(..1000))))
        });
        let mut found = Vec::new();
        places_in(&all, keys.iter().copied(), |place| found.push(place));
        assert_eq!(
            found,
            Vec::from_iter(keys.iter().filter_map(|key| all.binary_search(key).ok()))
        );
    }
}
