//! Why an exploration cannot do what was asked. Nothing is stored in any of these cases.

use std::io;
use std::path::PathBuf;

use super::Conflict;
use crate::fca::Stopped;
use crate::model::{LookupError, OutputError, SnapshotError};

/// Why an exploration cannot do what was asked. Nothing was stored.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The answer clashes with earlier ones.
    #[error("the answer conflicts with earlier ones")]
    Conflict(Box<Conflict>),
    /// The answer makes no sense here.
    #[error("{0}")]
    Refused(String),
    /// The answer names something unknown.
    #[error(transparent)]
    Lookup(#[from] LookupError),
    /// Another process has added answers. They are loaded now.
    #[error("another process has answered in the meantime. Look at the question again")]
    Overtaken,
    /// Finding the next question would take too long.
    #[error("there are too many premises to search. Set --min-support, or use fewer attributes")]
    TooLarge,
    /// The file is damaged.
    #[error(
        "{0} is damaged at byte {1}, and was left as it is. `implicata recover {0} -o NEW` saves its intact answers"
    )]
    Damaged(PathBuf, usize),
    /// The file's answers have no data left to go with.
    #[error(
        "the data in {0} is lost, and {1} answers are intact. Name the same data again with --data"
    )]
    DataLost(PathBuf, usize),
    /// A later implicata wrote the file.
    #[error("{0} has format version {1}, newer than this program reads. Upgrade implicata")]
    Newer(PathBuf, u32),
    /// The file cannot be read or extended.
    #[error(
        "cannot use {0}: {1}. Check its permissions and the free space; earlier answers are safe"
    )]
    Io(PathBuf, io::Error),
    /// The file cannot be created.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// The data inside is damaged.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

impl From<Stopped> for Error {
    fn from(_: Stopped) -> Self {
        Self::TooLarge
    }
}

impl Error {
    /// Whether the fault lies with one answer, so that the exploration can go on.
    pub fn is_recoverable(&self) -> bool {
        matches!(self, Self::Conflict(_) | Self::Refused(_) | Self::Lookup(_) | Self::Overtaken)
    }
}

pub(super) fn refuse<T>(reason: impl Into<String>) -> Result<T, Error> {
    Err(Error::Refused(reason.into()))
}
