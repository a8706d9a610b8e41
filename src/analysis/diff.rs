//! What changed between two snapshots of entities: items, cells and rules.

use rayon::prelude::*;
use roaring::RoaringBitmap;

use crate::fca::{Counts, Implication, Implications};
use crate::model::{Attribute, Snapshot, SnapshotError, View};

/// Whether a rule follows from the rules of each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// From the new ones only.
    Gained,
    /// From the old ones only.
    Lost,
    /// From both.
    Kept,
}

/// One rule on both snapshots. Items are given by their keys.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleChange {
    pub rule: Implication,
    /// Which side's rules entail it.
    pub fate: Fate,
    /// Its old and new counts.
    pub counts: [Counts; 2],
    /// The items in both that refuted it and no longer do.
    pub fixed: RoaringBitmap,
    /// The items in both that refute it only now.
    pub newly_refuting: RoaringBitmap,
    /// The new items that refute it.
    pub entered: RoaringBitmap,
    /// The items that refuted it and are gone.
    pub left: RoaringBitmap,
}

/// The differences between two snapshots.
#[derive(Clone, Debug, PartialEq)]
pub struct Diff {
    /// How many items are in both.
    pub common: u64,
    /// The items only in the new one.
    pub entered: RoaringBitmap,
    /// The items only in the old one.
    pub left: RoaringBitmap,
    /// For each attribute that changed, the cells added to and removed from the items in both.
    pub cells: Vec<(Attribute, u64, u64)>,
    /// The rules of either side.
    pub rules: Vec<RuleChange>,
}

impl Diff {
    /// Whether both snapshots show who has `attribute`. A plain property that one does not record
    /// is one that none of its items has, but a richer attribute may not have been asked for.
    pub fn can_compare(snapshots: [&Snapshot; 2], attribute: &Attribute) -> bool {
        snapshots.iter().all(|s| {
            matches!(attribute, Attribute::Property(_))
                || s.records(attribute)
                || s.is_type(attribute)
        })
    }

    /// Compares two views of the same attributes, each with its rules.
    pub fn new(views: [&View; 2], rules: [&[Implication]; 2]) -> Result<Self, SnapshotError> {
        let [old, new] = views.map(View::snapshot);
        let common = old.items() & new.items();
        let theories = rules.map(|rules| rules.iter().cloned().collect::<Implications>());
        let mut seen = hashbrown::HashSet::new();
        let change = |rule: &Implication| {
            let [before, after] = views.map(|view| view.keys(&view.context().refuting(rule)));
            RuleChange {
                rule: rule.clone(),
                fate: match theories
                    .each_ref()
                    .map(|theory| rule.conclusion.is_subset(&theory.closure(&rule.premise)))
                {
                    [false, _] => Fate::Gained,
                    [_, false] => Fate::Lost,
                    _ => Fate::Kept,
                },
                counts: views.map(|view| view.context().counts(rule)),
                fixed: (&before - &after) & &common,
                newly_refuting: (&after - &before) & &common,
                entered: after - &common,
                left: before - &common,
            }
        };
        let all: Vec<_> =
            rules[1].iter().chain(rules[0]).filter(|&rule| seen.insert(rule)).collect();
        let mut rules: Vec<_> = all.into_par_iter().map(change).collect();
        rules.sort_by_key(|change| change.fate);
        let cells = changed_cells(old, new, &common)?;
        Ok(Self {
            common: common.len(),
            entered: new.items() - &common,
            left: old.items() - &common,
            cells,
            rules,
        })
    }
}

fn changed_cells(
    old: &Snapshot,
    new: &Snapshot,
    common: &RoaringBitmap,
) -> Result<Vec<(Attribute, u64, u64)>, SnapshotError> {
    let comparable = |a: &&Attribute| Diff::can_compare([old, new], a) && !new.is_type(a);
    let attributes: std::collections::BTreeSet<_> =
        old.attributes().chain(new.attributes()).filter(comparable).collect();
    let mut cells = Vec::new();
    for attribute in attributes {
        let [before, after] =
            [old.column(attribute)?.has & common, new.column(attribute)?.has & common];
        cells.extend((before != after).then(|| {
            (attribute.clone(), after.difference_len(&before), before.difference_len(&after))
        }));
    }
    cells.sort_by_key(|&(_, added, removed)| std::cmp::Reverse(added + removed));
    Ok(cells)
}
