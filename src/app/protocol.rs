//! The requests and replies of a dialogue. JSON lines, the page and MCP all carry these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{Error, usage};
use super::learn::Repair;
use crate::explore::{Answer, Completeness, Mode, Motive, Subject};
use crate::model::Attribute;
use crate::report::RuleFields;

/// How many refuting items come with a question, unless more are asked for.
pub const EXAMPLES: usize = 10;

/// An answer, with what its sender says about it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Submission {
    #[serde(flatten)]
    pub answer: Answer,
    /// The `id` of the question that it answers.
    pub question: Option<String>,
    pub expert: Option<String>,
    pub reason: Option<String>,
    /// Undos and exceptions that remove its conflict. All are stored with it, or none.
    #[serde(default)]
    pub resolve: Vec<Answer>,
}

impl From<Answer> for Submission {
    fn from(answer: Answer) -> Self {
        Self { answer, question: None, expert: None, reason: None, resolve: Vec::new() }
    }
}

/// A request that stores nothing.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "answer", rename_all = "snake_case")]
pub enum Query {
    Show {
        examples: Option<usize>,
    },
    Why {
        rule: String,
    },
    Repair(Repair),
    Proposals {},
    Turn {},
    Mode {
        mode: Mode,
    },
    #[serde(other)]
    Other,
}

pub enum Request {
    Submission(Submission),
    Query(Query),
}

impl Request {
    pub fn parse(json: &[u8]) -> Result<Self, Error> {
        let request = serde_json::from_slice(json).and_then(|query| match query {
            Query::Other => serde_json::from_slice(json).map(Self::Submission),
            query => Ok(Self::Query(query)),
        });
        request.or_else(|error| {
            usage(format!(r#"{error}. Send one JSON object, such as {{"answer": "accept"}}"#))
        })
    }
}

/// What the expert sees next. It has exactly one of its fields.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Prompt {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Card>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub done: Option<Done>,
}

/// A question, with its evidence and its words.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Card {
    #[serde(flatten)]
    pub evidence: RuleFields,
    /// It leaves a conclusion of several attributes to a list, which `full_sentence` does not.
    pub sentence: String,
    pub full_sentence: String,
    pub coverage: String,
    pub because: String,
    pub motive: Motive,
    pub weak: bool,
    /// The first weak question says that the good ones have run out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// The premise that says the same of the whole class.
    pub class: Vec<Attribute>,
    pub gain: usize,
    pub constrained: Vec<Attribute>,
    /// It is given if many of the statements that it would find could not become edits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caution: Option<String>,
    pub subject: Subject,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_scope_unknown: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Done {
    pub answers: usize,
    pub rules: usize,
    pub missing: usize,
    pub complete: bool,
    pub completeness: Option<Completeness>,
    pub sentence: String,
    pub subject: Subject,
    /// Whether the dialogue can go on with questions about values.
    pub has_values: bool,
    /// Why no next question can be found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stuck: Option<String>,
}

/// A narrower version of a refuted rule.
#[derive(Serialize, JsonSchema)]
pub struct Offer {
    #[serde(flatten)]
    pub evidence: RuleFields,
    pub sentence: String,
}
