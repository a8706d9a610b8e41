//! A context completed by rules, a column at a time. A rule never fills a cell that is excused.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::fca::{AttributeSet, Context, Implications, ObjectSet};

#[derive(Clone, Debug)]
struct Column {
    sure: ObjectSet,
    settled: ObjectSet,
}

#[derive(Clone, Debug)]
pub struct Completion {
    context: Arc<Context>,
    /// A column is copied only once it differs from the context's.
    columns: Vec<Option<Column>>,
}

impl Completion {
    /// The context as it is, with its unknown cells excused.
    pub fn new(context: Arc<Context>) -> Self {
        let mut completion =
            Self { columns: vec![None; context.attributes()], context: context.clone() };
        for m in 0..context.attributes() {
            context
                .unknown(m)
                .into_iter()
                .for_each(|unknown| completion.column(m).settled |= unknown);
        }
        completion
    }

    fn column(&mut self, m: usize) -> &mut Column {
        let recorded = self.context.column(m);
        self.columns[m]
            .get_or_insert_with(|| Column { sure: recorded.clone(), settled: recorded.clone() })
    }

    /// The objects that certainly have `m`.
    pub fn sure(&self, m: usize) -> &ObjectSet {
        self.columns[m].as_ref().map_or(self.context.column(m), |own| &own.sure)
    }

    /// The objects that certainly have `m`, or are excused from it.
    pub fn settled(&self, m: usize) -> &ObjectSet {
        self.columns[m].as_ref().map_or(self.context.column(m), |own| &own.settled)
    }

    /// The objects that have `m` only by a rule, unless there are plainly none.
    pub fn derived(&self, m: usize) -> Option<ObjectSet> {
        let mut derived = self.columns[m].as_ref()?.sure.clone();
        derived -= self.context.column(m);
        Some(derived)
    }

    /// The objects that certainly have all of `attributes`.
    pub fn extent(&self, attributes: &AttributeSet) -> ObjectSet {
        let mut members = attributes.iter();
        let mut extent = members
            .next()
            .map_or_else(|| ObjectSet::full(self.context.objects()), |m| self.sure(m).clone());
        members.for_each(|m| extent &= self.sure(m));
        extent
    }

    pub fn set_row(&mut self, object: usize, sure: &AttributeSet, excused: &AttributeSet) {
        let set = |set: &mut ObjectSet, is_member| {
            if is_member { set.insert(object) } else { set.remove(object) }
        };
        for m in 0..self.columns.len() {
            let (is_sure, is_settled) = (sure.contains(m), sure.contains(m) || excused.contains(m));
            if (is_sure, is_settled)
                != (self.sure(m).contains(object), self.settled(m).contains(object))
            {
                set(&mut self.column(m).sure, is_sure);
                set(&mut self.column(m).settled, is_settled);
            }
        }
    }

    /// Fires the rules at the positions `first`, and every rule that they set off.
    pub fn apply(&mut self, rules: &Implications, first: impl Iterator<Item = usize>) {
        let (mut pending, mut queued): (VecDeque<_>, _) =
            (first.collect(), vec![false; rules.as_slice().len()]);
        pending.iter().for_each(|&index| queued[index] = true);
        while let Some(index) = pending.pop_front() {
            queued[index] = false;
            let rule = &rules.as_slice()[index];
            let extent = self.extent(&rule.premise);
            for m in rule.conclusion.iter() {
                if !extent.is_subset(self.settled(m)) {
                    let (mut new, column) = (extent.clone(), self.column(m));
                    new -= &column.settled;
                    column.sure |= &new;
                    column.settled |= &new;
                    let woken = rules.using(m).iter().copied();
                    pending
                        .extend(woken.filter(|&next| !std::mem::replace(&mut queued[next], true)));
                }
            }
        }
    }
}
