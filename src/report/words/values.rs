//! Rules about values as sentences, and the reasons for a guess.

use super::{Words, and, number};
use crate::analysis::{Basis, Guess, Omission};
use crate::fca::Counts;
use crate::model::{Attribute, Hop, ItemKey, Rule, SnapshotError};

/// The premise of a rule with `?v`, in which A is the item and B the value.
pub fn given(premise: &[Attribute], label: &dyn Fn(&Attribute) -> String) -> String {
    let hop = |hop: Hop, ends| {
        let (item, value) = hop.orient(ends);
        format!("{item} has {value} as {}", label(&Attribute::plain(hop.property)))
    };
    let clauses = |own: &Attribute| match own.path().map(|path| (path.first, path.second)) {
        None => vec![format!("A has {}", label(own))],
        Some((only, None)) => vec![hop(only, ("A", "B"))],
        Some((first, Some(second))) => vec![hop(first, ("A", "X")), hop(second, ("X", "B"))],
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

impl Words<'_> {
    /// Why a value is guessed.
    pub fn basis(self, guess: &Guess) -> Result<String, SnapshotError> {
        let Counts { supporting, refuting, .. } = guess.counts;
        let share = format!("{} of {}", number(supporting), number(supporting + refuting));
        let hop = |hop: Hop| self.0.label(&Attribute::Path(hop.into()));
        Ok(match guess.basis {
            Basis::Route(route) => {
                let paths = Vec::from_iter(route.paths().into_iter().map(Attribute::Path));
                format!("{} leads to it, and is right in {share} known cases", self.list(&paths))
            }
            Basis::Peers(own, None) => format!("{share} known cases with {} have it", hop(own)),
            Basis::Peers(own, Some(shared)) => {
                format!(
                    "{share} known cases with {}: {} have it",
                    hop(own),
                    self.0.item(ItemKey(shared.0))?
                )
            }
            Basis::Frequency => format!("{share} known cases have it"),
        })
    }
}
