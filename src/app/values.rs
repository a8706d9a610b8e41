//! Rules about values, and guesses of values.

use std::path::Path;

use rayon::prelude::*;

use super::error::{Error, usage};
use super::files::read_text;
use super::mine::Search;
use crate::analysis::{Graph, Guesser, Predictions, Selection, horn_rules, is_sensitive};
use crate::model::{Attribute, ItemId, PropertyId, Remedy, Snapshot, ValueRule, id_fields, lines};
use crate::report::Report;
use crate::report::words::Words;

/// A path that ends at the edge of the data would make a false rule look true.
fn require_graph(data: &Snapshot) -> Result<(), Error> {
    match data.holds_graph() {
        true => Ok(()),
        false => usage(
            Remedy::KeepValues
                .after("this needs the values of a whole graph, and this data does not hold them"),
        ),
    }
}

pub(super) fn mine_horn(
    data: &Snapshot,
    selection: &Selection,
    search: &Search,
) -> Result<Report, Error> {
    require_graph(data)?;
    if *selection != Selection::default() || !search.background.is_empty() {
        return usage(
            "Horn rules range over all properties. Leave out the attributes and the background",
        );
    }
    let thresholds = search.mining.thresholds(data.items().len() as usize);
    let rules = horn_rules(&Graph::new(data, data.properties())?, thresholds);
    Ok(Report::horn(data, &rules, thresholds))
}

pub(super) fn predict(data: &Snapshot, text: &str, limit: usize) -> Result<Predictions, Error> {
    require_graph(data)?;
    let Some(rule) = ValueRule::parse(text) else {
        return usage(
            "a value rule leads from a path of one or two steps, or from two single steps, to one property. Write it with ids, as in \"P131/P17=?v -> P17=?v\"",
        );
    };
    for property in rule.properties() {
        data.find_attribute(&property.to_string())?;
    }
    Ok(Predictions::new(data, rule, limit)?)
}

/// An item, and the property whose value is wanted.
type Query = (ItemId, PropertyId);

/// Data, ready for any number of guesses.
pub struct Guesses<'a> {
    data: &'a Snapshot,
    include_sensitive: bool,
}

impl<'a> Guesses<'a> {
    pub fn new(data: &'a Snapshot, include_sensitive: bool) -> Result<Self, Error> {
        require_graph(data).map(|()| Self { data, include_sensitive })
    }

    /// A well-formed id need not occur in the data, but a name must.
    pub fn query(&self, item: &str, property: &str) -> Result<Query, Error> {
        let item = ItemId::parse(item)
            .map_or_else(|| self.data.find_item(item).map(|key| ItemId(key.0)), Ok)?;
        match Attribute::parse(property).map_or_else(|| self.data.find_attribute(property), Ok)? {
            Attribute::Property(property) => Ok((item, property)),
            other => usage(format!("{other} is not a property. Give one such as P17")),
        }
    }

    /// The queries of a file, which may start with a heading.
    pub fn read(&self, path: &Path) -> Result<Vec<Query>, Error> {
        let (text, mut queries) = (read_text(path)?, Vec::new());
        for (number, line) in lines(&text) {
            let fields = Vec::from_iter(id_fields(line));
            let has_id = fields
                .iter()
                .any(|own| ItemId::parse(own).is_some() || PropertyId::parse(own).is_some());
            match fields[..] {
                [] => {}
                _ if queries.is_empty() && !has_id => {}
                [item, property]
                    if let Some(query) = ItemId::parse(item).zip(PropertyId::parse(property)) =>
                {
                    queries.push(query)
                }
                _ => {
                    return Err(Error::file(
                        path,
                        format!(
                            "line {number} is not an item and a property. Write it as `Q64 P17`"
                        ),
                    ));
                }
            }
        }
        if queries.is_empty() {
            return Err(Error::file(path, "it names no item. Write each line as `Q64 P17`"));
        }
        Ok(queries)
    }

    /// Up to `limit` guesses for each query.
    pub fn reports(&self, queries: &[Query], limit: usize) -> Result<Vec<Report>, Error> {
        let graph = Graph::new(self.data, self.data.properties())?;
        let guesser = Guesser::new(&graph, &queries.iter().map(|own| own.1).collect());
        let report = |&(item, property): &Query| {
            let mut guesses = guesser.guess(item, property, limit);
            let is_withheld = |value| {
                !self.include_sensitive
                    && is_sensitive(self.data, &Attribute::Value(property, value))
            };
            let is_cut = guesses.extract_if(.., |own| is_withheld(own.value)).count() > 0;
            let mut report = Report::guesses(self.data, item, property, &guesses)?;
            if let Some(note) =
                Words(self.data).withheld(&[Attribute::Property(property)]).filter(|_| is_cut)
            {
                report.note(note);
            }
            Ok(report)
        };
        queries.par_iter().map(report).collect()
    }
}
