//! Which rules of a sketch are notable.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::richness::{Split, Surprise};
use super::sketch::{Profile, Sketch};
use crate::fca::{AttributeSet, Implication, Thresholds};
use crate::model::{Attribute, Rule};

/// The share of false discoveries that is tolerated.
const FALSE_DISCOVERIES: f64 = 0.05;
/// Exceptions are far fewer than expected if their odds are this share of the expected odds.
const FAR_FEWER: f64 = 0.25;
/// The same for a longer premise, against each premise that is one shorter.
const FEWER: f64 = 0.5;
/// A rule about a whole class needs this confidence.
const CLASS_WIDE: f64 = 2.0 / 3.0;
/// Nothing has to be in another database. So an identifier is concluded only with this confidence,
/// and where the odds of an exception are a tenth of those expected.
const IDENTIFIER: (f64, f64) = (0.85, 0.1);
/// A premise belongs to a type if this share of its items have that type.
const TYPICAL: f64 = 0.75;

#[derive(Clone, Debug)]
pub struct Notable {
    /// It has one conclusion.
    pub rule: Rule,
    /// The evidence that it is more than richness, in nats. It is infinite without a premise.
    pub score: f64,
    /// The type to which its premise belongs, if the data has several.
    pub class: Option<Attribute>,
}

#[derive(Clone, Debug)]
struct Finding {
    rule: Implication,
    score: f64,
    /// The evidence in the sample, against the best explanation that there is for it.
    significance: f64,
    confidence: f64,
    class: Option<usize>,
}

/// What one look at a premise shows.
#[derive(Default)]
struct Weighed {
    /// Its candidates, whatever their significance.
    found: Vec<Finding>,
    /// How many conclusions were tested.
    tests: usize,
    /// The types that enough of its items have.
    types: Vec<usize>,
}

pub struct Judge<'a> {
    pub sketch: &'a Sketch,
    pub thresholds: Thresholds,
    pub identifiers: AttributeSet,
    /// The types within which rules are looked for too.
    pub types: AttributeSet,
    /// Whether a rule may be put forward at all.
    pub allows: &'a (dyn Fn(&Implication) -> bool + Sync),
}

impl Judge<'_> {
    fn is_far_fewer(&self, m: usize, split: &Split, surprise: Surprise) -> bool {
        match self.identifiers.contains(m) {
            true => split.confidence() >= IDENTIFIER.0 && surprise.odds <= IDENTIFIER.1,
            false => surprise.odds <= FAR_FEWER,
        }
    }

    fn weigh(&self, premise: &AttributeSet) -> Weighed {
        let mut types = Vec::new();
        let (is_class, mut tests, mut class) =
            (premise.iter().all(|m| self.sketch.is_type(m)), 0, (TYPICAL, None));
        let least = if is_class {
            self.thresholds.min_confidence.max(CLASS_WIDE)
        } else {
            self.thresholds.min_confidence
        };
        let Profile { weight, splits } = self.sketch.profile(premise, |m, support, confidence| {
            if self.types.contains(m) && confidence >= class.0 {
                class = (confidence, Some(m));
            }
            if self.types.contains(m) && support >= self.thresholds.min_support as f64 {
                types.push(m);
            }
            // A sample may fall a little short of a threshold that the whole data meets.
            let is_tested = support >= 0.8 * self.thresholds.min_support.max(1) as f64;
            tests += usize::from(is_tested);
            is_tested && confidence >= least - 0.025
        });
        let class = premise.iter().find(|&m| self.types.contains(m)).or(class.1);
        let finding = |(m, split): (usize, Split)| {
            let (rule, confidence) = (Implication::new(premise.clone(), [m]), split.confidence());
            if is_class
                && confidence < if self.identifiers.contains(m) { IDENTIFIER.0 } else { CLASS_WIDE }
                || !(self.allows)(&rule)
            {
                return None;
            }
            if premise.is_empty() {
                return Some(Finding {
                    rule,
                    score: f64::INFINITY,
                    significance: f64::INFINITY,
                    confidence,
                    class: None,
                });
            }
            let surprise = self.sketch.model(self.sketch.scope(premise), m).surprise(&split);
            let (score, significance) = (surprise.evidence * weight, surprise.evidence);
            self.is_far_fewer(m, &split, surprise).then_some(Finding {
                rule,
                score,
                significance,
                confidence,
                class,
            })
        };
        Weighed { found: splits.into_iter().filter_map(finding).collect(), tests, types }
    }

    /// The findings for one attribute: among all items, and within each type that it occurs in.
    fn weigh_everywhere(&self, x: usize) -> Weighed {
        let Weighed { found: mut general, mut tests, types } = self.weigh(&[x].into());
        let (types, mut narrower) =
            (if self.sketch.is_type(x) { Vec::new() } else { types }, Vec::new());
        for within in types.iter().map(|&class| self.weigh(&[x, class].into())) {
            narrower.extend(within.found);
            tests += within.tests;
        }
        // What all items of its type have is a rule about that type, and not about this premise.
        general.retain_mut(|own| {
            let Some(class) = own.class.filter(|class| types.contains(class)) else { return true };
            let within = narrower.iter().find(|other| {
                other.class == Some(class) && other.rule.conclusion == own.rule.conclusion
            });
            within
                .map(|other| own.significance = own.significance.min(other.significance))
                .is_some()
        });
        narrower.retain(|own| {
            !general.iter().any(|other| {
                other.rule.conclusion == own.rule.conclusion
                    && other.confidence >= own.confidence - 0.1
            })
        });
        Weighed { found: [general, narrower].concat(), tests, types }
    }

    /// Those of `candidates` that beat the empty premise, and each premise that is one shorter.
    fn weigh_longer(&self, candidates: &[Implication]) -> Vec<Finding> {
        let mut wanted = HashMap::<_, AttributeSet>::new();
        for Implication { premise, conclusion } in candidates {
            premise
                .iter()
                .map(|m| premise.without(m))
                .chain([premise.clone()])
                .for_each(|own| *wanted.entry(own).or_default() |= conclusion);
        }
        let width = wanted.keys().fold(AttributeSet::new(), |all, own| &all | own).len() as f64;
        let wanted = Vec::from_iter(wanted);
        let profiles: Vec<_> = wanted
            .par_iter()
            .map(|(premise, parts)| {
                (premise, self.sketch.profile(premise, |m, _, _| parts.contains(m)))
            })
            .collect();
        let profiles: HashMap<AttributeSet, _> =
            profiles.into_iter().map(|(premise, own)| (premise.clone(), own)).collect();
        let finding = |rule: &Implication| {
            let (premise, m) = (&rule.premise, rule.conclusion.first()?);
            let split = |premise: &AttributeSet| {
                profiles[premise].splits.iter().find(|own| own.0 == m).map(|own| &own.1)
            };
            let (own, model) = (split(premise)?, self.sketch.model(None, m));
            let mut evidence = Some(model.surprise(own))
                .filter(|&surprise| self.is_far_fewer(m, own, surprise))?
                .evidence;
            for shorter in premise.iter().map(|left_out| premise.without(left_out)) {
                let surprise = model.calibrated(split(&shorter)?).surprise(own);
                evidence = evidence.min((surprise.odds <= FEWER).then_some(surprise.evidence)?);
            }
            // Each further attribute multiplies the premises that were tried.
            let significance = evidence - (premise.len() - 1) as f64 * width.ln();
            Some(Finding {
                rule: rule.clone(),
                score: evidence * profiles[premise].weight,
                significance,
                confidence: own.confidence(),
                class: None,
            })
        };
        candidates.par_iter().filter_map(finding).collect()
    }

    /// The notable rules, the best first. A premise of several attributes comes from `longer`, or narrows a type.
    pub fn run(&self, longer: &[Implication]) -> Vec<Notable> {
        let names = |set: &AttributeSet| {
            Vec::from_iter(set.iter().map(|m| self.sketch.attributes()[m].clone()))
        };
        let mut all: Vec<_> = (0..self.sketch.attributes().len())
            .into_par_iter()
            // The frequent attributes come first and take far longer, so no thread may get them all.
            .with_max_len(4)
            .map(|x| self.weigh_everywhere(x))
            .collect();
        all.extend([
            self.weigh(&[].into()),
            Weighed { found: self.weigh_longer(longer), ..Weighed::default() },
        ]);
        let tests: usize = all.iter().map(|own| own.tests).sum();
        let mut found = Vec::from_iter(
            all.into_iter()
                .flat_map(|own| own.found)
                .filter(|own| own.rule.premise.len() <= self.thresholds.max_premise),
        );
        // This is the procedure of Benjamini and Hochberg (1995), with e to the minus G as p-value.
        found.sort_by(|a, b| b.significance.total_cmp(&a.significance));
        let passes = |&(place, own): &(usize, &Finding)| {
            own.significance > (tests as f64 / FALSE_DISCOVERIES / (place + 1) as f64).ln()
        };
        found.truncate(found.iter().enumerate().rfind(passes).map_or(0, |own| own.0 + 1));
        // Identifiers come in cliques. Of all that one predicts, the surest is the hub and the rule.
        found.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let mut seen = hashbrown::HashSet::new();
        found.retain(|own| {
            !(own.rule.premise.meets(&self.identifiers)
                && own.rule.conclusion.meets(&self.identifiers))
                || seen.insert(own.rule.premise.clone())
        });
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        found.dedup_by(|a, b| a.rule == b.rule);
        let notable = |Finding { rule, score, class, .. }| Notable {
            rule: Rule { premise: names(&rule.premise), conclusion: names(&rule.conclusion) },
            class: class.map(|m| self.sketch.attributes()[m].clone()),
            score,
        };
        found.into_iter().map(notable).collect()
    }
}
