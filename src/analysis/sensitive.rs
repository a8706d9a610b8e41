//! Attributes that the product does not propose on its own.
//!
//! Guessing such facts about a person from a pattern can do harm, and Wikidata's policy on
//! living people asks for sources: <https://www.wikidata.org/wiki/Wikidata:Living_people>.

use crate::fca::AttributeSet;
use crate::model::{Attribute, Snapshot, View};

/// Wikidata's ids, and the English labels by which other Wikibases' properties are recognised.
const SENSITIVE: [(u32, &str); 25] = [
    (91, "sexual orientation"),
    (102, "member of political party"),
    (140, "religion or worldview"),
    (172, "ethnic group"),
    (451, "unmarried partner"),
    (509, "cause of death"),
    (551, "residence"),
    (611, "religious order"),
    (1050, "medical condition"),
    (1142, "political ideology"),
    (1196, "manner of death"),
    (1387, "political alignment"),
    (1399, "convicted of"),
    (1576, "lifestyle"),
    (1595, "charge"),
    (1596, "penalty"),
    (1635, "religious name"),
    (1853, "blood type"),
    (2218, "net worth"),
    (2632, "place of detention"),
    (3716, "social classification"),
    (6553, "personal pronoun"),
    (7160, "manner of inhumane treatment"),
    (9929, "madhhab"),
    (12011, "tribe"),
];

/// Whether `attribute` concerns a sensitive personal property.
pub fn is_sensitive(snapshot: &Snapshot, attribute: &Attribute) -> bool {
    let Some(wikibase) = &snapshot.provenance().wikibase else { return false };
    attribute.properties().into_iter().any(|property| match wikibase.is_wikidata() {
        true => SENSITIVE.iter().any(|&(id, _)| id == property.0),
        false => {
            let own = snapshot.term(property.to_string()).to_lowercase();
            own == "religion" || SENSITIVE.iter().any(|&(_, label)| label == own)
        }
    })
}

/// The attributes of a view that must not be concluded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Withheld {
    /// Those that are sensitive. Outputs name them.
    pub sensitive: AttributeSet,
    /// Those, and direct types.
    pub all: AttributeSet,
}

impl Withheld {
    /// Withholds types and sensitive attributes, except those that the user `named`.
    pub fn new(view: &View, named: &[Attribute], include_sensitive: bool) -> Self {
        let (snapshot, named) = (view.snapshot(), view.set(named));
        let matching = |test: &dyn Fn(&Attribute) -> bool| {
            &view.set(view.attributes().iter().filter(|attribute| test(attribute))) - &named
        };
        let sensitive = matching(&|a| !include_sensitive && is_sensitive(snapshot, a));
        Self { all: &sensitive | &matching(&|a| snapshot.is_type(a)), sensitive }
    }
}
