//! One look at some data: its notable rules, and the other confident ones.

use std::cmp::Reverse;

use super::judge::{Judge, Notable};
use super::sketch::Sketch;
use crate::analysis::rules::{certainty, concise};
use crate::analysis::sensitive::Withheld;
use crate::analysis::tautologies::evident;
use crate::fca::{AttributeSet, Budget, Counts, Implication, Thresholds};
use crate::model::{Attribute, Snapshot, SnapshotError, View};

/// Longer premises are searched among so many attributes, the most frequent.
const COMBINED: usize = 64;
/// So many of those rules are weighed, the surest.
const WEIGHED: usize = 5000;
/// The most attributes that are looked at, which is more than Wikidata has properties.
const WIDEST: usize = 20_000;
/// Rules are looked for within so many types, the largest, if they have so many items.
const TYPES: (usize, u64) = (200, 30);

/// What a survey looks at, and what it may conclude.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    /// The attributes that are combined in premises.
    pub attributes: Vec<Attribute>,
    /// Whether every other attribute with enough support is looked at too, and each large type.
    pub all: bool,
    pub named: Vec<Attribute>,
    pub include_sensitive: bool,
    pub thresholds: Thresholds,
}

#[derive(Debug)]
pub struct Survey {
    pub sketch: Sketch,
    /// On large data their counts are estimates, so a few may miss the thresholds.
    pub notable: Vec<Notable>,
    /// The attributes that were combined, and their concise rules.
    pub combined: Vec<Attribute>,
    pub concise: Vec<(Implication, Counts)>,
}

impl Survey {
    pub fn new(snapshot: &Snapshot, terms: &Terms) -> Result<Self, SnapshotError> {
        let (Terms { thresholds, .. }, items) = (terms, snapshot.items().len());
        let withheld = |attributes: &[Attribute]| {
            Withheld::new(snapshot, attributes, &terms.named, terms.include_sensitive)
        };
        let chosen = hashbrown::HashSet::<_>::from_iter(&terms.attributes);
        let mut ranked = snapshot.coverage(|own| terms.all || chosen.contains(own))?;
        ranked.retain(|own| own.1 >= thresholds.min_support.max(1));
        ranked.sort_by_key(|own| Reverse(own.1));
        let is_scope = |&(own, count): &(&Attribute, u64)| {
            terms.all && snapshot.is_type(own) && count >= TYPES.1 && count * 10 < items * 9
        };
        let types =
            Vec::from_iter(ranked.iter().copied().filter(is_scope).map(|own| own.0).take(TYPES.0));
        let plain = ranked
            .iter()
            .map(|own| own.0)
            .filter(|&own| chosen.contains(own) || !snapshot.is_type(own));
        let derived =
            terms.attributes.iter().filter(|own| !snapshot.stores(own) && snapshot.records(own));
        let plain = Attribute::distinct(derived.chain(plain).take(WIDEST));

        let frequent = hashbrown::HashSet::<_>::from_iter(
            plain.iter().filter(|own| chosen.contains(own)).take(COMBINED),
        );
        let view =
            View::new(snapshot, terms.attributes.iter().filter(|own| frequent.contains(own)))?;
        // Dense data has millions of rules by chance alone, and then shorter premises must do.
        let mine = |max_premise| {
            let modest = Budget::new(if max_premise > 1 {
                32 * items as usize + (128 << 20)
            } else {
                usize::MAX
            });
            concise(
                &view,
                Thresholds { max_premise, ..*thresholds },
                &withheld(view.attributes()),
                &modest,
            )
            .ok()
        };
        let mut concise =
            (0..=thresholds.max_premise.min(COMBINED)).rev().find_map(mine).unwrap_or_default();
        concise.sort_by_cached_key(|own| Reverse(certainty(own.1).to_bits()));

        // The view's attributes come first, so that its rules keep their indices.
        let sketch = Sketch::new(
            snapshot,
            Attribute::distinct(
                view.attributes().iter().chain(&plain).chain(types.iter().copied()),
            ),
        )?;
        let attributes = sketch.attributes();
        let (withheld, evident) = (withheld(attributes), evident(snapshot, attributes));
        let judge = Judge {
            sketch: &sketch,
            thresholds: *thresholds,
            identifiers: (0..attributes.len())
                .filter(|&m| snapshot.is_identifier(&attributes[m]))
                .collect(),
            types: sketch.set(types).unwrap_or_else(AttributeSet::new),
            allows: &|rule| {
                withheld.allows(rule) && !rule.conclusion.meets(&evident.closure(&rule.premise))
            },
        };
        let longer =
            concise.iter().map(|own| &own.0).filter(|rule| rule.premise.len() > 1).take(WEIGHED);
        let notable = judge.run(&Vec::from_iter(longer.cloned()));
        Ok(Self { notable, sketch, combined: view.attributes().into(), concise })
    }
}
