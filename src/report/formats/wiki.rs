//! What editors paste into Wikidata's tools: QuickStatements and Listeria lists.

use std::io::Write;

use super::markup::Markup;
use super::rows::write_rows;
use crate::analysis::{Edit, Reason, Worklist};
use crate::model::{Attribute, Remark, Remedy, Value, View};
use crate::report::document::{Report, Rules};
use crate::report::escape::in_template;
use crate::report::formats::error::WriteError;
use crate::report::words::inert;

fn written(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("\"{text}\""),
        Value::Date(date) => date.timestamp().unwrap_or_default(),
        other => other.to_string(),
    }
}

/// A line for each edit, with its reference and an edit summary.
pub(super) fn quickstatements(
    view: &View,
    worklist: &Worklist,
    edits: &[Edit],
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    let is_mined = |reason: &Reason| {
        reason.approved.is_none() && reason.chain.iter().all(|step| step.answer.is_none())
    };
    if worklist.reasons.iter().any(is_mined) {
        let cause = "QuickStatements needs rules that somebody accepted, not mined ones";
        return Err(WriteError::Unsuitable(Remedy::Explore(None).after(cause)));
    }
    if !worklist.gaps.is_empty()
        && worklist.gaps.iter().all(|gap| worklist.statement(view, gap).is_none())
    {
        let cause = "QuickStatements needs values, and no accepted rule gives one, as `P131/P17=?v -> P17=?v` would";
        return Err(WriteError::Unsuitable(Remedy::AskAboutValues.after(cause)));
    }
    let summary = |reason: &Reason| {
        let rules =
            Vec::from_iter(reason.chain.iter().map(|step| step.rule.to_string())).join("; ");
        let how = match (reason.approved, rules.is_empty()) {
            (None, _) => "by the rule ",
            (Some(_), false) => "value chosen by hand, missing by the rule ",
            (Some(_), true) => "value chosen by hand",
        };
        // A column's name could end the comment, or the line.
        format!("implicata: {how}{}", inert(&rules).replace(['*', '|'], " "))
    };
    let summaries = Vec::from_iter(worklist.reasons.iter().map(summary));
    let is_wikidata = view.snapshot().provenance().wikibase.iter().any(|own| own.is_wikidata());
    write_rows(out, edits.len(), |line, index| {
        let Edit { statement: (item, property, value), qualifiers, source, reason } = &edits[index];
        write!(line, "{item}\t{property}\t{}", written(value))?;
        for (qualifier, value) in qualifiers {
            write!(line, "\t{qualifier}\t{}", written(value))?;
        }
        if let Some(source) = source.filter(|_| is_wikidata) {
            write!(line, "\tS{}\t{source}", Remark::INFERENCES[0].0)?;
        }
        Ok(writeln!(line, "\t/* {} */", summaries[*reason])?)
    })
}

/// A list for each rule, which the Listeria bot keeps current.
pub(super) fn listeria(
    report: &Report,
    rules: &Rules,
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    let queries: Vec<_> =
        rules.set.details.iter().filter_map(|detail| detail.query.as_ref()).collect();
    if queries.len() < rules.set.rules.len() {
        return Err(WriteError::Unsuitable(
            "a Listeria list needs a query for each rule: Wikibase data, and a scope or a premise"
                .into(),
        ));
    }
    Markup::Wikitext.write_preamble(report, out)?;
    for (rule, query) in rules.set.rules.iter().map(|rule| rules.view.rule(rule)).zip(queries) {
        Markup::Wikitext.write_heading(&report.words().rule(&rule), out)?;
        let columns: std::collections::BTreeSet<_> = rule
            .attributes()
            .flat_map(Attribute::members)
            .filter_map(|a| a.properties().first().copied())
            .collect();
        let columns: String = columns.iter().map(|property| format!(",{property}")).collect();
        writeln!(
            out,
            "{{{{Wikidata list\n|sparql={}\nLIMIT 1000\n|columns=item,label{columns}\n}}}}\n{{{{Wikidata list end}}}}",
            in_template(query)
        )?;
    }
    Ok(())
}
