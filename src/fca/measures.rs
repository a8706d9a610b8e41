//! Counts, lift and improvement for many rules at once.

use multiversion::multiversion;
use rayon::prelude::*;

use super::tally::Tally;
use super::{Budget, Context, Counts, Implication};

/// How good a rule is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Measures {
    /// The evidence for and against.
    pub counts: Counts,
    /// Its confidence divided by that of the same conclusion with no premise.
    pub lift: Option<f64>,
    /// Its confidence less the best confidence with one premise attribute left out.
    pub improvement: Option<f64>,
}

/// Measures each of `rules` in `context`.
pub fn measure(context: &Context, rules: &[Implication]) -> Vec<Measures> {
    if rules.len() < 20 * context.attributes()
        && rules.iter().all(|rule| rule.premise.len() + rule.conclusion.len() <= 4)
    {
        // Finding the distinct rows would take longer than it saves.
        return rules.par_iter().map(|rule| measure_one(context, rule)).collect();
    }
    let mut columns: Vec<_> = (0..context.attributes()).map(|m| context.column(m)).collect();
    let mut unknown = Vec::new();
    for m in 0..context.attributes() {
        unknown.push(context.unknown(m).map(|_| columns.len()));
        columns.extend(context.unknown(m));
    }
    let tally = Tally::new(context.objects(), &columns, &Budget::new(usize::MAX))
        .expect("there is no limit to exceed");
    rules.par_chunks(512).flat_map_iter(|rules| measure_run(&tally, &unknown, rules)).collect()
}

fn measure_one(context: &Context, rule: &Implication) -> Measures {
    let given = |premise| {
        context.counts(&Implication { premise, conclusion: rule.conclusion.clone() }).confidence()
    };
    let (counts, base) = (context.counts(rule), given([].into()).filter(|&base| base > 0.0));
    let best = rule
        .premise
        .iter()
        .filter_map(|m| {
            if rule.premise.len() == 1 {
                base.or(Some(0.0))
            } else {
                given(rule.premise.without(m))
            }
        })
        .reduce(f64::max);
    let own = counts.confidence();
    Measures {
        counts,
        lift: own.zip(base).map(|(own, base)| own / base),
        improvement: own.zip(best).map(|(own, best)| own - best),
    }
}

#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512vpopcntdq+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn measure_run(tally: &Tally, unknown: &[Option<usize>], rules: &[Implication]) -> Vec<Measures> {
    let all = tally.all();
    let [mut has, mut lacks, mut extent, mut near, mut sub] = [(); 5].map(|()| all.to_vec());
    let mut measures = Vec::with_capacity(rules.len());
    for rule in rules {
        has.copy_from_slice(all);
        lacks.fill(0);
        for (step, m) in rule.conclusion.iter().enumerate() {
            let column = tally.column(m);
            let hidden = unknown[m].map_or(column, |index| tally.column(index));
            has.iter_mut().zip(column).for_each(|(has, column)| *has &= column);
            lacks.iter_mut().zip(column).zip(hidden).for_each(|((l, c), h)| *l |= !(c | h));
            // A long conclusion soon leaves nobody who has it, or could.
            if step % 4 == 3 && all.iter().zip(&lacks).fold(0, |rest, (a, l)| rest | a & !l) == 0 {
                break;
            }
        }
        // `near` holds the rows that miss exactly one attribute of the premise.
        extent.copy_from_slice(all);
        near.fill(0);
        for m in rule.premise.iter() {
            for ((extent, near), column) in extent.iter_mut().zip(&mut near).zip(tally.column(m)) {
                *near = *near & column | *extent & !column;
                *extent &= column;
            }
        }
        let mut counts = divide(tally, &extent, &has, &lacks);
        counts.no_value = tally.count(&extent, all) - counts.supporting - counts.refuting;
        let Some(confidence) = counts.confidence() else {
            measures.push(Measures { counts, lift: None, improvement: None });
            continue;
        };
        let mut best = None;
        for m in rule.premise.iter() {
            for (((sub, e), n), c) in sub.iter_mut().zip(&extent).zip(&near).zip(tally.column(m)) {
                *sub = e | n & !c;
            }
            let general = divide(tally, &sub, &has, &lacks).confidence();
            best = if general > best { general } else { best };
        }
        let base = divide(tally, all, &has, &lacks).confidence().filter(|&base| base > 0.0);
        measures.push(Measures {
            counts,
            lift: base.map(|base| confidence / base),
            improvement: best.map(|best| confidence - best),
        });
    }
    measures
}

#[inline(always)]
fn divide(tally: &Tally, rows: &[u64], has: &[u64], lacks: &[u64]) -> Counts {
    Counts { supporting: tally.count(rows, has), refuting: tally.count(rows, lacks), no_value: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fca::AttributeSet;
    use crate::fca::testing::{plain_counts, random_context, random_rule};

    #[test]
    fn measures_match_the_definitions() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let context = random_context(&mut rng, 300, 9, true);
            let mut rule = random_rule(&mut rng, context.attributes());
            if rng.bool() {
                let all: AttributeSet = (0..context.attributes()).collect();
                rule = Implication::new(rule.premise, all);
            }
            let given = |premise| {
                let rule = Implication { premise, conclusion: rule.conclusion.clone() };
                plain_counts(&context, &rule).confidence()
            };
            let own = given(rule.premise.clone());
            let subs = rule.premise.iter().filter_map(|m| given(rule.premise.without(m)));
            let base = given(AttributeSet::new()).filter(|&base| base > 0.0);
            let expected = Measures {
                counts: plain_counts(&context, &rule),
                lift: own.zip(base).map(|(own, base)| own / base),
                improvement: own.zip(subs.reduce(f64::max)).map(|(own, best)| own - best),
            };
            for copies in [1, 200] {
                assert_eq!(measure(&context, &vec![rule.clone(); copies])[0], expected);
            }
        }
    }
}
