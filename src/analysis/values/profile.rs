//! The statements of one item, which need not be in the graph that its values are in.

use super::graph::{Edge, Graph, Node};
use super::route::Route;
use crate::model::Hop;

#[derive(Default)]
pub(super) struct Profile<'a> {
    pub node: Option<Node>,
    /// Each hop that it can take, with its edges in order.
    pub runs: Vec<(Hop, &'a [Edge])>,
    /// Its properties whose values are not in the graph.
    pub unlinked: Vec<Hop>,
}

impl<'a> Profile<'a> {
    pub fn of(graph: &'a Graph, node: Node) -> Self {
        Self {
            node: Some(node),
            runs: graph.runs(node).collect(),
            unlinked: graph.unlinked(node).collect(),
        }
    }

    pub fn along(&self, hop: Hop) -> &'a [Edge] {
        self.runs.iter().find(|run| run.0 == hop).map_or(&[], |run| run.1)
    }

    /// The other nodes that `route` leads to, or none if it passes through more than `most` edges.
    pub fn few_ends(&self, graph: &Graph, route: Route, most: usize) -> Vec<Node> {
        let firsts = Some(self.along(route.hops().0)).filter(|own| own.len() <= most);
        let firsts = firsts.unwrap_or_default().iter().map(|edge| edge.1);
        let mut ends = match route {
            Route::One(_) => firsts.collect(),
            Route::Both(_, other) => {
                firsts.filter(|&to| self.along(other).contains(&(other, to))).collect()
            }
            Route::Chain(_, second) => {
                let onward = firsts.flat_map(|middle| graph.along(middle, second));
                Vec::from_iter(onward.take(most + 1).map(|edge| edge.1))
            }
        };
        ends.truncate(if ends.len() > most { 0 } else { most });
        ends.sort_unstable();
        ends.dedup();
        ends.retain(|&end| Some(end) != self.node);
        ends
    }
}
