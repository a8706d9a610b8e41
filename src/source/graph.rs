//! A snapshot from triples with any names. Subjects are the items, and predicates the attributes.

use std::collections::BTreeMap;

use super::wikibase::class_properties;
use crate::model::{
    Attribute, Column, Draft, ItemId, Languages, Note, Numbering, PropertyId, Statements, Value,
    Wikibase, bitmap, local_name,
};

pub(super) const TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
pub(super) const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
const SUBCLASS: &str = "http://www.w3.org/2000/01/rdf-schema#subClassOf";

/// A node or a predicate, by its place in the order of first appearance.
pub(super) type Place = usize;

#[derive(Default)]
struct Edges {
    links: Vec<(u32, u32)>,
    /// A literal is none if a snapshot cannot keep it.
    literals: Vec<(u32, Option<Value>)>,
}

/// Triples being collected.
pub(super) struct Graph {
    languages: Languages,
    nodes: Numbering,
    predicates: Numbering,
    edges: Vec<Edges>,
    /// The best label of each node so far, with its rank.
    labels: Vec<Option<(u8, Box<str>)>>,
    /// How many edges were passed over, being no statements about items.
    pub others: usize,
}

/// Whether a predicate of this name gives labels.
pub(super) fn is_label(predicate: &str) -> bool {
    [LABEL, "rdfs:label", "label"].contains(&predicate)
}

impl Graph {
    pub fn new(language: &str) -> Self {
        let (nodes, predicates, edges, labels) = Default::default();
        Self { languages: Languages::new(language), nodes, predicates, edges, labels, others: 0 }
    }

    pub fn node(&mut self, name: &str) -> Place {
        let (place, is_new) = self.nodes.number(name);
        self.labels.extend(is_new.then_some(None));
        place
    }

    pub fn predicate(&mut self, name: &str) -> Place {
        let (place, is_new) = self.predicates.number(name);
        self.edges.extend(is_new.then(Edges::default));
        place
    }

    pub fn link(&mut self, subject: Place, predicate: Place, object: Place) {
        self.edges[predicate].links.push((subject as u32, object as u32));
    }

    pub fn literal(&mut self, subject: Place, predicate: Place, value: Option<Value>) {
        self.edges[predicate].literals.push((subject as u32, value));
    }

    pub fn label(&mut self, node: Place, language: &str, text: &str) {
        let (rank, best) = (self.languages.rank(language, text), &mut self.labels[node]);
        if best.as_ref().is_none_or(|own| (own.0, &*own.1) < (rank, text)) {
            *best = Some((rank, text.into()));
        }
    }

    fn label_of(&self, name: &str) -> Option<&str> {
        Some(&self.labels[self.nodes.find(name)? as usize].as_ref()?.1)
    }

    /// The id of each node that is in a statement. Names are numbered in their alphabetical order,
    /// so that the order of the triples does not show.
    fn ids(&self) -> Vec<Option<ItemId>> {
        let mut is_used = vec![false; self.labels.len()];
        for Edges { links, literals } in &self.edges {
            let ends =
                links.iter().flat_map(|own| [own.0, own.1]).chain(literals.iter().map(|own| own.0));
            ends.for_each(|node| is_used[node as usize] = true);
        }
        let mut used =
            Vec::from_iter(self.nodes.names.iter().zip(0..).filter(|own| is_used[own.1]));
        used.sort_unstable();
        let mut ids = vec![None; is_used.len()];
        used.into_iter().for_each(|(name, place)| ids[place] = Some(ItemId::named(name)));
        ids
    }

    /// Makes the triples the content of `draft`. They are about Wikidata if all names are its ids.
    pub fn fill(mut self, draft: &mut Draft) {
        let ids = self.ids();
        let mut predicates =
            Vec::from_iter(self.predicates.names.iter().zip(std::mem::take(&mut self.edges)));
        predicates.retain(|(_, own)| !own.links.is_empty() || !own.literals.is_empty());
        predicates.sort_unstable_by_key(|own| own.0);
        let predicates = BTreeMap::from_iter(
            predicates.into_iter().map(|(name, own)| (PropertyId::named(name), own)),
        );
        let is_foreign = predicates.keys().any(|own| own.name().is_some())
            || ids.iter().flatten().any(|own| own.name().is_some());
        let wikibase = if is_foreign {
            foreign(Vec::from_iter(predicates.keys().copied()))
        } else {
            Wikibase::default()
        };

        let id = |node: u32| ids[node as usize].expect("it is in a statement");
        let (mut types, mut hierarchy) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (property, Edges { links, literals }) in predicates {
            let links = Vec::from_iter(links.into_iter().map(|own| (id(own.0), id(own.1))));
            if property == wikibase.instance_of {
                links.iter().for_each(|own| types.entry(own.1).or_default().push(own.0.0));
            } else if property == wikibase.subclass_of {
                hierarchy.extend(links.iter().map(|own| (own.1, own.0)));
            }
            let has = bitmap(
                links
                    .iter()
                    .map(|own| own.0.0)
                    .chain(literals.iter().map(|own| id(own.0).0))
                    .collect(),
            );
            draft.items |= &has;
            draft.columns.push((Attribute::plain(property), Column { has, ..Column::default() }));
            let has_literals = literals.iter().any(|own| own.1.is_some());
            let statements = Statements {
                best: Some(links.into_iter().map(|own| (own.0, Some(own.1))).collect()),
                literals: has_literals.then(|| {
                    literals.into_iter().filter_map(|own| Some((id(own.0), own.1?))).collect()
                }),
                ..Statements::default()
            };
            draft.statements.insert(property, statements);
        }
        let names = draft
            .statements
            .keys()
            .map(PropertyId::to_string)
            .chain(types.keys().map(ItemId::to_string));
        let term = |name: String| {
            let label = self
                .label_of(crate::model::unbracketed(&name))
                .or(is_foreign.then(|| local_name(&name)))?;
            Some((name.clone(), label.to_owned()))
        };
        draft.terms = names.filter_map(term).collect();
        for (class, keys) in types {
            let column = Column { has: bitmap(keys), ..Column::default() };
            draft.columns.push((Attribute::Value(wikibase.instance_of, class), column));
        }
        for ((id, label), name) in ids.iter().zip(&self.labels).zip(self.nodes.names.iter()) {
            // A search looks at labels, so a node without one gets its local name.
            let text = label.as_ref().map(|own| &*own.1).or(is_foreign.then(|| local_name(name)));
            id.zip(text).into_iter().for_each(|(id, text)| draft.labels.push(id.0, text));
        }
        draft.provenance.notes.extend((self.others > 0).then_some(Note::OtherEdges(self.others)));
        (draft.hierarchy, draft.provenance.wikibase, draft.reach.whole) =
            (Some(hierarchy), Some(wikibase), true);
    }
}

/// A foreign graph with these predicates. RDF's own build its classes, and failing those any whose
/// name says so.
fn foreign(predicates: Vec<PropertyId>) -> Wikibase {
    let named = Vec::from_iter(
        predicates.iter().map(|own| (*own, local_name(&own.to_string()).to_owned())),
    );
    let [instance_of, subclass_of] = class_properties(&named);
    let find = |names: &[&str], by_label: Vec<(PropertyId, String)>| {
        let standard =
            names.iter().find_map(|name| predicates.iter().find(|own| own.to_string() == *name));
        standard.or(by_label.first().map(|own| &own.0)).copied().unwrap_or(Wikibase::NO_PROPERTY)
    };
    Wikibase {
        base: String::new(),
        instance_of: find(&[TYPE, "rdf:type", "a", "type", "P31"], instance_of),
        subclass_of: find(&[SUBCLASS, "rdfs:subClassOf", "P279"], subclass_of),
    }
}
