//! For every route and property, how many statements of the property the route predicts.
//!
//! A route of two hops and the statement that it predicts form a triangle. Each statement walks
//! the edges of its poorer end, as Chiba and Nishizeki (1985) do, so that no hub is walked often.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::graph::{Graph, Node};
use super::route::{Route, RouteRule};
use crate::model::{Hop, PropertyId};

type Supports = HashMap<RouteRule, u64>;

/// The edges of one node, by where they end.
struct Neighbours {
    /// For each node, one more than the position of the last edge to it, or 0.
    last: Vec<u32>,
    /// For each edge, the same for the one before it.
    earlier: Vec<u32>,
}

impl Neighbours {
    fn positions(&self, to: Node) -> impl Iterator<Item = usize> {
        let position = |link: u32| (link as usize).checked_sub(1);
        std::iter::successors(position(self.last[to as usize]), move |&own| {
            position(self.earlier[own])
        })
    }
}

/// Counts for the statements between `node` and its poorer neighbours.
fn count_at(
    graph: &Graph,
    node: Node,
    near: &Neighbours,
    is_wanted: &impl Fn(PropertyId) -> bool,
    supports: &mut Supports,
) {
    let (edges, mut chains) = (graph.edges(node), Vec::new());
    let hops_to = |to| near.positions(to).map(|position| edges[position].0);
    for (position, &(_, other)) in edges.iter().enumerate() {
        let is_poorer = (graph.edges(other).len(), other) <= (edges.len(), node);
        if near.positions(other).next() != Some(position)
            || !is_poorer
            || !hops_to(other).any(|hop| is_wanted(hop.property))
        {
            continue;
        }
        chains.clear();
        for &(back, middle) in graph.edges(other) {
            chains.extend(hops_to(middle).map(|first| (first, back.reversed())));
        }
        chains.sort_unstable();
        chains.dedup();
        // A statement about its own item is met in both directions, and counts once.
        let is_counted = |hop: &Hop| is_wanted(hop.property) && !(hop.is_inverse && other == node);
        for head in hops_to(other).filter(is_counted) {
            let turn = |route: Route| if head.is_inverse { route.reversed() } else { route };
            let mut add = |premise| {
                *supports.entry(RouteRule { premise, conclusion: head.property }).or_default() += 1
            };
            chains.iter().for_each(|&(first, second)| add(turn(Route::Chain(first, second))));
            let singles = || {
                hops_to(other).filter(|&hop| hop != head).map(|hop| turn(Route::One(hop)).hops().0)
            };
            for one in singles() {
                add(Route::One(one));
                singles()
                    .filter(|&other| one < other)
                    .for_each(|other| add(Route::Both(one, other)));
            }
        }
    }
}

/// The support of each rule that has any, and whose conclusion `is_wanted`.
pub(super) fn supports(graph: &Graph, is_wanted: impl Fn(PropertyId) -> bool + Sync) -> Supports {
    let threads = rayon::current_num_threads();
    let share = |first: usize| {
        let mut near = Neighbours { last: vec![0; graph.nodes()], earlier: Vec::new() };
        let mut supports = Supports::new();
        for node in (first as Node..graph.nodes() as Node).step_by(threads) {
            for (&(_, to), link) in graph.edges(node).iter().zip(1..) {
                near.earlier.push(std::mem::replace(&mut near.last[to as usize], link));
            }
            count_at(graph, node, &near, &is_wanted, &mut supports);
            graph.edges(node).iter().for_each(|edge| near.last[edge.1 as usize] = 0);
            near.earlier.clear();
        }
        supports
    };
    (0..threads).into_par_iter().map(share).reduce(Supports::new, |mut all, own| {
        own.into_iter().for_each(|(rule, support)| *all.entry(rule).or_default() += support);
        all
    })
}
