//! Everything that a snapshot says about a given list of items.

use std::collections::{BTreeMap, BTreeSet};

use roaring::RoaringBitmap;

use super::batch::{BATCH, pairs, words};
use super::error::unless_heavy;
use super::patterns::{Patterns, direct};
use super::query::{Sparql, fill};
use super::texts::{DATATYPE, LABEL, best};
use super::{Error, Event, Graph, Remote};
use crate::model::{Attribute, Column, Draft, ItemId, Languages, PropertyId};

pub(super) type Columns = BTreeMap<Attribute, Column>;

/// What one look at some items shows.
#[derive(Default)]
pub(super) struct Plain {
    /// Every plain property and direct type.
    pub columns: Columns,
    pub labels: Vec<(ItemId, String)>,
    /// Those that have no triple, or are redirects or stubs.
    pub absent: RoaringBitmap,
}

impl Remote {
    pub(super) fn properties_query(&self, items: &[ItemId], language: &str) -> Sparql {
        let instance_of = direct(self.endpoint.wikibase.instance_of);
        words(fill!(
            "properties",
            items = items,
            instance_of = instance_of,
            languages = super::texts::codes(language)
        ))
    }

    pub(super) async fn plain(&self, items: &[ItemId], language: &str) -> Result<Plain, Error> {
        self.tell(Event::Stage("properties", Some(items.len() as u64)));
        let (mut plain, mut in_other_languages, languages) =
            (Plain::default(), Vec::new(), Languages::new(language));
        // A round at a time, so that the words of a large scope are never all in memory.
        for round in items.chunks(6 * BATCH) {
            let found = self
                .batched_words(round, BATCH, |items| {
                    self.call(self.properties_query(items, language))
                })
                .await?;
            let mut cells = BTreeMap::from_iter(round.iter().map(|&item| (item, Vec::new())));
            pairs(&found).for_each(|(item, cell)| cells.entry(item).or_default().push(cell));
            for (item, cells) in cells {
                let is_redirect =
                    cells.contains(&">") && !cells.iter().any(|cell| cell.starts_with('P'));
                plain.absent.extend(
                    (cells.is_empty() || is_redirect || cells.contains(&"~")).then_some(item.0),
                );
                match best(cells.iter().filter_map(|cell| cell.strip_prefix('@')), &languages) {
                    Some(label) => plain.labels.push((item, label)),
                    None => {
                        in_other_languages.extend(cells.contains(&"@").then(|| Sparql::from(item)))
                    }
                }
                for cell in cells {
                    let attribute = match cell.strip_prefix('=') {
                        Some(class) => ItemId::from_id(class).map(|class| {
                            Attribute::Value(self.endpoint.wikibase.instance_of, class)
                        }),
                        None => PropertyId::from_id(cell.trim_start_matches('!'))
                            .map(Attribute::Property),
                    };
                    if let Some(attribute) = attribute {
                        plain
                            .columns
                            .entry(attribute)
                            .or_default()
                            .part(cell.starts_with('!'))
                            .insert(item.0);
                    }
                }
            }
        }
        let any = self.texts_in(&in_other_languages, &[LABEL], None, false).await?;
        plain
            .labels
            .extend(any.into_iter().filter_map(|(id, own)| ItemId::numbered(&id).zip(own.label)));
        Ok(plain)
    }

    /// Those of `attributes` that need a column which `plain` does not give.
    pub(super) fn richer<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Result<Vec<Attribute>, Error> {
        let richer: BTreeSet<_> = attributes
            .into_iter()
            .flat_map(Attribute::members)
            .filter(|a| !self.endpoint.wikibase.always_records(a))
            .collect();
        let crosses = richer.iter().find(|own| {
            matches!(own, Attribute::ValueClass(..))
                || own.is_incoming()
                || own.path().is_some_and(|path| path.property().is_none())
        });
        if let Some(attribute) = crosses.filter(|_| self.endpoint.graph == Graph::Scholarly) {
            let cause = format!("{attribute} depends on items outside the scholarly graph");
            return Err(Error::Invalid(crate::model::Remedy::endpoints(&["qlever"]).after(cause)));
        }
        Ok(richer.into_iter().filter(|own| !own.is_derived()).cloned().collect())
    }

    /// Cell `n` is attribute `n`, and `!n` its "no value".
    pub(super) fn cells_query(
        &self,
        items: &[ItemId],
        attributes: &[Attribute],
    ) -> Result<Sparql, Error> {
        let (patterns, items) = (Patterns::new(&self.endpoint.wikibase), Sparql::from(items));
        let branch = |pattern, cell: String| {
            fill!("patterns/cell", items = &items, pattern = pattern, cell = Sparql::text(&cell))
        };
        let mut branches = Vec::new();
        for (n, attribute) in attributes.iter().enumerate() {
            branches.push(branch(patterns.has(attribute)?, n.to_string()));
            branches
                .extend(patterns.waived(attribute).map(|pattern| branch(pattern, format!("!{n}"))));
        }
        Ok(words(fill!("cells", branches = Sparql::any(branches))))
    }

    /// Adds a column for each of `attributes`, even if no item has it.
    pub(super) async fn add_columns(
        &self,
        columns: &mut Columns,
        items: &[ItemId],
        attributes: &[Attribute],
    ) -> Result<(), Error> {
        let richer = self.richer(attributes)?;
        if !richer.is_empty() {
            self.tell(Event::Stage(
                "attributes",
                Some((items.len() * richer.len().div_ceil(8)) as u64),
            ));
        }
        for attribute in attributes.iter().flat_map(Attribute::columns) {
            columns.entry(attribute).or_default();
        }
        for group in richer.chunks(8) {
            let found = self
                .batched_words(items, BATCH, |items| self.call(self.cells_query(items, group)?))
                .await?;
            for (item, cell) in pairs(&found) {
                let attribute =
                    cell.trim_start_matches('!').parse().ok().and_then(|n: usize| group.get(n));
                let column = attribute
                    .and_then(|attribute| columns.get_mut(attribute))
                    .ok_or(Error::Incomplete)?;
                column.part(cell.starts_with('!')).insert(item.0);
            }
        }
        Ok(())
    }

    /// Labels the entities with these keys.
    pub(super) async fn add_labels(
        &self,
        draft: &mut Draft,
        keys: RoaringBitmap,
    ) -> Result<(), Error> {
        self.tell(Event::Stage("labels", Some(keys.len())));
        let items: Vec<_> = keys.iter().map(|key| ItemId(key).into()).collect();
        for (id, details) in self.texts(&items, &[LABEL], &draft.provenance.language, false).await?
        {
            if let Some((item, label)) = ItemId::from_id(&id).zip(details.label) {
                draft.labels.push(item.0, &label);
            }
        }
        Ok(())
    }

    /// Labels the ids that the draft's attributes and scope mention.
    pub(super) async fn add_terms(&self, draft: &mut Draft) -> Result<(), Error> {
        let (properties, items) = draft.mentioned();
        let properties =
            properties.into_iter().filter(|p| !draft.terms.contains_key(&p.to_string()));
        let items = items.into_iter().filter(|q| !draft.terms.contains_key(&q.to_string()));
        let entities: Vec<_> =
            properties.map(|p| Sparql::property("wd", p)).chain(items.map(Sparql::from)).collect();
        self.tell(Event::Stage("property labels", Some(entities.len() as u64)));
        for (id, details) in
            self.texts(&entities, &[LABEL, DATATYPE], &draft.provenance.language, true).await?
        {
            draft.identifiers.extend(PropertyId::from_id(&id).filter(|_| details.is_identifier));
            draft.terms.extend(details.label.map(|label| (id, label)));
        }
        Ok(())
    }

    /// The classes above the items' types, so that a class can narrow the snapshot later.
    pub(super) async fn add_hierarchy(&self, draft: &mut Draft) -> Result<(), Error> {
        let wikibase = &self.endpoint.wikibase;
        let types = draft.columns.iter().filter_map(|(attribute, _)| match attribute {
            Attribute::Value(property, class) if *property == wikibase.instance_of => Some(*class),
            _ => None,
        });
        let types: Vec<_> = types.collect();
        self.tell(Event::Stage("superclasses", Some(types.len() as u64)));
        let call = |types: &[ItemId]| {
            self.call_main(words(fill!(
                "superclasses",
                types = &types.repeat(if types.len() == 1 { 2 } else { 1 })[..],
                subclass_of = direct(wikibase.subclass_of)
            )))
        };
        let found = unless_heavy(self.batched_words(&types, BATCH, call).await)?;
        draft.hierarchy = found.map(|found| {
            pairs(&found).filter_map(|(sub, class)| Some((ItemId::from_id(class)?, sub))).collect()
        });
        Ok(())
    }
}
