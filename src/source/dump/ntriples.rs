//! N-Triples, cut into borrowed terms. IRIs are not validated, since dumps hold invalid ones.

use std::borrow::Cow;

use super::facts::{Facts, Wanted};
use super::rdf::Object;

/// An IRI without its brackets, or a blank node, and what follows it.
fn node(text: &str) -> Option<(&str, &str)> {
    let (node, rest) = match text.strip_prefix('<') {
        Some(iri) => memchr::memchr2(b'>', b'<', iri.as_bytes())
            .and_then(|end| Some((&iri[..end], iri[end..].strip_prefix('>')?)))?,
        None if text.starts_with("_:") => {
            text.split_at(text.find([' ', '\t']).or(text.rfind('.'))?)
        }
        None => return None,
    };
    Some((node, rest.trim_ascii_start()))
}

/// Subject, predicate and object; for a literal its escaped text, with its language or else "".
pub(super) fn triple(line: &str) -> Option<(&str, &str, &str, Option<&str>)> {
    let (subject, rest) = node(line)?;
    let (predicate, rest) = node(rest)?;
    let (object, language, rest) = match rest.strip_prefix('"') {
        None => node(rest).map(|(object, rest)| (object, None, rest))?,
        Some(literal) => {
            let mut end = 0;
            while let Some(found) = memchr::memchr2(b'"', b'\\', literal.as_bytes().get(end..)?)
                .map(|at| end + at)
                .filter(|&at| literal.as_bytes()[at] == b'\\')
            {
                end = found + 2;
            }
            end += memchr::memchr(b'"', &literal.as_bytes()[end..])?;
            let (text, rest) = (&literal[..end], &literal[end + 1..]);
            match (rest.strip_prefix('@'), rest.strip_prefix("^^")) {
                (Some(tagged), _) => tagged
                    .split_at_checked(tagged.find([' ', '\t', '.'])?)
                    .map(|(tag, rest)| (text, Some(tag), rest))?,
                (_, Some(typed)) => (text, Some(""), node(typed)?.1),
                _ => (text, Some(""), rest),
            }
        }
    };
    let after = rest.trim_ascii_start().strip_prefix('.')?.trim_ascii_start();
    (after.is_empty() || after.starts_with('#')).then_some((subject, predicate, object, language))
}

/// The text of a literal. Only labels are ever needed, so the slow, complete parser will do.
fn unescape(text: &str) -> Cow<'_, str> {
    let parsed = || {
        format!("\"{text}\"")
            .parse::<oxrdf::Literal>()
            .ok()
            .map(|literal| literal.value().to_owned().into())
    };
    text.contains('\\').then(parsed).flatten().unwrap_or(text.into())
}

pub(super) fn line(line: &str, wanted: &Wanted, facts: &mut Facts) -> Result<(), String> {
    if line.starts_with('#') {
        return Ok(());
    }
    let (subject, predicate, object, language) = triple(line).ok_or("it is not a triple")?;
    let text = || unescape(object);
    let object = match language {
        None => Object::Node(object),
        Some("") => Object::Other,
        Some(language) => Object::Text(language, &text),
    };
    facts.triple(wanted, subject, predicate, &object);
    Ok(())
}
