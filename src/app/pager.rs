//! A worklist to work in: a page of it at a time, which follows each answer at once.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::details::GapName;
use super::dialogue::Dialogue;
use super::error::Error;
use super::findings::EntryCard;
use super::worklist::Errand;
use crate::analysis::{Gap, Grouping, Listing, Progress, Worklist, topic};
use crate::explore::{Action, Answer, Exploration};
use crate::model::{AnswerNumber, Attribute, Item, Message, Snapshot, View};
use crate::report::listed;
use crate::report::words::{self, Words, number};

/// The entries of a page.
pub const PAGE_SIZE: usize = 25;
/// The most items against one rule that are fetched for a page. More would take hours.
pub(super) const FETCHED: usize = 50_000;
/// The hours that count as one sitting.
const SITTING: i64 = 12;

/// Which entries to show, and how to group them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Filter {
    /// Without one it is all of them.
    pub state: Option<Progress>,
    pub property: Option<Attribute>,
    /// The answer that accepted a rule.
    pub rule: Option<AnswerNumber>,
    pub text: String,
    pub by: Option<Grouping>,
}

impl Filter {
    pub fn listing(&self) -> Listing {
        Listing {
            states: self.state.map_or(Progress::ALL.into(), |own| vec![own]),
            only: Vec::from_iter(self.property.clone()),
            rule: self.rule,
            text: self.text.clone(),
            by: self.by,
            ..Listing::default()
        }
    }
}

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

/// One entry, with all that a person needs in order to act on it.
#[derive(Clone, Serialize, JsonSchema)]
pub struct GapCard {
    #[serde(flatten)]
    pub item: Item,
    /// It names the entry when its details are asked for.
    pub name: GapName,
    /// The attribute in words, and what the entry is grouped under by property.
    pub lacks: String,
    pub topic: String,
    /// The attributes that the reason starts from, in words.
    pub given: Vec<String>,
    /// The whole reason, a step at a time.
    pub because: Vec<String>,
    pub confidence: f64,
    pub state: Progress,
    /// Whether a value can be approved for it.
    pub takes_value: bool,
    /// What stands against the edit, or nothing.
    pub held: &'static str,
    /// The answers that approved its value, and that marked it.
    pub approved: Option<AnswerNumber>,
    pub marked: Option<AnswerNumber>,
    /// The item's page, at the property if the item has it, or else at the premise.
    pub open: Option<String>,
}

impl GapCard {
    fn fields(&self) -> (String, Option<String>, Option<Vec<String>>) {
        (self.item.id.clone(), self.item.value.clone(), Some(vec![self.name.attribute.to_string()]))
    }

    pub fn done(&self) -> Answer {
        let (item, value, lacks) = self.fields();
        Answer::Done { item, value, lacks }
    }

    pub fn later(&self) -> Answer {
        let (item, value, lacks) = self.fields();
        Answer::Later { item, value, lacks }
    }

    pub fn exception(&self) -> Answer {
        let (item, _, lacks) = self.fields();
        Answer::Exception { item, value: self.name.pair.clone(), lacks }
    }

    pub fn wrong(&self, has: Vec<String>) -> Answer {
        Answer::Wrong { item: self.item.id.clone(), value: self.name.pair.clone(), has: Some(has) }
    }
}

/// What an errand brought: the items with gaps and whether they are all, or why there are none.
pub struct Fetched {
    errand: Errand,
    result: Result<(Snapshot, bool), Message>,
}

impl Errand {
    pub fn run(self) -> Fetched {
        let result = self.fetch(Some(FETCHED)).map_err(|error| Message::from(&error));
        Fetched { errand: self, result }
    }
}

/// The worklist as the rules give it. Answers about single entries are laid over a copy.
struct Derived {
    data: Snapshot,
    /// How many answers there were, and those that it rests on.
    count: usize,
    foundation: Vec<AnswerNumber>,
    view: View,
    all: Vec<Gap>,
    /// The numbers of reasons and of values that are its own.
    sizes: (usize, usize),
    worklist: Worklist,
    /// The latest search, with the keys of its items.
    found: Option<(String, RoaringBitmap)>,
}

impl Derived {
    fn new(exploration: &Exploration, items: Option<&Snapshot>) -> Result<Self, Error> {
        let (data, count) = (exploration.view().snapshot().clone(), exploration.log().len());
        let (view, mut worklist) = exploration.derive_worklist(items)?;
        worklist.hold(&view, &data, &BTreeMap::new())?;
        Listing::default().apply(&view, &mut worklist)?;
        let (all, sizes) = (worklist.gaps.clone(), (worklist.reasons.len(), worklist.values.len()));
        Ok(Self {
            data,
            count,
            foundation: exploration.foundation(count),
            view,
            all,
            sizes,
            worklist,
            found: None,
        })
    }

    /// Brings `worklist` up to date, unless it has to be derived again.
    fn follow(&mut self, exploration: &Exploration) -> Result<bool, Error> {
        self.worklist.gaps.clone_from(&self.all);
        self.worklist.reasons.truncate(self.sizes.0);
        self.worklist.values.truncate(self.sizes.1);
        Ok(self.data.is_same(exploration.view().snapshot())
            && self.foundation == exploration.foundation(self.count)
            && exploration.follow(&mut self.view, &mut self.worklist, self.count)?)
    }

    /// For each reason, its number of entries and their attribute.
    fn tallies(&self) -> impl Iterator<Item = (&crate::analysis::Reason, usize, &Attribute)> {
        let mut tallies = vec![(0, 0); self.worklist.reasons.len()];
        for run in self.worklist.gaps.chunk_by(|a, b| a.reason == b.reason) {
            let own = &mut tallies[run[0].reason as usize];
            *own = (own.0 + run.len(), run[0].attribute as usize);
        }
        let used = self.worklist.reasons.iter().zip(tallies).filter(|own| own.1.0 > 0);
        used.map(|(reason, (count, m))| (reason, count, &self.view.attributes()[m]))
    }

    /// Leaves the entries that pass `filter`, and counts them in each state.
    fn narrow(&mut self, filter: &Filter) -> Result<BTreeMap<Progress, usize>, Error> {
        let mut listing = Filter { state: None, by: None, ..filter.clone() }.listing();
        let text = std::mem::take(&mut listing.text);
        if !text.trim().is_empty() {
            let keys = match self.found.take().filter(|own| own.0 == text) {
                Some(found) => found.1,
                None => self.view.snapshot().items_named(&text)?,
            };
            listing.among = Some(self.found.insert((text, keys)).1.clone());
        }
        listing.apply(&self.view, &mut self.worklist)?;
        let mut states = BTreeMap::from(Progress::ALL.map(|own| (own, 0)));
        self.tallies()
            .for_each(|(reason, count, _)| *states.entry(reason.progress()).or_default() += count);
        let rest = Filter { state: filter.state, by: filter.by, ..Filter::default() };
        rest.listing().apply(&self.view, &mut self.worklist)?;
        Ok(states)
    }

    fn card(
        &self,
        gap: &Gap,
        holders: &mut BTreeMap<Attribute, RoaringBitmap>,
    ) -> Result<GapCard, Error> {
        let (view, words, reason) = (&self.view, Words(&self.data), self.worklist.reason(gap));
        let (mut item, attribute, given) =
            (listed(view, &self.worklist, gap)?, gap.lacks(view).clone(), reason.given());
        if let Some(label) =
            item.value_label.as_mut().filter(|own| Some(&**own) == item.value.as_ref())
        {
            *label = self.data.term(label.clone());
        }
        let mut anchor = None;
        for property in
            [&attribute].into_iter().chain(&given).filter_map(super::details::own_property)
        {
            let plain = Attribute::plain(property);
            if !holders.contains_key(&plain) {
                holders.insert(plain.clone(), view.snapshot().column(&plain)?.has);
            }
            anchor = anchor
                .or(holders[&plain].contains(view.key(gap.item).0).then(|| format!("#{property}")));
        }
        let approval = reason.approved.map(words::approval);
        let steps = reason.chain.iter().map(|step| words.clause_of(step, &attribute));
        Ok(GapCard {
            lacks: words.0.label(&attribute),
            topic: words.attribute(&topic(&attribute)),
            given: words.0.labels(&given),
            because: steps.chain(approval).collect(),
            confidence: reason.confidence,
            state: reason.progress(),
            takes_value: self.data.holds_entities()
                && attribute.property().is_some_and(|own| {
                    self.data
                        .datatype(own)
                        .is_none_or(|kind| ["Item", "ExternalId", "String"].contains(&kind))
                }),
            held: words::obstacle(reason.held),
            approved: reason.approved,
            marked: reason.marked.map(|own| own.1),
            open: item.url.clone().map(|url| url + &anchor.unwrap_or_default()),
            name: GapName {
                item: item.id.clone(),
                pair: attribute.path().and(item.value.clone()),
                attribute,
                given,
            },
            item,
        })
    }
}

/// What a dialogue keeps between pages.
#[derive(Default)]
pub(super) struct Pager {
    fetched: Option<Fetched>,
    derived: Option<Derived>,
}

impl Pager {
    fn fetched_for(&self, sample: &Snapshot) -> Option<&Fetched> {
        self.fetched.as_ref().filter(|own| own.errand.sample.is_same(sample))
    }

    /// The items from beyond `sample` that the pages are about.
    pub fn items(&self, sample: &Snapshot) -> Option<&Snapshot> {
        Some(&self.fetched_for(sample)?.result.as_ref().ok()?.0)
    }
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
