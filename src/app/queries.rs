//! What `suggest` is asked about.

use std::path::Path;

use super::data::read_text;
use super::{App, Data, Error};
use crate::explore::Action;
use crate::model::{Attribute, LookupError, Row, Snapshot, lines, split_list};
use crate::report::words;

/// An item, or any set of attributes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// What to call it.
    pub title: String,
    /// What it has.
    pub has: Vec<Attribute>,
    /// What it is known not to need.
    pub without: Vec<Attribute>,
}

/// A well-formed id needs no item that has it, but a name does.
fn attributes(text: &str, snapshot: &Snapshot) -> Result<Query, LookupError> {
    let find = |name: &String| {
        Attribute::parse(name)
            .filter(|_| snapshot.holds_entities())
            .map_or_else(|| snapshot.find_attribute(name), Ok)
    };
    Ok(Query {
        title: text.into(),
        has: split_list(text).iter().map(find).collect::<Result<_, _>>()?,
        without: Vec::new(),
    })
}

impl App {
    /// The item that `text` names, or else the attributes that it lists.
    pub fn query(data: &Data, text: &str) -> Result<Query, Error> {
        let snapshot = data.snapshot();
        let key = match snapshot.find_item(text) {
            Err(error @ LookupError::Item { .. }) => {
                return Ok(attributes(text, snapshot).or(Err(error))?);
            }
            found => found?,
        };
        let (item, Row { has, no_value: mut without }) = (snapshot.item(key)?, snapshot.row(key)?);
        if let Data::Exploration(exploration) = data {
            for entry in
                exploration.standing().filter(|entry| entry.action.item() == Some(&item.id))
            {
                if let Action::Counterexample { lacks, .. } | Action::Exception { lacks, .. } =
                    &entry.action
                {
                    without.extend_from_slice(lacks);
                }
            }
        }
        Ok(Query { title: words::item(&item), has, without })
    }

    /// A query for each line of a file. A blank line is the empty set, so that replies stay in step.
    pub fn read_queries(path: &Path, snapshot: &Snapshot) -> Result<Vec<Query>, Error> {
        let query = |(line, text)| {
            attributes(text, snapshot)
                .map_err(|error| Error::file(path, format!("line {line}: {error}")))
        };
        lines(&read_text(path)?).map(query).collect()
    }
}
