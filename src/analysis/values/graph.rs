//! Statements as a graph that can be walked in both directions.

use hashbrown::HashMap;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::route::Route;
use crate::analysis::numeric::sorted_by_key;
use crate::model::{Attribute, Hop, ItemId, PropertyId, Snapshot, SnapshotError, bitmap};

/// An entity, numbered from 0 in the order of the ids.
pub(super) type Node = u32;

/// A hop and where it ends.
pub(super) type Edge = (Hop, Node);

/// Up to `most` of `keys`, evenly spaced.
pub(super) fn spread(
    keys: impl ExactSizeIterator<Item = u32>,
    most: usize,
) -> impl Iterator<Item = u32> {
    let step = keys.len().div_ceil(most).max(1);
    keys.step_by(step)
}

#[derive(Debug)]
pub struct Graph {
    ids: Vec<u32>,
    /// They are sorted by the node that they leave, and then by themselves.
    edges: Vec<Edge>,
    /// The hop and the start of each run of edges that share a node and a hop, and then the end.
    runs: Vec<(Hop, usize)>,
    /// Where each node's runs start.
    first_runs: Vec<usize>,
    /// For each hop, the nodes that can take it, or that have a value which is no item.
    sources: HashMap<Hop, RoaringBitmap>,
    /// For each property, how many of its statements have an item as value.
    sizes: HashMap<PropertyId, u64>,
    /// Where each node's properties with other values start, and those properties.
    unlinked: (Vec<usize>, Vec<PropertyId>),
}

impl Graph {
    /// The best-rank statements of these properties.
    pub fn new(
        snapshot: &Snapshot,
        properties: impl Iterator<Item = PropertyId>,
    ) -> Result<Self, SnapshotError> {
        let properties = Vec::from_iter(std::collections::BTreeSet::from_iter(properties));
        let load = |&property: &PropertyId| {
            let mut pairs = snapshot.statements(property)?.best.clone().unwrap_or_default();
            let linked = bitmap(pairs.iter().map(|own| own.0.0).collect());
            let others = snapshot.column(&Attribute::plain(property))?.has - linked;
            pairs.extend(others.iter().map(|item| (ItemId(item), None)));
            Ok((property, pairs))
        };
        let statements: Vec<_> = properties.par_iter().map(load).collect::<Result<_, _>>()?;
        Ok(Self::of(&statements))
    }

    /// The properties ascend, and so do the pairs of each that have a value.
    pub(super) fn of(statements: &[(PropertyId, crate::model::Pairs)]) -> Self {
        let mut nodes = HashMap::new();
        for &(item, value) in statements.iter().flat_map(|own| &own.1) {
            nodes.extend([item].into_iter().chain(value).map(|id| (id.0, 0)));
        }
        let mut ids = Vec::from_iter(nodes.keys().copied());
        ids.par_sort_unstable();
        nodes.extend(ids.iter().copied().zip(0..));
        let both_ways = |(property, pairs): &(PropertyId, crate::model::Pairs)| {
            let (hop, node) = (Hop::forward(*property), |id: ItemId| nodes[&id.0]);
            let links =
                Vec::from_iter(pairs.iter().filter_map(|own| Some((node(own.0), node(own.1?)))));
            let items = bitmap(pairs.iter().map(|own| node(own.0)).collect());
            let values = bitmap(links.iter().map(|own| own.1).collect());
            ((hop, links), [(hop, items), (hop.reversed(), values)])
        };
        let (links, sources): (Vec<_>, Vec<_>) = statements.par_iter().map(both_ways).unzip();
        let leaving = links.iter().flat_map(|(hop, pairs)| {
            let forward = pairs.iter().map(|&(item, value)| (item, (*hop, value)));
            forward.chain(pairs.iter().map(|&(item, value)| (value, (hop.reversed(), item))))
        });
        let (starts, edges) = sorted_by_key(ids.len(), leaving);
        let (mut runs, mut first_runs, mut start) = (Vec::new(), vec![0], 0);
        for ends in starts.windows(2) {
            for run in edges[ends[0]..ends[1]].chunk_by(|a, b| a.0 == b.0) {
                runs.push((run[0].0, start));
                start += run.len();
            }
            first_runs.push(runs.len());
        }
        runs.push((Hop::forward(PropertyId(0)), start));
        let sizes = links.iter().map(|(hop, pairs)| (hop.property, pairs.len() as u64)).collect();
        let unlinked = statements.iter().flat_map(|(property, pairs)| {
            pairs.iter().filter(|own| own.1.is_none()).map(|own| (nodes[&own.0.0], *property))
        });
        Self {
            unlinked: sorted_by_key(ids.len(), unlinked),
            ids,
            edges,
            runs,
            first_runs,
            sources: sources.into_iter().flatten().collect(),
            sizes,
        }
    }

    pub(super) fn nodes(&self) -> usize {
        self.ids.len()
    }

    pub(super) fn node(&self, item: ItemId) -> Option<Node> {
        self.ids.binary_search(&item.0).ok().map(|node| node as Node)
    }

    /// The nodes of the entities with these keys, in order.
    pub(super) fn nodes_among(&self, keys: &RoaringBitmap) -> impl Iterator<Item = Node> {
        self.ids.iter().zip(0..).filter_map(|(&id, node)| keys.contains(id).then_some(node))
    }

    pub(super) fn id(&self, node: Node) -> ItemId {
        ItemId(self.ids[node as usize])
    }

    pub(super) fn size(&self, property: PropertyId) -> u64 {
        self.sizes.get(&property).copied().unwrap_or(0)
    }

    pub(super) fn sources(&self, hop: Hop) -> Option<&RoaringBitmap> {
        self.sources.get(&hop)
    }

    /// Each hop that a node can take, with its edges.
    pub(super) fn runs(&self, from: Node) -> impl Iterator<Item = (Hop, &[Edge])> {
        let own = &self.runs[self.first_runs[from as usize]..=self.first_runs[from as usize + 1]];
        own.windows(2).map(|runs| (runs[0].0, &self.edges[runs[0].1..runs[1].1]))
    }

    pub(super) fn edges(&self, from: Node) -> &[Edge] {
        let start = |node: Node| self.runs[self.first_runs[node as usize]].1;
        &self.edges[start(from)..start(from + 1)]
    }

    pub(super) fn along(&self, from: Node, hop: Hop) -> &[Edge] {
        let mut own = self.first_runs[from as usize]..self.first_runs[from as usize + 1];
        // A hub has thousands of runs. A few are found sooner one by one.
        if own.len() > 16 {
            own.start += self.runs[own.clone()].partition_point(|run| run.0 < hop);
            own.end = own.end.min(own.start + 1);
        }
        let run = own.find(|&run| self.runs[run].0 == hop);
        run.map_or(&[], |run| &self.edges[self.runs[run].1..self.runs[run + 1].1])
    }

    pub(super) fn has(&self, from: Node, edge: Edge) -> bool {
        self.along(from, edge.0).binary_search(&edge).is_ok()
    }

    pub(super) fn leads(&self, from: Node, route: Route, to: Node) -> bool {
        match route {
            Route::One(hop) => self.has(from, (hop, to)),
            Route::Both(one, other) => self.has(from, (one, to)) && self.has(from, (other, to)),
            Route::Chain(first, second) => {
                self.along(from, first).iter().any(|middle| self.has(middle.1, (second, to)))
            }
        }
    }

    /// How many other nodes `route` leads to that are values of `head` too.
    pub(super) fn confirmed(&self, from: Node, route: Route, head: Hop) -> u64 {
        let stated = self.along(from, head).iter().filter(|edge| edge.1 != from);
        stated.filter(|edge| self.leads(from, route, edge.1)).count() as u64
    }

    /// How many of those a chain reaches by way of a third node. A country is its own country, so
    /// a chain through `P17` often goes nowhere.
    pub(super) fn confirmed_by_others(
        &self,
        from: Node,
        [first, second]: [Hop; 2],
        head: Hop,
    ) -> u64 {
        let leads = |to: Node| {
            let mut middles =
                self.along(from, first).iter().filter(|middle| ![from, to].contains(&middle.1));
            middles.any(|middle| self.has(middle.1, (second, to)))
        };
        self.along(from, head).iter().filter(|edge| edge.1 != from && leads(edge.1)).count() as u64
    }

    /// The properties that a node has, but not with an item as value.
    pub(super) fn unlinked(&self, from: Node) -> impl Iterator<Item = Hop> {
        let own = &self.unlinked.0[from as usize..];
        self.unlinked.1[own[0]..own[1]].iter().copied().map(Hop::forward)
    }

    /// The nodes that `route` leads to, in order.
    pub(super) fn ends(&self, from: Node, route: Route) -> Vec<Node> {
        let firsts = self.along(from, route.hops().0).iter().map(|edge| edge.1);
        let Route::Chain(_, second) = route else {
            return firsts.filter(|&to| self.leads(from, route, to)).collect();
        };
        let mut ends =
            Vec::from_iter(firsts.flat_map(|middle| self.along(middle, second)).map(|edge| edge.1));
        ends.sort();
        ends.dedup();
        ends
    }

    /// The nodes that can set out on `route`, and can take the hop `also` if one is given.
    pub(super) fn starts(&self, route: Route, also: Option<Hop>) -> RoaringBitmap {
        let hop = route.hops().0;
        self.sources(hop)
            .zip(self.sources(also.unwrap_or(hop)))
            .map(|(a, b)| a & b)
            .unwrap_or_default()
    }
}

/// Counts the pairs that routes connect, without listing them.
pub(super) struct Counter<'a> {
    graph: &'a Graph,
    /// For each node, the latest round in which it was reached.
    seen: Vec<u64>,
    round: u64,
}

impl<'a> Counter<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, seen: vec![0; graph.nodes()], round: 0 }
    }

    /// The number of the route's ends.
    fn ends(&mut self, from: Node, route: Route) -> u64 {
        let (graph, firsts) = (self.graph, self.graph.along(from, route.hops().0));
        let lists = match route {
            Route::One(_) => return firsts.len() as u64,
            Route::Both(..) => {
                return firsts.iter().filter(|edge| graph.leads(from, route, edge.1)).count()
                    as u64;
            }
            Route::Chain(_, second) => {
                firsts.iter().map(move |middle| graph.along(middle.1, second))
            }
        };
        if firsts.len() == 1 {
            return lists.map(|list| list.len() as u64).sum();
        }
        let mut lists = smallvec::SmallVec::<[_; 8]>::from_iter(lists);
        // A hub's list is not walked: the few other ends are looked up in it.
        let total: usize = lists.iter().map(|list| list.len()).sum();
        let hub = lists.iter().position(|list| 16 * (total - list.len()) < total);
        let hub = hub.map_or(&[][..], |place| lists.swap_remove(place));
        self.round += 1;
        let (mut count, round) = (hub.len(), self.round);
        for list in lists {
            for edge in list {
                let is_new = std::mem::replace(&mut self.seen[edge.1 as usize], round) != round;
                count += usize::from(is_new & (hub.is_empty() || hub.binary_search(edge).is_err()));
            }
        }
        count as u64
    }

    /// The same without the node itself.
    pub fn other_ends(&mut self, from: Node, route: Route) -> u64 {
        self.ends(from, route) - u64::from(self.graph.leads(from, route, from))
    }

    /// The number of pairs that start at these nodes, unless it is above `limit`.
    pub fn pairs(&mut self, from: &RoaringBitmap, route: Route, limit: u64) -> Option<u64> {
        from.iter()
            .try_fold(0, |sum, node| Some(sum + self.ends(node, route)).filter(|&sum| sum <= limit))
    }
}
