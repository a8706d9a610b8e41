//! Complete order: the undecided, rule-closed premise with the highest support, smallest first.
//!
//! That order extends set inclusion, so a reliable expert accepts exactly the canonical basis.
//! Premises come from a Close-by-One tree (Kuznetsov, 1993), walked best first, so each is
//! reached once and the walk resumes where it stopped.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Error;
use super::knowledge::Knowledge;
use crate::fca::{AttributeSet, Context, Implication};

/// The most premises that may wait at once, which bounds memory at about 250 MB.
const MAX_WAITING: usize = 4_000_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    support: usize,
    premise: Reverse<AttributeSet>,
    /// Only attributes from here on may be added.
    from: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Complete {
    waiting: BinaryHeap<Node>,
    min_support: usize,
    /// What no item in scope has, and so no premise needs.
    excluded: AttributeSet,
    /// How many premises need no more questions.
    pub decided: usize,
}

impl Complete {
    pub fn new(context: &Context, min_support: usize, excluded: AttributeSet) -> Self {
        let root = Node { support: context.objects(), premise: Reverse([].into()), from: 0 };
        Self { waiting: [root].into(), min_support, excluded, decided: 0 }
    }

    /// The support of the premise now being asked about.
    pub fn support(&self) -> usize {
        self.waiting.peek().map_or(0, |node| node.support)
    }

    /// The next question. The walk stays valid as long as no decided claim reopens.
    pub fn next(
        &mut self,
        context: &Context,
        known: &Knowledge,
    ) -> Result<Option<Implication>, Error> {
        let mut askable: AttributeSet = (0..context.attributes()).collect();
        known.mutes.iter().for_each(|(_, muted)| askable -= muted);
        while self.waiting.len() < MAX_WAITING {
            let Some(node) = self.waiting.pop().filter(|node| node.support >= self.min_support)
            else {
                self.waiting.clear();
                return Ok(None);
            };
            let premise = &node.premise.0;
            let closed = known.rules.closure(premise);
            if let Some(lowest) = (&closed - premise).first() {
                // Gaining an attribute below `from` makes it another branch's premise.
                if lowest >= node.from {
                    let support = context.extent(&closed).len();
                    self.waiting.push(Node { support, premise: Reverse(closed), from: node.from });
                }
                continue;
            }
            let candidates = &askable - premise;
            if candidates.is_empty() {
                continue;
            }
            let conclusion = known.undecided(context, premise, candidates);
            if !conclusion.is_empty() {
                let question = Implication::new(known.given.generator(premise), conclusion);
                self.waiting.push(node);
                return Ok(Some(question));
            }
            self.decided += 1;
            let extent = context.extent(premise);
            let mut below: AttributeSet =
                (0..node.from).filter(|&m| !premise.contains(m)).collect();
            for m in (node.from..context.attributes()).filter(|&m| !premise.contains(m)) {
                if !self.excluded.contains(m)
                    && !known.rules.leads_to(premise, m, &[].into(), &below)
                {
                    let support = extent.count_shared(&[context.column(m)], None);
                    self.waiting.push(Node {
                        support,
                        premise: Reverse(premise.with(m)),
                        from: m + 1,
                    });
                }
                below.insert(m);
            }
        }
        Err(Error::TooLarge)
    }
}
