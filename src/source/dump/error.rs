//! Why an import fails.

use std::path::PathBuf;

use crate::model::{LookupError, Message, Remedy, SnapshotError};

/// An import failed. No partial snapshot comes with it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read, or is damaged.
    #[error("cannot import {}: {problem}", .path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// Where and what, and the remedy.
        problem: Message,
    },
    /// The dumps cannot give what was asked for.
    #[error("{0}")]
    Unsuitable(Message),
    /// The scope does not apply.
    #[error(transparent)]
    Scope(#[from] LookupError),
}

impl Error {
    /// What the user can do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::File { problem, .. } | Self::Unsuitable(problem) => problem.remedy.clone(),
            Self::Scope(error) => error.remedy(),
        }
    }
}

impl From<SnapshotError> for Error {
    fn from(error: SnapshotError) -> Self {
        Self::Scope(error.into())
    }
}
