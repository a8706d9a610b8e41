//! What a search for rules is asked for, and what it gives.

use std::path::PathBuf;

use crate::analysis::{Mining, RuleSet, Sketch};
use crate::model::View;
use crate::report::LookedAt;

/// What to mine, and within which limits.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub mining: Mining,
    pub include_sensitive: bool,
    /// In bytes.
    pub max_memory: Option<usize>,
    /// Files of rules, or explorations. What they entail is left out.
    pub background: Vec<PathBuf>,
    pub any_scope: bool,
    /// How many rules a report lists at most.
    pub limit: Option<usize>,
}

impl Search {
    /// How many of the rules that were `found` are listed.
    pub(super) fn listed(&self, found: usize) -> usize {
        self.limit.unwrap_or(found).min(found)
    }

    /// Cuts `set` to the rules that are listed. Returns how many it had.
    pub(super) fn cut(&self, set: &mut RuleSet) -> usize {
        let found = set.rules.len();
        if self.listed(found) < found {
            set.keep(&Vec::from_iter(0..self.listed(found)));
        }
        found
    }
}

pub struct Mined {
    pub view: View,
    pub looked_at: LookedAt,
    pub set: RuleSet,
    pub(super) sketch: Option<Sketch>,
}
