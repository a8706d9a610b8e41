//! Which richer attributes of a property are worth a column.
//!
//! The kinds give the directed, qualified and classified contexts of Hanika, Marx and Stumme,
//! "Discovering Implicational Knowledge in Wikidata" (2019). All together give their union.

use crate::model::Attribute;

/// How many attributes of one form count as the frequent ones.
const FREQUENT: usize = 6;

/// What to look for when expanding a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Its frequent values: P106=Q82594
    Values,
    /// Being its value: ^P40
    Incoming,
    /// Its qualifiers and their values: P39@P580
    Qualifiers,
    /// The classes of its values: P19:Q515
    Classes,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Values, Self::Incoming, Self::Qualifiers, Self::Classes];
}

/// The most frequent attributes of each form, if 1% of the `items` have them.
pub(super) fn frequent(
    counts: impl Iterator<Item = (Attribute, usize)>,
    items: usize,
) -> Vec<Attribute> {
    let mut ranked = Vec::from_iter(counts.filter(|own| own.1 >= (items / 100).max(2)));
    ranked.sort_by_key(|own| std::cmp::Reverse(own.1));
    let mut kept = Vec::<Attribute>::new();
    for (attribute, _) in ranked {
        let form = std::mem::discriminant(&attribute);
        if kept.iter().filter(|own| std::mem::discriminant(*own) == form).count() < FREQUENT {
            kept.push(attribute);
        }
    }
    kept
}
