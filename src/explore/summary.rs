//! Everything that an exploration has established, and what it has not.

use schemars::JsonSchema;
use serde::Serialize;

use super::agenda::{Agenda, Situation};
use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Attribution, Mode, Suspension};
use super::state::{Grounds, Knowledge, State};
use crate::analysis::{RuleSet, Step};
use crate::fca::Implication;
use crate::model::{AnswerNumber, Attribute, Item, Rule, SnapshotError, View};

/// How much of the theory the answers cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Completeness {
    /// Every rule over the attributes is either entailed or refuted.
    Complete,
    /// Every rule whose premise has this much support is.
    Frequent { min_support: u64 },
    /// Nothing is left to ask, but skips stand.
    Skipped,
    /// Complete mode has questions left.
    Unfinished,
    /// Gaps mode or values mode asks about likely rules only, and so claims nothing.
    Selective { unasked: usize },
}

/// An answer about one item's cells, less those that later answers have moved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Marked {
    pub answer: AnswerNumber,
    #[serde(flatten)]
    pub item: Option<Item>,
    /// Whether the expert described it, rather than the data.
    pub described: bool,
    /// What it was said to have, or to have wrongly.
    pub has: Vec<Attribute>,
    pub lacks: Vec<Attribute>,
    #[serde(flatten)]
    pub by: Attribution,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Rule>,
}

#[derive(Clone, Debug)]
pub struct Summary {
    /// It names the attributes of the rules.
    pub view: View,
    pub rules: RuleSet,
    /// The answer that accepted each rule.
    pub answers: Vec<AnswerNumber>,
    /// Their canonical basis, without what follows from the notation or the scope.
    pub basis: RuleSet,
    pub counterexamples: Vec<Marked>,
    pub exceptions: Vec<Marked>,
    /// The statements that were marked wrong.
    pub to_check: Vec<Marked>,
    pub skipped: Vec<Step>,
    pub muted: Vec<Attribute>,
    pub suspended: Vec<Suspension>,
    /// The next questions.
    pub open: Vec<Rule>,
    pub completeness: Completeness,
}

/// The skips that are neither entailed nor refuted by now.
fn standing_skips(known: &Knowledge) -> impl Iterator<Item = (AnswerNumber, Implication)> {
    known.skips.iter().filter_map(|(number, Implication { premise, conclusion })| {
        let conclusion = known.unrefuted(premise, conclusion.clone(), &mut Grounds::new());
        (!conclusion.is_empty()).then(|| (*number, Implication::new(premise.clone(), conclusion)))
    })
}

/// What may be claimed about the accepted rules.
pub fn completeness(exploration: &mut Exploration) -> Result<Completeness, Error> {
    let mut agendas = exploration.agendas()?;
    if agendas[0].1.mode() != Mode::Complete {
        let open = |(agenda, situation): &mut (&mut Agenda, Situation)| {
            Ok(agenda.gaps(*situation)?.open(situation.state))
        };
        return Ok(Completeness::Selective {
            unasked: agendas.iter_mut().map(open).sum::<Result<_, Error>>()?,
        });
    }
    let (agenda, situation) = agendas.remove(0);
    let known = &situation.state.known;
    Ok(match situation.min_support() {
        _ if !agenda.upcoming(situation, 1)?.is_empty() => Completeness::Unfinished,
        _ if standing_skips(known).next().is_some() || !known.mutes.is_empty() => {
            Completeness::Skipped
        }
        Some(min_support @ 1..) => Completeness::Frequent { min_support },
        _ => Completeness::Complete,
    })
}

impl Summary {
    /// `detail` adds to the accepted rules of each table what only that table can tell.
    pub fn of(
        exploration: &mut Exploration,
        detail: impl Fn(&View, &mut RuleSet) -> Result<(), SnapshotError>,
    ) -> Result<Self, Error> {
        let (completeness, open) = (completeness(exploration)?, exploration.upcoming(5)?);
        let (unretracted, mut suspended) =
            (exploration.log().in_force(exploration.perspective(), &[]), exploration.suspended());
        suspended.retain(|own| unretracted.iter().any(|entry| entry.number == own.answer));
        let (rules, answers, basis, counterexamples, exceptions, to_check, skipped, muted) =
            Default::default();
        let view = exploration.view().clone();
        let mut summary = Self {
            view,
            rules,
            answers,
            basis,
            counterexamples,
            exceptions,
            to_check,
            skipped,
            muted,
            suspended,
            open,
            completeness,
        };
        for state in exploration.states() {
            summary.add_rules(exploration, state, &detail)?;
            summary.add_marks(exploration, state)?;
        }
        Ok(summary)
    }

    fn add_rules(
        &mut self,
        exploration: &Exploration,
        state: &State,
        detail: impl Fn(&View, &mut RuleSet) -> Result<(), SnapshotError>,
    ) -> Result<(), Error> {
        let (known, view) = (&state.known, state.view());
        let given = &known.table.given;
        let stated = |rule: &Implication| {
            Implication::new(
                given.generator(&rule.premise),
                &rule.conclusion - &given.closure(&rule.premise),
            )
        };
        let measured = |rules: Vec<Implication>| {
            let mut set = RuleSet::new(view, rules);
            for index in 0..set.rules.len() {
                if let Some(evidence) =
                    exploration.journal().counts.get(&view.rule(&set.rules[index]))
                {
                    set.set_exact(index, evidence.counts, evidence.counted_by.clone());
                }
            }
            set
        };
        let mut rules = measured(known.accepted().map(|(_, rule)| rule.clone()).collect());
        detail(view, &mut rules)?;
        self.rules.append(&mut self.view, rules, view)?;
        self.answers.extend(known.accepted().map(|(number, _)| number));
        let basis = known.rules.canonical_basis(given.as_slice().len());
        self.basis.append(&mut self.view, measured(basis.iter().map(stated).collect()), view)?;
        let step = |(number, rule)| Step { rule: view.rule(&stated(&rule)), answer: Some(number) };
        self.skipped.extend(standing_skips(known).map(step));
        let muted = view.names(&known.mutes.iter().flat_map(|(_, muted)| muted.iter()).collect());
        self.muted = Attribute::distinct(self.muted.iter().chain(&muted));
        Ok(())
    }

    fn add_marks(&mut self, exploration: &Exploration, state: &State) -> Result<(), Error> {
        let (known, view, log) = (&state.known, state.view(), exploration.log());
        for (object, answer, own) in known.owned_cells() {
            let Some(entry) = log.get(answer) else { continue };
            let current = |list| view.set(list).map(|set| view.names(&(&set & &own)));
            let (list, has, lacks) = match &entry.action {
                Action::Counterexample { lacks, .. } => {
                    (&mut self.counterexamples, Vec::new(), current(lacks)?)
                }
                Action::Witness { has, lacks, .. } => {
                    (&mut self.counterexamples, current(has)?, current(lacks)?)
                }
                Action::Exception { lacks, .. } => {
                    (&mut self.exceptions, Vec::new(), current(lacks)?)
                }
                Action::Wrong { has, .. } => (&mut self.to_check, current(has)?, Vec::new()),
                _ => continue,
            };
            let (item, described) =
                (known.item(&object.who)?, matches!(entry.action, Action::Witness { .. }));
            let by = Attribution { votes: Vec::new(), ..entry.by.clone() };
            list.push(Marked {
                answer,
                by,
                item,
                described,
                has,
                lacks,
                against: entry.question.clone(),
            });
        }
        Ok(())
    }
}
