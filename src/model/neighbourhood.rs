//! The statements around some items, which their paths need. A fetch and an import take the same.
//!
//! A hop is held for all of the items or for none, so that no path is ever cut short.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Draft, Hop, ItemId, Pairs, Path, PropertyId};

/// A hop backwards leads through hubs if it finds more than ten statements for each entity that it
/// starts from, and so many more.
const HUB: (usize, usize) = (10, 200);
/// The most statements that one hop of a path may find, if the path was asked for by name.
pub(crate) const LONGEST_HOP: usize = 1_000_000;

/// Which paths a snapshot can follow beyond its items' own statements.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// It has every statement of its source that links two items.
    pub whole: bool,
    /// It has those of the entities that are one hop away: the items' values, and the subjects of
    /// the statements with these properties whose value is one of the items.
    pub neighbours: Option<BTreeSet<PropertyId>>,
    /// It has those of these paths.
    pub paths: BTreeSet<Path>,
}

impl Reach {
    pub(crate) fn covers(&self, path: Path) -> bool {
        let is_near = |incoming: &BTreeSet<_>| {
            (!path.first.is_inverse || incoming.contains(&path.first.property))
                && path.second.is_none_or(|hop| !hop.is_inverse)
        };
        self.whole
            || path.property().is_some()
            || self.paths.contains(&path)
            || self.neighbours.as_ref().is_some_and(is_near)
    }
}

/// The statements that one hop finds from some entities, wanted only if they are `limit` at most.
pub(crate) struct Step {
    pub hop: Hop,
    pub from: Vec<ItemId>,
    pub limit: usize,
}

/// Statements by property.
pub(crate) type Links = BTreeMap<PropertyId, Pairs>;

/// Where statements between items can be looked up.
pub(crate) trait LinkSource {
    type Error;

    /// All statements of these entities, which ascend.
    async fn leaving(&self, entities: &[ItemId]) -> Result<Links, Self::Error>;

    /// The statements of each step. They may end anywhere beyond its limit.
    async fn take(&self, steps: &[Step]) -> Result<Vec<Pairs>, Self::Error>;
}

fn distinct(ids: impl Iterator<Item = ItemId>) -> Vec<ItemId> {
    Vec::from_iter(super::bitmap(ids.map(|id| id.0).collect()).into_iter().map(ItemId))
}

impl Step {
    fn backwards(property: PropertyId, from: Vec<ItemId>) -> Self {
        Self { hop: Hop::forward(property).reversed(), limit: HUB.0 * from.len() + HUB.1, from }
    }
}

impl Draft {
    /// The statements between items that the draft holds.
    pub(crate) fn links(&self) -> impl Iterator<Item = (PropertyId, ItemId, ItemId)> {
        self.statements.iter().flat_map(|(&property, own)| {
            own.best.iter().flatten().filter_map(move |own| Some((property, own.0, own.1?)))
        })
    }

    fn add_links(&mut self, links: impl IntoIterator<Item = (PropertyId, Pairs)>) {
        for (property, pairs) in links {
            self.statements.entry(property).or_default().best.get_or_insert_default().extend(pairs);
        }
    }

    /// Adds the statements of the steps that keep to their limit, and gives those steps' properties.
    async fn add_steps<S: LinkSource>(
        &mut self,
        source: &S,
        steps: Vec<Step>,
    ) -> Result<BTreeSet<PropertyId>, S::Error> {
        let found = steps.iter().zip(source.take(&steps).await?);
        let kept = found.filter(|(step, pairs)| pairs.len() <= step.limit);
        let kept = Links::from_iter(kept.map(|(step, pairs)| (step.hop.property, pairs)));
        let properties = kept.keys().copied().collect();
        self.add_links(kept);
        Ok(properties)
    }

    /// Adds what lies around the items. The draft must hold all of their own statements.
    pub(crate) async fn add_neighbours<S: LinkSource>(
        &mut self,
        source: &S,
    ) -> Result<(), S::Error> {
        let (items, mut known) = (self.items.clone(), self.items.clone());
        let mut new =
            |ids: Vec<ItemId>| Vec::from_iter(ids.into_iter().filter(|id| known.insert(id.0)));
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for (property, _, value) in self.links().filter(|link| items.contains(link.1.0)) {
            values.entry(property).or_default().push(value);
        }
        self.add_links(source.leaving(&new(distinct(values.values().flatten().copied()))).await?);

        // Listing every property that points at the items would read all statements of a hub. A
        // reverse rule has support only if some value points back, so those properties are enough.
        let pointing_back = self.links().filter(|link| items.contains(link.2.0)).map(|link| link.0);
        let step = |property| Step::backwards(property, items.iter().map(ItemId).collect());
        let steps = BTreeSet::from_iter(pointing_back).into_iter().map(step).collect();
        let incoming = self.add_steps(source, steps).await?;
        let subjects =
            self.links().filter(|link| incoming.contains(&link.0) && items.contains(link.2.0));
        let subjects = new(distinct(subjects.map(|link| link.1)));
        self.add_links(source.leaving(&subjects).await?);

        let sharing = values.into_iter().filter_map(|(property, values)| {
            let step = Step::backwards(property, distinct(values.iter().copied()));
            (values.len() <= step.limit).then_some(step)
        });
        for property in self.add_steps(source, sharing.collect()).await? {
            let first = Hop::forward(property);
            self.reach.paths.insert(Path { first, second: Some(first.reversed()) });
        }
        self.reach.neighbours = Some(incoming);
        Ok(())
    }

    /// Adds the statements along `path`, and says whether they were few enough. The draft must hold
    /// the items' own statements of its properties.
    pub(crate) async fn add_path<S: LinkSource>(
        &mut self,
        source: &S,
        path: Path,
    ) -> Result<bool, S::Error> {
        let mut from = self.items.clone();
        for (hop, place) in path.hops().zip(0..) {
            let step = Step { hop, from: from.iter().map(ItemId).collect(), limit: LONGEST_HOP };
            let is_own = place == 0 && !hop.is_inverse;
            if !is_own && self.add_steps(source, vec![step]).await?.is_empty() {
                return Ok(false);
            }
            let links = self.links().filter(|link| link.0 == hop.property);
            let ends = links.map(|link| hop.orient((link.1, link.2)));
            from = ends.filter(|ends| from.contains(ends.0.0)).map(|ends| ends.1.0).collect();
        }
        self.reach.paths.insert(path);
        Ok(true)
    }
}
