//! Close-by-One (Kuznetsov, 1993): the frequent concepts of a context, and their neighbours.

use std::collections::BinaryHeap;

use multiversion::multiversion;
use rayon::prelude::*;

use super::tally::{Tally, intersect};
use super::{AttributeSet, Budget, Context, Implication, Stopped};

#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    /// At least 1.
    pub min_support: u64,
    pub min_confidence: f64,
    /// If the intents are to be listed too, about how many there may be.
    pub intents: Option<usize>,
    pub budget: &'a Budget,
}

#[derive(Default)]
pub(super) struct Found {
    /// Each intent with its support.
    pub intents: Vec<(AttributeSet, u64)>,
    /// From an intent to what a confident neighbour below it adds.
    pub covers: Vec<Implication>,
}

/// A context made ready for the search.
pub(super) struct Search {
    tally: Tally,
    /// The attribute of each column. Rare ones come first, which keeps the branches small.
    names: Vec<usize>,
}

impl Search {
    pub fn new(context: &Context, budget: &Budget) -> Result<Self, Stopped> {
        let mut names: Vec<_> = (0..context.attributes()).collect();
        names.sort_by_cached_key(|&m| context.column(m).len());
        let columns: Vec<_> = names.iter().map(|&m| context.column(m)).collect();
        Ok(Self { tally: Tally::new(context.objects(), &columns, budget)?, names })
    }

    fn top(&self, limits: Limits) -> Concept {
        let everything: Vec<_> = (0..self.names.len()).map(|column| (column, 0)).collect();
        let all = self.tally.all().to_vec();
        Concept::new(&self.tally, &self.names, all, [].into(), &everything, 0, limits)
            .expect("no attribute is barred at the top")
    }

    /// The top concept comes first, whatever its support.
    pub fn run(&self, limits: Limits) -> Result<Found, Stopped> {
        let (top, mut found) = (self.top(limits), Found::default());
        top.record(&self.tally, &self.names, limits, &mut found);
        let branches = (0..top.extensions.len())
            .into_par_iter()
            .with_max_len(1)
            .map(|first| branch(&self.tally, &self.names, &top, first, limits));
        for branch in branches.collect::<Result<Vec<_>, _>>()? {
            found.intents.extend(branch.intents);
            found.covers.extend(branch.covers);
        }
        Ok(found)
    }

    /// The supports of the `count` largest frequent concepts, in descending order. On very wide data
    /// it may find fewer: then all with the support that it returns too, or more.
    pub fn largest(&self, count: usize, limits: Limits) -> (Vec<u64>, u64) {
        best_first(&self.tally, &self.names, self.top(limits), count, limits)
    }
}

struct Concept {
    extent: Vec<u64>,
    support: u64,
    intent: AttributeSet,
    /// The other columns that enough of the extent has, with their support in it.
    extensions: Vec<(usize, u64)>,
    /// The first extension that is still to be tried. Earlier ones belong to other branches.
    next: usize,
}

impl Concept {
    /// The concept of `extent`, unless its intent gains one of the first `barred` candidates.
    #[inline(always)]
    fn new(
        tally: &Tally,
        names: &[usize],
        extent: Vec<u64>,
        mut intent: AttributeSet,
        candidates: &[(usize, u64)],
        barred: usize,
        limits: Limits,
    ) -> Option<Self> {
        let support = tally.count(&extent, tally.all());
        let (mut extensions, mut next) = (Vec::with_capacity(candidates.len()), 0);
        for (place, &(column, _)) in candidates.iter().enumerate() {
            let shared = tally.count(&extent, tally.column(column));
            if shared == support {
                (place >= barred).then_some(())?;
                intent.insert(names[column]);
            } else if shared >= limits.min_support {
                extensions.push((column, shared));
                next += usize::from(place < barred);
            }
        }
        Some(Self { extent, support, intent, extensions, next })
    }

    /// Adds it, and a rule for each confident neighbour.
    #[inline(always)]
    fn record(&self, tally: &Tally, names: &[usize], limits: Limits, found: &mut Found) {
        found.intents.extend(limits.intents.map(|_| (self.intent.clone(), self.support)));
        let confident = |&&(_, shared): &&(usize, u64)| {
            shared as f64 / self.support as f64 >= limits.min_confidence
        };
        let confident: Vec<_> = self.extensions.iter().filter(confident).copied().collect();
        let mut extent = vec![0; if confident.is_empty() { 0 } else { tally.length() }];
        'candidates: for &(column, support) in &confident {
            intersect(&mut extent, &self.extent, tally.column(column));
            let mut gained = AttributeSet::from([names[column]]);
            for &(other, shared) in &confident {
                if other != column
                    && shared >= support
                    && tally.count(&extent, tally.column(other)) == support
                {
                    // Then `other` leads to an intent in between, or led to this one before.
                    if shared > support || other < column {
                        continue 'candidates;
                    }
                    gained.insert(names[other]);
                }
            }
            found.covers.push(Implication { premise: self.intent.clone(), conclusion: gained });
        }
    }
}

/// Close-by-One below one extension of the top concept, on just the rows that have it.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512vpopcntdq+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn branch(
    whole: &Tally,
    names: &[usize],
    top: &Concept,
    first: usize,
    limits: Limits,
) -> Result<Found, Stopped> {
    let (extent, mut found) = (whole.column(top.extensions[first].0).to_vec(), Found::default());
    let Some(root) =
        Concept::new(whole, names, extent, top.intent.clone(), &top.extensions, first, limits)
    else {
        return Ok(found);
    };
    let columns: Vec<_> = root.extensions.iter().map(|&(column, _)| column).collect();
    let (tally, names) = (
        whole.project(&root.extent, &columns),
        columns.iter().map(|&c| names[c]).collect::<Vec<_>>(),
    );
    let extensions =
        root.extensions.iter().enumerate().map(|(column, &(_, shared))| (column, shared)).collect();
    let mut stack = vec![Concept { extent: tally.all().to_vec(), extensions, ..root }];
    stack[0].record(&tally, &names, limits, &mut found);
    let (mut visited, mut reported) = (1, 0);
    while let Some(parent) = stack.last_mut() {
        let Some(&(column, _)) = parent.extensions.get(parent.next) else {
            stack.pop();
            continue;
        };
        let mut extent = vec![0; tally.length()];
        intersect(&mut extent, &parent.extent, tally.column(column));
        let child = Concept::new(
            &tally,
            &names,
            extent,
            parent.intent.clone(),
            &parent.extensions,
            parent.next,
            limits,
        );
        parent.next += 1;
        if let Some(child) = child {
            child.record(&tally, &names, limits, &mut found);
            stack.push(child);
            visited += 1;
        }
        if visited > 1024 {
            limits.budget.spend(std::mem::take(&mut visited), found.covers.len() - reported, 0)?;
            reported = found.covers.len();
            if limits.intents.is_some_and(|most| limits.budget.visited() > most) {
                return Err(limits.budget.exceeded());
            }
        }
    }
    limits.budget.spend(visited, found.covers.len() - reported, 0).map(|()| found)
}

/// Close-by-One, always going on with the largest concept that is waiting.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512vpopcntdq+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn best_first(
    tally: &Tally,
    names: &[usize],
    top: Concept,
    count: usize,
    mut limits: Limits,
) -> (Vec<u64>, u64) {
    // Extents are made again from the path, as keeping them all could take gigabytes.
    let mut found: Vec<(Concept, Vec<usize>)> = Vec::new();
    let (mut waiting, mut next) = (BinaryHeap::new(), Some((top, Vec::new())));
    loop {
        if let Some((concept, path)) = next {
            let untried = concept.extensions.iter().enumerate().skip(concept.next);
            waiting.extend(untried.map(|(place, &(_, support))| (support, found.len(), place)));
            found.push((Concept { extent: Vec::new(), ..concept }, path));
        }
        // The least of millions that wait will hardly get their turn.
        if waiting.len() / 32 > count + 4096 {
            let mut all = waiting.into_vec();
            let middle = all.len() / 2;
            limits.min_support = all.select_nth_unstable(middle).1.0 + 1;
            waiting = all.into_iter().filter(|entry| entry.0 >= limits.min_support).collect();
        }
        let Some((_, parent, place)) = waiting.pop().filter(|_| found.len() < count) else {
            return (
                found.iter().map(|(concept, _)| concept.support).collect(),
                limits.min_support,
            );
        };
        let (Concept { extensions, .. }, path) = &found[parent];
        let path = [&path[..], &[extensions[place].0]].concat();
        let mut extent = tally.all().to_vec();
        for &column in &path {
            extent.iter_mut().zip(tally.column(column)).for_each(|(a, b)| *a &= b);
        }
        next = Concept::new(tally, names, extent, [].into(), extensions, place, limits)
            .map(|concept| (concept, path));
    }
}
