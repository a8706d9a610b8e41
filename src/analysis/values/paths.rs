//! Finding the rules that lead from one path to a statement.

use std::collections::BTreeMap;

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::finding::{ValueFinding, beats_chance, may_reach};
use super::graph::{Counter, Graph, spread};
use super::route::{Route, RouteRule};
use super::support::supports;
use crate::fca::{Counts, Thresholds};
use crate::model::{Attribute, Hop, Snapshot, SnapshotError};

/// Among the items that have the conclusion's property, a longer path or a literal must be right
/// this often. Otherwise it mostly finds items that have another value.
const AGREEING: f64 = 0.85;

/// The rules whose values are items.
/// Those that reverse a statement have thresholds of their own.
pub(super) fn link_rules(
    data: &Snapshot,
    graph: &Graph,
    usual: Thresholds,
    reverse: Thresholds,
) -> Vec<ValueFinding> {
    let thresholds = |route| {
        if matches!(route, Route::One(Hop { is_inverse: true, .. })) { reverse } else { usual }
    };
    let items = RoaringBitmap::from_iter(graph.nodes_among(data.items()));
    // The graph's other entities count too, so these supports are upper bounds.
    let mut candidates =
        Vec::from_iter(supports(graph, |_| true).into_iter().filter_map(|(rule, support)| {
            let is_held = matches!(rule.premise.paths()[..], [path] if data.reach().covers(path));
            (is_held && support >= thresholds(rule.premise).min_support).then_some(rule)
        }));
    candidates.sort_unstable();
    let weigh = |counter: &mut Counter, &rule: &RouteRule| {
        let (route, head, thresholds) =
            (rule.premise, Hop::forward(rule.conclusion), thresholds(rule.premise));
        let (starts, holders) = (graph.starts(route, None) & &items, graph.sources(head)?);
        let no_value = data.column(&Attribute::plain(head.property)).ok()?.no_value;
        let tried = Vec::from_iter(
            spread(starts.iter(), 5000).filter(|&item| !no_value.contains(graph.id(item).0)),
        );
        let right: u64 = tried.iter().map(|&item| graph.confirmed(item, route, head)).sum();
        let limit = (right as f64 / (thresholds.min_confidence - 0.025).max(1e-9)) as u64;
        let all = tried.iter().try_fold(0, |sum, &item| {
            Some(sum + counter.other_ends(item, route)).filter(|&sum| sum <= limit)
        })?;
        let scale = starts.len().div_ceil(5000);
        let counts =
            Counts { supporting: right * scale, refuting: (all - right) * scale, no_value: 0 };
        may_reach(counts, thresholds).then_some(())?;
        if let Route::Chain(first, second) = route {
            let by_others =
                tried.iter().map(|&item| graph.confirmed_by_others(item, [first, second], head));
            (2 * by_others.sum::<u64>() > right).then_some(())?;
        }
        let (mut known, mut expected) = (0.0, 0.0);
        for &item in tried.iter().filter(|&&item| holders.contains(item)) {
            for value in graph.ends(item, route).into_iter().filter(|&value| value != item) {
                known += 1.0;
                expected += graph.along(value, head.reversed()).len() as f64 / holders.len() as f64;
            }
        }
        let is_weak = !beats_chance(right as f64, known, expected, candidates.len())
            || route.hops().1.is_some() && (right as f64) < AGREEING * known;
        Some(ValueFinding { rule: rule.written(), counts, is_weak })
    };
    candidates.par_iter().map_init(|| Counter::new(graph), weigh).flatten_iter().collect()
}

/// The rules by which two properties of an item have the same literal.
pub(super) fn literal_rules(
    data: &Snapshot,
    thresholds: Thresholds,
) -> Result<Vec<ValueFinding>, SnapshotError> {
    let (mut stated, mut sizes) = (Vec::new(), BTreeMap::new());
    for property in data.stated_properties() {
        let (statements, before) = (data.statements(property)?, stated.len());
        let literals = statements.literals.iter().flat_map(|own| own.iter());
        let own = literals.filter(|own| data.items().contains(own.0.0));
        stated.extend(own.map(|(item, value)| ((item, value.truthy()), property)));
        sizes.insert(property, (stated.len() - before) as u64);
    }
    stated.par_sort_unstable();
    stated.dedup();
    let mut supports = BTreeMap::<_, u64>::new();
    for shared in stated.chunk_by(|a, b| a.0 == b.0) {
        for (a, b) in shared.iter().flat_map(|a| shared.iter().map(move |b| (a.1, b.1))) {
            if a != b {
                *supports.entry((a, b)).or_default() += 1;
            }
        }
    }
    let finding = |((premise, conclusion), supporting)| {
        let counts = Counts { supporting, refuting: sizes[&premise] - supporting, no_value: 0 };
        let rule = RouteRule { premise: Route::One(Hop::forward(premise)), conclusion }.written();
        may_reach(counts, thresholds).then_some(())?;
        let [premise, conclusion] =
            [premise, conclusion].map(|own| data.column(&Attribute::plain(own)));
        let known = premise.ok()?.has.intersection_len(&conclusion.ok()?.has);
        Some(ValueFinding { rule, counts, is_weak: (supporting as f64) < AGREEING * known as f64 })
    };
    Ok(supports.into_iter().filter_map(finding).collect())
}
