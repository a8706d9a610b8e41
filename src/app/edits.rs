//! Checking a worklist's edits just before they are written.

use std::collections::BTreeMap;

use super::error::Error;
use super::network::Need;
use super::settings::App;
use crate::analysis::{Batch, Sources, Worklist};
use crate::explore::{Action, Exploration};
use crate::model::{Item, ItemId, PropertyId, Statements, View};
use crate::report::words::and;

impl App {
    /// The edits that are safe to make, and what could not be checked. The endpoint is asked if the
    /// data came from it, or does not show ranks, references and qualifiers.
    pub(super) fn edits(
        &self,
        exploration: &Exploration,
        view: &View,
        worklist: &mut Worklist,
    ) -> Result<(Batch, Vec<String>), Error> {
        let data =
            worklist.guessed_from.clone().unwrap_or_else(|| exploration.journal().data.clone());
        let mut sources = Sources::new(view, &data);
        for entry in exploration.in_force() {
            if let Action::Wrong { item, has, .. } = &entry.action
                && let (item, value) = Item::split(item)
                && let Some(item) = ItemId::from_id(item)
            {
                has.iter().for_each(|attribute| sources.mark_wrong(item, value, attribute));
            }
        }
        let (mut live, mut unchecked) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        let mut service = None;
        for (property, (items, is_premise)) in sources.involved(worklist)? {
            let recorded = view.snapshot().statements(property)?;
            let is_shown =
                recorded.deprecated.is_some() && (!is_premise || recorded.remarks.is_some());
            if is_shown && !self.has_endpoint(&data) {
                continue;
            }
            let service = service.get_or_insert_with(|| {
                self.service_about(&data, Need::Fresh).map_err(|error| self.worded(&error))
            });
            let ask = |service| {
                self.statements_now(service, &Vec::from_iter(items), property, is_premise)
                    .map_err(|error| self.worded(&error))
            };
            let (what, cause) = match service.as_ref().map_err(Clone::clone).and_then(ask) {
                Ok(found)
                    if live.entry(property).or_insert(found.clone()).deprecated.is_some()
                        || is_shown =>
                {
                    continue;
                }
                Ok(_) => (DETAILS, "the endpoint shows no ranks".to_owned()),
                Err(cause) => {
                    // The next property would only wait for the same failure.
                    *service = Err(cause.clone());
                    (if is_shown { "edits since this data was read" } else { DETAILS }, cause)
                }
            };
            unchecked.entry((what, cause)).or_default().push(property.to_string());
        }
        worklist.hold(view, &data, &live)?;
        let note = |((what, cause), properties)| {
            format!(
                "The statements of {} could not be checked against {what}: {cause}.",
                and(properties)
            )
        };
        Ok((sources.batch(worklist, &live)?, unchecked.into_iter().map(note).collect()))
    }

    fn statements_now(
        &self,
        service: &crate::source::sparql::Service,
        items: &[ItemId],
        property: PropertyId,
        is_premise: bool,
    ) -> Result<Statements, Error> {
        let mut found = self.ask(service, |remote| remote.statements(items, property))?;
        if is_premise && found.deprecated.is_some() && service.wikibase().is_wikidata() {
            found.remarks = Some(self.ask(service, |remote| remote.remarks(items, property))?);
        }
        Ok(found)
    }
}

/// What only a source with ranks can show.
const DETAILS: &str = "deprecated statements, references and qualifiers";
