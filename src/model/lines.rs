//! Text as other programs save and read it.

/// The lines of `text`, trimmed, each with its number from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    let unended = (!text.is_empty() && !text.ends_with(['\n', '\r'])).then_some(text.len());
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    (1..).zip(
        ends.chain(unended)
            .map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim()),
    )
}

/// Whether a spreadsheet would run a cell that holds `text`.
pub(crate) fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// The words of a line that holds only ids, whichever separator and quotes it was saved with.
pub(crate) fn id_fields(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', ';', '|', '"']).filter(|field| !field.is_empty())
}
