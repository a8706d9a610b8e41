//! The knowledge and the questions on one table. An exploration has one for items and one for pairs.

use std::sync::Arc;

use super::agenda::{Agenda, Situation};
use super::derive::{derive, derive_sound, derive_with};
use super::error::{Error, Refusal};
use super::log::{Action, Journal, Pending, Perspective, Suspension};
use super::state::{Change, Effect, Grounds, Knowledge, State};
use crate::analysis::ValueFinding;
use crate::fca::Implication;
use crate::model::{Attribute, Rule, Snapshot};

#[derive(Debug)]
pub struct Inquiry {
    pub perspective: Perspective,
    pub suspended: Vec<Suspension>,
    pub state: State,
    agenda: Agenda,
}

impl Inquiry {
    pub fn new(journal: &Journal, perspective: Perspective) -> Result<Self, Error> {
        let (suspended, known) = derive_sound(journal, perspective, None)?;
        Ok(Self { perspective, suspended, state: State::new(known), agenda: Agenda::default() })
    }

    /// The agenda, once the table has every attribute that it may ask about.
    pub fn agenda<'a>(
        &'a mut self,
        journal: &'a Journal,
        values: &'a [ValueFinding],
    ) -> Result<(&'a mut Agenda, Situation<'a>), Error> {
        let perspective = self.perspective;
        let needed =
            self.agenda.prepare(Situation { journal, perspective, state: &self.state, values })?;
        if !needed.is_empty() {
            self.state = State::new(self.loading(journal, &needed)?);
        }
        Ok((&mut self.agenda, Situation { journal, perspective, state: &self.state, values }))
    }

    fn loading(&self, journal: &Journal, attributes: &[Attribute]) -> Result<Knowledge, Error> {
        let (known, suspended) = (&self.state.known, &self.suspended);
        let extra = [&known.table.extra, attributes].concat();
        derive_with(journal, self.perspective, suspended, &extra, Some(known))
    }

    /// Runs `work` on the knowledge, with `attributes` loaded for the occasion.
    pub fn knowing<'a, T>(
        &self,
        journal: &Journal,
        attributes: impl Iterator<Item = &'a Attribute>,
        work: impl FnOnce(&Knowledge) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match &Attribute::distinct(attributes.filter(|own| self.state.view().index(own).is_none()))
            [..]
        {
            [] => work(&self.state.known),
            extra => work(&self.loading(journal, extra)?),
        }
    }

    /// What `journal` establishes, unless its answers after the first `stored` cannot stand.
    pub fn try_out(&self, journal: &Journal, stored: usize) -> Result<Knowledge, Error> {
        let known = derive(journal, self.perspective, &self.suspended, Some(&self.state.known))?;
        if let Some(conflict) = known.conflict(stored, Some(&self.state.known))? {
            return Err(Error::Conflict(conflict.into()));
        }
        check_counterexamples(&known, stored).map(|()| known)
    }

    /// What the same answers say about `items`, which are others of the same scope.
    pub fn on_other_items(&self, journal: &Journal, items: &Snapshot) -> Result<State, Error> {
        let journal = Journal { data: items.clone(), ..journal.clone() };
        Ok(State::new(derive(&journal, self.perspective, &self.suspended, None)?))
    }

    /// Takes in answers that another process has stored.
    pub fn catch_up(&mut self, journal: &Journal) -> Result<(), Error> {
        let (suspended, known) = derive_sound(journal, self.perspective, Some(&self.state.known))?;
        self.suspended = suspended;
        self.advance(journal, known);
        Ok(())
    }

    pub fn advance(&mut self, journal: &Journal, known: Knowledge) {
        if Arc::ptr_eq(&known.table, &self.state.known.table) {
            let change = Change::between(&self.state.known, &known);
            self.state.advance(known, &change);
            let situation = Situation {
                journal,
                perspective: self.perspective,
                state: &self.state,
                values: &[],
            };
            self.agenda.follow(situation, &change);
        } else {
            self.state = State::new(known);
            self.agenda.restart();
        }
    }
}

/// Fails unless each counterexample after the first `stored` answers refutes its question.
fn check_counterexamples(known: &Knowledge, stored: usize) -> Result<(), Error> {
    for fact in known.facts.iter().rev().take_while(|fact| fact.number.0 > stored) {
        let (Effect::Mark { who, .. }, Some(claim)) = (&fact.effect, &fact.question) else {
            continue;
        };
        let refutes =
            |object| claim.conclusion.iter().any(|m| known.refutes(object, &claim.premise, m));
        let Some(object) = known.object(who).filter(|&object| !refutes(object)) else { continue };
        let (name, unmet) = (known.named_item(who)?.name(), &claim.premise - &object.sure);
        let labels = |set| known.view().snapshot().labels(&known.view().names(set));
        return Err(Error::Refused(match unmet.is_empty() {
            true => Refusal::MayHaveConclusion(name, labels(&claim.conclusion)),
            false => Refusal::LacksPremise(name, labels(&unmet)),
        }));
    }
    Ok(())
}

/// The questions of the answers that `answers` undo or revisit, as far as they are open again.
pub fn reopened(answers: &[Pending], old: &Knowledge, new: &Knowledge) -> Vec<Rule> {
    let mut claims = Vec::<&Implication>::new();
    for answer in answers {
        match answer.action {
            Action::Revisit => claims.extend(old.skips.iter().map(|skip| &skip.1)),
            Action::Undo { undoes } => {
                claims.extend(old.facts.iter().find(|fact| fact.number == undoes).and_then(
                    |fact| match &fact.effect {
                        Effect::Rule(rule) | Effect::Skip(rule) => Some(rule),
                        _ => fact.question.as_ref(),
                    },
                ))
            }
            _ => {}
        }
    }
    let open_again = |claim: &Implication| {
        let now = new.view().implication(&old.view().rule(claim)).ok()?;
        let was_open = old.view().names(&old.open(claim, &mut Grounds::new()));
        let open = &new.open(&now, &mut Grounds::new()) - &new.view().loaded(&was_open);
        (!open.is_empty()).then(|| {
            new.view().rule(&Implication::new(new.table.given.generator(&now.premise), open))
        })
    };
    claims.into_iter().filter_map(open_again).collect()
}
