//! Random inputs, and plain references written straight from the definitions.

use fastrand::Rng;

use super::{AttributeSet, Context, Counts, Implication, ObjectSet};

pub fn random_context(rng: &mut Rng, objects: usize, attributes: usize, unknown: bool) -> Context {
    let objects = rng.usize(0..=objects);
    let mut context = Context::new(objects);
    for m in 0..rng.usize(1..=attributes) {
        let (density, noise, source) = (rng.f64(), rng.f64() * 0.3, rng.usize(0..=m));
        let [mut has, mut hidden] = [(); 2].map(|()| ObjectSet::empty(objects));
        for g in 0..objects {
            // Some columns follow an earlier one, so that rules exist.
            let follows = source < m && context.column(source).contains(g);
            if rng.f64() < if follows { 1.0 - noise * noise } else { density } {
                has.insert(g);
            } else if unknown && rng.f64() < noise {
                hidden.insert(g);
            }
        }
        context.push(has, Some(hidden));
    }
    context
}

pub fn random_rule(rng: &mut Rng, attributes: usize) -> Implication {
    let mut draw = |sizes| (0..rng.usize(sizes)).map(|_| rng.usize(0..attributes)).collect();
    let (premise, conclusion): (AttributeSet, AttributeSet) = (draw(0..4), draw(1..3));
    Implication::new(premise, conclusion)
}

/// Every subset of the first `attributes` attributes, smaller ones first.
pub fn subsets(attributes: usize) -> Vec<AttributeSet> {
    let mut sets: Vec<_> = (0..1 << attributes)
        .map(|word| super::attributes::ones(&[word]).collect::<AttributeSet>())
        .collect();
    sets.sort();
    sets
}

pub fn plain_counts(context: &Context, rule: &Implication) -> Counts {
    let mut counts = Counts::default();
    for g in (0..context.objects()).filter(|&g| rule.premise.is_subset(&context.row(g))) {
        let lacks = &rule.conclusion - &context.row(g);
        if lacks.is_empty() {
            counts.supporting += 1;
        } else if lacks.is_subset(&context.unknown_row(g)) {
            counts.no_value += 1;
        } else {
            counts.refuting += 1;
        }
    }
    counts
}

pub fn plain_closure(rules: &[Implication], set: &AttributeSet) -> AttributeSet {
    let mut set = set.clone();
    while let Some(rule) = rules.iter().find(|rule| !rule.holds_in(&set)) {
        set |= &rule.conclusion;
    }
    set
}

/// The implications from the pseudo-closed sets of `close`, sorted.
pub fn plain_basis(
    attributes: usize,
    close: impl Fn(&AttributeSet) -> AttributeSet,
) -> Vec<Implication> {
    let mut basis: Vec<Implication> = Vec::new();
    for set in subsets(attributes) {
        if basis.iter().all(|rule| rule.holds_in(&set)) && close(&set) != set {
            basis.push(Implication::new(set.clone(), close(&set)));
        }
    }
    basis
}
