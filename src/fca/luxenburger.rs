//! The Luxenburger basis: a rule for each pair of neighbouring frequent intents.
//!
//! Every rule that holds with exceptions follows from these and the canonical basis
//! (Luxenburger, 1991; Stumme and others, 2001).

use multiversion::multiversion;
use rayon::prelude::*;

use super::tally::{Tally, intersect};
use super::{AttributeSet, Budget, Context, Implication, Stopped};

/// The rules from an intent to each next larger one that at least `min_support` objects have,
/// and that a share of at least `min_confidence` of the first one's have. Unknown cells count as
/// absent.
///
/// Their order is unspecified, but the same on every run.
pub fn luxenburger_basis(
    context: &Context,
    min_support: u64,
    min_confidence: f64,
    budget: &Budget,
) -> Result<Vec<Implication>, Stopped> {
    let mut order: Vec<_> = (0..context.attributes()).collect();
    order.sort_by_cached_key(|&m| context.column(m).len());
    let columns: Vec<_> = order.iter().map(|&m| context.column(m)).collect();
    let tally = Tally::new(context.objects(), &columns, budget)?;
    let limits = Limits { min_support: min_support.max(1), min_confidence, budget };
    let everything: Vec<_> = (0..order.len()).map(|column| (column, 0)).collect();
    let mut rules = Vec::new();
    let Some(top) =
        Concept::new(&tally, &order, tally.all().to_vec(), [].into(), &everything, 0, limits)
    else {
        return Ok(rules);
    };
    top.rules(&tally, &order, limits, &mut rules);
    let branches = (0..top.extensions.len())
        .into_par_iter()
        .with_max_len(1)
        .map(|first| branch(&tally, &order, &top, first, limits));
    rules.extend(branches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
    Ok(rules)
}

#[derive(Clone, Copy)]
struct Limits<'a> {
    min_support: u64,
    min_confidence: f64,
    budget: &'a Budget,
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

    /// Adds a rule for each confident neighbour.
    #[inline(always)]
    fn rules(&self, tally: &Tally, names: &[usize], limits: Limits, rules: &mut Vec<Implication>) {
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
            rules.push(Implication { premise: self.intent.clone(), conclusion: gained });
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
) -> Result<Vec<Implication>, Stopped> {
    let (extent, mut rules) = (whole.column(top.extensions[first].0).to_vec(), Vec::new());
    let Some(root) =
        Concept::new(whole, names, extent, top.intent.clone(), &top.extensions, first, limits)
    else {
        return Ok(rules);
    };
    let columns: Vec<_> = root.extensions.iter().map(|&(column, _)| column).collect();
    let (tally, names) = (
        whole.project(&root.extent, &columns),
        columns.iter().map(|&c| names[c]).collect::<Vec<_>>(),
    );
    let extensions =
        root.extensions.iter().enumerate().map(|(column, &(_, shared))| (column, shared)).collect();
    let mut stack = vec![Concept { extent: tally.all().to_vec(), extensions, ..root }];
    stack[0].rules(&tally, &names, limits, &mut rules);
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
            child.rules(&tally, &names, limits, &mut rules);
            stack.push(child);
            visited += 1;
        }
        if visited > 1024 {
            limits.budget.spend(std::mem::take(&mut visited), rules.len() - reported, 0)?;
            reported = rules.len();
        }
    }
    limits.budget.spend(visited, rules.len() - reported, 0).map(|()| rules)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fca::testing::{random_context, subsets};

    #[test]
    fn finds_exactly_the_confident_cover_pairs() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..400 {
            let context = random_context(&mut rng, 150, 7, false);
            let (min_support, min_confidence) = (rng.usize(1..8), rng.f64());
            let support = |set: &AttributeSet| context.extent(set).len();
            let mut intents = subsets(context.attributes());
            intents.retain(|set| {
                context.intent(&context.extent(set)) == *set && support(set) >= min_support
            });
            let below = |a: &AttributeSet, b: &AttributeSet| a != b && a.is_subset(b);
            let mut expected = Vec::new();
            for (a, b) in intents.iter().flat_map(|a| intents.iter().map(move |b| (a, b))) {
                if below(a, b)
                    && !intents.iter().any(|c| below(a, c) && below(c, b))
                    && support(b) as f64 / support(a) as f64 >= min_confidence
                {
                    expected.push(Implication::new(a.clone(), b.clone()));
                }
            }
            let mut found =
                luxenburger_basis(&context, min_support as u64, min_confidence, &Budget::default())
                    .unwrap();
            found.sort();
            expected.sort();
            assert_eq!(found, expected);
        }
    }
}
