//! Keeping text from acting as markup.

use super::words;

/// `text` with each character that `is_special` accepts as a numeric character reference, which
/// HTML, Markdown and wikitext all show as that character and never act on.
pub(super) fn referenced(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in words::inert(text).chars() {
        if is_special(c) { escaped += &format!("&#{};", u32::from(c)) } else { escaped.push(c) }
    }
    escaped
}

/// A link that is safe in any markup: only HTTP, and nothing that could end it early.
pub(super) fn safe_url(url: Option<String>) -> Option<String> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:/#%?=+".contains(&byte);
    url.filter(|url| {
        (url.starts_with("https://") || url.starts_with("http://")) && url.bytes().all(plain)
    })
}

/// A query as a template's parameter, where bars and doubled braces would end it.
pub(super) fn in_template(query: &str) -> String {
    // The second pass catches what the first leaves of a run of three.
    let spaced = |text: String| {
        text.replace("{{", "{ {").replace("}}", "} }").replace("[[", "[ [").replace("~~", "~ ~")
    };
    spaced(spaced(query.to_owned())).replace('|', "{{!}}")
}

pub(super) fn html(text: &str) -> String {
    referenced(text, |c| "&<>\"'".contains(c))
}

pub(super) fn markdown(text: &str) -> String {
    without_links(text, "&<[]|*_`\\#~$!@{}")
}

/// A wiki also acts on signatures and magic words.
pub(super) fn wikitext(text: &str) -> String {
    without_links(text, "&<[]|*_'#~!={}")
}

/// Markdown and wikitext both make a link of a bare address.
fn without_links(text: &str, special: &str) -> String {
    referenced(text, |c| special.contains(c)).replace("://", "&#58;//")
}
