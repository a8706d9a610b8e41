//! From a sample to its whole scope: exact counts, every gap, and fresh data.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use super::error::usage;
use super::network::Errand;
use super::{App, Error};
use crate::analysis::{Evidence, Example, Examples, Listing, RuleSet, Worklist};
use crate::explore::{Exploration, Guest, Refresh};
use crate::model::{Attribute, ItemId, Provenance, Rule, Snapshot, SnapshotError, Source, View};
use crate::report::words::{self, number};
use crate::source::Event;
use crate::source::sparql::{self, Remote};

/// After this many timeouts in a row, the scope is too large to count.
pub(super) const GIVE_UP: usize = 3;

/// The worklist of an exploration.
#[derive(Debug)]
pub struct Missing {
    /// The items that it refers to.
    pub view: View,
    /// The entries, up to the limit.
    pub worklist: Worklist,
    /// How many there are without the limit, if known.
    pub total: Option<usize>,
    /// Whether they are drawn from the whole scope.
    pub exact: bool,
    /// What the reader must know.
    pub notes: Vec<String>,
}

pub(super) fn guests(snapshot: &Snapshot) -> Result<Vec<Guest>, SnapshotError> {
    let retrieved = snapshot.provenance().retrieved;
    snapshot
        .items()
        .iter()
        .map(|key| Ok(Guest { item: snapshot.item(key)?, row: snapshot.row(key)?, retrieved }))
        .collect()
}

/// The whole scope's evidence for `rule`, with up to `examples` refuting items and their rows.
pub(super) async fn count(
    remote: &Remote,
    like: &Provenance,
    rule: &Rule,
    examples: usize,
) -> Result<(Evidence, Vec<Guest>), sparql::Error> {
    let (counts, counted) = remote.count(&like.scope, rule).await?;
    let mut parts = Vec::new();
    for attribute in &rule.conclusion {
        parts.push(
            remote
                .count(&like.scope, &Rule::new(rule.premise.clone(), vec![attribute.clone()]))
                .await?
                .0,
        );
    }
    let counted_by = Some(remote.endpoint().public_url());
    let mut evidence = Evidence {
        rule: rule.clone(),
        counts,
        parts,
        exact: true,
        counted,
        counted_by,
        further: Vec::new(),
    };
    // The counts are whole without examples, so a failure here loses nothing that is claimed.
    if counts.refuting > 0
        && examples > 0
        && let Ok(found) = remote.examples(like, rule, examples).await
    {
        let view = View::new(&found, rule.attributes())?;
        let rule = view.implication(rule);
        evidence.further =
            Examples::new(&view).pick(&view, &rule, &view.context().refuting(&rule), examples)?;
        return Ok((evidence, guests(&found)?));
    }
    Ok((evidence, Vec::new()))
}

impl App {
    fn note_unknown(&self, error: &Error) {
        self.note(format!("The whole scope's counts are unknown: {error}."));
    }

    /// The evidence for `rule` with up to `limit` refuting items: from the whole scope if it can be had.
    pub fn check(
        &self,
        snapshot: &Snapshot,
        rule: &Rule,
        limit: usize,
    ) -> Result<(Evidence, Vec<Example>), Error> {
        let view = View::new(snapshot, rule.attributes())?;
        let implication = view.implication(rule);
        let mut evidence = Evidence::count(&view, &implication);
        let mut examples = Examples::new(&view).pick(
            &view,
            &implication,
            &view.context().refuting(&implication),
            limit,
        )?;
        if !evidence.exact {
            let [supporting, refuting] =
                [evidence.counts.supporting, evidence.counts.refuting].map(number);
            self.note(format!(
                "In the sample: {supporting} supporting, {refuting} refuting, confidence {}.",
                words::confidence(evidence.counts, false)
            ));
            let wanted = if examples.len() < limit { limit } else { 0 };
            match self
                .remote_for(snapshot, Errand::Foreground)
                .and_then(|remote| self.wait(count(&remote, snapshot.provenance(), rule, wanted)))
            {
                Ok((whole, _)) => evidence = whole,
                Err(error) => self.note_unknown(&error),
            }
            let further: Vec<_> =
                evidence.further.iter().filter(|e| !examples.contains(e)).cloned().collect();
            examples.extend(further.into_iter().take(limit - examples.len()));
        }
        Ok((evidence, examples))
    }

    /// Replaces a sample's counts with the whole scope's, first rule first, until `time` is up.
    pub fn count_rules(&self, view: &View, set: &mut RuleSet, time: Duration) {
        let snapshot = view.snapshot();
        if snapshot.provenance().is_whole() || set.rules.is_empty() || time.is_zero() {
            return;
        }
        let first = set.rules.iter().zip(&set.measures).take(5);
        let first = first.map(|(rule, m)| {
            format!("{}: {}", view.rule(rule), words::confidence(m.counts, false))
        });
        self.note(format!(
            "In the sample, first of {} rules: {}.",
            set.rules.len(),
            first.collect::<Vec<_>>().join("; ")
        ));
        let rules: Vec<_> = set.rules.iter().map(|rule| view.rule(rule)).collect();
        let result = self.remote_for(snapshot, Errand::Background).and_then(|remote| {
            self.frontend.tell(Event::Stage("exact counts", Some(rules.len() as u64)));
            let (start, scope) = (Instant::now(), &snapshot.provenance().scope);
            let wanted =
                stream::iter(&rules).take_while(|_| std::future::ready(start.elapsed() < time));
            let mut counts = wanted.map(|rule| remote.count(scope, rule)).buffered(2).enumerate();
            self.wait(async {
                let mut timeouts = 0;
                while let Some((index, result)) = counts.next().await {
                    self.frontend.tell(Event::Advance(1));
                    match result {
                        Ok((counts, _)) => {
                            set.set_exact(index, counts, Some(remote.endpoint().public_url()));
                            timeouts = 0;
                        }
                        Err(sparql::Error::TooHeavy(_)) if timeouts + 1 < GIVE_UP => timeouts += 1,
                        Err(error) => return Err(error),
                    }
                }
                Ok(())
            })
        });
        match result {
            Err(error) => self.note_unknown(&error),
            Ok(()) if set.exact.contains(&false) => self.note(
                "Some rules have only the sample's counts. A longer --count-time may get the rest.",
            ),
            Ok(()) => {}
        }
    }

    /// The statements that the accepted rules find missing, in the whole scope
    /// unless its endpoint may not be contacted.
    pub fn missing(
        &self,
        exploration: &Exploration,
        listing: &Listing,
        for_editing: bool,
    ) -> Result<Missing, Error> {
        let snapshot = exploration.view().snapshot();
        let cut = |on: &Exploration, counted: bool, exact| {
            // Fetched items all have gaps, so confidences come from the sample.
            let mut worklist = on.worklist_ranked_by(exploration.view())?;
            let mut notes = Vec::new();
            if let Source::Endpoint { url } = &on.data().provenance().source
                && exact
                && !snapshot.provenance().is_whole()
            {
                notes.push(format!("The gaps were listed by {url}."));
            }
            if for_editing {
                notes.extend(self.check_edits(on.view(), snapshot, &mut worklist)?);
            }
            let total = Some(listing.apply(on.view(), &mut worklist)).filter(|_| counted);
            Ok(Missing { view: on.view().clone(), worklist, total, exact, notes })
        };
        if snapshot.provenance().is_whole() || exploration.rules().is_empty() {
            return cut(exploration, true, true);
        }
        // An item with any gap refutes some accepted rule directly, so those items are enough.
        let wanted = listing
            .limit
            .filter(|_| !listing.filters())
            .map(|limit| limit.saturating_add(exploration.entries().len()));
        let fetch = |remote: Remote| {
            self.wait(remote.fetch_refuting(snapshot.provenance(), &exploration.rules(), wanted))
        };
        match self.remote_for(snapshot, Errand::Foreground).and_then(fetch) {
            Ok((found, all)) => {
                let mut draft = found.to_draft()?;
                draft.terms = snapshot.terms().clone();
                cut(&exploration.applied_to(&draft.finish())?, all, true)
            }
            Err(error @ (Error::Usage(_) | Error::Endpoint(sparql::Error::Offline))) => {
                self.note(format!("Only the sample's gaps are listed: {error}."));
                cut(exploration, true, false)
            }
            Err(error) => usage(format!(
                "cannot list the whole scope's gaps: {error}. --offline lists those of the sample"
            )),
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
        let (mut live, mut notes) = (std::collections::BTreeMap::new(), Vec::new());
        for (property, items) in worklist.edits(view)? {
            let shows_ranks = view.snapshot().statements(property)?.deprecated.is_some();
            if shows_ranks && !self.has_endpoint(data) {
                continue;
            }
            let remote = self.remote_about(data, Errand::Refresh);
            let cause =
                match remote.and_then(|remote| self.wait(remote.statements(&items, property))) {
                    Ok(found) => live
                        .entry(property)
                        .or_insert(found)
                        .deprecated
                        .is_none()
                        .then(|| "the endpoint shows no ranks".to_owned()),
                    Err(error) => Some(error.to_string()),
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

    /// Fetches the exploration's items anew, past the cache, and replays its answers on them.
    pub fn refresh(&self, exploration: &mut Exploration) -> Result<Refresh, Error> {
        if self.options.offline {
            return usage("refresh fetches anew, so it cannot work with --offline");
        }
        let old = exploration.data();
        let mut attributes = exploration.view().attributes().to_vec();
        attributes.retain(|attribute| !matches!(attribute, Attribute::Named(_)));
        let remote = self.remote_for(old, Errand::Refresh)?;
        let new = self.wait(remote.fetch_again(old, &attributes))?;
        let guests = self.fetch_guests(&remote, exploration, &new)?;
        Ok(exploration.refresh(&new, guests)?)
    }

    /// The items that answers name and `snapshot` does not hold, as far as they are still in scope.
    pub(super) fn fetch_guests(
        &self,
        remote: &Remote,
        exploration: &Exploration,
        snapshot: &Snapshot,
    ) -> Result<Vec<Guest>, Error> {
        let named =
            exploration.entries().iter().filter_map(|entry| ItemId::from_id(entry.action.item()?));
        let outside: std::collections::BTreeSet<_> =
            named.filter(|item| !snapshot.items().contains(item.0)).collect();
        if outside.is_empty() || snapshot.provenance().is_whole() {
            return Ok(Vec::new());
        }
        Ok(guests(
            &self.wait(remote.fetch_items(snapshot.provenance(), &Vec::from_iter(outside)))?,
        )?)
    }
}
