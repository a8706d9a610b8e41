//! Statements that are probably missing, each with its reason.

use serde::Serialize;

use super::RuleSet;
use crate::fca::ObjectSet;
use crate::model::{Rule, View};

/// One rule in a chain of reasoning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// The answer that accepted it. None for a rule that is mined, or holds by notation or scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<usize>,
}

/// Why statements are on a worklist.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// The rules that lead from what the item has to what it lacks, in order.
    pub chain: Vec<Step>,
    /// The product of their confidences.
    pub confidence: f64,
}

/// One missing statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The item's position in the view.
    pub object: u32,
    /// The attribute's index in the view.
    pub attribute: u32,
    /// The position of its reason.
    pub reason: u32,
}

/// Missing statements over a view: each item and attribute once, the likeliest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Worklist {
    /// The missing statements.
    pub gaps: Vec<Gap>,
    /// The reasons, which gaps share.
    pub reasons: Vec<Reason>,
}

impl Worklist {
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
                let gap = |object| Gap { object: object as u32, attribute: m as u32, reason };
                worklist.gaps.extend(new.iter().map(gap));
            }
            if worklist.gaps.len() > before {
                let chain = vec![Step { rule: view.rule(rule), answer: None }];
                let confidence = measures.counts.confidence().unwrap_or(0.0);
                worklist.reasons.push(Reason { chain, confidence });
            }
        }
        worklist
    }
}
