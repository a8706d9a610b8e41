//! The same answers on newer data. The data wins: an answer that it contradicts is suspended.

use std::collections::BTreeSet;

use serde::Serialize;

use super::knowledge::Fact;
use super::store::Record;
use super::{Action, Error, Exploration, Guest, Status};
use crate::analysis::Step;
use crate::model::{Attribute, Rule, Snapshot};

/// An answer that newer data contradicts. It stays in the log, without effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Suspension {
    /// The answer's number.
    pub answer: usize,
    /// What the data says against it.
    pub cause: String,
}

/// What fetching anew changed. Statements are pairs of an item's id and an attribute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refresh {
    /// Missing statements that are now recorded.
    pub fixed: Vec<(String, Attribute)>,
    /// Statements that are newly missing.
    pub newly_missing: Vec<(String, Attribute)>,
    /// How many left the worklist for another reason, such as a premise that is gone.
    pub lapsed: usize,
    /// The answers that are newly suspended.
    pub suspended: Vec<Suspension>,
    /// The questions that a counterexample no longer refutes, each with that answer.
    pub reopened: Vec<Step>,
    /// How many items are new.
    pub entered: u64,
    /// How many are gone.
    pub left: u64,
}

impl Exploration {
    /// The standing answers, applied in memory to other items of the same scope.
    pub fn applied_to(&self, snapshot: &Snapshot) -> Result<Self, Error> {
        let mut other = Self::unbuilt(snapshot, self.settings.clone())?;
        other.entries = self.entries.clone();
        for (entry, stands) in other.entries.iter_mut().zip(self.stands(self.entries.len())) {
            entry.proposed = !stands;
        }
        other.rebuild(&[])?;
        Ok(other)
    }

    /// Stores data with more attributes for the same items, and what they add to the guests.
    pub fn widen(&mut self, snapshot: &Snapshot, guests: Vec<Guest>) -> Result<(), Error> {
        guests.into_iter().try_for_each(|guest| self.admit(guest))?;
        self.append(Record::data(snapshot.to_bytes()?, None))?;
        self.rebuild(&[])
    }

    /// Stores newly fetched data beside the old, and replays the answers on it.
    pub fn refresh(&mut self, snapshot: &Snapshot, guests: Vec<Guest>) -> Result<Refresh, Error> {
        let (before, refuted, suspended) = (self.gaps()?, self.refuted(), self.suspended.clone());
        let items = self.view.snapshot().items().clone();
        self.append(Record::data(snapshot.to_bytes()?, Some(guests)))?;
        self.rebuild(&[])?;
        let (after, still_refuted) = (self.gaps()?, self.refuted());
        let mut refresh = Refresh {
            newly_missing: after.difference(&before).cloned().collect(),
            suspended: self.suspended.iter().filter(|s| !suspended.contains(s)).cloned().collect(),
            reopened: refuted.into_iter().filter(|claim| !still_refuted.contains(claim)).collect(),
            entered: snapshot.items().difference_len(&items),
            left: items.difference_len(snapshot.items()),
            ..Refresh::default()
        };
        for (id, attribute) in before.difference(&after) {
            match self.view.set([attribute]).is_subset(&self.locate(id, None)?.1.has) {
                true => refresh.fixed.push((id.clone(), attribute.clone())),
                false => refresh.lapsed += 1,
            }
        }
        Ok(refresh)
    }

    fn gaps(&self) -> Result<BTreeSet<(String, Attribute)>, Error> {
        let gaps = self.worklist()?.gaps.into_iter().map(|gap| {
            let attribute = self.view.attributes()[gap.attribute as usize].clone();
            Ok((self.view.item(gap.object as usize)?.id, attribute))
        });
        gaps.collect()
    }

    /// The claims that counterexamples were given against, and that are refuted now.
    fn refuted(&self) -> Vec<Step> {
        let mut refuted = Vec::new();
        for entry in self
            .entries
            .iter()
            .filter(|e| self.bears(e) && matches!(e.action, Action::Counterexample { .. }))
        {
            let Some(claim) = &entry.question else { continue };
            let (context, premise) = (self.view.context(), self.view.set(&claim.premise));
            for m in self.view.set(&claim.conclusion).iter() {
                if self.known.status(context, &premise, m) == Status::Refuted {
                    let conclusion = self.view.names(&[m].into());
                    refuted.push(Step {
                        rule: Rule::new(claim.premise.clone(), conclusion),
                        answer: Some(entry.number),
                    });
                }
            }
        }
        refuted
    }

    /// Judges the answers that were given before the last refresh against the data.
    pub(super) fn suspensions(&self) -> Result<Vec<Suspension>, Error> {
        let Some(count) = self.refreshed_after else { return Ok(Vec::new()) };
        let mut stands = self.unretracted(count);
        let mut suspended = Vec::new();
        let mut suspend = |stands: &mut [bool], answer: usize, cause: String| {
            if std::mem::take(&mut stands[answer - 1]) {
                suspended.push(Suspension { answer, cause });
            }
        };
        let mut wrong = hashbrown::HashSet::new();
        for (entry, fact) in self.entries[..count].iter().zip(&self.facts) {
            let (Fact::Mark { who, recorded, marked }, Some(id)) = (fact, entry.action.item())
            else {
                continue;
            };
            let list = |set| self.list(&self.view.names(&set));
            let now_has = &marked.all() & &recorded.has;
            let unexplained = now_has.iter().any(|m| !wrong.contains(&(who, m)));
            let cause = match &entry.action {
                Action::Witness { .. }
                | Action::Exception { row: None, .. }
                | Action::Wrong { row: None, .. } => continue,
                _ if !self.knows_item(id)? => format!("{id} is no longer in scope"),
                Action::Wrong { .. } if now_has.is_empty() => {
                    format!("{id} no longer has {}", list(marked.all()))
                }
                Action::Wrong { .. } => {
                    wrong.extend(
                        now_has.iter().filter(|_| stands[entry.number - 1]).map(|m| (who, m)),
                    );
                    continue;
                }
                _ if unexplained => format!("{id} now has {}", list(now_has)),
                _ => continue,
            };
            suspend(&mut stands, entry.number, cause);
        }
        // New statements can make an accepted rule apply to what an item was said to lack.
        // Each round suspends an answer, and may uncover an absence that a later one had moved.
        loop {
            let known = self.replay(&stands);
            let Err(Error::Conflict(conflict)) = self.find_conflict(&known, 0, count) else {
                suspended.sort_by_key(|suspension| suspension.answer);
                return Ok(suspended);
            };
            let witness = conflict.witness;
            let Some(answer) = witness.confirmed_by.or(conflict.answers.last().copied()) else {
                return Ok(suspended);
            };
            let name = witness.item.map_or("a witness".into(), |item| item.id);
            let (has, lacks) = (self.list(&witness.has), self.list(&[witness.lacks]));
            suspend(
                &mut stands,
                answer,
                format!("{name} now has {has}, so by the accepted rules it cannot lack {lacks}"),
            );
        }
    }
}
