//! Fetching the items that have gaps, where the data at hand is only a sample.

use std::collections::BTreeSet;

use super::error::Error;
use super::network::Need;
use super::settings::App;
use crate::explore::Exploration;
use crate::model::{Attribute, ItemId, Message, Path, Provenance, Rule, Snapshot};

/// The most items against one rule that are fetched for a page. More would take hours.
pub(super) const FETCHED: usize = 50_000;

/// The attributes that fresh data must have. Only a property's values tell if an approved one is there.
pub(super) fn needed(exploration: &Exploration) -> Vec<Attribute> {
    let approved =
        exploration.approvals().into_keys().map(|own| Attribute::Path(Path::direct(own.1)));
    Attribute::distinct(&Vec::from_iter(exploration.explored().into_iter().chain(approved)))
}

/// A request for the items with gaps in the whole scope of a sample. It needs no exploration to
/// run, so a server can go on meanwhile.
pub struct Errand {
    app: App,
    pub(super) sample: Snapshot,
    pub(super) like: Provenance,
    pub(super) rules: Vec<Rule>,
    approved: Vec<ItemId>,
}

/// What an errand brought: the items with gaps and whether they are all, or why there are none.
pub struct Fetched {
    pub(super) errand: Errand,
    pub(super) result: Result<(Snapshot, bool), Message>,
}

impl Errand {
    /// There is none if the data at hand has every entry.
    pub(super) fn of(app: &App, exploration: &Exploration) -> Option<Self> {
        let (sample, rules) = (exploration.view().snapshot().clone(), exploration.rules());
        let approved = BTreeSet::from_iter(exploration.approvals().into_keys().map(|own| own.0));
        let like = sample.provenance().asking(&needed(exploration));
        let has_entries = !rules.is_empty() || !approved.is_empty();
        let is_needed = has_entries && !like.is_whole();
        is_needed.then(|| Self {
            app: app.clone(),
            sample,
            like,
            rules,
            approved: Vec::from_iter(approved),
        })
    }

    /// Fetches up to `limit` items against each rule. Also says whether those are all that there are.
    pub(super) fn fetch(&self, limit: Option<usize>) -> Result<(Snapshot, bool), Error> {
        // An item with any gap refutes some accepted rule directly, so those items are enough.
        let service = self.app.service_for(&self.sample, Need::Awaited)?;
        let (found, is_all) = self.app.ask(&service, |remote| {
            remote.fetch_refuting(&self.like, &self.rules, &self.approved, limit)
        })?;
        let mut draft = found.to_draft()?;
        draft.terms = self.sample.terms().clone();
        Ok((draft.finish(), is_all))
    }

    pub fn run(self) -> Fetched {
        let result = self.fetch(Some(FETCHED)).map_err(|error| Message::from(&error));
        Fetched { errand: self, result }
    }
}
