//! N-Triples, cut into borrowed terms. IRIs are not validated, since dumps hold invalid ones.

use std::borrow::Cow;

use super::facts::Facts;
use super::rdf::Object;
use super::wanted::Wanted;
use crate::source::syntax::{Term, triple};

/// The text of a literal. Escapes are rare, so the slow, complete parser will do.
fn unescape(text: &str) -> Cow<'_, str> {
    let parsed = || {
        format!("\"{text}\"")
            .parse::<oxrdf::Literal>()
            .ok()
            .map(|literal| literal.value().to_owned().into())
    };
    text.contains('\\').then(parsed).flatten().unwrap_or(text.into())
}

/// Hands the triple of a line to `visit`.
pub(super) fn read(line: &str, visit: impl FnOnce(&str, &str, &Object)) -> Result<(), String> {
    if line.starts_with('#') {
        return Ok(());
    }
    let (subject, predicate, object, kind) = triple(line).ok_or("it is not a triple")?;
    let text = || unescape(object);
    let object = match kind {
        Term::Node => Object::Node(object),
        Term::Typed(datatype) => Object::Literal(datatype, &text),
        Term::Tagged(language) => Object::Text(language, &text),
    };
    visit(subject, predicate, &object);
    Ok(())
}

/// One line of a Wikibase's dump.
pub(super) fn line(line: &str, wanted: &Wanted, facts: &mut Facts) -> Result<(), String> {
    read(line, |subject, predicate, object| facts.triple(wanted, subject, predicate, object))
}
