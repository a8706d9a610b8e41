//! Context files: item lists, Burmeister, ConExp, FIMI, triples, query results, and CSV or
//! workbooks in their several shapes.
//!
//! A file is recognised by its content, never by its name. `docs/formats.md` describes each.

mod burmeister;
mod cells;
mod conexp;
mod error;
mod fimi;
mod grid;
mod id_list;
mod item_list;
mod marks;
mod numbers;
mod options;
mod pairs;
mod recognise;
mod results;
mod rows;
mod scaling;
mod sheet;
mod text;
mod triples;

use std::path::Path;

pub use self::error::TableError;
pub use self::id_list::{Listed, read_ids};
pub use self::item_list::recognise as is_item_list;
pub(super) use self::item_list::unfinished_line;
use self::options::MAX_LINES;
pub use self::options::{Layout, MAX_BYTES, Options, Scaling};
use self::recognise::{Found, not_a_table, recognise};
pub use self::text::{decode, text};
use super::graph::Graph;
use crate::model::{Draft, Note, Provenance, Reading, Snapshot, Source, SourceFile, lines};

/// Reads the table stored as `bytes` at `path`, compressed or not.
///
/// ```
/// let csv = b"bird,flies,swims\nduck,x,x\npenguin,,x\n";
/// let snapshot = implicata::source::table::read("birds.csv".as_ref(), csv, None)?;
/// assert_eq!(snapshot.items().len(), 2);
/// # Ok::<(), implicata::source::table::TableError>(())
/// ```
pub fn read(
    path: &Path,
    bytes: &[u8],
    options: impl Into<Options>,
) -> Result<Snapshot, TableError> {
    let (options, provenance) =
        (options.into(), Provenance::new(Source::Table { file: SourceFile::new(path, bytes) }));
    Ok(parse(&text(bytes, options.sheet.as_deref())?, &options, provenance)?.finish())
}

/// Adds a file of triples to `graph`.
pub(super) fn read_triples(
    bytes: &[u8],
    options: &Options,
    graph: &mut Graph,
) -> Result<(), TableError> {
    match recognise(&text(bytes, options.sheet.as_deref())?, options.layout)? {
        Found::Triples(sheet, columns) => triples::read(&sheet, &columns, graph),
        _ => Err(TableError::new(
            "it is not JSON, N-Triples, Turtle, triples or an item list. Other tables need no import: use them as DATA",
        )),
    }
}

pub(super) fn parse(
    text: &str,
    options: &Options,
    provenance: Provenance,
) -> Result<Draft, TableError> {
    let mut draft = Draft::new(provenance);
    match recognise(text, options.layout)? {
        Found::Cxt => burmeister::read(text, &mut draft)?,
        Found::Cex => conexp::read(text, &mut draft)?,
        Found::Items => item_list::read(text, &mut draft)?,
        Found::Fimi => fimi::read(text, options.layout.is_some(), &mut draft)?,
        Found::Results(sheet, place) => results::read(&sheet, place, &mut draft)?,
        Found::Triples(sheet, columns) => {
            let mut graph = Graph::new(&draft.provenance.language);
            triples::read(&sheet, &columns, &mut graph)?;
            graph.fill(&mut draft);
            if draft.items.is_empty() {
                return Err(TableError::new(
                    "it holds no statement. Check that it is the right file",
                ));
            }
            draft.provenance.notes.push(Note::ReadAs(Reading::Triples, sheet.titles));
        }
        Found::Pairs(sheet) => read_cells(sheet, true, options, &mut draft)?,
        Found::Rows(sheet) => read_cells(sheet, false, options, &mut draft)?,
    }
    Ok(draft)
}

/// Any text can be read as pairs or rows, so a guess has to prove itself by what it finds.
fn read_cells(
    mut sheet: sheet::Sheet,
    is_pairs: bool,
    options: &Options,
    draft: &mut Draft,
) -> Result<(), TableError> {
    let any = |test: fn(&str) -> bool| {
        sheet.fields.iter().flat_map(|field| field.values.iter().take(50)).any(|value| test(value))
    };
    let is_prose = any(|own| {
        own.split_whitespace().count() > 3 || own.contains(['{', '}']) || own.contains(": ")
    });
    let (writes_absence, mut cells) =
        (any(|own| marks::mark(own) == Some(marks::Mark::No)), cells::Cells::default());
    let reading = match is_pairs {
        true => {
            pairs::read(&sheet, options.layout.is_some(), &mut cells).map(|()| Reading::Pairs)?
        }
        false => rows::read(&mut sheet, options, &mut cells, &mut draft.provenance.notes)?,
    };
    let has_values = !matches!(reading, Reading::Rows { many_valued: false, .. });
    if options.layout.is_none() && !cells.has_crosses() && (has_values || !writes_absence) {
        return not_a_table("read as one, no object would have any attribute");
    }
    if options.layout.is_none() && has_values && is_prose && !cells.has_shared_attribute() {
        return not_a_table(
            "it reads like running text, and no two of its rows have anything in common",
        );
    }
    draft.provenance.notes.insert(0, Note::ReadAs(reading, sheet.titles));
    cells.fill(draft)
}
