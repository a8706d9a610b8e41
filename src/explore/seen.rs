//! The entries that have been on a worklist since its data was fetched. A sample's file holds only
//! some of them, and a refresh has to account for all.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::error::Error;
use super::marks::Lack;
use crate::analysis::{Gap, Worklist};
use crate::model::{Attribute, ItemId, ItemKey, Rule, Value, View};

/// What must be remembered of an entry in order to say what became of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub item: ItemId,
    pub label: String,
    pub attribute: Attribute,
    pub value: Option<Value>,
    /// The attributes that its reason starts from.
    pub given: Vec<Attribute>,
}

pub type Entries = BTreeMap<(ItemKey, Lack), Listed>;

impl Listed {
    pub(super) fn keyed(self) -> ((ItemKey, Lack), Self) {
        ((ItemKey(self.item.0), Lack::new(&self.attribute, self.value.clone())), self)
    }
}

/// The entries of a worklist about entities. An approved value is left out, since any value fixes
/// its entry.
pub(super) fn entries(view: &View, worklist: &Worklist) -> Result<Entries, Error> {
    let given = Vec::from_iter(worklist.reasons.iter().map(|own| own.given()));
    let entry = |gap: &Gap| {
        let value = worklist.value(gap).filter(|_| worklist.reason(gap).approved.is_none());
        let listed = Listed {
            item: ItemId(view.key(gap.item).0),
            label: view.item(gap.item)?.label,
            attribute: gap.lacks(view).clone(),
            value: value.cloned(),
            given: given[gap.reason as usize].clone(),
        };
        Ok(listed.keyed())
    };
    worklist.gaps.iter().map(entry).collect()
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Seen {
    pub entries: Vec<Listed>,
    /// The ids of the rules whose entries have all been seen.
    rules: BTreeSet<String>,
}

impl Seen {
    /// Adds a worklist that has every entry of `rules`. Returns whether anything was new.
    pub fn add(&mut self, view: &View, worklist: &Worklist, rules: &[Rule]) -> Result<bool, Error> {
        let (mut new, before) = (entries(view, worklist)?, (self.entries.len(), self.rules.len()));
        self.entries.iter().for_each(|own| _ = new.remove(&own.clone().keyed().0));
        self.entries.extend(new.into_values());
        self.rules.extend(rules.iter().map(|rule| rule.id().to_string()));
        Ok(before != (self.entries.len(), self.rules.len()))
    }

    pub fn covers(&self, rules: &[Rule]) -> bool {
        rules.iter().all(|rule| self.rules.contains(&rule.id().to_string()))
    }
}
