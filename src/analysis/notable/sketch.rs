//! A few thousand items for each attribute, with their rows: enough to weigh any rule, however
//! large the data. An attribute that fewer items have is held whole.
//!
//! Every sample takes the items of lowest hash. So samples overlap as far as they can, and the
//! items with several attributes are fairly sampled by the rarest of those.

use std::sync::{Arc, Mutex};

use super::cells::Cells;
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::richness::{Richness, Split};
use crate::fca::AttributeSet;
use crate::model::lock;
use crate::model::{Attribute, Places, Rule, Snapshot, SnapshotError, bitmap};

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
    /// A cell is twice an attribute's index, plus one if the item states no value.
    cells: Cells,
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

/// The test by which a key joins the sample of this many items.
fn draw(items: u64) -> impl Fn(u32) -> bool {
    let limit = (u64::MAX / items.max(1)).saturating_mul(SAMPLE);
    move |key| items <= SAMPLE || xxhash_rust::xxh3::xxh3_64(&key.to_le_bytes()) <= limit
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
        let samples = attributes.par_iter().map(|own| snapshot.drawn_holders(own, draw));
        let mut samples = samples.collect::<Result<Vec<_>, _>>()?;
        let (all, is_drawn) = (snapshot.items(), draw(snapshot.items().len()));
        samples.push((all.len(), all.iter().filter(|&key| is_drawn(key)).collect()));
        let kept = bitmap(samples.iter().flat_map(|(_, keys)| keys).copied().collect());
        let (places, count) = (Places::new(&kept), kept.len() as usize);
        samples
            .par_iter_mut()
            .for_each(|(_, keys)| *keys = keys.iter().filter_map(|&key| places.get(key)).collect());
        let columns = attributes.par_iter().with_max_len(4).flat_map_iter(|own| {
            [snapshot.holders_among(own, &places), snapshot.without_value_among(own, &places)]
        });
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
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
            .map(|m| &columns[2 * m])
            .chain(&others)
            .flatten()
        {
            degrees[row as usize] = degrees[row as usize].saturating_add(1);
        }
        let is_type = Vec::from_iter(attributes.iter().map(|own| snapshot.is_type(own)));
        Ok(Self {
            samples,
            // Every attribute is weighed within every type.
            cells: Cells::new(count, columns, |cell| is_type[cell / 2]),
            most: degrees.iter().copied().max().unwrap_or(0).into(),
            models: Mutex::default(),
            attributes,
            indices,
            is_counted,
            is_type,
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

    /// A fair sample of the rows with `premise`, and how many items each stands for.
    fn rows(&self, premise: &AttributeSet) -> (Vec<u32>, f64) {
        let rarest =
            premise.iter().min_by_key(|&m| self.samples[m].0).unwrap_or(self.attributes.len());
        let ((size, rows), others) = (&self.samples[rarest], premise.without(rarest));
        let fitting = others.iter().fold(rows.clone(), |rows, m| self.cells.holding(&rows, 2 * m));
        (fitting, *size as f64 / rows.len().max(1) as f64)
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
        let cells = Vec::from_iter(rows.iter().map(|&row| self.cells.row(row))).concat();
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
            for &cell in self.cells.row(row) {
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
        let models = || lock(&self.models);
        if let Some(model) = models().get(&(within, m)) {
            return model.clone();
        }
        let (scope, mut split) = (AttributeSet::from_iter(within), Split::new(self.most + 1));
        let ((holders, own_weight), (all, weight)) = (self.rows(&scope.with(m)), self.rows(&scope));
        holders.into_iter().for_each(|row| split.has[self.other_degree(row, m)] += own_weight);
        let (mut lacking, degree) =
            (vec![0u32; self.most + 1], |row: u32| usize::from(self.degrees[row as usize]));
        all.iter().for_each(|&row| lacking[degree(row)] += 1);
        for cell in [2 * m, 2 * m + 1] {
            self.cells.holding(&all, cell).into_iter().for_each(|row| lacking[degree(row)] -= 1);
        }
        split.lacks = lacking.into_iter().map(|count| f64::from(count) * weight).collect();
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
        for items in [1, 50, 700, 40_000] {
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
