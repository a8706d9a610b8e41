//! Turtle. Prefixes and statements span lines, so one thread parses it.

use oxrdf::{NamedOrBlankNode, Term};
use oxttl::{TurtleParseError, TurtleParser};

use super::blocks::{bad_line, broken};
use super::facts::{Collected, Facts};
use super::rdf::Object;
use super::wanted::Wanted;
use crate::model::Message;
use crate::source::compression::Stream;

pub(super) fn read(
    stream: Stream,
    wanted: &Wanted,
    collected: &mut Collected,
) -> Result<(), Message> {
    let mut facts = Facts::default();
    for (triple, count) in TurtleParser::new().lenient().for_reader(stream).zip(1usize..) {
        let triple = match triple {
            Ok(triple) => triple,
            Err(TurtleParseError::Io(error)) => {
                return Err(broken(&error, &format!("triple {count}")));
            }
            Err(TurtleParseError::Syntax(_)) if wanted.import.skip_bad_lines => {
                facts.skipped += 1;
                continue;
            }
            Err(TurtleParseError::Syntax(error)) => {
                return Err(bad_line(error.location().start.line as usize + 1, error.message()));
            }
        };
        let subject = match &triple.subject {
            NamedOrBlankNode::NamedNode(node) => node.as_str(),
            NamedOrBlankNode::BlankNode(node) => node.as_str(),
        };
        let literal =
            if let Term::Literal(literal) = &triple.object { Some(literal) } else { None };
        let text = || literal.map_or("", |literal| literal.value()).into();
        let object = match &triple.object {
            Term::NamedNode(node) => Object::Node(node.as_str()),
            Term::BlankNode(node) => Object::Node(node.as_str()),
            _ => match literal.and_then(|literal| literal.language()) {
                Some(language) => Object::Text(language, &text),
                None => Object::Literal(literal.map_or("", |own| own.datatype().as_str()), &text),
            },
        };
        facts.triple(wanted, subject, triple.predicate.as_str(), &object);
        if count.is_multiple_of(50_000) {
            collected.absorb(&mut facts);
        }
    }
    collected.absorb(&mut facts);
    Ok(())
}
