//! The canonical basis of Duquenne and Guigues.
//!
//! The search is Close-by-One in the order of LinCbO (Janoštík, Konečný and Krajča, 2021), which
//! meets every pseudo-intent after all of its subsets. [`trie`] makes closing a set under the
//! implications so far cheap, [`search`] walks one branch, and this module shares out the branches.

mod search;
mod trie;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use self::search::{Branch, Problem, Search};
use super::bits::Bits;
use super::rows::Rows;
use super::{AttributeSet, Budget, Context, Implication, Stopped};

/// Each thread keeps its own copy of the implications, and more would mostly wait for each other.
const MAX_THREADS: usize = 8;

/// The implications of the canonical basis whose premise at least `min_support` objects have.
/// With 0 that is the whole basis. Unknown cells count as absent.
///
/// Their order is unspecified, but the same on every run.
///
/// ```
/// use implicata::fca::{Budget, Context, Implication, canonical_basis};
///
/// let context = Context::from_rows(3, [vec![0, 1], vec![1], vec![2]]);
/// let basis = canonical_basis(&context, 1, &Budget::default())?;
/// assert_eq!(basis, [Implication::new([0], [1])]);
/// # Ok::<(), implicata::fca::Stopped>(())
/// ```
pub fn canonical_basis(
    context: &Context,
    min_support: u64,
    budget: &Budget,
) -> Result<Vec<Implication>, Stopped> {
    let mut order: Vec<_> =
        (0..context.attributes()).map(|m| (context.column(m).len() as u64, m)).collect();
    order.retain(|&(support, _)| support >= min_support);
    // With rare attributes first, the branches that have many extensions have few rows.
    order.sort_unstable();
    let order: Vec<_> = order.into_iter().map(|(_, m)| m).collect();
    let run = match order.len().div_ceil(64) {
        ..=1 => run::<1>,
        2 => run::<2>,
        3..=4 => run::<4>,
        5..=8 => run::<8>,
        9..=16 => run::<16>,
        17..=64 => run::<64>,
        65..=1024 => run::<1024>,
        _ => return Err(Stopped::TooWide),
    };
    run(context, &order, min_support, budget)
}

/// Bit `i` stands for the attribute `order[i]`.
fn run<const W: usize>(
    context: &Context,
    order: &[usize],
    min_support: u64,
    budget: &Budget,
) -> Result<Vec<Implication>, Stopped> {
    let columns: Vec<_> = order.iter().map(|&m| context.column(m)).collect();
    let Rows { words, weights, .. } = Rows::new(context.objects(), &columns, W, budget)?;
    let rows: Vec<_> = words.as_chunks::<W>().0.iter().map(|&row| Bits(row)).collect();
    drop(words);
    let all = Bits::below(order.len());
    let top = rows.iter().fold(all, |shared, &row| shared & row);
    let branches: Vec<OnceLock<Result<Branch<W>, Stopped>>> =
        order.iter().map(|_| OnceLock::new()).collect();
    let problem = Problem { rows, weights, all, top, min_support, branches: &branches, budget };

    // A branch needs the one before it only for its last step, so threads work as a pipeline.
    let taken = AtomicUsize::new(0);
    let work = || {
        let mut search = Search::new(&problem);
        while let Some(attribute) = order.len().checked_sub(taken.fetch_add(1, Relaxed) + 1) {
            branches[attribute].get_or_init(|| search.branch(attribute));
        }
    };
    std::thread::scope(|scope| {
        // The recursion is as deep as the longest chain of intents, with some sets in each frame.
        let stack = (8 << 20) + order.len().min(problem.rows.len() + 1) * (W * 8 * 64 + 1024);
        for _ in 0..rayon::current_num_threads().min(MAX_THREADS) {
            std::thread::Builder::new()
                .stack_size(stack)
                .spawn_scoped(scope, work)
                .map_err(|_| budget.exceeded())?;
        }
        Ok(())
    })?;

    let named = |bits: Bits<W>| bits.iter().map(|bit| order[bit]).collect::<AttributeSet>();
    let everything = named(all);
    let implication = |&(premise, intent): &(Bits<W>, Bits<W>)| {
        Implication::new(
            named(premise),
            if intent == all { everything.clone() } else { named(intent - premise) },
        )
    };
    let mut found: Vec<_> = (!top.is_empty()).then_some((Bits::EMPTY, top)).into_iter().collect();
    drop(problem);
    for branch in branches.into_iter().filter_map(OnceLock::into_inner) {
        found.extend(branch?.implications);
    }
    Ok(found.par_iter().map(implication).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fca::testing::{plain_basis, random_context};
    use crate::fca::{Implications, ObjectSet};

    fn sorted_basis(context: &Context, min_support: u64) -> Vec<Implication> {
        let mut basis = canonical_basis(context, min_support, &Budget::default()).unwrap();
        basis.sort();
        basis
    }

    #[test]
    fn equals_the_definition_whole_and_frequent() {
        let mut rng = fastrand::Rng::with_seed(6);
        for round in 0..1500 {
            let context = random_context(&mut rng, if round % 2 == 0 { 12 } else { 60 }, 10, true);
            let mut expected =
                plain_basis(context.attributes(), |x| context.intent(&context.extent(x)));
            assert_eq!(sorted_basis(&context, 0), expected, "round {round}");
            let min_support = rng.usize(1..6);
            expected.retain(|rule| context.extent(&rule.premise).len() >= min_support);
            assert_eq!(sorted_basis(&context, min_support as u64), expected, "round {round}");
        }
    }

    #[test]
    fn is_sound_complete_and_minimal_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(7);
        for attributes in [64, 65, 130, 300, 600, 1100, 4200] {
            // Beyond the first hundred, columns are copies, which keeps the basis small.
            let mut context = Context::new(12);
            for m in 0..attributes {
                let mut column = ObjectSet::empty(12);
                (0..12).filter(|_| rng.u8(..4) == 0).for_each(|g| column.insert(g));
                context.push(if m < 100 { column } else { context.column(m % 3).clone() }, None);
            }
            let basis = sorted_basis(&context, 0);
            let close = |set: &AttributeSet| context.intent(&context.extent(set));
            assert!(
                basis.iter().all(|rule| close(&rule.premise) == &rule.premise | &rule.conclusion)
            );
            let rules: Implications = basis.iter().cloned().collect();
            for _ in 0..if attributes < 1000 { 100 } else { 2 } {
                let set = (0..rng.usize(..4)).map(|_| rng.usize(..attributes)).collect();
                assert_eq!(rules.closure(&set), close(&set));
            }
            assert!(attributes > 200 || rules.canonical_basis(0) == basis);
        }
    }

    #[test]
    fn stops_at_the_memory_limit() {
        let mut rng = fastrand::Rng::with_seed(8);
        let rows = (0..200).map(|_| (0..60).filter(|_| rng.bool()).collect::<Vec<_>>());
        let result = canonical_basis(&Context::from_rows(60, rows), 0, &Budget::new(1 << 20));
        assert_eq!(result, Err(Stopped::Memory(1 << 20)));
    }
}
