//! The report on what an item probably lacks.

use serde_json::json;

use crate::analysis::Suggestion;
use crate::model::{Remedy, Snapshot};
use crate::report::document::{Body, Cell, Report, Table};
use crate::report::words::{Words, counted, number};

impl Report {
    /// What `subject` probably lacks, as learnt from so many `items`.
    pub fn suggestions(
        snapshot: &Snapshot,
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
            suggestion
                .like
                .iter()
                .fold(rule, |rule, item| format!("{rule}, and so does the similar {item}"))
        };
        let entry = |s: &Suggestion| json!({"attribute": s.attribute, "label": snapshot.label(&s.attribute), "score": s.score, "because": because(s)});
        report.field("suggestions", suggestions.iter().map(entry).collect::<Vec<_>>());
        report.notes.extend(
            ((items as u64) < snapshot.items().len())
                .then(|| format!("Learnt from a uniform sample of {}.", counted(items, "item"))),
        );
        if !include_sensitive {
            report.note(
                Remedy::IncludeSensitive.after("Sensitive personal properties are not suggested."),
            );
        }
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
