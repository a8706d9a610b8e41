//! One look at the values of some data: the rules about them that are worth stating.

use hashbrown::HashSet;

use super::constants::constant_rules;
use super::finding::ValueFinding;
use super::graph::Graph;
use super::paths::{link_rules, literal_rules};
use crate::analysis::{Terms, Withheld, is_sensitive};
use crate::fca::{Implication, Thresholds};
use crate::model::{Attribute, Snapshot, SnapshotError};

/// The rules with `?v` are cut off after so many, or once they connect so many pairs.
const KEPT: (usize, u64) = (1000, 5_000_000);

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
