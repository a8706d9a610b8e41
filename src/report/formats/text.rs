//! Plain text, for a terminal or a file.

use std::io::Write;

use textwrap::core::display_width;

use super::rows::{Names, write_rows};
use crate::analysis::{Grouping, Reason, Worklist};
use crate::model::{Item, View};
use crate::report::document::{Body, Cell, Report, Rules, Table};
use crate::report::fields::{GuessFields, listed};
use crate::report::formats::error::WriteError;
use crate::report::words::{self, Words, fitted, hanging, number, percent};

pub(super) fn write(
    report: &Report,
    out: &mut dyn Write,
    width: Option<usize>,
) -> Result<(), WriteError> {
    writeln!(out, "{}\n", hanging("", &report.title, width))?;
    for line in &report.preamble() {
        writeln!(out, "{}", hanging("", line, width))?;
    }
    for section in &report.sections {
        if !section.heading.is_empty() {
            write!(out, "\n{}", hanging("", &section.heading, width))?;
        }
        match &section.body {
            Body::Rules(_) | Body::Table(_) if section.body.len() == 0 => {
                writeln!(out, "\n  none")?
            }
            Body::Rules(rules) => write_rules(rules, out, width)?,
            Body::Worklist(view, worklist) => write_worklist(view, worklist, out, width)?,
            Body::Lattice(_) => write_table(&section.body.to_table()?, out, width)?,
            Body::Table(table) => write_table(table, out, width)?,
            Body::Code(code) => {
                let line =
                    |line: &str| line.split('\t').map(words::inert).collect::<Vec<_>>().join("\t");
                writeln!(out, "\n{}", code.lines().map(line).collect::<Vec<_>>().join("\n"))?;
            }
        }
    }
    Ok(())
}

fn write_rules(rules: &Rules, out: &mut dyn Write, width: Option<usize>) -> Result<(), WriteError> {
    let Rules { view, set, .. } = rules;

    let names = Names::new(view, ", ", |attribute| Words(view.snapshot()).in_rule(attribute));
    let widest = |count: fn(&crate::fca::Counts) -> u64, least: usize| {
        number(set.measures.iter().map(|m| count(&m.counts)).max().unwrap_or(0)).len().max(least)
    };
    let (supporting, refuting) =
        (widest(|counts| counts.supporting, 3), widest(|counts| counts.refuting, 7));
    let expected = |text: &str| {
        if set.expected.is_empty() {
            String::new()
        } else {
            format!("{text:>0$}  ", refuting.max(8))
        }
    };
    writeln!(
        out,
        "\n  holds  {:>supporting$}  {:>refuting$}  {}rule",
        "for",
        "against",
        expected("expected")
    )?;
    write_rows(out, set.rules.len(), |line, index| {
        let (rule, counts) = (&set.rules[index], set.measures[index].counts);
        let mut text = if rule.premise.is_empty() { b"(all)".to_vec() } else { Vec::new() };
        names.push(&mut text, &rule.premise);
        text.extend_from_slice(b" -> ");
        names.push(&mut text, &rule.conclusion);
        if let Some(answer) = rules.answers.get(index) {
            write!(text, " [answer {answer}]")?;
        }
        if !set.exact[index] {
            write!(text, " [sample: {}]", words::confidence(counts, false))?;
        }
        let [s, r] = [counts.supporting, counts.refuting].map(number);
        let lead =
            format!("  {:>5}  {s:>supporting$}  {r:>refuting$}  ", percent(counts.confidence()))
                + &expected(
                    &set.expected_refuting(index)
                        .map_or(String::new(), |own| number(own.round() as u64)),
                );
        if let Some(detail) = set.details.get(index).filter(|detail| !detail.examples.is_empty()) {
            write!(
                text,
                "; against: {}",
                detail.examples.iter().map(Item::name).collect::<Vec<_>>().join(", ")
            )?;
        }
        Ok(writeln!(line, "{}", hanging(&lead, &String::from_utf8_lossy(&text), width))?)
    })
}

/// The link comes first, so that a long label never pushes it off the line.
fn item_line(item: &Item) -> String {
    match &item.url {
        Some(url) if item.value.is_some() => {
            let (value, label) =
                (item.value.as_deref().unwrap_or_default(), item.value_label.clone());
            format!(
                "{url:<40}  {} → {}",
                item.label,
                words::labelled(label.unwrap_or_default(), value)
            )
        }
        Some(url) if item.label == item.id => url.clone(),
        Some(url) => format!("{url:<40}  {}", item.label),
        None => item.to_string(),
    }
}

fn write_worklist(
    view: &View,
    worklist: &Worklist,
    out: &mut dyn Write,
    width: Option<usize>,
) -> Result<(), WriteError> {
    let (words, gaps) = (Words(view.snapshot()), &worklist.gaps);
    let because = |reason: &Reason| {
        let holds = format!(" ({} hold{})", percent(Some(reason.confidence)), words.within());
        words.reason(reason) + if reason.approved.is_none() { &holds } else { "" }
    };
    if worklist.by == Some(Grouping::Item) {
        let reasons = Vec::from_iter(
            worklist.reasons.iter().map(|own| hanging("    because ", &because(own), width)),
        );
        return write_rows(out, gaps.len(), |line, index| {
            let (gap, item) = (&gaps[index], listed(view, worklist, &gaps[index])?);
            if index == 0 || gaps[index - 1].item != gap.item {
                writeln!(line, "\n{}", words::inert(&item_line(&view.item(gap.item)?)))?;
            }
            let value =
                item.value_label.zip(item.value).map(|(label, id)| words::labelled(label, &id));
            let value = value
                .or(GuessFields::of(worklist, gap)?.map(|own| own.to_string()))
                .map(|own| format!(" → {own}"));
            let lacks = words.attribute(gap.lacks(view))
                + &value.unwrap_or_default()
                + &words::remark(worklist.reason(gap));
            Ok(writeln!(
                line,
                "{}\n{}",
                hanging("  lacks ", &lacks, width),
                reasons[gap.reason as usize]
            )?)
        });
    }
    write_rows(out, gaps.len(), |line, index| {
        let (gap, reason) = (gaps[index], &worklist.reasons[gaps[index].reason as usize]);
        if index == 0
            || (gaps[index - 1].reason, gaps[index - 1].attribute) != (gap.reason, gap.attribute)
        {
            let attribute = words.attribute(gap.lacks(view)) + &words::remark(reason);
            writeln!(
                line,
                "\n{}\n{}",
                hanging("Missing ", &attribute, width),
                hanging("because ", &because(reason), width)
            )?;
        }
        let guess = GuessFields::of(worklist, &gap)?.map(|guess| format!(" → {guess}"));
        let item = item_line(&listed(view, worklist, &gap)?);
        // A value is what the line is for, so such a line is never cut.
        let width = width.filter(|_| gap.value.is_none() && guess.is_none());
        let item = item + &guess.unwrap_or_default();
        let item = width.map_or_else(
            || words::inert(&item).into_owned(),
            |width| fitted(&item, width.max(60) - 2),
        );
        Ok(writeln!(line, "  {}", item.trim_end())?)
    })
}

fn write_table(table: &Table, out: &mut dyn Write, width: Option<usize>) -> Result<(), WriteError> {
    let render = |cell: &Cell| match cell {
        Cell::Item(item) => {
            item.url.clone().unwrap_or_else(|| words::inert(&item.to_string()).into_owned())
        }
        other => words::inert(&other.plain()).into_owned(),
    };
    let header = table.columns.iter().map(|&name| name.to_owned()).collect();
    let rows: Vec<Vec<String>> = [header]
        .into_iter()
        .chain(table.rows.iter().map(|row| row.iter().map(render).collect()))
        .collect();
    let widest =
        |column: usize| rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<_> = (0..table.columns.len()).map(widest).collect();
    writeln!(out)?;
    for row in rows.iter().skip(usize::from(table.columns.len() == 1)) {
        let Some((last, others)) = row.split_last() else { continue };
        let mut lead = String::from("  ");
        for ((text, &width), cell) in others.iter().zip(&widths).zip(&table.rows[0]) {
            lead += &match cell {
                Cell::Count(_) | Cell::Share(_) => format!("{text:>width$}  "),
                _ => fitted(text, width) + "  ",
            };
        }
        writeln!(out, "{}", hanging(&lead, last, width))?;
    }
    Ok(())
}
