//! Entities in Wikibase's JSON: <https://doc.wikimedia.org/Wikibase/master/php/docs_topics_json.html>.
//!
//! Strings are borrowed, and whatever an import may not need stays unparsed until it does.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny};
use serde_json::value::RawValue;

use super::facts::{self, Facts, Key, Value};
use super::wanted::{CONSTRAINT, Wanted};
use crate::model::{self, Attribute, Date, ItemId, PropertyId, Remark};
use crate::source::JULIAN;

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A JSON object as its entries. PHP writes an empty one as `[]`.
struct Map<'a, V>(Vec<(Text<'a>, V)>);

impl<V> Default for Map<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Map<'a, V> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        struct Visitor<'a, V>(PhantomData<Map<'a, V>>);
        impl<'de: 'a, 'a, V: Deserialize<'de>> de::Visitor<'de> for Visitor<'a, V> {
            type Value = Map<'a, V>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: de::MapAccess<'de>>(
                self,
                mut entries: A,
            ) -> Result<Self::Value, A::Error> {
                let mut map = Vec::with_capacity(16);
                while let Some(entry) = entries.next_entry()? {
                    map.push(entry);
                }
                Ok(Map(map))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(
                self,
                mut elements: A,
            ) -> Result<Self::Value, A::Error> {
                elements.next_element::<IgnoredAny>()?.map_or(Ok(Map::default()), |_| {
                    Err(de::Error::invalid_type(de::Unexpected::Seq, &self))
                })
            }
        }
        source.deserialize_any(Visitor(PhantomData))
    }
}

/// An entity, or a reply of the API that holds some.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Entity<'a> {
    id: Option<Text<'a>>,
    labels: Map<'a, &'a RawValue>,
    descriptions: Option<&'a RawValue>,
    #[serde(alias = "statements")]
    claims: Map<'a, smallvec::SmallVec<[Statement<'a>; 1]>>,
    sitelinks: Option<&'a RawValue>,
    datatype: Option<Text<'a>>,
    missing: Option<IgnoredAny>,
    entities: Option<Map<'a, Entity<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Statement<'a> {
    mainsnak: Snak<'a>,
    rank: Rank,
    qualifiers: Option<&'a RawValue>,
    references: Option<&'a RawValue>,
}

/// Whether unparsed JSON has one of `properties` as a string of its own.
fn mentions(json: Option<&RawValue>, properties: &[PropertyId]) -> bool {
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"P"));
    let text = json.map_or("", RawValue::get);
    let id = |start: usize| PropertyId::from_id(text[start + 1..].split('"').next()?);
    START.find_iter(text.as_bytes()).filter_map(id).any(|own| properties.contains(&own))
}

impl Statement<'_> {
    fn is_inferred(&self) -> bool {
        mentions(self.references, &Remark::INFERENCES)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Rank {
    Deprecated,
    Normal,
    Preferred,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Snak<'a> {
    snaktype: SnakType,
    datavalue: Option<&'a RawValue>,
    datatype: Option<Text<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SnakType {
    Value,
    SomeValue,
    NoValue,
}

#[derive(Deserialize)]
struct Holder<T> {
    value: T,
}

/// The fields of the values that are objects. Old dumps give an entity only by type and number.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", bound(deserialize = "'de: 'a"))]
struct Fields<'a> {
    id: Option<Text<'a>>,
    entity_type: Option<Text<'a>>,
    numeric_id: Option<u32>,
    amount: Option<Text<'a>>,
    time: Option<Text<'a>>,
    precision: Option<f64>,
    calendarmodel: Option<Text<'a>>,
}

impl Fields<'_> {
    fn value(self) -> Option<Value> {
        if let Some(time) = self.time {
            let is_julian = self.calendarmodel.is_some_and(|model| model.0 == JULIAN);
            let date = Date::from_json(&time.0, self.precision? as u8, is_julian)?;
            return Some(if is_julian {
                Value::Julian(date)
            } else {
                Value::Literal(model::Value::Date(date))
            });
        }
        match (self.id, self.entity_type.as_ref().map(|kind| &*kind.0)) {
            (Some(id), _) => Value::of(&id.0),
            (None, Some("item")) => Some(Value::Item(ItemId(self.numeric_id?))),
            (None, Some("property")) => Some(Value::Property(PropertyId(self.numeric_id?))),
            _ => model::Value::amount(&self.amount?.0).map(Value::Literal),
        }
    }
}

impl Snak<'_> {
    /// Its value. A literal is read only if `literals` are wanted.
    fn value(&self, literals: bool) -> Value {
        let (json, datatype) = (self.datavalue.map_or("", RawValue::get), self.datatype.as_ref());
        let fields = || serde_json::from_str::<Holder<Fields>>(json).ok()?.value.value();
        let text = || {
            let text = serde_json::from_str::<Holder<Text>>(json).ok()?.value;
            model::Value::text(&text.0).map(Value::Literal)
        };
        // RDF gives addresses, files and formulas as something other than a plain text.
        let value = match datatype.map(|own| &*own.0) {
            _ if self.snaktype == SnakType::NoValue => return Value::None,
            Some("wikibase-item" | "wikibase-property") => fields(),
            Some("time" | "quantity") if literals => fields(),
            Some("string" | "external-id" | "musical-notation") if literals => text(),
            Some(_) => None,
            None => fields().or_else(text),
        };
        value.unwrap_or(Value::Other)
    }
}

fn parse<'a, T: Deserialize<'a> + Default>(raw: Option<&'a RawValue>) -> serde_json::Result<T> {
    raw.map_or(Ok(T::default()), |raw| serde_json::from_str(raw.get()))
}

impl Entity<'_> {
    fn read(&self, wanted: &Wanted, facts: &mut Facts) -> serde_json::Result<()> {
        if let Some(entities) = &self.entities {
            return entities.0.iter().try_for_each(|(_, entity)| entity.read(wanted, facts));
        }
        let id = self.id.as_ref().filter(|_| self.missing.is_none());
        let subject = match id.map(|id| Value::of(&id.0)) {
            None if self.missing.is_none() => {
                return Err(de::Error::custom("it is no entity, having no id"));
            }
            Some(Some(subject)) => subject,
            _ => return Ok(()),
        };
        let labels = self
            .labels
            .0
            .iter()
            .filter_map(|(language, label)| Some((wanted.rank(&language.0)?, label)));
        let label = labels.max_by_key(|label| label.0).map(|(rank, label)| {
            Ok((rank, serde_json::from_str::<Holder<Text>>(label.get())?.value.0))
        });
        let label = label.transpose()?;
        let mut qualified = Vec::new();
        for (property, statements) in &self.claims.0 {
            let property = PropertyId::from_id(&property.0)
                .ok_or_else(|| de::Error::custom("a key of its claims is no property id"))?;
            let is_deprecated = |statement: &Statement| statement.rank == Rank::Deprecated;
            let has_remark =
                |own: &Statement| mentions(own.qualifiers, &Remark::MUTUAL) || own.is_inferred();
            if property == CONSTRAINT
                || wanted.needs_qualifiers(property)
                || wanted.keeps_details() && statements.iter().any(has_remark)
                || statements.iter().any(is_deprecated) && wanted.needs_ranks(property)
            {
                qualified.extend(with_qualifiers(&subject, property, statements)?);
            }
        }
        let asks = |test: fn(&Attribute) -> bool| wanted.richer.iter().any(test);
        let descriptions: Map<IgnoredAny> =
            parse(self.descriptions.filter(|_| asks(|a| matches!(a, Attribute::Description(_)))))?;
        let sitelinks: Map<IgnoredAny> =
            parse(self.sitelinks.filter(|_| !wanted.sites.is_empty()))?;

        // Nothing fails from here on, so a skipped line leaves no part of itself.
        (facts.is_full, facts.has_ranks) = (true, true);
        qualified.iter().for_each(|statement| facts.statement(wanted, statement));
        match subject {
            Value::Property(property) => {
                facts.constraint_kinds.push((property, None, None));
                facts.terms.extend(label.map(|(rank, label)| (property, rank, label.into_owned())));
                facts.identifiers.extend(
                    self.datatype
                        .as_ref()
                        .filter(|datatype| datatype.0 == "external-id")
                        .map(|_| property),
                );
            }
            Value::Item(item) => {
                facts.entities += 1;
                facts.cells.push((Key::Item, item.0));
                label
                    .into_iter()
                    .for_each(|(rank, label)| facts.labels.push_ranked(item.0, rank, &label));
                self.labels
                    .0
                    .iter()
                    .for_each(|(language, _)| facts.term(wanted, item, true, &language.0));
                descriptions
                    .0
                    .iter()
                    .for_each(|(language, _)| facts.term(wanted, item, false, &language.0));
                let linked = |index: usize| matches!(&wanted.richer[index], Attribute::Sitelink(id) if sitelinks.0.iter().any(|link| link.0.0 == *id));
                facts.cells.extend(
                    wanted
                        .sites
                        .iter()
                        .filter(|site| linked(site.1))
                        .map(|site| (Key::Richer(site.1 as u32), item.0)),
                );
                self.read_claims(item, wanted, facts);
            }
            _ => {}
        }
        Ok(())
    }

    fn read_claims(&self, item: ItemId, wanted: &Wanted, facts: &mut Facts) {
        for (property, statements) in
            self.claims.0.iter().filter_map(|(id, all)| Some((PropertyId::from_id(&id.0)?, all)))
        {
            let (best, needs_values) = (best_rank(statements), wanted.needs_values(property));
            for snak in statements
                .iter()
                .filter(|statement| statement.rank == best)
                .map(|statement| &statement.mainsnak)
            {
                match snak.snaktype {
                    SnakType::NoValue => facts.cells.push((Key::NoValue(property), item.0)),
                    _ if needs_values => facts.value(
                        wanted,
                        item,
                        property,
                        &snak.value(wanted.keeps_literals(property)),
                    ),
                    _ => facts.value(wanted, item, property, &Value::Other),
                }
            }
        }
    }
}

/// Preferred if any statement is, else normal. A deprecated statement is never best.
fn best_rank(statements: &[Statement]) -> Rank {
    statements.iter().map(|statement| statement.rank).fold(Rank::Normal, Rank::max)
}

fn with_qualifiers(
    subject: &Value,
    property: PropertyId,
    statements: &[Statement],
) -> serde_json::Result<Vec<facts::Statement>> {
    let best = best_rank(statements);
    let read = |statement: &Statement| {
        let qualifiers: Map<Vec<Snak>> = parse(statement.qualifiers)?;
        let qualifiers = qualifiers
            .0
            .iter()
            .filter_map(|(id, snaks)| Some((PropertyId::from_id(&id.0)?, snaks)));
        Ok(facts::Statement {
            of: Some((subject.clone(), property)),
            value: Some(statement.mainsnak.value(true)),
            is_inferred: statement.is_inferred(),
            nodes: Vec::new(),
            is_best: statement.rank == best,
            is_deprecated: statement.rank == Rank::Deprecated,
            qualifiers: qualifiers
                .flat_map(|(qualifier, snaks)| {
                    snaks.iter().map(move |snak| (qualifier, snak.value(true)))
                })
                .collect(),
        })
    };
    statements.iter().map(read).collect()
}

/// One line of a dump.
pub(super) fn line(line: &str, wanted: &Wanted, facts: &mut Facts) -> Result<(), String> {
    if line == "[" || line == "]" {
        return Ok(());
    }
    let read = serde_json::from_str::<Entity>(line.strip_suffix(',').unwrap_or(line))
        .and_then(|entity| entity.read(wanted, facts));
    read.map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))
}

/// JSON in any layout: entities, arrays of them, or replies of the API.
pub(super) fn document(text: &str, wanted: &Wanted, facts: &mut Facts) -> Result<(), String> {
    let values = serde_json::Deserializer::from_str(text);
    let read = match text.trim_start().starts_with('[') {
        true => values.into_iter::<Vec<Entity>>().try_for_each(|entities| {
            entities?.iter().try_for_each(|entity| entity.read(wanted, facts))
        }),
        false => values.into_iter::<Entity>().try_for_each(|entity| entity?.read(wanted, facts)),
    };
    read.map_err(|error| format!("{error}. Get an intact copy"))
}
