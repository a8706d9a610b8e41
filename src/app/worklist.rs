//! Missing statements: by an exploration's accepted rules, or else by mined ones.

use std::collections::BTreeMap;
use std::path::Path;

use super::data::Opened;
use super::error::{Error, usage};
use super::files::is_exploration;
use super::mine::{Mined, Search};
use super::network::Need;
use super::rules::add_details;
use super::settings::App;
use super::target::Target;
use crate::analysis::{Listing, RuleSet, Worklist, certainty};
use crate::explore::{Background, Exploration, State};
use crate::model::{Message, Remedy, Snapshot, Source, View};
use crate::report::{Format, Report};
use crate::source::sparql::{self, Remote};

/// The worklist of an exploration.
pub struct Gaps {
    pub view: View,
    /// The entries, up to the limit.
    pub worklist: Worklist,
    /// How many there are without the limit, if known.
    pub total: Option<usize>,
    /// Why the list covers only the sample, if it does.
    pub only_sample: Option<Error>,
    notes: Vec<String>,
}

impl App {
    /// The worklist of DATA, or of a scope to fetch, as `format` needs it. `only` names attributes.
    pub fn missing(
        &self,
        path: Option<&Path>,
        target: &Target,
        only: &[String],
        mut listing: Listing,
        search: &Search,
        format: Format,
    ) -> Result<Report, Error> {
        let (data, selection) = self.load(path, target)?;
        let snapshot = data.snapshot();
        listing.only =
            only.iter().map(|name| snapshot.find_attribute(name)).collect::<Result<_, _>>()?;
        // A scope filters an exploration's worklist, rather than turning it into plain data.
        let whole = match path {
            Some(path) if target.has_scope() && is_exploration(path)? => {
                Some(self.open(path, None)?)
            }
            _ => None,
        };
        if let Opened::Exploration(exploration) = whole.as_ref().unwrap_or(&data) {
            if let Some(path) =
                path.filter(|_| whole.is_some() && !snapshot.provenance().is_whole())
            {
                let cause =
                    "a scope can filter only the worklist of a whole scope, and this is a sample";
                return usage(Remedy::ExploreFromScratch(path.into()).after(cause));
            }
            listing.among = whole.is_some().then(|| snapshot.items().clone());
            listing.only.extend(selection.named);
            return self.worklist(exploration, &listing, format);
        }
        let Mined { view, looked_at, mut set, .. } =
            self.search(&data, &selection, &listing.only, search)?;
        let mut surest = Vec::from_iter(0..set.rules.len());
        surest.sort_by_key(|&place| {
            std::cmp::Reverse(certainty(set.measures[place].counts).to_bits())
        });
        set.keep(&surest);
        let mut worklist = Worklist::from_rules(&view, &set);
        worklist.hold(&view, snapshot, &BTreeMap::new())?;
        let total = listing.apply(&view, &mut worklist);
        let mut report = Report::worklist(
            &view,
            snapshot,
            worklist,
            Some(total),
            snapshot.provenance().is_whole(),
        );
        report.note_mined(&view, &search.mining, &looked_at);
        Ok(report)
    }

    /// An exploration's worklist, as `format` needs it. Listeria makes its own lists from the rules.
    pub fn worklist(
        &self,
        exploration: &Exploration,
        listing: &Listing,
        format: Format,
    ) -> Result<Report, Error> {
        let view = exploration.view();
        if format == Format::Listeria {
            let exceptions = Background::of(exploration).exceptions;
            let mut set = RuleSet::new(
                view,
                exploration.state().known.accepted().map(|(_, rule)| rule.clone()).collect(),
            );
            add_details(view, &mut set, &exceptions)?;
            return Ok(Report::rules(view, set, exceptions));
        }
        let found = self.gaps(exploration, listing, format == Format::Quickstatements)?;
        if let Some(cause) = &found.only_sample {
            self.note(Message::from(cause).prefixed("Only the sample's gaps are listed: "));
        }
        let mut report = Report::worklist(
            &found.view,
            view.snapshot(),
            found.worklist,
            found.total,
            found.only_sample.is_none(),
        );
        found.notes.into_iter().for_each(|note| report.note(note));
        Ok(report)
    }

    /// The statements that the accepted rules find missing, in the whole scope unless its endpoint
    /// may not be contacted.
    pub fn gaps(
        &self,
        exploration: &Exploration,
        listing: &Listing,
        for_editing: bool,
    ) -> Result<Gaps, Error> {
        let (snapshot, rules) = (exploration.view().snapshot(), exploration.rules());
        let list = |state: &State, is_all: bool, only_sample, mut notes: Vec<_>| {
            // Fetched items all have gaps, so confidences come from the sample.
            let (view, mut worklist) = (state.view().clone(), state.worklist(exploration.view())?);
            if for_editing {
                notes.extend(self.check_edits(&view, snapshot, &mut worklist)?);
            }
            let total = Some(listing.apply(&view, &mut worklist)).filter(|_| is_all);
            Ok(Gaps { view, worklist, total, only_sample, notes })
        };
        if snapshot.provenance().is_whole() || rules.is_empty() {
            return list(exploration.state(), true, None, Vec::new());
        }
        // An item with any gap refutes some accepted rule directly, so those items are enough.
        let wanted = listing
            .limit
            .filter(|_| !listing.filters())
            .map(|limit| limit.saturating_add(exploration.log().len()));
        let fetch = |remote: Remote| {
            self.wait(remote.fetch_refuting(snapshot.provenance(), &rules, wanted))
        };
        match self.remote_for(snapshot, Need::Awaited).and_then(fetch) {
            Ok((found, is_all)) => {
                let (mut draft, mut notes) = (found.to_draft()?, Vec::new());
                draft.terms = snapshot.terms().clone();
                if let Source::Endpoint { url } = &draft.provenance.source {
                    notes.push(format!("The gaps were listed by {url}."));
                }
                list(&State::on_other_items(exploration, draft.finish())?, is_all, None, notes)
            }
            Err(error @ (Error::Usage(_) | Error::Endpoint(sparql::Error::Offline))) => {
                list(exploration.state(), true, Some(error), Vec::new())
            }
            Err(error) => usage(
                Remedy::WorkOffline.after(format!("cannot list the whole scope's gaps: {error}")),
            ),
        }
    }

    /// Holds the entries that the endpoint contradicts. It is asked if the data came from it, or
    /// does not show deprecated statements. Says what could not be checked.
    fn check_edits(
        &self,
        view: &View,
        data: &Snapshot,
        worklist: &mut Worklist,
    ) -> Result<Vec<String>, Error> {
        let (mut live, mut notes) = (BTreeMap::new(), Vec::new());
        for (property, items) in worklist.edits(view)? {
            let shows_ranks = view.snapshot().statements(property)?.deprecated.is_some();
            if shows_ranks && !self.has_endpoint(data) {
                continue;
            }
            let cause = match self
                .remote_about(data, Need::Fresh)
                .and_then(|remote| self.wait(remote.statements(&items, property)))
            {
                Ok(found) => live
                    .entry(property)
                    .or_insert(found)
                    .deprecated
                    .is_none()
                    .then(|| "the endpoint shows no ranks".to_owned()),
                Err(error) => Some(self.worded(&error)),
            };
            let what = if shows_ranks {
                "edits since this data was read"
            } else {
                "deprecated statements"
            };
            notes.extend(cause.map(|cause| {
                format!("The lines for {property} could not be checked against {what}: {cause}.")
            }));
        }
        worklist.hold(view, data, &live)?;
        Ok(notes)
    }
}
