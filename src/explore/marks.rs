//! The answers about single entries of the worklist: approved values, and what is done or put off.
//! They add no knowledge.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::error::Error;
use super::log::{Action, Entry, Journal};
use super::state::Knowledge;
use crate::analysis::{Gap, Progress, Worklist, topic};
use crate::model::{AnswerNumber, Attribute, Item, ItemId, PropertyId, Value, View};

/// What an entry's item lacks, in one form whichever rule found it. `P17=Q155` and `P17=?v` with
/// the value Q155 are the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lack {
    pub topic: Attribute,
    /// The value as a pair's name gives it.
    pub value: Option<String>,
}

impl Lack {
    pub fn named(attribute: &Attribute, value: Option<&str>) -> Self {
        let constant = attribute.statement().map(|own| own.1.to_string());
        Self { topic: topic(attribute), value: constant.or(value.map(str::to_owned)) }
    }

    pub fn new(attribute: &Attribute, value: Option<Value>) -> Self {
        Self::named(attribute, value.map(|own| own.to_string()).as_deref())
    }

    pub fn of(view: &View, worklist: &Worklist, gap: &Gap) -> Self {
        Self::new(gap.lacks(view), worklist.value(gap).cloned())
    }

    /// Whether an answer about this is about `other` too. Without a value it is about any.
    pub fn covers(&self, other: &Self) -> bool {
        self.topic == other.topic && (self.value.is_none() || self.value == other.value)
    }
}

/// An answer that an entry is done, or put off.
pub struct Mark {
    pub lack: Lack,
    pub progress: Progress,
    pub answer: AnswerNumber,
}

/// The marks that stand, by item and oldest first. Data that is fetched anew ends what was done,
/// since it shows whether the edit is there.
pub fn marks<'a>(journal: &Journal, in_force: &[&'a Entry]) -> HashMap<&'a str, Vec<Mark>> {
    let mut marks = HashMap::<_, Vec<Mark>>::new();
    for entry in in_force {
        let (name, lacks, progress) = match &entry.action {
            Action::Later { item, lacks } => (item, lacks, Progress::Later),
            Action::Done { item, lacks } if Some(entry.number.0) > journal.refreshed_after => {
                (item, lacks, Progress::Done)
            }
            Action::Done { item, lacks } => (item, lacks, Progress::Open),
            _ => continue,
        };
        let (item, value) = Item::split(name);
        let mark = |own| Mark { lack: Lack::named(own, value), progress, answer: entry.number };
        marks.entry(item).or_default().extend(lacks.iter().map(mark));
    }
    marks
}

pub type Approvals = BTreeMap<(ItemId, PropertyId), (AnswerNumber, Value)>;

/// The latest approved value for each item and property.
pub fn approvals(in_force: &[&Entry]) -> Approvals {
    let approval = |entry: &&Entry| match &entry.action {
        Action::Value { item, attribute, value } => {
            Some(((ItemId::from_id(item)?, *attribute), (entry.number, value.clone())))
        }
        _ => None,
    };
    in_force.iter().filter_map(approval).collect()
}

/// What the accepted rules of both tables find missing in one item. Each statement comes once.
pub fn entries_of(
    [items, pairs]: [&Knowledge; 2],
    journal: &Journal,
    id: &str,
) -> Result<BTreeSet<Lack>, Error> {
    let (table, outsiders) = (pairs.view().snapshot(), &journal.outsiders);
    let mut all =
        BTreeSet::from_iter(items.lacking(id, outsiders)?.iter().map(|own| Lack::named(own, None)));
    if let Some(item) = ItemId::from_id(id).filter(|_| pairs.accepted().next().is_some()) {
        let inside = table.pairs_of(item).filter_map(|key| Some(table.pair(key)?.1.to_string()));
        let outside = outsiders.values().filter(|own| own.item.id == id);
        for value in inside.chain(outside.filter_map(|own| own.item.value.clone())) {
            let lacking = pairs.lacking(&Item::join(id, Some(&value)), outsiders)?;
            let statements = lacking.iter().filter(|own| own.path().is_some());
            all.extend(statements.map(|own| Lack::named(own, Some(&value))));
        }
    }
    let valued =
        Vec::from_iter(all.iter().filter(|own| own.value.is_some()).map(|own| own.topic.clone()));
    all.retain(|own| own.value.is_some() || !valued.contains(&own.topic));
    Ok(all)
}

/// How many entries of the data's items are done.
pub fn count_done(
    tables: [&Knowledge; 2],
    journal: &Journal,
    in_force: &[&Entry],
) -> Result<usize, Error> {
    let mut count = 0;
    for (id, marks) in marks(journal, in_force) {
        if marks.iter().any(|own| own.progress == Progress::Done) && journal.data.key(id)?.is_some()
        {
            let latest = |lack| marks.iter().rfind(|own| own.lack.covers(lack));
            let entries = entries_of(tables, journal, id)?;
            count += entries
                .iter()
                .filter_map(latest)
                .filter(|own| own.progress == Progress::Done)
                .count();
        }
    }
    Ok(count)
}
