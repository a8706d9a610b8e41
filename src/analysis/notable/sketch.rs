//! A few thousand items for each attribute, with their rows: enough to weigh any rule, however
//! large the data. An attribute that fewer items have is held whole.
//!
//! Every sample takes the items of lowest hash. So samples overlap as far as they can, and the
//! items with several attributes are fairly sampled by the rarest of those.

use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use roaring::{MultiOps, RoaringBitmap};

use super::richness::{Richness, Split};
use crate::analysis::numeric::sorted_by_key;
use crate::fca::{AttributeSet, ObjectSet};
use crate::model::{Attribute, Places, Rule, Snapshot, SnapshotError};

const SAMPLE: u64 = 4096;

#[derive(Debug)]
pub struct Sketch {
    attributes: Vec<Attribute>,
    indices: HashMap<Attribute, usize>,
    is_type: Vec<bool>,
    /// For each attribute, whether it counts towards an item's richness.
    is_counted: Vec<bool>,
    /// For each attribute, and last for all items: how many there are, and the rows of the sample.
    samples: Vec<(u64, Vec<u32>)>,
    /// Where each row starts in `cells`.
    starts: Vec<usize>,
    /// Twice an attribute's index, plus one if the item states no value. Each row ascends.
    cells: Vec<u32>,
    /// For each type, and each cell that many rows hold, those rows. It spares most searches in `cells`.
    frequent: Vec<Option<ObjectSet>>,
    /// For each attribute, whether any row states no value for it.
    states_no_value: Vec<bool>,
    /// How many counted attributes each row has in the whole data.
    degrees: Vec<u16>,
    most: usize,
    models: Mutex<Models>,
}

/// The models that were fitted so far, by type and conclusion.
type Models = HashMap<(Option<usize>, usize), Arc<Richness>>;

/// What the sampled items with one premise have.
pub struct Profile {
    /// How many items each of them stands for.
    pub weight: f64,
    pub splits: Vec<(usize, Split)>,
}

fn sample(items: &RoaringBitmap) -> RoaringBitmap {
    let limit = (u64::MAX / items.len().max(1)).saturating_mul(SAMPLE);
    let is_drawn = |key: &u32| xxhash_rust::xxh3::xxh3_64(&key.to_le_bytes()) <= limit;
    if items.len() <= SAMPLE { items.clone() } else { items.iter().filter(is_drawn).collect() }
}

impl Sketch {
    pub fn new(snapshot: &Snapshot, attributes: Vec<Attribute>) -> Result<Self, SnapshotError> {
        let indices: HashMap<_, _> = attributes.iter().cloned().zip(0..).collect();
        // A value or a qualifier only says more about a property that is counted already.
        let counts = |own: &Attribute| {
            !snapshot.is_type(own)
                && snapshot.alternatives(own).is_none()
                && !own.implied().iter().any(|general| snapshot.records(general))
        };
        let columns =
            attributes.par_iter().map(|own| snapshot.column(own)).collect::<Result<Vec<_>, _>>()?;
        let extents =
            Vec::from_iter(columns.iter().map(|column| &column.has).chain([snapshot.items()]));
        let drawn: Vec<_> = extents.par_iter().map(|items| sample(items)).collect();
        let kept = drawn.iter().union();
        let (places, count) = (Places::new(&kept), kept.len() as usize);
        let rows = |items: &RoaringBitmap| {
            let mut rows = Vec::new();
            items.iter().for_each(|key| rows.extend(places.get(key)));
            rows
        };
        let lists: Vec<_> = columns
            .par_iter()
            .flat_map_iter(|column| [rows(&column.has), rows(&column.no_value)])
            .collect();
        let others = Vec::from_iter(
            snapshot.attributes().filter(|&own| !indices.contains_key(own) && counts(own)),
        );
        let others = others
            .par_iter()
            .map(|own| snapshot.holders_among(own, &places))
            .collect::<Result<Vec<_>, _>>()?;
        let (is_counted, mut degrees) =
            (Vec::from_iter(attributes.iter().map(counts)), vec![0u16; count]);
        for &row in (0..attributes.len())
            .filter(|&m| is_counted[m])
            .map(|m| &lists[2 * m])
            .chain(&others)
            .flatten()
        {
            degrees[row as usize] = degrees[row as usize].saturating_add(1);
        }
        let held =
            lists.iter().zip(0..).flat_map(|(rows, cell)| rows.iter().map(move |&row| (row, cell)));
        let (starts, cells) = sorted_by_key(count, held);
        let is_type = Vec::from_iter(attributes.iter().map(|own| snapshot.is_type(own)));
        let column = |(cell, rows): (usize, &Vec<u32>)| {
            // Every attribute is weighed within every type, so those are looked up most of all.
            let is_frequent = rows.len() * 128 >= count || is_type[cell / 2] && !rows.is_empty();
            let mut column = is_frequent.then(|| ObjectSet::empty(count))?;
            rows.iter().for_each(|&row| column.insert(row as usize));
            Some(column)
        };
        Ok(Self {
            samples: extents
                .par_iter()
                .zip(&drawn)
                .map(|(all, own)| (all.len(), rows(own)))
                .collect(),
            most: degrees.iter().copied().max().unwrap_or(0).into(),
            models: Mutex::default(),
            attributes,
            indices,
            is_counted,
            starts,
            cells,
            frequent: lists.par_iter().enumerate().map(column).collect(),
            is_type,
            states_no_value: lists.iter().skip(1).step_by(2).map(|rows| !rows.is_empty()).collect(),
            degrees,
        })
    }

    /// A sketch that can weigh these rules.
    pub fn of_rules<'a>(
        snapshot: &Snapshot,
        rules: impl IntoIterator<Item = &'a Rule>,
    ) -> Result<Self, SnapshotError> {
        Self::new(snapshot, Attribute::distinct(rules.into_iter().flat_map(Rule::attributes)))
    }

    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    pub(super) fn is_type(&self, m: usize) -> bool {
        self.is_type[m]
    }

    /// The indices of `attributes`, if the sketch has them all.
    pub(super) fn set<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Option<AttributeSet> {
        attributes.into_iter().map(|own| self.indices.get(own).copied()).collect()
    }

    fn row(&self, row: u32) -> &[u32] {
        &self.cells[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    fn holds(&self, row: u32, cell: usize) -> bool {
        match &self.frequent[cell] {
            Some(rows) => rows.contains(row as usize),
            None => self.row(row).binary_search(&(cell as u32)).is_ok(),
        }
    }

    /// A fair sample of the rows with `premise`, and how many items each stands for.
    fn rows(&self, premise: &AttributeSet) -> (Vec<u32>, f64) {
        let rarest =
            premise.iter().min_by_key(|&m| self.samples[m].0).unwrap_or(self.attributes.len());
        let ((size, rows), others) = (&self.samples[rarest], premise.without(rarest));
        let fitting =
            rows.iter().copied().filter(|&row| others.iter().all(|m| self.holds(row, 2 * m)));
        (fitting.collect(), *size as f64 / rows.len().max(1) as f64)
    }

    fn other_degree(&self, row: u32, m: usize) -> usize {
        usize::from(self.degrees[row as usize]) - usize::from(self.is_counted[m])
    }

    /// Splits the items with `premise` by each attribute that `wanted` accepts. That gets the
    /// attribute, its estimated support and its confidence.
    pub(super) fn profile(
        &self,
        premise: &AttributeSet,
        mut wanted: impl FnMut(usize, f64, f64) -> bool,
    ) -> Profile {
        let ((rows, weight), mut all) = (self.rows(premise), Split::new(self.most + 1));
        let mut counts = vec![0u32; 2 * self.attributes.len()];
        // Rows lie far apart. In loops this short, the processor fetches many of them at once.
        rows.iter().for_each(|&row| all.lacks[usize::from(self.degrees[row as usize])] += 1.0);
        let cells = Vec::from_iter(rows.iter().map(|&row| self.row(row))).concat();
        cells.into_iter().for_each(|cell| counts[cell as usize] += 1);
        let (mut splits, mut places) = (Vec::new(), vec![usize::MAX; self.attributes.len()]);
        for (m, &[has, no_value]) in counts.as_chunks().0.iter().enumerate() {
            let (has, decided) = (f64::from(has), rows.len() as f64 - f64::from(no_value));
            if decided > 0.0 && !premise.contains(m) && wanted(m, has * weight, has / decided) {
                places[m] = splits.len();
                splits.push((m, all.clone()));
            }
        }
        for &row in if splits.is_empty() { &[][..] } else { &rows } {
            for &cell in self.row(row) {
                let Some((m, split)) = splits.get_mut(places[cell as usize / 2]) else { continue };
                split.lacks[usize::from(self.degrees[row as usize])] -= 1.0;
                if cell.is_multiple_of(2) {
                    split.has[self.other_degree(row, *m)] += 1.0;
                }
            }
        }
        Profile { weight, splits }
    }

    /// The model for `m`, among all items or those of one type.
    pub(super) fn model(&self, within: Option<usize>, m: usize) -> Arc<Richness> {
        let models = || self.models.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = models().get(&(within, m)) {
            return model.clone();
        }
        let (scope, mut split) = (AttributeSet::from_iter(within), Split::new(self.most + 1));
        let ((holders, own_weight), (all, weight)) = (self.rows(&scope.with(m)), self.rows(&scope));
        holders.into_iter().for_each(|row| split.has[self.other_degree(row, m)] += own_weight);
        for row in all.into_iter().filter(|&row| {
            !(self.holds(row, 2 * m) || self.states_no_value[m] && self.holds(row, 2 * m + 1))
        }) {
            split.lacks[usize::from(self.degrees[row as usize])] += weight;
        }
        let model = Arc::new(Richness::fit(&split));
        models().insert((within, m), model.clone());
        model
    }

    /// The type within which a rule with this premise is weighed, if it narrows a type.
    pub(super) fn scope(&self, premise: &AttributeSet) -> Option<usize> {
        premise.iter().find(|&m| self.is_type[m] && premise.len() > 1)
    }

    /// For each attribute of the conclusion, the share of the items with the premise that richness
    /// alone would leave without it. It is empty without a premise, or without items.
    pub fn expected(&self, rule: &Rule) -> Vec<f64> {
        let shares = || {
            let (premise, wanted) = (
                self.set(&rule.premise).filter(|own| !own.is_empty())?,
                HashSet::<&Attribute>::from_iter(&rule.conclusion),
            );
            let splits =
                self.profile(&premise, |m, _, _| wanted.contains(&self.attributes[m])).splits;
            let share = |attribute: &Attribute| {
                let (m, split) = splits.iter().find(|own| self.attributes[own.0] == *attribute)?;
                Some(
                    self.model(self.scope(&premise), *m).expected(split)
                        / (split.supporting() + split.refuting()),
                )
            };
            rule.conclusion.iter().map(share).collect::<Option<_>>()
        };
        shares().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profiles_match_plain_counts() {
        let mut rng = fastrand::Rng::with_seed(12);
        for items in [1, 50, 700, 30_000] {
            let rows = Vec::from_iter((0..items).map(|_| {
                [9, 5, 5, 2, 1].map(|share| {
                    if rng.u8(..10) < share {
                        "1"
                    } else if rng.u8(..9) == 0 {
                        "?"
                    } else {
                        "0"
                    }
                })
            }));
            let lines =
                rows.iter().enumerate().map(|(name, row)| format!("g{name},{}\n", row.join(",")));
            let text = format!(",a,b,c,d,e\n{}", String::from_iter(lines));
            let data = crate::source::table::read(
                "t".as_ref(),
                text.as_bytes(),
                Some(crate::source::table::Layout::Cross),
            )
            .unwrap();
            let sketch = Sketch::new(&data, data.attributes().take(4).cloned().collect()).unwrap();
            for premise in [AttributeSet::new(), [0].into(), [1, 3].into()] {
                let Profile { weight, splits } = sketch.profile(&premise, |_, _, _| true);
                for (m, split) in splits {
                    let mut plain = Split::new(6);
                    for row in rows
                        .iter()
                        .filter(|row| premise.iter().all(|own| row[own] == "1") && row[m] != "?")
                    {
                        let others = (0..5).filter(|&own| own != m && row[own] == "1").count();
                        (if row[m] == "1" { &mut plain.has } else { &mut plain.lacks })[others] +=
                            1.0;
                    }
                    let is_close = |(sampled, all): (&f64, &f64)| {
                        (sampled * weight - all).abs() <= 5.0 * (all * (weight - 1.0)).sqrt()
                    };
                    assert!(
                        split
                            .has
                            .iter()
                            .zip(&plain.has)
                            .chain(split.lacks.iter().zip(&plain.lacks))
                            .all(is_close),
                        "{split:?} {plain:?}"
                    );
                }
            }
        }
    }
}
