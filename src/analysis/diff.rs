//! What changed between two snapshots of entities: items, cells and rules.

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::numeric::gain;
use crate::fca::{Counts, Implication, Implications};
use crate::model::{Attribute, Snapshot, SnapshotError, View};

/// What became of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// Only the new rules entail it, and its confidence has not fallen beyond chance.
    Gained,
    /// Only the old rules entail it, and its confidence has not risen beyond chance.
    Lost,
    /// Its confidence has changed beyond chance.
    Rose,
    Fell,
    Kept,
}

/// One rule on both snapshots. Items are given by their keys.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleChange {
    pub rule: Implication,
    pub fate: Fate,
    /// Whether its counts differ by more than chance would make them.
    pub is_significant: bool,
    /// Its old and new counts.
    pub counts: [Counts; 2],
    /// The items in both that refuted it and no longer do.
    pub fixed: RoaringBitmap,
    /// Those of them that have lost its premise, rather than gained its conclusion.
    pub premise_gone: RoaringBitmap,
    /// The items in both that refute it only now.
    pub newly_refuting: RoaringBitmap,
    /// The items that refute it in both.
    pub still_refuting: RoaringBitmap,
    /// The new items that refute it.
    pub entered: RoaringBitmap,
    /// The items that refuted it and are gone.
    pub left: RoaringBitmap,
}

/// The differences between two snapshots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff {
    /// How many items are in both.
    pub common: u64,
    /// The items only in the new one.
    pub entered: RoaringBitmap,
    /// The items only in the old one.
    pub left: RoaringBitmap,
    /// For each attribute that changed, the cells added to and removed from the items in both.
    pub cells: Vec<(Attribute, u64, u64)>,
    /// The rules of either side, the largest change first.
    pub rules: Vec<RuleChange>,
}

impl Diff {
    /// Whether both snapshots show who has `attribute`. A plain property that one does not record
    /// is one that none of its items has, but a richer attribute may not have been asked for.
    pub fn can_compare(snapshots: [&Snapshot; 2], attribute: &Attribute) -> bool {
        snapshots
            .iter()
            .all(|s| attribute.property().is_some() || s.records(attribute) || s.is_type(attribute))
    }

    /// Compares two views of the same attributes, each with its rules. It lists those that `is_wanted`
    /// accepts, given their fate and whether the change is beyond chance.
    pub fn new(
        views: [&View; 2],
        rules: [&[Implication]; 2],
        is_wanted: impl Fn(&Implication, Fate, bool) -> bool + Sync,
    ) -> Result<Self, SnapshotError> {
        let [old, new] = views.map(View::snapshot);
        let common = old.items() & new.items();
        let theories = rules.map(|rules| rules.iter().cloned().collect::<Implications>());
        let mut seen = hashbrown::HashSet::new();
        let threshold = ((rules[0].len() + rules[1].len()) as f64 / 0.05).ln();
        let change = |rule: &Implication| {
            let counts = views.map(|view| view.context().counts(rule));
            let has_moved = gain(counts.map(|own| [own.supporting, own.refuting])) > threshold;
            let (has_risen, applying) = (
                counts[1].confidence() > counts[0].confidence(),
                counts.map(|own| own.supporting + own.refuting),
            );
            let fate = match theories
                .each_ref()
                .map(|theory| rule.conclusion.is_subset(&theory.closure(&rule.premise)))
            {
                [false, _] if has_risen || !has_moved => Fate::Gained,
                [_, false] if !has_risen || !has_moved => Fate::Lost,
                _ if !has_moved => Fate::Kept,
                _ if has_risen => Fate::Rose,
                _ => Fate::Fell,
            };
            // A rule also comes or goes with its premise.
            let is_new = || {
                gain([0, 1].map(|side| {
                    [applying[side], views[side].context().objects() as u64 - applying[side]]
                })) > threshold
            };
            let is_significant = has_moved || fate != Fate::Kept && is_new();
            is_wanted(rule, fate, is_significant).then_some(())?;
            let [before, after] = views.map(|view| view.keys(&view.context().refuting(rule)));
            let fixed = (&before - &after) & &common;
            Some(RuleChange {
                rule: rule.clone(),
                fate,
                is_significant,
                counts,
                premise_gone: &fixed - views[1].keys(&views[1].context().extent(&rule.premise)),
                fixed,
                newly_refuting: (&after - &before) & &common,
                still_refuting: &after & &before,
                entered: after - &common,
                left: before - &common,
            })
        };
        let all: Vec<_> =
            rules[1].iter().chain(rules[0]).filter(|&rule| seen.insert(rule)).collect();
        let mut rules: Vec<_> = all.into_par_iter().filter_map(change).collect();
        let size = |change: &RuleChange| match change.counts.map(|own| own.confidence()) {
            [Some(before), Some(after)] => (after - before).abs(),
            _ => 0.0,
        };
        rules.sort_by(|a, b| {
            b.is_significant.cmp(&a.is_significant).then(size(b).total_cmp(&size(a)))
        });
        Self::with_rules([old, new], rules)
    }

    /// The differences in items and cells, beside those of `rules`.
    pub fn with_rules(
        [old, new]: [&Snapshot; 2],
        rules: Vec<RuleChange>,
    ) -> Result<Self, SnapshotError> {
        let common = old.items() & new.items();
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
