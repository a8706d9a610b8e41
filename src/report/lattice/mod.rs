//! A concept lattice as a report: a drawing, a graph for Graphviz, or a list of concepts.

mod layout;
pub(super) mod svg;

use std::io::Write;

use serde_json::json;

use super::json::{ids, write_array};
use super::model::{Body, Cell, Report};
use super::words::{Words, counted, fitted, inert, number};
use super::{Format, WriteError};
use crate::analysis::Diagram;
use crate::fca::Cut;
use crate::model::SnapshotError;

/// The most concepts that a drawing can have.
const MAX_DRAWN: usize = 2000;

impl Format {
    /// The concepts that suit it. Programs get far more than people can read.
    pub fn cut(self, min_support: u64, max_concepts: Option<usize>) -> Cut {
        let (whole, largest) = match (max_concepts, self) {
            (Some(most), _) => (most, most),
            (None, Self::Json | Self::Csv) => (500_000, 100_000),
            (None, _) if min_support > 0 => (MAX_DRAWN, MAX_DRAWN),
            (None, _) => (150, 40),
        };
        Cut { min_support, whole, largest }
    }
}

impl<'a> Report<'a> {
    /// A concept lattice.
    pub fn lattice(diagram: &'a Diagram<'a>) -> Self {
        let (view, lattice) = (diagram.view, &diagram.lattice);
        let (words, count) = (Words(view.snapshot()), counted(lattice.concepts.len(), "concept"));
        let mut report = Self::new(format!("Concept lattice: {count}"), view.snapshot());
        report.notes.extend(lattice.min_support.map(|floor| {
            let floor = counted(floor as usize, words.noun());
            format!("Cut by support: below the top, only concepts with at least {floor} are shown.")
        }));
        report.notes.extend(diagram.established.as_ref().map(|own| {
let further = match own.others.len() { 0 => String::new(), count => format!(", with {} from answers", counted(count, "more object")) };
format!("As established{further}: accepted rules fill their gaps, and whatever else is unknown counts as absent.")
}));
        report.unknown_as_absent(view);
        report.looked_at(view, &Default::default());
        report.note(words.coverage());
        report.fields(json!({
            "min_support": lattice.min_support,
            "cut": lattice.min_support.is_some(),
            "established": diagram.established.is_some(),
            "exact": view.snapshot().provenance().is_whole(),
        }));
        report.section("", Body::Lattice(diagram));
        report
    }
}

/// The reduced labels of a concept, a line each: its own attributes, and its own objects.
fn labels(diagram: &Diagram, place: usize) -> Result<[Vec<String>; 2], SnapshotError> {
    let (view, objects) = (diagram.view, &diagram.lattice.concepts[place].objects);
    let attributes = view.names(&diagram.lattice.introduces(place));
    let wrapped = |label: &str| {
        let label = fitted(label, 50);
        textwrap::wrap(label.trim_end(), 18).into_iter().map(String::from).collect::<Vec<_>>()
    };
    let more = |all: usize, shown| {
        (all > shown).then(|| format!("+ {} more", number((all - shown) as u64)))
    };
    let shown = if attributes.len() > 8 { 7 } else { attributes.len() };
    let mut above = Vec::new();
    for (index, attribute) in attributes[..shown].iter().enumerate() {
        let comma = if index + 1 < attributes.len() { "," } else { "" };
        above.extend(wrapped(&(view.snapshot().label(attribute) + comma)));
    }
    above.extend(more(attributes.len(), shown));
    // A few names out of thousands say nothing, and take room.
    let shown = match objects.len() {
        _ if diagram.lattice.concepts[0].support > 300 => return Ok([above, Vec::new()]),
        few @ ..=4 => few,
        _ => 3,
    };
    let name = |&object| Ok(fitted(&diagram.item(object)?.label, 20).trim_end().to_owned());
    let mut below = objects[..shown].iter().map(name).collect::<Result<Vec<_>, _>>()?;
    below.extend(more(objects.len(), shown));
    Ok([above, below])
}

pub(super) const COLUMNS: &[&str] = &["concept", "items", "under", "attributes"];

pub(super) fn row(diagram: &Diagram, place: usize) -> Vec<Cell> {
    let (view, concept) = (diagram.view, &diagram.lattice.concepts[place]);
    let above: Vec<_> = concept.above.iter().map(usize::to_string).collect();
    let labels: Vec<_> =
        view.names(&concept.intent).iter().map(|a| view.snapshot().label(a)).collect();
    vec![
        Cell::Count(place as u64),
        Cell::Count(concept.support),
        Cell::Text(above.join(" ")),
        Cell::Text(labels.join(", ")),
    ]
}

pub(super) fn write_json(diagram: &Diagram, out: &mut dyn Write) -> Result<(), WriteError> {
    let (names, lattice) = (ids(diagram.view), &diagram.lattice);
    write_array(out, "concepts", lattice.concepts.len(), |line, place| {
        let concept = &lattice.concepts[place];
        write!(line, r#"{{"id":{place},"support":{},"intent":["#, concept.support)?;
        names.push(line, &concept.intent);
        line.extend_from_slice(br#"],"attributes":["#);
        names.push(line, &lattice.introduces(place));
        line.extend_from_slice(br#"],"objects":"#);
        let objects = concept.objects.iter().map(|&object| Ok(diagram.item(object)?.id));
        serde_json::to_writer(&mut *line, &objects.collect::<Result<Vec<_>, SnapshotError>>()?)?;
        line.extend_from_slice(br#","above":"#);
        serde_json::to_writer(&mut *line, &concept.above)?;
        line.push(b'}');
        Ok(())
    })
}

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
