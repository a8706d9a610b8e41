//! Bringing a worklist up to date with the answers about single items, without making it anew.

use std::collections::BTreeMap;

use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Entry};
use super::marks::{Lack, Mark, approvals, entries_of, marks};
use super::overlap::RuledOut;
use crate::analysis::{Gap, Progress, Reason, Worklist};
use crate::fca::ObjectSet;
use crate::model::{AnswerNumber, Attribute, Item, ItemId, Position, View};

/// For each item that an answer names, the places of its entries.
type Places = BTreeMap<Position, Vec<usize>>;

fn takes_entries_away(entry: &Entry) -> bool {
    matches!(entry.action, Action::Exception { .. } | Action::Wrong { .. })
}

impl Exploration {
    /// The answers that a worklist rests on which was derived after `count` of them. While they
    /// stay the same, [`Self::follow`] can keep it up to date.
    pub fn foundation(&self, count: usize) -> Vec<AnswerNumber> {
        let matters = |entry: &&Entry| {
            matches!(entry.action, Action::Accept { .. })
                || entry.number.0 <= count && takes_entries_away(entry)
        };
        self.in_force().into_iter().filter(matters).map(|entry| entry.number).collect()
    }

    /// Adds the approvals and marks to a worklist that was derived after `count` answers, and
    /// removes what later answers have excused. Returns false if one of those changes a reason or
    /// uncovers an entry, so that the worklist has to be derived again.
    pub fn follow(
        &self,
        view: &mut View,
        worklist: &mut Worklist,
        count: usize,
    ) -> Result<bool, Error> {
        let (in_force, mut named) = (self.in_force(), ObjectSet::empty(view.context().objects()));
        for name in in_force.iter().filter_map(|entry| entry.action.item()) {
            view.find(Item::split(name).0)?.into_iter().for_each(|item| named.insert(item.index()));
        }
        let mut places =
            Places::from_iter(named.iter().map(|item| (Position::new(item), Vec::new())));
        for (place, gap) in
            worklist.gaps.iter().enumerate().filter(|own| named.contains(own.1.item.index()))
        {
            places.entry(gap.item).or_default().push(place);
        }
        let later = in_force.iter().filter(|own| own.number.0 > count && takes_entries_away(own));
        let (mut gone, mut is_exact) = (Vec::new(), true);
        for entry in later {
            is_exact &= self.strike(&entry.action, view, worklist, &mut places, &mut gone)?;
        }
        self.add_approvals(&in_force, view, worklist, &mut places)?;
        let ruled_out = RuledOut::by(self.state());
        for places in places.values_mut() {
            gone.extend(
                places
                    .extract_if(.., |place| ruled_out.has(view, worklist, &worklist.gaps[*place])),
            );
        }
        for (id, marks) in marks(self.journal(), &in_force) {
            for &place in view.find(id)?.iter().flat_map(|item| &places[item]) {
                let gap = worklist.gaps[place];
                let (lack, reason) = (Lack::of(view, worklist, &gap), worklist.reason(&gap));
                let latest = marks.iter().rfind(|own| own.lack.covers(&lack));
                // Approving a value takes up again what was put off.
                let stands = |own: &&Mark| {
                    own.progress == Progress::Done
                        || own.progress == Progress::Later && Some(own.answer) > reason.approved
                };
                if let Some(mark) = latest.filter(stands) {
                    let marked =
                        Reason { marked: Some((mark.progress, mark.answer)), ..reason.clone() };
                    worklist.gaps[place].reason = worklist.reasons.len() as u32;
                    worklist.reasons.push(marked);
                }
            }
        }
        remove(&mut worklist.gaps, gone);
        Ok(is_exact)
    }

    /// Moves to `gone` the entries that the item or pair of `action` no longer has.
    fn strike(
        &self,
        action: &Action,
        view: &View,
        worklist: &Worklist,
        places: &mut Places,
        gone: &mut Vec<usize>,
    ) -> Result<bool, Error> {
        let (name, tables) =
            (action.item().unwrap_or_default(), self.states().map(|own| &own.known));
        let (id, value) = Item::split(name);
        let Some(places) = view.find(id)?.and_then(|item| places.get_mut(&item)) else {
            return Ok(true);
        };
        let lacking =
            tables[usize::from(value.is_some())].lacking(name, &self.journal().outsiders)?;
        let lack = |place: usize| Lack::of(view, worklist, &worklist.gaps[place]);
        let is_meant = |place: usize| match worklist.gaps[place].lacks(view).path() {
            Some(_) => value.is_some() && lack(place).value.as_deref() == value,
            None => value.is_none(),
        };
        gone.extend(places.extract_if(.., |&mut place| {
            is_meant(place) && !lacking.contains(worklist.gaps[place].lacks(view))
        }));
        let rests_on_it = |&place: &usize| {
            let chain = &worklist.reason(&worklist.gaps[place]).chain;
            let premises = Vec::from_iter(chain.iter().flat_map(|step| &step.rule.premise));
            is_meant(place) && action.attributes().any(|own| premises.contains(&own))
        };
        let is_listed = |own: &Lack| places.iter().any(|&place| own.covers(&lack(place)));
        Ok(!places.iter().any(rests_on_it)
            && entries_of(tables, self.journal(), id)?.iter().all(is_listed))
    }

    /// An approved value fills the entry that lacks its property. It stands without one too.
    fn add_approvals(
        &self,
        in_force: &[&Entry],
        view: &mut View,
        worklist: &mut Worklist,
        places: &mut Places,
    ) -> Result<(), Error> {
        let mut by_property = BTreeMap::<_, Vec<_>>::new();
        for ((item, property), approval) in approvals(in_force) {
            by_property.entry(property).or_default().push((item, approval));
        }
        for (property, approvals) in by_property {
            let (plain, items) = (
                Attribute::plain(property),
                Vec::<ItemId>::from_iter(approvals.iter().map(|own| own.0)),
            );
            let stated = view.snapshot().statements(property)?.values_of(&items);
            view.extend([&plain])?;
            for (item, (number, value)) in approvals {
                let Some(position) = view.find(&item.to_string())? else { continue };
                let (places, meant) =
                    (places.entry(position).or_default(), Lack::new(&plain, Some(value.clone())));
                let lacks = places
                    .iter()
                    .map(|&place| (place, Lack::of(view, worklist, &worklist.gaps[place])));
                let same = Vec::from_iter(lacks.filter(|own| own.1.topic == plain));
                if stated.contains(&(item, value.clone())) || same.iter().any(|own| own.1 == meant)
                {
                    continue;
                }
                let chain =
                    same.first().map(|own| worklist.reason(&worklist.gaps[own.0]).chain.clone());
                worklist
                    .push(Gap::new(position, view.require(&plain)?, worklist.reasons.len()), value);
                let (chain, approved) = (chain.unwrap_or_default(), Some(number));
                worklist.reasons.push(Reason {
                    chain,
                    confidence: 1.0,
                    approved,
                    ..Reason::default()
                });
                match same.iter().find(|own| own.1.value.is_none()) {
                    Some(unfilled) => _ = worklist.gaps.swap_remove(unfilled.0),
                    None => places.push(worklist.gaps.len() - 1),
                }
            }
        }
        Ok(())
    }
}

/// Removes the entries at these places, moving each of the others once.
fn remove(gaps: &mut Vec<Gap>, mut places: Vec<usize>) {
    places.sort_unstable();
    let ends = places.iter().skip(1).copied().chain([gaps.len()]);
    for (removed, (&place, end)) in places.iter().zip(ends).enumerate() {
        gaps.copy_within(place + 1..end, place - removed);
    }
    gaps.truncate(gaps.len() - places.len());
}
