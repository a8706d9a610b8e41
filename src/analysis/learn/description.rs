//! What is learnt: a decision tree, as the list of its branches.

use roaring::RoaringBitmap;
use serde::Serialize;

use crate::model::{Attribute, ItemId, Scope, Snapshot, SnapshotError, reachable};

/// Something that an item has or is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// It is an instance of the class or of a subclass.
    Class(ItemId),
    /// It has the attribute.
    Attribute(Attribute),
}

/// One test on the way down a tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Condition {
    /// What is tested.
    #[serde(flatten)]
    pub feature: Feature,
    pub holds: bool,
}

/// The way to one leaf.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// Its tests, from the root.
    pub conditions: Vec<Condition>,
    /// Whether its items are selected.
    pub selects: bool,
    /// The keys of the items that take it.
    pub items: RoaringBitmap,
}

/// A way to select items. Every item takes exactly one of its branches.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub branches: Vec<Branch>,
    /// Its posterior probability among the descriptions that were tried. None for a tree.
    pub probability: Option<f64>,
}

impl Description {
    /// The branches that select.
    pub fn selecting(&self) -> impl Iterator<Item = &Branch> {
        self.branches.iter().filter(|branch| branch.selects)
    }

    /// The keys of the selected items.
    pub fn items(&self) -> RoaringBitmap {
        self.selecting().fold(RoaringBitmap::new(), |all, branch| all | &branch.items)
    }

    /// The branch that decides the item with this key.
    pub fn branch(&self, key: crate::model::ItemKey) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.items.contains(key.0))
    }

    /// The same selection as one scope, if scope options can say it. It includes the scope of `data`
    /// if they can say that too, and the flag tells whether it does.
    pub fn scope(&self, data: &Snapshot) -> Result<Option<(Scope, bool)>, SnapshotError> {
        let [only] = self.selecting().collect::<Vec<_>>()[..] else { return Ok(None) };
        let (mut scope, excluded) = only.scope();
        // On the command line, several classes mean any of them.
        if !excluded.is_empty() || scope.classes.len() > 1 {
            return Ok(None);
        }
        let wider = &data.provenance().scope;
        let classes = match (&wider.classes[..], &scope.classes[..]) {
            ([], own) => Some(own.to_vec()),
            ([given], []) => Some(vec![given.clone()]),
            ([given], [own]) => reachable(&data.hierarchy()?.unwrap_or_default(), given)
                .contains(own[0].0)
                .then(|| vec![own.clone()]),
            _ => None,
        };
        let is_plain = wider.any_of.is_empty() && wider.items.is_none() && wider.pattern.is_none();
        let Some(classes) = classes.filter(|_| is_plain) else { return Ok(Some((scope, false))) };
        scope.with.splice(..0, wider.with.clone());
        scope.without.splice(..0, wider.without.clone());
        Ok(Some((Scope { classes, ..scope }, true)))
    }
}

impl Branch {
    /// Its conditions as a scope, and the classes that it excludes, which no scope can.
    pub fn scope(&self) -> (Scope, Vec<ItemId>) {
        let (mut scope, mut excluded) = (Scope::default(), Vec::new());
        for Condition { feature, holds } in &self.conditions {
            match (feature.clone(), holds) {
                (Feature::Class(class), true) => scope.classes.push(vec![class]),
                (Feature::Class(class), false) => excluded.push(class),
                (Feature::Attribute(attribute), true) => scope.with.push(attribute),
                (Feature::Attribute(attribute), false) => scope.without.push(attribute),
            }
        }
        (scope, excluded)
    }
}
