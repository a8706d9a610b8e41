//! Entity ids, and the Wikibase that gives them meaning.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::serde_as_text;

macro_rules! entity_id {
    ($(#[$doc:meta])* $name:ident, $letter:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// Reads the id exactly as Wikibase writes it.
            pub fn from_id(id: &str) -> Option<Self> {
                let digits = id.strip_prefix($letter)?;
                digits.starts_with(|c| matches!(c, '1'..='9')).then_some(())?;
                digits.parse().ok().map(Self)
            }

            /// Reads the id as people type it: in either case, prefixed, or as a URL.
            pub fn parse(text: &str) -> Option<Self> {
                Self::from_id(&last_segment(text.trim()).to_ascii_uppercase())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $letter, self.0)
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
    /// What precedes `entity/Q1`, such as `http://www.wikidata.org/`.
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

    /// Where a person can read and edit the item.
    pub fn page(&self, item: ItemId) -> String {
        match self.is_wikidata() {
            true => format!("https://www.wikidata.org/wiki/{item}"),
            false => format!("{}entity/{item}", self.base),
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
