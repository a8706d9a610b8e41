//! From the bytes of a file to its text, however it was packed or encoded.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetVisible};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::{MAX_BYTES, TableError};
use crate::model::Remedy;
use crate::source::compression::{decompressed, is_compressed};

/// How a ZIP archive starts, as in xlsx and ods, and how the older xls does.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

/// The text of a file that people saved, in whichever encoding.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // The detector is slow, and sure after this much text beyond ASCII.
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(2)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(1 << 16)], rest.len() <= 1 << 16);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}

/// `text` without the Markdown fence that comes along when it is pasted from a chat or an issue.
fn unfenced(text: Cow<'_, str>) -> Cow<'_, str> {
    let fenced =
        text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    fenced.map(|own| own.1.to_owned().into()).unwrap_or(text)
}

/// The text of a file, which may be compressed. Of a workbook it is this `sheet`, or else the only
/// one that holds something, as CSV.
pub fn text<'a>(bytes: &'a [u8], sheet: Option<&str>) -> Result<Cow<'a, str>, TableError> {
    let damaged = |error| TableError::new(format!("cannot unpack it ({error}). Get a whole copy"));
    let (mut unpacked, is_packed) = (Vec::new(), is_compressed(bytes));
    if is_packed {
        let reader = decompressed(Box::new(Cursor::new(bytes.to_vec()))).map_err(damaged)?;
        reader.take(MAX_BYTES + 1).read_to_end(&mut unpacked).map_err(damaged)?;
    }
    let plain = if is_packed { &unpacked } else { bytes };
    if plain.len() as u64 > MAX_BYTES {
        return Err(TableError::new("a table may have 2 GB at most. Split it"));
    }
    if WORKBOOKS.iter().any(|start| plain.starts_with(start)) {
        return worksheet(plain, sheet).map(Cow::Owned);
    }
    Ok(unfenced(if is_packed { decode(&unpacked).into_owned().into() } else { decode(bytes) }))
}

fn worksheet(bytes: &[u8], wanted: Option<&str>) -> Result<String, TableError> {
    let unreadable = |error: calamine::Error| {
        TableError::new(format!(
            "cannot read it as a workbook ({error}). Unpack it if it is an archive, or save it as CSV"
        ))
    };
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let (sheets, mut filled) = (book.sheets_metadata().to_vec(), Vec::new());
    let is_wanted = |own: &&calamine::Sheet| match wanted {
        Some(name) => own.name.to_lowercase() == name.to_lowercase(),
        None => own.visible == SheetVisible::Visible && own.typ == calamine::SheetType::WorkSheet,
    };
    for sheet in sheets.iter().filter(is_wanted) {
        let range = book.worksheet_range(&sheet.name).map_err(unreadable)?;
        filled.extend((!range.is_empty()).then_some((&sheet.name, range)));
    }
    let names = Vec::from_iter(sheets.iter().map(|own| format!("{:?}", own.name))).join(", ");
    match (&filled[..], wanted) {
        ([(_, range)], _) => {
            // Blank rows stay, so that messages give the numbers that the spreadsheet shows.
            let mut text = "\n".repeat(range.start().map_or(0, |own| own.0 as usize));
            for row in range.rows() {
                text += &(Vec::from_iter(row.iter().map(field)).join(",") + "\n");
            }
            Ok(text)
        }
        ([], None) => Err(TableError::new("the workbook is empty")),
        ([], Some(name)) => Err(TableError::new(format!(
            "no sheet {name:?} holds anything. Choose one of: {names}"
        ))),
        _ => Err(TableError::new(
            Remedy::ChooseSheet
                .after(format!("the workbook has several sheets: {names}. Delete all but one")),
        )),
    }
}

fn field(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        Data::String(text) if text.contains([',', '"', '\n', '\r']) => {
            format!("\"{}\"", text.replace('"', "\"\""))
        }
        other => other.to_string(),
    }
}
