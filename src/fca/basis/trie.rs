//! The implications found so far, kept as the part of the search tree that leads to them.
//!
//! The path to a node generates its implication's premise, so it can stand in for that premise.
//! A node is *active* when its whole path lies in the current set. Closing a set then only follows
//! edges out of active nodes, and an implication that cannot apply is never looked at.

use crate::fca::bits::Bits;

/// The edges out of a node. Its children lie side by side, highest attribute first.
#[derive(Clone, Copy)]
pub(super) struct Edges<const W: usize> {
    pub attributes: Bits<W>,
    /// Where the first child is. `OPEN` marks a position in `Trie::open`.
    pub first: usize,
}

pub(super) const OPEN: usize = 1 << (usize::BITS - 1);

#[derive(Clone, Copy)]
pub(super) struct Node<const W: usize> {
    /// What the path implies, or nothing if no implication ends here.
    pub conclusion: Bits<W>,
    pub edges: Edges<W>,
}

impl<const W: usize> Node<W> {
    pub const BARE: Self =
        Self { conclusion: Bits::EMPTY, edges: Edges { attributes: Bits::EMPTY, first: 0 } };

    #[inline(always)]
    pub fn is_bare(&self) -> bool {
        (self.conclusion | self.edges.attributes).is_empty()
    }

    /// The same node in a list where its descendants start `offset` further on.
    pub fn shifted(mut self, offset: usize) -> Self {
        self.edges.first = self.edges.first.wrapping_add(offset);
        self
    }
}

pub(super) struct Trie<const W: usize> {
    /// The children of nodes that the search has left.
    pub done: Vec<Node<W>>,
    /// The children so far of the nodes that it is inside, the root's first.
    pub open: Vec<Node<W>>,
    /// For each of those nodes in turn, the active nodes that can still matter below it.
    pub active: Vec<Edges<W>>,
}

impl<const W: usize> Trie<W> {
    /// Closes `set`, given that `active[start..]` is right for its subset `known`, and makes it
    /// right for the closure. Stops early once the set meets `forbidden`.
    #[inline(always)]
    pub fn close(
        &mut self,
        start: usize,
        mut known: Bits<W>,
        mut set: Bits<W>,
        forbidden: Bits<W>,
    ) -> Bits<W> {
        while known != set {
            let (now, old, mut wanted) = (set, self.active.len(), set - known);
            let mut index = start;
            while let Some(edges) = self.active.get(index) {
                // A newly active node has followed none of its edges yet.
                if index == old {
                    wanted = now;
                }
                index += 1;
                let hits = edges.attributes & wanted;
                if hits.is_empty() {
                    continue;
                }
                let edges = *edges;
                let nodes = if edges.first & OPEN == 0 { &self.done } else { &self.open };
                for attribute in hits.iter() {
                    let rank = (edges.attributes - Bits::below(attribute + 1)).len();
                    let child = &nodes[(edges.first & !OPEN) + rank];
                    set = set | child.conclusion;
                    if !(set & forbidden).is_empty() {
                        return set;
                    }
                    if !(child.edges.attributes - forbidden).is_empty() {
                        self.active.push(child.edges);
                    }
                }
            }
            known = now;
        }
        set
    }

    /// Repeats, at the end of `active`, those of `active[start..]` with an edge in `future`.
    #[inline(always)]
    pub fn keep(&mut self, start: usize, future: Bits<W>) {
        let end = self.active.len();
        self.active.extend_from_within(start..);
        let mut kept = end;
        for index in end..self.active.len() {
            let edges = self.active[index];
            self.active[kept] = edges;
            kept += usize::from(!(edges.attributes & future).is_empty());
        }
        self.active.truncate(kept);
    }
}
