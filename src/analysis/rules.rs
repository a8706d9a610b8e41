//! Mining a view for rules.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::sensitive::Withheld;
use super::tautologies::{beyond, evident};
use crate::fca::{self, Budget, Counts, Implication, Measures, Stopped, Thresholds};
use crate::model::{Attribute, Item, ItemId, Rule, SnapshotError, View};

/// The families of rules that can be mined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    #[default]
    Notable,
    Concise,
    Canonical,
    Luxenburger,
    Values,
    Horn,
}

impl RuleKind {
    pub fn is_basis(self) -> bool {
        matches!(self, Self::Canonical | Self::Luxenburger)
    }
}

/// What to mine. Unset thresholds take the defaults of the kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mining {
    /// The family of rules.
    pub kind: RuleKind,
    /// The fewest supporting items.
    pub min_support: Option<u64>,
    /// The lowest confidence.
    pub min_confidence: Option<f64>,
    /// The most attributes in a concise rule's premise.
    pub max_premise: Option<usize>,
}

impl Mining {
    /// The thresholds in force on data with this many items.
    pub fn thresholds(&self, items: usize) -> Thresholds {
        let usual = Thresholds::for_objects(items);
        let (support, confidence) = match self.kind {
            RuleKind::Canonical => {
                return Thresholds {
                    min_support: self.min_support.unwrap_or(0),
                    min_confidence: 1.0,
                    ..usual
                };
            }
            RuleKind::Notable => (usual.min_support, 0.9),
            RuleKind::Horn => (1, 0.1),
            RuleKind::Concise | RuleKind::Luxenburger | RuleKind::Values => {
                (usual.min_support, usual.min_confidence)
            }
        };
        Thresholds {
            min_support: self.min_support.unwrap_or(support),
            min_confidence: self.min_confidence.unwrap_or(confidence),
            max_premise: self.max_premise.unwrap_or(usual.max_premise),
        }
    }

    /// Mines the view for concise rules, the surest first, or for a basis, the best supported first.
    /// Whatever `background` entails is left out.
    pub fn run(
        &self,
        view: &View,
        withheld: &Withheld,
        background: &[Implication],
        budget: &Budget,
    ) -> Result<RuleSet, Stopped> {
        let context = view.context();
        let thresholds @ Thresholds { min_support, min_confidence, .. } =
            self.thresholds(context.objects());
        let rules = match self.kind {
            RuleKind::Canonical => {
                beyond(view, fca::canonical_basis(context, min_support, budget)?, background, true)
            }
            RuleKind::Luxenburger => beyond(
                view,
                fca::luxenburger_basis(context, min_support, min_confidence, budget)?,
                background,
                false,
            ),
            _ => {
                let granted = fca::Implications::from_iter(background.to_vec());
                let rules =
                    concise(view, thresholds, withheld, budget)?.into_iter().map(|own| own.0);
                rules
                    .filter(|rule| !rule.conclusion.meets(&granted.closure(&rule.premise)))
                    .collect()
            }
        };
        // A basis takes unknown cells as absent, and its counts must say the same.
        let measures = match self.kind != RuleKind::Concise && context.unknown_cells() > 0 {
            true => fca::measure(&context.without_unknown(), &rules),
            false => fca::measure(context, &rules),
        };
        let rank = |(index, measures): (usize, &Measures)| {
            // The lower end of the interval puts 990 of 1,000 before 20 of 20.
            let merit = if self.kind == RuleKind::Concise {
                certainty(measures.counts).to_bits()
            } else {
                measures.counts.supporting
            };
            (Reverse(merit), rules[index].premise.len() as u32, index as u32)
        };
        let mut order: Vec<_> = measures.iter().enumerate().map(rank).collect();
        order.par_sort_unstable();
        let (rules, measures): (Vec<_>, _) = order
            .par_iter()
            .map(|&(_, _, i)| (rules[i as usize].clone(), measures[i as usize]))
            .unzip();
        Ok(RuleSet {
            exact: vec![view.snapshot().provenance().is_whole(); rules.len()],
            rules,
            measures,
            ..RuleSet::default()
        })
    }
}

/// The concise rules that are worth stating: no tautology, and none that concludes something withheld.
pub(super) fn concise(
    view: &View,
    thresholds: Thresholds,
    withheld: &Withheld,
    budget: &Budget,
) -> Result<Vec<(Implication, Counts)>, Stopped> {
    let (mut rules, evident) = (
        fca::concise_rules(view.context(), thresholds, budget)?,
        evident(view.snapshot(), view.attributes()),
    );
    rules.retain(|(rule, _)| {
        withheld.allows(rule) && !rule.conclusion.meets(&evident.closure(&rule.premise))
    });
    Ok(rules)
}

/// The confidence that the counts establish: the lower end of its interval.
pub(crate) fn certainty(counts: Counts) -> f64 {
    counts.interval().map_or(0.0, |(low, _)| low)
}

/// Where to see a rule fail.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Detail {
    /// A few items that refute it.
    pub examples: Vec<Item>,
    /// The SPARQL query for all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The address that opens that query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

/// The items that an expert has excused from attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exceptions(BTreeMap<Attribute, BTreeSet<String>>);

impl Exceptions {
    pub fn add(&mut self, item: &str, attribute: &Attribute) {
        self.0.entry(attribute.clone()).or_default().insert(item.into());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Attribute, &String)> {
        self.0.iter().flat_map(|(attribute, items)| items.iter().map(move |item| (attribute, item)))
    }

    /// Whether the item or pair with this name is excused from all of the rule's conclusion.
    pub fn excuses(&self, name: &str, rule: &Rule) -> bool {
        rule.conclusion.iter().all(|own| self.0.get(own).is_some_and(|names| names.contains(name)))
    }

    /// The ids of the items that are excused from all of the rule's conclusion, if only with one value.
    pub fn of(&self, rule: &Rule) -> Vec<ItemId> {
        let ids = rule.conclusion.first().and_then(|first| self.0.get(first)).into_iter().flatten();
        ids.filter(|name| self.excuses(name, rule))
            .filter_map(|name| ItemId::from_id(Item::split(name).0))
            .collect()
    }
}

/// Rules over a view's attributes, with their measures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleSet {
    pub rules: Vec<Implication>,
    /// The measures of each.
    pub measures: Vec<Measures>,
    /// For each, whether its counts cover the whole scope.
    pub exact: Vec<bool>,
    /// For each, the share of its items that richness alone would make exceptions; or nothing.
    pub expected: Vec<Option<f64>>,
    /// The details of each, or nothing.
    pub details: Vec<Detail>,
    /// The endpoints that gave whole-scope counts.
    pub counted_by: BTreeSet<String>,
}

impl RuleSet {
    /// Measures `rules` in the view.
    pub fn new(view: &View, rules: Vec<Implication>) -> Self {
        let exact = vec![view.snapshot().provenance().is_whole(); rules.len()];
        Self { measures: fca::measure(view.context(), &rules), rules, exact, ..Self::default() }
    }

    /// Keeps the rules at these positions, in this order.
    pub fn keep(&mut self, places: &[usize]) {
        fn keep<T: Clone>(list: &mut Vec<T>, places: &[usize]) {
            *list = places.iter().filter_map(|&place| list.get(place).cloned()).collect();
        }
        keep(&mut self.rules, places);
        keep(&mut self.measures, places);
        keep(&mut self.exact, places);
        keep(&mut self.expected, places);
        keep(&mut self.details, places);
    }

    /// Keeps the rules that reach the thresholds, and that do not follow from those `granted`.
    pub fn keep_beyond(&mut self, thresholds: Thresholds, granted: &fca::Implications) {
        let is_kept = |&place: &usize| {
            let (rule, counts) = (&self.rules[place], self.measures[place].counts);
            counts.supporting >= thresholds.min_support
                && counts.confidence() >= Some(thresholds.min_confidence)
                && !rule.conclusion.meets(&granted.closure(&rule.premise))
        };
        self.keep(&Vec::from_iter((0..self.rules.len()).filter(is_kept)));
    }

    /// Appends rules that were counted on another table. `view` then has the names of all.
    pub fn append(
        &mut self,
        view: &mut View,
        other: Self,
        other_view: &View,
    ) -> Result<(), SnapshotError> {
        for rule in other.rules.iter().map(|rule| other_view.rule(rule)) {
            view.extend(rule.attributes())?;
            self.rules
                .push(Implication::new(view.loaded(&rule.premise), view.loaded(&rule.conclusion)));
        }
        fn join<T: Clone + Default>(list: &mut Vec<T>, other: Vec<T>, [before, after]: [usize; 2]) {
            if !(list.is_empty() && other.is_empty()) {
                list.resize(before, T::default());
                list.extend(other);
                list.resize(after, T::default());
            }
        }
        let lengths = [self.measures.len(), self.rules.len()];
        join(&mut self.expected, other.expected, lengths);
        join(&mut self.details, other.details, lengths);
        self.measures.extend(other.measures);
        self.exact.extend(other.exact);
        self.counted_by.extend(other.counted_by);
        Ok(())
    }

    /// Drops, from the last to the first, each rule that others explain: one with a shorter premise, or a
    /// chain x → z → y whose first step has hardly more exceptions. Each rule has one conclusion.
    pub fn reduce(&mut self) {
        let mut standing = hashbrown::HashMap::<_, Vec<usize>>::new();
        self.rules
            .iter()
            .enumerate()
            .for_each(|(place, rule)| standing.entry(&rule.premise).or_default().push(place));
        let mut kept = Vec::new();
        for (place, Implication { premise, conclusion }) in self.rules.iter().enumerate().rev() {
            let from = |premise: &fca::AttributeSet| {
                standing.get(premise).into_iter().flatten().copied().filter(|&other| other != place)
            };
            let concludes = |premise: &fca::AttributeSet| {
                from(premise).any(|other| self.rules[other].conclusion == *conclusion)
            };
            let refuting = |place: usize| self.measures[place].counts.refuting;
            let is_chained = from(premise).any(|step| {
                2 * refuting(step) <= 3 * refuting(place) + 2
                    && concludes(&self.rules[step].conclusion)
            });
            let is_padded = premise.iter().any(|m| concludes(&[m].into()));
            match is_chained || is_padded || concludes(&[].into()) {
                true => standing.entry(premise).or_default().retain(|&other| other != place),
                false => kept.push(place),
            }
        }
        drop(standing);
        kept.reverse();
        self.keep(&kept);
    }

    /// The refuting items that richness alone would give the rule at `index`.
    pub fn expected_refuting(&self, index: usize) -> Option<f64> {
        Some(super::evidence::expected_refuting(
            (*self.expected.get(index)?)?,
            self.measures[index].counts,
        ))
    }

    /// The rules whose confidence is below `threshold` once excused items are left out.
    pub fn broken(
        &self,
        view: &View,
        exceptions: &Exceptions,
        threshold: f64,
    ) -> Result<Vec<Rule>, SnapshotError> {
        let mut broken = Vec::new();
        for (rule, &Measures { mut counts, .. }) in self.rules.iter().zip(&self.measures) {
            let (context, refuting) = (view.context(), view.context().refuting(rule));
            let ids: BTreeSet<_> = view
                .names(&rule.conclusion)
                .iter()
                .filter_map(|a| exceptions.0.get(a))
                .flatten()
                .collect();
            for id in ids {
                let Some(object) = view.find(id)?.map(|item| item.index()) else {
                    continue;
                };
                let lacks = view.names(
                    &(&(&rule.conclusion - &context.row(object)) - &context.unknown_row(object)),
                );
                let excused =
                    lacks.iter().all(|a| exceptions.0.get(a).is_some_and(|ids| ids.contains(id)));
                counts.refuting =
                    counts.refuting.saturating_sub((refuting.contains(object) && excused).into());
            }
            broken.extend(
                counts
                    .confidence()
                    .filter(|&confidence| confidence < threshold)
                    .map(|_| view.rule(rule)),
            );
        }
        Ok(broken)
    }

    /// Replaces a rule's counts on a sample with those of the whole scope.
    pub fn set_exact(&mut self, index: usize, counts: Counts, endpoint: Option<String>) {
        self.counted_by.extend(endpoint);
        self.measures[index].counts = counts;
        self.exact[index] = true;
    }
}
