//! What a drawing writes at each node.

use crate::analysis::Diagram;
use crate::model::SnapshotError;
use crate::report::words::{fitted, number};

/// The reduced labels of a concept, a line each: its own attributes, and its own objects.
pub(super) fn labels(diagram: &Diagram, place: usize) -> Result<[Vec<String>; 2], SnapshotError> {
    let (view, objects) = (&diagram.view, &diagram.lattice.concepts[place].objects);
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
