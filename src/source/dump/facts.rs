//! What readers find in a dump, whatever its syntax.

use hashbrown::{HashMap, HashSet};

use super::wanted::{CONSTRAINT, Wanted};
use crate::model::{
    self, Attribute, ConstraintKinds, Date, ItemId, PropertyId, Remark, Texts, Values, link,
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
        ItemId::numbered(id)
            .map(Self::Item)
            .or_else(|| PropertyId::numbered(id).map(Self::Property))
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

/// What is kept of one property's statements, beside their values.
#[derive(Default)]
pub(super) struct Kept {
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
    /// The best label of the item whose triples are being read, with its rank.
    pub latest_label: Option<(ItemId, u8, String)>,
    /// Property labels, with their rank.
    pub terms: Vec<(PropertyId, u8, String)>,
    pub identifiers: Vec<PropertyId>,
    /// Class and direct subclass.
    pub hierarchy: Vec<(ItemId, ItemId)>,
    /// The items that have a qualified attribute, or its incoming form.
    pub qualified: Vec<(Attribute, u32)>,
    /// The items whose statement has a qualifier with "no value", as `P1@P2`.
    pub waived: Vec<(Attribute, u32)>,
    /// Old and new id.
    pub redirects: Vec<(ItemId, ItemId)>,
    /// The property, what it requires, and an exception.
    pub constraints: Vec<(PropertyId, PropertyId, Option<ItemId>)>,
    /// A property whose own statements are shown, with a kind of constraint and what it suggests.
    pub constraint_kinds: Vec<(PropertyId, Option<ItemId>, Option<PropertyId>)>,
    pub kept: HashMap<PropertyId, Kept>,
    /// Statements of best rank, as [`link`] makes them. Each shows that its item has the property.
    pub links: Vec<(PropertyId, u64)>,
    pub literals: Values,
    /// The property of each of those, and where it ends.
    pub literal_ends: Vec<(PropertyId, usize)>,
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
    /// Whether it has simplified statements, which show neither their ranks nor their qualifiers.
    pub is_simplified: bool,
    /// How many JSON items there were, repeats included.
    pub entities: u64,
    pub skipped: u64,
}

impl Facts {
    /// A best-rank statement with a value, or with an unknown one.
    pub fn value(&mut self, wanted: &Wanted, item: ItemId, property: PropertyId, value: &Value) {
        if let Some(value) = value.item().filter(|_| wanted.needs_links(property)) {
            self.links.push((property, link(item, Some(value))));
        } else if self.cells.last() != Some(&(Key::Has(property), item.0)) {
            self.cells.push((Key::Has(property), item.0));
        }
        let Some(value) = value.item() else {
            let literal = match value {
                Value::Literal(literal) => literal,
                Value::Julian(date) => &model::Value::Date(*date),
                _ => return,
            };
            if wanted.keeps_literals(property) {
                self.literals.push(item, literal);
                self.literal_ends.push((property, self.literals.0.len()));
            }
            return;
        };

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
                for (qualifier, own) in
                    statement.qualifiers.iter().filter(|_| wanted.needs_qualifiers(property))
                {
                    let any = Attribute::Qualifier(property, *qualifier);
                    if *own == Value::None {
                        self.waived.push((any, item.0));
                        continue;
                    }
                    let valued =
                        own.item().map(|own| Attribute::QualifierValue(property, *qualifier, own));
                    for form in valued.into_iter().chain([any]) {
                        let incoming = form.incoming().zip(value.item().filter(|&own| own != item));
                        let forms = incoming.into_iter().chain([(form, item)]);
                        self.qualified.extend(
                            forms.filter(|own| wanted.records(&own.0)).map(|own| (own.0, own.1.0)),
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

    /// A label in RDF. An item has hundreds, which come together, so only the best so far is kept.
    pub fn label<'a>(
        &mut self,
        wanted: &Wanted,
        item: ItemId,
        language: &str,
        text: &dyn Fn() -> std::borrow::Cow<'a, str>,
    ) {
        if let Some((other, rank, text)) = self.latest_label.take_if(|own| own.0 != item) {
            self.labels.push_ranked(other.0, rank, &text);
        }
        let best = self.latest_label.as_ref().map(|own| (own.1, own.2.as_str()));
        if best.is_none_or(|own| own.0 <= wanted.languages.rank(language, "a")) {
            let text = text();
            let rank = wanted.languages.rank(language, &text);
            if best < Some((rank, &text)) {
                self.latest_label = Some((item, rank, text.into_owned()));
            }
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
            } else if is_label && language == "mul" && matches!(attribute, Attribute::Label(_)) {
                // A label for all languages makes one in any single language needless.
                self.cells.push((Key::RicherNoValue(index as u32), item.0));
            }
        }
    }
}
