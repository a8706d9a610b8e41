//! A context's distinct rows with their weights: what searches run on.
//!
//! Real data repeats itself, so this is often a tenth of the size of the context.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::attributes::ones;
use super::{Budget, ObjectSet, Stopped};

/// Distinct rows of `width` words each, in order of first appearance.
pub(super) struct Rows {
    pub width: usize,
    pub words: Vec<u64>,
    pub weights: Vec<u32>,
}

impl Rows {
    /// Bit `i` of a row stands for `columns[i]`.
    pub fn new(
        objects: usize,
        columns: &[&ObjectSet],
        width: usize,
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        // Transposing a band of objects at a time keeps the scattered writes in cache.
        const BAND: usize = 16;
        let hasher = DefaultHashBuilder::default();
        let mut seen = HashTable::<u32>::new();
        let (mut words, mut weights) = (Vec::<u64>::new(), Vec::<u32>::new());
        let mut band = vec![0; BAND * 64 * width];
        for start in (0..objects.div_ceil(64)).step_by(BAND) {
            let before = words.len();
            band.fill(0);
            for (bit, column) in columns.iter().enumerate() {
                let end = column.words.len().min(start + BAND);
                for object in ones(&column.words[start..end]) {
                    band[object * width + bit / 64] |= 1 << (bit % 64);
                }
            }
            for row in band.chunks_exact(width).take(objects - start * 64) {
                let stored = |&index: &u32| &words[index as usize * width..][..width];
                let hash = hasher.hash_one(row);
                if let Some(&index) = seen.find(hash, |index| stored(index).iter().eq(row)) {
                    weights[index as usize] += 1;
                } else {
                    seen.insert_unique(hash, weights.len() as u32, |i| hasher.hash_one(stored(i)));
                    words.extend_from_slice(row);
                    weights.push(1);
                }
            }
            // A search keeps a few copies of the rows.
            budget.spend(0, 0, 4 * size_of_val(&words[before..]))?;
        }
        Ok(Self { width, words, weights })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u64], u32)> {
        self.words.chunks_exact(self.width).zip(self.weights.iter().copied())
    }
}
