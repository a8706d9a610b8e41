//! Gaps order: the questions that find missing statements.
//!
//! Candidates are the concise rules. Two rankings take turns. One favours rules that would add
//! many worklist entries. Real data is full of correlations that score well there, so each refuted
//! question hands over to the other ranking, which favours rules that are nearly certain.

use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::Motive;
use super::completion::Completion;
use super::knowledge::Knowledge;
use crate::analysis::certainty;
use crate::fca::{AttributeSet, Context, Counts, Implication};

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
    /// The worklist entries that it would add, as of `revision`. Later it can only be fewer.
    gain: usize,
    revision: u32,
    decided: bool,
    /// Whether accepted rules make part of its premise redundant.
    padded: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Gaps {
    candidates: Vec<Candidate>,
    by_premise: HashMap<AttributeSet, Vec<usize>>,
    by_conclusion: HashMap<usize, Vec<usize>>,
}

/// What a ranking looks at.
#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    pub context: &'a Context,
    pub known: &'a Knowledge,
    pub completion: &'a Completion,
    pub history: &'a History,
}

impl Gaps {
    pub fn new(
        context: &Context,
        mut rules: Vec<(Implication, Counts)>,
        askable: &AttributeSet,
    ) -> Self {
        let universal = |m| (Implication::new([], [m]), context.counts(&Implication::new([], [m])));
        let universal: Vec<_> = (0..context.attributes()).map(universal).collect();
        let bases: Vec<_> =
            universal.iter().map(|rule| rule.1.confidence().unwrap_or(0.0)).collect();
        // A line on the checklist is cheap, and one "yes" there saves a question for each premise.
        let borderline = askable.iter().filter(|&m| (1.0 / 3.0..0.5).contains(&bases[m]));
        rules.extend(borderline.map(|m| universal[m].clone()));
        let mut gaps = Self {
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
                revision: 0,
                decided: false,
                padded: false,
                certainty: certainty(counts),
            });
        }
        gaps
    }

    /// Forgets what was cached, after an answer that may have reopened claims.
    pub fn reopen(&mut self) {
        for candidate in &mut self.candidates {
            (candidate.gain, candidate.revision) = (candidate.counts.refuting as usize, 0);
            (candidate.decided, candidate.padded) = (false, false);
        }
    }

    /// How many candidates are open.
    pub fn open(&mut self, state: State) -> usize {
        (0..self.candidates.len()).filter(|&index| self.is_open(index, state)).count()
    }

    fn is_open(&mut self, index: usize, state: State) -> bool {
        let candidate = &mut self.candidates[index];
        if !candidate.decided {
            let rule = Implication::new(candidate.premise.clone(), [candidate.conclusion]);
            candidate.decided = state.known.open(state.context, &rule).is_empty();
        }
        !candidate.decided
    }

    /// Brings a candidate up to date, and says whether its score fell.
    fn recount(&mut self, index: usize, state: State) -> bool {
        let candidate = &mut self.candidates[index];
        let (revision, before) = (state.completion.revisions[candidate.conclusion], candidate.gain);
        if std::mem::replace(&mut candidate.revision, revision) != revision && before > 0 {
            candidate.gain =
                state.completion.gain(state.context, &candidate.premise, candidate.conclusion);
        }
        let padded = state.known.rules.generator(&candidate.premise) != candidate.premise;
        std::mem::replace(&mut candidate.padded, padded) != padded || candidate.gain < before
    }

    fn score(&self, index: usize, motive: Motive, history: &History) -> f64 {
        let candidate = &self.candidates[index];
        let Candidate { premise, certainty, gain, .. } = candidate;
        let worth = match motive {
            _ if candidate.decided => return 0.0,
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
    pub fn next(&mut self, state: State, taken: &[AttributeSet]) -> Option<(Implication, Motive)> {
        let history = state.history;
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
