//! Attributes and rules as graph patterns on `?item`.

use std::cell::Cell;

use super::Error;
use super::query::{Sparql, fill};
use crate::model::{Attribute, Hop, ItemId, Path, PropertyId, Range, Rule, Value, Wikibase};
use crate::source::sites::site_url;

/// Builds the patterns of one query, each with variables of its own.
pub(super) struct Patterns<'a> {
    wikibase: &'a Wikibase,
    variables: Cell<usize>,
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

    pub fn typed(&self, classes: &[ItemId]) -> Sparql {
        let instance_of = direct(self.wikibase.instance_of);
        fill!("patterns/typed", v = self.variable(), classes = classes, instance_of = instance_of)
    }

    pub fn instance(&self, classes: &[ItemId]) -> Sparql {
        let [instance_of, subclass_of] =
            [self.wikibase.instance_of, self.wikibase.subclass_of].map(direct);
        fill!(
            "patterns/instance",
            v = self.variable(),
            classes = classes,
            instance_of = instance_of,
            subclass_of = subclass_of
        )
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
        let day_signs = [[">", ">="], ["<", "<="]];
        fill!(
            "patterns/range",
            v = self.variable(),
            direct = direct(range.property),
            statement = Sparql::property("p", range.property),
            value_node = Sparql::property("psv", range.property),
            sign = Sparql::fixed(range.sign()),
            amount = Sparql::number(range.amount()),
            end = usize::from(range.is_below == is_sure),
            day_sign = Sparql::fixed(day_signs[usize::from(range.is_below)][usize::from(is_sure)]),
            day = Sparql::number(range.day().map(|day| day as f64)),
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

    /// The attribute's qualifier is stated as "no value".
    pub fn qualifier_no_value(&self, attribute: &Attribute) -> Option<Sparql> {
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

    /// The item has the attribute, or states "no value" for it.
    fn settled(&self, attribute: &Attribute) -> Result<Sparql, Error> {
        if let Attribute::Any(members) = attribute {
            let each =
                members.iter().map(|own| self.settled(own)).collect::<Result<Vec<_>, _>>()?;
            return Ok(Sparql::any([self.has(attribute)?, Sparql::all(each)]));
        }
        let main = attribute
            .properties()
            .first()
            .copied()
            .filter(|_| !matches!(attribute, Attribute::Incoming(_)));
        let no_value = main.map(|p| {
            fill!(
                "patterns/no_value",
                no_value = Sparql::property("wdno", p),
                direct = direct(p),
                v = self.variable()
            )
        });
        let has = match attribute {
            Attribute::Range(range) => self.range(range, false),
            other => self.has(other)?,
        };
        Ok(Sparql::any(
            [Some(has), no_value, self.qualifier_no_value(attribute)].into_iter().flatten(),
        ))
    }

    /// The item has the premise, and lacks some of the conclusion without saying "no value".
    pub fn refuting(&self, rule: &Rule) -> Result<Sparql, Error> {
        let settled =
            rule.conclusion.iter().map(|a| self.settled(a)).collect::<Result<Vec<_>, _>>()?;
        Ok(Sparql::all([
            self.has_all(&rule.premise)?,
            fill!("patterns/minus", pattern = Sparql::all(settled)),
        ]))
    }
}
