//! Filtering, cutting and grouping a worklist. A page does it after every key, on a million entries.

use roaring::RoaringBitmap;

use super::worklist::{Gap, Grouping, Progress, Reason, Worklist};
use crate::fca::ObjectSet;
use crate::model::{AnswerNumber, Attribute, SnapshotError, View};

/// Which entries of a worklist to list, and in what order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// Only these missing attributes, if any are given. A property also stands for its values.
    pub only: Vec<Attribute>,
    /// Only these items, by key.
    pub among: Option<RoaringBitmap>,
    /// Only the items whose label holds this, or whose id it is.
    pub text: String,
    /// Only the entries that rest on the rule which this answer accepted.
    pub rule: Option<AnswerNumber>,
    /// Only the entries that stand so. By default it is all that are not done.
    pub states: Vec<Progress>,
    /// Only entries of at least this confidence.
    pub min_confidence: Option<f64>,
    /// Only the likeliest so many.
    pub limit: Option<usize>,
    /// How to group those.
    pub by: Option<Grouping>,
}

impl Progress {
    pub const ALL: [Self; 4] = [Self::Open, Self::Later, Self::Check, Self::Done];
}

/// What an entry is grouped under: the property that it lacks, or else its attribute.
pub fn topic(attribute: &Attribute) -> Attribute {
    attribute.stated().map_or_else(|| attribute.clone(), Attribute::Property)
}

impl Listing {
    /// Whether it drops entries other than by its limit, and those that are done.
    pub fn filters(&self) -> bool {
        *self != Self { limit: self.limit, by: self.by, ..Self::default() }
    }

    /// Filters, cuts and groups `worklist`. Returns how many entries pass before the cut.
    pub fn apply(&self, view: &View, worklist: &mut Worklist) -> Result<usize, SnapshotError> {
        let Worklist { gaps, reasons, .. } = worklist;
        if !self.only.is_empty() {
            let only =
                view.matching(|own| self.only.contains(own) || self.only.contains(&topic(own)));
            gaps.retain(|gap| only.contains(gap.attribute as usize));
        }
        let named = (!self.text.trim().is_empty()).then(|| view.snapshot().items_named(&self.text));
        for keys in self.among.iter().chain(&named.transpose()?) {
            let items = view.objects(keys);
            gaps.retain(|gap| items.contains(gap.item.index()));
        }
        let is_sure = |own: &Reason| Some(own.confidence) >= self.min_confidence;
        retain_by_reason(gaps, reasons, is_sure);
        drop_refined(view, gaps);
        retain_by_reason(gaps, reasons, |own| self.admits(own));
        let total = gaps.len();
        gaps.truncate(self.limit.unwrap_or(total));
        worklist.group(view, self.by);
        Ok(total)
    }

    fn admits(&self, reason: &Reason) -> bool {
        let progress = reason.progress();
        (self.states.contains(&progress) || self.states.is_empty() && progress != Progress::Done)
            && (self.rule.is_none() || reason.chain.iter().any(|step| step.answer == self.rule))
    }
}

fn retain_by_reason(gaps: &mut Vec<Gap>, reasons: &[Reason], test: impl Fn(&Reason) -> bool) {
    let passes = Vec::from_iter(reasons.iter().map(test));
    if passes.contains(&false) {
        gaps.retain(|gap| passes[gap.reason as usize]);
    }
}

/// `P17` and `P17=Q155` on one item are one statement, and the second says more.
fn drop_refined(view: &View, gaps: &mut Vec<Gap>) {
    let refinements = view.refinements();
    let mut lacking = vec![None; refinements.len()];
    for &m in refinements.iter().flatten() {
        lacking[m].get_or_insert_with(|| ObjectSet::empty(view.context().objects()));
    }
    if lacking.iter().any(Option::is_some) {
        for gap in gaps.iter() {
            lacking[gap.attribute as usize].iter_mut().for_each(|own| own.insert(gap.item.index()));
        }
        let covered = |refinements: &Vec<usize>| {
            let each = refinements.iter().filter_map(|&m| lacking[m].clone());
            each.reduce(|mut all, own| {
                all |= &own;
                all
            })
        };
        let covered = Vec::from_iter(refinements.iter().map(covered));
        gaps.retain(|gap| {
            covered[gap.attribute as usize]
                .as_ref()
                .is_none_or(|own| !own.contains(gap.item.index()))
        });
    }
}

impl Worklist {
    /// Groups the entries by counting, and keeps their order within each group.
    pub fn group(&mut self, view: &View, by: Option<Grouping>) {
        self.by = by;
        let Some(by) = by else { return };
        let mut first = hashbrown::HashMap::new();
        let topics = view.attributes().iter().enumerate();
        let topics = Vec::from_iter(topics.map(|(m, own)| *first.entry(topic(own)).or_insert(m)));
        let group = |gap: &Gap| match by {
            Grouping::Item => gap.item.index(),
            Grouping::Property => topics[gap.attribute as usize],
        };
        let mut places = vec![0u32; view.context().objects().max(topics.len())];
        let mut order = Vec::new();
        for own in self.gaps.iter().map(group) {
            order.extend((places[own] == 0).then_some(own as u32));
            places[own] += 1;
        }
        let mut start = 0;
        for own in order {
            start += std::mem::replace(&mut places[own as usize], start);
        }
        let mut grouped = self.gaps.clone();
        for gap in &self.gaps {
            grouped[places[group(gap)] as usize] = *gap;
            places[group(gap)] += 1;
        }
        self.gaps = grouped;
    }
}
