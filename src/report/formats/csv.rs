//! CSV: the report's first table.

use std::io::Write;

use super::error::WriteError;
use super::main_table::{self, Row, Sink};
use super::rows::{Names, write_rows};
use crate::fca::AttributeSet;
use crate::model::is_formula;
use crate::report::document::Report;
use crate::report::words::inert;

fn escape(text: &str) -> String {
    inert(text).replace('"', "\"\"")
}

/// Writes a text field and its comma.
fn text(line: &mut Vec<u8>, text: &str) {
    // Most fields are plain, and a worklist has many millions.
    let is_plain = |byte: u8| (b' '..0x7f).contains(&byte) & !matches!(byte, b',' | b'"' | b';');
    if text.bytes().fold(true, |all, byte| all & is_plain(byte)) && !is_formula(text) {
        line.extend_from_slice(text.as_bytes());
        return line.push(b',');
    }
    let guard = if is_formula(text) { "'" } else { "" };
    let quote = if text.contains([',', '"', ';']) { "\"" } else { "" };
    for part in [quote, guard, &escape(text), quote, ","] {
        line.extend_from_slice(part.as_bytes());
    }
}

/// Writes a line of text fields.
pub(super) fn row<'a>(
    out: &mut dyn Write,
    fields: impl IntoIterator<Item = &'a str>,
    separator: u8,
) -> std::io::Result<()> {
    let mut line = Vec::new();
    for field in fields {
        text(&mut line, field);
        line.pop();
        line.push(separator);
    }
    end(&mut line);
    out.write_all(&line)
}

fn set(line: &mut Vec<u8>, names: &Names, set: &AttributeSet) {
    line.push(b'"');
    if set.first().is_some_and(|m| is_formula(names.get(m))) {
        line.push(b'\'');
    }
    names.push(line, set);
    line.extend_from_slice(b"\",");
}

fn count(line: &mut Vec<u8>, count: u64) {
    line.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
    line.push(b',');
}

/// Six decimals at most. The standard formatter would take most of the time of a large report.
fn decimal(line: &mut Vec<u8>, value: Option<f64>) {
    if let Some(value) = value {
        let millionths = (value.abs() * 1e6 + 0.5) as u64;
        line.extend((value < 0.0 && millionths > 0).then_some(b'-'));
        line.extend_from_slice(itoa::Buffer::new().format(millionths / 1_000_000).as_bytes());
        if !millionths.is_multiple_of(1_000_000) {
            line.push(b'.');
            line.extend_from_slice(
                &itoa::Buffer::new().format(1_000_000 + millionths % 1_000_000).as_bytes()[1..],
            );
        }
    }
    line.push(b',');
}

/// Turns the last comma into the end of the line.
fn end(line: &mut Vec<u8>) {
    line.pop();
    line.push(b'\n');
}

impl Row for Vec<u8> {
    fn name(text: &str) -> String {
        escape(text)
    }

    fn text(&mut self, field: &str) {
        text(self, field)
    }

    fn set(&mut self, names: &Names, attributes: &AttributeSet) {
        set(self, names, attributes)
    }

    fn count(&mut self, number: u64) {
        count(self, number)
    }

    fn decimal(&mut self, value: Option<f64>) {
        decimal(self, value)
    }

    fn flag(&mut self, is_set: bool) {
        self.extend_from_slice(if is_set { b"true," } else { b"false," })
    }
}

/// The first row carries the provenance, for which a table has no other place.
struct Csv<'a> {
    out: &'a mut dyn Write,
    provenance: String,
}

impl Sink for Csv<'_> {
    type Row = Vec<u8>;

    fn fill(
        &mut self,
        columns: &str,
        rows: usize,
        row: impl Fn(&mut Vec<u8>, usize) -> Result<(), WriteError> + Sync,
    ) -> Result<(), WriteError> {
        writeln!(self.out, "{columns},provenance")?;
        write_rows(self.out, rows, |line, index| {
            row(line, index)?;
            text(line, if index == 0 { &self.provenance } else { "" });
            end(line);
            Ok(())
        })
    }
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<(), WriteError> {
    let provenance = [report.preamble(), report.words().fingerprints()].concat().join(" ");
    main_table::pour(report, &mut Csv { out, provenance })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_stay_text_and_numbers_stay_close() {
        let mut line = Vec::new();
        ["=SUM(A1)", " @x", "a,\"b\"", "x\ny"].iter().for_each(|field| text(&mut line, field));
        [Some(0.05), Some(-1.5), Some(3.0), Some(-1e-9), None]
            .into_iter()
            .for_each(|value| decimal(&mut line, value));
        assert_eq!(
            String::from_utf8(line).unwrap(),
            "'=SUM(A1),' @x,\"a,\"\"b\"\"\",x y,0.050000,-1.500000,3,0,,"
        );
    }
}
