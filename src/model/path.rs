//! Rules about values, such as `P131/P17=?v -> P17=?v`.

use std::fmt;

use super::attribute::bracketed_ids;
use super::{Attribute, PropertyId, Rule};

/// One statement, followed from its item to its value, or backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hop {
    pub property: PropertyId,
    pub is_inverse: bool,
}

impl Hop {
    pub fn forward(property: PropertyId) -> Self {
        Self { property, is_inverse: false }
    }

    pub fn reversed(self) -> Self {
        Self { is_inverse: !self.is_inverse, ..self }
    }

    fn parse(text: &str) -> Option<Self> {
        let inverse = text.trim().strip_prefix('^');
        Some(Self {
            property: PropertyId::parse(inverse.unwrap_or(text))?,
            is_inverse: inverse.is_some(),
        })
    }
}

impl fmt::Display for Hop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_inverse { "^" } else { "" }, self.property)
    }
}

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

    /// Its paths, as a rule lists them.
    pub fn ids(self) -> Vec<String> {
        match self {
            Self::One(hop) => vec![format!("{hop}=?v")],
            Self::Chain(first, second) => vec![format!("{first}/{second}=?v")],
            Self::Both(one, other) => vec![format!("{one}=?v"), format!("{other}=?v")],
        }
    }

    fn parse_path(text: &str) -> Option<Self> {
        let text = bracketed_ids(text).last().unwrap_or(text);
        let (path, _) =
            text.rsplit_once('=').filter(|own| own.1.trim().eq_ignore_ascii_case("?v"))?;
        match path.split('/').map(Hop::parse).collect::<Option<Vec<_>>>()?[..] {
            [hop] => Some(Self::One(hop)),
            [first, second] => Some(Self::Chain(first, second)),
            _ => None,
        }
    }
}

/// "Whatever the premise leads to should be a value of the conclusion."
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueRule {
    pub premise: Route,
    pub conclusion: PropertyId,
}

impl ValueRule {
    /// Whether a written rule has the variable, and so is meant as one of these.
    pub fn is_meant(text: &str) -> bool {
        text.replace(' ', "").to_ascii_lowercase().contains("=?v")
    }

    pub fn parse(text: &str) -> Option<Self> {
        let as_name = |name: &str| Ok::<_, super::RuleError>(Attribute::Named(name.into()));
        let Rule { premise, conclusion } = Rule::parse(text, as_name).ok()?;
        let paths = |side: &[Attribute]| {
            side.iter().map(|own| Route::parse_path(&own.to_string())).collect::<Option<Vec<_>>>()
        };
        let premise = match paths(&premise)?[..] {
            [path] => path,
            [Route::One(one), Route::One(other)] => Route::Both(one.min(other), one.max(other)),
            _ => return None,
        };
        match paths(&conclusion)?[..] {
            [Route::One(Hop { property, is_inverse: false })] => {
                Some(Self { premise, conclusion: property })
            }
            _ => None,
        }
    }

    /// The same with each path as the name of an attribute.
    pub fn written(self) -> Rule {
        let side = |route: Route| route.ids().into_iter().map(Attribute::Named).collect();
        let conclusion = Route::One(Hop::forward(self.conclusion));
        Rule { premise: side(self.premise), conclusion: side(conclusion) }
    }

    pub fn properties(self) -> impl Iterator<Item = PropertyId> {
        let (first, second) = self.premise.hops();
        [first].into_iter().chain(second).map(|hop| hop.property).chain([self.conclusion])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_reads_back_as_it_is_written() {
        for text in ["^P26=?v -> P26=?v", "P22/^P22=?v -> P3373=?v", "P19=?v, ^P20=?v -> P551=?v"] {
            let rule = ValueRule::parse(text).unwrap();
            assert_eq!(rule.written().to_string(), text);
            assert_eq!(ValueRule::parse(&text.to_lowercase().replace("->", "→")), Some(rule));
        }
        for text in ["P1=?v -> ^P2=?v", "P1/P2/P3=?v -> P4=?v", "P1, P2=?v -> P3=?v", "-> P1=?v"] {
            assert_eq!(ValueRule::parse(text), None, "{text}");
        }
    }
}
