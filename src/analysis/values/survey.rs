//! One look at the values of some data: the rules about them that are worth stating.

use hashbrown::HashSet;

use super::constants::constant_rules;
use super::graph::Graph;
use super::paths::{link_rules, literal_rules};
use crate::analysis::{Terms, Withheld, certainty, is_sensitive};
use crate::fca::{Counts, Implication, Thresholds};
use crate::model::{Attribute, Rule, Snapshot, SnapshotError};

/// The rules with `?v` are cut off after so many, or once they connect so many pairs.
const KEPT: (usize, u64) = (1000, 5_000_000);

/// A rule with `?v`, or one that concludes a constant.
#[derive(Clone, Debug)]
pub struct ValueFinding {
    pub rule: Rule,
    /// On large data they are estimates.
    pub counts: Counts,
    /// Whether it does no better than giving each item the usual values.
    pub is_weak: bool,
}

impl ValueFinding {
    /// Whether it concludes the reverse of a statement.
    pub fn is_reverse(&self) -> bool {
        self.is_one_hop() && self.rule.premise.iter().all(|own| own.stated().is_none())
    }

    pub fn is_one_hop(&self) -> bool {
        self.rule.premise.iter().filter_map(Attribute::path).any(|path| path.second.is_none())
    }

    /// How likely it is to be a true rule. A longer path holds by accident far more often, and a
    /// constant mostly reflects the items at hand.
    pub fn merit(&self) -> f64 {
        let form = match self.rule.is_about_pairs() {
            true if self.is_one_hop() => 1.0,
            true => 0.05,
            false => 0.03,
        };
        form * certainty(self.counts).powi(2)
    }
}

/// Whether `right` of `known` cases is far better than the `expected` number, beyond what so many
/// `tests` would give by chance.
pub(super) fn beats_chance(right: f64, known: f64, expected: f64, tests: usize) -> bool {
    let odds = |right: f64| (known - right + 0.5) / (right + 0.5);
    let term = |seen: f64, expected: f64| {
        if seen > 0.0 { seen * (seen / expected.max(1e-9)).ln() } else { 0.0 }
    };
    let evidence = term(right, expected) + term(known - right, known - expected);
    odds(right) <= odds(expected) / 4.0 && evidence > (tests as f64 / 0.05).ln()
}

/// The rules about values that reach the thresholds, the likeliest first. They are among those that
/// the data can count in full. A rule that reverses a statement has the thresholds `reverse`.
pub fn value_rules(
    data: &Snapshot,
    terms: &Terms,
    reverse: Thresholds,
) -> Result<Vec<ValueFinding>, SnapshotError> {
    let graph = Graph::new(data, data.stated_properties())?;
    let chosen = HashSet::<_>::from_iter(terms.attributes.iter().filter_map(Attribute::stated));
    let is_allowed = |own: &ValueFinding| {
        let (attributes, property) =
            (Attribute::distinct(own.rule.attributes()), own.rule.conclusion[0].stated());
        let is_named = terms.named.iter().any(|named| named.stated() == property);
        let named = if is_named { &own.rule.conclusion[..] } else { &[] };
        let last = attributes.len() - 1;
        // A statement should not be inferred from somebody's religion or gender either.
        let is_profiling = own.rule.premise.iter().any(|own| is_sensitive(data, own));
        (terms.all || property.is_some_and(|own| chosen.contains(&own)))
            && (terms.include_sensitive || !is_profiling)
            && Withheld::new(data, &attributes, named, terms.include_sensitive)
                .allows(&Implication::new(crate::fca::AttributeSet::from_iter(0..last), [last]))
    };
    let mut found = link_rules(data, &graph, terms.thresholds, reverse);
    found.extend(literal_rules(data, terms.thresholds)?);
    found.retain(is_allowed);
    found.sort_by(|a, b| a.is_weak.cmp(&b.is_weak).then(b.merit().total_cmp(&a.merit())));
    let mut pairs = 0;
    let fits = |own: &ValueFinding| {
        let before = pairs;
        pairs += own.counts.supporting + own.counts.refuting;
        before < KEPT.1
    };
    found.truncate(KEPT.0);
    found.retain(fits);
    let constants = constant_rules(data, &graph, terms.thresholds, &found)?;
    found.extend(constants.into_iter().filter(is_allowed).take(KEPT.0));
    found.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
    Ok(found)
}
