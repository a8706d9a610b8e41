//! What an exploration stores: its settings and its answers, each complete in itself.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Vote;
use crate::model::{Attribute, Item, Row, Rule};

/// The order in which questions come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The rules that find the most missing statements
    #[default]
    Gaps,
    /// Every rule, as the canonical basis, simplest first
    Complete,
}

/// How an exploration runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The attributes that it starts with. Answers can add more.
    pub attributes: Vec<Attribute>,
    /// Those that the user named, which may be concluded even if sensitive.
    pub named: Vec<Attribute>,
    /// The order of questions.
    pub mode: Mode,
    /// Whether every absence in the data counts as confirmed.
    pub closed_world: bool,
    /// The fewest items that a question must rest on.
    pub min_support: Option<u64>,
    /// Whether sensitive attributes may be concluded.
    pub include_sensitive: bool,
}

impl Settings {
    /// An open-world exploration of `attributes` in gaps order.
    pub fn new(attributes: Vec<Attribute>) -> Self {
        Self { attributes, ..Self::default() }
    }
}

/// Who gives an answer, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attribution {
    /// The expert's name, if they gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expert: Option<String>,
    /// Their reason or source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How a room voted on the question.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub votes: Vec<Vote>,
    /// The number of the proposal that they confirm.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirms: Option<usize>,
}

/// What an answer's rule ranges over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Attributes.
    #[default]
    Attributes,
    /// Objects, in the transposed context.
    Objects,
}

impl Subject {
    /// The opposite direction.
    pub fn other(self) -> Self {
        if self == Self::Objects { Self::Attributes } else { Self::Objects }
    }
}

/// One answer in the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its place in the log, from 1.
    pub number: usize,
    /// What it says.
    #[serde(flatten)]
    pub action: Action,
    /// The question that it answers, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Rule>,
    /// Who gave it, and why.
    #[serde(flatten)]
    pub by: Attribution,
    /// When.
    pub time: Timestamp,
    /// Whether it is only a proposal, which changes no result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proposed: bool,
    /// What it ranges over.
    #[serde(default)]
    pub subject: Subject,
}

/// What an answer says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "answer", rename_all = "snake_case")]
pub enum Action {
    /// The rule holds.
    Accept {
        /// The rule.
        rule: Rule,
    },
    /// A real item truly lacks these attributes.
    Counterexample {
        /// Its id.
        item: String,
        /// What it lacks.
        lacks: Vec<Attribute>,
        /// What was recorded about it at the time.
        row: Row,
    },
    /// Something outside the data has these attributes and lacks those.
    Witness {
        /// Its name, unless it is anonymous.
        name: Option<String>,
        /// What it has.
        has: Vec<Attribute>,
        /// What it lacks.
        lacks: Vec<Attribute>,
    },
    /// The item is excused from having these attributes.
    Exception {
        /// Its id or name.
        item: String,
        /// What it need not have.
        lacks: Vec<Attribute>,
        /// What was recorded about it at the time; none for an object outside the data.
        row: Option<Row>,
    },
    /// These recorded statements are errors.
    Wrong {
        /// The item's id or name.
        item: String,
        /// What it should not have.
        has: Vec<Attribute>,
        /// What was recorded about it at the time; none for an object outside the data.
        row: Option<Row>,
    },
    /// Not now.
    Skip {
        /// The rule put aside.
        rule: Rule,
    },
    /// Ask no more about these conclusions.
    Mute {
        /// The attributes.
        attributes: Vec<Attribute>,
    },
    /// Ask again whatever was skipped or muted.
    Revisit,
    /// Explore these attributes too.
    Add {
        /// The attributes.
        attributes: Vec<Attribute>,
    },
    /// It keeps the number of an answer that was lost from a damaged file.
    Lost,
    /// A proposal is dropped.
    Reject {
        /// Its number.
        proposal: usize,
    },
    /// An earlier answer no longer stands.
    Undo {
        /// Its number.
        undoes: usize,
    },
}

impl Entry {
    /// The first part of its question that it refutes, if it names an item as counterexample.
    pub fn refuted(&self) -> Option<Rule> {
        let (Action::Counterexample { lacks, .. }, Some(asked)) = (&self.action, &self.question)
        else {
            return None;
        };
        let conclusion =
            Vec::from_iter(asked.conclusion.iter().filter(|a| lacks.contains(a)).take(1).cloned());
        (!conclusion.is_empty()).then(|| Rule::new(asked.premise.clone(), conclusion))
    }

    /// The attributes that the answer brings into the exploration.
    pub(super) fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.action.attributes().chain(self.question.iter().flat_map(Rule::attributes))
    }
}

impl Action {
    pub(super) fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        let (first, second): (&[_], &[_]) = match self {
            Self::Accept { rule } | Self::Skip { rule } => (&rule.premise, &rule.conclusion),
            Self::Witness { has, lacks, .. } => (has, lacks),
            Self::Counterexample { lacks: list, .. }
            | Self::Exception { lacks: list, .. }
            | Self::Wrong { has: list, .. }
            | Self::Mute { attributes: list }
            | Self::Add { attributes: list } => (list, &[]),
            Self::Revisit | Self::Lost | Self::Reject { .. } | Self::Undo { .. } => (&[], &[]),
        };
        first.iter().chain(second)
    }

    /// The id or name of the item that it is about.
    pub fn item(&self) -> Option<&str> {
        match self {
            Self::Counterexample { item, .. }
            | Self::Exception { item, .. }
            | Self::Wrong { item, .. } => Some(item),
            Self::Witness { name, .. } => name.as_deref(),
            _ => None,
        }
    }
}

/// An item in scope that the sample does not hold, fetched because an answer names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guest {
    /// The item.
    #[serde(flatten)]
    pub item: Item,
    /// Everything recorded about it.
    pub row: Row,
    /// When it was fetched.
    pub retrieved: Option<Timestamp>,
}
