//! One HTML file that needs nothing beside it, and reads well without its script.

mod plot;

use std::io::Write;

use super::rows::write_rows;
use crate::report::document::Span;
use crate::report::document::{Body, Cell, Report, Rules};
use crate::report::escape::{html as text, safe_url};
use crate::report::formats::error::WriteError;
use crate::report::words::{Words, number, percent};

/// The colours of every page, light and dark.
pub const PALETTE: &str = include_str!("palette.css");

/// Rows beyond these start hidden, so that a long table opens at once. The script agrees.
const PAGE: usize = 100;

fn span((content, url): Span) -> String {
    safe_url(url)
        .map_or_else(|| text(&content), |url| format!(r#"<a href="{url}">{}</a>"#, text(&content)))
}

/// Writes the report with up to `limit` rows of each table.
pub(super) fn write(report: &Report, limit: usize, out: &mut dyn Write) -> Result<(), WriteError> {
    let title = text(&report.title);
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title} · implicata</title>
<style>{PALETTE}{}</style>
<noscript><style>tr[hidden] {{ display: table-row !important }}</style></noscript>
<main>
<header><p class="brand">implicata</p><h1>{title}</h1>"#,
        include_str!("report.css")
    )?;
    report.preamble().iter().try_for_each(|line| writeln!(out, "<p>{}</p>", text(line)))?;
    writeln!(out, "</header>")?;
    if let Some(Body::Rules(rules)) = report.sections.first().map(|section| &section.body) {
        write_overview(rules, out)?;
    }
    if !report.trends.is_empty() {
        writeln!(out, r#"<h2>Items against each rule</h2><div class="overview trends">"#)?;
        report.trends.iter().try_for_each(|trend| plot::write_trend(trend, out))?;
        writeln!(out, "</div>")?;
    }
    for section in &report.sections {
        if let Body::Lattice(diagram) = &section.body {
            writeln!(out, r#"<figure tabindex="0">"#)?;
            super::lattice::svg::write(diagram, &[], true, out)?;
            writeln!(out, "</figure>")?;
        }
        let usual = if matches!(section.body, Body::Rules(_)) { "Rules" } else { "Entries" };
        writeln!(
            out,
            "<section><h2>{}</h2>",
            text(if section.heading.is_empty() { usual } else { &section.heading })
        )?;
        match &section.body {
            Body::Code(code) => {
                writeln!(out, "<pre>{}</pre>", code.replace('&', "&amp;").replace('<', "&lt;"))?
            }
            body if body.len() == 0 => writeln!(out, "<p>None.</p>")?,
            body => write_table(body, limit, out)?,
        }
        writeln!(out, "</section>")?;
    }
    Ok(writeln!(
        out,
        "</main>\n<script type=\"module\">{}</script>\n</html>",
        include_str!("report.js")
    )?)
}

/// The headline numbers, the plot, and how many items have each attribute.
fn write_overview(rules: &Rules, out: &mut dyn Write) -> Result<(), WriteError> {
    let (view, measures) = (&rules.view, &rules.set.measures);
    let (context, words) = (view.context(), Words(view.snapshot()));
    let unbroken = measures.iter().filter(|measures| measures.counts.refuting == 0).count();
    write!(out, r#"<dl class="figures">"#)?;
    for (name, count) in [
        ("items", context.objects()),
        ("attributes", context.attributes()),
        ("rules", measures.len()),
        ("without exceptions", unbroken),
    ] {
        write!(out, "<div><dt>{name}</dt><dd>{}</dd></div>", number(count as u64))?;
    }
    writeln!(out, r#"</dl><div class="overview"><section><h2>Support and confidence</h2>"#)?;
    plot::write(rules, out)?;
    writeln!(
        out,
        r#"</section><section><h2>Coverage</h2><ul class="coverage" tabindex="0" aria-label="Coverage">"#
    )?;
    let mut coverage: Vec<_> =
        (0..context.attributes()).map(|m| (context.column(m).len(), m)).collect();
    coverage.sort_by_key(|&(items, _)| std::cmp::Reverse(items));
    for (items, m) in coverage {
        let (name, share) = (
            text(&words.attribute(&view.attributes()[m])),
            items as f64 / context.objects().max(1) as f64,
        );
        writeln!(
            out,
            r#"<li style="--share:{:.1}%"><span>{name}</span><span>{}</span>"#,
            100.0 * share,
            percent(Some(share))
        )?;
    }
    Ok(writeln!(out, "</ul></section></div>")?)
}

fn write_table(body: &Body, limit: usize, out: &mut dyn Write) -> Result<(), WriteError> {
    let columns = body.columns();
    write!(out, "<table><thead><tr>")?;
    for (name, cell) in columns.iter().zip(body.row(0)?) {
        write!(
            out,
            r#"<th scope="col"{}>{name}"#,
            if cell.number().is_some() { r#" class="number""# } else { "" }
        )?;
    }
    writeln!(out, "<tbody>")?;
    write_rows(out, body.len().min(limit), |line, index| {
        write!(line, "<tr{}>", if index < PAGE { "" } else { " hidden" })?;
        for (cell, name) in body.row(index)?.iter().zip(columns) {
            let value =
                Cell::number(cell).map(|value| format!(r#" class="number" data-value="{value}""#));
            write!(
                line,
                r#"<td data-name="{name}"{}>{}"#,
                value.unwrap_or_default(),
                cell.spans().into_iter().map(span).collect::<String>()
            )?;
        }
        Ok(writeln!(line, "</tr>")?)
    })?;
    writeln!(out, "</table>")?;
    if body.len() > limit {
        writeln!(out, "<p>These are the first {limit} of {} rows.</p>", number(body.len() as u64))?;
    }
    Ok(())
}
