//! Mining a view for rules.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Withheld;
use crate::fca::{self, Budget, Counts, Implication, Measures, Stopped, Thresholds};
use crate::model::{Attribute, Item, ItemId, Rule, SnapshotError, View};

/// The families of rules that can be mined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    #[default]
    Concise,
    Canonical,
    Luxenburger,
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
        if self.kind == RuleKind::Canonical {
            return Thresholds {
                min_support: self.min_support.unwrap_or(0),
                min_confidence: 1.0,
                ..usual
            };
        }
        Thresholds {
            min_support: self.min_support.unwrap_or(usual.min_support),
            min_confidence: self.min_confidence.unwrap_or(usual.min_confidence),
            max_premise: self.max_premise.unwrap_or(usual.max_premise),
        }
    }

    /// The concise rules that are worth stating: none that follows from the notation or the
    /// scope, and none that concludes something withheld.
    pub(crate) fn concise(
        &self,
        view: &View,
        withheld: &Withheld,
        budget: &Budget,
    ) -> Result<Vec<(Implication, Counts)>, Stopped> {
        let thresholds = self.thresholds(view.context().objects());
        let mut rules = fca::concise_rules(view.context(), thresholds, budget)?;
        let given = view.given();
        rules.retain(|(rule, _)| {
            withheld.allows(rule) && !rule.conclusion.meets(&given.closure(&rule.premise))
        });
        Ok(rules)
    }

    /// Mines the view. Concise rules come surest first, and those of a basis best supported first.
    pub fn run(
        &self,
        view: &View,
        withheld: &Withheld,
        budget: &Budget,
    ) -> Result<RuleSet, Stopped> {
        let context = view.context();
        let Thresholds { min_support, min_confidence, .. } = self.thresholds(context.objects());
        let rules = match self.kind {
            RuleKind::Concise => {
                self.concise(view, withheld, budget)?.into_iter().map(|(rule, _)| rule).collect()
            }
            RuleKind::Canonical => fca::canonical_basis(context, min_support, budget)?,
            RuleKind::Luxenburger => {
                fca::luxenburger_basis(context, min_support, min_confidence, budget)?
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

    /// The ids of the items that are excused from all of the rule's conclusion.
    pub fn of(&self, rule: &Rule) -> Vec<ItemId> {
        let excused =
            |attribute, id: &String| self.0.get(attribute).is_some_and(|ids| ids.contains(id));
        let ids = rule.conclusion.first().and_then(|first| self.0.get(first)).into_iter().flatten();
        ids.filter(|id| rule.conclusion.iter().all(|a| excused(a, id)))
            .filter_map(|id| ItemId::from_id(id))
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
