//! The reports on values: Horn rules, what a rule predicts, and guesses.

use serde_json::{Value, json};

use crate::analysis::{Basis, Guess, HornRule, Predictions};
use crate::fca::{Counts, Thresholds};
use crate::model::{
    Attribute, Hop, ItemId, ItemKey, PropertyId, Route, Snapshot, SnapshotError, ValueRule,
};
use crate::report::document::{Body, Cell, Report, Table};
use crate::report::fields::CountFields;
use crate::report::words::{Words, counted, number, percent};

impl Words<'_> {
    fn hop(self, hop: Hop) -> String {
        let attribute = if hop.is_inverse { Attribute::Incoming } else { Attribute::Property };
        self.0.label(&attribute(hop.property))
    }

    fn route(self, route: Route) -> String {
        match route {
            Route::One(hop) => self.hop(hop),
            Route::Chain(first, second) => format!("{} / {}", self.hop(first), self.hop(second)),
            Route::Both(one, other) => format!("{} and {}", self.hop(one), self.hop(other)),
        }
    }

    fn value_rule(self, rule: ValueRule) -> String {
        format!("{} -> {}", self.route(rule.premise), self.hop(Hop::forward(rule.conclusion)))
    }

    fn basis(self, guess: &Guess) -> Result<String, SnapshotError> {
        let Counts { supporting, refuting, .. } = guess.counts;
        let share = format!("{} of {}", number(supporting), number(supporting + refuting));
        Ok(match guess.basis {
            Basis::Route(route) => {
                format!("{} leads to it, and is right in {share} known cases", self.route(route))
            }
            Basis::Peers(hop, None) => {
                format!("{share} known cases with {} have it", self.hop(hop))
            }
            Basis::Peers(hop, Some(shared)) => {
                format!(
                    "{share} known cases with {}: {} have it",
                    self.hop(hop),
                    self.0.item(ItemKey(shared.0))?
                )
            }
            Basis::Frequency => format!("{share} known cases have it"),
        })
    }
}

fn rule_fields(rule: ValueRule, counts: Counts) -> Value {
    let (written, mut fields) = (rule.written(), json!(CountFields::new(counts, true)));
    fields["id"] = written.id().to_string().into();
    (fields["premise"], fields["conclusion"]) = (json!(written.premise), json!(written.conclusion));
    fields
}

impl Report {
    pub fn horn(snapshot: &Snapshot, rules: &[HornRule], thresholds: Thresholds) -> Self {
        let mut report = Self::new(counted(rules.len(), "Horn rule"), snapshot);
        let fields = |own: &HornRule| {
            let mut fields = rule_fields(own.rule, own.counts);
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
        let row = |own: &HornRule| {
            vec![
                Cell::Share(Some(own.pca_confidence())),
                Cell::Count(own.counts.supporting),
                Cell::Count(own.pca_body),
                Cell::Count(own.counts.refuting),
                Cell::Share(Some(own.head_coverage)),
                Cell::Text(own.rule.premise.ids().join(", ")),
                Cell::Text(format!("{}=?v", own.rule.conclusion)),
                Cell::Text(Words(snapshot).value_rule(own.rule)),
            ]
        };
        let columns = &[
            "pca confidence",
            "supporting",
            "pca body",
            "refuting",
            "head coverage",
            "premise",
            "conclusion",
            "labels",
        ];
        report.section("", Body::Table(Table { columns, rows: rules.iter().map(row).collect() }));
        report
    }

    pub fn predictions(
        snapshot: &Snapshot,
        predictions: &Predictions,
    ) -> Result<Self, SnapshotError> {
        let Predictions { rule, counts, missing } = predictions;
        let title = format!("{} ({})", Words(snapshot).value_rule(*rule), rule.written());
        let (mut report, mut examples, mut rows) =
            (Self::new(title, snapshot), Vec::new(), Vec::new());
        for (item, value) in missing {
            let [item, value] = [snapshot.item(ItemKey(item.0))?, snapshot.item(ItemKey(value.0))?];
            examples.push(json!({"item": item.id, "label": item.label, "url": item.url, "value": value.id, "value_label": value.label}));
            let labels = format!("{}: {}", item.label, value.label);
            rows.push(vec![
                Cell::Item(item),
                Cell::Text(rule.conclusion.to_string()),
                Cell::Text(value.id),
                Cell::Text(labels),
            ]);
        }
        report.fields(rule_fields(*rule, *counts));
        report.field("examples", examples);
        report.note("Counts are pairs of an item and another entity. Nobody has confirmed these statements, and the premise may be what is wrong.");
        let [supporting, refuting, no_value] =
            [counts.supporting, counts.refuting, counts.no_value].map(number);
        let heading = format!(
            "{supporting} supporting, {refuting} refuting, {no_value} with no value: confidence {}. Predicted ({} of {refuting})",
            percent(counts.confidence()),
            number(rows.len() as u64)
        );
        report.section(
            heading,
            Body::Table(Table { columns: &["item", "property", "value", "labels"], rows }),
        );
        Ok(report)
    }

    pub fn guesses(
        snapshot: &Snapshot,
        item: ItemId,
        property: PropertyId,
        guesses: &[Guess],
    ) -> Result<Self, SnapshotError> {
        let (words, item) = (Words(snapshot), snapshot.item(ItemKey(item.0))?);
        let title =
            format!("Guesses for {} of {item}", words.attribute(&Attribute::Property(property)));
        let (mut report, mut values, mut rows) =
            (Self::new(title, snapshot), Vec::new(), Vec::new());
        for guess in guesses {
            let (value, because) = (snapshot.item(ItemKey(guess.value.0))?, words.basis(guess)?);
            values.push(json!({"value": value.id, "label": value.label, "score": guess.score, "because": because}));
            rows.push(vec![
                Cell::Share(Some(guess.score)),
                Cell::Text(value.to_string()),
                Cell::Text(because),
            ]);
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
