//! Entity ids, and the Wikibase that gives them meaning.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::serde_as_text;
use super::symbols::{FIRST, Symbols, unbracketed};

macro_rules! entity_id {
    ($(#[$doc:meta])* $name:ident, $letter:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            fn symbols() -> &'static Symbols {
                static SYMBOLS: Symbols = Symbols::new();
                &SYMBOLS
            }

            /// Its name, if it belongs to a foreign graph.
            pub(crate) fn name(self) -> Option<String> {
                Self::symbols().name(self.0)
            }

            /// The id for a name in a foreign graph. A Wikibase's id keeps its number.
            fn intern(name: &str) -> Self {
                let numbered = Self::numbered(name).filter(|own| own.0 < FIRST);
                numbered.unwrap_or_else(|| Self(Self::symbols().intern(name)))
            }

            /// Reads the id exactly as it is printed.
            pub fn from_id(id: &str) -> Option<Self> {
                let numbered = Self::numbered(id);
                let named = || Self::symbols().find(id).map(Self);
                numbered.filter(|own| own.0 < FIRST).or_else(named).or(numbered)
            }

            /// Reads the id exactly as Wikibase writes it.
            pub(crate) fn numbered(id: &str) -> Option<Self> {
                let digits = id.strip_prefix($letter)?;
                digits.starts_with(|c| matches!(c, '1'..='9')).then_some(())?;
                digits.parse().ok().map(Self)
            }

            /// Reads a Wikibase's id as people type it: in either case, prefixed, or as a URL.
            pub fn parse(text: &str) -> Option<Self> {
                Self::numbered(&last_segment(text.trim()).to_ascii_uppercase())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.write_str(&name),
                    None => write!(f, "{}{}", $letter, self.0),
                }
            }
        }

        serde_as_text!($name, $name::from_id);
    };
}

entity_id!(
    /// An item, such as `Q42`.
    ItemId, 'Q'
);
entity_id!(
    /// A property, such as `P31`.
    PropertyId, 'P'
);

impl ItemId {
    /// The node of a foreign graph with this name. One with a space goes in brackets, since a space
    /// parts the two halves of a pair's name.
    pub(crate) fn named(name: &str) -> Self {
        match name.contains(char::is_whitespace) {
            true => Self::intern(&format!("<{}>", unbracketed(name))),
            false => Self::intern(name),
        }
    }
}

impl PropertyId {
    /// The predicate of a foreign graph with this name.
    pub(crate) fn named(name: &str) -> Self {
        Self::intern(name)
    }
}

fn last_segment(text: &str) -> &str {
    let url = text.trim_start_matches('<').trim_end_matches(['>', '/']);
    if url.contains("://") || url.contains("/wiki/") {
        let path = url.split(['#', '?']).next().unwrap_or(url);
        return path.rsplit(['/', ':']).next().unwrap_or(path);
    }
    ["wd:", "wdt:", "Property:"].iter().find_map(|p| text.strip_prefix(p)).unwrap_or(text)
}

/// A Wikibase installation: where its IRIs start and how it builds classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wikibase {
    /// What precedes `entity/Q1`, such as `http://www.wikidata.org/`. It is empty for a foreign graph.
    pub base: String,
    /// Its "instance of" property.
    pub instance_of: PropertyId,
    /// Its "subclass of" property.
    pub subclass_of: PropertyId,
}

const WIKIDATA: &str = "http://www.wikidata.org/";

impl Default for Wikibase {
    /// Wikidata.
    fn default() -> Self {
        Self { base: WIKIDATA.into(), instance_of: PropertyId(31), subclass_of: PropertyId(279) }
    }
}

impl Wikibase {
    /// It stands in for "instance of" or "subclass of" in a Wikibase that has none, and matches nothing.
    pub(crate) const NO_PROPERTY: PropertyId = PropertyId(u32::MAX);

    /// Whether ids have their Wikidata meaning.
    pub fn is_wikidata(&self) -> bool {
        self.base == WIKIDATA
    }

    /// Whether it is any other graph, whose nodes and predicates go by their own names.
    pub fn is_foreign(&self) -> bool {
        self.base.is_empty()
    }

    /// Where a person can read and edit the item. In a foreign graph it is the item's name.
    pub fn page(&self, item: ItemId) -> String {
        match &*self.base {
            WIKIDATA => format!("https://www.wikidata.org/wiki/{item}"),
            "" => item.to_string(),
            base => format!("{base}entity/{item}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_ids_as_people_type_them() {
        for text in
            ["q42", " Q42 ", "wd:Q42", "https://www.wikidata.org/wiki/Q42#P31", "<http://x/Q42>"]
        {
            assert_eq!(ItemId::parse(text), Some(ItemId(42)), "{text}");
        }
        let url = "https://www.wikidata.org/wiki/Property:P569";
        assert_eq!(PropertyId::parse(url), Some(PropertyId(569)));
        for text in ["Q", "Q0", "Q042", "Q+1", "Q4x", "P42", "Q99999999999"] {
            assert_eq!(ItemId::parse(text), None, "{text}");
        }
    }
}
