//! What speaks for each attribute that a set of attributes may lack.

use super::index::Index;
use super::network::{SIGNS, Signs};
use crate::analysis::numeric::{invert, solve};

const NEIGHBOURS: usize = 200;
/// How many of the nearest neighbours the kernel regression uses.
const REGRESSORS: usize = 48;
/// How many of the given attributes, and how many candidates, the local regression uses.
const TERMS: usize = 60;

/// Rows or attributes, each after its merit or its weight.
pub(super) type Ranked = Vec<(f32, usize)>;

/// The `count` entries of highest positive merit, best first.
pub(super) fn best(merits: impl Iterator<Item = (f32, usize)>, count: usize) -> Ranked {
    // Positive floats order like their bits, and integers sort faster.
    let positive = merits.filter(|&(merit, _)| merit > 0.0);
    let mut keys =
        Vec::from_iter(positive.map(|(merit, row)| u64::from(!merit.to_bits()) << 32 | row as u64));
    if keys.len() > count {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    keys.sort_unstable();
    keys.into_iter().map(|key| (f32::from_bits(!(key >> 32) as u32), key as u32 as usize)).collect()
}

/// The same rows with new weights, which `weight` makes from each merit and row.
fn weighted(rows: &Ranked, weight: impl Fn(f32, usize) -> f32) -> Ranked {
    rows.iter().map(|&(merit, row)| (weight(merit, row), row)).collect()
}

/// Some attributes, and how every row compares with them.
pub(super) struct Query<'a> {
    index: &'a Index,
    /// The rarest first. Some item has each.
    given: &'a [usize],
    /// For each row, the weight of the given attributes that it has, and how many plain ones those are.
    shared: Vec<(f32, f32)>,
    /// The rows that have some given attribute and some other, each with its cosine.
    similar: Ranked,
    /// The most similar of them.
    pub near: Ranked,
    /// For each attribute, its share among those, and its best and mean confidence by one given attribute.
    broad: Vec<f32>,
    surest: Vec<f32>,
    mean: Vec<f32>,
}

impl<'a> Query<'a> {
    pub fn new(index: &'a Index, given: &'a [usize]) -> Self {
        let (mut shared, zeros) =
            (vec![(0.0, 0.0); index.rows.len()], vec![0.0f32; index.attributes.len()]);
        let (mut surest, mut mean) = (zeros.clone(), zeros);
        for &a in given {
            for &row in &index.columns[a] {
                shared[row as usize].0 += index.weights[a];
                shared[row as usize].1 += f32::from(index.is_plain[a]);
            }
            for ((surest, mean), &count) in surest.iter_mut().zip(&mut mean).zip(index.together(a))
            {
                *surest = surest.max(index.confidence(a, count));
                *mean += index.confidence(a, count) / given.len() as f32;
            }
        }
        let mut query = Self {
            index,
            given,
            shared,
            similar: Vec::new(),
            near: Vec::new(),
            broad: Vec::new(),
            surest,
            mean,
        };
        let mass = query.mass();
        let rows = (0..index.rows.len())
            .filter(|&row| query.shared[row].0 > 0.0 && query.extra(row) > 1e-3);
        query.similar = rows
            .map(|row| (query.shared[row].0 / (index.masses[row] * mass).sqrt(), row))
            .collect();
        query.near = best(query.similar.iter().copied(), NEIGHBOURS);
        query.broad = query.vote(&query.nearest(3));
        query
    }

    fn mass(&self) -> f32 {
        self.given.iter().map(|&m| self.index.weights[m]).sum()
    }

    /// The weight of what a row has beyond the given attributes.
    fn extra(&self, row: usize) -> f32 {
        self.index.masses[row] - self.shared[row].0
    }

    /// The nearest rows, weighted by a power of their cosine relative to the best.
    fn nearest(&self, power: i32) -> Ranked {
        weighted(&self.near, |cosine, _| (cosine / self.near[0].0).powi(power))
    }

    /// The similar rows of highest `merit`, which gets each cosine and row.
    fn best_by(&self, count: usize, merit: impl Fn(f32, usize) -> f32) -> Ranked {
        best(self.similar.iter().map(|&(cosine, row)| (merit(cosine, row), row)), count)
    }

    /// For each attribute, the total weight of the rows that have it.
    fn tally(&self, rows: &Ranked) -> Vec<f32> {
        let mut sums = vec![0.0; self.index.attributes.len()];
        rows.iter().for_each(|&(weight, row)| self.index.row(row).for_each(|m| sums[m] += weight));
        sums
    }

    /// The same, as a share of all the weight.
    fn vote(&self, rows: &Ranked) -> Vec<f32> {
        let total = rows.iter().map(|&(weight, _)| weight).sum::<f32>().max(f32::MIN_POSITIVE);
        self.tally(&weighted(rows, |weight, _| weight / total))
    }

    /// For each two of `attributes`, the total weight of the rows that have both.
    fn tally_pairs(&self, rows: &Ranked, attributes: &[usize]) -> Vec<Vec<f32>> {
        let mut places = vec![None; self.index.attributes.len()];
        attributes.iter().zip(0u32..).for_each(|(&m, place)| places[m] = Some(place));
        let (mut sums, mut held) =
            (vec![vec![0.0; attributes.len()]; attributes.len()], Vec::new());
        for &(weight, row) in rows {
            held.clear();
            held.extend(self.index.row(row).filter_map(|m| Some(places[m]? as usize)));
            held.iter().for_each(|&a| held.iter().for_each(|&b| sums[a][b] += weight));
        }
        sums
    }

    /// A vote of the rows that differ from the given attributes in the fewest plain ones.
    fn vote_by_distance(&self) -> Vec<f32> {
        let given = self.given.iter().filter(|&&m| self.index.is_plain[m]).count() as f32;
        let beyond = |row: usize| self.index.degrees[row] - self.shared[row].1;
        let distance = |row: usize| given - self.shared[row].1 + beyond(row);
        let rows = self.best_by(NEIGHBOURS / 2, |cosine, row| 1.0 / (2.0 + distance(row) - cosine));
        self.vote(&weighted(&rows, |_, row| {
            (distance(rows[0].1) - distance(row)).exp() / beyond(row).max(1.0)
        }))
    }

    /// A vote in which what a row shares counts for it, and what it has besides counts a little against it.
    fn vote_by_overlap(&self) -> Vec<f32> {
        let overlap = |row: usize| self.shared[row].0 - 0.35 * self.extra(row);
        let mass = self.mass();
        let rows = self.best_by(NEIGHBOURS, |_, row| 1.0 / (1.0 + mass - overlap(row)));
        self.vote(&weighted(&rows, |_, row| (0.5 * (overlap(row) - overlap(rows[0].1))).exp()))
    }

    /// A kernel ridge regression. Unlike a vote, it does not count near-identical neighbours many times.
    fn regress_on_rows(&self) -> Vec<f32> {
        let (index, near) = (self.index, &self.near[..self.near.len().min(REGRESSORS)]);
        let mut weights = vec![0.0; index.attributes.len()];
        let mut system = vec![vec![0.0; near.len() + 1]; near.len()];
        for (i, &(cosine, a)) in near.iter().enumerate() {
            index.row(a).for_each(|m| weights[m] = index.weights[m]);
            for (j, &(_, b)) in near[..i].iter().enumerate() {
                let shared: f32 = index.row(b).map(|m| weights[m]).sum();
                system[i][j] = shared * shared / (index.masses[a] * index.masses[b]);
                system[j][i] = system[i][j];
            }
            index.row(a).for_each(|m| weights[m] = 0.0);
            (system[i][i], system[i][near.len()]) = (1.3, cosine * cosine);
        }
        self.tally(&solve(system).into_iter().zip(near.iter().map(|&(_, row)| row)).collect())
    }

    /// A ridge regression of each candidate on the other attributes, mostly among `rows`. One inverse
    /// gives all the regressions, as in Steck's EASE (2019).
    fn regress_on_attributes(&self, rows: &Ranked, candidates: &[usize]) -> Vec<f32> {
        let given = self.given.len().min(TERMS);
        let terms = [&self.given[..given], &candidates[..candidates.len().min(TERMS)]].concat();
        let mut products = self.tally_pairs(rows, &terms);
        for (place, (sums, &m)) in products.iter_mut().zip(&terms).enumerate() {
            let together = self.index.together(m);
            let everywhere = 100.0 / self.index.rows.len() as f32;
            sums.iter_mut()
                .zip(&terms)
                .for_each(|(sum, &other)| *sum += everywhere * together[other] as f32);
            sums[place] += 2.0;
        }
        let inverse = invert(products);
        (given..terms.len())
            .map(|m| -inverse[m][..given].iter().sum::<f32>() / inverse[m][m])
            .collect()
    }

    /// A first guess at how likely the attribute is, by which candidates are chosen.
    pub fn merit(&self, m: usize) -> f32 {
        self.broad[m] + self.surest[m]
    }

    /// The signs for each candidate. They come in the order of their merit.
    pub fn signs(&self, candidates: &[usize]) -> Vec<Signs> {
        let (index, mass) = (self.index, self.mass());
        let covering =
            self.best_by(NEIGHBOURS, |cosine, row| self.shared[row].0 / mass + 0.05 * cosine);
        let coverage = |row: usize| self.shared[row].0 / self.shared[covering[0].1].0;
        let votes = [
            self.vote(&weighted(&self.nearest(8), |weight, row| weight / self.extra(row))),
            self.vote(&weighted(&covering, |_, row| coverage(row).powi(12))),
            self.vote_by_distance(),
            self.vote_by_overlap(),
        ];
        let local =
            [self.nearest(2), weighted(&covering, |_, row| 0.5 * coverage(row).powi(2))].concat();
        let (by_rows, by_attributes) =
            (self.regress_on_rows(), self.regress_on_attributes(&local, candidates));
        let (pairs, mut is_absent) =
            (self.tally_pairs(&self.nearest(3), candidates), index.is_plain.clone());
        self.given.iter().for_each(|&m| is_absent[m] = false);
        let log = |share: f32| (share + 0.003).ln();
        let signs = |(place, &m): (usize, &usize)| -> [f32; SIGNS] {
            // An attribute is less likely if it nearly always comes with another that is absent too.
            is_absent[m] = false;
            let companions = index.together(m).iter().zip(&is_absent);
            let companion =
                companions.map(|(&count, &is_absent)| count * u32::from(is_absent)).max();
            is_absent[m] = true;
            let near_companions =
                pairs[place].iter().enumerate().filter(|&(other, _)| other != place);
            let near_companion = near_companions.fold(0.0, |most, (_, sum)| sum.max(most));
            [
                log(self.broad[m]),
                log(votes[0][m]),
                log(votes[1][m]),
                log(votes[2][m]),
                log(votes[3][m]),
                by_rows[m].clamp(0.0, 1.0),
                by_attributes.get(place).map_or(0.0, |own| own.clamp(-1.0, 2.0)),
                log(self.surest[m]),
                (self.mean[m] + 0.001).ln(),
                log(1.0 - index.confidence(m, companion.unwrap_or(0))),
                log(1.0 - near_companion / (pairs[place][place] + 0.3)),
                (index.frequency(m) + 1e-4).ln(),
                (self.given.len() as f32).ln(),
                self.near.first().map_or(0.0, |&(cosine, _)| cosine),
            ]
        };
        candidates.iter().enumerate().map(signs).collect()
    }
}
