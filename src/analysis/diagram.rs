//! A concept lattice with the names of its attributes and objects.

use super::Example;
use crate::fca::{AttributeSet, Budget, Context, Cut, Implication, Lattice, Stopped};
use crate::model::{Item, Position, SnapshotError, View};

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
pub struct Diagram {
    /// The attributes and items.
    pub view: View,
    /// What stands in for the view's own cells.
    pub established: Option<Established>,
    pub lattice: Lattice,
}

impl Diagram {
    /// Finds the concepts that `cut` keeps.
    pub fn new(
        view: View,
        established: Option<Established>,
        cut: Cut,
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        let context = established.as_ref().map_or(view.context(), |own| &own.context);
        Ok(Self { lattice: Lattice::new(context, cut, budget)?, view, established })
    }

    /// The object at a position of the context.
    pub fn item(&self, object: usize) -> Result<Item, SnapshotError> {
        item(&self.view, self.established.as_ref(), object)
    }
}

fn item(view: &View, own: Option<&Established>, object: usize) -> Result<Item, SnapshotError> {
    match (object.checked_sub(view.context().objects()), own) {
        (Some(further), Some(own)) => Ok(own.others[further].clone()),
        _ => view.item(Position::new(object)),
    }
}

/// What lies behind one concept.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// How many objects it has.
    pub support: usize,
    /// The first of them. Each lacks the part of the intent that is established but not recorded.
    pub examples: Vec<Example>,
    /// The rules without exception among its attributes, each with a premise that is minimal.
    pub rules: Vec<Implication>,
    /// The other attributes, with how many of its objects have each, the most frequent first.
    pub further: Vec<(usize, usize)>,
}

impl Node {
    /// Looks at the concept with this intent, and at up to `limit` objects and rules.
    pub fn new(
        view: &View,
        established: Option<&Established>,
        intent: &AttributeSet,
        limit: usize,
    ) -> Result<Self, SnapshotError> {
        let context = established.map_or(view.context(), |own| &own.context);
        let objects = context.extent(intent);
        let example = |object| {
            let is_recorded = object < view.context().objects();
            let lacks = if is_recorded { intent - &view.context().row(object) } else { [].into() };
            Ok(Example { item: item(view, established, object)?, lacks: view.names(&lacks) })
        };
        let rule = |m| {
            let holds =
                |premise: &AttributeSet| context.extent(premise).is_subset(context.column(m));
            let shorter = |premise: AttributeSet, other| {
                Some(premise.without(other)).filter(holds).unwrap_or(premise)
            };
            let premise =
                Some(intent.without(m)).filter(|premise| !objects.is_empty() && holds(premise))?;
            Some(Implication::new(intent.iter().fold(premise, shorter), [m]))
        };
        let shared = |m| (m, objects.count_shared(&[context.column(m)], None));
        let mut further: Vec<_> = (0..context.attributes())
            .map(shared)
            .filter(|&(m, count)| count > 0 && !intent.contains(m))
            .collect();
        further.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Ok(Self {
            support: objects.len(),
            examples: objects.iter().take(limit).map(example).collect::<Result<_, _>>()?,
            rules: intent.iter().filter_map(rule).take(limit).collect(),
            further,
        })
    }
}
