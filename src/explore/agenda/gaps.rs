//! Gaps order: the questions that are worth an editor's time.
//!
//! Rules about the whole class come first, then the notable ones, and last the weak ones. Within
//! each, a rule counts for more the surer it is and the more missing statements it would find.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::situation::{Motive, Situation};
use crate::analysis::{Prospect, Survey, ValueFinding, certainty};
use crate::explore::state::{Change, Effect, Grounds, Knowledge, State};
use crate::fca::{AttributeSet, Counts, Implication, measure};
use crate::model::{Attribute, SnapshotError};

/// The most conclusions on a card, and on one about the whole class.
const CARD: usize = 4;
const CHECKLIST: usize = 8;
/// How far below a rule's confidence another may be and still share its card. It is half as far
/// on a checklist, where one key answers for every item.
const COMPANY: f64 = 0.2;
/// The number of other answers after which the unanswered parts of a card come back.
const PAUSE: usize = 2;
/// A card that was turned down whole counts against cards about the same items. This is how many
/// such cards are remembered.
const REMEMBERED: usize = 50;
/// A conclusion that nearly all items have follows from any premise. These are the share of the
/// items that counts as nearly all, and the most premises with which it is then asked.
const NEARLY_ALL: (f64, usize) = (0.9, 2);

/// What earlier answers teach about which question to ask next.
#[derive(Debug, Default)]
struct History {
    /// How many questions were answered.
    answered: usize,
    /// For each attribute, how often it was turned down as the conclusion of a premise.
    doubts: HashMap<usize, i32>,
    /// For each attribute, how often it was in the premise of a question that was turned down.
    misleading: HashMap<usize, i32>,
    /// The premises of the cards that were turned down whole, in order.
    tiring: Vec<AttributeSet>,
    /// For each conclusion, the premises with which it was left unanswered on a card, and when.
    passed: HashMap<usize, HashMap<AttributeSet, usize>>,
}

impl History {
    fn of(known: &Knowledge) -> Self {
        let mut history = Self::default();
        for fact in &known.facts {
            let (asked, answered, is_accepted) = match (&fact.question, &fact.effect) {
                (Some(asked), Effect::Rule(rule)) => (asked, &rule.conclusion, true),
                (Some(asked), Effect::Skip(rule)) => (asked, &rule.conclusion, false),
                (Some(asked), Effect::Mark { marked, .. }) => (asked, &marked.lacks, false),
                _ => continue,
            };
            history.answered += 1;
            if !is_accepted && !asked.premise.is_empty() && *answered == asked.conclusion {
                history.tiring.push(asked.premise.clone());
            }
            asked
                .premise
                .iter()
                .filter(|_| !is_accepted)
                .for_each(|m| *history.misleading.entry(m).or_default() += 1);
            for m in asked.conclusion.iter() {
                if !answered.contains(m) {
                    history
                        .passed
                        .entry(m)
                        .or_default()
                        .insert(asked.premise.clone(), history.answered);
                } else if !is_accepted && !asked.premise.is_empty() {
                    *history.doubts.entry(m).or_default() += 1;
                }
            }
        }
        history
    }

    /// Whether the pause is over, if the candidate was left unanswered.
    fn is_due(&self, candidate: &Candidate) -> Option<bool> {
        Some(
            self.answered
                >= self.passed.get(&candidate.conclusion)?.get(&candidate.premise)? + PAUSE,
        )
    }
}

/// When a candidate's turn comes. A greater one comes earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// It finds nothing new, but could guard the data as a constraint.
    Guard,
    Paused,
    Usual,
    Checklist,
    Due,
}

/// Whether a question is more than weak, its turn, and its score. A greater one comes earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority(bool, Turn, u64);

#[derive(Clone, Debug)]
struct Candidate {
    premise: AttributeSet,
    conclusion: usize,
    counts: Counts,
    confidence: f64,
    motive: Motive,
    /// The part of its score that answers do not change.
    merit: f64,
    /// The worklist entries that it would add, as last counted. They can only become fewer.
    gain: usize,
    decided: Option<Grounds>,
    /// Whether accepted rules make part of its premise redundant.
    is_padded: bool,
}

/// Each further attribute in a premise is one more way to fit an accident.
fn weak_merit(rule: &Implication, counts: Counts) -> f64 {
    certainty(counts).powi(8) * 0.6f64.powi(rule.premise.len() as i32)
}

#[derive(Debug, Default)]
pub struct Gaps {
    candidates: Vec<Candidate>,
    by_premise: HashMap<AttributeSet, Vec<usize>>,
    classes: HashMap<AttributeSet, Attribute>,
    prospects: HashMap<Implication, Prospect>,
    /// For pairs of premises, the share of the items with either that have both.
    overlaps: HashMap<AttributeSet, HashMap<AttributeSet, f64>>,
}

impl Gaps {
    pub fn new(situation: Situation, survey: &Survey) -> Self {
        let (view, thresholds, mut gaps) =
            (situation.state.view(), situation.terms().thresholds, Self::default());
        let (notable, rules): (Vec<_>, Vec<_>) = survey
            .notable
            .iter()
            .filter_map(|own| Some((own, view.implication(&own.rule).ok()?)))
            .unzip();
        let mut all = Vec::new();
        for ((own, rule), measures) in
            notable.into_iter().zip(&rules).zip(measure(view.context(), &rules))
        {
            let (counts, confidence) =
                (measures.counts, measures.counts.confidence().unwrap_or(0.0));
            let interest =
                if view.snapshot().is_identifier(&own.rule.conclusion[0]) { 0.2 } else { 1.0 };
            let (motive, merit) = if rule.premise.is_empty() {
                (Motive::ClassWide, confidence)
            } else if certainty(counts) < thresholds.min_confidence {
                // The counts do not even show that it reaches the floor.
                (Motive::Weak, weak_merit(rule, counts))
            } else {
                (Motive::Notable, own.score * confidence.powi(2) * interest)
            };
            gaps.classes.extend(own.class.clone().map(|class| (rule.premise.clone(), class)));
            all.extend(
                (counts.supporting >= thresholds.min_support
                    && confidence >= thresholds.min_confidence)
                    .then(|| (rule.clone(), counts, motive, merit)),
            );
        }
        let (places, rules) = (
            Vec::from_iter(survey.combined.iter().map(|own| view.index(own))),
            HashSet::<_>::from_iter(rules),
        );
        let loaded =
            |set: &AttributeSet| set.iter().map(|m| places[m]).collect::<Option<AttributeSet>>();
        for (rule, counts) in &survey.concise {
            let rule = loaded(&rule.premise)
                .zip(loaded(&rule.conclusion))
                .map(|(premise, conclusion)| Implication { premise, conclusion });
            all.extend(
                rule.filter(|rule| !rules.contains(rule))
                    .map(|rule| (rule.clone(), *counts, Motive::Weak, weak_merit(&rule, *counts))),
            );
        }
        all.sort_by_key(|own| own.2 == Motive::Weak);
        let is_usual = |own: &&(Implication, Counts, _, _)| {
            own.0.premise.is_empty() && own.1.confidence() >= Some(NEARLY_ALL.0)
        };
        let mut allowance: HashMap<_, _> = all
            .iter()
            .filter(is_usual)
            .map(|own| (own.0.conclusion.clone(), NEARLY_ALL.1))
            .collect();
        for (rule, counts, motive, merit) in all {
            match allowance.get_mut(&rule.conclusion).filter(|_| !rule.premise.is_empty()) {
                Some(0) => continue,
                Some(left) => *left -= 1,
                None => {}
            }
            gaps.add(rule, counts, motive, merit);
        }
        gaps
    }

    /// The questions of values mode on one table.
    pub fn of_values(situation: Situation) -> Result<Self, SnapshotError> {
        let (view, thresholds) = (situation.state.view(), situation.terms().thresholds);
        let loaded =
            situation.findings().filter_map(|own| Some((own, view.implication(&own.rule).ok()?)));
        let (findings, rules): (Vec<_>, Vec<_>) = loaded.unzip();
        let prospects = rules.iter().cloned().zip(Prospect::of(view, &rules)?).collect();
        let (mut gaps, mut all) = (Self { prospects, ..Self::default() }, Vec::new());
        for ((own, rule), measures) in
            findings.into_iter().zip(&rules).zip(measure(view.context(), &rules))
        {
            let own = ValueFinding { counts: measures.counts, ..own.clone() };
            let floor = if own.is_reverse() { situation.reverse_thresholds() } else { thresholds };
            let (prospect, is_unsure) =
                (gaps.prospect(rule), certainty(own.counts) < floor.min_confidence);
            // An entry that is held is worth something too, but far less than an edit.
            let merit = own.merit() * (1.0 - 0.9 * prospect.held_share()).sqrt();
            let motive = match own.is_weak || is_unsure || prospect.is_poor() {
                true => Motive::Weak,
                false if rule.premise.is_empty() => Motive::ClassWide,
                false => Motive::Notable,
            };
            // Only a rule of one hop can become a constraint, and so be worth a question that finds nothing.
            let is_worthwhile = own.counts.refuting > 0 || own.is_one_hop();
            all.extend(is_worthwhile.then(|| (rule.clone(), own.counts, motive, merit)));
        }
        all.sort_by_key(|own| own.2 == Motive::Weak);
        all.into_iter()
            .for_each(|(rule, counts, motive, merit)| gaps.add(rule, counts, motive, merit));
        Ok(gaps)
    }

    pub fn prospect(&self, rule: &Implication) -> Prospect {
        self.prospects.get(rule).copied().unwrap_or_default()
    }

    /// Weak candidates must be added last.
    fn add(&mut self, rule: Implication, counts: Counts, motive: Motive, merit: f64) {
        let (Some(conclusion), Some(confidence)) = (rule.conclusion.first(), counts.confidence())
        else {
            return;
        };
        self.by_premise.entry(rule.premise.clone()).or_default().push(self.candidates.len());
        self.candidates.push(Candidate {
            premise: rule.premise,
            conclusion,
            counts,
            confidence,
            motive,
            merit,
            gain: counts.refuting as usize,
            decided: None,
            is_padded: false,
        });
    }

    /// The type to which a premise belongs, if the data has several.
    pub fn class(&self, premise: &AttributeSet) -> Option<Attribute> {
        self.classes.get(premise).cloned()
    }

    pub fn follow(&mut self, change: &Change) {
        for candidate in self
            .candidates
            .iter_mut()
            .take_while(|_| change.is_loss() || change.may_shorten_worklist())
        {
            candidate.decided.take_if(|grounds| change.touches(&candidate.premise, grounds));
            (candidate.gain, candidate.is_padded) = (candidate.counts.refuting as usize, false);
        }
    }

    /// How many candidates are open.
    pub fn open(&mut self, state: &State) -> usize {
        self.candidates.iter_mut().map(|candidate| usize::from(candidate.is_open(state))).sum()
    }

    /// What is left of the interest in a premise. Each recent card that was turned down takes up
    /// to half of it, as far as it was about the same items. So one topic cannot fill a sitting.
    fn freshness(&mut self, state: &State, history: &History, premise: &AttributeSet) -> f64 {
        let context = state.view().context();
        let count = |set: &AttributeSet| {
            let columns = Vec::from_iter(set.iter().map(|m| context.column(m)));
            columns[0].count_shared(&columns[1..], None) as f64
        };
        let overlaps = self.overlaps.entry(premise.clone()).or_default();
        let left = |other: &AttributeSet| {
            let overlap = overlaps.entry(other.clone()).or_insert_with(|| {
                let both = count(&(premise | other));
                both / (count(premise) + count(other) - both)
            });
            1.0 - *overlap / 2.0
        };
        history.tiring.iter().rev().take(REMEMBERED).map(left).product()
    }

    /// The best open candidate whose premise is not `taken`.
    fn best(
        &mut self,
        state: &State,
        history: &History,
        taken: &[AttributeSet],
    ) -> Option<(usize, Priority)> {
        // Candidates that are not weak come first in the list, and mostly suffice.
        let first_weak = self.candidates.partition_point(|own| own.motive != Motive::Weak);
        [0..first_weak, first_weak..self.candidates.len()].into_iter().find_map(|range| {
            let undecided = range.filter(|&index| self.candidates[index].decided.is_none());
            let mut heap: BinaryHeap<_> = undecided
                .map(|index| (self.candidates[index].rank(history), Reverse(index)))
                .collect();
            // Ranks are upper bounds, so only those that reach the top need counting.
            while let Some((rank, Reverse(index))) = heap.pop() {
                let candidate = &mut self.candidates[index];
                if !taken.contains(&candidate.premise) && candidate.is_open(state) {
                    candidate.recount(state);
                    let (turn, mut score) = candidate.rank(history);
                    if candidate.motive == Motive::Notable {
                        let premise = candidate.premise.clone();
                        let freshness = self.freshness(state, history, &premise);
                        score = (f64::from_bits(score) * freshness).to_bits();
                    }
                    if (turn, score) >= rank {
                        return Some((index, Priority(index < first_weak, turn, score)));
                    }
                    heap.push(((turn, score), Reverse(index)));
                }
            }
            None
        })
    }

    /// The next question, leaving out the premises that are `taken`.
    pub fn next(
        &mut self,
        state: &State,
        taken: &[AttributeSet],
    ) -> Option<(Implication, Motive, Priority)> {
        let history = &History::of(&state.known);
        let (lead, priority) = self.best(state, history, taken)?;
        let lead = self.candidates[lead].clone();
        let (size, company) = match lead.motive {
            Motive::ClassWide => (CHECKLIST, COMPANY / 2.0),
            // Two conclusions about one value mostly exclude each other, as father and mother do.
            _ if state.view().attributes()[lead.conclusion].path().is_some() => (1, 0.0),
            _ => (CARD, COMPANY),
        };
        let mut members = Vec::new();
        for &index in &self.by_premise[&lead.premise] {
            let other = &mut self.candidates[index];
            if other.motive == lead.motive
                && other.confidence >= lead.confidence - company
                && other.is_open(state)
            {
                other.recount(state);
                members.push((other.rank(history), other.conclusion));
            }
        }
        let (lead_turn, _) = lead.rank(history);
        members.retain(|&((turn, _), _)| turn == lead_turn);
        members.sort_by_key(|own| Reverse(own.0));
        let conclusion: AttributeSet = members.iter().take(size).map(|own| own.1).collect();
        Some((Implication::new(lead.premise, conclusion), lead.motive, priority))
    }
}

impl Candidate {
    fn is_open(&mut self, state: &State) -> bool {
        if self.decided.is_none() {
            let (rule, mut grounds) =
                (Implication::new(self.premise.clone(), [self.conclusion]), Grounds::new());
            self.decided = state.known.open(&rule, &mut grounds).is_empty().then_some(grounds);
        }
        self.decided.is_none()
    }

    fn recount(&mut self, state: &State) {
        if self.gain > 0 {
            self.gain = state.gain(&self.premise, self.conclusion);
        }
        self.is_padded =
            self.premise.len() > 1 && state.known.rules.generator(&self.premise) != self.premise;
    }

    /// Its turn, and its score as bits, which order like positive floats.
    fn rank(&self, history: &History) -> (Turn, u64) {
        let turn = match history.is_due(self) {
            _ if self.gain == 0 => Turn::Guard,
            Some(true) => Turn::Due,
            Some(false) => Turn::Paused,
            None if self.motive == Motive::ClassWide => Turn::Checklist,
            None => Turn::Usual,
        };
        let (gain, doubts) =
            (self.gain.max(1) as f64, history.doubts.get(&self.conclusion).copied().unwrap_or(0));
        let worth = match self.motive {
            Motive::ClassWide => 1.0,
            Motive::Weak => {
                let misled: i32 =
                    self.premise.iter().filter_map(|m| history.misleading.get(&m)).sum();
                gain * 0.4f64.powi(doubts) * 0.7f64.powi(misled)
            }
            _ => gain.sqrt() * 0.7f64.powi(doubts),
        };
        (turn, (self.merit * worth * if self.is_padded { 0.01 } else { 1.0 }).to_bits())
    }
}
