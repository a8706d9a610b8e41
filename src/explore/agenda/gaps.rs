//! Gaps order: the questions that find missing statements.
//!
//! Candidates are the concise rules. Two rankings take turns. One favours rules that would add
//! many worklist entries. Real data is full of correlations that score well there, so each refuted
//! question hands over to the other ranking, which favours rules that are nearly certain.

use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::situation::{Motive, Situation};
use crate::analysis::{Mining, Withheld, certainty};
use crate::explore::error::Error;
use crate::explore::state::{Change, Effect, Grounds, Knowledge, State as Derived};
use crate::fca::{AttributeSet, Budget, Counts, Implication};

/// The most conclusions on one card.
const CARD: usize = 4;
/// The most on the opening checklist.
const CHECKLIST: usize = 12;
/// How far below a rule's confidence another may be, and still be asked with it or before it.
const COMPANY: f64 = 0.1;

/// What earlier questions taught about which to ask next.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// How many questions were answered.
    pub answered: usize,
    /// How many of those were refuted or skipped.
    pub rejected: usize,
    /// For each attribute, how often it was turned down as the conclusion of a premise.
    pub doubts: HashMap<usize, i32>,
    /// For each attribute, how often it was in the premise of a rejected question.
    pub misleading: HashMap<usize, i32>,
    /// Claims that were on a card and left unanswered.
    pub passed: HashSet<(AttributeSet, usize)>,
}

impl History {
    fn of(known: &Knowledge) -> Self {
        let mut history = Self::default();
        for fact in &known.facts {
            let (asked, answered, accepted) = match (&fact.question, &fact.effect) {
                (_, Effect::Revisit) => {
                    history.passed.clear();
                    continue;
                }
                (Some(asked), Effect::Rule(rule)) => (asked, &rule.conclusion, true),
                (Some(asked), Effect::Skip(rule)) => (asked, &rule.conclusion, false),
                (Some(asked), Effect::Mark { marked, .. }) => (asked, &marked.lacks, false),
                _ => continue,
            };
            history.answered += 1;
            history.rejected += usize::from(!accepted);
            for m in asked.premise.iter().filter(|_| !accepted) {
                *history.misleading.entry(m).or_default() += 1;
            }
            for m in asked.conclusion.iter() {
                if !answered.contains(m) {
                    history.passed.insert((asked.premise.clone(), m));
                }
                // That not everything has an attribute says nothing against rules that conclude it.
                if answered.contains(m) != accepted && !asked.premise.is_empty() {
                    *history.doubts.entry(m).or_default() += 1;
                }
            }
        }
        history
    }

    fn doubts(&self, attribute: usize) -> i32 {
        self.doubts.get(&attribute).copied().unwrap_or(0)
    }
}

#[derive(Clone, Debug)]
struct Candidate {
    premise: AttributeSet,
    conclusion: usize,
    counts: Counts,
    confidence: f64,
    /// The lower end of the confidence's interval.
    certainty: f64,
    /// How much rarer its misses are than chance would make them, at the least.
    conviction: f64,
    /// The worklist entries that it would add, as last counted. They can only become fewer.
    gain: usize,
    decided: Option<Grounds>,
    /// Whether accepted rules make part of its premise redundant.
    padded: bool,
}

#[derive(Clone, Debug)]
pub struct Gaps {
    pub withheld: Withheld,
    candidates: Vec<Candidate>,
    by_premise: HashMap<AttributeSet, Vec<usize>>,
    by_conclusion: HashMap<usize, Vec<usize>>,
}

/// What a ranking looks at.
#[derive(Clone, Copy)]
struct State<'a> {
    derived: &'a Derived,
    known: &'a Knowledge,
    history: &'a History,
}

impl Gaps {
    pub fn new(situation: Situation) -> Result<Self, Error> {
        let (view, withheld) = (situation.state.view(), situation.withheld());
        let context = view.context();
        // Hundreds of attributes give millions of rules by chance alone, and then shorter premises must do.
        let modest = || {
            Budget::new(32 * context.objects() * context.attributes().div_ceil(64) + (128 << 20))
        };
        let mine = |length, budget| {
            Mining {
                min_support: situation.min_support(),
                max_premise: Some(length),
                ..Mining::default()
            }
            .concise(view, &withheld, &budget)
        };
        let mut rules = mine(3, modest())
            .or_else(|_| mine(2, modest()))
            .or_else(|_| mine(1, Budget::default()))?;
        let askable = &view.matching(|_| true) - &(&withheld.all | &withheld.deaths);
        let universal = |m| (Implication::new([], [m]), context.counts(&Implication::new([], [m])));
        let universal: Vec<_> = (0..context.attributes()).map(universal).collect();
        let bases: Vec<_> =
            universal.iter().map(|rule| rule.1.confidence().unwrap_or(0.0)).collect();
        // A line on the checklist is cheap, and one "yes" there saves a question for each premise.
        let borderline = askable.iter().filter(|&m| (1.0 / 3.0..0.5).contains(&bases[m]));
        rules.extend(borderline.map(|m| universal[m].clone()));
        let mut gaps = Self {
            withheld,
            candidates: Vec::new(),
            by_premise: HashMap::new(),
            by_conclusion: HashMap::new(),
        };
        for (Implication { premise, conclusion }, counts) in rules {
            let Some(m) = conclusion.first() else { continue };
            gaps.by_premise.entry(premise.clone()).or_default().push(gaps.candidates.len());
            gaps.by_conclusion.entry(m).or_default().push(gaps.candidates.len());
            gaps.candidates.push(Candidate {
                premise,
                conclusion: m,
                counts,
                confidence: counts.confidence().unwrap_or(0.0),
                conviction: (1.0 - bases[m]) / (1.0 - certainty(counts)),
                gain: counts.refuting as usize,
                decided: None,
                padded: false,
                certainty: certainty(counts),
            });
        }
        Ok(gaps)
    }

    pub fn follow(&mut self, change: &Change) {
        for candidate in self
            .candidates
            .iter_mut()
            .take_while(|_| change.is_loss() || change.may_shorten_worklist())
        {
            candidate.decided.take_if(|grounds| change.touches(&candidate.premise, grounds));
            (candidate.gain, candidate.padded) = (candidate.counts.refuting as usize, false);
        }
    }

    /// How many candidates are open.
    pub fn open(&mut self, derived: &Derived) -> usize {
        let state = State { derived, known: &derived.known, history: &History::default() };
        (0..self.candidates.len()).filter(|&index| self.is_open(index, state)).count()
    }

    fn is_open(&mut self, index: usize, state: State) -> bool {
        let candidate = &mut self.candidates[index];
        if candidate.decided.is_none() {
            let (rule, mut grounds) = (
                Implication::new(candidate.premise.clone(), [candidate.conclusion]),
                Grounds::new(),
            );
            candidate.decided = state.known.open(&rule, &mut grounds).is_empty().then_some(grounds);
        }
        candidate.decided.is_none()
    }

    /// Brings a candidate up to date, and says whether its score fell.
    fn recount(&mut self, index: usize, state: State) -> bool {
        let candidate = &mut self.candidates[index];
        let before = candidate.gain;
        if before > 0 {
            candidate.gain = state.derived.gain(&candidate.premise, candidate.conclusion);
        }
        let padded = state.known.rules.generator(&candidate.premise) != candidate.premise;
        std::mem::replace(&mut candidate.padded, padded) != padded || candidate.gain < before
    }

    fn score(&self, index: usize, motive: Motive, history: &History) -> f64 {
        let candidate = &self.candidates[index];
        let Candidate { premise, certainty, gain, .. } = candidate;
        let worth = match motive {
            _ if candidate.decided.is_some() => return 0.0,
            Motive::Constraint => candidate.counts.supporting as f64 * certainty.powi(8),
            _ if *gain == 0 => return 0.0,
            Motive::NearCertain if *certainty < 0.75 => return 0.0,
            Motive::NearCertain => candidate.conviction * 0.5f64.powi(premise.len() as i32),
            _ => *gain as f64 * certainty.powi(8),
        };
        // Each further attribute in a premise is one more way to fit an accident.
        let brevity = 0.6f64.powi(premise.len() as i32);
        let misled: i32 = premise.iter().filter_map(|m| history.misleading.get(&m)).sum();
        let doubt = 0.4f64.powi(history.doubts(candidate.conclusion)) * 0.7f64.powi(misled);
        let stale = candidate.padded || self.was_passed(index, history);
        (worth * brevity * doubt * if stale { 0.01 } else { 1.0 }).max(f64::MIN_POSITIVE)
    }

    fn was_passed(&self, index: usize, history: &History) -> bool {
        let candidate = &self.candidates[index];
        history.passed.contains(&(candidate.premise.clone(), candidate.conclusion))
    }

    /// The best open candidate whose premise is not `taken`.
    fn best(&mut self, motive: Motive, state: State, taken: &[AttributeSet]) -> Option<usize> {
        // Positive floats order like their bits.
        let entry = |gaps: &Self, index| {
            let score = gaps.score(index, motive, state.history);
            (score > 0.0).then_some((score.to_bits(), std::cmp::Reverse(index)))
        };
        let mut heap: BinaryHeap<_> =
            (0..self.candidates.len()).filter_map(|i| entry(self, i)).collect();
        // Scores are upper bounds, so only those that reach the top need counting.
        while let Some((_, std::cmp::Reverse(index))) = heap.pop() {
            if taken.contains(&self.candidates[index].premise) || !self.is_open(index, state) {
                continue;
            }
            if !self.recount(index, state) {
                return Some(index);
            }
            heap.extend(entry(self, index));
        }
        None
    }

    /// The most general open candidate that is nearly as confident, and would make this one moot.
    fn generalise(&mut self, index: usize, state: State, taken: &[AttributeSet]) -> usize {
        let own = &self.candidates[index];
        // A conclusion that keeps being accepted may simply hold for everything.
        let recurring =
            state.known.accepted().any(|(_, rule)| rule.conclusion.contains(own.conclusion));
        let mut general = self.by_conclusion[&own.conclusion].clone();
        general.retain(|&other| {
            let rule = &self.candidates[other];
            rule.premise.is_subset(&own.premise)
                && (rule.confidence >= own.confidence - COMPANY
                    || rule.premise.is_empty() && recurring)
                && !taken.contains(&rule.premise)
                && !self.was_passed(other, state.history)
        });
        general.sort_by_key(|&other| {
            let rule = &self.candidates[other];
            (rule.premise.len(), std::cmp::Reverse(rule.confidence.to_bits()))
        });
        general.into_iter().find(|&other| self.is_open(other, state)).unwrap_or(index)
    }

    /// The open conclusions of `premise` that `fits` accepts, the most confident first.
    fn card(
        &mut self,
        premise: &AttributeSet,
        state: State,
        size: usize,
        fits: impl Fn(&Self, usize) -> bool,
    ) -> AttributeSet {
        let mut members = self.by_premise.get(premise).cloned().unwrap_or_default();
        members.retain(|&index| {
            self.is_open(index, state) && {
                self.recount(index, state);
                fits(self, index)
            }
        });
        members
            .sort_by_key(|&index| std::cmp::Reverse(self.candidates[index].confidence.to_bits()));
        members.iter().take(size).map(|&index| self.candidates[index].conclusion).collect()
    }

    /// The next question, leaving out the premises that are `taken`.
    pub fn next(
        &mut self,
        derived: &Derived,
        taken: &[AttributeSet],
    ) -> Option<(Implication, Motive)> {
        let history = &History::of(&derived.known);
        let state = State { derived, known: &derived.known, history };
        if history.answered == 0 && taken.is_empty() {
            let checklist = self
                .card(&[].into(), state, CHECKLIST, |gaps, index| gaps.candidates[index].gain > 0);
            if !checklist.is_empty() {
                return Some((Implication::new([], checklist), Motive::Checklist));
            }
        }
        let mut motives = [Motive::ManyGaps, Motive::NearCertain, Motive::Constraint];
        motives[..2].rotate_left((history.rejected + taken.len()) % 2);
        let (best, motive) =
            motives.into_iter().find_map(|m| Some((self.best(m, state, taken)?, m)))?;
        let lead = self.generalise(best, state, taken);
        self.recount(lead, state);
        let Candidate { premise, conclusion, confidence, gain, .. } = self.candidates[lead].clone();
        let company = self.card(&premise, state, CARD - 1, |gaps, index| {
            let other = &gaps.candidates[index];
            index != lead
                && other.confidence >= confidence - COMPANY
                && (other.gain == 0) == (gain == 0)
                && history.doubts(other.conclusion) < history.doubts(conclusion) + 2
                && gaps.was_passed(index, history) == gaps.was_passed(lead, history)
        });
        Some((Implication::new(premise, company.with(conclusion)), motive))
    }
}
