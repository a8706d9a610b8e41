//! What an import needs to know from a dump, arranged for quick questions.

use std::collections::BTreeSet;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashMap;

use super::{Error, Import};
use crate::model::{Attribute, Languages, PropertyId};
use crate::source::Kind;
use crate::source::sites::site_url;

/// Wikidata's "property constraint".
pub(super) const CONSTRAINT: PropertyId = PropertyId(2302);

/// Unless values are asked for, details are kept only of a dump with so many literals at most.
const DETAILS: usize = 5_000_000;

pub(super) struct Wanted<'a> {
    pub import: &'a Import,
    pub languages: Languages,
    /// The named attributes that get a column, and are not plain properties or types. They ascend.
    pub richer: Vec<Attribute>,
    /// For a property, the positions in `richer` of the attributes that depend on its statements.
    by_property: HashMap<PropertyId, Vec<usize>>,
    /// The address of each wanted sitelink's site, with its position.
    pub sites: Vec<(String, usize)>,
    /// The properties whose statements are kept, because an attribute names their values.
    pub valued: BTreeSet<PropertyId>,
    /// The properties whose values' classes matter.
    pub classified: BTreeSet<PropertyId>,
    /// The properties whose qualifiers matter.
    pub qualified: BTreeSet<PropertyId>,
    /// Whether the statements of all others are kept too.
    pub all_values: bool,
    /// How many details have been collected.
    pub details: AtomicUsize,
}

impl<'a> Wanted<'a> {
    pub fn new(import: &'a Import) -> Result<Self, Error> {
        let named = import.named();
        let all = BTreeSet::from_iter(
            named
                .iter()
                .flat_map(Attribute::members)
                .flat_map(|own| own.columns().chain([own.clone()])),
        );
        let all = Vec::from_iter(&all);
        let expanded =
            |kind| import.expand.iter().copied().filter(move |_| import.kinds.contains(&kind));
        let main_of = |test: fn(&Attribute) -> bool| {
            all.iter().filter(move |own| test(own.outgoing())).map(|own| own.properties()[0])
        };
        let is_richer =
            |own: &&Attribute| !import.wikibase.always_records(own) && !own.is_derived();
        let mut wanted = Self {
            import,
            richer: all.iter().copied().filter(is_richer).cloned().collect(),
            by_property: HashMap::new(),
            sites: Vec::new(),
            languages: Languages::new(&import.language),
            valued: all.iter().flat_map(|own| own.valued()).chain(expanded(Kind::Values)).collect(),
            classified: main_of(|own| matches!(own, Attribute::ValueClass(..)))
                .chain(expanded(Kind::Classes))
                .collect(),
            qualified: main_of(|own| {
                matches!(own, Attribute::Qualifier(..) | Attribute::QualifierValue(..))
            })
            .chain(expanded(Kind::Qualifiers))
            .collect(),
            all_values: import.values != Some(false),
            details: AtomicUsize::new(0),
        };
        for (index, attribute) in wanted.richer.iter().enumerate() {
            if let Attribute::Sitelink(site) = attribute {
                let url = site_url(site).map_err(|cause| Error::Unsuitable(cause.into()))?;
                wanted.sites.push((url, index));
            }
            if let Some(&property) = attribute.properties().first() {
                wanted.by_property.entry(property).or_default().push(index);
            }
        }
        Ok(wanted)
    }

    /// The richer attributes of `property`, with their positions.
    pub fn of(&self, property: PropertyId) -> impl Iterator<Item = (usize, &Attribute)> {
        let indices = self.by_property.get(&property).into_iter().flatten();
        indices.map(|&index| (index, &self.richer[index]))
    }

    pub fn expands(&self, property: PropertyId, kind: Kind) -> bool {
        self.import.expand.contains(&property) && self.import.kinds.contains(&kind)
    }

    /// Whether a qualified or classified attribute gets a column.
    pub fn records(&self, attribute: &Attribute) -> bool {
        let is_classified = matches!(attribute.outgoing(), Attribute::ValueClass(..));
        let expands = |kind| self.expands(attribute.properties()[0], kind);
        self.richer.binary_search(attribute).is_ok()
            || expands(if is_classified { Kind::Classes } else { Kind::Qualifiers })
                && (!attribute.is_incoming() || expands(Kind::Incoming))
    }

    /// Whether its links are kept, or needed for the classes of some values.
    pub fn needs_links(&self, property: PropertyId) -> bool {
        self.keeps_statements(property)
            || self.classified.contains(&property)
            || property == self.import.wikibase.instance_of && !self.classified.is_empty()
    }

    pub fn keeps_statements(&self, property: PropertyId) -> bool {
        self.all_values || self.valued.contains(&property)
    }

    /// Whether the details of all statements are kept: literals, and what an inference must know.
    /// Once this is false it stays so, and those collected so far are dropped at the end.
    pub fn keeps_details(&self) -> bool {
        self.import.values.unwrap_or_else(|| self.details.load(Relaxed) <= DETAILS)
    }

    pub fn keeps_literals(&self, property: PropertyId) -> bool {
        self.keeps_details() || self.valued.contains(&property)
    }

    /// Whether the values of `property` matter.
    pub fn needs_values(&self, property: PropertyId) -> bool {
        let wikibase = &self.import.wikibase;
        self.needs_links(property)
            || property == wikibase.instance_of
            || property == wikibase.subclass_of
            || self.by_property.contains_key(&property)
    }

    /// Whether the deprecated statements of `property` matter.
    pub fn needs_ranks(&self, property: PropertyId) -> bool {
        self.keeps_statements(property) || property == self.import.wikibase.instance_of
    }

    /// Whether the parts of a statement of `property` must be joined.
    pub fn needs_statement(&self, property: PropertyId) -> bool {
        property == CONSTRAINT || self.needs_ranks(property) || self.needs_qualifiers(property)
    }

    /// Whether the qualifiers of `property` matter.
    pub fn needs_qualifiers(&self, property: PropertyId) -> bool {
        self.qualified.contains(&property)
    }
}
