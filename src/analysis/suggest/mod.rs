//! What else an item with some attributes should have.
//!
//! A query gathers signs for each candidate: votes among similar items, two regressions, and
//! pairwise confidences. A small network turns those into chances.

mod index;
pub mod network;
mod query;

use std::collections::BTreeSet;

use self::index::Index;
use self::network::{Signs, UNITS, chances};
use self::query::{Query, best};
use super::sensitive::{is_sensitive, says_dead};
use crate::model::{Attribute, Item, ItemKey, Snapshot, SnapshotError};

/// How many attributes are scored in full.
const CANDIDATES: usize = 100;

/// An attribute that an item probably lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    /// The attribute.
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
    index: Index,
    /// For each attribute, whether it may be suggested, and whether only the dead have it.
    is_allowed: Vec<bool>,
    is_death: Vec<bool>,
}

impl Suggester {
    /// Indexes every attribute. Types serve as evidence, and are never suggested.
    pub fn new(snapshot: &Snapshot, include_sensitive: bool) -> Result<Self, SnapshotError> {
        let index = Index::new(snapshot)?;
        let is_allowed =
            |own| !snapshot.is_type(own) && (include_sensitive || !is_sensitive(snapshot, own));
        Ok(Self {
            snapshot: snapshot.clone(),
            is_allowed: index.attributes.iter().map(is_allowed).collect(),
            is_death: index.attributes.iter().map(|own| says_dead(snapshot, own)).collect(),
            index,
        })
    }

    /// How many items it learns from.
    pub fn items(&self) -> usize {
        self.index.keys.len()
    }

    /// The indices of those of `attributes` that some item has, the rarest first.
    fn known(&self, attributes: &[Attribute]) -> Vec<usize> {
        let indices = attributes.iter().filter_map(|own| self.index.indices.get(own).copied());
        let counted = BTreeSet::from_iter(indices.map(|m| (self.index.columns[m].len(), m)));
        counted.into_iter().filter(|&(items, _)| items > 0).map(|(_, m)| m).collect()
    }

    /// The `count` attributes of highest `merit` that may be suggested.
    fn candidates(
        &self,
        given: &[Attribute],
        without: &[Attribute],
        count: usize,
        merit: impl Fn(usize) -> f32,
    ) -> Vec<usize> {
        let has_died = given.iter().any(|attribute| says_dead(&self.snapshot, attribute));
        let mut is_open = self.is_allowed.clone();
        self.known(&[given, without].concat()).into_iter().for_each(|m| is_open[m] = false);
        let open = (0..is_open.len()).filter(|&m| is_open[m] && (has_died || !self.is_death[m]));
        best(open.map(|m| (merit(m), m)), count).into_iter().map(|(_, m)| m).collect()
    }

    /// The candidates for something that has `given`, with the signs that the network is fitted to.
    pub fn signs(&self, given: &[Attribute]) -> Vec<(&Attribute, Signs)> {
        let known = self.known(given);
        let query = Query::new(&self.index, &known);
        let candidates = self.candidates(given, &[], CANDIDATES, |m| query.merit(m));
        candidates
            .iter()
            .map(|&m| &self.index.attributes[m])
            .zip(query.signs(&candidates))
            .collect()
    }

    /// The `limit` likeliest attributes for something that has `given` and is known to be
    /// `without` others. Attributes that no item has are passed over.
    pub fn suggest(
        &self,
        given: &[Attribute],
        without: &[Attribute],
        limit: usize,
    ) -> Result<Vec<Suggestion>, SnapshotError> {
        let (index, known) = (&self.index, self.known(given));
        let query = Query::new(index, &known);
        let merit = |m| if known.is_empty() { index.frequency(m) } else { query.merit(m) };
        let candidates = self.candidates(given, without, CANDIDATES.max(limit), merit);
        let scores = if known.is_empty() {
            let total: f32 = candidates.iter().map(|&m| merit(m)).sum();
            candidates.iter().map(|&m| merit(m) / total).collect()
        } else {
            chances(&UNITS, &query.signs(&candidates))
        };
        let explain = |(score, m): (f32, usize)| {
            let confidences = known.iter().map(|&a| (index.confidence(a, index.together(a)[m]), a));
            let rule = |(_, a): (f32, usize)| {
                (index.attributes[a].clone(), index.together(a)[m], index.columns[a].len() as u32)
            };
            let like = query.near.iter().find(|&&(_, row)| index.row(row).any(|own| own == m));
            Ok(Suggestion {
                attribute: index.attributes[m].clone(),
                score,
                rule: best(confidences, 1).pop().map(rule),
                like: like
                    .map(|&(_, row)| self.snapshot.item(ItemKey(index.keys[row])))
                    .transpose()?,
            })
        };
        best(scores.into_iter().zip(candidates), limit).into_iter().map(explain).collect()
    }
}
