//! What an item, or any set of attributes, probably lacks.

use std::path::Path;

use rayon::prelude::*;

use super::error::Error;
use super::files::read_text;
use crate::analysis::Suggester;
use crate::explore::{Action, Exploration};
use crate::model::{Attribute, LookupError, Row, Snapshot, lines, split_list};
use crate::report::Report;

/// Data, indexed for any number of queries.
pub struct Suggestions {
    data: Snapshot,
    suggester: Suggester,
    include_sensitive: bool,
}

impl Suggestions {
    pub fn new(data: &Snapshot, include_sensitive: bool) -> Result<Self, Error> {
        Ok(Self {
            data: data.clone(),
            suggester: Suggester::new(data, include_sensitive)?,
            include_sensitive,
        })
    }

    pub fn is_about(&self, data: &Snapshot) -> bool {
        self.data.is_same(data)
    }

    fn report(
        &self,
        title: &str,
        has: &[Attribute],
        without: &[Attribute],
        limit: usize,
    ) -> Result<Report, Error> {
        let found = self.suggester.suggest(has, without, limit)?;
        Ok(Report::suggestions(
            &self.data,
            title,
            &found,
            self.suggester.items(),
            self.include_sensitive,
        ))
    }

    /// A well-formed id needs no item that has it, but a name does.
    fn attributes(&self, text: &str) -> Result<Vec<Attribute>, LookupError> {
        let find = |name: &String| {
            Attribute::parse(name)
                .filter(|_| self.data.has_wikibase_ids())
                .map_or_else(|| self.data.find_attribute(name), Ok)
        };
        split_list(text).iter().map(find).collect()
    }

    /// For the item that `text` names, or else the attributes that it lists. What an exploration
    /// says that the item need not have is not suggested.
    pub fn one(
        &self,
        text: &str,
        exploration: Option<&Exploration>,
        limit: usize,
    ) -> Result<Report, Error> {
        let key = match self.data.find_item(text) {
            Err(error @ LookupError::Item { .. }) => {
                return self.report(text, &self.attributes(text).or(Err(error))?, &[], limit);
            }
            found => found?,
        };
        let (item, Row { has, no_value: mut without }) =
            (self.data.item(key)?, self.data.row(key)?);
        for entry in exploration
            .into_iter()
            .flat_map(Exploration::in_force)
            .filter(|entry| entry.action.item() == Some(&item.id))
        {
            if let Action::Counterexample { lacks, .. } | Action::Exception { lacks, .. } =
                &entry.action
            {
                without.extend_from_slice(lacks);
            }
        }
        self.report(&item.to_string(), &has, &without, limit)
    }

    /// For each line of a file. A blank line is the empty set, so that replies stay in step.
    pub fn each(&self, path: &Path, limit: usize) -> Result<Vec<Report>, Error> {
        let text = read_text(path)?;
        let query = |(line, text)| {
            Ok((text, self.attributes(text).map_err(|error| Error::line(path, line, error))?))
        };
        let queries = lines(&text).map(query).collect::<Result<Vec<_>, Error>>()?;
        queries.par_iter().map(|(title, has)| self.report(title, has, &[], limit)).collect()
    }
}
