//! One worklist from both tables: the gaps of items, those of pairs, and the values that people
//! have approved.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::error::Error;
use super::exploration::Exploration;
use super::log::Action;
use super::state::State;
use crate::analysis::{Gap, Reason, Worklist};
use crate::model::{
    AnswerNumber, Attribute, ItemId, ItemKey, Position, PropertyId, Snapshot, Value, View,
};

/// The statements that answers about items have ruled out. Without a value it is all of a property.
struct RuledOut(HashSet<(ItemId, PropertyId, Option<ItemId>)>);

impl RuledOut {
    fn by(items: &State) -> Self {
        let (view, mut cells) = (items.view(), HashSet::new());
        for object in items.known.objects.iter().filter(|object| !object.answers.is_empty()) {
            let Some(item) = object.item().map(|item| ItemId(view.key(item).0)) else { continue };
            for attribute in view.names(&(&object.cells.lacks | &object.cells.excused)) {
                cells.extend(attribute.stated().map(|property| (item, property, attribute.item())));
            }
        }
        Self(cells)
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

impl Exploration {
    /// The latest approved value for each item and property.
    pub fn approvals(&self) -> BTreeMap<(ItemId, PropertyId), (AnswerNumber, Value)> {
        let approval = |entry: &super::log::Entry| match &entry.action {
            Action::Value { item, attribute, value } => {
                Some(((ItemId::from_id(item)?, *attribute), (entry.number, value.clone())))
            }
            _ => None,
        };
        self.in_force().into_iter().filter_map(approval).collect()
    }

    /// Every missing statement of the data at hand, the likeliest first.
    pub fn worklist(&self) -> Result<(View, Worklist), Error> {
        self.worklist_in(self.states())
    }

    /// The same of `items`, which are others of the same scope. Confidences stay those of the data.
    pub fn worklist_of(&self, items: &Snapshot) -> Result<(View, Worklist), Error> {
        let [own, pairs] =
            self.inquiries.each_ref().map(|own| own.on_other_items(self.journal(), items));
        self.worklist_in([&own?, &pairs?])
    }

    fn worklist_in(&self, [items, pairs]: [&State; 2]) -> Result<(View, Worklist), Error> {
        let (mut view, mut worklist) = (items.view().clone(), items.worklist(self.view())?);
        worklist.add_pairs(&mut view, pairs.worklist(self.states()[1].view())?, pairs.view())?;
        self.add_approvals(&mut view, &mut worklist)?;
        if !worklist.values.is_empty() {
            let (ruled_out, mut gaps) = (RuledOut::by(items), std::mem::take(&mut worklist.gaps));
            gaps.retain(|gap| {
                let own = worklist.statement(&view, gap).filter(|_| gap.value.is_some());
                own.is_none_or(|own| !ruled_out.covers(ItemId(view.key(gap.item).0), own.0, &own.1))
            });
            worklist.gaps = gaps;
        }
        worklist.settle(&view);
        worklist.hold(&view, self.view().snapshot(), &BTreeMap::new())?;
        Ok((view, worklist))
    }

    /// An approved value joins the reason of the entry that it fills. It stands without one too.
    fn add_approvals(&self, view: &mut View, worklist: &mut Worklist) -> Result<(), Error> {
        let approvals = self.approvals();
        view.extend(&Vec::from_iter(approvals.keys().map(|own| Attribute::Property(own.1))))?;
        let slot = |gap: &Gap| Some((ItemId(view.key(gap.item).0), gap.lacks(view).stated()?));
        let mut filled = BTreeMap::<_, Vec<Gap>>::new();
        for gap in worklist.gaps.iter().take_while(|_| !approvals.is_empty()) {
            if let Some(slot) = slot(gap).filter(|own| approvals.contains_key(own)) {
                filled.entry(slot).or_default().push(*gap);
            }
        }
        let mut stated = BTreeMap::new();
        for (&(item, property), (number, value)) in &approvals {
            let Some(position) = view.position(ItemKey(item.0)) else { continue };
            if let std::collections::btree_map::Entry::Vacant(slot) = stated.entry(property) {
                slot.insert(view.snapshot().statements(property)?.values());
            }
            let entries = filled.remove(&(item, property)).unwrap_or_default();
            let is_listed = |gap| worklist.statement(view, gap).is_some_and(|own| own.1 == *value);
            if stated[&property].binary_search(&(item, value.clone())).is_ok()
                || entries.iter().any(is_listed)
            {
                continue;
            }
            let chain = entries.first().map(|gap| worklist.reason(gap).chain.clone());
            let attribute = view.require(&Attribute::Property(property))?;
            worklist.push(Gap::new(position, attribute, worklist.reasons.len()), value.clone());
            let approved = Some(*number);
            worklist.reasons.push(Reason {
                chain: chain.unwrap_or_default(),
                confidence: 1.0,
                held: None,
                approved,
            });
        }
        Ok(())
    }
}
