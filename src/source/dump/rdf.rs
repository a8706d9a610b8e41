//! Triples in Wikibase's RDF: <https://www.mediawiki.org/wiki/Wikibase/Indexing/RDF_Dump_Format>.
//!
//! They may come in any order. Those of one statement usually come together, which lets the
//! statements that do not matter be dropped at once.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_128;

use super::facts::{Facts, Key, Statement, Value, Wanted};
use crate::model::PropertyId;

/// The object of a triple.
pub(super) enum Object<'a> {
    /// An IRI, or a blank node's name.
    Node(&'a str),
    /// A text that has a language.
    Text(&'a str, &'a dyn Fn() -> Cow<'a, str>),
    Other,
}

const TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";

/// A term of Wikibase's own vocabulary, which older dumps mark as beta.
fn ontology(iri: &str) -> Option<&str> {
    iri.strip_prefix("http://wikiba.se/ontology")?.split_once('#').map(|(_, name)| name)
}

impl Facts {
    fn node(&mut self, name: &str) -> &mut Statement {
        self.statements.entry(xxh3_128(name.as_bytes())).or_default()
    }

    pub(super) fn triple(
        &mut self,
        wanted: &Wanted,
        subject: &str,
        predicate: &str,
        object: &Object,
    ) {
        let base = wanted.import.wikibase.base.as_str();
        let entity = |iri: &str| Value::of(iri.strip_prefix(base)?.strip_prefix("entity/")?);
        let node = if let Object::Node(node) = object { *node } else { "" };
        let no_value =
            || PropertyId::from_id(node.strip_prefix(base)?.strip_prefix("prop/novalue/")?);
        let path = predicate.strip_prefix(base).and_then(|rest| rest.strip_prefix("prop/"));
        let property = |prefix| PropertyId::from_id(path?.strip_prefix(prefix)?);
        let Some(about) = entity(subject) else {
            let value = entity(node).unwrap_or(Value::Other);
            return self.about_node(
                wanted,
                subject,
                predicate,
                node,
                [property("statement/"), property("qualifier/"), no_value()],
                value,
            );
        };
        match (about, predicate, object) {
            (Value::Item(item), ..) if let Some(property) = property("direct/") => {
                self.value(wanted, item, property, entity(node).and_then(Value::item))
            }
            _ if let Some(property) = property("") => {
                self.is_full = true;
                self.cells.extend(about.item().map(|item| (Key::Item, item.0)));
                if wanted.needs_statement(property) {
                    self.node(node).of = Some((about, property));
                }
            }
            (_, "http://www.w3.org/2000/01/rdf-schema#label", Object::Text(language, text)) => {
                about.item().into_iter().for_each(|item| self.term(wanted, item, true, language));
                match (about, wanted.rank(language)) {
                    (Value::Item(item), Some(rank)) => {
                        self.labels.push_ranked(item.0, rank, &text())
                    }
                    (Value::Property(property), Some(rank)) => {
                        self.terms.push((property, rank, text().into_owned()))
                    }
                    _ => {}
                }
            }
            (Value::Item(item), "http://schema.org/description", Object::Text(language, _)) => {
                self.term(wanted, item, false, language)
            }
            (Value::Item(item), TYPE, _) => {
                self.cells.extend(no_value().map(|property| (Key::NoValue(property), item.0)))
            }
            (Value::Item(item), "http://www.w3.org/2002/07/owl#sameAs", _) => {
                self.redirects.extend(entity(node).and_then(Value::item).map(|new| (item, new)))
            }
            (Value::Property(property), ..)
                if ontology(predicate) == Some("propertyType")
                    && ontology(node) == Some("ExternalId") =>
            {
                self.identifiers.push(property)
            }
            _ => {}
        }
    }

    /// A triple about a statement, a page or a data set.
    fn about_node(
        &mut self,
        wanted: &Wanted,
        subject: &str,
        predicate: &str,
        node: &str,
        [main, qualifier, no_value]: [Option<PropertyId>; 3],
        value: Value,
    ) {
        let key = || xxh3_128(subject.as_bytes());
        // Without qualifiers to look for, an item's statement matters only if it is deprecated.
        let follows = || {
            wanted.qualifies
                || !subject.contains("/statement/Q") && !subject.contains("/statement/q")
        };
        match (predicate, value) {
            ("http://schema.org/about", Value::Item(item))
                if subject.contains("Special:EntityData/") =>
            {
                self.cells.push((Key::Item, item.0))
            }
            ("http://schema.org/about", Value::Item(item)) if !wanted.sites.is_empty() => {
                self.pages.entry(key()).or_default().0 = Some(item)
            }
            ("http://schema.org/isPartOf", _) if !wanted.sites.is_empty() => {
                self.is_full = true;
                match wanted.sites.iter().find(|site| site.0 == node) {
                    Some(site) => self.pages.entry(key()).or_default().1 = Some(site.1),
                    None => _ = self.dismissed.insert(key()),
                }
            }
            _ if let Some(property) = main => match wanted.needs_statement(property) {
                true => self.node(subject).value = Some(value),
                false => _ = self.dismissed.insert(key()),
            },
            _ if let Some(qualifier) = qualifier
                && follows() =>
            {
                self.node(subject).qualifiers.push((qualifier, value))
            }
            (TYPE, _)
                if let Some(qualifier) = no_value
                    && follows() =>
            {
                self.node(subject).qualifiers.push((qualifier, Value::None))
            }
            (TYPE, _) if wanted.qualifies && ontology(node) == Some("BestRank") => {
                self.node(subject).is_best = true
            }
            _ if ontology(predicate) == Some("rank") => {
                self.has_ranks = true;
                if ontology(node) == Some("DeprecatedRank") {
                    self.node(subject).is_deprecated = true;
                } else if !follows() {
                    self.dismissed.insert(key());
                }
            }
            _ => {}
        }
    }
}
