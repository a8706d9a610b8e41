//! How likely an item is to lack an attribute, given only how many others it has.

use crate::analysis::numeric::solve;

/// It keeps a fit finite where richness alone separates the items that have an attribute.
const RIDGE: f64 = 0.1;

/// The items that have an attribute and those that lack it, by how many other attributes they have.
#[derive(Clone, Debug)]
pub struct Split {
    pub has: Vec<f64>,
    pub lacks: Vec<f64>,
}

impl Split {
    pub fn new(degrees: usize) -> Self {
        Self { has: vec![0.0; degrees], lacks: vec![0.0; degrees] }
    }

    pub fn supporting(&self) -> f64 {
        self.has.iter().sum()
    }

    pub fn refuting(&self) -> f64 {
        self.lacks.iter().sum()
    }

    pub fn confidence(&self) -> f64 {
        self.supporting() / (self.supporting() + self.refuting())
    }

    fn totals(&self) -> impl Iterator<Item = f64> {
        self.has.iter().zip(&self.lacks).map(|(has, lacks)| has + lacks)
    }
}

/// The chance of lacking an attribute, by the number of others.
#[derive(Clone, Debug)]
pub struct Richness(Vec<f64>);

/// How a rule's exceptions compare with those that a model expects.
#[derive(Clone, Copy, Debug)]
pub struct Surprise {
    /// The log-likelihood ratio G, or 0 if there are no fewer than expected.
    pub evidence: f64,
    /// The odds of an exception, as a share of the expected odds.
    pub odds: f64,
}

impl Richness {
    /// A logistic regression on log(1 + d) and its square, by Newton's method.
    pub fn fit(split: &Split) -> Self {
        let total = split.supporting() + split.refuting();
        let logs = Vec::from_iter((0..split.has.len()).map(|degree| (degree as f64).ln_1p()));
        let mean = logs.iter().zip(split.totals()).map(|(log, count)| log * count).sum::<f64>()
            / total.max(1.0);
        let terms = |log: f64| [1.0, log - mean, (log - mean).powi(2)];
        let chance = |weights: [f64; 3], log| {
            1.0 / (1.0
                + (-terms(log)
                    .iter()
                    .zip(weights)
                    .map(|(x, w)| x * w)
                    .sum::<f64>()
                    .clamp(-30.0, 30.0))
                .exp())
        };
        let mut weights = [((split.refuting() + 0.5) / (split.supporting() + 0.5)).ln(), 0.0, 0.0];
        for _ in 0..30 {
            let mut system = [0, 1, 2].map(|i| {
                [0, 1, 2, 3]
                    .map(|j| RIDGE * if j == 3 && i > 0 { -weights[i] } else { f64::from(i == j) })
            });
            for ((&log, count), lacks) in
                logs.iter().zip(split.totals()).zip(&split.lacks).filter(|own| own.0.1 > 0.0)
            {
                let (x, p) = (terms(log), chance(weights, log));
                for (row, own) in system.iter_mut().zip(x) {
                    (0..3).for_each(|j| row[j] += own * x[j] * count * p * (1.0 - p));
                    row[3] += own * (lacks - count * p);
                }
            }
            let step = solve(system.map(|row| row.map(|x| x as f32).into()).into());
            let longest = step.iter().fold(0.0, |most, own| own.abs().max(most));
            if !(longest > 1e-3 && step.iter().all(|own| own.is_finite())) {
                break;
            }
            weights
                .iter_mut()
                .zip(step)
                .for_each(|(weight, own)| *weight += f64::from(own / (longest / 2.0).max(1.0)));
        }
        Self(logs.into_iter().map(|log| chance(weights, log)).collect())
    }

    /// How many of the items of `split` would lack the attribute.
    pub fn expected(&self, split: &Split) -> f64 {
        split.totals().zip(&self.0).map(|(count, chance)| count * chance).sum()
    }

    /// The same curve, with its odds scaled so that it expects of `split` what is observed.
    pub fn calibrated(&self, split: &Split) -> Self {
        let (mut model, total) = (self.clone(), split.supporting() + split.refuting());
        let odds = |lacking: f64| (lacking + 0.5) / (total - lacking + 0.5);
        for _ in 0..8 {
            let factor = odds(split.refuting()) / odds(model.expected(split));
            model.0.iter_mut().for_each(|p| *p = *p * factor / (1.0 - *p + *p * factor));
        }
        model
    }

    pub fn surprise(&self, split: &Split) -> Surprise {
        let (has, lacks) = (split.supporting(), split.refuting());
        let expected = self.expected(split).max(1e-9);
        let others = (has + lacks - expected).max(1e-9);
        let term = |observed: f64, expected: f64| {
            if observed > 0.0 { observed * (observed / expected).ln() } else { 0.0 }
        };
        let evidence =
            if lacks < expected { term(lacks, expected) + term(has, others) } else { 0.0 };
        Surprise { evidence, odds: (lacks + 0.5) / (has + 0.5) / (expected / others) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_recovers_the_curve_that_made_the_data() {
        let chance = |degree: usize| {
            1.0 / (1.0
                + (-3.0 + 0.5 * (degree as f64).ln_1p() + 0.3 * (degree as f64).ln_1p().powi(2))
                    .exp())
        };
        let lacks = Vec::from_iter((0..60).map(|degree| 1000.0 * chance(degree)));
        let split = Split { has: lacks.iter().map(|own| 1000.0 - own).collect(), lacks };
        let model = Richness::fit(&split);
        assert!((0..60).all(|degree| (model.0[degree] - chance(degree)).abs() < 0.005));
        assert!(model.surprise(&split).evidence < 0.01);
        let better = Split { lacks: split.lacks.iter().map(|own| own / 10.0).collect(), ..split };
        assert!(
            model.surprise(&better).evidence > 1000.0
                && model.calibrated(&better).surprise(&better).evidence < 0.1
        );
    }
}
