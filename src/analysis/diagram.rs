//! A concept lattice with the names of its attributes and objects.

use super::Example;
use crate::fca::{AttributeSet, Budget, Context, Cut, Lattice, Stopped};
use crate::model::{Item, SnapshotError, View};

/// A view's items and some further objects, with cells that may differ from those recorded.
#[derive(Clone, Debug)]
pub struct Established {
    /// The view's items, followed by `others`.
    pub context: Context,
    /// The objects that are not in the view.
    pub others: Vec<Item>,
}

/// The concept lattice of a view, or of what an expert has established about it.
#[derive(Clone, Debug)]
pub struct Diagram<'a> {
    /// The attributes and items.
    pub view: &'a View,
    /// What stands in for the view's own cells.
    pub established: Option<Established>,
    /// The concepts.
    pub lattice: Lattice,
}

impl<'a> Diagram<'a> {
    /// Finds the concepts that `cut` keeps.
    pub fn new(
        view: &'a View,
        established: Option<Established>,
        cut: Cut,
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        let context = established.as_ref().map_or(view.context(), |own| &own.context);
        Ok(Self { lattice: Lattice::new(context, cut, budget)?, view, established })
    }

    /// The object at a position of the context.
    pub fn item(&self, object: usize) -> Result<Item, SnapshotError> {
        item(self.view, self.established.as_ref(), object)
    }
}

fn item(view: &View, own: Option<&Established>, object: usize) -> Result<Item, SnapshotError> {
    match (object.checked_sub(view.context().objects()), own) {
        (Some(further), Some(own)) => Ok(own.others[further].clone()),
        _ => view.item(object),
    }
}

/// How many objects have `intent`, and the first `limit` of them, each with the part of it that is
/// established but not recorded.
pub fn extent(
    view: &View,
    established: Option<&Established>,
    intent: &AttributeSet,
    limit: usize,
) -> Result<(usize, Vec<Example>), SnapshotError> {
    let objects = established.map_or(view.context(), |own| &own.context).extent(intent);
    let example = |object| {
        let is_recorded = object < view.context().objects();
        let lacks = if is_recorded { intent - &view.context().row(object) } else { [].into() };
        Ok(Example { item: item(view, established, object)?, lacks: view.names(&lacks) })
    };
    Ok((objects.len(), objects.iter().take(limit).map(example).collect::<Result<_, _>>()?))
}
