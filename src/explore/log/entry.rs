//! One answer as it is stored. It is complete in itself, and needs no question to be understood.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{AnswerNumber, Attribute, PropertyId, Row, Rule, Value};

/// What an answer's rule ranges over: attributes, or the objects of the transposed context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    #[default]
    Attributes,
    Objects,
}

impl Subject {
    pub fn other(self) -> Self {
        if self == Self::Objects { Self::Attributes } else { Self::Objects }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub number: AnswerNumber,
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Rule>,
    #[serde(flatten)]
    pub by: Attribution,
    pub time: Timestamp,
    /// A proposal changes no result until a person confirms it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proposed: bool,
    #[serde(default)]
    pub subject: Subject,
}

/// An entry that has no number yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pending {
    pub action: Action,
    pub question: Option<Rule>,
    pub by: Attribution,
}

/// What an answer says. A `row` is what was recorded about the item at the time, and is missing
/// for an object outside the data. The `item` of a pair is its name: see [`crate::model::Item::name`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "answer", rename_all = "snake_case")]
pub enum Action {
    Accept {
        rule: Rule,
    },
    /// A real item truly lacks these attributes.
    Counterexample {
        item: String,
        lacks: Vec<Attribute>,
        row: Row,
    },
    /// Something outside the data has these attributes and lacks those.
    Witness {
        name: Option<String>,
        has: Vec<Attribute>,
        lacks: Vec<Attribute>,
    },
    Exception {
        item: String,
        lacks: Vec<Attribute>,
        row: Option<Row>,
    },
    Wrong {
        item: String,
        has: Vec<Attribute>,
        row: Option<Row>,
    },
    /// A person has approved this statement.
    Value {
        item: String,
        attribute: PropertyId,
        value: Value,
    },
    /// These entries of the worklist have been edited. It holds until the data is fetched anew.
    Done {
        item: String,
        lacks: Vec<Attribute>,
    },
    Later {
        item: String,
        lacks: Vec<Attribute>,
    },
    Skip {
        rule: Rule,
    },
    Mute {
        attributes: Vec<Attribute>,
    },
    Revisit,
    Add {
        attributes: Vec<Attribute>,
    },
    Reject {
        proposal: AnswerNumber,
    },
    Undo {
        undoes: AnswerNumber,
    },
    /// It keeps the number of an answer that was lost from a damaged file.
    Lost,
}

/// Who gave an answer, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribution {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expert: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub votes: Vec<Vote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirms: Option<AnswerNumber>,
}

/// Where an answer came from, if not from its expert.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Constraints,
    File(String),
    Proposal { expert: Option<String>, reason: Option<String> },
    Vote { name: String, reason: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Yes,
    No,
    Unsure,
}

/// What one person in a room thinks of some parts of a question's conclusion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    pub name: String,
    pub choice: Choice,
    pub parts: Vec<Attribute>,
    /// The id or name of their counterexample, which passed every check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    /// What that counterexample has, if they described it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub has: Vec<Attribute>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Whether two lists share an attribute.
pub fn meet(some: &[Attribute], others: &[Attribute]) -> bool {
    some.iter().any(|own| others.contains(own))
}

impl Entry {
    /// The attributes that the answer keeps under exploration while it is in force.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        let refuted = self.question.iter().filter(|_| self.action.confirmed_absent().is_some());
        self.action.attributes().chain(refuted.flat_map(|question| &question.premise))
    }

    /// The first part of its question that it refutes, if it is a counterexample.
    pub fn refuted(&self) -> Option<Rule> {
        let (lacks, asked) = (self.action.confirmed_absent()?, self.question.as_ref()?);
        let part = asked.conclusion.iter().find(|attribute| lacks.contains(attribute))?;
        Some(Rule::new(asked.premise.clone(), vec![part.clone()]))
    }

    /// The votes that the answer went against.
    pub fn dissent(&self) -> impl Iterator<Item = &Vote> {
        self.by.votes.iter().filter(|vote| {
            let meets = |decided: &[Attribute]| meet(&vote.parts, decided);
            match (&self.action, vote.choice) {
                (Action::Accept { rule }, choice) => {
                    choice == Choice::No && meets(&rule.conclusion)
                }
                (Action::Skip { rule }, _) => vote.item.is_some() && meets(&rule.conclusion),
                (Action::Witness { name: name @ Some(_), has, .. }, Choice::No) => {
                    // They described an object of that name otherwise.
                    vote.item == *name
                        && !(vote.has.len() == has.len()
                            && has.iter().all(|own| vote.has.contains(own)))
                }
                (action, choice) => {
                    choice == Choice::Yes && action.confirmed_absent().is_some_and(meets)
                }
            }
        })
    }
}

impl Action {
    /// The attributes about which it claims something. Putting one aside claims nothing.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        let (first, second): (&[_], &[_]) = match self {
            Self::Accept { rule } => (&rule.premise, &rule.conclusion),
            Self::Witness { has, lacks, .. } => (has, lacks),
            Self::Counterexample { lacks: list, .. }
            | Self::Exception { lacks: list, .. }
            | Self::Wrong { has: list, .. }
            | Self::Add { attributes: list } => (list, &[]),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }

    /// What was recorded about its item.
    pub fn row(&self) -> Option<&Row> {
        match self {
            Self::Counterexample { row, .. } => Some(row),
            Self::Exception { row, .. } | Self::Wrong { row, .. } => row.as_ref(),
            _ => None,
        }
    }

    /// Whether it can change what is known about pairs, or else about items.
    pub fn bears_on(&self, pairs: bool) -> bool {
        let has_path = |attributes: &[Attribute]| attributes.iter().any(|own| own.path().is_some());
        match self {
            Self::Mute { .. } | Self::Revisit | Self::Undo { .. } => true,
            Self::Accept { rule } | Self::Skip { rule } => has_path(&rule.conclusion) == pairs,
            Self::Wrong { has, row: Some(row), .. } => {
                (has_path(has) || has_path(&row.has)) == pairs
            }
            _ => self.attributes().any(|own| own.path().is_some()) == pairs,
        }
    }

    /// What its item truly lacks, if it is a counterexample of either kind.
    pub fn confirmed_absent(&self) -> Option<&[Attribute]> {
        match self {
            Self::Counterexample { lacks, .. } | Self::Witness { lacks, .. } => Some(lacks),
            _ => None,
        }
    }

    /// The id or name of the item that it is about.
    pub fn item(&self) -> Option<&str> {
        match self {
            Self::Counterexample { item, .. }
            | Self::Exception { item, .. }
            | Self::Wrong { item, .. }
            | Self::Value { item, .. }
            | Self::Done { item, .. }
            | Self::Later { item, .. } => Some(item),
            Self::Witness { name, .. } => name.as_deref(),
            _ => None,
        }
    }
}
