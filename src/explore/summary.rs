//! Everything that an exploration has established, and what it has not.

use schemars::JsonSchema;
use serde::Serialize;

use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Attribution, Mode, Suspension};
use super::state::{Grounds, Knowledge};
use crate::analysis::{RuleSet, Step};
use crate::fca::Implication;
use crate::model::{AnswerNumber, Attribute, Item, Rule};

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
    /// Gaps mode asks about likely rules only, and so claims nothing.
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

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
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
    let (agenda, situation) = exploration.agenda()?;
    let known = &situation.state.known;
    Ok(match (situation.mode(), situation.min_support()) {
        (Mode::Gaps, _) => {
            Completeness::Selective { unasked: agenda.gaps(situation)?.open(situation.state) }
        }
        _ if !agenda.upcoming(situation, 1)?.is_empty() => Completeness::Unfinished,
        _ if standing_skips(known).next().is_some() || !known.mutes.is_empty() => {
            Completeness::Skipped
        }
        (_, Some(min_support @ 1..)) => Completeness::Frequent { min_support },
        _ => Completeness::Complete,
    })
}

impl Summary {
    pub fn of(exploration: &mut Exploration) -> Result<Self, Error> {
        let (completeness, open) = (completeness(exploration)?, exploration.upcoming(5)?);
        let (known, view, log) =
            (&exploration.state().known, exploration.view(), exploration.log());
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
        let unretracted = log.in_force(exploration.perspective(), &[]);
        let mut summary = Self {
            rules: measured(known.accepted().map(|(_, rule)| rule.clone()).collect()),
            answers: known.accepted().map(|(number, _)| number).collect(),
            basis: measured(
                known.rules.canonical_basis(given.as_slice().len()).iter().map(stated).collect(),
            ),
            counterexamples: Vec::new(),
            exceptions: Vec::new(),
            to_check: Vec::new(),
            skipped: standing_skips(known)
                .map(|(number, rule)| Step {
                    rule: view.rule(&stated(&rule)),
                    answer: Some(number),
                })
                .collect(),
            muted: view.names(&known.mutes.iter().flat_map(|(_, muted)| muted.iter()).collect()),
            suspended: exploration
                .suspended()
                .iter()
                .filter(|own| unretracted.iter().any(|entry| entry.number == own.answer))
                .cloned()
                .collect(),
            open,
            completeness,
        };
        for (object, answer, own) in known.owned_cells() {
            let Some(entry) = log.get(answer) else { continue };
            let current = |list| view.set(list).map(|set| view.names(&(&set & &own)));
            let (list, has, lacks) = match &entry.action {
                Action::Counterexample { lacks, .. } => {
                    (&mut summary.counterexamples, Vec::new(), current(lacks)?)
                }
                Action::Witness { has, lacks, .. } => {
                    (&mut summary.counterexamples, current(has)?, current(lacks)?)
                }
                Action::Exception { lacks, .. } => {
                    (&mut summary.exceptions, Vec::new(), current(lacks)?)
                }
                Action::Wrong { has, .. } => (&mut summary.to_check, current(has)?, Vec::new()),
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
        Ok(summary)
    }
}
