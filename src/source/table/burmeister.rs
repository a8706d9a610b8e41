//! Burmeister's `.cxt`: `B`, a name, two counts, the objects, the attributes, and rows of `X.`.

use super::TableError;
use super::cells::Cells;
use super::grid::HEADER_REACH;
use crate::model::Draft;

/// The lines that are not blank, trimmed, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    super::lines(text).filter(|(_, line)| !line.is_empty())
}

fn find_start(text: &str) -> Option<usize> {
    lines(text).take(HEADER_REACH).position(|(_, line)| line.eq_ignore_ascii_case("B"))
}

pub(super) fn recognise(text: &str) -> bool {
    find_start(text).is_some()
}

pub(super) fn read(text: &str, draft: &mut Draft) -> Result<(), TableError> {
    let start =
        find_start(text).ok_or_else(|| TableError::new("a .cxt file starts with a line `B`"))?;
    let lines: Vec<_> = lines(text).skip(start + 1).collect();
    let count = |index: usize| lines.get(index)?.1.parse::<u32>().ok().map(|count| count as usize);
    // The name is optional and may be a number, so take the reading that fits the file.
    let readings = [0, 1].map(|name| Some((name + 2, count(name)?, count(name + 1)?)));
    let fits = |&(header, objects, attributes): &(usize, usize, usize)| {
        header + objects + attributes + if attributes > 0 { objects } else { 0 } == lines.len()
    };
    let Some((header, objects, attributes)) = readings.into_iter().flatten().find(fits) else {
        return Err(TableError::new(match readings.into_iter().flatten().next() {
            Some((header, objects, attributes)) => format!(
                "the header says {objects} objects and {attributes} attributes, which take {} \
                 lines, but {} follow. Correct the counts or the lists",
                2 * objects + attributes,
                lines.len() - header
            ),
            None => {
                "after `B` and its name, a .cxt file gives the numbers of objects and attributes"
                    .into()
            }
        }));
    };
    let (object_names, rest) = lines[header..].split_at(objects);
    let (attribute_names, rows) = rest.split_at(attributes);
    let mut cells = Cells::default();
    object_names.iter().for_each(|(_, name)| _ = cells.add_object(name));
    attribute_names.iter().for_each(|(_, name)| _ = cells.add_attribute(name));
    for (object, &(number, row)) in (0..).zip(rows) {
        let mut marks = 0;
        for column in
            memchr::memchr3_iter(b'X', b'x', b'?', row.as_bytes()).take_while(|&c| c < attributes)
        {
            marks += 1;
            match row.as_bytes()[column] {
                b'?' => cells.set_unknown(object, column),
                _ => cells.set(object, column),
            }
        }
        let dots = memchr::memchr_iter(b'.', row.as_bytes()).count();
        if row.len() != attributes || marks + dots != attributes {
            return Err(TableError::at(
                number,
                format!("expected a row of {attributes} marks, each `X` or `.`"),
            ));
        }
    }
    cells.fill(draft)
}
