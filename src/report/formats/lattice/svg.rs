//! The line diagram as SVG: a count in each node, attributes above it and objects below.

use std::io::Write;

use textwrap::core::display_width;

use super::labels::labels;
use super::layout::{Point, Size, arrange};
use crate::analysis::Diagram;
use crate::model::Remedy;
use crate::report::escape::html as text;
use crate::report::formats::error::WriteError;
use crate::report::words::{Words, counted, number};

/// How the diagram looks. A page that forbids inline styles serves this itself.
pub const STYLE: &str = include_str!("lattice.css");

/// The most concepts that a drawing can have.
pub const MAX_DRAWN: usize = 2000;
const LINE: f64 = 15.0;
const RADIUS: f64 = 11.0;

/// At least the width of `text` at 12 pixels in the usual sans-serif fonts.
fn width(text: &str) -> f64 {
    let em = |c: char| match c {
        'i' | 'j' | 'l' | ' ' | ',' | '.' | ':' | '\'' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 1.08,
        'a'..='z' | '0'..='9' => 0.66,
        _ => 0.84 * display_width(c.encode_utf8(&mut [0; 4])) as f64,
    };
    12.0 * text.chars().map(em).sum::<f64>()
}

/// A line through `points` that rounds its corners.
fn path(points: &[Point]) -> String {
    let mut path = format!("M{:.1} {:.1}", points[0].0, points[0].1);
    for three in points.windows(3) {
        let [(x0, y0), (x, y), (x1, y1)] = [three[0], three[1], three[2]];
        let near = |from: f64, to: f64| from + (to - from) / 5.0;
        let (start, end) = ((near(x, x0), near(y, y0)), (near(x, x1), near(y, y1)));
        path += &format!("L{:.1} {:.1}Q{x:.1} {y:.1} {:.1} {:.1}", start.0, start.1, end.0, end.1);
    }
    let (x, y) = points[points.len() - 1];
    path + &format!("L{x:.1} {y:.1}")
}

/// Writes the diagram with `caption` below it. Unless it is `styled`, it needs [`STYLE`].
pub fn write(
    diagram: &Diagram,
    caption: &[String],
    styled: bool,
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    let concepts = &diagram.lattice.concepts;
    if concepts.len() > MAX_DRAWN {
        let cause = format!(
            "{} are too many to draw. The limit is {MAX_DRAWN}",
            counted(concepts.len(), "concept")
        );
        return Err(WriteError::Unsuitable(Remedy::DrawFewerConcepts.after(cause)));
    }
    let labels = (0..concepts.len()).map(|place| labels(diagram, place));
    let labels = labels.collect::<Result<Vec<_>, _>>()?;
    let pill = |support| (width(&number(support)) + 8.0).max(2.0 * RADIUS);
    let size = |([above, below], support): (&[Vec<String>; 2], u64)| Size {
        width: above.iter().chain(below).map(|line| width(line)).fold(pill(support), f64::max),
        above: RADIUS + 3.0 + LINE * above.len() as f64,
        below: RADIUS + 3.0 + LINE * below.len() as f64,
    };
    let sizes: Vec<_> = labels.iter().zip(concepts.iter().map(|c| c.support)).map(size).collect();
    let layout = arrange(&diagram.lattice, &sizes);

    let full = layout.size.0.max(if caption.is_empty() { 0.0 } else { 480.0 });
    let caption = caption.iter().flat_map(|line| textwrap::wrap(line, (full / 7.5) as usize));
    let caption: Vec<_> = caption.collect();
    let (left, height) =
        ((layout.size.0 - full) / 2.0, layout.size.1 + LINE * caption.len() as f64);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="lattice" viewBox="{left:.0} 0 {full:.0} {height:.0}" width="{full:.0}" height="{height:.0}" role="group" aria-label="Concept lattice">"#
    )?;
    if styled {
        writeln!(out, "<style>{STYLE}</style>")?;
        writeln!(out, r#"<rect class="paper" x="{left:.0}" width="100%" height="100%"/>"#)?;
    }
    for (upper, lower, via) in &layout.lines {
        let points = [&[layout.centres[*upper]], &via[..], &[layout.centres[*lower]]].concat();
        writeln!(
            out,
            r#"<path data-upper="{upper}" data-lower="{lower}" d="{}"/>"#,
            path(&points)
        )?;
    }
    let words = Words(diagram.view.snapshot());
    for (place, (concept, [above, below])) in concepts.iter().zip(&labels).enumerate() {
        let ((x, y), pill) = (layout.centres[place], pill(concept.support));
        let count = counted(concept.support as usize, words.noun());
        let with = if concept.intent.is_empty() { " in all" } else { " with " };
        write!(
            out,
            r#"<g class="concept{}" data-concept="{place}" transform="translate({x:.1} {y:.1})"><title>{count}{with}{}</title>"#,
            if above.is_empty() { "" } else { " named" },
            text(&words.list(&diagram.view.names(&concept.intent)))
        )?;
        write!(
            out,
            r#"<rect x="{:.1}" y="-{RADIUS}" width="{pill:.1}" height="{}" rx="{RADIUS}"/><text class="count" y="4">{}</text>"#,
            -pill / 2.0,
            2.0 * RADIUS,
            number(concept.support)
        )?;
        let tops = [-RADIUS - 6.0 - LINE * (above.len() as f64 - 1.0), RADIUS + LINE - 1.0];
        for ((class, lines), top) in [("attribute", above), ("object", below)].into_iter().zip(tops)
        {
            for (line, step) in lines.iter().zip(0..) {
                let y = top + LINE * f64::from(step);
                write!(out, r#"<text class="{class}" y="{y}">{}</text>"#, text(line))?;
            }
        }
        writeln!(out, "</g>")?;
    }
    for (line, step) in caption.iter().zip(0..) {
        let (x, y) = (layout.size.0 / 2.0, layout.size.1 + 6.0 + LINE * f64::from(step));
        writeln!(out, r#"<text class="caption" x="{x:.0}" y="{y:.0}">{}</text>"#, text(line))?;
    }
    Ok(writeln!(out, "</svg>")?)
}
