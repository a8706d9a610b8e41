//! Why a table cannot be read.

use crate::model::{Message, Remedy};

/// A table cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct TableError {
    pub(super) line: Option<usize>,
    pub(super) problem: Message,
}

impl TableError {
    pub(super) fn new(problem: impl Into<Message>) -> Self {
        Self { line: None, problem: problem.into() }
    }

    pub(super) fn at(line: usize, problem: impl Into<Message>) -> Self {
        Self { line: Some(line), problem: problem.into() }
    }

    /// What the user can do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        self.problem.remedy.clone()
    }
}
