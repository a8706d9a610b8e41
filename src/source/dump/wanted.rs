//! What an import needs to know from a dump, arranged for quick questions.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashMap;

use super::{Error, Import};
use crate::model::{Attribute, PropertyId};
use crate::source::sites::site_url;

/// Wikidata's "property constraint".
pub(super) const CONSTRAINT: PropertyId = PropertyId(2302);

/// Unless values are asked for, details are kept only of a dump with so many literals at most.
const DETAILS: usize = 5_000_000;

pub(super) struct Wanted<'a> {
    pub import: &'a Import,
    /// The attributes that get a column, and are not plain properties or types.
    pub richer: Vec<Attribute>,
    /// For a property, the positions in `richer` of the attributes that depend on its statements.
    by_property: HashMap<PropertyId, Vec<usize>>,
    /// The address of each wanted sitelink's site, with its position.
    pub sites: Vec<(String, usize)>,
    /// The properties whose statements are kept, because an attribute names their values.
    pub valued: BTreeSet<PropertyId>,
    /// Whether the statements of all others are kept too.
    pub all_values: bool,
    /// How many details have been collected.
    pub details: Arc<AtomicUsize>,
    /// Whether any attribute has a qualifier.
    pub qualifies: bool,
}

impl<'a> Wanted<'a> {
    pub fn new(import: &'a Import) -> Result<Self, Error> {
        let named = import.attributes.iter().chain(import.scope.attributes());
        let all = BTreeSet::from_iter(named.flat_map(Attribute::members));
        let is_richer =
            |own: &&Attribute| !import.wikibase.always_records(own) && !own.is_derived();
        let mut wanted = Self {
            import,
            richer: all.iter().copied().filter(is_richer).cloned().collect(),
            by_property: HashMap::new(),
            sites: Vec::new(),
            valued: all.iter().flat_map(|own| own.valued()).collect(),
            all_values: import.values != Some(false),
            details: Arc::default(),
            qualifies: all.iter().copied().filter(is_richer).any(|own| own.properties().len() > 1),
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
        self.keeps_statements(property)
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
        self.of(property).any(|(_, attribute)| {
            matches!(attribute, Attribute::Qualifier(..) | Attribute::QualifierValue(..))
        })
    }

    /// How good a label in `language` is, if it is of any use.
    pub fn rank(&self, language: &str) -> Option<u8> {
        ["en", "mul", &self.import.language]
            .iter()
            .rposition(|code| code.eq_ignore_ascii_case(language))
            .map(|rank| rank as u8)
    }
}
