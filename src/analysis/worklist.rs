//! Statements that are probably missing, each with its reason.

use serde::Serialize;

use super::RuleSet;
use crate::fca::ObjectSet;
use crate::model::{AnswerNumber, Attribute, Position, Rule, View};

/// One rule in a chain of reasoning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// The answer that accepted it. None for a rule that is mined, or holds by notation or scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<AnswerNumber>,
}

/// Why statements are on a worklist.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// The rules that lead from what the item has to what it lacks, in order.
    pub chain: Vec<Step>,
    /// The product of their confidences.
    pub confidence: f64,
    /// What stands against making the edit, if anything does.
    pub held: Option<Held>,
}

/// Why an entry is a thing to check rather than an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub enum Held {
    /// The item has that statement, or one that the chain of rules needs, as deprecated.
    #[serde(rename = "deprecated")]
    Deprecated,
    /// It has another value for a property that takes one.
    #[serde(rename = "other value")]
    OtherValue,
}

/// One missing statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    pub item: Position,
    /// The attribute's index in the view.
    pub attribute: u32,
    /// The position of its reason.
    pub reason: u32,
}

impl Gap {
    pub fn lacks<'a>(&self, view: &'a View) -> &'a Attribute {
        &view.attributes()[self.attribute as usize]
    }
}

/// Missing statements over a view: each item and attribute once, the likeliest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Worklist {
    /// The missing statements.
    pub gaps: Vec<Gap>,
    /// The reasons, which gaps share.
    pub reasons: Vec<Reason>,
}

/// Which entries of a worklist to list, and in what order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// Only these missing attributes, if any are given.
    pub only: Vec<Attribute>,
    /// Only these items, by key.
    pub among: Option<roaring::RoaringBitmap>,
    /// Only entries of at least this confidence.
    pub min_confidence: Option<f64>,
    /// Only the likeliest so many.
    pub limit: Option<usize>,
    /// How to group those.
    pub by: Option<Grouping>,
}

/// What to keep together. Groups come in the order of their likeliest entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Item,
    Property,
}

impl Listing {
    /// Whether it drops entries other than by its limit.
    pub fn filters(&self) -> bool {
        !self.only.is_empty() || self.among.is_some() || self.min_confidence.is_some()
    }

    /// Filters, cuts and groups `worklist`. Returns how many entries pass before the cut.
    pub fn apply(&self, view: &View, worklist: &mut Worklist) -> usize {
        let (Worklist { gaps, reasons }, only) = (worklist, view.loaded(&self.only));
        gaps.retain(|gap| {
            (self.only.is_empty() || only.contains(gap.attribute as usize))
                && self.among.iter().all(|among| among.contains(view.key(gap.item).0))
                && Some(reasons[gap.reason as usize].confidence) >= self.min_confidence
        });
        // `P17` and `P17=Q155` on one item are one statement.
        let refinements = view.refinements();
        let is_refinement: crate::fca::AttributeSet =
            refinements.iter().flatten().copied().collect();
        let refined = gaps.iter().filter(|gap| is_refinement.contains(gap.attribute as usize));
        let refined: hashbrown::HashSet<_> =
            refined.map(|gap| (gap.item, gap.attribute as usize)).collect();
        gaps.retain(|gap| {
            !refinements[gap.attribute as usize].iter().any(|&m| refined.contains(&(gap.item, m)))
        });
        let total = gaps.len();
        gaps.truncate(self.limit.unwrap_or(total));
        if let Some(by) = self.by {
            let mut places = hashbrown::HashMap::new();
            gaps.sort_by_cached_key(|gap| {
                let next = places.len();
                *places
                    .entry(if by == Grouping::Item {
                        gap.item.index()
                    } else {
                        gap.attribute as usize
                    })
                    .or_insert(next)
            });
        }
        total
    }
}

impl Worklist {
    /// Why an entry is listed.
    pub fn reason(&self, gap: &Gap) -> &Reason {
        &self.reasons[gap.reason as usize]
    }

    /// The items that refute mined rules, each under the first rule that it refutes.
    pub fn from_rules(view: &View, mined: &RuleSet) -> Self {
        let context = view.context();
        let mut listed = vec![ObjectSet::empty(context.objects()); context.attributes()];
        let mut worklist = Self::default();
        for (rule, measures) in mined.rules.iter().zip(&mined.measures) {
            let (before, reason) = (worklist.gaps.len(), worklist.reasons.len() as u32);
            for m in rule.conclusion.iter().filter(|_| measures.counts.refuting > 0) {
                let mut new =
                    context.refuting(&crate::fca::Implication::new(rule.premise.clone(), [m]));
                new -= &listed[m];
                listed[m] |= &new;
                let gap = |object| Gap { item: Position::new(object), attribute: m as u32, reason };
                worklist.gaps.extend(new.iter().map(gap));
            }
            if worklist.gaps.len() > before {
                let chain = vec![Step { rule: view.rule(rule), answer: None }];
                let confidence = measures.counts.confidence().unwrap_or(0.0);
                worklist.reasons.push(Reason { chain, confidence, held: None });
            }
        }
        worklist
    }
}
