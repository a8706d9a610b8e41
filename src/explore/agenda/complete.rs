//! Complete order: the undecided, rule-closed premise with the highest support, smallest first.
//!
//! That order extends set inclusion, so a reliable expert accepts exactly the canonical basis.
//! Premises come from a Close-by-One tree (Kuznetsov, 1993), walked best first. Each node that has
//! been dealt with keeps its grounds, so an undo sends the walk back to just the nodes that it affects.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;

use super::situation::{Motive, Situation};
use crate::explore::error::Error;
use crate::explore::state::{Change, Grounds, Knowledge};
use crate::fca::{AttributeSet, Implication};
use crate::model::AnswerNumber;

/// The most premises that a walk may reach, which bounds its memory at about a gigabyte.
const MAX_NODES: usize = 6_000_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    support: usize,
    premise: Reverse<AttributeSet>,
    /// Only attributes from here on may be added.
    from: usize,
    /// Once it has children: each rule that kept it from having more, with the attributes that it
    /// kept out. Undoing the rule reopens only those.
    pruned: Option<Vec<(AnswerNumber, AttributeSet)>>,
}

#[derive(Debug)]
struct Visited {
    node: Node,
    grounds: Grounds,
    /// Whether its premise was closed, and all its conclusions decided.
    is_decided: bool,
}

#[derive(Debug)]
pub struct Complete {
    waiting: BinaryHeap<Node>,
    visited: Vec<Visited>,
    /// The premise and `from` of every node so far. A node that is visited again must not repeat its children.
    reached: HashSet<(AttributeSet, usize)>,
    min_support: usize,
    /// What no item in scope has, and so no premise needs.
    excluded: AttributeSet,
    decided: usize,
}

impl Complete {
    pub fn new(situation: Situation) -> Self {
        let view = situation.state.view();
        Self {
            waiting: [Node {
                support: view.context().objects(),
                premise: Reverse([].into()),
                from: 0,
                pruned: None,
            }]
            .into(),
            visited: Vec::new(),
            reached: HashSet::new(),
            min_support: situation.min_support().unwrap_or(0) as usize,
            excluded: view.loaded(&view.snapshot().provenance().scope.without),
            decided: 0,
        }
    }

    pub fn follow(&mut self, change: &Change) {
        if !change.is_loss() {
            return;
        }
        // Their order does not matter, and keeping it would move most of a long list.
        for place in (0..self.visited.len()).rev() {
            let Visited { node, grounds, .. } = &mut self.visited[place];
            if change.touches(&node.premise.0, grounds) {
                let visited = self.visited.swap_remove(place);
                self.decided -= usize::from(visited.is_decided);
                self.waiting.push(visited.node);
            }
        }
    }

    fn push(&mut self, premise: AttributeSet, from: usize, support: usize) {
        if support >= self.min_support && self.reached.insert((premise.clone(), from)) {
            self.waiting.push(Node { support, premise: Reverse(premise), from, pruned: None });
        }
    }

    pub fn next(&mut self, known: &Knowledge) -> Result<Option<(Implication, Motive)>, Error> {
        let (context, all) = (known.view().context(), known.view().matching(|_| true));
        while let Some(mut node) =
            self.waiting.pop().filter(|node| node.support >= self.min_support)
        {
            if self.reached.len() > MAX_NODES {
                self.waiting.push(node);
                return Err(Error::TooLarge);
            }
            let (premise, mut grounds) = (&node.premise.0, Grounds::new());
            let closed = known.closure(premise, &mut grounds);
            let mut is_decided = false;
            match (&closed - premise).first() {
                // Gaining an attribute below `from` makes it another branch's premise.
                Some(lowest) if lowest < node.from => {}
                Some(_) => self.push(closed.clone(), node.from, context.extent(&closed).len()),
                None => {
                    let open = known.undecided(premise, &all - premise, &mut grounds);
                    if !open.is_empty() {
                        let question = Implication::new(known.table.given.generator(premise), open);
                        let motive =
                            Motive::Undecided { support: node.support, decided: self.decided };
                        self.waiting.push(node);
                        return Ok(Some((question, motive)));
                    }
                    let mut unmuted = &all - premise;
                    known.mutes.iter().for_each(|(_, muted)| unmuted -= muted);
                    is_decided = !unmuted.is_empty();
                    if is_decided {
                        self.branch(&mut node, known);
                        grounds.answers.extend(node.pruned.iter().flatten().map(|own| own.0));
                    } else {
                        grounds.answers.extend(known.mutes.iter().map(|mute| mute.0));
                    }
                }
            }
            grounds.tidy();
            self.decided += usize::from(is_decided);
            self.visited.push(Visited { node, grounds, is_decided });
        }
        Ok(None)
    }

    /// Adds the children of `node`, less those that the rules would lead into another branch.
    fn branch(&mut self, node: &mut Node, known: &Knowledge) {
        let (context, premise) = (known.view().context(), &node.premise.0);
        let mut open = AttributeSet::new();
        match &mut node.pruned {
            None => {
                open = (node.from..context.attributes()).filter(|&m| !premise.contains(m)).collect()
            }
            Some(pruned) => pruned
                .extract_if(.., |own| !known.is_accepted(own.0))
                .for_each(|own| open |= &own.1),
        }
        let (pruned, mut extent) = (node.pruned.get_or_insert_default(), None);
        for m in (&open - &self.excluded).iter() {
            let (child, mut grounds) = ((premise.with(m), m + 1), Grounds::new());
            if self.reached.contains(&child) {
                continue;
            }
            if !known.leads_to(
                premise,
                m,
                [&[].into(), &(&AttributeSet::below(m) - premise)],
                &mut grounds,
            ) {
                let extent = extent.get_or_insert_with(|| context.extent(premise));
                self.push(child.0, child.1, extent.count_shared(&[context.column(m)], None));
            }
            for rule in grounds.answers {
                match pruned.iter_mut().find(|own| own.0 == rule) {
                    Some(own) => own.1.insert(m),
                    None => pruned.push((rule, [m].into())),
                }
            }
        }
    }
}
