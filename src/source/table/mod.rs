//! Context files: item lists, Burmeister, ConExp, FIMI, and CSV in its several shapes.
//!
//! A file is recognised by its content, never by its name. `docs/formats.md` describes each.

mod burmeister;
mod cells;
mod conexp;
mod delimited;
mod fimi;
mod grid;
mod id_list;
mod item_list;
mod marks;
mod sheet;
mod triples;

use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

pub use self::id_list::read_ids;
pub use self::item_list::recognise as is_item_list;
pub(super) use self::item_list::unfinished_line;
use super::compression::{decompressed, is_compressed};
use super::syntax::Syntax;
use crate::model::{Draft, Message, Provenance, Remedy, Snapshot, Source, SourceFile, lines};

/// The most bytes that a table may have once unpacked. Larger data belongs in a snapshot.
pub const MAX_BYTES: u64 = 2 << 30;

/// The most lines that a table may have, unless it is an item list. Each costs some 50 bytes.
const MAX_LINES: usize = 25_000_000;
/// The most bytes in a line of delimited text, which is enough for a million attributes.
const MAX_LINE: usize = 32 << 20;

/// The layouts that a table can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// Burmeister .cxt
    Cxt,
    /// ConExp XML
    Cex,
    /// FIMI: one line of attribute numbers for each object
    Fimi,
    /// Item list: the columns item, label and attributes
    Items,
    /// CSV cross table: a column for each attribute, marked 1, x, yes or true
    Cross,
    /// CSV of object and attribute pairs
    Pairs,
    /// CSV with any values, each of which becomes an attribute
    ManyValued,
    /// A line of item, property and value for each statement
    Triples,
}

/// A table cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct TableError {
    line: Option<usize>,
    problem: Message,
}

impl TableError {
    fn new(problem: impl Into<Message>) -> Self {
        Self { line: None, problem: problem.into() }
    }

    fn at(line: usize, problem: impl Into<Message>) -> Self {
        Self { line: Some(line), problem: problem.into() }
    }

    /// What the user can do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        self.problem.remedy.clone()
    }
}

/// The text of a file that people saved, in whichever encoding.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    // The detector is slow, and sure after this much text beyond ASCII.
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(2)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(1 << 16)], rest.len() <= 1 << 16);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}

/// `text` without the Markdown fence that comes along when it is pasted from a chat or an issue.
pub fn unfenced(text: &str) -> &str {
    let inner = || {
        let fenced = text.trim().strip_prefix("```")?.strip_suffix("```")?;
        Some(fenced.split_once('\n')?.1)
    };
    inner().unwrap_or(text)
}

/// Reads the table stored as `bytes` at `path`, compressed or not.
///
/// ```
/// let csv = b"bird,flies,swims\nduck,x,x\npenguin,,x\n";
/// let snapshot = implicata::source::table::read("birds.csv".as_ref(), csv, None)?;
/// assert_eq!(snapshot.items().len(), 2);
/// # Ok::<(), implicata::source::table::TableError>(())
/// ```
pub fn read(path: &Path, bytes: &[u8], layout: Option<Layout>) -> Result<Snapshot, TableError> {
    let damaged = |error| TableError::new(format!("cannot unpack it ({error}). Get a whole copy"));
    let mut unpacked = Vec::new();
    if is_compressed(bytes) {
        let reader =
            decompressed(Box::new(std::io::Cursor::new(bytes.to_vec()))).map_err(damaged)?;
        reader.take(MAX_BYTES + 1).read_to_end(&mut unpacked).map_err(damaged)?;
    }
    let plain = if is_compressed(bytes) { &unpacked } else { bytes };
    if plain.len() as u64 > MAX_BYTES {
        return Err(TableError::new("a table may have 2 GB at most. Split it"));
    }
    let provenance = Provenance::new(Source::Table { file: SourceFile::new(path, bytes) });
    Ok(parse(unfenced(&decode(plain)), layout, provenance)?.finish())
}

pub(super) fn parse(
    text: &str,
    layout: Option<Layout>,
    provenance: Provenance,
) -> Result<Draft, TableError> {
    let mut draft = Draft::new(provenance);
    if text.trim().is_empty() {
        return Err(TableError::new("the file is empty"));
    }
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(TableError::new(
            "it is neither a snapshot, an exploration nor a text table. Save a spreadsheet as CSV",
        ));
    }
    if layout.is_none() && Syntax::of(text.as_bytes()).is_some() && !conexp::recognise(text) {
        return Err(TableError::new(
            Remedy::Import.after("it looks like a dump, which has to be imported first"),
        ));
    }
    let is = |candidate, recognise: fn(&str) -> bool| {
        layout.map_or_else(|| recognise(text), |given| given == candidate)
    };
    if !conexp::recognise(text) {
        check_size(text)?;
    }
    if is(Layout::Cxt, burmeister::recognise) {
        burmeister::read(text, &mut draft)?;
    } else if is(Layout::Cex, conexp::recognise) {
        conexp::read(text, &mut draft)?;
    } else if is(Layout::Items, item_list::recognise) {
        item_list::read(text, &mut draft)?;
    } else if is(Layout::Triples, triples::recognise) {
        triples::read(text, &mut draft)?;
    } else if is(Layout::Fimi, fimi::recognise) {
        fimi::read(text, layout.is_some(), &mut draft)?;
    } else {
        delimited::read(text, layout, &mut draft)?;
    }
    Ok(draft)
}

fn check_size(text: &str) -> Result<(), TableError> {
    let ends = |end| memchr::memchr_iter(end, text.as_bytes()).count();
    if text
        .as_bytes()
        .chunks_exact(MAX_LINE)
        .any(|part| memchr::memchr2(b'\n', b'\r', part).is_none())
    {
        return Err(TableError::new(
            "a line of a table may have 32 MB at most. Check that it is the right file",
        ));
    }
    if text.len() > MAX_LINES
        && ends(b'\n').max(ends(b'\r')) > MAX_LINES
        && !item_list::recognise(text)
    {
        return Err(TableError::new(
            "a table may have 25 million lines at most. Take a sample of its rows",
        ));
    }
    Ok(())
}
