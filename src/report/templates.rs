//! Entities and rules as Wikidata's templates, which show each reader the labels in their language.

use super::escape::wikitext;
use super::words::{self, Words};
use crate::model::{Attribute, Item, ItemId, Rule};

/// An item's template, or any other value as text.
pub(super) fn entity(id: &str) -> String {
    ItemId::from_id(id).map_or_else(|| wikitext(id), |item| format!("{{{{Q|{item}}}}}"))
}

/// An item, and for a pair its value too.
pub(super) fn item(item: &Item) -> String {
    let value = item.value.as_ref().map(|own| format!(" → {}", entity(own)));
    entity(&item.id) + &value.unwrap_or_default()
}

pub(super) fn attribute(words: Words, attribute: &Attribute) -> String {
    match attribute {
        Attribute::Property(property) => format!("{{{{P|{property}}}}}"),
        Attribute::Value(property, value) => format!("{{{{P|{property}}}}}: {{{{Q|{value}}}}}"),
        other => wikitext(&words.attribute(other)),
    }
}

pub(super) fn rule(words: Words, rule: &Rule) -> String {
    words::statement(rule, "item", &|own| attribute(words, own))
}
