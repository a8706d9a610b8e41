//! Text and numbers, made safe and fit to read.

/// Whether a terminal would obey `c`, or an XML parser reject it.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` without any active character.
pub fn inert(text: &str) -> std::borrow::Cow<'_, str> {
    match text.contains(is_active) {
        true => text.replace(['\n', '\t'], " ").replace(is_active, "\u{fffd}").into(),
        false => text.into(),
    }
}

/// `text` after `lead`, made inert, and wrapped at `width` with the lead's width as indent.
pub fn hanging(lead: &str, text: &str, width: Option<usize>) -> String {
    let (lead, text) = (inert(lead), inert(text));
    let Some(width) = width else { return format!("{lead}{text}").trim_end().to_owned() };
    let indent = " ".repeat(textwrap::core::display_width(&lead).min(width / 2));
    // A link that is broken cannot be clicked.
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&text, options.initial_indent(&lead).subsequent_indent(&indent))
}

/// `text` made inert and padded to `width` columns, or cut to fit them.
pub fn fitted(text: &str, width: usize) -> String {
    let mut text = inert(text).into_owned();
    if textwrap::core::display_width(&text) > width {
        text = text.chars().take(width * 4).collect();
        while textwrap::core::display_width(&text) >= width && text.pop().is_some() {}
        text.push('…');
    }
    let padding = width.saturating_sub(textwrap::core::display_width(&text));
    text + &" ".repeat(padding)
}

/// `text` as one argument of a command that can be pasted into a shell.
pub fn argument(text: &str) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "/._-:=@".contains(c) || c == std::path::MAIN_SEPARATOR;
    match text.chars().all(is_plain) {
        true => text.into(),
        false if cfg!(windows) => format!("\"{}\"", text.replace('"', "\"\"")),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// `text` with a full stop, unless it ends in a question mark.
pub fn sentence(text: &str) -> String {
    if text.ends_with('?') { text.into() } else { format!("{text}.") }
}

/// A time, to the minute.
pub fn moment(time: jiff::Timestamp) -> String {
    time.strftime("%F %R UTC").to_string()
}

/// A count with thousands separated.
pub fn number(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// A count with its noun, which takes an s unless there is one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as u64), if count == 1 { "" } else { "s" })
}

/// A share as a percentage. Only a true 0 or 1 is shown as 0% or 100%.
pub fn percent(share: Option<f64>) -> String {
    match share {
        None => "n/a".into(),
        Some(whole @ (0.0 | 1.0)) => format!("{}%", whole * 100.0),
        Some(share) => format!("{:.1}%", (share * 100.0).clamp(0.1, 99.9)),
    }
}

/// "a", "a and b", "a, b and c".
pub fn and(parts: impl IntoIterator<Item = String>) -> String {
    let mut parts: Vec<_> = parts.into_iter().collect();
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_never_overstate() {
        assert_eq!(number(1_234_567), "1,234,567");
        assert_eq!(
            [0.99999, 1.0, 0.00001].map(|share| percent(Some(share))),
            ["99.9%", "100%", "0.1%"]
        );
    }
}
