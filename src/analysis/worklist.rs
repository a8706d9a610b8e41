//! Statements that are probably missing, each with its reason.

use serde::Serialize;

use super::{Guess, RuleSet};
use crate::fca::ObjectSet;
use crate::model::{
    AnswerNumber, Attribute, ItemId, ItemKey, Position, PropertyId, Rule, SnapshotError, Value,
    View,
};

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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reason {
    /// The rules that lead from what the item has to what it lacks, in order.
    pub chain: Vec<Step>,
    /// The product of their confidences.
    pub confidence: f64,
    /// What stands against making the edit, if anything does.
    pub held: Option<Held>,
    /// The answer that approved the value, if no rule gives it.
    pub approved: Option<AnswerNumber>,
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
    /// The position of its value, if it has one that the attribute does not name.
    pub value: Option<u32>,
}

impl Gap {
    pub fn new(item: Position, attribute: usize, reason: usize) -> Self {
        Self { item, attribute: attribute as u32, reason: reason as u32, value: None }
    }

    pub fn lacks<'a>(&self, view: &'a View) -> &'a Attribute {
        &view.attributes()[self.attribute as usize]
    }
}

/// Missing statements over a view of items: each statement once, the likeliest first.
#[derive(Clone, Debug, Default)]
pub struct Worklist {
    /// The missing statements.
    pub gaps: Vec<Gap>,
    /// The reasons, which gaps share.
    pub reasons: Vec<Reason>,
    pub values: Vec<Value>,
    /// The likeliest value for entries that have none, by item and attribute.
    pub guesses: hashbrown::HashMap<(Position, u32), Guess>,
    /// The data that the guesses were learnt from.
    pub guessed_from: Option<crate::model::Snapshot>,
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
        // A property also stands for its values.
        let is_wanted = |own: &Attribute| {
            self.only.contains(own)
                || own
                    .path()
                    .and(own.stated())
                    .is_some_and(|own| self.only.contains(&Attribute::Property(own)))
        };
        let (Worklist { gaps, reasons, .. }, only) = (worklist, view.matching(is_wanted));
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

    /// The whole statement that is missing, if its value is known.
    pub fn statement(&self, view: &View, gap: &Gap) -> Option<(PropertyId, Value)> {
        let (attribute, own) =
            (gap.lacks(view), gap.value.map(|own| self.values[own as usize].clone()));
        Some((attribute.stated()?, own.or_else(|| attribute.item().map(Value::Item))?))
    }

    pub fn guess(&self, gap: &Gap) -> Option<&Guess> {
        self.guesses.get(&(gap.item, gap.attribute))
    }

    /// Adds an entry with a value of its own.
    pub fn push(&mut self, gap: Gap, value: Value) {
        self.gaps.push(Gap { value: Some(self.values.len() as u32), ..gap });
        self.values.push(value);
    }

    /// Takes over the entries of a worklist of pairs. `view` then has their attributes.
    pub fn add_pairs(
        &mut self,
        view: &mut View,
        other: Self,
        pairs: &View,
    ) -> Result<(), SnapshotError> {
        let used = crate::fca::AttributeSet::from_iter(
            other.gaps.iter().map(|gap| gap.attribute as usize),
        );
        view.extend(&pairs.names(&used))?;
        let places = Vec::from_iter(pairs.attributes().iter().map(|own| view.index(own)));
        for gap in &other.gaps {
            let Some((ItemId(item), value)) = pairs.snapshot().pair(pairs.key(gap.item)) else {
                continue;
            };
            if let Some((item, attribute)) =
                view.position(ItemKey(item)).zip(places[gap.attribute as usize])
            {
                self.push(
                    Gap::new(item, attribute, self.reasons.len() + gap.reason as usize),
                    value,
                );
            }
        }
        self.reasons.extend(other.reasons);
        Ok(())
    }

    /// Puts the likeliest first, and keeps one entry for each statement. "Lacks P17" goes if another
    /// entry names the value.
    pub fn settle(&mut self, view: &View) {
        let mut gaps = std::mem::take(&mut self.gaps);
        gaps.sort_by(|a, b| self.reason(b).confidence.total_cmp(&self.reason(a).confidence));
        if !self.values.is_empty() {
            let (mut seen, mut named) = (hashbrown::HashSet::new(), hashbrown::HashSet::new());
            gaps.retain(|gap| {
                self.statement(view, gap).is_none_or(|own| {
                    named.insert((gap.item, own.0));
                    seen.insert((gap.item, own))
                })
            });
            gaps.retain(|gap| match gap.lacks(view) {
                Attribute::Property(own) if gap.value.is_none() => {
                    !named.contains(&(gap.item, *own))
                }
                _ => true,
            });
        }
        self.gaps = gaps;
    }

    /// The items that refute mined rules, each under the first rule that it refutes.
    pub fn from_rules(view: &View, mined: &RuleSet) -> Self {
        let context = view.context();
        let mut listed = vec![ObjectSet::empty(context.objects()); context.attributes()];
        let mut worklist = Self::default();
        for (rule, measures) in mined.rules.iter().zip(&mined.measures) {
            let (before, reason) = (worklist.gaps.len(), worklist.reasons.len());
            for m in rule.conclusion.iter().filter(|_| measures.counts.refuting > 0) {
                let mut new =
                    context.refuting(&crate::fca::Implication::new(rule.premise.clone(), [m]));
                new -= &listed[m];
                listed[m] |= &new;
                let gap = |object| Gap::new(Position::new(object), m, reason);
                worklist.gaps.extend(new.iter().map(gap));
            }
            if worklist.gaps.len() > before {
                let chain = vec![Step { rule: view.rule(rule), answer: None }];
                let confidence = measures.counts.confidence().unwrap_or(0.0);
                worklist.reasons.push(Reason { chain, confidence, ..Reason::default() });
            }
        }
        worklist
    }
}
