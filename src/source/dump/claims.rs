//! A statement in Wikibase's JSON, or in the simplified form that wikibase-sdk writes.

use std::borrow::Cow;

use super::facts::Value;
use super::scanner::{Result, Scanner};
use crate::model::{self, Date, ItemId, PropertyId};
use crate::source::JULIAN;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Deprecated,
    Normal,
    Preferred,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum SnakType {
    #[default]
    Value,
    SomeValue,
    NoValue,
}

/// What a statement or a qualifier says. Its value stays unread until it is needed.
#[derive(Clone, Default)]
pub(super) struct Snak<'a> {
    kind: SnakType,
    datatype: Option<Cow<'a, str>>,
    /// The `datavalue`, or in the simplified form the value itself.
    value: Option<Scanner<'a>>,
    pub is_simplified: bool,
}

pub(super) struct Claim<'a> {
    pub property: PropertyId,
    pub snak: Snak<'a>,
    pub rank: Rank,
    pub qualifiers: Option<Scanner<'a>>,
    /// Their JSON.
    pub references: &'a str,
}

/// The keys by which an object is a simplified value, such as a quantity with its unit.
const RICH_VALUES: [&str; 4] = ["amount", "time", "text", "latitude"];

fn snak_type(json: &mut Scanner) -> Result<SnakType> {
    match &*json.string()? {
        "value" => Ok(SnakType::Value),
        "somevalue" => Ok(SnakType::SomeValue),
        "novalue" => Ok(SnakType::NoValue),
        _ => json.error("a snak's type is unknown"),
    }
}

/// An id, which the simplified form may give a prefix.
pub(super) fn unprefixed(id: &str) -> &str {
    id.strip_prefix("wd:").or_else(|| id.strip_prefix("wdt:")).unwrap_or(id)
}

impl<'a> Claim<'a> {
    pub fn read(property: PropertyId, json: &mut Scanner<'a>) -> Result<Self> {
        let whole = *json;
        let (mut full, mut rank, mut qualifiers, mut references) = (None, None, None, "");
        let mut simple = None;
        if json.peek() != Some(b'{') {
            simple = Some(Snak { value: Some(json.defer()?), ..Snak::default() });
        } else {
            json.object(|json, key| {
                match &*key {
                    "mainsnak" => full = Some(Snak::read(json)?),
                    "rank" => {
                        rank = Some(match &*json.string()? {
                            "normal" => Rank::Normal,
                            "preferred" => Rank::Preferred,
                            "deprecated" => Rank::Deprecated,
                            _ => return json.error("a rank is unknown"),
                        })
                    }
                    "qualifiers" => qualifiers = Some(json.defer()?),
                    "references" => references = json.skip()?,
                    "type" | "id" | "qualifiers-order" => {}
                    "value" => simple.get_or_insert_default().value = Some(json.defer()?),
                    "snaktype" => simple.get_or_insert_default().kind = snak_type(json)?,
                    key if RICH_VALUES.contains(&key) => {
                        simple.get_or_insert_default().value = Some(whole)
                    }
                    _ => {}
                }
                Ok(())
            })?;
        }
        match (full, simple, rank) {
            (Some(snak), _, Some(rank)) => {
                Ok(Self { property, snak, rank, qualifiers, references })
            }
            (None, Some(own), _) => {
                let (snak, rank) =
                    (Snak { is_simplified: true, ..own }, rank.unwrap_or(Rank::Normal));
                Ok(Self { property, snak, rank, qualifiers: None, references: "" })
            }
            (Some(_), _, None) => json.error("a statement has no rank"),
            (None, None, _) => json.error("a statement has no mainsnak"),
        }
    }

    /// Its qualifiers of the properties that are `wanted`.
    pub fn qualifiers(
        &self,
        wanted: impl Fn(PropertyId) -> bool,
    ) -> Result<Vec<(PropertyId, Value)>> {
        let (Some(mut json), mut all) = (self.qualifiers, Vec::new()) else {
            return Ok(Vec::new());
        };
        json.object(|json, id| match PropertyId::numbered(&id).filter(|&own| wanted(own)) {
            Some(own) => {
                json.array(|json| Snak::read(json).map(|snak| all.push((own, snak.value(true)))))
            }
            None => Ok(()),
        })?;
        Ok(all)
    }
}

impl<'a> Snak<'a> {
    fn read(json: &mut Scanner<'a>) -> Result<Self> {
        let (mut kind, mut datatype, mut value) = (None, None, None);
        json.object(|json, key| {
            match &*key {
                "snaktype" => kind = Some(snak_type(json)?),
                "datavalue" => value = Some(json.defer()?),
                "datatype" if json.peek() == Some(b'"') => datatype = Some(json.string()?),
                _ => {}
            }
            Ok(())
        })?;
        match kind {
            Some(kind) => Ok(Self { kind, datatype, value, is_simplified: false }),
            None => json.error("a snak has no type"),
        }
    }

    pub fn is_no_value(&self) -> bool {
        self.kind == SnakType::NoValue
    }

    /// Its value. A literal is read only if `literals` are wanted.
    pub fn value(&self, literals: bool) -> Value {
        // RDF gives addresses, files and formulas as something other than a plain text.
        let is_kept = match self.datatype.as_deref() {
            _ if self.is_no_value() => return Value::None,
            Some("wikibase-item" | "wikibase-property") | None => true,
            Some("time" | "quantity" | "string" | "external-id" | "musical-notation") => literals,
            Some(_) => false,
        };
        let Some(mut json) = self.value.filter(|_| is_kept) else { return Value::Other };
        let mut value = None;
        let read =
            match self.is_simplified {
                true => simplified(&mut json).map(|own| value = own),
                false => json.object(|json, key| {
                    if key == "value" { full(json).map(|own| value = own) } else { Ok(()) }
                }),
            };
        read.ok().and(value).unwrap_or(Value::Other)
    }
}

fn simplified(json: &mut Scanner) -> Result<Option<Value>> {
    Ok(match json.peek() {
        Some(b'{') => full(json)?,
        Some(b'"') => {
            let text = json.string()?;
            let date = || {
                Date::from_rdf(&text).filter(|_| text.contains("T00:00:00")).map(model::Value::Date)
            };
            let text_value = || model::Value::text(&text).filter(|_| !text.contains("://"));
            Value::of(unprefixed(&text)).or_else(|| date().or_else(text_value).map(Value::Literal))
        }
        _ => model::Value::amount(json.skip()?).map(Value::Literal),
    })
}

/// A text, or the fields of a value. Old dumps give an entity only by its type and number.
fn full(json: &mut Scanner) -> Result<Option<Value>> {
    if json.peek() == Some(b'"') {
        return Ok(model::Value::text(&json.string()?).map(Value::Literal));
    }
    let (mut id, mut kind, mut number, mut amount, mut time, mut precision, mut is_julian) =
        (None, None, None, None, None, None, false);
    json.object(|json, key| {
        match &*key {
            "id" => id = Some(json.string()?),
            "entity-type" => kind = Some(json.defer()?),
            "numeric-id" => number = Some(json.skip()?),
            "amount" => amount = Some(json.skip()?.trim_matches('"')),
            "time" => time = Some(json.string()?),
            "precision" => precision = json.number().ok(),
            "calendarmodel" => is_julian = json.string()? == JULIAN,
            _ => {}
        }
        Ok(())
    })?;
    if let Some(time) = time {
        let date = precision.and_then(|own| Date::from_json(&time, own as u8, is_julian));
        return Ok(date.map(|own| {
            if is_julian { Value::Julian(own) } else { Value::Literal(model::Value::Date(own)) }
        }));
    }
    let Some(mut kind) = kind.filter(|_| id.is_none()) else {
        let amount = || model::Value::amount(amount?).map(Value::Literal);
        return Ok(id.map_or_else(amount, |id| Value::of(&id)));
    };
    let number = number.and_then(|own| own.parse().ok());
    Ok(match &*kind.string()? {
        "item" => number.map(ItemId).map(Value::Item),
        "property" => number.map(PropertyId).map(Value::Property),
        _ => None,
    })
}
