//! What else an item with some attributes should have.
//!
//! Three votes among its nearest neighbours, a kernel ridge regression on the closest of them, and
//! three pairwise confidences are combined log-linearly. `docs/performance.md` says how the weights
//! were fitted.

use std::sync::OnceLock;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::numeric::solve;
use super::sensitive::{is_sensitive, says_dead};
use crate::model::{Attribute, Item, ItemKey, Places, Snapshot, SnapshotError};

/// Larger data is sampled down to about this many items.
const ITEMS: usize = 100_000;
const NEIGHBOURS: usize = 200;
const REGRESSORS: usize = 48;
const RIDGE: f32 = 0.3;
/// How many attributes are scored in full.
const CANDIDATES: usize = 100;
/// The weight of each kind of evidence, and how it grows with the logarithm of the query's size.
const WEIGHTS: [(f32, f32); 7] = [
    (0.70, 0.15),
    (0.41, -0.03),
    (0.46, -0.08),
    (3.28, 1.63),
    (0.91, 0.52),
    (-1.28, -0.52),
    (0.23, -0.09),
];

/// An attribute that an item probably lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub attribute: Attribute,
    /// The chance that it is the one, if exactly one statement is missing.
    pub score: f32,
    /// The given attribute that most often comes with it: how often, out of how many items.
    pub rule: Option<(Attribute, u32, u32)>,
    /// The most similar item that has it.
    pub like: Option<Item>,
}

/// A snapshot, indexed for suggestions.
#[derive(Debug)]
pub struct Suggester {
    snapshot: Snapshot,
    attributes: Vec<Attribute>,
    indices: HashMap<Attribute, usize>,
    /// For each attribute, whether it is no type, and whether it may be suggested.
    plain: Vec<bool>,
    allowed: Vec<bool>,
    /// For each attribute, whether only the dead have it.
    deaths: Vec<bool>,
    /// Inverse document frequency: a rare attribute says more about an item.
    weights: Vec<f32>,
    columns: Vec<Vec<u32>>,
    keys: Vec<u32>,
    rows: Vec<Vec<u32>>,
    /// The total weight of each row.
    masses: Vec<f32>,
    /// For an attribute, once needed, how many items share it with each other.
    together: Vec<OnceLock<Vec<u32>>>,
}

/// The `count` rows of highest positive merit, best first.
fn best(merits: impl Iterator<Item = (f32, usize)>, count: usize) -> Vec<(f32, usize)> {
    // Positive floats order like their bits, and integers sort faster.
    let mut keys: Vec<_> = merits
        .filter(|merit| merit.0 > 0.0)
        .map(|(merit, row)| u64::from(!merit.to_bits()) << 32 | row as u64)
        .collect();
    if keys.len() > count {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    keys.sort_unstable();
    keys.into_iter().map(|key| (f32::from_bits(!(key >> 32) as u32), key as u32 as usize)).collect()
}

impl Suggester {
    /// Indexes every attribute. Types serve as evidence, and are never suggested.
    pub fn new(snapshot: &Snapshot, include_sensitive: bool) -> Result<Self, SnapshotError> {
        let mut keys: Vec<_> = snapshot.items().iter().collect();
        if keys.len() > ITEMS {
            // No endpoint has to draw the same sample, so the hash may be a quick one.
            let hash = |key: u32| xxhash_rust::xxh3::xxh3_64(&key.to_le_bytes());
            let bound = u64::MAX / keys.len() as u64 * ITEMS as u64;
            keys.retain(|&key| hash(key) <= bound);
        }
        let (attributes, kept): (Vec<_>, roaring::RoaringBitmap) =
            (snapshot.attributes().cloned().collect(), keys.iter().collect());
        let rows = Places::new(&kept);
        let column = |a: &Attribute| snapshot.holders_among(a, &rows);
        let columns: Vec<Vec<u32>> =
            attributes.par_iter().map(column).collect::<Result<_, SnapshotError>>()?;
        let weights: Vec<_> = columns
            .iter()
            .map(|column| ((keys.len() + 1) as f32 / (column.len() as f32 + 0.5)).ln())
            .collect();
        let mut rows = vec![Vec::new(); keys.len()];
        columns
            .iter()
            .zip(0..)
            .for_each(|(column, m)| column.iter().for_each(|&row| rows[row as usize].push(m)));
        Ok(Self {
            snapshot: snapshot.clone(),
            indices: attributes.iter().cloned().zip(0..).collect(),
            plain: attributes.iter().map(|a| !snapshot.is_type(a)).collect(),
            allowed: attributes
                .iter()
                .map(|a| !snapshot.is_type(a) && (include_sensitive || !is_sensitive(snapshot, a)))
                .collect(),
            deaths: attributes.iter().map(|a| says_dead(snapshot, a)).collect(),
            masses: rows
                .iter()
                .map(|row: &Vec<u32>| row.iter().map(|&m| weights[m as usize]).sum())
                .collect(),
            together: attributes.iter().map(|_| OnceLock::new()).collect(),
            attributes,
            weights,
            columns,
            keys,
            rows,
        })
    }

    /// How many items it learns from.
    pub fn items(&self) -> usize {
        self.keys.len()
    }

    /// For each attribute, the total weight of the given rows that have it.
    fn tally(&self, votes: impl Iterator<Item = (f32, usize)>) -> Vec<f32> {
        let mut sums = vec![0.0; self.attributes.len()];
        votes.for_each(|(vote, row)| self.rows[row].iter().for_each(|&m| sums[m as usize] += vote));
        sums
    }

    /// The same, as a share of all the weight.
    fn vote(&self, votes: impl Iterator<Item = (f32, usize)> + Clone) -> Vec<f32> {
        let total = votes.clone().map(|vote| vote.0).sum::<f32>().max(f32::MIN_POSITIVE);
        self.tally(votes.map(|(vote, row)| (vote / total, row)))
    }

    /// Unlike a vote, this does not count a family of near-identical neighbours many times.
    fn regress(&self, near: &[(f32, usize)]) -> Vec<f32> {
        let mut own = vec![0.0; self.attributes.len()];
        let mut system = vec![vec![0.0; near.len() + 1]; near.len()];
        for (i, &(similarity, a)) in near.iter().enumerate() {
            self.rows[a].iter().for_each(|&m| own[m as usize] = self.weights[m as usize]);
            for (j, &(_, b)) in near[..i].iter().enumerate() {
                let shared: f32 = self.rows[b].iter().map(|&m| own[m as usize]).sum();
                system[i][j] = shared * shared / (self.masses[a] * self.masses[b]);
                system[j][i] = system[i][j];
            }
            self.rows[a].iter().for_each(|&m| own[m as usize] = 0.0);
            (system[i][i], system[i][near.len()]) = (1.0 + RIDGE, similarity * similarity);
        }
        self.tally(solve(system).into_iter().zip(near.iter().map(|neighbour| neighbour.1)))
    }

    fn together(&self, m: usize) -> &[u32] {
        self.together[m].get_or_init(|| {
            self.tally(self.columns[m].iter().map(|&row| (1.0, row as usize)))
                .into_iter()
                .map(|n| n as u32)
                .collect()
        })
    }

    /// The `limit` likeliest attributes for something that has `given` and is known to be
    /// `without` others. Attributes that no item has are passed over.
    pub fn suggest(
        &self,
        given: &[Attribute],
        without: &[Attribute],
        limit: usize,
    ) -> Result<Vec<Suggestion>, SnapshotError> {
        let known = |list: &[Attribute]| {
            list.iter()
                .filter_map(|a| self.indices.get(a).copied())
                .collect::<std::collections::BTreeSet<_>>()
        };
        let has_died = given.iter().any(|attribute| says_dead(&self.snapshot, attribute));
        let (mut given, without) = (known(given), known(without));
        given.retain(|&m| !self.columns[m].is_empty());
        let mass: f32 = given.iter().map(|&m| self.weights[m]).sum();
        let mut shared = vec![0.0f32; self.rows.len()];
        given.iter().for_each(|&m| {
            self.columns[m].iter().for_each(|&row| shared[row as usize] += self.weights[m])
        });
        // A row with nothing beyond what is given has nothing to suggest.
        let extra = |row: usize| self.masses[row] - shared[row];
        let cosines: Vec<_> = (0..shared.len())
            .filter(|&row| shared[row] > 0.0 && extra(row) > 1e-3)
            .map(|row| (shared[row] / (self.masses[row] * mass).sqrt(), row))
            .collect();
        let near = best(cosines.iter().copied(), NEIGHBOURS);
        let covering = best(
            cosines.iter().map(|&(cosine, row)| (shared[row] / mass + 0.05 * cosine, row)),
            NEIGHBOURS,
        );
        let broad =
            self.vote(near.iter().map(|&(cosine, row)| ((cosine / near[0].0).powi(3), row)));
        let close = self.vote(
            near.iter().map(|&(cosine, row)| ((cosine / near[0].0).powi(8) / extra(row), row)),
        );
        let covered = self.vote(
            covering.iter().map(|&(_, row)| ((shared[row] / shared[covering[0].1]).powi(12), row)),
        );
        let regressed = self.regress(&near[..near.len().min(REGRESSORS)]);

        let (mut surest, mut mean) =
            (vec![0.0f32; self.attributes.len()], vec![0.0; self.attributes.len()]);
        let confidence = |a: usize, count: u32| count as f32 / (self.columns[a].len() + 2) as f32;
        for &a in &given {
            for ((surest, mean), &count) in surest.iter_mut().zip(&mut mean).zip(self.together(a)) {
                *surest = surest.max(confidence(a, count));
                *mean += confidence(a, count) / given.len() as f32;
            }
        }
        let frequency = |m: usize| self.columns[m].len() as f32 / self.rows.len() as f32;
        let open = (0..self.attributes.len()).filter(|m| {
            self.allowed[*m]
                && (has_died || !self.deaths[*m])
                && !given.contains(m)
                && !without.contains(m)
        });
        let candidates = best(
            open.map(|m| (if given.is_empty() { frequency(m) } else { broad[m] + surest[m] }, m)),
            CANDIDATES.max(limit),
        );
        let size = (given.len() as f32).ln() - 2.0;
        let mut absent = self.plain.clone();
        given.iter().for_each(|&m| absent[m] = false);
        let odds = |&(merit, m): &(f32, usize)| {
            // An attribute that nearly always comes with another that is absent too is less likely.
            let companions = self.together(m).iter().zip(&absent).enumerate();
            let unmet = companions
                .map(|(other, (&count, &absent))| if absent && other != m { count } else { 0 })
                .max();
            let evidence = [
                (broad[m] + 0.003).ln(),
                (close[m] + 0.003).ln(),
                (covered[m] + 0.003).ln(),
                regressed[m].clamp(0.0, 1.0),
                (surest[m] + 0.003).ln(),
                (mean[m] + 0.001).ln(),
                (1.003 - confidence(m, unmet.unwrap_or(0))).ln(),
            ];
            let log: f32 = evidence
                .iter()
                .zip(WEIGHTS)
                .map(|(x, (base, slope))| x * (base + slope * size))
                .sum();
            (if given.is_empty() { merit } else { log.exp() }, m)
        };
        let scored: Vec<_> = candidates.iter().map(odds).collect();
        let total: f32 = scored.iter().map(|entry| entry.0).sum();
        let explain = |(odds, m): (f32, usize)| {
            let premise =
                best(given.iter().map(|&a| (confidence(a, self.together(a)[m]), a)), 1).pop();
            let like = near
                .iter()
                .find(|neighbour| self.rows[neighbour.1].binary_search(&(m as u32)).is_ok());
            Ok(Suggestion {
                attribute: self.attributes[m].clone(),
                score: odds / total,
                rule: premise.map(|(_, a)| {
                    (self.attributes[a].clone(), self.together(a)[m], self.columns[a].len() as u32)
                }),
                like: like
                    .map(|neighbour| self.snapshot.item(ItemKey(self.keys[neighbour.1])))
                    .transpose()?,
            })
        };
        best(scored.into_iter(), limit).into_iter().map(explain).collect()
    }
}
