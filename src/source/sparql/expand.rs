//! Discovering the frequent richer attributes of a property.

use std::collections::{BTreeMap, BTreeSet};

use super::batch::{pairs, words};
use super::patterns::direct;
use super::query::{Sparql, fill};
use super::{Error, Event, Graph, Remote};
use crate::model::{Attribute, ItemId, PropertyId, draw_sample};
use crate::source::expansion::{Kind, frequent};

/// Discovery looks at this many items.
const LOOKED_AT: usize = 1000;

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
        let is_wanted = |attribute: &Attribute| match attribute {
            Attribute::Value(..) => kinds.contains(&Kind::Values),
            Attribute::ValueClass(..) => {
                kinds.contains(&Kind::Classes) && self.endpoint.graph != Graph::Scholarly
            }
            Attribute::Qualifier(..) | Attribute::QualifierValue(..) => {
                kinds.contains(&Kind::Qualifiers)
            }
            _ => false,
        };
        let counts = holders
            .into_iter()
            .filter(|own| is_wanted(&own.0))
            .map(|(own, items)| (own, items.len()));
        Ok(frequent(counts, sample.len()))
    }
}
