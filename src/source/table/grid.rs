//! Delimited text as rows of trimmed fields.

use std::borrow::Cow;

use csv::StringRecord;

use super::TableError;
use crate::model::is_formula;

pub(super) const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];

/// How far down a header may stand, below titles and notes.
pub(super) const HEADER_REACH: usize = 20;

/// The rows of delimited text that are not blank.
pub(super) struct Grid<'a> {
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    separator: u8,
}

/// One row.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    record: &'a StringRecord,
    separator: u8,
}

/// Whether TSV has fields that a spreadsheet has quoted for their tabs or line breaks. Often a
/// quote is plain text instead, and must not swallow the rows after it. So each that opens a field
/// has to close one, and what lies between must not look like rows.
fn has_quoted_breaks(text: &str) -> bool {
    let (bytes, mut found) = (text.as_bytes(), false);
    let is_edge = |byte: Option<&u8>| matches!(byte, None | Some(b'\t' | b'\n' | b'\r'));
    let mut quotes = memchr::memchr_iter(b'"', bytes).peekable();
    while let Some(start) = quotes.find(|&at| is_edge(bytes.get(at.wrapping_sub(1)))) {
        let end = loop {
            match quotes.next() {
                Some(at) if quotes.next_if_eq(&(at + 1)).is_some() => {}
                Some(at) => break at,
                None => return false,
            }
        };
        let [has_tab, has_break] =
            [&['\t'][..], &['\n', '\r']].map(|own| text[start..end].contains(own));
        if !is_edge(bytes.get(end + 1)) || has_tab && has_break {
            return false;
        }
        found |= has_tab || has_break;
    }
    found
}

impl<'a> Grid<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .quoting(separator != b'\t' || has_quoted_breaks(text))
            .from_reader(text.as_bytes());
        Self { reader, record: StringRecord::new(), separator }
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>, TableError> {
        let unreadable = |error: csv::Error| TableError::new(error.to_string());
        while self.reader.read_record(&mut self.record).map_err(unreadable)? {
            if self.record.iter().any(|field| !field.trim().is_empty()) {
                return Ok(Some(Line { record: &self.record, separator: self.separator }));
            }
        }
        Ok(None)
    }
}

impl<'a> Line<'a> {
    pub fn number(self) -> usize {
        self.record.position().map_or(0, |position| position.line() as usize)
    }

    /// How many fields were written, empty ones included.
    pub fn len(self) -> usize {
        self.record.len()
    }

    /// How many fields there are up to the last that holds something.
    pub fn filled(self) -> usize {
        (0..self.len()).rfind(|&index| !self.field(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether a field holds a line break, as it does after a quote that is never closed.
    pub fn spans_lines(self) -> bool {
        self.record.as_slice().contains(['\n', '\r'])
    }

    /// A field, empty if the row is shorter.
    pub fn field(self, index: usize) -> Cow<'a, str> {
        let field = self.record.get(index).unwrap_or_default().trim();
        let inner = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let quoted = inner
            .filter(|inner| self.separator == b'\t' && !inner.replace("\"\"", "").contains('"'));
        let text = quoted.map_or(field, str::trim);
        // An apostrophe keeps a spreadsheet from running what follows, and is not part of it.
        let text = text.strip_prefix('\'').filter(|rest| is_formula(rest)).map_or(text, str::trim);
        if quoted.is_some() { text.replace("\"\"", "\"").into() } else { text.into() }
    }

    pub fn fields(self) -> Vec<String> {
        (0..self.len()).map(|index| self.field(index).into_owned()).collect()
    }

    pub fn error(self, problem: impl Into<crate::model::Message>) -> TableError {
        TableError::at(self.number(), problem)
    }
}
