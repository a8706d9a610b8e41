//! Which values a person may type for a property. A value of the wrong kind would make an edit
//! fail, and a mistyped one would do harm.

use super::{ItemId, PropertyId, Snapshot, SnapshotError, Value};

/// It takes this many known identifiers to say what a property's identifiers look like.
const TYPICAL: usize = 100;

/// The kinds of value that can be typed in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    Item,
    Identifier,
    Address,
}

impl ValueKind {
    /// The kind of the values of `property`, by the data or else by its datatype.
    pub fn of(data: &Snapshot, property: PropertyId) -> Result<Option<Self>, SnapshotError> {
        Ok(match (data.statements(property)?.any_value(), data.datatype(property)) {
            (Some(Value::Item(_)), _) | (None, Some("Item")) => Some(Self::Item),
            (_, Some("IRI")) => Some(Self::Address),
            (Some(Value::Text(_)), _) | (None, Some("ExternalId" | "String")) => {
                Some(Self::Identifier)
            }
            _ => None,
        })
    }

    /// What to ask a person for.
    pub fn wanted(self) -> &'static str {
        match self {
            Self::Item => "an item's id, such as Q183",
            Self::Identifier => "the bare identifier, of 100 characters at most",
            Self::Address => "an address that starts with https://, of 100 characters at most",
        }
    }

    /// The value that `text` means for `property`, or else what to give instead.
    pub fn read(
        self,
        data: &Snapshot,
        property: PropertyId,
        text: &str,
    ) -> Result<Result<Value, String>, SnapshotError> {
        let value = match self {
            Self::Item => {
                let by_id = if data.is_foreign() {
                    data.find_class(text).ok()
                } else {
                    ItemId::parse(text)
                };
                by_id.or_else(|| Some(ItemId(data.find_item(text).ok()?.0))).map(Value::Item)
            }
            Self::Address => {
                let rest = text.strip_prefix("https://").or(text.strip_prefix("http://"));
                let is_address = |rest: &str| rest.contains('.') && !rest.contains([' ', '"', '|']);
                Value::text(text).filter(|_| rest.is_some_and(is_address))
            }
            Self::Identifier => {
                let known = data.statements(property)?;
                let known = known.literals.iter().flat_map(|own| own.iter());
                let known = Vec::from_iter(known.map(|own| own.1.to_string()));
                match known.first() {
                    Some(example) if !resembles(text, &known) => {
                        return Ok(Err(format!(
                            "one that looks like the others, such as {example}"
                        )));
                    }
                    _ => Value::text(text).filter(|_| resembles(text, &known)),
                }
            }
        };
        Ok(value.ok_or_else(|| self.wanted().into()))
    }
}

/// Whether `text` could be one of the `known` identifiers. An item's id and an address are the
/// usual slips, so they pass only where a known one is of that form.
fn resembles(text: &str, known: &[String]) -> bool {
    type Test = fn(&str) -> bool;
    let slips: [Test; 2] = [|own| ItemId::from_id(own).is_some(), |own| own.contains("://")];
    let signs: [Test; 3] = [
        |own| own.contains(char::is_whitespace),
        |own| own.contains(char::is_alphabetic),
        |own| own.contains(|sign: char| sign.is_ascii_punctuation()),
    ];
    let is_unheard_of = |test: &Test| test(text) && !known.iter().any(|own| test(own));
    let has_odd_length =
        || known.iter().all(|own| own.len() == known[0].len()) && text.len() != known[0].len();
    !(slips.iter().any(is_unheard_of)
        || known.len() >= TYPICAL && (signs.iter().any(is_unheard_of) || has_odd_length()))
}

#[test]
fn an_identifier_must_resemble_the_known_ones() {
    let codes = Vec::from_iter((0..200).map(|number| format!("{}", 5_300_000 + number)));
    assert!(resembles("1100015", &codes));
    for slip in ["110001", "11000 5", "110001x", "1100-15", "Q110001", "http://"] {
        assert!(!resembles(slip, &codes), "{slip}");
    }
    assert!(resembles("any name", &codes[..9]) && !resembles("Q42", &[]));
    assert!(resembles("Q42", &["Q1".into()]) && !resembles("https://x.com/name", &[]));
}
