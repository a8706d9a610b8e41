//! The features that the examples have, each with its prior cost.

use rayon::prelude::*;
use roaring::{MultiOps, RoaringBitmap};

use super::{Branch, Condition, Description, Feature};
use crate::model::{Attribute, ItemId, Snapshot, SnapshotError, reachable};

/// A column, for all examples or for one. A property covers its values and qualifiers too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Emphasis {
    pub column: Attribute,
    /// The key of the one example that is meant.
    pub example: Option<u32>,
}

/// Examples, and what their teacher says about the columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lesson {
    /// The keys of the items to select.
    pub wanted: Vec<u32>,
    /// The keys of those to leave out.
    pub unwanted: Vec<u32>,
    /// Columns that are tested wherever they help.
    pub important: Vec<Emphasis>,
    /// Columns that may not decide.
    pub ignored: Vec<Emphasis>,
}

/// What naming a class costs, in nats. People think in classes, so it is almost free.
pub(super) const CLASS_COST: f64 = 1.0;

/// What naming one attribute out of all costs, in nats.
pub(super) fn attribute_cost(snapshot: &Snapshot) -> f64 {
    CLASS_COST + (snapshot.attributes().count().max(1) as f64).ln()
}

pub(super) struct Candidate {
    pub feature: Feature,
    pub items: RoaringBitmap,
    pub cost: f64,
    /// The examples for which it is important.
    pub important: Vec<u32>,
    /// The examples that it may not decide.
    ignored: Vec<u32>,
}

impl Candidate {
    /// Whether an example has it. None if that must make no difference.
    pub fn outcome(&self, example: u32) -> Option<bool> {
        (!self.ignored.contains(&example)).then(|| self.items.contains(example))
    }

    /// Whether an example can be on the side `holds`. One for which it is ignored is on both.
    pub fn admits(&self, example: u32, holds: bool) -> bool {
        self.outcome(example) != Some(!holds)
    }

    /// The part of `items` with the outcome `holds`.
    pub fn side(&self, items: &RoaringBitmap, holds: bool) -> RoaringBitmap {
        if holds { items & &self.items } else { items - &self.items }
    }
}

/// The position of a candidate, and its outcome.
pub(super) type Literal = (usize, bool);

pub(super) struct Learner<'a> {
    pub snapshot: &'a Snapshot,
    pub lesson: &'a Lesson,
    pub candidates: Vec<Candidate>,
}

impl<'a> Learner<'a> {
    pub fn new(snapshot: &'a Snapshot, lesson: &'a Lesson) -> Result<Self, SnapshotError> {
        let examples: RoaringBitmap = lesson.wanted.iter().chain(&lesson.unwanted).collect();
        let alone = snapshot.among(&examples);
        let read = |attribute: &'a Attribute| match alone.column(attribute)?.has.is_empty() {
            true => Ok(None),
            false => Ok(Some((attribute, snapshot.column(attribute)?.has))),
        };
        let columns = Vec::from_iter(snapshot.attributes()).into_par_iter().map(read);
        let columns: Vec<_> = columns.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let types =
            columns.iter().filter(|own| snapshot.is_type(own.0)).filter_map(|own| own.0.item());
        let classes = classes(snapshot, &Vec::from_iter(types))?;

        let candidate = |feature, column: &Attribute, items, cost| {
            let marked = |marks: &[Emphasis]| -> Vec<u32> {
                let own = marks.iter().filter(|mark| column.columns().any(|a| a == mark.column));
                own.flat_map(|mark| mark.example.map_or(examples.iter().collect(), |key| vec![key]))
                    .collect()
            };
            let (important, ignored) = (marked(&lesson.important), marked(&lesson.ignored));
            Candidate { feature, items, cost, important, ignored }
        };
        let mut candidates = Vec::new();
        let cost = attribute_cost(snapshot);
        for (attribute, items) in columns {
            let is_type = snapshot.is_type(attribute);
            // A type without instances further down is said better as a class.
            if !(is_type && classes.iter().any(|(own, all)| own == attribute && *all == items)) {
                let cost = if is_type { CLASS_COST } else { cost };
                candidates.push(candidate(
                    Feature::Attribute(attribute.clone()),
                    attribute,
                    items,
                    cost,
                ));
            }
        }
        for (column, items) in classes {
            let class = column.item().map(Feature::Class);
            candidates.extend(class.map(|class| candidate(class, &column, items, CLASS_COST)));
        }
        Ok(Self { snapshot, lesson, candidates })
    }

    pub fn branch(&self, literals: &[Literal], selects: bool) -> Branch {
        let mut branch =
            Branch { conditions: Vec::new(), selects, items: self.snapshot.items().clone() };
        for &(place, holds) in literals {
            let candidate = &self.candidates[place];
            branch.items = candidate.side(&branch.items, holds);
            branch.conditions.push(Condition { feature: candidate.feature.clone(), holds });
        }
        branch
    }

    /// The tree that selects whatever meets all of `literals`. Its selecting branch comes last.
    pub fn chain(&self, literals: &[Literal], probability: Option<f64>) -> Description {
        let failing = |(passed, &(place, holds)): (usize, &Literal)| {
            self.branch(&[&literals[..passed], &[(place, !holds)]].concat(), false)
        };
        let branches =
            literals.iter().enumerate().map(failing).chain([self.branch(literals, true)]);
        Description { branches: branches.collect(), probability }
    }
}

/// The classes at or above these types, each as a type and with all its instances. Of classes with
/// the same instances the lowest says the most, so the lowest come first.
fn classes(
    snapshot: &Snapshot,
    types: &[ItemId],
) -> Result<Vec<(Attribute, RoaringBitmap)>, SnapshotError> {
    let (Some(down), Some(wikibase)) = (snapshot.hierarchy()?, &snapshot.provenance().wikibase)
    else {
        return Ok(Vec::new());
    };
    let mut up: Vec<_> = down.iter().map(|&(class, sub)| (sub, class)).collect();
    up.par_sort_unstable();
    let mut order = Vec::from_iter(reachable(&up, types).iter().map(ItemId));
    order.sort_by_cached_key(|&own| std::cmp::Reverse(reachable(&up, &[own]).len()));
    let belows: Vec<_> = order.par_iter().map(|&own| reachable(&down, &[own])).collect();
    let as_type = |class| Attribute::Value(wikibase.instance_of, class);
    let mut classes = Vec::<(Attribute, RoaringBitmap)>::new();
    for (&class, below) in order.iter().zip(&belows) {
        // A class builds on those below it, or each would read most of the root's types again.
        let (mut rest, mut parts) = (below.clone(), Vec::new());
        for (place, lower) in classes.iter().enumerate().rev() {
            if rest.contains(order[place].0) {
                rest -= &belows[place];
                parts.push(&lower.1);
            }
        }
        let mut rest = Vec::from_iter(rest.iter().map(|own| as_type(ItemId(own))));
        rest.retain(|own| snapshot.stores(own));
        let items = snapshot.holders(&Vec::from_iter(&rest))? | parts.union();
        classes.push((as_type(class), items));
    }
    Ok(classes)
}
