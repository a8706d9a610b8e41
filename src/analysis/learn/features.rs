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
        let read = |attribute: &'a Attribute| {
            let has = snapshot.column(attribute)?.has;
            Ok((snapshot.is_type(attribute) || !has.is_disjoint(&examples))
                .then_some((attribute, has)))
        };
        let columns = Vec::from_iter(snapshot.attributes()).into_par_iter().map(read);
        let columns: Vec<_> = columns.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let classes = classes(snapshot, &columns, &examples)?;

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
        for (attribute, items) in columns.into_iter().filter(|(_, has)| !has.is_disjoint(&examples))
        {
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

/// The classes at or above the examples' types, each as a type and with all its instances.
fn classes(
    snapshot: &Snapshot,
    columns: &[(&Attribute, RoaringBitmap)],
    examples: &RoaringBitmap,
) -> Result<Vec<(Attribute, RoaringBitmap)>, SnapshotError> {
    let (Some(down), Some(wikibase)) = (snapshot.hierarchy()?, &snapshot.provenance().wikibase)
    else {
        return Ok(Vec::new());
    };
    let types = columns.iter().filter(|(attribute, _)| snapshot.is_type(attribute));
    let types: Vec<_> =
        types.filter_map(|(attribute, has)| Some((attribute.item()?, has))).collect();
    let own: Vec<_> =
        types.iter().filter(|(_, has)| !has.is_disjoint(examples)).map(|t| t.0).collect();
    let mut up: Vec<_> = down.iter().map(|&(class, sub)| (sub, class)).collect();
    up.par_sort_unstable();
    let instances = |class: ItemId| {
        let below = reachable(&down, &[class]);
        let items = types.iter().filter(|(own, _)| below.contains(own.0)).map(|t| t.1).union();
        (Attribute::Value(wikibase.instance_of, class), items)
    };
    let mut classes: Vec<_> = Vec::from_iter(reachable(&up, &own).iter().map(ItemId))
        .into_par_iter()
        .map(instances)
        .collect();
    // Of classes with the same instances, the lowest says the most.
    classes.sort_by_cached_key(|(column, _)| {
        std::cmp::Reverse(reachable(&up, column.item().as_slice()).len())
    });
    Ok(classes)
}
