//! Triples in Wikibase's RDF: <https://www.mediawiki.org/wiki/Wikibase/Indexing/RDF_Dump_Format>.
//!
//! They may come in any order. Those of one statement usually come together, which lets the
//! statements that do not matter be dropped at once.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_128;

use super::facts::{Facts, Key, Part, Statement, Value};
use super::wanted::Wanted;
use crate::model::{self, Date, PropertyId, Remark};
use crate::source::JULIAN;
use crate::source::graph::{Graph, LABEL, TYPE};

/// The object of a triple.
pub(super) enum Object<'a> {
    /// An IRI, or a blank node's name.
    Node(&'a str),
    /// A text that has a language.
    Text(&'a str, &'a dyn Fn() -> Cow<'a, str>),
    /// Any other literal, with its datatype.
    Literal(&'a str, &'a dyn Fn() -> Cow<'a, str>),
}

impl Object<'_> {
    fn node(&self) -> &str {
        if let Self::Node(node) = self { node } else { "" }
    }

    fn text(&self) -> Cow<'_, str> {
        if let Self::Literal(_, text) = self { text() } else { "".into() }
    }

    fn value(&self, base: &str) -> Value {
        let value = match self {
            Self::Literal(datatype, text) => {
                model::Value::from_rdf(&text(), datatype).map(Value::Literal)
            }
            other => entity(base, other.node()),
        };
        value.unwrap_or(Value::Other)
    }
}

fn entity(base: &str, iri: &str) -> Option<Value> {
    Value::of(iri.strip_prefix(base)?.strip_prefix("entity/")?)
}

/// The property that `iri` names, if it has this prefix.
fn property(base: &str, iri: &str, prefix: &str) -> Option<PropertyId> {
    PropertyId::numbered(iri.strip_prefix(base)?.strip_prefix("prop/")?.strip_prefix(prefix)?)
}

/// Whether a triple with this subject and predicate is from a Wikibase.
pub(super) fn is_of_wikibase(subject: &str, predicate: &str) -> bool {
    let is_entity = subject.rsplit_once("/entity/").is_some_and(|own| Value::of(own.1).is_some());
    is_entity || predicate.contains("/prop/direct/P") || ontology(predicate).is_some()
}

/// Adds a triple of a foreign graph.
pub(super) fn add_to(graph: &mut Graph, subject: &str, predicate: &str, object: &Object) {
    let subject = graph.node(subject);
    match (predicate, object) {
        (LABEL, Object::Text(language, text)) => graph.label(subject, language, &text()),
        (LABEL, Object::Literal(_, text)) => graph.label(subject, "", &text()),
        _ => {
            let predicate = graph.predicate(predicate);
            match object {
                Object::Node(name) => {
                    let object = graph.node(name);
                    graph.link(subject, predicate, object)
                }
                Object::Text(..) => graph.literal(subject, predicate, None),
                Object::Literal(datatype, text) => {
                    graph.literal(subject, predicate, model::Value::from_rdf(&text(), datatype))
                }
            }
        }
    }
}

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
        let Some(about) = entity(base, subject) else {
            return self.about_node(wanted, subject, predicate, object);
        };
        let (node, no_value) = (object.node(), || property(base, object.node(), "novalue/"));
        let property = |prefix| property(base, predicate, prefix);
        match (about.clone(), predicate, object) {
            (Value::Item(item), ..) if let Some(property) = property("direct/") => {
                let is_read = matches!(object, Object::Node(_)) || wanted.keeps_literals(property);
                self.value(
                    wanted,
                    item,
                    property,
                    &if is_read { object.value(base) } else { Value::Other },
                )
            }
            _ if let Some(property) = property("") => {
                self.is_full = true;
                self.cells.extend(about.item().map(|item| (Key::Item, item.0)));
                if wanted.needs_statement(property) {
                    self.node(node).of = Some((about, property));
                }
            }
            (Value::Item(item), LABEL, Object::Text(language, text)) => {
                self.term(wanted, item, true, language);
                self.label(wanted, item, language, text)
            }
            (Value::Property(property), LABEL, Object::Text(language, text)) => self.terms.push((
                property,
                wanted.languages.rank(language, &text()),
                text().into_owned(),
            )),
            (Value::Item(item), "http://schema.org/description", Object::Text(language, _)) => {
                self.term(wanted, item, false, language)
            }
            (Value::Item(item), TYPE, _) => {
                self.cells.extend(no_value().map(|property| (Key::NoValue(property), item.0)))
            }
            (Value::Item(item), "http://www.w3.org/2002/07/owl#sameAs", _) => {
                self.redirects.extend(object.value(base).item().map(|new| (item, new)))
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

    /// A triple about a statement, a reference, a value, a page or a data set.
    fn about_node(&mut self, wanted: &Wanted, subject: &str, predicate: &str, object: &Object) {
        let (base, node) = (wanted.import.wikibase.base.as_str(), object.node());
        let (key, no_value) = (|| xxh3_128(subject.as_bytes()), property(base, node, "novalue/"));
        let property = |prefix| property(base, predicate, prefix);
        let is_detailed = wanted.keeps_details();
        // Without details or qualifiers to look for, an item's statement matters only if it is deprecated.
        let is_joined = is_detailed || !wanted.qualified.is_empty() || !wanted.valued.is_empty();
        let follows =
            || is_joined || !subject.contains("/statement/Q") && !subject.contains("/statement/q");
        let part = || match (property("statement/value/"), property("qualifier/value/")) {
            (Some(own), _) => wanted.keeps_literals(own).then_some(Part::Value),
            (_, Some(own)) => {
                (is_detailed && Remark::MUTUAL.contains(&own)).then_some(Part::Qualifier(own))
            }
            _ => (is_detailed && predicate.ends_with("/prov#wasDerivedFrom"))
                .then_some(Part::Reference),
        };
        match (predicate, entity(base, node).unwrap_or(Value::Other)) {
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
            _ if let Some(part) = part() => {
                self.node(subject).nodes.push((part, xxh3_128(node.as_bytes())))
            }
            _ if property("reference/").is_some_and(|own| Remark::INFERENCES.contains(&own)) => {
                self.inferences.extend(is_detailed.then(key))
            }
            _ if is_joined && ontology(predicate) == Some("timeValue") => {
                self.times.entry(key()).or_default().date = Date::from_rdf(&object.text())
            }
            _ if is_joined && ontology(predicate) == Some("timePrecision") => {
                self.times.entry(key()).or_default().precision = object.text().parse().ok()
            }
            _ if is_joined
                && node == JULIAN
                && ontology(predicate) == Some("timeCalendarModel") =>
            {
                self.times.entry(key()).or_default().is_julian = true
            }
            _ if let Some(property) = property("statement/") => {
                match wanted.needs_statement(property) {
                    true => self.node(subject).value = Some(object.value(base)),
                    false => _ = self.dismissed.insert(key()),
                }
            }
            _ if let Some(qualifier) = property("qualifier/")
                && follows() =>
            {
                self.node(subject).qualifiers.push((qualifier, object.value(base)))
            }
            (TYPE, _)
                if let Some(qualifier) = no_value
                    && follows() =>
            {
                self.node(subject).qualifiers.push((qualifier, Value::None))
            }
            (TYPE, _) if is_joined && ontology(node) == Some("BestRank") => {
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
