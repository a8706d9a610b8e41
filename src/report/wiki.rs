//! What editors paste into Wikidata's tools: QuickStatements, Listeria lists and constraints.

use std::io::Write;

use super::markup::Markup;
use super::model::{Report, Rules, WriteError};
use super::rows::write_rows;
use super::words::{Words, and};
use crate::analysis::{Gap, Worklist};
use crate::model::{Attribute, ItemId, Rule, View};

/// A query as a template's parameter, where bars and doubled braces would end it.
fn in_template(query: &str) -> String {
    // The second pass catches what the first leaves of a run of three.
    let spaced = |text: String| {
        text.replace("{{", "{ {").replace("}}", "} }").replace("[[", "[ [").replace("~~", "~ ~")
    };
    spaced(spaced(query.to_owned())).replace('|', "{{!}}")
}

/// A line for each missing statement whose value an accepted rule gives.
pub(super) fn quickstatements(
    view: &View,
    worklist: &Worklist,
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    if worklist.reasons.iter().any(|reason| reason.chain.iter().all(|step| step.answer.is_none())) {
        let remedy = "QuickStatements needs rules that somebody accepted, not mined ones. Use `implicata explore` first";
        return Err(WriteError::Unsuitable(remedy.into()));
    }
    let has_value =
        |gap: &Gap| matches!(view.attributes()[gap.attribute as usize], Attribute::Value(..));
    if !worklist.gaps.is_empty() && !worklist.gaps.iter().any(has_value) {
        let remedy = "QuickStatements needs values, and no accepted rule concludes one, as `P131 -> P17=Q155` would. Use another format, such as csv";
        return Err(WriteError::Unsuitable(remedy.into()));
    }
    write_rows(out, worklist.gaps.len(), |line, index| {
        let gap = worklist.gaps[index];
        if let Some((property, value)) = view.attributes()[gap.attribute as usize].statement()
            && let Some(item) = view.entity(gap.object as usize)?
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
        Markup::Wikitext.write_heading(&Words(report.snapshot).rule(&rule), out)?;
        let columns: std::collections::BTreeSet<_> =
            rule.attributes().filter_map(|a| a.properties().first().copied()).collect();
        let columns: String = columns.iter().map(|property| format!(",{property}")).collect();
        writeln!(
            out,
            "{{{{Wikidata list\n|sparql={}\nLIMIT 1000\n|columns=item,label{columns}\n}}}}\n{{{{Wikidata list end}}}}",
            in_template(query)
        )?;
    }
    Ok(())
}

/// The qualifiers of an item-requires-statement constraint.
pub(super) fn constraint_qualifiers(
    required: &Attribute,
    exceptions: &[ItemId],
) -> Vec<(&'static str, String)> {
    let property =
        required.properties().into_iter().map(|property| ("P2306", property.to_string()));
    let value = required.item().map(|value| ("P2305", value.to_string()));
    property.chain(value).chain(exceptions.iter().map(|item| ("P2303", item.to_string()))).collect()
}

/// The template for a rule that no standard constraint can state.
pub(super) fn complex_constraint(rule: &str, scope: &str, query: &str) -> String {
    let [label, scope] = [rule, scope].map(|text| Markup::Wikitext.text(text));
    format!(
        "{{{{Complex constraint\n|label={label}\n|description=Among {scope}, these break the rule.\n|sparql={}\n}}}}",
        in_template(query)
    )
}

/// A section for the property's talk page.
pub(super) fn talk_page(
    words: Words,
    rule: &Rule,
    scope: &str,
    facts: &[String],
    query: &str,
) -> String {
    let linked = |attribute: &Attribute| match attribute {
        Attribute::Property(property) => format!("{{{{P|{}}}}}", property.0),
        Attribute::Value(property, value) => {
            format!("{{{{P|{}}}}}: {{{{Q|{}}}}}", property.0, value.0)
        }
        other => Markup::Wikitext.text(&words.attribute(other)),
    };
    let [premise, conclusion] =
        [&rule.premise, &rule.conclusion].map(|side| and(side.iter().map(linked)));
    let rule = if premise.is_empty() {
        format!("each should have {conclusion}")
    } else {
        format!("whatever has {premise} should also have {conclusion}")
    };
    let scope = Markup::Wikitext.text(scope);
    let facts: String =
        facts.iter().map(|fact| format!("* {}\n", Markup::Wikitext.text(fact))).collect();
    format!(
        "== Proposed constraint ==\nI propose this rule for all {scope}: {rule}.\n{facts}{{{{SPARQL|query={}\n}}}}\n~~~~",
        in_template(query)
    )
}
