//! What readers find in a dump, whatever its syntax, and where it is gathered.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::{Error, Import};
use crate::model::{Attribute, Column, ConstraintKinds, Draft, ItemId, PropertyId, Texts, bitmap};
use crate::source::sites::site_url;

/// Wikidata's "property constraint", and what its statements say.
pub(super) const CONSTRAINT: PropertyId = PropertyId(2302);

/// An import, arranged for quick questions.
pub(super) struct Wanted<'a> {
    pub import: &'a Import,
    /// The attributes that are not plain properties or types.
    pub richer: Vec<Attribute>,
    /// For a property, the positions in `richer` of the attributes that depend on its statements.
    by_property: HashMap<PropertyId, Vec<usize>>,
    /// The address of each wanted sitelink's site, with its position.
    pub sites: Vec<(String, usize)>,
    /// The properties whose statements are kept, because a value of theirs is asked for by name.
    pub valued: BTreeSet<PropertyId>,
    /// Whether the best-rank statements of all others are kept too.
    all_values: bool,
    /// Whether any attribute has a qualifier.
    pub qualifies: bool,
}

impl<'a> Wanted<'a> {
    pub fn new(import: &'a Import, all_values: bool) -> Result<Self, Error> {
        let all: BTreeSet<_> = import
            .attributes
            .iter()
            .chain(import.scope.attributes())
            .flat_map(Attribute::members)
            .collect();
        let richer =
            all.iter().copied().filter(|attribute| !import.wikibase.always_records(attribute));
        let mut wanted = Self {
            import,
            richer: richer.cloned().collect(),
            by_property: HashMap::new(),
            sites: Vec::new(),
            all_values,
            qualifies: all.iter().any(|attribute| attribute.properties().len() > 1),
            valued: all.iter().filter_map(|attribute| Some(attribute.statement()?.0)).collect(),
        };
        for (index, attribute) in wanted.richer.iter().enumerate() {
            if let Attribute::Sitelink(site) = attribute {
                wanted.sites.push((
                    site_url(site).map_err(|cause| Error::Unsuitable(cause.into()))?,
                    index,
                ));
            }
            attribute
                .properties()
                .first()
                .into_iter()
                .for_each(|&p| wanted.by_property.entry(p).or_default().push(index));
        }
        Ok(wanted)
    }

    /// The richer attributes of `property`, with their positions.
    pub fn of(&self, property: PropertyId) -> impl Iterator<Item = (usize, &Attribute)> {
        self.by_property
            .get(&property)
            .into_iter()
            .flatten()
            .map(|&index| (index, &self.richer[index]))
    }

    pub fn keeps_statements(&self, property: PropertyId) -> bool {
        self.all_values || self.valued.contains(&property)
    }

    /// Whether the values of `property` matter.
    pub fn needs_values(&self, property: PropertyId) -> bool {
        let wikibase = &self.import.wikibase;
        property == wikibase.instance_of
            || property == wikibase.subclass_of
            || self.all_values
            || self.by_property.contains_key(&property)
    }

    /// Whether the deprecated statements of `property` matter.
    pub fn needs_ranks(&self, property: PropertyId) -> bool {
        property == self.import.wikibase.instance_of || self.valued.contains(&property)
    }

    /// Whether the parts of a statement of `property` must be joined.
    pub fn needs_statement(&self, property: PropertyId) -> bool {
        property == CONSTRAINT || self.needs_ranks(property) || self.needs_qualifiers(property)
    }

    /// Whether the qualifiers of `property` matter.
    pub fn needs_qualifiers(&self, property: PropertyId) -> bool {
        self.of(property).any(|(_, attribute)| {
            matches!(attribute, Attribute::Qualifier(..) | Attribute::QualifierValue(..))
        })
    }

    /// How good a label in `language` is, if it is of any use.
    pub fn rank(&self, language: &str) -> Option<u8> {
        ["en", "mul", &self.import.language]
            .iter()
            .rposition(|code| code.eq_ignore_ascii_case(language))
            .map(|rank| rank as u8)
    }
}

/// A set of items being collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// Those that are items.
    Item,
    Has(PropertyId),
    NoValue(PropertyId),
    Type(ItemId),
    /// By position in `Wanted::richer`.
    Richer(u32),
    RicherNoValue(u32),
}

/// What a statement or a qualifier says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Item(ItemId),
    Property(PropertyId),
    /// Any other value, or an unknown one.
    Other,
    None,
}

impl Value {
    /// The item or property with this id.
    pub fn of(id: &str) -> Option<Self> {
        ItemId::from_id(id).map(Self::Item).or_else(|| PropertyId::from_id(id).map(Self::Property))
    }

    pub fn item(self) -> Option<ItemId> {
        if let Self::Item(item) = self { Some(item) } else { None }
    }
}

/// A statement whose qualifiers matter. In RDF its parts come as separate triples.
#[derive(Clone, Debug, Default)]
pub(super) struct Statement {
    /// Its subject and property.
    pub of: Option<(Value, PropertyId)>,
    pub value: Option<Value>,
    pub is_best: bool,
    pub is_deprecated: bool,
    pub qualifiers: Vec<(PropertyId, Value)>,
}

/// What a stretch of a dump says.
#[derive(Default)]
pub(super) struct Facts {
    pub cells: Vec<(Key, u32)>,
    pub labels: Texts,
    /// Property labels, with their rank.
    pub terms: Vec<(PropertyId, u8, String)>,
    pub identifiers: Vec<PropertyId>,
    /// Class and direct subclass.
    pub hierarchy: Vec<(ItemId, ItemId)>,
    /// For a value-class attribute: its position, an item and one of the item's values.
    pub values: Vec<(usize, ItemId, ItemId)>,
    /// Old and new id.
    pub redirects: Vec<(ItemId, ItemId)>,
    /// The property, what it requires, and an exception.
    pub constraints: Vec<(PropertyId, PropertyId, Option<ItemId>)>,
    /// A property whose own statements are shown, with a kind of constraint and what it suggests.
    pub constraint_kinds: Vec<(PropertyId, Option<ItemId>, Option<PropertyId>)>,
    /// The property, item and value of the best-rank statements that are kept.
    pub best: Vec<(PropertyId, ItemId, Option<ItemId>)>,
    /// The same for deprecated statements.
    pub deprecated: Vec<(PropertyId, ItemId, Option<ItemId>)>,
    /// Whether the source shows ranks. A truthy dump does not.
    pub has_ranks: bool,
    /// RDF statement nodes, by the hash of their name.
    pub statements: HashMap<u128, Statement>,
    /// Statement nodes that are known not to matter.
    pub dismissed: HashSet<u128>,
    /// RDF pages by the hash of their address: the item that each is about, and its wanted site.
    pub pages: HashMap<u128, (Option<ItemId>, Option<usize>)>,
    /// Whether the source has qualifiers and sitelinks at all. A truthy dump does not.
    pub is_full: bool,
    /// How many JSON items there were, repeats included.
    pub entities: u64,
    pub skipped: u64,
}

impl Facts {
    /// A best-rank statement with a value, given that value if it is an item.
    pub fn value(
        &mut self,
        wanted: &Wanted,
        item: ItemId,
        property: PropertyId,
        value: Option<ItemId>,
    ) {
        if self.cells.last() != Some(&(Key::Has(property), item.0)) {
            self.cells.push((Key::Has(property), item.0));
        }
        self.best.extend(wanted.keeps_statements(property).then_some((property, item, value)));
        let Some(value) = value else { return };
        let wikibase = &wanted.import.wikibase;
        self.cells.extend((property == wikibase.instance_of).then_some((Key::Type(value), item.0)));
        self.hierarchy.extend((property == wikibase.subclass_of).then_some((value, item)));
        for (index, attribute) in wanted.of(property) {
            match *attribute {
                Attribute::Value(_, expected) if expected == value => {
                    self.cells.push((Key::Richer(index as u32), item.0))
                }
                Attribute::Incoming(_) if value != item => {
                    self.cells.push((Key::Richer(index as u32), value.0))
                }
                Attribute::ValueClass(..) => self.values.push((index, item, value)),
                _ => {}
            }
        }
    }

    /// A whole statement, for its qualifiers.
    pub fn statement(&mut self, wanted: &Wanted, statement: &Statement) {
        let said =
            |property| statement.qualifiers.iter().filter(move |q| q.0 == property).map(|q| q.1);
        match (statement.of, statement.value) {
            (Some((Value::Item(item), property)), Some(value))
                if statement.is_best && value != Value::None =>
            {
                for (index, attribute) in wanted.of(property) {
                    let Some(&qualifier) = attribute.properties().get(1) else { continue };
                    for value in said(qualifier) {
                        let has =
                            attribute.item().is_none_or(|expected| value == Value::Item(expected));
                        let key =
                            if value == Value::None { Key::RicherNoValue } else { Key::Richer };
                        self.cells.extend(
                            (has || value == Value::None).then(|| (key(index as u32), item.0)),
                        );
                    }
                }
            }
            (Some((Value::Item(item), property)), Some(value))
                if statement.is_deprecated && wanted.needs_ranks(property) =>
            {
                self.deprecated.push((property, item, value.item()))
            }
            // The ids are those of queries/constraints.rq.
            (Some((Value::Property(property), CONSTRAINT)), Some(Value::Item(kind))) => {
                self.constraint_kinds.push((property, Some(kind), None));
                let applies =
                    kind == ConstraintKinds::REQUIRES_STATEMENT && !statement.is_deprecated;
                for requires in said(PropertyId(2306)).filter(|_| applies) {
                    let Value::Property(requires) = requires else { continue };
                    if said(PropertyId(2316))
                        .any(|status| status == Value::Item(ItemId(62_026_391)))
                    {
                        self.constraint_kinds.push((property, None, Some(requires)));
                        continue;
                    }
                    let excepted = said(PropertyId(2303)).map(Value::item);
                    self.constraints
                        .extend(excepted.chain([None]).map(|item| (property, requires, item)));
                }
            }
            _ => {}
        }
    }

    /// A label or description, for the attributes that ask whether there is one.
    pub fn term(&mut self, wanted: &Wanted, item: ItemId, is_label: bool, language: &str) {
        for (index, attribute) in wanted.richer.iter().enumerate() {
            if let (Attribute::Label(code), true) | (Attribute::Description(code), false) =
                (attribute, is_label)
                && code.eq_ignore_ascii_case(language)
            {
                self.cells.push((Key::Richer(index as u32), item.0));
            }
        }
    }
}

/// What all dumps have said so far. The order of arrival never shows in the result.
#[derive(Default)]
pub(super) struct Collected {
    pub rest: Facts,
    /// Plain numbers, since ids come in no order and bitmaps would be rebuilt over and over.
    sets: HashMap<Key, Vec<u32>>,
    /// The columns of item lists, and whether there were any lists.
    pub listed: Option<BTreeMap<Attribute, Column>>,
    pub is_cut: bool,
    /// Whether some file showed no ranks, so that deprecated statements may be missing.
    pub lacks_ranks: bool,
}

impl Collected {
    /// Moves everything out of `facts`.
    pub fn absorb(&mut self, facts: &mut Facts) {
        facts.cells.drain(..).for_each(|(key, item)| self.sets.entry(key).or_default().push(item));
        let rest = &mut self.rest;
        rest.labels.append(&mut facts.labels);
        rest.terms.append(&mut facts.terms);
        rest.identifiers.append(&mut facts.identifiers);
        rest.hierarchy.append(&mut facts.hierarchy);
        rest.values.append(&mut facts.values);
        rest.redirects.append(&mut facts.redirects);
        rest.constraints.append(&mut facts.constraints);
        rest.constraint_kinds.append(&mut facts.constraint_kinds);
        rest.best.append(&mut facts.best);
        rest.deprecated.append(&mut facts.deprecated);
        for (node, part) in
            facts.statements.drain().filter(|(node, _)| !facts.dismissed.contains(node))
        {
            let whole = rest.statements.entry(node).or_default();
            (whole.of, whole.value) = (whole.of.or(part.of), whole.value.or(part.value));
            whole.is_best |= part.is_best;
            whole.is_deprecated |= part.is_deprecated;
            whole.qualifiers.extend(part.qualifiers);
        }
        for (page, part) in facts.pages.drain().filter(|(page, _)| !facts.dismissed.contains(page))
        {
            let whole = rest.pages.entry(page).or_default();
            *whole = (whole.0.or(part.0), whole.1.or(part.1));
        }
        facts.dismissed.clear();
        rest.is_full |= facts.is_full;
        rest.has_ranks |= facts.has_ranks;
        rest.entities += std::mem::take(&mut facts.entities);
        rest.skipped += std::mem::take(&mut facts.skipped);
    }

    pub fn absorb_list(&mut self, mut list: Draft) -> Result<(), String> {
        if list.names.is_some() && !list.items.is_empty() {
            return Err("its items are not Q-ids, so it needs no import. Use it as DATA".into());
        }
        self.sets.entry(Key::Item).or_default().extend(&list.items);
        self.rest.labels.append(&mut list.labels);
        let listed = self.listed.get_or_insert_default();
        list.columns
            .into_iter()
            .for_each(|(attribute, column)| listed.entry(attribute).or_default().merge(column));
        Ok(())
    }

    /// Takes the finished sets.
    pub fn sets(&mut self) -> Vec<(Key, RoaringBitmap)> {
        let sets: Vec<_> = self.sets.drain().collect();
        sets.into_par_iter().with_max_len(1).map(|(key, items)| (key, bitmap(items))).collect()
    }
}
