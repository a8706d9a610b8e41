//! The data completed by the accepted rules, a column at a time. What it adds is the worklist.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::Exploration;
use super::knowledge::{Knowledge, Object, Who};
use crate::analysis::{Gap, Reason, Worklist};
use crate::fca::{AttributeSet, Context, Implication, ObjectSet};
use crate::model::View;

#[derive(Clone, Debug, Default)]
pub(super) struct Completion {
    /// For each attribute, the items that certainly have it: cl_g(P(g)) by column.
    sure: Vec<ObjectSet>,
    /// Those, and the items excused from it.
    settled: Vec<ObjectSet>,
    /// For each attribute, how often `settled` has changed. Gains stay valid until it does.
    pub revisions: Vec<u32>,
}

impl Completion {
    pub fn new(context: &Context, known: &Knowledge) -> Self {
        let sure: Vec<_> = (0..context.attributes()).map(|m| context.column(m).clone()).collect();
        let mut settled = sure.clone();
        for (m, settled) in settled.iter_mut().enumerate() {
            context.unknown(m).into_iter().for_each(|no_value| *settled |= no_value);
        }
        let mut completion = Self { sure, settled, revisions: vec![1; context.attributes()] };
        known.objects.iter().for_each(|object| completion.set_row(object));
        completion.apply(context, known, 0);
        completion
    }

    /// The items that certainly have `m`.
    pub fn sure(&self, m: usize) -> &ObjectSet {
        &self.sure[m]
    }

    /// The items that certainly have each of `attributes`, or are excused from it.
    pub fn settled(&self, context: &Context, attributes: &AttributeSet) -> ObjectSet {
        let mut settled = ObjectSet::full(context.objects());
        attributes.iter().for_each(|m| settled &= &self.settled[m]);
        settled
    }

    /// Takes over what is known about one item.
    pub fn set_row(&mut self, object: &Object) {
        let Who::Item(item) = object.who else { return };
        for m in 0..self.sure.len() {
            let settled = object.sure.contains(m) || object.cells.excused.contains(m);
            self.revisions[m] += u32::from(self.settled[m].contains(item) != settled);
            for (set, member) in
                [(&mut self.sure[m], object.sure.contains(m)), (&mut self.settled[m], settled)]
            {
                if member { set.insert(item) } else { set.remove(item) }
            }
        }
    }

    /// Fires the rules from position `first` on, and every rule that they set off.
    pub fn apply(&mut self, context: &Context, known: &Knowledge, first: usize) {
        let rules = known.rules.as_slice();
        let mut pending: VecDeque<_> = (first..rules.len()).collect();
        let mut queued: Vec<_> = (0..rules.len()).map(|index| index >= first).collect();
        while let Some(index) = pending.pop_front() {
            queued[index] = false;
            let mut extent = ObjectSet::full(context.objects());
            rules[index].premise.iter().for_each(|m| extent &= &self.sure[m]);
            for m in rules[index].conclusion.iter() {
                if !extent.is_subset(&self.settled[m]) {
                    let mut new = extent.clone();
                    new -= &self.settled[m];
                    self.sure[m] |= &new;
                    self.settled[m] |= &new;
                    self.revisions[m] += 1;
                    let woken = known.rules.using(m).iter().copied();
                    pending
                        .extend(woken.filter(|&next| !std::mem::replace(&mut queued[next], true)));
                }
            }
        }
    }

    /// The number of worklist entries.
    pub fn missing(&self, view: &View) -> usize {
        let context = view.context();
        let added = |(m, refinements): (usize, Vec<usize>)| {
            let mut unrefined = std::borrow::Cow::Borrowed(&self.sure[m]);
            for refinement in refinements {
                let mut listed = self.sure[refinement].clone();
                listed -= context.column(refinement);
                *unrefined.to_mut() -= &listed;
            }
            unrefined.count_shared(&[], Some(context.column(m)))
        };
        view.refinements().into_iter().enumerate().map(added).sum()
    }

    /// The entries that `premise -> m` would add directly.
    pub fn gain(&self, context: &Context, premise: &AttributeSet, m: usize) -> usize {
        let columns: Vec<_> = premise.iter().map(|m| context.column(m)).collect();
        match columns.split_first() {
            Some((first, others)) => first.count_shared(others, Some(&self.settled[m])),
            None => context.objects() - self.settled[m].len(),
        }
    }

    /// The items that refute `rule` as recorded, less those that an answer has explained.
    pub fn unexplained(context: &Context, known: &Knowledge, rule: &Implication) -> ObjectSet {
        let mut refuting = context.refuting(rule);
        for object in &known.objects {
            if let Who::Item(item) = object.who
                && !object.contradicts(rule)
            {
                refuting.remove(item);
            }
        }
        refuting
    }
}

impl Object {
    /// Whether it has the premise and lacks some of the conclusion without an excuse.
    pub(super) fn contradicts(&self, rule: &Implication) -> bool {
        rule.premise.is_subset(&self.cells.has)
            && !rule.conclusion.is_subset(&(&self.cells.has | &self.cells.excused))
    }
}

impl Exploration {
    /// The number of statements that the accepted rules find missing.
    pub fn missing(&self) -> usize {
        self.completion.missing(&self.view)
    }

    /// The statements that the accepted rules find missing, each with its chain of rules.
    pub fn worklist(&self) -> Result<Worklist, super::Error> {
        let mut worklist = self.worklist_ranked_by(&self.view)?;
        crate::analysis::Listing::default().apply(&self.view, &mut worklist);
        Ok(worklist)
    }

    /// The worklist, with confidences counted in `data`, which has the same attributes.
    pub(crate) fn worklist_ranked_by(&self, data: &View) -> Result<Worklist, super::Error> {
        let (context, known) = (self.view.context(), &self.known);
        let marked: HashMap<_, _> =
            known.objects.iter().map(|object| (&object.who, object)).collect();
        let mut worklist = Worklist::default();
        let mut confidences = HashMap::new();
        for (m, sure) in self.completion.sure.iter().enumerate() {
            let mut rest = sure.clone();
            rest -= context.column(m);
            let mut list = |objects: &mut dyn Iterator<Item = usize>, chain: &[usize]| {
                let reason = worklist.reasons.len() as u32;
                let before = worklist.gaps.len();
                worklist.gaps.extend(objects.map(|g| Gap {
                    object: g as u32,
                    attribute: m as u32,
                    reason,
                }));
                if worklist.gaps.len() > before {
                    let confidence = chain
                        .iter()
                        .map(|&index| self.confidence(data, &mut confidences, index, m));
                    worklist.reasons.push(Reason {
                        confidence: confidence.product(),
                        chain: self.steps(known, chain),
                        held: None,
                    });
                }
            };
            // Most entries follow from one rule, which a column operation finds for all at once.
            let rules = known.rules.as_slice().iter().enumerate();
            for (index, rule) in rules.filter(|(_, rule)| rule.conclusion.contains(m)) {
                let mut direct = Completion::unexplained(
                    context,
                    known,
                    &Implication::new(rule.premise.clone(), [m]),
                );
                direct &= &rest;
                rest -= &direct;
                list(&mut direct.iter(), &[index]);
            }
            let mut chained = std::collections::BTreeMap::<_, Vec<_>>::new();
            let mut chains = HashMap::new();
            for item in rest.iter() {
                let row = match marked.get(&Who::Item(item)) {
                    Some(object) => (object.cells.has.clone(), object.cells.excused.clone()),
                    None => (context.row(item), context.unknown_row(item)),
                };
                let chain = chains.entry(row).or_insert_with_key(|(has, excused)| {
                    known.rules.derivation(has, excused, &[m].into()).unwrap_or_default()
                });
                chained.entry(chain.clone()).or_default().push(item);
            }
            chained.into_iter().for_each(|(chain, items)| list(&mut items.into_iter(), &chain));
        }
        let confidence = |gap: &Gap| worklist.reasons[gap.reason as usize].confidence;
        worklist.gaps.sort_by(|a, b| confidence(b).total_cmp(&confidence(a)));
        worklist.hold(&self.view, data.snapshot(), &Default::default())?;
        Ok(worklist)
    }

    /// The confidence of an accepted rule: for `m` alone if it concludes that.
    fn confidence(
        &self,
        view: &View,
        cache: &mut HashMap<Implication, f64>,
        index: usize,
        m: usize,
    ) -> f64 {
        let mut rule = self.known.rules.as_slice()[index].clone();
        if rule.conclusion.contains(m) {
            rule.conclusion = [m].into();
        }
        *cache
            .entry(rule)
            .or_insert_with_key(|rule| view.context().counts(rule).confidence().unwrap_or(1.0))
    }
}
