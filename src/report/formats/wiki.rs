//! What editors paste into Wikidata's tools: QuickStatements and Listeria lists.

use std::io::Write;

use super::markup::Markup;
use super::rows::write_rows;
use crate::analysis::{Gap, Worklist};
use crate::model::{Attribute, Remedy, View};
use crate::report::document::{Report, Rules};
use crate::report::escape::in_template;
use crate::report::formats::error::WriteError;

/// A line for each missing statement whose value an accepted rule gives.
pub(super) fn quickstatements(
    view: &View,
    worklist: &Worklist,
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    if worklist.reasons.iter().any(|reason| reason.chain.iter().all(|step| step.answer.is_none())) {
        let cause = "QuickStatements needs rules that somebody accepted, not mined ones";
        return Err(WriteError::Unsuitable(Remedy::Explore(None).after(cause)));
    }
    let has_value = |gap: &Gap| matches!(gap.lacks(view), Attribute::Value(..));
    if !worklist.gaps.is_empty() && !worklist.gaps.iter().any(has_value) {
        let remedy = "QuickStatements needs values, and no accepted rule concludes one, as `P131 -> P17=Q155` would. Use another format, such as csv";
        return Err(WriteError::Unsuitable(remedy.into()));
    }
    write_rows(out, worklist.gaps.len(), |line, index| {
        let gap = worklist.gaps[index];
        if let Some((property, value)) = gap.lacks(view).statement()
            && let Some(item) = view.entity(gap.item)?
            && worklist.reason(&gap).held.is_none()
        {
            writeln!(line, "{item}\t{property}\t{value}")?;
        }
        Ok(())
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
