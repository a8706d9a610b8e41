//! From the stored records to the state that they imply.

use super::completion::Completion;
use super::knowledge::{Cells, Fact, Knowledge, Who};
use super::question::Agenda;
use super::store::Record;
use super::{Action, Entry, Error, Exploration, Subject};
use crate::fca::AttributeSet;
use crate::model::{Attribute, Row, Snapshot, View};

impl Exploration {
    /// Takes in stored records. Unless all are evidence, `rebuild` must follow.
    pub(super) fn absorb(&mut self, record: Record) -> Result<(), Error> {
        match record {
            Record::Data { snapshot, refreshed, .. } => {
                self.data = Snapshot::from_bytes(snapshot)?;
                self.view = View::new(&self.data, [])?;
                self.oriented = Default::default();
                if let Some(guests) = refreshed {
                    self.refreshed_after = Some(self.entries.len());
                    self.counted.clear();
                    self.guests = guests.into_iter().map(|g| (g.item.id.clone(), g)).collect();
                }
            }
            Record::Settings(settings) => self.settings = settings,
            Record::Answers(entries) => self.entries.extend(entries),
            Record::Evidence(evidence) => _ = self.counted.insert(evidence.rule.clone(), evidence),
            Record::Guest(guest) => _ = self.guests.insert(guest.item.id.clone(), guest),
        }
        Ok(())
    }

    /// The attributes under exploration: those that it started with, then those that answers brought.
    pub(super) fn explored(&self) -> Vec<Attribute> {
        self.explored_on(self.subject)
    }

    pub(super) fn explored_on(&self, subject: Subject) -> Vec<Attribute> {
        let mut names = match subject {
            Subject::Attributes => self.settings.attributes.clone(),
            Subject::Objects => self.view.snapshot().attributes().cloned().collect(),
        };
        let bearing = self.entries.iter().filter(|entry| self.bears_on(subject, entry));
        names.extend(bearing.flat_map(Entry::attributes).cloned());
        Attribute::distinct(&self.with_crossed(subject, names))
    }

    /// Whether an entry has any bearing on what this handle derives.
    pub(super) fn bears(&self, entry: &Entry) -> bool {
        self.bears_on(self.subject, entry)
    }

    fn bears_on(&self, subject: Subject, entry: &Entry) -> bool {
        entry.subject == subject && (self.proposing || !entry.proposed)
    }

    /// Derives everything anew, with `extra` attributes loaded after those under exploration.
    pub(super) fn rebuild(&mut self, extra: &[Attribute]) -> Result<(), Error> {
        self.orient()?;
        let explored = self.explored();
        if !explored.starts_with(self.view.attributes()) {
            self.view = View::new(self.view.snapshot(), [])?;
        }
        self.view.extend(explored.iter().chain(extra))?;
        self.facts = self.entries.iter().map(|entry| self.fact(entry)).collect::<Result<_, _>>()?;
        self.suspended = self.suspensions()?;
        self.suspend_overruled();
        self.known = self.replay(&self.stands(self.entries.len()));
        self.completion = Completion::new(self.view.context(), &self.known);
        self.agenda = Agenda::default();
        Ok(())
    }

    /// For each of the first `count` answers, whether no undo among them retracts it.
    pub(super) fn unretracted(&self, count: usize) -> Vec<bool> {
        self.unretracted_on(self.subject, count)
    }

    pub(super) fn unretracted_on(&self, subject: Subject, count: usize) -> Vec<bool> {
        let entries = &self.entries[..count];
        let stands = |(entry, is_settled): (&Entry, bool)| {
            !is_settled
                && self.bears_on(subject, entry)
                && !matches!(entry.action, Action::Undo { .. } | Action::Lost)
        };
        entries.iter().zip(settled(entries)).map(stands).collect()
    }

    /// For each of the first `count` answers, whether it is neither retracted nor suspended.
    pub(super) fn stands(&self, count: usize) -> Vec<bool> {
        let mut stands = self.unretracted(count);
        self.suspended.iter().for_each(|suspension| stands[suspension.answer - 1] = false);
        stands
    }

    /// The answers that are in force, oldest first.
    pub fn standing(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        let stands = self.stands(self.entries.len());
        self.entries.iter().zip(stands).filter_map(|(entry, stands)| stands.then_some(entry))
    }

    pub(super) fn replay(&self, stands: &[bool]) -> Knowledge {
        let facts = (1..).zip(&self.facts).zip(stands).filter(|(_, stands)| **stands);
        let facts = facts.map(|(fact, _)| fact);
        Knowledge::new(self.view.context(), self.view.given(), self.settings.closed_world, facts)
    }

    /// Who `id` is, and its cells before any answer. `row` serves if nothing newer is known.
    pub(super) fn locate(&self, id: &str, row: Option<&Row>) -> Result<(Who, Cells), Error> {
        let view = &self.view;
        if let Some(object) = view.snapshot().key(id)?.and_then(|key| view.object(key)) {
            return Ok((Who::Item(object), self.recorded(object)));
        }
        let row = self.guests.get(id).map(|guest| &guest.row).or(row);
        let cells = row.map(|row| self.cells(view.set(&row.has), view.set(&row.no_value)));
        Ok((Who::Named(id.to_owned()), cells.unwrap_or_default()))
    }

    pub(super) fn recorded(&self, object: usize) -> Cells {
        self.cells(self.view.context().row(object), self.view.context().unknown_row(object))
    }

    fn cells(&self, has: AttributeSet, no_value: AttributeSet) -> Cells {
        let all = self.settings.closed_world.then(|| (0..self.view.attributes().len()).collect());
        Cells::recorded(has, no_value, all.as_ref())
    }

    pub(super) fn fact(&self, entry: &Entry) -> Result<Fact, Error> {
        let (view, none) = (&self.view, Cells::default());
        let mark = |(who, recorded), marked| Fact::Mark { who, recorded, marked };
        Ok(match &entry.action {
            Action::Accept { rule } => Fact::Rule(view.implication(rule)),
            Action::Counterexample { item, lacks, row } => {
                mark(self.locate(item, Some(row))?, Cells { lacks: view.set(lacks), ..none })
            }
            Action::Witness { name, has, lacks } => {
                let who = name.clone().map_or(Who::Anonymous(entry.number), Who::Named);
                mark(
                    (who, name.as_deref().map(|name| self.crossed_cells(name)).unwrap_or_default()),
                    Cells { has: view.set(has), lacks: view.set(lacks), ..none },
                )
            }
            Action::Exception { item, lacks: cells, row }
            | Action::Wrong { item, has: cells, row } => {
                mark(self.locate(item, row.as_ref())?, Cells { excused: view.set(cells), ..none })
            }
            Action::Skip { rule } => Fact::Skip(view.implication(rule)),
            Action::Mute { attributes } => Fact::Mute(view.set(attributes)),
            Action::Revisit => Fact::Revisit,
            Action::Add { .. } | Action::Lost | Action::Reject { .. } | Action::Undo { .. } => {
                Fact::Nothing
            }
        })
    }
}

/// For each entry, whether a later one that still counts retracts, confirms or rejects it.
pub(super) fn settled(entries: &[Entry]) -> Vec<bool> {
    let mut settled = vec![false; entries.len()];
    for (index, entry) in entries.iter().enumerate().rev() {
        let earlier = match entry.action {
            Action::Undo { undoes: number } | Action::Reject { proposal: number } => Some(number),
            _ => entry.by.confirms,
        };
        if let Some(number) =
            earlier.filter(|number| !settled[index] && (1..=index).contains(number))
        {
            settled[number - 1] = true;
        }
    }
    settled
}
