//! The same answers on other data.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use serde::Serialize;

use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Outsider, Record, Suspension};
use super::marks::{Lack, Mark, marks};
use super::seen::{Entries, Listed, Seen, entries};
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
    pub before: Seen,
    /// The items that have gaps now.
    pub after: Snapshot,
    /// The other items that had gaps or are marked as done, as far as they are still in scope.
    pub others: Snapshot,
    /// Whether `after` has them all.
    pub is_all: bool,
}

/// Stores newly fetched data, and says what it changes.
pub fn refresh(
    exploration: &mut Exploration,
    data: &Snapshot,
    outsiders: Vec<Outsider>,
    whole: Option<&WholeScope>,
) -> Result<Refresh, Error> {
    let (old, suspended) = (exploration.journal().data.clone(), exploration.suspended());
    let (mut before, were_refuted) = (listed(exploration, None)?, refuted(exploration));
    before.extend(whole.iter().flat_map(|own| &own.before.entries).cloned().map(Listed::keyed));
    let done = done(exploration, whole.is_some(), &mut before);
    let is_whole = whole.map_or(data.provenance().is_whole(), |own| {
        own.is_all && own.before.covers(&exploration.rules())
    });
    exploration.store(Record::data(data, Some(outsiders))?)?;
    let (after, are_refuted) =
        (listed(exploration, whole.map(|own| &own.after))?, refuted(exploration));
    let mut refresh = Refresh {
        is_whole,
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
    for (name @ (key, lack), own) in &before {
        if related(&before, *key, lack).any(|other| other != lack && lack.covers(other)) {
            continue;
        }
        let (shown, is_done) = (present.source(*key).unwrap_or(&old), done.contains(name));
        let verdict = match related(&after, *key, lack).any(|other| lack.covers(other)) {
            true => Verdict::Missing,
            false => present.verdict(*key, own)?,
        };
        let moved = |departure| own.moved(shown, departure);
        match verdict {
            Verdict::Missing if is_done => refresh.brought_back.push(moved(None)?),
            Verdict::Missing => {}
            Verdict::Left(departure) => refresh.lapsed.push(moved(Some(departure))?),
            Verdict::Fixed => {
                refresh.confirmed += usize::from(is_done);
                refresh.fixed.push(moved(None)?);
            }
        }
    }
    let was_listed = |key: &ItemKey| is_whole || old.items().contains(key.0);
    let is_new = |(key, lack): &(ItemKey, Lack)| {
        was_listed(key)
            && !related(&before, *key, lack).any(|old| old.covers(lack) || lack.covers(old))
    };
    let new = after.iter().filter(|own| is_new(own.0));
    let new = new.map(|(_, own)| own.moved(present.sources[0], None)).collect::<Result<_, _>>()?;
    Ok(Refresh { newly_missing: new, ..refresh })
}

fn listed(exploration: &Exploration, items: Option<&Snapshot>) -> Result<Entries, Error> {
    let (view, mut worklist) = exploration.worklist(items)?;
    Listing { states: Progress::ALL.into(), ..Listing::default() }.apply(&view, &mut worklist)?;
    entries(&view, &worklist)
}

/// The entries that are marked as done. If `adds_outside`, those beyond the data join `entries`.
fn done(
    exploration: &Exploration,
    adds_outside: bool,
    entries: &mut Entries,
) -> BTreeSet<(ItemKey, Lack)> {
    let (journal, mut done) = (exploration.journal(), BTreeSet::new());
    for (id, marks) in marks(journal, &exploration.in_force()) {
        let Some(item @ ItemId(key)) = ItemId::from_id(id) else { continue };
        for Mark { lack, progress, .. } in marks {
            let is_meant = |other: &&Lack| lack.covers(other) || other.covers(&lack);
            let mut meant =
                Vec::from_iter(related(entries, ItemKey(key), &lack).filter(is_meant).cloned());
            if meant.is_empty()
                && progress == Progress::Done
                && adds_outside
                && !journal.data.items().contains(key)
            {
                let label = journal.outsiders.get(id).map_or(id, |own| &own.item.label).into();
                let (attribute, value) =
                    (lack.topic.clone(), lack.value.as_deref().and_then(Value::named));
                entries
                    .extend([Listed { item, label, attribute, value, given: [].into() }.keyed()]);
                meant.push(lack);
            }
            for name in meant.into_iter().map(|lack| (ItemKey(key), lack)) {
                if progress == Progress::Done {
                    done.insert(name)
                } else {
                    done.remove(&name)
                };
            }
        }
    }
    done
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
    fn moved(&self, data: &Snapshot, departure: Option<Departure>) -> Result<Moved, Error> {
        let mut item = Item { label: self.label.clone(), ..data.item(ItemKey(self.item.0))? };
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
        // An item that still has the premise still has the gap. It is unlisted only because the list was cut.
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
