//! Fetching more for an exploration: fresh data, further attributes, and items outside its sample.

use std::collections::BTreeSet;

use super::counts::outsiders;
use super::error::{Error, usage};
use super::network::Need;
use super::settings::App;
use crate::explore::{Exploration, Outsider, Record, Subject, refresh};
use crate::model::{Attribute, ItemId, LookupError, Remedy, Snapshot, Source};
use crate::report::Report;
use crate::source::sparql::Remote;

impl App {
    /// Fetches the exploration's items anew, past the cache, and says what that changes.
    pub fn refresh(&self, exploration: &mut Exploration) -> Result<Report, Error> {
        if self.options.offline {
            return usage(
                Remedy::GoOnline.after("a refresh fetches anew, so it cannot work offline"),
            );
        }
        let (old, mut attributes) =
            (&exploration.journal().data, exploration.view().attributes().to_vec());
        attributes.retain(|attribute| !matches!(attribute, Attribute::Named(_)));
        let remote = self.remote_for(old, Need::Fresh)?;
        let new = self.wait(remote.fetch_again(old, &attributes))?;
        let outsiders = self.fetch_outsiders(&remote, exploration, &new)?;
        Ok(Report::refresh(&new, &refresh(exploration, &new, outsiders)?))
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
        let (new, data) = (
            Vec::from_iter(unknown.filter_map(|name| Attribute::parse(name))),
            &exploration.journal().data,
        );
        let is_fetched = matches!(data.provenance().source, Source::Endpoint { .. });
        if new.is_empty() || !is_fetched || exploration.perspective().subject == Subject::Objects {
            return Ok(false);
        }
        let remote = self.remote_for(data, Need::Awaited)?;
        let wider = self.wait(remote.widen(data, &new))?;
        for outsider in self.fetch_outsiders(&remote, exploration, &wider)? {
            exploration.store(Record::Outsider(outsider))?;
        }
        Ok(exploration.store(Record::data(&wider, None)?).map(|()| true)?)
    }

    /// The items that answers name and `data` does not hold, as far as they are still in scope.
    fn fetch_outsiders(
        &self,
        remote: &Remote,
        exploration: &Exploration,
        data: &Snapshot,
    ) -> Result<Vec<Outsider>, Error> {
        let named =
            exploration.log().iter().filter_map(|entry| ItemId::from_id(entry.action.item()?));
        let outside = Vec::from_iter(BTreeSet::from_iter(
            named.filter(|item| !data.items().contains(item.0)),
        ));
        if outside.is_empty() || data.provenance().is_whole() {
            return Ok(Vec::new());
        }
        Ok(outsiders(&self.wait(remote.fetch_items(data.provenance(), &outside))?)?)
    }
}
