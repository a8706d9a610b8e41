//! Everything that an exploration has established, and what it has not.

use serde::Serialize;

use super::knowledge::{Fact, Object, Who};
use super::{Action, Attribution, Error, Exploration, Mode, Suspension};
use crate::analysis::{Established, RuleSet, Step};
use crate::fca::{AttributeSet, Context, Implication, ObjectSet};
use crate::model::{Attribute, Item, Rule, Snapshot};

/// How much of the theory the answers cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Completeness {
    /// Every rule over the attributes is either entailed or refuted.
    Complete,
    /// Every rule whose premise has this much support is.
    Frequent {
        /// The support floor.
        min_support: u64,
    },
    /// Nothing is left to ask, but skips stand.
    Skipped,
    /// Complete mode has questions left.
    Unfinished,
    /// Gaps mode asks about concise rules only, and so claims nothing.
    Selective {
        /// How many of those were never asked.
        unasked: usize,
    },
}

/// An answer about one item's cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Marked {
    /// The answer's number.
    pub answer: usize,
    /// The item; none for an anonymous witness.
    #[serde(flatten)]
    pub item: Option<Item>,
    /// Whether the expert described it, rather than the data.
    pub described: bool,
    /// What it was said to have, or to have wrongly.
    pub has: Vec<Attribute>,
    /// What it was said to lack.
    pub lacks: Vec<Attribute>,
    /// Who gave the answer, and why.
    #[serde(flatten)]
    pub by: Attribution,
    /// The question that it answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Rule>,
}

/// All that is known about an object that answers speak about: its row in a cross table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Known {
    /// The object.
    #[serde(flatten)]
    pub item: Item,
    /// What is recorded or described, and not marked wrong.
    pub has: Vec<Attribute>,
    /// What the accepted rules add.
    pub derived: Vec<Attribute>,
    /// What it truly lacks.
    pub lacks: Vec<Attribute>,
    /// What it is excused from.
    pub excused: Vec<Attribute>,
}

/// The findings of an exploration.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The rules as accepted.
    pub rules: RuleSet,
    /// The answer that accepted each.
    pub answers: Vec<usize>,
    /// Their canonical basis, without what follows from the notation or the scope.
    pub basis: RuleSet,
    /// Confirmed absences.
    pub counterexamples: Vec<Marked>,
    /// Excused absences.
    pub exceptions: Vec<Marked>,
    /// Statements to check or remove.
    pub to_check: Vec<Marked>,
    /// The skips that stand.
    pub skipped: Vec<Step>,
    /// The conclusions that are not asked about.
    pub muted: Vec<Attribute>,
    /// The answers that newer data contradicts.
    pub suspended: Vec<Suspension>,
    /// The next questions.
    pub open: Vec<Rule>,
    /// The size of the worklist.
    pub missing: usize,
    /// What may be claimed.
    pub completeness: Completeness,
}

impl Exploration {
    /// What may be claimed about the accepted rules.
    pub fn completeness(&mut self) -> Result<Completeness, Error> {
        Ok(match (self.mode(), self.min_support()) {
            (Mode::Gaps, _) => {
                Completeness::Selective { unasked: self.with_gaps(|gaps, state| gaps.open(state))? }
            }
            _ if self.current()?.is_some() => Completeness::Unfinished,
            _ if !self.known.skips.is_empty() || !self.known.mutes.is_empty() => {
                Completeness::Skipped
            }
            (_, Some(min_support @ 1..)) => Completeness::Frequent { min_support },
            _ => Completeness::Complete,
        })
    }

    fn measured(&self, rules: Vec<Implication>) -> RuleSet {
        let mut set = RuleSet::new(&self.view, rules);
        for index in 0..set.rules.len() {
            if let Some(evidence) = self.counted.get(&self.view.rule(&set.rules[index])) {
                set.set_exact(index, evidence.counts, evidence.counted_by.clone());
            }
        }
        set
    }

    /// The data, with the objects and attributes that the expert has added to a table.
    /// What was not said about such an object is unknown.
    pub fn described(&self) -> Result<Snapshot, Error> {
        let snapshot = self.view.snapshot();
        if snapshot.holds_entities() {
            return Ok(snapshot.clone());
        }
        let mut draft = snapshot.to_draft()?;
        draft.columns.extend(
            self.view
                .attributes()
                .iter()
                .filter(|a| !snapshot.records(a))
                .map(|a| (a.clone(), Default::default())),
        );
        for object in &self.known.objects {
            if matches!(object.who, Who::Item(_)) {
                continue;
            }
            let key = draft.items.max().map_or(0, |last| last + 1);
            draft.items.insert(key);
            draft.names.get_or_insert_default().push(key, &object.who.name());
            for (attribute, column) in &mut draft.columns {
                match self.view.index(attribute) {
                    Some(m) if object.sure.contains(m) => column.has.insert(key),
                    Some(m) if object.cells.lacks.contains(m) => false,
                    _ => column.no_value.insert(key),
                };
            }
        }
        Ok(draft.finish())
    }

    /// The data with its gaps filled by the accepted rules and without the statements marked wrong,
    /// and the counterexamples from outside it.
    pub fn established(&self) -> Result<Established, Error> {
        let recorded = self.view.context();
        let further =
            self.known.objects.iter().filter(|object| !matches!(object.who, Who::Item(_)));
        let count = recorded.objects() + further.clone().count();
        let mut context = Context::new(count);
        for m in 0..recorded.attributes() {
            let mut column = ObjectSet::empty(count);
            column |= self.completion.sure(m);
            let holders =
                further.clone().zip(recorded.objects()..).filter(|(o, _)| o.sure.contains(m));
            holders.for_each(|(_, place)| column.insert(place));
            context.push(column, None);
        }
        let others =
            further.map(|object| self.named_item(&object.who)).collect::<Result<_, _>>()?;
        Ok(Established { context, others })
    }

    pub(super) fn named_item(&self, who: &Who) -> Result<Item, Error> {
        Ok(self.item(who)?.unwrap_or_else(|| Item { id: who.name(), label: who.name(), url: None }))
    }

    /// The objects that standing answers speak about, oldest first.
    pub fn marked(&self) -> Result<Vec<Known>, Error> {
        let known = |Object { who, cells, sure, .. }: &Object| {
            let [has, derived, lacks, excused] =
                [&cells.has, &(sure - &cells.has), &cells.lacks, &cells.excused]
                    .map(|set| self.view.names(set));
            Ok(Known { item: self.named_item(who)?, has, derived, lacks, excused })
        };
        self.known.objects.iter().map(known).collect()
    }

    /// Each answer about an object, with those of its cells that no later answer has taken over.
    pub(super) fn owned_cells(&self) -> Vec<(&Object, usize, AttributeSet)> {
        let mut owned = Vec::new();
        for object in &self.known.objects {
            let (mut taken, first) = (AttributeSet::new(), owned.len());
            for &answer in object.answers.iter().rev() {
                let Fact::Mark { marked, .. } = &self.facts[answer - 1] else { continue };
                let own = &marked.all() - &taken;
                taken |= &own;
                owned.extend((!own.is_empty()).then_some((object, answer, own)));
            }
            owned[first..].reverse();
        }
        owned
    }

    /// Gathers the findings.
    pub fn summary(&mut self) -> Result<Summary, Error> {
        let (completeness, open) = (self.completeness()?, self.upcoming(5)?);
        let (known, view) = (&self.known, &self.view);
        let stated = |rule: &Implication| {
            let premise = known.given.generator(&rule.premise);
            Implication::new(premise, &rule.conclusion - &known.given.closure(&rule.premise))
        };
        let basis = known.rules.canonical_basis(known.given.as_slice().len());
        let skip = |(number, rule): &(usize, Implication)| Step {
            rule: view.rule(&stated(rule)),
            answer: Some(*number),
        };
        let mut summary = Summary {
            rules: self.measured(known.accepted().map(|(_, rule)| rule.clone()).collect()),
            answers: known.accepted().map(|(number, _)| number).collect(),
            basis: self.measured(basis.iter().map(stated).collect()),
            counterexamples: Vec::new(),
            exceptions: Vec::new(),
            to_check: Vec::new(),
            skipped: known.skips.iter().map(skip).collect(),
            muted: view.names(&known.mutes.iter().flat_map(|(_, muted)| muted.iter()).collect()),
            suspended: self.suspended.clone(),
            open,
            missing: self.missing(),
            completeness,
        };
        for (object, answer, own) in self.owned_cells() {
            let current = |list: &[Attribute]| view.names(&(&view.set(list) & &own));
            let entry = &self.entries[answer - 1];
            let (list, has, lacks) = match &entry.action {
                Action::Counterexample { lacks, .. } => {
                    (&mut summary.counterexamples, Vec::new(), current(lacks))
                }
                Action::Witness { has, lacks, .. } => {
                    (&mut summary.counterexamples, current(has), current(lacks))
                }
                Action::Exception { lacks, .. } => {
                    (&mut summary.exceptions, Vec::new(), current(lacks))
                }
                Action::Wrong { has, .. } => (&mut summary.to_check, current(has), Vec::new()),
                _ => continue,
            };
            let described = matches!(entry.action, Action::Witness { .. });
            let (item, against) = (self.item(&object.who)?, entry.question.clone());
            let by = Attribution { votes: Vec::new(), ..entry.by.clone() };
            list.push(Marked { answer, by, item, described, has, lacks, against });
        }
        Ok(summary)
    }
}
