//! Turtle. Prefixes and statements span lines, so one thread parses it.

use std::borrow::Cow;
use std::io::Read;

use oxrdf::{NamedOrBlankNode, Term};
use oxttl::{TurtleParseError, TurtleParser};

use super::blocks::{bad_line, broken};
use super::rdf::Object;
use crate::model::Message;

fn blank(node: &oxrdf::BlankNode) -> Cow<'_, str> {
    node.to_string().into()
}

/// Hands each triple to `visit`. Returns how many bad ones it has skipped, if it may.
pub(super) fn read(
    stream: impl Read,
    skips: bool,
    mut visit: impl FnMut(&str, &str, &Object) -> Result<(), Message>,
) -> Result<u64, Message> {
    let mut skipped = 0;
    for (triple, count) in TurtleParser::new().lenient().for_reader(stream).zip(1usize..) {
        let triple = match triple {
            Ok(triple) => triple,
            Err(TurtleParseError::Io(error)) => {
                return Err(broken(&error, &format!("triple {count}")));
            }
            Err(TurtleParseError::Syntax(_)) if skips => {
                skipped += 1;
                continue;
            }
            Err(TurtleParseError::Syntax(error)) => {
                return Err(bad_line(error.location().start.line as usize + 1, error.message()));
            }
        };
        let subject = match &triple.subject {
            NamedOrBlankNode::NamedNode(node) => node.as_str().into(),
            NamedOrBlankNode::BlankNode(node) => blank(node),
        };
        let literal =
            if let Term::Literal(literal) = &triple.object { Some(literal) } else { None };
        let text = || literal.map_or("", |literal| literal.value()).into();
        let object = match &triple.object {
            Term::NamedNode(node) => Object::Node(node.as_str()),
            Term::BlankNode(node) => Object::Node(&blank(node)),
            _ => match literal.and_then(|literal| literal.language()) {
                Some(language) => Object::Text(language, &text),
                None => Object::Literal(literal.map_or("", |own| own.datatype().as_str()), &text),
            },
        };
        visit(&subject, triple.predicate.as_str(), &object)?;
    }
    Ok(skipped)
}
