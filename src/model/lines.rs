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
