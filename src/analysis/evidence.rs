//! What the data says about one rule: counts, and the items that speak against it.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::fca::{Counts, Implication, ObjectSet};
use crate::model::{Attribute, Item, Position, Rule, SnapshotError, View};

/// The counts for a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The rule.
    pub rule: Rule,
    /// Its counts.
    pub counts: Counts,
    /// The counts for each attribute of the conclusion alone: statements present and missing.
    pub parts: Vec<Counts>,
    /// Whether the counts cover the whole scope.
    pub exact: bool,
    /// When an endpoint counted them, if they are not the snapshot's own.
    pub counted: Option<Timestamp>,
    /// The address of that endpoint. Version 1 explorations do not record it.
    pub counted_by: Option<String>,
    /// Refuting items that the endpoint supplied.
    pub further: Vec<Example>,
    /// For each attribute of the conclusion, the share that richness alone would leave without it;
    /// or nothing.
    #[serde(skip)]
    pub expected: Vec<f64>,
}

/// The share of items that would lack some of several attributes, if they lacked each by chance.
pub fn lacking_any(shares: &[f64]) -> Option<f64> {
    (!shares.is_empty()).then(|| 1.0 - shares.iter().map(|share| 1.0 - share).product::<f64>())
}

/// That share of the items that decide a rule, to one decimal.
pub fn expected_refuting(share: f64, counts: Counts) -> f64 {
    (share * (counts.supporting + counts.refuting) as f64 * 10.0).round() / 10.0
}

impl Evidence {
    /// Counts `rule` in the view.
    pub fn count(view: &View, rule: &Implication) -> Self {
        let counts = view.context().counts(rule);
        let part = |m| match rule.conclusion.len() {
            1 => counts,
            _ => view.context().counts(&Implication::new(rule.premise.clone(), [m])),
        };
        Self {
            rule: view.rule(rule),
            counts,
            parts: rule.conclusion.iter().map(part).collect(),
            exact: view.snapshot().provenance().is_whole(),
            counted: None,
            counted_by: None,
            further: Vec::new(),
            expected: Vec::new(),
        }
    }

    /// The refuting items that richness alone would give.
    pub fn expected_refuting(&self) -> Option<f64> {
        lacking_any(&self.expected).map(|share| expected_refuting(share, self.counts))
    }

    /// The same for the attribute at this place of the conclusion.
    pub fn expected_missing(&self, part: usize) -> Option<f64> {
        self.expected.get(part).map(|&share| expected_refuting(share, self.parts[part]))
    }
}

/// An item that has a rule's premise, with what it lacks of the conclusion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Example {
    /// The item.
    #[serde(flatten)]
    pub item: Item,
    /// What it lacks.
    pub lacks: Vec<Attribute>,
}

impl Example {
    /// The item at a position of the view, with what it lacks of the rule's conclusion.
    pub(crate) fn new(
        view: &View,
        rule: &Implication,
        item: Position,
    ) -> Result<Self, SnapshotError> {
        let settled = &view.context().row(item.index()) | &view.context().unknown_row(item.index());
        Ok(Self { item: view.item(item)?, lacks: view.names(&(&rule.conclusion - &settled)) })
    }

    /// The `limit` items most worth showing among those that refute `rule`.
    pub(crate) fn against(
        view: &View,
        rule: &Implication,
        limit: usize,
    ) -> Result<Vec<Self>, SnapshotError> {
        let picked = Examples::new(view).pick(view, rule, &view.context().refuting(rule), limit);
        picked.into_iter().map(|item| Self::new(view, rule, item)).collect()
    }
}

/// Picks the items worth showing for a rule.
#[derive(Clone, Debug)]
pub struct Examples {
    /// How many of the view's attributes each item has.
    described: Vec<u16>,
}

impl Examples {
    /// Ranks the view's items.
    pub fn new(view: &View) -> Self {
        let context = view.context();
        let mut described = vec![0u16; context.objects()];
        for object in (0..context.attributes()).flat_map(|m| context.column(m).iter()) {
            described[object] = described[object].saturating_add(1);
        }
        Self { described }
    }

    /// The first `limit` of `objects`, in an order that a larger limit only extends.
    ///
    /// A well-described item that lacks something probably lacks it in truth, so those come
    /// first. Every third is drawn at random, to show the ordinary case too.
    pub fn pick(
        &self,
        view: &View,
        rule: &Implication,
        objects: &ObjectSet,
        limit: usize,
    ) -> Vec<Position> {
        let lacking = |m| {
            let mut lacking = view.context().refuting(&Implication::new([], [m]));
            lacking &= objects;
            lacking
        };
        let best = |objects: &ObjectSet| lowest(objects, limit, |g| Reverse(self.described[g]));
        // Taking turns gives each attribute of the conclusion its own examples.
        let mut turns: Vec<_> = rule.conclusion.iter().take(9).map(|m| best(&lacking(m))).collect();
        // Fibonacci hashing scatters positions evenly, and the same way on every run.
        let scatter = |object| (object as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut random = lowest(objects, limit, scatter);
        let mut seen = hashbrown::HashSet::new();
        let picked = (0..limit).map_while(|place| {
            let turn = (place - place / 3).checked_rem(turns.len())?;
            let best = (place % 3 < 2).then(|| turns[turn].find(|&object| seen.insert(object)));
            best.flatten().or_else(|| random.find(|&object| seen.insert(object)))
        });
        picked.map(Position::new).collect()
    }
}

fn lowest<K: Ord>(
    objects: &ObjectSet,
    limit: usize,
    key: impl Fn(usize) -> K,
) -> std::vec::IntoIter<usize> {
    let mut heap = std::collections::BinaryHeap::new();
    for entry in objects.iter().map(|object| (key(object), object)) {
        if heap.len() < limit {
            heap.push(entry);
        } else if let Some(mut worst) = heap.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
    }
    heap.into_sorted_vec().into_iter().map(|(_, object)| object).collect::<Vec<_>>().into_iter()
}
