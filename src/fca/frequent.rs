//! Frequent attribute sets, depth first over bit columns (Zaki's Eclat).

use multiversion::multiversion;
use rayon::prelude::*;

use super::tally::{Tally, intersect};
use super::{AttributeSet, Budget, Stopped};

/// A search for the non-empty sets of at most `max_size` of the first `attributes` columns
/// that at least `min_support` objects share.
#[derive(Clone, Copy)]
pub(super) struct Frequent<'a> {
    pub tally: &'a Tally,
    pub attributes: usize,
    pub min_support: u64,
    pub max_size: usize,
    pub budget: &'a Budget,
}

/// Sees each frequent set with its support, and may keep findings.
pub(super) type Visit<'a, T> = &'a (dyn Fn(&AttributeSet, u64, &mut Vec<T>) + Sync);

impl Frequent<'_> {
    /// Collects the findings of `visit` in an order that does not depend on the threads.
    /// `charge` gives the rules and bytes that a number of findings takes from the budget.
    pub fn collect<T: Send>(
        self,
        visit: Visit<T>,
        charge: fn(usize) -> (usize, usize),
    ) -> Result<Vec<T>, Stopped> {
        let support = |m| self.tally.count(self.tally.all(), self.tally.column(m));
        let mut order: Vec<_> = (0..self.attributes).map(|m| (support(m), m)).collect();
        order.retain(|&(support, _)| support >= self.min_support && self.max_size > 0);
        // Rare attributes first: they have the most extensions and the shortest columns.
        order.sort_unstable();
        let branches = (0..order.len()).into_par_iter().with_max_len(1).map(|first| {
            let mut branch = Branch { search: self, visit, charge, found: Vec::new(), charged: 0 };
            descend(&mut branch, &order[first..])?;
            Ok(branch.found)
        });
        Ok(branches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }
}

struct Branch<'a, T> {
    search: Frequent<'a>,
    visit: Visit<'a, T>,
    charge: fn(usize) -> (usize, usize),
    found: Vec<T>,
    charged: usize,
}

impl<T> Branch<'_, T> {
    fn settle(&mut self, visited: usize) -> Result<(), Stopped> {
        let (rules, bytes) = (self.charge)(self.found.len() - self.charged);
        self.charged = self.found.len();
        self.search.budget.spend(visited, rules, bytes)
    }
}

/// Visits the sets that hold the first attribute of `order` and any of the others.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512vpopcntdq+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn descend<T>(branch: &mut Branch<T>, order: &[(u64, usize)]) -> Result<(), Stopped> {
    let Frequent { tally, min_support, max_size, .. } = branch.search;
    let (support, first) = order[0];
    let mut set = AttributeSet::from([first]);
    (branch.visit)(&set, support, &mut branch.found);
    let mut extensions = Vec::new();
    for &(_, m) in order[1..].iter().filter(|_| max_size > 1) {
        let support = tally.count(tally.column(first), tally.column(m));
        if support >= min_support {
            (branch.visit)(&set.with(m), support, &mut branch.found);
            extensions.push((support, m));
        }
    }
    let mut visited = 1 + extensions.len();
    if max_size > 2 && extensions.len() > 1 {
        extensions.sort_unstable();
        let names: Vec<_> = extensions.iter().map(|&(_, m)| m).collect();
        let tally = tally.project(tally.column(first), &names);
        // A frame holds a set's extent, its frequent extensions and how many have been tried.
        let mut stack = vec![(tally.all().to_vec(), (0..names.len()).collect::<Vec<_>>(), 0)];
        let mut extent = vec![0; tally.length()];
        while let Some((parent, candidates, tried)) = stack.last_mut() {
            if *tried > 0 {
                set.remove(names[candidates[*tried - 1]]);
            }
            let [column, rest @ ..] = &candidates[*tried..] else {
                stack.pop();
                continue;
            };
            *tried += 1;
            set.insert(names[*column]);
            intersect(&mut extent, parent, tally.column(*column));
            let mut frequent = Vec::new();
            for &other in rest {
                let support = tally.count(&extent, tally.column(other));
                if support >= min_support {
                    (branch.visit)(&set.with(names[other]), support, &mut branch.found);
                    frequent.push(other);
                }
            }
            visited += frequent.len();
            if frequent.len() > 1 && stack.len() + 2 < max_size {
                stack.push((extent.clone(), frequent, 0));
            }
            if visited > 4096 {
                branch.settle(std::mem::take(&mut visited))?;
            }
        }
    }
    branch.settle(visited)
}
