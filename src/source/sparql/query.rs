//! SPARQL text that can only be built from templates and escaped terms.

use std::fmt::{self, Write};

use oxrdf::{Literal, NamedNode};

use super::Error;
use crate::model::{ItemId, PropertyId, Wikibase};

/// A piece of a query.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Sparql(String);

/// Fills the `{{name}}` holes of a template in `queries/`.
macro_rules! fill {
    ($file:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::source::sparql::query::Sparql::fill(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/queries/", $file, ".rq")),
            &[$((stringify!($name), &$crate::source::sparql::query::Sparql::from($value))),*],
        )
    };
}
pub(super) use fill;

impl Sparql {
    /// Drops comment lines and fills holes in one pass, so that no value is read as a template.
    pub fn fill(template: &'static str, values: &[(&str, &Self)]) -> Self {
        let mut text = String::new();
        for line in template.lines().filter(|line| !line.starts_with('#')) {
            let mut parts = line.split("{{");
            text.push_str(parts.next().unwrap_or_default());
            for part in parts {
                let (name, rest) = part.split_once("}}").expect("a template closes its holes");
                let value = values.iter().find(|value| value.0 == name);
                text.push_str(&value.expect("every hole of a template has a value").1.0);
                text.push_str(rest);
            }
            text.push('\n');
        }
        text.pop();
        Self(text)
    }

    fn join(parts: impl IntoIterator<Item = Self>, joint: &str) -> Self {
        Self(
            parts
                .into_iter()
                .map(|part| part.0)
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(joint),
        )
    }

    /// Patterns that must all match.
    pub fn all(patterns: impl IntoIterator<Item = Self>) -> Self {
        Self::join(patterns, "\n    ")
    }

    /// Patterns of which one must match.
    pub fn any(patterns: impl IntoIterator<Item = Self>) -> Self {
        let mut patterns = Vec::from_iter(patterns);
        if patterns.len() == 1 {
            return patterns.remove(0);
        }
        Self::join(patterns.into_iter().map(|p| fill!("patterns/group", pattern = p)), " UNION ")
    }

    /// Terms for a VALUES block.
    pub fn list<T: Into<Self>>(terms: impl IntoIterator<Item = T>) -> Self {
        Self::join(terms.into_iter().map(Into::into), " ")
    }

    /// Terms for an IN list.
    pub fn commas<T: Into<Self>>(terms: impl IntoIterator<Item = T>) -> Self {
        Self::join(terms.into_iter().map(Into::into), ", ")
    }

    /// A property under one of the prefixes of `prefixes.rq`.
    pub fn property(prefix: &'static str, property: PropertyId) -> Self {
        Self(format!("{prefix}:P{}", property.0))
    }

    /// A variable that a user's pattern will not use by accident.
    pub fn variable(number: usize) -> Self {
        Self(format!("?_v{number}"))
    }

    /// A variable, a sign or a keyword that the program itself names.
    pub fn fixed(text: &'static str) -> Self {
        Self(text.into())
    }

    pub fn number(number: f64) -> Self {
        Self(format!("({number})"))
    }

    pub fn text(text: &str) -> Self {
        Literal::new_simple_literal(text).into()
    }

    pub fn iri(iri: &str) -> Result<Self, Error> {
        let node = NamedNode::new(iri)
            .map_err(|error| Error::invalid(format!("{iri:?} is not an IRI: {error}")))?;
        Ok(Self(node.to_string()))
    }

    /// A user's graph pattern, once it is known to be standard SPARQL that stays in its place.
    pub fn user_pattern(pattern: &str, wikibase: &Wikibase) -> Result<Self, Error> {
        let invalid = |problem: &str| {
            Error::invalid(format!(
                "the pattern {problem}. Give standard SPARQL on ?item, such as '?item wdt:P17 wd:Q155 .'"
            ))
        };
        // Some engines expand these before parsing, so they could close a string.
        if pattern.to_lowercase().contains("\\u") {
            return Err(invalid("cannot hold \\u escapes"));
        }
        // The parser recurses, and can take exponential time on deep nesting.
        let depth = pattern.bytes().scan(0i32, |depth, byte| {
            *depth += i32::from(b"({[".contains(&byte)) - i32::from(b")}]".contains(&byte));
            Some(*depth)
        });
        if depth.max() > Some(8) || pattern.len() > 100_000 {
            return Err(invalid("may nest 8 deep and have 100,000 characters at most"));
        }
        // The line break ends a comment, and a final full stop is optional.
        let parsed = ["\n", "\n.\n"].into_iter().rev().find_map(|end| {
            let pattern = Self(format!("{}{end}", pattern.trim()));
            let query =
                fill!("patterns/user_checks", pattern = &pattern).into_query(wikibase).ok()?;
            Some((spargebra::SparqlParser::new().parse_query(&query).ok()?.to_sse(), pattern))
        });
        match parsed {
            None => Err(invalid("is not a valid graph pattern, or uses an undeclared prefix")),
            Some((algebra, _)) if algebra.contains("(service ") => {
                Err(invalid("cannot call a SERVICE"))
            }
            Some((algebra, _)) if algebra.matches("?item").count() < 3 => {
                Err(invalid("does not mention ?item"))
            }
            Some((_, pattern)) => Ok(pattern),
        }
    }

    /// The text to send.
    pub fn into_query(self, wikibase: &Wikibase) -> Result<String, Error> {
        let iri = |path| Self::iri(&format!("{}{path}", wikibase.base));
        let query = fill!(
            "prefixes",
            entity = iri("entity/")?,
            direct = iri("prop/direct/")?,
            no_value = iri("prop/novalue/")?,
            statement = iri("prop/")?,
            statement_value = iri("prop/statement/")?,
            qualifier = iri("prop/qualifier/")?,
            value_node = iri("prop/statement/value/")?,
            qualifier_node = iri("prop/qualifier/value/")?,
            reference = iri("prop/reference/")?,
            query = self,
        );
        Ok(query.0)
    }
}

impl From<&Sparql> for Sparql {
    fn from(piece: &Self) -> Self {
        piece.clone()
    }
}

impl From<ItemId> for Sparql {
    fn from(item: ItemId) -> Self {
        Self(format!("wd:Q{}", item.0))
    }
}

impl From<&ItemId> for Sparql {
    fn from(item: &ItemId) -> Self {
        (*item).into()
    }
}

impl From<&[ItemId]> for Sparql {
    fn from(items: &[ItemId]) -> Self {
        let mut text = String::new();
        items.iter().for_each(|item| _ = write!(text, "wd:Q{} ", item.0));
        text.pop();
        Self(text)
    }
}

impl From<usize> for Sparql {
    fn from(number: usize) -> Self {
        Self(number.to_string())
    }
}

impl From<Literal> for Sparql {
    fn from(literal: Literal) -> Self {
        Self(literal.to_string())
    }
}

impl fmt::Display for Sparql {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_cannot_leave_its_place() {
        let check = |pattern| Sparql::user_pattern(pattern, &Wikibase::default());
        for pattern in [
            "?item wdt:P17 wd:Q155",
            "?item wdt:P17 wd:Q155 . # }",
            "FILTER NOT EXISTS { ?item wdt:P18 [] }",
            "?item rdfs:label \"} {{limit}}\"@en .",
        ] {
            assert!(check(pattern).is_ok(), "{pattern}");
        }
        for pattern in [
            "?item ?p ?o } UNION { ?item ?p ?o",
            "?item ?p ?o } && EXISTS { ?item ?p ?o",
            "?item ?p ?o } VALUES ?x { 1",
            "?item rdfs:label \"\\u0022 } \"",
            "SERVICE <http://localhost/> { ?item ?p ?o }",
            "?other wdt:P17 wd:Q155",
            "?item bd:sample 1",
            "",
        ] {
            assert!(check(pattern).is_err(), "{pattern}");
        }
    }
}
