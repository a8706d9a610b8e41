//! The evidence for one value rule, and the statements that it predicts.

use super::graph::{Counter, Graph};
use crate::fca::Counts;
use crate::model::{Attribute, Hop, ItemId, Snapshot, SnapshotError, ValueRule};

pub struct Predictions {
    pub rule: ValueRule,
    /// They count pairs of an item of the data and another entity.
    pub counts: Counts,
    /// The first statements that are missing, as item and value.
    pub missing: Vec<(ItemId, ItemId)>,
}

impl Predictions {
    pub fn new(snapshot: &Snapshot, rule: ValueRule, limit: usize) -> Result<Self, SnapshotError> {
        let (graph, route) = (Graph::new(snapshot, rule.properties())?, rule.premise);
        let no_value = snapshot.column(&Attribute::Property(rule.conclusion))?.no_value;
        let (head, mut counter) = (Hop::forward(rule.conclusion), Counter::new(&graph));
        let mut own = Self { rule, counts: Counts::default(), missing: Vec::new() };
        // Whether another entity has the statement is not known.
        let starts = graph.starts(route, None);
        for item in starts.iter().filter(|&item| snapshot.items().contains(graph.id(item).0)) {
            let (pairs, supporting) =
                (counter.other_ends(item, route), graph.confirmed(item, route, head));
            if no_value.contains(graph.id(item).0) {
                own.counts.no_value += pairs;
                continue;
            }
            own.counts.supporting += supporting;
            own.counts.refuting += pairs - supporting;
            if pairs > supporting && own.missing.len() < limit {
                let is_missing = |&value: &_| value != item && !graph.has(item, (head, value));
                let values = graph.ends(item, route).into_iter().filter(is_missing);
                own.missing.extend(values.map(|value| (graph.id(item), graph.id(value))));
            }
        }
        own.missing.truncate(limit);
        Ok(own)
    }
}
