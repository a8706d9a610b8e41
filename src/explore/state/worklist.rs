//! The data completed by the accepted rules. What the completion adds is the worklist.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::change::Change;
use super::completion::Completion;
use super::knowledge::Knowledge;
use crate::analysis::{Established, Gap, Reason, Worklist};
use crate::explore::error::Error;
use crate::fca::{AttributeSet, Context, Implication, ObjectSet};
use crate::model::{Position, Snapshot, View};

/// Up to so many items are completed again one by one. For more it is quicker to start over.
const FEW_ITEMS: usize = 100;

/// Knowledge, and the data as it completes it.
#[derive(Debug)]
pub struct State {
    pub known: Knowledge,
    completion: Completion,
}

impl State {
    pub fn new(known: Knowledge) -> Self {
        let mut completion = Completion::new(known.view().shared_context());
        for object in &known.objects {
            object.item().into_iter().for_each(|item| {
                completion.set_row(item.index(), &object.sure, &object.cells.excused)
            });
        }
        completion.apply(&known.rules, 0..known.rules.as_slice().len());
        Self { known, completion }
    }

    /// Moves on to `known`, which differs from the present knowledge by `change`.
    pub fn advance(&mut self, known: Knowledge, change: &Change) {
        let mut stale = change.moved.clone();
        for rule in &change.lost_rules {
            let extent = self.completion.extent(&rule.premise);
            for mut derived in rule.conclusion.iter().filter_map(|m| self.completion.derived(m)) {
                derived &= &extent;
                stale.extend(derived.iter().take(FEW_ITEMS + 1).map(Position::new));
            }
        }
        if stale.len() > FEW_ITEMS {
            return *self = Self::new(known);
        }
        for item in stale {
            let marked = known.objects.iter().find(|object| object.item() == Some(item));
            let cells =
                marked.map_or_else(|| known.table.recorded(item), |object| object.cells.clone());
            self.completion.set_row(
                item.index(),
                &known.rules.closure_avoiding(&cells.has, &cells.excused),
                &cells.excused,
            );
        }
        self.completion.apply(&known.rules, change.new_rules.iter().copied());
        self.known = known;
    }

    pub fn view(&self) -> &View {
        self.known.view()
    }

    /// The number of missing statements. `P17` and `P17=Q155` on one item are one.
    pub fn missing(&self) -> usize {
        let unrefined = |(m, refinements): (usize, Vec<usize>)| {
            let mut derived = self.completion.derived(m)?;
            refinements
                .into_iter()
                .filter_map(|other| self.completion.derived(other))
                .for_each(|refined| derived -= &refined);
            Some(derived.len())
        };
        self.view().refinements().into_iter().enumerate().filter_map(unrefined).sum()
    }

    /// The objects that are on the worklist for `m`, unless there are plainly none.
    pub fn derived(&self, m: usize) -> Option<ObjectSet> {
        self.completion.derived(m)
    }

    /// The entries that `premise -> m` would add directly.
    pub fn gain(&self, premise: &AttributeSet, m: usize) -> usize {
        let (context, settled) = (self.view().context(), self.completion.settled(m));
        match Vec::from_iter(premise.iter().map(|m| context.column(m))).split_first() {
            Some((first, others)) => first.count_shared(others, Some(settled)),
            None => context.objects() - settled.len(),
        }
    }

    /// Whether an item has `m`, is excused from it, or is on the worklist for it.
    pub fn is_settled(&self, item: Position, m: usize) -> bool {
        self.completion.settled(m).contains(item.index())
    }

    /// The items that refute `rule` as recorded, less those that an answer has explained.
    fn unexplained(&self, rule: &Implication) -> ObjectSet {
        let mut refuting = self.view().context().refuting(rule);
        let explained = self.known.objects.iter().filter(|object| !object.contradicts(rule));
        explained.filter_map(|object| object.item()).for_each(|item| refuting.remove(item.index()));
        refuting
    }

    /// The items that could be counterexamples to `rule`. One on the worklist could only lead to a conflict.
    pub fn candidates_against(&self, rule: &Implication) -> ObjectSet {
        let mut candidates = self.unexplained(rule);
        let mut settled = candidates.clone();
        rule.conclusion.iter().for_each(|m| settled &= self.completion.settled(m));
        candidates -= &settled;
        candidates
    }

    /// The same, less those that an answer has made counterexamples already.
    pub fn unnamed_against(&self, rule: &Implication) -> ObjectSet {
        let mut candidates = self.candidates_against(rule);
        let named =
            self.known.objects.iter().filter(|own| {
                !own.answers.is_empty() && rule.conclusion.is_subset(&own.cells.all())
            });
        named.filter_map(|own| own.item()).for_each(|item| candidates.remove(item.index()));
        candidates
    }

    /// Every cell that the accepted rules fill, with its chain of rules. Confidences are counted in `data`.
    pub fn worklist(&self, data: &View) -> Result<Worklist, Error> {
        let (known, mut worklist) = (&self.known, Worklist::default());
        let mut confidences = HashMap::new();
        let mut confidence = |index: usize, m: usize| -> Result<f64, Error> {
            let mut rule = known.rules.as_slice()[index].clone();
            if rule.conclusion.contains(m) {
                rule.conclusion = [m].into();
            }
            let rule = data.implication(&self.view().rule(&rule))?;
            Ok(*confidences
                .entry(rule)
                .or_insert_with_key(|rule| data.context().counts(rule).confidence().unwrap_or(1.0)))
        };
        for attribute in 0..self.view().attributes().len() {
            for (chain, items) in self.chains(attribute) {
                let reason = worklist.reasons.len();
                worklist
                    .gaps
                    .extend(items.into_iter().map(|item| Gap::new(item, attribute, reason)));
                let confidence = chain
                    .iter()
                    .map(|&index| confidence(index, attribute))
                    .product::<Result<_, _>>()?;
                worklist.reasons.push(Reason {
                    chain: known.steps(&chain),
                    confidence,
                    ..Reason::default()
                });
            }
        }
        Ok(worklist)
    }

    /// The items that lack `m`, by the chain of rules that gives it to them.
    fn chains(&self, m: usize) -> Vec<(Vec<usize>, Vec<Position>)> {
        let (known, Some(mut rest)) = (&self.known, self.completion.derived(m)) else {
            return Vec::new();
        };
        let mut groups = Vec::new();
        // Most entries follow from one rule, which a column operation finds for all at once.
        for (index, rule) in
            known.rules.as_slice().iter().enumerate().filter(|own| own.1.conclusion.contains(m))
        {
            let mut direct = self.unexplained(&Implication::new(rule.premise.clone(), [m]));
            direct &= &rest;
            rest -= &direct;
            groups.extend(
                (!direct.is_empty())
                    .then(|| (vec![index], direct.iter().map(Position::new).collect())),
            );
        }
        let marked: HashMap<_, _> = known
            .objects
            .iter()
            .filter_map(|object| Some((object.item()?, &object.cells)))
            .collect();
        let (mut chained, mut chains) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
        let used = known
            .rules
            .as_slice()
            .iter()
            .fold(AttributeSet::from([m]), |all, rule| &all | &rule.premise);
        for item in rest.iter().map(Position::new) {
            let cells = marked
                .get(&item)
                .map_or_else(|| known.table.recorded(item), |&cells| cells.clone());
            let chain = chains.entry((&cells.has & &used, cells.excused)).or_insert_with_key(
                |(has, excused)| {
                    known.rules.derivation(has, excused, &[m].into()).unwrap_or_default()
                },
            );
            chained.entry(chain.clone()).or_default().push(item);
        }
        groups.extend(chained);
        groups
    }

    /// The data with its gaps filled by the accepted rules and without the statements marked wrong,
    /// followed by the counterexamples from outside it.
    pub fn established(&self) -> Result<Established, Error> {
        let (recorded, others) = (
            self.view().context(),
            self.known.objects.iter().filter(|object| object.item().is_none()),
        );
        let count = recorded.objects() + others.clone().count();
        let mut context = Context::new(count);
        for m in 0..recorded.attributes() {
            let mut column = ObjectSet::empty(count);
            column |= self.completion.sure(m);
            others
                .clone()
                .zip(recorded.objects()..)
                .filter(|own| own.0.sure.contains(m))
                .for_each(|own| column.insert(own.1));
            context.push(column, None);
        }
        let others =
            others.map(|object| self.known.named_item(&object.who)).collect::<Result<_, _>>()?;
        Ok(Established { context, others })
    }

    /// The data, with the objects and attributes that the expert has added to a table.
    /// What was not said about such an object is unknown.
    pub fn described(&self) -> Result<Snapshot, Error> {
        let (view, snapshot) = (self.view(), self.view().snapshot());
        if snapshot.holds_entities() {
            return Ok(snapshot.clone());
        }
        let mut draft = snapshot.to_draft()?;
        let added = view.attributes().iter().filter(|attribute| !snapshot.records(attribute));
        draft.columns.extend(added.map(|attribute| (attribute.clone(), Default::default())));
        for object in self.known.objects.iter().filter(|object| object.item().is_none()) {
            let key = draft.items.max().map_or(0, |last| last + 1);
            draft.items.insert(key);
            draft.names.get_or_insert_default().push(key, &self.known.named_item(&object.who)?.id);
            for (attribute, column) in &mut draft.columns {
                match view.index(attribute) {
                    Some(m) if object.sure.contains(m) => column.has.insert(key),
                    Some(m) if object.cells.lacks.contains(m) => false,
                    _ => column.no_value.insert(key),
                };
            }
        }
        Ok(draft.finish())
    }
}
