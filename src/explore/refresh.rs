//! The same answers on other data.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::Serialize;

use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Outsider, Record, Suspension};
use super::marks::{Lack, marks};
use super::state::{Grounds, State};
use crate::analysis::{Listing, Progress, Step};
use crate::fca::Implication;
use crate::model::{Attribute, Column, Item, ItemId, ItemKey, Snapshot, Value};

/// An entry that came to the worklist, or left it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Moved {
    #[serde(flatten)]
    pub item: Item,
    pub attribute: Attribute,
    /// Why it left without being fixed.
    #[serde(flatten)]
    pub departure: Option<Departure>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "cause", content = "premise", rename_all = "snake_case")]
pub enum Departure {
    /// The item was deleted or merged, or is no longer in scope.
    LeftScope,
    /// It now states that it has no value.
    NoValue,
    /// It no longer has these attributes, which the rules started from.
    PremiseGone(Vec<Attribute>),
}

/// What fetching anew changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refresh {
    pub fixed: Vec<Moved>,
    /// How many of those were marked as done.
    pub confirmed: usize,
    /// The entries that were marked as done, and are still missing.
    pub brought_back: Vec<Moved>,
    pub newly_missing: Vec<Moved>,
    /// The entries that left the worklist for another reason.
    pub lapsed: Vec<Moved>,
    /// Whether both worklists are the whole scope's.
    pub is_whole: bool,
    pub suspended: Vec<Suspension>,
    /// The questions that a counterexample no longer refutes, each with that answer.
    pub reopened: Vec<Step>,
    pub entered: u64,
    pub left: u64,
}

/// What an endpoint says about the worklist beyond a sample.
pub struct WholeScope {
    /// The items that had gaps when they were last listed, if they were.
    pub before: Option<Snapshot>,
    /// The items that have gaps now.
    pub after: Snapshot,
    /// The other items that had gaps or are marked as done, as far as they are still in scope.
    pub others: Snapshot,
    /// Whether neither list was cut.
    pub is_all: bool,
}

/// What must be remembered of an entry in order to say what became of it.
struct Listed {
    attribute: Attribute,
    value: Option<Value>,
    given: std::sync::Arc<[Attribute]>,
    is_done: bool,
}

type Entries = BTreeMap<(ItemKey, Lack), Listed>;

/// Stores newly fetched data, and says what it changes.
pub fn refresh(
    exploration: &mut Exploration,
    data: &Snapshot,
    outsiders: Vec<Outsider>,
    whole: Option<&WholeScope>,
) -> Result<Refresh, Error> {
    let (old, suspended) = (exploration.journal().data.clone(), exploration.suspended());
    let listed = whole.and_then(|own| own.before.as_ref());
    let (mut before, were_refuted) = (entries(exploration, listed)?, refuted(exploration));
    if whole.is_some() {
        add_done(exploration, listed.unwrap_or(&old), &mut before);
    }
    exploration.store(Record::data(data, Some(outsiders))?)?;
    let (after, are_refuted) =
        (entries(exploration, whole.map(|own| &own.after))?, refuted(exploration));
    let mut refresh = Refresh {
        is_whole: whole.map_or(data.provenance().is_whole(), |own| own.is_all && listed.is_some()),
        suspended: exploration
            .suspended()
            .into_iter()
            .filter(|own| !suspended.contains(own))
            .collect(),
        reopened: were_refuted.into_iter().filter(|claim| !are_refuted.contains(claim)).collect(),
        entered: data.items().difference_len(old.items()),
        left: old.items().difference_len(data.items()),
        ..Refresh::default()
    };
    let sources = whole.iter().flat_map(|own| [&own.after, &own.others]).chain([data]);
    let mut present = Present { sources: sources.collect(), columns: HashMap::new() };
    for ((key, lack), own) in &before {
        let shown = [present.source(*key), listed, Some(&old)].into_iter().flatten();
        let shown = shown.clone().find(|data| data.items().contains(key.0)).unwrap_or(data);
        let verdict = match related(&after, *key, lack).any(|other| lack.covers(other)) {
            true => Verdict::Missing,
            false => present.verdict(*key, own)?,
        };
        let moved = |departure| own.moved(shown, *key, departure);
        match verdict {
            Verdict::Missing if own.is_done => refresh.brought_back.push(moved(None)?),
            Verdict::Missing => {}
            Verdict::Left(departure) => refresh.lapsed.push(moved(Some(departure))?),
            Verdict::Fixed => {
                refresh.confirmed += usize::from(own.is_done);
                refresh.fixed.push(moved(None)?);
            }
        }
    }
    let was_listed =
        |key: &ItemKey| refresh.is_whole || listed.unwrap_or(&old).items().contains(key.0);
    let is_new = |(key, lack): &(ItemKey, Lack)| {
        was_listed(key)
            && !related(&before, *key, lack).any(|old| old.covers(lack) || lack.covers(old))
    };
    let new = after.iter().filter(|own| is_new(own.0));
    let new = new
        .map(|((key, _), own)| own.moved(present.sources[0], *key, None))
        .collect::<Result<_, _>>()?;
    Ok(Refresh { newly_missing: new, ..refresh })
}

fn entries(exploration: &Exploration, items: Option<&Snapshot>) -> Result<Entries, Error> {
    let (view, mut worklist) = exploration.worklist(items)?;
    Listing { states: Progress::ALL.into(), ..Listing::default() }.apply(&view, &mut worklist)?;
    let given: Vec<std::sync::Arc<[_]>> =
        worklist.reasons.iter().map(|own| own.given().into()).collect();
    let entry = |gap| {
        let lack = Lack::of(&view, &worklist, gap);
        let listed = Listed {
            attribute: gap.lacks(&view).clone(),
            value: gap.value.map(|own| worklist.values[own as usize].clone()),
            given: given[gap.reason as usize].clone(),
            is_done: worklist.reason(gap).progress() == Progress::Done,
        };
        ((view.key(gap.item), lack), listed)
    };
    Ok(worklist.gaps.iter().map(entry).collect())
}

/// Adds what is marked as done for items beyond those that were `listed`.
fn add_done(exploration: &Exploration, listed: &Snapshot, entries: &mut Entries) {
    for (id, marks) in marks(exploration.journal(), &exploration.in_force()) {
        let Some(ItemId(key)) = ItemId::from_id(id).filter(|own| !listed.items().contains(own.0))
        else {
            continue;
        };
        for lack in
            marks.into_iter().filter(|own| own.progress == Progress::Done).map(|own| own.lack)
        {
            let (attribute, value) =
                (lack.topic.clone(), lack.value.as_deref().and_then(Value::named));
            entries.insert(
                (ItemKey(key), lack),
                Listed { attribute, value, given: [].into(), is_done: true },
            );
        }
    }
}

/// What the item lacks of the same property.
fn related<'a>(
    entries: &'a Entries,
    key: ItemKey,
    lack: &'a Lack,
) -> impl Iterator<Item = &'a Lack> {
    let from = entries.range((key, Lack { topic: lack.topic.clone(), value: None })..);
    from.map_while(move |((own, other), _)| {
        (*own == key && other.topic == lack.topic).then_some(other)
    })
}

impl Listed {
    fn moved(
        &self,
        data: &Snapshot,
        key: ItemKey,
        departure: Option<Departure>,
    ) -> Result<Moved, Error> {
        let mut item = data.item(key)?;
        if let Some(value) = &self.value {
            item = item.with_value(data.shown(value)?);
        }
        Ok(Moved { item, attribute: self.attribute.clone(), departure })
    }
}

enum Verdict {
    Fixed,
    Missing,
    Left(Departure),
}

/// The items as they are now.
struct Present<'a> {
    sources: Vec<&'a Snapshot>,
    columns: HashMap<Attribute, Column>,
}

impl<'a> Present<'a> {
    fn source(&self, key: ItemKey) -> Option<&'a Snapshot> {
        self.sources.iter().copied().find(|own| own.items().contains(key.0))
    }

    fn column(&mut self, attribute: &Attribute) -> Result<&Column, Error> {
        if !self.columns.contains_key(attribute) {
            let mut all = Column::default();
            for data in &self.sources {
                let Column { has, no_value } = data.column(attribute)?;
                all = Column { has: all.has | has, no_value: all.no_value | no_value };
            }
            self.columns.insert(attribute.clone(), all);
        }
        Ok(&self.columns[attribute])
    }

    /// What became of an entry that is not listed any more.
    fn verdict(&mut self, key: ItemKey, entry: &Listed) -> Result<Verdict, Error> {
        let Some(data) = self.source(key) else { return Ok(Verdict::Left(Departure::LeftScope)) };
        let is_fixed = match entry.attribute.stated().zip(entry.value.as_ref()) {
            Some((property, value)) => {
                let stated = data.statements(property)?.values_of(&[ItemId(key.0)]);
                stated.into_iter().any(|own| own.1.truthy() == *value)
            }
            None => self.column(&entry.attribute)?.has.contains(key.0),
        };
        if is_fixed {
            return Ok(Verdict::Fixed);
        }
        if self.column(&crate::analysis::topic(&entry.attribute))?.no_value.contains(key.0) {
            return Ok(Verdict::Left(Departure::NoValue));
        }
        let mut gone = Vec::new();
        for attribute in entry.given.iter() {
            gone.extend((!self.column(attribute)?.has.contains(key.0)).then(|| attribute.clone()));
        }
        // With its premise it is only beyond the end of a list that was cut.
        Ok(match gone.is_empty() && !entry.given.is_empty() {
            true => Verdict::Missing,
            false => Verdict::Left(Departure::PremiseGone(gone)),
        })
    }
}

fn refuted(exploration: &Exploration) -> Vec<Step> {
    exploration.states().map(|state| refuted_in(exploration, state)).concat()
}

/// The claims that real counterexamples were given against, and that are refuted now.
fn refuted_in(exploration: &Exploration, state: &State) -> Vec<Step> {
    let (known, view, mut refuted) = (&state.known, state.view(), Vec::new());
    let is_real = |number| {
        exploration
            .log()
            .get(number)
            .is_some_and(|entry| matches!(entry.action, Action::Counterexample { .. }))
    };
    for (answer, claim) in known
        .facts
        .iter()
        .filter(|fact| is_real(fact.number))
        .filter_map(|fact| Some((Some(fact.number), fact.question.as_ref()?)))
    {
        let parts = &claim.conclusion
            - &known.unrefuted(&claim.premise, claim.conclusion.clone(), &mut Grounds::new());
        refuted.extend(parts.iter().map(|m| Step {
            rule: view.rule(&Implication::new(claim.premise.clone(), [m])),
            answer,
        }));
    }
    refuted
}
