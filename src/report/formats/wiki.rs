//! What editors paste into Wikidata's tools: QuickStatements and Listeria lists.

use std::io::Write;

use super::markup::Markup;
use super::rows::write_rows;
use crate::analysis::{Edit, Reason, Worklist};
use crate::model::{Attribute, ItemId, Provenance, Remark, Remedy, Scope, Value, View};
use crate::report::document::{Report, Rules};
use crate::report::escape::in_template;
use crate::report::formats::error::WriteError;
use crate::report::words::{counted, inert};
use crate::source::sparql::refuting_query;

/// The most rows and lists of a page that Listeria fills. It does not save one of over 2 MB.
const LISTERIA_ROWS: usize = 3000;
const LISTERIA_LISTS: usize = 60;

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
        let cause = "QuickStatements needs values, and none of the listed entries has one. Approve a value for an entry, or accept a rule such as `P131/P17=?v -> P17=?v`";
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
    let (view, provenance) = (&rules.view, report.snapshot.provenance());
    if rules.set.details.len() < rules.set.rules.len() {
        return Err(WriteError::Unsuitable(
            "a Listeria list needs Wikibase data, and a page of fewer rules".into(),
        ));
    }
    Markup::Wikitext.write_preamble(report, out)?;
    let limit = (LISTERIA_ROWS / rules.set.rules.len().clamp(1, LISTERIA_LISTS)).min(500);
    if let Some(more @ 1..) = rules.set.rules.len().checked_sub(LISTERIA_LISTS) {
        writeln!(
            out,
            "* Left out, so that the page stays small enough: {}.",
            counted(more, "further rule")
        )?;
    }
    for (own, detail) in rules.set.rules.iter().zip(&rules.set.details).take(LISTERIA_LISTS) {
        let rule = view.rule(own);
        Markup::Wikitext.write_heading(&report.words().rule(&rule), out)?;
        // Without a premise or a scope, a query can only name the items themselves.
        let by_name = || {
            let against = view.keys(&view.context().refuting(own)).into_iter().map(ItemId);
            let items = Some(Vec::from_iter(against.take(limit))).filter(|own| !own.is_empty())?;
            let scope = Scope { items: Some(items), ..provenance.scope.clone() };
            refuting_query(
                &Provenance { scope, ..provenance.clone() },
                &rule,
                &report.exceptions.of(&rule),
            )
        };
        let Some(query) = &detail.query.clone().or_else(by_name) else {
            writeln!(out, "No item of this data is against it.")?;
            continue;
        };
        let named = detail
            .query
            .is_none()
            .then_some(" Only those that were against it in this data are looked at.");
        writeln!(out, "Up to {limit} items against it.{}", named.unwrap_or_default())?;
        let columns: std::collections::BTreeSet<_> = rule
            .attributes()
            .flat_map(Attribute::members)
            .filter_map(|a| a.properties().first().copied())
            .collect();
        let columns: String = columns.iter().map(|property| format!(",{property}")).collect();
        writeln!(
            out,
            "{{{{Wikidata list\n|sparql={}\nLIMIT {limit}\n|columns=item,label{columns}\n}}}}\n{{{{Wikidata list end}}}}",
            in_template(query)
        )?;
    }
    Ok(())
}
