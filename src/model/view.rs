//! Some attributes of a snapshot, loaded as a formal context.

use hashbrown::HashMap;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::{Attribute, Item, ItemId, Row, Rule, Snapshot, SnapshotError};
use crate::fca::{AttributeSet, Context, Implication, Implications, ObjectSet};

/// Chosen attributes of a snapshot as a [`Context`], with the way back from indices to names.
#[derive(Clone, Debug)]
pub struct View {
    snapshot: Snapshot,
    keys: Vec<u32>,
    attributes: Vec<Attribute>,
    indices: HashMap<Attribute, usize>,
    context: Context,
}

impl View {
    /// Loads `attributes`. One that the snapshot does not record has an empty column.
    pub fn new<'a>(
        snapshot: &Snapshot,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Result<Self, SnapshotError> {
        let keys: Vec<_> = snapshot.items().iter().collect();
        let mut view = Self {
            snapshot: snapshot.clone(),
            context: Context::new(keys.len()),
            keys,
            attributes: Vec::new(),
            indices: HashMap::new(),
        };
        view.extend(attributes)?;
        Ok(view)
    }

    /// Loads those of `attributes` that are new. Earlier indices stay as they are.
    pub fn extend<'a>(
        &mut self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Result<(), SnapshotError> {
        let mut seen = hashbrown::HashSet::new();
        let new =
            attributes.into_iter().filter(|&a| !self.indices.contains_key(a) && seen.insert(a));
        let new: Vec<_> = new.collect();
        let load = |attribute: &&Attribute| {
            let column = self.snapshot.column(attribute)?;
            let unknown = (!column.no_value.is_empty()).then(|| self.objects(&column.no_value));
            Ok((self.objects(&column.has), unknown))
        };
        let columns = new.par_iter().map(load).collect::<Result<Vec<_>, _>>()?;
        for (attribute, (has, unknown)) in new.into_iter().zip(columns) {
            self.indices.insert(attribute.clone(), self.attributes.len());
            self.attributes.push(attribute.clone());
            self.context.push(has, unknown);
        }
        Ok(())
    }

    /// The positions of the items with these keys.
    fn objects(&self, keys: &RoaringBitmap) -> ObjectSet {
        let mut objects = ObjectSet::empty(self.keys.len());
        let mut at = 0;
        keys.iter().for_each(|key| {
            // Both lists ascend, so the next key is near: gallop to it.
            let rest = &self.keys[at..];
            let mut reach = 1;
            while reach < rest.len() && rest[reach - 1] < key {
                reach *= 2;
            }
            if let Ok(step) = rest[..reach.min(rest.len())].binary_search(&key) {
                objects.insert(at + step);
                at += step + 1;
            }
        });
        objects
    }

    /// The snapshot behind the view.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The loaded attributes as a context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The loaded attributes, by index.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The index of a loaded attribute.
    pub fn index(&self, attribute: &Attribute) -> Option<usize> {
        self.indices.get(attribute).copied()
    }

    /// The indices of those of `attributes` that are loaded.
    pub fn set<'a>(&self, attributes: impl IntoIterator<Item = &'a Attribute>) -> AttributeSet {
        attributes.into_iter().filter_map(|attribute| self.index(attribute)).collect()
    }

    /// The attributes with these indices.
    pub fn names(&self, set: &AttributeSet) -> Vec<Attribute> {
        set.iter().map(|m| self.attributes[m].clone()).collect()
    }

    /// A rule over loaded attributes, by index.
    pub fn implication(&self, rule: &Rule) -> Implication {
        Implication::new(self.set(&rule.premise), self.set(&rule.conclusion))
    }

    /// An implication, by name.
    pub fn rule(&self, implication: &Implication) -> Rule {
        let (premise, conclusion) = (&implication.premise, &implication.conclusion);
        Rule { premise: self.names(premise), conclusion: self.names(conclusion) }
    }

    /// The item at a position of the context.
    pub fn item(&self, object: usize) -> Result<Item, SnapshotError> {
        self.snapshot.item(self.keys[object])
    }

    /// The id of the item at this position, if it is an entity.
    pub fn entity(&self, object: usize) -> Result<Option<ItemId>, SnapshotError> {
        Ok(match self.snapshot.holds_entities() {
            true => Some(ItemId(self.keys[object])),
            false => ItemId::from_id(&self.item(object)?.id),
        })
    }

    /// For each attribute, the others that say more about the same statement, as `P17=Q155` does for `P17`.
    pub fn refinements(&self) -> Vec<Vec<usize>> {
        let mut refinements = vec![Vec::new(); self.attributes.len()];
        for (m, attribute) in self.attributes.iter().enumerate() {
            attribute
                .implied()
                .iter()
                .filter_map(|general| self.index(general))
                .for_each(|general| refinements[general].push(m));
        }
        refinements
    }

    /// The key of the item at this position.
    pub fn key(&self, object: usize) -> u32 {
        self.keys[object]
    }

    /// The keys of the items at these positions.
    pub fn keys(&self, objects: &ObjectSet) -> RoaringBitmap {
        RoaringBitmap::from_sorted_iter(objects.iter().map(|object| self.keys[object]))
            .expect("keys ascend")
    }

    /// The position of the item with this key.
    pub fn object(&self, key: u32) -> Option<usize> {
        self.keys.binary_search(&key).ok()
    }

    /// What is recorded about the item with this key, for the loaded attributes and `others`.
    pub fn row<'a>(
        &self,
        key: u32,
        others: impl Iterator<Item = &'a Attribute>,
    ) -> Result<Row, SnapshotError> {
        let mut row = self.object(key).map_or(Row::default(), |object| Row {
            has: self.names(&self.context.row(object)),
            no_value: self.names(&self.context.unknown_row(object)),
        });
        for attribute in others.filter(|attribute| self.index(attribute).is_none()) {
            row.record(attribute, &self.snapshot.column(attribute)?, key);
        }
        Ok(row)
    }

    /// The rules that hold by the notation or by the scope, whatever the data.
    pub fn given(&self) -> Implications {
        let provenance = self.snapshot.provenance();
        let mut always = provenance.scope.with.clone();
        always.extend(provenance.scope.with.iter().flat_map(Attribute::implied));
        if let [only] = &provenance.scope.any_of[..] {
            always.extend(only.implied().into_iter().chain([only.clone()]));
        }
        if let Some(wikibase) = provenance.wikibase.as_ref() {
            let typed = !provenance.scope.classes.is_empty();
            always.extend(typed.then_some(Attribute::Property(wikibase.instance_of)));
        }
        let notation = self.attributes.iter().enumerate().filter(|_| provenance.wikibase.is_some());
        notation
            .map(|(m, attribute)| Implication::new([m], self.set(&attribute.implied())))
            .chain([Implication::new([], self.set(&always))])
            .filter(|rule| !rule.conclusion.is_empty())
            .collect()
    }
}
