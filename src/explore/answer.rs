//! Answers as experts give them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::log::Action;
use crate::model::{AnswerNumber, Attribute};

/// An answer as an expert gives it. Attributes and items may be ids, links or labels. What is left
/// out comes from the question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "answer", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Answer {
    /// The question must hold, or part of it, or another rule.
    Accept {
        /// With `conclusion`, a rule other than the question.
        premise: Option<Vec<String>>,
        /// The part of the conclusion that holds.
        conclusion: Option<Vec<String>>,
        /// A rule of your own in place of the question, such as `P20 -> P570`.
        rule: Option<String>,
    },
    /// Something has the premise and truly lacks some of the conclusion, so the rule is false.
    Counterexample {
        /// The item. Without one the witness is anonymous.
        item: Option<String>,
        /// With a rule that has `?v`, the value that it is paired with.
        value: Option<String>,
        /// What it truly lacks.
        lacks: Option<Vec<String>>,
        /// What it has, if it is a new object.
        has: Option<Vec<String>>,
        /// With `lacks`, a rule to refute other than the question.
        premise: Option<Vec<String>>,
    },
    /// The item need not have these attributes, whatever the rules say.
    Exception {
        /// The item.
        item: String,
        /// With a rule that has `?v`, the value that it is paired with.
        value: Option<String>,
        /// What it is excused from.
        lacks: Option<Vec<String>>,
    },
    /// Statements of the item are errors.
    Wrong {
        /// The item.
        item: String,
        /// With a rule that has `?v`, the value that it is paired with.
        value: Option<String>,
        /// What it should not have.
        has: Option<Vec<String>>,
    },
    /// The item should get this statement. It approves a guess, or gives another value.
    Value {
        /// The item.
        item: String,
        /// The property.
        attribute: String,
        /// The value: an item, or an identifier.
        value: String,
    },
    /// An entry of the worklist has been edited. It is off the list until a refresh shows otherwise.
    Done {
        /// The item.
        item: String,
        /// The entry's value, if the item lacks several.
        value: Option<String>,
        /// What it lacked.
        lacks: Option<Vec<String>>,
    },
    /// An entry of the worklist is put off.
    Later {
        /// The item.
        item: String,
        /// The entry's value, if the item lacks several.
        value: Option<String>,
        /// What it lacks.
        lacks: Option<Vec<String>>,
    },
    /// The question is put aside.
    Skip {
        /// The part of the conclusion to put aside.
        conclusion: Option<Vec<String>>,
    },
    /// Ask no more about these conclusions.
    Mute {
        /// The attributes.
        attributes: Option<Vec<String>>,
    },
    /// Ask again whatever was skipped or muted.
    Revisit {},
    /// Explore these attributes too.
    Add {
        /// The attributes.
        attributes: Vec<String>,
    },
    /// Take back an earlier answer.
    Undo {
        /// Its number; by default the latest that stands.
        number: Option<AnswerNumber>,
    },
    /// A proposal stands.
    Confirm {
        /// Its number.
        number: AnswerNumber,
    },
    /// A proposal is dropped.
    Reject {
        /// Its number.
        number: AnswerNumber,
    },
}

impl Answer {
    /// Accepts the whole question.
    pub fn accept() -> Self {
        Self::Accept { premise: None, conclusion: None, rule: None }
    }

    /// Accepts a written rule, such as `P20 -> P570`.
    pub fn rule(text: &str) -> Self {
        Self::Accept { premise: None, conclusion: None, rule: Some(text.into()) }
    }

    /// Puts the whole question aside.
    pub fn skip() -> Self {
        Self::Skip { conclusion: None }
    }

    /// Says that `item` truly lacks these attributes. A pair goes by its [`crate::model::Item::name`].
    pub fn counterexample(item: &str, lacks: &[Attribute]) -> Self {
        Self::Counterexample {
            item: Some(item.into()),
            value: None,
            lacks: Some(Attribute::ids(lacks)),
            has: None,
            premise: None,
        }
    }

    /// Excuses `item` from these attributes.
    pub fn exception(item: &str, lacks: &[Attribute]) -> Self {
        Self::Exception { item: item.into(), value: None, lacks: Some(Attribute::ids(lacks)) }
    }

    /// Approves a value for an item.
    pub fn value(item: &str, attribute: &Attribute, value: &str) -> Self {
        Self::Value { item: item.into(), attribute: attribute.to_string(), value: value.into() }
    }

    /// The names of attributes that it gives, a written rule's included.
    pub(crate) fn names(&self) -> Vec<String> {
        let lists = match self {
            Self::Accept { rule: Some(text), .. } => return crate::model::Rule::names(text),
            Self::Add { attributes } => return attributes.clone(),
            Self::Accept { premise, conclusion, .. } => vec![premise, conclusion],
            Self::Counterexample { lacks, has, premise, .. } => vec![lacks, has, premise],
            Self::Exception { lacks: list, .. }
            | Self::Wrong { has: list, .. }
            | Self::Done { lacks: list, .. }
            | Self::Later { lacks: list, .. } => vec![list],
            _ => Vec::new(),
        };
        lists.into_iter().flatten().flatten().cloned().collect()
    }

    /// The value of the pair that it names.
    pub(crate) fn paired_value(&self) -> Option<&str> {
        let (item, value) = match self {
            Self::Counterexample { item, value, has, .. } => {
                (item.as_ref().filter(|_| has.is_none())?, value)
            }
            Self::Exception { item, value, .. } | Self::Wrong { item, value, .. } => (item, value),
            _ => return None,
        };
        value.as_deref().or(crate::model::Item::split(item).1)
    }

    /// Whether it takes part of its meaning from the question.
    pub(crate) fn needs_question(&self) -> bool {
        matches!(
            self,
            Self::Accept { premise: None, rule: None, .. }
                | Self::Counterexample { premise: None, .. }
                | Self::Exception { lacks: None, .. }
                | Self::Wrong { has: None, .. }
                | Self::Skip { .. }
                | Self::Mute { attributes: None }
        )
    }

    /// The item that it names, unless it describes a new one.
    pub(crate) fn item_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Counterexample { item, has: None, .. } => item.as_mut(),
            Self::Exception { item, .. }
            | Self::Wrong { item, .. }
            | Self::Value { item, .. }
            | Self::Done { item, .. }
            | Self::Later { item, .. } => Some(item),
            _ => None,
        }
    }

    /// The answer that says what `action` says about a rule or a named item. A counterexample is
    /// to `premise`, or else to the question.
    pub(super) fn repeating(action: &Action, premise: Option<&[Attribute]>) -> Option<Self> {
        let ids = |side: &[Attribute]| Some(Attribute::ids(side));
        let against = |item: &str, has, lacks| Self::Counterexample {
            item: Some(item.into()),
            value: None,
            has,
            lacks: ids(lacks),
            premise: premise.and_then(ids),
        };
        Some(match action {
            Action::Accept { rule } => Self::Accept {
                premise: ids(&rule.premise),
                conclusion: ids(&rule.conclusion),
                rule: None,
            },
            Action::Counterexample { item, lacks, .. } => against(item, None, lacks),
            Action::Witness { name, has, lacks } => against(name.as_ref()?, ids(has), lacks),
            Action::Exception { item, lacks, .. } => Self::exception(item, lacks),
            Action::Wrong { item, has, .. } => {
                Self::Wrong { item: item.clone(), value: None, has: ids(has) }
            }
            Action::Value { item, attribute, value } => {
                Self::value(item, &Attribute::plain(*attribute), &value.to_string())
            }
            _ => return None,
        })
    }
}
