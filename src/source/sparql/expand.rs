//! Discovering the frequent richer attributes of a property.
//!
//! The kinds give the directed, qualified and classified contexts of Hanika, Marx and Stumme,
//! "Discovering Implicational Knowledge in Wikidata" (2019). All together give their union.

use std::collections::{BTreeMap, BTreeSet};

use super::batch::{pairs, words};
use super::patterns::direct;
use super::query::{Sparql, fill};
use super::{Error, Event, Graph, Remote};
use crate::model::{Attribute, ItemId, PropertyId, draw_sample};

/// Discovery looks at this many items.
const LOOKED_AT: usize = 1000;
/// It keeps this many attributes of each form, if 1% of the items have them.
const KEPT: usize = 6;

/// What to look for when expanding a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Its frequent values: P106=Q82594
    Values,
    /// Being its value: ^P40
    Incoming,
    /// Its frequent qualifiers and their values: P39@P580
    Qualifiers,
    /// The frequent classes of its values: P19:Q515
    Classes,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Values, Self::Incoming, Self::Qualifiers, Self::Classes];
}

impl Remote {
    pub(super) fn expand_query(&self, items: &[ItemId], property: PropertyId) -> Sparql {
        words(fill!(
            "expand",
            items = items,
            direct = direct(property),
            statement = Sparql::property("p", property),
            instance_of = direct(self.endpoint.wikibase.instance_of),
        ))
    }

    /// The attributes of `property` that expansion always includes.
    pub(super) fn directions(
        &self,
        property: PropertyId,
        kinds: &[Kind],
    ) -> impl Iterator<Item = Attribute> {
        let incoming = kinds.contains(&Kind::Incoming) && self.endpoint.graph != Graph::Scholarly;
        [Attribute::Property(property)]
            .into_iter()
            .chain(incoming.then_some(Attribute::Incoming(property)))
    }

    /// The frequent attributes of `property` among `items`.
    pub(super) async fn expand(
        &self,
        items: &[ItemId],
        property: PropertyId,
        kinds: &[Kind],
    ) -> Result<Vec<Attribute>, Error> {
        let mut sample = draw_sample(items.iter().copied(), LOOKED_AT, 0);
        sample.sort_unstable();
        self.tell(Event::Stage("expanding", Some(sample.len() as u64)));
        let found = self
            .batched_words(&sample, 500, |items| self.call(self.expand_query(items, property)))
            .await?;
        let mut holders = BTreeMap::<Attribute, BTreeSet<ItemId>>::new();
        for (item, suffix) in pairs(&found) {
            let Some(attribute) = Attribute::parse(&format!("{property}{suffix}")) else {
                continue;
            };
            for attribute in attribute.implied().into_iter().chain([attribute]) {
                holders.entry(attribute).or_default().insert(item);
            }
        }
        let mut ranked: Vec<_> =
            holders.into_iter().map(|(attribute, items)| (attribute, items.len())).collect();
        ranked.retain(|&(_, count)| count >= (sample.len() / 100).max(2));
        ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut kept: Vec<Attribute> = Vec::new();
        for (attribute, _) in ranked {
            let kind = match attribute {
                Attribute::Value(..) => Kind::Values,
                Attribute::ValueClass(..) if self.endpoint.graph != Graph::Scholarly => {
                    Kind::Classes
                }
                Attribute::Qualifier(..) | Attribute::QualifierValue(..) => Kind::Qualifiers,
                _ => continue,
            };
            let alike = kept.iter().filter(|other| {
                std::mem::discriminant(*other) == std::mem::discriminant(&attribute)
            });
            if kinds.contains(&kind) && alike.count() < KEPT {
                kept.push(attribute);
            }
        }
        Ok(kept)
    }
}
