//! The reports on values: Horn rules, guesses, and what became of the edits of a worklist.

use serde_json::json;

use crate::analysis::{Batch, Guess, HornRule};
use crate::fca::Thresholds;
use crate::model::{Attribute, ItemId, ItemKey, PropertyId, Snapshot, SnapshotError};
use crate::report::document::{Body, Cell, Report, Table};
use crate::report::fields::{CountFields, GuessFields};
use crate::report::words::{self, Words, counted, number, percent};

impl Report {
    pub fn horn(snapshot: &Snapshot, rules: &[HornRule], thresholds: Thresholds) -> Self {
        let mut report = Self::new(counted(rules.len(), "Horn rule"), snapshot);
        let fields = |own: &HornRule| {
            let (rule, mut fields) =
                (own.rule.written(), json!(CountFields::new(own.counts, true)));
            fields["id"] = rule.id().to_string().into();
            (fields["premise"], fields["conclusion"]) =
                (json!(rule.premise), json!(rule.conclusion));
            (fields["pca_body"], fields["pca_confidence"]) =
                (own.pca_body.into(), own.pca_confidence().into());
            fields["head_coverage"] = own.head_coverage.into();
            fields
        };
        report.fields.insert("rules".into(), rules.iter().map(fields).collect());
        report.fields(
            json!({"kind": "horn", "exact": true, "min_confidence": thresholds.min_confidence}),
        );
        report.note(format!(
            "Counts are pairs of an entity and a value. Rules have a PCA confidence of at least {}, which counts only the pairs for which the conclusion's property is known.",
            percent(Some(thresholds.min_confidence))
        ));
        let measures = |own: &HornRule| {
            vec![
                Cell::Share(Some(own.pca_confidence())),
                Cell::Count(own.counts.supporting),
                Cell::Count(own.pca_body),
                Cell::Share(Some(own.head_coverage)),
            ]
        };
        let for_people = |own: &HornRule| {
            [measures(own), vec![Cell::Text(Words(snapshot).rule(&own.rule.written()))]].concat()
        };
        let for_programs = |own: &HornRule| {
            let rule = own.rule.written();
            let sides = [&rule.premise, &rule.conclusion];
            let ids = sides.map(|side| Cell::Text(Attribute::ids(side).join(", ")));
            let labels = sides.map(|side| Cell::Text(snapshot.labels(side).join(", ")));
            let counts = [Cell::Count(own.counts.refuting), Cell::Share(own.counts.confidence())];
            [&[Cell::Text(rule.id().to_string())][..], &ids, &measures(own), &counts, &labels]
                .concat()
        };
        let columns = &["PCA conf.", "support", "PCA body", "coverage", "rule"];
        report.section(
            "",
            Body::Table(Table { columns, rows: rules.iter().map(for_people).collect() }),
        );
        let columns = &[
            "id",
            "premise",
            "conclusion",
            "pca confidence",
            "supporting",
            "pca body",
            "head coverage",
            "refuting",
            "confidence",
            "premise labels",
            "conclusion labels",
        ];
        report.main_table = Some(Table { columns, rows: rules.iter().map(for_programs).collect() });
        report
    }

    /// Gives a worklist its edits, and says which entries were left out of them.
    pub fn add_edits(&mut self, batch: Batch) {
        self.note(format!("The batch has {}.", counted(batch.edits.len(), "statement")));
        for (cause, count) in batch.omitted {
            self.note(format!("Left out: {} {}.", number(count as u64), words::omission(cause)));
        }
        self.edits = batch.edits;
    }

    pub fn guesses(
        snapshot: &Snapshot,
        item: ItemId,
        property: PropertyId,
        guesses: &[Guess],
    ) -> Result<Self, SnapshotError> {
        let (words, item) = (Words(snapshot), snapshot.item(ItemKey(item.0))?);
        let title =
            format!("Guesses for {} of {item}", words.attribute(&Attribute::plain(property)));
        let (mut report, mut values, mut rows) =
            (Self::new(title, snapshot), Vec::new(), Vec::new());
        for guess in guesses {
            let own = GuessFields::new(snapshot, guess)?;
            let value = words::labelled(own.label.clone(), &own.value);
            rows.push(vec![
                Cell::Share(Some(own.score)),
                Cell::Text(value),
                Cell::Text(own.because.clone()),
            ]);
            values.push(own);
        }
        report.fields(json!({"item": item.id, "property": property, "values": values}));
        report.notes.extend(
            guesses.is_empty().then(|| {
                "There is nothing to offer. Only values that are items are guessed.".into()
            }),
        );
        report.section("", Body::Table(Table { columns: &["score", "value", "because"], rows }));
        Ok(report)
    }
}
