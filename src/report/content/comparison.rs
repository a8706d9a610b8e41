//! The reports that hold rules against data: checked rules, and differences.

use serde_json::json;

use crate::analysis::{Diff, Exceptions, Fate, Mining, RuleChange, RuleSet};
use crate::model::{Remedy, Rule, Snapshot, View};
use crate::report::document::{Body, Cell, Report};
use crate::report::words::{Words, counted, number, percent};

impl Report {
    /// Given rules, counted in a view.
    pub fn rules(view: &View, set: RuleSet, exceptions: Exceptions) -> Self {
        let mut report = Self::new(counted(set.rules.len(), "rule"), view.snapshot());
        report.exceptions = exceptions;
        report.exactness(&set);
        let unseen: Vec<_> =
            view.attributes().iter().filter(|a| !view.snapshot().records(a)).cloned().collect();
        report.notes.extend((!unseen.is_empty()).then(|| {
            format!(
                "No item has {}. Check for a typing error.",
                Words(view.snapshot()).list(&unseen)
            )
        }));
        report.section("", Body::rules(view, set));
        report
    }

    /// Names the rules whose confidence, exceptions aside, is below `threshold`.
    pub fn note_broken(&mut self, broken: &[Rule], threshold: f64) {
        self.title += &format!(" checked, {} broken", broken.len());
        self.note(format!(
            "A rule is broken if its confidence is below {}, exceptions aside.",
            percent(Some(threshold))
        ));
        self.field("broken", broken);
        self.lines(
            "Broken",
            &["rule"],
            broken.iter().map(|rule| self.words().rule(rule)).collect::<Vec<_>>(),
        );
    }

    /// Says what the earlier data was, and how its items and cells differ from those of `view`.
    pub(super) fn compared(&mut self, old: &Snapshot, view: &View, diff: &Diff) {
        let (added, removed) =
            diff.cells.iter().fold((0, 0), |sum, cell| (sum.0 + cell.1, sum.1 + cell.2));
        let exact = old.provenance().is_whole() && view.snapshot().provenance().is_whole();
        self.note(format!("Before: {}", Words(old).provenance().join(" ")));
        if old.provenance().scope != view.snapshot().provenance().scope {
            self.note("The two sides have different scopes, so their counts are not about the same items.");
        }
        self.note(format!(
            "{} added to, and {} removed from, the {} in both; {} entered and {} left.",
            counted(added as usize, "cell"),
            number(removed),
            counted(diff.common as usize, "item"),
            diff.entered.len(),
            diff.left.len()
        ));
        self.note(if exact {
            "Counts cover the whole scope."
        } else {
            "Counts are for samples: an item may enter or leave by chance."
        });
        let cell = |(id, added, removed): &(_, _, _)| json!({"id": id, "added": added, "removed": removed});
        self.fields(json!({
                "compared": view.attributes(), "attributes": Vec::from_iter(diff.cells.iter().map(cell)),
                "common": diff.common, "cells_added": added, "cells_removed": removed, "exact": exact,
                "old_provenance": crate::report::fields::provenance(old),
            }));
    }

    /// What changed from `old` to the data of `view`, with how rules were mined if any were.
    pub fn diff(old: &Snapshot, view: &View, diff: Diff, mining: Option<&Mining>) -> Self {
        let words = Words(view.snapshot());
        let changed = diff.rules.iter().filter(|change| change.fate != Fate::Kept).count();
        let mut report =
            Self::new(format!("{} changed", counted(changed, "rule")), view.snapshot());
        report.compared(old, view, &diff);
        report.note("A rule is gained if only the new rules entail it, and lost if only the old ones do. That also happens when its support crosses the threshold. It rose or fell if its confidence changed beyond chance.");
        if mining.is_some() && diff.rules.iter().all(|change| change.fate != Fate::Kept) {
            report.note(
                Remedy::ListUnchanged.after(
                    "Only the mined rules that changed are listed, the largest change first.",
                ),
            );
        }
        mining.iter().for_each(|mining| report.thresholds(view, mining));
        let row = |change: &RuleChange| {
            let sizes = [&change.fixed, &change.newly_refuting, &change.entered, &change.left]
                .map(|items| Cell::Count(items.len()));
            let shares = change.counts.map(|counts| Cell::Share(counts.confidence()));
            [
                &[Cell::Text(format!("{:?}", change.fate).to_lowercase())],
                &shares[..],
                &[Cell::Text(change.counts.map(|own| number(own.supporting)).join(" to "))],
                &sizes,
                &[Cell::Text(words.rule(&view.rule(&change.rule)))],
            ]
            .concat()
        };
        report.table(
            "Rules, and the items against them",
            &["change", "before", "after", "support", "fixed", "new", "entered", "left", "rule"],
            diff.rules.iter().map(row),
        );
        let row = |(attribute, added, removed): &(_, u64, u64)| {
            vec![Cell::Count(*added), Cell::Count(*removed), Cell::Text(words.attribute(attribute))]
        };
        report.table(
            "Cells of the items in both",
            &["added", "removed", "attribute"],
            diff.cells.iter().map(row),
        );
        report.changes = Some((view.clone(), diff));
        report
    }
}
