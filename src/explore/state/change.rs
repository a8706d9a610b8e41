//! How two states on one table differ, so that what was worked out on the first can be kept.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::fact::Who;
use super::grounds::{Grounds, Witnesses};
use super::knowledge::Knowledge;
use super::table::Cells;
use crate::fca::{AttributeSet, Implication};
use crate::model::{AnswerNumber, Position};

#[derive(Debug, Default)]
pub struct Change {
    /// The positions of the rules that are new.
    pub(super) new_rules: Vec<usize>,
    pub(super) lost_rules: Vec<Implication>,
    /// The items whose cells are not what they were.
    pub(super) moved: Vec<Position>,
    /// The rules, skips and mutes that no longer hold in full.
    lost: HashSet<AnswerNumber>,
    /// The lost rules that others still entail, with those others.
    replaced: Vec<(AnswerNumber, Grounds)>,
    /// The witnesses that now refute less.
    weakened: Vec<Weakened>,
    /// For each attribute, the witnesses that still lack it, with what they are sure to have.
    /// Those that have the most come first, since they stand in for the most.
    stand_ins: Vec<Vec<(Witnesses, AttributeSet)>>,
}

/// A witness as it was before the change.
#[derive(Debug)]
struct Weakened {
    witness: Witnesses,
    sure: AttributeSet,
    lacks: AttributeSet,
}

impl Change {
    pub fn between(old: &Knowledge, new: &Knowledge) -> Self {
        let mut change = Self::default();
        let is_new = |&index: &usize| old.sources.binary_search(&new.sources[index]).is_err();
        change.new_rules.extend((0..new.sources.len()).filter(is_new));
        for (number, rule) in old.accepted().filter(|&(number, _)| !new.is_accepted(number)) {
            let mut others = Grounds::new();
            // An exception can block a chain of rules, and not the single rule that it stands for.
            let is_unblocked = || {
                new.objects
                    .iter()
                    .all(|own| own.cells.excused.is_empty() || own.cells.lacks.is_empty())
            };
            if rule.conclusion.is_subset(&new.closure(&rule.premise, &mut others)) && is_unblocked()
            {
                change.replaced.push((number, others));
            } else {
                change.lost.insert(number);
            }
            change.lost_rules.push(rule.clone());
        }
        let kept = |skip: &&(AnswerNumber, Implication)| new.skips.binary_search(skip).is_ok();
        change.lost.extend(old.skips.iter().filter(|skip| !kept(skip)).map(|skip| skip.0));
        change
            .lost
            .extend(old.mutes.iter().filter(|mute| !new.mutes.contains(mute)).map(|mute| mute.0));
        let mut before: HashMap<_, _> =
            old.objects.iter().map(|object| (&object.who, object)).collect();
        for object in &new.objects {
            let (cells, sure) = match (before.remove(&object.who), object.item()) {
                (Some(earlier), _)
                    if earlier.cells == object.cells && earlier.sure.is_subset(&object.sure) =>
                {
                    continue;
                }
                (Some(earlier), _) => (earlier.cells.clone(), earlier.sure.clone()),
                (None, Some(item)) => (old.table.recorded(item), old.table.recorded(item).has),
                (None, None) => continue,
            };
            change.moved.extend(object.item().filter(|_| cells != object.cells));
            let Cells { lacks, excused, .. } = &object.cells;
            let is_as_strong = sure.is_subset(&object.sure)
                && cells.lacks.is_subset(lacks)
                && excused.is_subset(&cells.excused);
            if !is_as_strong {
                change.weaken(&object.who, sure, cells.lacks);
            }
        }
        for gone in before.into_values() {
            change.moved.extend(gone.item());
            change.weaken(&gone.who, gone.sure.clone(), gone.cells.lacks.clone());
        }
        if !change.weakened.is_empty() {
            change.find_stand_ins(new);
        }
        change
    }

    fn weaken(&mut self, who: &Who, sure: AttributeSet, lacks: AttributeSet) {
        if !lacks.is_empty() {
            self.weakened.push(Weakened { witness: Witnesses::of(who), sure, lacks });
        }
    }

    fn find_stand_ins(&mut self, new: &Knowledge) {
        let needed = self.weakened.iter().fold(AttributeSet::new(), |all, own| &all | &own.lacks);
        let mut able =
            Vec::from_iter(new.objects.iter().filter(|own| own.cells.lacks.meets(&needed)));
        able.sort_by_cached_key(|object| Reverse(object.sure.len()));
        self.stand_ins = vec![Vec::new(); new.view().attributes().len()];
        for object in able {
            let witness = Witnesses::of(&object.who);
            for m in (&object.cells.lacks & &needed).iter() {
                self.stand_ins[m].push((witness, object.sure.clone()));
            }
        }
    }

    /// Whether any grounds have given way.
    pub fn is_loss(&self) -> bool {
        !self.lost.is_empty() || !self.replaced.is_empty() || !self.weakened.is_empty()
    }

    /// Whether items may have left the worklist.
    pub fn may_shorten_worklist(&self) -> bool {
        !self.lost_rules.is_empty() || !self.moved.is_empty()
    }

    /// Whether a decision about `premise` that was made on `grounds` has to be made again.
    /// If other rules or witnesses stand in for all that it lost, it rests on those from now on.
    pub fn touches(&self, premise: &AttributeSet, grounds: &mut Grounds) -> bool {
        for (number, others) in &self.replaced {
            if let Some(place) = grounds.answers.iter().position(|own| own == number) {
                grounds.answers.remove(place);
                grounds.answers.extend_from_slice(&others.answers);
                grounds.tidy();
            }
        }
        !self.lost.is_empty() && grounds.answers.iter().any(|number| self.lost.contains(number))
            || !self.weakened.iter().all(|old| self.does_without(old, premise, grounds))
    }

    /// Whether the decision never used this witness, or finds stand-ins for it.
    fn does_without(&self, old: &Weakened, premise: &AttributeSet, grounds: &mut Grounds) -> bool {
        let [as_lacking, otherwise] =
            [grounds.lacking, grounds.others].map(|used| used.meets(old.witness));
        if !(as_lacking || otherwise) || !premise.is_subset(&old.sure) {
            return true;
        }
        !otherwise
            && old.lacks.iter().all(|m| {
                let stand_in = self.stand_ins[m].iter().find(|(_, sure)| premise.is_subset(sure));
                stand_in.inspect(|(witness, _)| grounds.lacking |= *witness).is_some()
            })
    }
}
