//! Some attributes of a snapshot, loaded as a formal context.

use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::{
    Attribute, Item, ItemId, ItemKey, LookupError, Position, Row, Rule, Snapshot, SnapshotError,
};
use crate::fca::{AttributeSet, Context, Implication, Implications, ObjectSet};

/// An attribute has no index in a view. Leaving it out would change the rule that names it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not among the attributes that are looked at")]
pub struct NotLoaded(pub Attribute);

/// Chosen attributes of a snapshot as a [`Context`], with the way back from indices to names.
/// Clones share their columns.
#[derive(Clone, Debug)]
pub struct View {
    snapshot: Snapshot,
    keys: Arc<Vec<u32>>,
    attributes: Vec<Attribute>,
    indices: HashMap<Attribute, usize>,
    context: Arc<Context>,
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
            context: Context::new(keys.len()).into(),
            keys: keys.into(),
            attributes: Vec::new(),
            indices: HashMap::new(),
        };
        view.extend(attributes)?;
        Ok(view)
    }

    /// A view of just the attributes of `rule`, on the table that it is about, and the rule in it.
    pub fn of_rule(data: &Snapshot, rule: &Rule) -> Result<(Self, Implication), SnapshotError> {
        let view = Self::new(&data.table_for(rule.attributes())?, rule.attributes())?;
        let own =
            Implication::new(view.matching(|a| rule.premise.contains(a)), view.matching(|_| true));
        Ok((view, own))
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
            Arc::make_mut(&mut self.context).push(has, unknown);
        }
        Ok(())
    }

    /// The positions of the items with these keys.
    pub(crate) fn objects(&self, keys: &RoaringBitmap) -> ObjectSet {
        let mut objects = ObjectSet::empty(self.keys.len());
        super::places_in(&self.keys, keys, |place| objects.insert(place));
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

    pub(crate) fn shared_context(&self) -> Arc<Context> {
        self.context.clone()
    }

    /// The loaded attributes, by index.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The index of a loaded attribute.
    pub fn index(&self, attribute: &Attribute) -> Option<usize> {
        self.indices.get(attribute).copied()
    }

    /// The index of an attribute that must be loaded.
    pub fn require(&self, attribute: &Attribute) -> Result<usize, NotLoaded> {
        self.index(attribute).ok_or_else(|| NotLoaded(attribute.clone()))
    }

    /// The indices of `attributes`, which must all be loaded.
    pub fn set<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Result<AttributeSet, NotLoaded> {
        attributes.into_iter().map(|attribute| self.require(attribute)).collect()
    }

    pub(crate) fn matching(&self, test: impl Fn(&Attribute) -> bool) -> AttributeSet {
        (0..self.attributes.len()).filter(|&m| test(&self.attributes[m])).collect()
    }

    /// As in the snapshot, but an attribute that only the view has is found too.
    pub(crate) fn find_attribute(&self, name: &str) -> Result<Attribute, LookupError> {
        let (exact, wanted) = (Attribute::from_id(name.trim()), name.trim().to_lowercase());
        let loosely =
            || self.attributes.iter().find(|own| own.to_string().to_lowercase() == wanted).cloned();
        match self.index(&exact) {
            Some(_) => Ok(exact),
            None => self.snapshot.find_attribute(name).or_else(|error| loosely().ok_or(error)),
        }
    }

    pub(crate) fn find_rule(&self, text: &str) -> Result<Rule, LookupError> {
        Rule::parse(text, |name| self.find_attribute(name))
    }

    /// The indices of those of `attributes` that are loaded. It suits a filter, and never a rule.
    pub(crate) fn loaded<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> AttributeSet {
        attributes.into_iter().filter_map(|attribute| self.index(attribute)).collect()
    }

    /// The attributes with these indices.
    pub fn names(&self, set: &AttributeSet) -> Vec<Attribute> {
        set.iter().map(|m| self.attributes[m].clone()).collect()
    }

    /// A rule over loaded attributes, by index.
    pub fn implication(&self, rule: &Rule) -> Result<Implication, NotLoaded> {
        Ok(Implication::new(self.set(&rule.premise)?, self.set(&rule.conclusion)?))
    }

    /// An implication, by name.
    pub fn rule(&self, implication: &Implication) -> Rule {
        let (premise, conclusion) = (&implication.premise, &implication.conclusion);
        Rule { premise: self.names(premise), conclusion: self.names(conclusion) }
    }

    /// The item at a position of the context.
    pub fn item(&self, item: Position) -> Result<Item, SnapshotError> {
        self.snapshot.item(self.key(item))
    }

    /// The id of the item at this position, if it is an entity.
    pub fn entity(&self, item: Position) -> Result<Option<ItemId>, SnapshotError> {
        Ok(match self.snapshot.holds_entities() {
            true => Some(ItemId(self.key(item).0)),
            false => ItemId::from_id(&self.item(item)?.id),
        })
    }

    /// For each attribute, the others that say more about the same statement, as `P17=Q155` does for `P17`.
    pub fn refinements(&self) -> Vec<Vec<usize>> {
        let mut refinements = vec![Vec::new(); self.attributes.len()];
        for (specific, general) in self.snapshot.refinements(&self.attributes) {
            refinements[general].push(specific);
        }
        refinements
    }

    /// The key of the item at this position.
    pub fn key(&self, item: Position) -> ItemKey {
        ItemKey(self.keys[item.index()])
    }

    /// The keys of the items at these positions.
    pub fn keys(&self, objects: &ObjectSet) -> RoaringBitmap {
        RoaringBitmap::from_sorted_iter(objects.iter().map(|object| self.keys[object]))
            .expect("keys ascend")
    }

    /// The position of the item with this key.
    pub fn position(&self, key: ItemKey) -> Option<Position> {
        self.keys.binary_search(&key.0).ok().map(Position::new)
    }

    /// The position of the item with exactly this id or name.
    pub fn find(&self, id: &str) -> Result<Option<Position>, SnapshotError> {
        Ok(self.snapshot.key(id)?.and_then(|key| self.position(key)))
    }

    /// What is recorded about the item with this key, for the loaded attributes and `others`.
    pub fn row<'a>(
        &self,
        key: ItemKey,
        others: impl Iterator<Item = &'a Attribute>,
    ) -> Result<Row, SnapshotError> {
        let mut row = self
            .snapshot
            .row_among(key, others.filter(|attribute| self.index(attribute).is_none()))?;
        if let Some(item) = self.position(key) {
            row.has.splice(..0, self.names(&self.context.row(item.index())));
            row.no_value.splice(..0, self.names(&self.context.unknown_row(item.index())));
        }
        Ok(row)
    }

    /// The rules that hold by the notation or by the scope, whatever the data.
    pub fn given(&self) -> Implications {
        self.snapshot.given(&self.attributes)
    }
}
