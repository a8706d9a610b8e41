//! Following given rules through time: who breaks each now, and what that was before.

use std::collections::{BTreeMap, BTreeSet};

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::diff::{Fate, RuleChange};
use super::numeric::gain;
use super::rules::Exceptions;
use crate::fca::{Counts, Implication};
use crate::model::{Item, ItemId, Position, Rule, Snapshot, SnapshotError, View};

/// One rule in one state of the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub counts: Counts,
    /// The names of the items or pairs that break it.
    pub against: BTreeSet<String>,
}

/// One run of a history, with the counts of each rule by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Night {
    pub time: jiff::Timestamp,
    pub counts: BTreeMap<String, Counts>,
}

fn item(name: &str) -> Option<u32> {
    ItemId::from_id(Item::split(name).0).map(|own| own.0)
}

impl Standing {
    /// `data` must hold entities.
    pub fn of(data: &Snapshot, rule: &Rule) -> Result<Self, SnapshotError> {
        let (view, own) = View::of_rule(data, rule)?;
        let name = |object| {
            let key = view.key(Position::new(object));
            let pair = view.snapshot().pair(key).map(|(item, value)| format!("{item} {value}"));
            pair.unwrap_or_else(|| ItemId(key.0).to_string())
        };
        let against = view.context().refuting(&own).iter().map(name).collect();
        Ok(Self { counts: view.context().counts(&own), against })
    }

    pub fn items(&self) -> impl Iterator<Item = ItemId> {
        self.against.iter().filter_map(|name| item(name)).map(ItemId)
    }
}

/// The data as it is now, for comparing `rules` with an earlier state.
pub struct Present<'a> {
    /// It has the attributes of all rules.
    pub view: &'a View,
    pub rules: usize,
    pub exceptions: &'a Exceptions,
    /// The items of the earlier state, if they are known.
    pub earlier: Option<&'a RoaringBitmap>,
}

impl Present<'_> {
    /// What became of a rule. An item counts if any of its pairs does.
    pub fn change(
        &self,
        implication: Implication,
        [before, now]: [&Standing; 2],
    ) -> Result<RuleChange, SnapshotError> {
        let (data, rule) = (self.view.snapshot(), self.view.rule(&implication));
        let (table, own) = View::of_rule(data, &rule)?;
        let (applying, counts) =
            (table.context().extent(&own.premise), [before.counts, now.counts]);
        let is_significant = gain(counts.map(|own| [own.supporting, own.refuting]))
            > (self.rules as f64 / 0.05).ln();
        let fate = match counts[1].confidence() > counts[0].confidence() {
            _ if !is_significant => Fate::Kept,
            true => Fate::Rose,
            false => Fate::Fell,
        };
        let [mut fixed, mut premise_gone, mut newly_refuting, mut entered, mut left] =
            <[RoaringBitmap; 5]>::default();
        for name in before.against.symmetric_difference(&now.against) {
            let Some(key) = item(name).filter(|_| !self.exceptions.excuses(name, &rule)) else {
                continue;
            };
            if now.against.contains(name) {
                let is_new = self.earlier.is_some_and(|items| !items.contains(key));
                if is_new { &mut entered } else { &mut newly_refuting }.insert(key);
            } else if !data.items().contains(key) {
                left.insert(key);
            } else {
                fixed.insert(key);
                let applies = table.find(name)?.is_some_and(|own| applying.contains(own.index()));
                premise_gone.extend((!applies).then_some(key));
            }
        }
        let unexcused = before
            .against
            .intersection(&now.against)
            .filter(|name| !self.exceptions.excuses(name, &rule));
        let still_refuting = unexcused.filter_map(|name| item(name)).collect();
        Ok(RuleChange {
            rule: implication,
            still_refuting,
            fate,
            is_significant,
            counts,
            fixed,
            premise_gone,
            newly_refuting,
            entered,
            left,
        })
    }
}
