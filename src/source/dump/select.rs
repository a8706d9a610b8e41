//! From a snapshot of everything to the scope, the sample and the attributes that were asked for.

use std::collections::{BTreeMap, BTreeSet};

use super::{Error, Import};
use crate::model::{
    Attribute, Column, Draft, ItemId, Population, Provenance, Sampling, Scope, Snapshot, bitmap,
    draw_sample,
};
use crate::source::Kind;
use crate::source::expansion::frequent;

impl Import {
    /// Keeps the scope, or a sample of it, and only the columns that those items or the user need.
    pub fn select(&self, everything: &Snapshot) -> Result<Snapshot, Error> {
        let (named, mut scope) = (self.named(), self.scope.clone());
        if let Some(own) = named
            .iter()
            .find(|own| !everything.records(own) && own.property().is_none() && !own.is_derived())
        {
            return Err(Error::Unsuitable(
                format!("triples cannot show {own}. Import a JSON dump or a full RDF one").into(),
            ));
        }
        if scope.is_everything() {
            scope.any_of = self.directions();
        }
        let is_requested = |own| everything.provenance().requested.contains(own);
        if scope.is_everything()
            && self.sample.is_none()
            && self.attributes.iter().all(is_requested)
        {
            return Ok(everything.clone());
        }
        let unscoped = Provenance { scope: Scope::default(), ..everything.provenance().clone() };
        let chosen = everything.restricted(everything.items(), unscoped).narrow(&scope)?;
        if chosen.items().is_empty() {
            return Err(Error::Unsuitable(
                "no item of the dump is in this scope. Check its ids and conditions".into(),
            ));
        }
        let mut draft = self.sampled(chosen).to_draft()?;
        let mut requested =
            BTreeSet::from_iter(self.attributes.iter().cloned().chain(self.directions()));
        // An expansion's attributes count even if only items beyond the dump would have them.
        let is_expanded = |own: &Attribute| {
            let is_found = matches!(
                own.outgoing(),
                Attribute::Qualifier(..)
                    | Attribute::QualifierValue(..)
                    | Attribute::ValueClass(..)
            );
            is_found && self.expand.contains(&own.properties()[0])
        };
        let mut columns = BTreeMap::from_iter(std::mem::take(&mut draft.columns));
        let had = BTreeSet::from_iter(
            columns
                .iter()
                .filter(|own| is_expanded(own.0) && !own.1.has.is_empty())
                .map(|own| own.0.outgoing().clone()),
        );
        requested.extend(columns.keys().filter(|own| had.contains(own.outgoing())).cloned());
        columns.retain(|own, column| *column != Column::default() || requested.contains(own));
        for (attribute, column) in self.frequent_values(&draft) {
            requested.insert(attribute.clone());
            columns.insert(attribute, column);
        }
        let stored = named.iter().flat_map(Attribute::columns).filter(|own| everything.stores(own));
        stored.for_each(|own| _ = columns.entry(own).or_default());
        (draft.columns, draft.provenance.requested) =
            (Vec::from_iter(columns), Vec::from_iter(requested));
        Ok(draft.finish())
    }

    fn sampled(&self, chosen: Snapshot) -> Snapshot {
        let Some(size) = self.sample.filter(|&size| (size as u64) < chosen.items().len()) else {
            return chosen;
        };
        let sample = draw_sample(chosen.items().iter().map(ItemId), size, self.seed);
        let (seed, population) = (self.seed, Population::Exactly(chosen.items().len()));
        let sampling = if chosen.provenance().is_whole() {
            Sampling::Hashed { seed, population }
        } else {
            Sampling::Partial
        };
        chosen.restricted(
            &sample.iter().map(|item| item.0).collect(),
            Provenance { sampling, ..chosen.provenance().clone() },
        )
    }

    /// Only the frequent values get a column, as a property may have millions.
    fn frequent_values(&self, draft: &Draft) -> Vec<(Attribute, Column)> {
        let mut found = Vec::new();
        for &property in self.expand.iter().filter(|_| self.kinds.contains(&Kind::Values)) {
            let mut holders = BTreeMap::<_, Vec<_>>::new();
            let links = draft.statements.get(&property).into_iter().flat_map(|own| own.links());
            for (item, value) in links.filter(|own| draft.items.contains(own.0.0)) {
                holders.entry(Attribute::Value(property, value)).or_default().push(item.0);
            }
            let holders =
                BTreeMap::from_iter(holders.into_iter().map(|(own, keys)| (own, bitmap(keys))));
            let counts = holders.iter().map(|(own, keys)| (own.clone(), keys.len() as usize));
            let column = |own: Attribute| {
                let has = holders[&own].clone();
                (own, Column { has, ..Column::default() })
            };
            found.extend(frequent(counts, draft.items.len() as usize).into_iter().map(column));
        }
        found
    }
}
