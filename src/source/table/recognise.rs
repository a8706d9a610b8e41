//! The one place that decides what a table is. Each layout's own module says what it looks like.

use super::grid::SEPARATORS;
use super::sheet::Sheet;
use super::{
    Layout, MAX_LINES, TableError, burmeister, cells, conexp, fimi, item_list, pairs, results,
    triples,
};
use crate::model::Remedy;
use crate::source::syntax::Syntax;

/// The most bytes in a line of delimited text, which is enough for a million attributes.
const MAX_LINE: usize = 32 << 20;

/// A table's layout, with what was learnt on the way.
pub(super) enum Found {
    Cxt,
    Cex,
    Items,
    Fimi,
    Triples(Sheet, triples::Columns),
    /// With the place of the items' column.
    Results(Sheet, usize),
    Pairs(Sheet),
    Rows(Sheet),
}

pub(super) fn not_a_table<T>(cause: &str) -> Result<T, TableError> {
    let problem = format!("this is not a table: {cause}. Check that it is the right file");
    Err(TableError::new(Remedy::StateLayout(&[]).after(problem)))
}

/// The layout of `text`, which is the `stated` one if there is any.
pub(super) fn recognise(text: &str, stated: Option<Layout>) -> Result<Found, TableError> {
    if text.trim().is_empty() {
        return Err(TableError::new("the file is empty"));
    }
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(TableError::new(
            "it is neither a snapshot, an exploration nor a table. Check that it is the right file",
        ));
    }
    let is =
        |layout, looks_so: &dyn Fn() -> bool| stated.map_or_else(looks_so, |own| own == layout);
    if is(Layout::Cex, &|| conexp::recognise(text)) {
        return Ok(Found::Cex);
    }
    if let Some(csv) = results::from_json(text)? {
        return recognise(&csv, stated.or(Some(Layout::Results)));
    }
    if stated.is_none() && Syntax::of(text.as_bytes()).is_some() {
        return Err(TableError::new(
            Remedy::Import.after("it looks like a dump, which has to be imported first"),
        ));
    }
    check_size(text)?;
    if is(Layout::Cxt, &|| burmeister::recognise(text)) {
        return Ok(Found::Cxt);
    } else if is(Layout::Items, &|| item_list::recognise(text)) {
        return Ok(Found::Items);
    } else if is(Layout::Fimi, &|| fimi::recognise(text)) {
        return Ok(Found::Fimi);
    }
    let start = text.trim_start();
    if stated.is_none()
        && start.starts_with('<')
        && (start.starts_with("<!") || text.contains("</"))
    {
        return not_a_table("it is a web page or other markup");
    }
    let spaced = triples::with_tabs(text);
    let sheet = Sheet::read(spaced.as_deref().unwrap_or(text)).map_err(|error| match stated {
        Some(Layout::Results) if !text.contains(SEPARATORS.map(char::from)) => {
            TableError::new(results::TOO_FEW)
        }
        _ => error,
    })?;
    if let Some(columns) = triples::recognise(&sheet, stated)? {
        columns.check_ending(text, &sheet)?;
        return Ok(Found::Triples(sheet, columns));
    }
    if stated.is_none() && spaced.is_some() {
        return not_a_table("it has three words in a line, but they do not look like triples");
    }
    if let Some(place) = results::recognise(&sheet, stated)? {
        return Ok(Found::Results(sheet, place));
    }
    let corner = sheet.fields[0].value(0);
    if stated.is_none() && sheet.fields.len() > 1 && corner.contains('{') && !corner.contains('}') {
        return not_a_table("it reads like a program or a stylesheet");
    }
    check_last_value(text, &sheet)?;
    Ok(if is(Layout::Pairs, &|| pairs::recognise(&sheet)) {
        Found::Pairs(sheet)
    } else {
        Found::Rows(sheet)
    })
}

/// A last value that occurs only once may have been cut.
fn check_last_value(text: &str, sheet: &Sheet) -> Result<(), TableError> {
    let Some(field) = sheet.fields.last() else { return Ok(()) };
    let last = field.rows[field.rows.len() - 1];
    let value = &field.values[last as usize];
    match !field.is_marks() && field.rows.iter().filter(|&&own| own == last).count() == 1 {
        true => cells::check_last_name(text, value, field.values[1..].iter().map(String::as_str)),
        false => Ok(()),
    }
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
