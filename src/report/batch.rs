//! The reports of unattended runs: checked rules, differences, suggestions and constraint proposals.

use serde_json::json;

use super::model::{Body, Cell, Report, Rules, Table};
use super::words::{self, Words, counted, number, percent};
use crate::analysis::{Diff, Exceptions, Fate, Mining, RuleChange, RuleSet, Suggestion};
use crate::model::{Rule, Snapshot, View};

impl<'a> Report<'a> {
    /// Given rules, counted in a view.
    pub fn rules(view: &'a View, set: &'a RuleSet, exceptions: Exceptions) -> Self {
        let mut report =
            Self { exceptions, ..Self::new(counted(set.rules.len(), "rule"), view.snapshot()) };
        report.exactness(set);
        report.note_queries(set);
        let unseen: Vec<_> =
            view.attributes().iter().filter(|a| !view.snapshot().records(a)).cloned().collect();
        report.notes.extend((!unseen.is_empty()).then(|| {
            format!(
                "No item has {}. Check for a typing error.",
                Words(view.snapshot()).list(&unseen)
            )
        }));
        report.section("", Body::Rules(Rules { key: "rules", view, set, answers: &[] }));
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
            broken.iter().map(|rule| Words(self.snapshot).rule(rule)).collect::<Vec<_>>(),
        );
    }

    /// What changed from `old` to the data of `view`, with how rules were mined if any were.
    pub fn diff(old: &Snapshot, view: &'a View, diff: &'a Diff, mining: Option<&Mining>) -> Self {
        let words = Words(view.snapshot());
        let (added, removed) =
            diff.cells.iter().fold((0, 0), |sum, cell| (sum.0 + cell.1, sum.1 + cell.2));
        let [gained, lost] = [Fate::Gained, Fate::Lost]
            .map(|fate| diff.rules.iter().filter(|change| change.fate == fate).count());
        let mut report =
            Self::new(format!("{} gained, {lost} lost", counted(gained, "rule")), view.snapshot());
        let exact = old.provenance().is_whole() && view.snapshot().provenance().is_whole();
        report.note(format!("Before: {}", Words(old).provenance().join(" ")));
        report.note(format!(
            "{} added to, and {} removed from, the {} in both; {} entered and {} left.",
            counted(added as usize, "cell"),
            number(removed),
            counted(diff.common as usize, "item"),
            diff.entered.len(),
            diff.left.len()
        ));
        report.note("A rule is gained if only the new rules entail it, and lost if only the old ones do, whatever its confidence.");
        report.note(format!(
            "Rules of both sides range over {}.",
            words::and(view.attributes().iter().map(ToString::to_string))
        ));
        report.field("compared", view.attributes());
        mining.iter().for_each(|mining| report.thresholds(view, mining));
        report.note(if exact {
            "Counts cover the whole scope."
        } else {
            "Counts are for samples: an item may enter or leave by chance."
        });
        report.changes = Some((view, diff));
        report.field(
            "attributes",
            diff.cells
                .iter()
                .map(|(id, added, removed)| json!({"id": id, "added": added, "removed": removed}))
                .collect::<Vec<_>>(),
        );
        report.fields(json!({
            "common": diff.common, "cells_added": added, "cells_removed": removed,
            "exact": exact, "old_provenance": super::json::provenance(old),
        }));
        let row = |change: &RuleChange| {
            let sizes = [&change.fixed, &change.newly_refuting, &change.entered, &change.left]
                .map(|items| Cell::Count(items.len()));
            let shares = change.counts.map(|counts| Cell::Share(counts.confidence()));
            [
                &[Cell::Text(format!("{:?}", change.fate).to_lowercase())],
                &shares[..],
                &sizes,
                &[Cell::Text(words.rule(&view.rule(&change.rule)))],
            ]
            .concat()
        };
        report.table(
            "Rules, and the items against them",
            &["change", "before", "after", "fixed", "new", "entered", "left", "rule"],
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
        report
    }

    /// What `subject` probably lacks, as learnt from so many `items`.
    pub fn suggestions(
        snapshot: &'a Snapshot,
        subject: &str,
        suggestions: &[Suggestion],
        items: usize,
        include_sensitive: bool,
    ) -> Self {
        let (words, mut report) =
            (Words(snapshot), Self::new(format!("Suggestions for {subject}"), snapshot));
        let because = |suggestion: &Suggestion| {
            let rule = suggestion.rule.as_ref().map_or(
                "It is frequent in the data".into(),
                |(premise, both, all)| {
                    format!(
                        "{} of {} with {} have it",
                        number((*both).into()),
                        counted(*all as usize, words.noun()),
                        words.attribute(premise)
                    )
                },
            );
            suggestion.like.iter().fold(rule, |rule, item| {
                format!("{rule}, and so does the similar {}", words::item(item))
            })
        };
        let entry = |s: &Suggestion| json!({"attribute": s.attribute, "label": snapshot.label(&s.attribute), "score": s.score, "because": because(s)});
        report.field("suggestions", suggestions.iter().map(entry).collect::<Vec<_>>());
        report.notes.extend(
            ((items as u64) < snapshot.items().len())
                .then(|| format!("Learnt from a uniform sample of {}.", counted(items, "item"))),
        );
        report.notes.extend((!include_sensitive).then(|| {
            "Sensitive personal properties are not suggested. --include-sensitive lifts that."
                .into()
        }));
        let row = |s: &Suggestion| {
            vec![
                Cell::Share(Some(s.score.into())),
                Cell::Text(format!("{}: {}", words.attribute(&s.attribute), because(s))),
            ]
        };
        report.section(
            "",
            Body::Table(Table {
                columns: &["score", "suggestion"],
                rows: suggestions.iter().map(row).collect(),
            }),
        );
        report
    }
}
