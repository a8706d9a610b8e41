//! A rule about values that a search has found, and the tests that all such searches share.

use crate::analysis::certainty;
use crate::fca::{Counts, Thresholds};
use crate::model::{Attribute, Rule};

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

/// A sample may fall a little short of a threshold that the whole data meets.
pub(super) fn may_reach(counts: Counts, thresholds: Thresholds) -> bool {
    counts.supporting * 5 >= thresholds.min_support.max(1) * 4
        && counts.confidence() >= Some(thresholds.min_confidence - 0.025)
}
