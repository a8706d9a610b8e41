//! CSV: the report's first table.

use std::io::Write;

use super::rows::{Names, write_rows};
use crate::analysis::{Diff, Held, Progress, Worklist};
use crate::fca::AttributeSet;
use crate::model::{View, is_formula};
use crate::report::document::{Body, Cell, Report, Rules, Table};
use crate::report::fields::{GuessFields, listed};
use crate::report::formats::error::WriteError;
use crate::report::words::{Words, inert};

fn escape(text: &str) -> String {
    inert(text).replace('"', "\"\"")
}

/// Writes a text field and its comma.
fn text(line: &mut Vec<u8>, text: &str) {
    let guard = if is_formula(text) { "'" } else { "" };
    let quote = if text.contains([',', '"', ';']) { "\"" } else { "" };
    for part in [quote, guard, &escape(text), quote, ","] {
        line.extend_from_slice(part.as_bytes());
    }
}

/// Writes a line of text fields.
pub(super) fn row<'a>(
    out: &mut dyn Write,
    fields: impl IntoIterator<Item = &'a str>,
    separator: u8,
) -> std::io::Result<()> {
    let mut line = Vec::new();
    for field in fields {
        text(&mut line, field);
        line.pop();
        line.push(separator);
    }
    end(&mut line);
    out.write_all(&line)
}

fn set(line: &mut Vec<u8>, names: &Names, set: &AttributeSet) {
    line.push(b'"');
    if set.first().is_some_and(|m| is_formula(names.get(m))) {
        line.push(b'\'');
    }
    names.push(line, set);
    line.extend_from_slice(b"\",");
}

fn count(line: &mut Vec<u8>, count: u64) {
    line.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
    line.push(b',');
}

/// Six decimals at most. The standard formatter would take most of the time of a large report.
fn decimal(line: &mut Vec<u8>, value: Option<f64>) {
    if let Some(value) = value {
        let millionths = (value.abs() * 1e6 + 0.5) as u64;
        line.extend((value < 0.0 && millionths > 0).then_some(b'-'));
        line.extend_from_slice(itoa::Buffer::new().format(millionths / 1_000_000).as_bytes());
        if !millionths.is_multiple_of(1_000_000) {
            line.push(b'.');
            line.extend_from_slice(
                &itoa::Buffer::new().format(1_000_000 + millionths % 1_000_000).as_bytes()[1..],
            );
        }
    }
    line.push(b',');
}

/// Turns the last comma into the end of the line.
fn end(line: &mut Vec<u8>) {
    line.pop();
    line.push(b'\n');
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<(), WriteError> {
    let provenance = [report.preamble(), report.words().fingerprints()].concat().join(" ");
    if let Some((view, diff)) = &report.changes {
        return write_changes(view, diff, &provenance, out);
    }
    let exact = report.fields.get("exact").and_then(|exact| exact.as_bool()).unwrap_or(false);
    match report.sections.first().map(|section| &section.body) {
        Some(Body::Rules(rules)) => write_rules(rules, &provenance, out),
        Some(Body::Worklist(view, worklist)) => {
            write_worklist(view, worklist, exact, &provenance, out)
        }
        Some(body @ Body::Lattice(_)) => write_table(&body.to_table()?, &provenance, out),
        Some(Body::Table(table)) => write_table(table, &provenance, out),
        Some(Body::Code(_)) | None => Ok(()),
    }
}

/// Ends a row. The first carries the provenance, for which a table has no other place.
fn finish(line: &mut Vec<u8>, index: usize, provenance: &str) {
    if index == 0 {
        text(line, provenance)
    } else {
        line.push(b',')
    }
    end(line);
}

fn write_rules(rules: &Rules, provenance: &str, out: &mut dyn Write) -> Result<(), WriteError> {
    let (view, id) = (&rules.view, rules.ids());
    let ids = Names::new(view, ", ", |attribute| escape(&attribute.quoted()));
    let labelled = view.attributes().iter().any(|a| view.snapshot().label(a) != a.to_string());
    let labels = labelled.then(|| Names::new(view, ", ", |a| escape(&view.snapshot().label(a))));
    writeln!(
        out,
        "id,premise,conclusion,supporting,refuting,no_value,confidence,confidence_low,confidence_high,lift,improvement,exact{}{}{},provenance",
        if labelled { ",premise_labels,conclusion_labels" } else { "" },
        if rules.set.details.is_empty() { "" } else { ",examples,link" },
        if rules.set.expected.is_empty() { "" } else { ",expected" }
    )?;
    write_rows(out, rules.set.rules.len(), |line, index| {
        let (rule, measures) = (&rules.set.rules[index], rules.set.measures[index]);
        let (counts, interval) = (measures.counts, measures.counts.interval());
        line.extend_from_slice(&id(index).text());
        line.push(b',');
        set(line, &ids, &rule.premise);
        set(line, &ids, &rule.conclusion);
        [counts.supporting, counts.refuting, counts.no_value]
            .into_iter()
            .for_each(|n| count(line, n));
        for value in [
            counts.confidence(),
            interval.map(|i| i.0),
            interval.map(|i| i.1),
            measures.lift,
            measures.improvement,
        ] {
            decimal(line, value);
        }
        line.extend_from_slice(if rules.set.exact[index] { b"true," } else { b"false," });
        if let Some(labels) = &labels {
            set(line, labels, &rule.premise);
            set(line, labels, &rule.conclusion);
        }
        if let Some(detail) = rules.set.details.get(index) {
            text(
                line,
                &detail.examples.iter().map(|item| item.name()).collect::<Vec<_>>().join(", "),
            );
            text(line, detail.link.as_deref().unwrap_or_default());
        }
        if !rules.set.expected.is_empty() {
            decimal(line, rules.set.expected_refuting(index));
        }
        finish(line, index, provenance);
        Ok(())
    })
}

fn write_changes(
    view: &View,
    diff: &Diff,
    provenance: &str,
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    let ids = Names::new(view, ", ", |attribute| escape(&attribute.quoted()));
    let labels = Names::new(view, ", ", |attribute| escape(&view.snapshot().label(attribute)));
    writeln!(
        out,
        "id,premise,conclusion,change,old_supporting,old_refuting,old_confidence,new_supporting,new_refuting,new_confidence,\
         fixed,newly_refuting,entered,left,premise_labels,conclusion_labels,provenance"
    )?;
    write_rows(out, diff.rules.len(), |line, index| {
        let change = &diff.rules[index];
        let sides = [&change.rule.premise, &change.rule.conclusion];
        text(line, &view.rule(&change.rule).id().to_string());
        sides.iter().for_each(|side| set(line, &ids, side));
        text(line, &format!("{:?}", change.fate).to_lowercase());
        for counts in change.counts {
            count(line, counts.supporting);
            count(line, counts.refuting);
            decimal(line, counts.confidence());
        }
        [&change.fixed, &change.newly_refuting, &change.entered, &change.left]
            .iter()
            .for_each(|items| count(line, items.len()));
        sides.iter().for_each(|side| set(line, &labels, side));
        finish(line, index, provenance);
        Ok(())
    })
}

fn write_worklist(
    view: &View,
    worklist: &Worklist,
    exact: bool,
    provenance: &str,
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    let words = Words(view.snapshot());
    let attributes: Vec<_> =
        view.attributes().iter().map(|a| [a.to_string(), view.snapshot().label(a)]).collect();
    let reasons: Vec<_> = worklist.reasons.iter().map(|reason| words.reason(reason)).collect();
    writeln!(
        out,
        "item,label,url,attribute,attribute_label,because,confidence,exact,value,held,value_label,guess,guess_label,guess_score,state,provenance"
    )?;
    write_rows(out, worklist.gaps.len(), |line, index| {
        let (gap, exact) = (worklist.gaps[index], if exact { "true" } else { "false" });
        let (item, [id, label]) =
            (listed(view, worklist, &gap)?, &attributes[gap.attribute as usize]);
        for field in [
            &item.id,
            &item.label,
            &item.url.unwrap_or_default(),
            id,
            label,
            &reasons[gap.reason as usize],
        ] {
            text(line, field);
        }
        decimal(line, Some(worklist.reason(&gap).confidence));
        text(line, exact);
        let statement = worklist.statement(view, &gap);
        text(line, &statement.map(|(_, value)| value.to_string()).unwrap_or_default());
        text(
            line,
            match worklist.reason(&gap).held {
                Some(Held::Deprecated) => "deprecated",
                Some(Held::OtherValue) => "other value",
                None => "",
            },
        );
        let constant =
            || gap.lacks(view).statement().map(|own| view.snapshot().term(own.1.to_string()));
        text(line, &item.value_label.or_else(constant).unwrap_or_default());
        match GuessFields::of(worklist, &gap)? {
            Some(guess) => {
                [guess.value, guess.label].iter().for_each(|field| text(line, field));
                decimal(line, Some(guess.score));
            }
            None => line.extend_from_slice(b",,,"),
        }
        line.extend_from_slice(match worklist.reason(&gap).progress() {
            Progress::Open => &b"open,"[..],
            Progress::Later => b"later,",
            Progress::Check => b"check,",
            Progress::Done => b"done,",
        });
        finish(line, index, provenance);
        Ok(())
    })
}

fn write_table(table: &Table, provenance: &str, out: &mut dyn Write) -> Result<(), WriteError> {
    writeln!(out, "{},provenance", table.columns.join(",").replace(' ', "_"))?;
    write_rows(out, table.rows.len(), |line, index| {
        for cell in &table.rows[index] {
            match cell {
                Cell::Count(number) => count(line, *number),
                Cell::Share(share) => decimal(line, *share),
                other => text(line, &other.plain()),
            }
        }
        finish(line, index, provenance);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_stay_text_and_numbers_stay_close() {
        let mut line = Vec::new();
        ["=SUM(A1)", " @x", "a,\"b\"", "x\ny"].iter().for_each(|field| text(&mut line, field));
        [Some(0.05), Some(-1.5), Some(3.0), Some(-1e-9), None]
            .into_iter()
            .for_each(|value| decimal(&mut line, value));
        assert_eq!(
            String::from_utf8(line).unwrap(),
            "'=SUM(A1),' @x,\"a,\"\"b\"\"\",x y,0.050000,-1.500000,3,0,,"
        );
    }
}
