//! Object exploration: the same dialogue on the transposed context.
//!
//! Both directions share one log. A counterexample that is described in one is a new column in the
//! other, with its cells. No other answer crosses over.

use super::error::refuse;
use super::knowledge::Cells;
use super::{Action, Entry, Error, Exploration, Subject};
use crate::model::{Attribute, Column, Draft, Provenance, Snapshot, Texts, View};

/// The most objects that can be explored as if they were attributes.
const MAX_OBJECTS: u64 = 1000;

impl Exploration {
    /// What the questions range over.
    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// Why the objects cannot be explored, if they cannot.
    pub fn cannot_turn(&self) -> Option<String> {
        let is_sample = !self.data.provenance().is_whole();
        (is_sample || self.data.items().len() > MAX_OBJECTS).then(|| {
            format!("object exploration needs a whole scope of {MAX_OBJECTS} objects at most. Narrow it with --items, --class or --where")
        })
    }

    /// Makes this handle explore `subject`. A file always opens on its attributes.
    pub fn turn(&mut self, subject: Subject) -> Result<(), Error> {
        if subject == self.subject {
            return Ok(());
        }
        self.cannot_turn().filter(|_| subject == Subject::Objects).map_or(Ok(()), refuse)?;
        self.subject = subject;
        self.rebuild(&[])
    }

    /// The standing answers on `subject`'s other side that describe something by name.
    fn crossing(&self, subject: Subject) -> impl Iterator<Item = (&Entry, Attribute)> {
        self.standing_on(subject.other()).filter_map(|entry| Some((entry, entry.described()?)))
    }

    fn standing_on(&self, subject: Subject) -> impl DoubleEndedIterator<Item = &Entry> {
        let stands = self.unretracted_on(subject, self.entries.len());
        self.entries.iter().zip(stands).filter_map(|(entry, stands)| stands.then_some(entry))
    }

    /// `names`, with the columns that have crossed over to `subject` and without retracted ones.
    pub(super) fn with_crossed(
        &self,
        subject: Subject,
        mut names: Vec<Attribute>,
    ) -> Vec<Attribute> {
        let other = self.entries.iter().filter(|entry| entry.subject != subject);
        let ever: hashbrown::HashSet<_> = other.filter_map(Entry::described).collect();
        if !ever.is_empty() {
            // Once its description is undone, the name is free for a column of this side's own.
            let own: hashbrown::HashSet<_> = self
                .standing_on(subject)
                .filter(|entry| matches!(entry.action, Action::Add { .. }))
                .flat_map(Entry::attributes)
                .collect();
            names.retain(|name| !ever.contains(name) || own.contains(name));
        }
        names.extend(self.crossing(subject).map(|(_, name)| name));
        names
    }

    /// The cells that the other side has since given to the object described as `name`.
    pub(super) fn crossed_cells(&self, name: &str) -> Cells {
        let (mut cells, own) = (Cells::default(), Attribute::from_id(name));
        for &number in &self.oriented.1 {
            let entry = &self.entries[number - 1];
            if let Action::Witness { has, lacks, .. } = &entry.action {
                let column = |side: &[Attribute]| {
                    self.view.set(entry.described().iter().filter(|_| side.contains(&own)))
                };
                cells.update(&Cells { has: column(has), lacks: column(lacks), ..Cells::default() });
            }
        }
        cells
    }

    /// Fails if the other side's answers rest on what this one described.
    pub(super) fn check_unused(&self, entry: &Entry) -> Result<(), Error> {
        let Some(name) = entry.described() else { return Ok(()) };
        match self
            .standing_on(self.subject.other())
            .rfind(|other| other.attributes().any(|a| *a == name))
        {
            Some(other) => refuse(format!(
                "answer {} in the other direction names {name}. Turn, and undo that first",
                other.number
            )),
            None => Ok(()),
        }
    }

    /// Fails if the name of a new attribute is taken by one that is recorded, but not explored.
    pub(super) fn check_new(&self, name: &str) -> Result<(), Error> {
        match self.subject == Subject::Objects && self.data.find_attribute(name).is_ok() {
            true => refuse(format!(
                "the data records {name} already. Turn and add it, or choose another name"
            )),
            false => Ok(()),
        }
    }

    /// Fails if the answers, the tentative ones too, give the other side a table that breaks its own.
    pub(super) fn check_other_side(&self) -> Result<(), Error> {
        if self.standing_on(self.subject.other()).next().is_none() {
            return Ok(());
        }
        let mut other = Self::unbuilt(&self.data, self.settings.clone())?;
        (other.entries, other.subject) = (self.entries.clone(), self.subject.other());
        other.refreshed_after = self.refreshed_after;
        other.rebuild(&[])?;
        let Err(Error::Conflict(conflict)) =
            other.find_conflict(&other.known, 0, other.entries.len())
        else {
            return Ok(());
        };
        let numbers: Vec<_> = conflict
            .answers
            .iter()
            .filter(|&&n| self.entries[n - 1].subject != self.subject)
            .map(usize::to_string)
            .collect();
        refuse(format!(
            "that contradicts answer {} in the other direction. Turn, and undo that first",
            numbers.join(" with ")
        ))
    }

    /// Puts the right table under the view, if the subject or the crossing answers have changed.
    pub(super) fn orient(&mut self) -> Result<(), Error> {
        let crossing = self.crossing(self.subject).map(|(entry, _)| entry.number).collect();
        let wanted = (self.subject, crossing);
        if wanted != self.oriented {
            let table = match self.subject {
                Subject::Attributes => self.data.clone(),
                Subject::Objects => self.transposed()?,
            };
            self.view = View::new(&self.with_columns(&table)?, [])?;
            self.oriented = wanted;
        }
        Ok(())
    }

    fn transposed(&self) -> Result<Snapshot, Error> {
        let mut attributes = self.explored_on(Subject::Attributes);
        let described: Vec<_> = self.crossing(Subject::Attributes).map(|(_, name)| name).collect();
        attributes.retain(|attribute| !described.contains(attribute));
        let view = View::new(&self.data, &attributes)?;
        let source = self.data.provenance().source.clone();
        let mut draft =
            Draft::new(Provenance { wikibase: None, transposed: true, ..Provenance::new(source) });
        let mut names = Texts::default();
        for (attribute, key) in attributes.iter().zip(0..) {
            draft.items.insert(key);
            names.push(key, &attribute.to_string());
            draft.labels.push(key, &self.data.label(attribute));
        }
        draft.names = Some(names);
        for object in 0..view.context().objects() {
            let item = view.item(object)?;
            let [has, no_value] = [view.context().row(object), view.context().unknown_row(object)]
                .map(|row| row.iter().map(|m| m as u32).collect());
            draft.columns.push((Attribute::from_id(&item.id), Column { has, no_value }));
            draft.terms.insert(item.id, item.label);
        }
        Ok(draft.finish())
    }

    fn with_columns(&self, table: &Snapshot) -> Result<Snapshot, Error> {
        if self.crossing(self.subject).next().is_none() {
            return Ok(table.clone());
        }
        let mut draft = table.to_draft()?;
        draft.terms = table.terms().clone();
        for (entry, name) in self.crossing(self.subject) {
            let Action::Witness { has, .. } = &entry.action else { continue };
            let keys = has.iter().filter_map(|object| table.key(&object.to_string()).transpose());
            let column = Column { has: keys.collect::<Result<_, _>>()?, ..Column::default() };
            match draft.columns.iter_mut().find(|(id, _)| *id == name) {
                Some((_, earlier)) => earlier.merge(column),
                None => draft.columns.push((name, column)),
            }
        }
        Ok(draft.finish())
    }
}

impl Entry {
    /// The name of what it describes, as the other side's attribute.
    fn described(&self) -> Option<Attribute> {
        match &self.action {
            Action::Witness { name: Some(name), .. } => Some(Attribute::from_id(name)),
            _ => None,
        }
    }
}
