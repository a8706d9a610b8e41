//! Bayesian concept learning with the size principle (Tenenbaum, 1999).
//!
//! If n examples are drawn from the items that a description selects, their likelihood is
//! size⁻ⁿ. So a narrow description wins, unless it is so long that its prior outweighs that.

use roaring::RoaringBitmap;

use super::Feature;
use super::features::{Learner, Literal};

/// The most conditions in a description, beside the important ones.
const LENGTH: usize = 3;
/// How many descriptions of one length are made longer.
const BEAM: usize = 24;

#[derive(Clone)]
pub(super) struct Hypothesis {
    pub literals: Vec<Literal>,
    pub items: RoaringBitmap,
    pub probability: f64,
    cost: f64,
    /// The unwanted examples that it does not rule out.
    faults: Vec<u32>,
}

impl Learner<'_> {
    fn score(&self, size: u64, cost: f64) -> f64 {
        -cost - self.lesson.wanted.len() as f64 * (size as f64).ln()
    }

    fn extended(&self, old: &Hypothesis, (place, holds): Literal) -> Hypothesis {
        let candidate = &self.candidates[place];
        let remains = |&example: &u32| candidate.admits(example, holds);
        Hypothesis {
            literals: [&old.literals[..], &[(place, holds)]].concat(),
            items: candidate.side(&old.items, holds),
            probability: 0.0,
            cost: old.cost + candidate.cost,
            faults: old.faults.iter().copied().filter(remains).collect(),
        }
    }

    /// The conjunctions that select the wanted items and none of `unwanted`, the likeliest first.
    pub(super) fn rank(&self, unwanted: &[u32]) -> Vec<Hypothesis> {
        let literals = (0..self.candidates.len()).flat_map(|place| [(place, true), (place, false)]);
        let shared = literals.filter(|&(place, holds)| {
            let candidate = &self.candidates[place];
            self.lesson.wanted.iter().all(|&example| candidate.outcome(example) == Some(holds))
                && (holds
                    || unwanted.iter().any(|&example| candidate.outcome(example) == Some(true)))
        });
        let (important, shared): (Vec<_>, Vec<_>) =
            shared.partition(|&(place, _)| !self.candidates[place].important.is_empty());
        let items = self.snapshot.items().clone();
        let everything = Hypothesis {
            literals: Vec::new(),
            items,
            probability: 0.0,
            cost: 0.0,
            faults: unwanted.into(),
        };
        let mut important: Vec<_> =
            important.iter().map(|&one| self.extended(&everything, one)).collect();
        important.sort_by_key(|one| one.items.len());
        let root = important.iter().fold(everything, |root, one| {
            if root.items.is_subset(&one.items) && !root.literals.is_empty() {
                root
            } else {
                self.extended(&root, one.literals[0])
            }
        });

        let (mut found, mut start) = (vec![root], 0);
        for _ in 0..LENGTH {
            let mut steps = Vec::new();
            for (parent, old) in found.iter().enumerate().skip(start) {
                for &(place, holds) in &shared {
                    let candidate = &self.candidates[place];
                    let inside = old.items.intersection_len(&candidate.items);
                    let size = if holds { inside } else { old.items.len() - inside };
                    let faults = old.faults.iter().filter(|&&g| candidate.admits(g, holds)).count();
                    if size < old.items.len() {
                        steps.push((
                            faults,
                            -self.score(size, old.cost + candidate.cost),
                            parent,
                            (place, holds),
                        ));
                    }
                }
            }
            steps.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            start = found.len();
            for (_, _, parent, literal) in steps {
                let new = self.extended(&found[parent], literal);
                // Another name for the same items is worth offering only if it is another type.
                let is_type = parent == 0
                    && matches!(&self.candidates[literal.0].feature, Feature::Attribute(a) if self.snapshot.is_type(a));
                if is_type
                    || !found.iter().any(|old| old.faults == new.faults && old.items == new.items)
                {
                    found.push(new);
                }
                if found.len() == start + BEAM {
                    break;
                }
            }
        }
        found.retain(|hypothesis| hypothesis.faults.is_empty());
        let score = |hypothesis: &Hypothesis| self.score(hypothesis.items.len(), hypothesis.cost);
        found.sort_by(|a, b| score(b).total_cmp(&score(a)));
        let best = found.first().map_or(0.0, score);
        let total: f64 = found.iter().map(|hypothesis| (score(hypothesis) - best).exp()).sum();
        found.iter_mut().for_each(|own| own.probability = (score(own) - best).exp() / total);
        found
    }
}
