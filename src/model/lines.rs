//! Lines of text, however the system that saved them ends a line.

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
