//! What people want to know about the few entities that they are looking at.

use std::collections::BTreeMap;

use super::batch::ids;
use super::query::{Sparql, fill};
use super::{Error, Remote, reply};
use crate::model::{ItemId, PropertyId, Provenance, Rule, Scope};

/// The most violators whose classes are looked at.
const VIOLATORS: usize = 2000;

/// What an endpoint says about one entity.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Details {
    /// Its label.
    pub label: Option<String>,
    /// Its description.
    pub description: Option<String>,
    /// For a property of Wikidata, an address in which `$1` stands for a value.
    pub formatter: Option<String>,
}

impl Remote {
    /// The details of these entities, by id.
    pub async fn details(
        &self,
        items: &[ItemId],
        properties: &[PropertyId],
        language: &str,
    ) -> Result<BTreeMap<String, Details>, Error> {
        let properties = properties.iter().map(|&own| Sparql::property("wd", own));
        let entities = Vec::from_iter(items.iter().map(|&own| own.into()).chain(properties));
        let call = |entities: &[Sparql]| {
            self.call(fill!(
                "details",
                entities = Sparql::list(entities),
                language = Sparql::text(language)
            ))
        };
        let read = |row: &reply::Solution| {
            let formatter = row.text("formatter").filter(|_| self.endpoint.wikibase.is_wikidata());
            let (label, description) = (row.text("label"), row.text("description"));
            Some((row.local_name("entity")?, Details { label, description, formatter }))
        };
        let rows = self.batched(&entities, 500, call, reply::rows_for).await?;
        // Sorted, so that a property with two addresses gets the same one from every engine.
        let mut found = Vec::from_iter(rows.iter().filter_map(read));
        found.sort();
        Ok(found.into_iter().collect())
    }

    /// Looks at some of the items that break `rule` outside the scope of `like`. Gives their
    /// number, and each of their classes with its instances among them.
    pub async fn classes_outside(
        &self,
        like: &Provenance,
        rule: &Rule,
    ) -> Result<(usize, Vec<(ItemId, u64)>), Error> {
        let all = self.resolve(&Scope { with: rule.premise.clone(), ..Scope::default() }).await?;
        let pattern = self.refuting_pattern(&all, rule)?;
        let mut items =
            ids(&self.try_words(fill!("items", pattern = pattern, limit = VIOLATORS)).await?);
        items.sort_unstable();
        let inside = self.still_in_scope(&self.resolve(&like.scope).await?, like, &items).await?;
        items.retain(|item| inside.binary_search(item).is_err());
        let columns = self.plain_columns(&items).await?.into_iter();
        let mut classes = Vec::from_iter(
            columns.filter_map(|(own, column)| Some((own.item()?, column.has.len()))),
        );
        classes.sort_by_key(|own| std::cmp::Reverse(own.1));
        Ok((items.len(), classes))
    }
}
