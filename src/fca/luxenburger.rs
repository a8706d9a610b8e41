//! The Luxenburger basis: a rule for each pair of neighbouring frequent intents.
//!
//! Every rule that holds with exceptions follows from these and the canonical basis
//! (Luxenburger, 1991; Stumme and others, 2001).

use std::collections::BTreeSet;

use super::concepts::{Limits, Search};
use super::{AttributeSet, Budget, Context, Implication, Stopped};

/// The rules from an intent to each next larger one that at least `min_support` objects have,
/// and that a share of at least `min_confidence` of the first one's have. Unknown cells count as
/// absent. If both thresholds are 0, the intent of all attributes counts even if no object has it.
///
/// Their order is unspecified, but the same on every run.
pub fn luxenburger_basis(
    context: &Context,
    min_support: u64,
    min_confidence: f64,
    budget: &Budget,
) -> Result<Vec<Implication>, Stopped> {
    let limits = Limits { min_support: min_support.max(1), min_confidence, intents: None, budget };
    let mut covers = Search::new(context, budget)?.run(limits)?.covers;
    if min_support == 0 && min_confidence <= 0.0 {
        let top = context.intent(&context.extent(&AttributeSet::new()));
        let mut lowest = BTreeSet::from_iter(
            covers.iter().map(|own| &own.premise | &own.conclusion).chain([top]),
        );
        covers.iter().for_each(|own| _ = lowest.remove(&own.premise));
        let to_bottom = lowest
            .into_iter()
            .map(|own| Implication::new(own, AttributeSet::below(context.attributes())));
        covers.extend(to_bottom.filter(|own| !own.conclusion.is_empty()));
    }
    Ok(covers)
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
            let (min_support, min_confidence) =
                if rng.u8(..4) == 0 { (0, 0.0) } else { (rng.usize(1..8), rng.f64()) };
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
