//! One page of a dialogue's worklist, with what it can be filtered by.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::dialogue::Dialogue;
use super::errand::{Errand, FETCHED, Fetched};
use super::error::Error;
use super::findings::EntryCard;

use crate::analysis::{Progress, topic};
use crate::explore::{Action, Exploration};
use crate::model::{AnswerNumber, Attribute};
use crate::report::words::number;

use super::pager::{Derived, Filter, GapCard, Pager};

/// The entries of a page.
pub const PAGE_SIZE: usize = 25;

/// The hours that count as one sitting.
const SITTING: i64 = 12;

#[derive(Serialize, JsonSchema)]
pub struct Page {
    pub entries: Vec<GapCard>,
    /// How many pass the filter, and how many of those come before this page.
    pub total: usize,
    pub offset: usize,
    /// How many would pass in each state.
    pub states: BTreeMap<Progress, usize>,
    /// What can be filtered by, each with its label and its number of entries.
    pub properties: Vec<(Attribute, String, usize)>,
    pub rules: Vec<(AnswerNumber, String, usize)>,
    /// The statements that are marked wrong, which are things to check too.
    pub wrong: Vec<EntryCard>,
    /// How many entries were dealt with in this sitting, and the same by kind in words.
    pub handled: usize,
    pub tally: String,
    /// What the list leaves out.
    pub notes: Vec<String>,
}

impl Dialogue {
    /// What has to be fetched before a page can be shown. A failure is tried again only on `retry`.
    pub fn errand(&self, retry: bool) -> Option<Errand> {
        let is_met = |errand: &Errand, Fetched { errand: old, result }: &Fetched| {
            errand.rules.iter().all(|rule| old.rules.contains(rule)) && (result.is_ok() || !retry)
        };
        let errand = Errand::of(self.app(), self.exploration());
        errand
            .filter(|own| !self.pager.fetched_for(&own.sample).is_some_and(|old| is_met(own, old)))
    }

    pub fn take(&mut self, fetched: Fetched) {
        self.pager = Pager { fetched: Some(fetched), derived: None };
    }

    /// The entries from `offset` on, or else the last page.
    pub fn page(&mut self, filter: &Filter, offset: usize) -> Result<Page, Error> {
        self.errand(false).into_iter().for_each(|errand| self.take(errand.run()));
        let kept = self.pager.derived.take();
        let (exploration, words) = (self.exploration(), self.words());
        let fetched = self.pager.fetched_for(words.0);
        let current = kept.map(|mut own| Ok::<_, Error>(own.follow(exploration)?.then_some(own)));
        let mut derived = match current.transpose()?.flatten() {
            Some(derived) => derived,
            None => {
                let mut new = Derived::new(exploration, self.pager.items(words.0))?;
                if let Some(Ok((_, is_all))) = fetched.map(|own| &own.result) {
                    self.app().remember(exploration, &new.view, &new.worklist, *is_all)?;
                }
                new.follow(exploration).map(|_| new)?
            }
        };
        let (mut properties, mut rules) = (BTreeMap::<_, usize>::new(), BTreeMap::new());
        for (reason, count, attribute) in derived.tallies() {
            *properties.entry(topic(attribute)).or_default() += count;
            for (answer, step) in reason.chain.iter().filter_map(|step| Some((step.answer?, step)))
            {
                rules
                    .entry(answer)
                    .or_insert_with(|| (words.sides(&step.rule).join(" → "), 0))
                    .1 += count;
            }
        }
        let states = derived.narrow(filter)?;
        let (gaps, mut holders) = (&derived.worklist.gaps, BTreeMap::new());
        let offset = offset.min(gaps.len().saturating_sub(1) / PAGE_SIZE * PAGE_SIZE);
        let cards =
            gaps[offset..].iter().take(PAGE_SIZE).map(|gap| derived.card(gap, &mut holders));
        let mut wrong = exploration.in_force();
        wrong.retain(|own| matches!(own.action, Action::Wrong { .. }));
        let note = fetched.and_then(|own| match &own.result {
            Ok((_, true)) => None,
            Ok(_) => Some(format!("A rule has over {} items against it, and only those are listed here. A download has all.", number(FETCHED as u64))),
            Err(cause) => Some(format!("Only the sample's gaps are listed: {}.", self.app().worded(cause.clone()))),
        });
        let (handled, tally) = sitting(exploration);
        let page = Page {
            entries: cards.collect::<Result<_, _>>()?,
            total: gaps.len(),
            offset,
            states,
            properties: properties
                .into_iter()
                .map(|(own, count)| (own.clone(), words.attribute(&own), count))
                .collect(),
            rules: rules
                .into_iter()
                .map(|(answer, (words, count))| (answer, words, count))
                .collect(),
            wrong: wrong
                .into_iter()
                .rev()
                .map(|entry| self.entry(entry))
                .collect::<Result<_, _>>()?,
            handled,
            tally,
            notes: Vec::from_iter(note),
        };
        self.pager.derived = Some(derived);
        Ok(page)
    }
}

/// How many entries the latest answers have dealt with, and the same in words.
fn sitting(exploration: &Exploration) -> (usize, String) {
    let since = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(SITTING);
    let mut kinds = ["done", "approved", "not applicable", "with a wrong premise", "put off"]
        .map(|own| (0, own));
    for entry in exploration.in_force().into_iter().filter(|entry| entry.time > since) {
        let kind = match entry.action {
            Action::Done { .. } => 0,
            Action::Value { .. } => 1,
            Action::Exception { .. } => 2,
            Action::Wrong { .. } => 3,
            Action::Later { .. } => 4,
            _ => continue,
        };
        kinds[kind].0 += 1;
    }
    let used = kinds.iter().filter(|own| own.0 > 0).map(|(count, kind)| format!("{count} {kind}"));
    (kinds.iter().map(|own| own.0).sum(), Vec::from_iter(used).join(", "))
}
