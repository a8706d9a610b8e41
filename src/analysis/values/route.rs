//! The premises that the search for value rules tries, in a form that is quick to hash.

use crate::model::{Attribute, Hop, Path, PropertyId, Rule};

/// How an item leads to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Route {
    /// `^P26=?v`
    One(Hop),
    /// `P131/P17=?v`
    Chain(Hop, Hop),
    /// `P19=?v, P20=?v`, the lesser first.
    Both(Hop, Hop),
}

impl Route {
    /// The way from the value back to the item.
    pub fn reversed(self) -> Self {
        match self {
            Self::One(hop) => Self::One(hop.reversed()),
            Self::Chain(first, second) => Self::Chain(second.reversed(), first.reversed()),
            Self::Both(one, other) => Self::Both(one.reversed(), other.reversed()),
        }
    }

    /// Its first hop, and its second if it has one.
    pub fn hops(self) -> (Hop, Option<Hop>) {
        match self {
            Self::One(hop) => (hop, None),
            Self::Chain(first, second) | Self::Both(first, second) => (first, Some(second)),
        }
    }

    pub fn paths(self) -> Vec<Path> {
        match self {
            Self::One(hop) => vec![hop.into()],
            Self::Chain(first, second) => vec![Path { first, second: Some(second) }],
            Self::Both(one, other) => vec![one.into(), other.into()],
        }
    }
}

/// "Whatever the premise leads to should be a value of the conclusion."
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RouteRule {
    pub premise: Route,
    pub conclusion: PropertyId,
}

impl RouteRule {
    pub fn written(self) -> Rule {
        Rule {
            premise: self.premise.paths().into_iter().map(Attribute::Path).collect(),
            conclusion: vec![Attribute::Path(Path::direct(self.conclusion))],
        }
    }
}
