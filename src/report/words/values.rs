//! Rules about values as sentences, and the reasons for a guess.

use super::and;
use crate::analysis::Omission;
use crate::model::{Attribute, Hop, Rule};

/// The premise of a rule with `?v`, in which A is the item and B the value.
pub fn given(premise: &[Attribute], label: &dyn Fn(&Attribute) -> String) -> String {
    premise_between(premise, ["A", "B"], label)
}

/// The same with other names for the item and the value.
pub(super) fn premise_between(
    premise: &[Attribute],
    [item, value]: [&str; 2],
    label: &dyn Fn(&Attribute) -> String,
) -> String {
    let hop = |hop: Hop, ends| {
        let (from, to) = hop.orient(ends);
        format!("{from} has {to} as {}", label(&Attribute::plain(hop.property)))
    };
    let clauses = |own: &Attribute| match own.path().map(|path| (path.first, path.second)) {
        None => vec![format!("{item} has {}", label(own))],
        Some((only, None)) => vec![hop(only, (item, value))],
        Some((first, Some(second))) => vec![hop(first, (item, "X")), hop(second, ("X", value))],
    };
    and(premise.iter().flat_map(clauses))
}

/// A rule as a clause about things that are called `noun`.
pub fn statement(rule: &Rule, noun: &str, label: &dyn Fn(&Attribute) -> String) -> String {
    let [premise, conclusion] = [&rule.premise, &rule.conclusion].map(|side| {
        and(side.iter().map(|own| {
            label(&own.path().and(own.stated()).map_or(own.clone(), Attribute::Property))
        }))
    });
    if rule.is_about_pairs() {
        format!("if {}, A should have B as {conclusion}", given(&rule.premise, label))
    } else if rule.premise.is_empty() {
        format!("every {noun} should have {conclusion}")
    } else {
        format!("whatever has {premise} should also have {conclusion}")
    }
}

/// Why entries that have a value are not in a batch, after their number.
pub fn omission(omission: Omission) -> &'static str {
    match omission {
        Omission::Made => "that the endpoint has by now",
        Omission::PremiseGone => "whose premise the endpoint no longer has",
        Omission::PremiseWrong => "whose premise an answer marks as wrong",
        Omission::PremiseInferred => "whose premise is itself inferred",
        Omission::PremiseQualified => {
            "whose premise has ended, or has a qualifier that a line cannot repeat"
        }
        Omission::Unwritable => "whose value a line cannot give in full",
    }
}
