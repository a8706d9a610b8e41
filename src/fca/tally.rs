//! Columns over weighted rows, for counting many attribute sets quickly.

use super::attributes::ones;
use super::rows::Rows;
use super::{Budget, ObjectSet, Stopped};

/// Columns whose bits carry weights.
///
/// A row of weight 5 appears once among the rows that count 1 and once among those that count 4.
/// All bits of a word count the same, so a weighted count is a popcount and a shift.
pub(super) struct Tally {
    /// For each word of a column, the logarithm of what its bits count.
    shifts: Vec<u64>,
    /// The columns one after another, then one that holds every row.
    words: Vec<u64>,
    columns: usize,
}

impl Tally {
    pub fn new(objects: usize, columns: &[&ObjectSet], budget: &Budget) -> Result<Self, Stopped> {
        let rows = Rows::new(objects, columns, columns.len().div_ceil(64).max(1), budget)?;
        let mut sizes = [0; 32];
        for &weight in &rows.weights {
            ones(&[weight.into()]).for_each(|shift| sizes[shift] += 1);
        }
        let (mut tally, mut next) = Self::blank(columns.len(), sizes);
        let length = tally.length();
        for (row, weight) in rows.iter() {
            for shift in ones(&[weight.into()]) {
                let bit = next[shift];
                next[shift] += 1;
                for column in ones(row).chain([columns.len()]) {
                    tally.words[column * length + bit / 64] |= 1 << (bit % 64);
                }
            }
        }
        Ok(tally)
    }

    /// Room for `sizes[shift]` rows of each weight, and the bit at which each weight starts.
    fn blank(columns: usize, sizes: [usize; 32]) -> (Self, [usize; 32]) {
        let mut shifts = Vec::new();
        let starts = std::array::from_fn(|shift| {
            let start = shifts.len();
            shifts.resize(start + sizes[shift].div_ceil(64), shift as u64);
            start * 64
        });
        // Whole vectors spare the counting loops their scalar tails.
        shifts.resize(shifts.len().max(1).next_multiple_of(8), 0);
        let words = vec![0; (columns + 1) * shifts.len()];
        (Self { shifts, words, columns }, starts)
    }

    /// The number of words in a column.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.shifts.len()
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> &[u64] {
        &self.words[column * self.length()..][..self.length()]
    }

    /// The column that holds every row.
    #[inline(always)]
    pub fn all(&self) -> &[u64] {
        self.column(self.columns)
    }

    /// The total weight of the rows in both `a` and `b`.
    #[inline(always)]
    pub fn count(&self, a: &[u64], b: &[u64]) -> u64 {
        let words = a.iter().zip(b).zip(&self.shifts);
        words.map(|((a, b), shift)| u64::from((a & b).count_ones()) << shift).sum()
    }

    /// The given columns, over only the rows in `extent`.
    #[inline(always)]
    pub fn project(&self, extent: &[u64], columns: &[usize]) -> Self {
        let mut sizes = [0; 32];
        for (word, &shift) in extent.iter().zip(&self.shifts) {
            sizes[shift as usize] += word.count_ones() as usize;
        }
        let (mut tally, mut next) = Self::blank(columns.len(), sizes);
        let mut places = Vec::new();
        for (index, (&mask, &shift)) in extent.iter().zip(&self.shifts).enumerate() {
            if mask != 0 {
                places.push((index, mask, next[shift as usize]));
                next[shift as usize] += mask.count_ones() as usize;
            }
        }
        let length = tally.length();
        let sources = columns.iter().map(|&column| self.column(column)).chain([extent]);
        for (source, target) in sources.zip(tally.words.chunks_exact_mut(length)) {
            for &(index, mask, start) in &places {
                for bit in ones(&[source[index] & mask]) {
                    let place = start + (mask & ((1 << bit) - 1)).count_ones() as usize;
                    target[place / 64] |= 1 << (place % 64);
                }
            }
        }
        tally
    }
}

/// Sets `target` to the intersection of `a` and `b`.
#[inline(always)]
pub(super) fn intersect(target: &mut [u64], a: &[u64], b: &[u64]) {
    target.iter_mut().zip(a).zip(b).for_each(|((target, a), b)| *target = a & b);
}
