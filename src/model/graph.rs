//! The statements of a snapshot, and the attributes and paths that follow from them.

use std::sync::Arc;

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::neighbourhood::{LinkSource, Links, Step};
use super::{
    Attribute, Column, Hop, ItemId, Pairs, Path, PropertyId, Reach, Snapshot, SnapshotError,
    Statements, Value, bitmap,
};

/// Pairs of a start and an end, in order.
pub(super) type Ends = Vec<(ItemId, ItemId)>;

/// The pairs that start at `from`.
pub(crate) fn starting_at<T>(pairs: &[(ItemId, T)], from: ItemId) -> &[(ItemId, T)] {
    let rest = &pairs[pairs.partition_point(|pair| pair.0 < from)..];
    &rest[..rest.partition_point(|pair| pair.0 == from)]
}

impl Snapshot {
    /// Which paths it can follow.
    pub fn reach(&self) -> &Reach {
        &self.file.header.reach
    }

    /// Whether it holds the values of all statements of its items.
    pub fn holds_values(&self) -> bool {
        self.holds_entities() && self.properties().all(|own| self.holds_links(own))
    }

    /// Whether it holds what lies around its items too, so that rules about values can be found.
    pub fn holds_neighbours(&self) -> bool {
        self.reach().whole || self.reach().neighbours.is_some()
    }

    /// Whether its items are all those of a whole graph.
    pub fn holds_graph(&self) -> bool {
        let provenance = self.provenance();
        self.reach().whole && provenance.scope.is_everything() && provenance.is_whole()
    }

    fn holds_links(&self, property: PropertyId) -> bool {
        self.file.header.statements.get(&property).is_some_and(|own| own.best.is_some())
    }

    pub(crate) fn holds_literals(&self, property: PropertyId) -> bool {
        self.file.header.statements.get(&property).is_some_and(|own| own.literals.is_some())
    }

    /// Whether the data shows that the values of `property` are not items.
    pub(crate) fn takes_literals(&self, property: PropertyId) -> bool {
        let is_had =
            || self.column(&Attribute::plain(property)).is_ok_and(|own| !own.has.is_empty());
        self.statements(property).is_ok_and(|own| {
            let has_others = || own.best.is_some() && is_had();
            own.links().next().is_none()
                && own.literals.as_ref().map_or_else(has_others, |own| !own.is_empty())
        })
    }

    /// The plain properties among its attributes.
    pub fn properties(&self) -> impl Iterator<Item = PropertyId> {
        self.attributes().filter_map(Attribute::property)
    }

    /// The properties of which it holds statements, its neighbours' included.
    pub(crate) fn stated_properties(&self) -> impl Iterator<Item = PropertyId> {
        self.file.header.statements.keys().copied()
    }

    /// All that its file holds of `property`, whether or not the subjects are among its items.
    pub fn statements(&self, property: PropertyId) -> Result<Arc<Statements>, SnapshotError> {
        let Some(entry) = self.file.header.statements.get(&property) else {
            return Ok(Arc::default());
        };
        let read = entry
            .read
            .get_or_init(|| entry.statements(&self.file.bytes, |_| true).ok().map(Arc::new));
        read.clone().ok_or(SnapshotError::Damaged)
    }

    /// Whether it holds every statement along `path`, for each of its items.
    pub fn holds_path(&self, path: Path) -> bool {
        match path.property() {
            Some(own) => {
                self.holds_literals(own) || self.holds_links(own) && !self.takes_literals(own)
            }
            None => {
                let is_link = |own| self.holds_links(own) && !self.takes_literals(own);
                self.reach().covers(path) && path.hops().all(|hop| is_link(hop.property))
            }
        }
    }

    /// Whether its statements tell which items have `attribute`.
    pub(super) fn can_derive(&self, attribute: &Attribute) -> bool {
        match attribute {
            Attribute::Value(property, _) => self.holds_links(*property),
            Attribute::Incoming(own) => self.holds_path(Hop::forward(*own).reversed().into()),
            Attribute::Range(range) => self.holds_literals(range.property),
            Attribute::Path(path) => self.holds_path(*path),
            _ => false,
        }
    }

    /// The items that have `attribute` by their statements. Only a pair can have a path.
    pub(super) fn derive(&self, attribute: &Attribute) -> Result<Column, SnapshotError> {
        let Some(&property) = attribute.properties().first().filter(|_| self.can_derive(attribute))
        else {
            return Ok(Column::default());
        };
        let (statements, mut has, mut unknown) =
            (self.statements(property)?, Vec::new(), Vec::new());
        match attribute {
            Attribute::Value(_, value) => {
                has.extend(statements.links().filter(|own| own.1 == *value).map(|own| own.0.0))
            }
            Attribute::Incoming(_) => {
                has.extend(statements.links().filter(|own| own.0 != own.1).map(|own| own.1.0))
            }
            Attribute::Range(range) => {
                for (item, value) in statements.literals.iter().flat_map(|own| own.iter()) {
                    match range.contains(&value) {
                        Some(is_inside) => has.extend(is_inside.then_some(item.0)),
                        None => unknown.push(item.0),
                    }
                }
            }
            _ => {}
        }
        let [has, unknown] = [has, unknown].map(|keys| bitmap(keys) & self.items());
        Ok(Column { no_value: unknown - &has, has })
    }

    /// The values of one item, as far as they are held. It reads every statement.
    pub(crate) fn values_of(
        &self,
        item: ItemId,
    ) -> Result<Vec<(PropertyId, Value)>, SnapshotError> {
        let mut values = Vec::new();
        for property in self.stated_properties() {
            let own = self.statements(property)?.values_of(&[item]);
            values.extend(own.into_iter().map(|own| (property, own.1)));
        }
        Ok(values)
    }

    /// Every pair of entities that `hop` connects.
    pub(crate) fn along(&self, hop: Hop) -> Result<Ends, SnapshotError> {
        let mut ends =
            Vec::from_iter(self.statements(hop.property)?.links().map(|own| hop.orient(own)));
        ends.sort_unstable();
        Ok(ends)
    }
}

impl LinkSource for Snapshot {
    type Error = SnapshotError;

    async fn leaving(&self, entities: &[ItemId]) -> Result<Links, SnapshotError> {
        let from = RoaringBitmap::from_iter(entities.iter().map(|id| id.0));
        let leaving = |property| Ok((property, self.links_from(Hop::forward(property), &from)?));
        let links = Vec::from_iter(self.stated_properties()).into_par_iter().map(leaving);
        links.filter(|own| !own.as_ref().is_ok_and(|own| own.1.is_empty())).collect()
    }

    async fn take(&self, steps: &[Step]) -> Result<Vec<Pairs>, SnapshotError> {
        let take = |Step { hop, from, .. }: &Step| {
            self.links_from(*hop, &from.iter().map(|id| id.0).collect())
        };
        steps.par_iter().map(take).collect()
    }
}

impl Snapshot {
    /// The statements that `hop` follows from these entities. All of Wikidata's would not fit in
    /// memory, so the others are not kept.
    fn links_from(&self, hop: Hop, from: &RoaringBitmap) -> Result<Pairs, SnapshotError> {
        let Some(section) = self.file.header.statements.get(&hop.property).and_then(|own| own.best)
        else {
            return Ok(Pairs::new());
        };
        let starts_there = |&(item, value): &(ItemId, Option<ItemId>)| {
            value.is_some_and(|value| from.contains(hop.orient((item, value)).0.0))
        };
        section.pairs(&self.file.bytes, starts_there)
    }
}
