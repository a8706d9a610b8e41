//! Guesses of values: for the items that a user names, and for the entries of a worklist.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use super::error::{Error, usage};
use super::files::read_text;
use super::settings::{App, Learnt};
use crate::analysis::{Gap, Guess, Guesser, Worklist, is_sensitive};
use crate::model::lock;
use crate::model::{Attribute, ItemId, PropertyId, Snapshot, View, id_fields, lines};
use crate::report::Report;
use crate::report::words::{Words, number};

/// The most entries of a worklist that get a guess, and the most items that guesses are learnt from.
const GUESSED: usize = 100_000;
const LEARNT_FROM: u64 = 2_000_000;
/// Learning a property takes time in proportion to the data. So the items times the properties are this at most.
const EFFORT: u64 = 20_000_000;

/// The property whose value could be guessed for an item that lacks `attribute`.
pub(super) fn guessable(
    data: &Snapshot,
    attribute: &Attribute,
    include_sensitive: bool,
) -> Option<PropertyId> {
    let own = attribute.property()?;
    (data.holds_entities()
        && data.items().len() <= LEARNT_FROM
        && data.datatype(own).is_none_or(|kind| kind == "Item")
        && (include_sensitive || !is_sensitive(data, &Attribute::Value(own, ItemId(1)))))
    .then_some(own)
}

/// Whether a worklist offers the guess. One that is nearly always wrong only invites a wrong edit.
pub(super) fn is_worth_showing(guess: &Guess) -> bool {
    guess.score >= 0.1
}

impl App {
    /// Learns `properties` from `about`, whose values `valued` supplies. The last result is kept,
    /// since a page asks again after each answer.
    fn learn(
        &self,
        about: &Snapshot,
        mut properties: BTreeSet<PropertyId>,
        valued: impl FnOnce() -> Result<Snapshot, Error>,
    ) -> Result<Learnt, Error> {
        let mut kept = lock(&self.learnt);
        let data = match kept.as_ref().filter(|own| own.about.is_same(about)) {
            Some(old) if properties.iter().all(|&own| old.guesser.knows(own)) => {
                return Ok(old.clone());
            }
            Some(old) => {
                properties.extend(old.data.properties().filter(|&own| old.guesser.knows(own)));
                old.data.clone()
            }
            None => valued()?,
        };
        let guesser = Guesser::new(&data, &properties)?.into();
        Ok(kept.insert(Learnt { about: about.clone(), data, guesser }).clone())
    }

    /// The same, unless `data` holds no values. If `may_fetch`, its endpoint is asked for them.
    pub(super) fn guesser(
        &self,
        data: &Snapshot,
        properties: BTreeSet<PropertyId>,
        may_fetch: bool,
    ) -> Result<Option<Learnt>, Error> {
        let can_fetch = may_fetch && !self.is_offline() && Self::is_fetched(data);
        let valued =
            || if data.holds_values() { Ok(data.clone()) } else { self.fetch_values(data, false) };
        let is_possible = !properties.is_empty() && (data.holds_values() || can_fetch);
        is_possible.then(|| self.learn(data, properties, valued)).transpose()
    }

    /// Gives each entry that lacks just a property its likeliest value, as `data` suggests it.
    /// Says what was not done.
    pub(super) fn add_guesses(
        &self,
        view: &View,
        worklist: &mut Worklist,
        data: &Snapshot,
        include_sensitive: bool,
        may_fetch: bool,
    ) -> Result<Option<String>, Error> {
        let properties = Vec::from_iter(
            view.attributes().iter().map(|own| guessable(data, own, include_sensitive)),
        );
        let query = |gap: &Gap| {
            let item = Some(view.key(gap.item).0).filter(|&key| data.items().contains(key))?;
            Some((*gap, ItemId(item), properties[gap.attribute as usize]?))
        };
        let mut queries = Vec::from_iter(worklist.gaps.iter().filter_map(query).take(GUESSED + 1));
        let (mut seen, most) = (BTreeSet::new(), (EFFORT / data.items().len().max(1)) as usize);
        let is_too_many = |own: &(_, _, PropertyId)| seen.insert(own.2) && seen.len() > most;
        let count = queries.iter().position(is_too_many).unwrap_or(queries.len()).min(GUESSED);
        let is_cut = queries.drain(count..).count() > 0;
        let properties = queries.iter().map(|own| own.2).collect();
        let Learnt { data, guesser, .. } = match self.guesser(data, properties, may_fetch) {
            Ok(Some(learnt)) => learnt,
            Ok(None) => return Ok(None),
            Err(error @ (Error::Cancelled | Error::Snapshot(_))) => return Err(error),
            Err(error) => {
                return Ok(Some(format!("No value is guessed: {}.", self.worded(&error))));
            }
        };
        let guess = |&(gap, item, property): &(Gap, _, _)| {
            let best = guesser.guess(item, property, 1).pop().filter(is_worth_showing)?;
            Some(((gap.item, gap.attribute), best))
        };
        worklist.guesses =
            queries.par_iter().filter_map(guess).collect::<Vec<_>>().into_iter().collect();
        worklist.guessed_from = Some(data);
        Ok(is_cut.then(|| {
            format!("Values are guessed for the first {} entries only.", number(count as u64))
        }))
    }
}

/// An item, and the property whose value is wanted.
type Query = (ItemId, PropertyId);

/// Data, ready for any number of guesses.
pub struct Guesses<'a> {
    app: &'a App,
    data: Snapshot,
    include_sensitive: bool,
}

impl<'a> Guesses<'a> {
    pub fn new(app: &'a App, data: &Snapshot, include_sensitive: bool) -> Result<Self, Error> {
        Ok(Self { app, data: app.with_values(data)?, include_sensitive })
    }

    /// A well-formed id need not occur in the data, but a name must.
    pub fn query(&self, item: &str, property: &str) -> Result<Query, Error> {
        let has_ids = !self.data.is_foreign();
        let item = ItemId::parse(item)
            .filter(|_| has_ids)
            .map_or_else(|| self.data.find_item(item).map(|key| ItemId(key.0)), Ok)?;
        let attribute = Attribute::parse(property)
            .filter(|_| has_ids)
            .map_or_else(|| self.data.find_attribute(property), Ok)?;
        match attribute.property() {
            Some(property) => Ok((item, property)),
            None => usage(format!("{attribute} is not a property. Give one such as P17")),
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
                [item, property] if self.data.is_foreign() => {
                    queries.push(self.query(item, property)?)
                }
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
        let properties = queries.iter().map(|own| own.1).collect();
        let guesser = self.app.learn(&self.data, properties, || Ok(self.data.clone()))?.guesser;
        let report = |&(item, property): &Query| {
            let mut guesses = guesser.guess(item, property, limit);
            let is_withheld = |value| {
                !self.include_sensitive
                    && is_sensitive(&self.data, &Attribute::Value(property, value))
            };
            let is_cut = guesses.extract_if(.., |own| is_withheld(own.value)).count() > 0;
            let mut report = Report::guesses(&self.data, item, property, &guesses)?;
            if let Some(note) =
                Words(&self.data).withheld(&[Attribute::plain(property)]).filter(|_| is_cut)
            {
                report.note(note);
            }
            Ok(report)
        };
        queries.par_iter().map(report).collect()
    }
}
