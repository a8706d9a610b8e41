//! A concept lattice as a drawing, or as a graph for Graphviz.

mod labels;
mod layout;
pub mod svg;

use std::io::Write;

use self::labels::labels;
use super::error::WriteError;
use crate::analysis::Diagram;
use crate::report::words::{inert, number};

pub(super) fn write_dot(
    diagram: &Diagram,
    caption: &[String],
    out: &mut dyn Write,
) -> Result<(), WriteError> {
    let quoted = |lines: &[String]| {
        let escape = |line: &String| {
            inert(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
        };
        format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
    };
    writeln!(out, "digraph lattice {{\n  label={}", quoted(caption))?;
    writeln!(out, "  node [shape=box, style=rounded]\n  edge [dir=none]")?;
    for (place, concept) in diagram.lattice.concepts.iter().enumerate() {
        let [above, below] = labels(diagram, place)?;
        let label =
            quoted(&[above, vec![format!("[{}]", number(concept.support))], below].concat());
        writeln!(out, "  {place} [label={label}]")?;
        concept.above.iter().try_for_each(|upper| writeln!(out, "  {upper} -> {place}"))?;
    }
    Ok(writeln!(out, "}}")?)
}
