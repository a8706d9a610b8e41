//! A rule as a candidate for a Wikidata constraint.

use super::Evidence;
use crate::fca::Counts;
use crate::model::{Attribute, ItemId, PropertyId, Rule, Scope};

/// What editors need in order to decide on a constraint.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// The rule, with its counts in the data's scope.
    pub evidence: Evidence,
    /// The items that it is proposed for.
    pub scope: Scope,
    /// Its counts among all items that have the premise, if they could be had.
    pub everywhere: Option<Counts>,
    /// Whether an item-requires-statement constraint already says it, if the data knows.
    pub exists: Option<bool>,
    /// Whether an expert has refuted it.
    pub is_refuted: bool,
    /// The items that an expert has excused, or named as counterexamples.
    pub exceptions: Vec<ItemId>,
    /// The query for its violations.
    pub query: String,
}

impl Proposal {
    /// The property that can carry the rule as item-requires-statement constraints. Those apply to
    /// every use of one property, so neither a scope nor a second condition fits.
    pub fn carrier(rule: &Rule, scope: &Scope) -> Option<PropertyId> {
        let [premise @ Attribute::Property(property)] = &rule.premise[..] else { return None };
        let has_premise = Scope { with: vec![premise.clone()], ..Scope::default() };
        let plain = rule
            .conclusion
            .iter()
            .all(|a| matches!(a, Attribute::Property(_) | Attribute::Value(..)));
        (plain && has_premise.lies_within(scope)).then_some(*property)
    }
}
