//! Concise rules: those that say more than any rule with a shorter premise.

use hashbrown::HashMap;

use super::frequent::Frequent;
use super::tally::Tally;
use super::{AttributeSet, Budget, Context, Counts, Implication, ObjectSet, Stopped};

/// What a concise rule must reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    /// The fewest supporting objects.
    pub min_support: u64,
    /// The lowest confidence.
    pub min_confidence: f64,
    /// The most attributes in a premise.
    pub max_premise: usize,
}

impl Thresholds {
    /// The defaults: support 20, or a fiftieth of small data but at least 2; confidence 0.5;
    /// three attributes in a premise.
    pub fn for_objects(objects: usize) -> Self {
        let min_support = (objects as u64 / 50).clamp(2, 20);
        Self { min_support, min_confidence: 0.5, max_premise: 3 }
    }
}

/// Whether a rule is worth stating beside one with a sub-premise: it gains 0.05 in confidence,
/// or it halves the miss rate by more than chance would.
fn beats(rule: Counts, general: Counts) -> bool {
    let (Some(confidence), Some(base)) = (rule.confidence(), general.confidence()) else {
        return false;
    };
    let expected = (rule.supporting + rule.refuting) as f64 * (1.0 - base);
    let misses = rule.refuting as f64;
    // Three standard deviations, because many premises are tried for each conclusion.
    let beyond_chance = expected - misses > 3.0 * (expected * base).sqrt();
    confidence - base >= 0.05 - 1e-12 || (misses <= expected / 2.0 && beyond_chance)
}

/// The concise rules of `context` with their counts, each with one attribute as its conclusion.
///
/// Their order is unspecified, but the same on every run.
pub fn concise_rules(
    context: &Context,
    thresholds: Thresholds,
    budget: &Budget,
) -> Result<Vec<(Implication, Counts)>, Stopped> {
    let attributes = context.attributes();
    let columns: Vec<_> = (0..attributes).map(|m| context.column(m)).collect();
    let tally = Tally::new(context.objects(), &columns, budget)?;
    let search = |max_size| {
        let min_support = thresholds.min_support.max(1);
        Frequent { tally: &tally, attributes, min_support, max_size, budget }
    };
    // Only premises are stored. The far more numerous largest sets are judged as they pass.
    let mut supports: HashMap<AttributeSet, u64> = search(thresholds.max_premise)
        .collect(&|set, support, found| found.push((set.clone(), support)), |n| (0, n * 100))?
        .into_iter()
        .collect();
    supports.insert(AttributeSet::new(), context.objects() as u64);

    let unknown: Vec<_> = (0..attributes).map(|m| Unknown::of(context, m)).collect();
    let counts = |premise: &AttributeSet, m: usize, supporting: u64| {
        let no_value = unknown[m].as_ref().map_or(0, |unknown| unknown.among(premise));
        Counts { supporting, refuting: supports[premise] - supporting - no_value, no_value }
    };
    let judge = |set: &AttributeSet, support: u64, found: &mut Vec<_>| {
        for m in set.iter() {
            let premise = set.without(m);
            let own = counts(&premise, m, support);
            let beaten = |sub: &AttributeSet| beats(own, counts(sub, m, supports[&sub.with(m)]));
            if own.confidence() >= Some(thresholds.min_confidence)
                && all_proper_subsets(&premise, beaten)
            {
                found.push((Implication::new(premise, [m]), own));
            }
        }
    };
    search(thresholds.max_premise.saturating_add(1)).collect(&judge, |n| (n, 0))
}

/// Whether `test` holds for all proper subsets. The largest come first, being likeliest to fail.
fn all_proper_subsets(set: &AttributeSet, test: impl Fn(&AttributeSet) -> bool) -> bool {
    fn below(set: &AttributeSet, from: usize, test: &impl Fn(&AttributeSet) -> bool) -> bool {
        let smaller = || set.iter().filter(|&m| m >= from).map(|m| (m, set.without(m)));
        smaller().all(|(_, subset)| test(&subset))
            && smaller().all(|(m, subset)| below(&subset, m + 1, test))
    }
    below(set, 0, &test)
}

/// The objects for which one attribute is unknown, as a small context of their own.
struct Unknown {
    all: ObjectSet,
    context: Context,
}

impl Unknown {
    fn of(context: &Context, attribute: usize) -> Option<Self> {
        let rows: Vec<_> = context.unknown(attribute)?.iter().map(|g| context.row(g)).collect();
        let context = Context::from_rows(context.attributes(), rows.iter().map(AttributeSet::iter));
        Some(Self { all: ObjectSet::full(rows.len()), context })
    }

    fn among(&self, premise: &AttributeSet) -> u64 {
        let columns: Vec<_> = premise.iter().map(|m| self.context.column(m)).collect();
        self.all.count_shared(&columns, None) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fca::testing::{random_context, subsets};

    #[test]
    fn finds_exactly_the_rules_of_the_definition() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut total = 0;
        for _ in 0..150 {
            let context = random_context(&mut rng, 700, 7, true);
            let thresholds = Thresholds {
                min_support: rng.u64(1..20),
                min_confidence: rng.f64(),
                max_premise: rng.usize(0..7),
            };
            let sets = subsets(context.attributes());
            let mut expected = Vec::new();
            for premise in sets.iter().filter(|set| set.len() <= thresholds.max_premise) {
                for m in (0..context.attributes()).filter(|&m| !premise.contains(m)) {
                    let of = |x: &AttributeSet| context.counts(&Implication::new(x.clone(), [m]));
                    let mut smaller = sets.iter().filter(|&x| x.is_subset(premise) && x != premise);
                    if of(premise).supporting >= thresholds.min_support
                        && of(premise).confidence() >= Some(thresholds.min_confidence)
                        && smaller.all(|x| beats(of(premise), of(x)))
                    {
                        expected.push((Implication::new(premise.clone(), [m]), of(premise)));
                    }
                }
            }
            let mut found = concise_rules(&context, thresholds, &Budget::default()).unwrap();
            found.sort_by(|a, b| a.0.cmp(&b.0));
            assert_eq!(found, expected);
            total += found.len();
        }
        assert!(total > 500);
    }

    #[test]
    fn a_halved_miss_rate_counts_only_beyond_chance() {
        let counts = |supporting, refuting| Counts { supporting, refuting, no_value: 0 };
        assert!(beats(counts(1000, 2), counts(9700, 300)));
        assert!(!beats(counts(30, 0), counts(9700, 300)));
        assert!(beats(counts(30, 0), counts(9000, 1000)));
    }
}
