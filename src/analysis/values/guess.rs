//! Likely values for a property of an item. Each is scored by the surest rule that predicts it.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::graph::{Counter, Graph, Node};
use super::support::supports;
use crate::analysis::certainty;
use crate::fca::Counts;
use crate::model::{Hop, ItemId, PropertyId, Route, ValueRule};

/// The most items on which one basis is tried.
const TRIED: usize = 2000;

fn spread(nodes: impl ExactSizeIterator<Item = Node>) -> impl Iterator<Item = Node> {
    let step = nodes.len().div_ceil(TRIED).max(1);
    nodes.step_by(step)
}

/// Why an item may have a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// This leads from the item to the value.
    Route(Route),
    /// Other items have it that can take this hop too, perhaps to this same entity.
    Peers(Hop, Option<ItemId>),
    /// Other items have it.
    Frequency,
}

#[derive(Clone, Debug)]
pub struct Guess {
    pub value: ItemId,
    pub basis: Basis,
    /// How often the basis is right, among the items that have the property.
    pub counts: Counts,
    /// The lower end of the interval of that share.
    pub score: f64,
    /// The score of its next best basis, which settles ties.
    second: f64,
}

pub struct Guesser<'a> {
    graph: &'a Graph,
    routes: HashMap<PropertyId, Vec<(Route, Counts)>>,
}

fn share(supporting: u64, all: u64) -> Counts {
    Counts { supporting, refuting: all.saturating_sub(supporting), no_value: 0 }
}

impl<'a> Guesser<'a> {
    /// Learns the routes that predict these properties.
    pub fn new(graph: &'a Graph, properties: &BTreeSet<PropertyId>) -> Self {
        let candidates =
            Vec::from_iter(supports(graph, |own| properties.contains(&own)).into_keys());
        // Each item counts once, so that one with a thousand values does not speak for all.
        let measure = |counter: &mut Counter, &ValueRule { premise, conclusion }: &ValueRule| {
            let (head, mut right, mut all) = (Hop::forward(conclusion), 0.0, 0);
            for item in spread(graph.starts(premise, Some(head)).iter()) {
                if let ends @ 1.. = counter.other_ends(item, premise) {
                    right += graph.confirmed(item, premise, head) as f64 / ends as f64;
                    all += 1;
                }
            }
            (right >= 1.0).then(|| (conclusion, premise, share(right as u64, all)))
        };
        let measured: Vec<_> = candidates
            .par_iter()
            .map_init(|| Counter::new(graph), measure)
            .flatten_iter()
            .collect();
        let mut routes = HashMap::<_, Vec<_>>::new();
        measured.into_iter().for_each(|own| routes.entry(own.0).or_default().push((own.1, own.2)));
        Self { graph, routes }
    }

    /// The values that `peers` have for `head`, each with its share among those that have any.
    fn shares(&self, peers: impl ExactSizeIterator<Item = Node>, head: Hop) -> Vec<(Node, Counts)> {
        let (mut all, mut counts) = (0, HashMap::<_, u64>::new());
        for values in spread(peers).map(|peer| self.graph.along(peer, head)) {
            all += u64::from(!values.is_empty());
            values.iter().for_each(|edge| *counts.entry(edge.1).or_default() += 1);
        }
        // An item shares something with many others, so one of them agreeing is no evidence.
        counts.retain(|_, count| *count > 1);
        counts.into_iter().map(|(value, count)| (value, share(count, all))).collect()
    }

    /// Up to `limit` values that the item does not have yet, the likeliest first.
    pub fn guess(&self, item: ItemId, property: PropertyId, limit: usize) -> Vec<Guess> {
        let (graph, head, node) = (self.graph, Hop::forward(property), self.graph.node(item));
        let Some(holders) = graph.sources(head) else { return Vec::new() };
        let mut found = vec![(Basis::Frequency, self.shares(holders.iter(), head))];
        if let Some(node) = node {
            for &(route, counts) in self.routes.get(&property).into_iter().flatten() {
                let values = graph.ends(node, route).into_iter().map(|value| (value, counts));
                found.push((Basis::Route(route), values.collect()));
            }
            for (hop, peers) in graph.hops().filter(|own| own.0 != head && own.1.contains(node)) {
                found.push((Basis::Peers(hop, None), self.shares((peers & holders).iter(), head)));
            }
            for &(hop, shared) in graph.edges(node).iter().filter(|edge| !edge.0.is_inverse) {
                let peers = graph.along(shared, hop.reversed()).iter().map(|edge| edge.1);
                found.push((Basis::Peers(hop, Some(graph.id(shared))), self.shares(peers, head)));
            }
        }
        found.sort_by_key(|own| own.0);
        let is_new =
            |value| node.is_none_or(|node| value != node && !graph.has(node, (head, value)));
        let mut best = HashMap::<Node, Guess>::new();
        for (basis, values) in found {
            for (value, counts) in values.into_iter().filter(|own| is_new(own.0)) {
                let new = Guess {
                    value: graph.id(value),
                    basis,
                    counts,
                    score: certainty(counts),
                    second: 0.0,
                };
                match best.get_mut(&value) {
                    Some(old) if old.score >= new.score => old.second = old.second.max(new.score),
                    Some(old) => *old = Guess { second: old.score, ..new },
                    None => _ = best.insert(value, new),
                }
            }
        }
        let mut guesses = Vec::from_iter(best.into_values());
        guesses.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then(b.second.total_cmp(&a.second))
                .then(a.value.cmp(&b.value))
        });
        guesses.truncate(limit);
        guesses
    }
}
