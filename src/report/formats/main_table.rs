//! A report's first table, with the columns that programs get: as CSV, or as a data frame.

use serde_json::json;

use super::error::WriteError;
use super::rows::Names;
use crate::analysis::{Diff, Worklist};
use crate::fca::AttributeSet;
use crate::model::View;
use crate::report::document::{Body, Cell, Report, Rules, Table};
use crate::report::fields::{GuessFields, listed};
use crate::report::words::Words;

/// Takes the fields of a row, one after another.
pub(super) trait Row {
    /// An attribute's id or label, as [`Self::set`] needs it.
    fn name(text: &str) -> String;
    fn text(&mut self, text: &str);
    fn set(&mut self, names: &Names, set: &AttributeSet);
    fn count(&mut self, count: u64);
    fn decimal(&mut self, value: Option<f64>);
    fn flag(&mut self, is_set: bool);
}

pub(super) trait Sink {
    type Row: Row;

    /// Takes a table whose `columns` have commas between them.
    fn fill(
        &mut self,
        columns: &str,
        rows: usize,
        row: impl Fn(&mut Self::Row, usize) -> Result<(), WriteError> + Sync,
    ) -> Result<(), WriteError>;
}

pub(super) fn pour(report: &Report, sink: &mut impl Sink) -> Result<(), WriteError> {
    if let Some((view, diff)) = &report.changes {
        return changes(view, diff, sink);
    }
    if let Some(table) = &report.main_table {
        return cells(table, sink);
    }
    let exact = report.fields.get("exact").and_then(|exact| exact.as_bool()).unwrap_or(false);
    match report.sections.first().map(|section| &section.body) {
        Some(Body::Rules(own)) => rules(own, sink),
        Some(Body::Worklist(view, own)) => worklist(view, own, exact, sink),
        Some(body @ Body::Lattice(_)) => cells(&body.to_table()?, sink),
        Some(Body::Table(table)) => cells(table, sink),
        Some(Body::Code(_)) | None => Ok(()),
    }
}

/// The ids and the labels of a view's attributes.
fn names<R: Row>(view: &View) -> [Names; 2] {
    [
        Names::new(view, ", ", |own| R::name(&own.quoted())),
        Names::new(view, ", ", |own| R::name(&view.snapshot().label(own))),
    ]
}

fn rules<S: Sink>(rules: &Rules, sink: &mut S) -> Result<(), WriteError> {
    let (Rules { view, set, .. }, id) = (rules, rules.ids());
    let [ids, labels] = names::<S::Row>(view);
    let is_labelled =
        view.attributes().iter().any(|own| view.snapshot().label(own) != own.to_string());
    let columns = format!(
        "id,premise,conclusion,supporting,refuting,no_value,confidence,confidence_low,confidence_high,lift,improvement,exact{}{}{}",
        if is_labelled { ",premise_labels,conclusion_labels" } else { "" },
        if set.details.is_empty() { "" } else { ",examples,link" },
        if set.expected.is_empty() { "" } else { ",expected" }
    );
    sink.fill(&columns, set.rules.len(), |row, index| {
        let (rule, measures) = (&set.rules[index], set.measures[index]);
        let (counts, (low, high)) = (measures.counts, measures.counts.interval().unzip());
        row.text(&String::from_utf8_lossy(&id(index).text()));
        row.set(&ids, &rule.premise);
        row.set(&ids, &rule.conclusion);
        [counts.supporting, counts.refuting, counts.no_value]
            .into_iter()
            .for_each(|own| row.count(own));
        [counts.confidence(), low, high, measures.lift, measures.improvement]
            .into_iter()
            .for_each(|own| row.decimal(own));
        row.flag(set.exact[index]);
        if is_labelled {
            row.set(&labels, &rule.premise);
            row.set(&labels, &rule.conclusion);
        }
        if let Some(detail) = set.details.get(index) {
            row.text(&Vec::from_iter(detail.examples.iter().map(|item| item.name())).join(", "));
            row.text(detail.link.as_deref().unwrap_or_default());
        }
        if !set.expected.is_empty() {
            row.decimal(set.expected_refuting(index));
        }
        Ok(())
    })
}

fn changes<S: Sink>(view: &View, diff: &Diff, sink: &mut S) -> Result<(), WriteError> {
    let [ids, labels] = names::<S::Row>(view);
    let columns = "id,premise,conclusion,change,old_supporting,old_refuting,old_confidence,new_supporting,new_refuting,new_confidence,\
                   fixed,newly_refuting,entered,left,premise_labels,conclusion_labels,premise_gone";
    sink.fill(columns, diff.rules.len(), |row, index| {
        let change = &diff.rules[index];
        let sides = [&change.rule.premise, &change.rule.conclusion];
        row.text(&view.rule(&change.rule).id().to_string());
        sides.iter().for_each(|side| row.set(&ids, side));
        row.text(&format!("{:?}", change.fate).to_lowercase());
        for counts in change.counts {
            row.count(counts.supporting);
            row.count(counts.refuting);
            row.decimal(counts.confidence());
        }
        [&change.fixed, &change.newly_refuting, &change.entered, &change.left]
            .iter()
            .for_each(|items| row.count(items.len()));
        sides.iter().for_each(|side| row.set(&labels, side));
        row.count(change.premise_gone.len());
        Ok(())
    })
}

fn worklist(
    view: &View,
    worklist: &Worklist,
    exact: bool,
    sink: &mut impl Sink,
) -> Result<(), WriteError> {
    let data = view.snapshot();
    let attributes =
        Vec::from_iter(view.attributes().iter().map(|own| [own.to_string(), data.label(own)]));
    let reasons = Vec::from_iter(worklist.reasons.iter().map(|reason| Words(data).reason(reason)));
    // A state and a cause for holding go by the names that JSON gives them.
    let codes = Vec::from_iter(worklist.reasons.iter().map(|reason| {
        [json!(reason.held), json!(reason.progress())]
            .map(|code| code.as_str().unwrap_or_default().to_owned())
    }));
    let columns = "item,label,url,attribute,attribute_label,because,confidence,exact,value,held,value_label,guess,guess_label,guess_score,state";
    sink.fill(columns, worklist.gaps.len(), |row, index| {
        let gap = worklist.gaps[index];
        let (item, [id, label], reason) = (
            listed(view, worklist, &gap)?,
            &attributes[gap.attribute as usize],
            worklist.reason(&gap),
        );
        for field in [
            &item.id,
            &item.label,
            &item.url.unwrap_or_default(),
            id,
            label,
            &reasons[gap.reason as usize],
        ] {
            row.text(field);
        }
        row.decimal(Some(reason.confidence));
        row.flag(exact);
        row.text(
            &worklist.statement(view, &gap).map(|(_, value)| value.to_string()).unwrap_or_default(),
        );
        row.text(&codes[gap.reason as usize][0]);
        let constant = || gap.lacks(view).statement().map(|own| data.term(own.1.to_string()));
        row.text(&item.value_label.or_else(constant).unwrap_or_default());
        let guess = GuessFields::of(worklist, &gap)?;
        row.text(guess.as_ref().map_or("", |own| &own.value));
        row.text(guess.as_ref().map_or("", |own| &own.label));
        row.decimal(guess.map(|own| own.score));
        row.text(&codes[gap.reason as usize][1]);
        Ok(())
    })
}

fn cells(table: &Table, sink: &mut impl Sink) -> Result<(), WriteError> {
    sink.fill(&table.columns.join(",").replace(' ', "_"), table.rows.len(), |row, index| {
        for cell in &table.rows[index] {
            match cell {
                Cell::Count(number) => row.count(*number),
                Cell::Share(share) | Cell::Estimate(share) => row.decimal(*share),
                other => row.text(&other.plain()),
            }
        }
        Ok(())
    })
}
