//! What readers find in a dump, whatever its syntax, and where it is gathered.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::wanted::{CONSTRAINT, Wanted};
use crate::model::{
    self, Attribute, Column, ConstraintKinds, Date, Draft, ItemId, Pairs, PropertyId, Remark,
    Texts, Values, bitmap,
};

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
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Item(ItemId),
    Property(PropertyId),
    Literal(model::Value),
    /// A date whose source has the Julian calendar.
    Julian(Date),
    /// Any other value, or an unknown one.
    Other,
    None,
}

impl Value {
    /// The item or property with this id.
    pub fn of(id: &str) -> Option<Self> {
        ItemId::from_id(id).map(Self::Item).or_else(|| PropertyId::from_id(id).map(Self::Property))
    }

    pub fn item(&self) -> Option<ItemId> {
        if let Self::Item(item) = self { Some(*item) } else { None }
    }

    /// The value, if a snapshot can keep it.
    fn kept(&self) -> Option<model::Value> {
        match self {
            Self::Literal(value) => Some(value.clone()),
            Self::Julian(date) => Some(model::Value::Date(*date)),
            other => other.item().map(model::Value::Item),
        }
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
    pub is_inferred: bool,
    pub qualifiers: Vec<(PropertyId, Value)>,
    /// The RDF nodes that say more about it, by the hash of their name.
    pub nodes: Vec<(Part, u128)>,
}

/// What an RDF node is to a statement.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    Value,
    Qualifier(PropertyId),
    Reference,
}

/// An RDF node for a date.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Time {
    pub date: Option<Date>,
    pub precision: Option<u8>,
    pub is_julian: bool,
}

/// What is kept of one property's statements.
#[derive(Default)]
pub(super) struct Kept {
    pub best: Pairs,
    pub literals: Values,
    /// The dates whose precision RDF states apart from them.
    pub precise: Vec<(ItemId, Date)>,
    pub deprecated: Values,
    pub remarks: Vec<(ItemId, model::Value, Remark)>,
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
    pub kept: HashMap<PropertyId, Kept>,
    /// How many literals are among those.
    pub literals: usize,
    pub times: HashMap<u128, Time>,
    /// The RDF references that mark an inference.
    pub inferences: HashSet<u128>,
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
    /// A best-rank statement with a value, or with an unknown one.
    pub fn value(&mut self, wanted: &Wanted, item: ItemId, property: PropertyId, value: &Value) {
        if self.cells.last() != Some(&(Key::Has(property), item.0)) {
            self.cells.push((Key::Has(property), item.0));
        }
        let Some(value) = value.item() else {
            if let Some(literal) = value.kept().filter(|_| wanted.keeps_literals(property)) {
                self.kept.entry(property).or_default().literals.push(item, &literal);
                self.literals += 1;
            }
            return;
        };
        if wanted.keeps_statements(property) {
            self.kept.entry(property).or_default().best.push((item, Some(value)));
        }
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
            |property| statement.qualifiers.iter().filter(move |q| q.0 == property).map(|q| &q.1);
        match (&statement.of, &statement.value) {
            (&Some((Value::Item(item), property)), Some(value))
                if statement.is_best && *value != Value::None =>
            {
                let restated =
                    |own: &Value| own.kept().filter(|_| !matches!(own, Value::Julian(_)));
                let mutual = statement
                    .qualifiers
                    .iter()
                    .filter(|own| Remark::MUTUAL.contains(&own.0) && own.1 != Value::None);
                let remarks =
                    mutual.map(|(qualifier, own)| Remark::Qualifier(*qualifier, restated(own)));
                for remark in remarks.chain(statement.is_inferred.then_some(Remark::Inferred)) {
                    let kept = &mut self.kept.entry(property).or_default().remarks;
                    kept.extend(value.kept().map(|value| (item, value.truthy(), remark)));
                }
                for (index, attribute) in wanted.of(property) {
                    let Some(&qualifier) = attribute.properties().get(1) else { continue };
                    for value in said(qualifier) {
                        let has =
                            attribute.item().is_none_or(|expected| *value == Value::Item(expected));
                        let key =
                            if *value == Value::None { Key::RicherNoValue } else { Key::Richer };
                        self.cells.extend(
                            (has || *value == Value::None).then(|| (key(index as u32), item.0)),
                        );
                    }
                }
            }
            (&Some((Value::Item(item), property)), Some(value))
                if statement.is_deprecated && wanted.needs_ranks(property) =>
            {
                let kept = &mut self.kept.entry(property).or_default().deprecated;
                value.kept().into_iter().for_each(|value| kept.push(item, &value.truthy()));
            }
            // The ids are those of queries/constraints.rq.
            (&Some((Value::Property(property), CONSTRAINT)), &Some(Value::Item(kind))) => {
                self.constraint_kinds.push((property, Some(kind), None));
                let applies =
                    kind == ConstraintKinds::REQUIRES_STATEMENT && !statement.is_deprecated;
                for requires in said(PropertyId(2306)).filter(|_| applies) {
                    let &Value::Property(requires) = requires else { continue };
                    if said(PropertyId(2316))
                        .any(|status| *status == Value::Item(ItemId(62_026_391)))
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

    /// A statement of RDF, once `all` has the nodes that it refers to.
    pub fn joined(&mut self, wanted: &Wanted, mut statement: Statement, all: &Self) {
        let mut precise = Vec::new();
        for (part, node) in std::mem::take(&mut statement.nodes) {
            let time = all.times.get(&node).copied().unwrap_or_default();
            let date = time.date.zip(time.precision).map(|(date, own)| date.with_precision(own));
            match (part, date, &statement.of) {
                (Part::Reference, ..) => statement.is_inferred |= all.inferences.contains(&node),
                (Part::Qualifier(own), Some(date), _) if time.is_julian => {
                    precise.push((own, Value::Julian(date)))
                }
                (Part::Qualifier(own), Some(date), _) => {
                    precise.push((own, Value::Literal(model::Value::Date(date))))
                }
                (Part::Value, Some(date), &Some((Value::Item(item), property)))
                    if statement.is_best =>
                {
                    self.kept.entry(property).or_default().precise.push((item, date))
                }
                _ => {}
            }
        }
        let is_vague = |own: &(PropertyId, Value)| {
            matches!(own.1, Value::Literal(_)) && precise.iter().any(|other| other.0 == own.0)
        };
        statement.qualifiers.retain(|own| !is_vague(own));
        statement.qualifiers.extend(precise);
        self.statement(wanted, &statement);
    }

    /// A label or description, for the attributes that ask whether there is one.
    pub fn term(&mut self, wanted: &Wanted, item: ItemId, is_label: bool, language: &str) {
        for (index, attribute) in wanted.richer.iter().enumerate() {
            if let (Attribute::Label(code), true) | (Attribute::Description(code), false) =
                (attribute, is_label)
                && code.eq_ignore_ascii_case(language)
            {
                self.cells.push((Key::Richer(index as u32), item.0));
            } else if is_label && language == "mul" && matches!(attribute, Attribute::Label(_)) {
                // A label for all languages makes one in any single language needless.
                self.cells.push((Key::RicherNoValue(index as u32), item.0));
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
    /// It is shared with [`Wanted`].
    details: Arc<AtomicUsize>,
}

impl Collected {
    pub fn new(wanted: &Wanted) -> Self {
        Self { details: wanted.details.clone(), ..Self::default() }
    }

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
        for (property, mut part) in facts.kept.drain() {
            let whole = rest.kept.entry(property).or_default();
            whole.best.append(&mut part.best);
            whole.literals.append(&part.literals);
            whole.precise.append(&mut part.precise);
            whole.deprecated.append(&part.deprecated);
            whole.remarks.append(&mut part.remarks);
        }
        for (node, part) in facts.times.drain() {
            let whole = rest.times.entry(node).or_default();
            (whole.date, whole.precision) =
                (whole.date.or(part.date), whole.precision.or(part.precision));
            whole.is_julian |= part.is_julian;
        }
        rest.inferences.extend(facts.inferences.drain());
        let nodes = rest.statements.len();
        for (node, part) in
            facts.statements.drain().filter(|(node, _)| !facts.dismissed.contains(node))
        {
            let whole = rest.statements.entry(node).or_default();
            (whole.of, whole.value) =
                (whole.of.take().or(part.of), whole.value.take().or(part.value));
            whole.nodes.extend(part.nodes);
            whole.is_best |= part.is_best;
            whole.is_deprecated |= part.is_deprecated;
            whole.qualifiers.extend(part.qualifiers);
        }
        for (page, part) in facts.pages.drain().filter(|(page, _)| !facts.dismissed.contains(page))
        {
            let whole = rest.pages.entry(page).or_default();
            *whole = (whole.0.or(part.0), whole.1.or(part.1));
        }
        // A statement node takes the memory of several literals.
        let details = std::mem::take(&mut facts.literals) + 4 * (rest.statements.len() - nodes);
        self.details.fetch_add(details, Relaxed);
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
