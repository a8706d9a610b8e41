//! What every table reader fills: objects and attributes by name, and the cells between them.

use hashbrown::{HashMap, HashSet};

use super::TableError;
use crate::model::{Attribute, Column, Draft, ItemId, Texts, bitmap};

/// The most attributes that a table may have.
const MAX_ATTRIBUTES: usize = 1_000_000;

/// Numbers names in order of first appearance.
#[derive(Default)]
pub(super) struct Numbering {
    numbers: HashMap<Box<str>, usize>,
}

impl Numbering {
    /// The number of `name`, and whether it is new.
    pub fn number(&mut self, name: &str) -> (usize, bool) {
        let next = self.numbers.len();
        let number = *self.numbers.entry_ref(name).or_insert(next);
        (number, number == next)
    }
}

#[derive(Default)]
pub(super) struct Cells {
    objects: Vec<String>,
    /// Each attribute with the rows that have it and the rows for which it is unknown.
    columns: Vec<(String, Vec<u32>, Vec<u32>)>,
    numbering: Numbering,
}

impl Cells {
    pub fn add_object(&mut self, name: &str) -> u32 {
        self.objects.push(name.trim().to_owned());
        self.objects.len() as u32 - 1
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
        let mut objects = std::mem::take(&mut self.objects);
        let (mut names, columns): (Vec<_>, Vec<_>) = self.into_columns()?.into_iter().unzip();
        for (names, kind) in [(&mut objects, "object"), (&mut names, "attribute")] {
            let renamed = make_distinct(names);
            draft.provenance.notes.extend((renamed > 0).then(|| {
                format!("{renamed} {kind} names were empty or repeated, and carry their position.")
            }));
        }
        draft.columns = names.iter().map(|name| Attribute::from_id(name)).zip(columns).collect();
        if objects.is_empty() || !objects.iter().all(|name| ItemId::from_id(name).is_some()) {
            draft.provenance.wikibase = None;
        }
        draft.items.insert_range(0..objects.len() as u32);
        let mut texts = Texts::default();
        objects.iter().zip(0..).for_each(|(name, key)| texts.push(key, name));
        draft.names = Some(texts);
        Ok(())
    }
}

/// Names identify objects and attributes in answers, so each must be distinct.
fn make_distinct(names: &mut [String]) -> usize {
    let mut seen = HashSet::with_capacity(names.len());
    let clashes = (0..names.len()).filter(|&i| names[i].is_empty() || !seen.insert(&*names[i]));
    let clashes: Vec<_> = clashes.collect();
    let free = |&index: &usize| {
        let mut name = format!("{} #{}", names[index], index + 1).trim_start().to_owned();
        while seen.contains(&*name) {
            name.push('\'');
        }
        (index, name)
    };
    let renamed: Vec<_> = clashes.iter().map(free).collect();
    drop(seen);
    renamed.into_iter().for_each(|(index, name)| names[index] = name);
    clashes.len()
}
