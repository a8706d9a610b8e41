//! Statements that are probably missing, each with its reason.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

impl Step {
    /// Its rule, and only the part that concludes `goal` if it does.
    pub(crate) fn towards(&self, goal: &Attribute) -> Rule {
        self.rule
            .parts()
            .find(|part| part.conclusion[0] == *goal)
            .unwrap_or_else(|| self.rule.clone())
    }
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
    /// The answer that marked its entries as done or for later.
    pub marked: Option<(Progress, AnswerNumber)>,
}

/// Where the work on an entry stands.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// It is still to do.
    Open,
    /// It was put off.
    Later,
    /// It is held.
    Check,
    /// Somebody has made the edit, and the data has not been fetched since.
    Done,
}

/// Why an entry is a thing to check rather than an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub enum Held {
    /// The item has that statement, or one that the chain of rules needs, as deprecated.
    #[serde(rename = "deprecated")]
    Deprecated,
    /// It has another value for a property that takes one.
    #[serde(rename = "other value")]
    OtherValue,
    /// It has that value under a property that excludes this one, as mother excludes father.
    #[serde(rename = "other role")]
    OtherRole,
}

/// What to keep together. Groups come in the order of their likeliest entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Item,
    Property,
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
    /// How the entries are grouped, if they are.
    pub by: Option<Grouping>,
}

impl Reason {
    pub fn progress(&self) -> Progress {
        let unmarked = if self.held.is_some() { Progress::Check } else { Progress::Open };
        self.marked.map_or(unmarked, |own| own.0)
    }

    /// What the item has that the chain starts from.
    pub fn given(&self) -> Vec<Attribute> {
        let is_derived = |own| self.chain.iter().any(|step| step.rule.conclusion.contains(own));
        let premises = self.chain.iter().flat_map(|step| &step.rule.premise);
        Attribute::distinct(premises.filter(|own| !is_derived(own)))
    }
}

impl Worklist {
    /// Why an entry is listed.
    pub fn reason(&self, gap: &Gap) -> &Reason {
        &self.reasons[gap.reason as usize]
    }

    /// An entry's value, if it has one that its attribute does not name.
    pub fn value(&self, gap: &Gap) -> Option<&Value> {
        gap.value.map(|own| &self.values[own as usize])
    }

    /// The whole statement that is missing, if its value is known.
    pub fn statement(&self, view: &View, gap: &Gap) -> Option<(PropertyId, Value)> {
        let (attribute, own) = (gap.lacks(view), self.value(gap).cloned());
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
            gaps.retain(|gap| match gap.lacks(view).property() {
                Some(own) if gap.value.is_none() => !named.contains(&(gap.item, own)),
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
