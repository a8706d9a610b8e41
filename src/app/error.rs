//! What can go wrong between a user's words and a result.

use std::path::PathBuf;

use crate::model::{LookupError, OutputError, SnapshotError};
use crate::source::sparql;

/// A command cannot be carried out. Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read, or makes no sense.
    #[error("cannot read {0}: {1}")]
    File(PathBuf, String),
    /// The options do not fit together, or do not fit the data.
    #[error("{0}")]
    Usage(String),
    /// A name is unknown.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// The endpoint failed.
    #[error(transparent)]
    Endpoint(#[from] sparql::Error),
    /// A dump cannot be read.
    #[error(transparent)]
    Dump(#[from] crate::source::dump::Error),
    /// The exploration refused.
    #[error(transparent)]
    Explore(#[from] crate::explore::Error),
    /// The examples teach nothing.
    #[error(transparent)]
    Learn(#[from] crate::analysis::LearnError),
    /// The data is damaged.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// A file cannot be written.
    #[error(transparent)]
    Output(#[from] OutputError),
}

impl Error {
    pub(super) fn file(path: &std::path::Path, problem: impl ToString) -> Self {
        Self::File(path.to_owned(), problem.to_string())
    }

    pub(super) fn io(path: &std::path::Path, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::OutOfMemory => {
                Self::file(path, "it does not fit in memory. Check that it is the right file")
            }
            _ => Self::file(path, format!("{error}. Check the path")),
        }
    }

    /// Whether an exploration can go on after it.
    pub fn is_recoverable(&self) -> bool {
        match self {
            Self::Explore(error) => error.is_recoverable(),
            Self::Usage(_) | Self::Learn(_) | Self::Lookup(_) | Self::Endpoint(_) => true,
            _ => false,
        }
    }
}

pub(super) fn usage<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Error::Usage(message.into()))
}
