//! The constraints that properties carry.

use std::collections::BTreeMap;

use super::batch::{BATCH, words};
use super::error::unless_heavy;
use super::query::{Sparql, fill};
use super::{Error, Event, Remote};
use crate::model::{Constraint, ConstraintKinds, Draft, ItemId, Note, PropertyId};

/// The binding item-requires-statement constraints, and all constraints of each property.
pub type Constraints = (Vec<Constraint>, BTreeMap<PropertyId, ConstraintKinds>);

impl Remote {
    /// The constraints of these properties.
    pub async fn constraints(&self, properties: &[PropertyId]) -> Result<Constraints, Error> {
        self.tell(Event::Stage("constraints", Some(properties.len() as u64)));
        let call = |some: &[PropertyId]| {
            let properties = Sparql::list(some.iter().map(|&own| Sparql::property("wd", own)));
            self.call_main(words(fill!("constraints", properties = properties)))
        };
        let found = self.batched_words(properties, BATCH, call).await?;
        let (mut binding, mut all) = (Vec::new(), BTreeMap::<_, ConstraintKinds>::new());
        for word in &found {
            let mut ids = word.split('/');
            let Some((property, detail)) = ids.next().and_then(PropertyId::from_id).zip(ids.next())
            else {
                continue;
            };
            let own = all.entry(property).or_default();
            own.kinds.extend(ItemId::from_id(detail));
            own.suggests.extend(detail.strip_prefix('~').and_then(PropertyId::from_id));
            let exception = ids.next().and_then(ItemId::from_id);
            binding.extend(
                PropertyId::from_id(detail).map(|requires| (property, requires, exception)),
            );
        }
        Ok((Constraint::gather(binding.into_iter()), all))
    }

    pub(super) async fn add_constraints(&self, draft: &mut Draft) -> Result<(), Error> {
        if self.endpoint.wikibase.is_wikidata() {
            let (properties, _) = draft.mentioned();
            match unless_heavy(self.constraints(&Vec::from_iter(properties)).await)? {
                Some(found) => (draft.constraints, draft.constraint_kinds) = found,
                None => draft.provenance.notes.push(Note::ConstraintsUnknown),
            }
        }
        Ok(())
    }
}
