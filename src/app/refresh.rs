//! Fetching more for an exploration: fresh data, further attributes, and items outside its sample.

use std::collections::BTreeSet;

use super::counts::outsiders;
use super::errand::{Errand, FETCHED, needed};
use super::error::{Error, usage};
use super::network::Need;

use super::settings::App;

use crate::analysis::{Diff, Worklist};
use crate::explore::{Action, Exploration, Outsider, Record, Seen, Subject, WholeScope, refresh};
use crate::model::{Attribute, Item, ItemId, LookupError, Remedy, Snapshot, View};
use crate::report::Report;
use crate::source::sparql::Service;

/// The most entries of a worklist that are remembered for a refresh.
const REMEMBERED: usize = 500_000;
const CUT_COMPARISON: &str = "The whole scope's earlier worklist is not all at hand. Beyond it, only the sample and what is marked as done are compared.";

/// The key under which the cache holds an exploration's last worklist. The time of the first answer
/// tells one exploration from another, and each refresh gives a new key.
fn seen_key(exploration: &Exploration) -> u128 {
    let (first, journal) =
        (exploration.log().iter().next().map(|entry| entry.time), exploration.journal());
    let name = format!(
        "seen {first:?} {:?} {:?}",
        journal.refreshed_after,
        journal.data.provenance().retrieved
    );
    xxhash_rust::xxh3::xxh3_128(name.as_bytes())
}

impl App {
    /// Fetches the exploration's items anew, past the cache, and says what that changes.
    pub fn refresh(&self, exploration: &mut Exploration) -> Result<Report, Error> {
        if !Self::is_fetched(&exploration.journal().data) {
            return usage(Remedy::NameNewerData.after(
                "this data was not fetched from an endpoint, so none can be asked about it",
            ));
        }
        if self.options.offline {
            return usage(
                Remedy::GoOnline.after("a refresh fetches anew, so it cannot work offline"),
            );
        }
        let (old, mut attributes) = (&exploration.journal().data, needed(exploration));
        attributes.retain(|attribute| !matches!(attribute, Attribute::Named(_)));
        let service = self.service_for(old, Need::Fresh)?;
        let new = self.ask(&service, |remote| remote.fetch_again(old, &attributes))?;
        let outsiders = self.fetch_outsiders(&service, exploration, &new)?;
        let errand = Errand::of(self, exploration);
        let whole = errand.map(|own| self.whole_scope(&service, own, exploration)).transpose();
        if let Err(Error::Cancelled) = whole {
            return Err(Error::Cancelled);
        }
        let changes =
            refresh(exploration, &new, outsiders, whole.as_ref().ok().and_then(Option::as_ref))?;
        if let Ok(Some(WholeScope { after, is_all, .. })) = &whole {
            let (view, worklist) = exploration.derive_worklist(Some(after))?;
            self.remember(exploration, &view, &worklist, *is_all)?;
        }
        let mut report = Report::refresh(&new, &changes);
        match whole {
            Err(error) => report
                .note(format!("Only the sampled items are compared: {}.", self.worded(&error))),
            Ok(Some(_)) if !changes.is_whole => {
                report.note(Remedy::ListMissing.after(CUT_COMPARISON))
            }
            Ok(_) => {}
        }
        Ok(report)
    }

    /// The same with the items of the exploration's scope in `newer`, such as a later dump.
    pub fn refresh_from(
        &self,
        exploration: &mut Exploration,
        newer: &Snapshot,
    ) -> Result<Report, Error> {
        let old = exploration.journal().data.clone();
        let (then, now) = (old.provenance(), newer.provenance());
        if !old.has_wikibase_ids() || !newer.has_wikibase_ids() || then.wikibase != now.wikibase {
            return usage(
                "the newer data must be about the items of the same Wikibase. Import a dump of that",
            );
        }
        if !then.is_whole() || !now.is_whole() || !then.scope.lies_within(&now.scope) {
            return usage(
                "both the exploration and the newer data must hold all of the exploration's scope. Import it whole, with the same scope or none",
            );
        }
        let new =
            if then.scope == now.scope { newer.clone() } else { newer.narrow(&then.scope)? };
        let is_older = then.retrieved.zip(now.retrieved).is_some_and(|(then, now)| now < then);
        if is_older || 2 * new.items().intersection_len(old.items()) < old.items().len() {
            return usage(
                "that data is older than the exploration's, or lacks most of its items. Check that it is the right file",
            );
        }
        let needed = needed(exploration);
        if let Some(own) =
            needed.iter().find(|own| old.records(own) && !Diff::can_compare([&new; 2], own))
        {
            let remedy = if own.is_derived() { Remedy::KeepValues } else { Remedy::FetchAttribute };
            return usage(remedy.after(format!("the newer data does not record {own}")));
        }
        let new = new.detached()?;
        Ok(Report::refresh(&new, &refresh(exploration, &new, Vec::new(), None)?))
    }

    fn whole_scope(
        &self,
        service: &Service,
        errand: Errand,
        exploration: &Exploration,
    ) -> Result<WholeScope, Error> {
        let before = self.seen(exploration);
        let (after, is_all) = errand.fetch(Some(FETCHED))?;
        let done = exploration
            .in_force()
            .into_iter()
            .filter(|own| matches!(own.action, Action::Done { .. }));
        let done = done.filter_map(|own| ItemId::from_id(Item::split(own.action.item()?).0));
        let listed = before.entries.iter().map(|own| own.item);
        let others =
            BTreeSet::from_iter(listed.chain(done).filter(|own| !after.items().contains(own.0)));
        let others = Vec::from_iter(others);
        let others = self.ask(service, |remote| remote.fetch_items(&errand.like, &others))?;
        Ok(WholeScope { before, after, others, is_all })
    }

    fn seen(&self, exploration: &Exploration) -> Seen {
        let stored = self.cache().and_then(|cache| cache.get(seen_key(exploration)));
        stored.and_then(|own| serde_json::from_slice(&own.0).ok()).unwrap_or_default()
    }

    /// Notes the whole scope's worklist for the next refresh. It goes to the cache, since listing
    /// must not change an exploration's file.
    pub(super) fn remember(
        &self,
        exploration: &Exploration,
        view: &View,
        worklist: &Worklist,
        is_all: bool,
    ) -> Result<(), Error> {
        if let Some(cache) = self.cache().filter(|_| worklist.gaps.len() <= REMEMBERED) {
            let (mut seen, rules) = (self.seen(exploration), exploration.rules());
            if seen.add(view, worklist, if is_all { &rules } else { &[] })? {
                let bytes = serde_json::to_vec(&seen).expect("entries are plain data");
                cache.put(seen_key(exploration), &bytes, jiff::Timestamp::now());
            }
        }
        Ok(())
    }

    /// Fetches a column for each of `names` that is an id unknown to the data. Returns whether there was any.
    pub(super) fn widen(
        &self,
        exploration: &mut Exploration,
        names: &[String],
    ) -> Result<bool, Error> {
        let unknown = names.iter().filter(|name| {
            matches!(exploration.view().find_attribute(name), Err(LookupError::Attribute { .. }))
        });
        let new = Vec::from_iter(unknown.filter_map(|name| Attribute::parse(name)));
        Ok(self.add_columns(exploration, &new)? | self.add_values(exploration, names)?)
    }

    /// The same for the paths and ranges among `names`.
    pub(super) fn add_values(
        &self,
        exploration: &mut Exploration,
        names: &[String],
    ) -> Result<bool, Error> {
        self.add_columns(exploration, &Self::unfetched(&exploration.journal().data, names))
    }

    fn add_columns(&self, exploration: &mut Exploration, new: &[Attribute]) -> Result<bool, Error> {
        let data = &exploration.journal().data;
        if new.is_empty()
            || !Self::is_fetched(data)
            || exploration.perspective().subject == Subject::Objects
        {
            return Ok(false);
        }
        let service = self.service_for(data, Need::Awaited)?;
        let wider = self.ask(&service, |remote| remote.widen(data, new))?;
        for outsider in self.fetch_outsiders(&service, exploration, &wider)? {
            exploration.store(Record::Outsider(outsider))?;
        }
        Ok(exploration.store(Record::data(&wider, None)?).map(|()| true)?)
    }

    /// Stores the values that values mode needs, unless the exploration has them.
    pub(super) fn store_values(&self, exploration: &mut Exploration) -> Result<(), Error> {
        let valued = self.with_values(&exploration.journal().data)?;
        if !valued.is_same(&exploration.journal().data) {
            exploration.store(Record::data(&valued, None)?)?;
        }
        Ok(())
    }

    /// The items and pairs that answers name and `data` does not hold, as far as they are still in scope.
    fn fetch_outsiders(
        &self,
        service: &Service,
        exploration: &Exploration,
        data: &Snapshot,
    ) -> Result<Vec<Outsider>, Error> {
        let names = Vec::from_iter(
            exploration.log().iter().filter_map(|entry| Some(entry.action.item()?.to_owned())),
        );
        let named = names.iter().filter_map(|name| ItemId::from_id(Item::split(name).0));
        let outside = Vec::from_iter(BTreeSet::from_iter(
            named.filter(|item| !data.items().contains(item.0)),
        ));
        if outside.is_empty() || data.provenance().is_whole() {
            return Ok(Vec::new());
        }
        let attributes = exploration.explored();
        let like = data.provenance().asking(&attributes);
        let fetched = self.ask(service, |remote| remote.fetch_items(&like, &outside))?;
        Ok(outsiders(&fetched, &attributes, &names)?)
    }
}
