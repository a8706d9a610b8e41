//! Entities in Wikibase's JSON: <https://doc.wikimedia.org/Wikibase/master/php/docs_topics_json.html>.
//!
//! Strings are borrowed, and whatever an import may not need stays unparsed until it does.

use std::borrow::Cow;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny};
use serde_json::value::RawValue;

use super::facts::{self, CONSTRAINT, Facts, Key, Value, Wanted};
use crate::model::{Attribute, ItemId, PropertyId};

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

impl Snak<'_> {
    fn value(&self) -> Value {
        /// Old dumps give only the type and the number.
        #[derive(Deserialize)]
        #[serde(rename_all = "kebab-case", bound(deserialize = "'de: 'a"))]
        struct Id<'a> {
            id: Option<Text<'a>>,
            entity_type: Option<Text<'a>>,
            numeric_id: Option<u32>,
        }
        let entity = || {
            let Id { id, entity_type, numeric_id } =
                serde_json::from_str::<Holder<Id>>(self.datavalue?.get()).ok()?.value;
            match (id, entity_type.as_ref().map(|kind| &*kind.0)) {
                (Some(id), _) => Value::of(&id.0),
                (None, Some("item")) => Some(Value::Item(ItemId(numeric_id?))),
                (None, Some("property")) => Some(Value::Property(PropertyId(numeric_id?))),
                _ => None,
            }
        };
        if self.snaktype == SnakType::NoValue {
            Value::None
        } else {
            entity().unwrap_or(Value::Other)
        }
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
            if property == CONSTRAINT
                || wanted.needs_qualifiers(property)
                || statements.iter().any(is_deprecated) && wanted.needs_ranks(property)
            {
                qualified.extend(with_qualifiers(subject, property, statements)?);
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
                    _ => facts.value(
                        wanted,
                        item,
                        property,
                        needs_values.then(|| snak.value().item()).flatten(),
                    ),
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
    subject: Value,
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
            of: Some((subject, property)),
            value: Some(statement.mainsnak.value()),
            is_best: statement.rank == best,
            is_deprecated: statement.rank == Rank::Deprecated,
            qualifiers: qualifiers
                .flat_map(|(qualifier, snaks)| {
                    snaks.iter().map(move |snak| (qualifier, snak.value()))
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
