//! Attributes and rules as graph patterns on `?item`.

use std::cell::Cell;

use super::Error;
use super::query::{Sparql, fill};
use crate::model::{Attribute, Date, Hop, ItemId, Path, PropertyId, Range, Value, Wikibase};
use crate::source::sites::site_url;

/// Builds the patterns of one query, each with variables of its own.
pub(super) struct Patterns<'a> {
    wikibase: &'a Wikibase,
    variables: Cell<usize>,
}

/// Where an engine starts to look for the items of several classes that meet some conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    Classes,
    Conditions,
}

pub(super) fn direct(property: PropertyId) -> Sparql {
    Sparql::property("wdt", property)
}

impl<'a> Patterns<'a> {
    pub fn new(wikibase: &'a Wikibase) -> Self {
        Self { wikibase, variables: Cell::new(0) }
    }

    fn variable(&self) -> Sparql {
        Sparql::variable(self.variables.replace(self.variables.get() + 1))
    }

    fn item_prefix(&self) -> Sparql {
        Sparql::text(&format!("{}entity/Q", self.wikibase.base))
    }

    pub fn is_item(&self) -> Sparql {
        fill!("patterns/is_item", prefix = self.item_prefix())
    }

    /// The item is a direct instance of one of these classes.
    pub fn typed(&self, classes: &[ItemId], start: Start) -> Sparql {
        let (instance_of, v) = (direct(self.wikibase.instance_of), self.variable());
        match (classes, start) {
            // Given a constant, an engine can tell which of the conditions is the rarest.
            (&[class], _) => fill!("patterns/value", direct = instance_of, value = class),
            (_, Start::Classes) => {
                fill!("patterns/typed", v = v, classes = classes, instance_of = instance_of)
            }
            (_, Start::Conditions) => fill!(
                "patterns/typed_filter",
                v = v,
                classes = Sparql::commas(classes),
                instance_of = instance_of
            ),
        }
    }

    /// For each class, the item is an instance of it or of a subclass.
    pub fn instances(&self, classes: &[ItemId]) -> Vec<Sparql> {
        let [instance_of, subclass_of] =
            [self.wikibase.instance_of, self.wikibase.subclass_of].map(direct);
        let instance = |&class: &ItemId| {
            fill!(
                "patterns/instance",
                class = class,
                instance_of = &instance_of,
                subclass_of = &subclass_of
            )
        };
        classes.iter().map(instance).collect()
    }

    /// The path leads from the item to `?_value`.
    fn path(&self, path: Path) -> Sparql {
        let (item, value, prefix) =
            (Sparql::fixed("?item"), Sparql::fixed("?_value"), self.item_prefix());
        let hop = |hop: Hop, from: &Sparql, end: &Sparql| {
            let (item, value) = hop.orient((from, end));
            fill!(
                "patterns/hop",
                item = item,
                direct = direct(hop.property),
                value = value,
                end = end,
                prefix = &prefix
            )
        };
        let hops = match (path.property(), path.second) {
            (Some(own), _) => {
                return fill!(
                    "patterns/own_value",
                    direct = direct(own),
                    longest = Value::LONGEST,
                    prefix = prefix
                );
            }
            (None, None) => hop(path.first, &item, &value),
            (None, Some(second)) => {
                let middle = self.variable();
                Sparql::all([hop(path.first, &item, &middle), hop(second, &middle, &value)])
            }
        };
        Sparql::all([hops, fill!("patterns/other_item")])
    }

    /// A value of the item lies in the range for sure, or else perhaps.
    fn range(&self, range: &Range, is_sure: bool) -> Sparql {
        let (v, never) = (self.variable(), || Sparql::fixed("false"));
        let amount = |own| {
            fill!(
                "patterns/amount",
                v = &v,
                sign = Sparql::fixed(range.sign()),
                amount = Sparql::number(own)
            )
        };
        let date = |cut: i64| {
            // A period that the cut falls into lies on neither side for sure, and perhaps on both.
            let bound = |precision| match Date::period(cut, precision) {
                [first, end] if first < cut && range.is_below != is_sure => {
                    Sparql::number(end as f64)
                }
                [first, _] => Sparql::number(first as f64),
            };
            let finer = |coarser, precision: u8| match bound(precision) == bound(precision - 1) {
                true => coarser,
                false => fill!(
                    "patterns/by_precision",
                    v = &v,
                    precision = usize::from(precision),
                    bound = bound(precision),
                    coarser = coarser
                ),
            };
            let (sign, stated) = (
                Sparql::fixed(if range.is_below { "<" } else { ">=" }),
                (1..=11).fold(bound(0), finer),
            );
            fill!(
                "patterns/date",
                v = &v,
                sign = sign,
                stated = stated,
                day = bound(11),
                month = bound(10),
                year = bound(9)
            )
        };
        fill!(
            "patterns/range",
            v = &v,
            direct = direct(range.property),
            statement = Sparql::property("p", range.property),
            value_node = Sparql::property("psv", range.property),
            amount = range.amount().map_or_else(never, amount),
            date = range.day().map_or_else(never, date),
        )
    }

    /// The item has the attribute.
    pub fn has(&self, attribute: &Attribute) -> Result<Sparql, Error> {
        let v = self.variable();
        let qualified = |main, qualifier, value: Sparql| {
            fill!(
                "patterns/qualifier",
                v = &v,
                statement = Sparql::property("p", main),
                statement_value = Sparql::property("ps", main),
                qualifier = Sparql::property("pq", qualifier),
                value = value,
            )
        };
        Ok(match attribute {
            Attribute::Property(p) => fill!("patterns/property", direct = direct(*p), v = v),
            Attribute::Value(p, value) => {
                fill!("patterns/value", direct = direct(*p), value = *value)
            }
            Attribute::Incoming(p) => {
                fill!("patterns/incoming", direct = direct(*p), v = v, prefix = self.item_prefix())
            }
            Attribute::Qualifier(p, q) => qualified(*p, *q, self.variable()),
            Attribute::QualifierValue(p, q, value) => qualified(*p, *q, (*value).into()),
            Attribute::ValueClass(p, class) => fill!(
                "patterns/value_class",
                direct = direct(*p),
                v = v,
                instance_of = direct(self.wikibase.instance_of),
                subclass_of = direct(self.wikibase.subclass_of),
                class = *class,
            ),
            Attribute::IncomingForm(own) => match **own {
                Attribute::ValueClass(p, class) => Sparql::all(
                    [self.has(&Attribute::Incoming(p))?]
                        .into_iter()
                        .chain(self.instances(&[class])),
                ),
                _ => fill!(
                    "patterns/incoming_qualifier",
                    v = &v,
                    statement = Sparql::property("p", own.properties()[0]),
                    statement_value = Sparql::property("ps", own.properties()[0]),
                    qualifier = Sparql::property("pq", own.properties()[1]),
                    value = own.item().map_or_else(|| self.variable(), Sparql::from),
                    prefix = self.item_prefix(),
                ),
            },
            Attribute::Sitelink(site) => {
                fill!(
                    "patterns/sitelink",
                    v = v,
                    site = Sparql::iri(&site_url(site).map_err(Error::invalid)?)?
                )
            }
            Attribute::Label(code) => fill!("patterns/label", v = v, language = Sparql::text(code)),
            Attribute::Description(code) => {
                fill!("patterns/description", v = v, language = Sparql::text(code))
            }
            Attribute::Any(members) => {
                Sparql::any(members.iter().map(|own| self.has(own)).collect::<Result<Vec<_>, _>>()?)
            }
            Attribute::Range(range) => self.range(range, true),
            Attribute::Path(path) => self.path(*path),
            Attribute::Named(name) => {
                return Err(Error::invalid(format!(
                    "{name:?} is not an attribute that an endpoint can count"
                )));
            }
        })
    }

    pub fn has_all(&self, attributes: &[Attribute]) -> Result<Sparql, Error> {
        attributes.iter().map(|a| self.has(a)).collect::<Result<Vec<_>, _>>().map(Sparql::all)
    }

    /// What the attribute's own column records as "no value": its qualifier is stated so, or a
    /// label for all languages makes one in this language needless.
    pub fn waived(&self, attribute: &Attribute) -> Option<Sparql> {
        if let Attribute::Label(_) = attribute {
            return Some(fill!(
                "patterns/label",
                v = self.variable(),
                language = Sparql::text("mul")
            ));
        }
        let (Attribute::Qualifier(main, qualifier) | Attribute::QualifierValue(main, qualifier, _)) =
            *attribute
        else {
            return None;
        };
        Some(fill!(
            "patterns/qualifier_no_value",
            v = self.variable(),
            statement = Sparql::property("p", main),
            statement_value = Sparql::property("ps", main),
            no_value = Sparql::property("wdno", qualifier),
        ))
    }

    /// If the item does not have the attribute, that is no gap. Some attributes have no such case.
    pub fn spared(&self, attribute: &Attribute) -> Option<Sparql> {
        if let Attribute::Any(members) = attribute {
            return members
                .iter()
                .map(|own| self.spared(own))
                .collect::<Option<Vec<_>>>()
                .map(Sparql::all);
        }
        let main = attribute
            .properties()
            .first()
            .copied()
            .filter(|_| attribute.path().is_some() || !attribute.is_incoming());
        let no_value = main.map(|p| {
            fill!(
                "patterns/no_value",
                no_value = Sparql::property("wdno", p),
                direct = direct(p),
                v = self.variable()
            )
        });
        let undecided = match attribute {
            Attribute::Range(range) => Some(self.range(range, false)),
            _ => None,
        };
        let ways =
            Vec::from_iter([undecided, no_value, self.waived(attribute)].into_iter().flatten());
        (!ways.is_empty()).then(|| Sparql::any(ways))
    }

    /// The item or pair matches `within`, and lacks some of `conclusion` without being spared that.
    pub fn lacking(&self, within: Sparql, conclusion: &[Attribute]) -> Result<Sparql, Error> {
        let minus = |pattern| fill!("patterns/minus", pattern = pattern);
        let ways = |own| Ok([self.has(own)?].into_iter().chain(self.spared(own)));
        let settled = conclusion.iter().map(ways).collect::<Result<Vec<_>, Error>>()?.into_iter();
        // Blazegraph's MINUS removes nothing if only some branches in it bind the value of a pair.
        Ok(if conclusion.len() == 1 || conclusion.iter().any(|own| own.path().is_some()) {
            Sparql::any(
                settled
                    .map(|ways| Sparql::all([within.clone()].into_iter().chain(ways.map(minus)))),
            )
        } else {
            Sparql::all([within, minus(Sparql::all(settled.map(Sparql::any)))])
        })
    }
}
