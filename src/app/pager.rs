//! What a dialogue keeps of its worklist, so that a page can follow each answer at once.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::details::GapName;
use super::errand::Fetched;
use super::error::Error;

use crate::analysis::{Gap, Grouping, Listing, Progress, Worklist, topic};
use crate::explore::{Answer, Exploration};
use crate::model::{AnswerNumber, Attribute, Item, Snapshot, ValueKind, View};
use crate::report::listed;
use crate::report::words::{self, Words};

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
    /// What to ask a person for, if a value can be approved for it.
    pub wanted: Option<&'static str>,
    /// What stands against the edit.
    pub held: Option<String>,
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

/// The worklist as the rules give it. Answers about single entries are laid over a copy.
pub(super) struct Derived {
    data: Snapshot,
    /// How many answers there were, and those that it rests on.
    count: usize,
    foundation: Vec<AnswerNumber>,
    pub view: View,
    all: Vec<Gap>,
    /// The numbers of reasons and of values that are its own.
    sizes: (usize, usize),
    pub worklist: Worklist,
    /// The latest search, with the keys of its items.
    found: Option<(String, RoaringBitmap)>,
}

impl Derived {
    pub fn new(exploration: &Exploration, items: Option<&Snapshot>) -> Result<Self, Error> {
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
    pub fn follow(&mut self, exploration: &Exploration) -> Result<bool, Error> {
        self.worklist.gaps.clone_from(&self.all);
        self.worklist.reasons.truncate(self.sizes.0);
        self.worklist.values.truncate(self.sizes.1);
        Ok(self.data.is_same(exploration.view().snapshot())
            && self.foundation == exploration.foundation(self.count)
            && exploration.follow(&mut self.view, &mut self.worklist, self.count)?)
    }

    /// For each reason, its number of entries and their attribute.
    pub fn tallies(&self) -> impl Iterator<Item = (&crate::analysis::Reason, usize, &Attribute)> {
        let mut tallies = vec![(0, 0); self.worklist.reasons.len()];
        for run in self.worklist.gaps.chunk_by(|a, b| a.reason == b.reason) {
            let own = &mut tallies[run[0].reason as usize];
            *own = (own.0 + run.len(), run[0].attribute as usize);
        }
        let used = self.worklist.reasons.iter().zip(tallies).filter(|own| own.1.0 > 0);
        used.map(|(reason, (count, m))| (reason, count, &self.view.attributes()[m]))
    }

    /// Leaves the entries that pass `filter`, and counts them in each state.
    pub fn narrow(&mut self, filter: &Filter) -> Result<BTreeMap<Progress, usize>, Error> {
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

    pub fn card(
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
        let property = attribute.property().filter(|_| self.data.holds_entities());
        let kind = property.map(|own| ValueKind::of(&self.data, own));
        let approval = reason.approved.map(words::approval);
        let steps = reason.chain.iter().map(|step| words.clause_of(step, &attribute));
        Ok(GapCard {
            lacks: words.0.label(&attribute),
            topic: words.attribute(&topic(&attribute)),
            given: words.0.labels(&given),
            because: steps.chain(approval).collect(),
            confidence: reason.confidence,
            state: reason.progress(),
            wanted: kind.transpose()?.flatten().map(ValueKind::wanted),
            held: words::obstacle(reason.held),
            approved: reason.approved,
            marked: reason.marked.map(|own| own.1),
            open: item.url.clone().map(|url| url + &anchor.unwrap_or_default()),
            name: GapName {
                item: item.id.clone(),
                pair: attribute.path().and(item.value.clone()),
                attribute,
                given,
                is_held: reason.held.is_some(),
            },
            item,
        })
    }
}

/// What a dialogue keeps between pages.
#[derive(Default)]
pub(super) struct Pager {
    pub fetched: Option<Fetched>,
    pub derived: Option<Derived>,
}

impl Pager {
    pub fn fetched_for(&self, sample: &Snapshot) -> Option<&Fetched> {
        self.fetched.as_ref().filter(|own| own.errand.sample.is_same(sample))
    }

    /// The items from beyond `sample` that the pages are about.
    pub fn items(&self, sample: &Snapshot) -> Option<&Snapshot> {
        Some(&self.fetched_for(sample)?.result.as_ref().ok()?.0)
    }
}
