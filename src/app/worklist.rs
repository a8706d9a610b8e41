//! Missing statements: by an exploration's accepted rules, or else by mined ones.

use std::collections::BTreeMap;
use std::path::Path;

use super::data::Opened;
use super::errand::Errand;
use super::error::{Error, usage};
use super::files::is_exploration;
use super::rules::add_details;
use super::search::{Mined, Search};
use super::settings::App;
use super::target::Target;
use crate::analysis::{
    Gap, Listing, Mining, Progress, RuleKind, RuleSet, Selection, Worklist, certainty, topic,
};
use crate::explore::{Background, Exploration};
use crate::fca::Implication;
use crate::model::{Message, Remedy, Snapshot, Source, View};
use crate::report::words::number;
use crate::report::{Format, Report};
use crate::source::sparql;

/// The worklist of an exploration.
pub struct Gaps {
    pub view: View,
    /// The entries, up to the limit.
    pub worklist: Worklist,
    /// How many there are without the limit, if known.
    pub total: Option<usize>,
    /// Why the list covers only the sample, if it does.
    pub only_sample: Option<Error>,
    notes: Vec<Message>,
}

/// Fails if the listing asks for the entries of an answer that is no accepted rule.
fn check_answer(exploration: &Exploration, listing: &Listing) -> Result<(), Error> {
    let is_rule = |number| exploration.states().iter().any(|own| own.known.is_accepted(number));
    match listing.rule.filter(|&own| !is_rule(own)) {
        Some(number) => usage(format!(
            "answer {number} is no accepted rule. The exploration's report gives their numbers"
        )),
        None => Ok(()),
    }
}

/// The accepted rules that pass the listing, from which Listeria makes lists of its own.
fn listeria(exploration: &Exploration, listing: &Listing) -> Result<Report, Error> {
    check_answer(exploration, listing)?;
    if listing.among.is_some() || !listing.text.is_empty() {
        return usage(
            "Listeria lists every item against a rule, so it cannot be narrowed to some items. Filter by property or by answer",
        );
    }
    let exceptions = Background::of(exploration).exceptions;
    let (mut names, mut set) = (exploration.view().clone(), RuleSet::default());
    for state in exploration.states() {
        let view = state.view();
        let wanted = view.matching(|own| {
            listing.only.is_empty()
                || listing.only.contains(own)
                || listing.only.contains(&topic(own))
        });
        let rules = state
            .known
            .accepted()
            .filter(|(answer, _)| listing.rule.is_none_or(|own| own == *answer));
        let rules = rules
            .map(|(_, rule)| Implication::new(rule.premise.clone(), &rule.conclusion & &wanted));
        let mut own =
            RuleSet::new(view, rules.filter(|rule| !rule.conclusion.is_empty()).collect());
        add_details(view, &mut own, &exceptions)?;
        set.append(&mut names, own, view)?;
    }
    Ok(Report::rules(&names, set, exceptions))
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
            if listing.only.is_empty() {
                listing.only = selection.named;
            }
            if selection.top.is_some()
                || (Mining { min_confidence: None, ..search.mining }) != Mining::default()
            {
                self.note("An exploration's worklist follows its accepted rules, so the options for mining have no effect.");
            }
            return self.worklist(exploration, &listing, format);
        }
        self.mined_worklist(&data, &selection, &listing, search)
    }

    /// The worklist of plain data, by the rules that a search finds.
    pub fn mined_worklist(
        &self,
        data: &Opened,
        selection: &Selection,
        listing: &Listing,
        search: &Search,
    ) -> Result<Report, Error> {
        let snapshot = data.snapshot();
        if listing.rule.is_some() {
            return usage(
                Remedy::Explore(None).after("only an exploration has answers to filter by"),
            );
        }
        let from_rules = |Mined { view, set, .. }: &mut Mined| {
            let mut surest = Vec::from_iter(0..set.rules.len());
            surest.sort_by_key(|&place| {
                std::cmp::Reverse(certainty(set.measures[place].counts).to_bits())
            });
            set.keep(&surest);
            Worklist::from_rules(view, set)
        };
        let (Mined { view, looked_at, .. }, mut worklist) =
            if search.mining.kind == RuleKind::Values {
                let [mut items, mut pairs] = self.search_values(data, selection, search)?;
                let mut worklist = from_rules(&mut items);
                worklist.add_pairs(&mut items.view, from_rules(&mut pairs), &pairs.view)?;
                worklist.settle(&items.view);
                (items, worklist)
            } else {
                let mut mined = self.search(data, selection, &listing.only, search)?;
                let worklist = from_rules(&mut mined);
                (mined, worklist)
            };
        worklist.hold(&view, view.snapshot(), &BTreeMap::new())?;
        let total = listing.apply(&view, &mut worklist)?;
        let unguessed = self.add_guesses(
            &view,
            &mut worklist,
            view.snapshot(),
            search.include_sensitive,
            false,
        )?;
        let mut report = Report::worklist(
            &view,
            snapshot,
            worklist,
            Some(total),
            snapshot.provenance().is_whole(),
        );
        report.note_mined(&view, &search.mining, &looked_at);
        unguessed.into_iter().for_each(|note| report.note(note));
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
            return listeria(exploration, listing);
        }
        let mut found = self.gaps(exploration, listing)?;
        let batch = (format == Format::Quickstatements)
            .then(|| self.edits(exploration, &found.view, &mut found.worklist));
        let batch = batch.transpose()?;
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
        report.except(Background::of(exploration).exceptions);
        if let Some((batch, notes)) = batch {
            notes.into_iter().for_each(|note| report.note(note));
            report.add_edits(batch);
        }
        Ok(report)
    }

    /// The statements that the accepted rules find missing, in the whole scope unless its endpoint
    /// may not be contacted.
    pub fn gaps(&self, exploration: &Exploration, listing: &Listing) -> Result<Gaps, Error> {
        let snapshot = exploration.view().snapshot();
        check_answer(exploration, listing)?;
        let list = |items: Option<&Snapshot>, is_all: bool, only_sample| {
            let ((view, mut worklist), mut notes) = (exploration.worklist(items)?, Vec::new());
            if let Some(Source::Endpoint { url }) = items.map(|own| &own.provenance().source) {
                notes.push(format!("The gaps were listed by {url}.").into());
                self.remember(exploration, &view, &worklist, is_all)?;
            }
            let is_done = |gap: &&Gap| worklist.reason(gap).progress() == Progress::Done;
            if let done @ 1.. = worklist.gaps.iter().filter(is_done).count()
                && listing.states.is_empty()
            {
                notes.push(
                    Remedy::ListEntries
                        .after(format!("Left out, being marked as done: {}.", number(done as u64))),
                );
            }
            let total = Some(listing.apply(&view, &mut worklist)?).filter(|_| is_all);
            let include_sensitive = exploration.journal().settings.include_sensitive;
            let unguessed =
                self.add_guesses(&view, &mut worklist, snapshot, include_sensitive, true)?;
            notes.extend(unguessed.map(Message::from));
            Ok(Gaps { view, worklist, total, only_sample, notes })
        };
        let Some(errand) = Errand::of(self, exploration) else { return list(None, true, None) };
        let limit = listing.limit.filter(|_| !listing.filters());
        match errand.fetch(limit.map(|limit| limit.saturating_add(exploration.log().len()))) {
            Ok((items, is_all)) => list(Some(&items), is_all, None),
            Err(error @ (Error::Usage(_) | Error::Endpoint(sparql::Error::Offline))) => {
                list(None, true, Some(error))
            }
            // Whoever asks for only some entries is served by the sample's.
            Err(error @ Error::Endpoint(_)) if listing.limit.is_some() => {
                list(None, true, Some(error))
            }
            Err(error) => usage(
                Remedy::ListSampled.after(format!("cannot list the whole scope's gaps: {error}")),
            ),
        }
    }
}
