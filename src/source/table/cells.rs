//! What every table reader fills: objects and attributes by name, and the cells between them.

use super::TableError;
use crate::model::{Attribute, Column, Draft, ItemId, Names, Note, Numbering, Texts, bitmap};

/// The most attributes that a table may have.
pub(super) const MAX_ATTRIBUTES: usize = 1_000_000;

/// Fails if `text` ends without a line break in a name that only the start of one of `others`
/// explains. A file that was cut there would otherwise invent an attribute.
pub(super) fn check_last_name<'a>(
    text: &str,
    last: &str,
    mut others: impl Iterator<Item = &'a str>,
) -> Result<(), TableError> {
    match others.find(|other| other.len() > last.len() && other.starts_with(last)) {
        Some(longer) if !last.is_empty() && text.ends_with(last) => Err(TableError::at(
            super::lines(text).count(),
            format!(
                "the last line is unfinished, and {last:?} may be the start of {longer:?}. Get a whole copy, or end the line with a line break"
            ),
        )),
        _ => Ok(()),
    }
}

#[derive(Default)]
pub(super) struct Cells {
    objects: Names,
    /// Each attribute with the rows that have it and the rows for which it is unknown.
    columns: Vec<(String, Vec<u32>, Vec<u32>)>,
    numbering: Numbering,
}

impl Cells {
    pub fn add_object(&mut self, name: &str) -> u32 {
        self.objects.push(name.trim())
    }

    /// Whether any object has any attribute.
    pub fn has_crosses(&self) -> bool {
        self.columns.iter().any(|column| !column.1.is_empty())
    }

    /// Whether two objects have some attribute in common.
    pub fn has_shared_attribute(&self) -> bool {
        self.columns.iter().any(|column| column.1.len() > 1)
    }

    /// Adds a column, even if its name is taken.
    pub fn add_attribute(&mut self, name: &str) -> usize {
        self.columns.push((name.trim().to_owned(), Vec::new(), Vec::new()));
        self.columns.len() - 1
    }

    /// The column with this name, added if new. Not to be mixed with `add_attribute`.
    pub fn attribute(&mut self, name: &str) -> usize {
        let (column, new) = self.numbering.number(name);
        if new {
            self.add_attribute(name);
        }
        column
    }

    #[inline]
    pub fn set(&mut self, object: u32, column: usize) {
        self.columns[column].1.push(object);
    }

    pub fn set_unknown(&mut self, object: u32, column: usize) {
        self.columns[column].2.push(object);
    }

    /// The attributes' names and columns.
    pub fn into_columns(self) -> Result<Vec<(String, Column)>, TableError> {
        if self.columns.len() > MAX_ATTRIBUTES {
            let problem =
                "it has over a million attributes. Drop columns with a value for each row";
            return Err(TableError::new(problem));
        }
        let column =
            |(name, has, unknown)| (name, Column { has: bitmap(has), no_value: bitmap(unknown) });
        Ok(self.columns.into_iter().map(column).collect())
    }

    /// Makes these cells the content of `draft`, with rows as keys.
    pub fn fill(mut self, draft: &mut Draft) -> Result<(), TableError> {
        let (objects, renamed) = distinct(&std::mem::take(&mut self.objects));
        draft.provenance.notes.extend((renamed > 0).then_some(Note::RenamedObjects(renamed)));
        let (mut names, mut columns) = (Names::default(), Vec::new());
        for (name, column) in self.into_columns()? {
            names.push(&name);
            columns.push(column);
        }
        let (names, renamed) = distinct(&names);
        draft.provenance.notes.extend((renamed > 0).then_some(Note::RenamedAttributes(renamed)));
        draft.columns = names.iter().map(Attribute::from_id).zip(columns).collect();
        if objects.len() == 0 || !objects.iter().all(|name| ItemId::numbered(name).is_some()) {
            draft.provenance.wikibase = None;
        }
        draft.items.insert_range(0..objects.len() as u32);
        let mut texts = Texts::default();
        objects.iter().zip(0..).for_each(|(name, key)| texts.push(key, name));
        draft.names = Some(texts);
        Ok(())
    }
}

/// Names identify objects and attributes in answers, so an empty or repeated one gets its position.
/// Also returns how many did.
fn distinct(names: &Names) -> (Names, usize) {
    let mut taken = Numbering::default();
    let keeps: Vec<_> = names.iter().map(|name| taken.number(name).1 && !name.is_empty()).collect();
    let mut distinct = Names::default();
    for ((name, &keeps), position) in names.iter().zip(&keeps).zip(1..) {
        if keeps {
            distinct.push(name);
            continue;
        }
        let mut name = format!("{name} #{position}").trim_start().to_owned();
        while !taken.number(&name).1 {
            name.push('\'');
        }
        distinct.push(&name);
    }
    (distinct, keeps.iter().filter(|&&keeps| !keeps).count())
}
