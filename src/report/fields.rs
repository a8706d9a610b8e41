//! The JSON that reports and dialogues share.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::words::{self, Words};
use crate::analysis::{Evidence, Example, Gap, Guess, Worklist};
use crate::explore::Suspension;
use crate::fca::Counts;
use crate::model::{AnswerNumber, Attribute, Item, Rule, Snapshot, SnapshotError, Value, View};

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

/// A guessed value.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GuessFields {
    /// The id of the value.
    pub value: String,
    /// Its label.
    pub label: String,
    /// The chance that it is right.
    pub score: f64,
    /// Its strongest reason, in words.
    pub because: String,
}

impl GuessFields {
    pub(crate) fn new(data: &Snapshot, guess: &Guess) -> Result<Self, SnapshotError> {
        let Item { id: value, label, .. } = data.shown(&Value::Item(guess.value))?;
        Ok(Self { value, label, score: guess.score, because: Words(data).basis(guess)? })
    }

    /// The guess for an entry that has no value.
    pub(crate) fn of(worklist: &Worklist, gap: &Gap) -> Result<Option<Self>, SnapshotError> {
        let guess =
            worklist.guessed_from.as_ref().zip(worklist.guess(gap).filter(|_| gap.value.is_none()));
        guess.map(|(data, guess)| Self::new(data, guess)).transpose()
    }
}

impl std::fmt::Display for GuessFields {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let value = words::labelled(self.label.clone(), &self.value);
        write!(f, "perhaps {value}, {}", words::percent(Some(self.score)))
    }
}

/// The item of an entry, with the value if the attribute does not name it.
pub fn listed(view: &View, worklist: &Worklist, gap: &Gap) -> Result<Item, SnapshotError> {
    let (item, value) = (view.item(gap.item)?, worklist.value(gap));
    let Some(value) = value else { return Ok(item) };
    let mut shown = view.snapshot().shown(value)?;
    if let Some(data) = worklist.guessed_from.as_ref().filter(|_| shown.label == shown.id) {
        shown = data.shown(value)?;
    }
    Ok(item.with_value(shown))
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
