//! Ways from an item to a value, such as `P131/P17=?v`.

use std::fmt;

use super::symbols::{delimited, unbracketed};
use super::{PropertyId, serde_as_text};

/// One statement, followed from its item to its value, or backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hop {
    /// The statement's property.
    pub property: PropertyId,
    /// Whether it leads from the value to the item.
    pub is_inverse: bool,
}

impl Hop {
    /// From an item to its values.
    pub fn forward(property: PropertyId) -> Self {
        Self { property, is_inverse: false }
    }

    /// The other way.
    pub fn reversed(self) -> Self {
        Self { is_inverse: !self.is_inverse, ..self }
    }

    fn spelled(self, name: &dyn Fn(String) -> String) -> String {
        let sign = if self.is_inverse { "^" } else { "" };
        format!("{sign}{}", delimited(name(self.property.to_string())))
    }

    /// Two ends in the order of this hop become the statement's item and value, and the reverse.
    pub(crate) fn orient<T>(self, (a, b): (T, T)) -> (T, T) {
        if self.is_inverse { (b, a) } else { (a, b) }
    }
}

impl fmt::Display for Hop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&|id| id))
    }
}

/// One hop or two. Only a single hop forwards can end in a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path {
    /// The hop from the item.
    pub first: Hop,
    /// The hop from there.
    pub second: Option<Hop>,
}

impl Path {
    /// The item's own statements of `property`.
    pub fn direct(property: PropertyId) -> Self {
        Hop::forward(property).into()
    }

    /// The property, if the path stands for a statement of the item itself.
    pub fn property(self) -> Option<PropertyId> {
        (self == Self::direct(self.first.property)).then_some(self.first.property)
    }

    /// Its hops, in order.
    pub fn hops(self) -> impl Iterator<Item = Hop> {
        [self.first].into_iter().chain(self.second)
    }

    /// Whether `text` has the variable.
    pub(crate) fn is_meant(text: &str) -> bool {
        text.replace(' ', "").to_ascii_lowercase().contains("=?v")
    }

    /// Reads the notation, turning each name into a property with `resolve`.
    pub(crate) fn parse(text: &str, resolve: impl Fn(&str) -> Option<PropertyId>) -> Option<Self> {
        let (hops, variable) = text.rsplit_once('=')?;
        let resolve = |name: &str| resolve(unbracketed(name.trim()));
        let hop = |text: &str| match text.trim().strip_prefix('^') {
            Some(name) => Some(Hop::forward(resolve(name)?).reversed()),
            None => resolve(text).map(Hop::forward),
        };
        variable.trim().eq_ignore_ascii_case("?v").then_some(())?;
        // A name may hold slashes of its own.
        let chain = |(at, _): (usize, _)| {
            Some(Self { first: hop(&hops[..at])?, second: Some(hop(&hops[at + 1..])?) })
        };
        hops.match_indices('/').find_map(chain).or_else(|| hop(hops).map(Self::from))
    }

    /// Its notation, with each property's id changed by `name`.
    pub(super) fn spelled(self, name: &dyn Fn(String) -> String) -> String {
        Vec::from_iter(self.hops().map(|hop| hop.spelled(name))).join("/") + "=?v"
    }
}

impl From<Hop> for Path {
    fn from(first: Hop) -> Self {
        Self { first, second: None }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&|id| id))
    }
}

serde_as_text!(Path, |text| Path::parse(text, PropertyId::from_id));
