//! Worklist entries that would contradict their item. They are things to check, and never edits.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use roaring::RoaringBitmap;

use super::worklist::{Held, Reason, Worklist};
use crate::model::{
    Attribute, ItemId, ItemKey, Position, PropertyId, Snapshot, SnapshotError, Statements, Value,
    View, starting_at,
};

/// A property counts as single-valued if this share of the items that have it have one value.
const NEARLY_ALL: f64 = 0.9;

/// Whether a second value would be suspect. It is, unless `data` shows that several are usual.
fn is_single_valued(data: &Snapshot, property: PropertyId) -> Result<bool, SnapshotError> {
    let mut values = data.statements(property)?.values();
    values.retain(|own| data.items().contains(own.0.0));
    let items = values.chunk_by(|a, b| a.0 == b.0);
    let single = items.clone().filter(|values| values.len() == 1).count();
    Ok(single as f64 >= NEARLY_ALL * items.count() as f64
        || data.constraint_kinds(property).is_some_and(|kinds| kinds.is_single_valued()))
}

/// What stands against adding one property to items.
struct Obstacles {
    is_single_valued: bool,
    /// The keys of the items that have some value for it.
    holders: RoaringBitmap,
    deprecated: HashSet<(ItemId, Value)>,
    /// The values that an endpoint shows now, in order.
    live: Vec<(ItemId, Value)>,
    /// The items for which it shows "no value", or an unknown one.
    without_value: HashSet<ItemId>,
}

impl Obstacles {
    fn new(
        view: &View,
        data: &Snapshot,
        property: PropertyId,
        live: Option<&Statements>,
    ) -> Result<Self, SnapshotError> {
        let (snapshot, plain) = (view.snapshot(), Attribute::plain(property));
        let mut holders = snapshot.column(&plain)?.has;
        // An item list may give values without their plain property.
        for value in snapshot.attributes().filter(|_| !snapshot.records(&plain)) {
            if value.statement().is_some_and(|own| own.0 == property) {
                holders |= snapshot.column(value)?.has;
            }
        }
        let recorded = snapshot.statements(property)?;
        let deprecated = [&*recorded].into_iter().chain(live).flat_map(|own| &own.deprecated);
        let best = live.into_iter().flat_map(|own| &own.best).flatten();
        Ok(Self {
            is_single_valued: is_single_valued(data, property)?,
            holders,
            deprecated: deprecated.flat_map(|own| own.iter()).collect(),
            live: live.map(Statements::values).unwrap_or_default(),
            without_value: best.filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect(),
        })
    }

    fn against(&self, key: ItemKey, item: ItemId, value: Value) -> Option<Held> {
        let has_other = self.holders.contains(key.0)
            || starting_at(&self.live, item).iter().any(|own| own.1 != value);
        let is_taken = self.is_single_valued && has_other || self.without_value.contains(&item);
        let is_deprecated = self.deprecated.contains(&(item, value));
        is_deprecated.then_some(Held::Deprecated).or(is_taken.then_some(Held::OtherValue))
    }
}

impl Worklist {
    /// Holds the entries that their item contradicts, and those that were derived through such an
    /// entry, and moves them to the end. `data` says which properties are single-valued, and
    /// `live` what an endpoint says about the items now.
    pub fn hold(
        &mut self,
        view: &View,
        data: &Snapshot,
        live: &BTreeMap<PropertyId, Statements>,
    ) -> Result<(), SnapshotError> {
        let (mut obstacles, mut slots) = (HashMap::new(), HashMap::<_, u32>::new());
        for gap in &self.gaps {
            let Some((property, _)) = self.statement(view, gap) else { continue };
            *slots.entry((gap.item, property)).or_default() += 1;
            if !obstacles.contains_key(&property) {
                obstacles
                    .insert(property, Obstacles::new(view, data, property, live.get(&property))?);
            }
        }
        let mut held = HashMap::<(Position, PropertyId, Value), Held>::new();
        for gap in self.gaps.iter().filter(|_| !obstacles.is_empty()) {
            let Some((property, value)) = self.statement(view, gap) else { continue };
            let (own, Some(item)) = (&obstacles[&property], view.entity(gap.item)?) else {
                continue;
            };
            // Two rules may each give a value where there is room for one.
            let has_rival = own.is_single_valued && slots[&(gap.item, property)] > 1;
            let cause = own.against(view.key(gap.item), item, value.clone());
            let cause = cause.or(has_rival.then_some(Held::OtherValue));
            held.extend(cause.map(|cause| ((gap.item, property, value), cause)));
        }
        if held.is_empty() {
            return Ok(());
        }
        let mut split = HashMap::new();
        for place in 0..self.gaps.len() {
            let gap = self.gaps[place];
            let (own, reason) = (self.statement(view, &gap), self.reason(&gap));
            let statement = |attribute: &Attribute| match attribute.path() {
                Some(path) => Some((path.property()?, own.as_ref()?.1.clone())),
                None => {
                    attribute.statement().map(|(property, value)| (property, Value::Item(value)))
                }
            };
            let premises = reason.chain.iter().flat_map(|step| &step.rule.premise);
            let mut involved = own.clone().into_iter().chain(premises.filter_map(statement));
            if let Some(cause) =
                involved.find_map(|own| held.get(&(gap.item, own.0, own.1)).copied())
            {
                self.gaps[place].reason = *split.entry((gap.reason, cause)).or_insert_with(|| {
                    self.reasons.push(Reason { held: Some(cause), ..self.reason(&gap).clone() });
                    self.reasons.len() as u32 - 1
                });
            }
        }
        self.gaps.sort_by_key(|gap| self.reasons[gap.reason as usize].progress());
        Ok(())
    }
}
