//! Worklist entries that would contradict their item. They are things to check, and never edits.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use roaring::RoaringBitmap;

use super::worklist::{Held, Reason, Worklist};
use crate::model::{
    Attribute, ItemId, ItemKey, Position, PropertyId, Snapshot, SnapshotError, Statements, View,
};

/// A property counts as single-valued if this share of the items that have it have one value.
const NEARLY_ALL: f64 = 0.9;

/// Whether a second value would be suspect. It is, unless `data` shows that several are usual.
fn is_single_valued(data: &Snapshot, property: PropertyId) -> Result<bool, SnapshotError> {
    let Some(best) = data.statements(property)?.best else { return Ok(true) };
    let items = best.chunk_by(|a, b| a.0 == b.0);
    let single = items.clone().filter(|values| values.len() == 1).count();
    Ok(single as f64 >= NEARLY_ALL * items.count() as f64
        || data.constraint_kinds(property).is_some_and(|kinds| kinds.is_single_valued()))
}

/// What stands against adding one property to items.
struct Obstacles<'a> {
    is_single_valued: bool,
    /// The keys of the items that have some value for it.
    holders: RoaringBitmap,
    recorded: Statements,
    live: Option<&'a Statements>,
}

impl Obstacles<'_> {
    fn against(&self, key: ItemKey, item: ItemId, value: ItemId) -> Option<Held> {
        let sources = || [&self.recorded].into_iter().chain(self.live);
        let mut deprecated = sources().flat_map(|own| &own.deprecated);
        let mut best = sources().flat_map(|own| &own.best).flat_map(|pairs| {
            pairs[pairs.partition_point(|pair| pair.0 < item)..]
                .iter()
                .take_while(|pair| pair.0 == item)
        });
        if deprecated.any(|pairs| pairs.binary_search(&(item, Some(value))).is_ok()) {
            return Some(Held::Deprecated);
        }
        let has_other = self.holders.contains(key.0) || best.any(|pair| pair.1 != Some(value));
        (self.is_single_valued && has_other).then_some(Held::OtherValue)
    }
}

impl Worklist {
    /// The items to which entries would add a value, by property.
    pub fn edits(&self, view: &View) -> Result<BTreeMap<PropertyId, Vec<ItemId>>, SnapshotError> {
        let mut edits = BTreeMap::<_, Vec<_>>::new();
        for gap in self.gaps.iter().filter(|gap| self.reason(gap).held.is_none()) {
            if let Some((property, _)) = gap.lacks(view).statement() {
                edits.entry(property).or_default().extend(view.entity(gap.item)?);
            }
        }
        for items in edits.values_mut() {
            items.sort_unstable();
            items.dedup();
        }
        Ok(edits)
    }

    /// Holds the entries that their item contradicts, and those that were derived through such an
    /// entry, and moves them to the end. `data` says which properties are single-valued, and
    /// `live` what an endpoint says about the items now.
    pub fn hold(
        &mut self,
        view: &View,
        data: &Snapshot,
        live: &BTreeMap<PropertyId, Statements>,
    ) -> Result<(), SnapshotError> {
        let snapshot = view.snapshot();
        let mut obstacles = HashMap::new();
        for property in self.edits(view)?.into_keys() {
            let mut holders = snapshot.column(&Attribute::Property(property))?.has;
            // An item list may give values without their plain property.
            for value in
                snapshot.attributes().filter(|_| !snapshot.records(&Attribute::Property(property)))
            {
                if value.statement().is_some_and(|own| own.0 == property) {
                    holders |= snapshot.column(value)?.has;
                }
            }
            let (is_single_valued, recorded) =
                (is_single_valued(data, property)?, snapshot.statements(property)?);
            obstacles.insert(
                property,
                Obstacles { is_single_valued, holders, recorded, live: live.get(&property) },
            );
        }
        let statement = |attribute: u32| view.attributes()[attribute as usize].statement();
        let (mut seen, mut rivalled) = (HashSet::new(), HashSet::new());
        for gap in self.gaps.iter().filter(|_| !obstacles.is_empty()) {
            let slot = statement(gap.attribute).map(|(property, _)| (gap.item, property));
            rivalled.extend(slot.filter(|&slot| !seen.insert(slot)));
        }
        let mut held = HashMap::<(Position, usize), Held>::new();
        for gap in self.gaps.iter().filter(|_| !obstacles.is_empty()) {
            let Some((property, value)) = statement(gap.attribute) else { continue };
            let (Some(own), Some(item)) = (obstacles.get(&property), view.entity(gap.item)?) else {
                continue;
            };
            // Two rules may each give a value where there is room for one.
            let has_rival = own.is_single_valued && rivalled.contains(&(gap.item, property));
            let cause = own
                .against(view.key(gap.item), item, value)
                .or(has_rival.then_some(Held::OtherValue));
            held.extend(cause.map(|cause| ((gap.item, gap.attribute as usize), cause)));
        }
        if held.is_empty() {
            return Ok(());
        }
        let mut split = HashMap::new();
        for gap in &mut self.gaps {
            let reason = &self.reasons[gap.reason as usize];
            let premises = reason.chain.iter().flat_map(|step| &step.rule.premise);
            let mut involved =
                [gap.attribute as usize].into_iter().chain(premises.filter_map(|a| view.index(a)));
            let cause = involved.find_map(|attribute| held.get(&(gap.item, attribute)).copied());
            if let Some(cause) = cause {
                gap.reason = *split.entry((gap.reason, cause)).or_insert_with(|| {
                    self.reasons.push(Reason {
                        held: Some(cause),
                        ..self.reasons[gap.reason as usize].clone()
                    });
                    self.reasons.len() as u32 - 1
                });
            }
        }
        self.gaps.sort_by_key(|gap| self.reasons[gap.reason as usize].held);
        Ok(())
    }
}
