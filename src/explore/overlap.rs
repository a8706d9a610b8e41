//! Where the table of items and the table of pairs speak about the same statement.

use hashbrown::HashSet;

use super::state::{State, Who};
use crate::analysis::{Gap, Worklist};
use crate::model::{ItemId, ItemKey, Position, PropertyId, Value, View};

/// The statements that answers about items have ruled out. Without a value it is all of a property.
pub(super) struct RuledOut(HashSet<(ItemId, PropertyId, Option<ItemId>)>);

impl RuledOut {
    pub fn by(items: &State) -> Self {
        let (view, mut cells) = (items.view(), HashSet::new());
        for object in items.known.objects.iter().filter(|object| !object.answers.is_empty()) {
            let item = match &object.who {
                Who::Item(item) => ItemId(view.key(*item).0),
                Who::Named(name) if let Some(item) = ItemId::from_id(name) => item,
                _ => continue,
            };
            for attribute in view.names(&(&object.cells.lacks | &object.cells.excused)) {
                cells.extend(attribute.stated().map(|property| (item, property, attribute.item())));
            }
        }
        Self(cells)
    }

    /// Whether it rules out an entry that has a value of its own.
    pub fn has(&self, view: &View, worklist: &Worklist, gap: &Gap) -> bool {
        let is_covered =
            |(property, value)| self.covers(ItemId(view.key(gap.item).0), property, &value);
        !self.0.is_empty()
            && gap.value.is_some()
            && worklist.statement(view, gap).is_some_and(is_covered)
    }

    fn covers(&self, item: ItemId, property: PropertyId, value: &Value) -> bool {
        [None, value.item()].into_iter().any(|value| self.0.contains(&(item, property, value)))
    }
}

/// The number of statements that the accepted rules find missing. One that both tables find counts once.
pub fn count_missing([items, pairs]: [&State; 2]) -> usize {
    let (mut count, mut ruled_out, view) = (items.missing(), None, items.view());
    for (m, attribute) in pairs.view().attributes().iter().enumerate() {
        let Some((entries, property)) = pairs.derived(m).zip(attribute.stated()) else { continue };
        let ruled_out = ruled_out.get_or_insert_with(|| RuledOut::by(items));
        let same = view.matching(|own| own.stated() == Some(property));
        let mut same = Vec::from_iter(
            same.iter().filter_map(|m| Some((view.attributes()[m].item(), items.derived(m)?))),
        );
        count += entries.len();
        if same.is_empty() && ruled_out.0.iter().all(|own| own.1 != property) {
            continue;
        }
        for key in entries.iter().map(|pair| pairs.view().key(Position::new(pair))) {
            let Some((item, value)) = pairs.view().snapshot().pair(key) else { continue };
            let Some(place) = view.position(ItemKey(item.0)).map(Position::index) else { continue };
            if ruled_out.covers(item, property, &value) {
                count -= 1;
                continue;
            }
            // An entry without a value was counted only if the item had none with one.
            let has_constant = same.iter().any(|own| own.0.is_some() && own.1.contains(place));
            for (constant, gaps) in same.iter_mut().filter(|own| own.1.contains(place)) {
                count -=
                    usize::from(constant.map_or(!has_constant, |own| value.item() == Some(own)));
                if constant.is_none() {
                    gaps.remove(place);
                }
            }
        }
    }
    count
}
