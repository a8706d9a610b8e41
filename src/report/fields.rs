//! The JSON that reports and dialogues share.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::words::{self, Words};
use crate::analysis::{Evidence, Example};
use crate::explore::Suspension;
use crate::fca::Counts;
use crate::model::{AnswerNumber, Attribute, Rule, Snapshot};

/// Counts, with what follows from them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CountFields {
    #[serde(flatten)]
    pub counts: Counts,
    confidence: Option<f64>,
    interval: Option<(f64, f64)>,
    pub exact: bool,
}

impl CountFields {
    pub fn new(counts: Counts, exact: bool) -> Self {
        Self { counts, confidence: counts.confidence(), interval: counts.interval(), exact }
    }
}

/// One rule with its evidence.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RuleFields {
    pub id: String,
    #[serde(flatten)]
    pub rule: Rule,
    #[serde(flatten)]
    pub tally: CountFields,
    expected: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counted: Option<jiff::Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counted_by: Option<String>,
    parts: Vec<Part>,
    pub examples: Vec<Example>,
    labels: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Part {
    attribute: Attribute,
    present: u64,
    missing: u64,
    no_value: u64,
    expected: Option<f64>,
}

impl RuleFields {
    pub fn new(snapshot: &Snapshot, evidence: &Evidence, examples: Vec<Example>) -> Self {
        let Evidence { rule, counts, parts, exact, counted, counted_by, .. } = evidence.clone();
        let part = |(place, (attribute, own)): (_, (_, Counts))| Part {
            expected: evidence.expected_missing(place),
            attribute,
            present: own.supporting,
            missing: own.refuting,
            no_value: own.no_value,
        };
        Self {
            id: rule.id().to_string(),
            tally: CountFields::new(counts, exact),
            parts: rule.conclusion.iter().cloned().zip(parts).enumerate().map(part).collect(),
            expected: evidence.expected_refuting(),
            labels: rule.attributes().map(|a| (a.to_string(), snapshot.label(a))).collect(),
            rule,
            counted,
            counted_by,
            examples,
        }
    }
}

#[derive(Serialize)]
pub struct SuspensionFields {
    pub answer: AnswerNumber,
    pub cause: String,
}

impl SuspensionFields {
    pub fn new(words: Words, suspension: &Suspension) -> Self {
        Self { answer: suspension.answer, cause: words.suspension(suspension) }
    }
}

/// The provenance as it is stored, but with its notes in words.
pub fn provenance(snapshot: &Snapshot) -> serde_json::Value {
    let mut fields = serde_json::json!(snapshot.provenance());
    fields["notes"] = snapshot.provenance().notes.iter().map(words::note).collect();
    fields
}
