//! Delimited text as rows of trimmed fields.

use csv::StringRecord;

use super::TableError;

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

impl<'a> Grid<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            // In TSV a quote is often plain text, and must not swallow the rows after it.
            .quoting(separator != b'\t')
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

    /// A field, empty if the row is shorter.
    pub fn field(self, index: usize) -> std::borrow::Cow<'a, str> {
        let field = self.record.get(index).unwrap_or_default().trim();
        let inner = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        match inner
            .filter(|inner| self.separator == b'\t' && !inner.replace("\"\"", "").contains('"'))
        {
            Some(inner) => inner.trim().replace("\"\"", "\"").into(),
            None => field.into(),
        }
    }

    pub fn fields(self) -> Vec<String> {
        (0..self.len()).map(|index| self.field(index).into_owned()).collect()
    }

    pub fn error(self, problem: impl Into<String>) -> TableError {
        TableError::at(self.number(), problem)
    }
}
