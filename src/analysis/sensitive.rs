//! What the product does not guess on its own.
//!
//! Guessing such facts about a person from a pattern can do harm, and Wikidata's policy on
//! living people asks for sources: <https://www.wikidata.org/wiki/Wikidata:Living_people>.

use crate::fca::{AttributeSet, Implication};
use crate::model::{Attribute, PropertyId, Snapshot};

/// Wikidata's ids, and the English labels by which other Wikibases' properties are recognised.
type Properties = &'static [(u32, &'static str)];

const SENSITIVE: Properties = &[
    (91, "sexual orientation"),
    (102, "member of political party"),
    (140, "religion or worldview"),
    (140, "religion"),
    (172, "ethnic group"),
    (451, "unmarried partner"),
    (509, "cause of death"),
    (551, "residence"),
    (611, "religious order"),
    (968, "email address"),
    (1050, "medical condition"),
    (1142, "political ideology"),
    (1196, "manner of death"),
    (1329, "phone number"),
    (1387, "political alignment"),
    (1399, "convicted of"),
    (1576, "lifestyle"),
    (1595, "charge"),
    (1596, "penalty"),
    (1635, "religious name"),
    (1853, "blood type"),
    (2218, "net worth"),
    (2632, "place of detention"),
    (2900, "fax number"),
    (3716, "social classification"),
    (6375, "street address"),
    (6553, "personal pronoun"),
    (7160, "manner of inhumane treatment"),
    (9929, "madhhab"),
    (12011, "tribe"),
];

const GENDER: Properties = &[(21, "sex or gender"), (21, "gender"), (21, "sex")];

/// Properties that only the dead have.
const DEATH: Properties = &[
    (20, "place of death"),
    (119, "place of burial"),
    (157, "killed by"),
    (509, "cause of death"),
    (570, "date of death"),
    (965, "burial plot reference"),
    (1196, "manner of death"),
    (1442, "image of grave"),
    (3909, "last words"),
    (4602, "date of burial or cremation"),
];

/// Wikidata's identifiers of graves, obituaries and registers of the dead.
const DEATH_RECORDS: &[u32] = &[
    535, 1908, 4361, 4458, 4512, 5259, 6167, 7571, 7795, 8002, 8213, 8788, 9232, 9363, 9910, 10554,
    11549, 12389, 12848, 12936, 13578,
];

fn is_among(snapshot: &Snapshot, property: PropertyId, properties: Properties) -> bool {
    match &snapshot.provenance().wikibase {
        None => false,
        Some(wikibase) if wikibase.is_wikidata() => {
            properties.iter().any(|own| own.0 == property.0)
        }
        Some(_) => {
            let label = snapshot.term(property.to_string()).to_lowercase();
            properties.iter().any(|own| own.1 == label)
        }
    }
}

/// Whether `attribute` gives sex or gender a value.
pub fn names_gender(snapshot: &Snapshot, attribute: &Attribute) -> bool {
    attribute.members().iter().any(|own| {
        let has_value =
            matches!(own, Attribute::Value(..) | Attribute::ValueClass(..) | Attribute::Path(_));
        has_value
            && own.properties().into_iter().any(|property| is_among(snapshot, property, GENDER))
    })
}

/// Whether `attribute` concerns a sensitive personal property.
pub fn is_sensitive(snapshot: &Snapshot, attribute: &Attribute) -> bool {
    names_gender(snapshot, attribute)
        || attribute
            .properties()
            .into_iter()
            .any(|property| is_among(snapshot, property, SENSITIVE))
}

/// Whether only someone who has died can have `attribute`.
pub fn says_dead(snapshot: &Snapshot, attribute: &Attribute) -> bool {
    let is_wikidata = snapshot.provenance().wikibase.iter().any(|own| own.is_wikidata());
    let is_death = |&property: &PropertyId| {
        is_among(snapshot, property, DEATH) || is_wikidata && DEATH_RECORDS.contains(&property.0)
    };
    attribute
        .members()
        .iter()
        .all(|own| !own.is_incoming() && own.properties().first().is_some_and(is_death))
}

/// Whether the scope of `snapshot` holds only the dead.
fn all_are_dead(snapshot: &Snapshot) -> bool {
    let (scope, dead) = (&snapshot.provenance().scope, |a: &Attribute| says_dead(snapshot, a));
    scope.with.iter().any(dead) || !scope.any_of.is_empty() && scope.any_of.iter().all(dead)
}

/// The attributes that must not be concluded, by their positions in a list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Withheld {
    /// Those that are sensitive. Outputs name them.
    pub sensitive: AttributeSet,
    /// Those, and direct types.
    pub all: AttributeSet,
    /// Those that say that someone has died. Only another of them can lead to one.
    pub deaths: AttributeSet,
}

impl Withheld {
    /// Withholds types and sensitive attributes, except those that the user `named`. A value of sex
    /// or gender must be named to be recorded at all, so naming it lifts nothing.
    pub fn new(
        snapshot: &Snapshot,
        attributes: &[Attribute],
        named: &[Attribute],
        include_sensitive: bool,
    ) -> Self {
        let matching = |test: &dyn Fn(&Attribute) -> bool| {
            (0..attributes.len()).filter(|&m| test(&attributes[m])).collect::<AttributeSet>()
        };
        let named: hashbrown::HashSet<_> =
            named.iter().filter(|a| !names_gender(snapshot, a)).collect();
        let instance_of = snapshot.provenance().wikibase.as_ref().map(|own| own.instance_of);
        let gives_type =
            |a: &Attribute| snapshot.is_type(a) || a.path().is_some() && a.stated() == instance_of;
        let sensitive =
            matching(&|a| !include_sensitive && is_sensitive(snapshot, a) && !named.contains(a));
        Self {
            all: &sensitive | &matching(&|a| gives_type(a) && !named.contains(a)),
            sensitive,
            deaths: matching(&|a| says_dead(snapshot, a) && !all_are_dead(snapshot)),
        }
    }

    /// Whether the product may put `rule` forward.
    pub fn allows(&self, rule: &Implication) -> bool {
        !rule.conclusion.meets(&self.all) && !self.presumes_death(rule)
    }

    /// Whether `rule` concludes a death from a premise that the living can have.
    pub fn presumes_death(&self, rule: &Implication) -> bool {
        rule.conclusion.meets(&self.deaths) && !rule.premise.meets(&self.deaths)
    }
}
