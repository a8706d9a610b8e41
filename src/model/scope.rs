//! Which items a snapshot, and every rule accepted on it, is about.

use serde::{Deserialize, Serialize};

use super::{Attribute, ItemId};

/// Conditions on items. An item is in scope when it meets all that are given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// For each list, it is an instance of one of its classes or of a subclass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<Vec<ItemId>>,
    /// It has all of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<Attribute>,
    /// It has none of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Attribute>,
    /// It has at least one of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub any_of: Vec<Attribute>,
    /// It is one of these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<ItemId>>,
    /// It matches this SPARQL pattern as `?item`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
}

impl Scope {
    /// Whether it sets no condition.
    pub fn is_everything(&self) -> bool {
        *self == Self::default()
    }

    /// The attributes that its conditions name.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.with.iter().chain(&self.without).chain(&self.any_of)
    }

    /// Whether the conditions alone show that every item in this scope is also in `other`.
    pub fn lies_within(&self, other: &Self) -> bool {
        fn subset<T: Ord>(a: &[T], b: &[T]) -> bool {
            let b: std::collections::BTreeSet<_> = b.iter().collect();
            a.iter().all(|x| b.contains(x))
        }
        let has = |a: &Attribute| self.with.iter().any(|w| w == a || w.implied().contains(a));
        other.classes.iter().all(|wider| self.classes.iter().any(|own| subset(own, wider)))
            && other.with.iter().all(has)
            && subset(&other.without, &self.without)
            && (other.any_of.is_empty()
                || other.any_of.iter().any(has)
                || !self.any_of.is_empty() && subset(&self.any_of, &other.any_of))
            && other.items.iter().all(|wider| self.items.iter().any(|own| subset(own, wider)))
            && (other.pattern.is_none() || other.pattern == self.pattern)
    }
}
