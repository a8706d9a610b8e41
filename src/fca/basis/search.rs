//! One branch of the search: every intent and pseudo-intent with a given first attribute.

use std::ops::Range;
use std::sync::OnceLock;

use multiversion::multiversion;

use super::trie::{Edges, Node, OPEN, Trie};
use crate::fca::bits::Bits;
use crate::fca::{Budget, Stopped};

pub(super) struct Problem<'a, const W: usize> {
    pub rows: Vec<Bits<W>>,
    pub weights: Vec<u32>,
    pub all: Bits<W>,
    /// The attributes that every row has.
    pub top: Bits<W>,
    pub min_support: u64,
    /// Each attribute's branch, once a thread has finished it.
    pub branches: &'a [OnceLock<Result<Branch<W>, Stopped>>],
    pub budget: &'a Budget,
}

pub(super) struct Branch<const W: usize> {
    root: Node<W>,
    nodes: Vec<Node<W>>,
    /// Pseudo-intents with their closures.
    pub implications: Vec<(Bits<W>, Bits<W>)>,
}

/// One thread's state. Each vector is a stack, of which every frame owns a stretch.
pub(super) struct Search<'a, const W: usize> {
    problem: &'a Problem<'a, W>,
    trie: Trie<W>,
    /// The trie holds the branches from this attribute on.
    imported: usize,
    rows: Vec<Bits<W>>,
    weights: Vec<u32>,
    /// Attributes that are pointless to add unless the lower attribute beside them is there.
    blocked: Vec<(usize, usize)>,
    implications: Vec<(Bits<W>, Bits<W>)>,
    /// The sets and implications that the budget has not been told of.
    unreported: (usize, usize),
}

/// An intent being extended.
struct Frame<const W: usize> {
    intent: Bits<W>,
    /// The attributes that extend it in this branch, or are yet to be tried.
    live: Bits<W>,
    /// Those, the intent and the blocked attributes. No descendant has any other.
    possible: Bits<W>,
    /// The attributes that any of its rows has.
    seen: Bits<W>,
    rows: Range<usize>,
    /// Where its stretches of `Trie::active` and `Search::blocked` start.
    active: usize,
    blocked: usize,
}

impl<'a, const W: usize> Search<'a, W> {
    pub fn new(problem: &'a Problem<'a, W>) -> Self {
        let attributes = problem.all.len();
        let root = Edges { attributes: problem.all, first: OPEN };
        Self {
            problem,
            trie: Trie { done: Vec::new(), open: vec![Node::BARE; attributes], active: vec![root] },
            imported: attributes,
            rows: problem.rows.clone(),
            weights: problem.weights.clone(),
            blocked: Vec::new(),
            implications: Vec::new(),
            unreported: (0, 0),
        }
    }

    /// Copies in the branches from `attribute` on, waiting for the threads that have them.
    fn import(&mut self, attribute: usize) -> Result<(), Stopped> {
        while self.imported > attribute {
            let branch =
                self.problem.branches[self.imported - 1].wait().as_ref().map_err(|stop| *stop)?;
            self.problem.budget.spend(0, 0, size_of_val(&branch.nodes[..]))?;
            let offset = self.trie.done.len();
            self.trie.done.extend(branch.nodes.iter().map(|node| node.shifted(offset)));
            self.trie.open[self.problem.branches.len() - self.imported] =
                branch.root.shifted(offset);
            self.imported -= 1;
        }
        Ok(())
    }

    pub fn branch(&mut self, attribute: usize) -> Result<Branch<W>, Stopped> {
        let Problem { all, top, .. } = *self.problem;
        let mut branch = Branch { root: Node::BARE, nodes: Vec::new(), implications: Vec::new() };
        self.report()?;
        if top.contains(attribute) {
            return Ok(branch);
        }
        let rows = 0..self.problem.rows.len();
        let mut frame = Frame {
            intent: top,
            live: all - top,
            possible: all,
            seen: all,
            rows,
            active: 0,
            blocked: 0,
        };
        let implied = self.select(&frame, attribute).map_or(all, |(_, intent, _)| intent) - top;
        self.import((implied - Bits::below(attribute + 1)).first().unwrap_or(usize::MAX))?;
        branch.root = self.attempt(&mut frame, attribute)?;
        self.trie.active.truncate(1);
        self.blocked.clear();
        // Imports lie between this branch's own nodes, so these are collected from its root.
        let gather = |node: &mut Node<W>, nodes: &mut Vec<Node<W>>| {
            let first = std::mem::replace(&mut node.edges.first, nodes.len());
            nodes.extend_from_slice(&self.trie.done[first..][..node.edges.attributes.len()]);
        };
        gather(&mut branch.root, &mut branch.nodes);
        let mut next = 0;
        while let Some(mut node) = branch.nodes.get(next).copied() {
            gather(&mut node, &mut branch.nodes);
            branch.nodes[next] = node;
            next += 1;
        }
        branch.implications = std::mem::take(&mut self.implications);
        self.report().map(|()| branch)
    }

    fn report(&mut self) -> Result<(), Stopped> {
        let (sets, implications) = std::mem::take(&mut self.unreported);
        self.problem.budget.spend(sets, implications, implications * 6 * size_of::<Node<W>>())
    }

    /// The frame's rows that have `attribute`, with what all and what any of them have.
    /// None if they are too few.
    #[inline(always)]
    fn select(
        &mut self,
        frame: &Frame<W>,
        attribute: usize,
    ) -> Option<(Range<usize>, Bits<W>, Bits<W>)> {
        let (start, min_support) = (frame.rows.end, self.problem.min_support);
        let source = if frame.seen.contains(attribute) { frame.rows.clone() } else { start..start };
        if self.rows.len() < start + source.len() {
            self.rows.resize(start + source.len(), Bits::EMPTY);
            self.weights.resize(start + source.len(), 0);
        }
        let (old, new) = self.rows.split_at_mut(start);
        let mut count = 0;
        // Every row is written and only some are kept, which spares an unpredictable branch.
        if min_support > 1 {
            let (old_weights, new_weights) = self.weights.split_at_mut(start);
            for (row, &weight) in old[source.clone()].iter().zip(&old_weights[source]) {
                (new[count], new_weights[count]) = (*row, weight);
                count += usize::from(row.contains(attribute));
            }
            if new_weights[..count].iter().map(|&weight| u64::from(weight)).sum::<u64>()
                < min_support
            {
                return None;
            }
        } else {
            for row in &old[source] {
                new[count] = *row;
                count += usize::from(row.contains(attribute));
            }
            if (count as u64) < min_support {
                return None;
            }
        }
        let (mut intent, mut seen) = (self.problem.all, Bits::EMPTY);
        for &row in &new[..count] {
            (intent, seen) = (intent & row, seen | row);
        }
        Some((start..start + count, intent, seen))
    }

    /// Tries to add `attribute` to the frame's intent. Returns the trie node for that step.
    #[inline(always)]
    fn attempt(&mut self, frame: &mut Frame<W>, attribute: usize) -> Result<Node<W>, Stopped> {
        let (only, mut node) = (Bits::only(attribute), Node::BARE);
        let forbidden = !frame.possible | (Bits::below(attribute) - frame.intent);
        let premise = self.trie.close(frame.active, frame.intent, frame.intent | only, forbidden);
        let mut trespass = premise & forbidden;
        if trespass.is_empty() {
            let Some((rows, intent, seen)) = self.select(frame, attribute) else {
                (frame.live, frame.possible) = (frame.live - only, frame.possible - only);
                return Ok(node);
            };
            self.unreported.0 += 1;
            if intent != premise {
                self.implications.push((premise, intent));
                self.unreported.1 += 1;
                node.conclusion = intent;
            }
            trespass = intent & forbidden;
            if trespass.is_empty() {
                let (active, blocked) = (0, self.blocked.len());
                let live = frame.live - intent - Bits::below(attribute);
                let mut child =
                    Frame { intent, live, possible: intent | live, seen, rows, active, blocked };
                self.inherit(frame, &mut child, attribute);
                if !child.live.is_empty() {
                    self.trie.close(frame.active, premise, intent, forbidden);
                    child.active = self.trie.active.len();
                    self.trie.keep(frame.active, child.possible - intent);
                    node.edges = extend(self, child)?;
                }
                self.blocked.truncate(blocked);
                return Ok(node);
            }
        }
        // The set belongs to another branch, as will its supersets that lack what it led to.
        frame.live = frame.live - only;
        match trespass.first().filter(|_| (trespass - frame.possible).is_empty()) {
            Some(lower) => self.blocked.push((attribute, lower)),
            None => frame.possible = frame.possible - only,
        }
        Ok(node)
    }

    /// Frees the parent's blocked attributes whose condition the child meets, and passes on those
    /// whose condition a descendant still could.
    #[inline(always)]
    fn inherit(&mut self, parent: &Frame<W>, child: &mut Frame<W>, added: usize) {
        for index in parent.blocked..child.blocked {
            let (attribute, needs) = self.blocked[index];
            if attribute > added && !child.intent.contains(attribute) {
                if child.intent.contains(needs) {
                    child.live = child.live | Bits::only(attribute);
                } else if needs > added {
                    self.blocked.push((attribute, needs));
                } else {
                    continue;
                }
                child.possible = child.possible | Bits::only(attribute);
            }
        }
    }
}

/// Tries each live attribute on the frame's intent, highest first. Returns its node's edges.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512vpopcntdq+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn extend<const W: usize>(
    search: &mut Search<W>,
    mut frame: Frame<W>,
) -> Result<Edges<W>, Stopped> {
    if search.unreported.0 > 1024 {
        search.report()?;
    }
    let (open, own) = (search.trie.open.len(), search.trie.active.len());
    search.trie.active.push(Edges { attributes: Bits::EMPTY, first: OPEN | open });
    let mut untried = frame.live;
    while let Some(attribute) = untried.last() {
        untried = untried - Bits::only(attribute);
        if attribute < search.imported {
            search.import(attribute)?;
        }
        let node = search.attempt(&mut frame, attribute)?;
        search.trie.active.truncate(own + 1);
        if !node.is_bare() {
            search.trie.open.push(node);
            let edges = &mut search.trie.active[own].attributes;
            *edges = *edges | Bits::only(attribute);
        }
    }
    let trie = &mut search.trie;
    let edges = Edges { attributes: trie.active[own].attributes, first: trie.done.len() };
    trie.done.extend_from_slice(&trie.open[open..]);
    trie.open.truncate(open);
    Ok(edges)
}
