//! What decides whether an edit is safe: an item's values and ranks, and a property's constraints.

use std::collections::BTreeMap;

use super::batch::{pairs, words};
use super::error::unless_heavy;
use super::patterns::direct;
use super::query::{Sparql, fill};
use super::{Error, Event, Remote, reply};
use crate::model::{
    Attribute, Constraint, ConstraintKinds, Draft, ItemId, Note, PropertyId, Statements,
};

/// The binding item-requires-statement constraints, and all constraints of each property.
pub type Constraints = (Vec<Constraint>, BTreeMap<PropertyId, ConstraintKinds>);

impl Remote {
    /// The statements that `items` have for `property`. "No value" counts as a value here.
    pub async fn statements(
        &self,
        items: &[ItemId],
        property: PropertyId,
    ) -> Result<Statements, Error> {
        self.tell(Event::Stage("values", Some(items.len() as u64)));
        let call = |items: &[ItemId]| {
            self.call(words(fill!(
                "statements",
                items = items,
                direct = direct(property),
                no_value = Sparql::property("wdno", property),
                statement = Sparql::property("p", property),
                statement_value = Sparql::property("ps", property),
            )))
        };
        let found = self.batched_words(items, 1000, call).await?;
        let signed = |sign| {
            let own = |(item, value): (ItemId, &str)| {
                Some((item, ItemId::from_id(value.strip_prefix(sign)?)))
            };
            let mut own: Vec<_> = pairs(&found).filter_map(own).collect();
            own.sort_unstable();
            own
        };
        let has_ranks = found.iter().any(|word| word == "ranks");
        Ok(Statements { best: Some(signed('=')), deprecated: has_ranks.then(|| signed('-')) })
    }

    /// Records the statements of each property that `attributes` give a value.
    pub(super) async fn add_statements(
        &self,
        draft: &mut Draft,
        attributes: &[Attribute],
    ) -> Result<(), Error> {
        let items: Vec<_> = draft.items.iter().map(ItemId).collect();
        for (property, _) in attributes.iter().filter_map(Attribute::statement) {
            if let std::collections::btree_map::Entry::Vacant(entry) =
                draft.statements.entry(property)
            {
                entry.insert(self.statements(&items, property).await?);
            }
        }
        Ok(())
    }

    /// The constraints of the properties that `wanted` accepts.
    pub async fn constraints(
        &self,
        wanted: impl Fn(PropertyId) -> bool,
    ) -> Result<Constraints, Error> {
        self.tell(Event::Stage("constraints", None));
        let found =
            self.insist(&self.call_main(words(fill!("constraints")))?, reply::words).await?;
        let (mut binding, mut all) = (Vec::new(), BTreeMap::<_, ConstraintKinds>::new());
        for word in &found {
            let mut ids = word.split('/');
            let Some((property, detail)) = ids
                .next()
                .and_then(PropertyId::from_id)
                .filter(|&property| wanted(property))
                .zip(ids.next())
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
            match unless_heavy(self.constraints(|property| properties.contains(&property)).await)? {
                Some(found) => (draft.constraints, draft.constraint_kinds) = found,
                None => draft.provenance.notes.push(Note::ConstraintsUnknown),
            }
        }
        Ok(())
    }
}
