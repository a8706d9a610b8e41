//! Plots: rules by support and confidence, and the items against one rule over time.

use std::io::Write;

use crate::report::document::{Rules, Trend};
use crate::report::escape::html as text;
use crate::report::formats::error::WriteError;
use crate::report::words::{Words, number, percent};

const LEFT: f64 = 44.0;
const RIGHT: f64 = 455.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 270.0;

/// One rule's counts as a line. Its scale starts at zero, so that a small change looks small.
pub(super) fn write_trend((rule, points): &Trend, out: &mut dyn Write) -> Result<(), WriteError> {
    let (Some(first), Some(last)) =
        (points.iter().map(|own| own.0).min(), points.iter().map(|own| own.0).max())
    else {
        return Ok(());
    };
    let (most, bottom) = (points.iter().map(|own| own.1).max().unwrap_or(0).max(1), 130.0);
    let span = last.duration_since(first).as_secs_f64().max(1e-3);
    let place = |&(time, count): &(jiff::Timestamp, u64)| {
        (
            LEFT + 12.0 + time.duration_since(first).as_secs_f64() / span * (RIGHT - LEFT - 12.0),
            bottom - count as f64 / most as f64 * (bottom - TOP),
        )
    };
    let line =
        Vec::from_iter(points.iter().map(place).map(|(x, y)| format!("{x:.0},{y:.0}"))).join(" ");
    let (rule, start) = (text(&rule.replace(" -> ", " → ")), LEFT + 12.0);
    writeln!(
        out,
        r#"<figure><figcaption>{rule}</figcaption><svg viewBox="0 0 480 155" role="img" aria-label="The items against this rule in each run">"#
    )?;
    for (y, count) in [(TOP, most), (bottom, 0)] {
        write!(
            out,
            r#"<path d="M{start} {y}H{RIGHT}"/><text x="{}" y="{y}" dy="4" text-anchor="end">{}</text>"#,
            start - 6.0,
            number(count)
        )?;
    }
    for (x, anchor, time) in [(start, "start", first), (RIGHT, "end", last)] {
        write!(
            out,
            r#"<text x="{x}" y="149" text-anchor="{anchor}">{}</text>"#,
            time.strftime("%F")
        )?;
    }
    writeln!(out, r#"<polyline points="{line}"/>"#)?;
    for point in points.iter().rev().take(100) {
        let ((x, y), count) = (place(point), number(point.1));
        writeln!(
            out,
            r#"<circle cx="{x:.0}" cy="{y:.0}" r="3"><title>{}: {count}</title></circle>"#,
            point.0.strftime("%F")
        )?;
    }
    Ok(writeln!(out, "</svg></figure>")?)
}

/// Rules as points: support across, on a logarithmic scale, and confidence up.
pub(super) fn write(rules: &Rules, out: &mut dyn Write) -> Result<(), WriteError> {
    let measures = rules.set.measures.iter().enumerate();
    let points: Vec<_> = measures
        .filter_map(|(index, m)| {
            Some((index, (m.counts.supporting.max(1) as f64).log10(), m.counts.confidence()?))
        })
        .collect();
    let first = points.iter().map(|point| point.1).reduce(f64::min).unwrap_or(0.0).floor();
    let last = points.iter().map(|point| point.1).fold(first + 1.0, f64::max);
    let floor = if points.iter().any(|point| point.2 < 0.5) { 0.0 } else { 0.5 };
    let x = |decade: f64| LEFT + (decade - first) / (last - first) * (RIGHT - LEFT);
    let y = |confidence: f64| BOTTOM - (confidence - floor) / (1.0 - floor) * (BOTTOM - TOP);
    writeln!(
        out,
        r#"<svg viewBox="0 0 480 310" role="img" aria-label="The support and confidence of each rule">"#
    )?;
    for share in (0..=5).map(|step| floor + (1.0 - floor) * f64::from(step) / 5.0) {
        let (y, label) = (y(share), 100.0 * share);
        write!(
            out,
            r#"<path d="M{LEFT} {y:.0}H{RIGHT}"/><text x="38" y="{y:.0}" dy="4" text-anchor="end">{label:.0}%</text>"#
        )?;
    }
    for decade in first as u32..=last as u32 {
        let (x, label) = (x(decade.into()), number(10u64.pow(decade)));
        write!(
            out,
            r#"<path d="M{x:.0} {TOP}V{BOTTOM}"/><text x="{x:.0}" y="287" text-anchor="middle">{label}</text>"#
        )?;
    }
    writeln!(out, r#"<text x="250" y="305" text-anchor="middle">supporting items</text>"#)?;
    // Points on one spot would only weigh the page down.
    let mut taken = hashbrown::HashSet::new();
    for (index, decade, confidence) in
        points.into_iter().filter(|p| taken.insert((x(p.1) as u32 / 3, y(p.2) as u32 / 3)))
    {
        let rule =
            text(&Words(rules.view.snapshot()).rule(&rules.view.rule(&rules.set.rules[index])));
        writeln!(
            out,
            r#"<circle cx="{:.0}" cy="{:.0}" r="3"><title>{rule}: {}</title></circle>"#,
            x(decade),
            y(confidence),
            percent(Some(confidence))
        )?;
    }
    Ok(writeln!(out, "</svg>")?)
}
